"""Changes of variable that the shape of a density suggests: t for an exponent, or for a base 1 + t or 1 - t."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import sympy as sp

from proofs.kernel.terms import ZERO, is_infinite, variable
from proofs.models.algebra import Algebra, derivative
from proofs.models.intervals import Interval
from proofs.models.inversion import fold, solutions
from proofs.models.kernels import integrated
from proofs.models.ratios import NoClosedForm
from proofs.syntax.normal_functions import phi
from proofs.syntax.symbolic import from_sympy, to_sympy

Span = tuple[sp.Expr, sp.Expr]


@dataclass(frozen=True)
class Chart:
    """t = forward(x) and x = backward(t) over a span of x, where the density of t is `weight`."""

    span: Span
    x: sp.Symbol
    t: sp.Symbol
    forward: sp.Expr
    backward: sp.Expr
    weight: sp.Expr
    inside: Algebra
    outside: Algebra

    def interval(self) -> Interval:
        """The values of t."""
        return interval_between([image(self.forward, self.x, end, self.outside) for end in self.span], self.outside)

    def integral(self, function: sp.Expr, span: Span) -> tuple[sp.Expr, list[sp.Expr]]:
        """The integral of the function times the density, and what must be positive for it to converge."""
        ends = [image(self.forward, self.x, end, self.outside) for end in span]
        integrand = _with_exp(function.xreplace({self.x: self.backward}), self.t) * self.weight
        if sp.S.Half in ends and {0, 1} & {*ends} and self._is_symmetric(integrand):
            integrand, ends = (
                integrand / 2,
                [1 - other if end is sp.S.Half else end for end, other in (ends, ends[::-1])],
            )
        terms, needs = [], []
        for product, coefficient in self.inside.separated(integrand, self.t).items():
            value, needed = integrated(product, self.t, *ends)
            terms.append(coefficient * value)
            needs += needed
        return sp.Add(*terms), needs

    def _is_symmetric(self, integrand: sp.Expr) -> bool:
        """Then half of a Beta integral's range gives half its value."""
        return bool(self.inside.normal(integrand - integrand.xreplace({self.t: 1 - self.t})) == 0)


def _with_exp(expression: sp.Expr, t: sp.Symbol) -> sp.Expr:
    return expression.xreplace({bell: bell.rewrite(sp.exp) for bell in expression.atoms(phi) if bell.has(t)})


def image(forward: sp.Expr, x: sp.Symbol, end: sp.Expr, algebra: Algebra) -> sp.Expr:
    """The value of t at an end of x's range. Floats find the limits, which SymPy would take long over."""
    values = algebra.points.having(x.name, algebra.points(from_sympy(end)))(from_sympy(forward))
    for limit in (0, 1, sp.oo, -sp.oo):
        if np.isclose(values, float(limit), rtol=1e-12, atol=1e-14 * bool(end.free_symbols)).all():
            return sp.S(limit)
    if end.is_infinite:
        raise NoClosedForm
    return algebra.normal(forward.xreplace({x: end}))


def interval_between(ends: Sequence[sp.Expr], algebra: Algebra) -> Interval:
    """The open interval between two ends, given in either order."""
    lower, upper = sorted(map(from_sympy, ends), key=algebra.points.value)
    return Interval(None if is_infinite(lower) else lower, None if is_infinite(upper) else upper)


def split(span: Span, cut: sp.Expr) -> list[Span]:
    """The span in two if the cut is surely inside it, or whole if it is surely not."""
    lower, upper = span
    if (lower - cut).is_extended_nonnegative or (cut - upper).is_extended_nonnegative:
        return [span]
    if (cut - lower).is_extended_positive and (upper - cut).is_extended_positive:
        return list(pairwise([lower, cut, upper]))
    raise NoClosedForm


class Substitutions:
    def __init__(self, density: sp.Expr, x: sp.Symbol, t: str, algebra: Algebra) -> None:
        self.density, self.x, self.t, self.algebra = density, x, t, algebra
        self._symbols = {symbol.name: symbol for symbol in density.free_symbols}

    def smooth_spans(self, span: Span) -> list[Span]:
        """The span, cut at each corner of the density."""
        spans = [span]
        for corner in sp.ordered(self.density.atoms(sp.Abs)):
            if self.x in corner.free_symbols:
                spans = [piece for whole in spans for piece in split(whole, self._root(corner.args[0]))]
        return spans

    def atlases(self, span: Span) -> Iterator[list[Chart]]:
        """Ways to cover a smooth span with charts, the likeliest first."""
        algebra = self.within(span)
        density = self.density.xreplace({size: algebra.size_of(size.args[0]) for size in self.density.atoms(sp.Abs)})
        tried = set()
        for forward in self._candidates(density, span, algebra):
            if forward not in tried:
                tried.add(forward)
                try:
                    folded = fold(self.x.name, from_sympy(forward))
                    spans = split(span, self._root(to_sympy(folded, self._symbols))) if folded else [span]
                    yield [self._chart(density, forward, piece) for piece in spans]
                except NoClosedForm:
                    continue

    def core(self, chart: Chart) -> Chart:
        """The chart of the least part of a chart's formula that holds all its names, such as (x - mu)/s."""
        names = chart.forward.free_symbols
        part = next(part for part in sp.postorder_traversal(chart.forward) if part.free_symbols == names)
        part *= self.within(chart.span).sign(derivative(part, self.x)) if part != chart.forward else 1
        return chart if part == chart.forward else self._chart(self.density, part, chart.span)

    def within(self, span: Span) -> Algebra:
        return Algebra(self.algebra.points.spread(self.x.name, from_sympy(span[0]), from_sympy(span[1])))

    def _root(self, expression: sp.Expr) -> sp.Expr:
        roots = solutions(self.x.name, from_sympy(expression), ZERO)
        if len(roots) != 1:
            raise NoClosedForm
        return self.algebra.normal(to_sympy(roots[0], self._symbols))

    def _candidates(self, density: sp.Expr, span: Span, algebra: Algebra) -> Iterator[sp.Expr]:
        x = self.x
        parts = [part for part in sp.preorder_traversal(density) if x in part.free_symbols]
        yield from (part.args[0] for part in parts if part.func is phi)
        exponents = [part.args[0] for part in sp.Mul.make_args(density) if part.func is sp.exp and part.has(x)]
        terms = [term for exponent in exponents for term in sp.Add.make_args(exponent) if term.has(x)]
        for term in terms:
            yield from self._from_exponent(-term, algebra)
        for part in parts:
            if part.is_Add:
                constant, rest = part.as_independent(x, as_Add=True)
                if constant != 0:
                    yield from self._from_base(rest / constant, algebra)
        if terms:
            yield from self._from_exponent(algebra.normal(-sp.Add(*exponents)), algebra)
            yield from self._from_exponent(self._gathered(-sp.Add(*terms), algebra), algebra)
        for part in (part for part in parts if part.is_Add):
            if ratio := self._as_ratio(part, algebra):
                yield from self._from_base(ratio, algebra)
        lower, upper = span
        if lower.is_finite and upper.is_finite:
            yield (x - lower) / (upper - lower)
        yield from (end / x for end in span if end.is_finite and end != 0)

    def _gathered(self, exponent: sp.Expr, algebra: Algebra) -> sp.Expr:
        """The exponent with x written once, by collecting terms or completing a square, less a constant."""
        parts = {part: scale for part, scale in algebra.separated(exponent, self.x).items() if part != 1}
        for part, scale in parts.items():
            if parts.keys() == {part, part**2}:
                return parts[part**2] * (part + scale / (2 * parts[part**2])) ** 2
        return sp.Add(*[part * scale for part, scale in parts.items()])

    def _as_ratio(self, total: sp.Expr, algebra: Algebra) -> sp.Expr | None:
        """An r with x written once such that the sum is a multiple of 1 + r."""
        terms = [part * scale for part, scale in algebra.separated(total, self.x).items()]
        if len(terms) == 2:
            return sp.powsimp(terms[1] / terms[0])
        gathered = self._gathered(total, algebra)
        constant = algebra.normal(total - gathered)
        return gathered / constant if constant != 0 and not constant.has(self.x) else None

    def _square_root(self, expression: sp.Expr, algebra: Algebra) -> sp.Expr | None:
        """A square root that changes sign, if the expression is the square of such a thing."""
        scale, rest = expression.as_independent(self.x, as_Add=False)
        if rest.is_Pow and rest.exp == 2 and not algebra.sign(rest.base) and algebra.sign(scale) > 0:
            return algebra.normal(sp.sqrt(scale)) * rest.base
        return None

    def _from_exponent(self, exponent: sp.Expr, algebra: Algebra) -> Iterator[sp.Expr]:
        if root := self._square_root(2 * exponent, algebra):
            yield root
        elif algebra.sign(exponent) > 0:
            yield exponent
            yield sp.sqrt(2 * exponent)

    def _from_base(self, ratio: sp.Expr, algebra: Algebra) -> Iterator[sp.Expr]:
        if algebra.sign(ratio) < 0:
            yield -ratio if algebra.sign(1 + ratio) > 0 else -1 / ratio
        elif algebra.sign(ratio) > 0:
            yield 1 / (1 + ratio)
            yield self._square_root(ratio, algebra) or algebra.normal(sp.sqrt(ratio))
        else:
            yield 1 + ratio

    def _chart(self, density: sp.Expr, forward: sp.Expr, span: Span) -> Chart:
        ends = [image(forward, self.x, end, self.algebra) for end in span]
        lower, upper = interval_between(ends, self.algebra).ends
        inside = Algebra(self.algebra.points.spread(self.t, lower, upper))
        t = sp.Symbol(self.t, positive=True) if (inside.points(lower) >= 0).all() else sp.Symbol(self.t, real=True)
        low, high = (inside.points(from_sympy(end)) for end in span)
        for solution in solutions(self.x.name, from_sympy(forward), variable(self.t)):
            if np.all((inside.points(solution) >= low) & (inside.points(solution) <= high)):
                backward = to_sympy(solution, {**self._symbols, self.t: t})
                weight = inside.normal(_with_exp(density.xreplace({self.x: backward}), t) * derivative(backward, t))
                return Chart(span, self.x, t, forward, backward, weight, inside, self.algebra)
        raise NoClosedForm
