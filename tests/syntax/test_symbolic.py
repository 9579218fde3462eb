import mpmath
import pytest
import sympy as sp

from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_term
from proofs.syntax.normal_functions import Phi, Phiinv, phi
from proofs.syntax.symbolic import claim_from_sympy, from_sympy, to_sympy

x, y = sp.symbols("x y", real=True)
p = sp.Symbol("p", positive=True)


@pytest.mark.parametrize(
    "text",
    [
        "phi((M - mu)/sigma)/(1 - Phi((M - mu)/sigma))",
        "-3*sigma/(4*n)",
        "1/sqrt(x)",
        "x^(3/2)*exp(-E*lambda)",
        "digamma(a) + polygamma(1, a)",
        "integral(t*phi(t), t, w, oo)",
        "sum(log(x_i), i, 1, n)/n",
        "limit(1/x, x, 0, right)",
        "diff(Phi(x), x, 2)",
    ],
)
def test_a_tidy_formula_comes_back_as_written(text):
    assert from_sympy(to_sympy(text)) is parse_term(text)


def test_zeta_is_spelled_with_polygamma():
    assert to_sympy(from_sympy(sp.zeta(3) + sp.zeta(5))) == sp.zeta(3) + sp.zeta(5)


def test_normal_functions_keep_their_tails():
    assert float(Phi(-30).evalf()) == pytest.approx(float(mpmath.ncdf(-30)), rel=1e-14, abs=0)
    assert float(Phiinv(Phi(-30).evalf(30))) == pytest.approx(-30)
    assert sp.diff(Phi(x), x, 2) == -x * phi(x)


@pytest.mark.parametrize(
    ("statement", "text"),
    [
        (sp.log(p) <= p - 1, "log(p) <= p - 1 for p > 0"),
        (sp.Eq(sp.cot(x), 0.1), "cos(x)/sin(x) = 0.1"),
        (sp.Implies((x > 1) & (y > x), y > 1), "y > 1 for x > 1, y > x"),
        ((sp.sin(p) < p) & (sp.exp(p) > p), "sin(p) < p < exp(p) for p > 0"),
    ],
)
def test_assumptions_become_conditions(statement, text):
    assert str(claim_from_sympy(statement)) == text


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        (sp.Symbol("k", integer=True) ** 2 >= sp.Symbol("k", integer=True), "only a sign"),
        (sp.Symbol("p") < p, "one name"),
        (sp.Symbol("pi") < 4, "needs a name"),
        (sp.floor(x) <= x - y, "cannot say"),
        (p > 0, "already reduced"),
        (x + 1, "text or a SymPy relation"),
    ],
)
def test_what_a_claim_cannot_say_is_refused(statement, cause):
    with pytest.raises(InputError, match=cause):
        claim_from_sympy(statement)
