"""Apply one function to both sides of a relation, or a formula to one gamma function in it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from proofs.kernel.goals import Sign
from proofs.kernel.parser import parse_end
from proofs.kernel.signs import NIL, POSITIVE
from proofs.kernel.terms import INFINITY, PI, ZERO, Term, apply, is_whole, subterms, total, variable
from proofs.search.algebraic import SQUARE, Step
from proofs.search.forms import expanded, is_linear, nodes
from proofs.search.sampling import observed, strict_sign

GAMMAS = frozenset({"gamma", "loggamma", "digamma", "polygamma"})
_NORMAL = frozenset({"Phi", "erf", "erfc"})
LOGARITHM = parse_end("log(z)")


def _sides(form: Term) -> Step | None:
    summands = form.args if form.op == "add" else ()
    left = total(term for term in summands if term.op != "neg")
    right = total(term.args[0] for term in summands if term.op == "neg")
    step = {"rule": "compare", "left": left, "right": right, "low": ZERO, "high": INFINITY}
    return None if left is ZERO or right is ZERO else step


def _are_nonnegative(goal: Sign, step: Step) -> bool:
    return strict_sign(goal.context, step["left"]) == strict_sign(goal.context, step["right"]) == POSITIVE


def logarithms(goal: Sign, form: Term) -> Iterator[Step]:
    """Take logarithms of both sides of a form of the term, if that undoes a power or separates variables."""
    if "log" in form.ops or (step := _sides(form)) is None:
        return
    sides = [_written_factors(step[side]) for side in ("left", "right")]
    if form.ops & _NORMAL:
        is_useful = len(form.free) > 1 and any(sum(bool(p.ops & _NORMAL) for p in side) > 1 for side in sides)
    else:
        is_useful = any(map(_has_simpler_logarithm, sides[0] + sides[1]))
    if is_useful and all(observed(goal.context, step[side]) == POSITIVE for side in ("left", "right")):
        yield step | {"function": LOGARITHM}


def _written_factors(term: Term) -> list[Term]:
    if term.op in ("mul", "inv", "sqrt") or (term.op == "pow" and is_whole(term.args[1])):
        copies = 2 if term.op == "pow" else 1
        return copies * [factor for arg in term.args if arg.free for factor in _written_factors(arg)]
    return [term]


def _has_simpler_logarithm(node: Term) -> bool:
    if node.op == "exp":
        return not is_linear(node.args[0])
    return node.op == "gamma" or (node.op == "pow" and (node.args[1].rational is None or node.args[1].rational.q > 2))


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
    elif "sqrt" in form.ops and (goal.signs == NIL or len(nodes(form, "sqrt")) > 1) and _are_nonnegative(goal, step):
        yield step | {"function": SQUARE}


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
