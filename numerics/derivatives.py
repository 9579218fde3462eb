"""Derivatives of stabilised trees. Differentiating after the rewriting keeps the derivatives tail-safe too."""

from collections.abc import Sequence
from functools import lru_cache

from numerics.algebra import ONE, ZERO, Tree, add, mul, power, sub, variables
from numerics.primitives import PRIMITIVES


@lru_cache(maxsize=16384)
def derivative(tree: Tree, name: str) -> Tree:
    if name not in variables(tree):
        return ZERO
    op, *args = tree
    if op == "var":
        return ONE
    if op == "add":
        return add(*[derivative(term, name) for term in args])
    if op == "mul":
        return add(*[mul(*args[:k], derivative(factor, name), *args[k + 1 :]) for k, factor in enumerate(args)])
    if op == "pow":
        return mul(args[1], power(args[0], sub(args[1], ONE)), derivative(args[0], name))
    slope = PRIMITIVES[op].slope if op in PRIMITIVES else None
    if slope is None:
        raise ValueError(f"{op} cannot be differentiated in floating point")
    return mul(slope(*args), derivative(args[-1], name))


def jet_trees(tree: Tree, names: Sequence[str]) -> list[Tree]:
    """The value, the gradient, then the Hessian's lower triangle row by row."""
    gradient = [derivative(tree, name) for name in names]
    return [tree, *gradient, *[derivative(slope, name) for i, slope in enumerate(gradient) for name in names[: i + 1]]]
