"""The gamma kernel about its saddle point, where it keeps its digits at any shape (Loader, 2000).

With u = log(z/a), the terms of a*log(z) - z - log(gamma(a)) are each near a*log(a) and cancel, while those of
the equal gamma_peak(log(a)) - a*exp_excess(u) are as small as their sum.
"""

from itertools import product

from numerics.algebra import MINUS_ONE, Tree, add, factors, log, mul, neg, num, sub


def _terms(tree: Tree) -> list[Tree]:
    """Terms that add up to the tree, with products of sums multiplied out."""
    match tree:
        case ("add", *parts):
            return [term for part in parts for term in _terms(part)]
        case ("mul", *parts):
            return [mul(*chosen) for chosen in product(*map(_terms, parts))]
        case ("expm1", a):
            return [("exp", a), MINUS_ONE]
    return [tree]


def _log_of_factors(tree: Tree) -> Tree:
    coefficient, powers = factors(tree)
    return add(log(num(coefficient)), *[mul(num(n), log(base)) for base, n in powers.items()])


def about_saddle(log_density: Tree) -> Tree:
    """The same log-density, with its gamma kernel rewritten if it has one."""
    subtracted = [neg(term) for term in log_density[1:] if factors(term)[0] < 0] if log_density[0] == "add" else []
    for normaliser, z in product([term for term in subtracted if term[0] == "loggamma"], subtracted):
        a, log_z = normaliser[1], _log_of_factors(z)
        others, power = _terms(add(log_density, normaliser, z)), _terms(mul(a, log_z))
        if set(power) <= set(others):
            excess = ("exp_excess", sub(log_z, _log_of_factors(a)))
            return add(*others, *map(neg, power), ("gamma_peak", _log_of_factors(a)), neg(mul(a, excess)))
    return log_density
