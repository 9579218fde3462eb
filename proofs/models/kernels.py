"""The Gaussian, Gamma and Beta integrals, which a substitution turns most densities' moments into."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache

import sympy as sp
from sympy.integrals.rationaltools import ratint

from proofs.models.algebra import derivative
from proofs.models.ratios import NoClosedForm
from proofs.syntax.normal_functions import Phi, phi

_A, _B = sp.symbols("a b", cls=sp.Dummy, positive=True)
_MAX_DEGREE = 40


def integrated(product: sp.Expr, t: sp.Symbol, start: sp.Expr, stop: sp.Expr) -> tuple[sp.Expr, list[sp.Expr]]:
    """The integral of a product of powers from start to stop, and what must be positive for it to converge."""
    powers: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for factor in sp.Mul.make_args(product) if product != 1 else ():
        base, exponent = factor.as_base_exp()
        powers[base] += exponent
    a, exponent = powers.pop(t, sp.S.Zero) + 1, powers.pop(sp.E, sp.S.Zero)
    if exponent == -(t**2) / 2 and not powers:
        return _between(lambda end: _gaussian(_whole(a - 1), end), start, stop) * sp.sqrt(2 * sp.pi), []
    if powers.keys() == {1 + t**2} and exponent == 0 and a.is_Integer and powers[1 + t**2].is_Integer:
        return _between(lambda end: _rational(product, t, end), start, stop), []
    logs = _whole(powers.pop(sp.log(t), 0))
    if exponent != 0:
        rate = sp.expand_mul(-exponent / t)
        if powers or t in rate.free_symbols:
            raise NoClosedForm
        if {start, stop} == {0, sp.oo}:
            value = _gamma(logs).xreplace({_A: a, _B: rate})
            return value if start == 0 else -value, [a, rate]
        if logs:
            raise NoClosedForm
        return _between(lambda end: -_upper_gamma(_whole(a - 1), rate, end), start, stop), [rate]
    b, other_logs = powers.pop(1 - t, sp.S.Zero) + 1, _whole(powers.pop(sp.log(1 - t), 0))
    if powers or sp.oo in (start, stop) or -sp.oo in (start, stop):
        raise NoClosedForm
    needs = [need for end, need in ((0, a + other_logs), (1, b + logs)) if end in (start, stop)]
    if {start, stop} == {0, 1} and (other_logs or b != 1):
        value = _beta(logs, other_logs).xreplace({_A: a, _B: b})
        return value if start == 0 else -value, needs
    if not other_logs and b.is_Integer and b > 0:
        return _between(lambda end: _expanded(a, _whole(b - 1), logs, end), start, stop), needs
    if logs:
        raise NoClosedForm
    return _between(lambda end: -_expanded(b, _whole(a - 1), other_logs, 1 - end), start, stop), needs


def _whole(value: sp.Expr | int) -> int:
    if not (sp.S(value).is_Integer and 0 <= value <= _MAX_DEGREE):
        raise NoClosedForm
    return int(value)


def _between(antiderivative: Callable[[sp.Expr], sp.Expr], start: sp.Expr, stop: sp.Expr) -> sp.Expr:
    return antiderivative(stop) - antiderivative(start)


def _gaussian(degree: int, end: sp.Expr) -> sp.Expr:
    """The integral of t^degree*phi(t) up to the end, by parts."""
    if not degree:
        return Phi(end)
    boundary = 0 if end.is_infinite else end ** (degree - 1) * phi(end)
    return (degree - 1) * _gaussian(degree - 2, end) - boundary if degree > 1 else -phi(end)


def _rational(product: sp.Expr, t: sp.Symbol, end: sp.Expr) -> sp.Expr:
    antiderivative = ratint(product, t)
    return sp.limit(antiderivative, t, end) if end.is_infinite else antiderivative.xreplace({t: end})


@cache
def _gamma(logs: int) -> sp.Expr:
    """The integral of t^(a - 1)*exp(-b*t)*log(t)^logs over t > 0."""
    return derivative(_gamma(logs - 1), _A) if logs else sp.gamma(_A) * _B**-_A


def _upper_gamma(degree: int, rate: sp.Expr, end: sp.Expr) -> sp.Expr:
    if end is sp.oo:
        return sp.S.Zero
    terms = [sp.ff(degree, k) * end ** (degree - k) / rate ** (k + 1) for k in range(degree + 1)]
    return sp.exp(-rate * end) * sp.Add(*terms)


@cache
def _beta(logs: int, other_logs: int) -> sp.Expr:
    """The integral of t^(a - 1)*(1 - t)^(b - 1)*log(t)^logs*log(1 - t)^other_logs over 0 < t < 1."""
    if other_logs:
        return derivative(_beta(logs, other_logs - 1), _B)
    return derivative(_beta(logs - 1, 0), _A) if logs else sp.gamma(_A) * sp.gamma(_B) / sp.gamma(_A + _B)


def _expanded(a: sp.Expr, degree: int, logs: int, end: sp.Expr) -> sp.Expr:
    """An antiderivative of t^(a - 1)*(1 - t)^degree*log(t)^logs that is 0 at 0 where it converges."""
    if end == 0:
        return sp.S.Zero
    return sp.Add(*[(-1) ** k * sp.binomial(degree, k) * _power(a + k, logs, end) for k in range(degree + 1)])


def _power(a: sp.Expr, logs: int, end: sp.Expr) -> sp.Expr:
    if a == 0:
        return sp.log(end) ** (logs + 1) / (logs + 1)
    return (end**a * sp.log(end) ** logs - (logs * _power(a, logs - 1, end) if logs else 0)) / a
