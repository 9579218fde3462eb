"""The theory of one observation in SymPy: its score, Fisher information and first-order bias under the scheme."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, reduce, wraps
from itertools import product
from typing import Any, TypeVar

import sympy as sp

from proofs.kernel.claims import Relation, relation
from proofs.kernel.terms import ZERO, Term
from proofs.models.algebra import Algebra, derivative, respelled
from proofs.models.integration import Integrator
from proofs.models.intervals import Interval
from proofs.models.model import Model
from proofs.models.ratios import NoClosedForm
from proofs.models.setting import Setting
from proofs.models.substitutions import Span, Substitutions
from proofs.search.clock import OutOfTime, check_time, time_limit
from proofs.syntax.symbolic import from_sympy, to_sympy

SECONDS_A_FORMULA = 10.0
_FEW_VALUES = 8
_T = TypeVar("_T")


def attempt(find: Callable[..., _T], *args: Any) -> _T | None:
    """What `find` returns, or None if it finds no closed form in time."""
    try:
        with time_limit(SECONDS_A_FORMULA):
            return find(*args)
    except OutOfTime:
        check_time()
    except NoClosedForm:
        pass
    return None


def closed_form(find: Callable[[Any], _T]) -> cached_property[_T | None]:
    """A lazy attribute that is None where there is no closed form."""
    return cached_property(wraps(find)(lambda self: attempt(find, self)))


def needed(value: _T | None) -> _T:
    if value is None:
        raise NoClosedForm
    return value


@dataclass(frozen=True)
class Region:
    """A span of values with its probability, and the derivatives of that probability's logarithm."""

    span: Span
    probability: sp.Expr | None
    observation: Observation

    @cached_property
    def log_probability(self) -> sp.Expr:
        return self.observation.algebra.log(needed(self.probability))

    @cached_property
    def score(self) -> sp.Matrix:
        return self.observation.gradient(self.log_probability)

    @cached_property
    def hessian(self) -> sp.Matrix:
        return self.observation.jacobian(self.score)


class Observation(Setting):
    """Nothing here is checked: `proofs.derive` checks each formula before it shows it."""

    def __init__(self, stated: Model) -> None:
        super().__init__(stated)
        model = self.model
        self.symbols = {name: _symbol(name, span, name in self.whole_numbers) for name, span in model.names.items()}
        for cut in () if model.discrete or not model.support.lower else model.cuts.values():
            if cut.op == "var" and not model.known[cut.value].lower:  # a threshold lies inside the support
                self.symbols[cut.value] = _symbol(cut.value, model.edges)
        self.x = self.symbols["x"] = _symbol("x", model.support if model.discrete else model.edges)
        self.parameters = [self.symbols[name] for name in model.params]
        self.density = respelled(self.sympy(model.density))
        self.algebra = Algebra(self.points)
        self.support: Span = (self.sympy(model.edges.ends[0]), self.sympy(model.edges.ends[1]))
        self.thresholds = {kind: self.sympy(cut) for kind, cut in model.cuts.items()}
        self._needs: dict[int, list[sp.Expr]] = {}
        self._poles: dict[int, set[sp.Expr]] = {}
        self.substitutions = Substitutions(self.density, self.x, self.fresh("t", "u"), self.algebra)

    def sympy(self, term: Term) -> sp.Expr:
        return to_sympy(term, self.symbols)

    def gradient(self, expression: sp.Expr) -> sp.Matrix:
        return self.jacobian([expression]).T

    def jacobian(self, expressions: Any) -> sp.Matrix:
        return sp.Matrix([[derivative(entry, parameter) for parameter in self.parameters] for entry in expressions])

    @cached_property
    def rows(self) -> Algebra:
        """The algebra of expressions in x."""
        return self.substitutions.within(tuple(map(self.sympy, self.model.support.ends)))

    @cached_property
    def log_density(self) -> sp.Expr:
        return self.rows.log(self.density)

    @cached_property
    def row_score(self) -> sp.Matrix:
        return self.gradient(self.log_density)

    @cached_property
    def row_hessian(self) -> sp.Matrix:
        return self.jacobian(self.row_score)

    @cached_property
    def integrator(self) -> Integrator:
        is_regular = self.model.support.free.isdisjoint(self.model.params)
        return Integrator(
            self.support,
            self.model.discrete,
            dict(zip(self.parameters, self.row_score, strict=True)) if is_regular else {},
            self.model.survival and self.sympy(self.model.survival),
            self.substitutions,
            self.rows,
        )

    def region(self, span: Span) -> Region:
        return Region(span, attempt(self.integrator.mass, span), self)

    @cached_property
    def recorded(self) -> Region:
        """The values that truncation lets through."""
        lower, upper = self.support
        return self.region((self.thresholds.get("truncate_left", lower), self.thresholds.get("truncate_right", upper)))

    @cached_property
    def exact_span(self) -> Span:
        start, stop = self.recorded.span
        return self.thresholds.get("censor_left", start), self.thresholds.get("censor_right", stop)

    @cached_property
    def few_values(self) -> list[sp.Integer]:
        """The exact values of a discrete model, if there are few enough to take one by one."""
        lower, upper = self.exact_span
        is_few = self.model.discrete and lower.is_Integer and upper.is_Integer and upper - lower <= _FEW_VALUES
        return [sp.Integer(value) for value in range(lower + 1, upper + 1)] if is_few else []

    @property
    def regions(self) -> dict[str, Region]:
        """Those whose probabilities are in the likelihood."""
        named = {f"{side} censored": region for side, region in self.censored.items()}
        return named | ({"seen": self.recorded} if self.truncated else {})

    @cached_property
    def censored(self) -> dict[str, Region]:
        return self._beyond(self.exact_span, self.recorded.span)

    @cached_property
    def truncated(self) -> dict[str, Region]:
        return self._beyond(self.recorded.span, self.support)

    def _beyond(self, inner: Span, outer: Span) -> dict[str, Region]:
        spans = {"left": (outer[0], inner[0]), "right": (inner[1], outer[1])}
        return {side: self.region(span) for side, span in spans.items() if span[0] != span[1]}

    def expectation(self, function: sp.Expr, span: Span | None = None) -> sp.Expr | None:
        """The mean of a function of x, given that x lies in the span. The scheme plays no part."""
        span = span or self.support
        return attempt(lambda: self.algebra.normal(self.integrator(function, span) / self.integrator.mass(span)))

    def mean(self, of_log: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        """The mean over one recorded observation of a function of its log-likelihood."""
        shift = self.recorded.log_probability
        total = self.integrator(of_log(self.log_density - shift), self.exact_span)
        for region in self.censored.values():
            total += needed(region.probability) * of_log(region.log_probability - shift)
        return self.algebra.normal(total / self.recorded.probability)

    def mean_derivative(self, *places: int) -> sp.Expr:
        return self.mean(lambda log: reduce(derivative, [self.parameters[place] for place in places], log))

    def mean_of_scores(self, *places: int) -> sp.Expr:
        return self.mean(lambda log: sp.Mul(*[derivative(log, self.parameters[place]) for place in places]))

    @cached_property
    def information_entries(self) -> dict[tuple[int, int], sp.Expr | None]:
        """The upper triangle. Some entries may have a closed form although others have none."""

        def entry(i: int, j: int) -> sp.Expr:
            return self.mean_of_scores(i, j) if self.quadrature.has_kink else -self.mean_derivative(i, j)

        size = len(self.parameters)
        entries = {(i, j): attempt(entry, i, j) for i in range(size) for j in range(i, size)}
        self._note_conditions(2, entries.values())
        return entries

    @closed_form
    def information(self) -> sp.Matrix:
        entries, size = self.information_entries, len(self.parameters)
        return sp.Matrix(size, size, lambda i, j: needed(entries[min(i, j), max(i, j)]))

    @closed_form
    def inverse_information(self) -> sp.Matrix:
        return self.algebra.inverse(needed(self.information))

    @closed_form
    def third_moments(self) -> dict[tuple[int, ...], sp.Expr]:
        """The mean of each third derivative of the log-likelihood, or at a kink of each product of three scores."""
        needed(self.information)
        moment = self.mean_of_scores if self.quadrature.has_kink else self.mean_derivative
        triples = product(range(len(self.parameters)), repeat=3)
        moments = {triple: moment(*triple) for triple in triples if list(triple) == sorted(triple)}
        self._note_conditions(3, [*self.information_entries.values(), *moments.values()])
        return moments

    def _note_conditions(self, order: int, moments: Iterable[sp.Expr | None]) -> None:
        """A divisor that changes sign is a pole of the formula, though the moment itself may be finite there."""
        self._needs[order] = list(self.integrator.needs)
        divisors = {
            power.base for moment in moments if moment for power in moment.atoms(sp.Pow) if power.exp.is_negative
        }
        finite = Algebra(self.points.meeting(relation(from_sympy(need), ">", ZERO) for need in self._needs[order]))
        self._poles[order] = {base for base in divisors if finite.points.count and not finite.sign(base)}

    def provisos(self, order: int) -> list[Relation]:
        """Beyond the model's conditions: where the moments of order 2 or 3 converge, and their formulas have values."""
        needs = {need for need in self._needs.get(order, []) if not self._is_assumed_positive(need)}
        strongest = [need for need in needs if not any((need - other).is_positive for other in needs)]
        signs = [(">", strongest), ("!=", self._poles.get(order, ()))]
        return [relation(from_sympy(part), sign, ZERO) for sign, parts in signs for part in sp.ordered(parts)]

    def _is_assumed_positive(self, need: sp.Expr) -> bool:
        """Whether it is plainly positive once a name is written as its distance from one end of its range."""
        gap, forms = sp.Dummy(positive=True), [need]
        for name, span in self.model.names.items():
            for end, side in ((span.lower, 1), (span.upper, -1)) if need.has(self.symbols[name]) else ():
                forms += [need.xreplace({self.symbols[name]: self.sympy(end) + side * gap})] if end else []
        return any(form.is_positive or sp.together(form).is_positive for form in forms)

    @closed_form
    def bias_weights(self) -> list[sp.Matrix]:
        """Cordeiro and Klein's A: with V for the inverse information, n*bias_s sums V_sr*A_rtu*V_tu over r, t and u."""
        information, thirds = needed(self.information), needed(self.third_moments)
        places = range(len(self.parameters))

        def slope(i: int, j: int, k: int) -> sp.Expr:
            return derivative(information[i, j], self.parameters[k])

        def weight(r: int, t: int, u: int) -> sp.Expr:
            third = thirds[tuple(sorted((r, t, u)))]
            if self.quadrature.has_kink:  # Bartlett's identities trade the third derivative for the scores
                return slope(t, u, r) / 4 - slope(r, t, u) / 2 - third / 4
            return -slope(r, t, u) - third / 2

        return [sp.Matrix([[weight(r, t, u) for u in places] for t in places]) for r in places]


def _symbol(name: str, span: Interval, is_whole: bool = False) -> sp.Symbol:
    lower, upper = (end.rational if end else None for end in (span.lower, span.upper))
    facts = {"integer" if is_whole else "real": True}
    if lower is not None and lower >= 0:
        facts["nonnegative" if lower == 0 and span.lower_closed else "positive"] = True
    if upper is not None and upper <= 0:
        facts["nonpositive" if upper == 0 and span.upper_closed else "negative"] = True
    return sp.Symbol(name, **facts)
