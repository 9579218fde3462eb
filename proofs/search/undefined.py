"""Steps that show a term to have no value."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from proofs.kernel.context import Context
from proofs.kernel.derivatives import differentiated
from proofs.kernel.domains import own_conditions, requirements
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import Undefined
from proofs.kernel.rules.integrals import over
from proofs.kernel.signs import POSITIVE
from proofs.kernel.terms import BINDERS, CALCULUS, ONE, ZERO, Term, apply, is_infinite, number, substitute, subterms
from proofs.search import antiderivatives
from proofs.search.algebraic import Step
from proofs.search.evaluation import LIMIT_ORDERS, first_unevaluated
from proofs.search.forms import expanded
from proofs.search.integrals import singular_points
from proofs.search.sampling import ball_at, may_be_undefined, strict_sign
from proofs.search.solving import period

if TYPE_CHECKING:
    from proofs.search.prover import Prover


def steps(prover: Prover, goal: Undefined) -> Iterator[Step]:
    context, term = goal.context, goal.term
    for place, node in enumerate(subterms(term, into_binders=False)):
        if node is not term and _is_suspect(context, node):
            yield {"rule": "part", "place": place}
    if term.op == "limit":
        value = prover.evaluator.value_or_none(context, term)
        if value is None or (value is not goal.unless if goal.unless else is_infinite(value)):
            yield from ({"rule": "no_limit", "order": order} for order in LIMIT_ORDERS[:4])
            yield from _oscillations(context, term)
    elif term.op == "diff" and _is_suspect(context, term):
        yield {"rule": "no_derivative"}
        yield from ({"rule": "no_derivative", "side": side} for side in (1, -1, 0))
    elif term.op == "integral":
        if not first_unevaluated(term.args[0]) and prover.evaluator.value_or_none(context, term) is None:
            yield from _divergences(context, term)
    elif term.op not in BINDERS:
        yield from ({"rule": "domain", "condition": place} for place in range(len(own_conditions(term))))


def _is_suspect(context: Context, node: Term) -> bool:
    if node.op == "diff" and not first_unevaluated(node):
        return may_be_undefined(context, node)
    return node.op in CALCULUS or any(
        term.ops & CALCULUS or not context.shows(term, s) for term, s in own_conditions(node)
    )


def _oscillations(context: Context, node: Term) -> Iterator[Step]:
    body, x, point, sides = context.opened(node).args
    if not is_infinite(point):
        near = substitute(body, {x.value: point + (ONE if sides is ZERO else sides) / x})
        body = expanded(context.assuming([(x, POSITIVE)]), near)
    if (length := period(context, body, x.value)) is not None:
        for second in (length / 4, length / 2, length / 12):
            yield {"rule": "oscillates", "repeating": body, "period": length, "first": ZERO, "second": second}


def _divergences(context: Context, node: Term) -> Iterator[Step]:
    """Look at each stretch between singular points: for no values, an unbounded antiderivative, or a
    tail that is no smaller than c/|t|."""
    body, t, *ends = context.opened(node).args
    step: Step = {"rule": "diverges", "reversed": _position(ends[0]) > _position(ends[1])}
    first, last = sorted(ends, key=_position)
    points = sorted(set(singular_points(over(context, first, t, last)[1], body, t)), key=_position)
    for low, high in pairwise([first, *points, last]):
        inside, stretch = over(context, low, t, high)[1], step | {"low": low, "high": high}
        if requirements(inside, body):
            yield stretch
            continue
        try:
            function = antiderivatives.by_coefficients(inside, differentiated(body), t.value)
        except Rejected:
            function = None
        if function is not None:
            yield from (stretch | {"function": function, "compared": "=", "side": side} for side in (1, -1))
            continue
        for end, side in ((low, 1), (high, -1)):
            yield from _comparisons(context, step, (body, t, end), side)


def _comparisons(context: Context, step: Step, place: tuple[Term, Term, Term], side: int) -> Iterator[Step]:
    body, t, end = place
    edge = number(-side * 1000) if is_infinite(end) else end + number(side) / 1000
    low, high = (end, edge) if side > 0 else (edge, end)
    sign = strict_sign(over(context, low, t, high)[1], differentiated(body))
    if sign:
        rising = apply("log", t * -side) * -side if is_infinite(end) else apply("log", (t - end) * side) * side
        function = (rising if sign == POSITIVE else -rising) / 1000
        yield step | {
            "low": low,
            "high": high,
            "function": function,
            "side": side,
            "compared": ">=" if sign == POSITIVE else "<=",
        }


def _position(end: Term) -> float:
    if is_infinite(end):
        return float("-inf" if end.op == "neg" else "inf")
    ball = ball_at(end, {})
    if ball is None:
        raise Rejected("an end has no value")
    return float(ball)
