"""The EM map of any law: the E-step is a rule for the unseen values, and the M-step maximises over them too."""

from collections.abc import Callable

import numpy as np

from numerics.fitting.jets import Point
from numerics.fitting.likelihood import Group, log_likelihood
from numerics.fitting.maximum import Problem
from numerics.fitting.newton import climb
from numerics.fitting.quadrature import nodes
from numerics.fitting.regions import interval_jets, sides
from numerics.fitting.sample import blocks, distinct_intervals
from numerics.primitives import Values

MAX_INTERVALS = 100_000


def _without_overlaps(lower: Values, upper: Values, log_weight: Values) -> tuple[Values, ...]:
    """The same weighted intervals, with nested tails cut into gaps so that each is integrated once."""
    above, below, between = sides(lower, upper)
    rising, falling = lower[above].argsort(), upper[below].argsort()[::-1]
    starts, ends = lower[above][rising], upper[below][falling]
    weights = (np.logaddexp.accumulate(part) for part in (log_weight[above][rising], log_weight[below][falling]))
    return (
        np.r_[starts, np.append(ends, -np.inf)[1:], lower[between]],
        np.r_[np.append(starts, np.inf)[1:], ends, upper[between]],
        np.concatenate([*weights, log_weight[between]]),
    )


def em_map(problem: Problem) -> Callable[[Values], Values]:
    """One EM step, on the coordinates. Raises `OverflowError` past `MAX_INTERVALS` distinct censored rows.

    Under truncation the unseen values include those that fell outside the window, (1 - P)/P for each row.
    """
    law, sample = problem.law, problem.sample
    censored = sample.rows(sample.lower < sample.upper)
    lower, upper, count = distinct_intervals(censored.lower, censored.upper, censored.weights)
    # Each row says: `count` over the probability of the given interval, times the density on the unseen one.
    parts = [(count, lower, upper, lower, upper)]
    if sample.windows:
        entry, limit, seen = distinct_intervals(*sample.windows, sample.weights)
        endless = np.full(len(seen), np.inf)
        parts += [(seen, entry, limit, -endless, entry), (seen, entry, limit, limit, endless)]
    table = np.hstack(parts)
    count, given_lower, given_upper, lower, upper = table[:, table[3] < table[4]]
    if len(count) > MAX_INTERVALS:
        raise OverflowError
    exact = [group for group in problem.groups if group.kind == "exact"]

    def unseen(point: Point) -> list[Group]:
        if not len(count):
            return []
        log_weight = np.log(count) - interval_jets(law, point, given_lower, given_upper)[0]
        starts, ends, log_weight = _without_overlaps(lower, upper, log_weight)
        row, y, log_mass = nodes(law, point, starts, ends)
        return list(blocks("latent", y, np.exp(log_mass + log_weight[row])))

    def step(coordinates: Values) -> Values:
        point = list(coordinates)
        expected = log_likelihood(law, exact + unseen(point))
        if not problem.constraints:
            return np.array(climb(expected, point, law.family.bounded).point)
        surface = problem.surface(point)
        return np.array(surface.lift(climb(surface.restrict(expected), surface.start, surface.bounded).point))

    return step
