"""Where a claim might fail: sources of points, from the cheapest to the most thorough."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from flint import arb, fmpq

from proofs.kernel.balls import enclose
from proofs.kernel.signs import NIL, NONZERO, POSITIVE, signs_of
from proofs.kernel.terms import Term, number, subterms
from proofs.search.candidates import Point, nudged, on_quarter_turns, on_roots, simple_points
from proofs.search.forms import is_linear, nodes
from proofs.search.numbers import identified
from proofs.search.prover import Hint
from proofs.search.refuting import Instance
from proofs.search.sampling import ball_at


def quick_points(instance: Instance) -> Iterator[Point]:
    """Simple points, and those where a part may be undefined."""
    is_identity = all(signs == NIL for facts in instance.links for _, signs in facts)
    yield from islice(instance.points(), 12 if is_identity and not instance.needs else 28)
    yield from on_roots(instance.context, [term for term, _ in instance.needs], list(islice(instance.points(), 2)))


def extreme_points(instance: Instance) -> Iterator[Point]:
    """A few points far out, and near simple points where the sides touch."""
    if instance.closed is None:
        return
    bases = [point for point in islice(instance.points(), 12) if instance.may_meet(point)]
    gaps = [(term, NONZERO) for facts in instance.links for term, signs in facts if signs != NIL]
    touching = [base for base in bases if any(instance.state(fact, base) for fact in gaps)]
    for base in [*touching[:3], *bases[:1]] if gaps and len(instance.names) < 5 else ():
        yield from nudged(base, instance.names, (2, 4, 6, 10))
    # A narrow window is often around a root of an inner sum.
    inner = [node for term, _ in gaps for node in nodes(term, "add") if is_linear(node)]
    yield from islice(on_roots(instance.context, inner, bases[:1]), 8)


def far_points(instance: Instance) -> Iterator[Point]:
    """Where the sides touch, near there, at extreme scales, and where the margin is least."""
    bases = [point for point in islice(instance.points(), 120) if instance.may_meet(point)]
    yield from bases
    gaps = [term for facts in instance.links for term, _ in facts]
    touching = list(islice(on_roots(instance.context, [*gaps, *dict(instance.needs)], bases[:3]), 40))
    yield from touching
    yield from (point for base in bases[:1] for point in on_quarter_turns(instance.context, gaps, base))
    strict = [(term, NONZERO) for term in gaps]
    touching += [base for base in bases if any(instance.state(fact, base) for fact in strict)]
    # A tiny or huge constant sets a scale.
    for size in {node.value for term in gaps for node in subterms(term) if node.op == "num" and node.value}:
        for value in (size, 1 / size, -size, -1 / size) if not fmpq(1, 10**9) < size < 10**9 else ():
            yield from (base | {name: number(value)} for base in bases[:1] for name in instance.names)
    edges = list(islice(on_roots(instance.context, dict(instance.context.facts), bases[:2]), 12))
    for powers in ((1, 2, 4, 6), (3, 5, 8, 10, 13), (16, 20, 30, 100)):
        for base in (*touching[:12], *edges, *bases[:3]):
            yield from nudged(base, instance.names, powers)
    for base, term, name in product(bases[:3] if instance.names[1:] else bases[:1], gaps, instance.names):
        yield from _least(term, name, base)
    if len(instance.names) > 1:
        for base in (*edges, *bases[:2]):
            for moved in filter(instance.may_meet, nudged(base, instance.names, (4, 7))):
                yield from nudged(moved, instance.names, (1, 4, 7))


def _least(term: Term, name: str, base: Point) -> Iterator[Point]:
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


def hinted(instance: Instance, hint: Hint) -> Iterator[Point]:
    """A hint may be about a lemma's own variable; then each of the claim's is given its value in turn."""
    hint = {name: number(value.rational) if value.rational is not None else value for name, value in hint.items()}
    starts = [hint] if hint.keys() <= set(instance.names) else []
    starts += [{name: value} for name in instance.names for value in hint.values() if not starts and instance.names[1:]]
    for start in starts:
        yield from islice(simple_points(instance.context, [n for n in instance.names if n not in start], start), 6)
