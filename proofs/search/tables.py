"""Recognise the kernel's tabulated integrals, term by term."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from proofs.kernel.context import Context
from proofs.kernel.derivatives import derivative
from proofs.kernel.normal import Field, in_field
from proofs.kernel.parser import parse_claim
from proofs.kernel.ratios import Value, is_zero
from proofs.kernel.rules.integrals import KNOWN
from proofs.kernel.terms import INFINITY, MINUS_INFINITY, ONE, PI, ZERO, Term, apply, product, substitute
from proofs.search.algebraic import Step
from proofs.search.forms import expanded, factors_of, nodes, polynomial_views, power_of, readable, tidy
from proofs.search.integrands import denominator, exponential_parts, monomials, quadratic, slope, standardised


def summands(context: Context, integrand: Term, name: str) -> list[tuple[Term, Term]]:
    """The integrand as constants times monomials over its denominator."""

    def work(field: Field, value: Value) -> list[tuple[Term, Term]]:
        scale, varying = denominator(field, value, name)
        below = field.multiplied(varying)
        parts = [
            (coefficient / scale, field.ring.ratio(field.ring.polynomials.term(1, kept)) / below)
            for kept, coefficient in monomials(field, value, name).items()
        ]
        return [(factors_of(field, multiple).term, factors_of(field, part).term) for multiple, part in parts]

    return readable(context, integrand, work)


def exponents(context: Context, integrand: Term, name: str) -> list[Term]:
    """What to call u so that an exponential becomes exp(-u), or a normal density becomes phi(u)."""

    def work(field: Field) -> list[Term]:
        found = []
        for exponential in list(exponential_parts(field, field.of(integrand), name))[:2]:
            if (z := standardised(field, exponential, name)) is not None:
                found.append(field.term(z))
            arguments = [atom.argument * k for atom, k in _powers(field, exponential) if atom.op == "exp"]
            pieces = [-argument for argument in arguments if not any(a.op == "log" for a in field.atoms_of(argument))]
            found += [field.term(piece) for piece in (sum(pieces, fmpq(0)), *pieces) if not is_zero(piece)]
        return found

    return in_field(context, work)


def _powers(field: Field, monomial: Value) -> list[tuple[Value, int]]:
    return [(field.as_atom(p), k) for p, k, _ in field.signed_factors(monomial)[1] if field.as_atom(p)]


def matches(inside: Context, integrand: Term, t: Term, low: Term, high: Term) -> Iterator[Step]:
    """The table's own integral if the integrand is one; otherwise a split into multiples of such."""
    names = {(ZERO, INFINITY): "gamma", (ZERO, ONE): "beta", (MINUS_INFINITY, INFINITY): "normal"}
    if (low, high) not in names:
        return
    if found := _match(inside, integrand, t, names[low, high]):
        if found[1] is ONE:
            yield found[0]
            return
        parts = [found[1:]]
    else:
        split = [(c, _match(inside, part, t, names[low, high])) for c, part in summands(inside, integrand, t.value)]
        parts = [(tidy(inside, c * found[1]), found[2]) for c, found in split if found]
        if len(parts) < len(split):
            return
    yield {"by": "linear", "parts": [{"times": multiple, "of": part} for multiple, part in parts]}


def _match(inside: Context, part: Term, t: Term, kind: str) -> tuple[Step, Term, Term] | None:
    """The step for a tabulated integrand, the multiple of it that `part` is, and that integrand."""
    guesses = _normal_guesses(inside, part, t) if kind == "normal" else _power_guess(inside, part, t, kind)
    for name, values, j, k in guesses:
        pattern = parse_claim(KNOWN[name][0].format(j=j, k=k)).terms[0].args[0]
        integrand = substitute(pattern, {**values, "t": t})
        multiple = expanded(inside, part / integrand)
        if t.value not in multiple.free:
            return {"by": "known", "name": name, "with": values, "j": j, "k": k}, multiple, tidy(inside, integrand)
    return None


def _normal_guesses(inside: Context, part: Term, t: Term) -> Iterator[tuple[str, dict[str, Term], int, int]]:
    for node in nodes(part, "Phi", "cos", "sin"):
        angle = node.args[0] if node.op != "sin" else node.args[0] - PI / 2
        b = expanded(inside, derivative(angle, t.value))
        a = expanded(inside, angle - b * t)
        if t.value not in a.free | b.free:
            yield "probit" if node.op == "Phi" else "fourier", {"a": a, "b": b}, 0, 0


def _power_guess(inside: Context, part: Term, t: Term, kind: str) -> Iterator[tuple[str, dict[str, Term], int, int]]:
    """Read a and b from the logarithmic derivative, (a - 1)/t - 1 or (a - 1)/t - (b - 1)/(1 - t)."""
    views = polynomial_views(inside, part)
    logarithms = [apply("log", t), apply("log", ONE - t)]
    j, k = [len(views.get(logarithm, [ONE])) - 1 for logarithm in logarithms]

    def work(field: Field) -> list[Term] | None:
        x, bare = field.of(t), field.of(part / product(map(power_of, logarithms, (j, k))))
        line = quadratic(field, slope(field, bare, t.value) / bare * x * (1 - x if kind == "beta" else 1), t.value)
        return line and [field.term(line[0] + 1), field.term(1 - line[0] - line[1])]

    if found := in_field(inside, work):
        yield kind, dict(zip("ab" if kind == "beta" else "a", found, strict=False)), j, k
