"""The wording of proofs. What it displays is compared with mpmath, which has no part in writing it."""

import json
from pathlib import Path

import pytest

import proofs
from proofs.derivation.crosscheck import on_grid
from proofs.derivation.notation import Notation
from proofs.kernel.checker import RULES
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.goals import Undefined
from proofs.kernel.terms import apply
from proofs.report.explain.verdicts import WORDINGS
from proofs.report.latex import display
from tests.report.pdflatex import compile_cleanly

CLAIMS = Path(__file__).parents[1] / "data" / "claims.jsonl"


def text(claim):
    return " ".join(proofs.prove(claim).explain().split())


def test_every_rule_that_a_proof_can_use_has_words():
    assert set(WORDINGS) == {name for name, (kinds, _) in RULES.items() if kinds is not Undefined}


def test_the_first_papers_bound_gets_the_classical_argument():
    result = proofs.prove("phi(w)/Phi(w) < 2/(w + sqrt(w^2 + 4))")
    assert len(result.argument()) <= 8
    assert all(words in result.explain(1000) for words in ("limit(g(w), w, -oo) = 0", "g'(w) ="))
    assert "arithmetic" not in result.explain()


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("digamma(x) < log(x) - 1/(2*x) for x > 0", "The conditions can be met, as at x ="),
        ("polygamma(1, x)^2 + polygamma(2, x) > 0 for x > 0", "In the expansion at x = oo"),
        ("integral(log(x)*exp(-x), x, 0, oo) = -euler_gamma", "By the Gamma integral"),
        ("integral(t*phi(t), t, w, oo) = phi(w)", "The antiderivative -phi(t) gives"),
        ("sin(x) + cos(3*x) < 1.9", "has period 2*pi"),
        ("gamma(x)*gamma(1 - x) = pi/sin(pi*x) for 0 < x < 1", "reflection formula"),
        ("integral(sin(t^2), t, 0, 1) > 0.31", "Integrating Taylor polynomials"),
        ("limit(sin(x), x, oo) = 0", "oscillates"),
        ("sin(x) >= 2*x/pi for 0 <= x <= pi/2", "its chord"),
        ("contraction(x/2 + 1, x, 1/2)", "Banach"),
        ("2*x < 4 <=> x < 2", "times 1/2, which is positive"),
        ("x > 0 <=> x >= 0", "At x = 0, x >= 0 holds but x > 0 fails: both sides are 0."),
        ("1 + sqrt(x - 3) > 0", "sqrt(x - 3) has no real value"),
        ("integral(1/x^2, x, -1, 1) = -2", "does not converge"),
        ("pi > 22/7", "its left side is 3.14159265359 and its right side is 3.14285714286"),
    ],
)
def test_the_argument_names_its_reason(claim, words):
    assert words in text(claim)


def test_a_name_that_the_claim_uses_is_not_given_to_a_function():
    assert "g(" not in text("exp(g) >= 1 + g").replace("log(", "")


def test_jupyter_gets_mathematics():
    result = proofs.prove("exp(x) >= 1 + x")
    assert r"\mathrm{e}^{x} \ge 1 + x" in result._repr_latex_()
    assert result._repr_markdown_().startswith(result._repr_latex_())
    assert "$g(0) = 0$" in result._repr_markdown_()
    assert str(proofs.prove("x^2 > 0")) == "refuted: x^2 > 0 (fails at x = 0)"


@pytest.fixture(scope="module")
def decided():
    results = (proofs.prove(json.loads(line)["claim"], 3, crosscheck=False) for line in CLAIMS.read_text().splitlines())
    return [result for result in results if result.certificate]


def displayed_identities(result):
    """The equations after "We have" and "Here", with the names that the text defines written out."""
    notation, equations = Notation(), []
    for line in result.argument():
        for words, part in zip(line.parts, line.parts[1:], strict=False):
            if not (isinstance(words, str) and isinstance(part, Relation) and part.operators[0] == "="):
                continue
            left, right = part.terms[:2]
            if words.endswith(("Let ", "where ", "and ")) and left.op == "call" and left.value not in notation.arities:
                if "'" not in left.value and all(arg.op == "var" for arg in left.args) and left.free >= right.free:
                    for order in range(5):
                        body = apply("diff", right, left.args[0], left.args[0], order) if order else right
                        notation = notation.letting(left.value + "'" * order, body, [x.value for x in left.args])
            elif words.endswith(("We have ", "Here ")):
                equations.append(relation(left, "=", right))
    return [equation.map(notation.expand) for equation in equations]


@pytest.mark.slow
def test_the_equations_in_the_text_are_true(decided):
    checked = 0
    for result in decided:
        if result.verdict == "proved" and not any(words in result.explain() for words in ("Put", "Case", "Claim")):
            for equation in displayed_identities(result):
                report = on_grid(Claim((equation,), result.parsed.conditions), 30, 20, 2)
                # A derivative in the text is taken inside the region, so it may be undefined on the edge.
                assert report is None or report.violations <= 0.2 * report.points, f"{equation} in {result}"
                checked += report is not None
    assert checked > 30


@pytest.mark.slow
def test_every_argument_fits_the_page_of_a_plain_article(decided, tmp_path):
    body = "\n\n".join(f"{display(result.parsed)}\n{result.latex()}" for result in decided)
    source = tmp_path / "appendix.tex"
    source.write_text(rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}")
    compile_cleanly(source)
