"""Rules for a term that repeats itself."""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.context import Context
from proofs.kernel.derivatives import require_independent
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Sign, Undefined, established, holds
from proofs.kernel.rules.monotone import between
from proofs.kernel.signs import NONNEGATIVE
from proofs.kernel.steps import Step
from proofs.kernel.terms import ZERO, Term, is_infinite, plug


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
    """A periodic function with two values, at `first` and `second`, has no limit at infinity."""
    require(goal.term.op == "limit" and is_infinite(goal.term.args[2]), f"{goal.term} is not a limit at infinity")
    body, x, *_ = goal.context.opened(goal.term).args
    first, second = [plug(body, {x.value: steps.plain(step, key)}) for key in ("first", "second")]
    return [*_repeats(goal.context, body, x, step)[1], holds(goal.context, first, "!=", second)]
