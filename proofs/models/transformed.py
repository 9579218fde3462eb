"""Functions of the parameters by the delta method, and equality constraints by Lagrange's multipliers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np
import sympy as sp

from proofs.kernel.claims import Claim, relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import BINDERS, ZERO, Term, substitute, total
from proofs.models.derivation import Derivation
from proofs.models.evidence import diff
from proofs.models.formulas import Formula, Measured, precisely
from proofs.models.observation import attempt, needed
from proofs.models.points import Points
from proofs.models.ratios import NoClosedForm
from proofs.models.sections import Section, Sections, provided, say
from proofs.report.latex import to_latex
from proofs.report.latex_text import name_to_latex
from proofs.syntax.symbolic import from_sympy


class Delta:
    """The MLE of a function of the parameters, with its variance and first-order bias."""

    def __init__(self, sections: Sections, function: Term) -> None:
        self.sections, self.derivation, self.evidence = sections, sections.derivation, sections.evidence
        self.label, self.function = function, substitute(function, self.derivation.eliminated)
        model = self.derivation.model
        if unknown := sorted(self.function.free - model.names.keys()):
            raise InputError(f"delta: {unknown[0]} is neither a parameter nor a known constant")
        if self.function.free.isdisjoint(model.params) or function.ops & BINDERS:
            raise InputError(f"delta: expected a closed formula in the parameters, not {function}")
        self.expression = self.derivation.sympy(self.function)
        corners = self.expression.atoms(sp.Abs)
        self.smooth = [relation(from_sympy(corner.args[0]), "!=", ZERO) for corner in sp.ordered(corners)]

    def section(self) -> Section:
        sections, latex = self.sections, rf"\widehat{{{to_latex(self.label)}}}"
        variance = attempt(self._variance) if sections.bound.is_closed() else None
        bias = attempt(self._bias) if sections.bias.is_closed() else None
        formulas = [
            sections.formula(
                f"variance[{self.label}]",
                rf"\operatorname{{Var}}\left({latex}\right)",
                variance,
                self._spread,
                partial(self._of_variance, variance),
                [*self.derivation.provisos(2), *self.smooth],
                per_n=True,
            ),
            sections.formula(
                f"bias[{self.label}]",
                rf"\operatorname{{bias}}\left({latex}\right)",
                bias,
                self._shift,
                partial(self._of_bias, bias),
                [*self.derivation.provisos(3), *self.smooth],
                per_n=True,
            ),
        ]
        if self.derivation.mle and sections.estimates.is_closed():
            estimate = self.expression.xreplace(self.derivation.mle)
            measure, claims = sections.measures.on_ideal_data(self.function), partial(self._of_estimate, estimate)
            formula = sections.sample_formula(f"mle[{self.label}]", latex, estimate, measure, claims)
            formulas[:0] = [formula] * bool(formula.written)
        title = f"The estimator of {self.label}, by invariance and the delta method"
        return Section(title, (*formulas, *provided(formulas[-1:])))

    def _variance(self) -> sp.Expr:
        derivation, slope = self.derivation, self.derivation.gradient(self.expression)
        if "covariance" in derivation.layers.named:
            return derivation.tidy.keep(sum((slope * slope.T).multiply_elementwise(derivation.layers.inverse)))
        return slope.dot(needed(derivation.covariance) * slope)

    def _bias(self) -> sp.Expr:
        derivation, layers, slope = self.derivation, self.derivation.layers, self.derivation.gradient(self.expression)
        curvature = derivation.jacobian(slope)
        if "bias" in layers.named:
            return derivation.tidy.keep(slope.dot(layers.biases) + (curvature * layers.inverse).trace() / 2)
        return slope.dot(needed(derivation.bias)) + (curvature * derivation.covariance).trace() / 2

    def _derivatives(self, point: Points, order: int) -> np.ndarray:
        names = self.sections.names
        values = [precisely(diff(self.function, *chosen), point) for chosen in product(names, repeat=order)]
        return np.reshape(values, [len(names)] * order)

    def _spread(self, point: Points) -> Measured:
        slope = self._derivatives(point, 1)
        return Measured(slope @ self.sections.measures.covariance_at(point) @ slope, 0, point)

    def _shift(self, point: Points) -> Measured:
        measures = self.sections.measures
        curving = np.sum(self._derivatives(point, 2) * measures.covariance_at(point)) / 2
        value = self._derivatives(point, 1) @ measures.bias_at(point) + curving
        return Measured(value, np.sqrt(self._spread(point).value), point)

    def _with_covariance(self, weight: Callable[[str, str], Term]) -> Term:
        names, covariance = list(enumerate(self.sections.names)), needed(self.derivation.covariance)
        return total(weight(a, b) * self.evidence.flat(covariance[i, j]) for (i, a), (j, b) in product(names, repeat=2))

    def _of_variance(self, formula: sp.Expr) -> Iterator[Claim]:
        for column in range(len(self.sections.names)):
            yield from self.evidence.covariance(column)
        variance = self._with_covariance(lambda a, b: diff(self.function, a) * diff(self.function, b))
        yield self.evidence.equal(variance, self.evidence.flat(formula), [*self.evidence.invertible(2), *self.smooth])

    def _of_bias(self, formula: sp.Expr) -> Iterator[Claim]:
        evidence, terms = self.evidence, [self._with_covariance(partial(diff, self.function)) / 2]
        for place, name in enumerate(self.sections.names):
            yield from evidence.bias(place)
            terms.append(diff(self.function, name) * evidence.flat(needed(self.derivation.bias)[place]))
        yield evidence.equal(total(terms), evidence.flat(formula), [*evidence.invertible(3), *self.smooth])

    def _of_estimate(self, formula: sp.Expr) -> Iterator[Claim]:
        yield from self.evidence.estimates()
        yield from self.evidence.roots([self.function - self.evidence.flat(formula)], needed(self.derivation.mle))


class Multipliers:
    """Lagrange's equations for the stated parameters, and the multipliers at the MLE."""

    def __init__(self, sections: Sections) -> None:
        self.sections, self.derivation = sections, sections.derivation
        stated = self.derivation.stated
        self.free = Sections(Derivation(stated.replace(constraints=None, at=None)), sections.checker.prover)
        self.names = [self.derivation.fresh("nu", "kappa", "rho") for _ in stated.constraints]
        self.gaps = [left - right for left, right in (constraint.terms for constraint in stated.constraints)]
        free = self.free.derivation
        self.slopes = free.jacobian(map(free.sympy, self.gaps)).T

    def section(self) -> Section:
        free, multipliers = self.free.derivation, sp.Matrix(sp.symbols(self.names, real=True))
        names = " and ".join(f"`{name}`" for name in self.names)
        lines = [say(f"With {names} to multiply the constraints, Lagrange's equations are these.")]
        for formula, pull in zip(self.free.scores, self.slopes * multipliers, strict=True):
            left = f"`{free.unnamed(formula.written.full)} = " if formula.written else f"The {formula.name} is `"
            lines.append(say(f"{left}{from_sympy(pull)}`"))
        values = [formula for formula in attempt(self._multipliers) or () if formula.written]
        solved = " and ".join(f"`{name} = {term}`" for name, term in self.derivation.eliminated.items())
        rest = [say(f"They are solved, and all that follows is written, with {solved}.")]
        return Section("Constraints", (*lines, *values, *rest))

    def _at_estimate(self, expression: sp.Expr) -> sp.Expr:
        """An expression of the unconstrained model, at the constrained MLE."""
        derivation, free = self.derivation, self.free.derivation
        held = {symbol: known.full for symbol, known in free.sums.statistics.items() if expression.has(symbol)}
        sums = {symbol: self._constrained_sum(statistic) for symbol, statistic in held.items()}
        if not derivation.sums.depends_on(sp.Tuple(*sums.values())).isdisjoint(derivation.model.params):
            raise NoClosedForm
        solved = {free.symbols[name]: derivation.sympy(term) for name, term in derivation.eliminated.items()}
        return expression.xreplace(sums | solved).xreplace(needed(derivation.solution).solved)

    def _constrained_sum(self, statistic: Term) -> sp.Expr:
        sums, constrained = self.derivation.sums, substitute(statistic, self.derivation.eliminated)
        if constrained is statistic:
            return sums.of(statistic)
        return sums.total(sums.as_written(self.derivation.sympy(constrained)))

    def _multipliers(self) -> list[Formula]:
        needed(self.derivation.mle)
        free = self.free.derivation
        scores = sp.Matrix([free.sympy(self.free.evidence.flat(equation)) for equation in needed(free.equations)])
        system = self.slopes.row_join(scores).applyfunc(self._at_estimate)
        solved = needed(self.derivation.algebra.solve(system.tolist(), len(self.names)))
        values = sp.Matrix([needed(solved.get(place))[0] for place in range(len(self.names))])
        return [
            self.sections.sample_formula(
                name,
                name_to_latex(name),
                values[place],
                partial(self._measured, place),
                partial(self._claims, system, values),
            )
            for place, name in enumerate(self.names)
        ]

    def _measured(self, place: int, point: Points) -> Measured:
        """On ideal data, from the mean of the unconstrained score."""
        free, full = self.free.derivation, point
        for name, term in self.derivation.eliminated.items():
            full = full.having(name, point(term))
        ideal = free.ideal(full)
        means = [ideal.value(from_sympy(equation)) for equation in needed(free.equations)]
        slopes = [[precisely(diff(gap, name), full) for gap in self.gaps] for name in self.free.names]
        return Measured(np.linalg.lstsq(slopes, means)[0][place], 1, self.derivation.ideal(point))

    def _claims(self, system: sp.Matrix, values: sp.Matrix) -> Iterator[Claim]:
        evidence = self.sections.evidence
        yield from evidence.estimates()
        for place, equation in enumerate(needed(self.free.derivation.equations)):
            yield from self.free.evidence.likelihood(equation, place)
            *slopes, score = map(from_sympy, system.row(place))
            pull = total(slope * evidence.flat(value) for slope, value in zip(slopes, values, strict=True))
            yield from evidence.roots([score - pull], needed(self.derivation.mle))
