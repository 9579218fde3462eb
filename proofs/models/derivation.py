"""The theory of a sample in SymPy: its likelihood, the MLE, the EM map and the estimator that uses counts alone."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import sympy as sp

from proofs.kernel.terms import Term
from proofs.models.equations import Solution, solve
from proofs.models.layers import Layers
from proofs.models.observation import Observation, Region, closed_form, needed
from proofs.models.points import Points
from proofs.models.quadrature import WHOLE
from proofs.models.ratios import NoClosedForm
from proofs.models.sums import Sums
from proofs.models.tidy import Tidy


class Derivation(Observation):
    """Every attribute is lazy, and is None where no closed form is found.

    A sample has `n` recorded observations. Sums run over the `n1` of them that are not censored.
    """

    @cached_property
    def sums(self) -> Sums:
        return Sums(self)

    @cached_property
    def tidy(self) -> Tidy:
        return Tidy(self, self.sums)

    @property
    def n(self) -> sp.Symbol:
        return self.sums.n

    @property
    def n1(self) -> sp.Symbol:
        return self.sums.exact

    def term(self, expression: sp.Expr) -> Term:
        """The expression laid out to be read, in the model's own names."""
        return self.unnamed(self.tidy(expression).full)

    def abbreviated(self, expression: sp.Expr) -> Term:
        """The expression laid out to be read, in the parts that `tidy.names` defines."""
        return self.tidy(expression).short

    @cached_property
    def layers(self) -> Layers:
        return Layers(self, self.tidy)

    @closed_form
    def covariance(self) -> sp.Matrix:
        """The inverse of the information: n times the Cramer-Rao bound."""
        return self.layers.covariance

    @closed_form
    def bias(self) -> sp.Matrix:
        """n times the first-order bias of the MLE."""
        return self.layers.bias

    def sample_total(
        self, summed: sp.Expr, of_region: Callable[[Region], sp.Expr], layout: Callable[[sp.Expr], sp.Expr] = sp.S
    ) -> sp.Expr:
        """The exact rows' sum, plus each censored row's share, less every row's share of the truncation."""
        shares = [count * layout(of_region(self.censored[side])) for side, count in self.sums.censored.items()]
        return sp.Add(summed, *shares, -self.sums.n * layout(of_region(self.recorded)))

    def _readable(self, row: sp.Expr, of_region: Callable[[Region], sp.Expr]) -> sp.Expr:
        return self.sums.shown(self.tidy.keep(self.sample_total(self.tidy.summed(row), of_region, self.tidy.shortened)))

    @closed_form
    def loglikelihood(self) -> sp.Expr:
        return self._readable(self.log_density, lambda region: region.log_probability)

    @closed_form
    def score(self) -> sp.Matrix:
        return sp.Matrix(len(self.parameters), 1, lambda i, _: self._readable(self.row_score[i], lambda r: r.score[i]))

    @closed_form
    def hessian(self) -> sp.Matrix:
        def entry(*places: int) -> sp.Expr:
            i, j = sorted(places)
            return self._readable(self.row_hessian[i, j], lambda region: region.hessian[i, j])

        return sp.Matrix(len(self.parameters), len(self.parameters), entry)

    @cached_property
    def score_parts(self) -> list[dict[sp.Expr, sp.Expr]]:
        """Each score as a combination of statistics: as few as can be, and free of the parameters if they can be."""
        separated = [self.rows.separated(entry, self.x) for entry in self.row_score]
        written = [self.sums.as_written(entry) for entry in self.row_score]
        by_value = [parts for entry in self.row_score if (parts := self.sums.by_value(entry))]

        def cost(layout: list[dict[sp.Expr, sp.Expr]]) -> tuple[bool, int]:
            statistics = {sp.S.One}.union(*layout)
            has_parameters = any(statistic.has(*self.parameters) for statistic in statistics)
            return has_parameters, 0 if has_parameters and layout is separated else len(statistics)

        return min(filter(None, [by_value, separated, written]), key=cost)

    @cached_property
    def complete_equations(self) -> list[sp.Expr]:
        """The score of the exact observations alone, in the symbols of `sums`."""
        return [self.sums.total(parts) for parts in self.score_parts]

    @closed_form
    def equations(self) -> list[sp.Expr]:
        """The score, in the symbols of `sums`."""
        totals = enumerate(self.complete_equations)
        return [self.sample_total(total, lambda region, i=i: region.score[i]) for i, total in totals]  # type: ignore[misc]

    def ideal(self, point: Points, complete: bool = False) -> Points:
        """The point, with each count and sum at its mean for one observation: recorded, or else complete."""
        sums, quadrature = self.sums, self.quadrature
        start, lower, upper, stop = quadrature.window(point)
        exact, recorded = (WHOLE, WHOLE) if complete else ((lower, upper), (start, stop))
        whole = quadrature.mass(point, recorded)
        values = {sums.n: whole, sums.exact: quadrature.mass(point, exact)}
        if len(sums.censored) == 2:
            values[sums.censored["left"]] = quadrature.mass(point, (start, lower))
        if sums.statistics:
            means = quadrature.integrals([statistic.full for statistic in sums.statistics.values()], point, exact)
            values |= dict(zip(sums.statistics, means, strict=True))
        for symbol, value in values.items():
            point = point.having(symbol.name, value / whole)
        return point

    @closed_form
    def solution(self) -> Solution:
        """The likelihood equations, solved as far as they can be, in the symbols of `sums`."""
        equations = needed(self.equations)
        return solve(equations, self.sums, [self.ideal(point) for point in self.checks])

    @closed_form
    def mle(self) -> dict[sp.Symbol, sp.Expr]:
        return self._shown(self._complete(needed(self.solution)))

    def _complete(self, solution: Solution) -> dict[sp.Symbol, sp.Expr]:
        if len(solution.solved) < len(self.parameters):
            raise NoClosedForm
        return {parameter: solution.solved[parameter] for parameter in self.parameters}

    def _shown(self, formulas: dict[sp.Symbol, sp.Expr]) -> dict[sp.Symbol, sp.Expr]:
        return {parameter: self.sums.shown(formula) for parameter, formula in formulas.items()}

    @cached_property
    def sufficient(self) -> dict[sp.Symbol, sp.Expr]:
        """The statistics of the complete data, by their sums' symbols, or nothing if one holds a parameter."""
        held = set().union(*[equation.free_symbols for equation in self.complete_equations])
        found = {symbol: statistic.full for symbol, statistic in self.sums.statistics.items() if symbol in held}
        is_free = all(term.free.isdisjoint(self.model.params) for term in found.values())
        return {symbol: self.sympy(term) for symbol, term in found.items()} if is_free else {}

    @cached_property
    def unseen(self) -> dict[tuple[str, str], Region]:
        """The regions in which values are not seen, by the scheme's kind and side."""
        censored = {("censor", side): region for side, region in self.censored.items()}
        return censored | {("truncate", side): region for side, region in self.truncated.items()}

    @cached_property
    def e_steps(self) -> dict[tuple[str, str], dict[sp.Expr, sp.Expr | None]]:
        """The mean of each statistic in each region that is not seen."""
        statistics = self.sufficient.values()
        return {key: {t: self.expectation(t, region.span) for t in statistics} for key, region in self.unseen.items()}

    @property
    def e_step(self) -> dict[sp.Expr, sp.Expr | None]:
        """The mean of each statistic over the first region that is not seen."""
        return next(iter(self.e_steps.values()), {})

    @closed_form
    def m_step(self) -> dict[sp.Symbol, sp.Expr]:
        """The MLE from complete data, in the symbols of `sums`."""
        if not (self.sufficient and self.thresholds):
            raise NoClosedForm
        ideal = [self.ideal(point, complete=True) for point in self.checks]
        return self._complete(solve(self.complete_equations, self.sums, ideal))

    def completed_sums(self) -> dict[sp.Symbol, sp.Expr]:
        """The complete data's count and sums after the E-step. Under truncation it also expects how many were lost."""
        drawn = self.sums.n / needed(self.recorded.probability)
        counts = {("censor", side): count for side, count in self.sums.censored.items()}
        counts |= {("truncate", side): drawn * needed(region.probability) for side, region in self.truncated.items()}
        completed = {self.sums.exact: drawn}
        for symbol, statistic in self.sufficient.items():
            means = {key: self.tidy.plain(needed(self.e_steps[key][statistic])) for key in counts}
            completed[symbol] = symbol + sp.Add(*[count * means[key] for key, count in counts.items()])
        return completed

    @closed_form
    def em_map(self) -> dict[sp.Symbol, sp.Expr]:
        m_step, completed = needed(self.m_step), self.completed_sums()
        return self._shown({name: self.tidy.plain(step).xreplace(completed) for name, step in m_step.items()})

    @closed_form
    def em_rate(self) -> sp.Matrix:
        """The Jacobian of the EM map. At the MLE its largest eigenvalue is the rate at which EM converges."""
        slopes = self.jacobian(map(self.sums.hidden, needed(self.em_map).values()))
        return slopes.applyfunc(lambda slope: self.sums.shown(self.algebra.normal(slope)))

    @closed_form
    def missing_fraction(self) -> sp.Expr:
        """For one parameter, the share of the complete data's information that is lost: EM's rate in large samples."""
        information = self._only(needed(self.information))
        score, hessian = self.row_score[0], self.row_hessian[0, 0]
        complete = self.integrator(score**2 if self.quadrature.has_kink else -hessian, self.support)
        return self.algebra.normal(1 - information * needed(self.recorded.probability) / complete)

    def _only(self, matrix: sp.Matrix) -> sp.Expr:
        if len(self.parameters) > 1:
            raise NoClosedForm
        return matrix[0]

    @closed_form
    def censored_shares(self) -> dict[str, sp.Expr]:
        """The probability that a recorded observation is censored, by side."""
        if not self.censored:
            raise NoClosedForm
        recorded = needed(self.recorded.probability)
        return {side: needed(region.probability) / recorded for side, region in self.censored.items()}

    @closed_form
    def count_estimator(self) -> sp.Expr:
        """The value of the one parameter at which the share censored is the share seen to be."""
        shares = needed(self.censored_shares)
        if len(shares) > 1 or len(self.parameters) > 1:
            raise NoClosedForm
        equation = 1 - sum(shares.values()) - self.sums.exact / self.sums.n
        solution = solve([equation], self.sums, [self.ideal(point) for point in self.checks])
        return self._complete(solution)[self.parameters[0]]

    @closed_form
    def count_variance(self) -> sp.Expr:
        """n times the asymptotic variance of the estimator that uses the counts alone, by the delta method."""
        shares = list(needed(self.censored_shares).values())
        shares.append(1 - sum(shares))
        return self.algebra.normal(1 / sum(self._only(self.gradient(share)) ** 2 / share for share in shares))

    @closed_form
    def variance_ratio(self) -> sp.Expr:
        """The MLE's asymptotic variance over that of the estimator that uses the counts alone."""
        return self.layers.variance_ratio(needed(self.count_variance))
