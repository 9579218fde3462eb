"""Apply one function to both sides of a relation, or a formula to one gamma function in it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from proofs.kernel.goals import Sign
from proofs.kernel.parser import parse_end
from proofs.kernel.polynomials import linear_form
from proofs.kernel.signs import NIL, POSITIVE
from proofs.kernel.terms import INFINITY, PI, ZERO, Term, apply, is_whole, subterms, total, variable
from proofs.search.algebraic import Step
from proofs.search.forms import expanded, nodes
from proofs.search.sampling import strict_sign

GAMMAS = frozenset({"gamma", "loggamma", "digamma", "polygamma"})
LOGARITHM = parse_end("log(z)")


def _sides(form: Term) -> Step | None:
    summands = form.args if form.op == "add" else ()
    left = total(term for term in summands if term.op != "neg")
    right = total(term.args[0] for term in summands if term.op == "neg")
    step = {"rule": "compare", "left": left, "right": right, "low": ZERO, "high": INFINITY}
    return None if left is ZERO or right is ZERO else step


def _are_positive(goal: Sign, step: Step) -> bool:
    return strict_sign(goal.context, step["left"]) == strict_sign(goal.context, step["right"]) == POSITIVE


def logarithms(goal: Sign, form: Term) -> Iterator[Step]:
    """Take logarithms of both sides of a form of the term, if that undoes a power or separates variables."""
    if "log" in form.ops or (step := _sides(form)) is None:
        return
    is_product = len(form.free) > 1 and any(
        len(nodes(step[side], "Phi", "erf", "erfc")) > 1 for side in ("left", "right")
    )
    is_power = not form.ops & {"Phi", "erf", "erfc"} and any(
        map(_has_simpler_logarithm, nodes(form, "exp", "gamma", "pow"))
    )
    if (is_power or (is_product and len(form.args) == 2)) and _are_positive(goal, step):
        yield step | {"function": LOGARITHM}


def _has_simpler_logarithm(node: Term) -> bool:
    if node.op == "exp":
        return any(atom.op != "var" for atom in linear_form(node.args[0]) if atom.free)
    return node.op == "gamma" or node.args[1].rational is None or node.args[1].rational.q > 2


def other_functions(goal: Sign, form: Term) -> Iterator[Step]:
    """Take off a function that both sides share; or undo their logarithms, arctangents or square roots."""
    if (step := _sides(form)) is None:
        return
    left, right = step["left"], step["right"]
    if left.op == right.op and left.op in ("Phi", "erf", "atan", "exp", "log", "digamma", "sqrt"):
        whole_line = {"low": -INFINITY} if left.op in ("Phi", "erf", "atan", "exp") else {}
        if left.op != "log" or not form.ops & {"exp", "gamma", "pow", "Phi"}:
            shared = {"left": left.args[0], "right": right.args[0], "function": apply(left.op, variable("z"))}
            yield step | whole_line | shared | {"undo": True}
    elif goal.signs == NIL and not form.free and "atan" in form.ops:
        yield step | {"function": parse_end("tan(z)"), "low": -PI / 2, "high": PI / 2}
    elif goal.signs == NIL and "log" in form.ops and all("log" in term.ops for term in form.args if term.free):
        yield step | {"function": parse_end("exp(z)"), "low": -INFINITY}
    elif "sqrt" in form.ops and (goal.signs == NIL or len(nodes(form, "sqrt")) > 1) and _are_positive(goal, step):
        yield step | {"function": parse_end("z^2")}


def steps(goal: Sign, form: Term) -> Iterator[Step]:
    yield from logarithms(goal, form)
    yield from other_functions(goal, form)


def gamma_formulas(goal: Sign) -> Iterator[Step]:
    """Halve an argument that is twice another, or reflect one whose sum with another is a whole number."""
    found = [node for node in subterms(goal.term, into_binders=False) if node.op in GAMMAS]
    for node, other in permutations(found[:8], 2):
        z, w = node.args[-1], other.args[-1]
        if is_whole(expanded(goal.context, z - w * 2)) and not is_whole(expanded(goal.context, z - w)):
            yield {"rule": "formula", "name": "duplication", "node": node}
        if is_whole(expanded(goal.context, z + w)) and not is_whole(expanded(goal.context, z - w)):
            yield {"rule": "formula", "name": "reflection", "node": node}
