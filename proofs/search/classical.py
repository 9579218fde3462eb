"""The proof that a person would write: isolate a function, differentiate, and start from one end."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative, require_independent
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import Sign, gap
from proofs.kernel.polynomials import linear_form
from proofs.kernel.rules.monotone import limit_at
from proofs.kernel.signs import (
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONZERO,
    OPERATOR_OF,
    POSITIVE,
    negated,
    times,
    within,
)
from proofs.kernel.terms import (
    ONE,
    ZERO,
    Term,
    is_infinite,
    plug,
    product,
    total,
    variable,
)
from proofs.search.algebraic import Step, at_roots, cases, combine, split_by_sign
from proofs.search.forms import expanded, factored, is_root, is_zero, polynomial_views, power_of, tidy
from proofs.search.sampling import changes_sign, may_be_undefined, observed, strict_sign
from proofs.search.solving import Range, range_of

if TYPE_CHECKING:
    from proofs.search.prover import Prover

LARGEST_TO_DIFFERENTIATE = 220
# Differentiating removes these from a term in which they stand alone.
_PRIMITIVES = frozenset({"log", "atan", "asin", "Phi", "erf", "erfc", "loggamma"})


def variables_to_vary(goal: Sign) -> list[str]:
    def is_free_to_vary(name: str) -> bool:
        try:
            require_independent(goal.term, name)
        except Rejected:
            return False
        return True

    return sorted(filter(is_free_to_vary, goal.term.free))


def isolations(goal: Sign, name: str) -> list[tuple[Term, Term]]:
    """Pairs (d, g) with term = d*g, where d is the leading coefficient of an atom, simplest slope first."""
    context, found = goal.context, []
    views = {atom: view for atom, view in polynomial_views(context, goal.term).items() if name in atom.free}
    for atom, view in views.items():
        lead = view[-1]
        if is_root(atom) or name not in lead.free or not (atom.op in _PRIMITIVES or len(views) > 1):
            continue
        terms = [product([tidy(context, c / lead), power_of(atom, k)]) for k, c in enumerate(view) if c is not ZERO]
        found.append((lead, total(_signed(term) for term in reversed(terms))))
    return found


def _signed(term: Term) -> Term:
    if term.op == "mul" and term.args[0].op == "neg":
        return -product([term.args[0].args[0], *term.args[1:]])
    return term


def difficulty(context: Context, term: Term, name: str) -> tuple[int, int]:
    """How far the hardest factor is from a polynomial in the variable."""
    worst = (0, 0)
    for factor, _ in factored(context, term).factors:
        if name in factor.free and context.signs(factor) & NONZERO == NONZERO:
            views = polynomial_views(context, factor)
            hard = [(atom, view) for atom, view in views.items() if name in atom.free and atom.op != "var"]
            weight = sum((1 if is_root(atom) else 3) * len(view) for atom, view in hard) if len(views) > 1 else 0
            worst = max(worst, (weight, factor.size))
    return worst


def as_written(prover: Prover, goal: Sign) -> Iterator[Step]:
    """Differentiate at once if a function already stands alone, or the slope has only plain factors."""
    for name in variables_to_vary(goal) if goal.term.size < LARGEST_TO_DIFFERENTIATE else ():
        summands = [atom for atom in linear_form(goal.term) if atom.free]
        is_alone = any(atom.op in _PRIMITIVES if name in atom.free else atom.ops & _PRIMITIVES for atom in summands)
        before, after = [difficulty(goal.context, term, name) for term in (goal.term, derivative(goal.term, name))]
        if is_alone or after[0] == 0 < before[0] or after < (0, 10) < (0, before[1] // 4):
            yield from monotone_steps(prover, goal, name)


def differentiations(prover: Prover, goal: Sign, is_polynomial: bool) -> Iterator[Step]:
    """Differentiate the term, or what isolating an atom makes of it, in the order of what is left."""
    context, options = goal.context, []
    if goal.term.size > LARGEST_TO_DIFFERENTIATE * prover.effort:
        return
    for name in variables_to_vary(goal):
        for divisor, function in [(ONE, goal.term), *(isolations(goal, name) if is_polynomial else [])]:
            options.append((difficulty(context, derivative(function, name), name), name, divisor, function))
    for (weight, _), name, divisor, function in sorted(options, key=lambda option: option[0]):
        if weight > difficulty(context, goal.term, name)[0] + 6 * (prover.effort > 1 or goal.term.size < 30):
            continue
        if divisor is ONE:
            yield from monotone_steps(prover, goal, name)
        elif sign := strict_sign(context, divisor):
            inner = Sign(context, function, times(sign, goal.signs))
            if (distance := _vanishing_end(context, divisor, name)) is not None:
                yield split_by_sign(context, distance, apart=True)
            elif not context.shows(divisor, NONZERO):
                yield cases(divisor, sign)
            elif next(monotone_steps(prover, inner, name), None):
                prover.to_differentiate[function] = name
                yield combine(divisor * function, [(divisor, sign), (function, inner.signs)])
        else:
            yield from at_roots(goal._replace(signs=goal.signs & NONZERO), divisor, [name])


def _vanishing_end(context: Context, term: Term, name: str) -> Term | None:
    span = range_of(context, name)
    for end, is_closed in ((span.low, span.low_closed), (span.high, span.high_closed)):
        if is_closed and is_zero(context.without(name), plug(term, {name: end})):
            return gap(variable(name), end)
    return None


def monotone_steps(prover: Prover, goal: Sign, name: str) -> Iterator[Step]:
    """Start from the end that the slope points away from; where the slope changes sign, split there."""
    context, slope = goal.context, derivative(goal.term, name)
    span = range_of(context, name)
    if goal.signs == NIL:
        if is_zero(context, slope) or observed(context, slope) == NIL:
            for from_low in sorted((True, False), key=lambda low: is_infinite(span.low if low else span.high)):
                yield from _from_end(prover, goal, name, span, from_low, NIL)
            yield split_by_sign(context, gap(variable(name), _inner_point(span)), apart=False)
        return
    if sign := strict_sign(context, slope):
        from_low = sign == goal.signs & NONZERO
        yield from _from_end(prover, goal, name, span, from_low, sign)
        # Which of two bounds is the nearer may depend on the other variables.
        ends = [end for end, signs in context.bounds(name) if not signs & (NEGATIVE if from_low else POSITIVE)]
        for first, second in combinations(ends[-3:], 2):
            if changes_sign(context, gap(first, second)):
                yield split_by_sign(context, gap(first, second), apart=False)
                break
        return
    yield from at_roots(goal, slope, [name], 12 * prover.effort)
    for factor, exponent in factored(context, slope).factors:
        if exponent % 2 and name not in factor.free and changes_sign(context, factor):
            yield split_by_sign(context, factor, apart=False)
            return


def _inner_point(span: Range) -> Term:
    if is_infinite(span.low):
        return ZERO if is_infinite(span.high) else span.high - 1
    return (ONE if span.low is ZERO else span.low + 1) if is_infinite(span.high) else (span.low + span.high) / 2


def _from_end(prover: Prover, goal: Sign, name: str, span: Range, from_low: bool, slope: int) -> Iterator[Step]:
    context, x, outer = goal.context, variable(name), goal.context.without(name)
    anchor = span.low if from_low else span.high
    step: Step = {"rule": "monotone", "variable": x, "low": span.low, "high": span.high}
    step["anchor"] = "low" if from_low else "high"
    value = None if is_infinite(anchor) else plug(goal.term, {name: anchor})
    if value is None or may_be_undefined(outer, value):
        limit = limit_at(goal.term, x, anchor, 1 if from_low else -1)
        value = step["limit"] = prover.evaluator.value_or_none(outer, limit)
        if value is None or is_infinite(value):
            return
    start = NIL if is_zero(outer, value) else observed(outer, value) | (goal.signs & NIL)
    if not start or not within(start, goal.signs | NIL):
        return
    is_closed = span.low_closed if from_low else span.high_closed
    if start & NIL and is_closed and not goal.signs & NIL:
        if start != NIL:
            yield split_by_sign(context, gap(x, anchor), apart=True)
        return
    step |= {"start": OPERATOR_OF[start], "distance": OPERATOR_OF[NONNEGATIVE if is_closed else POSITIVE]}
    if goal.signs & NIL or not start & NIL:
        yield step | {"slope": OPERATOR_OF[slope | NIL]}
        if goal.signs & NIL or not value.free:
            return
        step["start"] = OPERATOR_OF[start | NIL]
    yield step | {"slope": OPERATOR_OF[slope]}
    point = _inner_point(span)
    for strict in (point, _inner_point(Range(point, span.high))):
        if not is_zero(outer, plug(derivative(goal.term, name), {name: strict})):
            yield step | {"slope": OPERATOR_OF[slope | NIL], "strict": expanded(outer, strict)}
            return


def chords(goal: Sign) -> Iterator[Step]:
    """Where the slope changes sign but the curvature does not, the two ends decide."""
    context, side = goal.context, goal.signs & NONZERO
    for name in variables_to_vary(goal) if goal.term.size < LARGEST_TO_DIFFERENTIATE / 2 else ():
        span = range_of(context, name)
        if is_infinite(span.low) or is_infinite(span.high) or not changes_sign(context, derivative(goal.term, name)):
            continue
        if strict_sign(context, derivative(goal.term, name, 2)) == negated(side):
            is_curved = not (goal.signs & NIL or span.low_closed or span.high_closed)
            yield {"rule": "chord", "variable": variable(name), "low": span.low, "high": span.high, "curved": is_curved}
