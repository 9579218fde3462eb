"""Check a certificate. This is the only way to a verdict of `proved` or `refuted`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from flint import ctx

from proofs.kernel import steps
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.context import PRECISION, context_of
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Holds, Sign, Theorem, Undefined
from proofs.kernel.points import at_point, context_for, require_plain_sums
from proofs.kernel.rules import (
    algebra,
    calculus,
    concave,
    enclosures,
    formulas,
    integrals,
    limits,
    monotone,
    periodic,
    quadrature,
    statements,
    theorems,
)
from proofs.kernel.signs import ANY, OPERATOR_OF, SIGNS_OF
from proofs.kernel.steps import Step
from proofs.kernel.terms import is_infinite, unrolled

VERSION = 1
MAX_DEPTH = 300

# Each rule with the kinds of goal that it applies to.
RULES: dict[str, tuple[Any, Callable[[Any, Step], list[Goal]]]] = {
    "evident": (Goal, algebra.evident),
    "identity": (Sign, algebra.identity),
    "numeric": (Sign, algebra.numeric),
    "combine": (Sign, algebra.combine),
    "cases": (Goal, algebra.cases),
    "fix": (Sign | Holds | Undefined, algebra.fix),
    "instance": (Sign, algebra.instance),
    "termwise": (Sign, algebra.termwise),
    "monotone": (Sign, monotone.monotone),
    "chord": (Sign, concave.chord),
    "compare": (Sign, monotone.compare),
    "formula": (Sign, formulas.apply_formula),
    "periodic": (Sign, periodic.periodic),
    "cover": (Sign, enclosures.cover),
    "expand": (Sign, enclosures.expand),
    "open": (Holds, statements.open_up),
    "rewriting": (Holds, statements.rewriting),
    "evaluate": (Holds, calculus.evaluate),
    "estimate": (Holds, quadrature.estimate),
    "dominated": (Holds, quadrature.dominated),
    "infinite_limit": (Holds, limits.infinite_limit),
    "part": (Undefined, limits.part),
    "domain": (Undefined, limits.domain),
    "no_limit": (Undefined, limits.no_limit),
    "oscillates": (Undefined, periodic.oscillates),
    "no_derivative": (Undefined, limits.no_derivative),
    "diverges": (Undefined, integrals.diverges),
    "theorem": (Theorem, theorems.theorem),
}


class Checked(NamedTuple):
    """A goal, the step that settled it, and that step's premises, for whoever words the proof."""

    goal: Goal
    step: Step
    premises: list[Checked]


def premises_of(goal: Goal, step: Step) -> list[Goal]:
    """What is left to show after the step. Premises that are evident need no proof, and are left out."""
    name = steps.field(step, "rule", str)
    require(name in RULES and isinstance(goal, RULES[name][0]), f"no rule called {name[:40]!r} applies to this goal")
    return open_goals(RULES[name][1](goal, step))


def open_goals(goals: list[Goal]) -> list[Goal]:
    return [goal for goal in goals if not (isinstance(goal, Sign) and goal.context.shows(goal.term, goal.signs))]


def goals_of(claim: Claim, certificate: Step) -> list[Goal]:
    """What the verdict rests on. Either way, `point` meets the conditions; those goals come first."""
    require_plain_sums(claim)
    premises, there = at_point(claim, steps.mapping(certificate, "point")) if "point" in certificate else ([], claim)
    verdict = steps.field(certificate, "verdict", str)
    require(verdict in ("proved", "refuted"), "the verdict is neither proved nor refuted")
    require("point" in certificate or (verdict == "proved" and not claim.conditions), "there is no point")
    if verdict == "refuted":
        require(not claim.theorem, "a theorem's conclusion cannot be refuted")
        return open_goals(premises) + _failure(there, certificate)
    context, written = context_for(claim), claim.map(unrolled)
    if claim.theorem:
        return [*open_goals(premises), Theorem(context, claim.theorem, written.arguments)]
    return [*open_goals(premises), Holds(context, written.relations, claim.arrow)]


def _failure(there: Claim, certificate: Step) -> list[Goal]:
    """A term of relation number `relation` has no value, or one of its links fails while the other side holds."""
    place = steps.whole(certificate, "relation", 0, len(there.relations) - 1)
    chain, context = there.relations[place], context_of()
    if "undefined" in certificate:
        term = chain.terms[steps.whole(certificate, "undefined", 0, len(chain.terms) - 1)]
        require(not is_infinite(term), "infinity is not a term")
        return [Undefined(context, term, next(filter(is_infinite, chain.terms), None))]
    require(there.arrow != "=>" or place == 1, "a false premise does not refute an implication")
    link = negation(chain, steps.whole(certificate, "link", 0, len(chain.operators) - 1))
    return [Holds(context, (held,)) for held in (*there.relations[:place], *there.relations[place + 1 :], link)]


def negation(chain: Relation, place: int) -> Relation:
    left, operator, right = chain.links[place]
    return relation(left, OPERATOR_OF[ANY & ~SIGNS_OF[operator]], right)


def check(claim: Claim, certificate: Step) -> list[Checked]:
    """Raise `Rejected` unless the certificate establishes its verdict about the claim."""
    with ctx.workprec(PRECISION):
        return _check_all(goals_of(claim, certificate), certificate, 0)


def _check_all(goals: list[Goal], parent: Step, depth: int) -> list[Checked]:
    proofs = steps.field(parent, "premises", list) if goals or "premises" in parent else []
    require(len(proofs) == len(goals), f"a step has {len(proofs)} proofs for its {len(goals)} premises")
    require(depth < MAX_DEPTH, "the proof is nested too deeply")
    pairs = zip(goals, proofs, strict=True)
    return [Checked(goal, step, _check_all(premises_of(goal, step), step, depth + 1)) for goal, step in pairs]
