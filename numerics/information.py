"""Expectations, Fisher information and first-order bias by quadrature, under censoring and truncation."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from numerics.algebra import Tree, log, stabilise, var
from numerics.compiler import Program
from numerics.derivatives import jet_trees
from numerics.fitting.family import Family, Law, Range
from numerics.fitting.jets import outer, pack, unpack
from numerics.fitting.quadrature import nodes
from numerics.primitives import Values

# A score may jump or have a cusp at a corner of the density, so cuts close in on it from both sides.
_AROUND_CORNER = np.r_[0, 4.0 ** -np.arange(-4, 22), -(4.0 ** -np.arange(-4, 22))]
_ON_CORNER = 2e-12
_REMOTE_MASS = 1e-38
_NODES_A_PIECE = 24
_REMOTE_SHARE = 1e-10
_FIRST_DIFFERENCE = {-2: 1 / 12, -1: -2 / 3, 1: 2 / 3, 2: -1 / 12}


class Window(NamedTuple):
    """What is recorded lies in (start, stop]; of that, (lower, upper] is seen exactly and the rest is censored."""

    start: float
    lower: float
    upper: float
    stop: float


class Outcomes(NamedTuple):
    """What one observation may be, one outcome a column. The `remote` ones lie where the rule gives out."""

    mass: Values
    score: Values
    hessian: Values
    remote: Values

    def merged(self) -> "Outcomes":
        """The one outcome that says only that one of these occurred: Louis's formula."""
        share = self.mass / self.mass.sum()
        score = (self.score @ share)[:, None]
        hessian = (self.hessian + outer(self.score - score, self.score - score)) @ share
        return Outcomes(self.mass.sum(keepdims=True), score, hessian[..., None], np.array([False]))

    def mean(self, values: Values) -> Values:
        return _settled(values, self.mass, self.remote)


def _settled(values: Values, mass: Values, remote: Values) -> Values:
    """The integral, or not a number where the remote nodes still count, as they do when it diverges."""
    sizes = np.abs(values) * mass
    return np.where(sizes[..., remote].sum(axis=-1) > _REMOTE_SHARE * sizes.sum(axis=-1), np.nan, values @ mass)


class Density:
    """A density in `x` and `names`, whose first `size` are the parameters. `values` are given in that order.

    `corners` maps values to the points at which the density is not smooth. Beyond `reach`, rounding swamps it.
    """

    def __init__(
        self,
        tree: Tree,
        support: Range,
        discrete: bool,
        names: Sequence[str],
        size: int,
        corners: Callable[..., list[Values]],
        reach: float = np.inf,
    ) -> None:
        self.family = Family(tree, None, support, discrete, {}, tuple(names))
        self.names, self.size, self.corners, self.reach = list(names), size, corners, reach
        self._in_y = {"x": stabilise((Range() if discrete else support).from_line(var("@y")))}

    def program(self, trees: Sequence[Tree]) -> Program:
        """Functions of x, compiled for `integrals`."""
        return Program([stabilise(tree, self._in_y) for tree in trees], [*self.names, "@y"])

    @cached_property
    def _jet(self) -> Program:
        log_density = log(stabilise(self.family.density, self._in_y))
        return Program(jet_trees(log_density, self.names[: self.size]), [*self.names, "@y"])

    @cached_property
    def _row_jet(self) -> Program:
        """At a fixed x, which is not a fixed y if the support moves with a parameter."""
        return Program(jet_trees(log(stabilise(self.family.density)), self.names[: self.size]), [*self.names, "x"])

    def _sampled(self, program: Program, values: Values, lower: float, upper: float) -> tuple[Values, ...]:
        """For each node of a rule: its mass, the program's values there, and whether it is remote."""
        law, corners = Law(self.family, values), np.array(self.corners(*values))[:, None]
        scales, upper = np.maximum(1, np.abs(corners)), min(upper, self.reach)

        def rule(cuts: Values) -> tuple[Values, Values]:
            inside = cuts[(cuts > max(lower, law.lower)) & (cuts < min(upper, law.upper))]
            edges = np.r_[lower, np.unique(inside), upper]
            return nodes(law, [], edges[:-1], edges[1:])[1:]

        around = (corners + scales * _AROUND_CORNER).ravel()
        y, log_mass = rule(around)
        if not self.family.discrete:
            # Each piece is resolved relative to its own mass, so the tails, where scores are large, are too.
            felt = np.sort(y[log_mass > log_mass.max(initial=-np.inf) - 55])
            y, log_mass = rule(np.r_[around, law.to_x(np.r_[felt[::_NODES_A_PIECE], felt[-1:]])])
        mass, table = np.exp(log_mass), np.array([np.broadcast_to(entry, y.shape) for entry in program(*values, y)])
        remote = (mass < _REMOTE_MASS * mass.sum()) | (np.abs(law.to_x(y) - corners) < _ON_CORNER * scales).any(axis=0)
        remote |= y > self.reach / 10
        kept = np.isfinite(table).all(axis=0) | ~remote
        return mass[kept], table[:, kept], remote[kept]

    @np.errstate(all="ignore")
    def integrals(self, program: Program, values: Values, lower: float, upper: float) -> Values:
        """The integral of each function times the density over (lower, upper]."""
        mass, table, remote = self._sampled(program, values, lower, upper)
        return _settled(table, mass, remote)

    def _within(self, values: Values, lower: float, upper: float) -> Outcomes:
        mass, jets, remote = self._sampled(self._jet, values, lower, upper)
        _, score, hessian = unpack(jets)
        return Outcomes(mass, score, hessian, remote)

    def _outcomes(self, values: Values, window: Window, counts_only: bool = False) -> Outcomes:
        parts = []
        for place, (lower, upper) in enumerate(pairwise(window)):
            if lower < upper:
                part = self._within(values, lower, upper)
                parts.append(part.merged() if (place != 1 or counts_only) and part.mass.sum() else part)
        recorded = Outcomes(*(np.concatenate(columns, axis=-1) for columns in zip(*parts, strict=True)))
        if window.start == -np.inf and window.stop == np.inf:
            return recorded
        whole = recorded.merged()
        score, hessian = recorded.score - whole.score, recorded.hessian - whole.hessian
        score[np.abs(score) < 1e-13 * np.abs(whole.score)] = 0  # what is left of a constant score is rounding
        return Outcomes(recorded.mass / whole.mass, score, hessian, recorded.remote)

    @np.errstate(all="ignore")
    def sample_jet(self, values: Values, window: Window, data: Values, censored: Sequence[int]) -> tuple[Values, ...]:
        """The log-likelihood, score and Hessian of exact data, with so many more censored on the left and right."""
        rows = self._row_jet(*values, data)
        total = np.array([np.broadcast_to(entry, data.shape).sum() for entry in rows])
        spans = [(window.start, window.lower), (window.upper, window.stop), (window.start, window.stop)]
        for count, span in zip([*censored, -len(data) - sum(censored)], spans, strict=True):
            if count and span != (-np.inf, np.inf):
                mass, score, hessian, _ = self._within(values, *span).merged()
                total += count * pack(np.log(mass), score, hessian)[:, 0]
        return unpack(total)

    @np.errstate(all="ignore")
    def information(self, values: Values, window: Window, counts_only: bool = False) -> Values:
        """The information in one observation, or with `counts_only` in the mere fact that it is censored or not."""
        outcomes = self._outcomes(values, window, counts_only)
        return outcomes.mean(outer(outcomes.score, outcomes.score))

    @np.errstate(all="ignore")
    def bias(self, values: Values, window: Window, has_kink: bool) -> Values:
        """n times the first-order bias. At a kink the Hessian has a spike, and the information's slopes replace it."""
        outcomes = self._outcomes(values, window)
        squares = outer(outcomes.score, outcomes.score)
        information = outcomes.mean(squares)
        if has_kink:
            slopes = self._slopes(values, window, information)
            moments = slopes.transpose(1, 0, 2) + (outcomes.mean(outcomes.score[:, None, None] * squares) - slopes) / 2
        else:
            moments = outcomes.mean(outcomes.score[:, None, None] * (squares + outcomes.hessian))
        covariance = inverse(information)
        return -covariance @ np.einsum("rtu,tu", moments, covariance) / 2

    def _slopes(self, values: Values, window: Window, information: Values) -> Values:
        slopes = []
        for place, step in enumerate(1e-3 / np.sqrt(information.diagonal())):
            move = step * np.eye(len(values))[place]
            terms = [weight * self.information(values + k * move, window) for k, weight in _FIRST_DIFFERENCE.items()]
            slopes.append(sum(terms) / step)
        return np.array(slopes)


def _scaled(information: Values) -> tuple[Values, Values]:
    """The matrix with a unit diagonal, and the scale of each parameter."""
    scale = np.sqrt(np.where(information.diagonal() > 0, information.diagonal(), 1))
    return information / np.outer(scale, scale), scale


def inverse(information: Values) -> Values:
    """Not a number if the information is singular or has no value."""
    if not np.isfinite(information).all() or flat_direction(information) is not None:
        return np.full_like(information, np.nan)
    correlation, scale = _scaled(information)
    return np.linalg.inv(correlation) / np.outer(scale, scale)


def flat_direction(information: Values) -> Values | None:
    """A direction in which the parameters can move unnoticed, if there is one."""
    correlation, scale = _scaled(information)
    sizes, directions = np.linalg.eigh(correlation)
    if sizes[0] > 1e-12:
        return None
    direction = np.where(np.abs(directions[:, 0]) > 1e-6, directions[:, 0], 0) / scale
    return direction / direction[direction.nonzero()[0][0]]


def largest_missing_fraction(observed: Values, complete: Values) -> float:
    """EM's rate of convergence in large samples: the largest share of information that is missing."""
    return float(1 - np.linalg.eigvals(inverse(complete) @ observed).real.min())
