"""Words for the rules that settle the sign of a term."""

from __future__ import annotations

from collections.abc import Iterator

from proofs.kernel import steps
from proofs.kernel.checker import Checked
from proofs.kernel.claims import Relation, relation
from proofs.kernel.context import Fact
from proofs.kernel.derivatives import derivative
from proofs.kernel.goals import Sign
from proofs.kernel.rules.formulas import SOURCES, other_side
from proofs.kernel.rules.monotone import limit_at
from proofs.kernel.signs import ANY, NIL, NONZERO, OPERATOR_OF, POSITIVE, SIGNS_OF, negated
from proofs.kernel.terms import ZERO, Term, apply, replace, substitute, variable
from proofs.report.argument import Part
from proofs.report.explain.phrases import (
    PLAIN,
    assignments,
    comparison,
    increasing,
    interval,
    listed,
    position,
    region,
    signed,
    tidied,
)
from proofs.report.explain.writer import SHORT, Wording, Writer, is_routine

Facts = tuple[Fact, ...]
_LARGEST_FOLDED = 60


def _sign(proof: Checked) -> Sign:
    assert isinstance(proof.goal, Sign)
    return proof.goal


def _conclusion(writer: Writer, proof: Checked, known_as: Term | None) -> Relation:
    return signed(writer.subject(_sign(proof), known_as), _sign(proof).signs)


def premise_about(proof: Checked, term: Term) -> Checked | None:
    """The proof of the term's sign among the premises, unless that sign was evident."""
    return next((p for p in reversed(proof.premises) if isinstance(p.goal, Sign) and p.goal.term is term), None)


def pruned(proof: Checked) -> Checked:
    """The proof without the steps that only forget some conditions, which a reader would not miss."""
    premises = [pruned(premise) for premise in proof.premises]
    if proof.step["rule"] == "instance" and not _changes(proof) and [p.goal[1:] for p in premises] == [proof.goal[1:]]:
        return premises[0]._replace(goal=proof.goal)
    return proof._replace(premises=premises)


def _changes(instance: Checked) -> list[tuple[str, Term]]:
    return [
        (name, value) for name, value in steps.mapping(instance.step, "with").items() if value is not variable(name)
    ]


def _named(writer: Writer, goal: Sign, known_as: Term | None, longer_than: int = 0) -> tuple[Term, list[Part]]:
    """What to call the goal's term, and the sentence that says what that is, if the reader has not been told."""
    is_name = _is_name_for(known_as, goal.term)
    if known_as and (is_name or known_as.size <= longer_than) and not _is_derivative(known_as):
        return known_as, []
    form = tidied(goal.context, goal.term)
    if known_as and is_name:
        return known_as, ["Here ", relation(known_as, "=", form), ". "]
    if not known_as and form.size <= longer_than:
        return form, []
    name = writer.name(goal.term)
    forms = dict.fromkeys([name, known_as or form, form])
    return name, ["Let ", Relation(tuple(forms), ("=",) * (len(forms) - 1)), ". "]


def _is_name_for(subject: Term | None, term: Term) -> bool:
    return subject is not None and subject.op == "call" and term.free <= subject.free


def _is_derivative(subject: Term) -> bool:
    """A derivative gets its name before its formula has been shown."""
    return subject.op == "diff" or (subject.op == "call" and subject.value.endswith("'"))


def evident(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    is_empty = proof.goal.context.is_empty
    writer.say("No point meets these conditions." if is_empty else PLAIN)


def identity(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    writer.say("Expanding and cancelling gives ", relation(known_as or _sign(proof).term, "=", ZERO), ".")


def numeric(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    writer.say("Evaluation with error bounds gives ", _conclusion(writer, proof, known_as), ".")


def cover(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    pieces = proof.step["pieces"].count("+")
    method = "Interval arithmetic" if proof.step["order"] == 1 else "Interval arithmetic with Taylor forms"
    extent = "in one piece" if pieces == 1 else f"on {pieces:,} pieces"
    writer.say(f"{method}, {extent}, gives ", _conclusion(writer, proof, known_as), ".")
    writer.support(proof)


def expand(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    point = steps.end(proof.step, "point")
    writer.say(
        "In the expansion at ",
        relation(steps.term(proof.step, "variable"), "=", point),
        ", the leading term outweighs the others and the remainder, so ",
        _conclusion(writer, proof, known_as),
        ".",
    )
    writer.support(proof)


def combine(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    goal, (form, parts, folded) = _sign(proof), _folded(proof)
    for step in folded:
        writer.support(step, besides=[*parts, *folded])
    subject = known_as or goal.term
    left = {_sign(part).term: part for part in parts if not (is_routine(part) or writer.has_shown(part.goal))}
    if not left:
        used = [[signed(*_sign(part)[1:])] for part in parts if _sign(part).term.free]
        writer.say("We have ", _chain([subject, form], goal.signs), *([", since ", *listed(used)] if used else []), ".")
        return
    if form in left and _is_name_for(subject, form) and not _is_derivative(subject):
        writer.say("Here ", relation(subject, "=", form), ".")
        writer.prove(left[form], subject)
        return
    names = {term: writer.name(term) if term.size > SHORT else term for term in left}
    if folded[1:]:  # factors that were brought in and taken out again cancel
        opaque = {term: variable(f"part_{k}") for k, term in enumerate(left)}
        form = replace(tidied(goal.context, replace(form, opaque)), {name: term for term, name in opaque.items()})
    defined = [[relation(name, "=", term)] for term, name in names.items() if name is not term]
    if subject is form:
        opening: list[Part] = ["Let ", *listed(defined), ". It"] if defined else ["It"]
    else:
        where = [", where ", *listed(defined)] if defined else []
        opening = ["We have ", relation(subject, "=", replace(form, names)), *where, ". So it"]
    wanted = listed([signed(names[term], _sign(part).signs)] for term, part in left.items())
    writer.say(*opening, " is enough to show ", *wanted, ".")
    for term, part in left.items():
        if len(left) > 1:
            writer.lemma(part, proof, names[term])
        else:
            writer.prove(part, names[term])


def _chain(equals: list[Term], signs: int) -> Relation:
    """As in `a = b > 0`."""
    sides = tuple(dict.fromkeys(equals))
    return Relation((*sides, ZERO), ("=",) * (len(sides) - 1) + (OPERATOR_OF[signs],))


def _folded(proof: Checked) -> tuple[Term, list[Checked], list[Checked]]:
    """The form, with parts that are only rearranged again put in; the parts left; and the steps so taken in."""
    form, folded = steps.term(proof.step, "form"), [proof]
    parts: list[Checked] = []
    for listed_part in proof.step["parts"]:
        term = steps.term(listed_part, "term")
        part = premise_about(proof, term)
        if part and part.step["rule"] == "combine":
            inner, inner_parts, inner_steps = _folded(part)
            merged = replace(form, {term: inner})
            outline = replace(merged, {_sign(other).term: ZERO for other in inner_parts})
            if outline.size <= _LARGEST_FOLDED or form is term:
                form, parts, folded = merged, parts + inner_parts, folded + inner_steps
                continue
        parts += [part] if part else []
    return form, parts, folded


def monotone(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    goal, step = _sign(proof), proof.step
    x, low, high = steps.term(step, "variable"), steps.end(step, "low"), steps.end(step, "high")
    anchor = low if step["anchor"] == "low" else high
    name, opening = _named(writer, goal, known_as)
    slope_term, slope_signs = derivative(goal.term, x.value), steps.signs(step, "slope")
    slope = _derivative_of(name, x, 1)
    if "limit" in step:
        start = relation(limit_at(name, x, anchor, 1 if anchor is low else -1), "=", steps.term(step, "limit"))
        if step["start"] != "=":
            start = Relation((*start.terms, ZERO), ("=", step["start"]))
    else:
        start = signed(substitute(name, {x.value: anchor}), steps.signs(step, "start"))
    where: list[Part] = [" for ", *interval(low, x, high)]
    if "strict" in step:
        where += [" (it is not 0 at ", relation(x, "=", steps.term(step, "strict")), ")"]
    premise, conclusion = premise_about(proof, slope_term), signed(name, goal.signs)
    if premise:
        writer.say(*opening, "Since ", start, ", it is enough to show ", signed(slope, slope_signs), *where, ".")
    else:
        shown = _chain([slope, tidied(goal.context, slope_term, 1)], slope_signs)
        writer.say(*opening, "Since ", start, " and ", shown, *where, ", we have ", conclusion, ".")
    writer.support(proof, besides=[premise])
    if premise:
        writer.prove(premise, slope)


def _derivative_of(name: Term, x: Term, order: int) -> Term:
    return Term("call", name.args, name.value + "'" * order) if name.args == (x,) else apply("diff", name, x, x, order)


def chord(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    goal, step = _sign(proof), proof.step
    x, low, high = (steps.term(step, key) for key in ("variable", "low", "high"))
    name, opening = _named(writer, goal, known_as)
    side, is_curved = goal.signs & NONZERO, step.get("curved") is True
    ends = listed(
        [signed(substitute(name, {x.value: end}), side | NIL if is_curved else goal.signs)] for end in (low, high)
    )
    bend, bend_term = _derivative_of(name, x, 2), derivative(goal.term, x.value, 2)
    bend_signs = negated(side) | (0 if is_curved else NIL)
    why = f": a {'concave function lies above' if side == POSITIVE else 'convex function lies below'} its chord."
    premise = premise_about(proof, bend_term)
    shown = signed(bend, bend_signs) if premise else _chain([bend, tidied(goal.context, bend_term, 1)], bend_signs)
    writer.say(*opening, "Since ", *ends, ", the claim follows from ", shown, " for ", *interval(low, x, high), why)
    writer.support(proof, besides=[premise])
    if premise:
        writer.prove(premise, bend)


def cases(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    """Cases within cases of one goal are listed as one set, from left to right if they are ranges."""
    leaves = list(_leaves(writer, proof, ()))
    if isinstance(proof.goal, Sign) and leaves[1:]:
        needs_name = any(leaf and leaf.step["rule"] == "monotone" for _, leaf in leaves)
        known_as, opening = _named(writer, proof.goal, known_as, 0 if needs_name else SHORT)
        if opening:
            writer.say(*opening)
    context = proof.goal.context
    for facts, leaf in sorted(leaves, key=lambda case: position(context, case[0])):
        with writer.aside(*(["Case ", *region(context, facts), ". "] if facts else [])):
            if leaf:
                writer.prove(leaf, known_as)
            else:
                writer.say(PLAIN)


def _leaves(writer: Writer, proof: Checked, facts: Facts) -> Iterator[tuple[Facts, Checked | None]]:
    """Each case with its conditions and its proof, which an evident one lacks. Lemmas are written on the way."""
    term, same = steps.term(proof.step, "term"), [p for p in proof.premises if p.goal[1:] == proof.goal[1:]]
    writer.support(proof, besides=same)
    signs = [SIGNS_OF[operator] for operator in proof.step["cases"]]
    found = {sign: next((p for p in same if (term, sign) in p.goal.context.facts), None) for sign in signs}
    if len(plain := [sign for sign in signs if not found[sign]]) == 2 and (both := plain[0] | plain[1]) != ANY:
        found = {both: None} | {sign: leaf for sign, leaf in found.items() if leaf}
    for sign, leaf in found.items():
        within = (*facts, (term, sign)) if signs[1:] else facts
        if leaf and leaf.step["rule"] == "cases" and leaf.step["cases"][1:]:
            yield from _leaves(writer, leaf, within)
        else:
            yield within, leaf


def fix(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    value = relation(steps.term(proof.step, "variable"), "=", steps.term(proof.step, "value"))
    _reduce(writer, proof, ["Putting ", value, ","])


def instance(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    goal, lemma, changed = _sign(proof), steps.term(proof.step, "lemma"), _changes(proof)
    given = [comparison(steps.term(fact, "term"), steps.signs(fact, "is")) for fact in proof.step["given"]]
    words: list[Part] = ["Put ", *assignments(changed), ". "] if changed else []
    if given:
        words += ["We use only that ", *listed([chain] for chain in given), ". "]
    subject, main = writer.subject(goal, known_as), premise_about(proof, lemma)
    writer.support(proof, besides=[main])
    if not main:
        writer.say(*words, "Then ", _chain([subject, lemma], goal.signs), ".")
    elif main.step["rule"] == "combine":
        writer.lead_with(*words)
        writer.prove(main, subject)
    else:
        name = writer.name(lemma)
        writer.say(*words, "Then ", relation(subject, "=", name), ", where ", relation(name, "=", lemma), ".")
        writer.prove(main, name)


def termwise(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    _reduce(writer, proof, ["Taking ", _sign(proof).term, " one term at a time,"])


def compare(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    action = "Taking off both sides" if proof.step.get("undo") else "Applying to both sides"
    _reduce(writer, proof, [f"{action} the function ", *increasing(proof.step), ","])


def periodic(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    x, period = steps.term(proof.step, "variable"), steps.term(proof.step, "period")
    name, opening = _named(writer, _sign(proof), known_as)
    one_period = premise_about(proof, _sign(proof).term)
    where = interval(ZERO, x, period, low_closed=True, high_closed=True)
    writer.support(proof, besides=[one_period])
    writer.say(*opening, "As ", name, " has period ", period, " in ", x, ", it is enough to take ", *where, ".")
    if one_period:
        writer.prove(one_period, name)
    else:
        writer.say(PLAIN)


def formula(writer: Writer, proof: Checked, known_as: Term | None) -> None:
    name, node = proof.step["name"], steps.term(proof.step, "node")
    _reduce(writer, proof, ["As ", relation(node, "=", other_side(name, node)), f" by {SOURCES[name]},"])


def _reduce(writer: Writer, proof: Checked, how: list[Part]) -> None:
    """A step whose last premise, unless that is evident, takes the place of the goal."""
    last = proof.premises[-1] if proof.premises else None
    if last is None or is_routine(last):
        writer.say(*how, " the claim is plain.")
        writer.support(proof)
        return
    writer.support(proof, besides=[last])
    subject, statement = writer.statement(last.goal)
    writer.say(*how, " it is enough to show ", statement, *writer.restriction(last, proof), ".")
    writer.prove(last, subject)


WORDINGS: dict[str, Wording] = {
    wording.__name__: wording
    for wording in (
        evident,
        identity,
        numeric,
        cover,
        expand,
        combine,
        monotone,
        chord,
        cases,
        fix,
        instance,
        termwise,
        compare,
        periodic,
        formula,
    )
}
