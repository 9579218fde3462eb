"""The parts of a model's theory, each a few checked formulas with a sentence on what they are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations_with_replacement

import sympy as sp

from proofs.kernel.terms import ZERO, variable
from proofs.models.derivation import Derivation
from proofs.models.evidence import Evidence
from proofs.models.formulas import Checker, Formula, Prover
from proofs.models.measures import Measures
from proofs.report.argument import Line
from proofs.report.latex import read_mathematics, to_latex
from proofs.report.latex_text import name_to_latex
from proofs.syntax.symbolic import from_sympy

# A string is a heading within a section.
Item = Line | Formula | str
_SHORT = 40


@dataclass(frozen=True)
class Section:
    title: str
    items: tuple[Item, ...]

    @property
    def formulas(self) -> list[Formula]:
        return [item for item in self.items if isinstance(item, Formula)]

    def is_closed(self, prefix: str = "") -> bool:
        """Whether some formulas' names start so, and all of those have a closed form."""
        found = [formula for formula in self.formulas if formula.name.startswith(prefix)]
        return bool(found) and all(formula.written for formula in found)


def say(text: str) -> Line:
    """A paragraph. What stands between backticks is mathematics in the claim language."""
    pieces = enumerate(text.split("`"))
    return Line(tuple(read_mathematics(piece) if place % 2 else piece for place, piece in pieces))  # type: ignore[misc]


def hat(name: str) -> str:
    return rf"\widehat{{{name_to_latex(name)}}}"


def _entry(matrix: sp.Matrix | None, *places: int) -> sp.Expr | None:
    return None if matrix is None else matrix[places if places[1:] else places[0]]


class Sections:
    """Each is derived and checked when it is first asked for."""

    def __init__(self, derivation: Derivation, prover: Prover) -> None:
        self.derivation, self.names = derivation, list(derivation.model.params)
        self.checker, self.measures = Checker(derivation, prover), Measures(derivation)
        self.evidence = Evidence(derivation)
        self.formula = self.checker.formula
        self.sample_formula = partial(self.formula, has_value=False)
        self.pairs = list(combinations_with_replacement(range(len(self.names)), 2))

    def labels(self, name: str, latex: str, *places: int) -> tuple[str, str]:
        """A name such as information[mu, sigma], and the LaTeX with the parameters in the place of #."""
        names = [self.names[place] for place in places]
        return f"{name}[{', '.join(names)}]", latex.replace("#", r",\,".join(map(name_to_latex, names)))

    def derivative(self, name: str, latex: str, expression: sp.Expr | None, *places: int) -> Formula:
        """The log-likelihood, or its derivative in these parameters."""
        labels = self.labels(name, latex, *places) if places else (name, latex)
        claims = partial(self.evidence.likelihood, expression, *places)
        return self.sample_formula(*labels, expression, self.measures.likelihood(*places), claims)

    @cached_property
    def scores(self) -> list[Formula]:
        score = self.derivation.score
        return [self.derivative("score", r"\ell_{#}", _entry(score, i), i) for i in range(len(self.names))]

    @cached_property
    def likelihood(self) -> Section:
        derivation = self.derivation
        masses = [
            self.formula(
                f"probability[{name}]",
                rf"\Pr(\text{{{name}}})",
                region.probability,
                self.measures.mass(region.span),
                partial(self.evidence.mass, [region]),
            )
            for name, region in derivation.regions.items()
        ]
        formulas = [self.derivative("loglikelihood", r"\ell", derivation.loglikelihood)]
        formulas += self.scores
        for pair in self.pairs:
            formulas.append(self.derivative("hessian", r"\ell_{#}", _entry(derivation.hessian, *pair), *pair))
        items: list[Item] = [*masses, *(formula for formula in formulas if formula.written)]
        if not all(formula.written for formula in masses):
            items += self._one_observation()
        if derivation.quadrature.has_kink:
            items.append(say("The derivatives hold away from the corners of the density."))
        return Section("Log-likelihood, score and Hessian", tuple(items))

    def _one_observation(self) -> Iterator[Item]:
        """What can still be written when a probability of the scheme cannot."""
        derivation = self.derivation
        rows: dict[tuple[int, ...], sp.Expr] = {(): derivation.log_density}
        rows |= {(i,): score for i, score in enumerate(derivation.row_score)}
        rows |= {pair: derivation.row_hessian[pair] for pair in self.pairs}
        yield say("With no closed form for the scheme's part, here is what each exact observation `x` adds.")
        for places, row in rows.items():
            name = ("exact_loglikelihood", "exact_score", "exact_hessian")[len(places)]
            labels = self.labels(name, r"\ell_{#}(x)", *places) if places else (name, r"\ell(x)")
            formula = self.sample_formula(
                *labels, row, self.measures.row(*places), partial(self.evidence.exact_row, row, *places)
            )
            yield from [formula] * bool(formula.written)
        yield say(
            "A censored observation adds the logarithm of its probability. Its score is the mean of the exact score "
            "over its range, and its Hessian the mean of the exact Hessian plus the variance of the exact score. Under "
            "truncation every observation subtracts the same for the range that is seen."
        )

    @cached_property
    def estimates(self) -> Section:
        derivation, solution = self.derivation, self.derivation.solution
        formulas = [
            self.sample_formula(
                f"mle[{symbol}]",
                hat(symbol.name),
                solution.solved[symbol],
                self.measures.on_ideal_data(variable(symbol.name)),
                self.evidence.estimates,
            )
            for symbol in derivation.parameters
            if solution and symbol in solution.solved
        ]
        title = "Maximum likelihood estimator"
        if not (solution and formulas and all(formula.written for formula in formulas)):
            return Section(title, (say("No closed form was found. The MLE sets each score to 0."),))
        if not solution.left:
            return Section(title, (say("The root of the score, where it lies in the parameters' range."), *formulas))
        others = " and ".join(f"`{name}`" for name in self.names if derivation.symbols[name] not in solution.solved)
        for place, left in solution.left.items():
            labels = self.labels("equation", r"\ell^{\mathrm{profile}}_{#}", place)
            claims = partial(self.evidence.profile, place)
            formulas.append(self.sample_formula(*labels, left, self.measures.on_ideal_data(ZERO), claims))
        words = (
            f"No closed form was found for {others}. To find it, set each remaining equation to 0; the rest follows."
        )
        return Section(title, (say(words), *(formula for formula in formulas if formula.written)))

    @cached_property
    def information(self) -> Section:
        entries, finite = self.derivation.information_entries, self.derivation.provisos(2)
        formulas = [
            self.formula(
                *self.labels("information", "I_{#}", *pair),
                entries[pair],
                self.measures.information(*pair),
                partial(self.evidence.information, *pair),
                finite,
            )
            for pair in self.pairs
        ]
        return Section("Fisher information of one observation", (*formulas, *provided(formulas)))

    def _if_information_holds(self, matrix: sp.Matrix | None, *places: int) -> sp.Expr | None:
        return _entry(matrix, *places) if self.information.is_closed() else None

    @cached_property
    def bound(self) -> Section:
        formulas = []
        for i, j in self.pairs:
            first, second = hat(self.names[i]), hat(self.names[j])
            name = self.labels("variance", "", i)[0] if i == j else self.labels("covariance", "", i, j)[0]
            latex = rf"\operatorname{{Var}}({first})" if i == j else rf"\operatorname{{Cov}}({first}, {second})"
            expression = self._if_information_holds(self.derivation.covariance, i, j)
            claims, finite = partial(self.evidence.covariance, j), self.derivation.provisos(2)
            formulas.append(self.formula(name, latex, expression, self.measures.covariance(i, j), claims, finite, True))
        words = (
            "The inverse of the sample's information bounds any unbiased estimator, and is the MLE's in large samples."
        )
        return Section("Cramer-Rao bound", (say(words), *formulas))

    @cached_property
    def bias(self) -> Section:
        derivation, biases, corrected = self.derivation, [], []
        for i, (name, symbol) in enumerate(zip(self.names, derivation.parameters, strict=True)):
            expression = self._if_information_holds(derivation.bias, i)
            measure = self.measures.bias(i)
            claims, finite = partial(self.evidence.bias, i), derivation.provisos(3)
            latex = rf"\operatorname{{bias}}({hat(name)})"
            biases.append(bias := self.formula(f"bias[{name}]", latex, expression, measure, claims, finite, True))
            if bias.written and bias.written.short is not ZERO and bias.written.full.size <= _SHORT:
                less_bias = symbol - derivation.tidy.plain(expression) / derivation.n
                corrected.append(
                    self.sample_formula(
                        f"corrected[{name}]",
                        rf"\widetilde{{{name_to_latex(name)}}}",
                        less_bias,
                        self.measures.corrected(i),
                        partial(self.evidence.corrected, i, less_bias),
                        finite,
                    )
                )
        words = "The corrected estimator is the parameter less its bias, both taken at the MLE."
        return Section("First-order bias (Cox and Snell)", (*biases, *provided(biases), say(words), *corrected))

    def _e_steps(self) -> Iterator[Formula]:
        for (kind, side), means in self.derivation.e_steps.items():
            region, where = (
                self.derivation.unseen[kind, side],
                f"{side} {'censored' if kind == 'censor' else 'truncated'}",
            )
            for statistic, mean in means.items():
                term = from_sympy(statistic)
                yield self.formula(
                    f"mean[{term}, {where}]",
                    rf"\operatorname{{E}}\left[{to_latex(term)} \mid \text{{{where}}}\right]",
                    mean,
                    self.measures.conditional_mean(term, region.span),
                    partial(self.evidence.e_step, statistic, region, mean),
                )

    @cached_property
    def em(self) -> Section:
        derivation, items = self.derivation, list[Item](self._e_steps())
        maps = [
            self.sample_formula(
                f"em_map[{symbol}]",
                f"{{{name_to_latex(symbol.name)}}}^{{+}}",
                image,
                self.measures.on_ideal_data(variable(symbol.name)),
                self.evidence.em_map,
            )
            for symbol, image in (derivation.em_map or {}).items()
        ]
        if maps and all(formula.written for formula in (*items, *maps) if isinstance(formula, Formula)):
            items += maps
            if len(maps) == 1:
                slope, latex = _entry(derivation.em_rate, 0), f"d{maps[0].latex}/d{name_to_latex(self.names[0])}"
                items.append(
                    self.sample_formula("em_slope", latex, slope, self.measures.em_slope, self.evidence.em_slope)
                )
        else:
            step = "E-step" if derivation.m_step else "M-step"
            items.append(say(f"No closed form was found for the {step}, so there is none for the EM map."))
        items.append(say("In large samples each EM step multiplies the error by the missing fraction of information."))
        missing, claims = derivation.missing_fraction, self.evidence.missing_fraction
        finite = derivation.provisos(2)
        items.append(self.formula("em_rate", r"\text{rate}", missing, self.measures.missing_fraction, claims, finite))
        return Section("EM algorithm", tuple(items))

    @cached_property
    def counting(self) -> Section:
        derivation, evidence, measures, name = self.derivation, self.evidence, self.measures, self.names[0]
        latex = f"{hat(name)}_{{\\mathrm{{count}}}}"
        estimator = self.sample_formula(
            "count_estimator",
            latex,
            derivation.count_estimator,
            measures.on_ideal_data(variable(name)),
            evidence.count_estimator,
        )
        variance = self.formula(
            "count_variance",
            rf"\operatorname{{Var}}({latex})",
            derivation.count_variance,
            measures.count_variance,
            evidence.count_variance,
            per_n=True,
        )
        ratio = self.formula(
            "variance_ratio",
            "R",
            derivation.variance_ratio,
            measures.variance_ratio,
            evidence.variance_ratio,
            derivation.provisos(2),
        )
        words = (
            "It equates the chance and the share of censoring. The ratio is the MLE's variance over this estimator's."
        )
        formulas = [estimator] * bool(estimator.written) + [variance, ratio]
        return Section("The estimator that uses only the counts", (say(words), *formulas))


def provided(formulas: Sequence[Formula]) -> list[Line]:
    conditions = next((formula.conditions for formula in formulas if formula.written), ())
    lines = []
    for sign, words in ((">", "The integrals behind this converge where"), ("!=", "The closed form needs")):
        if listed := " and ".join(f"`{chain}`" for chain in conditions if chain.operators == (sign,)):
            lines.append(say(f"{words} {listed}."))
    return lines
