"""Check a published formula, such as `bias[sigma] = -sigma/n`, against the density."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from proofs.derivation.result import Result
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import OVER_DATA, ZERO, Term, substitute, variable
from proofs.models.files import closest
from proofs.models.formulas import Formula, Measured, precisely
from proofs.models.points import Points
from proofs.models.sections import Sections

_STATEMENT = re.compile(r"\s*(?P<name>\w+)\s*(?:\[(?P<places>[^\]]*)\])?\s*==?(?P<formula>.*)", re.DOTALL)
_SPELLINGS = {
    "info": "information",
    "i": "information",
    "fisher": "information",
    "var": "variance",
    "cov": "covariance",
}
_BY_THE_INVERSE = ("variance", "covariance", "bias", "corrected")
_SYMMETRIC = ("information", "hessian", "covariance")
# Two sizes, so that a wrong power of n shows.
_SAMPLE_SIZES = (1.0, 7.0)
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class Comparison:
    """`verdict` is `proved` or `refuted` if the kernel says so from the density on, and else `supported` or `undecided`."""

    statement: str
    verdict: str
    explanation: str
    counterexample: dict[str, str] | None = None
    proofs: tuple[Result, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("statement", "verdict", "explanation", "counterexample")}


@dataclass(frozen=True)
class Statement:
    """`name` is that of one of the theory's formulas, and `about` is what stands in its brackets."""

    text: str
    name: str
    about: tuple[Term, ...]
    formula: Term


def read_statement(text: str, parameters: list[str]) -> Statement:
    if not (match := _STATEMENT.fullmatch(text)):
        raise InputError(f"expected a statement such as bias[{parameters[0]}] = FORMULA, not {text[:80]!r}")
    kind = match["name"].lower()
    kind, about = _SPELLINGS.get(kind, kind), match["places"] or (parameters[0] if len(parameters) == 1 else "")
    places = [parse_term(place) for place in re.split(r",(?![^(]*\))", about)] if about.strip() else []
    if kind in _SYMMETRIC and places:
        order = {variable(name): place for place, name in enumerate(parameters)}
        places = sorted((places * 2)[: max(2, len(places))], key=lambda term: order.get(term, -1))
        kind, places = ("variance", places[:1]) if kind == "covariance" and places[0] is places[1] else (kind, places)
    is_bare = kind in ("loglikelihood", "em_rate", "em_slope", "count_estimator", "count_variance", "variance_ratio")
    name = kind if is_bare or not places else f"{kind}[{', '.join(map(str, places))}]"
    return Statement(text.strip(), name, tuple(places), parse_term(match["formula"].strip()))


def compare(statement: Statement, formulas: dict[str, Formula], sections: Sections) -> Comparison:
    if statement.name not in formulas:
        hint = closest(statement.name, formulas) or f"; there are {', '.join(formulas)}"
        raise InputError(f"{statement.name} is not among this model's formulas{hint}")
    return _Comparing(statement, formulas[statement.name], sections).outcome()


class _Comparing:
    def __init__(self, statement: Statement, formula: Formula, sections: Sections) -> None:
        self.statement, self.formula, self.sections = statement, formula, sections
        derivation = self.derivation = sections.derivation
        self.n = variable(derivation.n.name)
        self.printed = substitute(derivation.tidy.expanded(statement.formula), derivation.eliminated)
        self.is_of_sample = bool(self.printed.ops & OVER_DATA) or not formula.has_value
        counts = {derivation.n.name, *(count.name for count in derivation.sums.counts if self.is_of_sample)}
        if unknown := sorted(self.printed.free - derivation.model.names.keys() - counts):
            raise InputError(
                f"{statement.text}: {unknown[0]} is not a name of this model, whose sample size is {self.n}"
            )
        # Without n, a bias or a variance is read as n times itself, and an information as that of one observation.
        has_n = self.n.value in self.printed.free and not self.is_of_sample
        self.power = 0 if not has_n else -1 if formula.per_n else int(formula.name.startswith("information"))
        is_scaled = formula.per_n and not has_n and self.printed is not ZERO
        self.reading = f" It has no {self.n}, so it is read as {self.n} times the quantity." if is_scaled else ""

    def outcome(self) -> Comparison:
        result = self._decided()
        text, proofs = self.statement.text, self.formula.proofs
        if result and proofs and result.verdict == "proved":
            return Comparison(text, "proved", "It follows from the density." + self.reading, None, (*proofs, result))
        if result and proofs and result.verdict == "refuted":
            point = ", ".join(f"{name} = {value}" for name, value in (result.counterexample or {}).items())
            fault = f"{result.undefined} is undefined" if result.undefined else "the two differ"
            words = f"The density gives {result.parsed.terms[0]}, and {fault}{point and f' at {point}'}."
            return Comparison(text, "refuted", words + self.reading, result.counterexample, (*proofs, result))
        return self._numerically(result)

    def _decided(self) -> Result | None:
        if not self.formula.written:
            return None
        evidence, derived = self.sections.evidence, self.formula.written.full
        derived = derived * self.n if self.power > 0 else derived / self.n if self.power else derived
        conditions = list(self.formula.conditions)
        if self.formula.name.startswith(_BY_THE_INVERSE):
            conditions += evidence.invertible(2)
        if self.is_of_sample:
            conditions += [*evidence.data_conditions(f"x_{self.derivation.sums.index}"), *evidence.counts_positive()]
            conditions.append(relation(derived, "=", derived))
        elif self.n.value in self.printed.free:
            conditions.append(relation(self.n, ">=", parse_term("1")))
        claim = evidence.equal(derived, self.printed, conditions).map(self.derivation.unnamed)
        return self.sections.checker.prover(Claim(claim.relations, tuple(c for c in claim.conditions if _is_open(c))))

    def _numerically(self, result: Result | None) -> Comparison:
        text = self.statement.text
        if self.is_of_sample:
            verdict = "supported" if result and result.verdict == "proved" else "undecided"
            known = {"proved": "equals", "refuted": "differs from"}.get(result.verdict if result else "")
            words = f"It {known} the derived formula, which quadrature confirms." if known else "It was not decided."
            return Comparison(text, verdict, words)
        derivation, fixed = self.derivation, self.derivation.fixed
        found = [self.formula.measure(derivation.at)] if derivation.at else []
        found += self.sections.checker.measurements(
            self._measure if fixed else self.formula.measure, self.formula.conditions
        )
        found = [measured for measured in found if np.isfinite(measured.value)]
        for measured in found:
            for size in _SAMPLE_SIZES:
                point = measured.point.having(self.n.value, size)
                printed = precisely(self.printed, point)
                if not measured.agrees(printed / size**self.power, _TOLERANCE):
                    truth = measured.value * size**self.power * (abs(measured.value) > 1e-13 * measured.scale)
                    where = point if self.n.value in self.printed.free else measured.point
                    words = (
                        f"It disagrees numerically: at {where} it is {printed:.10g}, and quadrature gives {truth:.10g}."
                    )
                    return Comparison(text, "undecided", words + self.reading)
        if not found:
            return Comparison(text, "undecided", "Quadrature did not settle at any point.")
        return Comparison(text, "supported", f"It agrees with quadrature at {len(found)} points." + self.reading)

    def _measure(self, point: Points) -> Measured:
        """At the user's own thresholds, for which alone the formula is offered."""
        for name, value in self.derivation.fixed.items():
            point = point.having(name, point(value))
        return self.formula.measure(point)


def _is_open(condition: Relation) -> bool:
    return any(term.free or term.ops & OVER_DATA for term in condition.terms)
