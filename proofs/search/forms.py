"""Ways of looking at a term, from its normal form: factored, tidied, or as a polynomial in one atom."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, TypeVar

from flint import fmpq

from proofs.kernel.context import Context
from proofs.kernel.errors import Rejected
from proofs.kernel.normal import Field, in_field, is_identically_zero
from proofs.kernel.polynomials import linear_form
from proofs.kernel.ratios import Ratio, Value
from proofs.kernel.terms import ONE, Term, apply, product, scaled, subterms

_T = TypeVar("_T")


class Work:
    """The total size of the terms put in normal form: a measure of effort that is the same on every machine."""

    done = 0


class _RelatedDensities(Exception):
    """phi(x + h) and phi(x - h) have a common factor that shows only when they are written with exp."""


class Factored(NamedTuple):
    constant: fmpq
    factors: tuple[tuple[Term, int], ...]

    @property
    def is_irreducible(self) -> bool:
        return [exponent for _, exponent in self.factors] == [1]

    @property
    def term(self) -> Term:
        ranked = sorted(self.factors, key=lambda factor: (bool(factor[0].free), factor[0].op == "add", factor[0].size))
        above, below = [[p if abs(k) == 1 else p ** abs(k) for p, k in ranked if k * side > 0] for side in (1, -1)]
        if not below:
            return scaled(self.constant, product(above))
        quotient = scaled(fmpq(abs(self.constant.p)), product(above)) / scaled(fmpq(self.constant.q), product(below))
        return -quotient if self.constant < 0 else quotient


def readable(context: Context, term: Term, work: Callable[[Field, Value], _T], first: Iterable[Term] = ()) -> _T:
    """Work on the term's value in a field that keeps phi, erf and erfc where nothing could cancel them.

    The terms of `first` are converted before it, which decides whether Phi(x) or Phi(-x) is the atom.
    """
    seeds = tuple(first)
    opaque = {"erf", "erfc"} if len(term.ops & {"erf", "erfc", "Phi"}) == 1 and not seeds else set()

    def run(field: Field) -> _T:
        for seed in seeds:
            field.of(seed)
        value = field.of(term)
        densities = [atom.term.free for atom in field.atoms_of(value) if atom.op == "phi"]
        if any(one & other for one, other in combinations(densities, 2)):
            raise _RelatedDensities
        return work(field, value)

    Work.done += term.size
    with suppress(_RelatedDensities):
        if not term.ops & {"exp", "erf", "erfc", "sinh", "cosh", "tanh"}:
            return in_field(context, run, frozenset({"phi", *opaque}))
    return in_field(context, run, frozenset(opaque))


def factors_of(field: Field, value: Value) -> Factored:
    constant, factors = field.signed_factors(value)
    return Factored(fmpq(constant), tuple((field.term(factor), exponent) for factor, exponent, _ in factors))


@lru_cache(maxsize=4096)
def factored(context: Context, term: Term, first: tuple[Term, ...] = ()) -> Factored:
    return readable(context, term, factors_of, first)


@lru_cache(maxsize=4096)
def expanded(context: Context, term: Term) -> Term:
    return readable(context, term, Field.term)


def tidy(context: Context, term: Term) -> Term:
    """The shorter of the factored and the expanded form."""
    return min(factored(context, term).term, expanded(context, term), key=lambda form: len(form.text))


@lru_cache(maxsize=8192)
def is_zero(context: Context, term: Term) -> bool:
    try:
        return is_identically_zero(context, term)
    except Rejected:
        return False


def coefficients_in(field: Field, value: Ratio, place: int) -> list[Value]:
    """The numerator's coefficients in one atom, lowest power first."""
    parts = [field.ring.one * 0 for _ in range(value.top.degrees()[place] + 1)]
    for exponents, coefficient in value.top.terms():
        rest = (*exponents[:place], 0, *exponents[place + 1 :])
        parts[exponents[place]] += field.ring.polynomials.term(coefficient, rest)
    return [field.ring.ratio(part) for part in parts]


@lru_cache(maxsize=4096)
def polynomial_views(context: Context, term: Term) -> dict[Term, list[Term]]:
    """For each atom with a variable in it, the numerator's coefficients in that atom, lowest power first."""

    def views(field: Field, value: Value) -> dict[Term, list[Term]]:
        places = [k for k in value.places() if value.top.degrees()[k] > 0] if isinstance(value, Ratio) else []
        return {
            field.atoms[place].term: [field.term(c) for c in coefficients_in(field, value, place)]
            for place in places
            if field.atoms[place].term.free
        }

    return readable(context, term, views)


def is_linear(term: Term) -> bool:
    return all(atom.op == "var" for atom in linear_form(term) if atom.free)


def is_root(atom: Term) -> bool:
    return atom.op == "sqrt" or (atom.op == "pow" and atom.args[1].rational is not None)


def nodes(term: Term, *ops: str) -> list[Term]:
    """The subterms with these operations and some variable, inner ones first, outside binders."""
    if term.ops.isdisjoint(ops):
        return []
    return [node for node in subterms(term, into_binders=False) if node.op in ops and node.free]


@lru_cache(maxsize=4096)
def normal_arguments(term: Term) -> list[Term]:
    """Each z for which the term has Phi(z), or an error function that is as good as Phi(z)."""
    found = [node for node in subterms(term, into_binders=False) if node.op in ("Phi", "erf", "erfc")]
    return [node.args[0] if node.op == "Phi" else apply("sqrt", 2) * node.args[0] for node in found]


def small_tails(arguments: Iterable[tuple[Term, bool]]) -> tuple[Term, ...]:
    """Phi at whichever of z and -z is negative, given whether z is. With these as atoms, nothing cancels."""
    return tuple(apply("Phi", z if is_negative else -z) for z, is_negative in arguments)


def power_of(atom: Term, exponent: int) -> Term:
    return ONE if exponent == 0 else atom if exponent == 1 else atom**exponent
