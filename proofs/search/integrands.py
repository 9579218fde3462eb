"""An integrand in normal form, seen as a function of one variable whose other atoms are constants."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from proofs.kernel.atoms import Atom
from proofs.kernel.derivatives import derivative
from proofs.kernel.normal import Field
from proofs.kernel.ratios import Ratio, Value, is_zero
from proofs.kernel.signs import NEGATIVE
from proofs.kernel.terms import variable
from proofs.search.forms import coefficients_in


def is_exponential(atom: Atom | None) -> bool:
    return atom is not None and atom.term.op in ("exp", "phi", "pow") and atom.op != "root"


def varying_atoms(field: Field, value: Value, name: str, *ops: str) -> list[Atom]:
    return [atom for atom in field.atoms_of(value) if name in atom.term.free and (atom.op in ops or not ops)]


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
    places = [k for k, atom in field.atoms.items() if is_exponential(atom)]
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
