"""Iterate an EM map, keeping the evidence: the path, the likelihood along it and the rate of convergence."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from numerics.primitives import Values

_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True)
class EMRun:
    """`path[0]` is the start. A point is a float, or an array with one entry a parameter."""

    path: Values
    logliks: Values
    converged: bool

    @property
    def limit(self) -> Values:
        return self.path[-1]

    @property
    def iterations(self) -> int:
        return len(self.path) - 1

    @property
    def _moves(self) -> Values:
        return np.diff(self.path.reshape(len(self.path), -1), axis=0)

    @property
    def rate(self) -> float:
        """The ratio of successive steps, read where they are small yet still well above rounding error."""
        lengths = np.abs(self._moves).max(axis=1, initial=0)
        clear = np.flatnonzero(lengths[1:] > 1e-8 * np.abs(self.limit).max())
        return float(lengths[clear[-1] + 1] / lengths[clear[-1]]) if clear.size else 0.0

    @property
    def monotone(self) -> bool:
        """Whether each parameter moved one way only, up to rounding."""
        slack = 100 * _ROUNDING * np.abs(self.path[1:]).reshape(self._moves.shape)
        return bool(((self._moves >= -slack).all(axis=0) | (self._moves <= slack).all(axis=0)).all())

    @property
    def never_falls(self) -> bool:
        """Whether no step lowered the log-likelihood, up to rounding."""
        return bool((np.diff(self.logliks) >= -1e-12 * (1 + np.abs(self.logliks[1:]))).all())


def run_em(
    step: Callable[[Values], Values],
    start: Values,
    loglik: Callable[[Values], Values],
    tolerance: Values = 0.0,
    max_iterations: int = 100_000,
) -> EMRun:
    """Apply `step` until it moves no parameter by more than `tolerance` or rounding error.

    >>> run = run_em(lambda m: 1 + m / 2, 0.0, lambda m: -((m - 2) ** 2))
    >>> round(float(run.limit), 12), run.rate, run.monotone, run.never_falls
    (2.0, 0.5, True, True)
    """
    path = [np.asarray(start, dtype=float)[()]]
    converged = False
    while not converged and len(path) <= max_iterations:
        point = np.asarray(step(path[-1]), dtype=float)[()]
        if not np.isfinite(point).all():
            break
        converged = bool((np.abs(point - path[-1]) <= tolerance + _ROUNDING * np.abs(point)).all())
        path.append(point)
    return EMRun(np.array(path), np.array([loglik(point) for point in path]), converged)
