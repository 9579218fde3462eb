"""The prover on labelled claims: none may be decided wrongly, and only the listed ones may stay open."""

import json

import pytest

import proofs
from tests.search.corpus import labelled

# True or false, but beyond the search today.
OPEN = (
    "x + y < 1.414213 for x^2",
    "diff(abs(x)^3, x, 2)",
    "cos(x) != x",
    "x^5 - x - 1 != 0",
    "digamma(1/4) =",
    "sin(pi/5)^2 =",
    "cos(pi/8)^2 =",
    "(2 + sqrt(5))^(1/3)",
    "integral(x/(exp(x) - 1)",
    "integral(x/(1 + exp(x))",
    "integral(sin(x)/x",
    "integral(exp(-x - 1/x)",
    "integral(x*phi(x)*Phi(x)^2",
    "integral(phi(x)*Phi(a*x), x, 0",
    "diff(integral(exp(t^2)",
    "limit(Phiinv(p)/",
    "limit(x*sin(x)",
    "limit(x*(2 + sin(x))",
    "limit(exp(sin(x))",
    "unique_root(x - cos(x)",
    "exp(-x) - (1 - x/n)^n",
    "x^4*y^2 + x^2*y^4",
    "p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)) >= (sqrt(p)",
    "diff(log(Phi((b - mu)/sigma) - Phi((a",
    "1 + (a*phi(a) - b*phi(b))",
)


def cases(name, every):
    """Every claim, with all but one in `every` left to the slow run."""
    marks = [() if place % every == 0 else pytest.mark.slow for place in range(len(labelled(name)))]
    return [pytest.param(*case, marks=mark, id=case[0][:60]) for case, mark in zip(labelled(name), marks, strict=True)]


@pytest.mark.parametrize(
    ("claim", "is_true"),
    [*cases("claims.jsonl", 1), *cases("fresh.claims", 10), *cases("varied.claims", 9), *cases("more.claims", 40)],
)
def test_the_verdict_is_the_label(claim, is_true):
    is_open = claim.startswith(OPEN)
    result = proofs.prove(claim, timeout=0.5 if is_open else 60)
    if is_open and result.certificate is None:
        assert result.reason
        return
    assert result.verdict == ("proved" if is_true else "refuted"), result.reason
    assert proofs.recheck(json.loads(json.dumps(result.certificate))).verdict == result.verdict
