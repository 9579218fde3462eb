"""Find a point that meets a claim's conditions, and one where the claim fails."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, product

from flint import arb, ctx, fmpq

from proofs.kernel.balls import enclose
from proofs.kernel.checker import goals_of, open_goals
from proofs.kernel.claims import Claim, Relation
from proofs.kernel.context import Fact
from proofs.kernel.domains import requirements
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import link_facts
from proofs.kernel.points import at_point, context_for, sizes, written_out
from proofs.kernel.signs import NIL, NONZERO, POSITIVE, signs_of, within
from proofs.kernel.terms import Term, is_infinite, number, subterms, variable
from proofs.search.algebraic import Step
from proofs.search.candidates import Point, nudged, on_quarter_turns, on_roots, simple_points
from proofs.search.clock import check_time
from proofs.search.forms import is_linear, nodes
from proofs.search.numbers import identified, roundings
from proofs.search.prover import Hint, Prover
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

    def quick_points(self) -> Iterator[Point]:
        is_identity = all(signs == NIL for facts in self.links for _, signs in facts)
        yield from islice(self.points(), 12 if is_identity and not self.needs else 28)
        yield from on_roots(self.context, [term for term, _ in self.needs], list(islice(self.points(), 2)))

    def extreme_points(self) -> Iterator[Point]:
        """A few points far out, and near simple points where the sides touch."""
        if self.closed is None:
            return
        bases = [point for point in islice(self.points(), 12) if self.may_meet(point)]
        gaps = [(term, NONZERO) for facts in self.links for term, signs in facts if signs != NIL]
        touching = [base for base in bases if any(self.state(fact, base) for fact in gaps)]
        for base in [*touching[:3], *bases[:1]] if gaps and len(self.names) < 5 else ():
            yield from nudged(base, self.names, (2, 4, 6, 10))
        # A narrow window is often around a root of an inner sum.
        inner = [node for term, _ in gaps for node in nodes(term, "add") if is_linear(node)]
        yield from islice(on_roots(self.context, inner, bases[:1]), 8)

    def far_points(self) -> Iterator[Point]:
        """Where the sides touch, near there, at extreme scales, and where the margin is least."""
        bases = [point for point in islice(self.points(), 120) if self.may_meet(point)]
        yield from bases
        gaps = [term for facts in self.links for term, _ in facts]
        touching = list(islice(on_roots(self.context, [*gaps, *dict(self.needs)], bases[:3]), 40))
        yield from touching
        yield from (point for base in bases[:1] for point in on_quarter_turns(self.context, gaps, base))
        strict = [(term, NONZERO) for term in gaps]
        touching += [base for base in bases if any(self.state(fact, base) for fact in strict)]
        # A tiny or huge constant sets a scale.
        for size in {node.value for term in gaps for node in subterms(term) if node.op == "num" and node.value}:
            for value in (size, 1 / size, -size, -1 / size) if not fmpq(1, 10**9) < size < 10**9 else ():
                yield from (base | {name: number(value)} for base in bases[:1] for name in self.names)
        edges = list(islice(on_roots(self.context, dict(self.context.facts), bases[:2]), 12))
        for powers in ((1, 2, 4, 6), (3, 5, 8, 10, 13), (16, 20, 30, 100)):
            for base in (*touching[:12], *edges, *bases[:3]):
                yield from nudged(base, self.names, powers)
        for base, term, name in product(bases[:3] if self.names[1:] else bases[:1], gaps, self.names):
            yield from self._least(term, name, base)
        if len(self.names) > 1:
            for base in (*edges, *bases[:2]):
                for moved in filter(self.may_meet, nudged(base, self.names, (4, 7))):
                    yield from nudged(moved, self.names, (1, 4, 7))

    def _least(self, term: Term, name: str, base: Point) -> Iterator[Point]:
        """The points where the gap is locally nearest to 0, along one variable, by ternary search."""
        others = {other: enclose(value, {}) for other, value in base.items()}

        def size(x: fmpq) -> arb:
            ball = ball_at(term, {**others, name: arb(x)})
            return arb.pos_inf() if ball is None else ball.mid() * side

        side = 1 if signs_of(ball_at(term, others) or arb(1)) & POSITIVE else -1
        grid = [fmpq(k, 8) for k in range(-64, 65)]
        sizes = [size(x) for x in grid]
        for k in [k for k in range(1, len(grid) - 1) if sizes[k - 1] > sizes[k] < sizes[k + 1]][:6]:
            low, high = grid[k - 1], grid[k + 1]
            for _ in range(50):
                left, right = (5 * low + 3 * high) / 8, (3 * low + 5 * high) / 8
                low, high = (low, right) if size(left) < size(right) else (left, high)
            yield from (base | {name: value} for value in (number(low), *dict.fromkeys(identified(low, high))))

    def hinted(self, hint: Hint) -> Iterator[Point]:
        """A hint may be about a lemma's own variable; then each of the claim's is given its value in turn."""
        hint = {name: number(value.rational) if value.rational is not None else value for name, value in hint.items()}
        starts = [hint] if hint.keys() <= set(self.names) else []
        starts += [{name: value} for name in self.names for value in hint.values() if not starts and self.names[1:]]
        for start in starts:
            yield from islice(simple_points(self.context, [n for n in self.names if n not in start], start), 6)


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
