"""Replace one limit, integral or derivative of a relation by something that equals it."""

from __future__ import annotations

from collections.abc import Callable

from proofs.kernel import steps
from proofs.kernel.context import Context
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Holds, Sign, established, gap, holds
from proofs.kernel.rules import integrals, limits
from proofs.kernel.rules.integrals import Rewritten, over
from proofs.kernel.rules.monotone import between, interval
from proofs.kernel.signs import NONZERO
from proofs.kernel.steps import Step
from proofs.kernel.terms import CALCULUS, INFINITY, ONE, OVER_DATA, Term, is_infinite, replace, subterms


def region_inside(context: Context, node: Term, step: Step) -> tuple[list[Goal], Context]:
    """All that a binder looks at: an integral's range, the values of a sum's index, or an open interval
    that has the point of a derivative or a limit in it or, for a one-sided limit, at its end."""
    require(node.op in ("diff", "limit", "integral", *OVER_DATA), f"{node} binds no variable")
    _, x, *rest = context.opened(node).args
    premises: list[Goal] = []
    if node.op in OVER_DATA:
        require(rest[0] is ONE and rest[1].op == "var", f"{node} is not written out")
        region = context.at_index(x.value, rest[1])
    elif node.op == "integral" and "low" not in step:
        premises, region = over(context, rest[0], x, rest[1])
    else:
        low, high = interval(step, x.value)
        premises, region = over(context, low, x, high)
        for point in rest if node.op == "integral" else rest[:1]:
            require(not point.ops & CALCULUS, "the point has calculus in it")
            if is_infinite(point):
                require(point is (high if point is INFINITY else low), "the interval does not reach the point")
            elif not (node.op == "limit" and point is {ONE: low, -ONE: high}.get(rest[1])):
                needs, known = established(context, [point])
                premises += needs + [Sign(known, *fact) for fact in between(low, point, high)]
        if node.op == "limit" and not is_infinite(rest[0]):
            region = region.assuming([(gap(x, rest[0]), NONZERO)])
    return premises, region


def inside(context: Context, node: Term, step: Step) -> Rewritten:
    """The body equals `body` on all that the binder looks at."""
    premises, region = region_inside(context, node, step)
    (old, x, *rest), new = context.opened(node).args, steps.term(step, "body")
    return Term(node.op, (new, x, *rest)), [*premises, holds(region, old, "=", new)]


REWRITINGS: dict[str, Callable[[Context, Term, Step], Rewritten]] = {
    "inside": inside,
    "limit": limits.limit_value,
    "quotient": limits.derivative_value,
    "antiderivative": integrals.antiderivative,
    "split": integrals.split,
    "reverse": integrals.reverse,
    "empty": integrals.empty,
    "linear": integrals.linear,
    "substitution": integrals.substitution,
    "known": integrals.known,
}


def rewritten(context: Context, step: Step) -> tuple[Term, Term, list[Goal]]:
    node, method = steps.term(step, "node"), steps.field(step, "by", str)
    require(method in REWRITINGS, f"there is no rewriting called {method[:40]!r}")
    new, premises = REWRITINGS[method](context, node, step)
    require(not is_infinite(new), f"{node} is infinite")
    return node, new, premises


def evaluate(goal: Holds, step: Step) -> list[Goal]:
    """If the relation holds with the new term for `node`, then that term is defined, so `node` equals it."""
    node, new, premises = rewritten(goal.context, step)
    require(any(node in subterms(term, into_binders=False) for term in goal.terms), "the goal has no such part")
    infinite = [term for term in goal.terms if is_infinite(term)]
    require(not infinite or node not in goal.terms or step["by"] == "inside", "an infinite limit has its own rule")
    relations = tuple(chain.map(lambda term: replace(term, {node: new})) for chain in goal.relations)
    return [*premises, Holds(goal.context, relations, goal.arrow)]
