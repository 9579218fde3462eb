"""Exact solutions of equations in one variable, and the range of a variable. All are only guesses."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative
from proofs.kernel.domains import requirements
from proofs.kernel.errors import Rejected
from proofs.kernel.functions import formula
from proofs.kernel.intervals import DOWN, UP
from proofs.kernel.signs import NEGATIVE, NIL, NONNEGATIVE, POSITIVE
from proofs.kernel.terms import (
    INFINITY,
    MINUS_INFINITY,
    PI,
    ZERO,
    Term,
    apply,
    number,
    product,
    replace,
    substitute,
    subterms,
    total,
    variable,
)
from proofs.search.forms import expanded, factored, is_zero, nodes, polynomial_views, tidy
from proofs.search.numbers import rounded

_INVERSES = {
    "neg": ["-z"],
    "inv": ["1/z"],
    "exp": ["log(z)"],
    "log": ["exp(z)"],
    "sqrt": ["z^2"],
    "abs": ["z", "-z"],
    "sin": ["asin(z)", "pi - asin(z)", "2*pi + asin(z)", "-pi - asin(z)"],
    "cos": ["pi/2 - asin(z)", "asin(z) - pi/2", "3*pi/2 + asin(z)", "5*pi/2 - asin(z)"],
    "tan": ["atan(z)", "atan(z) + pi", "atan(z) - pi"],
    "asin": ["sin(z)"],
    "atan": ["tan(z)"],
    "sinh": ["asinh(z)"],
    "asinh": ["sinh(z)"],
    "tanh": ["atanh(z)"],
    "atanh": ["tanh(z)"],
    "Phi": ["Phiinv(z)"],
    "Phiinv": ["Phi(z)"],
}
_USUAL = [number(value) for value in (0, 1, fmpq(1, 2), -1, 2)]


class Range(NamedTuple):
    """Ends that are free of the variable, and whether each can be reached."""

    low: Term = MINUS_INFINITY
    high: Term = INFINITY
    low_closed: bool = False
    high_closed: bool = False


@lru_cache(maxsize=4096)
def range_of(context: Context, name: str, constant: bool = False) -> Range:
    """The tightest bounds that the context states; of two that cannot be ranked, the later."""
    bounds = [(bound, signs) for bound, signs in context.bounds(name) if not (constant and bound.free)]
    ends, span, x = [], context.interval(variable(name)), variable(name)
    for excluded, side, fallback in ((NEGATIVE, 1, span.low), (POSITIVE, -1, span.high)):
        best = None
        for bound in (bound for bound, signs in bounds if not signs & excluded):
            if best is None or not context.without(name).shows((best - bound) * side, NONNEGATIVE):
                best = bound
        if best is None and fallback is not DOWN and fallback is not UP:
            best = number(rounded(fallback, -side))
        ends.append(best)
    closed = [end is not None and bool(context.signs(x - end) & NIL) for end in ends]
    return Range(ends[0] or MINUS_INFINITY, ends[1] or INFINITY, *closed)


def inverses(context: Context, term: Term, name: str, value: Term) -> Iterator[Term]:
    """Solutions of term = value, by undoing one operation after another. They may be undefined."""
    if term.op == "var":
        yield value
        return
    varying = [arg for arg in term.args if name in arg.free]
    others = [arg for arg in term.args if name not in arg.free]
    if len(varying) != 1:
        yield from _by_coefficients(context, term - value, name) if term.op in ("add", "mul") else ()
        return
    if term.op in ("add", "mul"):
        targets = [value - total(others) if term.op == "add" else value / product(others)]
    elif term.op == "pow" and varying[0] is term.args[1]:
        targets = [apply("log", value) / apply("log", term.args[0])]
    elif term.op == "pow":
        k = term.args[1].rational
        root = value ** (number(1 / k) if k else number(1) / term.args[1])
        targets = [root, -root] if k is not None and k.q == 1 and k.p % 2 == 0 else [root]
    else:
        targets = [formula(text, value) for text in _INVERSES.get(term.op, ())]
    for target in targets:
        yield from inverses(context, varying[0], name, target)


def _by_coefficients(context: Context, term: Term, name: str) -> Iterator[Term]:
    views = {atom: view for atom, view in polynomial_views(context, term).items() if name in atom.free}
    if len(views) != 1:
        return
    ((atom, view),) = views.items()
    if len(view) == 3 and view[1] is not ZERO:
        c, b, a = view
        root = apply("sqrt", b * b - a * c * 4)
        targets = [(root - b) / (a * 2), (-root - b) / (a * 2)]
    elif all(coefficient is ZERO for coefficient in view[1:-1]):
        degree, ratio = len(view) - 1, -view[0] / view[-1]
        size = ratio ** fmpq(1, degree)
        targets = [ratio] if degree == 1 else [size, -((-ratio) ** fmpq(1, degree)) if degree % 2 else -size]
    else:
        targets = []
    for target in targets:
        yield from inverses(context, atom, name, target)


def is_plainly_defined(context: Context, term: Term) -> bool:
    try:
        return not requirements(context, term)
    except Rejected:
        return False


@lru_cache(maxsize=4096)
def roots(context: Context, term: Term, name: str) -> tuple[Term, ...]:
    """Places, free of the variable, where a factor of the term's numerator or denominator is 0."""
    outer, found = context.without(name), []
    for factor, _ in factored(context, term).factors:
        if name not in factor.free or (not context.signs(factor) & NIL and factor.op != "add" and factor.op != "var"):
            continue
        rational = _without_square_roots(context, factor, name)
        solutions = [root for root in _by_coefficients(context, rational, name) if _is_possible(outer, root)]
        if rational is not factor:
            solutions = [root for root in solutions if _may_vanish(outer, substitute(factor, {name: root}))]
        guesses = [*_USUAL, *map(variable, sorted(factor.free - {name}))] if not solutions else []
        found += solutions or [guess for guess in guesses if is_zero(outer, substitute(factor, {name: guess}))]
    return tuple(dict.fromkeys(root for root in (_tidied(outer, root) for root in found) if root is not None))


def _without_square_roots(context: Context, term: Term, name: str) -> Term:
    """The term times its conjugates, if square roots are all that keep it from being a polynomial."""
    atoms = [atom for atom in polynomial_views(context, term) if name in atom.free]
    radicals = [atom for atom in atoms if atom.op == "sqrt"]
    if 1 < len(atoms) <= len(radicals) + (variable(name) in atoms) and len(radicals) <= 2 and term.size < 40:
        for radical in radicals:
            conjugate = replace(term, {radical: -radical})
            term = term if radical not in subterms(term) else expanded(context, term * conjugate)
    return term


def _may_vanish(context: Context, term: Term) -> bool:
    return _is_possible(context, term) and bool(context.signs(term) & NIL)


def _is_possible(context: Context, term: Term) -> bool:
    try:
        return all(inner.signs(condition) & signs for inner, (condition, signs) in requirements(context, term))
    except Rejected:
        return False


def _tidied(context: Context, term: Term) -> Term | None:
    try:
        return tidy(context, term) if term.free else expanded(context, term)
    except Rejected:
        return None


def period(context: Context, term: Term, name: str) -> Term | None:
    """A period of the term in the variable, if it has a plain one."""
    x = variable(name)
    for node in nodes(term, "sin", "cos", "tan")[:2]:
        speed = expanded(context, derivative(node.args[0], name))
        for turns in (2, 4, 12) if speed is not ZERO and not speed.free else ():
            length = expanded(context, PI * turns / apply("abs", speed))
            if is_zero(context.without(name), substitute(term, {name: x + length}) - term):
                return length
    return None
