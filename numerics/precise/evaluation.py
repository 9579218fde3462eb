"""The value of an expression at a point, with the precision raised until enough of its digits are certain."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import inf
from time import monotonic
from typing import Any

from mpmath import mp

from numerics.precise import calculus
from numerics.precise.balls import Ball, Undefined, Unknown, from_rational, is_accurate, rounded, sign, to_mpf
from numerics.precise.cancelling import cancel
from numerics.precise.functions import PRIMITIVES, constant
from numerics.precise.nodes import BINDERS, Node, inner_first, node

# Each value is exact, or is a ball.
Point = Mapping[str, float | Fraction | Ball]
SPARE_BITS = 40
DOUBLINGS = 4


class Program:
    """The arithmetic of some expressions as one list of steps. Constant steps run once for each precision."""

    def __init__(self, roots: Sequence[Node], deadline: float = inf) -> None:
        self.names = sorted({name for root in roots for name in root.free})
        variables = [node("var", value=name) for name in self.names]
        parts = [part for part in inner_first(roots) if part.op != "var" and not _is_infinite(part)]
        fixed, moving = [part for part in parts if not part.free], [part for part in parts if part.free]
        self.places = {part.value if part.op == "var" else part: k for k, part in enumerate(fixed + variables + moving)}
        self.deadline = deadline
        self.fixed, self.moving = [self.step(part) for part in fixed], [self.step(part) for part in moving]
        self.results = [self.place(root) for root in roots]
        self.constants: dict[int, list[Ball]] = {}

    def place(self, part: Node) -> int:
        return self.places[part.value if part.op == "var" else part]

    def step(self, part: Node) -> tuple[Callable[..., Ball], int | None, int | None]:
        if part.op in BINDERS:
            return self.binder(part), None, None
        if part.op == "num":
            return lambda values, bits: from_rational(part.value, bits), None, None
        if not part.args:
            return lambda values, bits: constant(part.op, bits), None, None
        return PRIMITIVES[part.op], self.place(part.args[0]), self.place(part.args[1]) if part.args[1:] else None

    def binder(self, part: Node) -> Callable[[list[Ball], int], Ball]:
        body, variable = Expression(part.args[0], 2 * calculus.BITS, self.deadline), part.args[1].value

        def end(arg: Node, values: list[Ball]) -> Any:
            return (mp.ninf if arg.op == "neg" else mp.inf) if _is_infinite(arg) else to_mpf(values[self.place(arg)])

        def run(values: list[Ball], bits: int) -> Ball:
            known = {name: values[self.places[name]] for name in part.free}

            def at(t: Any) -> Any:
                if monotonic() > self.deadline:
                    raise Unknown("out of time")
                mantissa, exponent = t.man_exp
                value = body.at({**known, variable: (int(mantissa) * int(mp.sign(t)), 0, int(exponent))})
                if not is_accurate(value, calculus.BITS) and to_mpf((value[1], 0, value[2])) > 2.0**-200:
                    raise Unknown("the function's own value is lost in rounding")
                return to_mpf(value)

            first, second = (end(arg, values) for arg in part.args[2:])
            try:
                return (calculus.integral if part.op == "integral" else calculus.limit)(at, first, second)
            except Undefined as error:
                raise Unknown("an integrand may be undefined at a few points") from error

        return run

    def run(self, point: Point, bits: int) -> list[Ball]:
        if bits not in self.constants:
            self.constants[bits] = _extended([], self.fixed, bits)
        values = self.constants[bits].copy()
        for name in self.names:
            given = point[name]
            values.append(rounded(*given, bits) if isinstance(given, tuple) else from_rational(given, bits))
        _extended(values, self.moving, bits)
        return [values[place] for place in self.results]


def _is_infinite(part: Node) -> bool:
    return part.op == "oo" or (part.op == "neg" and part.args[0].op == "oo")


def _extended(values: list[Ball], steps: Sequence[tuple[Any, Any, Any]], bits: int) -> list[Ball]:
    push = values.append
    for function, first, second in steps:
        if second is not None:
            push(function(values[first], values[second], bits))
        else:
            push(function(values if first is None else values[first], bits))
    return values


class Expression:
    """An expression whose exact parts are cancelled once for each pattern of signs in its arguments of Phi."""

    def __init__(self, root: Node, wanted_bits: int, deadline: float = inf, doublings: int = DOUBLINGS) -> None:
        self.root, self.wanted, self.deadline = root, wanted_bits, deadline
        self.arguments = [part.args[0] for part in inner_first([root]) if part.op == "Phi"]
        self.sides = Program(self.arguments, deadline)
        self.programs: dict[tuple[int, ...], Program] = {}
        # More precision does nothing for a quadrature.
        rungs = doublings + 1 if root.ops.isdisjoint(BINDERS) else 1
        self.ladder = [wanted_bits + SPARE_BITS << rung for rung in range(rungs)]
        self.starts: dict[object, int] = {}
        # In the centre little cancels, and the expression as written is far shorter than its expansion.
        self.as_written = Program([root], deadline) if self.arguments and rungs > 1 else None

    def at(self, point: Point, region: object = None) -> Ball:
        """The value, accurate if the highest precision allows. Points of one region need a like precision."""
        value = None
        for rung in range(self.starts.get(region, -1 if self.as_written else 0), len(self.ladder)):
            try:
                value = self.once(point, rung)
            except Unknown:
                continue
            if is_accurate(value, self.wanted):
                if region is not None:
                    self.starts[region] = rung
                break
        if value is None:
            raise Unknown("no precision gave a value")
        return value

    def once(self, point: Point, rung: int) -> Ball:
        bits = self.ladder[max(rung, 0)]
        if rung < 0 and self.as_written:
            return self.as_written.run(point, bits)[0]
        signs = tuple(map(sign, self.sides.run(point, bits))) if self.arguments else ()
        if signs not in self.programs:
            cancelled = cancel(self.root, dict(zip(self.arguments, signs, strict=True)))
            self.programs[signs] = Program([cancelled], self.deadline)
        return self.programs[signs].run(point, bits)[0]
