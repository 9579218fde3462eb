"""Antiderivatives by undetermined coefficients (the Risch-Norman method), with SymPy as a last resort."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product as grid
from typing import Any

from flint import fmpq

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative
from proofs.kernel.errors import Rejected
from proofs.kernel.normal import Field
from proofs.kernel.ratios import Ratio, Value, is_zero, power
from proofs.kernel.signs import NEGATIVE, POSITIVE
from proofs.kernel.terms import Term, apply, total, variable
from proofs.search.clock import OutOfTime, check_time, seconds_left, time_limit
from proofs.search.forms import coefficients_in, factors_of, readable

MAX_UNKNOWNS = 250
_PRIMITIVES = ("log", "atan", "asin", "Phi", "erf", "erfc")
_EXPONENTIALS = ("exp", "phi", "pow")


def monomials(field: Field, value: Value, name: str) -> dict[tuple[int, ...], Value]:
    """The numerator's coefficients, free of the variable, by the powers of the atoms that have it."""
    varying = {place for place, atom in field.atoms.items() if name in atom.term.free}
    groups: dict[tuple[int, ...], Value] = {}
    for exponents, coefficient in field.ring.parts(value)[0].terms():
        kept = tuple(int(k) if place in varying else 0 for place, k in enumerate(exponents))
        rest = field.ring.polynomials.term(coefficient, tuple(k - j for k, j in zip(exponents, kept, strict=True)))
        groups[kept] = groups.get(kept, 0) + rest
    return {kept: field.ring.ratio(coefficient) for kept, coefficient in groups.items()}


def denominator(field: Field, value: Value, name: str) -> tuple[Value, list[tuple[Ratio, int]]]:
    """The part of the denominator that is free of the variable, and the factors that have it."""
    bottom = field.ring.ratio(field.ring.parts(value)[1])
    factors = bottom.factors()[1] if isinstance(bottom, Ratio) else []
    varying = [(p, k) for p, k in factors if name in field.term(p).free]
    return bottom / field.multiplied(varying), varying


def slope(field: Field, value: Value, name: str) -> Value:
    if not isinstance(value, Ratio):
        return fmpq(0)
    top, bottom, result = value.top, value.bottom, fmpq(0)
    for place in value.places():
        if name in (term := field.atoms[place].term).free:
            partial = field.ring.ratio(top.derivative(place) * bottom - top * bottom.derivative(place), bottom * bottom)
            result = result + partial * field.of(derivative(term, name))
    return result


def quadratic(field: Field, value: Value, name: str) -> list[Value] | None:
    """[c, b, a], if the value is a polynomial of degree 2 at most in the variable."""
    x = field.of(variable(name))
    if any(name in atom.term.free and atom.value is not x for atom in field.atoms_of(value)):
        return None
    scale, varying = denominator(field, value, name)
    parts = coefficients_in(field, value, *x.places()) if isinstance(value, Ratio) else [value]
    return None if varying or len(parts) > 3 else [part / scale for part in parts] + [fmpq(0)] * (3 - len(parts))


def exponential_parts(field: Field, value: Value, name: str) -> Iterator[Value]:
    """For each monomial of the value, the product of its exponentials in the variable."""
    places = [k for k, atom in field.atoms.items() if atom.term.op in _EXPONENTIALS and atom.op != "root"]
    below = field.ring.parts(value)[1].term_content().degrees()
    powers = {
        tuple((k, kept[k] - int(below[k])) for k in places if name in field.atoms[k].term.free)
        for kept in monomials(field, value, name)
    }
    for exponents in sorted(powers):
        yield field.multiplied([(field.atoms[place].value, k) for place, k in exponents])


def standardised(field: Field, exponential: Value, name: str) -> Value | None:
    """(x - mean)/deviation, if the exponential is a multiple of a normal density."""
    line = quadratic(field, slope(field, exponential, name) / exponential, name)
    if line is None or not is_zero(line[2]) or field.signs(line[1]) != NEGATIVE:
        return None
    return (field.of(variable(name)) + line[0] / line[1]) * field.root(-line[1], fmpq(1, 2), True)


def _new_primitives(field: Field, value: Value, name: str) -> Iterator[Term]:
    """Functions that the antiderivative may have though the integrand has not."""
    x = field.of(variable(name))
    for exponential in exponential_parts(field, value, name):
        gaussians = [
            exponential * field.of(derivative(atom.term, name))
            for atom in field.atoms_of(value)
            if atom.op == "Phi" and name in atom.term.free
        ]
        for candidate in (exponential, *gaussians):
            if (z := standardised(field, candidate, name)) is not None:
                yield apply("Phi", factors_of(field, z).term)
    radicands = [atom.argument for atom in field.atoms_of(value) if atom.op == "root" and name in atom.term.free]
    # An arctangent brings its own denominator in, when it is integrated by parts.
    factors = [p for p, _ in denominator(field, value, name)[1]]
    factors += [
        1 + atom.argument * atom.argument
        for atom in field.atoms_of(value)
        if atom.op == "atan" and name in atom.term.free
    ]
    factors += [atom.argument for atom in field.atoms_of(value) if atom.op == "log" and name in atom.term.free]
    for factor in factors:
        if not (atom := field.as_atom(factor)) or atom.term.op not in _EXPONENTIALS:
            yield apply("log", field.term(factor if field.signs(factor) & POSITIVE else -factor))
    whole = field.multiplied([(radicand, 1) for radicand in radicands])
    for form in (*factors, whole):
        c, b, a = quadratic(field, form, name) or [0, 0, fmpq(0)]
        if is_zero(a):
            continue
        centred, discriminant = x + b / (2 * a), c / a - b * b / (4 * a * a)
        signs = field.signs(discriminant)
        if signs not in (POSITIVE, NEGATIVE):
            continue
        scaled = field.term(
            centred / field.root(discriminant if signs == POSITIVE else -discriminant, fmpq(1, 2), True)
        )
        if form is not whole:
            yield apply("atan" if signs == POSITIVE else "atanh", scaled)
        else:
            yield apply("asinh" if signs == POSITIVE else "asin", scaled)


def _candidates(field: Field, value: Value, name: str) -> list[Value]:
    """Monomials over the integrand's denominator, of degree up to one more than it has."""
    x, (_, varying) = field.of(variable(name)), denominator(field, value, name)
    top, bottom = field.ring.parts(value)
    plain = [
        (p, k)
        for p, k in varying
        if not (atom := field.as_atom(p)) or atom.term.op not in _EXPONENTIALS or atom.op == "root"
    ]
    below = field.multiplied(plain)
    under = field.ring.parts(below)[0].degrees()
    places = (
        {*x.places(), *[k for k in value.places() if name in field.atoms[k].term.free]}
        if isinstance(value, Ratio)
        else set(x.places())
    )
    for place in [k for k in places if field.atoms[k].op in ("sin", "cos")]:
        places |= {k for op in ("sin", "cos") for k in field.function(op, field.atoms[place].argument).places()}
    exponentials, ranges = [*exponential_parts(field, value, name), fmpq(1)], []
    for place in sorted(places):
        atom, degree = field.atoms[place], max(int(top.degrees()[place]), int(bottom.degrees()[place]))
        if place in field.ring.relations:
            ranges.append([power(atom.value, k) for k in range(field.ring.relations[place][0])])
        elif atom.term.op not in _EXPONENTIALS or under[place]:
            extra = 2 if atom.op in ("cos", *_PRIMITIVES) or atom.value is x else 1
            ranges.append([power(atom.value, k) for k in range(degree + extra + (atom.op == "cos"))])
        if atom.op in ("Phi", "erf", "erfc"):
            density = field.of(derivative(atom.term, name))
            exponentials += [part * power(density, k + 1) for part in exponentials for k in range(degree)]
    count = len(exponentials)
    for options in ranges:
        count *= len(options)
    if count > MAX_UNKNOWNS:
        return []
    return [field.multiplied([(part, 1) for part in parts]) / below for parts in grid(exponentials, *ranges)]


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

    for form in (integrand, apply("exp", 0) * integrand) if "phi" in integrand.ops else (integrand,):
        try:
            if (found := readable(context, form, work)) is not None:
                return found
        except Rejected:
            continue
    return None


def _times(multiple: Term, term: Term) -> Term:
    if multiple.op == "neg":
        return -_times(multiple.args[0], term)
    return term if multiple.rational == 1 else multiple * term


def by_sympy(context: Context, integrand: Term, name: str) -> Term | None:
    import sympy

    from proofs.syntax.symbolic import from_sympy, to_sympy

    try:
        with time_limit(min(2.0, seconds_left() / 2)):
            expression = to_sympy(integrand).rewrite(sympy.erf)
            positive = {
                s: sympy.Dummy(positive=True)
                for s in expression.free_symbols
                if context.shows(variable(s.name), POSITIVE)
            }
            x = next(positive.get(symbol, symbol) for symbol in expression.free_symbols if symbol.name == name)
            found = sympy.integrate(expression.xreplace(positive), x, conds="none")
            return from_sympy(found.xreplace({dummy: symbol for symbol, dummy in positive.items()}))
    except OutOfTime:
        check_time()
    except Exception:  # SymPy's integrator fails in many ways, and it is only a guess.
        pass
    return None
