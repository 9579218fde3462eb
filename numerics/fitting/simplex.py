"""Maximise a likelihood with corners, where derivatives cannot find the top or confirm it."""

from collections.abc import Sequence

import numpy as np

from numerics.fitting.jets import Objective, Point, step_scales, unpack
from numerics.fitting.newton import TOLERANCE, Summit, climb
from numerics.primitives import Values

_RESTARTS = 6
_LEAST_DROP = 1e-3


def crawl(objective: Objective, start: Point, bounded: Sequence[bool], scored: Objective) -> Summit:
    """Nelder and Mead's search. `scored` is `objective` with minus the information in place of its Hessian.

    The top is confirmed if the value is lower one standard error away along each principal axis.
    """
    from scipy.optimize import minimize

    summit = climb(scored, start, bounded, steps=15)
    if not bounded or not np.isfinite(summit.jet).all():
        return summit
    point, jet, path = np.array(summit.point), summit.jet, summit.path

    def loss(move: Values, centre: Values, scales: Values) -> float:
        return float(np.nan_to_num(-objective(list(centre + scales * move))[0], nan=np.inf))

    simplex = np.vstack([np.zeros(len(point)), np.eye(len(point))])
    options = {"initial_simplex": simplex, "xatol": 1e-8, "fatol": np.inf, "maxfev": 500 * len(point)}
    for _ in range(_RESTARTS):
        scales, before = step_scales(jet), jet[0]
        point = point + scales * minimize(loss, simplex[0], (point, scales), "Nelder-Mead", options=options).x
        jet = scored(list(point))
        path.append((list(point), jet[0]))
        if not jet[0] > before + TOLERANCE:
            break
    else:
        return Summit(list(point), jet, False, True, path)
    curvatures, axes = np.linalg.eigh(np.nan_to_num(-unpack(jet)[2] * np.outer(scales, scales)))
    moves = (axes / np.sqrt(curvatures)).T
    confirmed = curvatures[0] > 1e-9 and all(
        loss(move, point, scales) + jet[0] > _LEAST_DROP for move in [*moves, *-moves]
    )
    return Summit(list(point), jet, confirmed, True, path)
