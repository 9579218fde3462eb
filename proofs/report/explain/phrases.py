"""Goals and regions as a reader would write them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import inf

from proofs.kernel import steps
from proofs.kernel.claims import Relation, relation
from proofs.kernel.context import Context, Fact
from proofs.kernel.errors import Rejected
from proofs.kernel.signs import OPERATOR_OF, negated
from proofs.kernel.steps import Step
from proofs.kernel.terms import ZERO, Term, is_infinite, product, rebuilt, total, variable
from proofs.report.argument import Part
from proofs.search.clock import OutOfTime, time_limit
from proofs.search.forms import is_zero, tidy
from proofs.search.solving import range_of

PLAIN = "This is plain from the signs and ranges of the terms."
SIGN_WORDS = {">": "positive", "<": "negative", "!=": "never 0"}
_LARGEST_TIDIED = 3000
_TIDYING_SECONDS = 1.0


def tidied(context: Context, term: Term, share: float = 0.85) -> Term:
    """A form that the kernel confirms and that is under `share` of the length, or else the term as it stands."""
    if term.size > _LARGEST_TIDIED or term.ops & {"diff", "limit", "integral", "oo", "call"}:
        return term
    try:
        with time_limit(_TIDYING_SECONDS):
            form = tidy(context, term)
            return form if len(form.text) < share * len(term.text) and is_zero(context, term - form) else term
    except (Rejected, OutOfTime):
        return term


def flattened(term: Term) -> Term:
    """Without the brackets and double signs that putting terms together leaves behind."""

    def flatten(node: Term) -> Term:
        if node.op == "neg" and node.args[0].op == "neg":
            return node.args[0].args[0]
        if node.op == "add":
            return total(
                part for arg in node.args for part in (arg.args if arg.op == "add" else [arg]) if part is not -ZERO
            )
        if node.op == "mul":
            unsigned = [arg.args[0] if arg.op == "neg" else arg for arg in node.args]
            size = product(part for arg in unsigned for part in (arg.args if arg.op == "mul" else [arg]))
            return -size if sum(arg.op == "neg" for arg in node.args) % 2 else size
        return node

    return rebuilt(term, flatten)


def signed(term: Term, signs: int) -> Relation:
    return relation(term, OPERATOR_OF[signs], ZERO)


def comparison(term: Term, signs: int) -> Relation:
    """The fact with its negative terms taken across, and with a variable on the left: `6 - x < 0` is `x > 6`."""
    term = flattened(term)
    sides: tuple[list[Term], list[Term]] = ([], [])
    for part in term.args if term.op == "add" else (term,):
        sides[part.op == "neg"].append(part.args[0] if part.op == "neg" else part)
    left, right = map(total, sides)
    if right is ZERO and len(sides[0]) == 2 and sides[0][1].rational:
        left, right = sides[0][0], -sides[0][1]
    if right.free and not left.free:
        return relation(right, OPERATOR_OF[negated(signs)], left)
    return relation(left, OPERATOR_OF[signs], right)


def interval(low: Term, x: Term, high: Term, low_closed: bool = False, high_closed: bool = False) -> list[Part]:
    below, above = ("<=" if closed else "<" for closed in (low_closed, high_closed))
    if is_infinite(low):
        return ["all ", x] if is_infinite(high) else [relation(x, above, high)]
    if is_infinite(high):
        return [relation(x, below.replace("<", ">"), low)]
    return [relation(x, "=", low) if low is high else Relation((low, x, high), (below, above))]


def region(context: Context, facts: Sequence[Fact]) -> list[Part]:
    """Where the facts hold, within the context. Bounds on one variable are given as its range."""
    if x := _bounded(facts):
        low, high, *closed = range_of(context.assuming(facts), x.value, constant=True)
        return interval(low, x, high, *closed)
    return listed([comparison(*fact)] for fact in facts)


def position(context: Context, facts: Sequence[Fact]) -> tuple[float, float]:
    """A key that sorts the ranges of one variable from left to right, and leaves other regions as they are."""
    span = (x := _bounded(facts)) and context.assuming(facts).interval(x)
    return (float(span.low), float(span.high)) if span else (inf, inf)


def _bounded(facts: Sequence[Fact]) -> Term | None:
    """The one variable that every fact compares with a constant."""
    stated = [comparison(*fact) for fact in facts]
    subjects = {chain.terms[0] for chain in stated}
    is_range = all(not chain.terms[1].free and chain.operators != ("!=",) for chain in stated)
    return x if is_range and len(subjects) == 1 and (x := subjects.pop()).op == "var" else None


def increasing(step: Step) -> list[Part]:
    """The function of a step that compares through one, with the interval on which that was checked."""
    where = interval(steps.end(step, "low"), variable("z"), steps.end(step, "high"))
    return [steps.term(step, "function"), ", which increases for ", *where]


def assignments(values: Iterable[tuple[str, Term]]) -> list[Part]:
    return listed([relation(variable(name), "=", value)] for name, value in values)


def listed(items: Iterable[Sequence[Part]]) -> list[Part]:
    """As in "a, b and c"."""
    *others, last = items
    parts = [part for item in others for part in (*item, ", ")]
    return [*parts[:-1], " and ", *last] if others else list(last)
