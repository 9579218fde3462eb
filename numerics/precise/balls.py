"""Binary floating point that carries its own error, so that a digit lost to cancellation is never trusted.

A ball `(middle, radius, exponent)` holds the reals within `radius * 2^exponent` of `middle * 2^exponent`.
The exponent is unbounded. Plain tuples of integers cost less than mpmath's own numbers.
"""

from fractions import Fraction
from math import isqrt
from typing import Any

from mpmath import mp
from mpmath.libmp import from_man_exp

Ball = tuple[int, int, int]
ZERO: Ball = (0, 0, 0)
ONE: Ball = (1, 0, 0)


class Undefined(ArithmeticError):
    """The expression certainly has no real value at this point."""


class Unknown(ArithmeticError):
    """The value could not be found at this precision. That says nothing about the expression."""


def rounded(middle: int, radius: int, exponent: int, bits: int) -> Ball:
    excess = (abs(middle) + radius).bit_length() - bits
    if excess <= 0:
        return middle, radius, exponent
    kept = middle >> excess
    exact = not radius and kept << excess == middle
    return kept, 0 if exact else (radius >> excess) + 2, exponent + excess


def from_rational(value: Fraction | float, bits: int) -> Ball:
    top, bottom = value.as_integer_ratio()
    if bottom & (bottom - 1):
        return mul(rounded(top, 0, 0, bits), inv(rounded(bottom, 0, 0, bits), bits), bits)
    return rounded(top, 0, 1 - bottom.bit_length(), bits)


def from_raw(raw: Any, bits: int) -> Ball:
    """The ball around a result of mpmath's that is good to `bits` bits."""
    negative, mantissa, exponent, length = raw
    if not mantissa and exponent:
        raise Unknown("mpmath gave no finite value")
    padding = max(0, bits - length)
    return rounded((-1 if negative else 1) * int(mantissa) << padding, 2, int(exponent) - padding, bits)


def to_mpf(x: Ball) -> Any:
    """The middle, unrounded."""
    return mp.make_mpf(from_man_exp(x[0], x[2]))


def magnitude(x: Ball) -> int:
    """Every number in the ball is smaller in size than 2 to this power."""
    return (abs(x[0]) + x[1]).bit_length() + x[2]


def is_accurate(x: Ball, bits: int) -> bool:
    return abs(x[0]) >> bits >= x[1]


def sign(x: Ball) -> int:
    middle, radius, _ = x
    if radius and abs(middle) <= radius:
        raise Unknown("the sign is lost in rounding")
    return (middle > 0) - (middle < 0)


def add(x: Ball, y: Ball, bits: int) -> Ball:
    if x[2] < y[2]:
        x, y = y, x
    middle, radius, exponent = x
    gap = exponent - y[2]
    if gap <= 4 * bits:
        return rounded((middle << gap) + y[0], (radius << gap) + y[1], y[2], bits)
    if not (middle or radius):
        return y
    return rounded(middle << bits, (radius << bits) + bool(y[0] or y[1]), exponent - bits, bits)


def neg(x: Ball, bits: int) -> Ball:
    return -x[0], x[1], x[2]


def absolute(x: Ball, bits: int) -> Ball:
    return abs(x[0]), x[1], x[2]


def mul(x: Ball, y: Ball, bits: int) -> Ball:
    m, r, e = x
    n, s, f = y
    return rounded(m * n, (abs(m) + r) * s + abs(n) * r, e + f, bits)


def inv(x: Ball, bits: int) -> Ball:
    if not sign(x):
        raise Undefined("division by zero")
    middle, radius, exponent = x
    shift = bits + middle.bit_length() - 1
    quotient, remainder = divmod(1 << shift, middle)
    spread = radius and (abs(quotient) + 1) * radius // (abs(middle) - radius) + 1
    return quotient, spread + bool(remainder), -shift - exponent


def sqrt(x: Ball, bits: int) -> Ball:
    side = sign(x)
    if side < 0:
        raise Undefined("the square root of a negative number")
    if not side:
        return ZERO
    middle, radius, exponent = x
    shift = max(0, 2 * bits - middle.bit_length())
    shift += (exponent - shift) % 2
    root = isqrt(middle << shift)
    exact = not radius and root * root == middle << shift
    return root, 0 if exact else (radius << shift) // root + 2, (exponent - shift) // 2
