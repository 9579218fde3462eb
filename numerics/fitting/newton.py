"""Newton's method with a test that its limit is a true maximum, for one sample or many replicates at once.

A vanishing gradient proves nothing: it also vanishes along a ridge, or on the way to a supremum at infinity.
There each Newton step shrinks the curvature by a constant factor, while at a maximum the curvature settles.
So a maximum is confirmed only by a whole step that leaves nothing to gain and a steady, definite Hessian.

The arithmetic is written out by component, so the same lines serve NumPy floats and arrays of replicates.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from numerics.fitting.jets import Jet, Objective, Point, jet_size
from numerics.primitives import Values

TOLERANCE = 1e-7  # The squared distance to the maximum, in standard errors, before one last step.
MAX_STEPS = 400
_SINGULAR = 1e-11  # The least share of a diagonal entry that its pivot keeps.
_FLAT = 1e-7  # The least curvature in a logarithm: a standard error of 3000 orders of e is no estimate.
_VANISHED = 1e-13  # A curvature that has shrunk by this much on the way is only rounding noise.
_STEADY = 0.1
_REACH = 2.0  # A logarithm moves at most this far in one step, plus half of the way that it has come.
_LARGEST_LOG = 700
_MAX_IDLE, _MAX_UNSTEADY = 30, 4


class Summit(NamedTuple):
    """Where a climb ended. `settled` is false if it was cut short; `path` has the steps of a single sample."""

    point: Point
    jet: Jet
    confirmed: Values
    settled: Values
    path: list[tuple[Point, Values]]


def _plan(jet: Jet, bounded: Sequence[bool]) -> tuple[list[Values], list[Values], Values, Values]:
    """The step, the pivots, the Newton decrement, and whether the Hessian is negative definite.

    This factors minus the Hessian as L D L', taking each pivot's absolute value so that the step goes uphill.
    """
    size = len(bounded)
    rows: list[list[Values]] = []
    pivots: list[Values] = []
    reduced: list[Values] = []
    at, decrement, definite = size, 0.0, True
    for i in range(size):
        row: list[Values] = []
        rows.append(row)
        slope = jet[i + 1]
        for j in range(i + 1):
            at += 1
            entry = -jet[at]
            for k in range(j):
                entry = entry - row[k] * rows[j][k] * pivots[k]
            if j < i:
                row.append(entry / pivots[j])
                slope = slope - entry * reduced[j]
        floor = _SINGULAR * abs(jet[at])
        definite = definite & (entry > floor + _FLAT * bounded[i])
        pivots.append(abs(entry) + 1e-3 * floor + 1e-250)
        reduced.append(slope / pivots[i])
        decrement = decrement + slope * reduced[i]
    for i in range(size - 1, 0, -1):
        for j in range(i):
            reduced[j] = reduced[j] - rows[i][j] * reduced[i]
    return reduced, pivots, decrement, definite


def still_to_gain(jet: Jet, bounded: Sequence[bool]) -> float:
    """What a Newton step promises."""
    return float(_plan(jet, bounded)[2]) / 2


def is_nearly_singular(jet: Jet, bounded: Sequence[bool]) -> bool:
    return any(pivot < -0.01 * jet[len(bounded) + jet_size(i)] for i, pivot in enumerate(_plan(jet, bounded)[1]))


def _choose_one(condition: Values, yes: Values, no: Values) -> Values:
    return yes if condition else no


def _choose_each(condition: Values, yes: Values, no: Values) -> Values:
    if isinstance(yes, list | tuple):
        return yes if condition.all() else [_choose_each(condition, a, b) for a, b in zip(yes, no, strict=True)]
    return np.where(condition, yes, no)


def climb(
    objective: Objective,
    start: Point,
    bounded: Sequence[bool],
    tolerance: float = TOLERANCE,
    steps: int = MAX_STEPS,
    jet: Jet = None,
) -> Summit:
    """Maximise from `start`, whose `jet` may be known. `bounded` marks the coordinates that are logarithms or logits.

    A climb of replicates stops once most have settled, since the rest are cheaper to finish on their own.
    """
    point, jet = start, objective(start) if jet is None else jet
    path = [(point, jet[0])]
    if not bounded:
        return Summit(point, jet, np.isfinite(jet[0]), True, path)
    is_batch = isinstance(start[0], np.ndarray)
    choose = _choose_each if is_batch else _choose_one
    plain: Callable[[Values], Values] = np.asarray if is_batch else float  # NumPy's scalars are slower.
    jet = list(map(plain, jet))
    step, pivots, decrement, _ = _plan(jet, bounded)
    first_pivots = pivots
    active = abs(jet[0]) + decrement < np.inf
    confirmed, damping, idle, unsteady = active & False, 1.0, 0, 0
    for _ in range(steps):
        if np.count_nonzero(active) * 2 < len(active) if is_batch else not active:
            break
        # Where the curvature nearly vanishes the step is absurd: trust no gain far beyond the value itself.
        excess = decrement / (40 + 4 * abs(jet[0]))
        for is_bounded, move, now, then in zip(bounded, step, point, start, strict=True):
            if is_bounded:
                reach = abs(move) / (_REACH + 0.5 * abs(plain(now - then)))
                excess = choose(reach > excess, reach, excess)
        length = damping / choose(excess > 1, excess, 1.0)
        trial = [now + length * move for now, move in zip(point, step, strict=True)]
        new_jet = list(map(plain, objective(trial)))
        new_step, new_pivots, new_decrement, steady = _plan(new_jet, bounded)
        gain = new_jet[0] - jet[0]
        # Next to the top, rounding in the value hides the gain, and the shrinking gradient is the better guide.
        closer = (decrement < 1e-2) & (new_decrement <= decrement + tolerance) & (gain > -1e-4 - 1e-12 * abs(jet[0]))
        better = active & ((gain > 0) | closer) & (gain + new_decrement < np.inf)
        grain = 0.0  # What the decrement cannot go below, when a coordinate has few digits to spare.
        for is_bounded, now, move, first, old, new in zip(
            bounded, trial, new_step, first_pivots, pivots, new_pivots, strict=True
        ):
            steady = steady & (abs(new - old) < _STEADY * old)
            grain = grain + new * plain(now * now) * 5e-32
            if is_bounded:  # Along a ridge the gain is tiny too, but the step is not.
                steady = steady & (move * move < 10 * tolerance) & (abs(plain(now)) < _LARGEST_LOG)
            else:
                steady = steady & (new > _VANISHED * first)
        arrived = better & (new_decrement < tolerance + choose(grain < 1e-4, grain, 0.0))
        confirmed = confirmed | (arrived & steady & (length == 1))
        unsteady = unsteady + choose(arrived, 1, 0)
        # A gain that only a minute step finds is rounding noise.
        idle = choose(better & (gain > TOLERANCE) & (damping > 1e-3), 0, idle + 1)
        active = active > (confirmed | (idle > _MAX_IDLE) | (unsteady > _MAX_UNSTEADY))
        damping = choose(better, 1.0, 0.25 * damping)
        point, jet, step, pivots, decrement = choose(
            better, (trial, new_jet, new_step, new_pivots, new_decrement), (point, jet, step, pivots, decrement)
        )
        if not is_batch and better:
            path.append((point, jet[0]))
    point = [choose(confirmed, now + move, now) for now, move in zip(point, step, strict=True)]
    return Summit(point, [choose(confirmed, jet[0] + decrement / 2, jet[0]), *jet[1:]], confirmed, active ^ True, path)
