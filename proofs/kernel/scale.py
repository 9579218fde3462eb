"""The scale in which expansions are written, as t falls to 0.

With L1 = log(1/t), L2 = log(L1), ..., a monomial is exp(c1*b1 + c2*b2 + ...), where each b is an Lk or
an unbounded monomial, and outgrows the next. So t is exp(-L1), and exp(-1/t^2) is exp(-exp(2*L1)).
Every monomial is positive, and the sign of c1 says whether it tends to infinity or to 0.
"""

from __future__ import annotations

from typing import Any

from flint import arb, fmpq

from proofs.kernel.balls import enclose
from proofs.kernel.errors import Rejected, require
from proofs.kernel.normal import Field
from proofs.kernel.ratios import Ratio, Value, are_equal, is_zero
from proofs.kernel.signs import NEGATIVE, POSITIVE, signs_of
from proofs.kernel.terms import Term


class NeedSign(Rejected):
    """The expansion depends on the sign of `term`, which is not evident."""

    def __init__(self, term: Term) -> None:
        super().__init__(f"the sign of {term} is not evident")
        self.term = term


class Monomial:
    """`parts` are the pairs (b, c), where a whole number k stands for Lk. Equal monomials are one object."""

    __slots__ = ("parts", "products", "scale")

    def __init__(self, scale: Scale, parts: tuple[tuple[Any, Value], ...]) -> None:
        self.scale, self.parts = scale, parts
        self.products: dict[Monomial, Monomial] = {}

    def __mul__(self, other: Monomial) -> Monomial:
        if other not in self.products:
            self.products[other] = self.scale.exponential([*self.parts, *other.parts])
        return self.products[other]

    def __pow__(self, exponent: Value) -> Monomial:
        return self.scale.exponential([(base, c * exponent) for base, c in self.parts])

    def __truediv__(self, other: Monomial) -> Monomial:
        return self * other**-1

    def __lt__(self, other: Monomial) -> bool:
        """Whether self/other tends to 0."""
        known = self.scale.order
        if (self, other) not in known:
            quotient = self / other
            known[self, other] = bool(quotient.parts) and self.scale.sign(quotient.parts[0][1]) == NEGATIVE
        return known[self, other]


class Scale:
    """With a `radius`, bounds hold for 0 < t <= radius. Without one, they hold for small enough t."""

    def __init__(self, field: Field, radius: fmpq | None) -> None:
        self.field, self.radius = field, radius
        self.order: dict[tuple[Monomial, Monomial], bool] = {}
        self._monomials: dict[tuple[Any, ...], Monomial] = {}
        self._exponents: list[Ratio] = []
        self._suprema: dict[Monomial, arb] = {}
        self._balls: dict[Term, arb] = {}
        self.one = self.exponential([])
        self.t = self.exponential([(1, fmpq(-1))])

    def sign(self, value: Value) -> int:
        """The one strict sign that a coefficient has throughout the context."""
        signs = self.field.signs(value) if self.radius is None else signs_of(self.ball(value))
        if signs not in (POSITIVE, NEGATIVE):
            raise NeedSign(self.field.term(value))
        return signs

    def ball(self, value: Value) -> arb:
        if not isinstance(value, Ratio):
            return arb(value)
        above, below = [
            sum((c * self._atom_product(exponents) for exponents, c in polynomial.terms()), arb(0))
            for polynomial in (value.top, value.bottom)
        ]
        return above / below

    def _atom_product(self, exponents: tuple[int, ...]) -> arb:
        result = arb(1)
        for place, k in enumerate(exponents):
            if k:
                term = self.field.atoms[place].term
                if term not in self._balls:
                    self._balls[term] = enclose(term, {})
                result *= self._balls[term] ** int(k)
        return result

    def exponential(self, parts: list[tuple[Any, Value]]) -> Monomial:
        """exp of the sum of c*b over the parts."""
        merged: dict[Any, Value] = {}
        for base, c in parts:
            if isinstance(base, Monomial) and len(base.parts) == 1:
                inner, exponent = base.parts[0]
                base = inner - 1 if isinstance(inner, int) and inner > 1 and is_zero(exponent - 1) else base
            merged[base] = merged.get(base, 0) + c
        bases = [base for base, c in merged.items() if not is_zero(c)]
        if all(isinstance(base, int) for base in bases):
            bases.sort()
        elif len(bases) > 1:
            bases.sort(key=self.monomial, reverse=True)
        key = tuple((base, self._key(merged[base])) for base in bases)
        if key not in self._monomials:
            self._monomials[key] = Monomial(self, tuple((base, merged[base]) for base in bases))
        return self._monomials[key]

    def _key(self, exponent: Value) -> Any:
        if not isinstance(exponent, Ratio):
            return int(exponent.p), int(exponent.q)
        for place, known in enumerate(self._exponents):
            if are_equal(known, exponent):
                return place
        self._exponents.append(exponent)
        return len(self._exponents) - 1

    def monomial(self, base: Any) -> Monomial:
        if isinstance(base, Monomial):
            return base
        # Lk = exp(Lk+1) only where Lk is positive.
        require(self.radius is None or self._least(base) > 0, "the radius is too large for a logarithm")
        return self.exponential([(base + 1, fmpq(1))])

    def _least(self, base: Any) -> arb:
        """A lower bound of b on the neighbourhood."""
        if isinstance(base, Monomial):
            return (1 / self.supremum(base**-1)).lower()
        return -arb(self.radius).log() if base == 1 else self._least(base - 1).log()

    def supremum(self, monomial: Monomial) -> arb:
        """An upper bound on the neighbourhood of a monomial that is 1 or tends to 0."""
        if self.radius is None or not monomial.parts:
            return arb(1)
        if monomial not in self._suprema:
            # The terms that grow are charged to the first, and each falling one is least at the radius.
            (first, lead), *others = [(base, self.ball(c)) for base, c in monomial.parts]
            require(all(c < 0 or c > 0 for _, c in others), "the sign of an exponent is not known")
            exponent = arb(0)
            for base, c in others:
                if c < 0:
                    exponent += c * self._least(base)
                else:
                    lead += c.abs_upper() * self._largest_ratio(base, first)
            bound = (exponent + lead * self._least(first)).exp()
            require(lead < 0 and bound.is_finite(), "the radius is too large for the terms to be in order")
            self._suprema[monomial] = bound.upper()
        return self._suprema[monomial]

    def _largest_ratio(self, slower: Any, faster: Any) -> arb:
        if isinstance(slower, int) and isinstance(faster, int):
            # A later L is at most log(y) for y = L(faster), and log(y)/y falls from 1/e once y passes e.
            require(self._least(slower - 1) > 0, "the radius is too large for a logarithm")
            y = self._least(faster).max(arb.const_e())
            return y.log() / y
        return self.supremum(self.monomial(slower) / self.monomial(faster))
