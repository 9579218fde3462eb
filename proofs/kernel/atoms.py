"""The atoms of a normal form, and the way back from a value to a term."""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from proofs.kernel.context import Context
from proofs.kernel.errors import TooLarge
from proofs.kernel.ratios import MAX_DIVIDED_DEGREE, Ratio, Ring, Value, are_equal, power
from proofs.kernel.signs import ANY, NEGATIVE, NIL, NONZERO, POSITIVE, negated, raised, signs_of, times
from proofs.kernel.terms import Term, apply, number, product, scaled, total

MAX_ATOMS = 4096
MAX_MULTIPLE = 120


class Restart(Exception):
    """The plan has changed, so the work must be done again from the start."""


class Plan:
    """What one attempt learns for the next: how many atoms there are, and in what units."""

    def __init__(self) -> None:
        self.size = 12
        self.units: dict[tuple[str, Term], fmpq] = {}
        self.widest: dict[tuple[str, Term], fmpq] = {}

    def unit(self, kind: str, base: Term, multiple: fmpq) -> fmpq:
        """A rational that divides `multiple` and, unless it would be tiny, every other one seen with `base`."""
        key = (kind, base)
        unit = self.units.setdefault(key, abs(multiple))
        widest = max(abs(multiple), self.widest.get(key, unit))
        finer = unit.gcd(multiple)
        if widest / finer > MAX_MULTIPLE:
            return abs(multiple)
        self.widest[key] = widest
        if finer != unit:
            self.units[key] = finer
            raise Restart
        return unit


class Atom(NamedTuple):
    """`op` of `argument`. For a `root`, `detail` is its degree; for a `polygamma`, its order."""

    op: str
    argument: Value
    detail: int
    term: Term
    value: Ratio


class Atoms:
    """Every atom is defined at every point of the context, because it comes from a term that is."""

    def __init__(self, context: Context, plan: Plan) -> None:
        self.context, self.plan, self.ring = context, plan, Ring(plan.size)
        self.atoms: dict[int, Atom] = {}
        self._by_term: dict[Term, Atom] = {}
        self._powers: dict[tuple[int, int], Term] = {}

    def atom(self, term: Term, op: str = "", argument: Value = None, detail: int = 0) -> Ratio:
        found = self._by_term.get(term)
        if found is None and self.ring.relations and op:
            found = next((atom for atom in self.like(op, detail) if are_equal(atom.argument, argument)), None)
        if found is None:
            place = self.ring.size - 1 - len(self.atoms)
            if place < 0:
                self.plan.size *= 4
                raise Restart if self.plan.size <= MAX_ATOMS else TooLarge("there are too many different subterms")
            found = self.atoms[place] = Atom(op, argument, detail, term, self.ring.generator(place))
        self._by_term[term] = found
        return found.value

    def function(self, op: str, argument: Value) -> Ratio:
        return self.atom(apply(op, self.term(argument)), op, argument)

    def relate(self, atom: Ratio, degree: int, value: Value) -> Ratio:
        """Record that atom^degree is `value`, a polynomial in earlier atoms."""
        (place,) = atom.places()
        if place not in self.ring.relations:
            self.ring.relations[place] = (degree, atom.top**degree - self.ring.parts(value)[0])
        return atom

    def like(self, op: str, detail: int = 0) -> list[Atom]:
        return [atom for atom in self.atoms.values() if atom.op == op and atom.detail == detail]

    def atoms_of(self, value: Value) -> list[Atom]:
        return [self.atoms[place] for place in value.places()] if isinstance(value, Ratio) else []

    def as_atom(self, value: Value) -> Atom | None:
        if not isinstance(value, Ratio) or len(value.top) != 1 or not value.bottom.is_one():
            return None
        atom = self.atoms[value.places()[0]]
        return atom if atom.value.top == value.top else None

    def pieces(self, value: Value) -> Iterator[tuple[fmpq, Value]]:
        """The value as a sum of rational multiples of quotients whose numerator is one monomial."""
        top, bottom = self.ring.parts(value)
        for place in reversed(self.ring.relations):
            # A root that divides the denominator moves up: x/sqrt(2) and sqrt(2)*x/2 must be one piece.
            if (divides := bottom.term_content().degrees()[place]) > 0 and self.atoms[place].op == "root":
                cofactor = self.atoms[place].value.top ** (self.ring.relations[place][0] - divides)
                top, bottom = self.ring.parts(self.ring.ratio(top * cofactor, bottom * cofactor))
        is_long = len(bottom) > 2 and top.total_degree() > MAX_DIVIDED_DEGREE
        whole, rest = (top * 0, top) if is_long else divmod(top, bottom)
        for part, below in ((whole, None), (rest, bottom)):
            for exponents, coefficient in part.terms():
                yield coefficient, self.ring.ratio(self.ring.polynomials.term(1, exponents), below)

    def signed_factors(self, value: Value) -> tuple[fmpq, list[tuple[Ratio, int, int]]]:
        """A constant and (polynomial, power, its signs). No polynomial is evidently negative."""
        if not isinstance(value, Ratio):
            return value, []
        constant, factors = value.factors()
        found = []
        for factor, exponent in factors:
            signs = self.context.signs(self.term(factor)) & (NONZERO if exponent < 0 else ANY)
            if signs & NEGATIVE and not signs & POSITIVE:
                factor, signs, constant = -factor, negated(signs), -constant if exponent % 2 else constant
            found.append((factor, exponent, signs))
        return constant, found

    def signs(self, value: Value) -> int:
        if not isinstance(value, Ratio):
            return signs_of(value)
        signs = self.context.signs(self.term(value))
        if signs in (POSITIVE, NEGATIVE, NIL):
            return signs
        constant, factors = self.signed_factors(value)
        by_factors = signs_of(constant)
        for _, exponent, factor_signs in factors:
            by_factors = times(by_factors, raised(factor_signs, exponent))
        return signs & by_factors

    def term(self, value: Value) -> Term:
        """A term with this value, defined wherever the atoms are and the denominator is not 0."""
        if not isinstance(value, Ratio):
            return number(value)
        if value.bottom.is_one():
            return self._polynomial(value.top)
        scale = lcm(*[int(coefficient.q) for coefficient in (*value.top.coeffs(), *value.bottom.coeffs())])
        top, bottom = self._polynomial(value.top * scale), self._polynomial(value.bottom * scale)
        return -(top.args[0] / bottom) if top.op == "neg" else top / bottom

    def _polynomial(self, polynomial: fmpq_mpoly) -> Term:
        monomials = []
        places = [place for place, degree in enumerate(polynomial.degrees()) if degree > 0]
        # Constants are written first, then variables, then functions.
        places.sort(key=lambda place: (bool(self.atoms[place].term.free), self.atoms[place].term.op != "var"))
        for exponents, coefficient in polynomial.terms():
            powers = [self._power(place, int(exponents[place])) for place in places if exponents[place]]
            monomials.append(scaled(coefficient, product(powers)))
        first = next((k for k, monomial in enumerate(monomials) if monomial.op != "neg"), 0)
        return total([*monomials[first : first + 1], *monomials[:first], *monomials[first + 1 :]])

    def _power(self, place: int, exponent: int) -> Term:
        if (place, exponent) not in self._powers:
            self._powers[place, exponent] = self._written_power(self.atoms[place], exponent)
        return self._powers[place, exponent]

    def _written_power(self, atom: Atom, exponent: int) -> Term:
        if exponent == 1:
            return atom.term
        if atom.op == "exp" and atom.term.op == "exp":
            return apply("exp", self.term(atom.argument * exponent))
        if atom.op == "root":
            return self.term(atom.argument) ** fmpq(exponent, atom.detail)
        return atom.term**exponent

    def multiplied(self, factors: list[tuple[Value, int]]) -> Value:
        result = fmpq(1)
        for factor, exponent in factors:
            result = result * power(factor, exponent)
        return result
