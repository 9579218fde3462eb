"""Integrals once round the circle, for densities of an angle such as the cardioid and the wrapped Cauchy."""

from __future__ import annotations

import sympy as sp

from proofs.models.algebra import Algebra, derivative
from proofs.models.ratios import NoClosedForm

_COS, _SIN, _DIVISOR, _A, _B = sp.symbols("c s y a b", cls=sp.Dummy, real=True)


def over_a_turn(integrand: sp.Expr, x: sp.Symbol, algebra: Algebra) -> sp.Expr:
    """The integral of a polynomial in cos(u) and sin(u) over a power of a + b*cos(u), where u is x less a constant."""
    angles = {wave.args[0] for wave in integrand.atoms(sp.cos, sp.sin) if wave.has(x)}
    if len(angles) != 1 or abs(derivative(angle := angles.pop(), x)) != 1:
        raise NoClosedForm
    ratio = sp.factor(integrand.xreplace({sp.cos(angle): _COS, sp.sin(angle): _SIN}))
    top, bottom = sp.fraction(ratio)
    scale, bottom = bottom.as_independent(_COS, _SIN, as_Add=False)
    divisor, power = bottom.as_base_exp() if bottom != 1 else (_COS, sp.S.Zero)
    if ratio.has(x) or not (power.is_Integer and top.is_polynomial(_COS, _SIN)):
        raise NoClosedForm
    a, b = divisor.xreplace({_COS: 0}), derivative(divisor, _COS)
    if divisor.has(_SIN) or b.has(_COS) or (power and not algebra.sign(a)):
        raise NoClosedForm
    # An odd power of the sine integrates to 0.
    even = sp.Add(*[part * (1 - _COS**2) ** (k // 2) for (k,), part in sp.Poly(top, _SIN).terms() if k % 2 == 0])
    parts = sp.Poly(even.xreplace({_COS: (_DIVISOR - _A) / _B}), _DIVISOR).terms()
    total = sp.Add(*[part * _mean_power(degree - int(power), algebra.sign(a)) for (degree,), part in parts])
    return 2 * sp.pi * total.xreplace({_A: a, _B: b}) / scale


def _mean_power(degree: int, sign: int) -> sp.Expr:
    """The mean of (a + b*cos(u))^degree, where a has this sign."""
    if degree >= 0:
        evens = range(0, degree + 1, 2)
        return sum(sp.binomial(degree, k) * sp.binomial(k, k // 2) * _A ** (degree - k) * (_B / 2) ** k for k in evens)
    if degree == -1:
        return sign / sp.sqrt(_A**2 - _B**2)
    return derivative(_mean_power(degree + 1, sign), _A) / (degree + 1)
