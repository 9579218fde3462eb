"""`proofs.simulate`: set what replicates show beside what was derived."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from numbers import Integral
from typing import Any

import numpy as np

from numerics.fitting.constraints import Infeasible
from numerics.fitting.experiment import Experiment, Population
from numerics.fitting.quantiles import MAX_MASSES
from numerics.replicates import Moments, run_chunks
from proofs.fitting import display
from proofs.fitting.formulas import vanishing
from proofs.fitting.setting import ModelSource, Setting, as_level, as_number, as_values
from proofs.kernel.errors import InputError

MAX_SIZE = 10_000_000
MAX_REPLICATES = 1_000_000_000
MAX_TIMES = 10_000
MAX_JOBS = 1024
_CONNECT_SECONDS = 10
_FEW_CHUNKS = 4  # These end sooner on one core than joblib can start and poll for them.


@dataclass(frozen=True)
class Comparison:
    """`error` is the Monte Carlo standard error of `observed`. `derived` is None where theory gives no value."""

    observed: float
    error: float
    derived: float | None

    @property
    def z(self) -> float | None:
        """How many Monte Carlo errors apart the two are."""
        return (self.observed - self.derived) / self.error if self.derived is not None and self.error > 0 else None


@dataclass(frozen=True)
class Outcome:
    """What the samples of size `n` showed. The `no_mle` replicates without an MLE are in none of the figures."""

    n: int
    no_mle: int
    bias: dict[str, Comparison]
    variance: dict[str, Comparison]
    coverage: dict[str, Comparison]
    wilks_mean: Comparison
    wilks_coverage: Comparison
    em_rate: Comparison | None

    def comparisons(self) -> dict[str, Comparison]:
        groups = {"bias": self.bias, "variance": self.variance, "Wald coverage": self.coverage}
        named = {f"{kind} of {name}": each for kind, group in groups.items() for name, each in group.items()}
        named |= {"Wilks mean": self.wilks_mean, "Wilks coverage": self.wilks_coverage}
        return named | ({"EM rate": self.em_rate} if self.em_rate else {})


@dataclass(frozen=True, repr=False)
class Simulation:
    """`outcomes` has one entry for each sample size, in the order given."""

    model: str
    at: dict[str, float]
    fixed: dict[str, float]
    scheme: dict[str, Any]
    replicates: int
    seed: int
    level: float
    outcomes: list[Outcome]

    def as_dict(self) -> dict[str, Any]:
        """What `statproof simulate --json` prints."""
        return dict(display.for_json(asdict(self)))

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Each figure against n, with two Monte Carlo errors either way, beside its derived value."""
        series: dict[str, list[tuple[Any, ...]]] = {}
        for outcome in sorted(self.outcomes, key=lambda outcome: outcome.n):
            for name, each in outcome.comparisons().items():
                label, factor = (f"n * {name}", outcome.n) if name.startswith(("bias", "variance")) else (name, 1)
                values = factor * np.array([each.observed, each.error, each.derived], dtype=float)
                series.setdefault(label, []).append((outcome.n, *values))
        display.figures_for(path).draw_comparisons(path, series)

    def __repr__(self) -> str:
        given = ", ".join(display.assignments(self.at | self.fixed))
        lines = [f"{self.model} at {given}; {display.scheme_in_words(self.scheme)}; seed {self.seed}"]
        for outcome in self.outcomes:
            lines += ["", f"n = {outcome.n:,}: {self.replicates:,} replicates, {outcome.no_mle:,} without an MLE"]
            rows = [["", "observed", "MC error", "derived", "z"]]
            for name, each in outcome.comparisons().items():
                cells = (each.observed, ".5g"), (each.error, ".2g"), (each.derived, ".5g"), (each.z, "+.1f")
                rows.append(
                    [name, *("-" if value is None or np.isnan(value) else format(value, form) for value, form in cells)]
                )
            lines += display.aligned(rows) if outcome.no_mle < self.replicates else []
        return "\n".join([*lines, "", "Derived values hold as n grows; z is the gap from them in Monte Carlo errors."])


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value}")
    return int(value)


@contextmanager
def _workers(scheduler: str | None) -> Iterator[None]:
    """Send joblib's work to a Dask scheduler, if one is given."""
    if scheduler is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: install statproof[cluster]") from None
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {scheduler} has no workers") from None
        with parallel_config(backend="dask"):
            yield


def _outcome(
    experiment: Experiment, names: list[str], totals: dict[str, list[Moments]], replicates: int, em: Any
) -> Outcome:
    def mean(moments: Moments, derived: float | None, unit: float = 1) -> Comparison:
        return Comparison(unit * moments.mean, unit * moments.mean_error, derived)

    bias, variance, coverage = {}, {}, {}
    columns = names, totals["misses"], totals["covered"], experiment.errors.tolist(), experiment.bias()
    for name, misses, covered, error, derived in zip(*columns, strict=True):
        bias[name] = mean(misses, derived, error)
        variance[name] = Comparison(
            error * error * misses.variance, error * error * misses.variance_error, error * error
        )
        coverage[name] = mean(covered, experiment.level)
    wilks, inside = totals["wilks"]
    laws = mean(wilks, experiment.freedom), mean(inside, experiment.level), em and mean(*em)
    return Outcome(experiment.size, replicates - wilks.count, bias, variance, coverage, *laws)


@np.errstate(all="ignore")
def simulate(
    model: ModelSource,
    at: Mapping[str, Any] | None = None,
    n: int | Iterable[int] = 100,
    replicates: int = 10_000,
    *,
    seed: int = 0,
    level: float = 0.95,
    fix: Mapping[str, Any] | None = None,
    censor_left: Any = None,
    censor_right: Any = None,
    truncate_left: Any = None,
    truncate_right: Any = None,
    em_runs: int = 10,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], object] | None = None,
) -> Simulation:
    """Draw `replicates` samples of each size `n` from a model at the parameters `at`, and fit every one.

    `censor_right` may be a list of times, which the rows take in turn. The work runs on `jobs` local cores (all,
    by default) or on the Dask cluster at `scheduler`; the result depends on `seed` alone. `progress` is told the
    number of replicates in each chunk as it ends.

    >>> outcome = simulate("exponential", {"rate": 2}, n=50, replicates=2000).outcomes[0]
    >>> round(outcome.bias["rate"].derived, 6), abs(outcome.bias["rate"].z) < 3
    (0.04, True)
    """
    sizes = [_whole("n", size, 1, MAX_SIZE) for size in (n if isinstance(n, Iterable) else [n])]
    if not sizes:
        raise InputError("n needs at least one sample size")
    replicates, seed = _whole("replicates", replicates, 2, MAX_REPLICATES), _whole("seed", seed, 0, 2**128)
    jobs, level = -1 if jobs is None else _whole("jobs", jobs, 1, MAX_JOBS), as_level(level)
    em_runs, truth = _whole("em_runs", em_runs, 0, MAX_REPLICATES), as_values("at", at)
    setting = Setting.of(model, fix, truth)
    truth = {name: value for name, value in truth.items() if name not in setting.model.known}
    stated = setting.model.at
    truth = {name: as_number(name, stated[name]) for name in setting.names if name in stated} | truth
    if not setting.names:
        raise InputError("every parameter is fixed, so there is nothing to estimate")
    scheme = setting.scheme(
        censor_left=censor_left, censor_right=censor_right, truncate_left=truncate_left, truncate_right=truncate_right
    )
    if not 0 < np.size(scheme.censor_right) <= MAX_TIMES:
        raise InputError(f"censor_right takes from 1 to {MAX_TIMES:,} times")
    point, constraints = setting.point(truth), vanishing(setting, setting.model.constraints)
    if any(abs(gap(point)[0]) > 1e-9 for gap in constraints):
        raise InputError(f"the true values must meet {', '.join(map(str, setting.model.constraints))}")
    try:
        population = Population.of(setting.law, point, scheme, constraints)
        experiments = [Experiment(population, size, level, replicates) for size in sizes]
    except OverflowError:
        raise InputError(f"the law spreads over more than {MAX_MASSES:,} integers") from None
    except (FloatingPointError, Infeasible, np.linalg.LinAlgError):
        raise InputError("at these values the observations carry no information on some parameter") from None
    outcomes = []
    with _workers(scheduler):
        for experiment in experiments:
            totals: dict[str, list[Moments]] = {}
            chunk, stream = experiment.chunk, (seed, experiment.size)
            local = jobs if scheduler or jobs > 0 or replicates > _FEW_CHUNKS * chunk else 1
            for place, result in enumerate(run_chunks(experiment, replicates, chunk, stream, local)):
                totals = {
                    kind: list(map(operator.add, totals[kind], each)) if totals else each
                    for kind, each in result.items()
                }
                if progress:
                    progress(min(chunk, replicates - place * chunk))
            em = experiment.em_rates(np.random.default_rng(stream), em_runs)
            outcomes.append(_outcome(experiment, setting.names, totals, replicates, em))
    truth = {name: truth[name] for name in setting.names}
    thresholds = display.thresholds(scheme, setting.model.discrete)
    return Simulation(setting.model.name, truth, setting.constants, thresholds, replicates, seed, level, outcomes)
