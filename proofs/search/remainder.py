"""For a claim that stays open: the largest of a few boxes on which it can be proved."""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from proofs.kernel.claims import Claim, Relation
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import Holds, link_facts
from proofs.kernel.points import context_for, sums
from proofs.kernel.terms import Term, is_infinite, number, variable
from proofs.search.clock import OutOfTime, time_limit
from proofs.search.prover import Prover
from proofs.search.sampling import has_points
from proofs.search.solving import range_of

# How far out each box reaches, and how near it comes to a finite end.
_BOXES = ((2, fmpq(1, 4)), (10, fmpq(1, 100)), (100, fmpq(1, 10**4)))


def covered_box(claim: Claim, seconds: float) -> list[Relation]:
    """Bounds on each variable within which the claim is proved; none if no box was."""
    names = sorted({name for term in claim.terms for name in term.free})
    covered: list[Relation] = []
    if claim.theorem or sums(claim) or not 1 <= len(names) <= 3:
        return covered
    context, prover = context_for(claim), Prover()
    with suppress(OutOfTime, Rejected), time_limit(seconds):
        for reach, margin in _BOXES:
            box = [_side(range_of(context, name, constant=True)[:2], name, reach, margin) for name in names]
            inside = context.assuming(fact for side in box for fact in link_facts(side))
            if has_points(inside):
                if prover.solve(Holds(inside, claim.relations, claim.arrow)) is None:
                    break
                covered = box
    return covered


def _side(ends: tuple[Term, Term], name: str, reach: int, margin: fmpq) -> Relation:
    moved = [
        number(-side * reach) if is_infinite(end) else end + side * margin
        for end, side in zip(ends, (1, -1), strict=True)
    ]
    low, high = [end if end.rational is None else number(end.rational) for end in moved]
    return Relation((low, variable(name), high), ("<=", "<="))
