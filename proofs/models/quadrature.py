"""A model's numbers by quadrature: they use its density alone, so they can check every derived formula."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from numerics.algebra import stabilise, var
from numerics.compiler import Program, compile_trees
from numerics.fitting.family import Family, Law, Range
from numerics.fitting.information import Expectations
from numerics.fitting.jets import Point, unpack
from numerics.fitting.quadrature import nodes
from numerics.fitting.rules import ThoroughRule, settled
from numerics.fitting.sample import Scheme
from numerics.primitives import Values
from proofs.kernel.terms import ONE, ZERO, Term, subterms
from proofs.models.inversion import solutions
from proofs.models.model import Model
from proofs.models.points import Points
from proofs.syntax.trees import to_tree

WHOLE = (-inf, inf)
_REACH_OF_GAMMA_RATIOS = 1e10
_RESOLUTION = 1e-7


class Window(NamedTuple):
    """What is recorded lies in (start, stop]; of that, (lower, upper] is seen exactly and the rest is censored."""

    start: float
    lower: float
    upper: float
    stop: float


class Quadrature:
    """Each method works at the first of the points that it is given."""

    def __init__(self, model: Model) -> None:
        self.model, self.names = model, [*model.params, *model.known]
        inside = [part.args[0] for part in subterms(model.density) if part.op == "abs" and "x" in part.free]
        self.has_kink = any(not part.free.isdisjoint(model.params) for part in inside)
        corners = [] if model.discrete else [root for part in inside for root in solutions("x", part, ZERO)]
        gammas = [part for part in subterms(model.density) if part.op == "gamma" and "x" in part.free]
        corners_at = compile_trees([to_tree(corner) for corner in corners], self.names)
        self._rule = ThoroughRule(
            lambda law, point: corners_at(*point, *law.known[law.size :]),
            _REACH_OF_GAMMA_RATIOS if model.discrete and gammas[1:] else inf,
        )
        support = Range(*[to_tree(end) if end else None for end in (model.edges.lower, model.edges.upper)])
        self._in_y = {"x": stabilise((Range() if model.discrete else support).from_line(var("@y")))}
        # A parameter without a range is its own coordinate. It is a constant too, as the support may move with it.
        parameters = dict.fromkeys(model.params, Range())
        self._family = Family(to_tree(model.density), None, support, model.discrete, parameters, tuple(self.names))

    def _at(self, point: Points) -> tuple[Law, Point]:
        law = Law(self._family, [point.columns[name][0] for name in self.names])
        return law, law.known[: law.size]

    def window(self, point: Points) -> Window:
        given = {kind: point.value(threshold) for kind, threshold in self.model.cuts.items()}
        start, stop = given.get("truncate_left", -inf), given.get("truncate_right", inf)
        return Window(start, given.get("censor_left", start), given.get("censor_right", stop), stop)

    @np.errstate(all="ignore")
    def integrals(self, terms: Sequence[Term], point: Points, ends: tuple[float, float] = WHOLE) -> Values:
        """The integral, or the sum, of each term times the density between the ends."""
        law, coordinates = self._at(point)
        program = Program([stabilise(to_tree(term), self._in_y) for term in terms], [*self.names, "@y"])

        def table(y: Values) -> Values:
            return np.array([np.broadcast_to(entry, y.shape) for entry in program(*law.known, y)])

        found, values, remote = self._rule.sampled(law, coordinates, table, np.array(ends[:1]), np.array(ends[1:]))
        return settled(values, np.exp(found.log_mass), remote)

    def mass(self, point: Points, ends: tuple[float, float] = WHOLE) -> float:
        return float(self.integrals([ONE], point, ends)[0])

    @np.errstate(all="ignore")
    def resolves(self, point: Points) -> bool:
        """False if the rule finds no mass, or a peak so narrow for its place that floats blur it."""
        found = nodes(*self._at(point), np.array(WHOLE[:1]), np.array(WHOLE[1:])).y
        return bool(found.size) and (self.model.discrete or np.ptp(found) > _RESOLUTION * np.abs(found).max())

    def _expected(self, point: Points, counts_only: bool = False) -> Expectations:
        start, lower, upper, stop = self.window(point)
        return Expectations(*self._at(point), Scheme(lower, upper, start, stop), self._rule, counts_only)

    @np.errstate(all="ignore")
    def information(self, point: Points) -> Values:
        """The information in one recorded observation."""
        return self._expected(point).information

    @np.errstate(all="ignore")
    def count_information(self, point: Points) -> Values:
        """The information in the mere fact that an observation is censored or not."""
        return self._expected(point, counts_only=True).information

    @np.errstate(all="ignore")
    def bias(self, point: Points) -> Values:
        """n times the first-order bias."""
        return self._expected(point).bias(self.has_kink)

    @np.errstate(all="ignore")
    def missing_fraction(self, point: Points) -> float:
        """EM's rate of convergence in large samples: the largest share of information that is missing."""
        missing = self._expected(point).missing()
        return float(np.linalg.eigvals(missing).real.max()) if np.isfinite(missing).all() else np.nan

    @np.errstate(all="ignore")
    def sample_jet(self, point: Points, data: Values, censored: Sequence[int]) -> tuple[Values, Values, Values]:
        """The log-likelihood, score and Hessian of exact data, with so many more censored on the left and right."""
        (law, coordinates), (start, lower, upper, stop) = self._at(point), self.window(point)
        total = law.jets("exact", coordinates, data).sum(axis=1)
        spans = (start, lower), (upper, stop), (start, stop)
        for count, span in zip([*censored, -len(data) - sum(censored)], spans, strict=True):
            if count and span != WHOLE:
                total += count * self._rule.regions(law, coordinates, np.array(span[:1]), np.array(span[1:]))[:, 0]
        return unpack(total)

    @np.errstate(all="ignore")
    def row_jet(self, point: Points) -> tuple[Values, ...]:
        """The log-density, score and Hessian at the point's x, whatever the scheme."""
        law, coordinates = self._at(point)
        return unpack(law.jets("exact", coordinates, point.columns["x"][:1])[:, 0])
