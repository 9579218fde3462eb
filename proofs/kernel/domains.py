"""What must hold for a term to have a value, and for its derivatives to exist."""

from collections.abc import Iterator

from proofs.kernel.context import Context, Fact
from proofs.kernel.derivatives import differentiated
from proofs.kernel.errors import Rejected, require
from proofs.kernel.functions import FUNCTIONS, NO_POLE, formula
from proofs.kernel.signs import NONNEGATIVE, NONZERO, POSITIVE
from proofs.kernel.terms import (
    CALCULUS,
    ONE,
    OVER_DATA,
    Term,
    apply,
    fresh_name,
    is_whole,
    rebind,
    substitute,
    subterms,
)

_ARITHMETIC = frozenset({"num", "var", "pi", "euler_gamma", "add", "mul", "neg", "inv", "pow"})


def own_conditions(node: Term) -> list[Fact]:
    """What a node needs of its arguments' values: enough, and necessary too unless it `may_be_whole`."""
    op, args = node.op, node.args
    if op == "inv":
        return [(args[0], NONZERO)]
    if op == "pow":
        base, exponent = args
        if (power := exponent.rational) is None:
            return [(base, NONNEGATIVE), (base + (exponent + apply("abs", exponent)), POSITIVE)]
        if power.q == 1:
            return [(base, NONZERO)] if power < 0 else []
        return [(base, NONNEGATIVE if power > 0 else POSITIVE)]
    domain = NO_POLE if op == "polygamma" else FUNCTIONS[op].domain if op in FUNCTIONS else None
    return [(formula(domain[0], args[-1]), domain[1])] if domain else []


def _smoothness(node: Term) -> list[Fact]:
    """Open conditions under which the node is analytic in its arguments."""
    if node.op == "abs":
        return [(node.args[0], NONZERO)]
    if node.op == "pow" and not is_whole(node.args[1]):
        return [(node.args[0], POSITIVE)]
    return [(term, signs & NONZERO) for term, signs in own_conditions(node)]


def may_be_whole(context: Context, node: Term) -> bool:
    """A power that may have a value at a negative base: its exponent, a constant once the sample sizes are
    known, could be a whole number that is not written as one."""
    if node.op != "pow" or node.args[1].free - context.sizes or node.args[1].rational is not None:
        return False
    if context.shows(node.args[0], POSITIVE):
        return False
    span = context.interval(node.args[1])
    return not span.is_bounded or span.low.union(span.high).contains_integer()


def has_exact_requirements(context: Context, term: Term) -> bool:
    """Whether the term is undefined wherever one of its requirements fails."""
    return not term.ops & CALCULUS and not any(may_be_whole(context, node) for node in subterms(term))


def requirements(context: Context, term: Term, smooth: frozenset[str] = frozenset()) -> list[tuple[Context, Fact]]:
    """Facts that together make the term defined in the context, and analytic in the `smooth` variables.

    Each is free of `diff`, and is itself defined once those before it hold. One that comes from under
    a sum has the context of the sum's index. Evident ones are left out.
    """
    return list(dict.fromkeys(_requirements(context, term, smooth, {})))


def _requirements(
    context: Context, term: Term, smooth: frozenset[str], point: dict[str, Term]
) -> Iterator[tuple[Context, Fact]]:
    """`point` holds the place of each derivative that `term` is inside."""

    def placed(inner: Term) -> Term:
        return substitute(differentiated(inner), point)

    for node in subterms(term, into_binders=False):
        op, args, varies = node.op, node.args, not smooth.isdisjoint(node.free)
        if op == "diff":
            name = args[1].value
            yield from _requirements(context, args[0], smooth | {name}, {**point, name: placed(args[2])})
        elif op in OVER_DATA:
            require(
                args[2] is ONE and args[3].op == "var" and args[3].value in context.sizes,
                f"{node} does not run from 1 to a sample size",
            )
            taken = context.names.union(node.free, args[0].free, smooth, *[place.free for place in point.values()])
            body, index, _, size = rebind(node, fresh_name(args[1].value, taken)).args
            inside = context.at_index(index.value, size)
            # The derivative of a product divides by its factors.
            yield from _requirements(inside, ONE / body if op == "prod" and varies else body, smooth, point)
        elif op not in _ARITHMETIC and op not in FUNCTIONS and op != "polygamma":
            raise Rejected(f"{node} has not been evaluated")
        elif conditions := _smoothness(node) if varies else own_conditions(node):
            if op in ("pow", "gamma", "digamma", "polygamma") and context.shows(
                placed(args[0 if op == "pow" else -1]), POSITIVE
            ):
                continue
            for condition, signs in conditions:
                if not context.shows(placed(condition), signs):
                    yield context, (placed(condition), signs)
