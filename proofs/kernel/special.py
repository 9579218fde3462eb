"""Normal forms of the trigonometric, normal and gamma functions."""

from __future__ import annotations

from abc import abstractmethod

from flint import fmpq

from proofs.kernel.errors import require
from proofs.kernel.functions import FUNCTIONS, POLYGAMMA_VALUES, polygamma_step
from proofs.kernel.parser import parse_end
from proofs.kernel.powers import HALF, Powers
from proofs.kernel.ratios import Ratio, Value, are_equal, is_zero, power
from proofs.kernel.terms import Term, apply

MAX_SHIFT = 40
MAX_CONSTANT_SHIFT = 1000
_INVERSES = {"Phi": "Phiinv", "Phiinv": "Phi"}
# A point of the unit circle, as (cosine, sine).
Turn = tuple[Value, Value]


def _rotated(first: Turn, second: Turn) -> Turn:
    return first[0] * second[0] - first[1] * second[1], first[0] * second[1] + first[1] * second[0]


class Special(Powers):
    @abstractmethod
    def of(self, term: Term) -> Value: ...

    def turn(self, angle: Value) -> Turn:
        """Cosine and sine by the addition formulas, from those of a unit of each piece of the angle."""
        result: Turn = (fmpq(1), fmpq(0))
        for multiple, piece in self.pieces(angle):
            (cosine, sine), count = self._unit_turn(multiple, piece)
            for _ in range(abs(count)):
                result = _rotated(result, (cosine, sine if count > 0 else -sine))
        return result

    def _unit_turn(self, multiple: fmpq, piece: Value) -> tuple[Turn, int]:
        inner = self.as_atom(piece)
        if inner and inner.term.op == "pi" and 12 % multiple.q == 0:
            if multiple.q <= 2:
                return (fmpq(0), fmpq(1)), int((2 * multiple).p % 4)
            two, six = self.root(fmpq(2), HALF), self.root(fmpq(6), HALF)
            return ((six + two) / 4, (six - two) / 4), int((12 * multiple).p % 24)
        if inner and inner.op in ("atan", "asin") and multiple.q == 1 and abs(multiple) <= MAX_SHIFT:
            z = inner.argument
            if inner.op == "asin":
                return (self.root(1 - z * z, HALF), z), int(multiple.p)
            cosine = self.root(1 + z * z, -HALF)
            return (cosine, cosine * z), int(multiple.p)
        unit = self.plan.unit("angle", self.term(piece), multiple)
        cosine = self.function("cos", piece * unit)
        sine = self.relate(self.function("sin", piece * unit), 2, 1 - cosine * cosine)
        return (cosine, sine), int((multiple / unit).p)

    def symmetric(self, name: str, value: Value) -> Value:
        """A function with f(c - z) = total - f(z). The first of two such arguments to be seen is the atom."""
        function = FUNCTIONS[name]
        assert function.symmetry
        centre, total = function.symmetry
        mirror = centre - value
        if are_equal(value, mirror):
            return fmpq(total, 2)
        for argument, sign in ((value, 1), (mirror, -1)):
            known = next((atom.value for atom in self.like(name) if are_equal(atom.argument, argument)), None)
            if (inner := self.as_atom(argument)) and inner.op == _INVERSES.get(name):
                known = inner.argument
            if known is None and not self.term(argument).free:
                known = self._tabulated(function.values, argument)
            if known is not None:
                return known if sign > 0 else total - known
        return self.function(name, value)

    def _tabulated(self, values: tuple[tuple[str, str], ...], argument: Value) -> Value | None:
        found = (result for place, result in values if are_equal(self.of(parse_end(place)), argument))
        return next((self.of(parse_end(result)) for result in found), None)

    def shifted(self, name: str, order: int, value: Value) -> Value:
        """gamma, loggamma or polygamma, by its recurrence from an argument that is a whole number away.

        Both ends are in the domain, so nothing between them is a pole.
        """
        if not isinstance(value, Ratio) and abs(value) <= MAX_CONSTANT_SHIFT:
            require(value > 0 or (value.q != 1 and name != "loggamma"), f"{name} is undefined at {value}")
            start = value + 1 - value.ceil()
            table = POLYGAMMA_VALUES.get(order, ()) if name == "polygamma" else FUNCTIONS[name].values
            known = self._tabulated(table, start)
            return self._recur(
                name, order, start, self._gamma_atom(name, order, start) if known is None else known, value
            )
        for atom in self.like(name, order):
            gap = value - atom.argument
            if not isinstance(gap, Ratio) and gap.q == 1 and abs(gap) <= MAX_SHIFT:
                return self._recur(name, order, atom.argument, atom.value, value)
        return self._gamma_atom(name, order, value)

    def _gamma_atom(self, name: str, order: int, value: Value) -> Value:
        argument = self.term(value)
        term = apply(name, order, argument) if order else apply("digamma" if name == "polygamma" else name, argument)
        return self.atom(term, name, value, order)

    def _recur(self, name: str, order: int, start: Value, known: Value, end: Value) -> Value:
        count = int((end - start).p)
        sign, lowest = (1, start) if count > 0 else (-1, end)
        for z in (lowest + k for k in range(abs(count))):
            require(not is_zero(z), f"{name} is undefined at 0")
            if name == "gamma":
                known = known * power(z, sign)
            elif name == "loggamma":
                known = known + self.log(z) * sign
            else:
                known = known + power(z, -order - 1) * (sign * polygamma_step(order))
        return known
