"""Rules that rearrange a goal, split it into cases, or move it to other variables."""

from __future__ import annotations

from functools import reduce

from flint import ctx

from proofs.kernel import steps
from proofs.kernel.balls import enclose
from proofs.kernel.context import Context, context_of
from proofs.kernel.derivatives import require_independent
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Holds, Sign, Undefined, established, placed
from proofs.kernel.normal import is_identically_zero
from proofs.kernel.signs import ANY, NEGATIVE, NIL, negated, plus, raised, signs_of, times, within
from proofs.kernel.steps import Step
from proofs.kernel.terms import ONE, OVER_DATA, Term, is_whole, plug, substitute, variable

MAX_BITS = 65_536


def evident(goal: Goal, step: Step) -> list[Goal]:
    """The context's facts and the ranges of functions show the sign, or there is no point to speak of."""
    is_shown = isinstance(goal, Sign) and goal.context.shows(goal.term, goal.signs)
    require(is_shown or goal.context.is_empty, "the sign is not evident")
    return []


def identity(goal: Sign, step: Step) -> list[Goal]:
    """The normal form is 0."""
    require(goal.signs & NIL and is_identically_zero(goal.context, goal.term), "the normal form is not 0")
    return []


def numeric(goal: Sign, step: Step) -> list[Goal]:
    """A ball around a constant has the sign."""
    require(not goal.term.free, "the term is not a constant")
    with ctx.workprec(steps.whole(step, "bits", 32, MAX_BITS)):
        require(within(signs_of(enclose(goal.term, {})), goal.signs), "the enclosure does not have the sign")
    return []


def combine(goal: Sign, step: Step) -> list[Goal]:
    """The term equals `form`, whose sign follows from those of its `parts`."""
    form = steps.plain(step, "form")
    parts = {steps.plain(part, "term"): steps.signs(part, "is") for part in steps.field(step, "parts", list)}
    premises, known = established(goal.context, [form, *parts])
    require(form is goal.term or is_identically_zero(known, goal.term - form), "the new form is not shown equal")
    require(within(signs_from_parts(known, form, parts), goal.signs), "the parts do not give the sign")
    return premises + [Sign(known, part, signs) for part, signs in parts.items()]


def signs_from_parts(context: Context, term: Term, parts: dict[Term, int]) -> int:
    if term in parts:
        return parts[term]
    if term.op in ("add", "mul", "neg", "inv"):
        inner = [signs_from_parts(context, arg, parts) for arg in term.args]
        signs = reduce(plus if term.op == "add" else times, inner)
        signs = negated(signs) if term.op == "neg" else raised(signs, -1) if term.op == "inv" else signs
    elif term.op == "pow" and is_whole(term.args[1]):
        signs = raised(signs_from_parts(context, term.args[0], parts), int(term.args[1].rational or 0))
    else:
        signs = ANY
    return signs & context.signs(term)


def cases(goal: Goal, step: Step) -> list[Goal]:
    """The goal holds for each listed sign of `term`, which has no other. With one case, that is a lemma."""
    term = steps.plain(step, "term")
    listed = [steps.signs({"case": case}, "case") for case in steps.field(step, "cases", list)]
    premises, known = established(goal.context, [term])
    if (covered := reduce(int.__or__, listed, 0)) != ANY:
        premises.append(Sign(known, term, covered))
    return premises + [goal._replace(context=known.assuming([(term, signs)])) for signs in listed]


def fix(goal: Sign | Holds | Undefined, step: Step) -> list[Goal]:
    """The variable equals `value`, so the one may stand for the other."""
    name, value = steps.name(step, "variable"), steps.plain(step, "value")
    for term in (*(goal.terms if isinstance(goal, Holds) else [goal.term]), *(fact[0] for fact in goal.context.facts)):
        require_independent(term, name)
    premises, known = established(goal.context, [value])
    premises.append(Sign(known, variable(name) - value, NIL))
    context = known.substituted({name: value})
    if isinstance(goal, Holds):
        relations = tuple(chain.map(lambda term: plug(term, {name: value})) for chain in goal.relations)
        return [*premises, Holds(context, relations, goal.arrow)]
    change = substitute if isinstance(goal, Sign) else plug
    return [*premises, goal._replace(context=context, term=change(goal.term, {name: value}))]


def instance(goal: Sign, step: Step) -> list[Goal]:
    """The goal is a case of a lemma: `lemma` has the sign wherever each of `given` has its own."""
    lemma, mapping = steps.plain(step, "lemma"), steps.mapping(step, "with")
    given = [(steps.plain(fact, "term"), steps.signs(fact, "is")) for fact in steps.field(step, "given", list)]
    require(not any(term.ops & OVER_DATA for term in (lemma, *dict(given))), "a lemma cannot have a sum in it")
    premises, known = established(goal.context, mapping.values())
    general = context_of()
    for term, signs in given:
        needs, general = established(general, [term])
        premises += placed([*needs, Sign(general, term, signs)], known, mapping)
        general = general.assuming([(term, signs)])
    needs, general = established(general, [lemma])
    require(is_identically_zero(known, goal.term - substitute(lemma, mapping)), "the goal is not a case of the lemma")
    return [*premises, *needs, Sign(general, lemma, goal.signs)]


def termwise(goal: Sign, step: Step) -> list[Goal]:
    """A sum has the one-sided sign of all its terms, and a product of positive terms is positive."""
    term, signs = goal.term, steps.signs(step, "is")
    require(term.op in OVER_DATA and term.args[2] is ONE and term.args[3].op == "var", "the term is not a sum")
    require(term.op == "sum" or not signs & NEGATIVE, "a factor may be negative")
    require(within(plus(signs, signs), goal.signs), "the terms do not give the sign")
    body, index, _, size = goal.context.opened(term).args
    return [Sign(goal.context.at_index(index.value, size), body, signs)]
