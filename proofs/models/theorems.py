"""The theorems of the censored-normal paper, put to the prover for any model. The answer may be no."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import sympy as sp

from proofs.derivation.result import Result
from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import ONE, ZERO, Term, apply, substitute, total, variable
from proofs.models.algebra import derivative
from proofs.models.evidence import determinant, diff
from proofs.models.formulas import Claims
from proofs.models.means import Means, mentions
from proofs.models.observation import needed
from proofs.models.points import Points
from proofs.models.ratios import NoClosedForm
from proofs.models.sections import Sections
from proofs.models.setting import substituted
from proofs.syntax.symbolic import from_sympy

# The log-likelihood of one kind of observation, with what holds of it.
Row = tuple[Term, tuple[Relation, ...]]
_MOST_PARAMETERS = 3
_QUESTIONS = {
    "concave": "Is the log-likelihood concave, for every sample?",
    "unique": "Does the log-likelihood have exactly one maximum?",
    "at_most_one": "Is the MLE unique, where it exists?",
    "em_monotone": "Does EM converge monotonically, from every start?",
    "em_contraction": "Is the EM map a contraction?",
    "less_efficient": "Is the estimator that uses only the counts always less efficient than the MLE?",
    "ratio_monotone": "Is the variance ratio strictly monotone in the threshold?",
}


@dataclass(frozen=True)
class Answer:
    """`holds` is None if the question stays open. `results` are the claims that settle it, or the one that did not.

    The verdict is `proved` or `refuted` only if the formulas in those claims are themselves proved from the density.
    `legend` explains their variables. In it and in `note`, mathematics stands between backticks.
    """

    key: str
    holds: bool | None
    verdict: str
    results: tuple[Result, ...] = ()
    note: str = ""
    legend: str = ""

    @property
    def question(self) -> str:
        return _QUESTIONS[self.key]


def _open(key: str, reason: str, *results: Result) -> Answer:
    return Answer(key, None, "undecided", results, reason)


def _is_false(result: Result) -> bool:
    """Refuted at a point where the claim has a meaning."""
    return result.verdict == "refuted" and not result.undefined


def _is_steeper(function: Term, name: str, bound: Term, sweep: Points) -> bool:
    with np.errstate(invalid="ignore"):
        return bool(
            (np.abs(np.diff(sweep(function)) / np.diff(sweep.columns[name])) > 1.001 * sweep.value(bound)).any()
        )


def _rootless(condition: Relation) -> Relation:
    """u > 0 for sqrt(u) > 0."""
    left = condition.terms[0]
    return (
        relation(left.args[0], ">", ZERO) if left.op == "sqrt" and condition == relation(left, ">", ZERO) else condition
    )


class Theorems:
    def __init__(self, sections: Sections) -> None:
        self.sections, self.derivation, self.evidence = sections, sections.derivation, sections.evidence
        self.prover, self.names = sections.checker.prover, sections.names

    def answers(self) -> Iterator[Answer]:
        questions = {"concave": lambda: self.concave, "unique": self.unique}
        if len(self.names) == 1 and self.derivation.thresholds:
            questions |= {"em_monotone": self.em_monotone, "em_contraction": self.em_contraction}
            if self.derivation.censored:
                questions |= {"less_efficient": self.less_efficient, "ratio_monotone": self.ratio_monotone}
        for key, ask in questions.items():
            try:
                yield ask()
            except NoClosedForm:
                yield _open(key, "It could not be put to the prover as a claim on one interval.")

    @cached_property
    def means(self) -> Means:
        return Means(self.evidence)

    def _answer(self, key: str, results: Sequence[Result], links: Claims, note: str = "", holds: bool = True) -> Answer:
        """The answer is `holds` if every claim is proved, and no if the last is false.

        The `links` lead from the density to the formulas in those claims.
        """
        last = results[-1]
        if _is_false(last):
            values = last.counterexample or {}
            counts = [parse_term(values[name]).rational for name in self._counting & values.keys()]
            if any(count is None or count.q != 1 for count in counts):
                return _open(key, "It was refuted only where a count is not a whole number.", last)
            holds, results = False, [last]
        elif any(result.verdict not in ("proved", "supported") for result in results):
            return _open(key, "The prover did not decide it.", last)
        if any(result.verdict == "supported" for result in results):
            return Answer(key, holds, "supported", tuple(results), note)
        if self.prover.all_of(links) is not None:
            return Answer(key, holds, "proved" if holds else "refuted", tuple(results), note)
        caveat = "The formulas in this are confirmed by quadrature, but not proved."
        return Answer(key, holds, "supported", tuple(results), f"{note} {caveat}".strip())

    @cached_property
    def _counting(self) -> frozenset[str]:
        """The names that must be whole numbers. An x in which the score is linear may be a sample's mean."""
        derivation = self.derivation
        is_mean = not derivation.model.discrete or list(derivation.sufficient.values()) == [derivation.x]
        return derivation.whole_numbers | (frozenset() if is_mean else {"x"})

    @cached_property
    def _rows(self) -> list[Row]:
        """Every sample's log-likelihood is a sum of these."""
        derivation, evidence = self.derivation, self.evidence
        exact: list[Row] = [(substitute(evidence.row(), {"x": from_sympy(x)}), ()) for x in derivation.few_values]
        censored = [(evidence.row(region), ()) for region in derivation.censored.values()]
        return [*(exact or [(evidence.row(), evidence.data_conditions("x"))]), *censored]

    def _minors(self, operator: str, rows: Sequence[Row]) -> Iterator[Claim]:
        """Sylvester's test for each row: the leading minors for a strict inequality, and all of them for a weak one."""
        for count in range(1, len(self.names) + 1):
            for subset in combinations(self.names if operator == "<=" else self.names[:count], count):
                for row, conditions in rows:
                    minor = determinant([[diff(row, first, second) for second in subset] for first in subset])
                    sign = operator if count % 2 else operator.replace("<", ">")
                    yield self.evidence.claim(relation(minor, sign, ZERO), conditions).map(self.derivation.unnamed)

    def _until_false(self, claims: Iterable[Claim]) -> list[Result]:
        """The results, ending at a refutation if there is one, and otherwise with any undecided one last."""
        results = []
        for claim in claims:
            results.append(result := self.prover(claim))
            if _is_false(result):
                return results
        return sorted(results, key=lambda result: result.verdict not in ("proved", "supported"))

    def _has_flat_edges(self) -> bool:
        """Whether linear inequalities bound the parameters. The Hessian settles concavity only on a convex range."""
        derivation = self.derivation
        links = [link for chain in derivation.conditions for link in chain.links]
        slopes = [(sign, derivation.gradient(derivation.sympy(left - right))) for left, sign, right in links]
        return not any(slope.has(*derivation.parameters) or (sign == "!=" and any(slope)) for sign, slope in slopes)

    @cached_property
    def concave(self) -> Answer:
        if self.derivation.regions and not self.sections.likelihood.is_closed("probability"):
            return _open("concave", "A probability in the likelihood has no closed form.")
        if self.derivation.quadrature.has_kink:
            return _open("concave", "The log-likelihood has corners, where it has no second derivative.")
        if len(self.names) > _MOST_PARAMETERS:
            return _open("concave", f"It is attempted for up to {_MOST_PARAMETERS} parameters.")
        if not self._has_flat_edges():
            return _open("concave", "The parameters' range has curved edges or gaps, so it may not be convex.")
        note = "A sample may hold any mix of observations, so the Hessian of each kind is tested alone."
        return self._answer("concave", self._until_false(self._minors("<=", self._rows)), self.evidence.scheme, note)

    def _theorem(
        self, name: str, parameter: str, function: Term, conditions: Iterable[Relation], *more: Term
    ) -> Result:
        unused = {parameter, *[str(self.means.threshold)] * bool(self.means.threshold)}
        given = tuple(dict.fromkeys(chain for chain in conditions if not any(mentions(chain, name) for name in unused)))
        arguments = (function, variable(parameter), *more, *self.means.interval(parameter).ends)
        return self.prover(Claim((), given, theorem=name, arguments=arguments))

    def _in_means(self, key: str, results: list[Result], links: Claims, note: str = "", holds: bool = True) -> Answer:
        if results[-1].verdict == "refuted" and not self.means.is_attained:
            return _open(key, "It fails at values of the sums that no sample may have.", results[-1])
        answer = self._answer(key, results, lambda: [*links(), *self.means.links], note, holds)
        return answer if answer.holds is None else replace(answer, legend=self.means.legend())

    def _without_root(self, key: str, function: Term, stated: Term, links: Claims, words: str) -> Answer | None:
        """No, if for some sample the function of the one parameter is proved never to be 0."""
        found = self.means.is_attained and not self._counting and self.means.never_zero(function, stated, self.names[0])
        if found and (result := self.prover(found[0])).verdict == "proved":
            return self._in_means(key, [result], links, f"So at {found[1]} {words}.", holds=False)
        return None

    def unique(self) -> Answer:
        answer = None
        if self.derivation.sufficient and self.sections.likelihood.is_closed("score"):
            with suppress(NoClosedForm):
                answer = self._unique_by_profile() if self.names[1:] else self._unique_in_one()
        if answer and answer.holds is not None:
            return answer
        for rows, samples in self._strict_cases() if self.concave.holds else ():
            strict = self._until_false(self._minors("<", rows))
            if all(result.verdict == "proved" for result in strict):
                note = f"For {samples} the log-likelihood is strictly concave, so there is at most one maximum."
                return self._answer("at_most_one", strict, self._concavity, note)
        return answer or _open("unique", "Neither strict concavity nor a closed-form maximum was established.")

    def _concavity(self) -> Iterator[Claim]:
        yield from self.evidence.scheme()
        yield from self._minors("<=", self._rows)

    def _strict_cases(self) -> Iterator[tuple[list[Row], str]]:
        """Where every kind of observation is concave, a sample is strictly so if some part of it is."""
        yield self._rows, "every sample"
        if self.derivation.few_values:
            yield [(total(row for row, _ in self._rows), ())], "a sample with each kind of observation in it"
        elif self.derivation.censored:
            yield self._rows[:1], "a sample with an exact observation in it"

    def _unique_in_one(self) -> Answer:
        means, (name,) = self.means, self.names
        function, links = means.of(means.loglikelihood()), means.loglikelihood_claims
        slope = from_sympy(derivative(self.derivation.sympy(function), self.derivation.parameters[0]))
        if answer := self._without_root("unique", slope, diff(function, name), links, "there is no maximum"):
            return answer
        return self._in_means("unique", [self._theorem("unique_maximum", name, function, means.conditions)], links)

    def _unique_by_profile(self) -> Answer:
        """Each parameter in turn has one maximum, at its root, which is put in before the next one's turn."""
        derivation, means, results = self.derivation, self.means, []
        estimates = {symbol.name: means.of(value) for symbol, value in needed(derivation.mle).items()}
        conditions = [*means.conditions, *(_rootless(substituted(chain, estimates)) for chain in means.conditions)]
        function = means.of(means.loglikelihood())
        for symbol, root in needed(derivation.solution).steps.items():
            name, at = symbol.name, {symbol.name: means.of(root)}
            results.append(self._theorem("unique_maximum", name, function, conditions))
            conditions = [chain for chain in conditions if not mentions(chain, name)]
            stationary = substituted(relation(diff(function, name), "=", ZERO), at)
            inside = [substituted(chain, at) for chain in means.interval(name).interior().conditions(name)]
            for chain in (stationary, *inside):
                if results[-1].verdict == "proved":
                    results.append(self.prover(Claim((chain,), tuple(dict.fromkeys(conditions)))))
            if results[-1].verdict != "proved":
                return _open("unique", "The prover did not decide it.", results[-1])
            function = substitute(function, at)
        note = "This holds for every sample whose closed-form MLE lies in the parameters' range."
        answer = self._in_means("unique", results, means.loglikelihood_claims, note)
        return replace(answer, results=tuple(result for result in results if result.parsed.theorem))

    @cached_property
    def _em_map(self) -> sp.Expr | None:
        return next(iter(needed(self.derivation.em_map).values())) if self.sections.em.is_closed("em_map") else None

    def em_monotone(self) -> Answer:
        if self._em_map is None:
            return _open("em_monotone", "The EM map has no closed form.")
        means, links, (parameter,) = self.means, self.evidence.em_map, self.derivation.parameters
        step = means.of(self._em_map)
        move = step - variable(parameter.name)
        if answer := self._without_root("em_monotone", move, move, links, "EM has no fixed point"):
            return answer
        result = self._theorem("monotone_iteration", parameter.name, step, means.conditions)
        return self._in_means("em_monotone", [result], links)

    def em_contraction(self) -> Answer:
        """The constants tried are the share censored, as in the paper, and its square root."""
        if self._em_map is None:
            return _open("em_contraction", "The EM map has no closed form.")
        derivation, means, links, (name,) = self.derivation, self.means, self.evidence.em_map, self.names
        step = means.of(self._em_map)
        censored, sweeps = means.of(derivation.n - derivation.n1), list(means.sweeps(name))
        for constant in (censored, apply("sqrt", censored)) if derivation.censored else ():
            if not any(_is_steeper(step, name, constant, sweep) for sweep in sweeps):
                result = self._theorem("contraction", name, step, means.conditions, constant)
                if result.verdict == "proved":
                    return self._in_means("em_contraction", [result], links)
        gentle = self.prover(Claim((relation(apply("abs", diff(step, name)), "<", ONE),), tuple(means.conditions)))
        if gentle.verdict in ("proved", "supported"):
            words = f"That its slope is below 1 is {gentle.verdict}, but no one constant below 1 was proved."
            return _open("em_contraction", words, gentle)
        return self._in_means("em_contraction", [gentle], links)

    @cached_property
    def _ratio(self) -> tuple[Term, str | None, tuple[Relation, ...], Claims] | None:
        """The variance ratio, the one variable that moves with the threshold, the conditions, and the links."""
        derivation, evidence, tidy = self.derivation, self.evidence, self.derivation.tidy
        if not self.sections.counting.is_closed("variance_ratio"):
            return None
        written = tidy(derivation.variance_ratio)
        if len(tidy.standardised) == 1 and (span := tidy.standardised[0].span):
            w = tidy.standardised[0].symbol.name
            ratio = tidy.expanded(written.short, keep=[w])
            if ratio.free != {w}:  # a scale may be left that cancels
                ratio = from_sympy(tidy.in_standard_units(derivation.sympy(ratio)))
            same = evidence.equal(tidy.expanded(ratio), written.flat, evidence.invertible(2))
            if ratio.free == {w}:
                return ratio, w, span.conditions(w), lambda: [*evidence.variance_ratio(), same]
        ends = list(derivation.model.scheme.values())
        moving = ends[0].value if len(ends) == 1 and ends[0].op == "var" else None
        return written.flat, moving, (*derivation.conditions, *derivation.provisos(2)), evidence.variance_ratio

    def less_efficient(self) -> Answer:
        if not self._ratio:
            return _open("less_efficient", "The variance ratio has no closed form.")
        ratio, _, conditions, links = self._ratio
        claim = Claim((relation(ratio, "<", ONE),), conditions).map(self.derivation.unnamed)
        return self._answer("less_efficient", [self.prover(claim)], links)

    def ratio_monotone(self) -> Answer:
        if not self._ratio:
            return _open("ratio_monotone", "The variance ratio has no closed form.")
        derivation, (ratio, moving, conditions, links) = self.derivation, self._ratio
        if not moving or derivation.model.discrete:
            return _open("ratio_monotone", "It is attempted for one continuous threshold.")
        rises = derivation.algebra.sign(derivative(derivation.sympy(ratio), derivation.symbols[moving])) > 0
        refuted: list[Result] = []
        for sign, verb in (("<", "falls"), (">", "rises"))[:: -1 if rises else 1]:
            result = self.prover(Claim((relation(diff(ratio, moving), sign, ZERO),), conditions))
            if not _is_false(result):
                return self._answer("ratio_monotone", [result], links, f"It {verb} as `{moving}` grows.")
            refuted.append(result)
        # A slope of 0 at one point refutes both strict claims, yet leaves a function strictly monotone.
        weak = [self.prover(Claim((relation(diff(ratio, moving), sign, ZERO),), conditions)) for sign in ("<=", ">=")]
        if not all(map(_is_false, weak)):
            return _open("ratio_monotone", "The prover did not decide it.", *refuted)
        return replace(self._answer("ratio_monotone", weak, links), results=tuple(weak))
