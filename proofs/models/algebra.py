"""Normal forms of SymPy expressions. Signs are guessed at sample points, so a result is a guess until it is checked."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import sympy as sp
from flint import fmpq_mpoly

from numerics.primitives import Values
from proofs.kernel.errors import InputError
from proofs.models.points import Points
from proofs.models.ratios import Field, NoClosedForm, Ratio, eliminated, factorised, leaves, lowest
from proofs.syntax.normal_functions import Phi, phi
from proofs.syntax.symbolic import from_sympy

_ROOT_TWO = sp.sqrt(2)
_RESPELLED = {
    sp.erf: lambda u: 2 * Phi(_ROOT_TWO * u) - 1,
    sp.erfc: lambda u: 2 - 2 * Phi(_ROOT_TWO * u),
    sp.cosh: lambda u: sp.exp(u) * (1 + sp.exp(-2 * u)) / 2,
    sp.sinh: lambda u: sp.exp(u) * (1 - sp.exp(-2 * u)) / 2,
    sp.tanh: lambda u: 2 / (1 + sp.exp(-2 * u)) - 1,
}
_LONGEST_RECURRENCE = 30


def respelled(expression: sp.Expr) -> sp.Expr:
    """The expression with Phi for erf and exp for the hyperbolic functions."""
    return expression.replace(lambda node: node.func in _RESPELLED, lambda node: _RESPELLED[node.func](*node.args))


@lru_cache(maxsize=8192)
def derivative(expression: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    """The derivative, away from the corners of `abs`."""
    if symbol not in expression.free_symbols:
        return sp.S.Zero
    if expression.is_Add:
        return sp.Add(*[derivative(term, symbol) for term in expression.args])
    if expression.is_Mul:
        parts = expression.args
        slopes = [(k, slope) for k, part in enumerate(parts) if (slope := derivative(part, symbol)) != 0]
        return sp.Add(*[sp.Mul(*parts[:k], slope, *parts[k + 1 :]) for k, slope in slopes])
    if expression.is_Pow:
        base, exponent = expression.args
        slope = exponent * base ** (exponent - 1) * derivative(base, symbol)
        return slope + expression * sp.log(base) * derivative(exponent, symbol) if exponent.has(symbol) else slope
    if expression.is_Symbol:
        return sp.S.One
    inner = expression.args[-1]
    outer = expression / inner if expression.func is sp.Abs else expression.fdiff(len(expression.args))
    return outer * derivative(inner, symbol)


class Algebra:
    """Rewriting that holds where the symbols have the signs that they have at the points."""

    def __init__(self, points: Points) -> None:
        self.points = points
        self._signs: dict[sp.Expr, int] = {}
        self._leaves: dict[sp.Expr, sp.Expr] = {}
        self._factors: dict[sp.Expr, list[tuple[sp.Expr, int]]] = {}

    def values(self, expression: sp.Expr) -> Values:
        try:
            return self.points(from_sympy(expression))
        except InputError:  # the expression is complex or infinite
            return np.full(self.points.count, np.nan)

    def sign(self, expression: sp.Expr) -> int:
        """1 or -1 if the expression has that sign at every point where it has one, and otherwise 0."""
        if expression not in self._signs:
            values = self.values(expression)
            self._signs[expression] = int((values > 0).any()) - int((values < 0).any())
        return self._signs[expression]

    def size_of(self, expression: sp.Expr) -> sp.Expr:
        return self.sign(expression) * expression if self.sign(expression) else sp.Abs(expression)

    def log(self, expression: sp.Expr) -> sp.Expr:
        """log|expression|, spread over products and powers. Sums stay as they are written."""
        if expression.is_Mul:
            return sp.Add(*map(self.log, expression.args))
        if expression.is_Rational and expression:
            return sp.Add(*[count * sp.log(prime) for prime, count in sp.factorrat(abs(expression), 10**4).items()])
        if expression.func is sp.exp or expression is sp.E:
            return expression.as_base_exp()[1]
        if expression.is_Pow:
            return expression.exp * self.log(expression.base)
        if expression.func is phi:
            return -(expression.args[0] ** 2) / 2 - sp.log(2) / 2 - sp.log(sp.pi) / 2
        if expression.func is sp.gamma and self.sign(expression.args[0]) > 0:
            return sp.loggamma(expression.args[0])
        return sp.log(self.size_of(expression))

    def field(self, expressions: Iterable[sp.Expr]) -> tuple[Field, list[Ratio]]:
        """The expressions as rational functions of leaves that are, as far as can be seen, independent."""
        rewritten = [self._rewritten(sp.S(expression)) for expression in expressions]
        field = Field(rewritten)
        return field, [field(expression) for expression in rewritten]

    def factors(self, expression: sp.Expr) -> list[tuple[sp.Expr, int]]:
        """A rational constant, then the irreducible factors, positive where they can be, with their powers."""
        if expression not in self._factors:
            field, (ratio,) = self.field([expression])
            self._factors[expression] = self._factors_of(field, ratio)
        return self._factors[expression]

    def normal(self, expression: sp.Expr) -> sp.Expr:
        return _product(self.factors(expression))

    def expression(self, field: Field, ratio: Ratio) -> sp.Expr:
        return _product(self._factors_of(field, ratio))

    def is_negated(self, field: Field, factor: fmpq_mpoly) -> bool:
        """Whether the factor reads better with its signs changed."""
        negatives = sum(coefficient < 0 for coefficient in factor.coeffs())
        if not negatives:
            return False
        sign = self.sign(sp.Add(*field.terms(factor))) if len(factor) <= 12 else 0
        return sign < 0 if sign else 2 * negatives > len(factor)

    def separated(self, expression: sp.Expr, symbol: sp.Symbol) -> dict[sp.Expr, sp.Expr]:
        """The expression as a sum: the coefficient, free of the symbol, of each product of powers that has it."""
        field, (ratio,) = self.field([expression])
        varying = [symbol in generator.free_symbols for generator in field.generators]
        others = [has and generator != symbol for has, generator in zip(varying, field.generators, strict=True)]
        parts: dict[sp.Expr, sp.Expr] = {}
        # Each group cancels against the denominator on its own, so that no term has a pole that the sum lacks.
        for outer, group in field.grouped(ratio.top, others).items():
            part = lowest(group, ratio.bottom)
            below = self._factors_of(field, Ratio(field.context.constant(1), part.bottom))
            moving = _product(factor for factor in below if symbol in factor[0].free_symbols)
            fixed = _product(factor for factor in below if symbol not in factor[0].free_symbols)
            for inner, coefficient in field.grouped(part.top, varying).items():
                product = outer * inner * moving
                parts[product] = parts.get(product, 0) + sp.Add(*field.terms(coefficient)) * fixed
        return parts

    def solve(self, matrix: Sequence[Sequence[sp.Expr]], width: int) -> dict[int, list[sp.Expr]] | None:
        """Solve the linear system whose first `width` columns are the unknowns'. An unknown that is free is absent."""
        field, entries = self.field(entry for row in matrix for entry in row)
        remaining = iter(entries)
        solved = eliminated([[next(remaining) for _ in row] for row in matrix], width)
        return solved and {place: [self.expression(field, entry) for entry in row] for place, row in solved.items()}

    def inverse(self, matrix: sp.Matrix) -> sp.Matrix:
        solved = self.solve(matrix.row_join(sp.eye(matrix.rows)).tolist(), matrix.rows)
        if not solved:
            raise NoClosedForm
        return sp.Matrix([solved[place] for place in range(matrix.rows)])

    def _factors_of(self, field: Field, ratio: Ratio) -> list[tuple[sp.Expr, int]]:
        constant, polynomials = factorised(ratio)
        found = []
        for factor, count in polynomials:
            sign = -1 if self.is_negated(field, factor) else 1
            constant *= sign ** abs(count)
            found.append((sp.Add(*field.terms(sign * factor)), count))
        return [(constant, 1), *found]

    def _rewritten(self, expression: sp.Expr) -> sp.Expr:
        changes = {}
        for leaf in leaves([expression]):
            if leaf not in self._leaves:
                self._leaves[leaf] = self._leaf(leaf)
            if self._leaves[leaf] != leaf:
                changes[leaf] = self._leaves[leaf]
        return expression.xreplace(changes)

    def _leaf(self, leaf: sp.Expr) -> sp.Expr:
        if leaf.is_Atom:
            if not (leaf.is_Symbol or leaf.is_NumberSymbol):
                raise NoClosedForm
            return leaf
        if leaf.is_Pow:
            return self._exponential(leaf.exp * self._logarithm(leaf.base))
        if leaf.func is sp.exp:
            return self._exponential(leaf.args[0])
        if leaf.func is sp.log:
            return self._logarithm(leaf.args[0])
        if leaf.func is sp.Abs:
            return _product((self.size_of(factor), count) for factor, count in self.factors(leaf.args[0]))
        if leaf.func in (sp.gamma, sp.polygamma):
            return self._shifted(leaf)
        if leaf.func in _RESPELLED:
            return self._rewritten(respelled(leaf))
        args = [self.normal(arg) for arg in leaf.args]
        if leaf.func in (phi, Phi) and args[0].could_extract_minus_sign():
            return phi(-args[0]) if leaf.func is phi else 1 - Phi(-args[0])
        return leaf.func(*args)

    def _logarithm(self, argument: sp.Expr) -> sp.Expr:
        parts = [count * self.log(factor) for factor, count in self.factors(argument)]
        return sp.Add(*parts)

    def _exponential(self, exponent: sp.Expr) -> sp.Expr:
        """exp(exponent) as a product, with a factor for each term of the exponent."""
        field, (ratio,) = self.field([exponent])
        divisor = self.expression(field, Ratio(field.context.constant(1), ratio.bottom))
        factors = []
        for term in field.terms(ratio.top):
            parts = sp.Mul.make_args(term * divisor)
            logs = [part for part in parts if part.func is sp.log]
            if logs:
                factors.append(logs[-1].args[0] ** sp.Mul(*[part for part in parts if part is not logs[-1]]))
            else:
                factors.append(sp.exp(term * divisor))
        return sp.Mul(*factors)

    def _shifted(self, leaf: sp.Expr) -> sp.Expr:
        """A gamma or polygamma function, with whole numbers taken out of its argument by the recurrence."""
        *order, argument = leaf.args
        argument = sp.expand_mul(self.normal(argument))
        constant, rest = argument.as_coeff_Add(rational=True)
        steps = int(sp.ceiling(constant)) - 1 if rest == 0 or self.sign(rest) < 0 else int(sp.floor(constant))
        if abs(steps) > _LONGEST_RECURRENCE:
            return leaf.func(*order, argument)
        start = argument - steps
        passed, direction = [start + k for k in range(min(steps, 0), max(steps, 0))], 1 if steps > 0 else -1
        if not order:
            return sp.gamma(start) * sp.Mul(*passed) ** direction
        weight = direction * (-1) ** order[0] * sp.factorial(order[0])
        return sp.polygamma(order[0], start) + weight * sp.Add(*[point ** (-order[0] - 1) for point in passed])


def _product(factors: Iterable[tuple[sp.Expr, int]]) -> sp.Expr:
    return sp.Mul(*[factor**count for factor, count in factors])
