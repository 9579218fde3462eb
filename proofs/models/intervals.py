"""The range of a variable, read from conditions such as `0 < q < 1 - p`."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace

from proofs.kernel.claims import Relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import INFINITY, MINUS_INFINITY, Term, product, total, variable
from proofs.models.inversion import negated


@dataclass(frozen=True)
class Interval:
    """An end is None where there is no bound."""

    lower: Term | None = None
    upper: Term | None = None
    lower_closed: bool = False
    upper_closed: bool = False

    @property
    def ends(self) -> tuple[Term, Term]:
        return self.lower or MINUS_INFINITY, self.upper or INFINITY

    @property
    def free(self) -> frozenset[str]:
        return self.ends[0].free | self.ends[1].free

    def map(self, change: Callable[[Term], Term]) -> Interval:
        return replace(self, lower=self.lower and change(self.lower), upper=self.upper and change(self.upper))

    def interior(self) -> Interval:
        return Interval(self.lower, self.upper)

    def conditions(self, name: str) -> tuple[Relation, ...]:
        """What it takes for `name` to lie in the interval: one chain, or nothing for the whole line."""
        below, above = ("<=" if closed else "<" for closed in (self.lower_closed, self.upper_closed))
        if self.lower and self.upper:
            return (Relation((self.lower, variable(name), self.upper), (below, above)),)
        if self.lower:
            return (Relation((variable(name), self.lower), (below.replace("<", ">"),)),)
        return (Relation((variable(name), self.upper), (above,)),) if self.upper else ()


def interval_of(name: str, conditions: Iterable[Relation], positive: Container[str] = ()) -> Interval:
    """The interval to which the inequalities confine `name`. A condition with `!=` does not narrow it.

    Numbers and the `positive` names may multiply it.
    """
    bounds: dict[bool, tuple[Term, bool]] = {}
    for left, operator, right in (link for chain in conditions for link in chain.links):
        if operator == "!=" or name not in left.free | right.free:
            continue
        if operator == "=":
            raise InputError(f"expected a range such as {name} > 0, not the equation {left} = {right}")
        smaller, larger = (left, right) if "<" in operator else (right, left)
        is_upper = name in smaller.free
        for side, end in _isolated(name, *((smaller, larger) if is_upper else (larger, smaller)), is_upper, positive):
            if side in bounds:
                raise InputError(f"{name} has two {'upper' if side else 'lower'} bounds; keep the tighter one")
            bounds[side] = end, "=" in operator
    (lower, lower_closed), (upper, upper_closed) = (bounds.get(side, (None, False)) for side in (False, True))
    low, high = (end.rational if end else None for end in (lower, upper))
    if low is not None and high is not None and low >= high:
        raise InputError(f"no interval of values of {name} lies between {lower} and {upper}")
    return Interval(lower, upper, lower_closed, upper_closed)


def _isolated(name: str, side: Term, bound: Term, is_upper: bool, positive: Container[str]) -> list[tuple[bool, Term]]:
    """The bounds on `name`, upper ones marked True, that follow from a bound on `side`."""
    inside, others = ([arg for arg in side.args if (name in arg.free) is has] for has in (True, False))
    if side.op == "var" and name not in bound.free:
        return [(is_upper, bound)]
    bounds: list[tuple[Term, bool]] = []
    if side.op == "neg":
        bounds = [(negated(bound), not is_upper)]
    elif side.op == "abs" and is_upper:
        bounds = [(bound, True), (negated(bound), False)]
    elif side.op == "add":
        bounds = [(total([bound, *map(negated, others)]), is_upper)]
    elif side.op == "mul" and all(_is_positive(factor, positive) for factor in others):
        inverses = [factor.args[0] if factor.op == "inv" else Term("inv", (factor,)) for factor in others]
        bounds = [(product([bound, *inverses]), is_upper)]
    if not bounds or len(inside) != 1 or name in bound.free:
        raise InputError(f"write the range with {name} alone on one side, as in 0 < {name} < 1")
    return [found for end, upper in bounds for found in _isolated(name, inside[0], end, upper, positive)]


def _is_positive(factor: Term, positive: Container[str]) -> bool:
    base = factor.args[0] if factor.op == "inv" else factor
    return base.value in positive if base.op == "var" else base.op == "num" and base.value > 0
