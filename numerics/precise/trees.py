"""Trees of the claim language, rewritten over the primitives: data sums unrolled and derivatives taken."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

from numerics.precise.balls import Unknown
from numerics.precise.derivatives import differentiate
from numerics.precise.nodes import (
    HALF,
    ONE,
    ROOT_TWO_PI,
    TWO,
    ZERO,
    Node,
    bell,
    inner_first,
    needing,
    node,
    number,
    substitute,
)

Tree = tuple[Any, ...]
MAX_UNROLLED_TERMS = 2000
MAX_WHOLE_EXPONENT = 10**6

# Each formula has a value exactly where the function has one.
_COMPOSITES: dict[str, Callable[[Node], Node]] = {
    "tan": lambda x: node("sin", x) / node("cos", x),
    "asin": lambda x: TWO * node("atan", x / (ONE + node("sqrt", ONE - x * x))),
    "sinh": lambda x: HALF * (node("exp", x) - ONE / node("exp", x)),
    "cosh": lambda x: HALF * (node("exp", x) + ONE / node("exp", x)),
    "tanh": lambda x: ONE - TWO / (node("exp", TWO * x) + ONE),
    "asinh": lambda x: node("log", x + node("sqrt", x * x + ONE)),
    "atanh": lambda x: HALF * node("log", (ONE + x) / (ONE - x)),
    "phi": lambda x: bell(x) / ROOT_TWO_PI,
    "erf": lambda x: TWO * node("Phi", x * node("sqrt", TWO)) - ONE,
    "erfc": lambda x: TWO * node("Phi", -(x * node("sqrt", TWO))),
    "digamma": lambda x: node("polygamma", ZERO, x),
    "neg": Node.__neg__,
}


def parts(tree: Tree) -> Iterator[Tree]:
    seen, stack = set(), [tree]
    while stack:
        part = stack.pop()
        if id(part) not in seen:
            seen.add(id(part))
            yield part
            stack += [arg for arg in part[1:] if isinstance(arg, tuple)]


class Translator:
    """`fixed` replaces variables; `indices` gives the current value of each index, so that x_i is x_3."""

    def __init__(self, fixed: Mapping[str, Node], indices: Mapping[str, int], depth: int = 0, copies: int = 1) -> None:
        self.fixed, self.indices, self.depth, self.copies = fixed, indices, depth, copies
        self.done: dict[int, tuple[Tree, Node]] = {}

    def __call__(self, tree: Tree) -> Node:
        if id(tree) not in self.done:
            self.done[id(tree)] = tree, self.translate(*tree)
        return self.done[id(tree)][1]

    def translate(self, op: str, *args: Any) -> Node:
        if op == "num":
            return number(Fraction(*args))
        if op == "var":
            name = self.indexed(args[0])
            return self.fixed.get(name) or node("var", value=name)
        if op in ("sum", "prod"):
            return self.unrolled(op, *args)
        if op in ("diff", "integral", "limit"):
            return self.calculus(op, *args)
        inner = [self(arg) for arg in args]
        if op in ("add", "mul"):
            return reduce(Node.__add__ if op == "add" else Node.__mul__, inner)
        is_fixed_power = op == "pow" and all(part[0] != "var" for part in parts(args[1]))
        if is_fixed_power and (count := _whole(inner[1])) is not None:
            return inner[0] ** count
        return _COMPOSITES[op](*inner) if op in _COMPOSITES else node(op, *inner)

    def indexed(self, name: str) -> str:
        stem, _, index = name.rpartition("_")
        return f"{stem}_{self.indices[index]}" if stem and index in self.indices else name

    def unrolled(self, op: str, body: Tree, index: Tree, low: Tree, high: Tree) -> Node:
        first, last = _whole(self(low)), _whole(self(high))
        if first is None or last is None or (copies := self.copies * (last - first + 1)) > MAX_UNROLLED_TERMS:
            raise Unknown("a sum has too many terms")
        terms = [
            Translator({**self.fixed, index[1]: number(k)}, {**self.indices, index[1]: k}, self.depth, copies)(body)
            for k in range(first, last + 1)
        ]
        return reduce(Node.__add__, terms, ZERO) if op == "sum" else reduce(Node.__mul__, terms, ONE)

    def calculus(self, op: str, tree: Tree, name: Tree, first: Tree, second: Tree) -> Node:
        variable = node("var", value=f"#{self.depth}")
        inside = {**self.fixed, self.indexed(name[1]): variable}
        body = Translator(inside, self.indices, self.depth + 1, self.copies)(tree)
        if op == "diff":
            for _ in range(second[1]):
                body = differentiate(body, variable)
            return needing(substitute(body, variable, self(first)), self(first))
        if op == "integral" and (scale := _normal_mass(body, variable)):
            return scale * (_cdf_at(self(second)) - _cdf_at(self(first)))
        return node(op, body, variable, self(first), self(second))


def _normal_mass(body: Node, variable: Node) -> Node | None:
    """The integral that defines Phi needs no quadrature."""
    return {bell(variable): ROOT_TWO_PI, bell(variable) / ROOT_TWO_PI: ONE}.get(body)


def _cdf_at(end: Node) -> Node:
    return node("Phi", end) if "oo" not in end.ops else ZERO if end.op == "neg" else ONE


def _whole(exponent: Node) -> int | None:
    """The value of plain arithmetic on numbers, if it is a whole number of modest size."""
    if not exponent.ops <= {"num", "add", "mul", "neg", "inv"}:
        return None
    values: dict[Node, Fraction] = {}
    for part in inner_first([exponent]):
        a, b = ([values[arg] for arg in part.args] * 2 or [part.value] * 2)[:2]
        if (part.op == "inv" and not a) or max(abs(a.numerator), a.denominator) > MAX_WHOLE_EXPONENT:
            return None
        values[part] = 1 / a if part.op == "inv" else {"num": a, "neg": -a, "add": a + b, "mul": a * b}[part.op]
    return int(values[exponent]) if values[exponent].denominator == 1 else None
