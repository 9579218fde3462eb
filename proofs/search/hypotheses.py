"""Steps that use a condition which is more than a linear bound."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.kernel.context import Context, Fact, context_of
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import Sign, gap
from proofs.kernel.polynomials import linear_form
from proofs.kernel.signs import ANY, NEGATIVE, NIL, NONNEGATIVE, NONZERO, POSITIVE, times, within
from proofs.kernel.terms import Term, variable
from proofs.search.algebraic import Step, cases, combine
from proofs.search.forms import factored, is_linear, nodes
from proofs.search.sampling import observed, related, strict_sign
from proofs.search.solving import is_plainly_defined, roots


def as_bounds(context: Context, names: frozenset[str]) -> Iterator[Step]:
    """Say a condition on one variable, such as `abs(x) < 1`, again as bounds, or split the range at its gap."""
    for term, signs in context.facts:
        if len(term.free) == 1 and term.free <= names and not is_linear(term) and signs not in (NIL, NONZERO):
            name = min(term.free)
            for root in roots(context_of(), term, name) if term.size < 25 else ():
                distance = gap(variable(name), root)
                if context.signs(distance) & NONZERO == NONZERO:
                    touching = signs & NIL
                    sign = strict_sign(context, distance)
                    yield cases(distance, sign | touching) if sign else cases(distance, NEGATIVE, touching, POSITIVE)
                    return


def steps(goal: Sign, may_deny: bool) -> Iterator[Step]:
    context = goal.context
    hard = [fact for fact in related(context, goal.term.free)[1] if not is_linear(fact[0])]
    if not hard:
        return
    yield from _multiples(goal, hard)
    plain = context_of(tuple(fact for fact in context.facts if fact not in hard), context.data, context.sizes)
    # A condition that is solved for a variable is a bound, which other steps use as it stands.
    is_solved = all(signs != NIL and _is_solved(term) for term, signs in hard)
    if not within(observed(plain, goal.term), goal.signs):
        yield from _absolute_bounds(goal, hard)
        wrong = context.signs(goal.term) & ANY & ~goal.signs
        if may_deny and not is_solved and (is_linear(goal.term) or goal.signs == NIL or goal.term.size < 12):
            # Each sign that the goal rules out leaves the conditions with no point.
            yield cases(goal.term, goal.signs, *[wrong & sign for sign in (NEGATIVE, NIL, POSITIVE)])


def _is_solved(term: Term) -> bool:
    atoms = linear_form(term)
    return any(x.op == "var" and sum(x.value in atom.free for atom in atoms) == 1 for x in atoms)


def _multiples(goal: Sign, hard: list[Fact]) -> Iterator[Step]:
    """The term is a condition's, times something whose sign is plain."""
    context = goal.context
    for term, signs in reversed(hard[-6:]):
        try:
            form = factored(context, goal.term / term)
        except Rejected:
            continue
        if signs == NIL:
            if goal.signs & NIL and all(p.size < term.size / 2 for p, k in form.factors if k < 0):
                yield combine(form.term * term, [])
        elif is_plainly_defined(context, form.term) and within(times(context.signs(form.term), signs), goal.signs):
            yield combine(form.term * term, [])


def _absolute_bounds(goal: Sign, hard: list[Fact]) -> Iterator[Step]:
    """A condition on abs(u) is of use once it is known that -abs(u) <= u <= abs(u)."""
    for node in (node for term, _ in hard for node in nodes(term, "abs")):
        for lemma in (node - node.args[0], node + node.args[0]):
            if "abs" not in goal.term.ops and goal.context.assuming([(lemma, NONNEGATIVE)]).shows(*goal[1:]):
                yield cases(lemma, NONNEGATIVE)
