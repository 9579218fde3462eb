"""A jet is a flat sequence: a value, its gradient, then its Hessian's lower triangle row by row.

Each entry is a float, or an array with one entry for each row of data or each replicate.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from numerics.primitives import Values

Jet = Values
Point = Sequence[Values]
Objective = Callable[[Point], Jet]


def jet_size(parameters: int) -> int:
    return (parameters + 1) * (parameters + 2) // 2


def dimension(jet: Jet) -> int:
    return math.isqrt(2 * len(jet)) - 1


@cache
def _triangle(size: int) -> tuple[Values, ...]:
    return np.tril_indices(size)


@cache
def _square(size: int) -> Values:
    places = np.zeros((size, size), dtype=int)
    places[_triangle(size)] = np.arange(size + 1, jet_size(size))
    return np.maximum(places, places.T)


def unpack(jet: Jet) -> tuple[Values, Values, Values]:
    """The value, gradient and full Hessian. Rows or replicates stay on the last axis."""
    entries, size = np.asarray(jet), dimension(jet)
    return entries[0], entries[1 : size + 1], entries[_square(size)]


def pack(value: Values, gradient: Values, hessian: Values) -> Jet:
    return np.concatenate([[value], gradient, hessian[_triangle(len(gradient))]])


def outer(first: Values, second: Values) -> Values:
    return first[:, None] * second[None]


def log_sum(first: Jet, second: Jet, subtract: bool = False) -> Jet:
    """The jet of log(exp(first) + exp(second)), or of the difference, from one column for each row."""
    value, gradient, hessian = unpack(first)
    gap, slopes, curvatures = unpack(np.where(second[0] - value > -745, second - first, 0))
    gap = np.where(second[0] - value > -745, gap, -np.inf)
    change = np.log(-np.expm1(gap)) if subtract else np.logaddexp(0, gap)
    share = np.exp(gap - change) * (-1 if subtract else 1)
    hessian = hessian + share * (curvatures + np.exp(-change) * outer(slopes, slopes))
    return pack(value + change, gradient + share * slopes, hessian)


def compose(function: Jet, inner: Sequence[Jet]) -> Jet:
    """The chain rule: `function` is a jet in the values of the `inner` jets."""
    value, slopes, curvatures = unpack(function)
    _, jacobian, hessians = unpack(np.transpose(inner))
    return pack(value, jacobian @ slopes, jacobian @ curvatures @ jacobian.T + hessians @ slopes)


def inverse(matrix: Values) -> Values:
    """Invert a definite matrix by sweeping, which no scaling of it disturbs. Replicates are on the last axis."""
    for place in range(len(matrix)):
        row = matrix[place]
        ratios = row / row[place]
        matrix = matrix - ratios[:, None] * row
        ratios[place] = -1 / row[place]
        matrix[place] = matrix[:, place] = ratios
    return -matrix


def step_scales(jet: Jet) -> Values:
    """For each coordinate, a move that changes the function by about 1."""
    curvatures = np.abs(unpack(jet)[2].diagonal())
    return np.where((curvatures > 0) & (curvatures < np.inf), curvatures, 1) ** -0.5
