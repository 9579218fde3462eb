"""Expected information and first-order bias under any scheme, by summing over a rule for all its outcomes."""

import numpy as np

from numerics.fitting.family import Law
from numerics.fitting.jets import Jet, Point, inverse, outer, unpack
from numerics.fitting.quadrature import merged_jets
from numerics.fitting.regions import interval_jets, row_jets
from numerics.fitting.rules import Rule, settled
from numerics.fitting.sample import Sample, Scheme
from numerics.primitives import Values

_QUICK = Rule()
_FIRST_DIFFERENCE = {-2: 1 / 12, -1: -2 / 3, 1: 2 / 3, 2: -1 / 12}


def _outcomes(law: Law, point: Point, scheme: Scheme, rule: Rule, counts_only: bool) -> tuple[Values, Jet, Values]:
    """Of each outcome of one observation, before truncation: its log-probability, its jet, and whether it is remote."""
    entry, limit = scheme.truncate_left, scheme.truncate_right
    rights, repeats = np.unique(np.minimum(scheme.censor_right, limit), return_counts=True)
    left, shares = max(scheme.censor_left, entry), repeats / repeats.sum()
    # A value between two successive censoring times is seen exactly in every row with a later time.
    gaps = np.append(left, rights[:-1]), rights
    (gap, _, log_mass), jets, remote = rule.sampled(law, point, lambda y: law.jets("latent", point, y), *gaps)
    log_mass = log_mass + np.log(shares[::-1].cumsum()[::-1])[gap]
    if counts_only:
        jets = _merged(log_mass, jets)
        log_mass, remote = jets[0], np.array([False])
    lower, upper = np.append(entry, rights), np.append(left, np.full(len(rights), limit))
    possible = np.maximum(lower, law.lower) < np.minimum(upper, law.upper)
    if possible.any():
        censored = rule.regions(law, point, lower[possible], upper[possible])
        log_mass = np.append(log_mass, censored[0] + np.log(np.append(1, shares)[possible]))
        jets, remote = np.hstack([jets, censored]), np.append(remote, np.zeros(possible.sum(), dtype=bool))
    kept = log_mass > log_mass.max(initial=-np.inf) - 700
    return log_mass[kept], jets[:, kept], remote[kept]


def _merged(log_mass: Values, jets: Jet) -> Jet:
    return merged_jets(np.zeros(len(log_mass), dtype=int), log_mass, jets, 1)


class Expectations:
    """What one recorded observation gives on average. `information` is Fisher's, in the coordinates.

    With `counts_only`, an observation says only whether and how it is censored.
    """

    def __init__(self, law: Law, point: Point, scheme: Scheme, rule: Rule = _QUICK, counts_only: bool = False) -> None:
        self._law, self._point, self._scheme, self._rule = law, point, scheme, rule
        log_mass, jets, self._remote = _outcomes(law, point, scheme, rule, counts_only)
        self._log_seen = 0.0
        if scheme.is_truncated:
            window = _merged(log_mass, jets)
            jets, self._log_seen = jets - window, window[0, 0]
            jets[np.abs(jets) < 1e-13 * np.abs(window)] = 0  # What is left of a constant score is rounding.
        self._masses = np.exp(log_mass - self._log_seen)
        _, self._scores, self._hessians = unpack(jets)
        self.information = self._mean(outer(self._scores, self._scores))

    def _mean(self, values: Values) -> Values:
        return settled(values, self._masses, self._remote)

    def bias(self, has_kink: bool = False) -> Values:
        """n times the bias of each parameter's estimate (Cox and Snell, 1968).

        Bartlett's third identity removes the third derivatives from their formula: with V the inverse information,
        the bias of the coordinates is -V E[U (U'VU + trace(VH))]/2 for score U and Hessian H. At a kink the
        Hessian has a spike, and the information's slopes replace it.
        """
        scores, variance = self._scores, covariance(self.information)
        squares = outer(scores, scores)
        if has_kink:
            slopes = self._information_slopes()
            moments = slopes.transpose(1, 0, 2) + (self._mean(scores[:, None, None] * squares) - slopes) / 2
        else:
            moments = self._mean(scores[:, None, None] * (squares + self._hessians))
        bias = -variance @ np.tensordot(moments, variance) / 2
        _, slopes, curvatures = unpack(self._law.parameter_jets(self._point).T)
        return bias @ slopes + np.tensordot(variance, curvatures) / 2

    def _information_slopes(self) -> Values:
        def at(move: Values) -> Values:
            return Expectations(self._law, list(self._point + move), self._scheme, self._rule).information

        moves = np.diag(1e-3 / np.sqrt(self.information.diagonal()))
        return np.array([sum(w * at(k * move) for k, w in _FIRST_DIFFERENCE.items()) / move.sum() for move in moves])

    def missing(self) -> Values:
        """The share of the complete data's information that the scheme loses: the derivative of the EM map."""
        complete = Expectations(self._law, self._point, Scheme(), self._rule).information
        return np.eye(self._law.size) - np.exp(self._log_seen) * covariance(complete) @ self.information


def empirical_information(law: Law, point: Point, sample: Sample) -> Values:
    """The sum over rows of the score's outer square, which estimates the information whatever the scheme.

    One outlier can make that sum vast, so it is held to what the complete data would give.
    """
    jets, drawn = row_jets(law, point, sample.lower, sample.upper), sample.size
    if windows := sample.windows:
        seen = interval_jets(law, point, *windows)
        jets, drawn = jets - seen, sample.weights @ np.exp(-seen[0])
    scores = unpack(jets)[1]
    empirical = outer(scores, scores) @ sample.weights
    complete = drawn * Expectations(law, point, Scheme()).information
    if not np.isfinite(empirical + covariance(complete)).all():
        return empirical
    root = np.linalg.cholesky(complete)
    shares, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, empirical).T))
    return root @ axes * shares.clip(max=1) @ (root @ axes).T


def covariance(information: Values) -> Values:
    """The inverse, or not a number if the information is singular or has no value."""
    is_regular = np.isfinite(information).all() and flat_direction(information) is None
    return inverse(information) if is_regular else np.full_like(information, np.nan)


def flat_direction(information: Values) -> Values | None:
    """A direction in which the parameters can move unnoticed, if there is one."""
    scale = np.sqrt(np.where(information.diagonal() > 0, information.diagonal(), 1))
    sizes, directions = np.linalg.eigh(information / np.outer(scale, scale))
    if sizes[0] > 1e-12:
        return None
    direction = np.where(np.abs(directions[:, 0]) > 1e-6, directions[:, 0], 0) / scale
    return direction / direction[direction.nonzero()[0][0]]
