"""The names that a derivation defines and the conditions that it assumes, and claims with both written out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from proofs.kernel.claims import Claim, Relation
from proofs.kernel.terms import OVER_DATA, Term, indexed_by, reindex, subterms, variable
from proofs.syntax.definitions import INDICES, Definiendum, Definition, Expansion, define


@dataclass(frozen=True)
class Notation:
    """Immutable, so a scope ends by going back to an earlier value. A definition keeps the meaning it had when made."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    assumed: tuple[Relation, ...] = ()

    @cached_property
    def arities(self) -> dict[str, int]:
        """What the parser needs to know of the functions."""
        return {name: len(found.parameters) for name, found in self.definitions.items() if found.parameters}

    def letting(self, name: str, body: Term, parameters: Sequence[str] = ()) -> Notation:
        return self.defining(Definiendum(name, tuple(parameters)), body)

    def defining(self, left: Definiendum, body: Term | None) -> Notation:
        """With no body, every later use of the name is an error. What was assumed of the name stays assumed."""
        defined = replace(self, definitions=self.definitions | {left.name: define(left, body, self.definitions)})
        if body is None:
            return defined
        name = variable(left.name)
        defined.expand(Term("call", tuple(map(variable, left.parameters)), left.name) if left.parameters else name)
        if left.parameters or left.name in self.definitions:
            return defined
        assumed = (
            chain.map(defined.expand) if left.name in variables(chain.terms) else chain for chain in self.assumed
        )
        return replace(defined, assumed=tuple(assumed))

    def assuming(self, conditions: Sequence[Relation]) -> Notation:
        added = (chain.map(self.expand) for chain in conditions)
        return replace(self, assumed=tuple(dict.fromkeys((*self.assumed, *added))))

    def expand(self, term: Term) -> Term:
        return Expansion(self.definitions)(term)

    def complete(self, claim: Claim) -> Claim:
        """The claim on its own: expanded, under the assumptions that bear on its variables."""
        return self.conditioned(claim.map(self.expand))

    def conditioned(self, claim: Claim) -> Claim:
        """An expanded claim under the assumptions that bear on its variables."""
        used = variables(claim.all_terms)
        candidates = dict.fromkeys(copy for chain in self.assumed for copy in _for_each_index(chain, used))
        waiting = {chain: variables(chain.terms) for chain in candidates if chain not in claim.conditions}
        if claim.theorem:  # its variable ranges over the interval that the statement gives
            waiting = {chain: own for chain, own in waiting.items() if claim.arguments[1].value not in own}
        while wider := {name for own in waiting.values() if used & own for name in own} - used:
            used |= wider
        return replace(claim, conditions=(*claim.conditions, *(chain for chain, own in waiting.items() if used & own)))


def variables(terms: Iterable[Term]) -> set[str]:
    """The free names, and the data under sums."""
    return set[str]().union(*map(_variables, terms))


def sample_sizes(terms: Iterable[Term]) -> set[str]:
    """The names that sums and products run up to."""
    sums = (node for term in terms if term.ops & OVER_DATA for node in subterms(term) if node.op in OVER_DATA)
    return {node.args[3].value for node in sums if node.args[3].op == "var"}


@lru_cache(maxsize=8192)
def _variables(term: Term) -> frozenset[str]:
    sums = (node for node in subterms(term) if node.op in OVER_DATA)
    return term.free.union(*(node.bound - {node.args[1].value} for node in sums))


def _for_each_index(chain: Relation, used: set[str]) -> Iterator[Relation]:
    """What is assumed of x_i is assumed of x_j and x_2 too."""
    yield chain
    names = frozenset[str]().union(*(term.free for term in chain.terms))
    for index in sorted(INDICES):
        stems = {name.rpartition("_")[0] for name in indexed_by(index, names)}
        others = {other for stem, _, other in (name.rpartition("_") for name in used) if stem in stems} if stems else ()
        for other in sorted(others):
            if other in INDICES or (other.isdigit() and other != "0"):
                yield Relation(tuple(reindex(term, index, other) for term in chain.terms), chain.operators)
