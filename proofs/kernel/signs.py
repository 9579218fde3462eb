"""Sets of signs, as bit masks: what may be true of a real number."""

from functools import cache
from typing import Any

NEGATIVE, NIL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
SIGNS_OF = {"<": NEGATIVE, "<=": NONPOSITIVE, "=": NIL, "!=": NONZERO, ">=": NONNEGATIVE, ">": POSITIVE}
OPERATOR_OF = {signs: operator for operator, signs in SIGNS_OF.items()}


def within(signs: int, allowed: int) -> bool:
    return not signs & ~allowed


def signs_of(value: Any) -> int:
    """The signs that a rational has, or that a ball may have."""
    return (not value >= 0) * NEGATIVE | (not (value > 0 or value < 0)) * NIL | (not value <= 0) * POSITIVE


def negated(signs: int) -> int:
    return (signs & NEGATIVE) << 2 | signs & NIL | (signs & POSITIVE) >> 2


@cache
def times(left: int, right: int) -> int:
    parts = ((NEGATIVE, negated(right)), (NIL, right and NIL), (POSITIVE, right))
    return _union(signs for sign, signs in parts if left & sign)


@cache
def plus(left: int, right: int) -> int:
    pairs = [(a, b) for a in (1, 2, 4) if left & a for b in (1, 2, 4) if right & b]
    return _union(b if a in (NIL, b) else a if b == NIL else ANY for a, b in pairs)


def raised(signs: int, exponent: int) -> int:
    """The signs of a whole power that is known to be defined."""
    if exponent == 0:
        return POSITIVE
    signs &= NONZERO if exponent < 0 else ANY
    return signs if exponent % 2 else (signs | negated(signs)) & NONNEGATIVE


def _union(masks: Any) -> int:
    return sum({sign for mask in masks for sign in (1, 2, 4) if mask & sign})
