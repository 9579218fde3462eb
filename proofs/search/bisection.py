"""Halve a box until the kernel's enclosure has the sign on every piece."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, fmpq

from proofs.kernel.context import Context
from proofs.kernel.goals import Sign
from proofs.kernel.rules.enclosures import Box, halves, is_outside, piece_signs
from proofs.kernel.signs import NONZERO, within
from proofs.kernel.terms import OVER_DATA, number, variable
from proofs.search.algebraic import Step
from proofs.search.clock import check_time
from proofs.search.numbers import rounded
from proofs.search.sampling import signs_at
from proofs.search.solving import range_of


class Stuck(NamedTuple):
    """A piece that could not be closed. `is_false` if the goal fails at its centre."""

    piece: Box
    is_false: bool = False


def is_boxed(goal: Sign) -> bool:
    is_bounded = all(goal.context.interval(variable(name)).is_bounded for name in goal.term.free)
    return is_bounded and 1 <= len(goal.term.free) <= 4 and not goal.term.ops & OVER_DATA


def covers(goal: Sign, effort: int) -> Iterator[Step | Stuck]:
    """What comes of each order and precision in turn. The variables are in alphabetical order."""
    names = tuple(sorted(goal.term.free))
    box = tuple(_rational_ends(goal.context, name) for name in names)
    sides = [
        {"variable": variable(x), "low": number(a), "high": number(b)} for x, (a, b) in zip(names, box, strict=True)
    ]
    plans = [(2, 132, 4000 * effort**2)] if names[1:] else [(6, 132, 120), (12, 256, 600), (24, 512, 3000 * effort)]
    for order, bits, budget in plans:
        found = _bisected(goal, names, box, order, bits, budget)
        step = {"rule": "cover", "box": sides, "order": order, "bits": bits, "pieces": found}
        yield found if isinstance(found, Stuck) else step


def _rational_ends(context: Context, name: str) -> tuple[fmpq, fmpq]:
    exact, span = range_of(context, name, constant=True), context.interval(variable(name))
    ends = ((exact.low, span.low, -1), (exact.high, span.high, 1))
    low, high = [rounded(ball, side, 30) if end.rational is None else end.rational for end, ball, side in ends]
    return low, high


def _bisected(goal: Sign, names: tuple[str, ...], box: Box, order: int, bits: int, budget: int) -> str | Stuck:
    marks: list[str] = []
    pending, widths = [box], [high - low or fmpq(1) for low, high in box]
    facts = [fact for fact in goal.context.facts if len(fact[0].free) > 1 or fact[0].size > 8]
    while pending:
        check_time()
        piece = pending.pop()
        if within(piece_signs(goal.term, names, piece, order, bits), goal.signs):
            marks.append("+")
        elif facts and is_outside(facts, names, piece, bits):
            marks.append("-")
        else:
            centre = {name: arb((low + high) / 2) for name, (low, high) in zip(names, piece, strict=True)}
            seen = signs_at(goal.term, centre)
            if not seen & goal.signs and seen & NONZERO and all(signs_at(t, centre) & s for t, s in facts):
                return Stuck(piece, is_false=True)
            axis = max(range(len(names)), key=lambda k: (piece[k][1] - piece[k][0]) / widths[k])
            low, high = piece[axis]
            scale = widths[axis] * 2**12 if low <= 0 <= high else min(widths[axis], max(abs(low), abs(high)))
            if len(marks) > budget or (high - low) * 2 ** (bits // 3) < scale:
                return Stuck(piece)
            marks.append(str(axis))
            pending += reversed(halves(piece, axis))
    return "".join(marks)
