"""A model's numbers by quadrature: they use its density alone, so they can check every derived formula."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

import numpy as np

from numerics.compiler import compile_trees
from numerics.fitting.family import Range
from numerics.information import Density, Window
from numerics.primitives import Values
from proofs.kernel.terms import ONE, ZERO, Term, subterms
from proofs.models.inversion import solutions
from proofs.models.model import Model
from proofs.models.points import Points
from proofs.syntax.trees import to_tree

WHOLE = (-inf, inf)
UNCENSORED = Window(-inf, -inf, inf, inf)
_REACH_OF_GAMMA_RATIOS = 1e10


class Quadrature:
    """Each method works at the first of the points that it is given."""

    def __init__(self, model: Model) -> None:
        self.model, self.names = model, [*model.params, *model.known]
        inside = [part.args[0] for part in subterms(model.density) if part.op == "abs" and "x" in part.free]
        self.has_kink = any(not part.free.isdisjoint(model.params) for part in inside)
        corners = [] if model.discrete else [root for part in inside for root in solutions("x", part, ZERO)]
        gammas = [part for part in subterms(model.density) if part.op == "gamma" and "x" in part.free]
        self.density = Density(
            to_tree(model.density),
            Range(*[to_tree(end) if end else None for end in (model.edges.lower, model.edges.upper)]),
            model.discrete,
            self.names,
            len(model.params),
            compile_trees([to_tree(corner) for corner in corners], self.names),
            _REACH_OF_GAMMA_RATIOS if model.discrete and gammas[1:] else inf,
        )

    def _values(self, point: Points) -> Values:
        return np.array([point.columns[name][0] for name in self.names])

    def window(self, point: Points) -> Window:
        given = {kind: point.value(threshold) for kind, threshold in self.model.cuts.items()}
        start, stop = given.get("truncate_left", -inf), given.get("truncate_right", inf)
        return Window(start, given.get("censor_left", start), given.get("censor_right", stop), stop)

    def integrals(self, terms: Sequence[Term], point: Points, ends: tuple[float, float] = WHOLE) -> Values:
        """The integral, or the sum, of each term times the density between the ends."""
        program = self.density.program([to_tree(term) for term in terms])
        return self.density.integrals(program, self._values(point), *ends)

    def mass(self, point: Points, ends: tuple[float, float] = WHOLE) -> float:
        return float(self.integrals([ONE], point, ends)[0])

    def information(self, point: Points, window: Window | None = None, counts_only: bool = False) -> Values:
        """The information in one recorded observation, under the model's scheme unless a window is given."""
        return self.density.information(self._values(point), window or self.window(point), counts_only)

    def sample_jet(self, point: Points, data: Values, censored: Sequence[int]) -> tuple[Values, Values, Values]:
        """The log-likelihood, score and Hessian of exact data, with so many more censored on the left and right."""
        return self.density.sample_jet(self._values(point), self.window(point), data, censored)

    def row_jet(self, point: Points) -> tuple[Values, ...]:
        """The log-density, score and Hessian at the point's x, whatever the scheme."""
        return self.density.sample_jet(self._values(point), UNCENSORED, point.columns["x"][:1], (0, 0))

    def bias(self, point: Points) -> Values:
        """n times the first-order bias."""
        return self.density.bias(self._values(point), self.window(point), self.has_kink)
