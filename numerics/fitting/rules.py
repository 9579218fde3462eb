"""Rules for expectations under a law: a quick one, and a thorough one that can tell when an integral diverges."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from numerics.fitting.family import Law
from numerics.fitting.jets import Jet, Point
from numerics.fitting.quadrature import Nodes, merged_jets, nodes
from numerics.fitting.regions import interval_jets
from numerics.primitives import Values

# A score may jump or have a cusp at a corner of the density, so cuts close in on it from both sides.
_AROUND_CORNER = np.r_[0, 4.0 ** -np.arange(-4, 22), -(4.0 ** -np.arange(-4, 22))]
_ON_CORNER = 2e-12
_REMOTE_MASS = 1e-38
_NODES_A_PIECE = 24
_REMOTE_SHARE = 1e-10

Integrand = Callable[[Values], Values]


def settled(values: Values, mass: Values, remote: Values) -> Values:
    """The integral, or not a number where the remote nodes still count, as they do when it diverges."""
    sizes = np.abs(values) * mass
    return np.where(sizes[..., remote].sum(axis=-1) > _REMOTE_SHARE * sizes.sum(axis=-1), np.nan, values @ mass)


class Rule:
    """Resolves the density alone, and uses its closed tails."""

    def sampled(
        self, law: Law, point: Point, integrand: Integrand, lower: Values, upper: Values
    ) -> tuple[Nodes, Values, Values]:
        """Nodes for each (lower, upper], the integrand's table at their y, and which lie where the rule gives out."""
        found = nodes(law, point, lower, upper)
        return _usable(found, integrand(found.y), np.zeros(len(found.y), dtype=bool), droppable=True)

    def regions(self, law: Law, point: Point, lower: Values, upper: Values) -> Jet:
        """The jets of log P(lower < X <= upper), one a column."""
        return interval_jets(law, point, lower, upper)


@dataclass(frozen=True)
class ThoroughRule(Rule):
    """Resolves the tails too. The density is not smooth at its `corners`, and rounding swamps it beyond `reach`."""

    corners: Callable[[Law, Point], list[Values]]
    reach: float

    def _within(self, law: Law, point: Point, lower: float, upper: float) -> tuple[Values, Values, Values]:
        corners = np.array(self.corners(law, point))[:, None]
        scales, upper = np.maximum(1, np.abs(corners)), min(upper, self.reach)

        def cut_at(cuts: Values) -> tuple[Values, Values]:
            inside = cuts[(cuts > max(lower, law.lower)) & (cuts < min(upper, law.upper))]
            edges = np.r_[lower, np.unique(inside), upper]
            return nodes(law, point, edges[:-1], edges[1:])[1:]

        around = (corners + scales * _AROUND_CORNER).ravel()
        y, log_mass = cut_at(around)
        if not law.family.discrete:
            # Each piece is resolved relative to its own mass, so the tails, where scores are large, are too.
            felt = np.sort(y[log_mass > log_mass.max(initial=-np.inf) - 55])
            y, log_mass = cut_at(np.r_[around, law.to_x(np.r_[felt[::_NODES_A_PIECE], felt[-1:]])])
        remote = (log_mass < np.log(_REMOTE_MASS) + np.logaddexp.reduce(log_mass)) | (y > self.reach / 10)
        return y, log_mass, remote | (np.abs(law.to_x(y) - corners) < _ON_CORNER * scales).any(axis=0)

    def sampled(
        self, law: Law, point: Point, integrand: Integrand, lower: Values, upper: Values
    ) -> tuple[Nodes, Values, Values]:
        parts = [self._within(law, point, *ends) for ends in zip(lower, upper, strict=True)]
        row = np.arange(len(parts)).repeat([len(y) for y, *_ in parts])
        y, log_mass, remote = map(np.concatenate, zip(*parts, strict=True))
        return _usable(Nodes(row, y, log_mass), integrand(y), remote, droppable=remote)

    def regions(self, law: Law, point: Point, lower: Values, upper: Values) -> Jet:
        found, jets, _ = self.sampled(law, point, lambda y: law.jets("latent", point, y), lower, upper)
        return merged_jets(found.row, found.log_mass, jets, len(lower))


def _usable(found: Nodes, table: Values, remote: Values, droppable: Values) -> tuple[Nodes, Values, Values]:
    """Without the droppable nodes at which the table has no value."""
    kept = np.isfinite(table).all(axis=0) | np.logical_not(droppable)
    return Nodes(*(column[kept] for column in found)), table[:, kept], remote[kept]
