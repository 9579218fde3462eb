"""Draw and fit many samples of one size at once, and keep only the moments of what they show."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from numerics.fitting.constraints import Infeasible, Surface
from numerics.fitting.em_map import em_map
from numerics.fitting.family import Law
from numerics.fitting.information import Expectations, flat_direction
from numerics.fitting.jets import Jet, Objective, Point, inverse, unpack
from numerics.fitting.likelihood import Group, Rows, common_rows, log_likelihood, replicated_rows, shared_row, together
from numerics.fitting.maximum import Problem
from numerics.fitting.newton import TOLERANCE, climb
from numerics.fitting.quantiles import sampler
from numerics.fitting.quantities import standard_errors
from numerics.fitting.sample import Scheme
from numerics.primitives import Values
from numerics.replicates import Moments

_VALUES_A_CHUNK = 250_000
_FEW_TIMES = 12  # Up to so many censoring times are evaluated once for each replicate, not once for each row.
_NUDGE = 0.02  # In standard errors: well above the error of a fit, and well within the range where EM is linear.


class Fits(NamedTuple):
    """Replicates are on the last axis. `gain` is the log-likelihood's rise from the truth, or nan without an MLE."""

    point: Values
    covariance: Values
    gain: Values


@dataclass(frozen=True)
class Population:
    """A law at its true coordinates, under a scheme whose `censor_right` times are given to the rows in turn."""

    law: Law
    point: Point
    scheme: Scheme
    constraints: tuple[Objective, ...]
    quantile: Callable[[Values], Values]

    @classmethod
    def of(cls, law: Law, point: Point, scheme: Scheme, constraints: tuple[Objective, ...] = ()) -> "Population":
        return cls(law, point, scheme, constraints, sampler(law, point, scheme.truncate_left, scheme.truncate_right))


class Experiment:
    """Samples of `size` from a population: what theory says of their estimates, and what replicates show."""

    def __init__(self, population: Population, size: int, level: float, replicates: int) -> None:
        self.population, self.size, self.level = population, size, level
        # What a fit leaves undone then stays below a tenth of the Monte Carlo error of every figure.
        self._tolerance = np.clip(10 / replicates, TOLERANCE, 1e-3)
        self.chunk = max(1, _VALUES_A_CHUNK // size)
        law, point, scheme = population.law, population.point, population.scheme
        if np.ndim(scheme.censor_right):
            scheme = replace(scheme, censor_right=np.resize(scheme.censor_right, size))
        self.scheme, times = scheme, np.unique(scheme.censor_right)
        self._few_times: Values = times if len(times) <= _FEW_TIMES else []
        self._expected = Expectations(law, point, scheme)
        tangents = Surface(population.constraints, point, np.ones(law.size), law.family.bounded).tangents(point)
        information = size * tangents.T @ self._expected.information @ tangents
        if not (information.diagonal() > 0).all() or flat_direction(information) is not None:
            raise FloatingPointError
        self.freedom, self._covariance = len(information), tangents @ inverse(information) @ tangents.T
        self.truth, slopes, _ = unpack(law.parameter_jets(point).T)
        self.errors = standard_errors(slopes, self._covariance)
        self._is_plain = not (population.constraints or law.family.has_kink)

    def bias(self) -> list[float | None]:
        """To first order, where the model is smooth and unconstrained."""
        return (self._expected.bias() / self.size).tolist() if self._is_plain else [None] * len(self.truth)

    def _problem(self, values: Values) -> Problem:
        law = self.population.law
        return Problem(law, self.scheme.observe(law.to_x(values)), self.population.constraints, self.scheme)

    def _likelihood(self, draws: Values) -> tuple[Objective, Callable[[], Jet]]:
        """The replicates' log-likelihood, and its jet at the truth, where a censoring time needs evaluating once."""
        law, scheme = self.population.law, self.scheme
        entry, limit, times = scheme.truncate_left, scheme.truncate_right, scheme.censor_right
        above = draws > law.to_y(np.minimum(times, law.upper))
        counts = np.count_nonzero(above, axis=1)
        groups, hidden, unseen = [], above, counts
        if scheme.censor_left > -np.inf:
            hidden = above | (draws <= law.to_y(scheme.censor_left))
            unseen = np.count_nonzero(hidden, axis=1)
            groups.append(_censored(entry, scheme.censor_left, shared_row((unseen - counts).astype(float))))
        if scheme.is_truncated:
            groups.append(_censored(entry, limit, shared_row(np.full(len(draws), -float(self.size)))))
        for time in self._few_times:
            at_time = np.count_nonzero(above[:, times == time], axis=1) if np.ndim(times) else counts
            if at_time.any():
                groups.append(_censored(time, limit, shared_row(at_time.astype(float))))
        exact = Group("latent", draws.compress(~hidden.ravel()), replicated_rows(self.size - unseen))
        rest = log_likelihood(law, [exact, *groups])
        if len(self._few_times):
            return rest, lambda: rest(self.population.point)

        def with_times(values: Values, rows: Rows) -> Objective:
            return together(rest, log_likelihood(law, [_censored(values, limit, rows)]))

        each = np.tile(times, len(draws)).compress(above.ravel())
        return (
            with_times(each, replicated_rows(counts)),
            lambda: with_times(times, common_rows(above))(self.population.point),
        )

    def _fit_together(self, draws: Values, fits: Fits) -> None:
        objective, at_truth = self._likelihood(draws)
        todo, jet = np.arange(len(draws)), np.array(np.broadcast_arrays(*at_truth()))
        true_value, bounded = jet[0], self.population.law.family.bounded
        while True:
            summit = climb(objective, list(fits.point[:, todo]), bounded, self._tolerance, jet=jet)
            jet, done, left = np.array(summit.jet), todo[summit.confirmed], ~summit.settled
            fits.point[:, todo] = summit.point
            fits.gain[done] = jet[0, summit.confirmed] - true_value[done]
            fits.covariance[..., done] = inverse(-unpack(jet.compress(summit.confirmed, axis=1))[2])
            if left.all() or not left.any():
                return
            todo, draws, jet = todo[left], draws[left], jet[:, left]
            objective, _ = self._likelihood(draws)

    def _fit_in_turn(self, draws: Values, fits: Fits) -> None:
        for place, values in enumerate(draws):
            with suppress(Infeasible):
                peak = self._problem(values).ascend(self.population.point)
                if peak.confirmed:
                    fits.point[:, place], fits.covariance[..., place] = peak.point, peak.covariance
                    fits.gain[place] = peak.loglik - peak.path[0][1]

    def fit(self, draws: Values) -> Fits:
        """Fit each row of `draws`, as the scheme lets it be seen, starting from the truth."""
        point = np.repeat(np.array(self.population.point)[:, None], len(draws), axis=1)
        fits = Fits(point, np.zeros((len(point), *point.shape)), np.full(len(draws), np.nan))
        (self._fit_together if self._is_plain else self._fit_in_turn)(draws, fits)
        return fits

    def draw(self, generator: np.random.Generator, count: int) -> Values:
        """Values of y, which unlike x never round to an end of the support."""
        return self.population.quantile(generator.random(count * self.size)).reshape(count, self.size)

    @np.errstate(all="ignore")
    def __call__(self, generator: np.random.Generator, count: int) -> dict[str, list[Moments]]:
        """Over the replicates that have an MLE. A miss is the estimate's error in derived standard errors."""
        np.empty(16 * _VALUES_A_CHUNK)  # Once glibc has freed so large a block, it stops unmapping smaller ones.
        fits = self.fit(self.draw(generator, count))
        found = np.isfinite(fits.gain)
        estimates, slopes, _ = unpack(self.population.law.parameter_jets(list(fits.point[:, found])).swapaxes(0, 1))
        misses, wilks = estimates - self.truth[:, None], 2 * fits.gain[found]
        reach = special.ndtri((1 + self.level) / 2) * standard_errors(slopes, fits.covariance[..., found])
        return {
            "misses": [Moments.of(row) for row in misses / self.errors[:, None]],
            "covered": [Moments.of(row) for row in np.abs(misses) <= reach],
            "wilks": [Moments.of(wilks), Moments.of(wilks <= special.chdtri(self.freedom, 1 - self.level))],
        }

    def em_rates(self, generator: np.random.Generator, count: int) -> tuple[Moments, float] | None:
        """How much of a nudge from the MLE one EM step leaves, in `count` replicates, and the derived share.

        The nudge is in the direction in which theory says that EM is slowest.
        """
        if self.scheme.is_complete or not self._is_plain or not count:
            return None
        rates, directions = np.linalg.eig(self._expected.missing())
        slowest = directions[:, rates.real.argmax()].real
        if rates.real.max() > 1 - 1e-6:  # EM all but stands still, and its step is lost in rounding.
            return Moments.of([]), float(rates.real.max())
        dual = inverse(self._covariance) @ slowest
        nudge = _NUDGE * slowest / np.sqrt(dual @ slowest)
        draws = self.draw(generator, min(count, 2 * self.chunk))
        fits = self.fit(draws)
        found = np.isfinite(fits.gain)
        tops = zip(draws[found], fits.point.T[found], strict=True)
        left = [dual @ (em_map(self._problem(values))(top + nudge) - top) / (dual @ nudge) for values, top in tops]
        return Moments.of(left), float(rates.real.max())


def _censored(lower: Values, upper: float, rows: Rows) -> Group:
    lower, end = np.float64(lower), np.float64(upper)
    if upper == np.inf:
        return Group("above", lower, rows)
    return Group("between", lower, rows, end) if np.all(lower > -np.inf) else Group("below", end, rows)
