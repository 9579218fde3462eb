"""Quantiles of any law, and random draws through a table of them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import special

from numerics.fitting.family import Law
from numerics.fitting.jets import Point
from numerics.fitting.quadrature import log_masses, nodes
from numerics.primitives import Values

_REACH = 6.5  # Normal scores beyond this have probability 8e-11.
_KNOTS = np.linspace(-_REACH, _REACH, 1025)
_CELLS, _OUTER_CELLS = 16384, 64
_CELL_SCORES = special.ndtri(np.arange(_CELLS + 1) / _CELLS)
_MAX_STEPS = 40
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
    """The integers that a discrete law can be expected to yield, and the probability up to each but the last."""
    y, scores, _ = _ladder(law, point, entry, limit)
    first, last = np.interp([-_REACH - 1, _REACH + 1], scores, y)
    if last - first > MAX_MASSES:
        raise OverflowError
    values = np.arange(np.floor(first), np.ceil(last) + 1)
    return values, special.softmax(law.log_density(point, values)).cumsum()[:-1]


def quantiles(
    law: Law, point: Point, scores: Values, entry: float = -np.inf, limit: float = np.inf, tolerance: float = 1e-7
) -> Values:
    """For increasing scores, the y below which the law, given (entry, limit], has probability Phi(score)."""
    if law.family.discrete:
        values, cumulative = _masses(law, point, entry, limit)
        return values[cumulative.searchsorted(special.ndtr(scores))]
    rungs, rung_scores, total = _ladder(law, point, entry, limit)
    y: Values = np.interp(scores, rung_scores, rungs)
    padded, place = np.r_[[-np.inf] * 3, rungs, [np.inf] * 3], rungs.searchsorted(y)
    is_low, target = scores < 0, special.log_ndtr(-np.abs(scores)) + total
    start, end = law.to_y(np.array([entry, limit]).clip(law.lower, law.upper))
    for _ in range(_MAX_STEPS):  # Newton's method on the logarithm of the smaller tail
        masses = log_masses(law, point, np.r_[start, y, end])
        tails = np.where(is_low, np.logaddexp.accumulate(masses)[:-1], np.logaddexp.accumulate(masses[::-1])[-2::-1])
        gaps = tails - target
        steps = np.where(is_low, -gaps, gaps) * np.exp(tails - law.log_density(point, y))
        y = np.sort(
            (y + np.where(np.isfinite(steps), steps, 0)).clip(padded[place], padded[place + 5]).clip(start, end)
        )
        if not (np.abs(gaps) > tolerance).any():
            break
    return y


def _look_up(values: Values, cumulative: Values, uniforms: Values) -> Values:
    return values[cumulative.searchsorted(uniforms)]


def _interpolate(at_knots: Values, at_cells: Values, rises: Values, uniforms: Values) -> Values:
    y = uniforms * _CELLS
    cells = y.astype(np.intp)
    y -= cells
    y *= rises.take(cells)
    y += at_cells.take(cells)
    (outer,) = np.isnan(y).nonzero()
    y[outer] = np.interp(special.ndtri(uniforms[outer]), _KNOTS, at_knots)
    return y


def sampler(law: Law, point: Point, entry: float, limit: float) -> Callable[[Values], Values]:
    """The quantile function of y as a table, quick on a long array of uniform draws and good to 1e-4 in normal scores.

    Its cells have equal probability. The outer ones are too curved for a line, and go through normal scores.
    """
    if law.family.discrete:
        return partial(_look_up, *_masses(law, point, entry, limit))
    at_knots = quantiles(law, point, _KNOTS, entry, limit, tolerance=1e-3)
    at_cells = np.interp(_CELL_SCORES, _KNOTS, at_knots)
    at_cells[:_OUTER_CELLS] = at_cells[-_OUTER_CELLS:] = np.nan
    return partial(_interpolate, at_knots, at_cells, np.diff(at_cells))
