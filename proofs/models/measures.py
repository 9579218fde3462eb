"""Each quantity of the theory by quadrature, to set beside its closed form. They use the density and nothing derived."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from numerics.information import Window, inverse, largest_missing_fraction
from numerics.primitives import Values
from proofs.kernel.terms import ONE, Term
from proofs.models.derivation import Derivation
from proofs.models.formulas import Measure, Measured
from proofs.models.points import Points
from proofs.models.substitutions import Span
from proofs.syntax.symbolic import from_sympy

_T = TypeVar("_T")
_UNCENSORED = Window(-np.inf, -np.inf, np.inf, np.inf)
_EXACT_ROWS, _CENSORED_ROWS = 3, {"left": 1, "right": 2}


def _once_a_point(compute: Callable[[Any, Points], _T]) -> Callable[[Any, Points], _T]:
    @wraps(compute)
    def remembered(self: Measures, point: Points) -> _T:
        key = compute, *(column[0] for column in point.columns.values())
        if key not in self.memory:
            with np.errstate(all="ignore"):
                self.memory[key] = compute(self, point)
        return self.memory[key]

    return remembered


class Measures:
    def __init__(self, derivation: Derivation) -> None:
        self.derivation, self.quadrature = derivation, derivation.quadrature
        self.memory: dict[Any, Any] = {}

    @_once_a_point
    def information_at(self, point: Points) -> Values:
        return self.quadrature.information(point)

    @_once_a_point
    def covariance_at(self, point: Points) -> Values:
        return inverse(self.information_at(point))

    @_once_a_point
    def bias_at(self, point: Points) -> Values:
        return self.quadrature.bias(point)

    def information(self, i: int, j: int) -> Measure:
        return lambda point: _entry(self.information_at(point), i, j, point)

    def covariance(self, i: int, j: int) -> Measure:
        return lambda point: _entry(self.covariance_at(point), i, j, point)

    def bias(self, i: int) -> Measure:
        return lambda point: Measured(self.bias_at(point)[i], np.sqrt(self.covariance_at(point)[i, i]), point)

    def corrected(self, i: int) -> Measure:
        """The parameter less its bias, in a sample of a few."""

        def measure(point: Points) -> Measured:
            bias, value = self.bias(i)(point), point.columns[self.derivation.parameters[i].name][0]
            return Measured(
                value - bias.value / _EXACT_ROWS, bias.scale, point.having(self.derivation.n.name, _EXACT_ROWS)
            )

        return measure

    def conditional_mean(self, statistic: Term, span: Span) -> Measure:
        def measure(point: Points) -> Measured:
            mass, total = self.quadrature.integrals([ONE, statistic], point, _ends(span, point))
            return Measured(total / mass if mass else np.nan, 1e-3, point)

        return measure

    def mass(self, span: Span) -> Measure:
        return lambda point: Measured(self.quadrature.mass(point, _ends(span, point)), 0, point)

    @_once_a_point
    def _sample_at(self, point: Points) -> tuple[Points, tuple[Values, ...]]:
        """A small made-up sample, with its log-likelihood, score and Hessian."""
        derivation = self.derivation
        lower, upper = map(from_sympy, derivation.exact_span)
        data = derivation.with_data(point.repeated(_EXACT_ROWS), (lower, upper))
        censored = [count * (side in derivation.censored) for side, count in _CENSORED_ROWS.items()]
        return data, self.quadrature.sample_jet(point, data.columns["x"], censored)

    def likelihood(self, *places: int) -> Measure:
        """The log-likelihood's derivative in these parameters, on a made-up sample."""
        sums = self.derivation.sums

        def measure(point: Points) -> Measured:
            data, jet = self._sample_at(point)
            values = {symbol: data(statistic.full).sum() for symbol, statistic in sums.statistics.items()}
            values |= {count: _CENSORED_ROWS[side] for side, count in sums.censored.items() if count.is_Symbol}
            values |= {
                sums.exact: _EXACT_ROWS,
                sums.n: _EXACT_ROWS + sum(map(_CENSORED_ROWS.__getitem__, sums.censored)),
            }
            for symbol, value in values.items():
                point = point.having(symbol.name, float(value))
            return Measured(jet[len(places)][places], 1, point)

        return measure

    def on_ideal_data(self, term: Term) -> Measure:
        """What an estimator of the term must give when every sum is at its mean."""
        return lambda point: Measured(point.value(term), 1, self.derivation.ideal(point))

    @_once_a_point
    def _missing_at(self, point: Points) -> float:
        start, *_, stop = self.quadrature.window(point)
        kept = self.information_at(point) * self.quadrature.mass(point, (start, stop))
        complete = self.quadrature.information(point, _UNCENSORED)
        return largest_missing_fraction(kept, complete) if np.isfinite(kept + inverse(complete)).all() else np.nan

    def missing_fraction(self, point: Points) -> Measured:
        return Measured(self._missing_at(point), 1e-3, point)

    def em_slope(self, point: Points) -> Measured:
        """On ideal data the EM map's slope is the missing fraction."""
        return Measured(self._missing_at(point), 1e-3, self.derivation.ideal(point))

    @_once_a_point
    def _count_information_at(self, point: Points) -> Values:
        return self.quadrature.information(point, counts_only=True)[0, 0]

    def count_variance(self, point: Points) -> Measured:
        information = self._count_information_at(point)
        return Measured(1 / information if information > 0 else np.nan, 0, point)

    def variance_ratio(self, point: Points) -> Measured:
        return Measured(self._count_information_at(point) * self.covariance_at(point)[0, 0], 1e-6, point)


def _entry(matrix: Values, i: int, j: int, point: Points) -> Measured:
    return Measured(matrix[i, j], np.sqrt(abs(matrix[i, i] * matrix[j, j])), point)


def _ends(span: Span, point: Points) -> tuple[float, float]:
    return point.value(from_sympy(span[0])), point.value(from_sympy(span[1]))
