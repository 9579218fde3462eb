import numpy as np
import pytest

from numerics.em import run_em
from numerics.primitives import hazard


def censored_normal_map(observed, total, threshold=3.0, sigma=2.0):
    return lambda mu: 0.2 * observed / total + (1 - observed / total) * (mu + sigma * hazard((threshold - mu) / sigma))


@pytest.mark.parametrize("start", [0.2, 4.68, -2e6, 2e6])
def test_limit_and_rate_match_the_published_example(start):
    run = run_em(censored_normal_map(10, 50), start, lambda mu: -abs(mu - 4.0901703870559155))
    assert run.converged and run.monotone and run.never_falls
    assert run.limit == pytest.approx(4.0901703870559155, rel=1e-14)
    assert run.rate == pytest.approx(0.39878475166740495, rel=1e-6)


def test_an_oscillating_falling_or_endless_run_is_reported():
    run = run_em(lambda point: 1 - point / 2, np.zeros(2), lambda point: point[0])
    assert run.converged and not run.monotone and not run.never_falls
    assert not run_em(lambda mu: mu + 1, 0.0, float, max_iterations=50).converged
