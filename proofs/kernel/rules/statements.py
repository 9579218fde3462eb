"""Rules that turn relations, and arrows between them, into signs."""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.context import Context, Fact
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Holds, Sign, established, link_facts
from proofs.kernel.rules.monotone import increasing
from proofs.kernel.signs import NEGATIVE, NIL, NONZERO, POSITIVE, times, within
from proofs.kernel.steps import Step
from proofs.kernel.terms import Term


def open_up(goal: Holds, step: Step) -> list[Goal]:
    """Every term is defined, and every link has its sign: under an arrow, given the links of the other side."""
    premises, known = established(goal.context, goal.terms)
    sides = [link_facts(chain) for chain in goal.relations]
    directions = [[[], sides[0]]] if not goal.arrow else [sides] if goal.arrow == "=>" else [sides, sides[::-1]]
    return premises + [Sign(known.assuming(given), *fact) for given, wanted in directions for fact in wanted]


def rewriting(goal: Holds, step: Step) -> list[Goal]:
    """The second gap is the first times a factor of known sign; or, with a `function`, each gap is such
    a multiple of the difference of two sides, before and after an increasing function is applied."""
    premises, known = established(goal.context, goal.terms)
    sides = [link_facts(chain) for chain in goal.relations]
    require([len(side) for side in sides] == [1, 1], "a rewriting joins two relations of one link each")
    ((old, old_signs),), ((new, new_signs),) = sides
    if "function" in step:
        before, after, needs, known = increasing(known, step)
        before, after = (after, before) if step.get("undo") is True else (before, after)
        inner = steps.field(step, "before", dict)
        needed, old_signs = _multiple(known, (old, old_signs), before, inner)
        premises, old = premises + needs + needed, after
    needed, implied = _multiple(known, (old, old_signs), new, step)
    require(implied == new_signs or (goal.arrow == "=>" and within(implied, new_signs)), "the operators do not match")
    return premises + needed


def _multiple(context: Context, old: Fact, new: Term, step: Step) -> tuple[list[Goal], int]:
    """Premises for new = factor*old, and the signs of `new` that are equivalent to those of `old`."""
    factor, signs = steps.plain(step, "factor"), steps.signs(step, "is")
    require(signs in (POSITIVE, NEGATIVE) or (signs == NONZERO and old[1] in (NIL, NONZERO)), "the factor may be 0")
    premises, known = established(context, [factor])
    return [*premises, Sign(known, factor, signs), Sign(known, new - factor * old[0], NIL)], times(signs, old[1])
