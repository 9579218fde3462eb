"""Steps that bound a constant integral with no closed form: cut off its improper ends, and integrate the rest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from flint import arb, fmpq

from proofs.kernel.balls import NotEnclosed, taylor
from proofs.kernel.goals import Holds
from proofs.kernel.rules.integrals import over
from proofs.kernel.rules.quadrature import MAX_PIECES, on_unit_range, piece_integral
from proofs.kernel.terms import Term, apply, fresh_name, is_infinite, number, substitute, variable
from proofs.search.algebraic import Step
from proofs.search.clock import check_time
from proofs.search.integrals import singular_points
from proofs.search.numbers import rounded
from proofs.search.sampling import ball_at, steady

if TYPE_CHECKING:
    from proofs.search.prover import Prover

TOLERANCE = fmpq(1, 10**14)


def steps(prover: Prover, goal: Holds, node: Term) -> Iterator[Step]:
    body, t, low, high = goal.context.opened(node).args
    taken = goal.context.names.union(*[term.free for term in goal.terms])
    step: Step = {"node": node, "name": variable(fresh_name("J", taken))}
    if (greater := prover.pieces.get(node)) is not None:
        yield step | {"rule": "dominated", "above": greater, "bound": number(TOLERANCE)}
        return

    def split(point: Term) -> Step:
        prover.pieces.update(
            dict.fromkeys(apply("integral", *node.args[:2], *ends) for ends in ((low, point), (point, high)))
        )
        return {"rule": "evaluate", "by": "split", "node": node, "point": point}

    for point in singular_points(over(goal.context, low, t, high)[1], body, t):
        yield split(point)
        return
    for end, other, side in ((low, high, 1), (high, low, -1)):
        if is_infinite(end) or not _is_analytic(body, t, end):
            if found := _negligible_tail(body, t, end, other, side):
                cut = split(found[0])
                prover.pieces[apply("integral", *node.args[:2], *(end, found[0])[::side])] = found[1]
                yield cut
            return
    if found_pieces := _bisected(on_unit_range(body, t, low, high), t.value):
        marks, total = found_pieces
        bounds = {"low": rounded(total.lower(), -1, 16), "high": rounded(total.upper(), 1, 16)}
        yield step | {"rule": "estimate", "pieces": marks} | {key: number(end) for key, end in bounds.items()}


def _is_analytic(body: Term, t: Term, end: Term) -> bool:
    try:
        return bool(taylor(body, {t.value: ball_at(end, {}) or arb.nan()}, {t.value: arb(1)}, 2))
    except NotEnclosed:
        return False


def _negligible_tail(body: Term, t: Term, end: Term, other: Term, side: int) -> tuple[Term, Term] | None:
    """A cut, and a power of the distance that is above the integrand beyond it and has the tolerance for integral."""
    for size in (10, 20, 50, 100, *[10**k for k in (3, 4, 6, 9, 12, 16, 20, 32, 40, 64)]):
        if is_infinite(end):
            cut, greater = number(-side * size), number(TOLERANCE * size) / t**2
        else:
            reach = fmpq(1, size**8)
            cut, greater = end + side * reach, number(TOLERANCE * size / 8) / ((t - end) * side) ** fmpq(7, 8)
        ratio = ball_at(steady(substitute(body / greater, {t.value: cut}), {}), {}, 2000)
        width = None if is_infinite(other) else ball_at((other - cut) * side, {}, 2000)
        if ratio is not None and abs(ratio) < fmpq(1, 100) and (width is None or width > 0):
            return cut, greater
    return None


def _bisected(term: Term, name: str) -> tuple[str, arb] | None:
    marks: list[str] = []
    total, pending = arb(0), [(fmpq(0), fmpq(1))]
    while pending and len(marks) < MAX_PIECES:
        check_time()
        low, high = pending.pop()
        try:
            piece = piece_integral(term, name, low, high)
        except NotEnclosed:
            piece = arb(0, 1)
        if piece.rad() < arb(TOLERANCE) / 100 * (1 + abs(piece.mid())):
            marks.append("+")
            total += piece
        else:
            marks.append("0")
            pending += [((low + high) / 2, high), (low, (low + high) / 2)]
    return None if pending else ("".join(marks), total)
