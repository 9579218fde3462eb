"""A concave function lies above its chord."""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.derivatives import derivative, require_independent
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Sign, established, gap, holds
from proofs.kernel.rules.monotone import between, finite, interval
from proofs.kernel.signs import NEGATIVE, NIL, NONNEGATIVE, NONZERO, OPERATOR_OF, POSITIVE, negated
from proofs.kernel.steps import Step
from proofs.kernel.terms import ZERO, plug, variable


def chord(goal: Sign, step: Step) -> list[Goal]:
    """f'' <= 0 between `low` and `high`, and f >= 0 at both, so f >= 0; or the same for -f.

    f is continuous wherever it is defined, so the ends count. For a strict sign, either f has it at both
    ends, or with `curved` f'' is never 0 and x is at neither end.
    """
    f, name, side = goal.term, steps.name(step, "variable"), goal.signs & NONZERO
    require_independent(f, name)
    x, (low, high) = variable(name), interval(step, name)
    require(
        side in (POSITIVE, NEGATIVE) and len(finite(low, high)) == 2, "the sign is two-sided, or an end is infinite"
    )
    is_curved = step.get("curved") is True
    premises, outer = established(goal.context.without(name), [low, high])
    premises += [Sign(goal.context, *fact) for fact in between(low, x, high, POSITIVE if is_curved else NONNEGATIVE)]
    needs, inside = established(outer.assuming(between(low, x, high)), [f], frozenset([name]))
    premises += [*needs, Sign(inside, derivative(f, name, 2), negated(side) | (0 if is_curved else NIL))]
    ordered = outer.assuming([(gap(high, low), POSITIVE if is_curved else NONNEGATIVE)])
    at_ends = OPERATOR_OF[side | NIL if is_curved else goal.signs]
    return premises + [holds(ordered, plug(f, {name: end}), at_ends, ZERO) for end in (low, high)]
