"""Rewritings that might evaluate an integral, the most readable first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative, differentiated
from proofs.kernel.domains import requirements
from proofs.kernel.errors import Rejected
from proofs.kernel.goals import gap
from proofs.kernel.rules.integrals import over
from proofs.kernel.rules.monotone import between, finite, limit_at
from proofs.kernel.scale import NeedSign
from proofs.kernel.signs import NEGATIVE, NIL, NONZERO, POSITIVE
from proofs.kernel.terms import INFINITY, MINUS_INFINITY, ONE, ZERO, Term, apply, substitute, variable
from proofs.search import antiderivatives, tables
from proofs.search.algebraic import Step
from proofs.search.forms import expanded, is_zero, nodes, tidy
from proofs.search.sampling import changes_sign, observed, strict_sign
from proofs.search.solving import inverses, is_plainly_defined, roots

if TYPE_CHECKING:
    from proofs.search.evaluation import Evaluator


def rewritings(evaluator: Evaluator, context: Context, node: Term) -> Iterator[Step]:
    body, t, low, high = context.opened(node).args
    width = gap(high, low) if len(finite(low, high)) == 2 else None
    if low is INFINITY or high is MINUS_INFINITY or (width and context.signs(width) == NEGATIVE):
        yield {"by": "reverse"}
        return
    if width and is_zero(context, width):
        yield {"by": "empty"}
        return
    is_ordered = width is None or context.signs(width) == POSITIVE or observed(context, width) == POSITIVE
    inside = over(context, low, t, high)[1] if is_ordered else context
    for point in singular_points(inside, body, t) if is_ordered else ():
        yield {"by": "split", "point": point}
        return
    integrand = differentiated(body)
    function = antiderivatives.by_coefficients(inside, integrand, t.value)
    yield from _by_antiderivative(context, function, t, low, high, is_ordered)
    if not is_ordered:
        assert width
        raise NeedSign(width)
    yield from tables.matches(inside, integrand, t, low, high)
    if evaluator.chain.count("substitution") < 2:
        yield from _substitutions(evaluator, context, inside, integrand, (t, low, high))
    if "linear" not in evaluator.chain and len(parts := tables.summands(inside, integrand, t.value)) > 1:
        yield {"by": "linear", "parts": [{"times": multiple, "of": part} for multiple, part in parts]}
    if function is None and evaluator.prover.effort > 1 and not evaluator.chain:
        function = antiderivatives.by_sympy(inside, integrand, t.value)
        yield from _by_antiderivative(context, function, t, low, high, is_ordered)


def singular_points(inside: Context, body: Term, t: Term) -> Iterator[Term]:
    """Places strictly inside the range where the integrand may have a corner, or no value."""
    conditions = [term for _, (term, _) in requirements(inside, body, frozenset([t.value])) if t.value in term.free]
    for condition in conditions:
        for root in roots(inside, condition, t.value):
            if changes_sign(inside, gap(t, root)) or (not root.free and inside.signs(t - root) & NIL):
                yield root


def _by_antiderivative(
    context: Context, function: Term | None, t: Term, low: Term, high: Term, is_ordered: bool
) -> Iterator[Step]:
    if function is None:
        return
    for ends in dict.fromkeys([(MINUS_INFINITY, INFINITY), (ZERO, INFINITY), *[(low, high)] * is_ordered]):
        region = context.assuming(between(ends[0], t, ends[1]))
        if ends == (low, high) or not requirements(region, function, frozenset([t.value])):
            yield {"by": "antiderivative", "function": function, "low": ends[0], "high": ends[1]}


def _new_variables(inside: Context, integrand: Term, name: str) -> Iterator[tuple[Term, bool]]:
    """Functions of the variable to call u, and whether it is u/(1 + u) that makes a Beta integral."""
    form = expanded(inside, integrand)
    for node in nodes(integrand, "phi") + nodes(integrand, "Phi"):
        if name in node.free:
            yield node.args[0], False
    for exponent in tables.exponents(inside, integrand, name):
        yield exponent, False
    for node in reversed(nodes(integrand, "pow", "inv", "sqrt", "log") + nodes(form, "log")):
        base = node.args[0]
        base = base.args[0] if node.op == "inv" and base.op == "pow" else base
        if base.op == "add" and name in base.free:
            constant = [arg for arg in base.args if name not in arg.free]
            if len(constant) == 1:
                yield base / constant[0] - 1, True
                yield ONE - base / constant[0], False
    for node in nodes(form, "Phi", "Phiinv", "log", "exp", "sqrt", "atan", "asin"):
        if name in node.free:
            yield node, False
    for node in nodes(form, "sin", "cos")[:1] if "inv" in form.ops else ():
        yield apply("tan", node.args[0] / 2), False


def _substitutions(
    evaluator: Evaluator, context: Context, inside: Context, integrand: Term, span: tuple[Term, Term, Term]
) -> Iterator[Step]:
    """Each monotone change of variable, and then a split that would make another one monotone."""
    t = span[0]
    tried, turning = {t}, []
    for new, is_beta in _new_variables(inside, integrand, t.value):
        with suppress(Rejected):
            new = new if new.op == "tan" else tidy(inside, new)
            if (key := new / (new + 1) if is_beta else new) in tried or len(tried) > 8:
                continue
            tried.add(key)
            slope = derivative(new, t.value)
            breaks = list(singular_points(inside, new, t))
            if not breaks and (direction := strict_sign(inside, slope)):
                ends = [_image(evaluator, context, key, t, end, side) for end, side in ((span[1], 1), (span[2], -1))]
                low, high = ends if direction == POSITIVE else ends[::-1]
                region = over(context, low, t, high)[1]
                if change := _inverse(inside, region, (new, key), t):
                    stretch = derivative(change if direction == POSITIVE else -change, t.value)
                    result = tidy(region, substitute(integrand, {t.value: change}) * stretch)
                    step = {"by": "substitution", "change": change, "integrand": result, "low": low, "high": high}
                    yield step | {"rising": direction == POSITIVE}
            else:
                turning += breaks or [r for r in roots(inside, slope, t.value) if changes_sign(inside, gap(t, r))]
    yield from ({"by": "split", "point": point} for point in turning[:1])


def _inverse(inside: Context, region: Context, forms: tuple[Term, Term], t: Term) -> Term | None:
    """The old variable in terms of the new one, which takes over its name. The new is `key`: `new` or new/(new + 1)."""
    new, key = forms
    # No text can spell this name.
    renamed = substitute(new, {t.value: variable("#")})
    for change in inverses(region, renamed, "#", t if key is new else t / (ONE - t)):
        undoes = not observed(inside, substitute(change, {t.value: key}) - t) & NONZERO
        if undoes and is_plainly_defined(region, change):
            return tidy(region, change)
    return None


def _image(evaluator: Evaluator, context: Context, function: Term, t: Term, end: Term, side: int) -> Term:
    if function.op != "Phiinv":
        return evaluator.value(context, limit_at(function, t, end, side))
    probability = _image(evaluator, context, function.args[0], t, end, side)
    return {ZERO: MINUS_INFINITY, ONE: INFINITY}.get(probability) or apply("Phiinv", probability)
