"""Check a published formula, such as `bias[sigma] = -sigma/n`, against the density."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from proofs.derivation.result import Result
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import OVER_DATA, ZERO, Term, reindex, substitute, subterms, variable
from proofs.models.files import closest
from proofs.models.formulas import Formula, Measured, precisely
from proofs.models.intervals import Interval
from proofs.models.observation import needed
from proofs.models.points import Points
from proofs.models.sections import Sections
from proofs.models.setting import substituted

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
_LONGEST_SHOWN = 120


@dataclass(frozen=True)
class Comparison:
    """The verdict is `proved` or `refuted` only if the kernel says so from the density on.

    In the explanation, mathematics stands between backticks.
    """

    name: str
    formula: Term
    verdict: str
    explanation: str
    counterexample: dict[str, str] | None = None
    proofs: tuple[Result, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "claim": f"{self.name} = {self.formula}",
            "verdict": self.verdict,
            "explanation": self.explanation.replace("`", ""),
            "counterexample": self.counterexample,
        }


@dataclass(frozen=True)
class Statement:
    """`name` is that of one of the theory's formulas, and `about` is what stands in its brackets."""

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
    return Statement(name, tuple(places), parse_term(match["formula"].strip()))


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
        self.is_of_sample = not formula.has_value
        sums = [part for part in subterms(self.printed) if part.op in OVER_DATA]
        own = {
            part.args[3] is variable(derivation.n1.name) and part.bound <= {f"x_{part.args[1]}", str(part.args[1])}
            for part in sums
        }
        if False in own or (sums and formula.has_value):
            rule = (
                "it is no function of the data"
                if formula.has_value
                else f"write each sum over the data as sum(x_i, i, 1, {derivation.n1})"
            )
            raise InputError(f"{statement.name}: {rule}")
        counts = {
            derivation.n.name,
            *["x"] * formula.name.startswith("exact"),
            *(count.name for count in derivation.sums.counts if self.is_of_sample),
        }
        if unknown := sorted(self.printed.free - derivation.model.names.keys() - counts):
            raise InputError(
                f"{statement.name}: {unknown[0]} is not a name of this model, whose sample size is {self.n}"
            )
        # Without n, a bias or a variance is read as n times itself, and an information as that of one observation.
        has_n = self.n.value in self.printed.free and not self.is_of_sample
        self.power = 0 if not has_n else -1 if formula.per_n else int(formula.name.startswith("information"))
        is_scaled = formula.per_n and not has_n and self.printed is not ZERO
        self.reading = f" It has no `{self.n}`, so it is read as `{self.n}` times the quantity." if is_scaled else ""

    def _verdict(self, verdict: str, words: str, *evidence: Any) -> Comparison:
        return Comparison(self.statement.name, self.statement.formula, verdict, words + self.reading, *evidence)

    def outcome(self) -> Comparison:
        result, proofs = self._decided(), self.formula.proofs
        if result and proofs and result.verdict == "proved":
            where = " and ".join(f"`{chain.map(self.derivation.unnamed)}`" for chain in self.formula.conditions)
            words = f"It follows from the density{where and f', where {where}'}."
            return self._verdict("proved", words, None, (*proofs, result))
        if result and proofs and self._is_counterexample(result):
            point = ", ".join(f"`{name} = {value}`" for name, value in (result.counterexample or {}).items())
            values = " and ".join(value for _, value in reversed(result.values))
            fault = f"`{result.undefined}` is undefined" if result.undefined else "it and the true value are "
            words = f"At {point or 'every point'}, {fault}{'' if result.undefined else values or 'different'}."
            if (derived := result.parsed.terms[0]).size <= _LONGEST_SHOWN:
                words += f" The density gives `{derived}`."
            return self._verdict("refuted", words, result.counterexample, (*proofs, result))
        return self._on_made_up_data() if self.is_of_sample else self._by_quadrature()

    def _is_counterexample(self, result: Result) -> bool:
        """The prover's variables are real, and it also refutes a claim whose derived side has no value."""
        model, values = self.derivation.model, result.counterexample or {}
        counts = [name for name in values if name in self.derivation.whole_numbers or name.startswith("x_")]
        if model.discrete and not all(values[name].lstrip("-").isdigit() for name in counts):
            return False
        return result.verdict == "refuted" and (not result.undefined or result.undefined in str(self.printed))

    def _decided(self) -> Result | None:
        if not self.formula.written:
            return None
        evidence, derived = self.sections.evidence, self.formula.written.full
        derived = derived * self.n if self.power > 0 else derived / self.n if self.power else derived
        conditions = list(self.formula.conditions)
        if self.formula.name.startswith(_BY_THE_INVERSE):
            conditions += evidence.invertible(2)
        if self.is_of_sample:
            conditions += [
                *evidence.data_conditions("x" if "x" in derived.free else f"x_{self.derivation.sums.index}"),
                *evidence.counts_positive(),
            ]
            for name in self.statement.about if self.formula.name.startswith("mle") else ():
                span = self.derivation.model.params.get(str(name), Interval())
                conditions += [substituted(chain, {str(name): derived}) for chain in span.conditions(str(name))]
        elif self.n.value in self.printed.free:
            conditions.append(relation(self.n, ">=", parse_term("1")))
        claim = evidence.equal(derived, self.printed, conditions).map(self.derivation.unnamed)
        return self.sections.checker.prover(Claim(claim.relations, tuple(c for c in claim.conditions if _is_open(c))))

    def _on_made_up_data(self) -> Comparison:
        """Beside the derived formula, which quadrature has confirmed."""
        derivation, agreed = self.derivation, 0
        for point in derivation.checks if self.formula.written else ():
            data, point = self.sections.measures.sample(self._at_fixed(point))
            for place, value in enumerate(data.columns["x"], 1):
                point = point.having(f"x_{place}", value)
            point = point.having("x", data.columns["x"][0])
            sides = (self.printed, needed(self.formula.written).full)
            printed, derived = (precisely(_unrolled(side, data.count), point) for side in sides)
            if np.isfinite(derived) and not Measured(derived, 1e-3, point).agrees(printed, _TOLERANCE):
                return self._disagreement(point, printed, derived)
            agreed += np.isfinite(derived)
        return self._agreement(agreed)

    def _disagreement(self, point: Points, printed: float, truth: float) -> Comparison:
        words = f"It disagrees numerically: at {point} it is {printed:.10g}, and the density gives {truth:.10g}."
        return self._verdict("undecided", words)

    def _agreement(self, points: int) -> Comparison:
        if not points:
            return self._verdict("undecided", "No value to compare it with could be computed.")
        return self._verdict("supported", f"It agrees numerically at {points} points.")

    def _by_quadrature(self) -> Comparison:
        formula, at = self.formula, self.derivation.at_by_quadrature
        found = self.sections.checker.measurements(
            lambda point: formula.measure(self._at_fixed(point)), formula.conditions
        )
        found = [measured for measured in ([formula.measure(at)] if at else []) + found if np.isfinite(measured.value)]
        for measured, size in product(found, _SAMPLE_SIZES):
            point = measured.point.having(self.n.value, size) if self.n.value in self.printed.free else measured.point
            printed = precisely(self.printed, point)
            if not measured.agrees(printed / size**self.power, _TOLERANCE):
                return self._disagreement(point, printed, measured.rounded * size**self.power)
        return self._agreement(len(found))

    def _at_fixed(self, point: Points) -> Points:
        """At the user's own thresholds, for which alone the formula is offered."""
        for name, value in self.derivation.fixed.items():
            point = point.having(name, point(value))
        return point


def _unrolled(term: Term, count: int) -> Term:
    """The term with each sum or product over the data written out for x_1 to x_count."""
    if term.ops.isdisjoint(OVER_DATA):
        return term
    if term.op not in OVER_DATA:
        return Term(term.op, tuple(_unrolled(arg, count) for arg in term.args))
    rows = [_unrolled(reindex(term.args[0], term.args[1].value, str(k + 1)), count) for k in range(count)]
    return Term("add" if term.op == "sum" else "mul", tuple(rows))


def _is_open(condition: Relation) -> bool:
    return any(term.free or term.ops & OVER_DATA for term in condition.terms)
