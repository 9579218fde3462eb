"""What an answer holds besides its verdict."""

import json
import threading
from fractions import Fraction

import mpmath
import pytest
import sympy

import proofs
from tests.search.corpus import DATA


def rules(step):
    return [step.get("rule"), *[rule for premise in step.get("premises", []) for rule in rules(premise)]]


@pytest.mark.parametrize(
    "claim",
    [
        "phi(w)/Phi(w) < 2/(w + sqrt(w^2 + 4))",
        "x/(1 + x^2)*phi(x) < 1 - Phi(x) < phi(x)/x for x > 0",
        "x/(1 + x) <= log(1 + x) <= x for x > -1",
        "2*sin(x) + tan(x) > 3*x for 0 < x < pi/2",
        "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= 2*(p - q)^2 for 0 < p < 1, 0 < q < 1",
    ],
)
def test_a_classical_bound_gets_a_classical_proof(claim):
    used = rules(proofs.prove(claim).certificate)
    assert "monotone" in used
    assert not {"cover", "expand"} & set(used)


@pytest.mark.parametrize(
    ("claim", "fails"),
    [
        ("atan(x) < 3.14159265*x/(1 + 2*sqrt(1 + x^2)) for x > 0", lambda x: x > 10**8),
        ("log(x) < 40 for x > 0", lambda x: x > 10**17),
        ("(x - 0.3)^2 > 1e-20 for x != 0.3", lambda x: 0 < abs(x - Fraction(3, 10)) <= Fraction(1, 10**10)),
        ("x*(1 - Phi(x)) < 0.1699712074", lambda x: abs(x - Fraction("0.75179")) < Fraction(1, 10**4)),
    ],
)
def test_a_counterexample_is_exact_and_short_however_far_out_or_narrow(claim, fails):
    text = proofs.prove(claim).counterexample["x"]
    assert fails(Fraction(text))
    assert len(text) <= 14


def test_both_sides_are_given_to_enough_digits_to_differ():
    (_, left), (_, right) = proofs.prove("exp(pi*sqrt(163)) = 262537412640768744").values
    with mpmath.workdps(60):
        assert abs(mpmath.mpf(left) - mpmath.exp(mpmath.pi * mpmath.sqrt(163))) < 1e-12
    assert right == "262537412640768744" != left


@pytest.mark.parametrize(
    ("claim", "part", "point"),
    [
        ("1 + 1/(7*x - 3)^2 > 0", "1/(7*x - 3)^2", {"x": "3/7"}),
        ("log(x^2) = 2*log(x) for x != 0", "log(x)", {"x": "-1"}),
        ("tan(x)*cos(x) = sin(x)", "tan(x)", {"x": "pi/2"}),
        ("1 + integral(1/x^2, x, -1, 1) = -1", "integral(1/x^2, x, -1, 1)", None),
    ],
)
def test_an_undefined_claim_says_which_part_and_where(claim, part, point):
    result = proofs.prove(claim)
    assert (result.verdict, result.undefined, result.counterexample) == ("refuted", part, point)


def test_a_counterexample_with_data_gives_the_size_and_each_datum():
    point = proofs.prove("sum(x_i^2, i, 1, n) >= sum(x_i, i, 1, n)^2").counterexample
    data = [Fraction(point[f"x_{i + 1}"]) for i in range(int(point["n"]))]
    assert sum(x * x for x in data) < sum(data) ** 2


def test_an_open_claim_says_what_remains_and_is_at_best_supported():
    result = proofs.prove("sin(x) + sin(sqrt(2)*x) < 2", timeout=60)
    assert (result.verdict, result.certificate) == ("supported", None)
    assert "The search stopped at" in result.reason
    assert "is proved for -100 <= x <= 100; what lies outside remains" in result.reason
    assert "no proof" in result.reason


def test_a_grid_does_not_support_sides_that_cross_between_its_points():
    assert proofs.prove("cos(x) != x").verdict == "undecided"


def test_the_time_limit_ends_a_search_in_any_thread():
    results = []
    claim = "log(2*cosh(x/2)) <= log(2*cosh(y/2)) + tanh(y/2)/(4*y)*(x^2 - y^2) for y > 0"
    thread = threading.Thread(target=lambda: results.append(proofs.prove(claim, timeout=0.01, crosscheck=False)))
    thread.start()
    thread.join()
    assert results[0].reason.startswith("No proof was found in 0.01 s")


@pytest.mark.parametrize("conditions", ["x > 1, x < 0", "x^2 < 0", "exp(x) < x", "abs(x) < 1, x > 2", "log(x) > x"])
def test_conditions_that_nothing_meets_are_an_error(conditions):
    with pytest.raises(proofs.InputError, match="no point meets"):
        proofs.prove(f"x > 0 for {conditions}")


def test_a_sympy_relation_brings_its_symbols_assumptions():
    x = sympy.Symbol("x", positive=True)
    assert proofs.prove(sympy.log(x) <= x - 1).verdict == "proved"


def test_assert_proved_fails_with_the_counterexample():
    assert proofs.assert_proved("exp(x) >= 1 + x").verdict == "proved"
    with pytest.raises(AssertionError, match=r"(?s)refuted: exp\(x\) > 1 \+ x.*x = 0"):
        proofs.assert_proved("exp(x) > 1 + x")


def test_every_certificate_of_a_released_format_is_still_accepted():
    stored = [json.loads(line) for line in (DATA / "certificates-1.jsonl").read_text(encoding="utf-8").splitlines()]
    assert len(stored) > 40
    assert [proofs.recheck(certificate).verdict for certificate in stored] == [each["verdict"] for each in stored]
