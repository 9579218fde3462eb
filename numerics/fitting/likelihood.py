"""The log-likelihood of one sample, or of many replicates at once, as a sum over groups of like rows."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from numerics.fitting.family import Law
from numerics.fitting.jets import Jet, Objective, Point, jet_size
from numerics.fitting.regions import interval_jets
from numerics.primitives import Values

_REMOTEST = 1e8  # Minus the least log-probability of a truncation window.


class Rows(NamedTuple):
    """How values for each row relate to values for each replicate. Truncation has negative weights."""

    weight: Values
    total: Callable[[Values], Values]
    spread: Callable[[Values], Values]
    mean: Callable[[Values], Values]


def _same(values: Values) -> Values:
    return values


def weighted_rows(weights: Values) -> Rows:
    """The rows of a single sample."""
    weight = weights.sum()
    return Rows(weight, weights.dot, _same, lambda values: weights.dot(values) / weight)


def shared_row(weight: Values) -> Rows:
    """One row that stands for `weight` observations: a number, or an array with one for each replicate."""
    return Rows(weight, weight.__mul__, _same, _same)


def replicated_rows(counts: Values) -> Rows:
    """The rows of each replicate in turn, `counts` of them."""
    (filled,) = counts.nonzero()
    starts = (counts.cumsum() - counts)[filled]

    def total(values: Values) -> Values:
        sums = np.zeros(len(counts))
        sums[filled] = np.add.reduceat(values, starts)
        return sums

    return Rows(
        counts.astype(float),
        total,
        lambda values: values.repeat(counts) if values.ndim else values,
        lambda values: total(values) / np.maximum(counts, 1),
    )


def common_rows(present: Values) -> Rows:
    """Rows of which each replicate has those that `present` marks. It serves only where all share one point."""
    shares = present.astype(float)
    return Rows(shares @ np.ones(shares.shape[1]), lambda values: shares @ np.nan_to_num(values), _same, np.mean)


@dataclass(slots=True)
class Group:
    """Rows of one kind: "exact" at, "above" or "below" `values`, "between" `values` and `upper`, or "latent".

    The values of latent rows are exact values of y.
    """

    kind: str
    values: Values
    rows: Rows
    upper: Values = None


def _unsummed(law: Law, group: Group, point: Point) -> Jet:
    spread = [group.rows.spread(coordinate) for coordinate in point]
    ends = {"above": (group.values, np.inf), "below": (-np.inf, group.values), "between": (group.values, group.upper)}
    lower, upper, *_ = np.broadcast_arrays(*ends[group.kind], *spread)
    jets = interval_jets(law, spread, lower.ravel(), upper.ravel()).reshape(-1, *lower.shape)
    return [group.rows.total(entry) for entry in jets]


def _within_precision(part: Objective, weight: Values, point: Point) -> Jet:
    """A truncation's term, or no number where it is so large that it would cancel every digit of the others."""
    value, *rest = part(point)
    return [np.where(value < -_REMOTEST * weight, value, np.nan)[()], *rest]


def _part(law: Law, group: Group) -> Objective:
    family, weight = law.family, group.rows.weight
    part: Objective = partial(_unsummed, law, group)
    if group.kind in family.logs and group.kind not in family.cancelling:
        part = family.summed(group.kind).bind(*law.known, group.values, *group.rows)
    return partial(_within_precision, part, weight) if weight.flat[0] < 0 else part


def log_likelihood(law: Law, groups: Iterable[Group]) -> Objective:
    """The function from coordinates to the jet of the log-likelihood."""
    parts = [_part(law, group) for group in groups]
    return together(*parts) if parts else lambda point: np.zeros(jet_size(law.size))


def together(first: Objective, *others: Objective) -> Objective:
    """The log-likelihood of independent parts."""

    def jet(point: Point) -> Jet:
        total = first(point)
        for part in others:
            total = list(map(operator.add, total, part(point)))
        return total

    return jet
