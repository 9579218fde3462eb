"""The fallback when there is no short proof: expansions at the ends, interval arithmetic between them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from flint import arb, fmpq

from proofs.kernel.context import Context
from proofs.kernel.errors import Rejected
from proofs.kernel.expansions import Expansion
from proofs.kernel.goals import Sign, gap
from proofs.kernel.normal import Field, in_field
from proofs.kernel.rules.enclosures import Box, halves, is_outside, piece_signs, sign_near
from proofs.kernel.series import NeedOrder
from proofs.kernel.signs import ANY, NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, signs_of, within
from proofs.kernel.terms import OVER_DATA, Term, is_infinite, number, substitute, variable
from proofs.search.algebraic import Step, at_roots, by_factors, cases, exclusions, is_split, split_by_sign
from proofs.search.clock import check_time
from proofs.search.forms import is_zero, normal_arguments
from proofs.search.numbers import identified, rounded
from proofs.search.sampling import ball_at, signs_at, tails_at
from proofs.search.solving import period, range_of

if TYPE_CHECKING:
    from proofs.search.prover import Prover

ORDERS = (4, 6, 9, 13, 18, 26, 36)
_NEAR = [fmpq(1, k) for k in (2, 4, 10, 20, 50, 100, 1000, 10**4, 10**6, 10**9, 10**12, 10**18, 10**30)]
_FAR = [fmpq(1, k) for k in (2, 3, 4, 6, 8, 12, 20, 40, 100, 1000, 10**4, 10**6, 10**9, 10**12, 10**18, 10**30)]


class Stuck(Exception):
    """Bisection cannot close the piece around this point."""

    def __init__(self, box: Box, is_false: bool) -> None:
        self.box, self.is_false = box, is_false


def on_line(prover: Prover, goal: Sign) -> Iterator[Step]:
    """Steps for one variable. Each takes off a tail or a point, and leaves the rest to the next."""
    context, (name,) = goal.context, goal.term.free
    x, span = variable(name), range_of(context, name, constant=True)
    if step := next(exclusions(context, goal.term.free), None):
        yield step
        return
    if (is_infinite(span.low) or is_infinite(span.high)) and (length := period(context, goal.term, name)):
        yield {"rule": "periodic", "variable": x, "period": length}
    if step := next(at_roots(goal._replace(signs=POSITIVE), goal.term, [name]), None):
        yield step
        return
    if normal_arguments(goal.term) and is_split(context, x) and (is_infinite(span.low) or is_infinite(span.high)):
        yield split_by_sign(context, x, apart=False)
        return
    if is_infinite(span.high) or is_infinite(span.low):
        far = {name: arb(1000 if is_infinite(span.high) else -1000)}
        if any(signs_at(z, far) == POSITIVE for z in normal_arguments(goal.term)):
            yield from by_factors(goal, tails_at(goal.term, far))
    for end, side, is_closed in ((span.high, -1, span.high_closed), (span.low, 1, span.low_closed)):
        if is_infinite(end) or _is_delicate(goal, name, end):
            if is_closed:
                yield split_by_sign(context, gap(x, end), apart=True)
            else:
                yield from _near(prover, goal, end, side)
            return
    yield from on_box(prover, goal)


def _is_delicate(goal: Sign, name: str, end: Term) -> bool:
    """Whether the term is 0 or undefined at the end."""
    there = ball_at(substitute(goal.term, {name: end}), {}, 400)
    if there is None or signs_of(there) & NIL:
        return True
    rational = end.rational
    box = ((rational, rational),) if rational is not None else None
    return box is not None and piece_signs(goal.term, (name,), box, 1, 400) == ANY


def _near(prover: Prover, goal: Sign, point: Term, side: int) -> Iterator[Step]:
    context, (name,) = goal.context, goal.term.free
    found = prover.neighbourhoods.get((goal.term, point, side)) or _neighbourhood(prover, goal, point, side)
    if found is None:
        return
    order, radius = prover.neighbourhoods[goal.term, point, side] = found
    x = variable(name)
    edge = number(-side / radius) if is_infinite(point) else point + side * radius
    edge = number(edge.rational) if edge.rational is not None else edge
    inside = NONPOSITIVE if side > 0 else NONNEGATIVE
    if context.shows(gap(x, edge), inside):
        yield {"rule": "expand", "variable": x, "point": point, "side": side, "order": order, "radius": number(radius)}
    else:
        yield cases(gap(x, edge), inside, ANY & ~inside)


def _neighbourhood(prover: Prover, goal: Sign, point: Term, side: int) -> tuple[int, fmpq] | None:
    """An order and a radius at which the expansion settles the sign, the radius as large as is cheap."""
    context, term, (name,) = goal.context, goal.term, goal.term.free
    radii = _FAR if is_infinite(point) else _NEAR

    def eventual(order: int, field: Field) -> int:
        expansion = Expansion(field, name, point, side, order)
        return expansion.sign(expansion.of(term))

    def works(order: int, radius: fmpq) -> bool:
        check_time()
        try:
            return within(sign_near(context, term, name, point, side, order, radius), goal.signs)
        except Rejected:
            return False

    for place, order in enumerate(ORDERS):
        try:
            sign = in_field(context.without(name), partial(eventual, order))
        except NeedOrder:
            continue
        if not within(sign, goal.signs):
            prover.suspect_near(goal, point, side)
            return None
        best = None
        for higher in ORDERS[place : place + 2]:
            low, high = 0, len(radii) if best is None else radii.index(best[1])
            probe = min(3, high - 1)
            while low < high:
                if works(higher, radii[probe]):
                    best, high = (higher, radii[probe]), probe
                    low = high if probe <= 3 else low
                else:
                    low = probe + 1
                probe = (low + high) // 2
            if best and radii.index(best[1]) <= 5:
                break
        return best
    return None


def is_boxed(goal: Sign) -> bool:
    is_bounded = all(goal.context.interval(variable(name)).is_bounded for name in goal.term.free)
    return is_bounded and 1 <= len(goal.term.free) <= 4 and not goal.term.ops & OVER_DATA


def on_box(prover: Prover, goal: Sign) -> Iterator[Step]:
    """Bisect a bounded box. Where that sticks in one variable, try an expansion at the point."""
    context, names = goal.context, tuple(sorted(goal.term.free))
    if not is_boxed(goal):
        return
    try:
        box = tuple(_rational_ends(context, name) for name in names)
        yield _cover(prover, goal, names, box)
    except Stuck as stuck:
        prover.suspect({name: (a + b) / 2 for name, (a, b) in zip(names, stuck.box, strict=True)})
        if len(names) == 1 and not stuck.is_false:
            yield from _around(prover, goal, names[0], stuck.box[0])


def _rational_ends(context: Context, name: str) -> tuple[fmpq, fmpq]:
    exact, span = range_of(context, name, constant=True), context.interval(variable(name))
    ends = ((exact.low, span.low, -1), (exact.high, span.high, 1))
    low, high = [rounded(ball, side, 30) if end.rational is None else end.rational for end, ball, side in ends]
    return low, high


def _around(prover: Prover, goal: Sign, name: str, piece: tuple[fmpq, fmpq]) -> Iterator[Step]:
    context, x, span = goal.context, variable(name), range_of(goal.context, name, constant=True)
    low, high = piece[0] - 8 * (piece[1] - piece[0]), piece[1] + 8 * (piece[1] - piece[0])
    for end, side, is_closed in ((span.low, 1, span.low_closed), (span.high, -1, span.high_closed)):
        ball = ball_at(end, {})
        if ball is not None and arb(low) < ball < arb(high):
            yield from (
                [split_by_sign(context, gap(x, end), apart=True)] if is_closed else _near(prover, goal, end, side)
            )
            return
    for point in dict.fromkeys(identified(low, high)):
        if is_split(context, gap(x, point)) and is_zero(context.without(name), substitute(goal.term, {name: point})):
            prover.suspect({name: point})
            yield split_by_sign(context, gap(x, point), apart=True)
            return


def _cover(prover: Prover, goal: Sign, names: tuple[str, ...], box: Box) -> Step:
    if len(names) == 1:
        plans = [(6, 128, 120), (12, 256, 600), (24, 512, 3000 * prover.effort)]
    else:
        plans = [(2, 64, 4000 * prover.effort**2)]
    for order, bits, budget in plans:
        pieces, last = _bisected(goal, names, box, order, bits, budget)
        if pieces is not None:
            sides = [
                {"variable": variable(name), "low": number(low), "high": number(high)}
                for name, (low, high) in zip(names, box, strict=True)
            ]
            return {"rule": "cover", "box": sides, "order": order, "bits": bits, "pieces": pieces}
    raise Stuck(last, False)


def _bisected(
    goal: Sign, names: tuple[str, ...], box: Box, order: int, bits: int, budget: int
) -> tuple[str | None, Box]:
    marks: list[str] = []
    pending, piece = [box], box
    facts = [fact for fact in goal.context.facts if len(fact[0].free) > 1 or fact[0].size > 8]
    widths = [high - low or fmpq(1) for low, high in box]
    while pending:
        check_time()
        piece = pending.pop()
        if len(marks) > budget:
            return None, piece
        if within(piece_signs(goal.term, names, piece, order, bits), goal.signs):
            marks.append("+")
        elif facts and is_outside(facts, names, piece, bits):
            marks.append("-")
        else:
            centre = {name: arb((low + high) / 2) for name, (low, high) in zip(names, piece, strict=True)}
            seen = signs_at(goal.term, centre)
            if not seen & goal.signs and seen & NONZERO and all(signs_at(t, centre) & s for t, s in facts):
                raise Stuck(piece, True)
            axis = max(range(len(names)), key=lambda k: (piece[k][1] - piece[k][0]) / widths[k])
            low, high = piece[axis]
            scale = widths[axis] * 2**12 if low <= 0 <= high else min(widths[axis], max(abs(low), abs(high)))
            if (high - low) * 2**44 < scale:
                raise Stuck(piece, False)
            marks.append(str(axis))
            pending += reversed(halves(piece, axis))
    return "".join(marks), piece
