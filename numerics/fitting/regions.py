"""The jet of the log-likelihood of each single row, by closed forms where they serve and else by quadrature."""

import numpy as np

from numerics.fitting.family import Law
from numerics.fitting.jets import Jet, Point, jet_size, log_sum
from numerics.fitting.quadrature import THIN, at_rows, integrated_jets, widths_in_y
from numerics.primitives import Values

# An interval with less than this share of its tail would lose five digits or more to a subtraction.
_NARROW = 1e-5


def interval_jets(law: Law, point: Point, lower: Values, upper: Values) -> Jet:
    """The jets of log P(lower < X <= upper), one a column. A coordinate may have one value an interval."""
    if "above" not in law.family.logs:
        return _jets_by_quadrature(law, point, lower, upper)

    def tail(kind: str, end: Values) -> Jet:
        jets = law.jets(kind, point, end)
        everything, nothing = (end <= law.lower, end >= law.upper)[:: 1 if kind == "above" else -1]
        jets[:, everything] = 0
        jets[0, nothing] = -np.inf
        return jets

    if "above" not in law.family.cancelling and (upper == np.inf).all():
        return tail("above", lower)
    above, below = tail("above", lower), tail("below", upper)
    in_upper_tail = above[0] < below[0]
    whole = np.where(in_upper_tail, above, below)
    jets = log_sum(whole, np.where(in_upper_tail, tail("above", upper), tail("below", lower)), subtract=True)
    if law.family.cancelling:
        is_narrow = ~(jets[0] > np.log(_NARROW))
    else:
        is_narrow = ~(jets[0] - whole[0] > np.log(_NARROW)) & np.isfinite(whole[0])
    if not law.family.y_is_x:
        is_narrow |= widths_in_y(law, lower, upper) < THIN
    (narrow,) = is_narrow.nonzero()
    if narrow.size:
        jets[:, narrow] = integrated_jets(law, at_rows(point, narrow), lower[narrow], upper[narrow])
    return jets


def interval_jet(law: Law, point: Point, lower: float, upper: float) -> Jet:
    return interval_jets(law, point, np.array([lower]), np.array([upper]))[:, 0]


def _nested_tail_jets(law: Law, point: Point, ends: Values, above: bool) -> Jet:
    """The jets of the tails beyond increasing `ends`. Each gap is integrated once and the gaps are accumulated."""
    edges = np.append(ends, np.inf) if above else np.append(-np.inf, ends)
    order = slice(None, None, 1 if above else -1)
    jets = integrated_jets(law, point, edges[:-1], edges[1:])[:, order]
    reach = 1
    while reach < len(ends):
        near, far = jets[:, :-reach], jets[:, reach:]
        is_larger = near[0] > far[0]
        jets[:, :-reach] = log_sum(np.where(is_larger, near, far), np.where(is_larger, far, near))
        reach *= 2
    return jets[:, order]


def _jets_by_quadrature(law: Law, point: Point, lower: Values, upper: Values) -> Jet:
    if len(lower) == 1 or any(map(np.ndim, point)):
        return integrated_jets(law, point, lower, upper)
    jets = np.empty((jet_size(law.size), len(lower)))
    above, below, between = sides(lower, upper)
    for rows, ends in (above, lower), (below, upper):
        if rows.any():
            distinct, places = np.unique(ends[rows], return_inverse=True)
            jets[:, rows] = _nested_tail_jets(law, point, distinct, above=rows is above)[:, places]
    if between.any():
        jets[:, between] = integrated_jets(law, point, lower[between], upper[between])
    return jets


def sides(lower: Values, upper: Values) -> tuple[Values, Values, Values]:
    """Which intervals are upper tails, which lower tails, and which neither."""
    above = upper == np.inf
    below = (lower == -np.inf) & ~above
    return above, below, ~(above | below)


def row_jets(law: Law, point: Point, lower: Values, upper: Values) -> Jet:
    """As `interval_jets`, but a row whose ends are equal is an exact value."""
    jets = np.empty((jet_size(law.size), len(lower)))
    exact = lower == upper
    jets[:, exact] = law.jets("exact", point, lower[exact])
    jets[:, ~exact] = interval_jets(law, point, lower[~exact], upper[~exact])
    return jets
