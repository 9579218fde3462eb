"""What is to be shown. A goal speaks of every point of its context."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from proofs.kernel.claims import Relation, relation
from proofs.kernel.context import Context, Fact
from proofs.kernel.derivatives import differentiated
from proofs.kernel.domains import requirements
from proofs.kernel.signs import SIGNS_OF
from proofs.kernel.terms import ZERO, Term, substitute


class Sign(NamedTuple):
    """A term without calculus has one of these signs, wherever it is defined."""

    context: Context
    term: Term
    signs: int


class Holds(NamedTuple):
    """Every term is defined, and the relation holds, or the arrow between two relations does."""

    context: Context
    relations: tuple[Relation, ...]
    arrow: str | None = None

    @property
    def terms(self) -> list[Term]:
        return [term for chain in self.relations for term in chain.terms]


class Undefined(NamedTuple):
    """The term has no finite value. If it is a limit and `unless` is `oo` or `-oo`, it is not that."""

    context: Context
    term: Term
    unless: Term | None = None


class Theorem(NamedTuple):
    """The conclusion of a named theorem about these arguments."""

    context: Context
    name: str
    arguments: tuple[Term, ...]


Goal = Sign | Holds | Undefined | Theorem


def holds(context: Context, left: Term, operator: str, right: Term) -> Holds:
    return Holds(context, (relation(left, operator, right),))


def gap(left: Term, right: Term) -> Term:
    return left if right is ZERO else -right if left is ZERO else left - right


def link_facts(chain: Relation) -> list[Fact]:
    return [(differentiated(gap(left, right)), SIGNS_OF[operator]) for left, operator, right in chain.links]


def established(
    context: Context, terms: Iterable[Term], smooth: frozenset[str] = frozenset()
) -> tuple[list[Goal], Context]:
    """Goals that show the terms to be defined, and the context that has learnt them."""
    goals: list[Goal] = []
    known = context
    for inner, fact in dict.fromkeys(found for term in terms for found in requirements(context, term, smooth)):
        if inner is context:
            goals.append(Sign(known, *fact))
            known = known.assuming([fact])
        else:
            goals.append(Sign(inner, *fact))
    return goals, known


def placed(goals: Iterable[Goal], context: Context, mapping: Mapping[str, Term]) -> list[Goal]:
    """Sign goals, each defined once those before it hold, at a point of another context."""
    return [Sign(context, substitute(goal.term, mapping), goal.signs) for goal in goals if isinstance(goal, Sign)]
