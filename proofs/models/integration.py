"""Closed forms for the integral, or the sum, of a function times a density."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count

import sympy as sp

from proofs.models.algebra import Algebra, derivative
from proofs.models.circle import over_a_turn
from proofs.models.ratios import NoClosedForm
from proofs.models.substitutions import Chart, Span, Substitutions, split

_MAX_TERMS = 60


class Integrator:
    """A span of a discrete density is (lower, upper]. The density is taken to be normalised.

    `needs` lists, in the order found, what must be positive for the integrals to converge.
    """

    def __init__(
        self,
        support: Span,
        discrete: bool,
        scores: dict[sp.Symbol, sp.Expr],
        survival: sp.Expr | None,
        substitutions: Substitutions,
        rows: Algebra,
    ) -> None:
        self.density, self.x, self.support, self.discrete = substitutions.density, substitutions.x, support, discrete
        self.scores, self.survival, self.substitutions = scores, survival, substitutions
        self.algebra, self.rows = substitutions.algebra, rows
        self.needs: list[sp.Expr] = []
        self._done: dict[tuple[sp.Expr, Span], sp.Expr | None] = {}
        self._atlases: dict[Span, tuple[list[list[Chart]], Iterator[list[Chart]]]] = {}

    def __call__(self, function: sp.Expr, span: Span) -> sp.Expr:
        if (function, span) not in self._done:
            self._done[function, span] = self._first_found(function, span)
        if (value := self._done[function, span]) is None:
            raise NoClosedForm
        return value

    def mass(self, span: Span) -> sp.Expr:
        return self(sp.S.One, span)

    def total(self) -> sp.Expr:
        """What the density integrates to, without taking that to be 1."""
        return (self._by_summing if self.discrete else self._by_substitution)(sp.S.One, self.support)

    def standardiser(self, span: Span) -> Chart | None:
        """The standard form of x, from the change of variable that gives the span's probability."""
        with suppress(NoClosedForm):
            if not self.discrete and len(self._smooth_spans) == 1:
                for atlas in self._atlases_of(self.support):
                    with suppress(NoClosedForm):
                        if len(atlas) == 1 and atlas[0].integral(sp.S.One, span):
                            return self.substitutions.core(atlas[0])
        return None

    def _first_found(self, function: sp.Expr, span: Span) -> sp.Expr | None:
        direct = self._by_summing if self.discrete else self._by_substitution
        is_whole = span == self.support and (function == 1 or not self.discrete)
        for method in (self._by_scores, direct) if is_whole else (direct, self._by_scores):
            with suppress(NoClosedForm):
                return self.algebra.normal(method(function, span))
        return None

    @cached_property
    def _score_parts(self) -> list[dict[sp.Expr, sp.Expr]]:
        return [self.rows.separated(score, self.x) for score in self.scores.values()]

    def _by_scores(self, function: sp.Expr, span: Span) -> sp.Expr:
        """The score integrates to the derivative of the span's probability, and so does any combination of scores."""
        if function == 1:
            if span == self.support:
                return sp.S.One
            if self.survival is None:
                raise NoClosedForm
            lower, upper = (self.survival.xreplace({self.x: end}) for end in span)
            return (1 if span[0] == self.support[0] else lower) - (0 if span[1] == self.support[1] else upper)
        if self.x not in function.free_symbols:
            return function * self.mass(span)
        if not self.scores:
            raise NoClosedForm
        columns = [{sp.S.One: sp.S.One}, *self._score_parts, self.rows.separated(function, self.x)]
        statistics = dict.fromkeys(part for column in columns[:-1] for part in column)
        if not columns[-1].keys() <= statistics.keys():
            raise NoClosedForm
        rows = [[column.get(part, sp.S.Zero) for column in columns] for part in statistics]
        weights = self.algebra.solve(rows, len(columns) - 1)
        if weights is None:
            raise NoClosedForm
        mass = self.mass(span)
        integrals = [mass, *(derivative(mass, parameter) for parameter in self.scores)]
        return sp.Add(*[weight * integrals[place] for place, (weight,) in weights.items()])

    def _by_summing(self, function: sp.Expr, span: Span) -> sp.Expr:
        lower, upper = span
        summand = function * self.density
        if (upper - lower).is_Integer and upper - lower <= _MAX_TERMS:
            return sp.Add(*[summand.xreplace({self.x: lower + k + 1}) for k in range(upper - lower)])
        with suppress(NoClosedForm):
            parts = self.rows.separated(summand, self.x).items()
            return sp.Add(*[scale * (self._tail(part, lower) - self._tail(part, upper)) for part, scale in parts])
        if span == self.support or lower == self.support[0]:
            raise NoClosedForm
        beyond = 0 if upper == self.support[1] else self._by_summing(function, (upper, self.support[1]))
        return self(function, self.support) - self._by_summing(function, (self.support[0], lower)) - beyond

    def _tail(self, part: sp.Expr, end: sp.Expr) -> sp.Expr:
        """The sum past the end of x^degree*ratio^x: a derivative of a geometric series."""
        degree = part.as_powers_dict().get(self.x, sp.S.Zero)
        geometric = part / self.x**degree
        ratio = self.rows.normal(geometric.xreplace({self.x: self.x + 1}) / geometric)
        if self.x in ratio.free_symbols or ratio == 1 or not (degree.is_Integer and degree >= 0) or end is -sp.oo:
            raise NoClosedForm
        if end is sp.oo:
            self.needs.append(1 - ratio)
            return sp.S.Zero
        r = sp.Dummy(positive=True)
        series = r ** (end + 1) / (1 - r)
        for _ in range(degree):
            series = r * derivative(series, r)
        return series.xreplace({r: ratio}) * geometric.xreplace({self.x: sp.S.Zero})

    @cached_property
    def _smooth_spans(self) -> list[Span]:
        return self.substitutions.smooth_spans(self.support)

    def _atlases_of(self, piece: Span) -> Iterator[list[Chart]]:
        """Each atlas is built once, and only when those before it have failed."""
        built, fresh = self._atlases.setdefault(piece, ([], self.substitutions.atlases(piece)))
        for place in count():
            if place == len(built):
                if (atlas := next(fresh, None)) is None:
                    return
                built.append(atlas)
            yield built[place]

    def _by_substitution(self, function: sp.Expr, span: Span) -> sp.Expr:
        if span[1] - span[0] == 2 * sp.pi:
            with suppress(NoClosedForm):
                return over_a_turn(function * self.density, self.x, self.algebra)
        return sp.Add(*[self._over_piece(function, piece, span) for piece in self._smooth_spans])

    def _over_piece(self, function: sp.Expr, piece: Span, span: Span) -> sp.Expr:
        for atlas in self._atlases_of(piece):
            with suppress(NoClosedForm):
                found = [chart.integral(function, part) for chart in atlas for part in self._overlap(chart.span, span)]
                value = self.algebra.normal(sp.Add(*[value for value, _ in found]))
                needs = {need for _, needed in found for need in needed}
                if not any(need.is_nonpositive for need in needs):
                    self.needs += needs
                    return value
        raise NoClosedForm

    def _overlap(self, piece: Span, span: Span) -> Sequence[Span]:
        """The part of the span that lies in a piece of the support, if any does."""
        for side, end in enumerate(piece):
            if end not in (self.support[side], span[side]):
                parts = split(span, end)
                if len(parts) == 1 and (end - span[0] if side else span[1] - end).is_extended_nonpositive:
                    return []
                span = parts[side - 1]
        return [span]
