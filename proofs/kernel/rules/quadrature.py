"""Bound an integral that has no closed form, and call it by a new name."""

from __future__ import annotations

from functools import lru_cache

from flint import arb, ctx, fmpq

from proofs.kernel import steps
from proofs.kernel.balls import taylor
from proofs.kernel.claims import Relation
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Holds, established, holds
from proofs.kernel.rules.integrals import over
from proofs.kernel.rules.monotone import between, finite
from proofs.kernel.signs import NONNEGATIVE
from proofs.kernel.steps import Step
from proofs.kernel.terms import CALCULUS, OVER_DATA, Term, apply, number, replace, substitute, subterms, variable

ORDER = 20
BITS = 256
MAX_PIECES = 5000


def _named(goal: Holds, step: Step, low: fmpq, high: fmpq) -> Holds:
    """The goal for every value between the bounds in place of `node`."""
    node, name = steps.term(step, "node"), steps.name(step, "name")
    require(any(node in subterms(term, into_binders=False) for term in goal.terms), "the goal has no such part")
    taken = goal.context.names.union(goal.context.sizes, *[term.free for term in goal.terms])
    require(name not in taken and "_" not in name, f"{name} is not a new name")
    relations = tuple(chain.map(lambda term: replace(term, {node: variable(name)})) for chain in goal.relations)
    context = goal.context.assuming(between(number(low), variable(name), number(high), NONNEGATIVE))
    return Holds(context, relations, goal.arrow)


def _parts(goal: Holds, step: Step) -> tuple[Term, ...]:
    node = steps.term(step, "node")
    require(node.op == "integral" and not node.free, f"{node} is not a constant integral")
    require(not any(arg.ops & (CALCULUS | OVER_DATA) for arg in node.args), "the integral has another binder in it")
    return goal.context.opened(node).args


def estimate(goal: Holds, step: Step) -> list[Goal]:
    """Integrate Taylor's formula on each piece of a finite range, scaled to [0, 1].

    `pieces` lists a tree in preorder: `0` halves a piece and `+` keeps it.
    """
    body, t, first, last = _parts(goal, step)
    require(len(finite(first, last)) == 2, "an end is infinite")
    marks, pending = steps.field(step, "pieces", str), [(fmpq(0), fmpq(1))]
    require(len(marks) <= 2 * MAX_PIECES, "there are too many pieces")
    low, high = steps.rational(step, "low"), steps.rational(step, "high")
    with ctx.workprec(BITS):
        total = arb(0)
        for mark in marks:
            require(pending and mark in "0+", "the marks do not describe pieces")
            a, b = pending.pop()
            if mark == "+":
                total += piece_integral(on_unit_range(body, t, first, last), t.value, a, b)
            else:
                pending += [((a + b) / 2, b), (a, (a + b) / 2)]
        require(not pending and low <= total <= high, "the integral is not shown to be between the bounds")
    premises, inside = over(goal.context, first, t, last)
    return [*premises, *established(inside, [body])[0], _named(goal, step, low, high)]


def on_unit_range(body: Term, t: Term, first: Term, last: Term) -> Term:
    return substitute(body, {t.value: first + (last - first) * t}) * (last - first)


@lru_cache(maxsize=4096)
def piece_integral(term: Term, name: str, low: fmpq, high: fmpq) -> arb:
    with ctx.workprec(BITS):
        centre, radius = arb((low + high) / 2), arb((high - low) / 2)
        remainder = taylor(term, {name: centre + arb(0, radius.abs_upper())}, {name: radius}, ORDER + 1)[ORDER]
        coefficients = [*taylor(term, {name: centre}, {name: radius}, ORDER), remainder]
        # Odd powers cancel. The last power is even, so the remainder's range may be taken outside.
        return 2 * radius * sum((c / (k + 1) for k, c in enumerate(coefficients) if k % 2 == 0), arb(0))


def dominated(goal: Holds, step: Step) -> list[Goal]:
    """The integrand is no larger than `above` in absolute value, whose integral is at most `bound`."""
    body, t, first, last = _parts(goal, step)
    greater, bound = steps.plain(step, "above"), steps.rational(step, "bound")
    premises, inside = over(goal.context, first, t, last)
    premises.append(Holds(inside, (Relation((-greater, body, greater), ("<=", "<=")),)))
    premises.append(holds(goal.context, apply("integral", greater, t, first, last), "<=", number(bound)))
    return [*premises, _named(goal, step, -bound, bound)]
