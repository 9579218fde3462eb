"""Profile likelihood of any quantity.

The walk moves through the coordinates, not through the quantity's values: from each point that it steps to, it
climbs along the quantity's level set. So it never asks for an impossible value, and needs no natural scale.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from numerics.fitting.constraints import Infeasible
from numerics.fitting.jets import unpack
from numerics.fitting.maximum import Peak, Problem
from numerics.fitting.quantities import Formula, Quantity, standard_errors
from numerics.primitives import Values

_MAX_STRIDES, _MAX_FAILURES, _MAX_RIDGES = 100, 30, 5
_LEVEL, _LEVEL_STRIDES = 5e-3, 4  # So many doubling strides in a row that gain this share of the pace are an asymptote.


class _Stop(NamedTuple):
    """A point of the profile. `depth` is the root of twice the drop in log-likelihood."""

    point: Values
    value: float
    depth: float


class Profile:
    def __init__(self, problem: Problem, peak: Peak, quantity: Quantity) -> None:
        self._problem, self._peak, self._quantity = problem, peak, quantity
        value, gradient, _ = unpack(quantity.jet(peak.point))
        (error,) = standard_errors(gradient[:, None], peak.covariance)
        self._top = _Stop(np.array(peak.point), float(value), 0.0)
        self._is_constant = not error > 1e-14 * abs(value)
        self._slopes = gradient / error
        self._one_error = peak.covariance @ self._slopes

    def _value(self, point: Values) -> float:
        return float(self._quantity.jet(list(point))[0])

    def _stop(self, near: Values, thorough: bool = False) -> _Stop:
        problem = self._problem
        try:
            point = list(problem.surface(list(near)).nearest if problem.constraints else near)
            level = [self._quantity.level_through(point)]
            peak = problem.highest([point], level) if thorough else problem.ascend(point, level)
        except (Infeasible, FloatingPointError):
            return _Stop(near, np.nan, np.nan)
        depth = np.nan if peak.blocked else np.sqrt(2 * np.maximum(self._peak.loglik - peak.loglik, 0))
        return _Stop(np.array(peak.point), self._value(np.array(point)), float(depth))

    def _walk(self, last: _Stop, side: int, pace: float) -> Iterator[_Stop]:
        """Ever further points of one side, each about `pace` deeper, until the profile levels off.

        If floating point gives out while the profile is still falling briskly, the last point has no depth.
        """
        stride, failures, level, is_slowing = side * pace * self._one_error, 0, 0, False
        for _ in range(_MAX_STRIDES):
            near = last.point + stride
            has_turned = side * unpack(self._quantity.jet(list(near)))[1] @ stride < 0
            stop = last if has_turned else self._stop(near)
            rise = stop.depth - last.depth
            if has_turned or not (rise < 2 * pace and side * (stop.value - last.value) >= 0):
                if is_slowing and np.isnan(stop.depth):
                    return
                stride, failures, level = stride / 3, failures + 1, 0
                if failures > _MAX_FAILURES:
                    if np.isnan(stop.depth) and abs(self._slopes @ (last.point - self._top.point)) < 2 * last.depth + 1:
                        yield stop
                    return
                continue
            yield stop
            is_slowing = not failures and abs(rise) < 10 * _LEVEL * min(stop.depth, pace)
            level = level + 1 if abs(rise) < _LEVEL * min(stop.depth, pace) else 0
            if abs(rise) < 1e-7 * stop.depth or level == _LEVEL_STRIDES:
                return
            last, stride = stop, (stop.point - last.point) * (pace / rise if rise > pace / 2 else 2)

    def _limit(self, side: int, stops: list[_Stop]) -> float:
        """Where the quantity tends if the walk is continued for ever."""
        last, stride = stops[-1].point, stops[-1].point - stops[len(stops) // 2 - 1].point
        for far, farther in (1e4, 2e4), (2, 4), (0, 0.5):
            first, second = self._value(last + far * stride), self._value(last + farther * stride)
            if (
                abs(second - first) <= 1e-9 * abs(first - self._top.value) < np.inf
                and side * (second - stops[-1].value) >= 0
            ):
                return second
        is_own_extreme = side * (self._value(last + stride) - stops[-1].value) < 0
        return stops[-1].value if is_own_extreme else side * np.inf

    def _crossing(self, inside: _Stop, outside: _Stop, depth: float) -> _Stop:
        from scipy.optimize import brentq

        @cache
        def between(share: float) -> _Stop:
            return {0.0: inside, 1.0: outside}.get(share) or self._stop(
                inside.point + share * (outside.point - inside.point)
            )

        return between(brentq(lambda share: np.fmin(between(share).depth - depth, depth), 0, 1, xtol=1e-8))

    def _end(self, side: int, depth: float) -> float:
        """The value below (side -1) or above (1) the estimate at which the profile has fallen by depth^2/2."""
        stops = [self._top]
        for _ in range(_MAX_RIDGES):
            for stop in self._walk(stops[-1], side, depth / 1.9):
                if np.isnan(stop.depth):
                    return np.nan
                if stop.depth >= depth:
                    break
                stops.append(stop)
            else:
                break
            end = self._crossing(stops[-1], stop, depth)
            # The walk follows one ridge, and by now another may be higher.
            is_alone = self._problem.has_one_peak and not isinstance(self._quantity, Formula)
            best = end if is_alone else self._stop(end.point, thorough=True)
            if best.depth < depth - 1e-4:
                stops.append(best)
            elif abs(end.depth - depth) < 1e-3:
                return end.value
            else:
                break
        return self._limit(side, stops)

    def ends(self, depth: float) -> tuple[float, float]:
        return (self._top.value,) * 2 if self._is_constant else (self._end(-1, depth), self._end(1, depth))

    def curve(self, depth: float) -> tuple[Values, Values]:
        """Increasing values of the quantity, and twice the drop in log-likelihood at each, down to depth^2."""
        stops = [self._top]
        for side in () if self._is_constant else (-1, 1):
            for stop in self._walk(self._top, side, depth / 20):
                stops.append(stop)
                if stop.depth >= depth:
                    break
        values, depths = np.array(sorted(stop[1:] for stop in stops if stop.depth >= 0)).T
        return values, depths**2
