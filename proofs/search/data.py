"""Inequalities about sums over data: term by term, by a tangent at the mean, or by a sum of squares."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative
from proofs.kernel.goals import Sign
from proofs.kernel.signs import NIL, NONZERO, OPERATOR_OF, POSITIVE
from proofs.kernel.terms import (
    ONE,
    ZERO,
    Term,
    apply,
    fresh_name,
    indexed_by,
    rebind,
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
    if len({atom.args[3] for atom in views}) != 1:
        return
    size, index = next(iter(views)).args[3], fresh_name("i", term.free | context.names)
    bodies = {atom: rebind(atom, index).args[0] for atom in views}

    def summed(body: Term) -> Term:
        return apply("sum", body, variable(index), ONE, size)

    for summand in _summands(context, term, bodies, size, index):
        yield combine(summed(summand), [(summed(summand), goal.signs)])
    # Cauchy-Schwarz: the sum of u^2 is that of (u - c*v)^2 plus c^2 times that of v^2, for the best c.
    for atom, square in bodies.items():
        u = expanded(context, apply("sqrt", square))
        u = u.args[0] if u.op == "abs" else u
        others = [expanded(context, body / u) for other, body in bodies.items() if other is not atom]
        for v in others if len(views[atom]) == 2 and "sqrt" not in u.ops else ():
            weight, cross = expanded(context, summed(v * v)), expanded(context, summed(u * v))
            residual = summed((u - cross / weight * v) ** 2)
            rest = tidy(context, views[atom][0] + views[atom][1] * cross**2 / weight)
            parts = [(views[atom][1], goal.signs | NIL), *([(rest, goal.signs)] if rest is not ZERO else [])]
            yield combine(total([views[atom][1] * residual, rest]), parts)


def _summands(context: Context, term: Term, bodies: dict[Term, Term], size: Term, index: str) -> Iterator[Term]:
    """Terms whose sum over the data is the term: its own, and that less its tangent at the mean."""
    views = polynomial_views(context, term)
    form = expanded(context, term)
    linear = [atom for atom in bodies if len(views[atom]) == 2 and "sum" not in views[atom][1].ops]
    rest = expanded(context, form - total(views[atom][1] * atom for atom in linear))
    summand = total([*[views[atom][1] * bodies[atom] for atom in linear], rest / size])
    if not linear:
        return
    yield summand
    if len(data := indexed_by(index, summand.free)) == 1:
        x = variable(data[0])
        mean = apply("sum", x, variable(index), ONE, size) / size
        placeholder = variable("#")
        free = total([*[views[atom][1] * substitute(bodies[atom], {data[0]: placeholder}) for atom in linear]])
        yield summand - substitute(derivative(free, "#"), {"#": mean}) * (x - mean)
