"""Find a point that meets a claim's conditions, and one where the claim fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, product

from flint import ctx, fmpq

from proofs.kernel.balls import enclose
from proofs.kernel.checker import goals_of, open_goals
from proofs.kernel.claims import Claim, Relation
from proofs.kernel.context import Fact
from proofs.kernel.domains import requirements
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import link_facts
from proofs.kernel.points import at_point, context_for, sizes, written_out
from proofs.kernel.signs import NIL, signs_of, within
from proofs.kernel.terms import is_infinite, number, variable
from proofs.search.algebraic import Step
from proofs.search.candidates import Point, nudged, on_roots, simple_points
from proofs.search.clock import check_time
from proofs.search.numbers import roundings
from proofs.search.prover import Prover
from proofs.search.sampling import ball_at, steady

# A link's gap, or a requirement, holds, fails, or is too close to call.
HOLDS, FAILS, CLOSE = range(3)


class Instance:
    """A claim for given sizes of its sums, ready to be tried at points."""

    def __init__(self, prover: Prover, claim: Claim, counts: Point) -> None:
        self.prover, self.claim, self.counts = prover, claim, counts
        self.written = written_out(claim, counts)
        self.context = context_for(self.written)
        self.names = sorted(self.written.variables, key=lambda name: name not in self.context.names)
        self._exact_tries = 0

    @cached_property
    def closed(self) -> list[Relation] | None:
        """The relations without limits and integrals, if they can be evaluated for all points at once."""
        terms = {term: self.prover.evaluator.likely_value(self.context, term) for term in self.written.terms}
        if not all(terms.values()) or any(map(is_infinite, filter(None, terms.values()))):
            return None
        return [chain.map(lambda term: terms[term] or term) for chain in self.written.relations]

    @cached_property
    def needs(self) -> list[Fact]:
        terms = [term for chain in self.closed or () for term in chain.terms]
        return list(dict.fromkeys(fact for term in terms for _, fact in requirements(self.context, term)))

    @cached_property
    def links(self) -> list[list[Fact]]:
        return [link_facts(chain) for chain in self.closed or ()]

    def points(self) -> Iterator[Point]:
        return simple_points(self.context, self.names)

    def state(self, fact: Fact, point: Point) -> int:
        """Rises in precision until the sign is plain, as far as the point's size makes worthwhile."""
        height = max((value.rational.height_bits() for value in point.values() if value.rational), default=0)
        for bits in (128 + 2 * height, most := 640 + min(24 * height, 4 * height + 10_000)):
            with ctx.workprec(bits):
                balls = {name: enclose(point[name], {}) for name in fact[0].free}
                ball = ball_at(fact[0] if bits < most else steady(fact[0], balls), balls, bits)
            if ball is not None and (within(signs_of(ball), fact[1]) or not signs_of(ball) & fact[1]):
                return HOLDS if signs_of(ball) & fact[1] else FAILS
            if ball is not None and fact[1] & NIL and height < 4:
                break
        return HOLDS if ball is not None and fact[1] & NIL else CLOSE

    def may_meet(self, point: Point) -> bool:
        return all(self.state(fact, point) != FAILS for fact in self.context.facts)

    def witness(self) -> Step | None:
        bases = list(islice(self.points(), 2)) or [dict.fromkeys(self.names, number(1))]
        for point in chain(islice(self.points(), 300), self._near_edges(bases)):
            check_time()
            if all(self.state(fact, point) == HOLDS for fact in self.context.facts):
                try:
                    premises = open_goals(at_point(self.claim, self.counts | point)[0])
                except Rejected:
                    continue
                if (proofs := self.prover.solve_all(premises)) is not None:
                    return {"point": self.counts | point, "premises": proofs}
        return None

    def _near_edges(self, bases: list[Point]) -> Iterator[Point]:
        for edge in chain(on_roots(self.context, [term for term, _ in self.context.facts], bases), bases):
            yield edge
            yield from nudged(edge, self.names)

    def fault(self, point: Point) -> int:
        """FAILS if the claim seems to fail at the point, CLOSE if only exact work can tell."""
        if self.closed is None:
            return CLOSE if self.may_meet(point) else HOLDS
        if any(self.state(fact, point) != HOLDS for fact in self.context.facts):
            return HOLDS
        for fact in self.needs:
            if state := self.state(fact, point):
                return state
        sides = [{self.state(fact, point) for fact in facts} - {HOLDS} for facts in self.links]
        if self.claim.arrow and (FAILS in sides[0]) and (self.claim.arrow == "=>" or FAILS in sides[1]):
            return HOLDS
        return min(set().union(*sides), default=HOLDS)

    def refutation(self, points: Iterable[Point], simplify: bool = False) -> Step | None:
        """A certificate for the first of the points at which the kernel agrees that the claim fails."""
        for point in points:
            check_time()
            state = self.fault(point)
            is_small = all(
                value.size < 12 and (value.rational or fmpq(0)).height_bits() < 64 for value in point.values()
            )
            if state == CLOSE and is_small and self._exact_tries < (30 if self.closed else 6) * self.prover.effort:
                self._exact_tries += 1
            elif state != FAILS:
                continue
            if found := self._certified(self._simplified(point) if simplify and state == FAILS else point):
                return found
        return None

    def _simplified(self, point: Point) -> Point:
        for name, value in point.items():
            options = (point | {name: number(short)} for short in roundings(value.rational or fmpq(0)))
            point = next((option for option in options if self.fault(option) == FAILS), point)
        return point

    def _certified(self, point: Point) -> Step | None:
        certificate: Step = {"verdict": "refuted", "point": self.counts | point}
        places = list(enumerate(self.written.relations))
        links = [{"relation": k, "link": j} for k, chain in places for j in range(len(chain.operators))]
        terms = [{"relation": k, "undefined": j} for k, chain in places for j in range(len(chain.terms))]
        is_defined = self.closed is not None and not any(self.state(fact, point) for fact in self.needs)
        for failure in links + terms if is_defined or self.closed is None else terms:
            try:
                proofs = self.prover.solve_all(goals_of(self.claim, certificate | failure))
            except Rejected:
                continue
            if proofs is not None:
                return certificate | failure | {"premises": proofs}
        return None


def instances(prover: Prover, claim: Claim) -> Iterator[Instance]:
    """The claim for a few small sample sizes that its conditions may allow."""
    names, context = sizes(claim), context_for(claim)
    options = []
    for name in names:
        span = context.interval(variable(name))
        least = int(span.low.ceil().fmpq()) if span.low < 1000 else 1000
        options.append([number(k) for k in range(least, least + 4) if k <= span.high])
    for counts in islice(sorted(product(*options), key=lambda counts: max((c.value for c in counts), default=0)), 9):
        instance = Instance(prover, claim, dict(zip(names, counts, strict=True)))
        if not instance.context.is_empty:
            yield instance
