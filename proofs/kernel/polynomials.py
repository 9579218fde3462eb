"""Terms read as linear forms and as polynomials in one variable."""

from functools import lru_cache, reduce
from itertools import pairwise
from operator import add, mul

from flint import fmpq, fmpq_poly

from proofs.kernel.signs import ANY, NIL, NONNEGATIVE, POSITIVE, signs_of, times
from proofs.kernel.terms import ONE, Term, scaled, total

MAX_DEGREE = 60
MAX_BITS = 20_000
# Rational multiples of terms that are not sums; the key ONE holds the constant.
LinearForm = dict[Term, fmpq]


def combined(form: LinearForm, scale: fmpq, other: LinearForm) -> LinearForm:
    """form + scale*other."""
    result = dict(form)
    for atom, coefficient in other.items():
        result[atom] = result.get(atom, 0) + scale * coefficient
    return {atom: coefficient for atom, coefficient in result.items() if coefficient}


@lru_cache(maxsize=16384)
def linear_form(term: Term) -> LinearForm:
    if term.rational is not None:
        return {ONE: term.rational} if term.rational else {}
    if term.op == "neg":
        return combined({}, fmpq(-1), linear_form(term.args[0]))
    if term.op == "add":
        form: LinearForm = {}
        for arg in term.args:
            for atom, coefficient in linear_form(arg).items():
                form[atom] = form.get(atom, 0) + coefficient
        return {atom: coefficient for atom, coefficient in form.items() if coefficient}
    if term.op == "mul":
        others = [arg for arg in term.args if arg.rational is None]
        if len(others) < len(term.args):
            scale = reduce(mul, [arg.rational for arg in term.args if arg.rational is not None])
            rest = others[0] if len(others) == 1 else Term("mul", tuple(others))
            return combined({}, scale, linear_form(rest))
    return {term: fmpq(1)}


def term_of(form: LinearForm) -> Term:
    return total(scaled(coefficient, atom) for atom, coefficient in form.items())


@lru_cache(maxsize=16384)
def as_polynomial(term: Term) -> fmpq_poly | None:
    """The term as a polynomial of modest size, if it is one. It must have at most one variable."""
    if term.rational is not None:
        return fmpq_poly([term.rational]) if term.rational.height_bits() <= MAX_BITS else None
    if term.op == "var":
        return fmpq_poly([0, 1])
    if term.op == "pow":
        base, power = as_polynomial(term.args[0]), term.args[1].rational
        if base is None or power is None or power.q != 1 or not 0 <= power * max(1, base.degree()) <= MAX_DEGREE:
            return None
        return base ** int(power.p) if _height(base) * power <= MAX_BITS else None
    if term.op not in ("add", "mul", "neg"):
        return None
    parts = [part for arg in term.args if (part := as_polynomial(arg)) is not None]
    if len(parts) < len(term.args) or (term.op == "mul" and sum(part.degree() for part in parts) > MAX_DEGREE):
        return None
    result = -parts[0] if term.op == "neg" else reduce(add if term.op == "add" else mul, parts)
    return result if _height(result) * result.degree() ** 2 <= 100 * MAX_BITS else None


def _height(polynomial: fmpq_poly) -> int:
    return polynomial.numer().height_bits() + polynomial.denom().bit_length()


def polynomial_signs(polynomial: fmpq_poly, low: fmpq | None, high: fmpq | None) -> int:
    """The signs strictly between `low` < `high`, by Sturm's theorem. None is an infinite end."""
    constant, factors = polynomial.factor_squarefree()
    signs = signs_of(constant)
    for factor, multiplicity in factors:
        chain = [factor, factor.derivative()]
        while chain[-1].degree() > 0:
            remainder = chain[-2] % chain[-1]
            chain.append(-remainder / abs(remainder.leading_coefficient()))
        left = [p.leading_coefficient() * (-1) ** p.degree() if low is None else p(low) for p in chain]
        right = [p.leading_coefficient() if high is None else p(high) for p in chain]
        # The difference counts the roots in (low, high].
        if _changes(left) - _changes(right) - (right[0] == 0):
            signs = times(signs, ANY if multiplicity % 2 else NONNEGATIVE)
        elif multiplicity % 2:
            signs = times(signs, signs_of(left[0] or left[1]))
    return signs


def _changes(values: list[fmpq]) -> int:
    return sum(a != b for a, b in pairwise([signs_of(value) == POSITIVE for value in values if signs_of(value) != NIL]))
