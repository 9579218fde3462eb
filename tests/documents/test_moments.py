"""Expectations are written out outside the kernel, so here they are compared with sums and quadrature over samples."""

import itertools
import math
import random

import numpy as np
import pytest
from scipy import special, stats

from proofs.documents.moments import Moments
from proofs.documents.scope import Scope
from proofs.kernel.parser import parse_term
from proofs.syntax.definitions import Unreadable

POINT = {"a": 0.7, "b": 1.6, "p": 0.3, **{f"w_{k}": 0.4 + k / 3 for k in range(1, 5)}}
NODES = 5


def gauss(rule, change=lambda x: x):
    points, weights = rule
    return change(points), weights / weights.sum()


def masses(law, count):
    return np.arange(count, dtype=float), law.pmf(np.arange(count))


# For each law, the points and weights of observation k. Gauss rules are exact up to the ninth power.
RULES = {
    "normal(a*w_i, b)": lambda k: gauss(special.roots_hermitenorm(NODES), lambda z: 0.7 * POINT[f"w_{k}"] + 1.6 * z),
    "gamma(b, a)": lambda k: gauss(special.roots_genlaguerre(NODES, 0.6), lambda x: x / 0.7),
    "exponential(w_i)": lambda k: gauss(special.roots_laguerre(NODES), lambda x: x / POINT[f"w_{k}"]),
    "chisquare(b)": lambda k: gauss(special.roots_genlaguerre(NODES, -0.2), lambda x: 2 * x),
    "uniform(a, b)": lambda k: gauss(special.roots_legendre(NODES), lambda x: 1.15 + 0.45 * x),
    "beta(a, b)": lambda k: gauss(special.roots_jacobi(NODES, 0.6, -0.3), lambda x: (1 + x) / 2),
    "lognormal(a, p)": lambda k: gauss(special.roots_hermitenorm(18), lambda z: np.exp(0.7 + 0.3 * z)),
    "bernoulli(p)": lambda k: masses(stats.bernoulli(0.3), 2),
    "binomial(4, p)": lambda k: masses(stats.binom(4, 0.3), 5),
    "poisson(a)": lambda k: masses(stats.poisson(0.7), 24),
}
OPERATIONS = {
    "add": lambda *xs: sum(xs),
    "mul": lambda *xs: math.prod(xs),
    "neg": np.negative,
    "pow": pow,
    "exp": np.exp,
}


def value(term, values, weights):
    """By the definitions, with each observation an array along its own axis."""
    if term.op == "var":
        stem, _, index = term.value.partition("_")
        return values[f"{stem}_{values[index]}" if index in values else term.value]
    if term.op == "num":
        return float(term.value)
    if term.op == "sum":
        body, index, first, last = term.args
        first, last = (int(value(end, values, weights)) for end in (first, last))
        return sum(value(body, values | {index.value: k}, weights) for k in range(first, last + 1))
    args = [value(arg, values, weights) for arg in term.args]
    if term.op != "call":
        return 1 / args[0] if term.op == "inv" else OPERATIONS[term.op](*args)
    first, last = (np.sum(weights * arg) for arg in (args[0], args[-1]))
    return first if term.value == "E" else np.sum(weights * (args[0] - first) * (args[-1] - last))


def statistic(rng, degree, indices=""):
    if degree > 1 and rng.random() < 0.6:
        part = rng.randint(1, degree - 1)
        return f"({statistic(rng, part, indices)})*({statistic(rng, degree - part, indices)})"
    choice = rng.random()
    if choice < 0.4 and len(indices) < 2:
        index, last = "jk"[len(indices)], rng.choice("nnnnnm2")
        weight = rng.choice(["1", "1/n", f"w_{index}", index])
        return f"sum({weight}*({statistic(rng, degree, indices + index)}), {index}, 1, {last})"
    if 0.4 <= choice < 0.6:
        return f"{statistic(rng, degree, indices)} - a*({statistic(rng, 1, indices)})"
    names = [f"X_{index}" for index in indices] * 4 + ["X_1", "X_2", "X_3", "Z"]
    return f"({rng.choice(names)} + {rng.choice(['0', 'b', '-1'])})^{degree}"


def question(rng):
    first, second = (statistic(rng, rng.randint(1, 2)) for _ in range(2))
    return rng.choice(
        [
            f"E({statistic(rng, rng.randint(1, 4))})",
            f"Var({first})",
            f"Cov({first}, {second})",
            f"E(({first} - E({first}))*({second}))",
            f"sum(Cov(X_i, {first}), i, 1, {rng.choice('nm')})",
        ]
    )


@pytest.mark.parametrize("count", [15, pytest.param(200, marks=pytest.mark.slow)])
@pytest.mark.parametrize("law", RULES)
def test_an_expansion_has_the_value_of_the_expectation(law, count):
    rng, scope, compared = random.Random(law), Scope(), 0
    scope.sample(f"X_i ~ {law}")
    scope.sample("Z ~ bernoulli(p)")
    rules = [*map(RULES[law], (1, 2, 3)), RULES["bernoulli(p)"](0)]
    observed = dict(zip(["X_1", "X_2", "X_3", "Z"], np.ix_(*(points for points, _ in rules)), strict=True))
    weights = math.prod(np.ix_(*(weights for _, weights in rules)))
    for _ in range(count):
        term = parse_term(question(rng), {"E": 1, "Var": 1, "Cov": 2})
        moments = Moments(scope.laws, scope.symbols.law_parameters, {"a", "b"})
        try:
            expanded = moments(term)
        except Unreadable:
            continue
        for n, m in itertools.product((1, 2, 3), (1, 3)):
            values = POINT | {"n": n, "m": m}
            if all(values[size.value] >= least.value for size, least in (chain.terms for chain in moments.conditions)):
                expected = value(term, values | observed, weights)
                assert value(expanded, values, None) == pytest.approx(expected, rel=1e-7, abs=1e-6), (str(term), n, m)
                compared += 1
    assert compared > count
