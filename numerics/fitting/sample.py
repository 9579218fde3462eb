"""Observed rows, the scheme that produced them, and their arrangement into groups for the likelihood."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numerics.fitting.likelihood import Group, shared_row, weighted_rows
from numerics.primitives import Values

# The temporaries of a block stay in the processor's cache, and BLAS starts no threads for it.
_BLOCK = 10_000
_GOLDEN = (5**0.5 - 1) / 2
_ONES = np.ones(_BLOCK)


def _ones(size: int) -> Values:
    return _ONES[:size] if size <= _BLOCK else np.ones(size)


@dataclass(frozen=True)
class Scheme:
    """Values are seen only in (truncate_left, truncate_right], and exactly only in (censor_left, censor_right].

    `censor_right` may be an array, with one time for each row.
    """

    censor_left: float = -np.inf
    censor_right: Values = np.inf
    truncate_left: float = -np.inf
    truncate_right: float = np.inf

    @property
    def is_truncated(self) -> bool:
        return self.truncate_left > -np.inf or self.truncate_right < np.inf

    @cached_property
    def is_complete(self) -> bool:
        return not self.is_truncated and self.censor_left == -np.inf and bool(np.all(self.censor_right == np.inf))

    def observe(self, values: Values) -> "Sample":
        """What is recorded of values that lie in the window."""
        below, above = values <= self.censor_left, values > self.censor_right
        lower = np.where(below, self.truncate_left, np.minimum(values, self.censor_right))
        upper = np.where(above, self.truncate_right, np.maximum(values, self.censor_left))
        window = (self.truncate_left, self.truncate_right) if self.is_truncated else ()
        return Sample(lower, upper, None, *window)


@dataclass(frozen=True)
class Sample:
    """Each row is a value in (lower, upper], or exactly `lower` where the two are equal.

    It stands for `count` observations, and was seen only because it fell in (entry, limit]. The last three are
    None where no row needs them. An end that says nothing, such as the end of the support, is infinite.
    """

    lower: Values
    upper: Values
    count: Values = None
    entry: Values = None
    limit: Values = None

    @property
    def size(self) -> float:
        return len(self.lower) if self.count is None else float(self.count.sum())

    @property
    def weights(self) -> Values:
        return _ones(len(self.lower)) if self.count is None else self.count

    @property
    def windows(self) -> tuple[Values, Values] | None:
        """Each row's entry and limit, if the sample is truncated."""
        if self.entry is None and self.limit is None:
            return None
        entry, limit = -np.inf if self.entry is None else self.entry, np.inf if self.limit is None else self.limit
        return np.broadcast_to(entry, self.lower.shape), np.broadcast_to(limit, self.lower.shape)

    def rows(self, chosen: Values) -> "Sample":
        columns = self.lower, self.upper, self.count, self.entry, self.limit
        return Sample(*[column[chosen] if np.ndim(column) else column for column in columns])

    def thinned(self, rows: int) -> "Sample":
        """About so many rows, evenly spaced at a step that no regular layout of the data is likely to share."""
        return self.rows((np.arange(rows) * _GOLDEN % 1 * len(self.lower)).astype(np.intp))

    def tally(self) -> dict[str, float]:
        """The number of observations of each kind."""
        masks = kinds(self.lower, self.upper)
        return {kind: float(self.weights[mask].sum()) for kind, mask in masks.items()}

    def groups(self) -> list[Group]:
        groups = list(_groups(self.lower, self.upper, self.count))
        if windows := self.windows:
            groups += _groups(*windows, self.count, sign=-1)
        return groups

    def scheme(self) -> Scheme | None:
        """The fixed thresholds that account for every row, if there are such."""
        entries, limits = map(np.unique, self.windows or (-np.inf, np.inf))
        exact = self.lower == self.upper
        above = ~exact & (self.upper >= limits[-1])
        below = ~exact & ~above & (self.lower <= entries[0])
        rights, lefts = np.unique(self.lower[above]), np.unique(self.upper[below])
        if max(map(len, (entries, limits, rights, lefts))) > 1 or not (exact | above | below).all():
            return None
        left, right = lefts.max(initial=-np.inf), rights.min(initial=np.inf)
        values = self.lower[exact]
        return Scheme(left, right, entries[0], limits[0]) if ((left < values) & (values <= right)).all() else None


def kinds(lower: Values, upper: Values) -> dict[str, Values]:
    """Which rows are of each kind. A row with two infinite ends says nothing, and is of none."""
    exact, has_lower, has_upper = lower == upper, lower > -np.inf, upper < np.inf
    between = (has_lower & has_upper) ^ exact
    return {"exact": exact, "above": has_lower > has_upper, "below": has_upper > has_lower, "between": between}


def _distinct(values: Values, weights: Values) -> tuple[Values, Values]:
    """The distinct values in increasing order, and the total weight of each. None means weights of 1."""
    if weights is None:
        values = np.sort(values)
    else:
        order = values.argsort()
        values, weights = values[order], weights[order]
    if values[0] == values[-1]:
        return values[:1], np.array([len(values) if weights is None else weights.sum()], dtype=float)
    is_new = values[1:] != values[:-1]
    if np.count_nonzero(is_new) == len(is_new):
        return values, weights
    starts = np.append(0, is_new.nonzero()[0] + 1)
    return values[starts], np.add.reduceat(_ones(len(values)) if weights is None else weights, starts)


def distinct_intervals(lower: Values, upper: Values, weights: Values) -> tuple[Values, Values, Values]:
    pairs = lower.astype(complex)  # Complex numbers sort by one part and then the other, as pairs should.
    pairs.imag = upper
    pairs, weights = _distinct(pairs, weights) if len(pairs) else (pairs, weights)
    return pairs.real, pairs.imag, weights


def _groups(lower: Values, upper: Values, count: Values, sign: int = 1) -> Iterator[Group]:
    for kind, mask in kinds(lower, upper).items():
        (chosen,) = mask.nonzero()
        if not len(chosen):
            continue
        values, weights = (upper if kind == "below" else lower).take(chosen), None if count is None else count[chosen]
        ends = None
        if kind == "between":
            values, ends, weights = distinct_intervals(values, upper[chosen], weights)
        elif kind != "exact":
            values, weights = _distinct(values, weights)
        yield from blocks(kind, values, weights, ends, sign)


def blocks(kind: str, values: Values, weights: Values, ends: Values = None, sign: int = 1) -> Iterator[Group]:
    """Rows of one kind, in groups of a size that is quick to sum."""
    for start in range(0, len(values), _BLOCK):
        size = min(_BLOCK, len(values) - start)
        block = slice(start, start + size) if size > 1 else start
        shares = _ones(size) if weights is None else weights[start : start + size]
        shares = shares if sign > 0 else -shares
        rows = weighted_rows(shares) if size > 1 else shared_row(shares[0])
        yield Group(kind, values[block], rows, None if ends is None else ends[block])
