"""The whole argument for a proved claim, and the account of a refuted one."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from typing import Any

from proofs.kernel import steps
from proofs.kernel.checker import check
from proofs.kernel.claims import Claim, relation
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_end
from proofs.kernel.terms import is_infinite
from proofs.report.argument import Line, Part
from proofs.report.explain import signs, statements
from proofs.report.explain.phrases import assignments
from proofs.report.explain.writer import Writer
from proofs.search.settling import room_to_work

WORDINGS = signs.WORDINGS | statements.WORDINGS
# By the first of these rules on the way down to the part that has no value.
WHY_UNDEFINED = {
    "domain": "has no real value",
    "no_limit": "has no finite value",
    "oscillates": "does not exist, because the function oscillates",
    "no_derivative": "does not exist",
    "diverges": "does not converge",
}


def proof_of(claim: Claim, certificate: Mapping[str, Any]) -> list[Line]:
    with room_to_work():
        proof = signs.pruned(check(claim, certificate)[-1])
        writer = Writer(claim, WORDINGS)
        writer.prove(proof)
    if claim.conditions:
        constrained = {name for chain in claim.conditions for term in chain.terms for name in term.free}
        if point := _point(certificate, without=set(claim.variables) - constrained):
            writer.say("The conditions can be met, as at ", *point, ".")
    return writer.lines


def refutation_of(
    claim: Claim, certificate: Mapping[str, Any], values: Sequence[tuple[str, str]], undefined: str | None
) -> list[Line]:
    """`values` are the failing sides with their decimals, and `undefined` the part without a value."""
    point = _point(certificate)
    opening: list[Part] = ["At ", *point, ", "] if point else ["Here "]
    if undefined:
        step = certificate["premises"][-1]
        while step["rule"] not in WHY_UNDEFINED and step.get("premises"):
            step = step["premises"][-1]
        why = WHY_UNDEFINED.get(step["rule"], "has no value")
        if step["rule"] == "no_limit" and any(map(is_infinite, claim.terms)):
            why = "does not have that value"
        return [Line((*opening, parse_end(undefined), f" {why}."))]
    place = certificate["relation"]
    failing = relation(*claim.relations[place].links[certificate["link"]])
    others = [
        part for chain in claim.relations[:place] + claim.relations[place + 1 :] for part in (chain, " holds but ")
    ]
    left, right = (_number(decimal) for _, decimal in values)
    sides = (
        ["both sides are ", left] if left == right else ["its left side is ", left, " and its right side is ", right]
    )
    return [Line((*opening, *others, failing, " fails: ", *sides, "."))]


def _point(certificate: Mapping[str, Any], without: Container[str] = ()) -> list[Part]:
    point = [(name, value) for name, value in steps.mapping(certificate, "point").items() if name not in without]
    return assignments(point) if point else []


def _number(decimal: str) -> Part:
    try:
        return parse_end(decimal)
    except InputError:  # its exponent is past what a claim may hold
        return decimal
