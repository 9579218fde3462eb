"""Expand a term as its variable approaches a point or infinity from one side.

The term must be defined on the neighbourhood. Other variables are constants there.
"""

from __future__ import annotations

from functools import reduce
from math import factorial

from flint import arb, fmpq

from proofs.kernel.balls import taylor
from proofs.kernel.derivatives import derivative, require_independent
from proofs.kernel.domains import own_conditions
from proofs.kernel.errors import Rejected, require
from proofs.kernel.functions import ARCSINE, FUNCTIONS, formula, mills_coefficient, polygamma_step, stirling_coefficient
from proofs.kernel.normal import Field
from proofs.kernel.ratios import Ratio, Value, is_zero, power
from proofs.kernel.scale import NeedSign, Scale
from proofs.kernel.series import Arithmetic, NeedOrder, Series
from proofs.kernel.signs import NEGATIVE, NIL, POSITIVE
from proofs.kernel.terms import INFINITY, ONE, PI, Term, apply, is_infinite, substitute, total, variable

MAX_ORDER = 40
_Z = variable("z")


class Expansion(Arithmetic):
    """x = point + side*t, or x = 1/t or -1/t at an infinite point."""

    def __init__(self, field: Field, name: str, point: Term, side: int, order: int, radius: fmpq | None = None) -> None:
        require(2 <= order <= MAX_ORDER and side in (1, -1) and name not in point.free, "the expansion is ill-formed")
        super().__init__(Scale(field, radius), order)
        self.field, self.name = field, name
        if is_infinite(point):
            x = self.single(fmpq(1 if point is INFINITY else -1), self.scale.t**-1)
        else:
            x = self.add(self.single(field.of(point)), self.single(fmpq(side), self.scale.t))
        self._series = {variable(name): x}

    def of(self, term: Term) -> Series:
        if term not in self._series:
            self._series[term] = self._expand(term) if self.name in term.free else self.single(self.field.of(term))
        return self._series[term]

    def _expand(self, term: Term) -> Series:
        op, args = term.op, term.args
        if op == "add":
            return self.add(*map(self.of, args))
        if op == "mul":
            return reduce(self.multiply, map(self.of, args))
        if op == "neg":
            return self.scaled(self.of(args[0]), fmpq(-1))
        if op == "inv":
            return self._power(self.of(args[0]), fmpq(-1))
        if op == "pow" and self.name in args[1].free:
            return self.of(apply("exp", args[1] * apply("log", args[0])))
        if op in ("pow", "sqrt"):
            return self._power(self.of(args[0]), self.field.of(args[1] if op == "pow" else ONE / 2))
        if op in ("gamma", "loggamma", "polygamma"):
            return self._gamma(term)
        if op not in FUNCTIONS:
            require_independent(term, self.name)
            raise Rejected(f"{op} cannot be expanded")
        is_at_edge = op == "asin" and is_zero(1 - power(self.split(self.of(args[0]))[1], 2))
        if definition := ARCSINE if is_at_edge else FUNCTIONS[op].definition:
            return self.of(formula(definition, args[0]))
        inner = self.of(args[0])
        if op in ("exp", "log"):
            return self._exp(inner) if op == "exp" else self._log(inner)
        if op == "abs":
            return self.scaled(inner, fmpq(-1)) if inner.terms and self.sign(inner) == NEGATIVE else inner
        if not self._is_unbounded(inner):
            return self._analytic(apply(op, _Z), inner)
        if op in ("sin", "cos"):
            return Series((), (self.scale.one, arb(1)))
        is_positive = self.sign(inner) == POSITIVE
        if op == "atan":
            return self.of((PI if is_positive else -PI) / 2 - apply(op, ONE / args[0]))
        require(op == "Phi", f"{op} cannot be expanded at infinity")
        if is_positive:
            return self.of(ONE - apply(op, -args[0]))
        mills = self._enveloping(-args[0], [(2 * k + 1, mills_coefficient(k)) for k in range(self.order // 2 + 2)])
        return self.multiply(self.of(apply("phi", args[0])), mills)

    def _is_unbounded(self, series: Series) -> bool:
        return bool(series.terms) and self.scale.one < series.terms[0][0]

    def _enveloping(self, argument: Term, terms: list[tuple[int, fmpq]]) -> Series:
        """The sum of c/argument^k, the last of which only bounds the error. The argument is positive."""
        self.require_positive(self.of(argument))
        parts = [self.scaled(self.of((ONE / argument) ** k), c) for k, c in terms]
        return self.add(*parts[:-1], Series((), self.magnitude(parts[-1])))

    def _power(self, base: Series, exponent: Value) -> Series:
        is_whole = not isinstance(exponent, Ratio) and exponent.q == 1
        if is_whole and 0 <= exponent <= 1000:
            result = self.single(fmpq(1))
            for digit in bin(int(exponent.p))[2:]:
                result = self.multiply(result, result)
                result = self.multiply(result, base) if digit == "1" else result
            return result
        if not base.terms and self.scale.sign(exponent) == POSITIVE:
            size = arb(1) if self.scale.radius is None else self.scale.ball(exponent)
            return Series((), base.error and (base.error[0] ** exponent, base.error[1] ** size))
        monomial, c, small = self.factored(base)
        if is_whole:
            lead = power(c, int(exponent.p))
        else:
            require(self.scale.sign(c) == POSITIVE, "a base is negative")
            is_rational = not isinstance(exponent, Ratio)
            lead = self.field.root(c, exponent, True) if is_rational else self.field.exp(exponent * self.field.log(c))
        binomials = [fmpq(1)]
        for k in range(self.order):
            binomials.append(binomials[-1] * (exponent - k) / (k + 1))

        def bound(reach: arb, k: int) -> arb:
            require(1 + reach > 0, "the radius is too large for a power")
            ends = [end ** (self.scale.ball(exponent) - k) for end in ((1 + reach).lower(), (1 + reach).upper())]
            return self.scale.ball(binomials[k]) * ends[0].union(ends[1])

        return self.scaled(self.compose(small, binomials.__getitem__, bound), lead, monomial**exponent)

    def _exp(self, series: Series) -> Series:
        large, constant, small = self.split(series)
        rest = self.compose(small, lambda k: fmpq(1, factorial(k)), lambda reach, k: reach.upper().exp() / factorial(k))
        return self.scaled(rest, self.field.exp(constant), self.scale.exponential(list(large.terms)))

    def _log(self, series: Series) -> Series:
        monomial, c, small = self.factored(series)
        require(self.scale.sign(c) == POSITIVE, "the argument of a logarithm is negative")

        def bound(reach: arb, k: int) -> arb:
            require(1 + reach > 0, "the radius is too large for a logarithm")
            return 1 / (k * (1 + reach).lower() ** k)

        rest = self.compose(small, lambda k: fmpq((-1) ** (k + 1), k) if k else self.field.log(c), bound)
        return self.add(rest, *[self.single(multiple, self.scale.monomial(base)) for base, multiple in monomial.parts])

    def _analytic(self, function: Term, argument: Series) -> Series:
        """A function of z around the limit of its argument."""
        _, centre, small = self.split(argument)
        place = self.field.term(centre)
        for condition, _ in own_conditions(apply(function.op, place)) if function.op in ("asin", "Phiinv") else ():
            if self.field.signs(self.field.of(condition)) != POSITIVE:
                raise NeedSign(condition)

        def coefficient(k: int) -> Value:
            return self.field.of(substitute(derivative(function, "z", k), {"z": place})) / factorial(k)

        def bound(reach: arb, k: int) -> arb:
            return taylor(function, {"z": self.scale.ball(centre) + reach}, {"z": arb(1)}, k + 1)[k]

        return self.compose(small, coefficient, bound)

    def _gamma(self, term: Term) -> Series:
        op, z = term.op, term.args[-1]
        inner, order = self.of(z), int(term.args[0].value) if op == "polygamma" else -1
        if self._is_unbounded(inner):
            if op == "gamma":
                self.require_positive(inner)
                return self.of(apply("exp", apply("loggamma", z)))
            terms = [(2 * k + order, stirling_coefficient(order, k)) for k in range(1, self.order // 2 + 2)]
            return self.add(self.of(_stirling_head(order, z)), self._enveloping(z, terms))
        centre = self.split(inner)[1]
        if is_zero(centre) or (not isinstance(centre, Ratio) and -50 < centre < 0):
            shifted = Term(op, (*term.args[:-1], z + 1))
            if op == "polygamma":
                return self.of(shifted - (ONE / z) ** (order + 1) * polygamma_step(order))
            return self.of(shifted / z if op == "gamma" else shifted - apply("log", z))
        require(self.scale.sign(centre) == POSITIVE, "the argument of a gamma function is negative")
        return self._analytic(Term(op, (*term.args[:-1], _Z)), inner)

    def eventual_signs(self, term: Term) -> int:
        """The signs near the point. For a term without the variable, they are those of the context."""
        if self.name not in term.free:
            return self.field.signs(self.field.of(term))
        try:
            return self.sign(self.of(term))
        except NeedOrder:
            if is_zero(self.field.of(term)):
                return NIL
            raise

    def limit(self, term: Term) -> Term:
        """The limit as a term, `oo` or `-oo`."""
        if term.op == "Phiinv" and (end := self.limit(term.args[0]).rational) in (0, 1):
            return INFINITY if end else -INFINITY
        try:
            series = self.of(term)
            if self._is_unbounded(series):
                return INFINITY if self.sign(series) == POSITIVE else -INFINITY
            return self.field.term(self.split(series)[1])
        except (NeedSign, NeedOrder):
            # Terms need not be ranked against each other if each has a finite limit.
            if term.op in ("add", "mul", "neg"):
                limits = [self.limit(arg) for arg in term.args]
                if not any(map(is_infinite, limits)):
                    return self.field.term(self.field.of(Term(term.op, tuple(limits))))
            raise


def _stirling_head(order: int, z: Term) -> Term:
    """The terms that come before the Bernoulli series (DLMF 5.11.1, 5.11.2 and 5.15.8)."""
    if order == -1:
        return formula("(z - 1/2)*log(z) - z + log(2*pi)/2", z)
    if order == 0:
        return formula("log(z) - 1/(2*z)", z)
    head = total([(ONE / z) ** order * factorial(order - 1), (ONE / z) ** (order + 1) * fmpq(factorial(order), 2)])
    return head if order % 2 else -head
