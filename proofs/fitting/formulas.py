"""Read expressions and equations in a model's parameters."""

from collections.abc import Iterable

from numerics.fitting.jets import Objective
from numerics.fitting.quantities import Formula, Parameter, Quantile, Quantity, Tail
from proofs.fitting.setting import Setting, evaluate
from proofs.kernel.claims import Relation
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_conditions, parse_term
from proofs.kernel.terms import Term, replace, subterms, variable
from proofs.models.files import closest
from proofs.syntax.trees import to_tree

_FUNCTIONS = {"quantile": 1, "survival": 1, "cdf": 1}


def _called(setting: Setting, call: Term) -> Quantity:
    if not call.args[0].free <= setting.constants.keys() or "call" in call.args[0].ops:
        raise InputError(f"{call.value} takes a number, not {call.args[0]}")
    law, argument = setting.law, evaluate(call.args[0], setting.constants)
    if call.value != "quantile":
        if not law.lower < argument < law.upper:
            raise InputError(f"{call} does not depend on the parameters: {argument:g} is not inside the support")
        return Tail(law, argument, above=call.value == "survival")
    if law.family.discrete:
        raise InputError("a quantile of a discrete model jumps, so it has no standard error; ask for cdf(k)")
    if not 0 < argument < 1:
        raise InputError(f"quantile takes a probability between 0 and 1, not {argument:g}")
    return Quantile(law, argument)


def _quantity(setting: Setting, term: Term) -> Quantity:
    if unknown := sorted(term.free - setting.model.names.keys()):
        hint = closest(unknown[0], setting.model.names) or f"; the parameters are {', '.join(setting.names)}"
        raise InputError(f"{unknown[0]} is not a parameter of {setting.model.name}{hint}")
    leaves: dict[Term, Quantity] = {call: _called(setting, call) for call in subterms(term) if call.op == "call"}
    leaves |= {variable(name): Parameter(setting.law, k) for k, name in enumerate(setting.names) if name in term.free}
    if term in leaves:
        return leaves[term]
    if not leaves:
        raise InputError(f"{term} contains no parameter that is estimated")
    named = replace(term, {leaf: variable(f"@{place}") for place, leaf in enumerate(leaves)})
    try:
        return Formula(setting.law, to_tree(named), {f"@{place}": part for place, part in enumerate(leaves.values())})
    except ValueError as error:
        raise InputError(str(error)) from None


def read_quantity(setting: Setting, text: str) -> Quantity:
    """An expression in the parameters, `quantile(p)`, `survival(t)` and `cdf(t)`."""
    return _quantity(setting, parse_term(str(text), _FUNCTIONS))


def read_equations(given: str | Iterable[str]) -> list[Relation]:
    texts = [given] if isinstance(given, str) else given
    return [chain for text in texts for chain in parse_conditions(str(text), _FUNCTIONS)]


def vanishing(setting: Setting, equations: Iterable[Relation]) -> tuple[Objective, ...]:
    """For each equation, a function of the coordinates that is 0 where it holds."""
    gaps = []
    for chain in equations:
        if set(chain.operators) != {"="}:
            raise InputError(f"expected an equation such as shape = 1, not {chain}")
        gaps += [_quantity(setting, left - right).jet for left, _, right in chain.links]
    return tuple(gaps)
