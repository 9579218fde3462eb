"""The order of work on one claim: look for an easy counterexample, then a proof, then harder for each."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from flint import ctx

from proofs.kernel.checker import VERSION, goals_of
from proofs.kernel.claims import Claim
from proofs.kernel.context import PRECISION
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import Sign
from proofs.kernel.points import context_for, require_plain_sums
from proofs.kernel.signs import NEGATIVE
from proofs.kernel.terms import ONE, Term
from proofs.search import suspects
from proofs.search.algebraic import Step
from proofs.search.candidates import Point
from proofs.search.prover import Hint, Prover
from proofs.search.refuting import Instance, instances

RECURSION_LIMIT = 20_000


class NoPoint(Exception):
    """The conditions are proved to contradict each other."""


class _Refuted(BaseException):
    """Unwinds a proof search that has stumbled on a counterexample."""


@contextmanager
def room_to_work() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, RECURSION_LIMIT))
    try:
        with ctx.workprec(PRECISION):
            yield
    finally:
        sys.setrecursionlimit(limit)


class Search:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.prover = claim, Prover(self._follow, self._look_further)
        # A prover of its own, since a counterexample may be sought in the middle of a proof.
        self.refuter = Prover()
        self.refuter.evaluator = self.prover.evaluator
        self.lacks_witness = False
        self._instances: list[Instance] = []
        self._sources = [suspects.extreme_points, suspects.far_points]
        self._is_refuting = False

    def certificate(self) -> Step | None:
        """A certificate whose terms are not yet text. Raises `Rejected` if the claim is beyond the kernel."""
        require_plain_sums(self.claim)
        self._instances = list(instances(self.refuter, self.claim))
        try:
            start = self._witness()
            for _ in range(2) if start is not None else ():
                self._refute(suspects.quick_points, simplify=False)
                if proof := self._proof(start or {}):
                    return proof
                while self._sources:
                    self._look_further()
                self.prover.try_harder()
                self.refuter.try_harder()
        except _Refuted as found:
            return found.args[0]
        return None

    def _witness(self) -> Step | None:
        if not self.claim.conditions:
            return {}
        if found := next(filter(None, (instance.witness() for instance in self._instances)), None):
            return found
        if self.prover.solve(Sign(context_for(self.claim), ONE, NEGATIVE)):
            raise NoPoint
        self.lacks_witness = True
        return None

    def _proof(self, start: Step) -> Step | None:
        certificate = start | {"verdict": "proved"}
        proofs = self.prover.solve_all(goals_of(self.claim, certificate))
        return None if proofs is None else certificate | {"premises": proofs}

    def _refute(self, points: Callable[[Instance], Iterable[Point]], simplify: bool = True) -> None:
        if self.claim.theorem or self._is_refuting:
            return
        self._is_refuting = True
        try:
            for instance in self._instances:
                with suppress(Rejected):
                    if found := instance.refutation(points(instance), simplify):
                        raise _Refuted(found)
        finally:
            self._is_refuting = False

    def _look_further(self) -> None:
        if self._sources and not self._is_refuting:
            self._refute(self._sources.pop(0))

    def _follow(self, hint: Hint) -> None:
        self._refute(lambda instance: suspects.hinted(instance, hint))


def as_json(claim_text: str, certificate: Step) -> Step:
    return {"version": VERSION, "claim": claim_text, **_with_text(certificate)}


def _with_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_text(item) for item in value]
    return value.text if isinstance(value, Term) else value
