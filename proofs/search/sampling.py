"""Points of a context, and the signs that a term is seen to take there. They steer the search."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from random import Random

from flint import arb, ctx, fmpq

from proofs.kernel.balls import NotEnclosed, enclose
from proofs.kernel.context import Context, Fact, context_of
from proofs.kernel.domains import requirements
from proofs.kernel.errors import Rejected
from proofs.kernel.intervals import DOWN, UP
from proofs.kernel.signs import ANY, NEGATIVE, NIL, NONZERO, POSITIVE, signs_of, within
from proofs.kernel.terms import OVER_DATA, Term, number, reindex, substitute, unrolled, variable
from proofs.search.forms import factored, is_zero, normal_arguments, small_tails
from proofs.search.solving import roots

Point = Mapping[str, arb]
_FRACTIONS = [fmpq(*pair) for pair in ((1, 2), (1, 7), (6, 7), (1, 97), (96, 97), (1, 3), (2, 3), (3, 7), (5, 9))]
_FRACTIONS += [fmpq(1, 4999), fmpq(4998, 4999), fmpq(1, 19), fmpq(18, 19), fmpq(10, 13), fmpq(3, 13)]
_DISTANCES = [fmpq(*pair) for pair in ((1, 1), (2, 7), (17, 7), (1, 31), (37, 7), (2, 3), (11, 7), (79, 7), (24, 7))]
_DISTANCES += [fmpq(1, 4999), fmpq(1, 9), fmpq(997, 7), fmpq(1, 2), fmpq(53, 7), fmpq(70001, 7)]
_LINE = [fmpq(0), *[side * distance for distance in _DISTANCES[:9] + _DISTANCES[11:12] for side in (1, -1)]]


def ball_at(term: Term, point: Point, bits: int = 192) -> arb | None:
    try:
        with ctx.workprec(bits):
            return enclose(term, point)
    except (NotEnclosed, KeyError):
        return None


def signs_at(term: Term, point: Point) -> int:
    """One sign; NIL if the value is 0 or looks so at a moderate point; ANY if nothing can be said."""
    for bits in (192, 900):
        ball = ball_at(term if bits == 192 else steady(term, point), point, bits)
        if ball is not None and signs_of(ball) in (NEGATIVE, NIL, POSITIVE):
            return signs_of(ball)
    is_moderate = all(abs(point[name]) < 12 for name in term.free if name in point)
    return NIL if is_moderate and ball is not None and ball.rad() < 1e-200 else ANY


def tails_at(term: Term, point: Point) -> tuple[Term, ...]:
    """The small normal tails at the point, if one of them is small enough to be lost beside 1."""
    balls = {z: ball for z in normal_arguments(term) if (ball := ball_at(z, point)) is not None}
    return small_tails((z, ball < 0) for z, ball in balls.items()) if any(abs(b) > 4 for b in balls.values()) else ()


def steady(term: Term, point: Point) -> Term:
    """The term in a form that does not take a tail from 1 at this point."""
    try:
        return factored(context_of(), term, tails).term if (tails := tails_at(term, point)) else term
    except Rejected:
        return term


def sample_size(context: Context, size: str) -> int:
    span = context.interval(variable(size))
    least = int(span.low.ceil().fmpq()) + span.low_open if 1 <= span.low < 20 else 1
    return max(least, 3) if span.high > 3 else least


def concrete(context: Context, term: Term) -> Term:
    """The term with each sum written out for a small sample."""
    if not term.ops & OVER_DATA and term.free.isdisjoint(context.sizes):
        return term
    return unrolled(substitute(term, {size: number(sample_size(context, size)) for size in context.sizes}))


@lru_cache(maxsize=1024)
def _concrete_context(context: Context) -> Context:
    if not context.sizes:
        return context
    count = max(sample_size(context, size) for size in context.sizes)
    data = [(reindex(term, i, str(k + 1)), signs) for i, term, signs in context.data for k in range(count)]
    facts = [(concrete(context, term), signs) for term, signs in (*context.facts, *data)]
    return Context(tuple(facts), (), frozenset())


def related(context: Context, names: frozenset[str]) -> tuple[frozenset[str], list[Fact]]:
    """The names and the facts that these names are tied to, directly or through others."""
    while True:
        facts = [fact for fact in context.facts if not names.isdisjoint(fact[0].free)]
        wider = names.union(*[term.free for term, _ in facts])
        if wider == names:
            return names, facts
        names = wider


def between(low: arb, high: arb, choice: int) -> arb:
    """The exact point numbered `choice` of a fixed spread over the interval."""
    if low is DOWN and high is UP:
        value = arb(_LINE[choice % len(_LINE)])
    elif low is DOWN or high is UP:
        distance = _DISTANCES[choice % len(_DISTANCES)]
        value = low + distance if high is UP else high - distance
    else:
        value = low + (high - low) * _FRACTIONS[choice % len(_FRACTIONS)]
    return value.mid()


_bounds = lru_cache(maxsize=1024)(Context.bounds)


def _solutions(context: Context, term: Term, name: str) -> tuple[Term, ...]:
    try:
        return roots(context, term, name)
    except Rejected:
        return ()


def _drawn(context: Context, names: list[str], random: Random, choice: int | None) -> dict[str, arb]:
    point: dict[str, arb] = {}
    for name in names:
        span = context.interval(variable(name))
        low, high, fixed, ends = span.low, span.high, None, []
        for bound, signs in _bounds(context, name):
            if bound.free <= point.keys() and (ball := ball_at(bound, point)) is not None:
                fixed = ball if signs == NIL else fixed
                ends += [ball] if signs & NIL else []
                low = ball.upper() if not signs & NEGATIVE and ball > low else low
                high = ball.lower() if not signs & POSITIVE and ball < high else high
        for term, signs in context.facts if fixed is None else ():
            if signs == NIL and term.free - point.keys() == {name} and (solutions := _solutions(context, term, name)):
                fixed = ball_at(solutions[(random.randrange(4) if choice is None else choice) % len(solutions)], point)
        if ends and fixed is None and (random.random() < 0.15 if choice is None else choice < 0):
            fixed = ends[(choice or random.randrange(2)) % len(ends)]
        wide = random.randrange(9) if random.random() < 0.8 else random.randrange(21)
        point[name] = between(low, high, wide if choice is None else choice) if fixed is None else fixed
    return point


def _candidates(context: Context, names: list[str]) -> Iterator[dict[str, arb]]:
    random = Random(0)
    if len(names) == 1:
        span = context.interval(variable(names[0]))
        count = len(_LINE) if span.low is DOWN and span.high is UP else len(_FRACTIONS)
        yield from (_drawn(context, names, random, choice) for choice in (*range(count), -1, -2))
        return
    for _ in range(120):
        yield _drawn(context, random.sample(names, len(names)), random, None)


@lru_cache(maxsize=2048)
def samples(context: Context, names: frozenset[str]) -> list[Point]:
    """Points that meet the facts which bear on these names, in a context without sums."""
    names, facts = related(context, names)

    def meets(point: Point) -> bool:
        balls = ((ball_at(term, point), signs) for term, signs in facts)
        return all(b is not None and within(NIL if b.contains(0) else signs_of(b), s) for b, s in balls)

    with ctx.workprec(192):
        return list(islice(filter(meets, _candidates(context, sorted(names))), 23 if len(names) == 1 else 30))


@lru_cache(maxsize=16384)
def observed(context: Context, term: Term) -> int:
    """The signs that the term has been seen to take; 0 if it has been seen nowhere."""
    try:
        context, term = _concrete_context(context), concrete(context, term)
    except Rejected:
        return 0
    seen = 0
    for point in samples(context, term.free) if term.free else [{}]:
        signs = signs_at(term, point)
        seen |= signs if signs != ANY else 0
        if seen & POSITIVE and seen & NEGATIVE:
            break
    return seen


def strict_sign(context: Context, term: Term) -> int:
    """POSITIVE or NEGATIVE if the term has been seen with that sign and never with the other, else 0."""
    known = context.signs(term) & ~NIL
    seen = known if known in (POSITIVE, NEGATIVE) else observed(context, term) & ~NIL
    return seen if seen in (POSITIVE, NEGATIVE) else 0


def has_points(context: Context) -> bool:
    flat = _concrete_context(context)
    return not flat.is_empty and all(samples(flat, term.free) for term, _ in flat.facts if term.free)


def may_be_undefined(context: Context, term: Term) -> bool:
    """Whether a requirement is seen to fail."""
    return any(
        not inner.signs(condition) & signs
        or not within(observed(inner, condition), signs)
        or (not signs & NIL and is_zero(inner, condition))
        for inner, (condition, signs) in requirements(context, term)
    )


def changes_sign(context: Context, term: Term) -> bool:
    return observed(context, term) & NONZERO == NONZERO
