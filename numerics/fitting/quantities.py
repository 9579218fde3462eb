"""Functions of the parameters that one may want an interval for, or may constrain."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from scipy import special

from numerics.algebra import Tree, stabilise, variables
from numerics.compiler import Program
from numerics.derivatives import jet_trees
from numerics.fitting.family import Law
from numerics.fitting.jets import Jet, Objective, Point, compose, jet_size, outer, pack, unpack
from numerics.fitting.quantiles import quantiles
from numerics.fitting.regions import interval_jet
from numerics.primitives import Values


def _level(function: Objective, point: Point) -> Objective:
    offset = np.zeros(jet_size(len(point)))
    offset[0] = function(point)[0]
    return lambda other: function(other) - offset


class Quantity(ABC):
    @abstractmethod
    def jet(self, point: Point) -> Jet:
        """The quantity's jet in the coordinates."""

    def level_through(self, point: Point) -> Objective:
        """A function that vanishes where the quantity is what it is at `point`, and is easy to solve."""
        return _level(self.jet, point)


class Parameter(Quantity):
    def __init__(self, law: Law, place: int) -> None:
        self.law, self.place = law, place

    def jet(self, point: Point) -> Jet:
        return self.law.parameter_jets(point)[self.place]

    def level_through(self, point: Point) -> Objective:
        family = self.law.family
        extent = list(family.parameters.values())[self.place]
        if any(end and variables(end) & family.parameters.keys() for end in (extent.lower, extent.upper)):
            return super().level_through(point)
        slopes = family.shear[self.place]
        return _level(lambda other: pack(slopes @ other, slopes, np.zeros(family.shear.shape)), point)


class Tail(Quantity):
    """The probability above `end`, or up to it."""

    def __init__(self, law: Law, end: float, above: bool) -> None:
        self.law, self.end, self.above = law, end, above

    def log_jet(self, point: Point) -> Jet:
        return interval_jet(self.law, point, *((self.end, np.inf) if self.above else (-np.inf, self.end)))

    def jet(self, point: Point) -> Jet:
        logs = self.log_jet(point)
        return compose([np.exp(logs[0])] * 3, [logs]) if logs[0] > -np.inf else np.zeros(len(logs))

    def level_through(self, point: Point) -> Objective:
        smaller = Tail(self.law, self.end, self.above == (self.log_jet(point)[0] < np.log(0.5)))
        return _level(smaller.log_jet, point)


class Quantile(Quantity):
    def __init__(self, law: Law, probability: float) -> None:
        self.law, self.probability = law, probability

    def _tail(self, point: Point) -> Tail:
        (y,) = quantiles(self.law, point, special.ndtri([self.probability]))
        return Tail(self.law, self.law.to_x(y), self.probability > 0.5)

    def jet(self, point: Point) -> Jet:
        """By differentiating twice the identity that the tail beyond the quantile is constant."""
        law = self.law
        try:
            tail = self._tail(point)
        except FloatingPointError:
            return np.full(jet_size(law.size), np.nan)
        log_tail, slopes, curvatures = unpack(tail.log_jet(point))
        log_density, score, _ = unpack(law.jets("exact", point, tail.end))
        ratio = np.exp(log_tail - log_density) * (1 if tail.above else -1)
        gradient = ratio * slopes
        (slope_in_x,) = law.family.slope_in_x(*point, *law.known, tail.end)
        hessian = ratio * (curvatures + outer(slopes, slopes)) - outer(score + slope_in_x * gradient, gradient)
        return pack(tail.end, gradient, hessian - outer(gradient, score))

    def level_through(self, point: Point) -> Objective:
        return _level(self._tail(point).log_jet, point)


class Formula(Quantity):
    """A tree in the law's known constants and in other quantities, each under its name."""

    def __init__(self, law: Law, tree: Tree, parts: Mapping[str, Quantity]) -> None:
        self.law, self.parts = law, list(parts.values())
        self._program = Program(jet_trees(stabilise(tree), list(parts)), [*parts, *law.family.known])

    def jet(self, point: Point) -> Jet:
        inner = [part.jet(point) for part in self.parts]
        return compose(self._program(*[jet[0] for jet in inner], *self.law.known), inner)


def standard_errors(gradients: Values, covariance: Values) -> Values:
    """The delta method, with a column of `gradients` for each quantity. No square of a huge size is formed."""
    sizes = np.abs(gradients).max(axis=0, initial=1e-300)
    unit = gradients / sizes
    return sizes * np.sqrt(np.maximum(np.einsum("iq...,ij...,jq...->q...", unit, covariance, unit), 0))
