"""Derivatives by the chain rule. Where a formula here has a value, the two-sided derivative exists and equals it."""

from collections.abc import Callable
from functools import reduce

from numerics.precise.balls import Unknown
from numerics.precise.nodes import HALF, ONE, ROOT_TWO_PI, ZERO, Node, bell, inner_first, needing, node, substitute

# The slope of f(u), from u and f(u).
_SLOPES: dict[str, Callable[[Node, Node], Node]] = {
    "neg": lambda u, f: -ONE,
    "inv": lambda u, f: -(f * f),
    "abs": lambda u, f: u / f,
    "sqrt": lambda u, f: HALF / f,
    "exp": lambda u, f: f,
    "log": lambda u, f: ONE / u,
    "sin": lambda u, f: node("cos", u),
    "cos": lambda u, f: -node("sin", u),
    "atan": lambda u, f: ONE / (ONE + u * u),
    "Phi": lambda u, f: bell(u) / ROOT_TWO_PI,
    "Phiinv": lambda u, f: ROOT_TWO_PI / bell(f),
    "gamma": lambda u, f: f * node("polygamma", ZERO, u),
    "loggamma": lambda u, f: node("polygamma", ZERO, u),
}


def differentiate(root: Node, variable: Node) -> Node:
    slopes = {variable: ONE}
    for part in inner_first([root]):
        if part is not variable and variable.value in part.free:
            through = [_partial(part, k) * slopes[arg] for k, arg in _outer_arguments(part) if arg in slopes]
            if part.op == "integral" and variable.value in part.args[0].free:
                through.append(node("integral", differentiate(part.args[0], variable), *part.args[1:]))
            slopes[part] = reduce(Node.__add__, through)
    return needing(slopes.get(root, ZERO), root)


def _outer_arguments(part: Node) -> list[tuple[int, Node]]:
    if part.op == "limit":
        raise Unknown("the derivative of a limit")
    return list(enumerate(part.args))[2 if part.op == "integral" else 0 :]


def _partial(part: Node, place: int) -> Node:
    args = part.args
    match part.op:
        case "add":
            return ONE
        case "mul":
            return args[1 - place]
        case "first":
            return ZERO if place else ONE
        case "pow":
            return part * node("log", args[0]) if place else part * args[1] / args[0]
        case "polygamma":
            return node("polygamma", args[0] + ONE, args[1])
        case "integral":
            at_end = substitute(args[0], args[1], args[place])
            return at_end if place == 3 else -at_end
    return _SLOPES[part.op](args[0], part)
