"""A claim's conditions: the context that they give, and whether one exact point meets them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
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


def _at_each(chain: Relation, index: str, values: Iterable[int]) -> list[Relation]:
    return [chain.map(partial(reindex, index=index, new=str(k))) for k in values]


def _counted(claim: Claim) -> list[int]:
    """The values of an index that the sums with numbers for ends reach."""
    ends = [(int(node.args[2].value), int(node.args[3].value)) for node in sums(claim) if node.args[3].op == "num"]
    return sorted({k for first, last in ends for k in range(first, last + 1)})


def require_plain_sums(claim: Claim) -> None:
    """No binder may vary a sum's size or its data: what that should mean is not settled."""
    binders = [node.args for term in claim.all_terms for node in subterms(term) if node.op in BINDERS]
    for body, x, *_ in [*binders, *([claim.arguments] if claim.theorem else [])]:
        require_independent(unrolled(body) if x.value.rpartition("_")[2].isdigit() else body, x.value)


def context_for(claim: Claim) -> Context:
    """A point that meets a condition also makes it defined. A condition with calculus in it is not used."""
    counts = sizes(claim)
    context = context_of(tuple((variable(size) - 1, NONNEGATIVE) for size in counts), (), frozenset(counts))
    data: list[DataFact] = []
    for chain in claim.conditions:
        if not all(map(has_exact_requirements, chain.terms)):
            continue
        index = _index_of(chain, claim)
        for instance in [chain, *_at_each(chain, index, _counted(claim))] if index else [chain]:
            written = instance.map(unrolled)
            context = established(context, written.terms)[1].assuming(link_facts(written))
            if index and instance is chain:
                # Only what this condition says, whatever else is known.
                bare = established(context_of(sizes=context.sizes), written.terms)[1].assuming(link_facts(written))
                data += [(index, *fact) for fact in bare.facts if indexed_by(index, fact[0].free)]
    return context_of(context.facts, tuple(dict.fromkeys(data)), context.sizes)


def at_point(claim: Claim, point: Mapping[str, Term]) -> tuple[list[Goal], Claim]:
    """Goals that show the point to meet the conditions, and the claim there, with no variable left."""
    premises, context = established(context_of(), point.values())
    require(not any(value.free or value.ops & OVER_DATA for value in point.values()), "a value is not a constant")
    counts = {size: point.get(size) for size in sizes(claim)}
    whole = {size: value for size, value in counts.items() if value and value.op == "num" and is_whole(value)}
    require(len(whole) == len(counts), "the size of a sum is not a whole number")
    require(all(1 <= value.value <= MAX_SAMPLE_SIZE for value in whole.values()), "the size of a sum is out of range")
    sized = written_out(claim, whole)
    for name in claim.variables:
        stem, _, index = name.rpartition("_")
        # A datum that stands outside its sum is taken to be the first.
        if (
            any(index == node.args[1].value for node in sums(claim))
            and name in sized.variables
            and f"{stem}_1" in point
        ):
            require(point.get(name) is point[f"{stem}_1"], f"{name} is not one of the data")
    if missing := set(sized.variables) - set(point):
        raise Rejected(f"the point has no value for {min(missing)}")
    there = sized.map(lambda term: plug(term, point))
    return [*premises, *[Holds(context, (chain,)) for chain in there.conditions]], there


def written_out(claim: Claim, counts: Mapping[str, Term]) -> Claim:
    """The claim for these sample sizes, with its sums and its conditions on data written out."""
    sized = claim.map(lambda term: substitute(term, counts))
    free = {name for term in claim.terms for name in term.free}
    conditions: list[Relation] = []
    for chain in sized.conditions:
        index = _index_of(chain, claim)
        conditions += _at_each(chain, index, _counted(sized)) if index else []
        conditions += [chain] if not index or indexed_by(index, free) else []
    return Claim(sized.relations, tuple(conditions), sized.arrow, sized.theorem, sized.arguments).map(unrolled)
