import random

import mpmath
import pytest

from numerics.precise.balls import Undefined, is_accurate, to_mpf
from numerics.precise.evaluation import Expression
from numerics.precise.trees import Translator
from proofs.derivation.crosscheck import on_grid, plot_margin, raise_alarm_if_wrong
from proofs.derivation.disagreement import Disagreement
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_claim, parse_term
from proofs.syntax.trees import to_tree

RATIO = "phi(w)/(Phi(w)*(1 - Phi(w))*(Phi(w)/phi(w) + phi(w)/(1 - Phi(w)) - w))"
REFERENCES = {
    "Phi(x)": mpmath.ncdf,
    "1 - Phi(9*x)": lambda x: mpmath.ncdf(-9 * x),
    "log(Phi(5*x))": lambda x: mpmath.log(mpmath.ncdf(5 * x)),
    "erf(x) + erfc(2*x)": lambda x: mpmath.erf(x) + mpmath.erfc(2 * x),
    "Phiinv(1/(1 + exp(x)))": lambda x: mpmath.sqrt(2) * mpmath.erfinv(2 / (1 + mpmath.exp(x)) - 1),
    "tan(x)*asin(x/5) - atanh(x/6)": lambda x: mpmath.tan(x) * mpmath.asin(x / 5) - mpmath.atanh(x / 6),
    "sinh(x) + tanh(x)*asinh(x)/cosh(x)": lambda x: mpmath.sinh(x) + mpmath.tanh(x) * mpmath.asinh(x) / mpmath.cosh(x),
    "gamma(x) + polygamma(2, x)": lambda x: mpmath.gamma(x) + mpmath.psi(2, x),
    "diff(loggamma(x^2), x)": lambda x: 2 * x * mpmath.digamma(x * x),
    "abs(x)^x*sqrt(1 + x^2)": lambda x: abs(x) ** x * mpmath.sqrt(1 + x * x),
    "diff(phi(x), x, 3)": lambda x: (3 * x - x**3) * mpmath.npdf(x),
}


def expression(text):
    return Expression(Translator({}, {})(to_tree(parse_term(text))), 170)


@pytest.mark.parametrize("text", REFERENCES)
def test_a_value_has_fifty_digits_and_its_ball_holds_the_truth(text):
    rng, compiled = random.Random(text), expression(text)
    for _ in range(12):
        x = rng.uniform(-4, 4)
        ball = compiled.at({"x": x})
        with mpmath.workdps(200):
            assert abs(to_mpf(ball) - REFERENCES[text](mpmath.mpf(x))) <= mpmath.ldexp(ball[1], ball[2])
        assert is_accurate(ball, 170)


def test_the_ratio_matches_its_published_value_and_its_tail():
    with mpmath.workdps(60):
        assert mpmath.nstr(to_mpf(expression(RATIO).at({"w": 1.25})), 20) == "0.35961126392808430748"
        assert abs(to_mpf(expression(f"(1 - {RATIO})*w^4").at({"w": -1e9})) - 1) < 1e-15


@pytest.mark.parametrize("text", ["x/x", "0*log(x)", "Phi(1/x) - Phi(1/x)", "gamma(x)", "(x - 1)^0.5"])
def test_cancelling_keeps_the_holes(text):
    with pytest.raises(Undefined):
        expression(text).at({"x": 0.0})


@pytest.mark.parametrize(
    "claim",
    [
        f"0 < {RATIO} < 1",
        "0 < diff(phi(w)/(1 - Phi(w)), w) < 1",
        "w*Phi(w) + phi(w) > 0",
        "log(Phi(w)) < 0",
        "w/(1 + w^2)*phi(w) < 1 - Phi(w) < phi(w)/w for w > 0",
    ],
)
def test_no_false_alarm_in_either_tail(claim):
    report = on_grid(parse_claim(claim), 400)
    assert (report.points, report.reach, report.violations, report.unresolved) == (400, 1e9, 0, 0)
    assert report.smallest_margin > 0


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("(1 - Phi(x))/phi(x) > 2/(x + sqrt(x^2 + 3.999999)) for x >= 0", False),
        ("sqrt(x)^2 = x", False),
        ("sin(x)^2 + cos(x)^2 = 1", True),
        ("sin(x)^2 + cos(x)^2 = 1 + 1e-40", False),
        ("sum(x_i, i, 1, n)^2 <= n*sum(x_i^2, i, 1, n)", True),
        ("sum(x_i, i, 1, n)^2 <= 2*sum(x_i^2, i, 1, n)", False),
        ("log(prod(x_i, i, 1, n)) = sum(log(x_i), i, 1, n) for x_i > 0", True),
        ("a/b < 1 for 0 < a < b", True),
        ("x > 1 => x^2 > 1", True),
        ("x > 1 <=> x^2 > 1", False),
        ("integral(exp(-t^2), t, -oo, oo) = sqrt(pi)", True),
        ("limit((1 + 1/x)^x, x, oo) = 2.7182", False),
    ],
)
def test_the_grid_tells_true_from_false(claim, holds):
    assert on_grid(parse_claim(claim), 200).agrees is holds


def test_the_smallest_margin_and_its_place_are_reported():
    report = on_grid(parse_claim("(x - 1)^2 + 3 > 1"), 2000).to_json()
    assert float(report["smallest_margin"]) == pytest.approx(2, abs=1e-3)
    assert report["smallest_at"]["x"] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("points", "digits"), [(0, 50), (10**9, 50), (10, 0), (10, 10**6)])
def test_absurd_grids_are_refused(points, digits):
    with pytest.raises(InputError, match="a grid has"):
        on_grid(parse_claim("x = x"), points, digits)


@pytest.mark.parametrize(
    ("claim", "verdict", "point"),
    [("Phi(x) > 1", "proved", None), ("x^2 > 0", "refuted", "1/3"), ("x > 0 for x > 1", "refuted", "-1")],
)
def test_a_wrong_verdict_raises_the_alarm(claim, verdict, point):
    with pytest.raises(Disagreement, match="DISAGREE"):
        raise_alarm_if_wrong(parse_claim(claim), verdict, point and {"x": parse_term(point)})


@pytest.mark.parametrize(
    ("claim", "verdict", "point"),
    [
        ("Phi(x + 1e6) < 1", "proved", None),
        ("exp(log(x)) = x for x > 0", "proved", None),
        ("1/(7*x - 3)^2 > 0", "refuted", "3/7"),
        ("x^2 != 2", "refuted", "sqrt(2)"),
    ],
)
def test_rounding_raises_no_alarm(claim, verdict, point):
    assert raise_alarm_if_wrong(parse_claim(claim), verdict, point and {"x": parse_term(point)}) is None


def test_a_margin_is_drawn(tmp_path):
    plot_margin(parse_claim(f"{RATIO} < 1"), tmp_path / "margin.png")
    assert (tmp_path / "margin.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match="no margin"):
        plot_margin(parse_claim("1 < 2"), tmp_path / "none.png")
