"""Decide a step. In a document, a failure that a missing assumption would explain is not held against the author."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import inf
from time import monotonic

from proofs.derivation.decide import prove
from proofs.derivation.notation import sample_sizes, variables
from proofs.derivation.result import Result
from proofs.documents.steps import Advice, Question, Step
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import ClaimError, InputError
from proofs.kernel.terms import BINDERS, ONE, ZERO, Term, number, substitute, variable
from proofs.syntax.latex.tokens import Place

_LEAST_SECONDS = 0.05
# For finding that a suggested condition can be left out.
_SECONDS_TO_SHORTEN = 0.5
_WHOLE_NUMBERS = (2, 1, 3, 5, 10, 100)
_MAX_WHOLE_CHOICES = 36
_POSITIVE = frozenset({"exp", "phi", "Phi", "cosh", "pi"})
_TO_SOLVE = r"if this is an equation to solve, write \overset{!}{=} or add `skip`"
_NOT_AN_IDENTITY = "not an identity"


def judge(question: Question, timeout: float) -> Step:
    started = monotonic()
    draft = question.draft
    try:
        text = str(question.claim)
        draft = replace(draft, claim=text)
        step = _Trial(question, draft, started + timeout).decide(prove(text, timeout=timeout))
    except InputError as error:
        step = replace(draft, reason=error.cause if isinstance(error, ClaimError) else str(error))
    return replace(step, seconds=monotonic() - started)


@dataclass
class _Trial:
    question: Question
    draft: Step
    deadline: float

    def verdict(self, verdict: str, result: Result, reason: str = "", advice: Sequence[Advice] = ()) -> Step:
        return replace(self.draft, verdict=verdict, result=result, reason=reason, advice=tuple(advice))

    def decide(self, result: Result) -> Step:
        question, display = self.question, self.question.display
        if result.verdict != "refuted":
            return self.verdict(result.verdict, result, result.reason if result.verdict != "proved" else "")
        if question.doubt:
            return replace(self.draft, reason=question.doubt)
        if display is None or question.repair is None:
            return self.verdict("refuted", result)
        if not variables(question.claim.terms):
            return self.without_variables(result)
        repair, definitions = question.repair, tuple[Advice, ...]()
        kept, needed = self.under_natural_conditions(question.claim, (), result)
        result = kept if kept and _is_false(kept) else result
        if not (kept and kept.verdict == "proved") and (repair.definitions or repair.conditions):
            again, conditions = self.under_natural_conditions(repair.claim, repair.conditions, None)
            if again and (again.verdict == "proved" or (repair.definitions and not _is_false(again))):
                kept, needed, definitions = again, conditions, repair.definitions
        if kept and _is_false(kept):
            return self.failed(kept, display)
        advice = [*definitions, *(Advice(display, f"assume {chain}") for chain in needed)]
        lines = " and ".join(f"`{text}`" + f" on line {at.line}" * (at != display) for at, text in advice)
        fault = "a side is undefined somewhere" if result.undefined else "it fails for values that may not be meant"
        fault = f"{_NOT_AN_IDENTITY} as it stands" if definitions else fault
        if not kept or kept.undefined:
            return self.verdict("undecided", result, f"{fault}; `assume` the range in which it is meant")
        outcome = "it is proved" if kept.verdict == "proved" else "no fault is found, but no proof either,"
        return self.verdict("undecided", result, f"{fault}; {outcome} with {lines}", advice)

    def failed(self, result: Result, display: Place) -> Step:
        """The step fails where all is defined and positive. That must also be where its counts are whole."""
        point = result.counterexample or {}
        counts = [name for name in point if _is_count(name) or name in self.question.sizes]
        if not all(point[name].lstrip("-").isdigit() for name in counts):
            choices = islice(product(_WHOLE_NUMBERS, repeat=len(counts)), _MAX_WHOLE_CHOICES)
            settings = (
                [relation(variable(n), "=", number(k)) for n, k in zip(counts, ks, strict=True)] for ks in choices
            )
            attempts = (self.attempt(result.parsed, setting) for setting in settings if monotonic() < self.deadline)
            whole = next((found for found in attempts if found and _is_false(found)), None)
            if whole is None:
                return self.verdict("undecided", result, f"it is seen to fail only where {counts[0]} is not whole")
            result = whole
        if self.question.has_directives:
            is_set_to_zero = self.draft.latex.endswith("= 0") and not self.question.claim.arrow
            return self.verdict("refuted", result, _TO_SOLVE * is_set_to_zero)
        return self.verdict("undecided", result, _NOT_AN_IDENTITY, [Advice(display, "skip")])

    def without_variables(self, result: Result) -> Step:
        if result.undefined and not result.undefined.startswith(("integral", "limit")):
            return self.verdict("undecided", result, "a side has no value, unless by some convention")
        if _is_rounded(self.question.claim, result):
            return self.verdict("undecided", result, r"the sides agree only to the decimals shown; write \approx")
        return self.verdict("refuted", result)

    def attempt(self, claim: Claim, added: Sequence[Relation], at_most: float = inf) -> Result | None:
        """None if no point meets the conditions."""
        seconds = max(min(self.deadline - monotonic(), at_most), _LEAST_SECONDS)
        try:
            return prove(str(replace(claim, conditions=(*claim.conditions, *added))), timeout=seconds)
        except InputError:
            return None

    def under_natural_conditions(
        self, claim: Claim, hinted: Sequence[Relation], known: Result | None
    ) -> tuple[Result | None, list[Relation]]:
        """The verdict where unconstrained names are positive and every part has a value, and what a proof needs."""
        constrained = _constrained(claim.conditions)
        added = [chain for chain in hinted if not _constrained([chain]) <= constrained]
        constrained |= _constrained(added)
        added += map(_positive, sorted(variables(claim.terms) - constrained - sample_sizes(claim.terms)))
        result = self.attempt(claim, added) if added or known is None else known
        if result is None or result.undefined:
            domain = list(dict.fromkeys(chain for term in claim.terms for chain in _domain(term)))
            for wider in (added + domain, domain, added + list(map(_denominator_positive, domain))):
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


def _constrained(conditions: Sequence[Relation]) -> set[str]:
    """The names that stand alone on one side of a condition, or are the only name in one."""
    alone = {term.value for chain in conditions for term in chain.terms if term.op == "var"}
    return alone.union(*(names for chain in conditions if len(names := variables(chain.terms)) == 1))


def _is_count(name: str) -> bool:
    return name.partition("_")[0] in ("n", "N")


def _positive(name: str) -> Relation:
    return relation(variable(name), ">=", ONE) if _is_count(name) else relation(variable(name), ">", ZERO)


def _denominator_positive(chain: Relation) -> Relation:
    """An integral often converges just where the denominator of its value is positive."""
    return Relation(chain.terms, (">",)) if chain.operators == ("!=",) else chain


def _domain(term: Term) -> Iterator[Relation]:
    """Conditions under which the term's parts have values, as far as they can be said without a bound variable."""
    if term.op in BINDERS:
        body, over, *ends = term.args
        for chain in _domain(substitute(body, {over.value: ends[0]}) if term.op == "diff" else body):
            if term.op == "diff" or not any(over.value in side.free for side in chain.terms):
                yield _denominator_positive(chain) if chain.operators == (">=",) else chain
        yield from (chain for end in ends for chain in _domain(end))
        return
    for arg in term.args:
        yield from _domain(arg)
    inner = term.args[-1 if term.op == "polygamma" else 0] if term.args else ZERO
    exponent = term.args[1].rational if term.op == "pow" else None
    if not variables([inner]):
        return
    if term.op == "inv" or (exponent is not None and exponent.q == 1):
        yield from _nonzero(inner) if exponent is None or exponent < 0 else ()
    elif term.op in ("log", "pow", "sqrt", "gamma", "loggamma", "digamma", "polygamma") and inner.op not in _POSITIVE:
        yield _compared(inner, ">")
    elif term.op in ("Phiinv", "asin", "atanh"):
        yield Relation((ZERO if term.op == "Phiinv" else -ONE, inner, ONE), ("<", "<"))


def _nonzero(term: Term) -> Iterator[Relation]:
    if term.op in ("mul", "neg", "inv", "pow", "sqrt"):
        for factor in term.args[: 1 if term.op == "pow" else None]:
            yield from _nonzero(factor)
    elif variables([term]) and term.op not in _POSITIVE:
        yield _compared(term, "!=")


def _compared(term: Term, sign: str) -> Relation:
    """`term sign 0` as a person would write it: `p < 1`, not `1 - p > 0`."""
    if term.op != "add" or len(term.args) != 2 or term.args[1].op != "neg":
        return relation(term, sign, ZERO)
    first, second = term.args[0], term.args[1].args[0]
    if first.op == "var" and _is_count(first.value) and second is ONE:
        sign = ">"
    return relation(first, sign, second) if first.free else relation(second, sign.replace(">", "<"), first)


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
