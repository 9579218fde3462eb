"""Starting points for any family, from the centre and spread of the data alone.

A coordinate of a usual family is near one of a few simple functions of that centre and spread. Every
combination of these is tried at once on four typical values, and the likeliest is the start.
"""

import math
from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np

from numerics.fitting.family import Family, Law
from numerics.fitting.jets import Point
from numerics.fitting.likelihood import Group, log_likelihood, weighted_rows
from numerics.fitting.newton import climb
from numerics.fitting.sample import Sample
from numerics.primitives import Values

_MAX_COMBINATIONS = 30_000
# These have mean 0 and variance 1. None is a guess for a location, or a spike on it would be the likeliest.
_TYPICAL = np.array([[-3], [-1], [1], [3]]) / 5**0.5
_PROBES = (-7.0, 0.01), (0.4, 0.7), (11.0, 0.1), (-5.3, 3.0), (2.0, 1.5)
_PLAUSIBLE = 10
_GUESSES = 16
_LOGARITHMS = 13  # The first guesses suit a logarithm; the rest, only a coordinate without bounds.


@cache
def _combinations(bounded: tuple[bool, ...]) -> Values:
    choices = [_LOGARITHMS if is_bounded else _GUESSES for is_bounded in bounded]
    if math.prod(choices) <= _MAX_COMBINATIONS:
        return np.indices(choices).reshape(len(choices), -1)
    return np.random.default_rng(0).integers(choices, size=(_MAX_COMBINATIONS, len(choices))).T


def _likeliest(law: Law, centre: float, spread: float, typical: Values, several: bool = False) -> list[Point]:
    width = math.log(spread)
    size = math.log(abs(centre) or 1) if law.family.y_is_x else centre
    guesses = [0, width, -width, 2 * width, -2 * width, size, -size, 2 * size, -2 * size]
    guesses += [size + 2 * width, size - 2 * width, -size - 2 * width, -centre / spread]
    guesses += [centre, centre - spread, centre + spread]
    choices = _combinations(tuple(law.family.bounded))
    points = law.family.unshear @ np.array(guesses).take(choices)
    scores = law.log_density(points, typical).sum(axis=0)
    best = [scores.argmax()]
    if several:
        best += list(np.unique(-scores, return_index=True)[1][1 : law.size])
        # The typical values favour a shape so extreme that the likelihood is flat in it, so try each shape at 1 too.
        neutral = [np.where(row == 0, scores, -np.inf).argmax() for row in choices[law.family.bounded]]
        best += [place for place in neutral if scores[place] > scores[best[0]] - _PLAUSIBLE]
    return [list(points[:, place]) for place in best]


def _features(centre: float, spread: float) -> list[float]:
    return [1, centre, spread, math.log(spread)]


@lru_cache(maxsize=256)
def _location_scale_rule(law: Law) -> Values | None:
    """The matrix that takes `_features` to the fit of the typical values. Only a location-scale family has one."""
    if law.family.discrete or law.size != 2:
        return None
    tops = []
    for centre, spread in _PROBES:
        typical = centre + spread * _TYPICAL
        objective = log_likelihood(law, [Group("exact", law.to_x(typical[:, 0]), weighted_rows(np.ones(len(typical))))])
        summit = climb(objective, _likeliest(law, centre, spread, typical)[0], law.family.bounded, steps=12)
        if not summit.confirmed:
            return None
        tops.append(summit.point)
    rule, misfits, *_ = np.linalg.lstsq([_features(*probe) for probe in _PROBES], tops)
    return rule.T.round(4) if misfits.max() < 1e-8 else None


def landmarks(law: Law, sample: Sample) -> tuple[Values, Values]:
    """The y of each row's finite ends, and a weight for each."""
    ends: Values = np.where(sample.lower > -np.inf, sample.lower, sample.upper)
    weights = sample.weights
    (wide,) = ((sample.upper > ends) & (sample.upper < np.inf)).nonzero()
    if len(wide):
        ends, weights = np.append(ends, sample.upper[wide]), np.append(weights, weights[wide])
    y = law.to_y(ends)
    if not math.isfinite(y.sum()):
        y, weights = y[np.isfinite(y)], weights[np.isfinite(y)]
    return (y, weights) if len(y) else (np.zeros(1), np.ones(1))


def starts(law: Law, sample: Sample, widely: bool, lean: float) -> Iterator[Point]:
    """The best guess first, then a few for when it fails, then more if the search is to range `widely`.

    `lean` is the share of observations that lie above their landmarks, less the share that lie below.
    """
    if not law.size:
        yield []
        return
    y, weights = landmarks(law, sample)
    total = weights.sum()
    centre = float(weights.dot(y) / total)
    spread = math.sqrt(weights.dot(np.square(y - centre)) / total)
    if not 0 < spread < math.inf or (spread < 1e-12 * abs(centre) and not np.ptp(y)):
        spread = (abs(centre) or 1.0) if law.family.y_is_x else 1.0

    def near(centre: float, spread: float, several: bool = False) -> list[Point]:
        typical = centre + spread * _TYPICAL
        if law.family.discrete:
            typical = typical.clip(max(y.min(), law.lower + 1), law.upper)
        return _likeliest(law, centre, spread, typical, several)

    if not widely and (rule := _location_scale_rule(law)) is not None:
        # Censored values lie further out than their landmarks.
        yield list(rule.dot(_features(centre + lean * spread / 2, spread * (1 + abs(lean) / 2))))
    (best,) = near(centre, spread)
    yield best
    yield from near(centre, max(np.ptp(y), spread))
    deciles = np.quantile(y, np.linspace(0.1, 0.9, 9), weights=weights, method="inverted_cdf")
    core = (deciles[6] - deciles[2]) or spread
    yield from near(deciles[4], core, several=widely)
    if widely:
        for move in 2.5 * law.family.unshear.T[law.family.bounded]:
            yield from (list(best - move), list(best + move))
    if not is_log_concave(law):
        for decile in np.unique(deciles):
            yield from near(decile, core / 4)


def is_log_concave(law: Law) -> bool:
    """Whether the density of y looks log-concave, as it is in the families whose likelihood has one peak."""
    return _is_log_concave(law.family, law.known)


@lru_cache(maxsize=256)
def _is_log_concave(family: Family, known: tuple[float, ...]) -> bool:
    law = Law(family, known)
    y = np.arange(-40, 41)[:, None] * (1.0 if family.discrete else 0.25)
    points: Values = np.random.default_rng(0).normal(scale=1.5, size=(law.size, 40))
    logs = law.log_density(points, y)
    return (
        law.size <= 2
        and not (np.diff(logs, 2, axis=0) > 1e-9 * (1 + np.abs(logs[1:-1])))[np.isfinite(logs[1:-1])].any()
    )
