"""The optimisers beside Newton's. Each yields its path; the test of the maximum is Newton's in every case."""

import warnings
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from numerics.em import run_em
from numerics.fitting.em_map import em_map
from numerics.fitting.jets import Objective, Point, dimension, step_scales, unpack
from numerics.fitting.maximum import Problem
from numerics.primitives import Values

MAX_ITERATIONS = 2000
_TOLERANCE = 1e-7  # For a step or a gradient, with each coordinate in units of its curvature.


class _Loss:
    """Minus an objective, in units that give its Hessian a unit diagonal at the start, where it is 0."""

    def __init__(self, objective: Objective, start: Point) -> None:
        jet = objective(start)
        self.origin, self._scales = np.zeros(dimension(jet)), step_scales(jet)
        self._start, self._objective = np.array(start), objective
        self._at = lru_cache(maxsize=4)(lambda move: unpack(objective(self.point(np.array(move)))))

    def point(self, move: Values) -> Point:
        return list(self._start + self._scales * move)

    def value(self, move: Values) -> float:
        return float(np.nan_to_num(-self._at(tuple(move))[0], nan=1e300, posinf=1e300))

    def gradient(self, move: Values) -> Values:
        return np.nan_to_num(-self._at(tuple(move))[1] * self._scales)

    def hessian(self, move: Values) -> Values:
        return np.nan_to_num(-self._at(tuple(move))[2] * np.outer(self._scales, self._scales), posinf=0, neginf=0)


def _descend(loss: _Loss, direction: Callable[[list[Values], list[Values]], Values], slope_left: float) -> list[Values]:
    """Line searches along `direction(moves, gradients)`, each until only `slope_left` of the slope remains."""
    from scipy.optimize import line_search

    moves, gradients = [loss.origin], [loss.gradient(loss.origin)]
    while len(moves) <= MAX_ITERATIONS and np.abs(gradients[-1]).max() > _TOLERANCE:
        heading = direction(moves, gradients)
        length = line_search(loss.value, loss.gradient, moves[-1], heading, c2=slope_left, maxiter=40)[0]
        if not length or not loss.value(moves[-1] + length * heading) < loss.value(moves[-1]):
            break
        moves.append(moves[-1] + length * heading)
        gradients.append(loss.gradient(moves[-1]))
    return moves


def _gradient_ascent(loss: _Loss) -> list[Values]:
    return _descend(loss, lambda _, gradients: -gradients[-1], 0.4)


def _scoring(loss: _Loss) -> list[Values]:
    return _descend(loss, lambda moves, gradients: -np.linalg.lstsq(loss.hessian(moves[-1]), gradients[-1])[0], 0.5)


def _dfp(loss: _Loss) -> list[Values]:
    estimate = np.eye(len(loss.origin))

    def direction(moves: list[Values], gradients: list[Values]) -> Values:
        nonlocal estimate
        if moves[1:]:
            step, change = moves[-1] - moves[-2], gradients[-1] - gradients[-2]
            image = estimate @ change
            estimate = estimate + np.outer(step, step) / (step @ change) - np.outer(image, image) / (image @ change)
        return -estimate @ gradients[-1]

    return _descend(loss, direction, 0.1)


def _bfgs(loss: _Loss) -> list[Values]:
    from scipy.optimize import minimize

    options = {"gtol": _TOLERANCE, "maxiter": MAX_ITERATIONS, "return_all": True}
    return list(minimize(loss.value, loss.origin, jac=loss.gradient, method="BFGS", options=options).allvecs)


_DESCENTS = {"scoring": _scoring, "bfgs": _bfgs, "dfp": _dfp, "gradient": _gradient_ascent}


def method_path(problem: Problem, method: str, start: Point) -> list[tuple[Point, float]]:
    """The points that "em", "scoring", "bfgs", "dfp" or "gradient" visits, each with its log-likelihood."""
    surface = problem.surface(start)
    points: list[Point]
    if not surface.free:
        points = [list(surface.nearest)]
    elif method == "em":
        tolerance = _TOLERANCE * step_scales(problem.objective(start))
        run = run_em(em_map(problem), surface.nearest, lambda _: 0, tolerance, MAX_ITERATIONS)
        points = list(map(list, run.path))
    else:
        is_scoring = method == "scoring"
        objective = surface.restrict(problem.scored if is_scoring else problem.objective, curved=not is_scoring)
        loss = _Loss(objective, surface.start)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A line search ends so at the top.
            points = [surface.lift(loss.point(move)) for move in _DESCENTS[method](loss)]
    return [(point, problem.objective(point)[0]) for point in points]
