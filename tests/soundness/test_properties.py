"""Whatever the kernel computes about a random term must contain, or equal, mpmath's value.

Each check returns how many comparisons it made, so that a generator gone stale fails the test.
"""

import random
from contextlib import suppress
from fractions import Fraction
from math import factorial

import pytest
from flint import arb, fmpq, fmpq_poly

from proofs.kernel.balls import enclose, taylor
from proofs.kernel.context import Context, context_of
from proofs.kernel.derivatives import differentiated
from proofs.kernel.domains import has_exact_requirements, requirements
from proofs.kernel.errors import Rejected
from proofs.kernel.expansions import Expansion
from proofs.kernel.functions import FUNCTIONS
from proofs.kernel.normal import in_field
from proofs.kernel.parser import parse_claim, parse_end, parse_term
from proofs.kernel.points import context_for
from proofs.kernel.polynomials import polynomial_signs
from proofs.kernel.rules.enclosures import piece_signs
from proofs.kernel.rules.quadrature import piece_integral
from proofs.kernel.signs import NEGATIVE, NIL, POSITIVE
from proofs.kernel.terms import apply, is_infinite, number, subterms, variable
from proofs.search.settling import room_to_work
from tests.soundness import generators
from tests.soundness.oracle import points
from tests.soundness.reference import NoValue, Unsure, minus, mp, pair, sign, value

MASK = {-1: NEGATIVE, 0: NIL, 1: POSITIVE}
X = variable("x")


def exact(fraction):
    return fmpq(fraction.numerator, fraction.denominator)


def as_mpf(end):
    return mp.ldexp(*map(int, end.man_exp())) if end.is_finite() else mp.inf if end > 0 else -mp.inf


def lies_between(found, low, high):
    best, noisy = pair(found)
    slack = 1000 * abs(best - noisy)
    return as_mpf(low) <= best + slack and best - slack <= as_mpf(high)


def are_close(left, right):
    with suppress(Unsure):
        return sign(minus(left, right)) == 0
    return True


def in_domain(rng):
    """A term, a context, and points of the context with the term's value at each, or None where it has none."""
    names = rng.choice(["x", "xy"])
    text = generators.expression(rng, rng.randint(1, 4), names)
    if rng.random() < 0.3:
        text = generators.from_table(generators.LAWS)(rng).partition(" = ")[0]
    claim = parse_claim(generators.with_domain(rng, f"{text} = x + y", "xy"))
    term, samples = differentiated(claim.terms[0]), []
    for point in points(claim, rng, 6):
        with suppress(Unsure):
            try:
                samples.append((point, value(term, point)))
            except NoValue:
                samples.append((point, None))
    return term, context_for(claim), samples


def intervals_contain_values(rng):
    term, context, samples = in_domain(rng)
    interval = context.interval(term)
    assert not (samples and context.is_empty)
    for point, found in samples:
        if found is not None:
            assert lies_between(found, interval.low, interval.high), (term, context.facts, point)
            if isinstance(found, Fraction):
                ends = [(interval.low, interval.low_open), (interval.high, interval.high_open)]
                assert not any(is_open and end == exact(found) for end, is_open in ends), (term, context.facts, point)
            with suppress(Unsure):
                assert interval.signs & MASK[sign(found)], (term, context.facts, point)
    return len(samples)


def signs_do_not_depend_on_earlier_questions(rng):
    term, context, _ = in_domain(rng)
    nodes = [node for whole in (term, *dict(context.facts)) for node in subterms(whole)]
    forward, backward = (Context(context.facts, (), frozenset()) for _ in range(2))
    assert list(map(forward.signs, nodes)) == list(map(backward.signs, nodes[::-1]))[::-1], (term, context.facts)
    return 1


def requirements_are_the_domain(rng):
    term, context, samples = in_domain(rng)
    facts = [fact for _, fact in requirements(context, term)]
    for point, found in samples:
        with suppress(Unsure):
            are_met = all(MASK[sign(value(need, point))] & signs for need, signs in facts)
            if are_met or has_exact_requirements(context, term):
                assert are_met == (found is not None), (term, point)
    return len(samples)


def normal_forms_keep_values(rng):
    term, context, samples = in_domain(rng)
    form, signs = in_field(context, lambda field: (field.term(field.of(term)), field.signs(field.of(term))))
    for point, found in samples:
        if found is not None:
            with suppress(Unsure):
                assert are_close(value(form, point), found), (term, form, context.facts, point)
                assert signs & MASK[sign(found)], (term, context.facts, point)
    return len(samples)


def derivatives_match_differences(rng):
    term = apply("diff", parse_term(generators.expression(rng, rng.randint(1, 3), "xxy")), X, X, rng.randint(1, 3))
    point = {name: Fraction(rng.randint(-8, 16), 4) for name in "xy"}
    if not all(MASK[sign(value(need, point))] & signs for _, (need, signs) in requirements(context_of(), term)):
        return 0
    slope = pair(value(differentiated(term), point)).best
    assert mp.almosteq(slope, pair(value(term, point)).best, 1e-15, 1e-15), (term, point)
    return 1


def random_range(rng):
    """A centre, a radius, and points that include both ends."""
    centre, radius = Fraction(rng.randint(-12, 24), 8), Fraction(1, rng.choice((1, 2, 8, 100, 10**6)))
    return centre, radius, [centre + radius * k for k in (-1, 0, 1, Fraction(rng.randint(-99, 99), 100))]


def balls_contain_values(rng):
    term, (centre, radius, places) = parse_term(generators.expression(rng, rng.randint(1, 3))), random_range(rng)
    ball = enclose(term, {"x": arb(exact(centre), exact(radius))})
    for x in places:
        with suppress(NoValue):
            assert lies_between(value(term, {"x": x}), ball.lower(), ball.upper()), (term, x)
    return len(places)


def taylor_coefficients_contain_derivatives(rng):
    term, (centre, radius, places) = parse_term(generators.expression(rng, rng.randint(1, 2))), random_range(rng)
    coefficients, k = taylor(term, {"x": arb(exact(centre), exact(radius))}, {"x": arb(1)}, 4), rng.randint(0, 3)
    if "x" in term.free:
        found = value(apply("diff", term, X, X, k) / factorial(k), {"x": rng.choice(places)})
        ball = coefficients[k] + arb(0, 1e-20) * (1 + abs(coefficients[k]))
        assert lies_between(found, ball.lower(), ball.upper()), (term, centre, radius, k)
    return 1


def pieces_have_their_signs(rng):
    """The term is shifted to be 0 at one point of the box, so that a bound too tight would show."""
    names = rng.choice([("x",), ("x", "y")])
    term = parse_term(generators.expression(rng, rng.randint(1, 3), names))
    ranges = [random_range(rng) for _ in names]
    point = {name: rng.choice(places) for name, (_, _, places) in zip(names, ranges, strict=True)}
    if (level := generators.number_near(term.text, point)) is None or abs(level) < 1e-9:
        return 0
    shifted = term - number(exact(Fraction(mp.nstr(level * (1 + rng.choice((1e-15, -1e-15))), 25))))
    box = tuple((exact(centre - radius), exact(centre + radius)) for centre, radius, _ in ranges)
    signs = piece_signs(shifted, names, box, rng.choice((1, 2, 3, 8)), 128)
    assert signs & MASK[sign(value(shifted, point))], (shifted, box, point)
    return 1


def quadrature_contains_integrals(rng):
    term, (centre, radius, _) = parse_term(generators.expression(rng, rng.randint(1, 2))), random_range(rng)
    low, high = exact(centre - radius / 4), exact(centre + radius / 4)
    ball = piece_integral(term, "x", low, high)
    found = value(apply("integral", term, X, low, high), {})
    assert lies_between(found, ball.lower(), ball.upper()), (term, low, high)
    return 1


def monomial_at(monomial, t):
    def base_at(base):
        return monomial_at(base, t) if not isinstance(base, int) else mp.log(1 / t if base == 1 else base_at(base - 1))

    exponent = mp.fsum(pair(value(monomial.scale.field.term(c), {})).best * base_at(b) for b, c in monomial.parts)
    if abs(exponent) > 1e12:
        raise Unsure
    return mp.exp(exponent)


def expansions_bound_their_error(rng):
    term, place = parse_term(generators.expression(rng, rng.randint(1, 3))), rng.choice("0 0 1 -1 oo oo -oo".split())
    point, side, radius = parse_end(place), rng.choice((1, -1)), Fraction(1, rng.choice((1, 2, 4, 10, 100)))
    order = rng.choice((2, 3, 6))
    series = in_field(context_of(), lambda field: Expansion(field, "x", point, side, order, exact(radius)).of(term))
    for t in (radius, radius * Fraction(7, 10), radius / 13, radius / 1000):
        x = (1 if place == "oo" else -1) / t if is_infinite(point) else Fraction(place) + side * t
        with suppress(NoValue):
            (best, noisy), t = pair(value(term, {"x": x})), pair(t).best
            parts = [pair(value(m.scale.field.term(c), {})).best * monomial_at(m, t) for m, c in series.terms]
            bound = as_mpf(series.error[1].upper()) * monomial_at(series.error[0], t) if series.error else 0
            slack = 1000 * abs(best - noisy) + 1e-50 * (bound + mp.fsum(parts, absolute=True))
            assert abs(best - mp.fsum(parts)) <= bound + slack, (term, place, side, radius, order, x)
    return 4


def sturm_finds_exactly_the_signs(rng):
    roots = [fmpq(rng.randint(-4, 4), 2) for _ in range(rng.randint(1, 6))]
    polynomial = fmpq_poly([rng.choice((1, 3)), 0, 1]) ** rng.randint(0, 2) * rng.choice((2, -3))
    for root in roots:
        polynomial *= fmpq_poly([-root, 1])
    low, high = sorted(rng.sample(range(-5, 6), 2))
    found = [polynomial(fmpq(k, 4)) for k in range(2 * low + 1, 2 * high)]
    seen = sum({MASK[(y > 0) - (y < 0)] for y in found})
    signs = polynomial_signs(polynomial, None if low == -5 else fmpq(low, 2), None if high == 5 else fmpq(high, 2))
    assert signs & seen == seen, (polynomial, low, high)
    assert signs == seen or seen & NIL
    return 1


@pytest.mark.parametrize("call", [*(f"{name}({{}})" for name in FUNCTIONS), "polygamma(2, {})"])
def test_a_function_of_a_constant_series_is_constant(call):
    term = parse_term(call.format("x - x + 1/2"))
    first, *others = taylor(term, {"x": arb(1)}, {"x": arb(1)}, 3)
    assert lies_between(value(term, {"x": Fraction(1)}), first.lower(), first.upper())
    assert all(coefficient.contains(0) for coefficient in others)


CHECKS = {
    intervals_contain_values: 400,
    signs_do_not_depend_on_earlier_questions: 100,
    requirements_are_the_domain: 200,
    normal_forms_keep_values: 400,
    derivatives_match_differences: 100,
    balls_contain_values: 300,
    taylor_coefficients_contain_derivatives: 150,
    pieces_have_their_signs: 300,
    quadrature_contains_integrals: 20,
    expansions_bound_their_error: 300,
    sturm_finds_exactly_the_signs: 300,
}


@pytest.mark.parametrize("scale", [1, pytest.param(10, marks=pytest.mark.slow)])
@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
def test_against_mpmath(check, scale):
    compared = 0
    for seed in range(CHECKS[check] * scale):
        with room_to_work(), suppress(Rejected, Unsure):
            compared += check(random.Random(f"{scale}/{seed}"))
    assert compared > CHECKS[check] * scale / 3
