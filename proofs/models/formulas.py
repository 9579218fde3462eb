"""A derived quantity with how it is known. A closed form that quadrature does not confirm is dropped here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from time import monotonic, process_time

import numpy as np
import sympy as sp

from numerics.precise.balls import Undefined, Unknown, is_accurate, to_mpf
from numerics.precise.evaluation import Expression
from numerics.precise.trees import Translator
from proofs.derivation.decide import prove
from proofs.derivation.result import Result
from proofs.kernel.claims import Claim, Relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import Term
from proofs.models.derivation import Derivation
from proofs.models.observation import attempt
from proofs.models.points import Points
from proofs.models.tidy import Written
from proofs.syntax.trees import to_tree

CONFIRMATIONS = 3
_MOST_POINTS = 10
_PATIENCE = 2
# A busy machine stretches a time limit by up to this much, and a stretch this small is not worth a second try.
_MOST_STRETCH, _FAIR_STRETCH = 8, 1.3
_TOLERANCE = 1e-8
# The user's point may be extreme enough to cost quadrature most of its digits. A wrong formula misses by more.
_LOOSE_TOLERANCE = 1e-3
_NOISE = 1e-13


@dataclass(frozen=True)
class Measured:
    """A value by quadrature, the size that its error is relative to, and the point with any data that it needs."""

    value: float
    scale: float
    point: Points

    @property
    def rounded(self) -> float:
        """The value, or 0 if it is rounding noise."""
        return 0.0 if abs(self.value) <= _NOISE * self.scale < np.inf else self.value

    def agrees(self, value: float, tolerance: float = _TOLERANCE) -> bool:
        return abs(value - self.value) <= tolerance * (abs(self.value) + self.scale)


Measure = Callable[[Points], Measured]
Claims = Callable[[], Iterable[Claim]]


def precisely(term: Term, point: Points) -> float:
    """The value at the first point with no digit lost to cancellation, or not a number."""
    values = {name: float(point.columns[name][0]) for name in term.free}
    try:
        ball = (
            Expression(Translator({}, {})(to_tree(term)), 60).at(values)
            if np.isfinite([*values.values()]).all()
            else None
        )
    except (Undefined, Unknown):
        ball = None
    return np.nan if ball is None else float(to_mpf(ball)) if is_accurate(ball, 40) else 0.0


class Prover:
    """Decides each claim once, in about `timeout` seconds of processor time. With a timeout of 0 it tries none."""

    def __init__(self, timeout: float) -> None:
        self.timeout, self._stretch = timeout, 1.0
        self._results: dict[Claim, Result] = {}
        self._failures: Counter[str] = Counter()

    def __call__(self, claim: Claim, crosscheck: bool = True) -> Result:
        if claim not in self._results:
            self._results[claim] = self._decided(claim, crosscheck)
        return self._results[claim]

    def _decided(self, claim: Claim, crosscheck: bool) -> Result:
        try:
            if self.timeout:
                return self._allowing_for_load(str(claim), crosscheck)
            reason = "no proof was asked for"
        except InputError as error:  # the claim is past one of the prover's limits
            reason = str(error).splitlines()[0]
        return Result(str(claim), "undecided", claim, reason=reason)

    def _allowing_for_load(self, claim: str, crosscheck: bool) -> Result:
        """The prover's limit is on the clock, so a claim that was cut short by other programs is tried again."""
        while True:
            stretch, clock, processor = self._stretch, monotonic(), process_time()
            result = prove(claim, timeout=self.timeout * stretch, crosscheck=crosscheck)
            waited = monotonic() - clock
            if waited < self.timeout / 2:
                return result
            self._stretch = min(max(waited / (process_time() - processor + 1e-6), 1), _MOST_STRETCH)
            if result.certificate or self._stretch < _FAIR_STRETCH * stretch:
                return result

    def all_of(self, claims: Claims) -> tuple[Result, ...] | None:
        """A proof of each claim, or None if one is not proved."""
        listed = attempt(lambda: list(dict.fromkeys(claims()))) if self.timeout else None
        return tuple(map(self, listed)) if listed is not None and all(map(self._proves, listed)) else None

    def _proves(self, claim: Claim) -> bool:
        """Integrals of one density, or sums of its logarithm, tend to fail together, and each failure takes long."""
        kinds = {"integral", "sum"} & claim.terms[0].ops
        if claim not in self._results:
            if any(self._failures[kind] >= _PATIENCE for kind in kinds):
                return False
            # Quadrature has already been the second opinion on these claims.
            self._failures.update(kinds if self(claim, crosscheck=False).verdict != "proved" else ())
        return self(claim).verdict == "proved"


@dataclass(frozen=True)
class Formula:
    """`name` is as `--expect` takes it. With `per_n`, the quantity is the formula divided by the sample size.

    `written` is None where there is no closed form, and `value` is the number at the user's point. A formula in
    the data has none.
    """

    name: str
    latex: str
    written: Written | None
    value: float | None
    has_value: bool
    per_n: bool
    conditions: tuple[Relation, ...]
    measure: Measure = field(repr=False)
    _prove: Callable[[], tuple[Result, ...]] = field(repr=False)

    @cached_property
    def proofs(self) -> tuple[Result, ...]:
        """The proved claims that lead from the density to the formula, or nothing."""
        return self._prove() if self.written else ()

    @property
    def basis(self) -> str:
        """`proved`, `confirmed` for a closed form that quadrature agrees with, or `numeric`."""
        return "numeric" if not self.written else "proved" if self.proofs else "confirmed"


class Checker:
    def __init__(self, derivation: Derivation, prover: Prover) -> None:
        self.derivation, self.prover = derivation, prover

    def measurements(self, measure: Measure, conditions: Sequence[Relation] = ()) -> list[Measured]:
        """The quantity at the first few sample points at which quadrature settles."""
        derivation = self.derivation
        points = {str(point): point for point in chain(derivation.checks, derivation.points.each())}.values()
        allowed = islice((point for point in points if point.meeting(conditions).count), _MOST_POINTS)
        return list(islice((found for found in map(measure, allowed) if np.isfinite(found.value)), CONFIRMATIONS))

    @np.errstate(all="ignore")
    def formula(
        self,
        name: str,
        latex: str,
        expression: sp.Expr | None,
        measure: Measure,
        claims: Claims,
        conditions: Sequence[Relation] = (),
        per_n: bool = False,
        has_value: bool = True,
    ) -> Formula:
        written = None if expression is None else attempt(self.derivation.tidy, expression)
        if written and not self._is_confirmed(written.flat, self.measurements(measure, conditions)):
            written = None
        at, value = self.derivation.at, np.nan
        if at and has_value:
            measured = measure(at) if self.derivation.at_by_quadrature else Measured(np.nan, np.nan, at)
            value = measured.rounded
            exact = precisely(written.flat, at) if written and at.meeting(conditions).count else np.nan
            if np.isfinite(exact):
                is_wrong = np.isfinite(value) and not measured.agrees(exact, _LOOSE_TOLERANCE)
                written, value = (None, value) if is_wrong else (written, exact)
        number = float(value) if np.isfinite(value) else None
        return Formula(
            name,
            latex,
            written,
            number,
            has_value,
            per_n,
            tuple(conditions),
            measure,
            lambda: self.prover.all_of(claims) or (),
        )

    @staticmethod
    def _is_confirmed(term: Term, measurements: list[Measured]) -> bool:
        return len(measurements) > 1 and all(
            found.agrees(found.point.value(term)) or found.agrees(precisely(term, found.point))
            for found in measurements
        )
