"""The EM map of any law: the E-step is a rule for the unseen values, and the M-step maximises over them too."""

from collections.abc import Callable

import numpy as np

from numerics.fitting.jets import Point
from numerics.fitting.likelihood import Group, log_likelihood, weighted_rows
from numerics.fitting.maximum import Problem
from numerics.fitting.newton import climb
from numerics.fitting.quadrature import log_totals, nodes
from numerics.fitting.regions import interval_jets
from numerics.fitting.sample import distinct_intervals
from numerics.primitives import Values

MAX_INTERVALS = 20_000


def em_map(problem: Problem) -> Callable[[Values], Values]:
    """One EM step, on the coordinates. Raises `OverflowError` past `MAX_INTERVALS` distinct censored rows.

    Under truncation the unseen values include those that fell outside the window, (1 - P)/P for each row.
    """
    law, sample = problem.law, problem.sample
    censored = sample.lower < sample.upper
    lower, upper, count = distinct_intervals(sample.lower[censored], sample.upper[censored], sample.weights[censored])
    own = len(lower)
    if sample.windows:
        entry, limit, seen = distinct_intervals(*sample.windows, sample.weights)
        endless = np.full(len(entry), np.inf)
        lower, upper, count = np.r_[lower, -endless, limit], np.r_[upper, entry, endless], np.r_[count, seen, seen]
    if len(lower) > MAX_INTERVALS:
        raise OverflowError
    exact = log_likelihood(law, [group for group in problem.groups if group.kind == "exact"])

    def step(coordinates: Values) -> Values:
        point = list(coordinates)
        expected = exact
        if len(lower):
            row, y, log_mass = nodes(law, point, lower, upper)
            given = log_totals(row, log_mass, len(lower))
            if sample.windows:
                given[own:] = np.tile(interval_jets(law, point, entry, limit)[0], 2)
            unseen = log_likelihood(
                law, [Group("latent", y, weighted_rows(count[row] * np.exp(log_mass - given[row])))]
            )

            def expected(other: Point) -> Values:
                return np.add(exact(other), unseen(other))

        if not problem.constraints:
            return np.array(climb(expected, point, law.family.bounded).point)
        surface = problem.surface(point)
        return np.array(surface.lift(climb(surface.restrict(expected), surface.start, surface.bounded).point))

    return step
