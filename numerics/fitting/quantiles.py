"""Quantiles of any law, and random draws through a table of them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from numerics.fitting.family import Law
from numerics.fitting.jets import Point
from numerics.fitting.quadrature import nodes
from numerics.fitting.regions import interval_jets
from numerics.primitives import Values

_REACH = 6.5  # Normal scores beyond this have probability 8e-11.
_KNOTS = 2049
MAX_MASSES = 10_000_000


def _ladder(law: Law, point: Point, entry: float, limit: float) -> tuple[Values, Values, float]:
    """Increasing values of y, roughly the normal score of each, and the log-probability of (entry, limit]."""
    _, y, log_mass = nodes(law, point, np.array([entry]), np.array([limit]))
    if not len(y):
        raise FloatingPointError
    order, total = y.argsort(), special.logsumexp(log_mass)
    mass = np.exp(log_mass[order] - total)
    below, above = mass.cumsum() - mass / 2, mass[::-1].cumsum()[::-1] - mass / 2
    return y[order], np.where(below < above, special.ndtri(below), -special.ndtri(above)), total


def _masses(law: Law, point: Point, entry: float, limit: float) -> tuple[Values, Values]:
    """The integers that a discrete law can be expected to yield, and the normal score that ends each one's share."""
    y, scores, _ = _ladder(law, point, entry, limit)
    first, last = np.interp([-_REACH - 1, _REACH + 1], scores, y)
    if last - first > MAX_MASSES:
        raise OverflowError
    values = np.arange(np.floor(first), np.ceil(last) + 1)
    cumulative = special.softmax(law.log_density(point, values)).cumsum()
    return values, special.ndtri(cumulative[:-1].clip(max=1))


def quantiles(law: Law, point: Point, scores: Values, entry: float = -np.inf, limit: float = np.inf) -> Values:
    """The y below which the law, given (entry, limit], has probability Phi(score)."""
    if law.family.discrete:
        values, thresholds = _masses(law, point, entry, limit)
        return values[thresholds.searchsorted(scores)]
    rungs, rung_scores, total = _ladder(law, point, entry, limit)
    y = np.interp(scores, rung_scores, rungs)
    padded, place = np.r_[[-np.inf] * 3, rungs, [np.inf] * 3], rungs.searchsorted(y)
    is_low, target = scores < 0, special.log_ndtr(-np.abs(scores)) + total
    todo = np.arange(len(y))
    for _ in range(40):  # Newton's method on the logarithm of the smaller tail
        x, low = law.to_x(y[todo]), is_low[todo]
        tail = interval_jets(law, point, np.where(low, entry, x), np.where(low, x, limit))[0]
        gap = tail - target[todo]
        step = np.where(low, -gap, gap) * np.exp(tail - law.log_density(point, y[todo]))
        y[todo] = (y[todo] + np.where(np.isfinite(step), step, 0)).clip(padded[place[todo]], padded[place[todo] + 5])
        todo = todo[np.isfinite(step) & (np.abs(gap) > 1e-7)]
        if not len(todo):
            break
    return y


@dataclass(frozen=True)
class Sampler:
    """Turns standard normal draws into a law's. `steps` are thresholds if it is discrete, and else slopes."""

    law: Law
    values: Values
    steps: Values

    @classmethod
    def of(cls, law: Law, point: Point, entry: float = -np.inf, limit: float = np.inf) -> "Sampler":
        if law.family.discrete:
            return cls(law, *_masses(law, point, entry, limit))
        y = quantiles(law, point, np.linspace(-_REACH, _REACH, _KNOTS), entry, limit)
        return cls(law, y, np.diff(y, append=y[-1]))

    def draw(self, generator: np.random.Generator, shape: tuple[int, ...]) -> Values:
        draws = generator.standard_normal(shape)
        if self.law.family.discrete:
            return self.values[self.steps.searchsorted(draws)]
        draws *= (_KNOTS - 1) / (2 * _REACH)
        draws += (_KNOTS - 1) / 2
        knots = draws.clip(0, _KNOTS - 1, out=draws).astype(np.intp)
        draws -= knots
        draws *= self.steps.take(knots)
        draws += self.values.take(knots)
        return self.law.to_x(draws)
