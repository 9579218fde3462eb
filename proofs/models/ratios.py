"""Rational functions of symbols and function values, in FLINT, which cancels and factors far faster than SymPy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import lcm

import sympy as sp
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

MAX_PRODUCT_TERMS = 4_000_000
MAX_POWER = 200


class NoClosedForm(Exception):
    """The methods at hand find no formula, or none of a usable size."""


@dataclass(frozen=True)
class Ratio:
    """A quotient of polynomials in lowest terms."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __add__(self, other: Ratio) -> Ratio:
        shared = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / shared, other.bottom / shared
        return lowest(_times(self.top, theirs) + _times(other.top, mine), _times(self.bottom, theirs))

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        first, second = lowest(self.top, other.bottom), lowest(other.top, self.bottom)
        return Ratio(_times(first.top, second.top), _times(first.bottom, second.bottom))

    def __pow__(self, count: int) -> Ratio:
        if count < 0:
            if not self:
                raise NoClosedForm
            return Ratio(self.bottom, self.top) ** -count
        if count > MAX_POWER:
            raise NoClosedForm
        top = bottom = self.top.context().constant(1)
        for _ in range(count):
            top, bottom = _times(top, self.top), _times(bottom, self.bottom)
        return Ratio(top, bottom)


def lowest(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Ratio:
    shared = top.gcd(bottom)
    return Ratio(top / shared, bottom / shared)


def _times(first: fmpq_mpoly, second: fmpq_mpoly) -> fmpq_mpoly:
    if len(first) * len(second) > MAX_PRODUCT_TERMS:  # no time limit can interrupt FLINT
        raise NoClosedForm
    return first * second


def leaves(expressions: Iterable[sp.Expr]) -> Iterator[sp.Expr]:
    """Each distinct part that is not a number, a sum, a product or a whole power."""
    seen, waiting = set(), list(expressions)
    while waiting:
        node = waiting.pop()
        if node not in seen and not node.is_Rational:
            seen.add(node)
            if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
                waiting += node.args
            else:
                yield node


def _as_power(leaf: sp.Expr) -> tuple[sp.Expr, sp.Expr, sp.Rational]:
    """The leaf as (base^exponent)^count. Exponentials count in exp(-u), as tail probabilities do."""
    base, exponent = leaf.as_base_exp()
    count, exponent = exponent.as_coeff_Mul(rational=True)
    if exponent == 1 and base is not sp.E:
        return base, sp.Rational(1, count.q), sp.Integer(count.p)
    return (base, -exponent, -count) if base is sp.E else (base, exponent, count)


class Field:
    """The rational functions of the leaves of some expressions."""

    def __init__(self, expressions: Iterable[sp.Expr]) -> None:
        self._powers = {leaf: _as_power(leaf) for leaf in leaves(expressions)}
        roots = {(base, step) for base, step, _ in self._powers.values() if step.is_Rational and step.q > 1}
        self._powers |= {leaf: _as_power(leaf) for leaf in leaves(base for base, _ in roots)}
        self._fineness: dict[tuple[sp.Expr, sp.Expr], int] = {}
        for base, step, count in self._powers.values():
            self._fineness[base, step] = lcm(self._fineness.get((base, step), 1), count.q)
        # Roots come first, so that dividing by their relations lowers their powers.
        keys = sorted(self._fineness, key=lambda key: (key not in roots, key[0].sort_key(), key[1].sort_key()))
        self.generators = [base ** (step / self._fineness[base, step]) for base, step in keys]
        self.context = fmpq_mpoly_ctx.get(("g", max(len(keys), 1)), "lex")
        self._one = self.context.constant(1)
        self._gens = dict(zip(keys, self.context.gens(), strict=False))
        self._done: dict[sp.Expr, Ratio] = {}
        bases = {key: self._ratio(key[0]) for key in roots}
        self._relations = [self._gens[key] ** key[1].q * base.bottom - base.top for key, base in bases.items()]

    def __call__(self, expression: sp.Expr) -> Ratio:
        ratio = self._ratio(expression)
        for relation in self._relations:
            ratio = lowest(ratio.top % relation, ratio.bottom % relation)
        if ratio.bottom.is_zero():
            raise NoClosedForm
        return ratio

    def _ratio(self, node: sp.Expr) -> Ratio:
        if node not in self._done:
            self._done[node] = self._built(node)
        return self._done[node]

    def _built(self, node: sp.Expr) -> Ratio:
        if node.is_Rational:
            return Ratio(self.context.constant(fmpq(node.p, node.q)), self._one)
        if node in self._powers:
            base, step, count = self._powers[node]
            return Ratio(self._gens[base, step], self._one) ** int(count * self._fineness[base, step])
        if node.is_Pow:
            return self._ratio(node.base) ** int(node.exp)
        result, *rest = map(self._ratio, node.args)
        for part in rest:
            result = result + part if node.is_Add else result * part
        return result

    def monomial(self, degrees: Iterable[int]) -> sp.Expr:
        return sp.Mul(*[base ** int(degree) for base, degree in zip(self.generators, degrees, strict=False) if degree])

    def terms(self, polynomial: fmpq_mpoly) -> list[sp.Expr]:
        return [rational(coefficient) * self.monomial(degrees) for degrees, coefficient in polynomial.terms()]

    def grouped(self, polynomial: fmpq_mpoly, chosen: Sequence[bool]) -> dict[sp.Expr, fmpq_mpoly]:
        """The coefficient of each monomial in the chosen generators."""
        groups: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
        for degrees, coefficient in polynomial.terms():
            inside = tuple(degree * taken for degree, taken in zip(degrees, chosen or [False], strict=True))
            groups.setdefault(inside, {})[tuple(map(int.__sub__, map(int, degrees), map(int, inside)))] = coefficient
        return {self.monomial(degrees): self.context.from_dict(terms) for degrees, terms in groups.items()}


def rational(value: fmpq) -> sp.Rational:
    return sp.Rational(int(value.p), int(value.q))


def factorised(ratio: Ratio) -> tuple[sp.Rational, list[tuple[fmpq_mpoly, int]]]:
    """The constant, and each irreducible factor with its power, which is negative in the denominator."""
    (above, top), (below, bottom) = ratio.top.factor(), ratio.bottom.factor()
    return rational(above / below), [(f, int(n)) for f, n in top] + [(f, -int(n)) for f, n in bottom]


def eliminated(rows: list[list[Ratio]], width: int) -> dict[int, list[Ratio]] | None:
    """Solve by Gauss and Jordan for `width` unknowns: the right sides by pivot, or None if they are inconsistent."""
    solved: dict[int, list[Ratio]] = {}
    for column in range(width):
        pivot = min((row for row in rows if row[column]), key=lambda row: len(row[column].top), default=None)
        if pivot is None:
            continue
        rows = [row for row in rows if row is not pivot]
        scale = pivot[column] ** -1
        pivot = [entry * scale for entry in pivot]
        for row in (*rows, *solved.values()):
            row[:] = [entry - row[column] * step for entry, step in zip(row, pivot, strict=True)]
        solved[column] = pivot
    return None if any(any(row) for row in rows) else {column: row[width:] for column, row in solved.items()}
