"""Gamma functions in a log-density, rewritten so that they keep their digits at any size of argument.

With u = log(z/a), the terms of a*log(z) - z - log(gamma(a)) are each near a*log(a) and cancel, while those of the
equal gamma_peak(log(a)) - a*exp_excess(u) are as small as their sum (Loader, 2000). A ratio of gammas is alike.
"""

from itertools import product

from numerics.algebra import MINUS_ONE, ONE, Tree, add, call, div, factors, log, mul, neg, num, sub, variables


def _terms(tree: Tree) -> list[Tree]:
    """Terms that add up to the tree, with products of sums multiplied out."""
    match tree:
        case ("add", *parts):
            return [term for part in parts for term in _terms(part)]
        case ("mul", *parts):
            return [mul(*chosen) for chosen in product(*map(_terms, parts))]
        case ("expm1", a):
            return [("exp", a), MINUS_ONE]
        case ("pow", ("expit", a), ("num", -1, 1)):
            return [call("exp", neg(a)), ONE]
    return [tree]


def _log_of_factors(tree: Tree) -> Tree:
    coefficient, powers = factors(tree)
    return add(log(num(coefficient)), *[mul(num(n), log(base)) for base, n in powers.items()])


def _subtracted(tree: Tree) -> list[Tree]:
    return [neg(term) for term in tree[1:] if factors(term)[0] < 0] if tree[0] == "add" else []


def about_saddle(log_density: Tree) -> Tree:
    """The same log-density, with its gamma kernel or its ratio of gammas rewritten if it has one."""
    subtracted = _subtracted(log_density)
    normalisers = [term for term in subtracted if term[0] == "loggamma"]
    for normaliser, z in product(normalisers, subtracted):
        a, log_z = normaliser[1], _log_of_factors(z)
        others, power = _terms(add(log_density, normaliser, z)), _terms(mul(a, log_z))
        if set(power) <= set(others):
            excess = ("exp_excess", sub(log_z, _log_of_factors(a)))
            return add(*others, *map(neg, power), ("gamma_peak", _log_of_factors(a)), neg(mul(a, excess)))
    for below, above in product(normalisers, [term for term in _subtracted(neg(log_density)) if term[0] == "loggamma"]):
        if variables(a := below[1]) - {"x"} and set(_terms(a)) < set(_terms(above[1])):
            step = add(*_terms(above[1]), *map(neg, _terms(a)))
            return add(log_density, below, neg(above), _log_rising(a, step))
    return log_density


def _log_rising(a: Tree, step: Tree) -> Tree:
    """log(gamma(a + step)/gamma(a))"""
    log_a, growth = _log_of_factors(a), ("log1p", div(step, a))
    peaks = sub(("gamma_peak", log_a), ("gamma_peak", add(log_a, growth)))
    return add(mul(a, growth), mul(step, growth), mul(step, log_a), neg(step), peaks)
