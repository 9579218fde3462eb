"""A family of distributions as trees, and the programs compiled from them on first use.

The optimisers never see the parameters. They move in coordinates that range over the whole line: the
logarithm of a positive parameter, the logit of a bounded one. The data get the same map, to `y`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from numerics.algebra import (
    ONE,
    POSITIVE,
    ZERO,
    Tree,
    add,
    arguments,
    div,
    factors,
    log,
    mul,
    neg,
    stabilise,
    sub,
    subtrees,
    var,
    variables,
)
from numerics.compiler import Program, compile_trees
from numerics.derivatives import derivative, jet_trees
from numerics.fitting.jets import Jet, Point, jet_size
from numerics.fitting.sums import summed_jet
from numerics.primitives import Values
from numerics.saddle import about_saddle

_X = var("x")


@dataclass(frozen=True)
class Range:
    """The open interval of a parameter or of x. An end is None where there is no bound."""

    lower: Tree | None = None
    upper: Tree | None = None

    @property
    def is_bounded(self) -> bool:
        return bool(self.lower or self.upper)

    def from_line(self, y: Tree) -> Tree:
        if self.lower and self.upper:
            return ("add", self.lower, ("mul", ("add", self.upper, ("neg", self.lower)), ("expit", y)))
        if self.upper:
            return ("add", self.upper, ("neg", ("exp", neg(y))))
        return ("add", self.lower, ("exp", y)) if self.lower else y

    def to_line(self, x: Tree) -> Tree:
        above = [log(sub(x, stabilise(self.lower)))] if self.lower else []
        below = [neg(log(sub(stabilise(self.upper), x)))] if self.upper else []
        return add(*above, *below) if self.is_bounded else x


def _may_cancel(tree: Tree) -> bool:
    """Whether this is the logarithm of a sum that varies with x, and in which a term may be negative."""
    is_log_of_sum = tree[0] == "log1p" or (tree[0] == "log" and tree[1][0] == "add")
    if not is_log_of_sum or "x" not in variables(tree):
        return False
    terms = map(factors, tree[1][1:] if tree[1][0] == "add" else tree[1:])
    return any(sign < 0 or not all(base == _X or base[0] in POSITIVE for base in powers) for sign, powers in terms)


@dataclass(frozen=True, eq=False)
class Family:
    """`survival` is P(X > x) where it has a closed form. A parameter's range may use earlier parameters."""

    density: Tree
    survival: Tree | None
    support: Range
    discrete: bool
    parameters: dict[str, Range]
    known: tuple[str, ...]
    _programs: dict[tuple[str, str], Program] = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.density, self.survival, self.support, self.discrete, tuple(self.parameters.items()), self.known
        return _received, parts

    @cached_property
    def coordinates(self) -> list[str]:
        return [f"@{place}" for place in range(len(self.parameters))]

    @cached_property
    def bounded(self) -> list[bool]:
        return [extent.is_bounded for extent in self.parameters.values()]

    @cached_property
    def _on_lines(self) -> dict[str, Tree]:
        trees: dict[str, Tree] = {}
        for coordinate, (name, extent) in zip(self.coordinates, self.parameters.items(), strict=True):
            trees[name] = stabilise(extent.from_line(var(coordinate)), trees)
        return trees

    @cached_property
    def _lines(self) -> list[Tree]:
        """Each parameter's place on its line. That is its coordinate, unless it is the scale of a gamma kernel.

        Shape and scale grow ever more alike as the shape grows, so the logarithm of the mean stands in for the scale.
        """
        lines = [var(coordinate) for coordinate in self.coordinates]
        parts = {part[0]: part[-1] for part in subtrees(about_saddle(log(stabilise(self.density, self._on_lines))))}
        if "exp_excess" in parts:
            slopes = [derivative(parts["exp_excess"], coordinate) for coordinate in self.coordinates]
            scales = [k for k, line in enumerate(lines) if line not in subtrees(parts["gamma_peak"])]
            if len(scales) == 1 and all(slope[0] == "num" and slope != ZERO for slope in slopes):
                (k,) = scales
                others = add(*[mul(slopes[i], line) for i, line in enumerate(lines) if i != k])
                lines[k] = sub(lines[k], div(others, slopes[k]))
        return lines

    @cached_property
    def shear(self) -> Values:
        """The matrix that takes the coordinates to the parameters' places on their lines."""
        slopes = [derivative(line, coordinate) for line in self._lines for coordinate in self.coordinates]
        return np.reshape([slope[1] / slope[2] for slope in slopes], (len(self._lines),) * 2)

    @cached_property
    def unshear(self) -> Values:
        return np.linalg.inv(self.shear)

    @cached_property
    def _in_coordinates(self) -> dict[str, Tree]:
        lines = dict(zip(self.coordinates, self._lines, strict=True))
        return {name: stabilise(tree, lines) for name, tree in self._on_lines.items()}

    @cached_property
    def _line(self) -> Range:
        return Range() if self.discrete else self.support

    @property
    def y_is_x(self) -> bool:
        return not self._line.is_bounded

    @cached_property
    def logs(self) -> dict[str, Tree]:
        """The log-likelihood of one row of each kind that has a closed form. A "latent" row is a value of y."""
        x = stabilise(self._line.from_line(_X))
        logs = {
            "exact": log(stabilise(self.density, self._in_coordinates)),
            "latent": add(log(stabilise(self.density, {**self._in_coordinates, "x": x})), log(derivative(x, "x"))),
        }
        logs = {kind: about_saddle(tree) for kind, tree in logs.items()}
        if self.survival and not self.discrete:
            survival = stabilise(self.survival, self._in_coordinates)
            logs |= {"above": log(survival), "below": log(sub(ONE, survival))}
        return logs

    @cached_property
    def cancelling(self) -> set[str]:
        """The tails whose closed form may be a difference, and so have no digits left where it is small."""
        tails = self.logs.keys() & {"above", "below"}
        return {kind for kind in tails if any(map(_may_cancel, subtrees(self.logs[kind])))}

    @cached_property
    def has_kink(self) -> bool:
        """Whether the log-density has a corner in a parameter, as the Laplace has in its location."""

        def is_kinked(tree: Tree) -> bool:
            if tree[0] == "abs":
                return "x" in variables(tree) and not variables(tree).isdisjoint(self.coordinates)
            is_power_of_abs = tree[0] in ("pow", "log") and tree[1][0] == "abs"
            return not is_power_of_abs and any(map(is_kinked, arguments(tree)))

        return is_kinked(self.logs["exact"])

    def _program(self, trees: Sequence[Tree], *data: str) -> Program:
        return Program(trees, [*self.coordinates, *self.known, *data])

    def summed(self, kind: str) -> Program:
        """The jet of the log-likelihood of many rows of one kind: see `summed_jet`."""
        if ("summed", kind) not in self._programs:
            self._programs["summed", kind] = summed_jet(self.logs[kind], self.coordinates, self.known)
        return self._programs["summed", kind]

    def row_jet(self, kind: str) -> Program:
        if ("row", kind) not in self._programs:
            self._programs["row", kind] = self._program(jet_trees(self.logs[kind], self.coordinates), "x")
        return self._programs["row", kind]

    @cached_property
    def slope_in_x(self) -> Program:
        return self._program([derivative(self.logs["exact"], "x")], "x")

    @cached_property
    def log_density_of_y(self) -> Program:
        return self._program([self.logs["latent"]], "x")

    @cached_property
    def x_to_y(self) -> Program:
        return Program([self._line.to_line(_X)], [*self.known, "x"])

    @cached_property
    def y_to_x(self) -> Program:
        return Program([stabilise(self._line.from_line(_X))], [*self.known, "x"])

    @cached_property
    def parameter_jets(self) -> Program:
        return self._program(
            [entry for tree in self._in_coordinates.values() for entry in jet_trees(tree, self.coordinates)]
        )

    @cached_property
    def from_lines(self) -> Program:
        return self._program(list(self._on_lines.values()))

    @cached_property
    def to_lines(self) -> Program:
        trees = [extent.to_line(var(name)) for name, extent in self.parameters.items()]
        return Program(trees, [*self.parameters, *self.known])


@lru_cache(maxsize=32)
def _received(
    density: Tree,
    survival: Tree | None,
    support: Range,
    discrete: bool,
    parameters: tuple[tuple[str, Range], ...],
    known: tuple[str, ...],
) -> Family:
    """A worker compiles a family once, however many chunks bring it."""
    return Family(density, survival, support, discrete, dict(parameters), known)


class Law:
    """A family with values for its known constants. The support is (lower, upper], as a row's bounds are."""

    def __init__(self, family: Family, known: Sequence[float]) -> None:
        self.family, self.known = family, tuple(map(np.float64, known))
        self.size = len(family.parameters)
        self.lower, self.upper = (
            compile_trees([end], family.known)(*known)[0] if end else infinity
            for end, infinity in ((family.support.lower, -np.inf), (family.support.upper, np.inf))
        )

    def to_y(self, x: Values) -> Values:
        return self.family.x_to_y(*self.known, x)[0]

    def to_x(self, y: Values) -> Values:
        return self.family.y_to_x(*self.known, y)[0]

    def log_density(self, point: Point, y: Values) -> Values:
        """The log-density of y. Where overflow makes it no number, far out in a tail, there is no mass."""
        values = self.family.log_density_of_y(*point, *self.known, y)[0]
        return np.where(values < np.inf, values, np.full(y.shape, -np.inf))

    def jets(self, kind: str, point: Point, values: Values) -> Jet:
        """The jet of a row of one kind at each of `values`, whose shape it has after the first axis."""
        jets = np.empty((jet_size(self.size), *values.shape))
        for place, entry in enumerate(self.family.row_jet(kind)(*point, *self.known, values)):
            jets[place] = entry
        return jets

    def parameter_jets(self, point: Point) -> Values:
        """Each parameter's jet in the coordinates, one a row."""
        entries = self.family.parameter_jets(*point, *self.known)
        shape = point[0].shape if self.size else ()
        stacked = np.array([np.broadcast_to(entry, shape) for entry in entries] if shape else entries)
        return stacked.reshape(self.size, jet_size(self.size), *shape)

    def parameters(self, point: Point) -> Values:
        return self.parameter_jets(point)[:, 0]

    def point(self, parameters: Sequence[float]) -> Point:
        return list(self.family.unshear @ self.family.to_lines(*map(np.float64, parameters), *self.known))
