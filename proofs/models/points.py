"""Seeded points of a model's parameter space, at which signs are guessed and formulas are checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from numerics.compiler import compile_trees
from numerics.primitives import Values
from proofs.kernel.claims import Relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import INFINITY, MINUS_INFINITY, Term
from proofs.models.intervals import Interval
from proofs.syntax.trees import to_tree

COUNT = 24
_DRAWN = 4000
_COMPARISONS: dict[str, Callable[..., Values]] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "!=": np.not_equal,
    "=": np.isclose,
}


@dataclass(frozen=True)
class Points:
    """For each name, its value at every point."""

    columns: Mapping[str, Values]
    count: int = 1

    def __call__(self, term: Term) -> Values:
        if term is INFINITY or term is MINUS_INFINITY:
            return np.full(self.count, np.inf if term is INFINITY else -np.inf)
        names = sorted(term.free)
        (values,) = compile_trees([to_tree(term)], names)(*[self.columns[name] for name in names])
        return np.broadcast_to(values, self.count)

    def value(self, term: Term) -> float:
        """The value at the first point."""
        return float(self(term)[0])

    def having(self, name: str, values: Values) -> Points:
        return Points({**self.columns, name: np.broadcast_to(values, self.count)}, self.count)

    def spread(self, name: str, lower: Term, upper: Term, seed: int = 0) -> Points:
        """The points with one more name, which takes values of ordinary size between two ends."""
        low, high = self(lower), self(upper)
        share = np.random.default_rng([len(self.columns), seed]).uniform(0.08, 0.92, self.count)
        reach = 4.5 * share
        with np.errstate(invalid="ignore"):
            cases = [np.isfinite(high - low), np.isfinite(low), np.isfinite(high)]
            values = np.select(cases, [low + share * (high - low), low + reach, high - reach], reach - 2.25)
        return self.having(name, values)

    def meeting(self, conditions: Iterable[Relation]) -> Points:
        kept = np.full(self.count, True)
        for left, operator, right in (link for chain in conditions for link in chain.links):
            kept &= _COMPARISONS[operator](self(left), self(right))
        return self.taken(kept.nonzero()[0])

    def taken(self, places: Sequence[int] | Values) -> Points:
        return Points({name: column[places] for name, column in self.columns.items()}, len(places))

    def repeated(self, count: int) -> Points:
        """Copies of the first point."""
        return self.taken([0] * count)

    def each(self) -> list[Points]:
        return [self.taken([place]) for place in range(self.count)]

    def __str__(self) -> str:
        return ", ".join(f"{name} = {column[0]:.6g}" for name, column in self.columns.items())


def point_at(values: Mapping[str, Term | float]) -> Points:
    numbers = {name: Points({}).value(value) if isinstance(value, Term) else value for name, value in values.items()}
    return Points({name: np.array([value], dtype=float) for name, value in numbers.items()})


def sample(ranges: Mapping[str, Interval], conditions: Sequence[Relation], whole: Iterable[str] = ()) -> Points:
    """Points that meet the conditions. Each value has two decimals, or none if its name is among the `whole`."""
    points, waiting = Points({}, _DRAWN), dict(ranges)
    while waiting:
        name = min(waiting, key=lambda name: bool(waiting[name].free - points.columns.keys()))
        span = waiting.pop(name)
        # Ranges that refer to each other start from the ends that are known, and the conditions do the rest.
        lower, upper = (end if end and end.free <= points.columns.keys() else None for end in (span.lower, span.upper))
        points = points.spread(name, *Interval(lower, upper).ends)
        values = points.columns[name]
        places = 2 - min(0, np.floor(np.log10(np.nanmax(values) - np.nanmin(values) + 1e-300)) + 1)
        points = points.having(name, np.round(values, 0 if name in whole else int(places)))
    points = points.meeting(conditions)
    if not points.count:
        raise InputError(f"found no values that meet {', '.join(map(str, conditions))}")
    return points.taken(np.arange(COUNT) % points.count)
