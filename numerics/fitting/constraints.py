"""Equality constraints, met by solving them for some coordinates and leaving the others free."""

from collections.abc import Sequence

import numpy as np

from numerics.fitting.jets import Jet, Objective, Point, jet_size, pack, unpack
from numerics.primitives import Values

_MAX_STEPS = 200
_REACH = 2.0  # How far a logarithm may move in one step.


class Infeasible(ArithmeticError):
    """No point near the given one meets the constraints, or one constraint repeats the others."""


class Surface:
    """Where every constraint vanishes, near a point. `scales` gives a natural step for each coordinate."""

    def __init__(self, constraints: Sequence[Objective], point: Point, scales: Values, bounded: Sequence[bool]) -> None:
        self._constraints, self._scales, self._is_bounded = constraints, scales, np.array(bounded, dtype=bool)
        self.nearest = self._solve(np.array(point, dtype=float), list(range(len(point))))
        self._solved: list[int] = []
        rows = self._jets(self.nearest)[1].T * scales
        rows /= np.abs(rows).max(axis=1, keepdims=True, initial=0)
        for row in rows:  # Gaussian elimination: each constraint takes the coordinate that it binds hardest.
            place = int(np.abs(row).argmax())
            if not abs(row[place]) > 1e-9:
                raise Infeasible
            self._solved.append(place)
            rows -= np.outer(rows[:, place], row / row[place])
        self.free = [place for place in range(len(point)) if place not in self._solved]
        self.bounded = [bounded[place] for place in self.free]
        self.start = list(self.nearest[self.free])

    def _jets(self, point: Values) -> tuple[Values, Values, Values]:
        jets = [constraint(list(point)) for constraint in self._constraints]
        return unpack(np.reshape(jets, (len(jets), jet_size(len(point)))).T)

    def _solve(self, point: Values, moving: list[int]) -> Values:
        if not self._constraints:
            return point
        scales = self._scales[moving]
        for _ in range(_MAX_STEPS):
            gaps, gradients, _ = self._jets(point)
            slopes = gradients[moving].T * scales
            sizes = np.abs(slopes).max(axis=1, initial=0)
            slopes, gaps = slopes / sizes[:, None], gaps / sizes
            if not np.isfinite(slopes.sum() + gaps.sum()):
                break
            step = np.linalg.lstsq(slopes, -gaps)[0] * scales
            point[moving] += step / max(1, np.abs(step[self._is_bounded[moving]]).max(initial=0) / _REACH)
            if np.abs(gaps).max() < 1e-8 + 1e-15 * np.abs(point[moving] / scales).max():
                return point
        raise Infeasible

    def lift(self, free: Point) -> Point:
        """The point of the surface that has these free coordinates."""
        point = self.nearest.copy()
        point[self.free] = free
        return list(self._solve(point, self._solved))

    def _tangents(self, gradients: Values) -> Values:
        tangents = np.eye(len(gradients))[:, self.free]
        tangents[self._solved] = -np.linalg.solve(gradients[self._solved].T, gradients[self.free].T)
        return tangents

    def tangents(self, point: Point) -> Values:
        """The derivative of `lift`."""
        return self._tangents(self._jets(np.array(point))[1])

    def restrict(self, objective: Objective, curved: bool = True) -> Objective:
        """The same function of the free coordinates. An information is only projected, and is not `curved`."""

        def restricted(free: Point) -> Jet:
            try:
                point = self.lift(free)
                value, gradient, hessian = unpack(objective(point))
                _, gradients, hessians = self._jets(np.array(point))
                multipliers = np.linalg.solve(gradients[self._solved], gradient[self._solved]) * curved
                tangents = self._tangents(gradients)
            except (Infeasible, np.linalg.LinAlgError):
                return np.full(jet_size(len(free)), np.nan)
            return pack(value, gradient @ tangents, tangents.T @ (hessian - hessians @ multipliers) @ tangents)

        return restricted
