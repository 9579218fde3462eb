"""The claim language: what text means, and how bad text is refused."""

import pickle
import random

import pytest
from flint import fmpq

import proofs
from proofs.kernel.errors import ClaimError
from proofs.kernel.parser import parse_claim, parse_term
from tests.report.random_terms import random_expression


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1", fmpq(1, 2)),
        ("2^-1^2", fmpq(1, 2)),
        ("8/4/2", 1),
        ("8/4*2", 4),
        ("8/-4*2", -4),
        ("1 - 2 - 3", -4),
        ("1 - -2", 3),
        ("0.1 + .2 + 3.", fmpq(33, 10)),
        ("1.5E-3", fmpq(3, 2000)),
        ("0^0", 1),
        ("(-1)^(10^100 + 1)", -1),
        ("1/0", None),
        ("0^-1", None),
    ],
)
def test_arithmetic_is_exact_and_binds_as_usual(text, expected):
    assert parse_term(text).rational == expected


@pytest.mark.parametrize(
    ("habit", "plain"),
    [
        ("ln(x) == arctan(x)", "log(x) = atan(x)"),
        ("φ(μ) ≤ Φ(\u03c3) \u2212 π", "phi(mu) <= Phi(sigma) - pi"),
        ("λ_1 ≥ \u00b5 ≠ 2·θ", "lambda_1 >= mu != 2*theta"),
        ("limit(1/x, x, \u2212∞) = 0", "limit(1/x, x, -oo) = 0"),
        ("x > 0 for 0 < x < oo, -oo < y < oo", "x > 0 for 0 < x"),
        ("x > 0 for log(x) < oo", "x > 0 for log(x) = log(x)"),
        ("diff(x, x, 1, x) = 1", "diff(x, x) = 1"),
    ],
)
def test_habitual_spellings(habit, plain):
    assert parse_claim(habit) == parse_claim(plain)


def test_every_other_name_is_a_variable():
    assert parse_claim("E + I + N + S + lambda = gamma*phi").variables == "E I N S gamma lambda phi".split()


def test_binders_bind():
    claim = parse_claim("sum(x_i*i*a, i, 1, n) + integral(t, t, 0, b) + limit(u, u, c) = diff(v*d, v, 1, 0)")
    assert claim.variables == ["a", "b", "c", "d", "n"]


def test_nothing_is_simplified():
    assert str(parse_claim("x/x + 0*log(y) = sqrt(z)^2")) == "x/x + 0*log(y) = sqrt(z)^2"


def test_printing_and_pickling_give_back_the_same_term():
    for seed in range(300):
        term = parse_term(random_expression(random.Random(seed), 4))
        assert parse_term(term.text) is term
        assert pickle.loads(pickle.dumps(term)) is term


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("@", "expected a number"),
        ("x + 1@", "one of <"),
        ("x + @> 1", "expected a number"),
        ("2@x > 0", "write * to multiply"),
        ("(x + 1 @> 0", "expected ')'"),
        ("x > 0@)", "an operator or the end"),
        ("@sine(x) > 0", "unknown function 'sine'"),
        ("@exp(x, 1) > 0", "takes 1 argument"),
        ("x > 0 for@", "expected a number"),
        ("x < @oo", "oo is only"),
        ("@oo - 1 < x", "oo is only"),
        ("limit(1/x, x, 0) < @oo", "oo is only"),
        ("@limit(x, x, oo) = oo => 1 > 0", "beside an arrow"),
        ("limit(x, x, 0, @up) = 0", "left or right"),
        ("diff(x, @2) = 0", "must be a variable"),
        ("diff(x, x, @1/2) = 0", "whole number"),
        ("diff(exp(x), x, @1000000) > 0", "from 0 to 50"),
        ("sum(x_i, i, @0, n) > 0", "from 1 to a variable"),
        ("sum(i, i, @1, 1e9) > 0", "up to 1000"),
        ("unique_root(x, @x) for x > 0", "two more arguments"),
        ("unique_root(x, x, 0, @x)", "cannot be x"),
        ("@10^10^10 > 0", "million digits"),
        ("x < @1e99999999999", "million digits"),
        ("@1e999999*1e999999 > 0", "million digits"),
        ("@ά = έ", "expected a number"),
        ("@_ = __import__('os')", "expected a number"),
        ("x > 0 @\x00", "an operator or the end"),
        ("x > @\ud800", "expected a number"),
    ],
)
def test_a_fault_is_named_and_has_a_caret_under_it(marked, cause):
    with pytest.raises(ClaimError) as raised:
        parse_claim(marked.replace("@", ""))
    message, _, caret = str(raised.value).split("\n")
    assert cause in message
    assert caret == "  " + " " * marked.index("@") + "^"
    assert str(raised.value).encode()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(" * 20_000 + "x" + ")" * 20_000 + " > 0", "nested more than"),
        ("x" + "^x" * 20_000 + " > 0", "nested more than"),
        ("exp(" * 20_000, "nested more than"),
        ("x + " * 60_000 + "x > 0", "longer than"),
        (" + ".join(f"{k}e999990*x" for k in range(1, 9999)) + " > 0", "digits in all"),
        (" + ".join(f"1/{2 * k + 3}^200000" for k in range(2000)) + " > 0", "digits in all"),
    ],
    ids=["brackets", "powers", "calls", "length", "numbers", "denominators"],
)
def test_text_past_a_limit_is_refused(text, cause):
    with pytest.raises(proofs.InputError, match=cause):
        proofs.prove(text)


@pytest.mark.parametrize(
    "text",
    ["1e-300000 > 0", "diff(exp(x), x, 20) > 0", "x^2 + " * 3400 + "1 > 0", "-" * 20_000 + "x = x"],
    ids=["number", "derivative", "length", "signs"],
)
def test_the_limits_leave_room(text):
    assert proofs.prove(text, crosscheck=False).verdict == "proved"


@pytest.mark.parametrize("conditions", ["x > 1, x < 0", "x^2 < 0", "log(x) > 0, x < 1", "exp(x) < 0", "1 > 2"])
def test_conditions_that_nothing_meets_are_an_error(conditions):
    with pytest.raises(proofs.InputError, match="no point meets"):
        proofs.prove(f"x > 5 for {conditions}")
