"""The names that a derivation defines and the conditions that it assumes, and claims with both written out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from proofs.kernel.claims import Claim, Relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import BINDERS, OVER_DATA, Term, subterms, substitute

MAX_EXPANDED_SIZE = 100_000


@dataclass(frozen=True)
class Notation:
    """Immutable, so a scope ends by going back to an earlier value. A definition keeps the meaning it had when made."""

    names: dict[str, Term] = field(default_factory=dict)
    functions: dict[str, tuple[tuple[str, ...], Term]] = field(default_factory=dict)
    assumed: tuple[Relation, ...] = ()

    @property
    def arities(self) -> dict[str, int]:
        """What the parser needs to know of the functions."""
        return {name: len(parameters) for name, (parameters, _) in self.functions.items()}

    def letting(self, name: str, body: Term, parameters: Sequence[str] = ()) -> Notation:
        meaning = self.expand(body, frozenset(parameters))
        if parameters:
            return replace(self, functions=self.functions | {name: (tuple(parameters), meaning)})
        return replace(self, names=self.names | {name: meaning})

    def assuming(self, conditions: Sequence[Relation]) -> Notation:
        return replace(self, assumed=(*self.assumed, *(chain.map(self.expand) for chain in conditions)))

    def expand(self, term: Term, bound: frozenset[str] = frozenset()) -> Term:
        """Write every definition out. A binder sees into them: with w = mu/2, `diff(w, mu)` is 1/2."""
        if term.op == "var":
            return term if term.value in bound else self.names.get(term.value, term)
        if "call" not in term.ops and term.free.isdisjoint(self.names):
            return term
        if term.op in BINDERS:
            body, variable, *rest = term.args
            args = (self.expand(body, bound | term.bound), variable, *(self.expand(arg, bound) for arg in rest))
        else:
            args = tuple([self.expand(arg, bound) for arg in term.args])
        if term.op == "call":
            parameters, body = self.functions[term.value]
            expanded = substitute(body, dict(zip(parameters, args, strict=True)))
        else:
            expanded = Term(term.op, args)
        if expanded.size > MAX_EXPANDED_SIZE:
            raise InputError(f"with its definitions written out, this has more than {MAX_EXPANDED_SIZE:,} parts")
        return expanded

    def complete(self, claim: Claim) -> Claim:
        """The claim on its own: expanded, under the assumptions that bear on its variables."""
        claim = claim.map(self.expand)
        used, waiting = _variables(claim.all_terms), [chain for chain in self.assumed if chain not in claim.conditions]
        if claim.theorem:  # its variable ranges over the interval that the statement gives
            waiting = [chain for chain in waiting if claim.arguments[1].value not in _variables(chain.terms)]
        while wider := {name for chain in waiting if used & (own := _variables(chain.terms)) for name in own} - used:
            used |= wider
        bearing = (chain for chain in waiting if used & _variables(chain.terms))
        return replace(claim, conditions=(*claim.conditions, *bearing))


def _variables(terms: Sequence[Term]) -> set[str]:
    """The free names, and the data under sums."""
    sums = (node for term in terms for node in subterms(term) if node.op in OVER_DATA)
    data = {name for node in sums for name in node.bound - {node.args[1].value}}
    return data.union(*[term.free for term in terms])
