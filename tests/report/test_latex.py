import random

import pytest

from proofs.kernel.parser import parse_claim, parse_term
from proofs.report.latex import display, in_sentence, paragraph, to_latex
from proofs.report.latex_document import PAGE_WIDTH, document
from proofs.report.latex_text import escape, name_to_latex
from tests.report.pdflatex import compile_cleanly
from tests.report.random_terms import random_expression


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("phi(w)^2/(1 - Phi(w))", r"\frac{\phi(w)^{2}}{1 - \Phi(w)}"),
        ("Phi((M - mu)/sigma)", r"\Phi\!\left(\frac{M - \mu}{\sigma}\right)"),
        ("x/(1 + x^2)*phi(x)", r"\frac{x}{1 + x^{2}} \phi(x)"),
        ("exp(-w^2/2)", r"\mathrm{e}^{-w^{2}/2}"),
        ("x^(1/(2*k))", r"x^{1/(2 k)}"),
        ("a - (b - c)", "a - (b - c)"),
        ("(-x)^2", "(-x)^{2}"),
        ("x^T", r"x^{\mathit{T}}"),
        ("2*3", r"2 \cdot 3"),
        ("2*(1/3)", r"2 \cdot \frac{1}{3}"),
        ("n*log(sigma)", r"n \log \sigma"),
        ("log(x)*y", r"\log(x) y"),
        ("log(x)^2", r"(\log x)^{2}"),
        ("phi*(1 + x)", r"\phi \cdot (1 + x)"),
        ("theta_star^2", r"(\theta^{*})^{2}"),
        ("2.5e-9^2", r"(2.5 \times 10^{-9})^{2}"),
        ("sum(x_i, i, 1, n)/n", r"\frac{1}{n} \sum_{i=1}^{n} x_{i}"),
        ("sum(x_i, i, 1, n)*y", r"\left(\sum_{i=1}^{n} x_{i}\right) y"),
        ("diff(x*y, x)", r"\frac{\partial}{\partial x} (x y)"),
        ("integral(t*phi(t), t, w, oo)", r"\int_{w}^{\infty} t \phi(t)\,\mathrm{d}t"),
        ("limit(1/x, x, 0, right) = oo", r"\lim_{x \to 0^{+}} \frac{1}{x} = \infty"),
        ("x >= 1 => x != 0", r"x \ge 1 \implies x \ne 0"),
    ],
)
def test_formulas_print_as_one_would_write_them(text, latex):
    assert to_latex(text) == latex


def test_a_derivative_of_a_named_function_is_primed():
    assert to_latex(parse_term("diff(g(w), w, 2)", {"g": 1})) == "g''(w)"


def test_a_display_takes_a_name_in_latex():
    assert display(parse_term("1/n"), ".", left=r"\operatorname{bias}") == r"\[ \operatorname{bias} = \frac{1}{n}. \]"


def test_different_names_never_print_alike():
    names = "n1 n_1 x_bar xbar x_hat_1 x_1_hat e d gamma_E s_xy s_mu theta_star_0 rate a_b_c x_ x__1".split()
    assert len({name_to_latex(name) for name in names} | {to_latex("euler_gamma")}) == len(names) + 1


def test_text_is_never_a_command():
    assert escape(r"\input{a} 5% $x$") == r"\textbackslash{}input\{a\} 5\% \$x\$"
    assert name_to_latex("input") == r"\mathit{input}"
    assert name_to_latex(r"\input{a}") == r"\text{\textbackslash{}input\{a\}}"


def test_a_short_formula_stays_in_its_sentence_and_a_long_one_takes_rows():
    assert in_sentence(parse_claim("a/b < 1"), ".") == "$a/b < 1$."
    long = in_sentence(parse_claim("y = " + " + ".join(f"x^{k}" for k in range(60))))
    assert long.count("\\\\\n") >= 3
    assert all(f"x^{{{k}}}" in long for k in range(60))


def test_a_displayed_formula_keeps_its_punctuation_and_its_paragraph():
    long = parse_claim("y = " + " + ".join(f"x^{k}" for k in range(10)))
    text = paragraph(["As ", long, ", ", long, ". Done_"])
    assert ", \\]\n\\[" in text
    assert text.endswith(". \\]\nDone\\_")


@pytest.mark.slow
def test_no_formula_or_text_runs_off_the_page(tmp_path):
    rng = random.Random(1)
    claims = [
        f"{random_expression(rng, rng.randint(1, 6))} < {random_expression(rng, 4)} for {random_expression(rng, 3)} > 0"
        for _ in range(300)
    ]
    claims += [f"x = {7**400}", f"contraction({random_expression(rng, 6)}, x, 1/2)"]
    prose = escape("".join(map(chr, range(1, 1200))) + " \u2264 \u6f22 " + "long/path_" * 30)
    body = "\n".join(display(parse_claim(claim), ".", width=PAGE_WIDTH) for claim in claims)
    (tmp_path / "all.tex").write_text(document("50% & #1", f"{prose}\n{body}"))
    compile_cleanly(tmp_path / "all.tex")
