"""Exact points to try, for a witness of the conditions or for a counterexample, the simplest first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice, product
from random import Random

from flint import arb, fmpq

from proofs.kernel.context import Context
from proofs.kernel.errors import Rejected
from proofs.kernel.intervals import DOWN, UP
from proofs.kernel.signs import NEGATIVE, NIL, POSITIVE
from proofs.kernel.terms import PI, Term, number, substitute, variable
from proofs.search.forms import expanded, nodes
from proofs.search.numbers import simplest_between
from proofs.search.sampling import ball_at
from proofs.search.solving import inverses, is_plainly_defined, roots

Point = dict[str, Term]
_SIMPLE = [fmpq(*pair) for pair in ((1, 1), (0, 1), (2, 1), (-1, 1), (1, 2), (3, 1), (-2, 1), (-1, 2), (1, 4), (3, 4))]
_SIMPLE += [fmpq(*pair) for pair in ((3, 2), (5, 1), (-3, 1), (1, 10), (10, 1), (-10, 1), (9, 10), (-1, 10), (4, 1))]
_SIMPLE += [fmpq(*pair) for pair in ((-5, 1), (100, 1), (-100, 1), (1, 100), (1000, 1), (1, 1000), (7, 2), (5, 2))]
POWERS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 30, 50, 100, 300)


def constant(context: Context, term: Term) -> Term:
    return number(term.rational) if term.rational is not None else expanded(context, term)


def choices(context: Context, name: str, known: Point) -> list[Term]:
    """Simple values of a variable within the bounds that the values chosen so far give it."""
    span, ends, excluded = context.interval(variable(name)), [], set()
    low, high = span.low, span.high
    equations = [term for term, signs in context.facts if signs == NIL and term.free - known.keys() == {name}]
    if equations:
        return list(roots(context.without(name), substitute(equations[0], known), name))
    for bound, signs in context.bounds(name):
        if bound.free <= known.keys() and (ball := ball_at(there := substitute(bound, known), {})) is not None:
            low = ball.lower() if not signs & NEGATIVE and ball > low else low
            high = ball.upper() if not signs & POSITIVE and ball < high else high
            ends += [constant(context, there)] if signs & NIL else []
            excluded |= set() if signs & NIL else {there.rational}
    values = [value for value in _SIMPLE if low <= arb(value) <= high]
    if low is not DOWN and high is not UP and low < high and abs(low) + abs(high) < 1e300:
        cuts = [(low + (high - low) * fmpq(k, 7)).mid().fmpq() for k in range(8)]
        values += [simplest_between(cuts[k], cuts[k + 1]) for k in (3, 1, 5, 2, 4)]
    elif (low is DOWN) != (high is UP) and abs(end := high if low is DOWN else low) < 1e300:
        side = -1 if low is DOWN else 1
        values += [fmpq(side * ((side * end.fmpq()).floor() + k)) for k in (1, 2, 10)]
    options = [number(value) for value in values if value not in excluded]
    return list(dict.fromkeys([*options[:3], *ends, *options[3:]]))


def simple_points(context: Context, names: Sequence[str], start: Point | None = None) -> Iterator[Point]:
    """Points in order of how far down each variable's list they reach; after some, at random."""
    cache: dict[tuple[object, ...], list[Term]] = {}

    def build(ranks: Iterable[int]) -> Point | None:
        point = dict(start or {})
        for name, rank in zip(names, ranks, strict=True):
            ties = {other for term, _ in context.facts if name in term.free for other in term.free}
            key = (name, *[point.get(other) for other in sorted(ties)])
            if key not in cache:
                cache[key] = choices(context, name, point)
            if not cache[key] or (len(names) == 1 and rank >= len(cache[key])):
                return None
            point[name] = cache[key][rank % len(cache[key])]
        return point

    def ranked() -> Iterator[Iterable[int]]:
        # First points whose values are all alike, then two whose values all differ.
        for first, step in ((0, 0), (1, 0), (2, 0), (3, 0), (2, 1), (6, 3)) if names[1:] else ():
            yield [first + step * place for place in range(len(names))]
        for top in range(40 if len(names) == 1 else 4 if len(names) == 2 else 2 if len(names) < 5 else 1):
            yield from (ranks for ranks in product(range(top + 1), repeat=len(names)) if top in ranks or not names)
        random = Random(0)
        for tries in count() if len(names) > 1 else ():
            yield [random.randrange(min(4 + tries // 6, 30)) for _ in names]

    seen = set()
    for ranks in islice(ranked(), 3000):
        if (point := build(ranks)) is not None and (key := tuple(point.values())) not in seen:
            seen.add(key)
            yield point


def on_roots(context: Context, terms: Iterable[Term], bases: Sequence[Point]) -> Iterator[Point]:
    """Points where a factor of one of the terms is 0."""
    for term, base in product(terms, bases):
        for name in sorted(term.free):
            others = {other: value for other, value in base.items() if other != name}
            line = substitute(term, others)
            try:
                found = roots(context.substituted(others).without(name), line, name) if name in line.free else ()
            except Rejected:
                continue
            yield from (base | {name: root} for root in found if is_plainly_defined(context, root))


def on_quarter_turns(context: Context, terms: Iterable[Term], base: Point) -> Iterator[Point]:
    """Points near the base where an angle is a multiple of pi/2."""
    for node in (node for term in terms for node in nodes(term, "sin", "cos", "tan")):
        name = min(node.free)
        turns = ball_at(substitute(node.args[0], base) * 2 / PI, {})
        line = substitute(node.args[0], {other: value for other, value in base.items() if other != name})
        if turns is None or not abs(turns) < 1e30:
            continue
        for k in (1, 2, 3, 4, 0, -1, -2, -3):
            angle = PI * (turns.mid().floor().fmpq() + k) / 2
            for value in islice(inverses(context, line, name, angle), 1):
                yield from [base | {name: expanded(context, value)}] if is_plainly_defined(context, value) else ()


def nudged(base: Point, names: Iterable[str], powers: Iterable[int] = POWERS) -> Iterator[Point]:
    """The point with one variable moved a little, or far out."""
    for digits, name, side in product(powers, names, (1, -1)):
        near = base[name] + fmpq(side, 10**digits)
        yield base | {name: near if near.rational is None else number(near.rational)}
        yield base | {name: number(side * 10**digits)}
