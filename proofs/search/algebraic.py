"""Steps that need no calculus: factors, cases, squares and conjugates."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from proofs.kernel.context import Context, Fact
from proofs.kernel.goals import Goal, Sign, gap
from proofs.kernel.signs import (
    ANY,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONZERO,
    OPERATOR_OF,
    POSITIVE,
    negated,
    raised,
    signs_of,
    times,
    within,
)
from proofs.kernel.terms import CALCULUS, INFINITY, ZERO, Term, product, replace, total, variable
from proofs.search.forms import Factored, factored, nodes, polynomial_views, power_of, tidy
from proofs.search.sampling import changes_sign, observed, related, strict_sign
from proofs.search.solving import roots

Step = dict[str, Any]
SQUARE = variable("z") ** 2


def facts_as_steps(facts: Iterable[Fact]) -> list[Step]:
    return [{"term": term, "is": OPERATOR_OF[signs]} for term, signs in facts]


def combine(form: Term, parts: Iterable[Fact]) -> Step:
    return {"rule": "combine", "form": form, "parts": facts_as_steps(parts)}


def cases(term: Term, *signs: int) -> Step:
    return {"rule": "cases", "term": term, "cases": [OPERATOR_OF[sign] for sign in signs if sign]}


def split_by_sign(context: Context, term: Term, apart: bool) -> Step:
    """Cases on the sign of a term, with 0 `apart` or joined to the positive side."""
    possible = context.signs(term)
    return cases(
        term, *[signs & possible for signs in ((NEGATIVE, NIL, POSITIVE) if apart else (NEGATIVE, NONNEGATIVE))]
    )


def is_split(context: Context, term: Term) -> bool:
    """Whether cases on the term's sign would tell the context something."""
    return context.signs(term) & NONZERO == NONZERO


def fixings(goal: Goal, free: frozenset[str]) -> Iterator[Step]:
    """Use an equation of the context to remove a variable."""
    context = goal.context
    for name in sorted(related(context, free)[0] - context.sizes, key=lambda name: name not in free):
        values = [bound for bound, _ in context.bounds(name) if context.shows(variable(name) - bound, NIL)]
        for term, signs in context.facts if not values else ():
            if signs == NIL and name in term.free and len(found := roots(context, term, name)) == 1:
                values += found
        if values:
            yield {"rule": "fix", "variable": variable(name), "value": values[0]}
            return


def corners(context: Context, terms: Iterable[Term]) -> Iterator[Step]:
    """Cases that remove an absolute value, or a power's base of 0."""
    for node in (node for term in terms for node in nodes(term, "abs", "pow")):
        inner = node.args[0]
        if node.op == "abs" and is_split(context, inner) and not inner.ops & CALCULUS:
            yield split_by_sign(context, inner, apart=False)
            return
        if node.op == "pow" and node.args[1].rational is None and context.signs(inner) == NONNEGATIVE:
            zeros = [p for p, _ in factored(context, inner).factors if context.signs(p) == NONNEGATIVE]
            yield cases(zeros[0] if zeros else inner, NIL, POSITIVE)
            return


def absolute_values(goal: Sign) -> Iterator[Step]:
    """Write out each absolute value whose sign the context gives."""
    context = goal.context
    known = [node for node in nodes(goal.term, "abs") if not is_split(context, node.args[0])]
    if known and goal.signs != NIL:
        inner = known[0].args[0]
        form = replace(goal.term, {known[0]: inner if context.signs(inner) & POSITIVE else -inner})
        yield combine(form, [(form, goal.signs)])


def exclusions(context: Context, free: frozenset[str]) -> Iterator[Step]:
    """Turn a condition such as `x != 0` into two cases."""
    for term, signs in context.facts:
        if (
            term.free
            and term.free <= free
            and signs == NONZERO
            and is_split(context, term)
            and not strict_sign(context, term)
        ):
            yield cases(term, NEGATIVE, POSITIVE)
            return


def by_factors(goal: Sign, first: tuple[Term, ...] = ()) -> Iterator[Step]:
    """Give each factor the sign that it is seen to have."""
    form = factored(goal.context, goal.term, first)
    parts = factor_signs(goal, form)
    if parts is not None and (first or not parts or not form.is_irreducible):
        below = [(p, signs & NONZERO) for p, signs in parts if (p, -1) in form.factors and signs != NONZERO]
        # A denominator's sign goes first, or it would be proved again to show that it is not 0.
        yield cases(*below[0]) if below and not goal.context.shows(below[0][0], NONZERO) else combine(form.term, parts)


def factor_signs(goal: Sign, form: Factored) -> list[Fact] | None:
    context, result, parts = goal.context, signs_of(form.constant), []
    for factor, exponent in form.factors:
        weak = NIL if goal.signs & NIL and exponent > 0 else 0
        signs = context.signs(factor)
        if exponent % 2 == 0 or goal.signs == NONZERO:
            wanted = ANY if weak or exponent < 0 else NONZERO
        else:
            wanted = strict_sign(context, factor) | (NIL if exponent < 0 else weak)
        if not wanted & NONZERO:
            return None
        if not within(signs, wanted):
            parts.append((factor, signs := wanted))
        result = times(result, raised(signs, exponent))
    return parts if within(result, goal.signs) else None


def at_roots(goal: Sign, term: Term, names: Iterable[str], largest: int = 60) -> Iterator[Step]:
    """Cases on either side of a place inside the range where a factor of `term` is 0."""
    context = goal.context
    for name in names:
        for root in roots(context, term, name):
            distance = gap(variable(name), root)
            is_simple = root.size <= largest or not root.free
            if is_simple and is_split(context, distance) and changes_sign(context, distance):
                yield split_by_sign(context, distance, apart=not goal.signs & NIL)
                return


def by_summands(goal: Sign) -> Iterator[Step]:
    """The term as written is a sum or a product of parts that each have a sign."""
    context, term = goal.context, goal.term
    while term.op == "neg":
        term = term.args[0]
    if term.op not in ("add", "mul") or goal.signs in (NIL, NONZERO):
        return
    parts = [arg.args[0] if arg.op in ("inv", "neg") else arg for arg in term.args]
    seen = [strict_sign(context, part) for part in parts]
    if all(seen):
        weak = [NIL if goal.signs & NIL or observed(context, part) & NIL else 0 for part in parts]
        facts = [(part, sign | zero) for part, sign, zero in zip(parts, seen, weak, strict=True)]
        yield combine(goal.term, [fact for fact in facts if not context.shows(*fact)])


def conjugates(goal: Sign) -> Iterator[Step]:
    """For a + b*sqrt(r): if the two parts differ in sign, compare their squares."""
    context = goal.context
    for atom, view in sorted(polynomial_views(context, goal.term).items(), key=lambda pair: "sqrt" in pair[1][0].ops):
        if atom.op != "sqrt" or len(view) != 2 or view[0] is ZERO:
            continue
        a, b = view
        signs = [strict_sign(context, part) for part in view]
        if not all(signs):
            undecided = view[signs.index(0)]
            yield from at_roots(goal, undecided, sorted(undecided.free) if len(undecided.free) == 1 else [])
            yield split_by_sign(context, undecided, apart=False)
            return
        known = [(a, signs[0] | NIL), (b, signs[1])]
        root = product([b, atom])
        if signs[0] == signs[1]:
            yield combine(a + root, known)
            yield combine(a + root, [(a, signs[0]), (b, signs[1] | NIL)])
            return
        squares = tidy(context, b * b * atom.args[0] - a * a)
        wanted = goal.signs if signs[1] == POSITIVE else negated(goal.signs)
        yield combine(squares / (root - a), [*known, (squares, wanted)])
        # Both parts may be 0 at once, and then only squaring avoids a division by 0.
        left, right = (root, -a) if signs[1] == POSITIVE else (a, -root)
        yield {"rule": "compare", "function": SQUARE, "left": left, "right": right, "low": ZERO, "high": INFINITY}
        return


def squares(goal: Sign) -> Iterator[Step]:
    """Complete the square in an atom of degree 2."""
    context, side = goal.context, goal.signs & NONZERO
    for atom, view in polynomial_views(context, goal.term).items():
        is_alone = all(atom.free.isdisjoint(c.free) for c in view) or atom.op == "sum"
        if len(view) == 3 and is_alone and view[1] is not ZERO and strict_sign(context, view[2]) == side:
            c, b, a = view
            rest = tidy(context, c - b * b / (a * 4))
            if rest is ZERO or within(observed(context, rest), goal.signs):
                square = product([a, tidy(context, atom + b / (a * 2)) ** 2])
                yield combine(total([square, rest]), [(a, side), *([(rest, goal.signs)] if rest is not ZERO else [])])


def by_coefficients(goal: Sign) -> Iterator[Step]:
    """A polynomial in a non-negative atom whose coefficients all have the sign."""
    context, side = goal.context, goal.signs & NONZERO
    for atom, view in polynomial_views(context, goal.term).items():
        parts = {k: c for k, c in enumerate(view) if c is not ZERO}
        is_usable = context.shows(atom, NONNEGATIVE) or all(k % 2 == 0 for k in parts)
        if is_usable and len(parts) > 1 and all(strict_sign(context, c) == side for c in parts.values()):
            form = total(product([c, power_of(atom, k)]) for k, c in parts.items())
            strict = [k for k, c in parts.items() if not observed(context, c) & NIL and not goal.signs & NIL][:1]
            yield combine(form, [(c, side if k in strict else side | NIL) for k, c in parts.items()])
            return
