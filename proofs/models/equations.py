"""Solve likelihood equations one unknown at a time, as far as elementary steps go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import isclose

import sympy as sp

from proofs.kernel.terms import variable
from proofs.models.inversion import solutions
from proofs.models.points import Points
from proofs.models.sums import Sums
from proofs.syntax.symbolic import from_sympy, to_sympy


@dataclass(frozen=True)
class Solution:
    """The unknowns that could be solved for, in terms of the others, and by place the equations left for those."""

    solved: dict[sp.Symbol, sp.Expr]
    left: dict[int, sp.Expr]
    # Each root as it was found, in terms of the unknowns that were still there.
    steps: dict[sp.Symbol, sp.Expr]


def solve(equations: Sequence[sp.Expr], sums: Sums, ideal: list[Points]) -> Solution:
    """Solve `equation = 0` for the parameters.

    At the `ideal` points the data are what the model expects, so the root wanted is the one that gives the parameter.
    """
    algebra, solution = sums.algebra, Solution({}, dict(enumerate(equations)), {})
    while step := min(_steps(solution, sums, ideal), key=lambda step: step[0], default=None):
        _, used, unknown, root = step
        solved = {name: algebra.normal(value.xreplace({unknown: root})) for name, value in solution.solved.items()}
        left = {k: algebra.normal(other.xreplace({unknown: root})) for k, other in solution.left.items() if k != used}
        solution = Solution(solved | {unknown: root}, left, solution.steps | {unknown: root})
    return solution


def _steps(
    solution: Solution, sums: Sums, ideal: list[Points]
) -> Iterator[tuple[tuple[int, ...], int, sp.Symbol, sp.Expr]]:
    """Each way to remove one parameter, with its cost: best is a plain root of its own equation."""
    parameters, inside_sums = sums.observation.parameters, set().union(*map(sums.depends_on, solution.left.values()))
    unknowns = [name for name in parameters if name not in solution.solved and name.name not in inside_sums]
    for (place, equation), unknown in product(solution.left.items(), unknowns):
        factors = [factor for factor, count in sums.algebra.factors(equation) if count > 0 and factor.has(unknown)]
        for root in (root for factor in factors for root in _roots(factor, unknown, sums)):
            term, wanted = from_sympy(root), variable(unknown.name)
            if all(isclose(point.value(term), point.value(wanted), rel_tol=1e-6, abs_tol=1e-6) for point in ideal):
                others = len(root.free_symbols & set(parameters))
                cost = "sqrt" in term.ops and others, parameters.index(unknown) != place, others, term.size
                yield cost, place, unknown, root


def _roots(factor: sp.Expr, unknown: sp.Symbol, sums: Sums) -> Iterator[sp.Expr]:
    """The roots of a sum that is linear or quadratic in one function of the unknown."""
    algebra = sums.algebra
    parts = algebra.separated(factor, unknown)
    for lowest in parts if len(parts) in (2, 3) else ():
        scales = {part / lowest: scale for part, scale in parts.items()}
        c = scales.pop(sp.S.One)
        for inner, b in scales.items():
            if len(scales) == 1 and (sp.denom(inner) == 1 or inner.func is sp.exp):
                values = [-c / b]
            elif a := scales.get(inner**2):
                values = [(sign * sp.sqrt(b**2 - 4 * a * c) - b) / (2 * a) for sign in (1, -1)]
            else:
                continue
            for value in values:
                for root in solutions(unknown.name, from_sympy(inner), from_sympy(algebra.normal(value))):
                    if (found := to_sympy(root, sums.observation.symbols)).is_real is not False:
                        yield found
