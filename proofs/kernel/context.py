"""The set of points that a goal speaks about, and what is evident there.

`Context.signs` is the kernel's one piece of automation. It returns a superset of the signs that a term
has at those points of the context where it is defined.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache, partial, reduce
from math import floor, inf

from flint import arb, ctx, fmpq

from proofs.kernel.functions import FUNCTIONS, formula, polygamma_ball
from proofs.kernel.intervals import DOWN, UP, Interval
from proofs.kernel.parser import parse_end
from proofs.kernel.polynomials import LinearForm, as_polynomial, combined, linear_form, polynomial_signs, term_of
from proofs.kernel.signs import (
    ANY,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    negated,
    plus,
    signs_of,
    times,
    within,
)
from proofs.kernel.terms import (
    ONE,
    OVER_DATA,
    PI,
    Term,
    fresh_name,
    indexed_by,
    number,
    rebind,
    reindex,
    substitute,
    subterms,
    variable,
)

PRECISION = 192
# The term is defined and has one of the signs.
Fact = tuple[Term, int]
# A fact about `x_i`, `y_i`, ... that holds for every value of the index named first.
DataFact = tuple[str, Term, int]


@lru_cache(maxsize=1024)
def context_of(
    facts: tuple[Fact, ...] = (), data: tuple[DataFact, ...] = (), sizes: frozenset[str] = frozenset()
) -> Context:
    """`sizes` are the variables that are positive integers. Equal contexts share what they have worked out."""
    return Context(facts, data, sizes)


def _index_facts(data: Iterable[DataFact], index: str, size: Term) -> list[Fact]:
    known = [(reindex(term, name, index), signs) for name, term, signs in data]
    return [*known, (variable(index) - 1, NONNEGATIVE), (size - variable(index), NONNEGATIVE)]


class Context:
    def __init__(self, facts: tuple[Fact, ...], data: tuple[DataFact, ...], sizes: frozenset[str]) -> None:
        self.facts, self.data, self.sizes = facts, data, sizes
        self._forms = [(linear_form(term), signs) for term, signs in facts]
        self._intervals: dict[Term, Interval] = {}
        self._box: dict[Term, Interval] = {}
        self._is_settled = False
        with ctx.workprec(PRECISION):
            for _ in range(1 + any(len(form) > 2 or (len(form) == 2 and ONE not in form) for form, _ in self._forms)):
                self._narrow()
        # The atoms of facts depend on one another. Settling them in one order keeps every later answer
        # independent of what was asked before, so a certificate means the same in every process.
        for form, _ in self._forms:
            for atom in form:
                self.interval(atom)
        self._is_settled = True

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset[str]().union(*[term.free for term, _ in self.facts], *[term.free for _, term, _ in self.data])

    @cached_property
    def is_empty(self) -> bool:
        """True only if no point meets the facts."""
        return any(interval.is_empty for interval in self._box.values()) or any(
            not self.signs(term) & signs for term, signs in self.facts
        )

    def assuming(self, facts: Iterable[Fact]) -> Context:
        known = tuple(dict.fromkeys([*self.facts, *facts]))
        return self if known == self.facts else context_of(known, self.data, self.sizes)

    def substituted(self, mapping: Mapping[str, Term]) -> Context:
        facts = tuple((substitute(term, mapping), signs) for term, signs in self.facts)
        data = tuple(fact for fact in self.data if fact[1].free.isdisjoint(mapping))
        return context_of(facts, data, self.sizes.difference(mapping))

    def bounds(self, name: str) -> list[tuple[Term, int]]:
        """Each known (b, signs of x - b), with b free of x."""
        found, x = [], variable(name)
        for form, signs in self._forms:
            if x in form and not any(name in atom.free for atom in form if atom is not x):
                bound = term_of(combined({x: fmpq(1)}, -1 / form[x], form))
                found.append((bound, times(signs_of(form[x]), signs)))
        return found

    def without(self, name: str) -> Context:
        """What is still known once the variable is forgotten."""
        bounds = self.bounds(name)
        implied = [
            (high - low, plus(above, negated(below)))
            for low, above in bounds
            for high, below in bounds
            if not above & NEGATIVE and not below & POSITIVE and (low.free or high.free)
        ]
        facts = [fact for fact in self.facts if name not in fact[0].free]
        data = tuple(fact for fact in self.data if name not in fact[1].free)
        return context_of(tuple(dict.fromkeys([*facts, *implied])), data, self.sizes - {name})

    def opened(self, binder: Term) -> Term:
        """The binder over a variable of which neither the facts nor its own free names say anything."""
        name, taken = binder.args[1].value, binder.free.union(self.sizes, *[term.free for term, _ in self.facts])
        taken |= {free for index, term, _ in self.data for free in term.free - {*indexed_by(index, term.free)}}
        if name in taken or indexed_by(name, taken):
            return rebind(binder, fresh_name(name, taken | binder.args[0].free))
        return binder

    def at_index(self, index: str, size: Term) -> Context:
        """With `index`, a fresh name, anywhere from 1 to `size`."""
        return self.assuming(_index_facts(self.data, index, size))

    def signs(self, term: Term) -> int:
        return self.interval(term).signs

    def shows(self, term: Term, signs: int) -> bool:
        return within(self.signs(term), signs)

    def interval(self, term: Term) -> Interval:
        found = self._intervals.get(term)
        if found is None:
            with ctx.workprec(PRECISION):
                found = self._by_structure(term)
                if term in self._box:
                    found = found.meet(self._box[term])
                if not self._is_settled:
                    self._intervals[term] = found
                if found.signs not in (POSITIVE, NEGATIVE, NIL) and (signs := self._by_facts(term)) != ANY:
                    found = found.meet(Interval.having(signs))
                self._intervals[term] = found
        return found

    def _narrow(self) -> None:
        for form, signs in self._forms:
            for atom, coefficient in form.items():
                if atom.free and (signs != NONZERO or len(form) == 1) and len(form) < 8:
                    bound = Interval.having(times(signs_of(coefficient), signs))
                    if len(form) > 1:
                        bound = bound.plus(self._of_form(combined({atom: fmpq(1)}, -1 / coefficient, form)))
                    self._box[atom] = bound.meet(self._box.get(atom, Interval()))
                    self._intervals.clear()

    def _of_form(self, form: LinearForm) -> Interval:
        parts = []
        for atom, coefficient in form.items():
            if atom is ONE:
                parts.append(Interval.around(arb(coefficient)))
            elif abs(coefficient) == 1:
                parts.append(self.interval(atom) if coefficient > 0 else self.interval(atom).negative())
            else:
                parts.append(self.interval(atom).times(Interval.around(arb(coefficient))))
        return reduce(Interval.plus, parts) if parts else Interval.having(NIL)

    def _by_structure(self, term: Term) -> Interval:
        op, args = term.op, term.args
        if term not in (form := linear_form(term)) or term is ONE:
            found = self._of_form(form)
            if op == "neg" or (op == "mul" and term.rational is None and len(form) > 1):
                return found.meet(self._of_operation(op, [self.interval(arg) for arg in args]))
            return found
        if op in ("pi", "euler_gamma"):
            return Interval.around(arb.pi() if op == "pi" else arb.const_euler())
        if op in ("mul", "inv", "abs"):
            return self._of_operation(op, [self.interval(arg) for arg in args])
        if op == "pow":
            return self._of_power(*args)
        if op in OVER_DATA and args[2] is ONE and args[3].op == "var":
            body, index = self.opened(term).args[:2]
            signs = self._for_terms_of(term, index.value).signs(body)
            if op == "prod":
                return Interval.having(signs | negated(signs) if signs & NEGATIVE else signs)
            return Interval.having(plus(signs, signs))
        if op == "polygamma":
            return self._of_polygamma(int(args[0].value), self.interval(args[1]))
        return self._of_function(op, args[0]) if op in FUNCTIONS else Interval()

    def _for_terms_of(self, binder: Term, index: str) -> Context:
        """At an index of the sum, without the facts about sums not inside it, which would lead back to it."""
        inner = set(subterms(binder.args[0]))

        def is_below(term: Term) -> bool:
            return not term.ops & OVER_DATA or all(node in inner for node in subterms(term) if node.op in OVER_DATA)

        facts = tuple(fact for fact in self.facts if is_below(fact[0]))
        data = tuple(fact for fact in self.data if is_below(fact[1]))
        return context_of((*facts, *_index_facts(data, index, binder.args[3])), data, self.sizes)

    @staticmethod
    def _of_operation(op: str, parts: list[Interval]) -> Interval:
        if op == "mul":
            return reduce(Interval.times, parts)
        return parts[0].negative() if op == "neg" else parts[0].whole_power(-1) if op == "inv" else parts[0].absolute()

    def _of_power(self, base: Term, exponent: Term) -> Interval:
        if (power := exponent.rational) is not None:
            inner = self.interval(base)
            return inner.whole_power(int(power.p)) if power.q == 1 else inner.power(arb(power))
        if self.shows(base, POSITIVE):
            return self.interval(Term("exp", (exponent * Term("log", (base,)),)))
        return Interval.having(NONNEGATIVE) if exponent.free and self.shows(base, NONNEGATIVE) else Interval()

    @staticmethod
    def _of_polygamma(order: int, inner: Interval) -> Interval:
        if inner.signs != POSITIVE:
            return Interval()
        bounds = Interval.having(POSITIVE if order % 2 else NEGATIVE if order else ANY)
        return inner.image(partial(polygamma_ball, order), -1 if order % 2 else 1, bounds)

    def _of_function(self, name: str, argument: Term) -> Interval:
        function, inner = FUNCTIONS[name], self.interval(argument)
        if function.direction:
            low, high = [DOWN if end == -inf else UP if end == inf else arb(end) for end in function.image]
            return inner.image(function.ball, function.direction, Interval(low, high, True, True))
        if name == "cosh":
            return inner.absolute().image(function.ball, 1, Interval(arb(1)))
        if function.definition:
            return self.interval(formula(function.definition, argument))
        known = Interval(arb(-1), arb(1)) if name in ("sin", "cos") else Interval()
        if name == "gamma":
            known = Interval.having(POSITIVE if inner.signs == POSITIVE else NONZERO)
        return known.meet(Interval.around(function.ball(inner.low.union(inner.high)))) if inner.is_bounded else known

    def _by_facts(self, term: Term) -> int:
        op = term.op
        if op in FUNCTIONS and (root := FUNCTIONS[op].root):
            return self.signs(term.args[0] - parse_end(root))
        if op in ("sin", "cos"):
            return self._by_period(term.args[0] if op == "sin" else term.args[0] + PI / 2)
        signs = self._by_combining(linear_form(term), 2)
        if op == "add" and len(term.free) == 1 and signs not in (POSITIVE, NEGATIVE):
            signs &= self._by_roots(term)
        return signs

    def _by_combining(self, form: LinearForm, depth: int) -> int:
        """Take a multiple of a fact from the form, and look at what is left."""
        signs = ANY
        for known, known_signs in self._forms:
            shared = next((atom for atom in known if atom in form and atom.free), None)
            if shared is not None:
                scale = form[shared] / known[shared]
                rest = combined(form, -scale, known)
                rest_signs = self._of_form(rest).signs
                if depth > 1 and rest_signs not in (POSITIVE, NEGATIVE, NIL) and len(rest) <= 4:
                    rest_signs &= self._by_combining(rest, depth - 1)
                signs &= plus(times(signs_of(scale), known_signs), rest_signs)
        return signs

    def _by_roots(self, term: Term) -> int:
        polynomial = as_polynomial(term)
        if polynomial is None or polynomial.degree() < 2:
            return ANY
        span = self.interval(variable(*term.free))
        ends = [(span.low, span.low_open), (span.high, span.high_open)]
        if not span.low < span.high or any(end.is_finite() and abs(end.man_exp()[1]) > 4000 for end, _ in ends):
            return ANY
        signs = polynomial_signs(polynomial, *[end.fmpq() if end.is_finite() else None for end, _ in ends])
        for end, is_open in ends:
            if end.is_finite() and not is_open:
                signs |= signs_of(polynomial(end.fmpq()))
        return signs

    def _by_period(self, angle: Term) -> int:
        """The signs of sin(angle), if the angle stays between two neighbouring multiples of pi."""
        span = self.interval(angle)
        if not (span.low > -1e9 and span.high < 1e9):
            return ANY
        k = floor(float((span.low + span.high) / 2 / arb.pi()))
        signs = self.signs(angle - number(k) * PI) | self.signs(number(k + 1) * PI - angle)
        return ANY if signs & NEGATIVE else negated(signs) if k % 2 else signs
