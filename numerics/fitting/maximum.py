"""Find the maximum of a sample's likelihood and confirm it, or say why there is none."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from numerics.fitting.constraints import Infeasible, Surface
from numerics.fitting.family import Law
from numerics.fitting.information import Expectations, empirical_information
from numerics.fitting.jets import Jet, Objective, Point, inverse, pack, step_scales, unpack
from numerics.fitting.likelihood import log_likelihood
from numerics.fitting.newton import Summit, climb, is_nearly_singular, still_to_gain
from numerics.fitting.sample import Sample, Scheme
from numerics.fitting.simplex import crawl
from numerics.fitting.starts import is_log_concave, landmarks, starts
from numerics.primitives import Values

_PILOT_ROWS = 4000  # A sample of over five times this many rows is first searched on a part of this size.
_CHARTS = 3
_SIDES = {"above": 1, "below": -1}


class NoMLE(ArithmeticError):
    """The likelihood has no single maximum. The message says what it does instead."""


class Peak(NamedTuple):
    """Where a climb ended, in all the coordinates. Only a confirmed peak has a `covariance`.

    A climb is `blocked` if it ended on a slope, where floating point gave out.
    """

    point: Point
    loglik: float
    covariance: Values
    path: list[tuple[Point, Values]]
    blocked: bool = False

    @property
    def confirmed(self) -> bool:
        return self.covariance is not None


class Problem:
    """A law, a sample, functions of the coordinates that must vanish, and the scheme if it was declared."""

    def __init__(
        self, law: Law, sample: Sample, constraints: Sequence[Objective] = (), declared: Scheme | None = None
    ) -> None:
        self.law, self.sample, self.constraints, self._declared = law, sample, constraints, declared
        self.groups = sample.groups()
        self.objective = log_likelihood(law, self.groups)

    def __reduce__(self) -> tuple[Any, ...]:
        return Problem, (self.law, self.sample, self.constraints, self._declared)

    @cached_property
    def scheme(self) -> Scheme | None:
        return self._declared or self.sample.scheme()

    @property
    def has_one_peak(self) -> bool:
        return is_log_concave(self.law) and not (self.sample.windows or self.constraints)

    def scored(self, point: Point) -> Jet:
        """The jet of the log-likelihood, with minus the Fisher information in place of the Hessian."""
        if self.scheme:
            information = self.sample.size * Expectations(self.law, point, self.scheme).information
        else:
            information = empirical_information(self.law, point, self.sample)
        return pack(*unpack(self.objective(point))[:2], -information)

    def surface(self, point: Point, more: Sequence[Objective] = ()) -> Surface:
        bounded = self.law.family.bounded
        scales = step_scales((self.scored if self.law.family.has_kink else self.objective)(point))
        return Surface([*self.constraints, *more], point, np.where(bounded, scales.clip(1e-8, 1), scales), bounded)

    def _climb(self, objective: Objective, scored: Objective, start: Point, bounded: Sequence[bool]) -> Summit:
        if self.law.family.has_kink:
            return crawl(objective, start, bounded, scored)
        summit = climb(objective, start, bounded)
        if not summit.confirmed:
            return summit
        # The last step is of no account in standard errors, yet may alter a flat or nearly singular Hessian.
        last_steps = zip(bounded, summit.point, summit.path[-1][0], strict=True)
        is_flat = any(is_bounded and abs(now - then) > 4e-5 for is_bounded, now, then in last_steps)
        if is_flat or is_nearly_singular(summit.jet, bounded):
            again = climb(objective, summit.point, bounded)
            return again._replace(path=summit.path + again.path[1:])
        return summit

    def ascend(self, start: Point, more: Sequence[Objective] = ()) -> Peak:
        """Climb from `start`, under `more` constraints too. Raises `Infeasible` if they cannot be met."""
        if not (self.constraints or more):
            summit = self._climb(self.objective, self.scored, start, self.law.family.bounded)
            blocked = _is_blocked(summit, self.law.family.bounded)
            return Peak(summit.point, summit.jet[0], _covariance(summit), summit.path, blocked)
        path: list[tuple[Point, Values]] = []
        surface = self.surface(start, more)
        for _ in range(_CHARTS):  # Far from where they were chosen, the free coordinates may cease to serve.
            objective, scored = surface.restrict(self.objective), surface.restrict(self.scored, curved=False)
            summit = self._climb(objective, scored, surface.start, surface.bounded)
            point = surface.lift(summit.point)
            path += [(surface.lift(free), value) for free, value in summit.path]
            if summit.confirmed:
                tangents = surface.tangents(point)
                return Peak(point, summit.jet[0], tangents @ _covariance(summit) @ tangents.T, path)
            blocked = _is_blocked(summit, surface.bounded)
            free, surface = surface.free, self.surface(point, more)
            if surface.free == free:
                break
        return Peak(point, summit.jet[0], None, path, blocked)

    def highest(self, first: Iterable[Point] = (), more: Sequence[Objective] = ()) -> Peak:
        """The best of several climbs, or of one where the likelihood is of a kind that has a single peak."""
        law, sample = self.law, self.sample
        if len(sample.lower) > 5 * _PILOT_ROWS:
            sample = sample.thinned(_PILOT_ROWS)
            pilot = Problem(law, sample, self.constraints, self._declared).highest(first, more)
            if pilot.confirmed and (peak := self.ascend(pilot.point, more)).confirmed:
                return peak
        best: Peak | None = None
        tried, widely = set(), bool(more) or not self.has_one_peak
        for start in chain(first, starts(law, sample, widely, self._lean())):
            if tuple(start) in tried:
                continue
            tried.add(tuple(start))
            try:
                peak = self.ascend(start, more)
            except Infeasible:
                continue
            if peak.confirmed and not widely:
                return peak
            if best is None or self._beats(peak, best):
                best = peak
        if best is None:
            raise Infeasible
        return best

    def _lean(self) -> float:
        return sum([_SIDES.get(group.kind, 0) * float(group.rows.weight) for group in self.groups]) / self.sample.size

    def _beats(self, new: Peak, old: Peak) -> bool:
        if not np.isfinite(old.loglik):
            return True
        if new.confirmed == old.confirmed:
            return new.loglik > old.loglik + 1e-7
        top, runaway = (new, old) if new.confirmed else (old, new)
        # Far out, a value may be high through rounding alone, which the tiniest moves reveal.
        nearby = [self.objective([(1 + k * 1e-14) * value for value in runaway.point])[0] for k in range(-4, 5)]
        is_higher = min(nearby) - 10 * np.ptp(nearby) > top.loglik + 1e-6
        return bool(is_higher == (new is runaway))

    def maximise(self, first: Iterable[Point] = ()) -> Peak:
        """The confirmed maximum. Raises `NoMLE`, or `FloatingPointError` if the likelihood cannot be computed."""
        peak = self.highest(first)
        if peak.confirmed:
            return peak
        if not np.isfinite(peak.loglik):
            raise FloatingPointError
        raise NoMLE(self._why_none(peak))

    def _distinctions(self) -> float:
        """A bound on the number of parameters that the rows can determine: one inspection time gives only one."""
        sample = self.sample
        if (sample.lower == sample.upper).any():
            return np.inf
        entry, limit = sample.windows or (-np.inf, np.inf)
        cuts = np.r_[sample.lower[sample.lower > entry], sample.upper[sample.upper < limit]]
        return len(np.unique(cuts)) * len(np.unique(entry))

    def _why_none(self, peak: Peak) -> str:
        law, tally = self.law, self.sample.tally()
        start, end = law.family.shear @ peak.path[0][0], law.family.shear @ peak.point
        y = landmarks(law, self.sample)[0]
        far = np.abs(end - start) > np.where(law.family.bounded, 2, np.ptp(y) or np.abs(y).max())
        beyond = law.family.from_lines(*np.where(far, np.sign(end - start) * np.inf, end), *law.known)
        ends = [
            f"{name} -> {value:g}"
            for name, value, moved in zip(law.family.parameters, beyond, far, strict=True)
            if moved
        ]
        sides = {"above": "right", "below": "left"}
        cause = "".join(
            f"every row is {sides[kind]}-censored, and " for kind in sides if tally[kind] == self.sample.size
        )
        if ends and (cause or self._distinctions() >= law.size):
            return f"{cause}the likelihood keeps rising as {' and '.join(ends)}".replace("inf", "infinity")
        if peak.blocked and len(peak.path) == 1 and not cause and self._distinctions() >= law.size:
            raise FloatingPointError
        return f"{cause}the likelihood is flat at its top, so the data do not determine every parameter"


def _is_blocked(summit: Summit, bounded: Sequence[bool]) -> bool:
    return not (summit.confirmed or still_to_gain(summit.jet, bounded) < 1e-4)


def _covariance(summit: Summit) -> Values:
    return inverse(-unpack(summit.jet)[2]) if summit.confirmed else None
