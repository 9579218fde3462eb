"""The fallback when there is no short proof: expansions at the ends, interval arithmetic between them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from flint import arb, fmpq

from proofs.kernel.errors import Rejected
from proofs.kernel.expansions import Expansion
from proofs.kernel.goals import Sign, gap
from proofs.kernel.normal import Field, in_field
from proofs.kernel.rules.enclosures import piece_signs, sign_near
from proofs.kernel.series import NeedOrder
from proofs.kernel.signs import ANY, NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE, signs_of, within
from proofs.kernel.terms import Term, is_infinite, number, substitute, variable
from proofs.search.algebraic import Step, at_roots, by_factors, cases, exclusions, is_split, split_by_sign
from proofs.search.bisection import Stuck, covers, is_boxed
from proofs.search.clock import check_time
from proofs.search.forms import is_zero, normal_arguments
from proofs.search.numbers import identified
from proofs.search.sampling import ball_at, signs_at, tails_at
from proofs.search.solving import period, range_of

if TYPE_CHECKING:
    from proofs.search.prover import Prover

ORDERS = (4, 6, 9, 13, 18, 26, 36)
_NEAR = [fmpq(1, k) for k in (2, 4, 10, 20, 50, 100, 1000, 10**4, 10**6, 10**9, 10**12, 10**18, 10**30)]
_FAR = [fmpq(1, k) for k in (2, 3, 4, 6, 8, 12, 20, 40, 100, 1000, 10**4, 10**6, 10**9, 10**12, 10**18, 10**30)]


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
            yield from _near_end(prover, goal, end, side, is_closed)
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


def on_box(prover: Prover, goal: Sign) -> Iterator[Step]:
    """Bisect a bounded box. Where that sticks in one variable, try an expansion at the point."""
    names, stuck = sorted(goal.term.free), None
    for found in covers(goal, prover.effort) if is_boxed(goal) else ():
        if not isinstance(found, Stuck):
            yield found
            return
        prover.suspect({name: (a + b) / 2 for name, (a, b) in zip(names, found.piece, strict=True)})
        if found.is_false or names[1:]:
            return
        ((low, high),) = found.piece
        stuck = (low - 8 * (high - low), high + 8 * (high - low))
        if step := next(_at_touching_point(prover, goal, names[0], stuck), None):
            yield step
            return
    yield from _at_end(prover, goal, names[0], stuck) if stuck else ()


def _at_touching_point(prover: Prover, goal: Sign, name: str, near: tuple[fmpq, fmpq]) -> Iterator[Step]:
    context, x = goal.context, variable(name)
    for point in dict.fromkeys(identified(*near)):
        if is_split(context, gap(x, point)) and is_zero(context.without(name), substitute(goal.term, {name: point})):
            prover.suspect({name: point})
            yield split_by_sign(context, gap(x, point), apart=True)


def _at_end(prover: Prover, goal: Sign, name: str, near: tuple[fmpq, fmpq]) -> Iterator[Step]:
    span = range_of(goal.context, name, constant=True)
    for end, side, is_closed in ((span.low, 1, span.low_closed), (span.high, -1, span.high_closed)):
        if (ball := ball_at(end, {})) is not None and arb(near[0]) < ball < arb(near[1]):
            yield from _near_end(prover, goal, end, side, is_closed)


def _near_end(prover: Prover, goal: Sign, end: Term, side: int, is_closed: bool) -> Iterator[Step]:
    if is_closed:
        yield split_by_sign(goal.context, gap(variable(*goal.term.free), end), apart=True)
    else:
        yield from _near(prover, goal, end, side)
