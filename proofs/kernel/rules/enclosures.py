"""Rules that bound a term numerically: on a box, and near a point or infinity."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from flint import arb, ctx, fmpq

from proofs.kernel import steps
from proofs.kernel.balls import NotEnclosed, enclose, taylor
from proofs.kernel.context import Context, Fact
from proofs.kernel.errors import require
from proofs.kernel.expansions import MAX_ORDER, Expansion
from proofs.kernel.goals import Goal, Sign, established, gap
from proofs.kernel.normal import Field, in_field
from proofs.kernel.rules.monotone import between
from proofs.kernel.signs import NONNEGATIVE, POSITIVE, signs_of, within
from proofs.kernel.steps import Step
from proofs.kernel.terms import INFINITY, OVER_DATA, Term, is_infinite, number, variable

MAX_BITS = 4096
MAX_PIECES = 200_000
Box = tuple[tuple[fmpq, fmpq], ...]


def cover(goal: Sign, step: Step) -> list[Goal]:
    """The points lie in a box, and the term has the sign on every piece of it that they could be in.

    `pieces` lists a tree in preorder: a digit halves the piece along that variable, `+` is a piece with
    the sign, and `-` is one that breaks a fact of the context.
    """
    sides = steps.field(step, "box", list)
    names = tuple(steps.name(side, "variable") for side in sides)
    box = tuple((steps.rational(side, "low"), steps.rational(side, "high")) for side in sides)
    require(names and len(set(names)) == len(names) and goal.term.free <= set(names), "the box leaves out a variable")
    order, bits = steps.whole(step, "order", 1, MAX_ORDER), steps.whole(step, "bits", 32, MAX_BITS)
    pieces, pending = steps.field(step, "pieces", str), [box]
    require(len(pieces) <= 2 * MAX_PIECES, "there are too many pieces")
    for mark in pieces:
        require(pending, "there are more marks than pieces")
        piece = pending.pop()
        if mark == "+":
            require(within(piece_signs(goal.term, names, piece, order, bits), goal.signs), "a piece lacks the sign")
        elif mark == "-":
            require(is_outside(goal.context.facts, names, piece, bits), "a piece is not shown to be outside")
        else:
            require(mark in "0123456789"[: len(names)], "a mark names no variable")
            pending += reversed(halves(piece, int(mark)))
    require(not pending, "a piece is left uncovered")
    return [Sign(goal.context, *fact) for fact in _within(names, box)]


def _within(names: tuple[str, ...], box: Iterable[tuple[fmpq, fmpq]]) -> list[Fact]:
    sides = zip(names, box, strict=True)
    return [fact for name, (a, b) in sides for fact in between(number(a), variable(name), number(b), NONNEGATIVE)]


def halves(box: Box, axis: int) -> list[Box]:
    low, high = box[axis]
    require(low.height_bits() + high.height_bits() <= 4 * MAX_BITS, "the ends of a piece have too many digits")
    return [(*box[:axis], side, *box[axis + 1 :]) for side in ((low, (low + high) / 2), ((low + high) / 2, high))]


def is_outside(facts: Sequence[Fact], names: tuple[str, ...], box: Box, bits: int) -> bool:
    usable = [(term, signs) for term, signs in facts if term.free <= set(names) and not term.ops & OVER_DATA]
    return any(not piece_signs(term, names, box, 1, bits) & signs for term, signs in usable)


def piece_signs(term: Term, names: tuple[str, ...], box: Box, order: int, bits: int) -> int:
    """The signs that the term can have at those points of the box where it is defined."""
    return _piece_signs(term, names, tuple((end.p, end.q) for side in box for end in side), order, bits)


@lru_cache(maxsize=1 << 16)
def _piece_signs(term: Term, names: tuple[str, ...], ends: tuple[tuple[int, int], ...], order: int, bits: int) -> int:
    with ctx.workprec(bits):
        lows, highs = [[fmpq(*end) for end in ends[k::2]] for k in (0, 1)]
        centre = {name: arb((low + high) / 2) for name, low, high in zip(names, lows, highs, strict=True)}
        radius = {name: arb((high - low) / 2).abs_upper() for name, low, high in zip(names, lows, highs, strict=True)}
        balls = {name: centre[name] + arb(0, radius[name]) for name in names}
        try:
            return signs_of(_taylor_form(term, centre, radius, balls, order) if order > 1 else enclose(term, balls))
        except NotEnclosed:
            pass
    # Intervals are coarser, but they reach the edge of a domain.
    return Context(tuple(_within(names, zip(lows, highs, strict=True))), (), frozenset()).signs(term)


def _taylor_form(term: Term, centre: dict[str, arb], radius: dict[str, arb], balls: dict[str, arb], order: int) -> arb:
    """Taylor's theorem on the segment from the centre to any point of the box, for s from 0 to 1."""
    if len(centre) == 1:
        remainder = taylor(term, balls, radius, order + 1)[order]
        value, *others = taylor(term, centre, radius, order)
    else:
        remainder = taylor(term, balls, {name: arb(0, reach) for name, reach in radius.items()}, 3)[2]
        lines = [taylor(term, centre, {name: reach}, 2) for name, reach in radius.items()]
        value, others = lines[0][0], [line[1] for line in lines]
    return value + arb(0, sum((c.abs_upper() for c in others), remainder.abs_upper()))


def expand(goal: Sign, step: Step) -> list[Goal]:
    """The points are within `radius` of `point` on one `side`, or beyond 1/radius if it is infinite, and
    there a leading term of the expansion outweighs all that could oppose it."""
    name, point, radius = steps.name(step, "variable"), steps.end(step, "point"), steps.rational(step, "radius")
    side, order = steps.whole(step, "side", -1, 1), steps.whole(step, "order", 2, MAX_ORDER)
    require(goal.term.free <= {name} and not point.free and radius > 0, "the neighbourhood is ill-formed")
    x = variable(name)
    if is_infinite(point):
        premises: list[Goal] = [Sign(goal.context, (x if point is INFINITY else -x) - 1 / radius, NONNEGATIVE)]
    else:
        distance = gap(x, point) if side > 0 else gap(point, x)
        premises = established(goal.context, [point])[0]
        premises += [Sign(goal.context, distance, POSITIVE), Sign(goal.context, number(radius) - distance, NONNEGATIVE)]
    sign = sign_near(goal.context, goal.term, name, point, side, order, radius)
    require(within(sign, goal.signs), "the leading term has another sign")
    return premises


@lru_cache(maxsize=256)
def sign_near(context: Context, term: Term, name: str, point: Term, side: int, order: int, radius: fmpq) -> int:
    def work(field: Field) -> int:
        expansion = Expansion(field, name, point, side, order, radius)
        return expansion.sign(expansion.of(term))

    with ctx.workprec(256):
        return in_field(context.without(name), work)
