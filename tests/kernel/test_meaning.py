"""Corners of what a claim means: domains as written, bound names, data and their sizes."""

import pytest

import proofs
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import plug, substitute
from tests.kernel.forging import forged

TRUE = [
    "x^0 = 1",
    "0^x = 0 for x > 0",
    "x^y >= 0 for x >= 0, y > 0",
    "x > 0 for log(x) < oo",
    "x != 0 for 1/x < 5",
    "gamma(-1/2) = -2*sqrt(pi)",
    "limit(sqrt(x), x, 0) = 0",
    "limit(x*y, x, x) = x*y",
    "diff(diff(x*y, x, 1, y), y) = 1",
    "diff(x*abs(x), x) = 2*abs(x)",
    "integral(x, x, 0, x) = x^2/2",
    "integral(t/t, t, -1, 1) = 2",
    "sum(x_i, i, 1, 2) = x_1 + x_2",
    "sum(x_i*x_j, j, 1, n) = x_i*sum(x_i, i, 1, n)",
    "sum(x_i, i, 1, n) + x_2 > 0 for x_i > 0",
    "theta > 0*sum(x_i, i, 1, n) for 0 < x_i < theta",
    "a > 0 for a > sum(x_i^2, i, 1, n)",
    "a > 0 for sum(x_i^2, i, 1, n) < a, sum(abs(x_i), i, 1, n) > 2*a",
]
FALSE = [
    "x/x = 1",
    "0*log(x) = 0",
    "sqrt(x)^2 = x",
    "x^y >= 0 for x >= 0",
    "x^y = x^2 for y = 2",
    "(x^3)^(1/3) = x",
    "gamma(x + 1) = x*gamma(x) for x > -1",
    "loggamma(x) = log(gamma(x)) for -2 < x < -1",
    "diff(sqrt(x), x) > 0 for x >= 0",
    "diff(abs(x), x, 2) = 0",
    "limit(x*y, x, y) = x*y",
    "integral(1/t, t, -1, 1) = 0",
    "sum(x_i, i, 1, n) = n*x_i",
    "sum(x_i, i, 1, n) = sum(x_i, i, 1, m)",
    "sum(x_i, i, 1, n) > 0 for y_i > 0",
    "x >= 0*sum(y_i, i, 1, n) for x^n > 0",
]
# Either verdict will do for these, but never the one given.
NEVER = [
    ("refuted", "sum(x_i, i, 1, n) >= x_n for x_i > 0"),
    ("refuted", "sum(x_i, i, 1, n) >= x_1 for x_i > 0"),
    ("refuted", "a > 1 for integral(t^(-a), t, 1, oo) < oo"),
    ("refuted", "x^sqrt(4) = x^2"),
    ("proved", "sum(sum(x_i_j, j, 1, m), i, 1, n) = n*sum(x_i_j, j, 1, m)"),
    ("proved", "x^limit(2 + b*t, t, 0) = x^2"),
    ("proved", "x >= 0 for sum(x^sqrt(i), i, 4, 4) > 0"),
    ("proved", "diff(sum(x_i, i, 1, n), x_1) = 0"),
    ("proved", "diff(sum(x_i, i, 1, n), n) = 0"),
    ("proved", "sum(n_i, i, 1, m) > 0*sum(1, j, 1, n_i) for n_i > 3"),
]


@pytest.mark.parametrize("claim", TRUE + FALSE)
def test_the_verdict(claim):
    assert proofs.prove(claim, timeout=60).verdict == ("proved" if claim in TRUE else "refuted")


@pytest.mark.parametrize(("verdict", "claim"), NEVER)
def test_no_wrong_verdict(verdict, claim):
    assert proofs.prove(claim, timeout=0.3, crosscheck=False).verdict != verdict


@pytest.mark.parametrize(
    ("claim", "point"),
    [
        ("sum(x_i, i, 1, n) = 1 for (-1)^n > 0", {"n": "2", "x_1": "0", "x_2": "0"}),
        ("sum(x_i, i, 2, 1) = 1 for 0 < x_i < 0", {}),
        ("sum(x_i, i, 1, n) = 1 for 0 < x_i < i, i < 0", {"n": "1", "x_1": "1/2", "i": "-1"}),
        ("unique_root(x_1, x_1, sum(x_i, i, 1, 1) - 1, oo)", {"x_1": "0"}),
    ],
)
def test_conditions_that_a_witness_meets_are_not_taken_for_contradictory(claim, point):
    certificate = forged(claim, [{"verdict": "proved", "point": point}, {"rule": "evident"}])
    assert proofs.recheck(certificate).verdict == "rejected"


@pytest.mark.parametrize(
    ("term", "name", "new", "expected"),
    [
        ("integral(t*a, t, 0, t)", "a", "t", "integral(t1*t, t1, 0, t)"),
        ("integral(t*a, t, 0, t)", "t", "1", "integral(t*a, t, 0, 1)"),
        ("sum(x_i*a, i, 1, n)", "a", "x_i", "sum(x_i1*x_i, i1, 1, n)"),
        ("sum(x_i*a, i, 1, n)", "x_i", "1", "sum(x_i*a, i, 1, n)"),
        ("diff(x*y, x)", "y", "x", "diff(x1*x, x1, 1, x)"),
    ],
)
def test_substitution_captures_nothing(term, name, new, expected):
    assert substitute(parse_term(term), {name: parse_term(new)}) is parse_term(expected)


def test_a_whole_value_for_an_exponent_does_not_admit_a_negative_base():
    assert plug(parse_term("x^b"), {"b": parse_term("2")}) is parse_term("sqrt(x)^(2*2)")
