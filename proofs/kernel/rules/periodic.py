"""Rules for a term that repeats itself."""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.context import Context
from proofs.kernel.derivatives import require_independent
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Sign, Undefined, established, holds
from proofs.kernel.rules.monotone import between
from proofs.kernel.signs import NONNEGATIVE, POSITIVE
from proofs.kernel.steps import Step
from proofs.kernel.terms import ONE, ZERO, Term, is_infinite, plug


def _repeats(context: Context, term: Term, x: Term, step: Step) -> tuple[Term, list[Goal]]:
    """Premises for a positive period, with the term defined at every x. The context must not mention x."""
    period = steps.plain(step, "period")
    require(x.value not in period.free, f"the period depends on {x}")
    require_independent(term, x.value)
    return period, [holds(context, period, ">", ZERO), holds(context, plug(term, {x.value: x + period}), "=", term)]


def periodic(goal: Sign, step: Step) -> list[Goal]:
    """The term has the sign on one whole period, from 0."""
    name, x = steps.name(step, "variable"), steps.term(step, "variable")
    outer = goal.context.without(name)
    period, premises = _repeats(outer, goal.term, x, step)
    known = established(outer, [period])[1]
    return [*premises, goal._replace(context=known.assuming(between(ZERO, x, period, NONNEGATIVE)))]


def oscillates(goal: Undefined, step: Step) -> list[Goal]:
    """A periodic function with two values, at `first` and `second`, has no limit at infinity.

    For a finite point, the function is `repeating`: the body at point + side/x, for x > 0.
    """
    require(goal.term.op == "limit", f"{goal.term} is not a limit")
    (body, x, point, sides), context = goal.context.opened(goal.term).args, goal.context
    premises: list[Goal] = []
    if not is_infinite(point):
        near, body = (
            plug(body, {x.value: point + (ONE if sides is ZERO else sides) / x}),
            steps.plain(step, "repeating"),
        )
        premises.append(holds(context.assuming([(x, POSITIVE)]), near, "=", body))
    first, second = [plug(body, {x.value: steps.plain(step, key)}) for key in ("first", "second")]
    return [*premises, *_repeats(context, body, x, step)[1], holds(context, first, "!=", second)]
