"""Compile the sum of a log-likelihood's jet over rows so that as little as possible is done for each row.

Every entry is expanded into monomials that vary with x, times coefficients that do not. A monomial free of
the parameters is a sufficient statistic, which the program sums only once. A power of `x - mu` becomes one
after expanding about the mean of x, which keeps its digits when the data lie far from zero. So does the
exponential in a gamma kernel, by its addition formula.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from numerics.algebra import ONE, Tree, add, arguments, factors, mul, num, power, var, variables
from numerics.compiler import Program
from numerics.derivatives import jet_trees

Polynomial = dict[Tree, Tree]
_MAX_EXPANDED_POWER = 4
_EXPONENTIALS = "exp_excess", "exp_rise"


def summed_jet(log_term: Tree, coordinates: Sequence[str], known: Sequence[str]) -> Program:
    """A program to `bind` to the known constants, then x, count, total, spread and mean as `Rows` has them."""
    summer = _Summer(frozenset(coordinates))
    trees = [summer.total(entry) for entry in jet_trees(log_term, coordinates)]
    return Program(trees, coordinates, [*known, "x", "@count", "@total", "@spread", "@mean"])


def _varies(tree: Tree) -> bool:
    if tree[0] == "apply":
        return tree[1] == var("@spread")
    return tree == var("x") or any(map(_varies, arguments(tree)))


def _partition(trees: Iterable[Tree]) -> tuple[list[Tree], list[Tree]]:
    """Those that vary from row to row, and the others."""
    varying = [tree for tree in trees if _varies(tree)]
    return varying, [tree for tree in trees if tree not in varying]


def _collect(terms: Iterable[tuple[Tree, Tree]]) -> Polynomial:
    collected = defaultdict(list)
    for monomial, coefficient in terms:
        collected[monomial].append(coefficient)
    return {monomial: add(*coefficients) for monomial, coefficients in collected.items()}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    return _collect((mul(m, n), mul(a, b)) for m, a in left.items() for n, b in right.items())


def _is_expandable(tree: Tree) -> bool:
    return tree[0] == "pow" and tree[2][2] == 1 and 0 < tree[2][1] <= _MAX_EXPANDED_POWER


def _expand(tree: Tree, expand_sum: Callable[[Tree], Polynomial]) -> Polynomial:
    if not _varies(tree):
        return {ONE: tree}
    if tree[0] in ("add", *_EXPONENTIALS):
        return expand_sum(tree)
    if tree[0] == "mul":
        return reduce(_times, [_expand(factor, expand_sum) for factor in tree[1:]])
    if _is_expandable(tree):
        return reduce(_times, [_expand(tree[1], expand_sum)] * tree[2][1])
    return {tree: ONE}


def _for_each_row(tree: Tree) -> Tree:
    """The same tree with each group of row-free terms or factors combined first, then spread over the rows."""
    if not _varies(tree):
        is_constant = not any(name.startswith("@") for name in variables(tree))
        return tree if is_constant else ("apply", var("@spread"), tree)
    if tree[0] in ("add", "mul"):
        varying, fixed = _partition(tree[1:])
        joined = [(tree[0], *fixed)] if fixed[1:] else fixed
        return (tree[0], *map(_for_each_row, varying + joined))
    return tree if tree[0] in ("var", "apply") else (tree[0], *map(_for_each_row, tree[1:]))


def _less(terms: list[Tree], centre: Tree) -> Tree:
    return ("add", *terms, ("mul", num(-1), ("apply", var("@spread"), centre)))


class _Summer:
    def __init__(self, coordinates: frozenset[str]) -> None:
        self.coordinates = coordinates

    def is_statistic(self, tree: Tree) -> bool:
        return self.coordinates.isdisjoint(variables(tree))

    def is_shifted_statistic(self, tree: Tree) -> bool:
        return tree[0] == "add" and all(map(self.is_statistic, _partition(tree[1:])[0]))

    def keep_shifts(self, tree: Tree) -> Polynomial:
        if tree[0] != "add" or self.is_shifted_statistic(tree):
            return {tree: ONE}
        return _collect(item for term in tree[1:] for item in _expand(term, self.keep_shifts).items())

    def centre_shift(self, tree: Tree) -> Polynomial:
        if self.is_statistic(tree):
            return {tree: ONE}
        varying, fixed = _partition((tree if tree[0] == "add" else tree[1])[1:])
        centre = ("apply", var("@mean"), add(*varying))
        if tree[0] == "add":
            return {_less(varying, centre): ONE, ONE: add(centre, *fixed)}
        # About this centre the rises sum to 0, so no two large terms are left to cancel.
        centre = add(centre, ("log1p", ("apply", var("@mean"), ("exp_rise", _less(varying, centre)))))
        gap, shift = _less(varying, centre), add(centre, *fixed)
        if tree[0] == "exp_rise":
            return {ONE: ("exp_rise", shift), ("exp_rise", gap): ("exp", shift)}
        return {ONE: ("exp_excess", shift), ("exp_excess", gap): ONE, ("exp_rise", gap): ("exp_rise", shift)}

    def is_sufficient(self, monomial: Tree) -> bool:
        return all(
            self.is_statistic(base)
            or (base[0] in _EXPONENTIALS and n == 1 and self.is_shifted_statistic(base[1]))
            or (self.is_shifted_statistic(base) and (n == 1 or _is_expandable(power(base, num(n)))))
            for base, n in factors(monomial)[1].items()
        )

    def total(self, tree: Tree) -> Tree:
        terms = _collect(
            (part, mul(coefficient, factor))
            for monomial, coefficient in _expand(tree, self.keep_shifts).items()
            for part, factor in (
                _expand(monomial, self.centre_shift) if self.is_sufficient(monomial) else {monomial: ONE}
            ).items()
        )
        return add(*[mul(coefficient, _summed(monomial)) for monomial, coefficient in terms.items()])


def _summed(monomial: Tree) -> Tree:
    coefficient, powers = factors(monomial)
    bare = mul(monomial, num(1 / coefficient))
    return mul(num(coefficient), ("apply", var("@total"), _for_each_row(bare)) if powers else var("@count"))
