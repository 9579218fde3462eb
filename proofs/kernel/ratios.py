"""Quotients of polynomials over the rationals, reduced by the relations among their atoms.

A value is a `Ratio` or, when it is constant, a plain rational. A denominator is never 0 at a point
where the term that the value came from is defined.
"""

from __future__ import annotations

from math import prod
from typing import Any

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from proofs.kernel.errors import TooLarge, require
from proofs.kernel.terms import require_storable

MAX_MONOMIALS = 60_000
MAX_POWER = 2_000
# FLINT cannot be interrupted, so nothing is handed to it that would take more than a few seconds.
MAX_DEGREE = 5_000
MAX_DIVIDED_DEGREE = 40
MAX_FACTORED_DEGREE = 300
MAX_FACTORED_BITS = 50_000


def _height(polynomial: fmpq_mpoly) -> int:
    return max((coefficient.height_bits() for coefficient in polynomial.coeffs()), default=0)


def _common_factor(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    """The greatest one, unless finding it or dividing by it could fill the memory."""
    lower, higher = sorted((left.total_degree(), right.total_degree()))
    shared = zip(left.degrees(), right.degrees(), strict=True) if higher > MAX_DIVIDED_DEGREE else ()
    dense_size = prod(max(pair) for pair in shared if min(pair) > 0 and max(pair) > 20)
    is_large = lower > MAX_FACTORED_DEGREE or dense_size > MAX_MONOMIALS
    return left.gcd(right.term_content() if is_large else right)


def factored(polynomial: fmpq_mpoly) -> tuple[fmpq, list[tuple[fmpq_mpoly, int]]]:
    """A constant and powers whose product is the polynomial. They are irreducible unless it is very large."""
    if polynomial.total_degree() <= MAX_FACTORED_DEGREE and _height(polynomial) <= MAX_FACTORED_BITS:
        return polynomial.factor()
    content = polynomial.term_content()
    (constant, factors), rest = content.factor(), polynomial / content
    return (constant * rest.leading_coefficient(), factors) if rest.is_constant() else (constant, [*factors, (rest, 1)])


class Ring:
    """Later atoms rank higher, so that each relation `atom^q = earlier atoms` lowers what it reduces."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.polynomials = fmpq_mpoly_ctx.get(("a", size), "lex")
        self.one = self.polynomials.constant(1)
        self.relations: dict[int, tuple[int, fmpq_mpoly]] = {}

    def generator(self, place: int) -> Ratio:
        return Ratio(self, self.polynomials.gen(place), self.one)

    def multiply(self, left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
        if left.total_degree() + right.total_degree() > MAX_DEGREE:
            raise TooLarge("a polynomial has too high a degree")
        if len(left) * len(right) > 100 * MAX_MONOMIALS or len(result := left * right) > MAX_MONOMIALS:
            raise TooLarge("a polynomial has too many terms")
        return result

    def reduce(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        degrees = polynomial.degrees() if self.relations else ()
        for place in reversed(self.relations):
            degree, relation = self.relations[place]
            if degrees[place] >= degree:
                polynomial %= relation
                degrees = polynomial.degrees()
        return polynomial

    def ratio(self, top: fmpq_mpoly, bottom: fmpq_mpoly | None = None) -> Value:
        top = self.reduce(top)
        if bottom is not None and not bottom.is_one():
            bottom = self.reduce(bottom)
            require(not bottom.is_zero(), "a denominator is identically 0")
            common = _common_factor(top, bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
            if not bottom.is_one():
                return Ratio(self, top, bottom)
        if top.is_constant():
            return fmpq(0) if top.is_zero() else top.leading_coefficient()
        return Ratio(self, top, self.one)

    def parts(self, value: Value) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        return (value.top, value.bottom) if isinstance(value, Ratio) else (self.one * value, self.one)


class Ratio:
    __slots__ = ("bottom", "ring", "top")

    def __init__(self, ring: Ring, top: fmpq_mpoly, bottom: fmpq_mpoly) -> None:
        self.ring, self.top, self.bottom = ring, top, bottom

    def __add__(self, other: Value | int) -> Value:
        ring = self.ring
        if not isinstance(other, Ratio):
            return Ratio(ring, self.top + self.bottom * other, self.bottom)
        if self.bottom == other.bottom:
            return ring.ratio(self.top + other.top, self.bottom)
        common = _common_factor(self.bottom, other.bottom)
        left, right = other.bottom / common, self.bottom / common
        top = ring.multiply(self.top, left) + ring.multiply(other.top, right)
        return ring.ratio(top, ring.multiply(self.bottom, left))

    def __mul__(self, other: Value | int) -> Value:
        ring = self.ring
        if not isinstance(other, Ratio):
            return Ratio(ring, self.top * other, self.bottom) if other else fmpq(0)
        return ring.ratio(ring.multiply(self.top, other.top), ring.multiply(self.bottom, other.bottom))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Value:
        return Ratio(self.ring, -self.top, self.bottom)

    def __sub__(self, other: Value | int) -> Value:
        return self + -other

    def __rsub__(self, other: Value | int) -> Value:
        return -self + other

    def __truediv__(self, other: Value | int) -> Value:
        return self * power(other if isinstance(other, Ratio) else fmpq(other), -1)

    def __rtruediv__(self, other: Value | int) -> Value:
        return self.ring.ratio(self.bottom * other, self.top)

    def places(self) -> list[int]:
        """The atoms that occur."""
        degrees = zip(self.top.degrees(), self.bottom.degrees(), strict=True)
        return [place for place, (above, below) in enumerate(degrees) if above > 0 or below > 0]

    def factors(self) -> tuple[fmpq, list[tuple[Ratio, int]]]:
        """A constant and polynomials with their powers, whose product is the value."""
        (above, top), (below, bottom) = factored(self.top), factored(self.bottom)
        signed = [(p, int(k)) for p, k in top] + [(p, -int(k)) for p, k in bottom]
        return above / below, [(Ratio(self.ring, p, self.ring.one), k) for p, k in signed]


# `Ratio | fmpq`, but the stubs of fmpq do not let it defer to another type's arithmetic.
Value = Any


def is_zero(value: Value) -> bool:
    return not isinstance(value, Ratio) and value == 0


def are_equal(left: Value, right: Value) -> bool:
    if isinstance(left, Ratio) and isinstance(right, Ratio) and not left.ring.relations:
        return bool(left.top == right.top and left.bottom == right.bottom)
    return is_zero(left - right)


def power(value: Value, exponent: int) -> Value:
    require(exponent >= 0 or not is_zero(value), "a denominator is identically 0")
    if not isinstance(value, Ratio):
        require_storable((value.height_bits() - 1) * abs(exponent))
        return value ** (exponent if abs(value) not in (0, 1) or not exponent else 2 - exponent % 2)
    if abs(exponent) > MAX_POWER:
        raise TooLarge("a power is too high to multiply out")
    if abs(exponent) > 2:
        require_storable(max(_height(value.top), _height(value.bottom)) * exponent**2 // 8)
    result, factor = fmpq(1), 1 / value if exponent < 0 else value
    for digit in bin(abs(exponent))[2:]:
        result = result * result * factor if digit == "1" else result * result
    return result
