"""Ways to lay out one rational function, among which the shortest reads best."""

from __future__ import annotations

from collections.abc import Iterable

import sympy as sp
from flint import fmpq_mpoly

from proofs.models.algebra import Algebra
from proofs.models.ratios import Field, Ratio, factorised, lowest

_MAX_TERMS = 400
_MAX_SIGNED = 8


def size(expression: sp.Basic) -> int:
    """About how many marks it takes to write."""
    if expression.is_Rational:
        return (abs(expression.p) != 1) + (expression.q != 1)
    return (not expression.is_Mul) + sum(map(size, expression.args)) + (len(expression.args) - 2) * expression.is_Add


def shortest(expressions: Iterable[sp.Expr]) -> sp.Expr:
    return min(expressions, key=size)


def shaped(expression: sp.Expr, algebra: Algebra) -> sp.Expr:
    field, (ratio,) = algebra.field([expression])
    return _Layout(field, algebra).of_ratio(ratio)


def under_one_root(expression: sp.Expr) -> sp.Expr:
    """sqrt(a/(2*n)) for what SymPy writes as sqrt(2)*sqrt(a)/(2*sqrt(n))."""
    parts = sp.Mul.make_args(expression)
    roots = [part for part in parts if part.is_Pow and part.exp.is_Rational and part.exp.q == 2]
    if len(roots) < 2 or not all(part in roots or part.is_positive for part in parts):
        return expression
    under = sp.Mul(*[part**2 for part in parts if not part.is_number])
    scale = sp.Mul(*[part**2 for part in parts if part.is_number])
    under = sp.Mul(scale, under, evaluate=False) if under.is_Add and scale != 1 else scale * under
    return shortest([sp.Pow(under, sp.S.Half, evaluate=False), expression])


class _Layout:
    def __init__(self, field: Field, algebra: Algebra) -> None:
        self.field, self.algebra = field, algebra
        self.one = field.context.constant(1)
        self._done: dict[str, sp.Expr] = {}

    def of_ratio(self, ratio: Ratio) -> sp.Expr:
        """The factors, or partial fractions in the one sum of the denominator."""
        whole = self.factored(ratio)
        _, factors = factorised(ratio)
        sums = [(factor, -count) for factor, count in factors if count < 0 and len(factor) > 1]
        tops = [factor for factor, count in factors if count == 1 and len(factor) > 2]
        if len(sums) != 1 or len(tops) != 1 or len(ratio.top) > _MAX_TERMS or self._is_algebraic(sums[0][0]):
            return whole
        ((divisor, count),), (top,) = sums, tops
        outside = ratio * Ratio(divisor**count, top)
        fractions = []
        for power in range(count, 0, -1):
            top, remainder = divmod(top, divisor)
            fractions.append(self.factored(lowest(remainder, divisor**power)))
        inside = sp.Add(*fractions, self.polynomial(top))
        return shortest([whole, self._times([self.factored(outside), inside])])

    def _is_algebraic(self, polynomial: fmpq_mpoly) -> bool:
        degrees = zip(self.field.generators, polynomial.degrees(), strict=False)
        return all(generator.is_Symbol for generator, degree in degrees if degree)

    def factored(self, ratio: Ratio) -> sp.Expr:
        constant, factors = factorised(ratio)
        signs = [-1 if self.algebra.is_negated(self.field, factor) else 1 for factor, _ in factors]
        constant *= sp.prod(sign ** abs(count) for sign, (_, count) in zip(signs, factors, strict=True))
        parts = [self.polynomial(sign * factor) ** count for sign, (factor, count) in zip(signs, factors, strict=True)]
        return self._times([constant, *parts])

    def polynomial(self, polynomial: fmpq_mpoly) -> sp.Expr:
        """Term by term, or collected in the function values that it holds."""
        key = str(polynomial)
        if key not in self._done:
            layouts = [_merged_logs(sp.Add(*map(_gathered, self.field.terms(polynomial))))]
            if 2 < len(polynomial) <= _MAX_TERMS:
                is_value = [not generator.is_Symbol for generator in self.field.generators]
                for chosen in (is_value, [not flag for flag in is_value]):
                    groups = self.field.grouped(polynomial, chosen)
                    if 1 < len(groups) < len(polynomial):
                        terms = [self._times([m, self.factored(Ratio(group, self.one))]) for m, group in groups.items()]
                        layouts.append(sp.Add(*terms))
            self._done[key] = shortest(layouts)
        return self._done[key]

    def _times(self, parts: list[sp.Expr]) -> sp.Expr:
        """The product. A number stays outside a sum, and a minus sign goes into one that is not always positive."""
        coefficient, rest = sp.S.One, sp.S.One
        for part in parts:
            scale, factor = part.as_coeff_Mul()
            if factor.is_Add and all(term.as_coeff_Mul()[0] < 0 for term in factor.args):
                scale, factor = -scale, -factor
            coefficient, rest = coefficient * scale, rest * factor
        for part in sp.Mul.make_args(rest):
            is_mixed = part.is_Add and len({term.as_coeff_Mul()[0] < 0 for term in part.args}) == 2
            if coefficient < 0 and is_mixed and (len(part.args) > _MAX_SIGNED or self.algebra.sign(part) <= 0):
                coefficient, rest = -coefficient, rest / part * -part
        if rest.is_Add and abs(coefficient) != 1:
            return sp.Mul(coefficient, rest, evaluate=False)
        return coefficient * _gathered(rest)


def _merged_logs(total: sp.Expr) -> sp.Expr:
    """log(2*pi) for log(2) + log(pi)."""
    logs: dict[sp.Expr, list[sp.Expr]] = {}
    for term in sp.Add.make_args(total):
        scale, rest = term.as_coeff_Mul()
        if rest.func is sp.log and rest.is_number:
            logs.setdefault(scale, []).append(rest)
    for scale, alike in logs.items():
        total += scale * sp.log(sp.Mul(*[part.args[0] for part in alike])) - sp.Add(*[scale * part for part in alike])
    return total


def _gathered(product: sp.Expr) -> sp.Expr:
    """The product with one power for each base."""
    factors = sp.Mul.make_args(product)
    if all(factor.as_base_exp()[1].is_Integer for factor in factors):
        return product
    exponents: dict[sp.Expr, list[sp.Expr]] = {}
    for factor in factors:
        base, exponent = factor.as_base_exp()
        exponents.setdefault(base, []).append(exponent)
    sums = {base: sp.Add(*parts) for base, parts in exponents.items()}
    return sp.Mul(*[base ** shortest([total, sp.together(total)]) for base, total in sums.items()])
