"""Inequalities about sums over data: term by term, by a tangent at the mean, or by a sum of squares."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative
from proofs.kernel.goals import Sign
from proofs.kernel.signs import NONNEGATIVE, NONZERO, OPERATOR_OF, POSITIVE
from proofs.kernel.terms import (
    ONE,
    Term,
    apply,
    fresh_name,
    indexed_by,
    product,
    rebind,
    reindex,
    substitute,
    total,
    variable,
)
from proofs.search.algebraic import Step, combine
from proofs.search.forms import expanded, polynomial_views, tidy


def over_data(goal: Sign) -> Iterator[Step]:
    context, term = goal.context, goal.term
    if term.op in ("sum", "prod"):
        signs = POSITIVE if term.op == "prod" and goal.signs == NONZERO else goal.signs
        yield {"rule": "termwise", "is": OPERATOR_OF[signs]}
        return
    views = {atom: view for atom, view in polynomial_views(context, term).items() if atom.op == "sum"}
    is_summand = any(indexed_by(name, term.free) for name in context.names)
    if len({atom.args[3] for atom in views}) != 1 or is_summand:
        return
    size, index = next(iter(views)).args[3], fresh_name("i", term.free | context.names)
    bodies = {atom: rebind(atom, index).args[0] for atom in views}

    def summed(body: Term) -> Term:
        return apply("sum", body, variable(index), ONE, size)

    for summand in _summands(context, term, bodies, size, index):
        yield combine(summed(summand), [(summed(summand), goal.signs)])
    # Cauchy-Schwarz, by Lagrange's identity.
    other = fresh_name("j", term.free | context.names | {index})
    inside = context.at_index(index, size)
    squares = [body for body in bodies.values() if inside.shows(body, NONNEGATIVE)]
    for pair in combinations([expanded(inside, apply("sqrt", body)) for body in squares], 2):
        u, v = [root.args[0] if root.op == "abs" else root for root in pair]
        cross = (u * reindex(v, index, other) - reindex(u, index, other) * v) ** 2
        lagrange = summed(apply("sum", cross, variable(other), ONE, size))
        yield combine(tidy(context, term / lagrange) * lagrange, [])


def _summands(context: Context, term: Term, bodies: dict[Term, Term], size: Term, index: str) -> Iterator[Term]:
    """Terms whose sum over the data is the term: its own, and that less its tangent at the mean."""
    views = polynomial_views(context, term)
    linear = [atom for atom in bodies if len(views[atom]) == 2]
    plain = [atom for atom in linear if "sum" not in views[atom][1].ops]
    for opened in [plain] if plain else [[atom] for atom in linear]:
        rest = expanded(context, term - total(views[atom][1] * atom for atom in opened))
        varying = total(product([views[atom][1], bodies[atom]]) for atom in opened)
        summand = expanded(context.at_index(index, size), varying + rest / size)
        yield summand
        if len(data := indexed_by(index, varying.free)) == 1:
            x, moving = variable(data[0]), {data[0]: variable("#")}
            mean = apply("sum", x, variable(index), ONE, size) / size
            slope = substitute(derivative(substitute(varying, moving), "#"), {"#": mean})
            yield summand - slope * (x - mean)
