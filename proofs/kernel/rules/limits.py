"""Rules that evaluate a limit, or show that a term has no value."""

from __future__ import annotations

from functools import lru_cache, partial

from proofs.kernel import steps
from proofs.kernel.context import Context
from proofs.kernel.derivatives import differentiated, require_independent
from proofs.kernel.domains import has_exact_requirements, may_be_whole, own_conditions, requirements
from proofs.kernel.errors import require
from proofs.kernel.expansions import MAX_ORDER, Expansion
from proofs.kernel.goals import Goal, Holds, Sign, Undefined, established, holds
from proofs.kernel.normal import Field, in_field, is_identically_zero
from proofs.kernel.rules.monotone import finite
from proofs.kernel.scale import NeedSign
from proofs.kernel.signs import ANY, NIL, NONZERO, OPERATOR_OF, within
from proofs.kernel.steps import Step
from proofs.kernel.terms import (
    INFINITY,
    ONE,
    ZERO,
    Term,
    apply,
    is_infinite,
    plug,
    subterms,
)


@lru_cache(maxsize=1024)
def side_limits(context: Context, node: Term, order: int) -> tuple[list[Goal], dict[int, Term]]:
    """Premises, and the limit from each side on which the body is defined near the point.

    On any other side it is defined nowhere near the point, because a requirement fails there.
    """
    require(node.op == "limit", f"{node} is not a limit")
    body, x, point, wanted = context.opened(node).args
    require_independent(body, x.value)
    premises, known = established(context, finite(point))
    point, needs = differentiated(point), requirements(known, body)
    require(all(inner is known or x.value not in fact[0].free for inner, fact in needs), "a sum may be undefined")
    premises += [Sign(inner, *fact) for inner, fact in needs if inner is not known]
    facts = [fact for inner, fact in needs if inner is known]
    is_exact = has_exact_requirements(known, body)

    def from_side(side: int, field: Field) -> Term | None:
        expansion = Expansion(field, x.value, point, side, order)
        for term, signs in facts:
            found = expansion.eventual_signs(term)
            if not found & signs:
                require(is_exact, "the domain near the point is not known exactly")
                return None
            if not within(found, signs):
                raise NeedSign(term)
        return expansion.limit(differentiated(body))

    sides = [-1 if point is INFINITY else 1] if is_infinite(point) else [1, -1]
    if wanted is not ZERO and not is_infinite(point):
        sides = [1 if wanted is ONE else -1]
    limits = {side: in_field(known, partial(from_side, side)) for side in sides}
    return premises, {side: value for side, value in limits.items() if value is not None}


def limit_value(context: Context, node: Term, step: Step) -> tuple[Term, list[Goal]]:
    """Each side on which the body is defined has the same limit, read from its expansion."""
    premises, limits = side_limits(context, node, steps.whole(step, "order", 2, MAX_ORDER))
    require(limits, "the body is undefined near the point")
    first, last = next(iter(limits.values())), next(reversed(limits.values()))
    is_finite = not is_infinite(first) and not is_infinite(last)
    require(first is last or (is_finite and is_identically_zero(context, first - last)), "the two sides differ")
    return first, list(premises)


def infinite_limit(goal: Holds, step: Step) -> list[Goal]:
    """`limit(...) = oo`, or `-oo`."""
    require(not goal.arrow and goal.relations[0].operators == ("=",), "the goal is not an equation")
    node, claimed = sorted(goal.terms, key=is_infinite)
    value, premises = limit_value(goal.context, node, step)
    require(is_infinite(claimed) and value is claimed, f"the limit is {value}")
    return premises


def no_limit(goal: Undefined, step: Step) -> list[Goal]:
    """No side has values, or a side's limit is of the wrong kind, or the two sides differ."""
    premises, limits = side_limits(goal.context, goal.term, steps.whole(step, "order", 2, MAX_ORDER))
    values = list(limits.values())
    if not values or any(value is not goal.unless if goal.unless else is_infinite(value) for value in values):
        return list(premises)
    require(len(values) == 2 and not goal.unless, "the limit exists")
    return [*premises, Sign(goal.context, values[0] - values[1], NONZERO)]


def part(goal: Undefined, step: Step) -> list[Goal]:
    """A subterm outside any binder's body has no value. `place` counts them, inner ones first."""
    parts = list(subterms(goal.term, into_binders=False))[:-1]
    return [Undefined(goal.context, parts[steps.whole(step, "place", 0, len(parts) - 1)])]


def domain(goal: Undefined, step: Step) -> list[Goal]:
    """The outermost operation is applied outside its domain."""
    conditions = own_conditions(goal.term)
    require(conditions and not may_be_whole(goal.context, goal.term), "the operation is defined everywhere")
    term, signs = conditions[steps.whole(step, "condition", 0, len(conditions) - 1)]
    return [holds(goal.context, term, OPERATOR_OF[ANY & ~signs], ZERO)]


def difference_quotient(context: Context, node: Term, side: int) -> tuple[Term, Term]:
    """For a derivative of order n at a point: the one of order n - 1 there, and the limit of its quotient."""
    require(node.op == "diff" and node.args[3] is not ZERO, f"{node} is not a derivative")
    body, x, point, order = context.opened(node).args
    lower = body if order is ONE else apply("diff", body, x, x, order.value - 1)
    value = plug(lower, {x.value: point})
    return value, apply("limit", (lower - value) / (x - point), x, point, side)


def no_derivative(goal: Undefined, step: Step) -> list[Goal]:
    """The function has no value at the point; or the difference quotient has no limit from one side; or
    it has none from both together. A derivative of any order needs the one before it."""
    side = steps.whole(step, "side", -1, 1) if "side" in step else None
    value, limit = difference_quotient(goal.context, goal.term, side or 0)
    return [Undefined(goal.context, value if side is None else limit)]


def derivative_value(context: Context, node: Term, step: Step) -> tuple[Term, list[Goal]]:
    """By definition: the difference quotient has the same limit from each side."""
    limit = difference_quotient(context, node, 0)[1]
    premises, limits = side_limits(context, limit, steps.whole(step, "order", 2, MAX_ORDER))
    require(len(limits) == 2 and len(finite(*limits.values())) == 2, "a one-sided derivative does not exist")
    return limits[1], [*premises, Sign(context, limits[1] - limits[-1], NIL)]
