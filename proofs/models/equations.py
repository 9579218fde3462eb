"""Solve likelihood equations one unknown at a time, as far as elementary steps go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy as sp

from proofs.kernel.terms import variable
from proofs.models.inversion import solutions
from proofs.models.points import Points
from proofs.models.sums import Sums
from proofs.syntax.symbolic import from_sympy, to_sympy

_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Solution:
    """The unknowns that could be solved for, in terms of the others, and by place the equations left for those."""

    solved: dict[sp.Symbol, sp.Expr]
    left: dict[int, sp.Expr]


def solve(equations: Sequence[sp.Expr], unknowns: Sequence[sp.Symbol], sums: Sums, ideal: list[Points]) -> Solution:
    """Solve `equation = 0` for each equation.

    At the `ideal` points the data are what the model expects, so the root wanted is the one that gives the parameter.
    """
    algebra, solved = sums.algebra, {}
    left, unknowns = dict(enumerate(equations)), list(unknowns)
    while step := min(_steps(left, unknowns, sums, ideal), key=lambda step: step[0], default=None):
        _, used, unknown, root = step
        solved = {name: algebra.normal(value.xreplace({unknown: root})) for name, value in solved.items()}
        solved[unknown] = root
        left = {
            place: algebra.normal(other.xreplace({unknown: root})) for place, other in left.items() if place != used
        }
        unknowns.remove(unknown)
    return Solution(solved, left)


def _steps(
    equations: dict[int, sp.Expr], unknowns: list[sp.Symbol], sums: Sums, ideal: list[Points]
) -> Iterator[tuple[tuple[int, ...], int, sp.Symbol, sp.Expr]]:
    """Each way to remove one unknown, with its cost: best is a root that holds no other unknown and no radical."""
    inside_sums = frozenset[str]().union(*map(sums.depends_on, equations.values()))
    for place, equation in equations.items():
        for unknown in (name for name in unknowns if name.name not in inside_sums):
            for factor, count in sums.algebra.factors(equation):
                for root in _roots(factor, unknown, sums) if count > 0 and factor.has(unknown) else ():
                    term = from_sympy(root)
                    wanted = [point.value(variable(unknown.name)) for point in ideal]
                    misses = [point.value(term) - value for point, value in zip(ideal, wanted, strict=True)]
                    if all(
                        abs(miss) < _TOLERANCE * (1 + abs(value)) for miss, value in zip(misses, wanted, strict=True)
                    ):
                        others = len(root.free_symbols & set(unknowns))
                        yield ("sqrt" in term.ops and others, others, term.size), place, unknown, root


def _roots(factor: sp.Expr, unknown: sp.Symbol, sums: Sums) -> Iterator[sp.Expr]:
    """The roots of a sum that is linear or quadratic in one function of the unknown."""
    algebra = sums.algebra
    parts = algebra.separated(factor, unknown)
    for lowest in parts if len(parts) in (2, 3) else ():
        scales = {part / lowest: scale for part, scale in parts.items()}
        c = scales.pop(sp.S.One)
        for inner, b in scales.items():
            if len(scales) == 1 and sp.denom(inner) == 1 or len(scales) == 1 and inner.func is sp.exp:
                values = [-c / b]
            elif a := scales.get(inner**2):
                values = [(sign * sp.sqrt(b**2 - 4 * a * c) - b) / (2 * a) for sign in (1, -1)]
            else:
                continue
            for value in values:
                for root in solutions(unknown.name, from_sympy(inner), from_sympy(algebra.normal(value))):
                    if (found := to_sympy(root, sums.observation.symbols)).is_real is not False:
                        yield found
