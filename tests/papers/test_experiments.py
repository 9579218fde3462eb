"""The first paper's numbers, against values computed with mpmath at 30 digits."""

from math import sqrt

import pytest

from proofs.papers.censored_normal.binning import binned_information
from proofs.papers.censored_normal.formulas import SETTING, Formulas
from proofs.papers.censored_normal.iterations import EXAMPLE, Problem
from proofs.papers.censored_normal.sampling import count_law, simulate


@pytest.fixture(scope="module")
def derived():
    return Formulas()


def test_em_reaches_the_mle_at_the_predicted_rate_from_every_start(derived):
    problem = Problem(derived, EXAMPLE)
    assert problem.mu_q == pytest.approx(4.6832424671458284104, rel=1e-14)
    assert problem.rate == pytest.approx(0.39878475166740495032, rel=1e-12)
    for run in problem.runs.values():
        assert run.limit == pytest.approx(4.0901703870559155183, rel=1e-13)
        assert run.rate == pytest.approx(0.39878475166740495032, abs=1e-6)


def test_the_exact_law_of_the_count_estimator(derived):
    large, small = count_law(derived, 100), count_law(derived, 20)
    assert (large.mean, sqrt(large.variance)) == pytest.approx((49.234145, 7.08068), abs=5e-6)
    assert (large.printed_variance, large.variance) == pytest.approx((50.1353, 50.1360), abs=5e-5)
    assert (small.printed_variance, small.variance) == pytest.approx((164.409, 155.858), abs=5e-4)


def test_the_asymptotic_variances(derived):
    by_count, by_em, ratio = (
        derived.compiled(formula, n=100, **SETTING)()
        for formula in (derived.count_variance, derived.variance, derived.ratio)
    )
    assert (sqrt(by_count), sqrt(by_em)) == pytest.approx((6.73179, 4.03689), abs=5e-6)
    assert ratio == pytest.approx(0.35961126392808430748, rel=1e-13)


def test_the_simulation_is_seeded_and_agrees_with_the_exact_law(derived):
    run = simulate(derived, 20, 20_000)
    assert run == simulate(derived, 20, 20_000)
    assert abs(run["mu_Q"].variance - 155.858) < 3 * run["mu_Q"].variance_error


def test_no_bins_give_the_information_in_the_count_and_fine_ones_all_of_it(derived):
    assert binned_information(derived, 1.0, 0) == pytest.approx(1600 * 0.00022066773066771695690, rel=1e-12)
    assert binned_information(derived, 0.001, 10_000) == pytest.approx(1600 * 0.00061362852836513618625, rel=1e-6)
