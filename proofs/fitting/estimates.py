"""A fitted model, and the questions that can be put to it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from numerics.fitting.constraints import Infeasible
from numerics.fitting.em_map import MAX_INTERVALS
from numerics.fitting.information import Expectations
from numerics.fitting.jets import Point, unpack
from numerics.fitting.maximum import Peak, Problem
from numerics.fitting.methods import method_path
from numerics.fitting.profiles import Profile
from numerics.fitting.quantities import Parameter, Quantity, standard_errors
from numerics.primitives import Values
from proofs.fitting import display
from proofs.fitting.formulas import read_equations, read_quantity, vanishing
from proofs.fitting.setting import Setting, as_level
from proofs.kernel.claims import Relation
from proofs.kernel.errors import InputError

Bounds = tuple[float, float]
_KINDS = {"exact": "exact", "above": "right_censored", "below": "left_censored", "between": "interval_censored"}


@dataclass(frozen=True)
class Estimate:
    """An expression of the parameters, with its standard error by the delta method and its intervals."""

    expression: str
    estimate: float
    se: float
    wald: Bounds
    profile: Bounds


@dataclass(frozen=True)
class RatioTest:
    """`statistic` is twice the drop in log-likelihood under the hypothesis; `p_value` is from Wilks' law."""

    hypothesis: str
    statistic: float
    df: int
    p_value: float


def _normal_score(level: float) -> float:
    return float(special.ndtri((1 + as_level(level)) / 2))


class Fit:
    """`estimate` and `se` map each estimated parameter to a number. `fixed` holds the other constants.

    Standard errors come from the observed information. `notes` says what else a reader should know.
    """

    def __init__(
        self,
        setting: Setting,
        problem: Problem,
        peak: Peak,
        constraints: Sequence[Relation],
        method: str,
        start: Point,
        notes: tuple[str, ...],
    ) -> None:
        self._setting, self._problem, self._peak, self._path = setting, problem, peak, peak.path
        self.model, self.fixed, self.method, self.notes = setting.model, setting.constants, method, notes
        self.constraints = list(map(str, constraints))
        self.loglik, self.n = float(peak.loglik), int(problem.sample.size)
        values, self._slopes, _ = unpack(setting.law.parameter_jets(peak.point).T)
        self.estimate = self._named(values)
        self.se = self._named(standard_errors(self._slopes, peak.covariance))
        if method not in ("newton", "counts"):
            self._follow(start)

    def _named(self, values: Values) -> dict[str, Any]:
        return dict(zip(self._setting.law.family.parameters, values.tolist(), strict=True))

    def _follow(self, start: Point) -> None:
        try:
            self._path = method_path(self._problem, self.method, start)
        except OverflowError:
            raise InputError(f"EM takes at most {MAX_INTERVALS:,} distinct censored rows; use newton") from None
        if not self._path[-1][1] > self.loglik - 1e-6:
            short = f"{self.loglik - self._path[-1][1]:.2g} below the maximum after {self.iterations} iterations"
            self.notes += (f"{self.method} stopped {short}; the estimates are from Newton's method",)

    @property
    def iterations(self) -> int:
        return len(self._path) - 1

    @property
    def aic(self) -> float:
        return 2 * (len(self.estimate) - len(self._problem.constraints)) - 2 * self.loglik

    @property
    def covariance(self) -> Values:
        """The estimates' covariance matrix, in the order of `estimate`."""
        return self._slopes.T @ self._peak.covariance @ self._slopes

    @property
    def observations(self) -> dict[str, int]:
        """How many are exact, and how many censored in each way."""
        return {_KINDS[kind]: int(count) for kind, count in self._problem.sample.tally().items()}

    @property
    def trace(self) -> list[dict[str, Any]]:
        """The method's start and each of its steps, as `{"estimate": ..., "loglik": ...}`."""
        law = self._setting.law
        return [{"estimate": self._named(law.parameters(point)), "loglik": float(value)} for point, value in self._path]

    @property
    def scheme(self) -> dict[str, Any] | None:
        """The fixed thresholds under which the rows were observed, or None if no thresholds account for them."""
        scheme = self._problem.scheme
        return None if scheme is None else display.thresholds(scheme, self.model.discrete)

    @cached_property
    @np.errstate(all="ignore")
    def bias_corrected(self) -> dict[str, float] | None:
        """The estimates less their first-order bias. None without a `scheme`, with constraints, or at a corner."""
        problem, law = self._problem, self._setting.law
        if not (problem.scheme and law.size) or problem.constraints or law.family.has_kink or self.method == "counts":
            return None
        corrected = (
            law.parameters(self._peak.point) - Expectations(law, self._peak.point, problem.scheme).bias() / self.n
        )
        return self._named(corrected) if np.isfinite(law.point(corrected)).all() else None

    def wald(self, level: float = 0.95) -> dict[str, Bounds]:
        """Each estimate, less and plus a multiple of its standard error."""
        z = _normal_score(level)
        return {name: (value - z * self.se[name], value + z * self.se[name]) for name, value in self.estimate.items()}

    def _profile(self, quantity: Quantity) -> Profile:
        return Profile(self._problem, self._peak, quantity)

    def _profiles(self) -> dict[str, Profile]:
        return {name: self._profile(Parameter(self._setting.law, place)) for place, name in enumerate(self.estimate)}

    @np.errstate(all="ignore")
    def profile(self, level: float = 0.95) -> dict[str, Bounds]:
        """Profile likelihood intervals. Where the likelihood never falls far enough, the end is the range's."""
        return {name: profile.ends(_normal_score(level)) for name, profile in self._profiles().items()}

    @np.errstate(all="ignore")
    def interval(self, expression: str, level: float = 0.95) -> Estimate:
        """Estimate an expression in the parameters, `quantile(p)`, `survival(t)` and `cdf(t)`."""
        quantity, z = read_quantity(self._setting, expression), _normal_score(level)
        value, gradient, _ = unpack(quantity.jet(self._peak.point))
        value, error = float(value), float(standard_errors(gradient[:, None], self._peak.covariance)[0])
        if not np.isfinite(value + error):
            raise InputError(f"{expression} has no finite value and slope at the estimate")
        if value == error == 0:
            raise InputError(f"{expression} is 0 at the estimate, or too small for floating point")
        return Estimate(
            expression, value, error, (value - z * error, value + z * error), self._profile(quantity).ends(z)
        )

    @np.errstate(all="ignore")
    def test(self, hypothesis: str | Iterable[str]) -> RatioTest:
        """The likelihood-ratio test of one or more equations, such as "shape = 1"."""
        equations = read_equations(hypothesis)
        gaps, stated = vanishing(self._setting, equations), ", ".join(map(str, equations))
        try:
            statistic = max(2 * (self.loglik - float(self._problem.highest([self._peak.point], gaps).loglik)), 0.0)
        except Infeasible:
            raise InputError(
                f"the hypothesis {stated} holds nowhere inside the parameters' ranges, or repeats itself"
            ) from None
        return RatioTest(stated, statistic, len(gaps), float(special.chdtrc(len(gaps), statistic)))

    @np.errstate(all="ignore")
    def plot_qq(self, path: str | os.PathLike[str]) -> None:
        """The data's quantiles, estimated without the model and allowing for censoring, against the fit's."""
        display.figures_for(path).draw_qq(path, self._problem, self._peak.point, self.model.name)

    @np.errstate(all="ignore")
    def plot_profile(self, path: str | os.PathLike[str], level: float = 0.95) -> None:
        """Each parameter's profile likelihood, with the line that cuts off its interval."""
        figures, z = display.figures_for(path), _normal_score(level)
        figures.draw_profiles(
            path, {name: each.curve(1.3 * z) for name, each in self._profiles().items()}, z * z, level
        )

    def plot_trace(self, path: str | os.PathLike[str]) -> None:
        """The method's path: each parameter, and the log-likelihood still to gain, against the iteration."""
        values = {name: [step["estimate"][name] for step in self.trace] for name in self.estimate}
        display.figures_for(path).draw_trace(path, values, [self.loglik - value for _, value in self._path])

    def summary(
        self, level: float = 0.95, profile: bool = False, intervals: Iterable[str] = (), tests: Iterable[str] = ()
    ) -> display.Summary:
        """Everything asked for in one value, which prints as a table and has `latex()` and `as_dict()`."""
        return display.Summary(
            self,
            level,
            self.profile(level) if profile else None,
            [self.interval(expression, level) for expression in intervals],
            [self.test(hypothesis) for hypothesis in tests],
        )

    def __repr__(self) -> str:
        return str(self.summary())
