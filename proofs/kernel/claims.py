"""What a line of the claim language states."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from proofs.kernel.terms import Term

# Statements that are a textbook theorem's conclusion, with the number of arguments that each
# takes before its optional interval.
THEOREM_ARITY = {"unique_root": 2, "unique_maximum": 2, "monotone_iteration": 2, "contraction": 3}


@dataclass(frozen=True)
class Relation:
    """A chain such as `a < b <= c`."""

    terms: tuple[Term, ...]
    operators: tuple[str, ...]

    @property
    def links(self) -> list[tuple[Term, str, Term]]:
        return list(zip(self.terms, self.operators, self.terms[1:], strict=False))

    def map(self, change: Callable[[Term], Term]) -> Relation:
        return Relation(tuple(map(change, self.terms)), self.operators)

    def __str__(self) -> str:
        return self.terms[0].text + "".join(f" {op} {right}" for _, op, right in self.links)


def relation(left: Term, operator: str, right: Term) -> Relation:
    return Relation((left, right), (operator,))


@dataclass(frozen=True)
class Claim:
    """One relation, or two joined by an arrow, under conditions.

    A theorem statement has no relations: `theorem` names it and `arguments` are its terms, which
    end with the interval.
    """

    relations: tuple[Relation, ...]
    conditions: tuple[Relation, ...] = ()
    arrow: str | None = None
    theorem: str | None = None
    arguments: tuple[Term, ...] = ()

    @property
    def terms(self) -> list[Term]:
        """The terms that are claimed about; those of the conditions are not among them."""
        return [*self.arguments, *(term for chain in self.relations for term in chain.terms)]

    @property
    def all_terms(self) -> list[Term]:
        return [*self.terms, *(term for chain in self.conditions for term in chain.terms)]

    @property
    def variables(self) -> list[str]:
        return sorted({name for term in self.all_terms for name in term.free})

    def map(self, change: Callable[[Term], Term]) -> Claim:
        relations = tuple(chain.map(change) for chain in self.relations)
        conditions = tuple(chain.map(change) for chain in self.conditions)
        return Claim(relations, conditions, self.arrow, self.theorem, tuple(map(change, self.arguments)))

    def __str__(self) -> str:
        text = f" {self.arrow} ".join(map(str, self.relations))
        if self.theorem:
            text = f"{self.theorem}({', '.join(map(str, self.arguments))})"
        return f"{text} for {', '.join(map(str, self.conditions))}" if self.conditions else text
