"""Functional equations of the gamma functions. Each holds wherever both of its sides are defined."""

from __future__ import annotations

from proofs.kernel import steps
from proofs.kernel.errors import Rejected
from proofs.kernel.functions import formula
from proofs.kernel.goals import Goal, Sign, established
from proofs.kernel.steps import Step
from proofs.kernel.terms import Term, replace, subterms

SOURCES = {"duplication": "the duplication formula (DLMF 5.5.5)", "reflection": "the reflection formula (DLMF 5.5.3)"}
# By function, or by the order of a polygamma. The others are logarithmic derivatives of the first.
_FORMULAS: dict[str, dict[str | int, str]] = {
    "duplication": {
        "gamma": "2^(z - 1)*gamma(z/2)*gamma((z + 1)/2)/sqrt(pi)",
        "loggamma": "(z - 1)*log(2) + loggamma(z/2) + loggamma((z + 1)/2) - log(pi)/2",
        0: "log(2) + (digamma(z/2) + digamma((z + 1)/2))/2",
        **{n: f"(polygamma({n}, z/2) + polygamma({n}, (z + 1)/2))/2^{n + 1}" for n in range(1, 8)},
    },
    "reflection": {
        "gamma": "pi/(sin(pi*z)*gamma(1 - z))",
        "loggamma": "log(pi/sin(pi*z)) - loggamma(1 - z)",
        0: "digamma(1 - z) - pi*cos(pi*z)/sin(pi*z)",
        1: "pi^2/sin(pi*z)^2 - polygamma(1, 1 - z)",
    },
}


def other_side(name: str, node: Term) -> Term:
    key = int(node.args[0].value) if node.op == "polygamma" else 0 if node.op == "digamma" else node.op
    if key not in _FORMULAS.get(name, {}):
        raise Rejected(f"there is no such formula for {node}")
    return formula(_FORMULAS[name][key], node.args[-1])


def apply_formula(goal: Sign, step: Step) -> list[Goal]:
    """Replace `node` by the other side of the formula called `name`."""
    node = steps.plain(step, "node")
    if node not in subterms(goal.term, into_binders=False):
        raise Rejected("the term has no such part")
    new = other_side(steps.field(step, "name", str), node)
    premises, known = established(goal.context, [new])
    return [*premises, Sign(known, replace(goal.term, {node: new}), goal.signs)]
