"""Build expression trees in a form that floating point can evaluate far into the tails.

A tree is `("num", p, q)`, `("var", name)` or `(op, *arguments)`. These constructors collect like terms,
split logarithms of products, and turn `1 - Phi(w)`, `phi(w)/Phi(-w)`, `1 + exp(w)` and their kin into
primitives that neither cancel nor underflow. The result equals the input wherever the input is defined.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

Tree = tuple[Any, ...]

POSITIVE = frozenset({"pi", "exp", "phi", "Phi", "expit", "hazard", "cosh", "abs"})


def num(value: int | Fraction) -> Tree:
    return ("num", value.numerator, value.denominator)


def var(name: str) -> Tree:
    return ("var", name)


ZERO, ONE, TWO, HALF, MINUS_ONE = num(0), num(1), num(2), num(Fraction(1, 2)), num(-1)
ROOT_TWO = ("pow", TWO, HALF)


def arguments(tree: Tree) -> tuple[Tree, ...]:
    return () if tree[0] in ("num", "var") else tree[1:]


def subtrees(tree: Tree) -> set[Tree]:
    return {tree}.union(*map(subtrees, arguments(tree)))


@lru_cache(maxsize=65536)
def variables(tree: Tree) -> frozenset[str]:
    return frozenset(tree[1:] if tree[0] == "var" else ()).union(*map(variables, arguments(tree)))


def factors(tree: Tree) -> tuple[Fraction, dict[Tree, Fraction]]:
    """A product's numeric coefficient, and the exponent of each other base."""
    coefficient, powers = Fraction(1), {}
    for factor in tree[1:] if tree[0] == "mul" else [tree]:
        if factor[0] == "num":
            coefficient = Fraction(*factor[1:])
        elif factor[0] == "pow":
            powers[factor[1]] = Fraction(*factor[2][1:])
        else:
            powers[factor] = Fraction(1)
    return coefficient, powers


def _product(coefficient: Fraction, powers: Mapping[Tree, Fraction]) -> Tree:
    for base, n in powers.items():
        # The square of a root leaves a number or a product, whose own factors must join the others.
        if base[0] in ("num", "mul", "pow") and n.denominator == 1 and (base != ZERO or n > 0):
            scale, inner = factors(base)
            merged = {other: k for other, k in powers.items() if other != base}
            merged |= {other: merged.get(other, 0) + n * k for other, k in inner.items()}
            return _product(coefficient * scale ** int(n), merged)
    kept = sorted(base if n == 1 else ("pow", base, num(n)) for base, n in powers.items() if n)
    if not kept or not coefficient:
        return num(coefficient)
    if coefficient != 1:
        kept.insert(0, num(coefficient))
    return ("mul", *kept) if kept[1:] else kept[0]


def add(*terms: Tree) -> Tree:
    collected: dict[Tree, Fraction] = defaultdict(Fraction)
    pending = [(Fraction(1), term) for term in terms]
    while pending:
        scale, term = pending.pop()
        coefficient, powers = factors(term)
        rest = _product(Fraction(1), powers)
        if rest[0] == "add":
            pending += [(scale * coefficient, inner) for inner in rest[1:]]
        else:
            collected[rest] += scale * coefficient
    kept = {rest: coefficient for rest, coefficient in sorted(collected.items()) if coefficient}
    if len(kept) == 2 and ONE in kept:
        (other,) = kept.keys() - {ONE}
        if abs(sign := kept[other] / kept[ONE]) == 1 and (whole := _one_plus(int(sign), other)):
            return mul(num(kept[ONE]), whole)
    built = [_product(coefficient, factors(rest)[1]) for rest, coefficient in kept.items()]
    return ("add", *built) if built[1:] else built[0] if built else ZERO


def _one_plus(sign: int, term: Tree) -> Tree | None:
    """`1 + sign*term` without the addition, where a primitive has that value."""
    if all(base[0] == "exp" for base in factors(term)[1]):
        return neg(("expm1", log(term))) if sign < 0 else power(("expit", neg(log(term))), MINUS_ONE)
    match term[0], sign:
        case ("Phi" | "expit", -1):
            return (term[0], neg(term[1]))
        case ("expm1", 1):
            return ("exp", term[1])
        case ("erf", _):
            return mul(TWO, ("Phi", mul(num(sign), ROOT_TWO, term[1])))
        case ("tanh", _):
            return mul(TWO, ("expit", mul(num(2 * sign), term[1])))
    return None


def _is_negated(tree: Tree) -> bool:
    """True for exactly one of an expression and its negative."""
    return factors(tree[1] if tree[0] == "add" else tree)[0] < 0


def mul(*trees: Tree) -> Tree:
    coefficient = Fraction(1)
    powers: dict[Tree, Fraction] = defaultdict(Fraction)
    for tree in trees:
        scale, own = factors(tree)
        coefficient *= scale
        for base, n in own.items():
            if base[0] == "add" and n.denominator == 1 and _is_negated(base):
                base, coefficient = neg(base), -coefficient if n % 2 else coefficient
            powers[base] += n
    for tail in [base for base in powers if base[0] == "Phi"]:
        density = call("phi", tail[1])
        if (n := powers.get(density, Fraction(0))) * powers[tail] < 0:
            shared = n if abs(n) < abs(powers[tail]) else -powers[tail]
            powers[density] -= shared
            powers[tail] += shared
            powers["hazard", neg(tail[1])] += shared
    product = _product(coefficient, powers)
    is_scaled_sum = product[0] == "mul" and len(product) == 3 and (product[1][0], product[2][0]) == ("num", "add")
    return add(product) if is_scaled_sum else product


def neg(tree: Tree) -> Tree:
    if tree[0] == "add":
        return ("add", *map(neg, tree[1:]))
    coefficient, powers = factors(tree)
    return _product(-coefficient, powers)


def sub(left: Tree, right: Tree) -> Tree:
    return add(left, neg(right))


def div(top: Tree, bottom: Tree) -> Tree:
    return mul(top, power(bottom, MINUS_ONE))


def power(base: Tree, exponent: Tree) -> Tree:
    if exponent[0] != "num" or abs(exponent[1]) > 1000 * exponent[2]:
        return call("exp", mul(exponent, log(base)))
    n = Fraction(*exponent[1:])
    if n.denominator != 1 or (base == ZERO and n < 0):
        return ("pow", base, exponent)
    coefficient, powers = factors(base)
    return mul(_product(coefficient ** int(n), {inner: k * n for inner, k in powers.items()}))


def log(tree: Tree) -> Tree:
    coefficient, powers = factors(tree)
    if not powers:
        return ZERO if tree == ONE else ("log", tree)
    if tree not in powers:
        signed = [base for base, n in powers.items() if base[0] not in POSITIVE and n.denominator == 1]
        if len(signed) == 1 and powers[signed[0]] % 2:
            sizes = {signed[0]: neg(signed[0]) if coefficient < 0 else signed[0]}
        else:
            sizes = {base: ("abs", base) for base in signed}
        parts = [mul(num(n), _log_of_factor(sizes.get(base, base))) for base, n in powers.items()]
        return add(log(num(abs(coefficient))), *parts)
    return _log_of_factor(tree)


def _log_of_factor(tree: Tree) -> Tree:
    match tree:
        case ("exp", a):
            return a
        case ("phi", a):
            return mul(neg(HALF), add(power(a, TWO), log(mul(TWO, ("pi",)))))
        case ("Phi", a):
            return ("log_tail", neg(a))
        case ("expit", a):
            return ("log_expit", a)
        case ("gamma", a) | ("abs", ("gamma", a)):
            return ("loggamma", a)
        case ("cosh", a):
            return sub(sub(a, log(TWO)), ("log_expit", mul(TWO, a)))
        case ("mul", ("num", -1, 1), ("expm1", a)):
            return ("log_gompertz", log(neg(a)))
        case ("add", *terms) if ONE in terms:
            return ("log1p", sub(tree, ONE))
    return ("log", tree)


def call(op: str, *args: Tree) -> Tree:
    """The tree for any operation of the claim language, or any primitive, on finished arguments."""
    if op in _BUILDERS:
        return _BUILDERS[op](*args)
    tree: Tree = (op, *args)
    match tree:
        case ("exp", ("num", 0, 1)):
            return ONE
        case ("phi", a) if _is_negated(a):
            return ("phi", neg(a))
        case ("abs", a) if a[0] in POSITIVE:
            return a
        case ("abs", ("mul", *parts)):
            return mul(*[num(abs(Fraction(*part[1:]))) if part[0] == "num" else call("abs", part) for part in parts])
        case ("abs", ("pow", base, exponent)):
            return power(call("abs", base), exponent)
    return tree


_BUILDERS: dict[str, Callable[..., Tree]] = {
    "add": add,
    "mul": mul,
    "neg": neg,
    "pow": power,
    "log": log,
    "inv": lambda a: power(a, MINUS_ONE),
    "sqrt": lambda a: power(a, HALF),
    "erfc": lambda a: sub(ONE, ("erf", a)),
    "digamma": lambda a: ("polygamma", ZERO, a),
}


def stabilise(tree: Tree, replacements: Mapping[str, Tree] | None = None) -> Tree:
    """Rebuild any tree with these constructors, putting `replacements` in the place of variables."""

    @cache
    def visit(node: Tree) -> Tree:
        if node[0] == "var":
            return (replacements or {}).get(node[1], node)
        return node if node[0] == "num" else call(node[0], *map(visit, node[1:]))

    return visit(tree)
