"""Expected information and first-order bias under any scheme, by summing over a rule for all its outcomes."""

import numpy as np

from numerics.fitting.family import Law
from numerics.fitting.jets import Jet, Point, inverse, outer, unpack
from numerics.fitting.quadrature import nodes
from numerics.fitting.regions import interval_jet, interval_jets, row_jets
from numerics.fitting.sample import Sample, Scheme
from numerics.primitives import Values


def _outcomes(law: Law, point: Point, scheme: Scheme) -> tuple[Values, Jet]:
    """The probability of each outcome of one observation, and the jet of its log-likelihood."""
    entry, limit = scheme.truncate_left, scheme.truncate_right
    rights, repeats = np.unique(np.minimum(scheme.censor_right, limit), return_counts=True)
    shares = repeats / repeats.sum()
    left = max(scheme.censor_left, entry)
    # A value between two successive censoring times is seen exactly in every row with a later time.
    gap, y, log_mass = nodes(law, point, np.append(left, rights[:-1]), rights)
    lower, upper = np.append(entry, rights), np.append(left, np.full(len(rights), limit))
    possible = np.maximum(lower, law.lower) < np.minimum(upper, law.upper)
    jets = law.jets("latent", point, y)
    jets[0] = log_mass
    if possible.any():
        jets = np.hstack([jets, interval_jets(law, point, lower[possible], upper[possible])])
    if scheme.is_truncated:
        jets -= interval_jet(law, point, entry, limit)[:, None]
    masses = np.exp(jets[0]) * np.append(shares[::-1].cumsum()[::-1][gap], np.append(1, shares)[possible])
    kept = (masses > 0) & np.isfinite(jets).all(axis=0)
    return masses[kept], jets[:, kept]


class Expectations:
    """What one observation under a scheme gives on average. `information` is Fisher's, in the coordinates."""

    def __init__(self, law: Law, point: Point, scheme: Scheme) -> None:
        self._law, self._point, self._scheme = law, point, scheme
        self._masses, jets = _outcomes(law, point, scheme)
        _, self._scores, self._hessians = unpack(jets)
        self.information = (self._scores * self._masses) @ self._scores.T

    def bias(self) -> Values:
        """n times the bias of each parameter's estimate (Cox and Snell, 1968).

        Bartlett's third identity removes the third derivatives from their formula: with V the inverse information,
        the bias of the coordinates is -V E[U (U'VU + trace(VH))]/2 for score U and Hessian H.
        """
        scores, variance = self._scores, inverse(self.information)
        bias = -variance @ (scores * np.tensordot(variance, outer(scores, scores) + self._hessians)) @ self._masses / 2
        _, slopes, curvatures = unpack(self._law.parameter_jets(self._point).T)
        return bias @ slopes + np.tensordot(variance, curvatures) / 2

    def missing(self) -> Values:
        """The share of the complete data's information that the scheme loses: the derivative of the EM map."""
        law, point, scheme = self._law, self._point, self._scheme
        seen = np.exp(interval_jet(law, point, scheme.truncate_left, scheme.truncate_right)[0])
        return np.eye(law.size) - seen * inverse(Expectations(law, point, Scheme()).information) @ self.information


def empirical_information(law: Law, point: Point, sample: Sample) -> Values:
    """The sum over rows of the score's outer square, which estimates the information whatever the scheme."""
    jets = row_jets(law, point, sample.lower, sample.upper)
    if windows := sample.windows:
        jets -= interval_jets(law, point, *windows)
    scores = unpack(jets)[1]
    return outer(scores, scores) @ sample.weights
