"""The distribution that censored rows suggest with no model: Turnbull's estimate, under left truncation too."""

import numpy as np

from numerics.fitting.sample import Sample
from numerics.primitives import Values

_MAX_ITERATIONS = 2000
_TOLERANCE = 1e-7


def plotting_positions(sample: Sample) -> tuple[Values, Values]:
    """Increasing values, and the estimated probability up to each, given the widest window of the sample.

    EM runs on the hazards, so with only exact and right-censored rows its first step is Kaplan and Meier's
    estimate. An exact value is placed in the middle of its step, and an interval at its upper end.
    """
    lower, upper, weights = sample.lower, sample.upper, sample.weights
    entry, limit = sample.windows or (np.full(len(lower), -np.inf), np.inf)
    exact = lower == upper
    ends = exact | (upper < limit)
    values = np.unique(upper[ends])
    cells = len(values) + 1  # Cell j is (values[j - 1], values[j]], and the last has no end.
    last = np.where(ends, values.searchsorted(upper), cells - 1)
    first = np.where(exact, last, values.searchsorted(lower, "right"))

    def running(places: Values, amounts: Values) -> Values:
        return np.bincount(places, amounts, cells + 1).cumsum()[:cells]

    present = running(values.searchsorted(entry, "right"), weights) - running(first[~ends], weights[~ends])
    first, last, weights = first[ends], last[ends], weights[ends]
    mass, is_solved = np.full(cells, 1 / cells), (first == last).all()
    for _ in range(_MAX_ITERATIONS):
        beyond = np.append(mass[::-1].cumsum()[::-1], 0)
        shares = weights / np.maximum(beyond[first] - beyond[last + 1], 1e-12)
        events = (mass * (running(first, shares) - running(last + 1, shares))).clip(0)
        at_risk = present - (events.cumsum() - events)
        hazards = (events / np.maximum(at_risk, 1e-9)).clip(0, 1 - 1e-9)[:-1]
        before, mass = mass, -np.diff(np.r_[1, (1 - hazards).cumprod(), 0])
        if is_solved or np.abs(mass - before).max() < _TOLERANCE:
            break
    probabilities = mass.cumsum()[:-1] - np.isin(values, lower[exact]) * mass[:-1] / 2
    shown = (mass[:-1] > 0.01 / sample.size) & (probabilities < 1 - 1e-6)
    return values[shown], probabilities[shown]
