"""Normal forms of exponentials, logarithms, roots and absolute values.

Each method takes values for which the function is known to be defined.
"""

from __future__ import annotations

from flint import fmpq, fmpz

from proofs.kernel.atoms import Atoms
from proofs.kernel.errors import require
from proofs.kernel.ratios import MAX_POWER, Ratio, Value, power
from proofs.kernel.signs import NEGATIVE, NIL, POSITIVE
from proofs.kernel.terms import apply, number

MAX_ROOT_DEGREE = 60
HALF = fmpq(1, 2)


def _prime_powers(value: fmpq) -> list[tuple[fmpq, int]]:
    """Factors of a positive rational. Large ones may stay composite, which costs only completeness."""

    def factors(whole: fmpz) -> list[tuple[fmpz, int]]:
        return whole.factor_smooth(15) if whole.bit_length() < 4000 else [(whole, 1)]

    return [(fmpq(p), sign * int(k)) for part, sign in ((value.p, 1), (value.q, -1)) for p, k in factors(part)]


class Powers(Atoms):
    def exp(self, value: Value) -> Value:
        """exp(c*u + ...) is a whole power of exp(unit*u), times the rest."""
        result = fmpq(1)
        for multiple, piece in self.pieces(value):
            inner = self.as_atom(piece)
            if inner and inner.op == "log" and multiple.q <= MAX_ROOT_DEGREE and abs(multiple) <= MAX_POWER:
                result = result * self._factor_power(inner.argument, multiple)
            else:
                result = result * self._exp_piece(multiple, piece)
        return result

    def _exp_piece(self, multiple: fmpq, piece: Value) -> Value:
        unit = self.plan.unit("exp", self.term(piece), multiple)
        argument = piece * unit
        term, inner = apply("exp", self.term(argument)), self.as_atom(argument)
        if inner and inner.op == "loggamma":
            term = apply("gamma", inner.term.args[0])
        elif len(logs := [a for a in self.atoms_of(piece) if a.op == "log"]) == 1:
            exponent = argument / logs[0].value
            if all(atom is not logs[0] for atom in self.atoms_of(exponent)) and piece.bottom.is_one():
                term = logs[0].term.args[0] ** self.term(exponent)
        return power(self.atom(term, "exp", argument), int((multiple / unit).p))

    def log(self, value: Value) -> Value:
        """The sum of the logarithms of its factors' absolute values; none is 0, as the value is positive."""
        constant, factors = self._oriented(value)
        require(constant != 0, "the logarithm of 0")
        result = fmpq(0)
        for prime, exponent in _prime_powers(abs(constant)):
            result = result + self.function("log", prime) * exponent
        for factor, exponent, signs in factors:
            result = result + self._factor_log(self._factor_abs(factor) if signs & NEGATIVE else factor) * exponent
        return result

    def _factor_log(self, factor: Value) -> Value:
        inner = self.as_atom(factor)
        if inner and inner.op == "exp":
            return inner.argument
        if inner and inner.op == "root":
            return self.log(inner.argument) / inner.detail
        return self.function("log", factor)

    def _oriented(self, value: Value, strictly: bool = True) -> tuple[fmpq, list[tuple[Ratio, int, int]]]:
        """The factors of a positive value. If the sign of only one is open, it follows from the others."""
        constant, factors = self.signed_factors(value)
        unknown = [k for k, (_, exponent, signs) in enumerate(factors) if exponent % 2 and signs & NEGATIVE]
        others_nonzero = all(not signs & NIL for k, (_, _, signs) in enumerate(factors) if k not in unknown)
        if len(unknown) == 1 and (strictly or others_nonzero):
            factor, exponent, _ = factors[unknown[0]]
            factors[unknown[0]] = (factor if constant > 0 else -factor, exponent, POSITIVE | NIL)
            constant = abs(constant)
        return constant, factors

    def abs(self, value: Value) -> Value:
        constant, factors = self.signed_factors(value)
        parts = [(self._factor_abs(p) if signs & NEGATIVE else p, k) for p, k, signs in factors]
        return abs(constant) * self.multiplied(parts)

    def _factor_abs(self, factor: Ratio) -> Ratio:
        return self.relate(self.function("abs", factor), 2, factor * factor)

    def root(self, value: Value, exponent: fmpq, strictly: bool = False) -> Value:
        """A fractional power of a non-negative value; `strictly` if it is known to be positive."""
        strictly = strictly or exponent < 0
        constant, factors = self._oriented(value, strictly)
        if constant == 0:
            require(exponent > 0, "a denominator is identically 0")
            return constant
        # Factors of unknown sign stay under one root, and so does any that could hide their sign by being 0.
        is_open = any(k % 2 and signs & NEGATIVE for _, k, signs in factors)
        result, rest = fmpq(1), fmpq(1 if constant > 0 else -1)
        for factor, k, signs in factors:
            if is_open and ((k % 2 and signs & NEGATIVE) or (signs & NIL and not strictly)):
                kept = 2 - k % 2
                rest, k = rest * power(factor, kept), k - kept
            if k:
                result = result * self._factor_power(
                    self._factor_abs(factor) if signs & NEGATIVE else factor, k * exponent
                )
        if is_open:
            result = result * self._factor_power(rest, exponent)
        else:
            require(constant > 0, "a root of a value that is never positive")
        for prime, k in _prime_powers(abs(constant)):
            result = result * self._factor_power(prime, k * exponent)
        return result

    def _factor_power(self, base: Value, exponent: fmpq) -> Value:
        """A rational power of a non-negative polynomial."""
        if exponent.q == 1:
            return power(base, int(exponent.p))
        inner, term = self.as_atom(base), self.term(base)
        if inner and inner.op == "exp":
            return self.exp(inner.argument * exponent)
        if inner and inner.op == "root":
            return self._factor_power(inner.argument, exponent / inner.detail)
        if exponent.q > MAX_ROOT_DEGREE:
            if self.context.shows(term, POSITIVE):
                return self._exp_piece(exponent, self.function("log", base))
            return self.atom(term ** number(exponent))
        degree = int(self.plan.unit("root", term, fmpq(1, exponent.q)).q)
        root = self.atom(apply("sqrt", term) if degree == 2 else term ** fmpq(1, degree), "root", base, degree)
        whole, rest = divmod(int((exponent * degree).p), degree)
        if exponent < 0:
            return power(base, whole + 1) / power(self.relate(root, degree, base), degree - rest)
        return power(base, whole) * power(self.relate(root, degree, base), rest)
