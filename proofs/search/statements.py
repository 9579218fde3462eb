"""Steps for a relation: evaluate its limits and integrals, then open it into signs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from proofs.kernel.context import Context
from proofs.kernel.derivatives import differentiated
from proofs.kernel.errors import Rejected, require
from proofs.kernel.goals import Holds, Sign, established, gap, link_facts
from proofs.kernel.parser import parse_end
from proofs.kernel.rules.calculus import region_inside
from proofs.kernel.scale import NeedSign
from proofs.kernel.signs import NIL, NONNEGATIVE, NONZERO, OPERATOR_OF, within
from proofs.kernel.terms import INFINITY, ZERO, Term, is_infinite, plug, replace, subterms
from proofs.search import hypotheses, quadrature
from proofs.search.algebraic import Step, cases, corners, exclusions, fixings, split_by_sign
from proofs.search.evaluation import LIMIT_ORDERS, first_unevaluated, regions
from proofs.search.forms import expanded, factored, is_zero, nodes, tidy
from proofs.search.sampling import may_be_undefined, observed, strict_sign
from proofs.search.solving import roots

if TYPE_CHECKING:
    from proofs.search.prover import Prover

_INCREASING = [("log(z)", ZERO), ("exp(z)", -INFINITY), ("z^2", ZERO), ("-1/z", ZERO), ("z^3", ZERO)]
_INCREASING += [("Phi(z)", -INFINITY), ("atan(z)", -INFINITY), ("tanh(z)", -INFINITY), ("sinh(z)", -INFINITY)]


def steps(prover: Prover, goal: Holds) -> Iterator[Step]:
    context, free = goal.context, frozenset[str]().union(*[term.free for term in goal.terms])
    yield from fixings(goal, free)
    node = next(filter(None, map(first_unevaluated, goal.terms)), None)
    if node is not None:
        yield from _evaluations(prover, goal, node)
        return
    yield from hypotheses.as_bounds(context, free)
    yield from _signed_denominators(goal)
    if goal.arrow:
        yield from _rewritings(goal)
    yield {"rule": "open"}
    if any("diff" in term.ops for term in goal.terms):
        yield from _singular_derivatives(goal)
    yield from corners(context, goal.terms)


def _signed_denominators(goal: Holds) -> Iterator[Step]:
    """What must not be 0 usually has one sign, and the rest of the proof will want to know which."""
    for need in established(goal.context, goal.terms)[0]:
        if isinstance(need, Sign) and need.context is goal.context and need.signs == NONZERO:
            term = need.term.args[0] if need.term.op == "pow" else need.term
            if term.size < 25 and (sign := strict_sign(goal.context, term)) and not goal.context.shows(term, sign):
                yield cases(term, sign)
        return


def _evaluations(prover: Prover, goal: Holds, node: Term) -> Iterator[Step]:
    context = goal.context
    try:
        require(node not in prover.pieces, "the integral is a piece of one with no closed form")
        step = prover.evaluator.step(context, node)
        is_unbounded = step["by"] == "limit" and node in goal.terms and any(map(is_infinite, goal.terms))
        yield {"rule": "infinite_limit", "order": step["order"]} if is_unbounded else step
    except NeedSign as need:
        if context.signs(need.term) & (context.signs(need.term) - 1) and need.term.free <= node.free:
            yield _cases_for(context, need.term)
    except Rejected:
        yield from exclusions(context, node.free)
        if node.op == "integral" and not node.free:
            yield from quadrature.steps(prover, goal, node)


def _cases_for(context: Context, term: Term) -> Step:
    """Cases on the first factor whose sign is open; a factor that is seen with one sign gets a lemma."""
    factors = [factor for factor, _ in factored(context, term).factors]
    term = next((p for p in factors if context.signs(p) & (context.signs(p) - 1)), term)
    step = split_by_sign(context, term, apart=True)
    if (sign := strict_sign(context, term)) and context.signs(term) & NONZERO == NONZERO:
        step["cases"] = [OPERATOR_OF[sign], *["="] * bool(observed(context, term) & NIL)]
    return step


def _rewritings(goal: Holds) -> Iterator[Step]:
    """One gap is a multiple of the other, perhaps after an increasing function is applied to both sides."""
    if any(len(chain.operators) != 1 for chain in goal.relations):
        return
    context = established(goal.context, goal.terms)[1]
    (old, _), (new, _) = [link_facts(chain)[0] for chain in goal.relations]
    multiple = _multiple(context, old, new)
    if multiple and multiple[1]:
        yield {"rule": "rewriting", **multiple[0]}
    for undo, chain in enumerate(goal.relations):
        left, right = map(differentiated, chain.terms)
        for text, low in _INCREASING:
            function = parse_end(text)
            if low is ZERO and not all(within(observed(context, side), NONNEGATIVE) for side in (left, right)):
                continue
            images = gap(*[plug(function, {"z": side}) for side in (left, right)])
            first, second = (images, gap(left, right)) if undo else (gap(left, right), images)
            before, after = _multiple(context, old, first), _multiple(context, second, new)
            if before and after and before[1] and after[1]:
                step = {"rule": "rewriting", "function": function, "left": left, "right": right, "undo": bool(undo)}
                yield step | {"low": low, "high": INFINITY, "before": before[0], **after[0]}
    for candidate in _conjugate_multiples(context, old, new):
        yield {"rule": "rewriting", **candidate}


def _multiple(context: Context, old: Term, new: Term) -> tuple[Step, bool] | None:
    """new/old as a step, and whether it is a true factor: one whose sign is plain from its own factors."""
    try:
        if is_zero(context, old) or is_zero(context, new):
            return None
        form = factored(context, new / old)
    except Rejected:
        return None
    hard = {factor for factor, _ in factored(context, old).factors if context.signs(factor) & NIL}
    is_plain = all(not context.signs(p) & NIL or (p not in hard and strict_sign(context, p)) for p, k in form.factors)
    is_plain = is_plain and all(k > 0 or not context.signs(p) & NIL or p.size < old.size / 2 for p, k in form.factors)
    factor = tidy(context, new / old)
    return {"factor": factor, "is": OPERATOR_OF[strict_sign(context, factor) or NONZERO]}, bool(is_plain)


def _conjugate_multiples(context: Context, old: Term, new: Term) -> Iterator[Step]:
    """With a square root in one gap, its product with its conjugate may be the other."""
    for has_root, other in ((new, old), (old, new)):
        form = expanded(context, has_root)
        for root in nodes(form, "sqrt"):
            for factor, exponent in factored(context, has_root).factors:
                if exponent == 1 and root in subterms(factor) and factor is not root:
                    conjugate = replace(factor, {root: -root})
                    plain = _multiple(context, other, has_root * conjugate)
                    if plain and plain[1]:
                        ratio = plain[0]["factor"] / conjugate if has_root is new else conjugate / plain[0]["factor"]
                        if sign := strict_sign(context, ratio):
                            yield {"factor": ratio, "is": OPERATOR_OF[sign]}


def _singular_derivatives(goal: Holds) -> Iterator[Step]:
    """Where the chain rule does not apply, as for x*abs(x) at 0, go back to the difference quotient."""
    context = goal.context
    for node in (node for term in goal.terms for node in subterms(term, into_binders=False) if node.op == "diff"):
        body, x, point, order = node.args
        if "diff" not in body.ops and may_be_undefined(context, node):
            yield from _simpler_bodies(context, node)
        if point.op == "var" and point is x:
            for inner in nodes(body, "abs", "sqrt", "pow"):
                for root in roots(context, inner.args[0], x.value):
                    if context.signs(distance := gap(x, root)) not in (NIL, context.signs(distance) & NONZERO):
                        yield split_by_sign(context, distance, apart=True)
                        return
        elif order is not ZERO and may_be_undefined(context, node):
            yield from ({"rule": "evaluate", "by": "quotient", "node": node, "order": k} for k in LIMIT_ORDERS[1:3])


def _simpler_bodies(context: Context, node: Term) -> Iterator[Step]:
    """A body such as (0/s)^k is smooth once it is simplified."""
    for region in islice(regions(context, node), 2):
        with suppress(Rejected):
            body = context.opened(node).args[0]
            simpler = expanded(region_inside(context, node, region)[1], body)
            if len(nodes(simpler, "abs", "sqrt", "pow")) < len(nodes(body, "abs", "sqrt", "pow")):
                yield {"rule": "evaluate", "by": "inside", "node": node, "body": simpler, **region}
