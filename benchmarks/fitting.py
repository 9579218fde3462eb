"""Time `proofs.fit` and `proofs.simulate` beside R's survival package and SciPy, on the same data.

    python benchmarks/fitting.py [100] [10000] [1000000] [replicates] [whole]

Needs Rscript with survival. Each figure is the best of several rounds, and every peer's estimates are checked
against ours. R's loop only fits the replicates, so it stands beside both our fits of the same samples and the whole
of `simulate`, which also draws them, derives the theory and measures EM's rate.
"""

import resource
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
from scipy import stats

import proofs
from numerics.fitting.experiment import Experiment, Population
from proofs.fitting.setting import Setting

TRUTH = {"normal": {"mu": 50, "sigma": 40}, "weibull": {"shape": 1.5, "scale": 100}}
LAWS = {"normal": stats.norm(50, 40), "weibull": stats.weibull_min(1.5, scale=100)}
CASES = [(family, per_row) for family in TRUTH for per_row in (False, True)]


def censoring_times(family, per_row, n):
    """About 30% of the values lie beyond them."""
    return LAWS[family].ppf(np.random.default_rng(1).uniform(0.4, 1, n) if per_row else 0.7)


def draw(family, per_row, n, samples):
    values = LAWS[family].rvs((samples, n), random_state=np.random.default_rng(2))
    limits = censoring_times(family, per_row, n)
    return np.minimum(values, limits), (values <= limits).astype(float)


def best(work, rounds=5):
    work()
    return min(timeit.repeat(work, number=1, repeat=rounds))


def in_r(fitter, family, times, events, rounds):
    with tempfile.NamedTemporaryFile() as file:
        np.array([times, events]).tofile(file.name)
        sizes = map(str, times.shape[::-1])
        command = ["Rscript", Path(__file__).with_name("survreg.R"), file.name, family, *sizes, fitter, str(rounds)]
        seconds, centre, log_spread = map(float, subprocess.check_output(command).split())
    ours = proofs.fit(family, time=times[-1], event=events[-1]).estimate
    theirs = [centre, np.exp(log_spread)] if family == "normal" else np.exp([-log_spread, centre])
    np.testing.assert_allclose(theirs, list(ours.values()), rtol=1e-5)
    return seconds


def in_scipy(family, time, event):
    data = stats.CensoredData.right_censored(time, event == 0)
    fit = (lambda: stats.norm.fit(data)) if family == "normal" else (lambda: stats.weibull_min.fit(data, floc=0)[::2])
    np.testing.assert_allclose(fit(), list(proofs.fit(family, data).estimate.values()), rtol=1e-3)
    return best(fit, 3 if len(time) < 100_000 else 1)


def report(work, family, per_row, ours, peers):
    ratios = ", ".join(f"{name} {seconds * 1e3:.4g} ms ({seconds / ours:.1f}x)" for name, seconds in peers.items())
    print(
        f"{work:<20} {family:<8} {'per row' if per_row else 'one time':<9} {ours * 1e3:8.3f} ms   {ratios}", flush=True
    )


def single_fits(family, per_row, n):
    samples = max(1, min(50, 50_000 // n))
    times, events = draw(family, per_row, n, samples)
    ours = best(lambda: [proofs.fit(family, time=t, event=e).se for t, e in zip(times, events, strict=True)], 9)
    fitters = ["survreg.fit", "survreg"] if n < 1000 else ["survreg.fit"]
    peers = {name: in_r(name, family, times, events, 9 if n < 100_000 else 2) / samples for name in fitters}
    report(f"{n:,} rows", family, per_row, ours / samples, peers | {"SciPy": in_scipy(family, times[0], events[0])})


def replicates(family, per_row):
    limits = censoring_times(family, per_row, 100)
    times, events = draw(family, per_row, 100, 10_000)
    loop = {"survreg.fit loop": in_r("survreg.fit", family, times, events, 2)}
    whole = best(lambda: proofs.simulate(family, TRUTH[family], censor_right=limits), 9)
    report("10,000 x 100, whole", family, per_row, whole, loop)
    setting = Setting.of(family, None)
    with np.errstate(all="ignore"):
        population = Population.of(setting.law, setting.point(TRUTH[family]), setting.scheme(censor_right=limits))
        experiment = Experiment(population, 100, 0.95, 10_000)
        chunks = np.split(setting.law.to_y(np.where(events, times, np.inf)), 10_000 // experiment.chunk)
        report("10,000 x 100, fits", family, per_row, best(lambda: list(map(experiment.fit, chunks)), 9), loop)


def whole_process(family, per_row, n):
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        rows = np.vstack(draw(family, per_row, n, 1)).T
        np.savetxt(file.name, rows, "%.9g", ",", header="time,event", comments="")
        command = [sys.executable, "-m", "proofs", "fit", file.name, "--family", family, "--json"]
        seconds = best(lambda: subprocess.check_output(command), 3 if n < 1000 else 1)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"statproof fit, {n:,} rows, {family}: {seconds:.2f} s, peak memory so far {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["whole", "100", "10000", "1000000", "replicates"]:
        if part == "whole":
            for rows in 100, 1_000_000, 10_000_000:
                whole_process("weibull", True, rows)
            continue
        for case in CASES:
            replicates(*case) if part == "replicates" else single_fits(*case, int(part))
