"""The exact normal form: a term as a rational function of atoms, in a context where it is defined.

Equal normal forms prove equal values. Unequal ones prove nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import TypeVar

from flint import fmpq, fmpq_poly

from proofs.kernel.atoms import Plan, Restart
from proofs.kernel.context import Context
from proofs.kernel.errors import Rejected, TooLarge
from proofs.kernel.functions import FUNCTIONS, formula
from proofs.kernel.ratios import MAX_POWER, Ratio, Value, factored, is_zero, power
from proofs.kernel.signs import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from proofs.kernel.special import Special
from proofs.kernel.terms import ONE, OVER_DATA, Term, apply, fresh_name, rebind, variable

MAX_RESTARTS = 60
EVERY_FUNCTION = frozenset({*FUNCTIONS, "polygamma", "pow", "sum", "prod"})
_T = TypeVar("_T")


def in_field(context: Context, work: Callable[[Field], _T], opaque: frozenset[str] = frozenset()) -> _T:
    """Run `work` in a fresh field. The functions named in `opaque` are left as they are written."""
    plan = Plan()
    for _ in range(MAX_RESTARTS):
        try:
            return work(Field(context, plan, opaque))
        except Restart:
            continue
    raise TooLarge("there are too many different exponents")


def is_identically_zero(context: Context, term: Term) -> bool:
    # A long term often cancels as it stands, and then opening its functions would only cost time.
    if term.size > 300 and in_field(context, lambda field: is_zero(field.of(term)), EVERY_FUNCTION):
        return True
    return in_field(context, lambda field: field.vanishes(field.of(term)))


class Field(Special):
    def __init__(self, context: Context, plan: Plan, opaque: frozenset[str]) -> None:
        super().__init__(context, plan)
        self.opaque = opaque
        self._values: dict[Term, Value] = {}

    def of(self, term: Term) -> Value:
        value = self._values.get(term)
        if value is None:
            value = self._values[term] = self._convert(term)
        return value

    def _convert(self, term: Term) -> Value:
        op, args = term.op, term.args
        if term.rational is not None:
            return term.rational
        if op in ("var", "pi", "euler_gamma"):
            return self.atom(term)
        if op in ("add", "mul"):
            return reduce(add if op == "add" else mul, map(self.of, args))
        if op in ("neg", "inv"):
            return -self.of(args[0]) if op == "neg" else power(self.of(args[0]), -1)
        if op == "pow" and (k := args[1].rational) is not None and k.q == 1 and abs(k) <= MAX_POWER:
            return power(self.of(args[0]), int(k.p))
        if self.opaque is EVERY_FUNCTION:
            return self.atom(term)
        if op in ("pow", "sqrt"):
            return self._raised(args[0], args[1] if op == "pow" else ONE / 2)
        if op in OVER_DATA:
            return self._over_data(term)
        if op == "polygamma":
            return self.shifted(op, int(args[0].value), self.of(args[1]))
        if op not in FUNCTIONS:
            raise Rejected(f"{term} has not been evaluated")
        return self._function(op, args[0])

    def _function(self, name: str, argument: Term) -> Value:
        function = FUNCTIONS[name]
        if function.definition and name not in self.opaque:
            return self.of(formula(function.definition, argument))
        if name == "log" and (parts := self._positive_parts(argument, POSITIVE)):
            return reduce(add, [self.of(apply(name, part)) * sign for part, sign in parts])
        value = self.of(argument)
        if name == "abs" and (signs := self.context.signs(argument)) & NONZERO != NONZERO:
            return value if signs & POSITIVE else -value
        if name in ("exp", "log", "abs"):
            return getattr(self, name)(value)
        if name in ("cos", "sin"):
            return self.turn(value)[name == "sin"]
        if name == "gamma" and name not in self.opaque and isinstance(value, Ratio) and self.signs(value) == POSITIVE:
            return self.exp(self.shifted("loggamma", 0, value))
        if name in ("gamma", "loggamma"):
            return self.shifted(name, 0, value)
        if function.symmetry:
            return self.symmetric(name, value)
        is_mirrored = name in ("phi", "cosh") and any(is_zero(atom.argument + value) for atom in self.like(name))
        return self.function(name, -value if is_mirrored else value)

    def _positive_parts(self, term: Term, signs: int) -> list[tuple[Term, int]]:
        """The factors of a product as written, if each has the signs: multiplied out, they might not show it."""
        if term.op != "mul" or not all(self.context.shows(arg, signs) for arg in term.args):
            return []
        return [(arg.args[0], -1) if arg.op == "inv" else (arg, 1) for arg in term.args]

    def _raised(self, base: Term, exponent: Term) -> Value:
        times = self.of(exponent)
        is_positive = self.context.shows(base, POSITIVE)
        if not isinstance(times, Ratio) and abs(times) <= MAX_POWER:
            if times.q == 1:
                return power(self.of(base), int(times.p))
            if parts := self._positive_parts(base, NONNEGATIVE):
                return self.multiplied([(self.of(part**times), sign) for part, sign in parts])
            return self.root(self.of(base), times, is_positive)
        if is_positive or self.signs(self.of(base)) == POSITIVE:
            return self.exp(times * self.of(apply("log", base)))
        if is_zero(self.of(base)):
            return fmpq(0) if self.signs(times) == POSITIVE or exponent.free else self.atom(base**exponent)
        return self.atom(self.term(self.of(base)) ** self.term(times))

    def _over_data(self, term: Term) -> Value:
        size = term.args[3]
        if term.args[2] is not ONE or size.op != "var":
            raise Rejected(f"{term} is not written out")
        # No text can spell this name, and it differs from that of each enclosing sum that the term mentions.
        outer_indices = [name.rpartition("_")[2] for name in term.free]
        depth = max((int(name.split("#")[1]) + 1 for name in outer_indices if name.startswith("#")), default=0)
        index = f"#{depth}#{size.value.replace('_', '#')}"
        body, outer = rebind(term, index).args[0], self.context
        self.context = outer.at_index(index, size)
        try:
            if term.op == "sum":
                return self._sum(self.of(body), index, size)
            if self.signs(self.of(body)) == POSITIVE:
                return self.exp(self._sum(self.of(apply("log", body)), index, size))
            return self._product(self.of(body), index, size)
        finally:
            self.context = outer

    def _product(self, body: Value, index: str, size: Term) -> Value:
        """Factor by factor. The product of a positive one is the exponential of a sum."""
        constant, factors = self.signed_factors(body)
        if constant == 0:
            return constant
        constants = [(fmpq(-1), 1, NEGATIVE)] * (constant < 0) + [(abs(constant), 1, POSITIVE)]
        products = [
            (self.exp(self._sum(self.log(p), index, size)), k)
            if signs == POSITIVE
            else (self.atom(self._binder("prod", p, index, size)), k)
            for p, k, signs in (*factors, *constants)
        ]
        return self.multiplied(products)

    def _binder(self, op: str, body: Value, index: str, size: Term) -> Term:
        term = Term(op, (self.term(body), variable(index), ONE, size))
        return rebind(term, fresh_name("i", term.args[0].free | size.free))

    def _varies(self, place: int, index: str) -> bool:
        return any(name.rpartition("_")[2] == index for name in self.atoms[place].term.free)

    def _sum(self, body: Value, index: str, size: Term) -> Value:
        """By linearity: what does not depend on the index comes out."""
        top, bottom = self.ring.parts(body)
        varying = {place for place in self.atoms if self._varies(place, index)}
        inside = self.ring.one
        for factor, k in factored(bottom)[1]:
            if any(factor.degrees()[place] for place in varying):
                inside *= factor**k
        groups: dict[tuple[int, ...], Value] = {}
        for exponents, coefficient in top.terms():
            kept = tuple(k if place in varying else 0 for place, k in enumerate(exponents))
            rest = self.ring.polynomials.term(coefficient, tuple(k - j for k, j in zip(exponents, kept, strict=True)))
            groups[kept] = groups.get(kept, 0) + rest
        result = fmpq(0)
        for kept, coefficient in groups.items():
            summand = self.ring.ratio(self.ring.polynomials.term(1, kept), inside)
            result = result + self.ring.ratio(coefficient) * self._plain_sum(summand, index, size)
        return result / self.ring.ratio(bottom / inside)

    def _plain_sum(self, summand: Value, index: str, size: Term) -> Value:
        n = self.of(size)
        if not isinstance(summand, Ratio):
            return summand * n
        if [atom.term for atom in self.atoms_of(summand)] == [variable(index)] and summand.bottom.is_one():
            # Faulhaber's formula, by Bernoulli polynomials (DLMF 24.4.7).
            degree = int(summand.top.total_degree()) + 1
            bernoulli = fmpq_poly.bernoulli_poly(degree)
            return (sum(c * power(n + 1, k) for k, c in enumerate(bernoulli.coeffs())) - bernoulli(1)) / degree
        return self.atom(self._binder("sum", summand, index, size), f"sum{index}", summand)

    def vanishes(self, value: Value) -> bool:
        """Whether the value is 0, also when its sums cancel only once they are put under one sign."""
        sums = [atom for atom in self.atoms_of(value) if atom.op.startswith("sum#0#")]
        if not sums or len({atom.op for atom in sums}) > 1:
            return is_zero(value)
        # n times the mean of what is summed: the sums' coefficients and the rest do not depend on the index.
        rest, summand = value.top, fmpq(0)
        for atom in sums:
            coefficient = rest.derivative(*atom.value.places())
            if any(coefficient.degrees()[other.value.places()[0]] > 0 for other in sums):
                return False
            rest -= coefficient * atom.value.top
            summand = summand + self.ring.ratio(coefficient) * atom.argument
        return is_zero(summand * self.of(sums[0].term.args[3]) + self.ring.ratio(rest))
