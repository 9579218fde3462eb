"""Textbook theorems about a function on an open interval. The kernel builds their premises."""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.claims import Relation
from proofs.kernel.context import Context
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Holds, Theorem, holds
from proofs.kernel.rules.integrals import over
from proofs.kernel.rules.monotone import finite, limit_at
from proofs.kernel.steps import Step
from proofs.kernel.terms import INFINITY, MINUS_INFINITY, ONE, ZERO, Term, apply, plug

CITATIONS = {
    "unique_root": ("the intermediate value theorem",),
    "unique_maximum": ("the intermediate value theorem", "the first derivative test"),
    "monotone_iteration": ("the intermediate value theorem", "the monotone convergence theorem for sequences"),
    "contraction": ("the Banach fixed-point theorem",),
}


def theorem(goal: Theorem, step: Step) -> list[Goal]:
    """Each rests on one function that changes sign exactly once, from positive to negative.

    unique_root(f): f or -f is that function.
    unique_maximum(f): f' is, so f rises to one point and then falls.
    monotone_iteration(f): f(x) - x is, and f' >= 0, so iterates move one way and never pass the fixed point.
    contraction(f, k): |f'| <= k < 1, and f maps the interval into itself. On the whole line that is enough;
    otherwise f(x) - x is that function, which keeps the fixed point off the ends.
    """
    (f, x, *_, low, high), context = goal.arguments, goal.context
    require(x.value not in context.names, f"a condition mentions {x}")
    require(not any(x.value in term.free for term in goal.arguments[2:]), f"an end or the rate depends on {x}")
    premises, inside = over(context, low, x, high)
    slope = apply("diff", f, x, x, 1)
    crossing = slope if goal.name == "unique_maximum" else f - x
    if goal.name == "unique_root":
        crossing = -f if steps.field(step, "rising", bool) else f
    elif goal.name == "monotone_iteration":
        premises.append(holds(inside, slope, ">=", ZERO))
    elif goal.name == "contraction":
        rate = goal.arguments[2]
        premises.append(Holds(inside, (Relation((-rate, slope, rate, ONE), ("<=", "<=", "<")),)))
        if not finite(low, high):
            return premises
        premises.append(_between(inside, low, f, high))
    factor, core = steps.term(step, "factor"), steps.term(step, "core")
    premises += [holds(inside, crossing, "=", factor * core), holds(inside, factor, ">", ZERO)]
    premises.append(holds(inside, apply("diff", core, x, x, 1), "<", ZERO))
    for key, operator, end, side in (("positive", ">", low, 1), ("negative", "<", high, -1)):
        where = steps.field(step, key, dict)
        if "at" in where:
            point = steps.plain(where, "at")
            require(x.value not in point.free, f"the point depends on {x}")
            premises += [
                _between(context, low, point, high),
                holds(context, plug(core, {x.value: point}), operator, ZERO),
            ]
            continue
        limit = limit_at(core, x, end, side)
        infinity = INFINITY if side > 0 else MINUS_INFINITY
        is_unbounded = steps.field(where, "unbounded", bool)
        premises.append(holds(context, limit, "=", infinity) if is_unbounded else holds(context, limit, operator, ZERO))
    return premises


def _between(context: Context, low: Term, term: Term, high: Term) -> Holds:
    terms = (*finite(low), term, *finite(high))
    return Holds(context, (Relation(terms, ("<",) * (len(terms) - 1)),))
