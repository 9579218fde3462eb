"""Enclose a term's value, or its Taylor coefficients, in Arb balls.

A variable is a ball or a power series. A series that comes back proves more than its coefficients:
every node that depends on it was analytic over the whole ball.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce
from operator import add, mul, neg
from typing import Any

from flint import arb, arb_series, ctx, fmpq

from proofs.kernel.errors import Rejected
from proofs.kernel.functions import FUNCTIONS, polygamma_ball
from proofs.kernel.parser import parse_end
from proofs.kernel.terms import Term, subterms

Enclosure = Any  # arb or arb_series


class NotEnclosed(Rejected):
    """The balls are too wide, or reach outside the term's domain."""


def enclose(term: Term, point: Mapping[str, Enclosure]) -> Enclosure:
    values: list[Enclosure] = []
    for operation, places in _program(term):
        value = operation(*[values[k] for k in places]) if places else operation(point)
        if not (value if type(value) is arb else value[0]).is_finite():
            raise NotEnclosed("a value could not be enclosed")
        values.append(value)
    return values[-1]


def taylor(term: Term, point: Mapping[str, arb], direction: Mapping[str, arb], length: int) -> list[arb]:
    """The first coefficients of s -> term(point + s*direction), for every point in the balls."""
    cap, ctx.cap = ctx.cap, length
    try:
        line = {name: arb_series([point[name], step], prec=length) for name, step in direction.items()}
        series = enclose(term, {**point, **line})
    finally:
        ctx.cap = cap
    if type(series) is arb:
        return [series] + [arb(0)] * (length - 1)
    coefficients = [series[k] for k in range(length)]
    if series.prec < length or not all(c.is_finite() for c in coefficients):
        raise NotEnclosed("a derivative could not be enclosed")
    return coefficients


@lru_cache(maxsize=2048)
def _program(term: Term) -> list[tuple[Callable[..., Enclosure], list[int]]]:
    places: dict[Term, int] = {}
    program: list[tuple[Callable[..., Enclosure], list[int]]] = []
    for node in subterms(term):
        operation, args = _operation(node)
        places[node] = len(program)
        program.append((operation, [places[arg] for arg in args]))
    return program


def _operation(node: Term) -> tuple[Callable[..., Enclosure], tuple[Term, ...]]:
    op, args = node.op, node.args
    if (rational := node.rational) is not None:
        return lambda _: arb(rational), ()
    if op == "var":
        return lambda point: point[node.value], ()
    if op in ("pi", "euler_gamma"):
        return lambda _: arb.pi() if op == "pi" else arb.const_euler(), ()
    if op in ("add", "mul"):
        combine = add if op == "add" else mul
        return combine if len(args) == 2 else lambda *values: reduce(combine, values), args
    if op in ("neg", "inv"):
        return neg if op == "neg" else _inverse, args
    if op == "pow" and (exponent := args[1].rational) is not None:
        return partial(_rational_power, exponent), args[:1]
    if op == "pow":
        return lambda base, power: _function("exp", power * _function("log", base)), args
    if op == "polygamma":
        return partial(_polygamma, int(args[0].value)), args[1:]
    if op not in FUNCTIONS:
        raise NotEnclosed(f"{op} has no enclosure")
    return partial(_function, op), args


def _inverse(z: Enclosure) -> Enclosure:
    if type(z) is not arb and not (z[0] > 0 or z[0] < 0):
        raise NotEnclosed("a denominator may be 0")
    return 1 / z


def _rational_power(exponent: fmpq, z: Enclosure) -> Enclosure:
    if exponent.q != 1 or abs(exponent) > 10**6:
        if type(z) is arb and z.is_zero() and exponent > 0:
            return z
        return _function("exp", arb(exponent) * _function("log", z))
    # By products: Arb's own power of a ball centred on 0 is nan.
    result, factor = arb(1), _inverse(z) if exponent < 0 else z
    for digit in bin(abs(int(exponent.p)))[2:]:
        result = result * result * factor if digit == "1" else result * result
    return result


def _function(name: str, z: Enclosure) -> Enclosure:
    function = FUNCTIONS[name]
    if type(z) is arb:
        return function.ball(z)
    start = z[0]
    if name in ("log", "sqrt", "loggamma") and not start > 0:
        raise NotEnclosed(f"the argument of {name} may not be positive")
    if name in ("exp", "log", "sqrt", "sin", "cos", "atan"):
        return getattr(z, name)()
    if name == "abs":
        _inverse(z)
        return z if start > 0 else -z
    if name == "gamma":
        return _function("exp", _function("loggamma", z))
    if function.definition and not function.direction:
        return enclose(parse_end(function.definition), {"z": z})
    ends = [start.lower(), start.upper()] if function.direction else [start]
    value = reduce(arb.union, map(function.ball, ends))
    if name != "Phiinv":
        return value + (enclose(parse_end(function.derivative), {"z": z}) * z.derivative()).integral()
    # Its derivative is a function of itself, so each round makes one more coefficient right.
    series = arb_series([value], prec=z.prec)
    for _ in range(z.prec - 1):
        series = value + (_inverse(_function("phi", series)) * z.derivative()).integral()
    return series


def _polygamma(order: int, z: Enclosure) -> Enclosure:
    if type(z) is arb:
        return polygamma_ball(order, z)
    if not z[0].lower() > 0:
        raise NotEnclosed("the argument of polygamma may not be positive")
    # Every derivative is monotone for positive arguments, so the two ends bound each coefficient.
    cap, ctx.cap = ctx.cap, z.prec + order + 1
    ends = [arb_series([end, 1], prec=ctx.cap).lgamma() for end in (z[0].lower(), z[0].upper())]
    for _ in range(order + 1):
        ends = [end.derivative() for end in ends]
    ctx.cap = cap
    if any(end.prec < z.prec for end in ends):
        raise NotEnclosed("a series was cut short")
    outer = arb_series([ends[0][k].union(ends[1][k]) for k in range(z.prec)], prec=z.prec)
    change = z.coeffs()[1:]
    # FLINT refuses to compose with the series 0.
    return outer(arb_series([0, *change], prec=z.prec)) if change else arb_series([outer[0]], prec=z.prec)
