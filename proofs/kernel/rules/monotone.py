"""Rules that rest on the sign of a derivative (the mean value theorem)."""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.context import Context, Fact, context_of
from proofs.kernel.derivatives import derivative, require_independent
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Sign, established, gap, holds
from proofs.kernel.normal import is_identically_zero
from proofs.kernel.signs import (
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONZERO,
    OPERATOR_OF,
    POSITIVE,
    negated,
    plus,
    times,
    within,
)
from proofs.kernel.steps import Step
from proofs.kernel.terms import (
    CALCULUS,
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    Term,
    apply,
    is_infinite,
    plug,
    substitute,
    variable,
)


def interval(step: Step, name: str) -> tuple[Term, Term]:
    low, high = steps.end(step, "low"), steps.end(step, "high")
    require(low is not INFINITY and high is not MINUS_INFINITY, "the interval is empty")
    require(name not in low.free | high.free, f"an end of the interval depends on {name}")
    require(not (low.ops | high.ops) & CALCULUS, "an end has calculus in it")
    return low, high


def between(low: Term, x: Term, high: Term, signs: int = POSITIVE) -> list[Fact]:
    return [(gap(b, a), signs) for a, b in ((low, x), (x, high)) if not is_infinite(a) and not is_infinite(b)]


def finite(*ends: Term) -> list[Term]:
    return [end for end in ends if not is_infinite(end)]


def limit_at(function: Term, x: Term, end: Term, side: int) -> Term:
    """The limit at an end of an interval, from inside: `side` is 1 at the lower end and -1 at the upper."""
    return apply("limit", function, x, end, 0 if is_infinite(end) else side)


def monotone(goal: Sign, step: Step) -> list[Goal]:
    """f(x) = f(anchor) + (x - anchor)*f'(y) for some y between, where the anchor is an end of the interval.

    f is analytic inside the interval and continuous wherever it is defined, so x may be an end too. With
    `limit`, the value at the anchor is a limit. A slope that may be 0 counts as strict if it is not 0 at
    the point `strict`: an analytic function that is not constant is constant on no interval.
    """
    f, name = goal.term, steps.name(step, "variable")
    require_independent(f, name)
    x, (low, high) = variable(name), interval(step, name)
    from_low = steps.field(step, "anchor", str) == "low"
    anchor, far, side = (low, high, 1) if from_low else (high, low, -1)
    slope, start, distance = steps.signs(step, "slope"), steps.signs(step, "start"), steps.signs(step, "distance")
    require(slope != NONZERO and not distance & NEGATIVE, "the slope or the distance may change sign")

    premises, outer = established(goal.context.without(name), finite(low, high))
    if not is_infinite(anchor):
        premises.append(Sign(goal.context, gap(x, anchor) if from_low else gap(anchor, x), distance))
    if not is_infinite(far):
        premises.append(Sign(goal.context, gap(far, x) if from_low else gap(x, far), NONNEGATIVE))
    width = [(gap(high, low), POSITIVE)] if len(finite(low, high)) == 2 else []
    needs, inside = established(outer.assuming(between(low, x, high)), [f], frozenset([name]))
    premises += [*needs, Sign(inside, derivative(f, name), slope)]

    if "limit" in step:
        premises += [Sign(goal.context, *fact) for fact in width]
        limit, value = limit_at(f, x, anchor, side), steps.plain(step, "limit")
        require(name not in value.free, f"the limit depends on {name}")
        premises.append(holds(outer.assuming(width), limit, "=", value))
        premises.append(holds(outer.assuming(width), value, OPERATOR_OF[start], ZERO))
    else:
        require(not is_infinite(anchor), "an infinite anchor needs a limit")
        ordered = outer.assuming([(term, distance | POSITIVE) for term, _ in width])
        premises.append(holds(ordered, plug(f, {name: anchor}), OPERATOR_OF[start], ZERO))

    if "strict" in step:
        point = steps.plain(step, "strict")
        require(name not in point.free and slope != NIL, "the point of strict slope is ill-formed")
        needs, known = established(outer.assuming(width), [point])
        premises += [*needs, *[Sign(known, *fact) for fact in between(low, point, high)]]
        premises.append(Sign(known, substitute(derivative(f, name), {name: point}), NONZERO))
        slope &= NONZERO
    change = times(POSITIVE if is_infinite(anchor) else distance, slope if from_low else negated(slope))
    require(within(plus(start, change), goal.signs), "the start and the slope do not give the sign")
    return premises


def increasing(context: Context, step: Step) -> tuple[Term, Term, list[Goal], Context]:
    """Two gaps with one sign, left - right and F(left) - F(right), where F(z) strictly increases.

    F' is positive inside the interval, and F is continuous wherever it is defined.
    """
    function, (low, high), z = steps.plain(step, "function"), interval(step, "z"), variable("z")
    require(function.free == {"z"} and not low.free | high.free, "the function has a variable other than z")
    require_independent(function, "z")
    left, right = steps.plain(step, "left"), steps.plain(step, "right")
    premises, outer = established(context_of(), finite(low, high))
    needs, inside = established(outer.assuming(between(low, z, high)), [function], frozenset("z"))
    premises += [*needs, Sign(inside, derivative(function, "z"), POSITIVE)]
    images = [plug(function, {"z": side}) for side in (left, right)]
    needs, known = established(context, [left, right, *images])
    premises += needs + [Sign(known, *fact) for side in (left, right) for fact in between(low, side, high, NONNEGATIVE)]
    return gap(left, right), gap(*images), premises, known


def compare(goal: Sign, step: Step) -> list[Goal]:
    """Apply a strictly increasing function to both sides, or with `undo` take one off."""
    before, after, premises, known = increasing(goal.context, step)
    before, after = (after, before) if step.get("undo") is True else (before, after)
    require(is_identically_zero(known, goal.term - before), "the term is not the difference of the two sides")
    return [*premises, Sign(known, after, goal.signs)]
