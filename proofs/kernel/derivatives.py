"""Symbolic derivatives. They are right wherever `domains.requirements` finds the term smooth."""

from functools import lru_cache

from proofs.kernel.context import context_of
from proofs.kernel.errors import Rejected, TooLarge, require
from proofs.kernel.functions import FUNCTIONS, formula
from proofs.kernel.normal import EVERY_FUNCTION, in_field
from proofs.kernel.terms import (
    ONE,
    OVER_DATA,
    TWO,
    ZERO,
    Term,
    apply,
    number,
    product,
    rebuilt,
    substitute,
    subterms,
    total,
)

MAX_SIZE = 2_000_000


def require_independent(term: Term, name: str) -> None:
    """A sum's size and its data cannot be varied as real variables are."""
    for node in subterms(term) if term.ops & OVER_DATA else ():
        if node.op in OVER_DATA:
            stems = {bound.rpartition("_")[0] for bound in node.bound if "_" in bound}
            is_data = name.rpartition("_")[0] in stems
            require(not is_data and name not in node.args[3].free, f"{name} is the size of a sum, or one of its data")


@lru_cache(maxsize=4096)
def derivative(term: Term, name: str, order: int = 1) -> Term:
    require_independent(term, name)
    if order == 0:
        return term
    lower = derivative(term, name, order - 1)
    if order > 1:
        # Collecting like terms keeps high orders small. It only cancels factors of denominators.
        lower = in_field(context_of(), lambda field: field.term(field.of(lower)), EVERY_FUNCTION)
    done: dict[Term, Term] = {}
    for node in subterms(lower):
        done[node] = _chain_rule(node, name, [done[arg] for arg in node.args]) if name in node.free else ZERO
    if done[lower].size > MAX_SIZE:
        raise TooLarge("a derivative is too large")
    return done[lower]


def _chain_rule(node: Term, name: str, slopes: list[Term]) -> Term:
    op, args = node.op, node.args
    if op == "var":
        return ONE
    if op == "add":
        return total(slopes)
    if op == "mul":
        return total(product([*args[:k], slope, *args[k + 1 :]]) for k, slope in enumerate(slopes))
    if op == "neg":
        return -slopes[0]
    if op == "inv":
        return -(slopes[0] / args[0] ** TWO)
    if op == "pow":
        base, exponent = args
        if name in exponent.free:
            return node * total([product([slopes[1], apply("log", base)]), product([exponent, slopes[0]]) / base])
        if (power := exponent.rational) is None:
            return product([exponent, node, slopes[0]]) / base
        lowered = ONE if power in (0, 1) else base if power == 2 else base ** number(power - 1)
        return product([number(power), lowered, slopes[0]])
    if op == "polygamma":
        return product([apply(op, args[0].value + 1, args[1]), slopes[1]])
    if op == "sum":
        return Term(op, (slopes[0], *args[1:]))
    if op == "prod":
        return node * Term("sum", (slopes[0] / args[0], *args[1:]))
    if op not in FUNCTIONS:
        raise Rejected(f"{op} has no symbolic derivative")
    return product([formula(FUNCTIONS[op].derivative, args[0]), slopes[0]])


@lru_cache(maxsize=4096)
def differentiated(term: Term) -> Term:
    """The term with each `diff` carried out."""

    def carry_out(node: Term) -> Term:
        if node.op != "diff":
            return node
        body, x, point, order = node.args
        return substitute(derivative(body, x.value, int(order.value)), {x.value: point})

    return rebuilt(term, carry_out) if "diff" in term.ops else term
