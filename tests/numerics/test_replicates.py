import numpy as np
import pytest
from scipy import stats

from numerics.replicates import Moments, run_chunks


def draw(generator, count):
    return generator.exponential(size=count)


def test_chunks_depend_on_the_seed_and_not_on_the_workers():
    alone = np.concatenate(list(run_chunks(draw, 1050, 100, seed=4)))
    assert len(set(alone)) == 1050
    assert np.array_equal(alone, np.concatenate(list(run_chunks(draw, 1050, 100, seed=4, jobs=3))))
    assert not set(alone) & set(np.concatenate(list(run_chunks(draw, 1050, 100, seed=(4, 1)))))


def test_moments_of_chunks_are_those_of_the_whole():
    values = 1e9 + draw(np.random.default_rng(0), 5000)
    total = Moments.of(values[:1234], 1e9) + Moments.of(values[1234:], 1e9)
    assert total.mean == pytest.approx(values.mean(), abs=1e-6)
    assert total.mean_error == pytest.approx(stats.sem(values))
    assert total.variance_error == pytest.approx(np.sqrt((stats.moment(values, 4) - values.var() ** 2) / 5000))
