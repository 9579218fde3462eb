"""The transcendental primitives on balls: mpmath's value at the middle, widened by the argument's error."""

from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist
from typing import Any

from mpmath import libmp, mp

from numerics.precise import balls
from numerics.precise.balls import ONE, ZERO, Ball, Undefined, Unknown, add, from_raw, inv, magnitude, mul, neg, sign

GUARD_BITS = 12
# Reducing an argument of 2^k for exp or sin costs k more bits.
MAX_MAGNITUDE = 2048
# mpmath walks from a negative argument of polygamma to a positive one in steps of 1.
MAX_POLYGAMMA_WALK = 300
ANCHOR_BITS = 4
# The inequalities of one derivation meet the same exp and Mills ratio at the same grid points.
remembered = lru_cache(maxsize=1 << 14)


def _at_middle(function: Callable[..., Any], x: Ball, bits: int) -> Ball:
    return from_raw(function(libmp.from_man_exp(x[0], x[2]), bits + GUARD_BITS), bits)


def _scaled(value: int, exponent: int) -> int:
    return value << exponent if exponent >= 0 else value >> -exponent


@remembered
def exp(x: Ball, bits: int) -> Ball:
    middle, radius, exponent = x
    if not (middle or radius):
        return ONE
    if magnitude(x) > MAX_MAGNITUDE or (radius and radius.bit_length() + exponent > -1):
        if middle < -2 * radius and magnitude(x) > 32:
            return 0, 1, -(1 << 28)
        raise Unknown("the argument of exp is too large")
    value, error, scale = _at_middle(libmp.mpf_exp, x, bits)
    return value, error + (radius and _scaled(2 * value * radius, exponent) + 1), scale


def log(x: Ball, bits: int) -> Ball:
    if sign(x) <= 0:
        raise Undefined("the logarithm of a number that is not positive")
    middle, radius, _ = x
    value = ZERO if balls.to_mpf(x) == 1 else _at_middle(libmp.mpf_log, x, bits)
    return add(value, (0, (radius << bits) // (middle - radius) + 1, -bits), bits) if radius else value


def log_near_one(x: Ball, excess: Ball, bits: int) -> Ball:
    """log(x), given also x - 1, which keeps the digits that x loses near 1."""
    size = magnitude(excess)
    if size > -2:
        return log(x, bits)
    if size < -bits:
        return add(excess, (0, bool(excess[0] or excess[1]), 2 * size), bits)
    return balls.rounded(*log(add(ONE, excess, 2 * bits), 2 * bits), bits)


def power(base: Ball, exponent: Ball, bits: int) -> Ball:
    """A power whose exponent is not written as a whole number."""
    if not sign(base) and sign(exponent) > 0:
        return ZERO
    if sign(base) <= 0 and not _excludes_integers(exponent):
        raise Unknown("the exponent may be a whole number")
    return exp(mul(exponent, log(base, bits), bits), bits)


def _ends(x: Ball) -> tuple[Any, Any]:
    return balls.to_mpf((x[0] - x[1], 0, x[2])), balls.to_mpf((x[0] + x[1], 0, x[2]))


def _excludes_integers(x: Ball) -> bool:
    return x[2] < 0 and (x[0] - x[1] - 1) >> -x[2] == (x[0] + x[1]) >> -x[2]


def _gentle(function: Callable[..., Any], at_zero: Ball) -> Callable[[Ball, int], Ball]:
    """A function whose slope is at most 1 in size."""

    def on_ball(x: Ball, bits: int) -> Ball:
        if magnitude(x) > MAX_MAGNITUDE:
            raise Unknown("the argument is too large")
        return add(_at_middle(function, x, bits) if x[0] else at_zero, (0, x[1], x[2]), bits)

    return on_ball


@lru_cache(maxsize=4096)
def _mills_series(anchor: int, bits: int) -> list[int]:
    """Taylor coefficients in fixed point, highest first, from mpmath's value and m' = x*m - 1."""
    with mp.workprec(bits + 40):
        x = mp.ldexp(anchor, -ANCHOR_BITS)
        value = int(mp.ldexp(mp.erfc(x / mp.sqrt(2)) * mp.exp(x * x / 2) * mp.sqrt(mp.pi / 2), bits))
    series = [value, (anchor * value >> ANCHOR_BITS) - (1 << bits)]
    while (abs(series[-1]) + abs(series[-2])) >> ANCHOR_BITS * (len(series) - 2):
        series.append(((anchor * series[-1] >> ANCHOR_BITS) + series[-2]) // len(series))
    return series[::-1]


@remembered
def mills(x: Ball, bits: int) -> Ball:
    """(1 - Phi(x))/phi(x) for x > 0. Its relative error is no more than that of x."""
    middle, radius, exponent = x
    if middle <= 4 * radius:
        raise Unknown("the argument of Phi is lost in rounding")
    work = bits + 2 * GUARD_BITS
    fixed = _scaled(middle, exponent + work) if magnitude(x) < 16 else None
    if fixed is not None and (fixed >> work) ** 2 < 1.5 * work:
        anchor = ((fixed >> work - ANCHOR_BITS - 1) + 1) >> 1
        step, total = fixed - (anchor << work - ANCHOR_BITS), 0
        for coefficient in _mills_series(anchor, work):
            total = (total * step >> work) + coefficient
        value = balls.rounded(total, 1 << GUARD_BITS, -work, bits)
    else:  # the terms of 1 - 1/x^2 + 3/x^4 - ... fall below 2^-work before they grow
        reciprocal = inv((middle, 0, exponent), work)
        ratio = _scaled(reciprocal[0] ** 2, 2 * reciprocal[2] + work)
        total, term, odd = 0, 1 << work, 1
        while term:
            total += term if odd % 4 == 1 else -term
            term, odd = term * odd * ratio >> work, odd + 2
        value = mul((total, 1 << GUARD_BITS, -work), reciprocal, bits)
    return value[0], value[1] + 2 * value[0] * radius // middle + 1, value[2]


@lru_cache(maxsize=64)
def _density_at_zero(bits: int) -> Ball:
    return inv(balls.sqrt(mul((2, 0, 0), constant("pi", bits), bits), bits), bits)


@remembered
def normal_cdf(x: Ball, bits: int) -> Ball:
    side = sign(x)
    if not side:
        return 1, 0, -1
    # The very steps of `bell`, so that phi and Phi share one remembered exp.
    exponent = neg(mul(mul(x, x, bits), inv((2, 0, 0), bits), bits), bits)
    density = mul(exp(exponent, bits), _density_at_zero(bits), bits)
    tail = mul(density, mills(balls.absolute(x, bits), bits), bits)
    return tail if side < 0 else add(ONE, neg(tail, bits), bits)


def _by_ends(function: Callable[[Any], Any], x: Ball, bits: int, has_zeros: bool) -> Ball:
    """Over a narrow ball a smooth function stays near its values at the two ends."""
    if not balls.is_accurate(x, bits // 2) or abs(magnitude(x)) > MAX_MAGNITUDE:
        raise Unknown("the argument is too wide or too extreme")
    with mp.workprec(bits + 2 * GUARD_BITS):
        first, *others = (from_raw(mp.mpf(function(end))._mpf_, bits) for end in set(_ends(x)))
    for other in others:
        middle, radius, exponent = add(other, neg(first, bits), bits)
        first = add(first, (0, 2 * (abs(middle) + radius), exponent), bits)
    # Near a zero mpmath's error is absolute, not relative.
    return add(first, (0, 1, -bits), bits) if has_zeros else first


def _avoid_poles(x: Ball) -> None:
    if sign(x) <= 0 and not _excludes_integers(x):
        raise Unknown("a pole may be near") if x[1] else Undefined("a pole of the gamma function")


def gamma(x: Ball, bits: int) -> Ball:
    _avoid_poles(x)
    return _by_ends(mp.gamma, x, bits, has_zeros=False)


def loggamma(x: Ball, bits: int) -> Ball:
    if sign(x) <= 0:
        raise Undefined("loggamma of a number that is not positive")
    return _by_ends(mp.loggamma, x, bits, has_zeros=True)


def polygamma(order: Ball, x: Ball, bits: int) -> Ball:
    _avoid_poles(x)
    n = int(balls.to_mpf(order))
    if n and balls.to_mpf(x) < -MAX_POLYGAMMA_WALK:
        raise Unknown("the argument of polygamma is too far below zero")
    return _by_ends(lambda end: mp.psi(n, end), x, bits, has_zeros=n == 0 or x[0] < 0)


def normal_quantile(p: Ball, bits: int) -> Ball:
    complement = add(ONE, neg(p, bits), bits)
    if sign(p) <= 0 or sign(complement) <= 0:
        raise Undefined("Phiinv outside (0, 1)")
    tail = min(p, complement, key=balls.to_mpf)
    if magnitude(tail) < -1000:
        raise Unknown("the argument of Phiinv is too near an end")

    def by_newton(target: Any) -> Any:
        x = mp.mpf(NormalDist().inv_cdf(float(target)))
        for _ in range((bits // 20).bit_length()):
            x -= (mp.ncdf(x) - target) / mp.npdf(x)
        return x

    lower = _by_ends(by_newton, tail, bits, has_zeros=True)
    return lower if tail is p else neg(lower, bits)


def constant(name: str, bits: int) -> Ball:
    return from_raw({"pi": libmp.mpf_pi, "euler_gamma": libmp.mpf_euler}[name](bits + GUARD_BITS), bits)


PRIMITIVES: dict[str, Callable[..., Ball]] = {
    "add": add,
    "mul": mul,
    "neg": neg,
    "inv": inv,
    "abs": balls.absolute,
    "sqrt": balls.sqrt,
    "pow": power,
    "exp": exp,
    "log": log,
    "log_near_one": log_near_one,
    "sin": _gentle(libmp.mpf_sin, ZERO),
    "cos": _gentle(libmp.mpf_cos, ONE),
    "atan": _gentle(libmp.mpf_atan, ZERO),
    "Phi": normal_cdf,
    "mills": mills,
    "Phiinv": normal_quantile,
    "gamma": gamma,
    "loggamma": loggamma,
    "polygamma": polygamma,
    "first": lambda value, needed, bits: value,
}
