"""Steps for a named theorem: find the decreasing core of a function, and where it has each sign."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative, differentiated
from proofs.kernel.goals import Theorem
from proofs.kernel.rules.integrals import over
from proofs.kernel.rules.monotone import limit_at
from proofs.kernel.signs import NEGATIVE, POSITIVE
from proofs.kernel.terms import ONE, OVER_DATA, ZERO, Term, is_infinite, number, plug, product
from proofs.search.algebraic import Step
from proofs.search.forms import Factored, factored, polynomial_views, tidy
from proofs.search.sampling import observed, strict_sign

if TYPE_CHECKING:
    from proofs.search.prover import Prover


def steps(prover: Prover, goal: Theorem) -> Iterator[Step]:
    (f, x, *_, low, high), context = goal.arguments, goal.context
    if goal.name == "contraction" and is_infinite(low) and is_infinite(high):
        yield {"rule": "theorem"}
        return
    inside = over(context, low, x, high)[1]
    f = differentiated(prover.evaluator.value(inside, f))
    for rising in (False, True) if goal.name == "unique_root" else (False,):
        crossing = {"unique_root": -f if rising else f, "unique_maximum": derivative(f, x.value)}.get(goal.name, f - x)
        for factor in _factors(inside, crossing, x):
            core = crossing if factor is ONE and not crossing.ops & OVER_DATA else tidy(inside, crossing / factor)
            if strict_sign(inside, derivative(core, x.value)) != NEGATIVE:
                continue
            positive = _somewhere(prover, context, core, (x, low, high), POSITIVE)
            negative = _somewhere(prover, context, core, (x, high, low), NEGATIVE)
            if positive and negative:
                step = {"rule": "theorem", "rising": rising, "factor": factor, "core": core}
                yield step | {"positive": positive, "negative": negative}


def _factors(inside: Context, crossing: Term, x: Term) -> Iterator[Term]:
    """Positive factors to take out: none, all those of known sign, and those times a coefficient."""
    yield ONE
    form = factored(inside, crossing)
    signed = Factored(abs(form.constant), tuple((p, k) for p, k in form.factors if inside.shows(p, POSITIVE))).term
    yield signed
    for view in polynomial_views(inside, crossing / signed).values():
        for coefficient in (view[-1], view[0]):
            if x.value in coefficient.free and (sign := strict_sign(inside, coefficient)):
                yield product([signed, coefficient if sign == POSITIVE else -coefficient])


def _somewhere(prover: Prover, context: Context, core: Term, span: tuple[Term, Term, Term], sign: int) -> Step | None:
    x, end, other = span
    side = 1 if sign == POSITIVE else -1
    limit = prover.evaluator.value_or_none(context, limit_at(core, x, end, side))
    if limit is not None and (is_infinite(limit) or observed(context, limit) == sign):
        return {"unbounded": is_infinite(limit)}
    for k in (1, 10, 1000):
        base = ZERO if is_infinite(other) else other
        point = (
            base - side * k
            if is_infinite(end)
            else end + (number(side) if is_infinite(other) else other - end) / (2 * k)
        )
        if observed(context, plug(core, {x.value: point})) == sign:
            return {"at": point}
    return None
