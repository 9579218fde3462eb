"""Integrate or sum a density over many intervals at once, in log space, at any scale.

Panels carry nested Clenshaw-Curtis rules. Their nodes include the ends, so the panel that holds the peak of a
unimodal density always holds its highest node and is refined, however narrow or remote the peak is.
"""

from typing import NamedTuple

import numpy as np

from numerics.fitting.family import Law
from numerics.fitting.jets import Jet, Point, outer, pack, unpack
from numerics.primitives import Values

_TOLERANCE = 1e-10
_NEGLIGIBLE = 1e-24
_OVERFLOWING_SHARE = 1e-12
_MAX_PANELS = 800  # For each interval. Only rounding noise in the density, which never resolves, takes so many.
_FIRST_EDGES = np.array([-1e300, -1e30, -1e6, -700, -32, -8, -2, 0, 2, 8, 32, 700, 1e6, 1e30, 1e300])
_CUTS = np.linspace(0, 1, 5)
THIN = 1e-4
_DIRECT_TERMS = 256
_SMOOTH = 16  # Where a panel this wide resolves the masses, their sum is their integral.
_ROWS_AT_ONCE = 2000


def _clenshaw_curtis(order: int) -> tuple[Values, Values]:
    """Nodes and weights on [0, 1]."""
    nodes = -np.cos(np.pi * np.arange(order + 1) / order)
    integrals = [0 if k % 2 else 1 / (1 - k * k) for k in range(order + 1)]
    return (nodes + 1) / 2, np.linalg.solve(np.polynomial.chebyshev.chebvander(nodes, order).T, integrals)


_NODES, _WEIGHTS = _clenshaw_curtis(32)
_ERROR_WEIGHTS = _WEIGHTS.copy()
_ERROR_WEIGHTS[::2] -= _clenshaw_curtis(16)[1]


class Nodes(NamedTuple):
    """Points `y` with their interval's number and the logarithm of the probability that each stands for."""

    row: Values
    y: Values
    log_mass: Values


def at_rows(point: Point, row: Values) -> Point:
    return [value[row] if np.ndim(value) else value for value in point]


def _log_totals(row: Values, logs: Values, rows: int) -> Values:
    peak = np.full(rows, -1e308)
    np.maximum.at(peak, row, logs)
    return peak + np.log(np.bincount(row, np.exp(logs - peak[row]), rows))


def _nonempty(row: Values, edges: Values) -> tuple[Values, Values, Values]:
    kept = edges[:, 1:] > edges[:, :-1]
    return row[kept.nonzero()[0]], edges[:, :-1][kept], edges[:, 1:][kept]


def _places(start: Values, end: Values) -> Values:
    """Each panel's nodes. The last is set apart, since rounding would misplace it in a panel of vast width."""
    places = start[:, None] + (end - start)[:, None] * _NODES
    places[:, -1] = end
    return places


def _cut(start: Values, end: Values) -> Values:
    """Edges at equal steps, or at equal ratios in a panel that spans orders of magnitude."""
    start, end = start[:, None], end[:, None]
    low, high = np.arcsinh(start), np.arcsinh(end)
    edges = np.where(high - low > 1, np.sinh(low + (high - low) * _CUTS), start + (end - start) * _CUTS)
    edges[:, :1], edges[:, -1:] = start, end
    return edges


def _panels(law: Law, point: Point, lower: Values, upper: Values) -> tuple[Values, Values, Values]:
    """Panels that resolve the density between ends given in y: their interval's number, start and end."""
    rows = len(lower)
    row, start, end = _nonempty(np.arange(rows), np.clip(_FIRST_EDGES, lower[:, None], upper[:, None]))
    table = np.empty((6, 0))
    while True:
        places = _places(start, end)
        logs = law.log_density(at_rows(point, row[:, None]), places)
        peak = logs.max(axis=1, initial=-1e308)
        heights, scale = np.exp(logs - peak[:, None]), peak + np.log(end - start)
        measured = [scale + np.log(np.abs(heights @ weights)) for weights in (_WEIGHTS, _ERROR_WEIGHTS)]
        # Rounding the nodes leaves this much error, however often the panel is cut.
        noise = peak + np.log(2e-16 * np.abs(places[np.arange(len(row)), logs.argmax(axis=1)]))
        table = np.concatenate([table, [row, start, end, *measured, noise]], axis=1)
        row, (start, end, log_mass, log_error, noise) = table[0].astype(int), table[1:]
        total = _log_totals(row, log_mass, rows)[row]
        rough = log_error > np.maximum(total + np.log(_TOLERANCE + 1e-15 * np.abs(total)), noise)
        rough &= (np.bincount(row)[row] < _MAX_PANELS) & (end - start > 1e-14 * np.abs(end))
        if not rough.any():
            kept = log_mass - total > np.log(_NEGLIGIBLE)
            return row[kept], start[kept], end[kept]
        table = table[:, ~rough]
        row, start, end = _nonempty(row[rough], _cut(start[rough], end[rough]))


def _panel_nodes(row: Values, start: Values, end: Values) -> tuple[Values, Values, Values]:
    return row.repeat(len(_NODES)), _places(start, end).ravel(), np.outer(end - start, _WEIGHTS).ravel()


def _integration_nodes(law: Law, point: Point, lower: Values, upper: Values) -> tuple[Values, Values, Values]:
    return _panel_nodes(*_panels(law, point, lower, upper))


def log_masses(law: Law, point: Point, edges: Values) -> Values:
    """The log-probability between each value of y and the next, for a continuous law."""
    row, y, weight = _integration_nodes(law, point, edges[:-1], edges[1:])
    return _log_totals(row, law.log_density(point, y) + np.log(weight), len(edges) - 1)


def _summation_nodes(law: Law, point: Point, lower: Values, upper: Values, splits: int = 3) -> tuple[Values, ...]:
    """The integers in (lower, upper]. The middle of a long run is integrated, by Euler and Maclaurin's formula.

    That fails at a sharp peak or a corner, so a run is split where its panels are narrow.
    """
    first, last = np.floor(lower) + 1, np.floor(upper)
    long, margin = last - first > 2 * _DIRECT_TERMS, _DIRECT_TERMS - 0.5
    owner, start, stop = _panels(law, point, first + margin, np.where(long, last - margin, first + margin))
    if splits and (narrow := (stop - start < _SMOOTH).nonzero()[0]).size:
        narrow = narrow[np.argsort((stop - start)[narrow])]
        split, narrowest = np.unique(owner[narrow], return_index=True)
        cuts, run = np.floor(start[narrow[narrowest]]), np.append(np.arange(len(lower)), split)
        lower, upper = np.append(lower, cuts), upper[run]
        upper[split] = cuts
        row, *rest = _summation_nodes(law, at_rows(point, run), lower, upper, splits - 1)
        return run[row], *rest
    offsets = np.arange(2 * _DIRECT_TERMS + 1)
    row, offset = ((offsets <= (last - first)[:, None]) & ~long[:, None]).nonzero()
    parts = [(row, first[row] + offset, np.ones(len(row)))]
    weights = np.r_[np.ones(_DIRECT_TERMS - 1), 23 / 24, 1 / 24]
    for end, direction in (first, 1), (last, -1):
        (row,) = (long & np.isfinite(end)).nonzero()
        terms = end[row, None] + direction * offsets[: len(weights)]
        parts.append((row.repeat(len(weights)), terms.ravel(), np.tile(weights, len(row))))
    parts.append(_panel_nodes(owner, start, stop))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def widths_in_y(law: Law, lower: Values, upper: Values) -> Values:
    """For a support with an end, to full precision however thin the intervals are."""
    return np.log1p((upper - lower) / (lower - law.lower)) + np.log1p((upper - lower) / (law.upper - upper))


def nodes(law: Law, point: Point, lower: Values, upper: Values) -> Nodes:
    """A rule for expectations over each (lower, upper]. A coordinate may be an array, one value an interval."""
    rule = _summation_nodes if law.family.discrete else _integration_nodes
    start, end = law.to_y(np.maximum(lower, law.lower)), law.to_y(np.minimum(upper, law.upper))
    stretch = np.ones(len(lower))
    if not law.family.y_is_x and (thin := (lower < upper) & (end - start < THIN)).any():
        # Rounding its ends to y spoils a thin interval's width, so that comes from x.
        end[thin] = np.maximum(end, np.nextafter(start, np.inf))[thin]
        stretch[thin] = (widths_in_y(law, lower, upper) / (end - start))[thin]
    row, y, weight = rule(law, point, start, end)
    log_mass = law.log_density(at_rows(point, row), y) + np.log(weight * stretch[row])
    kept = log_mass - _log_totals(row, log_mass, len(lower))[row] > np.log(_NEGLIGIBLE)
    return Nodes(row[kept], y[kept], log_mass[kept])


def integrated_jets(law: Law, point: Point, lower: Values, upper: Values) -> Jet:
    """The jet of log P(lower < X <= upper), for each interval."""
    rows = len(lower)
    if rows > _ROWS_AT_ONCE:
        blocks = np.array_split(np.arange(rows), -(-rows // _ROWS_AT_ONCE))
        return np.hstack([integrated_jets(law, at_rows(point, part), lower[part], upper[part]) for part in blocks])
    row, y, log_mass = nodes(law, point, lower, upper)
    return merged_jets(row, log_mass, law.jets("latent", at_rows(point, row), y), rows)


def merged_jets(row: Values, log_mass: Values, jets: Jet, rows: int) -> Jet:
    """For each row, the jet of the event that one of its outcomes occurs: the mean score, and Louis's formula."""
    if not len(row):
        return np.full((len(jets), rows), -np.inf)
    total = _log_totals(row, log_mass, rows)
    share = np.exp(log_mass - total[row])
    share /= np.bincount(row, share)[row]

    def mean(values: Values) -> Values:
        sums = [np.bincount(row, share * entry, rows) for entry in values.reshape(-1, len(row))]
        return np.reshape(sums, (*values.shape[:-1], rows))

    if not np.isfinite(jets.sum()):  # Far out in a heavy tail the derivatives overflow where there is next to no mass.
        jets = np.where(share < _OVERFLOWING_SHARE, np.nan_to_num(jets, posinf=0, neginf=0), jets)
    _, scores, hessians = unpack(jets)
    score = mean(scores)
    deviations = scores - score[:, row]
    return pack(total, score, mean(hessians + outer(deviations, deviations)))
