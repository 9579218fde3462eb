"""The names that a derivation defines and the conditions that it assumes, and claims with both written out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from proofs.kernel.claims import Claim, Relation
from proofs.kernel.terms import Term, reindex, variable
from proofs.syntax.definitions import INDICES, Definiendum, Definition, Expansion, define, split_index, variables


@dataclass(frozen=True)
class Notation:
    """Immutable, so a scope ends by going back to an earlier value. A definition keeps the meaning it had when made."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    # What the parser needs to know of the functions.
    arities: dict[str, int] = field(default_factory=dict)
    # Each assumption with its place in the order, under the stem of each of its variables.
    assumed: dict[str, dict[Relation, int]] = field(default_factory=dict)
    assumptions: int = 0

    def letting(self, name: str, body: Term, parameters: Sequence[str] = ()) -> Notation:
        return self.defining(Definiendum(name, tuple(parameters)), body)

    def defining(self, left: Definiendum, body: Term | None) -> Notation:
        """With no body, every later use of the name is an error. What was assumed of the name stays assumed."""
        definitions = self.definitions | {left.name: define(left, body, self.definitions)}
        defined = replace(self, definitions=definitions, arities=self.arities | {left.name: len(left.parameters)})
        if body is None:
            return defined
        name = variable(left.name)
        defined.expand(Term("call", tuple(map(variable, left.parameters)), left.name) if left.parameters else name)
        if left.parameters or left.name in self.definitions:
            return defined
        about = [chain for chain in self.assumed.get(_stem(left.name), ()) if left.name in variables(chain.terms)]
        return defined.assuming(about)

    def assuming(self, conditions: Sequence[Relation]) -> Notation:
        if not conditions:
            return self
        assumed = self.assumed.copy()
        for rank, written in enumerate(conditions, self.assumptions):
            for stem in map(_stem, variables(written.terms)):
                assumed[stem] = {chain: at for chain, at in assumed.get(stem, {}).items() if chain != written}
            chain = written.map(self.expand)
            for stem in map(_stem, variables(chain.terms)):
                assumed[stem] = assumed.get(stem, {}) | {chain: rank}
        return replace(self, assumed=assumed, assumptions=self.assumptions + len(conditions))

    def expand(self, term: Term) -> Term:
        return Expansion(self.definitions)(term)

    def complete(self, claim: Claim) -> Claim:
        """The claim on its own: expanded, under the assumptions that bear on its variables."""
        return self.conditioned(claim.map(self.expand))

    def conditioned(self, claim: Claim) -> Claim:
        """An expanded claim under the assumptions that bear on its variables."""
        bearing: dict[Relation, int] = {}
        # A theorem's variable ranges over the interval that its statement gives.
        excluded = claim.arguments[1].value if claim.theorem else ""
        waiting = sorted(used := variables(claim.all_terms))
        summed = used.difference(*(term.free for term in claim.all_terms))
        while waiting:
            name = waiting.pop()
            stem, index = name.rpartition("_")[::2] if name in summed else split_index(name)
            for assumed, rank in (self.assumed.get(stem, {}) | self.assumed.get(name, {})).items():
                chain = _at_index(stem, index, assumed)
                if name in (own := variables(chain.terms)) and excluded not in own and chain not in claim.conditions:
                    bearing[chain] = rank
                    waiting += sorted(own - used)
                    used |= own
        ordered = sorted(bearing, key=lambda chain: (bearing[chain], str(chain)))
        return replace(claim, conditions=(*claim.conditions, *ordered))


def _stem(name: str) -> str:
    return split_index(name)[0]


def _at_index(stem: str, wanted: str, chain: Relation) -> Relation:
    """What is assumed of x_i is assumed of x_j and x_2 too, and of x_t under a sum over t."""
    names = frozenset[str]().union(*(term.free for term in chain.terms))
    index = next((index for index in sorted(INDICES) if f"{stem}_{index}" in names), None)
    if not (wanted and index) or f"{stem}_{wanted}" in names:
        return chain
    return chain.map(lambda term: reindex(term, index, wanted))
