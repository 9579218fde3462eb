"""What a checked proof or a failed search has to tell, besides the verdict."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from flint import arb

from proofs.derivation.result import Result
from proofs.kernel.checker import Checked
from proofs.kernel.context import context_of
from proofs.kernel.derivatives import differentiated
from proofs.kernel.goals import Holds, Sign, Theorem, Undefined
from proofs.kernel.parser import parse_end
from proofs.kernel.points import sizes, written_out
from proofs.kernel.rules.integrals import KNOWN
from proofs.kernel.rules.theorems import CITATIONS
from proofs.kernel.signs import OPERATOR_OF
from proofs.kernel.terms import Term, is_infinite, plug, subterms
from proofs.search.forms import is_zero
from proofs.search.prover import Prover
from proofs.search.remainder import covered_box
from proofs.search.sampling import ball_at, steady
from proofs.search.settling import Search
from proofs.search.solving import range_of

LEAST_DIGITS, MOST_DIGITS = 12, 60


def walk(proofs: list[Checked]) -> Iterator[Checked]:
    for proof in proofs:
        yield proof
        yield from walk(proof.premises)


def citations(proofs: list[Checked]) -> tuple[str, ...]:
    found: list[str] = []
    for goal, step, _ in walk(proofs):
        if step["rule"] == "theorem" and isinstance(goal, Theorem):
            found += CITATIONS[goal.name]
        elif step.get("by") == "known":
            found.append(KNOWN[step["name"]][1])
    return tuple(dict.fromkeys(found))


def failure_details(result: Result, proofs: list[Checked], prover: Prover) -> Result:
    """Add the counterexample, and either the part that is undefined there or the values of the two sides."""
    claim, certificate = result.parsed, result.certificate or {}
    point = {name: parse_end(text) for name, text in certificate["point"].items()}
    result = replace(result, counterexample=dict(certificate["point"]) or None)
    written = written_out(claim, {size: point[size] for size in sizes(claim)})
    if "undefined" in certificate:
        goals = [proof.goal for proof in walk(proofs[-1:]) if isinstance(proof.goal, Undefined)]
        places = {plug(node, point): node for term in written.terms for node in subterms(term, into_binders=False)}
        culprit = next(places[goal.term] for goal in reversed(goals) if goal.term in places)
        return replace(result, undefined=str(culprit))
    failing = proofs[-1].goal
    assert isinstance(failing, Holds)
    sides = claim.relations[certificate["relation"]].links[certificate["link"]][::2]
    values = [prover.evaluator.value_or_none(context_of(), term) or term for term in failing.terms]
    return replace(result, values=tuple(zip(map(str, sides), _decimals(values), strict=True)))


def _decimals(values: list[Term]) -> list[str]:
    """Enough digits to show the two values apart, if some number of them up to a limit will."""
    terms = [differentiated(value) for value in values]
    share = None if any(map(is_infinite, terms)) else _ball((terms[0] - terms[1]) / terms[0])
    digits = next((k for k in (LEAST_DIGITS, 20, 30, 40) if share is None or abs(share) > 10.0 ** (3 - k)), MOST_DIGITS)
    return [_decimal(term, digits) for term in terms]


def _ball(term: Term) -> arb | None:
    """The value to more digits than are ever shown; None if it is 0 or out of reach."""
    for bits in (400, 4000, 40_000):
        ball = ball_at(steady(term, {}), {}, bits)
        if ball is not None and ball.rel_accuracy_bits() > 3.4 * MOST_DIGITS:
            return None if ball.is_zero() else ball
        if is_zero(context_of(), term):
            break
    return None


def _decimal(term: Term, digits: int) -> str:
    if is_infinite(term) or (term.rational is not None and term.rational.q == 1 and abs(term.rational) < 10**20):
        return str(term if term.rational is None else term.rational)
    if (ball := _ball(term)) is None:
        return "0" if is_zero(context_of(), term) else str(term)
    mantissa, _, exponent = ball.str(digits, radius=False).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + (exponent and f"e{exponent}")


def what_remains(search: Search, opening: str, seconds: float) -> str:
    """Where the search stopped, and on what part of its region the claim can be proved within `seconds`."""
    prover = search.prover
    if search.lacks_witness:
        return "No point that meets the conditions was found, and a proof must show one."
    if (node := prover.evaluator.unsolved) is not None:
        return f"{opening}: no closed form was found for {node if _is_brief(node) else f'one {node.op}'}."
    sentences = [f"{opening}."]
    if stuck := [goal for goal in prover.remaining if goal not in prover.proofs] or prover.interrupted:
        goal = max(stuck, key=lambda goal: len(goal.context.facts))
        wanted = f"{goal.term} {OPERATOR_OF[goal.signs]} 0" if _is_brief(goal.term) else "the sign of a long expression"
        sentences.append(f"The search stopped at {wanted}{_region(goal)}.")
    if box := covered_box(search.claim, seconds):
        sentences.append(f"The claim is proved for {', '.join(map(str, box))}; what lies outside remains.")
    elif search.claim.variables:
        sentences.append("No part of the region is covered; all of it remains.")
    return " ".join(sentences)


def _region(goal: Sign) -> str:
    parts = []
    for name in sorted(goal.term.free):
        low, high, low_closed, high_closed = range_of(goal.context, name)
        ends = ["" if is_infinite(low) else f"{low} {'<=' if low_closed else '<'} "]
        ends.append("" if is_infinite(high) else f" {'<=' if high_closed else '<'} {high}")
        parts.append(f"{ends[0]}{name}{ends[1]}" if any(ends) else f"all {name}")
    return f" for {', '.join(parts)}" if parts else ""


def _is_brief(term: Term) -> bool:
    return term.size < 200 and len(term.text) <= 160
