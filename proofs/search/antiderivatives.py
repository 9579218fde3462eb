"""Antiderivatives by undetermined coefficients (the Risch-Norman method), with SymPy as a last resort."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

from flint import fmpq

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative
from proofs.kernel.errors import Rejected
from proofs.kernel.normal import Field, in_field
from proofs.kernel.ratios import Value, is_zero, power
from proofs.kernel.signs import NEGATIVE, POSITIVE
from proofs.kernel.terms import Term, apply, total, variable
from proofs.search.clock import OutOfTime, check_time, seconds_left, time_limit, uninterrupted
from proofs.search.forms import factors_of, readable
from proofs.search.integrands import (
    denominator,
    exponential_parts,
    is_exponential,
    monomials,
    quadratic,
    slope,
    standardised,
    varying_atoms,
)

MAX_UNKNOWNS = 250
SYMPY_SECONDS = 1.5
_PRIMITIVES = ("log", "atan", "asin", "Phi", "erf", "erfc")


def _new_primitives(field: Field, value: Value, name: str) -> Iterator[Term]:
    """Functions that the antiderivative may have though the integrand has not."""
    for exponential in _exponentials(field, value, name):
        if (z := standardised(field, exponential, name)) is not None:
            yield apply("Phi", factors_of(field, z).term)
    for atom in varying_atoms(field, value, name, "polygamma"):
        z = field.term(atom.argument)
        yield apply("polygamma", atom.detail - 1, z) if atom.detail else apply("loggamma", z)
    # An arctangent or a logarithm brings a denominator in when it is integrated by parts.
    factors = [p for p, _ in denominator(field, value, name)[1] if not is_exponential(field.as_atom(p))]
    factors += [1 + atom.argument * atom.argument for atom in varying_atoms(field, value, name, "atan")]
    factors += [atom.argument for atom in varying_atoms(field, value, name, "log")]
    for factor in factors:
        yield apply("log", field.term(factor if field.signs(factor) & POSITIVE else -factor))
        yield from _arc_function(field, factor, name, ("atan", "atanh"))
    radicand = field.multiplied([(atom.argument, 1) for atom in varying_atoms(field, value, name, "root")])
    yield from _arc_function(field, radicand, name, ("asinh", "asin"))


def _arc_function(field: Field, form: Value, name: str, functions: tuple[str, str]) -> Iterator[Term]:
    """For a quadratic, the first function if it has no real root and the second if it has two."""
    c, b, a = quadratic(field, form, name) or [fmpq(0)] * 3
    if not is_zero(a) and (signs := field.signs(excess := c / a - b * b / (4 * a * a))) in (POSITIVE, NEGATIVE):
        width = field.root(excess if signs == POSITIVE else -excess, fmpq(1, 2), True)
        yield apply(functions[signs == NEGATIVE], field.term((field.of(variable(name)) + b / (2 * a)) / width))


def _exponentials(field: Field, value: Value, name: str) -> list[Value]:
    """Those of the integrand, and those that integrating a power of Phi by parts brings in."""
    found = [*exponential_parts(field, value, name), fmpq(1)]
    for atom in varying_atoms(field, value, name, "Phi", "erf", "erfc"):
        density = next(exponential_parts(field, field.of(derivative(atom.term, name)), name))
        degree = int(value.top.degrees()[atom.value.places()[0]])
        found += [part * power(density, k + 1) for part in found for k in range(degree)]
    return list({str(field.ring.parts(part)): part for part in found}.values())


def _candidates(field: Field, value: Value, name: str) -> list[Value]:
    """Monomials over the integrand's denominator, of degree up to one more than it has."""
    x, (top, bottom) = field.of(variable(name)), field.ring.parts(value)
    varying = denominator(field, value, name)[1]
    below = field.multiplied([(p, k) for p, k in varying if not is_exponential(field.as_atom(p))])
    atoms = [x, *[atom.value for atom in varying_atoms(field, value, name)]]
    for angle in varying_atoms(field, value, name, "sin", "cos"):
        atoms += [field.function(op, angle.argument) for op in ("sin", "cos")]
    ranges = [_exponentials(field, value, name)]
    for place in sorted({atom.places()[0] for atom in atoms}):
        atom, degree = field.atoms[place], int(max(top.degrees()[place], bottom.degrees()[place]))
        if place in field.ring.relations:
            ranges.append([power(atom.value, k) for k in range(field.ring.relations[place][0])])
        elif not is_exponential(atom) or field.ring.parts(below)[0].degrees()[place]:
            extra = 2 if atom.op == "cos" else atom.op in _PRIMITIVES or atom.value is x
            ranges.append([power(atom.value, k) for k in range(degree + extra + 1)])
    if prod(map(len, ranges)) > MAX_UNKNOWNS:
        return []
    return [field.multiplied([(part, 1) for part in parts]) / below for parts in product(*ranges)]


def _solved(field: Field, target: Value, columns: list[Value], name: str) -> dict[int, Value] | None:
    """Multiples of the columns, free of the variable, that sum to the target."""
    common = field.ring.one
    for value in (target, *columns):
        bottom = field.ring.parts(value)[1]
        common *= bottom / common.gcd(bottom)
    # Each reduced column with its pivot, and the combination of the given ones that it is.
    basis: list[tuple[tuple[int, ...], dict[Any, Value]]] = []
    for number, value in enumerate([*columns, target]):
        check_time()
        top, bottom = field.ring.parts(value)
        cleared = field.ring.ratio(top * (common / bottom))
        row: dict[Any, Value] = {**monomials(field, cleared, name), number: fmpq(1)}
        for pivot, known in basis:
            if (multiple := row.get(pivot)) is not None:
                for key, entry in known.items():
                    row[key] = row.get(key, 0) - multiple * entry
                row = {key: entry for key, entry in row.items() if not is_zero(entry)}
        pivots = [key for key in row if isinstance(key, tuple)]
        if number == len(columns):
            return None if pivots else {k: -entry for k, entry in row.items() if isinstance(k, int) and k < number}
        if pivots:
            inverse = 1 / row[max(pivots)]
            basis.append((max(pivots), {key: entry * inverse for key, entry in row.items()}))
    return None


@lru_cache(maxsize=512)
def by_coefficients(context: Context, integrand: Term, name: str) -> Term | None:
    def work(field: Field, value: Value) -> Term | None:
        primitives = list(dict.fromkeys(_new_primitives(field, value, name)))
        slopes = [field.of(derivative(primitive, name)) for primitive in primitives]
        candidates = _candidates(field, value, name)
        solution = _solved(field, value, [*slopes, *[slope(field, c, name) for c in candidates]], name)
        if solution is None:
            return None
        rest = sum((c * candidates[k - len(slopes)] for k, c in solution.items() if k >= len(slopes)), fmpq(0))
        named = [_times(factors_of(field, c).term, primitives[k]) for k, c in solution.items() if k < len(slopes)]
        return total([*named, min(factors_of(field, rest).term, field.term(rest), key=lambda term: term.size)])

    with suppress(Rejected):
        found = readable(context, integrand, work)
        # A product of two normal densities is seen to be a third only when they are written with exp.
        if found is None and integrand.ops & {"phi", "Phi"}:
            return in_field(context, lambda field: work(field, field.of(integrand)))
        return found
    return None


def _times(multiple: Term, term: Term) -> Term:
    if multiple.op == "neg":
        return -_times(multiple.args[0], term)
    return term if multiple.rational == 1 else multiple * term


def by_sympy(context: Context, integrand: Term, name: str) -> Term | None:
    if seconds_left() < 2 * SYMPY_SECONDS:
        return None
    # An import that is cut short leaves the library broken for the rest of the process.
    with uninterrupted():
        import sympy

        from proofs.syntax.symbolic import from_sympy, to_sympy

    symbols = {
        free: sympy.Symbol(free, real=True, positive=context.shows(variable(free), POSITIVE) or None)
        for free in integrand.free | {name}
    }
    try:
        with time_limit(SYMPY_SECONDS):
            expression = to_sympy(integrand, symbols).rewrite(sympy.erf)
            return from_sympy(sympy.integrate(expression, symbols[name], conds="none"))
    except OutOfTime:
        check_time()
    except Exception:  # SymPy's integrator fails in many ways, and it is only a guess.
        pass
    return None
