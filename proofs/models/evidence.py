"""The claims that tie each derived formula to the density. A formula is proved when the kernel accepts all of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations_with_replacement, product

import sympy as sp

from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.terms import ONE, ZERO, Term, apply, substitute, subterms, total, variable
from proofs.kernel.terms import product as times
from proofs.models.derivation import Derivation
from proofs.models.intervals import Interval
from proofs.models.observation import Region, needed
from proofs.models.ratios import NoClosedForm
from proofs.models.setting import substituted
from proofs.models.substitutions import Span
from proofs.syntax.symbolic import from_sympy

_LONGEST_SUM = 1000


def diff(term: Term, *names: str) -> Term:
    for name in dict.fromkeys(names):
        term = apply("diff", term, variable(name), variable(name), names.count(name))
    return term


def determinant(rows: list[list[Term]]) -> Term:
    if not rows:
        return ONE
    if len(rows) == 2 and rows[0][1] is rows[1][0]:
        return rows[0][0] * rows[1][1] - rows[0][1] ** 2
    terms = [
        times([entry, determinant([row[:k] + row[k + 1 :] for row in rows[1:]])]) for k, entry in enumerate(rows[0])
    ]
    return total(-term if k % 2 else term for k, term in enumerate(terms))


class Evidence:
    """A method raises NoClosedForm where the claim language cannot state what is needed, such as an infinite series."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation, self.model, self.sums = derivation, derivation.model, derivation.sums
        self.names = list(self.model.params)
        self.log_density = apply("log", self.model.density)
        self.n, self.exact = variable(self.sums.n.name), variable(self.sums.exact.name)

    def flat(self, expression: sp.Expr | None) -> Term:
        return self.derivation.tidy(needed(expression)).flat

    def claim(
        self, chain: Relation, conditions: Iterable[Relation] = (), at: Mapping[str, Term] | None = None
    ) -> Claim:
        """The claim under the model's conditions and these, with any parameters in `at` replaced."""
        assumed = dict.fromkeys([*self.derivation.conditions, *conditions])
        if at:
            chain, assumed = substituted(chain, at), dict.fromkeys(substituted(given, at) for given in assumed)
        return Claim((chain,), tuple(assumed))

    def equal(self, left: Term, right: Term, conditions: Iterable[Relation] = ()) -> Claim:
        return self.claim(relation(left, "=", right), conditions)

    def integral(self, function: Term, span: Span) -> Term:
        """The integral, or the sum, of a function times the density."""
        body, (lower, upper) = times([function, self.model.density]), span
        if not self.model.discrete:
            return apply("integral", body, variable("x"), from_sympy(lower), from_sympy(upper))
        if not (lower.is_Integer and upper.is_Integer and lower >= -1 and upper <= _LONGEST_SUM):
            raise NoClosedForm
        return apply("sum", body, variable("x"), int(lower) + 1, int(upper))

    def mass(self, regions: Iterable[Region]) -> Iterator[Claim]:
        for region in regions:
            yield self.equal(self.integral(ONE, region.span), self.flat(region.probability))

    def scheme(self) -> Iterator[Claim]:
        """The probabilities that the likelihood holds."""
        return self.mass(self.derivation.regions.values())

    def row(self, region: Region | None = None) -> Term:
        """The log-likelihood of one exact observation, or of one censored in the region."""
        own = apply("log", self.flat(region.probability)) if region else self.log_density
        return own - apply("log", self.flat(self.derivation.recorded.probability)) if self.derivation.truncated else own

    def data_conditions(self, name: str) -> tuple[Relation, ...]:
        """What holds of an exact observation."""
        lower, upper = self.derivation.exact_span
        if self.model.discrete:
            lower += 1
        ends = [None if end.is_infinite else from_sympy(end) for end in (lower, upper)]
        return Interval(ends[0], ends[1], self.model.discrete, self.model.discrete).conditions(name)

    def loglikelihood(self) -> Term:
        derivation = self.derivation
        counted = [(from_sympy(count), derivation.censored[side]) for side, count in self.sums.censored.items()]
        parts = [count * apply("log", self.flat(region.probability)) for count, region in counted]
        if derivation.truncated:
            parts.append(-(self.n * apply("log", self.flat(derivation.recorded.probability))))
        return total([self.sums.written(self.log_density), *parts])

    def likelihood(self, formula: sp.Expr, *places: int) -> Iterator[Claim]:
        """The formula is the log-likelihood, differentiated in these parameters."""
        yield from self.scheme()
        left = diff(self.loglikelihood(), *[self.names[place] for place in places])
        yield self.equal(left, self.derivation.tidy(formula).full, self.data_conditions(f"x_{self.sums.index}"))

    def exact_row(self, formula: sp.Expr, *places: int) -> Iterator[Claim]:
        left = diff(self.log_density, *[self.names[place] for place in places])
        yield self.equal(left, self.flat(formula), self.data_conditions("x"))

    def _mean(self, places: tuple[int, ...], of_scores: bool) -> Term:
        """The mean of a product of scores, or else of one derivative of the log-likelihood."""
        derivation, names = self.derivation, [self.names[place] for place in places]

        def of(row: Term) -> Term:
            powers = [(diff(row, name), names.count(name)) for name in dict.fromkeys(names)]
            return times(score**k if k > 1 else score for score, k in powers) if of_scores else diff(row, *names)

        shares = [self.flat(region.probability) * of(self.row(region)) for region in derivation.censored.values()]
        mean = total([self.integral(of(self.row()), derivation.exact_span), *shares])
        return mean / self.flat(derivation.recorded.probability) if derivation.truncated else mean

    def information(self, i: int, j: int) -> Iterator[Claim]:
        """Minus the mean of the Hessian, or where the density has a corner the mean of a product of scores."""
        yield from self.scheme()
        formula = self.flat(self.derivation.information_entries[i, j])
        has_kink = self.derivation.quadrature.has_kink
        mean = self._mean((i, j), of_scores=has_kink)
        yield self.equal(mean if has_kink else -mean, formula, self.derivation.provisos(2))

    def whole_information(self) -> Iterator[Claim]:
        for i, j in combinations_with_replacement(range(len(self.names)), 2):
            yield from self.information(i, j)

    def invertible(self, order: int) -> list[Relation]:
        """Where the moments of this order converge and the information has an inverse, if that is not plain."""
        information, inverse = self.derivation.information, self.derivation.inverse_information
        finite = self.derivation.provisos(order)
        if information is None or (inverse is not None and all(sp.denom(entry).is_nonzero for entry in inverse)):
            return finite
        return [*finite, relation(determinant([list(map(self.flat, row)) for row in information.tolist()]), "!=", ZERO)]

    def covariance(self, column: int) -> Iterator[Claim]:
        """The information times this column of its inverse is a column of the identity."""
        yield from self.whole_information()
        derivation, places = self.derivation, range(len(self.names))
        covariance, named = needed(derivation.covariance), derivation.layers.named.get("covariance")
        rows = [
            [self._layer(entry, named) for entry in row] for row in needed(named or derivation.information).tolist()
        ]
        conditions = [relation(from_sympy(named.det(method="laplace")), "!=", ZERO)] if named else self.invertible(2)
        for row in places:
            entry = total(times([rows[row][k], self._layer(covariance[k, column], named)]) for k in places)
            yield self.equal(entry, ONE if row == column else ZERO, conditions)

    def _layer(self, expression: sp.Expr, named: sp.Matrix | None) -> Term:
        """The formula with the names of a matrix's entries left in. What holds for any values holds for theirs."""
        tidy, kept = self.derivation.tidy, [symbol.name for symbol in named.free_symbols] if named else []
        return from_sympy(expression) if named and expression in named else tidy.expanded(tidy(expression).short, kept)

    def bias(self, place: int) -> Iterator[Claim]:
        """The third moments, and Cordeiro and Klein's combination of them with the information."""
        derivation, places, finite = self.derivation, range(len(self.names)), self.derivation.provisos(3)
        if derivation.quadrature.has_kink:
            raise NoClosedForm
        for column in places:
            yield from self.covariance(column)
        thirds = {triple: self.flat(moment) for triple, moment in needed(derivation.third_moments).items()}
        for triple, moment in thirds.items():
            yield self.equal(self._mean(triple, of_scores=False), moment, finite)
        bias, named, terms = needed(derivation.bias)[place], derivation.layers.named.get("bias"), []
        inverse = [
            [self._layer(entry, named) for entry in row] for row in needed(named or derivation.covariance).tolist()
        ]
        for r, t, u in product(places, repeat=3):
            weight = (
                diff(self.flat(needed(derivation.information)[r, t]), self.names[u])
                + thirds[tuple(sorted((r, t, u)))] / 2
            )
            terms.append(times([inverse[place][r], inverse[t][u], weight]))
        divisors = [relation(from_sympy(entry.base), "!=", ZERO) for entry in named or () if entry.is_Pow]
        yield self.equal(-total(terms), self._layer(bias, named), [*finite, *divisors] if named else self.invertible(3))

    def counts_positive(self) -> list[Relation]:
        counts = [self.exact, *map(from_sympy, self.sums.censored.values())]
        return [relation(count, ">", ZERO) for count in counts]

    def roots(self, equations: Iterable[Term], roots: Mapping[sp.Symbol, sp.Expr]) -> Iterator[Claim]:
        """The equations hold at the roots, wherever those are in the parameters' ranges."""
        at = {symbol.name: self.flat(root) for symbol, root in roots.items()}
        logs = [part.args[0] for root in at.values() for part in subterms(root) if part.op == "log"]
        defined = [
            relation(argument, ">", ZERO) for argument in logs if self.sums.depends_on(self.derivation.sympy(argument))
        ]
        for equation in equations:
            yield from self._on_samples(
                self.claim(relation(equation, "=", ZERO), [*self.counts_positive(), *defined], at)
            )

    def _on_samples(self, claim: Claim) -> Iterator[Claim]:
        """The claim with a sign for each sum in it whose statistic has one, after the claims that they do."""
        signs = []
        for symbol, statistic in self.sums.statistics.items():
            if symbol.name in claim.variables and self.derivation.sympy(statistic.full).is_positive:
                yield self.claim(relation(statistic.full, ">", ZERO), self.data_conditions("x"))
                signs.append(relation(variable(symbol.name), ">", ZERO))
        yield Claim(claim.relations, (*signs, *claim.conditions))

    def estimates(self) -> Iterator[Claim]:
        """The solved parameters are roots of their likelihood equations."""
        derivation = self.derivation
        equations, solution = needed(derivation.equations), needed(derivation.solution)
        for place, equation in enumerate(equations):
            yield from self.likelihood(equation, place)
        used = [self.flat(equation) for place, equation in enumerate(equations) if place not in solution.left]
        yield from self.roots(used, solution.solved)

    def profile(self, place: int) -> Iterator[Claim]:
        """What is left of an equation once the solved parameters are put in."""
        solution = needed(self.derivation.solution)
        yield from self.estimates()
        gap = self.flat(needed(self.derivation.equations)[place]) - self.flat(solution.left[place])
        yield from self.roots([gap], solution.solved)

    def corrected(self, place: int, formula: sp.Expr) -> Iterator[Claim]:
        yield from self.bias(place)
        less_bias = variable(self.names[place]) - self.flat(needed(self.derivation.bias)[place]) / self.n
        yield self.equal(less_bias, self.flat(formula), [relation(self.n, ">", ZERO), *self.invertible(3)])

    def mean_score(self, place: int, formula: sp.Expr | None) -> Iterator[Claim]:
        yield self.equal(self._mean((place,), of_scores=True), self.flat(formula))

    def e_step(self, statistic: sp.Expr, region: Region, formula: sp.Expr) -> Iterator[Claim]:
        yield from self.mass([region])
        mean = self.integral(from_sympy(statistic), region.span) / self.flat(region.probability)
        yield self.equal(mean, self.flat(formula))

    def em_map(self) -> Iterator[Claim]:
        """The map is a root of the complete data's score, once the E-step has completed the sums."""
        derivation = self.derivation
        yield from self.scheme()
        for (kind, side), means in derivation.e_steps.items():
            for statistic, mean in means.items():
                yield from self.e_step(statistic, derivation.unseen[kind, side], needed(mean))
                yield self.equal(self.flat(mean), from_sympy(derivation.tidy.plain(mean)))
        completed = {symbol.name: from_sympy(value) for symbol, value in derivation.completed_sums().items()}
        step = {symbol.name: self.flat(value) for symbol, value in needed(derivation.m_step).items()}
        for name, parts in zip(self.names, derivation.score_parts, strict=True):
            row = total(from_sympy(scale) * from_sympy(part) for part, scale in parts.items())
            yield self.equal(diff(self.log_density, name), row, self.model.support.interior().conditions("x"))
        yield from self.roots(map(self.flat, derivation.complete_equations), needed(derivation.m_step))
        for symbol, formula in needed(derivation.em_map).items():
            yield from self._of_map(substitute(step[symbol.name], completed), self.flat(formula), symbol)
            yield from self._of_map(from_sympy(self.sums.hidden(formula)), self.flat(formula), symbol)

    def _of_map(self, left: Term, right: Term, symbol: sp.Symbol) -> Iterator[Claim]:
        """An equation that holds wherever the EM map's value for the parameter is in that parameter's range."""
        image = {symbol.name: self.flat(needed(self.derivation.em_map)[symbol])}
        in_range = [substituted(chain, image) for chain in self.derivation.conditions]
        return self._on_samples(self.equal(left, right, [*self.counts_positive(), *in_range]))

    def em_slope(self) -> Iterator[Claim]:
        yield from self.em_map()
        ((symbol, image),) = needed(self.derivation.em_map).items()
        slope = self.flat(needed(self.derivation.em_rate)[0])
        yield from self._of_map(diff(self.flat(image), symbol.name), slope, symbol)

    def missing_fraction(self) -> Iterator[Claim]:
        derivation = self.derivation
        yield from self.information(0, 0)
        complete = self.integral(diff(self.log_density, self.names[0]) ** 2, derivation.support)
        kept = times([self.flat(needed(derivation.information)[0]), self.flat(derivation.recorded.probability)])
        yield self.equal(ONE - kept / complete, self.flat(derivation.missing_fraction), self.derivation.provisos(2))

    def _shares(self) -> list[Term]:
        """The probability of each kind of recorded observation, the exact kind last."""
        derivation = self.derivation
        shares = [self.flat(region.probability) for region in derivation.censored.values()]
        if derivation.truncated:
            shares = [share / self.flat(derivation.recorded.probability) for share in shares]
        return [*shares, ONE - total(shares)]

    def count_estimator(self) -> Iterator[Claim]:
        yield from self.scheme()
        root = {self.derivation.parameters[0]: needed(self.derivation.count_estimator)}
        yield from self.roots([self._shares()[-1] - self.exact / self.n], root)

    def count_variance(self) -> Iterator[Claim]:
        yield from self.scheme()
        information = total(diff(share, self.names[0]) ** 2 / share for share in self._shares())
        yield self.equal(ONE / information, self.flat(self.derivation.count_variance))

    def variance_ratio(self) -> Iterator[Claim]:
        derivation = self.derivation
        yield from self.information(0, 0)
        yield from self.count_variance()
        variances = self.flat(needed(derivation.information)[0]) * self.flat(derivation.count_variance)
        yield self.equal(ONE / variances, self.flat(derivation.variance_ratio), self.invertible(2))
