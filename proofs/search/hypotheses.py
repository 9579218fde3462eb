"""Steps that use a condition which is more than a bound on one variable."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.kernel.context import Context, Fact
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import Sign
from proofs.kernel.polynomials import linear_form
from proofs.kernel.signs import ANY, NEGATIVE, NIL, NONNEGATIVE, POSITIVE, times, within
from proofs.search.algebraic import Step, cases, combine
from proofs.search.forms import factored, nodes
from proofs.search.sampling import related
from proofs.search.solving import is_plainly_defined


def _hard_facts(context: Context, names: frozenset[str]) -> list[Fact]:
    facts = related(context, names)[1]
    return [fact for fact in facts if any(atom.free and atom.op != "var" for atom in linear_form(fact[0]))]


def multiples(goal: Sign) -> Iterator[Step]:
    """The term is a condition's, times something whose sign is plain."""
    context = goal.context
    for term, signs in reversed(_hard_facts(context, goal.term.free)[-6:]):
        try:
            form = factored(context, goal.term / term)
        except Rejected:
            continue
        if signs == NIL:
            is_plain = all(p.size < term.size / 2 for p, k in form.factors if k < 0)
            if goal.signs & NIL and is_plain:
                yield combine(form.term * term, [])
        elif is_plainly_defined(context, form.term) and within(times(context.signs(form.term), signs), goal.signs):
            yield combine(form.term * term, [])


def absolute_bounds(goal: Sign) -> Iterator[Step]:
    """A condition on abs(u) is of use once it is known that -abs(u) <= u <= abs(u)."""
    for term, _ in _hard_facts(goal.context, goal.term.free):
        for node in nodes(term, "abs"):
            for lemma in (node - node.args[0], node + node.args[0]):
                if "abs" not in goal.term.ops and not goal.context.shows(lemma, NONNEGATIVE):
                    yield cases(lemma, NONNEGATIVE)
                    return


def by_contradiction(goal: Sign) -> Iterator[Step]:
    """Each sign that the goal rules out leaves the conditions with no point."""
    wrong = goal.context.signs(goal.term) & ANY & ~goal.signs
    is_bound = all(atom.op == "var" for atom in linear_form(goal.term) if atom.free) or goal.signs == NIL
    if is_bound and _hard_facts(goal.context, goal.term.free) and wrong != goal.context.signs(goal.term):
        yield cases(goal.term, goal.signs, *[wrong & sign for sign in (NEGATIVE, NIL, POSITIVE)])
