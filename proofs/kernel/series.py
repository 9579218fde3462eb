"""Finite sums of monomials with exact coefficients, plus one bounded error."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from flint import arb, fmpq

from proofs.kernel.errors import Rejected, require
from proofs.kernel.ratios import Value, is_zero
from proofs.kernel.scale import Monomial, Scale
from proofs.kernel.signs import NIL, POSITIVE, signs_of

# (m, B): a quantity that is at most B*m in absolute value. B means nothing in a scale without a radius.
Bound = tuple[Monomial, arb]


class NeedOrder(Rejected):
    """Every term that was kept has cancelled."""


class Series(NamedTuple):
    """The terms fall in size, and all outgrow the error."""

    terms: tuple[tuple[Monomial, Value], ...]
    error: Bound | None = None


class Arithmetic:
    """Operations on series that keep at most `order` terms of each product."""

    def __init__(self, scale: Scale, order: int) -> None:
        self.scale, self.order = scale, order

    def single(self, value: Value, monomial: Monomial | None = None) -> Series:
        return Series(() if is_zero(value) else ((monomial or self.scale.one, value),))

    def collect(self, terms: Iterable[tuple[Monomial, Value]], errors: list[Bound], limit: int | None = None) -> Series:
        merged: dict[Monomial, Value] = {}
        for monomial, c in terms:
            merged[monomial] = merged[monomial] + c if monomial in merged else c
        ranked = sorted((monomial for monomial, c in merged.items() if not is_zero(c)), reverse=True)
        floor = max((monomial for monomial, _ in errors), default=None)
        kept = [monomial for monomial in ranked[:limit] if floor is None or floor < monomial]
        dropped = [self.size(monomial, merged[monomial]) for monomial in ranked[len(kept) :]]
        return Series(tuple((monomial, merged[monomial]) for monomial in kept), self.joined(errors + dropped))

    def size(self, monomial: Monomial, value: Value) -> Bound:
        return monomial, arb(1) if self.scale.radius is None else self.scale.ball(value).abs_upper()

    def joined(self, bounds: list[Bound]) -> Bound | None:
        if not bounds:
            return None
        top = max(monomial for monomial, _ in bounds)
        if self.scale.radius is None:
            return top, arb(1)
        total = sum((bound * self.scale.supremum(monomial / top) for monomial, bound in bounds), arb(0))
        require(total.is_finite(), "an error could not be bounded")
        return top, total.upper()

    def magnitude(self, series: Series) -> Bound | None:
        return self.joined([self.size(*term) for term in series.terms] + ([series.error] if series.error else []))

    def add(self, *parts: Series) -> Series:
        return self.collect([term for part in parts for term in part.terms], [p.error for p in parts if p.error])

    def scaled(self, series: Series, value: Value, monomial: Monomial | None = None) -> Series:
        if is_zero(value):
            return Series(())
        factor, size = self.size(monomial or self.scale.one, value)
        error = series.error and (series.error[0] * factor, series.error[1] * size)
        return Series(tuple((m * factor, c * value) for m, c in series.terms), error)

    def multiply(self, left: Series, right: Series) -> Series:
        errors = []
        for error, other in ((left.error, right), (right.error, Series(left.terms))):
            if error and (size := self.magnitude(other)):
                errors.append((error[0] * size[0], error[1] * size[1]))
        floor = max((monomial for monomial, _ in errors), default=None)
        terms = []
        for m, c in left.terms:
            for n, d in right.terms:
                if floor is None or floor < m * n:
                    terms.append((m * n, c * d))
                elif self.scale.radius is not None:
                    errors.append((m * n, self.size(m, c)[1] * self.size(n, d)[1]))
        return self.collect(terms, errors, self.order if errors else 4 * self.order)

    def split(self, series: Series) -> tuple[Series, Value, Series]:
        """The unbounded terms, the constant, and what tends to 0."""
        one = self.scale.one
        if series.error and not series.error[0] < one:
            raise NeedOrder("an error does not tend to 0")
        large = tuple((m, c) for m, c in series.terms if one < m)
        small = tuple((m, c) for m, c in series.terms if m < one)
        require(len(large) + len(small) + (one in dict(series.terms)) == len(series.terms), "monomials tie")
        return Series(large), dict(series.terms).get(one, fmpq(0)), Series(small, series.error)

    def factored(self, series: Series) -> tuple[Monomial, Value, Series]:
        """(m, c, u) with series = c*m*(1 + u), where c is never 0 and u tends to 0."""
        if not series.terms:
            raise NeedOrder("there is no leading term")
        (monomial, c), *rest = series.terms
        self.scale.sign(c)
        return monomial, c, self.scaled(Series(tuple(rest), series.error), 1 / c, monomial**-1)

    def sign(self, series: Series) -> int:
        """The sign on the whole neighbourhood. One of the terms that come before any of the other sign must
        outweigh all that could oppose it."""
        if not series.terms:
            if series.error:
                raise NeedOrder("there is no leading term")
            return NIL
        sign, scale = self.scale.sign(series.terms[0][1]), self.scale
        if scale.radius is None:
            return sign
        agrees = [signs_of(scale.ball(c)) == sign for _, c in series.terms]
        opposed = [self.size(*term) for term, agreed in zip(series.terms, agrees, strict=True) if not agreed]
        opposed += [series.error] if series.error else []
        for top, c in series.terms[: [*agrees, False].index(False)]:
            if sum((bound * scale.supremum(m / top) for m, bound in opposed), arb(0)) < scale.ball(c).abs_lower():
                return sign
        raise Rejected("the leading terms do not outweigh the rest at this radius")

    def require_positive(self, series: Series) -> None:
        require(self.sign(series) == POSITIVE, "an argument is not positive")

    def compose(self, small: Series, coefficient: Callable[[int], Value], bound: Callable[[arb, int], arb]) -> Series:
        """Taylor's theorem with Lagrange's remainder, for f(small) where `small` tends to 0.

        `coefficient(k)` is the k-th Taylor coefficient of f at 0; `bound(ball, k)` encloses it over the ball.
        """
        size = self.magnitude(small)
        if size is None:
            return self.single(coefficient(0))
        require(size[0] < self.scale.one, "a series does not tend to 0")
        parts, raised, count = [self.single(coefficient(0))], small, 1
        while count < self.order and raised.terms and not (small.error and size[0] ** count < small.error[0]):
            parts.append(self.scaled(raised, coefficient(count)))
            count += 1
            raised = self.multiply(raised, small) if count < self.order else raised
        remainder = arb(1)
        if self.scale.radius is not None:
            reach = arb(0, size[1] * self.scale.supremum(size[0]))
            remainder = bound(reach, count).abs_upper() * size[1] ** count
        return self.add(*parts, Series((), (size[0] ** count, remainder)))
