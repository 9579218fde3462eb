"""The theorems of the censored-normal paper, put to the prover for any model. The answer may be no."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import sympy as sp

from proofs.derivation.result import Result
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import ONE, ZERO, Term, apply, product, substitute, total, variable
from proofs.models.algebra import derivative
from proofs.models.evidence import diff
from proofs.models.formulas import Formula
from proofs.models.intervals import Interval
from proofs.models.observation import attempt, needed
from proofs.models.sections import Sections
from proofs.models.substitutions import image, interval_between
from proofs.syntax.symbolic import from_sympy

_MOST_PARAMETERS = 3


@dataclass(frozen=True)
class Answer:
    """`holds` is None if the question stays open. `results` are the claims that settle it, or the one that did not.

    The verdict is `proved` or `refuted` only if the formulas in those claims are themselves proved from the density.
    """

    key: str
    question: str
    holds: bool | None
    verdict: str
    results: tuple[Result, ...] = ()
    note: str = ""


class Theorems:
    def __init__(self, sections: Sections) -> None:
        self.sections, self.derivation, self.evidence = sections, sections.derivation, sections.evidence
        self.prover, self.names = sections.checker.prover, sections.names

    def answers(self) -> Iterator[Answer]:
        derivation = self.derivation
        yield self.concave
        yield self.unique()
        if len(self.names) == 1 and derivation.thresholds:
            yield from (self.em_monotone(), self.em_contraction())
            if derivation.censored:
                yield from (self.less_efficient(), self.ratio_monotone())

    def _answer(self, key: str, results: Sequence[Result], formulas: Iterable[Formula] = (), note: str = "") -> Answer:
        """Yes if every claim is proved, and no if the last is refuted at a point where it has a meaning."""
        last = results[-1]
        if all(result.verdict == "proved" for result in results):
            holds = True
        elif last.verdict == "refuted" and not last.undefined:
            holds, results = False, [last]
        else:
            return self._open(key, "the prover did not decide it", (last,))
        if all(formula.basis == "proved" for formula in formulas):
            return Answer(key, _QUESTIONS[key], holds, last.verdict, tuple(results), note)
        caveat = f"The claim is {last.verdict}, but its formula is only confirmed by quadrature."
        return Answer(key, _QUESTIONS[key], holds, "supported", tuple(results), f"{note} {caveat}".strip())

    @staticmethod
    def _open(key: str, reason: str, results: tuple[Result, ...] = ()) -> Answer:
        return Answer(key, _QUESTIONS[key], None, "undecided", results, f"{reason[0].upper()}{reason[1:]}.")

    def _formulas(self, prefix: str) -> list[Formula]:
        sections = self.sections
        section = {"em": "em", "va": "counting"}.get(prefix[:2], "likelihood")
        return [formula for formula in getattr(sections, section).formulas if formula.name.startswith(prefix)]

    def _rows(self) -> Iterator[tuple[Term, tuple[Relation, ...]]]:
        """The log-likelihood of each kind of observation, with what holds of it. Every sample is a sum of these."""
        derivation, evidence = self.derivation, self.evidence
        for value in derivation.few_values:
            yield substitute(evidence.row(), {"x": from_sympy(value)}), ()
        if not derivation.few_values:
            yield evidence.row(), evidence.data_conditions("x")
        yield from ((evidence.row(region), ()) for region in derivation.censored.values())

    def _minors(self, operator: str) -> Iterator[Claim]:
        """Sylvester's test for each row: the leading minors for a strict inequality, and all of them for a weak one."""
        size = len(self.names)
        chosen = [subset for count in range(1, size + 1) for subset in combinations(self.names, count)]
        for subset in chosen if operator == "<=" else [tuple(self.names[:count]) for count in range(1, size + 1)]:
            for row, conditions in self._rows():
                minor = _determinant([[diff(row, first, second) for second in subset] for first in subset])
                sign = operator if len(subset) % 2 else operator.replace("<", ">")
                yield self.evidence.claim(relation(minor, sign, ZERO), conditions)

    def _until_refuted(self, claims: Iterable[Claim]) -> list[Result]:
        """The results, ending at a refutation if there is one, and otherwise with any undecided one last."""
        results = []
        for claim in claims:
            results.append(result := self.prover(claim))
            if result.verdict == "refuted" and not result.undefined:
                return results
        return sorted(results, key=lambda result: result.verdict != "proved")

    @cached_property
    def concave(self) -> Answer:
        derivation, probabilities = self.derivation, self._formulas("probability")
        if not all(formula.written for formula in probabilities):
            return self._open("concave", "a probability in the likelihood has no closed form")
        if derivation.quadrature.has_kink:
            return self._open("concave", "the log-likelihood has corners, where it has no second derivative")
        if len(self.names) > _MOST_PARAMETERS:
            return self._open("concave", f"it is attempted for up to {_MOST_PARAMETERS} parameters")
        results = self._until_refuted(self._minors("<="))
        datum = (results[-1].counterexample or {}).get("x")
        if datum and derivation.model.discrete and list(derivation.sufficient.values()) != [derivation.x]:
            value = parse_term(datum).rational
            if value is None or value.q != 1:
                return self._open("concave", "it fails only at an x that is not a whole number", (results[-1],))
        return self._answer("concave", results, probabilities)

    @cached_property
    def _per_observation(self) -> tuple[dict[sp.Symbol, sp.Expr], list[Relation], bool]:
        """Shares and means for the counts and sums, their ranges, and whether every point in those is some sample."""
        derivation, sums = self.derivation, self.derivation.sums
        change, conditions, is_exact = {sums.n: sp.S.One}, [], len(derivation.sufficient) == 1
        counts = sums.counts
        for count in counts:
            change[count] = sp.Symbol(derivation.fresh("q", "q_0"), positive=True)
            conditions.append(Relation((ZERO, from_sympy(change[count]), ONE), ("<", "<")))
        if counts[1:]:
            conditions.append(relation(from_sympy(sum(change[count] for count in counts)), "<", ONE))
        for symbol, statistic in derivation.sufficient.items():
            mean = sp.Symbol(derivation.fresh("m"), real=True)
            change[symbol] = change[sums.exact] * mean
            span = attempt(self._range_of, statistic)
            is_exact &= span is not None
            conditions += (span or Interval(ZERO if statistic.is_nonnegative else None)).conditions(mean.name)
        return change, conditions, is_exact

    def _range_of(self, statistic: sp.Expr) -> Interval | None:
        """The values that the mean of a statistic can take: between its values at the ends, if it is monotone."""
        derivation = self.derivation
        lower, upper = derivation.exact_span
        ends = (lower + 1 * derivation.model.discrete, upper)
        direction = derivation.substitutions.within(ends).sign(derivative(statistic, derivation.x))
        if not direction:
            is_unbounded_square = statistic.is_nonnegative and ends == (-sp.oo, sp.oo) and statistic.is_Pow
            return Interval(ZERO) if is_unbounded_square and statistic.exp.is_positive else None
        values = [image(statistic, derivation.x, end, derivation.algebra) for end in ends]
        return interval_between(values, derivation.algebra)

    def _scaled(self, expression: sp.Expr) -> Term:
        """A formula for the sample, in the share q that is exact and the mean m of its statistic."""
        derivation = self.derivation
        return from_sympy(derivation.sums.hidden(expression).xreplace(self._per_observation[0]))

    def _legend(self) -> str:
        change, derivation = self._per_observation[0], self.derivation
        words = [f"{change[derivation.n1]} is the share not censored"] if derivation.censored else []
        whose = "exact observations" if derivation.censored else "sample"
        for symbol, statistic in derivation.sufficient.items():
            words.append(
                f"{change[symbol] / change[derivation.n1]} is the mean of {from_sympy(statistic)} over the {whose}"
            )
        return f"Here {' and '.join(words)}."

    def _theorem(self, name: str, function: Term, *extra: Term) -> Result:
        (parameter,) = self.names
        given = [c for c in self._conditions() if all(parameter not in term.free for term in c.terms)]
        arguments = (function, variable(parameter), *extra, *self.derivation.model.params[parameter].ends)
        return self.prover(Claim((), tuple(given), theorem=name, arguments=arguments))

    def _conditions(self) -> list[Relation]:
        return [
            chain.map(self.derivation.unnamed) for chain in (*self.derivation.conditions, *self._per_observation[1])
        ]

    def _about_samples(self, key: str, result: Result, formulas: Iterable[Formula], note: str = "") -> Answer:
        if result.verdict == "refuted" and not self._per_observation[2]:
            return self._open(key, "it fails at values of the sums that no sample may have", (result,))
        return self._answer(key, [result], formulas, f"{self._legend()} {note}".strip())

    def unique(self) -> Answer:
        derivation, answer = self.derivation, None
        scores = self._formulas("score")
        if len(self.names) == 1 and derivation.sufficient and scores:
            answer = self._about_samples("unique", self._unique_maximum(), self._formulas("probability") + scores)
            if answer.holds is not None:
                return answer
        if self.concave.holds:
            strict = self._until_refuted(self._minors("<"))
            if all(result.verdict == "proved" for result in strict):
                note = "The log-likelihood is strictly concave, so there is at most one maximum."
                return self._answer("at_most_one", strict, self._formulas("probability"), note)
        return answer or self._open("unique", "neither strict concavity nor one sufficient statistic is at hand")

    def _unique_maximum(self) -> Result:
        derivation = self.derivation
        parts = derivation.sums.as_written(derivation.log_density)
        separated = derivation.rows.separated(derivation.log_density, derivation.x)
        for layout in (parts, separated):
            varying = {part: scale for part, scale in layout.items() if (part * scale).has(*derivation.parameters)}
            if varying.keys() <= {1, *derivation.sufficient.values()}:
                break
        loglikelihood = derivation.sample_total(derivation.sums.total(varying), lambda region: region.log_probability)
        return self._theorem("unique_maximum", derivation.unnamed(self._scaled(loglikelihood)))

    def _em_map(self) -> Term | None:
        derivation = self.derivation
        has_map = derivation.em_map and self._formulas("em_map")
        return derivation.unnamed(self._scaled(*needed(derivation.em_map).values())) if has_map else None

    def em_monotone(self) -> Answer:
        if not (step := self._em_map()):
            return self._open("em_monotone", "the EM map has no closed form")
        return self._about_samples("em_monotone", self._theorem("monotone_iteration", step), self._formulas("em_map"))

    def em_contraction(self) -> Answer:
        if not (step := self._em_map()):
            return self._open("em_contraction", "the EM map has no closed form")
        formulas, derivation = self._formulas("em_map"), self.derivation
        slope = relation(apply("abs", diff(step, self.names[0])), "<", ONE)
        gentle = self.prover(Claim((slope,), tuple(self._conditions())))
        if gentle.verdict == "refuted":
            return self._about_samples("em_contraction", gentle, formulas)
        censored = self._scaled(derivation.n - derivation.n1)
        for constant in (censored, apply("sqrt", censored)) if derivation.censored else ():
            if (result := self._theorem("contraction", step, constant)).verdict == "proved":
                return self._about_samples("em_contraction", result, formulas, f"The constant is {constant}.")
        reason = "the slope is below 1, but no one constant was found" if gentle.verdict == "proved" else None
        return self._open("em_contraction", reason or "the prover did not decide it", (gentle,))

    @cached_property
    def _ratio(self) -> tuple[Term, str | None, tuple[Relation, ...]] | None:
        """The variance ratio, the variable that moves with the threshold if there is one such, and the conditions."""
        derivation, (formula,) = self.derivation, self._formulas("variance_ratio")
        if not formula.written:
            return None
        standard = derivation.tidy.standardised
        ratio = derivation.tidy.expanded(formula.written.short, keep=[entry.symbol.name for entry in standard])
        if len(standard) == 1 and ratio.free == {standard[0].symbol.name} and (span := standard[0].span):
            return ratio, standard[0].symbol.name, span.conditions(standard[0].symbol.name)
        ends = list(derivation.model.scheme.values())
        moving = ends[0].value if len(ends) == 1 and ends[0].op == "var" else None
        return formula.written.flat, moving, (*derivation.conditions, *formula.conditions)

    def less_efficient(self) -> Answer:
        if not self._ratio:
            return self._open("less_efficient", "the variance ratio has no closed form")
        ratio, _, conditions = self._ratio
        result = self.prover(Claim((relation(ratio, "<", ONE),), conditions))
        return self._answer("less_efficient", [result], self._formulas("variance_ratio"))

    def ratio_monotone(self) -> Answer:
        if not self._ratio:
            return self._open("ratio_monotone", "the variance ratio has no closed form")
        ratio, moving, conditions = self._ratio
        if not moving or self.derivation.model.discrete:
            return self._open("ratio_monotone", "it is attempted for one continuous threshold")
        slope, algebra = diff(ratio, moving), self.derivation.algebra
        rises = algebra.sign(derivative(self.derivation.sympy(ratio), self.derivation.symbols[moving])) > 0
        first, second = (
            Claim((relation(slope, sign, ZERO),), conditions) for sign in ("<", ">")[:: -1 if rises else 1]
        )
        formulas, result = self._formulas("variance_ratio"), self.prover(first)
        if result.verdict != "refuted":
            note = f"It {'rises' if rises else 'falls'} as {moving} grows."
            return self._answer("ratio_monotone", [result], formulas, note)
        other = self._answer("ratio_monotone", [self.prover(second)], formulas)
        if other.holds is False and result.undefined:
            return self._open("ratio_monotone", "the prover did not decide it", (result,))
        return other if other.holds is not False else replace(other, results=(result, *other.results))


_QUESTIONS = {
    "concave": "Is the log-likelihood concave, for every sample?",
    "unique": "Does the log-likelihood have exactly one maximum?",
    "at_most_one": "Is the MLE unique, where it exists?",
    "em_monotone": "Does EM converge monotonically, from every start?",
    "em_contraction": "Is the EM map a contraction?",
    "less_efficient": "Is the estimator that uses only the counts always less efficient than the MLE?",
    "ratio_monotone": "Is the variance ratio strictly monotone in the threshold?",
}


def _determinant(rows: list[list[Term]]) -> Term:
    if not rows:
        return ONE
    terms = [
        product([entry, _determinant([row[:k] + row[k + 1 :] for row in rows[1:]])]) for k, entry in enumerate(rows[0])
    ]
    return total(-term if k % 2 else term for k, term in enumerate(terms))
