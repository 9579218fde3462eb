import json
import random
import re
from pathlib import Path

import pytest

from proofs import InputError, parse_latex, to_latex
from proofs.derivation.crosscheck import on_grid
from proofs.kernel.claims import Claim, relation
from proofs.kernel.parser import parse_claim, parse_term
from proofs.kernel.terms import ONE, ZERO, Term, apply, variable
from proofs.report.latex import display
from tests.report.random_terms import random_expression

EXPRESSIONS, MORE = (
    [json.loads(line) for line in (Path(__file__).parents[1] / "data" / name).read_text().splitlines()]
    for name in ("latex_expressions.jsonl", "more_latex_expressions.jsonl")
)
PIECES = re.compile(r"\\(?:begin|end)\{\w+\*?\}|\\[a-zA-Z]+|\\.|.", re.DOTALL)


def shape(term):
    """The same for terms that differ only in how their sums and products are bracketed and ordered."""
    if term.op == "add":
        parts = map(shape, term.args)
        return ("add", *(inner for part in parts for inner in (part[1:] if part[0] == "add" else [part])))
    if term.op not in ("mul", "inv", "neg"):
        value = term.rational if term.op == "pow" and term.args[0].text == "10" else None
        return ("num", str(value)) if value else (term.op, str(term.value), *map(shape, term.args))
    sign, above, below, waiting = 1, [], [], [(term, False)]
    while waiting:
        part, divides = waiting.pop()
        sign *= -1 if part.op == "neg" else 1
        if part.op in ("mul", "inv", "neg"):
            waiting += [(arg, divides ^ (part.op == "inv")) for arg in part.args]
        elif part is not ONE:
            (below if divides else above).append(shape(part))
    is_single = sign == 1 and len(above) == 1 and not below
    return above[0] if is_single else ("mul", sign, sorted(above, key=str), sorted(below, key=str))


def made_concrete(term):
    """With each declared function replaced by a formula that tells its arguments apart."""
    args = tuple(map(made_concrete, term.args))
    if term.op != "call":
        return Term(term.op, args, term.value)
    return apply("exp", apply("sin", sum((arg * (k + 2) for k, arg in enumerate(args)), variable(f"c{term.value}"))))


def assert_same_value(first, second):
    if shape(first) != shape(second):
        first, second = made_concrete(first), made_concrete(second)
        positive = tuple(relation(variable(name), ">", ZERO) for name in first.free | second.free)
        assert on_grid(Claim((relation(first, "=", second),), positive), 12).agrees, f"{first} is not {second}"


@pytest.mark.parametrize("case", [case for case in MORE if not case["means"]], ids=lambda case: case["latex"])
def test_expressions_with_no_one_meaning_are_refused(case):
    with pytest.raises(InputError):
        parse_latex(case["latex"], case["functions"])


@pytest.mark.parametrize("case", [case for case in EXPRESSIONS + MORE if case["means"]], ids=lambda case: case["latex"])
def test_ordinary_expressions_are_read_rightly(case):
    arities = {name: 2 if re.search(rf"{name}\(\w+,", case["means"]) else 1 for name in case["functions"]}
    text = str(parse_latex(case["latex"], case["functions"]))
    assert_same_value(parse_term(text, arities), parse_term(case["means"], arities))


@pytest.mark.parametrize(
    ("latex", "means"),
    [
        (r"e^{-(x-\mu)^2/2\sigma^2}", "exp(-(x - mu)^2/(2*sigma^2))"),
        (r"-\frac n2\ln 2\pi - n\ln\sigma", "-n/2*log(2*pi) - n*log(sigma)"),
        (r"\ln x \ln y + \sin 2x \cos x", "log(x)*log(y) + sin(2*x)*cos(x)"),
        (r"\log_2 x + \log\log n", "log(x)/log(2) + log(log(n))"),
        (r"\tanh^{-1} r + \Phi^{-1}(1-\alpha/2)", "atanh(r) + Phiinv(1 - alpha/2)"),
        (r"\psi'(a) + \psi^{(2)}(a) + \Gamma'(a)", "polygamma(1, a) + polygamma(2, a) + diff(gamma(a), a)"),
        (r"\mathrm{B}(a, b)", "gamma(a)*gamma(b)/gamma(a + b)"),
        (r"\binom nk", "gamma(n + 1)/(gamma(k + 1)*gamma(n - k + 1))"),
        (r"\max(a, b) + \min(a, b)", "a + b"),
        (r"e^\frac{x}{2} \sqrt2 x", "exp(x/2)*sqrt(2)*x"),
        (r"\hat p(1-\hat p) + \widehat{\sigma^2} + {\theta^*}^2", "p_hat*(1 - p_hat) + sigma_hat^2 + theta_star^2"),
        (r"1{,}000 + 1\,000 + .5 + 50\%", "2001"),
        (r"|x||y - 9| + \ln|x|", "abs(x)*abs(y - 9) + log(abs(x))"),
        (r"\int_0^1 \frac{x\,dx}{1+x^2} + 1", "integral(x/(1 + x^2), x, 0, 1) + 1"),
        (r"\int_0^\infty\!\!\int_0^y e^{-y}\,dx\,dy", "integral(integral(exp(-y), x, 0, y), y, 0, oo)"),
        (r"\frac{x^2}{2}\Big|_a^b", "b^2/2 - a^2/2"),
        (r"[x\ln x]_0^1", "1*log(1) - limit(x*log(x), x, 0, right)"),
        (r"\Phi \left.\frac{d}{dx} x^2\right|_{x=3}", "Phi*6"),
        (r"\frac{\partial}{\partial\sigma^2} \ln\sigma^2", "1/sigma^2"),
        (r"\frac{\partial^2}{\partial(\sigma^2)^2} \ln\sigma^2", "-1/sigma^4"),
        (r"\frac{d}{dx}x^2 + x + \frac{d}{n}", "3*x + d/n"),
        (r"\lim_{x\downarrow 0} x^x", "limit(x^x, x, 0, right)"),
        (r"\prod_i x_i / \prod_i y_i", "prod(x_i, i, 1, n)/prod(y_i, i, 1, n)"),
        (r"\sum x_i^2 - (\sum x_i)^2/n", "sum(x_i^2, i, 1, n) - sum(x_i, i, 1, n)^2/n"),
        (r"\sum_{k=0}^n (k + 1)", "(n + 1)*(n + 2)/2"),
        (r"\text{exp}(x) + ln(x) + \mathrm{SSE} + μ", "exp(x) + log(x) + SSE + mu"),
        (r"\def\sq#1{(#1)^2}\newcommand{\m}[2][\mu]{\sq{#2-#1}}\m{x}\m[a]y", "(x - mu)^2*(y - a)^2"),
        (r"\let\old\phi\renewcommand\phi{2\old}\phi(x)", "2*phi(x)"),
        (r"\DeclarePairedDelimiter\norm{\lvert}{\rvert}\norm*{x - 9}", "abs(x - 9)"),
    ],
)
def test_further_notation(latex, means):
    assert_same_value(parse_latex(latex), parse_term(means))


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"f(x)", "not defined as a function"),
        (r"f(x; a)", "not defined as a function"),
        (r"g'(x)", "not defined as a function"),
        (r"Var(aX + b)", "not defined"),
        (r"E[X + 1]", "not defined"),
        (r"O(n^{-1} + h)", "not defined"),
        (r"\frac{dy}{dx}", "not defined"),
        (r"\theta^{(t)}", "index"),
        (r"X^TX", "transpose"),
        (r"\mathbf{x}", "vectors"),
        (r"\begin{pmatrix} a & b \end{pmatrix}", "matrices"),
        (r"x^23", "digits"),
        (r"2\frac12", "mixed number"),
        (r"1e-9", "power of ten"),
        (r"\ln(1-p)^k", "argument or of the value"),
        (r"1/n\sum_i x_i", "divides"),
        (r"n/2\ln x", "divides"),
        (r"2{a+b}", "invisible"),
        (r"\overline{x^2}", "accented"),
        (r"\sum_i x_{i+1}", "subscript"),
        (r"\sum_i x_{ij}", "varies with i"),
        (r"\lim_{n\to\infty} a_n", "varies with n"),
        (r"\int x\,dx", "definite"),
        (r"2x\,dx", "differential"),
        (r"a \pm b", "two expressions"),
        (r"1 + \cdots + n", "ellipsis"),
        (r"SSE/n", "one name or a product"),
        (r"n!!", "double factorial"),
        (r"(a + b]", "do not match"),
        (r"\foo x", r"\\foo is not known"),
        (r"\def\a{\a\a}\a", "never stops"),
        (r"\def\a#1{\a{#1#1}}\a x", "never stops"),
        ("(" * 5000 + "x" + ")" * 5000, "nested"),
        (r"\hat" * 3000 + " x", "accented"),
        ("x" + r"!\%" * 5000, "nested"),
        ("", "not one expression"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_ambiguous_or_unknown_is_refused(latex, cause):
    with pytest.raises(InputError, match=cause):
        str(parse_latex(latex))


@pytest.mark.parametrize("start", range(0, 1500, 300))
def test_what_the_product_prints_is_read_back(start):
    for seed in range(start, start + 300):
        rng = random.Random(seed)
        term = parse_term(random_expression(rng, rng.randint(1, 4)).replace("2.5e12", "25"))
        if term.text.count("x_i") < 2:  # a factor that is constant in a sum may come back outside it
            assert shape(parse_latex(to_latex(term))) == shape(term), to_latex(term)


@pytest.mark.parametrize(
    "text",
    [
        "x/(1 + x^2)*phi(x) < 1 - Phi(x) <= phi(x)/x for x > 0, y != 2",
        "a*b = 1 <=> a = 1/b for b > 0",
        "limit(log(x), x, 0, right) = -oo",
        " + ".join(f"{k}*x^{k}*Phi(x - {k})" for k in range(2, 30)) + " = " + " - ".join(["y*(1 + x)"] * 30),
    ],
    ids=lambda text: text[:30],
)
def test_printed_claims_are_read_back_even_in_rows(text):
    claim = parse_claim(text)
    for latex in (to_latex(claim), display(claim)):
        read = parse_latex(latex)
        assert [shape(term) for term in read.all_terms] == [shape(term) for term in claim.all_terms]
        assert (read.arrow, read.relations[0].operators) == (claim.arrow, claim.relations[0].operators)


@pytest.mark.parametrize("case", EXPRESSIONS[::2], ids=lambda case: case["id"])
def test_looks_do_not_change_the_meaning(case):
    rng, latex = random.Random(case["id"]), case["latex"]
    restyled = re.sub(r"(?<![a-z])\(([^()]*)(?<![a-z]{4})\)", r"\\left(\1\\right)", latex)
    restyled = re.sub(r" ([-+]) ", lambda found: rng.choice([r"\, ", "{}", "\n", r"\!"]) + found[0], restyled)
    restyled = r"\displaystyle " * ("command" not in latex) + restyled.replace(r"\frac", r"\dfrac") + r" \label{a_b}"
    assert parse_latex(restyled, case["functions"]) is parse_latex(latex, case["functions"])


def mutations(seed, count):
    rng = random.Random(seed)
    texts = [PIECES.findall(case["latex"]) for case in EXPRESSIONS]
    extras = [
        r"\\",
        "&",
        ",",
        "=",
        ":=",
        r"\iff",
        r"\text{ for }",
        r"\text{}",
        r"\left.",
        r"\right|",
        r"\def",
        "#",
        "²",
    ]
    vocabulary = sorted({piece for text in texts for piece in text}) + extras * 3
    for _ in range(count):
        pieces = list(rng.choice(texts))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(pieces) + 1)
            pieces[at : at + rng.randint(0, 2)] = rng.choice([[], [rng.choice(vocabulary) + " "], rng.choice(texts)])
        yield "".join(pieces)


@pytest.mark.parametrize("count", [1500, pytest.param(60_000, marks=pytest.mark.slow)])
def test_damaged_input_is_read_or_refused_and_never_crashes(count):
    read = 0
    for latex in mutations(count, count):
        try:
            read += bool(str(parse_latex(latex, ["f", "g"])))
        except InputError:
            continue
    assert 0.05 * count < read < 0.9 * count
