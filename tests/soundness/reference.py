"""A term's value by mpmath. It shares only the parsed tree with the kernel, and says when it cannot tell.

A value is an exact `Fraction`, or a `Rough` pair whose second member is computed with added noise. Where
digits cancel the two part company, so a sign is trusted only if they agree.
"""

import operator
from fractions import Fraction
from functools import reduce
from itertools import cycle
from math import comb, isqrt
from typing import Any, NamedTuple

import mpmath

mp = mpmath.mp.clone()
mp.prec = 256
_NOISE = cycle([(-1) ** k * (2**40 + 3**k % 2**40) for k in range(30, 131)])


class NoValue(Exception):
    """The term is undefined here."""


class Infinite(NoValue):
    """A limit is infinite, with the sign given."""


class Unsure(Exception):
    """The precision does not settle it."""


class Rough(NamedTuple):
    best: Any
    noisy: Any


def pair(value):
    if isinstance(value, Rough):
        return value
    best = mp.mpf(value.numerator) / value.denominator
    return _rounded(best, best)


def _rounded(best, noisy):
    return Rough(best, noisy + mp.ldexp(noisy * next(_NOISE), -mp.prec))


def sign(value):
    if isinstance(value, Rough):
        if not abs(value.best - value.noisy) * 10**6 < abs(value.best):
            raise Unsure
        value = value.best
    return (value > 0) - (value < 0)


def combine(operation, left, right):
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return operation(left, right)
    if operation is operator.mul and 0 in (left, right):
        return Fraction(0)
    return _rounded(*map(operation, pair(left), pair(right)))


def minus(left, right):
    return combine(operator.sub, left, right)


def _need(condition):
    if not condition:
        raise NoValue


def _no_pole(z):
    if isinstance(z, Fraction):
        _need(z > 0 or z.denominator != 1)
    if pair(z).best < -200:
        raise Unsure
    if pair(z).best < 0.5:
        sign(minus(z, Fraction(int(mp.nint(pair(z).best)))))


def _quantile(p):
    if min(p, 1 - p) < 1e-40:
        raise Unsure
    with mp.extraprec(160):
        return mp.sqrt(2) * mp.erfinv(2 * p - 1)


_FUNCTIONS = {"phi": mp.npdf, "Phi": mp.ncdf, "Phiinv": _quantile, "abs": abs}
_EXACT = {(name, 0): 0 for name in "sin tan asin atan sinh tanh asinh atanh erf".split()}
_EXACT |= {(name, 0): 1 for name in ("exp", "cos", "cosh", "erfc")} | {("log", 1): 0, ("Phi", 0): Fraction(1, 2)}
_EXACT |= {("gamma", 1): 1, ("gamma", 2): 1, ("loggamma", 1): 0, ("loggamma", 2): 0, ("Phiinv", Fraction(1, 2)): 0}


def _function(name, z, order=0):
    one = Fraction(1)
    if name in ("log", "loggamma", "Phiinv"):
        _need(sign(z) > 0 and (name != "Phiinv" or sign(minus(one, z)) > 0))
    elif name in ("asin", "atanh"):
        _need(min(sign(minus(one, z)), sign(minus(z, -one))) >= (name == "atanh"))
    elif name in ("gamma", "digamma", "polygamma"):
        _no_pole(z)
    elif name == "tan":
        sign(_function("cos", z))
    if isinstance(z, Fraction) and (name == "abs" or (name, z) in _EXACT):
        return abs(z) if name == "abs" else Fraction(_EXACT[name, z])
    best, noisy = pair(z)
    if name in ("log", "atan", "asinh", "abs"):
        is_reliable = abs(best - noisy) * 10**6 < 1 + abs(best)
    else:
        is_reliable = abs(best - noisy) * 10**6 < 1 and not 0 < abs(best) < mp.ldexp(1, -(10**6))
    if not is_reliable or abs(mp.mag(best or 1)) > 10**150:
        raise Unsure
    function = (lambda x: mp.psi(order, x)) if name == "polygamma" else _FUNCTIONS.get(name) or getattr(mp, name)
    if name == "asin":
        best, noisy = (max(-1, min(1, x)) for x in (best, noisy))
    return _rounded(function(best), function(noisy))


def _power(base, exponent, is_constant):
    is_whole = isinstance(exponent, Fraction) and exponent.denominator == 1
    if is_whole and is_constant:
        _need(exponent >= 0 or sign(base))
    elif sign(base) < 0:
        if is_constant and isinstance(exponent, Rough):
            sign(minus(exponent, Fraction(int(mp.nint(exponent.best)))))
        raise NoValue
    elif sign(base) == 0:
        _need(sign(exponent) > 0)
        return Fraction(0)
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and abs(exponent) <= 50:
        root = Fraction(isqrt(abs(base.numerator)), isqrt(base.denominator))
        if is_whole or (exponent.denominator == 2 and root**2 == base):
            return (base if is_whole else root) ** exponent.numerator
    if is_whole:
        return _rounded(*(x**exponent.numerator for x in pair(base))) if exponent else Fraction(1)
    return _function("exp", combine(operator.mul, exponent, _function("log", base)))


def value(term, point):
    """Raises `NoValue` or `Unsure`. `point` gives each datum `x_i` as `x_1`, `x_2`, ..."""
    op, args = term.op, term.args
    if op == "num":
        return Fraction(int(term.value.p), int(term.value.q))
    if op == "var":
        return point[term.value]
    if op in ("pi", "euler_gamma"):
        return _rounded(*[+(mp.pi if op == "pi" else mp.euler)] * 2)
    if op in _BINDERS:
        return _BINDERS[op](term, point)
    parts = [value(arg, point) for arg in args]
    if op in ("add", "mul"):
        return reduce(lambda left, right: combine(getattr(operator, op), left, right), parts)
    if op == "neg":
        return minus(Fraction(0), parts[0])
    if op == "inv":
        return _power(parts[0], Fraction(-1), True)
    if op == "sqrt":
        return _power(parts[0], Fraction(1, 2), True)
    if op == "pow":
        return _power(*parts, args[1].free <= point.get("whole numbers", set()))
    return _function(op, parts[-1], int(parts[0]) if op == "polygamma" else 0)


def at_index(point, index, k):
    data = {f"{name[: -len(str(k))]}{index}": x for name, x in point.items() if name.endswith(f"_{k}")}
    return point | data | {index: Fraction(k), "whole numbers": point.get("whole numbers", set()) | {index}}


def _over_data(term, point):
    body, index, first, last = term.args
    places = range(int(value(first, point)), int(value(last, point)) + 1)
    operation, start = (operator.add, 0) if term.op == "sum" else (operator.mul, 1)
    parts = (value(body, at_index(point, index.value, k)) for k in places)
    return reduce(lambda left, right: combine(operation, left, right), parts, Fraction(start))


def _derivative(term, point):
    """By differences to each side, which must agree at every order up to the one wanted."""
    body, x, place, order = term.args
    centre, order, step = value(place, point), int(order.value), Fraction(1, 2 ** (mp.prec // 2))
    with mp.workprec(mp.prec * (order + 2) // 2):
        near = {
            k: value(body, point | {x.value: combine(operator.add, centre, k * step) if k else centre})
            for k in {0, *(j * stride for j in range(order + 1) for stride in (1, 2, -1, -2))}
        }

        def quotient(n, stride):
            weights = [Fraction((-1) ** (n - j) * comb(n, j)) / (stride * step) ** n for j in range(n + 1)]
            parts = [combine(operator.mul, weight, near[j * stride]) for j, weight in enumerate(weights)]
            return pair(reduce(lambda left, right: combine(operator.add, left, right), parts))

        found = near[0]
        for n in range(1, order + 1):
            right, left = (Rough(quotient(n, side).best, quotient(n, 2 * side).noisy) for side in (1, -1))
            if abs(right.best - left.best) > 1e-12 * (1 + abs(right.best)):
                _need(not sign(minus(right, left)))
            found = Rough(right.best, left.noisy)
    return _rounded(*found) if order else found


def _from_side(body, name, place, side, point):
    """The body at two distances from the place, or None if it has no value there."""
    values = []
    for distance in (Fraction(1234567, 10**36), Fraction(7654321, 10**66)):
        x = -side / distance if place is None else combine(operator.add, place, side * distance)
        try:
            values.append(pair(value(body, point | {name: x})))
        except NoValue:
            values.append(None)
    far, near = values
    if far is None and near is None:
        return None
    if far is None or near is None:
        raise Unsure
    if abs(near.best) > 1e10 * abs(far.best) > 1e20 and sign(near) == sign(far):
        return Infinite(sign(near))
    if not max(abs(far.best - near.best), abs(near.best - near.noisy)) < 1e-12:
        raise Unsure
    return Rough(near.best, far.noisy + 1e-25)


def _limit(term, point):
    body, x, place, side = term.args
    with mp.workprec(mp.prec + 1000):
        if "oo" in place.ops:
            place, sides = None, [1 if place.op == "neg" else -1]
        else:
            place, sides = value(place, point), [wanted] if (wanted := value(side, point)) else [1, -1]
        found = [limit for side in sides if (limit := _from_side(body, x.value, place, side, point))]
    _need(found)
    if any(isinstance(limit, Infinite) for limit in found):
        raise found[0] if found[0].__class__ is found[-1].__class__ and str(found[0]) == str(found[-1]) else NoValue
    _need(abs(found[0].best - found[-1].best) < 1e-9)
    return _rounded(found[0].best, found[-1].noisy)


def _integral(term, point):
    body, t, *ends = term.args
    low, high = [(-mp.inf if e.op == "neg" else mp.inf) if "oo" in e.ops else pair(value(e, point)).best for e in ends]
    bits, holes = mp.prec, []

    def integrand(x):
        with mp.workprec(bits):
            try:
                return pair(value(body, point | {t.value: _rounded(x, x)})).best
            except NoValue:
                holes.append(x)
                return 0

    with mp.workprec(64):
        inner = [x for x in (-1, 0, 1) if min(low, high) < x < max(low, high)]
        places = [low, *(inner if low < high else inner[::-1]), high]
        pieces = [mp.quad(integrand, places[k : k + 2], error=True, maxdegree=5) for k in range(len(inner) + 1)]
    _need(len(holes) < 20)
    best, error = map(sum, zip(*pieces, strict=True))
    if error > 1e-9 or max(abs(piece) for piece, _ in pieces) > 1e9:
        raise Unsure
    return Rough(best, best + (error + 1e-16) * (1 + abs(best)))


_BINDERS = {"sum": _over_data, "prod": _over_data, "diff": _derivative, "limit": _limit, "integral": _integral}
