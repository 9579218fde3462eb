"""A sample's formulas per observation: in the share q that is exact and the mean m of each sufficient statistic."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np
import sympy as sp

from proofs.kernel.claims import Claim, Relation, relation
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import ZERO, Term, apply, substitute, total
from proofs.models.algebra import derivative
from proofs.models.evidence import Evidence, diff
from proofs.models.intervals import Interval, interval_of
from proofs.models.observation import attempt
from proofs.models.points import Points, sample
from proofs.models.ratios import NoClosedForm
from proofs.models.shapes import under_one_root
from proofs.models.substitutions import Span, image, interval_between
from proofs.syntax.symbolic import from_sympy

_STEPS = np.linspace(-7, 7, 57)


class Means:
    """With `is_attained`, every point that meets the `conditions` is, or is as near as one likes to, some sample."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.derivation = evidence, evidence.derivation
        derivation, sums = self.derivation, self.derivation.sums
        self.ranges: dict[str, Interval] = {}
        self.change: dict[sp.Symbol, sp.Expr] = {sums.n: sp.S.One}
        self.is_attained = len(derivation.sufficient) == 1
        for count in sums.counts:
            taken = sum(self.change.get(other, sp.S.Zero) for other in sums.counts)
            self.change[count] = self._variable(Interval(ZERO, from_sympy(1 - taken)), "q", "q_0")
        self.links: list[Claim] = []
        self.threshold = self._absorbed_threshold()
        for place, (symbol, statistic) in enumerate(derivation.sufficient.items(), 1):
            span = attempt(self._range_of, statistic, derivation.support if self.threshold else derivation.exact_span)
            self.is_attained &= span is not None
            mean = self._variable(span or Interval(), f"m_{place}" if len(derivation.sufficient) > 1 else "m")
            self.change[symbol] = self.change[sums.exact] * mean
            if self.threshold:
                self.change[symbol] = mean - self._recorded(statistic).xreplace(self.change)
        own = [chain for name, span in self.ranges.items() for chain in span.conditions(name)]
        self.conditions = [chain.map(derivation.unnamed) for chain in (*derivation.conditions, *own)]

    def _recorded(self, statistic: sp.Expr) -> sp.Expr:
        """What the censored observations add to a sum if each counts as the threshold."""
        derivation = self.derivation
        return (derivation.n - derivation.n1) * statistic.xreplace(
            {derivation.x: derivation.thresholds["censor_right"]}
        )

    def _absorbed_threshold(self) -> sp.Symbol | None:
        """A free threshold that the score forgets once each censored observation is counted as that threshold."""
        derivation, model = self.derivation, self.derivation.model
        threshold = derivation.thresholds.get("censor_right")
        if len(derivation.thresholds) != 1 or len(derivation.sufficient) != 1 or not derivation.equations:
            return None
        if not (threshold and threshold.is_Symbol) or derivation.fixed:
            return None
        shift = {symbol: symbol - self._recorded(statistic) for symbol, statistic in derivation.sufficient.items()}
        is_forgotten = not any(
            derivation.algebra.normal(e.xreplace(shift)).has(threshold) for e in derivation.equations
        )
        return threshold if is_forgotten and model.known[threshold.name] in (Interval(), model.edges) else None

    def _variable(self, span: Interval, *names: str) -> sp.Symbol:
        name = self.derivation.fresh(*names)
        self.ranges[name] = span
        return sp.Symbol(name, real=True)

    def _range_of(self, statistic: sp.Expr, span: Span) -> Interval | None:
        """The values that the mean of a statistic can take: between its values at the ends, if it is monotone."""
        derivation = self.derivation
        lower, upper = span
        ends = (lower + 1 * derivation.model.discrete, upper)
        if derivation.substitutions.within(ends).sign(derivative(statistic, derivation.x)):
            values = [image(statistic, derivation.x, end, derivation.algebra) for end in ends]
            return interval_between(values, derivation.algebra)
        base, exponent = statistic.as_base_exp()
        is_distance = (base.func is sp.Abs or exponent == 2) and exponent.is_positive and ends == derivation.support
        inner = base.args[0] if base.func is sp.Abs else base
        return (
            Interval(ZERO) if is_distance and inner != statistic and self._range_of(inner, span) == Interval() else None
        )

    def of(self, expression: sp.Expr) -> Term:
        """The formula per observation. Where it has been rewritten, a claim in `links` says so."""
        derivation = self.derivation
        scaled = derivation.sums.hidden(expression).xreplace(self.change)
        collected = scaled.replace(lambda part: part.is_Add, self._collected) if self.threshold else scaled
        term, shorter = (derivation.unnamed(from_sympy(form)) for form in (scaled, under_one_root(collected)))
        if shorter is not term:
            self.links.append(Claim((relation(term, "=", shorter),), tuple(self.conditions)))
        return shorter

    def _collected(self, total: sp.Expr) -> sp.Expr:
        return sp.collect(sp.expand_mul(total), self.derivation.parameters, sp.factor)

    def legend(self) -> str:
        derivation, share = self.derivation, self.change[self.derivation.n1]
        words = [f"`{share}` is the share not censored"] if derivation.censored else []
        if len(derivation.censored) > 1:
            words.append(f"`{self.change[derivation.sums.censored['left']]}` is that censored on the left")
        whose = "over the exact observations" if derivation.censored else "over the sample"
        whose = f"with each censored value taken as `{self.threshold}`" if self.threshold else whose
        means = zip(list(self.ranges)[len(derivation.sums.counts) :], derivation.sufficient.values(), strict=True)
        words += [f"`{name}` is the mean of `{from_sympy(statistic)}`" for name, statistic in means]
        return f"Here {' and '.join(words)} {whose}."

    @cached_property
    def _log_density(self) -> dict[sp.Expr, sp.Expr]:
        """The coefficient of each sufficient statistic, leaving out what is free of the parameters."""
        derivation, parameters = self.derivation, self.derivation.parameters
        for layout in (derivation.sums.as_written, lambda row: derivation.rows.separated(row, derivation.x)):
            parts = {
                part: scale
                if part.has(*parameters)
                else sp.expand_mul(scale).as_independent(*parameters, as_Add=True)[1]
                for part, scale in layout(derivation.log_density).items()
            }
            if {part for part, scale in parts.items() if scale != 0} <= {1, *derivation.sufficient.values()}:
                return {part: scale for part, scale in parts.items() if scale != 0}
        raise NoClosedForm

    def loglikelihood(self) -> sp.Expr:
        """Up to a constant."""
        derivation = self.derivation
        return derivation.sample_total(derivation.sums.total(self._log_density), lambda region: region.log_probability)

    def loglikelihood_claims(self) -> Iterator[Claim]:
        """What was left out of the log-density is free of the parameters."""
        evidence = self.evidence
        yield from evidence.scheme()
        for region in self.derivation.regions.values():
            yield evidence.equal(apply("log", evidence.flat(region.probability)), from_sympy(region.log_probability))
        kept = total(from_sympy(scale * part) for part, scale in self._log_density.items())
        for name in evidence.names:
            yield evidence.equal(diff(evidence.log_density, name), diff(kept, name), evidence.data_conditions("x"))

    def interval(self, parameter: str) -> Interval:
        """The parameter's range, if the conditions confine it to one interval and tie it to no other parameter."""
        own = [chain for chain in self.conditions if mentions(chain, parameter)]
        try:
            span = interval_of(parameter, dict.fromkeys(own))
        except InputError:
            raise NoClosedForm from None
        if any("!=" in chain.operators for chain in own) or not span.free.isdisjoint(self.evidence.names):
            raise NoClosedForm
        return span

    def sweeps(self, parameter: str) -> Iterator[Points]:
        """For each of some samples and known values, points along the parameter's whole range."""
        derivation = self.derivation
        ranges = derivation.model.names | self.ranges
        ranges = {name: span.map(derivation.unnamed) for name, span in ranges.items() if name not in derivation.fixed}
        span = self.interval(parameter)
        for point in sample(ranges, self.conditions, derivation.whole_numbers).each():
            low, high = (point.value(end) for end in span.ends)
            if span.lower and span.upper:
                values = low + (high - low) / (1 + np.exp(-_STEPS))
            else:
                values = (
                    low + np.exp(_STEPS) if span.lower else high - np.exp(_STEPS) if span.upper else np.sinh(_STEPS / 2)
                )
            yield point.repeated(len(_STEPS)).having(parameter, values)

    def never_zero(self, term: Term, stated: Term, parameter: str) -> tuple[Claim, str] | None:
        """At a sample where the term seems to keep one sign over the range: the claim that `stated` does."""
        for sweep in self.sweeps(parameter):
            values = sweep(term)
            if (values > 0).all() or (values < 0).all():
                given = {
                    name: parse_term(f"{column[0]:g}") for name, column in sweep.columns.items() if name != parameter
                }
                chain = relation(stated, ">" if values[0] > 0 else "<", ZERO)
                claim = Claim((chain,), self.interval(parameter).interior().conditions(parameter))
                where = ", ".join(f"`{name} = {value}`" for name, value in given.items())
                return claim.map(partial(substitute, mapping=given)), where
        return None


def mentions(chain: Relation, name: str) -> bool:
    return any(name in term.free for term in chain.terms)
