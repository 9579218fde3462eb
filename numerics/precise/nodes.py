"""Expressions over the few primitives of `functions`, with each repeated part stored once."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from numerics.precise.balls import Unknown

MAX_NODES = 20_000
# Their first two arguments are a body and the variable that it runs over.
BINDERS = frozenset({"integral", "limit"})


class Node:
    def __init__(self, op: str, args: tuple[Node, ...], value: Any) -> None:
        self.op, self.args, self.value = op, args, value
        free: frozenset[str] = frozenset([value] if op == "var" else ()).union(*[arg.free for arg in args])
        self.free: frozenset[str] = free - args[1].free if op in BINDERS else free
        self.ops: frozenset[str] = frozenset([op]).union(*[arg.ops for arg in args])

    def __add__(self, other: Node) -> Node:
        return node("add", self, other)

    def __sub__(self, other: Node) -> Node:
        return self + -other

    def __mul__(self, other: Node) -> Node:
        return other if self is ONE else self if other is ONE else node("mul", self, other)

    def __truediv__(self, other: Node) -> Node:
        return self * node("inv", other)

    def __neg__(self) -> Node:
        return self.args[0] if self.op == "neg" else node("neg", self)

    def __pow__(self, count: int) -> Node:
        if count < 0:
            return node("inv", self) ** -count
        result = ONE if count else needing(ONE, self)
        for digit in f"{count:b}".lstrip("0"):
            result = result * result * self if digit == "1" else result * result
        return result


@lru_cache(maxsize=4 * MAX_NODES)
def node(op: str, *args: Node, value: Any = None) -> Node:
    return Node(op, args, value)


def number(value: Fraction | int) -> Node:
    return ONE if value == 1 else node("num", value=Fraction(value))


def needing(value: Node, defined: Node) -> Node:
    """`value`, but only where `defined` has a value too."""
    return node("first", value, defined)


ONE = Node("num", (), Fraction(1))
ZERO, HALF, TWO, PI = number(0), number(Fraction(1, 2)), number(2), node("pi")
ROOT_TWO_PI = node("sqrt", TWO * PI)


def bell(x: Node) -> Node:
    """exp(-x^2/2), the same node for x and -x."""
    size = x.args[0] if x.op == "neg" else x
    return node("exp", -(size**2 / TWO))


def inner_first(roots: Iterable[Node], into_bodies: bool = False) -> list[Node]:
    ordered: dict[Node, None] = {}
    stack = list(roots)
    while stack:
        top = stack[-1]
        args = top.args if into_bodies or top.op not in BINDERS else top.args[2:]
        if waiting := [arg for arg in args if arg not in ordered]:
            stack += waiting
        else:
            ordered[stack.pop()] = None
        if len(ordered) > MAX_NODES:
            raise Unknown("the expression is too large")
    return list(ordered)


def substitute(root: Node, variable: Node, replacement: Node) -> Node:
    done = {variable: replacement}
    for part in inner_first([root], into_bodies=True):
        if part is not variable and variable.value in part.free:
            done[part] = node(part.op, *[done.get(arg, arg) for arg in part.args])
    return done.get(root, root)
