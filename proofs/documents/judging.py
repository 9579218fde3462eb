"""Decide a step. In a document, a failure that a missing assumption would explain is not held against the author."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import inf
from time import monotonic

from proofs.derivation.decide import prove
from proofs.derivation.result import Result
from proofs.documents.steps import Advice, Question, Setting, Step
from proofs.documents.tacit import constrained_by, denominator_positive, domain_of, is_count, positive
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import ClaimError, InputError
from proofs.kernel.terms import number, subterms, variable
from proofs.syntax.definitions import sample_sizes, split_index, variables

_LEAST_SECONDS = 0.05
# For finding that a suggested condition can be left out.
_SECONDS_TO_SHORTEN = 0.5
_WHOLE_NUMBERS = (2, 1, 3, 5, 10, 100)
_MAX_WHOLE_CHOICES = 36
# Authors also use these for other functions, as in phi(0) = 1 and log(100) = 2. A decimal may be a rounded one.
_READ_BY_CONVENTION = frozenset({"phi", "Phi", "gamma", "digamma", "polygamma", "log"})
_TO_SOLVE = r"if this is an equation to solve, write \overset{!}{=} or add `skip`"
_NOT_AN_IDENTITY = "not an identity"


def judge(question: Question, timeout: float) -> Step:
    started = monotonic()
    step = replace(question.draft, claim=str(question.claim))
    try:
        result = prove(step.claim, timeout=timeout)
    except InputError as error:
        step = replace(step, reason=error.cause if isinstance(error, ClaimError) else str(error))
    else:
        appeal = _Appeal(step, question.claim, question.setting, started + timeout) if question.setting else None
        if appeal and not (result.certificate or step.reason):
            step = appeal.with_missing_conditions(result)
        elif result.verdict != "refuted" or not (step.reason or appeal):
            step = _with_verdict(step, result.verdict, result, "" if result.certificate else result.reason)
        elif appeal and not step.reason:
            step = appeal.hear(result)
    return replace(step, seconds=monotonic() - started)


def _with_verdict(step: Step, verdict: str, result: Result, reason: str = "", advice: Sequence[Advice] = ()) -> Step:
    return replace(step, verdict=verdict, result=result, reason=reason, advice=tuple(advice))


@dataclass
class _Appeal:
    """A second look at a step of a document that is false, or has no proof, as it stands."""

    step: Step
    claim: Claim
    setting: Setting
    deadline: float

    def excused(self, result: Result, reason: str, advice: Sequence[Advice] = ()) -> Step:
        return _with_verdict(self.step, "undecided", result, reason, advice)

    def with_missing_conditions(self, result: Result) -> Step:
        """For a step that is neither proved nor refuted."""
        kept, needed = self.under_tacit_conditions(self.claim, (), result)
        if kept and _is_false(kept):
            return self.at_whole_counts(kept)
        if not (kept and kept.verdict == "proved" and needed):
            return _with_verdict(self.step, result.verdict, result, result.reason)
        advice = [Advice(self.setting.display, f"assume {chain}") for chain in needed]
        return _with_verdict(self.step, result.verdict, result, f"it is proved with {self.listed(advice)}", advice)

    def listed(self, advice: Sequence[Advice]) -> str:
        return " and ".join(f"`{text}`" + f" on line {at.line}" * (at != self.setting.display) for at, text in advice)

    def hear(self, result: Result) -> Step:
        if not variables(self.claim.terms):
            return self.without_variables(result)
        display, repair, definitions = self.setting.display, self.setting.repair, tuple[Advice, ...]()
        kept, needed = self.under_tacit_conditions(self.claim, (), result)
        result = kept if kept and _is_false(kept) else result
        if not (kept and kept.verdict == "proved") and (repair.definitions or repair.conditions):
            again, conditions = self.under_tacit_conditions(repair.claim, repair.conditions, None)
            if again and (again.verdict == "proved" or (repair.definitions and not _is_false(again))):
                kept, needed, definitions = again, conditions, repair.definitions
        if kept and _is_false(kept):
            return self.at_whole_counts(kept)
        fault = "a side is undefined somewhere" if result.undefined else "it fails for values that may not be meant"
        fault = f"{_NOT_AN_IDENTITY} as it stands" if definitions else fault
        if not kept or kept.undefined:
            return self.excused(result, f"{fault}; `assume` the range in which it is meant")
        advice = [*definitions, *(Advice(display, f"assume {chain}") for chain in needed)]
        outcome = "it is proved" if kept.verdict == "proved" else "no fault is found, but no proof either,"
        return self.excused(result, f"{fault}; {outcome} with {self.listed(advice)}", advice)

    def counts_at(self, result: Result) -> dict[str, str]:
        """The part of a counterexample that is meant to be whole numbers."""
        stems, point = {split_index(name)[0] for name in self.setting.counts}, result.counterexample or {}
        return {name: value for name, value in point.items() if is_count(name) or split_index(name)[0] in stems}

    def is_at_whole_counts(self, result: Result) -> bool:
        return all(value.lstrip("-").isdigit() for value in self.counts_at(result).values())

    def at_whole_counts(self, result: Result) -> Step:
        counts = list(self.counts_at(result))
        if self.is_at_whole_counts(result):
            return self.failed(result)
        for values in islice(product(_WHOLE_NUMBERS, repeat=len(counts)), _MAX_WHOLE_CHOICES):
            fixed = [relation(variable(name), "=", number(value)) for name, value in zip(counts, values, strict=True)]
            found = self.attempt(result.parsed, fixed) if monotonic() < self.deadline else None
            if found and _is_false(found) and self.is_at_whole_counts(found):
                return self.failed(found)
        return self.excused(result, f"it is seen to fail only where {counts[0]} is not whole")

    def failed(self, result: Result) -> Step:
        if not self.setting.has_directives:
            return self.excused(result, _NOT_AN_IDENTITY, [Advice(self.setting.display, "skip")])
        is_set_to_zero = self.step.latex.endswith("= 0") and not self.claim.arrow
        return _with_verdict(self.step, "refuted", result, _TO_SOLVE * is_set_to_zero)

    def without_variables(self, result: Result) -> Step:
        if result.undefined and not result.undefined.startswith(("integral", "limit")):
            return self.excused(result, "a side has no value, unless by some convention")
        if _is_rounded(self.claim, result):
            return self.excused(result, r"the sides agree only to the decimals shown; write \approx")
        nodes = [node for term in self.claim.terms for node in subterms(term)]
        if any(node.op in _READ_BY_CONVENTION or (node.op == "num" and "." in node.text) for node in nodes):
            return self.failed(result)
        return _with_verdict(self.step, "refuted", result)

    def attempt(self, claim: Claim, added: Sequence[Relation], at_most: float = inf) -> Result | None:
        """None if no point meets the conditions."""
        seconds = max(min(self.deadline - monotonic(), at_most), _LEAST_SECONDS)
        try:
            return prove(str(replace(claim, conditions=(*claim.conditions, *added))), timeout=seconds)
        except InputError:
            return None

    def follows(self, chain: Relation, conditions: tuple[Relation, ...]) -> bool:
        is_covered = variables(chain.terms) - sample_sizes(chain.terms) <= constrained_by(conditions)
        found = self.attempt(Claim((chain,), conditions), (), _LEAST_SECONDS) if is_covered else None
        return bool(found and found.verdict == "proved")

    def under_tacit_conditions(
        self, claim: Claim, hinted: Sequence[Relation], known: Result | None
    ) -> tuple[Result | None, list[Relation]]:
        """The verdict where unconstrained names are positive and every part has a value, and what a proof needs."""
        constrained = constrained_by(claim.conditions)
        added = [chain for chain in hinted if not constrained_by([chain]) <= constrained]
        constrained |= constrained_by(added)
        added += map(positive, sorted(variables(claim.terms) - constrained - sample_sizes(claim.terms)))
        result = self.attempt(claim, added) if added or known is None else known
        if result is None or result.undefined:
            parts = dict.fromkeys(chain for term in claim.terms for chain in domain_of(term))
            domain = [chain for chain in parts if not self.follows(chain, claim.conditions)]
            further = [chain for chain in domain if not self.follows(chain, (*claim.conditions, *added))]
            for wider in (added + further, domain, added + list(map(denominator_positive, domain))):
                wider = list(dict.fromkeys(wider))
                if domain and (found := self.attempt(claim, wider)) and not found.undefined:
                    result, added = found, wider
                    break
        if result and result.verdict == "proved":
            for chain in sorted(added, key=lambda chain: -len(str(chain))):
                fewer = [other for other in added if other is not chain]
                found = self.attempt(claim, fewer, _SECONDS_TO_SHORTEN) if fewer or known is None else None
                added = fewer if found and found.verdict == "proved" else added
        return result, added


def _is_false(result: Result) -> bool:
    return result.verdict == "refuted" and not result.undefined


def _is_rounded(claim: Claim, result: Result) -> bool:
    """Whether one side is a decimal that the other side rounds to."""
    if claim.arrow or claim.relations[0].operators != ("=",) or len(result.values) != 2:
        return False
    decimals = [side.args[0] if side.op == "neg" else side for side in claim.terms]
    places = [len(side.text.partition(".")[2]) for side in decimals if side.op == "num" and "e" not in side.text]
    try:
        gap = abs(float(result.values[0][1]) - float(result.values[1][1]))
    except ValueError:
        return False
    return any(count and gap < 0.999 * 10.0**-count for count in places)
