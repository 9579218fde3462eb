"""Integrals and limits. Their errors are estimated, not bounded, so each is found twice and the two must agree."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from mpmath import mp

from numerics.precise.balls import Ball, Undefined, Unknown, add, from_raw, magnitude

DIGITS = 10
BITS = 64
Function = Callable[[Any], Any]

# Two precisions with different cuts: a missed peak or a singular end shows as a disagreement.
_QUADRATURES = ((72, (0,)), (100, (-3, 0, 2.5)))
_APPROACHES = (70, 150)


def integral(body: Function, low: Any, high: Any) -> Ball:
    values, errors = [], []
    for bits, cuts in _QUADRATURES:
        with mp.workprec(bits):
            start, stop = sorted([low, high])
            ends = [start, *(cut for cut in cuts if start < cut < stop), stop]
            pieces = [mp.quad(body, piece, error=True, maxdegree=7) for piece in pairwise(ends)]
            values.append(mp.fsum(value for value, _ in pieces) * (1 if low < high else -1))
            errors += [error for _, error in pieces]
    return _agreed(values, sum(errors))


def limit(body: Function, point: Any, side: int) -> Ball:
    values = []
    with mp.workprec(2 * max(_APPROACHES)):
        for direction in [side] if side else [-1, 1]:
            # Irrational steps, so that an oscillation is not sampled in phase.
            steps = [direction * mp.ldexp(mp.euler, -closeness) for closeness in _APPROACHES]
            try:
                values += [body(point + step if mp.isfinite(point) else mp.sign(point) / abs(step)) for step in steps]
            except Undefined:
                continue
    if not values:
        raise Unknown("the function is undefined near the point")
    return _agreed(values, 0)


def _agreed(values: list[Any], estimate: Any) -> Ball:
    with mp.workprec(2 * BITS):
        spread = 100 * (max(values) - min(values) + estimate) + mp.ldexp(1, -BITS)
        if not spread < max(1, abs(values[-1])) / 10**DIGITS:
            raise Unknown("the numerical values do not settle")
        error = (0, 1, magnitude(from_raw(spread._mpf_, BITS)))
        return add(from_raw(mp.mpf(values[-1])._mpf_, BITS), error, BITS)
