"""A claim's conditions: the context that they give, and whether one exact point meets them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial

from proofs.kernel.claims import Claim, Relation
from proofs.kernel.context import Context, DataFact, context_of
from proofs.kernel.derivatives import require_independent
from proofs.kernel.domains import has_exact_requirements
from proofs.kernel.errors import Rejected, require
from proofs.kernel.goals import Goal, Holds, established, link_facts
from proofs.kernel.signs import NONNEGATIVE
from proofs.kernel.terms import (
    BINDERS,
    OVER_DATA,
    Term,
    indexed_by,
    is_whole,
    plug,
    reindex,
    substitute,
    subterms,
    unrolled,
    variable,
)

MAX_SAMPLE_SIZE = 1000


def sums(claim: Claim) -> list[Term]:
    return [node for term in claim.all_terms for node in subterms(term) if node.op in OVER_DATA]


def sizes(claim: Claim) -> list[str]:
    return sorted({node.args[3].value for node in sums(claim) if node.args[3].op == "var"})


def _index_of(chain: Relation, claim: Claim) -> str | None:
    """The index for all of whose values a condition such as `x_i > 0` is meant."""
    names = {name for term in chain.terms for name in term.free}
    indices = {node.args[1].value for node in sums(claim) if indexed_by(node.args[1].value, names)}
    require(len(indices) <= 1, f"the condition {chain} has two indices")
    return next(iter(indices), None)


def _stems(claim: Claim) -> set[str]:
    """The `x` of each `x_i` that a sum runs over."""
    return {name.rpartition("_")[0] for node in sums(claim) for name in node.bound if "_" in name}


def _instances(chain: Relation, claim: Claim, sized: Claim) -> list[Relation]:
    """A condition on data, for each datum that the claim reaches by number and for any `x_i` outside its sum."""
    index = _index_of(chain, claim)
    if not index:
        return [chain]
    ends = [(int(node.args[2].value), int(node.args[3].value)) for node in sums(sized) if node.args[3].op == "num"]
    reached = {str(k) for first, last in ends for k in range(first, last + 1)} | ({"1"} if sizes(sized) else set())
    stems = _stems(claim)
    for stem, _, place in (name.rpartition("_") for name in claim.variables):
        reached |= {place} if stem in stems and re.fullmatch("[1-9][0-9]{0,8}", place) else set()
    numbered = [chain.map(partial(reindex, index=index, new=place)) for place in sorted(reached, key=int)]
    return [*numbered, chain] if indexed_by(index, {name for term in claim.terms for name in term.free}) else numbered


def require_plain_sums(claim: Claim) -> None:
    """Refuse what has no settled meaning: a binder that varies a sum's size or its data, and a datum that has
    two subscripts or is itself a size."""
    binders = [node.args for term in claim.all_terms for node in subterms(term) if node.op in BINDERS]
    for body, x, *_ in [*binders, *([claim.arguments] if claim.theorem else [])]:
        require_independent(unrolled(body) if x.value.rpartition("_")[2].isdigit() else body, x.value)
    names = {node.value for term in claim.all_terms for node in subterms(term) if node.op == "var"}
    for index in {node.args[1].value for node in sums(claim)}:
        require(not any(index in name.split("_")[1:-1] for name in names), "a datum has two subscripts")
        require(not indexed_by(index, sizes(claim)), "the size of a sum is a datum")


def context_for(claim: Claim) -> Context:
    """A point that meets a condition also makes it defined. A condition with an inexact domain is not used."""
    counts = sizes(claim)
    context = context_of(tuple((variable(size) - 1, NONNEGATIVE) for size in counts), (), frozenset(counts))
    data: list[DataFact] = []
    # Powers come last, because the sign of a base can make their domain exact.
    for chain in sorted(claim.conditions, key=lambda chain: not _is_exact(context, chain)):
        for instance in _instances(chain, claim, claim):
            context = _meeting(context, instance)
        if index := _index_of(chain, claim):
            # Only what this condition says, whatever else is known.
            bare = _meeting(context_of(sizes=context.sizes), chain)
            data += [(index, *fact) for fact in bare.facts if indexed_by(index, fact[0].free)]
    return context_of(context.facts, tuple(dict.fromkeys(data)), context.sizes)


def _is_exact(context: Context, chain: Relation) -> bool:
    return all(has_exact_requirements(context, unrolled(term)) for term in chain.terms)


def _meeting(context: Context, chain: Relation) -> Context:
    written = chain.map(unrolled)
    if not _is_exact(context, written):
        return context
    return established(context, written.terms)[1].assuming(link_facts(written))


def at_point(claim: Claim, point: Mapping[str, Term]) -> tuple[list[Goal], Claim]:
    """Goals that show the point to meet the conditions, and the claim there, with no variable left."""
    premises, context = established(context_of(), point.values())
    require(not any(value.free or value.ops & OVER_DATA for value in point.values()), "a value is not a constant")
    counts = {size: point.get(size) for size in sizes(claim)}
    whole = {size: value for size, value in counts.items() if value and value.op == "num" and is_whole(value)}
    require(len(whole) == len(counts), "the size of a sum is not a whole number")
    require(all(1 <= value.value <= MAX_SAMPLE_SIZE for value in whole.values()), "the size of a sum is out of range")
    sized = written_out(claim, whole)
    # Outside its sum `x_i` is taken to be the first datum, and `x_n` is the last.
    places = {node.args[1].value: 1 for node in sums(claim)} | {size: value.value for size, value in whole.items()}
    stems = _stems(claim)
    for name in sized.variables:
        stem, _, place = name.rpartition("_")
        if stem in stems and place in places and (datum := f"{stem}_{places[place]}") in sized.variables:
            require(point.get(name) is point.get(datum), f"{name} is not one of the data")
    if missing := set(sized.variables) - set(point):
        raise Rejected(f"the point has no value for {min(missing)}")
    there = sized.map(lambda term: plug(term, point))
    return [*premises, *[Holds(context, (chain,)) for chain in there.conditions]], there


def written_out(claim: Claim, counts: Mapping[str, Term]) -> Claim:
    """The claim for these sample sizes, with its sums and its conditions on data written out."""
    sized = claim.map(lambda term: substitute(term, counts))
    conditions = [instance for chain in sized.conditions for instance in _instances(chain, claim, sized)]
    return Claim(sized.relations, tuple(conditions), sized.arrow, sized.theorem, sized.arguments).map(unrolled)
