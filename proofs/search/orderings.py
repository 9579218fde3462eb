"""Polynomial inequalities by successive differences: order the variables, and name the gaps between them.

Once every variable is a sum of non-negative gaps, the coefficients often have one sign.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

from proofs.kernel.context import Context, context_of
from proofs.kernel.goals import Sign, gap
from proofs.kernel.signs import NEGATIVE, NIL, NONNEGATIVE, POSITIVE
from proofs.kernel.terms import ONE, ZERO, Term, substitute, total, variable
from proofs.search.algebraic import Step, is_split, split_by_sign
from proofs.search.changes import instance
from proofs.search.forms import expanded, is_zero, polynomial_views

GAP = "gap"


def steps(goal: Sign) -> Iterator[Step]:
    context, term = goal.context, goal.term
    variables = list(map(variable, sorted(term.free)))
    # The gaps of one round are not ordered again: that need never end.
    if any(name.startswith(GAP) for name in term.free):
        return
    if not 2 <= len(variables) <= 4 or any(atom.op != "var" for atom in polynomial_views(context, term)):
        return
    for x in variables:
        if is_split(context, x):
            yield split_by_sign(context, x, apart=False)
            return
    sizes = [-x if context.signs(x) & NEGATIVE else x for x in variables]
    doubled = substitute(term, {x.value: x * 2 for x in variables})
    # Where the terms differ in degree, equality is usually at 1.
    if not any(is_zero(context, doubled - term * 2**degree) for degree in range(1, 13)):
        sizes.append(ONE)
    for first, second in combinations(sizes, 2):
        if is_split(context, first - second):
            yield split_by_sign(context, first - second, apart=False)
            return
    for order in permutations(sizes):
        if all(context.shows(b - a, NONNEGATIVE) for a, b in combinations(order, 2)):
            yield _in_gaps(context, term, order)
            return


def _in_gaps(context: Context, term: Term, order: tuple[Term, ...]) -> Step:
    """The lemma in the gaps between the sizes. With 1 among them, all are taken over their sum up to it."""
    gaps = [variable(f"{GAP}{k}") for k in range(len(order))]
    values = {d.value: gap(high, low) for d, low, high in zip(gaps, (ZERO, *order), order, strict=False)}
    unit = total(gaps[: order.index(ONE) + 1]) if ONE in order else ONE
    old = {
        min(size.free): total(gaps[: k + 1]) / unit * (-1 if size.op == "neg" else 1)
        for k, size in enumerate(order)
        if size.free
    }
    given = [(d, POSITIVE | context.signs(values[d.value]) & NIL) for d in gaps] + [(unit, POSITIVE)] * (
        unit is not ONE
    )
    return instance(expanded(context_of(tuple(given)), substitute(term, old)), given, values)
