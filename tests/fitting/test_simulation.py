import socket
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import proofs
from numerics.fitting.experiment import Experiment, Population
from numerics.fitting.quantiles import sampler
from proofs import InputError
from proofs.fitting.setting import Setting

PAPER = {"model": "normal", "at": {"mu": 50}, "fix": {"sigma": 40}, "censor_right": 100}


@pytest.mark.parametrize(
    ("family", "at", "law"),
    [
        ("gamma", {"shape": 0.3, "rate": 1e-9}, stats.gamma(0.3, scale=1e9)),
        ("cauchy", {"mu": 1e4, "sigma": 2}, stats.cauchy(1e4, 2)),
        ("beta", {"a": 2, "b": 0.7}, stats.beta(2, 0.7)),
        ("poisson", {"lambda": 4000}, stats.poisson(4000)),
    ],
)
@np.errstate(all="ignore")
def test_draws_follow_the_law_into_its_tails(family, at, law):
    setting, shares = Setting.of(family, None), np.r_[1e-8, 1e-4, np.linspace(0.0031, 0.9969, 50), 1 - 1e-5]
    draws = setting.law.to_x(sampler(setting.law, setting.point(at), -np.inf, np.inf)(shares))
    assert stats.norm.ppf(law.cdf(draws)) == pytest.approx(stats.norm.ppf(law.cdf(law.ppf(shares))), abs=1e-4)


@pytest.mark.parametrize(
    ("family", "at", "scheme"),
    [
        ("normal", {"mu": 0, "sigma": 1}, {"censor_right": -0.7}),
        ("weibull", {"shape": 2, "scale": 1}, {"censor_right": [0.3, 0.6], "truncate_left": 0.1}),
        ("gamma", {"shape": 3, "rate": 1}, {"censor_left": 1.5, "censor_right": 4, "truncate_right": 6}),
        ("normal", {"mu": 0, "sigma": 1}, {"censor_left": -1.5, "censor_right": np.linspace(-1, 2, 14)}),
        ("beta", {"a": 2, "b": 3}, {"censor_right": np.linspace(0.2, 1.3, 14)}),
    ],
)
@np.errstate(all="ignore")
def test_replicates_fitted_together_agree_with_single_fits(family, at, scheme):
    setting = Setting.of(family, None)
    population = Population.of(setting.law, setting.point(at), setting.scheme(**scheme))
    experiment = Experiment(population, max(10, np.size(scheme["censor_right"])), 0.95, 10**5)
    draws = experiment.draw(np.random.default_rng(1), 20)
    fits = experiment.fit(draws)
    scheme = scheme | {"censor_right": experiment.scheme.censor_right}
    for values, point, gain in zip(setting.law.to_x(draws), fits.point.T, fits.gain, strict=True):
        try:
            single = proofs.fit(family, values, **scheme)
        except proofs.NoMLE:
            assert np.isnan(gain)
            continue
        misses = (setting.law.parameters(list(point)) - list(single.estimate.values())) / list(single.se.values())
        assert misses == pytest.approx([0, 0], abs=1e-3)
        assert gain == pytest.approx(single.loglik - proofs.fit(family, values, **scheme, fix=at).loglik, abs=1e-5)


def test_exact_small_sample_laws():
    outcome = proofs.simulate("exponential", {"rate": 1}, 10, 100_000).outcomes[0]
    covered = np.diff(stats.gamma.cdf(10 + np.array([-1, 1]) * stats.norm.ppf(0.975) * 10**0.5, 10))[0]
    for measured, exact in (outcome.bias, 1 / 9), (outcome.variance, 100 / (81 * 8)), (outcome.coverage, covered):
        assert abs(measured["rate"].observed - exact) < 3.5 * measured["rate"].error < 0.01


@pytest.mark.parametrize(
    "options",
    [
        PAPER,
        {"model": "beta", "at": {"a": 0.02, "b": 0.02}},
        {"model": "weibull", "at": {"shape": 2, "scale": 1e9}, "censor_right": [5e8, 1e9, 3e9], "truncate_left": 1e8},
        {"model": "poisson", "at": {"lambda": 2}, "censor_right": 4, "truncate_left": 0},
        {"model": "multinomial", "at": {"p1": 0.2, "p2": 0.3, "p3": 0.5}, "replicates": 100},
    ],
    ids=lambda options: options["model"],
)
def test_large_samples_agree_with_theory(options):
    outcome = proofs.simulate(**{"n": 500, "replicates": 2000} | options).outcomes[0]
    assert outcome.no_mle == 0
    assert max(abs(each.z) for each in outcome.comparisons().values() if each.derived is not None) < 3.5


def test_the_first_papers_variance_and_em_rate():
    outcome = proofs.simulate(**PAPER, replicates=2).outcomes[0]
    assert outcome.variance["mu"].derived ** 0.5 == pytest.approx(4.03689, abs=1e-5)
    assert outcome.em_rate.derived == pytest.approx(1 - 1600 * 0.00061362852836513618625)


def test_replicates_without_an_mle_are_counted():
    outcome = proofs.simulate("exponential", {"rate": 1}, 5, 4000, censor_right=0.1).outcomes[0]
    assert stats.binomtest(outcome.no_mle, 4000, np.exp(-0.5)).pvalue > 0.001
    hopeless = proofs.simulate("normal", {"mu": 0, "sigma": 1}, 1, 20)
    assert "20 replicates, 20 without an MLE" in str(hopeless)
    assert hopeless.as_dict()["outcomes"][0]["bias"]["mu"]["observed"] is None


def test_the_seed_alone_decides_the_result():
    done = []
    one, three = (proofs.simulate(**PAPER, replicates=9000, jobs=jobs, progress=done.append) for jobs in (1, 3))
    assert one == three != proofs.simulate(**PAPER, replicates=9000, seed=1)
    assert sum(done) == 18_000
    assert proofs.simulate(**PAPER, n=[20, 100], replicates=9000).outcomes[1] == one.outcomes[0]


def test_memory_does_not_grow_with_the_replicates():
    def peak(replicates):
        tracemalloc.start()
        proofs.simulate(**PAPER, n=10, replicates=replicates, jobs=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(1_000_000) < 1.1 * peak(50_000)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": {}}, "mu needs a value"),
        ({"at": {"mu": 1, "nu": 2}}, "nu is not among"),
        ({"n": 0}, "n must be"),
        ({"n": []}, "at least one"),
        ({"replicates": 1.5}, "replicates must be"),
        ({"seed": -1}, "seed must be"),
        ({"level": 95}, "probability"),
        ({"fix": {"mu": 1, "sigma": 1}, "at": {}}, "nothing to estimate"),
        ({"fix": {}, "at": {"mu": 0, "sigma": 1}, "censor_left": 100}, "no information"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        proofs.simulate(**PAPER | options)


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("proofs.fitting.simulation._CONNECT_SECONDS", 0.5)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            proofs.simulate(**PAPER, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


@pytest.mark.slow
def test_a_cluster_gives_the_same_result_though_a_worker_stops():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        done = []

        def stop_one_worker(count):
            done.append(count)
            if len(done) == 5:
                cluster.sync(cluster.workers[0].close)

        result = proofs.simulate(
            **PAPER, replicates=300_000, scheduler=cluster.scheduler_address, progress=stop_one_worker
        )
        assert len(cluster.scheduler.workers) == 1
    assert result == proofs.simulate(**PAPER, replicates=300_000, jobs=1)
