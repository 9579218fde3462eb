"""The conditions that an author takes for granted: that parameters are positive, and that each part has a value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from proofs.kernel.claims import Relation, relation
from proofs.kernel.terms import BINDERS, ONE, ZERO, Term, substitute, variable
from proofs.syntax.definitions import variables

_POSITIVE = frozenset({"exp", "phi", "Phi", "cosh", "pi"})


def constrained_by(conditions: Sequence[Relation]) -> set[str]:
    """The names that stand alone on one side of a condition, or are the only name in one."""
    alone = {term.value for chain in conditions for term in chain.terms if term.op == "var"}
    return alone.union(*(names for chain in conditions if len(names := variables(chain.terms)) == 1))


def is_count(name: str) -> bool:
    return name.partition("_")[0] in ("n", "N")


def positive(name: str) -> Relation:
    return relation(variable(name), ">=", ONE) if is_count(name) else relation(variable(name), ">", ZERO)


def denominator_positive(chain: Relation) -> Relation:
    """An integral often converges just where the denominator of its value is positive."""
    return Relation(chain.terms, (">",)) if chain.operators == ("!=",) else chain


def domain_of(term: Term) -> Iterator[Relation]:
    """Conditions under which the term's parts have values, as far as they can be said without a bound variable."""
    if term.op in BINDERS:
        body, over, *ends = term.args
        for chain in domain_of(substitute(body, {over.value: ends[0]}) if term.op == "diff" else body):
            if term.op == "diff" or not any(over.value in side.free for side in chain.terms):
                yield denominator_positive(chain) if chain.operators == (">=",) else chain
        yield from (chain for end in ends for chain in domain_of(end))
        return
    for arg in term.args:
        yield from domain_of(arg)
    inner = term.args[-1 if term.op == "polygamma" else 0] if term.args else ZERO
    exponent = term.args[1].rational if term.op == "pow" else None
    if not variables([inner]):
        return
    if term.op == "inv" or (exponent is not None and exponent.q == 1):
        yield from _nonzero(inner) if exponent is None or exponent < 0 else ()
    elif term.op in ("log", "pow", "sqrt", "gamma", "loggamma", "digamma", "polygamma") and inner.op not in _POSITIVE:
        yield _compared(inner, ">")
    elif term.op in ("Phiinv", "asin", "atanh"):
        yield Relation((ZERO if term.op == "Phiinv" else -ONE, inner, ONE), ("<", "<"))


def _nonzero(term: Term) -> Iterator[Relation]:
    if term.op in ("mul", "neg", "inv", "pow", "sqrt"):
        for factor in term.args[: 1 if term.op == "pow" else None]:
            yield from _nonzero(factor)
    elif variables([term]) and term.op not in _POSITIVE:
        yield _compared(term, "!=")


def _compared(term: Term, sign: str) -> Relation:
    """`term sign 0` as a person would write it: `p < 1`, not `1 - p > 0`."""
    if term.op != "add" or len(term.args) != 2 or term.args[1].op != "neg":
        return relation(term, sign, ZERO)
    first, second = term.args[0], term.args[1].args[0]
    if first.op == "var" and is_count(first.value) and second is ONE:
        sign = ">"
    return relation(first, sign, second) if first.free else relation(second, sign.replace(">", "<"), first)
