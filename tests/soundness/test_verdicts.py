"""A sample of the audit, and a check that its oracle can tell a wrong verdict."""

import random

import pytest

from proofs.kernel.parser import parse_claim
from tests.soundness.audit import Chunk
from tests.soundness.oracle import WRONG, judge


@pytest.mark.parametrize("size", [300, pytest.param(5000, marks=pytest.mark.slow)])
def test_verdicts_on_random_claims_and_changed_certificates_agree_with_mpmath(size):
    chunk = Chunk(f"test {size}", size)
    assert chunk.faults == []
    assert min(chunk.counts["claims proved"], chunk.counts["claims refuted"]) > size / 5
    assert chunk.counts["claims confirmed"] > 0.7 * size
    assert chunk.counts["certificates rejected"] > size / 2


@pytest.mark.parametrize(
    ("verdict", "claim", "point"),
    [
        ("proved", "x/x = 1", {}),
        ("proved", "exp(x) > 1 + x", {}),
        ("proved", "exp(x) >= 1 + x + 1e-12", {}),
        ("proved", "log(x) < 20 for x > 0", {"x": "1"}),
        ("proved", "x > 0 for x > 1", {"x": "1"}),
        ("proved", "diff(abs(x), x) <= 1", {}),
        ("proved", "limit(abs(x)/x, x, 0) = 1", {}),
        ("proved", "limit(sin(x)/x, x, 0) = 1 + 1e-6", {}),
        ("proved", "limit(1/x, x, 0) = oo", {}),
        ("proved", "integral(phi(t), t, 0, oo) = 0.501", {}),
        ("proved", "sum(x_i, i, 1, n)^2 = sum(x_i^2, i, 1, n)", {}),
        ("proved", "x < 1 <=> x^2 < 1", {}),
        ("proved", "unique_root(x^2 - 1, x)", {}),
        ("refuted", "Phi(x) < 1", {"x": "40"}),
        ("refuted", "x > 0 for x > 1", {"x": "-1"}),
        ("refuted", "x > 1 => x > 2", {"x": "0"}),
    ],
)
def test_the_oracle_sees_a_wrong_verdict(verdict, claim, point):
    opinions = [judge(parse_claim(claim), {"verdict": verdict, "point": point}, random.Random(k)) for k in range(3)]
    assert WRONG in dict(opinions)
