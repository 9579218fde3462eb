"""Each quantity of the theory by quadrature, to set beside its closed form. Only the density is used."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import numpy as np

from numerics.fitting.information import covariance
from numerics.primitives import Values
from proofs.kernel.terms import ONE, Term
from proofs.models.derivation import Derivation
from proofs.models.formulas import Measure, Measured
from proofs.models.points import Points
from proofs.models.substitutions import Span
from proofs.syntax.symbolic import from_sympy

_T = TypeVar("_T")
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
        return covariance(self.information_at(point))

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

    def sample(self, point: Points) -> tuple[Points, Points]:
        """A small made-up sample: its exact values, and the point with its counts."""
        derivation, sums = self.derivation, self.derivation.sums
        lower, upper = map(from_sympy, derivation.exact_span)
        data = derivation.with_data(point.repeated(_EXACT_ROWS), (lower, upper))
        values = {count: _CENSORED_ROWS[side] for side, count in sums.censored.items() if count.is_Symbol}
        values |= {sums.exact: _EXACT_ROWS, sums.n: _EXACT_ROWS + sum(_CENSORED_ROWS[side] for side in sums.censored)}
        for symbol, value in values.items():
            point = point.having(symbol.name, float(value))
        return data, point

    @_once_a_point
    def _sample_jet_at(self, point: Points) -> tuple[Values, ...]:
        censored = [count * (side in self.derivation.censored) for side, count in _CENSORED_ROWS.items()]
        return self.quadrature.sample_jet(point, self.sample(point)[0].columns["x"], censored)

    def likelihood(self, *places: int) -> Measure:
        """The log-likelihood's derivative in these parameters, on the made-up sample."""

        def measure(point: Points) -> Measured:
            data, counted = self.sample(point)
            for symbol, statistic in self.derivation.sums.statistics.items():
                counted = counted.having(symbol.name, data(statistic.full).sum())
            return Measured(self._sample_jet_at(point)[len(places)][places], 1, counted)

        return measure

    def row(self, *places: int) -> Measure:
        """The log-density's derivative in these parameters, at one made-up value."""

        def measure(point: Points) -> Measured:
            datum = self.sample(point)[0].taken([0])
            return Measured(self.quadrature.row_jet(datum)[len(places)][places], 1, datum)

        return measure

    def on_ideal_data(self, term: Term) -> Measure:
        """What an estimator of the term must give when every sum is at its mean."""
        return lambda point: Measured(point.value(term), 1, self.derivation.ideal(point))

    @_once_a_point
    def _missing_at(self, point: Points) -> float:
        return self.quadrature.missing_fraction(point)

    def missing_fraction(self, point: Points) -> Measured:
        return Measured(self._missing_at(point), 1e-3, point)

    def em_slope(self, point: Points) -> Measured:
        """On ideal data the EM map's slope is the missing fraction."""
        return Measured(self._missing_at(point), 1e-3, self.derivation.ideal(point))

    @_once_a_point
    def _count_information_at(self, point: Points) -> Values:
        return self.quadrature.count_information(point)[0, 0]

    def count_variance(self, point: Points) -> Measured:
        information = self._count_information_at(point)
        return Measured(1 / information if information > 0 else np.nan, 0, point)

    def variance_ratio(self, point: Points) -> Measured:
        return Measured(self._count_information_at(point) * self.covariance_at(point)[0, 0], 1e-6, point)


def _entry(matrix: Values, i: int, j: int, point: Points) -> Measured:
    return Measured(matrix[i, j], np.sqrt(abs(matrix[i, i] * matrix[j, j])), point)


def _ends(span: Span, point: Points) -> tuple[float, float]:
    return point.value(from_sympy(span[0])), point.value(from_sympy(span[1]))
