"""The inverse information and the bias: multiplied out where that is short, and otherwise in named layers."""

from __future__ import annotations

from functools import cached_property
from itertools import combinations_with_replacement

import sympy as sp

from proofs.models.observation import Observation, attempt, needed
from proofs.models.shapes import size
from proofs.models.tidy import Tidy

# With one parameter the layers are simple, so they are used sooner.
_SHORT_VARIANCE, _SHORT_BIAS = (14, 22), (40, 70)
# A normal form past this size has no short layout, and takes long to try.
_HOPELESS = 500
_MOST_FOR_COFACTORS = 3
_WORTH_MULTIPLYING = 0.6


class Layers:
    """I names the information's entries, V those of its inverse, and B the vector that V turns into the bias."""

    def __init__(self, observation: Observation, tidy: Tidy) -> None:
        self.observation, self.tidy = observation, tidy
        self.places = range(len(observation.parameters))
        # The matrix of names that each layered quantity is written in.
        self.named: dict[str, sp.Matrix] = {}

    def _is_short(self, entries: sp.Matrix | None, limits: tuple[int, int]) -> bool:
        if entries is None or any(size(entry) > _HOPELESS for entry in entries):
            return False
        return all(size(self.tidy.shortened(entry)) <= limits[len(self.places) > 1] for entry in set(entries))

    def _suffix(self, *places: int) -> str:
        return "_" + "".join(str(place + 1) for place in places) if self.places[1:] else ""

    def _named(self, letter: str, matrix: sp.Matrix, meaning: str) -> sp.Matrix:
        order = ", ".join(f"`{parameter}`" for parameter in self.observation.parameters)
        names: dict[tuple[int, int], sp.Expr] = {}
        words = f"`{letter}_jk` is {meaning}, in the order {order}" if self.places[1:] else f"`#` is {meaning}"
        for i, j in combinations_with_replacement(self.places, 2):
            names[i, j] = names[j, i] = self.tidy.named(letter + self._suffix(i, j), matrix[i, j], words)
        return sp.Matrix(*matrix.shape, lambda i, j: names[i, j])

    @cached_property
    def _information(self) -> sp.Matrix:
        return self._named("I", needed(self.observation.information), "the information")

    @cached_property
    def covariance(self) -> sp.Matrix:
        inverse = self.observation.inverse_information
        if len(self.places) > _MOST_FOR_COFACTORS or self._is_short(inverse, _SHORT_VARIANCE):
            return needed(inverse)
        named = self.named["covariance"] = self._information
        return (named.adjugate() / named.det(method="laplace")).applyfunc(self.tidy.keep)

    @cached_property
    def inverse(self) -> sp.Matrix:
        """A name for each entry of the covariance."""
        return self._named("V", self.covariance, "the inverse of the information")

    @cached_property
    def biases(self) -> sp.Matrix:
        """A name for each entry of the bias."""
        meanings = [f"`#` is the bias of `{name}` times the sample size" for name in self.observation.parameters]
        return sp.Matrix([self.tidy.named("b" + self._suffix(i), self.bias[i], meanings[i]) for i in self.places])

    def variance_ratio(self, other_variance: sp.Expr) -> sp.Expr:
        """The one parameter's variance over another estimator's."""
        observation, tidy = self.observation, self.tidy
        inverse = needed(observation.inverse_information)
        reduced = observation.algebra.normal(inverse[0] / other_variance)
        layers = size(tidy.shortened(other_variance)) + size(tidy.shortened(needed(observation.information)[0]))
        if self._is_short(inverse, _SHORT_VARIANCE) or size(tidy.shortened(reduced)) < _WORTH_MULTIPLYING * layers:
            return reduced
        return tidy.keep(1 / (self._information[0] * tidy.shortened(other_variance)))

    @cached_property
    def bias(self) -> sp.Matrix:
        observation, tidy = self.observation, self.tidy
        weights, inverse = needed(observation.bias_weights), observation.inverse_information
        if inverse is not None and sum(map(size, inverse)) < _HOPELESS:
            pulled = sp.Matrix([sum(weight.multiply_elementwise(inverse)) for weight in weights])
            reduced = attempt(lambda: (inverse * pulled).applyfunc(observation.algebra.normal))
            if self._is_short(reduced, _SHORT_BIAS):
                return reduced
        if not self.places[1:]:
            self.named["bias"] = self._information.applyfunc(lambda entry: 1 / entry)
            return sp.Matrix([tidy.keep(tidy.named("B", weights[0][0]) / self._information[0] ** 2)])
        named, pulls = self.inverse, []
        self.named["bias"] = named
        for r, weight in enumerate(weights):
            both = weight + weight.T - sp.diag(*weight.diagonal())
            terms = [named[t, u] * tidy.shortened(both[t, u]) for t in self.places for u in self.places[t:]]
            pulls.append(tidy.named("B" + self._suffix(r), tidy.keep(sp.Add(*terms))))
        return (named * sp.Matrix(pulls)).applyfunc(tidy.keep)
