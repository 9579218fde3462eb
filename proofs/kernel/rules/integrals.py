"""Rules that evaluate an integral, or show that it diverges.

A rewriting returns a new term and premises. If they hold and the new term is defined, then the old one
is defined and equal to it. A term is continuous wherever it is defined, so an integrand that is defined
on an open interval is locally integrable there.
"""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.claims import Relation
from proofs.kernel.context import Context
from proofs.kernel.errors import require
from proofs.kernel.goals import Goal, Holds, Sign, Undefined, established, gap, holds
from proofs.kernel.parser import parse_claim
from proofs.kernel.rules.monotone import between, finite, interval, limit_at
from proofs.kernel.signs import NONNEGATIVE, POSITIVE
from proofs.kernel.steps import Step
from proofs.kernel.terms import (
    CALCULUS,
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    Term,
    apply,
    is_infinite,
    plug,
    substitute,
    total,
)

# name: (the fact, its source). `j` and `k` are whole numbers; a derivative in a parameter brings down a logarithm.
KNOWN = {
    "gamma": (
        "integral(t^(a - 1)*exp(-t)*log(t)^{j}, t, 0, oo) = diff(gamma(s), s, {j}, a) for a > 0",
        "the Gamma integral (DLMF 5.2.1, 5.9.19)",
    ),
    "beta": (
        "integral(t^(a - 1)*(1 - t)^(b - 1)*log(t)^{j}*log(1 - t)^{k}, t, 0, 1)"
        " = diff(diff(gamma(r)*gamma(s)/gamma(r + s), r, {j}, a), s, {k}, b) for a > 0, b > 0",
        "the Beta integral (DLMF 5.12.1)",
    ),
    "probit": (
        "integral(Phi(a + b*t)*phi(t), t, -oo, oo) = Phi(a/sqrt(1 + b^2))",
        "the normal-probit integral (Owen 1980, 10,010.8)",
    ),
    "fourier": (
        "integral(cos(a + b*t)*phi(t), t, -oo, oo) = cos(a)*exp(-b^2/2)",
        "the normal characteristic function (DLMF 1.14(vii))",
    ),
}
Rewritten = tuple[Term, list[Goal]]


def _opened(context: Context, node: Term) -> tuple[Term, ...]:
    require(node.op == "integral", f"{node} is not an integral")
    require(not (node.args[2].ops | node.args[3].ops) & CALCULUS, "an end has calculus in it")
    return context.opened(node).args


def over(context: Context, low: Term, t: Term, high: Term) -> tuple[list[Goal], Context]:
    """Premises for low < high, and the context with `t` between them."""
    require(low is not INFINITY and high is not MINUS_INFINITY, "the interval is empty")
    premises, known = established(context, finite(low, high))
    premises += [Sign(known, gap(high, low), POSITIVE)] if len(finite(low, high)) == 2 else []
    return premises, known.assuming(between(low, t, high))


def antiderivative(context: Context, node: Term, step: Step) -> Rewritten:
    """The fundamental theorem of calculus: F' is the integrand on an open interval, and each end of the
    integral is inside that interval, or is one of its ends, where F is taken as a limit."""
    body, t, *ends = _opened(context, node)
    function, (low, high) = steps.plain(step, "function"), interval(step, t.value)
    premises, inside = over(context, low, t, high)
    premises.append(holds(inside, apply("diff", function, t, t, 1), "=", body))
    values = []
    for end in ends:
        if end is low or end is high:
            values.append(limit_at(function, t, end, 1 if end is low else -1))
        else:
            require(not is_infinite(end), "an infinite end is outside the interval")
            needs, known = established(context, [end])
            premises += needs + [Sign(known, *fact) for fact in between(low, end, high)]
            values.append(plug(function, {t.value: end}))
    return values[1] - values[0], premises


def split(context: Context, node: Term, step: Step) -> Rewritten:
    """At any point, even one outside the range."""
    require(node.op == "integral", f"{node} is not an integral")
    (body, t, low, high), point = node.args, steps.plain(step, "point")
    return apply("integral", body, t, low, point) + apply("integral", body, t, point, high), []


def reverse(context: Context, node: Term, step: Step) -> Rewritten:
    require(node.op == "integral", f"{node} is not an integral")
    body, t, low, high = node.args
    return -apply("integral", body, t, high, low), []


def empty(context: Context, node: Term, step: Step) -> Rewritten:
    _, _, low, high = _opened(context, node)
    require(len(finite(low, high)) == 2, "an end is infinite")
    return ZERO, [holds(context, low, "=", high)]


def linear(context: Context, node: Term, step: Step) -> Rewritten:
    """The integrand is a sum of constant multiples of others."""
    body, t, low, high = _opened(context, node)
    parts = [(steps.plain(part, "times"), steps.term(part, "of")) for part in steps.field(step, "parts", list)]
    require(not any(t.value in multiple.free for multiple, _ in parts), f"a multiple depends on {t}")
    premises, inside = over(context, low, t, high)
    premises.append(holds(inside, body, "=", total(multiple * part for multiple, part in parts)))
    return total(multiple * apply("integral", part, t, low, high) for multiple, part in parts), premises


def substitution(context: Context, node: Term, step: Step) -> Rewritten:
    """t = g(u), where g is strictly monotone from one end to the other. The new variable is called t again,
    and `integrand` is the old one at g(u), times |g'(u)|."""
    body, t, *ends = _opened(context, node)
    change, integrand, (low, high) = (
        steps.plain(step, "change"),
        steps.plain(step, "integrand"),
        interval(step, t.value),
    )
    rising = steps.field(step, "rising", bool)
    premises, inside = over(context, low, t, high)
    slope = apply("diff", change if rising else -change, t, t, 1)
    premises += [holds(inside, slope, ">", ZERO), holds(inside, plug(body, {t.value: change}) * slope, "=", integrand)]
    for end, side, image in zip((low, high), (1, -1), ends if rising else ends[::-1], strict=True):
        premises.append(holds(context, limit_at(change, t, end, side), "=", image))
    return apply("integral", integrand, t, low, high), premises


def known(context: Context, node: Term, step: Step) -> Rewritten:
    """An instance of a tabulated integral."""
    body, t, low, high = _opened(context, node)
    name, values = steps.field(step, "name", str), steps.mapping(step, "with")
    require(name in KNOWN, "there is no such integral in the table")
    fact = parse_claim(KNOWN[name][0].format(j=steps.whole(step, "j", 0, 12), k=steps.whole(step, "k", 0, 12)))
    pattern, value = fact.terms
    require(set(values) == set(fact.variables), "the parameters are not those of the table")
    require(not any(t.value in term.free for term in values.values()), f"a parameter depends on {t}")
    require((low, high) == pattern.args[2:], "the ends are not those of the table")
    premises, inside = over(context, low, t, high)
    premises += established(context, values.values())[0]
    conditions: list[Relation] = [chain.map(lambda term: substitute(term, values)) for chain in fact.conditions]
    premises += [Holds(context, (chain,)) for chain in conditions]
    premises.append(holds(inside, body, "=", substitute(pattern.args[0], {**values, "t": t})))
    return substitute(value, values), premises


def diverges(goal: Undefined, step: Step) -> list[Goal]:
    """On a stretch of the range the integrand is undefined, or is at least as far from 0 as F' and on the same
    side, while F has no finite limit at the end on one `side`; if it equals F', the side does not matter."""
    context = goal.context
    body, t, *ends = _opened(context, goal.term)
    first, last = ends[::-1] if step.get("reversed") is True else ends
    low, high = interval(step, t.value)
    premises, inside = over(context, low, t, high)
    needs, outer = established(context, finite(first, last))
    for outside, end, infinity in ((first, low, MINUS_INFINITY), (last, high, INFINITY)):
        if outside is not infinity:
            require(len(finite(outside, end)) == 2, "the stretch is not within the range")
            needs.append(
                Sign(outer, gap(end, outside) if infinity is MINUS_INFINITY else gap(outside, end), NONNEGATIVE)
            )
    if "function" not in step:
        return [*premises, *needs, Undefined(inside, body)]
    function, side = steps.plain(step, "function"), 1 if steps.whole(step, "side", -1, 1) > 0 else -1
    slope, operator = apply("diff", function, t, t, 1), steps.field(step, "compared", str)
    require(operator in ("=", ">=", "<="), "the comparison is ill-formed")
    chain = Relation((body, slope), ("=",)) if operator == "=" else Relation((body, slope, ZERO), (operator, operator))
    limit = limit_at(function, t, low if side > 0 else high, side)
    return [*premises, *needs, Holds(inside, (chain,)), Undefined(context, limit)]
