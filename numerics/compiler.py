"""Turn expression trees into one NumPy function. It is a list of calls: no source text is made or run."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from numerics.algebra import ONE, Tree, factors, neg, num, stabilise, var
from numerics.primitives import PRIMITIVES, Values

Operation = Callable[..., Values]
Step = tuple[int, Operation, int, int | None]


def _run(steps: list[Step], values: list[Values]) -> None:
    for slot, operation, first, second in steps:
        values[slot] = operation(values[first]) if second is None else operation(values[first], values[second])


class Program:
    """Evaluates stabilised trees at arguments given in the order of `names`, each shared subtree once.

    The arguments are NumPy floats or arrays, and a tree gets the shape of the arguments that it uses. The
    caller decides what to do about floating-point warnings. A program with `early` names takes their values
    through `bind`, which does once all the work that depends on nothing else.
    """

    def __init__(self, trees: Sequence[Tree], names: Sequence[str], early: Sequence[str] = ()) -> None:
        self._slots: dict[object, int] = {var(name): slot for slot, name in enumerate([*names, *early])}
        self._constants: list[Values] = [None] * len(self._slots)
        self._early = slice(len(names), len(self._slots))
        self._late = set(range(len(names)))
        self._early_steps: list[Step] = []
        self._steps: list[Step] = []
        self._outputs = [self._slot(tree) for tree in trees]
        self._early_steps = self._recycled(self._early_steps, self._steps)
        needed = {*self._outputs, *(slot for step in self._steps for slot in step[2:])}
        self._spent = [slot for slot in range(len(names), len(self._constants)) if slot not in needed]
        self._steps = self._recycled(self._steps, [])

    def _recycled(self, steps: list[Step], later: list[Step]) -> list[Step]:
        """The same steps, overwriting values that have served, so that few arrays are alive and they stay cached."""
        kept = {*self._outputs, *(slot for step in later for slot in step[2:])}
        last_use = {slot: place for place, step in enumerate(steps) for slot in step[2:]}
        moved: dict[Any, Any] = {}
        free: list[int] = []
        recycled: list[Any] = []
        for place, (slot, operation, *arguments) in enumerate(steps):
            free += {moved[used] for used in arguments if used in moved and last_use[used] == place}
            if slot not in kept:
                moved[slot] = free.pop() if free else slot
            first, second = (moved.get(used, used) for used in arguments)
            recycled.append((moved.get(slot, slot), operation, first, second))
        return recycled

    def __call__(self, *args: Values) -> list[Values]:
        return self._finish(self._constants, args)

    def bind(self, *early: Values) -> Callable[[Sequence[Values]], list[Values]]:
        values = self._constants.copy()
        values[self._early] = early
        _run(self._early_steps, values)
        for slot in self._spent:
            values[slot] = None
        return partial(self._finish, values)

    def _finish(self, prepared: list[Values], args: Sequence[Values]) -> list[Values]:
        values = prepared.copy()
        values[: self._early.start] = args
        _run(self._steps, values)
        return [values[slot] for slot in self._outputs]

    def _store(self, constant: Values) -> int:
        self._constants.append(constant)
        return len(self._constants) - 1

    def _step(self, operation: Operation, *slots: int) -> int:
        key = (operation, *slots)
        if key in self._slots:
            return self._slots[key]
        slot = self._slots[key] = self._store(None)
        known = [self._constants[argument] for argument in slots]
        if all(value is not None for value in known):
            with np.errstate(all="ignore"):
                self._constants[slot] = operation(*known)
            return slot
        if not self._late.isdisjoint(slots):
            self._late.add(slot)
        steps = self._steps if slot in self._late else self._early_steps
        steps.append((slot, operation, slots[0], slots[1] if slots[1:] else None))
        return slot

    def _slot(self, tree: Tree) -> int:
        if tree not in self._slots:
            self._slots[tree] = self._emit(tree)
        return self._slots[tree]

    def _emit(self, tree: Tree) -> int:
        op, *args = tree
        if op == "num":
            return self._store(_nearest_float(Fraction(*args)))
        if op == "var":
            raise ValueError(f"the expression uses {args[0]}, which is not among its arguments")
        if op == "add":
            return self._sum(args)
        if op in ("mul", "pow"):
            return self._product(*factors(tree))
        if op not in PRIMITIVES:
            raise ValueError(f"{op} cannot be evaluated in floating point")
        primitive = PRIMITIVES[op]
        reused = [primitive.reuses(*args)] if primitive.reuses else []
        return self._step(primitive.evaluate, *map(self._slot, args + reused))

    def _sum(self, terms: list[Tree]) -> int:
        first, *rest = sorted(terms, key=lambda term: factors(term)[0] < 0)
        total = self._slot(first)
        for term in rest:
            negative = factors(term)[0] < 0
            total = self._step(
                operator.sub if negative else operator.add, total, self._slot(neg(term) if negative else term)
            )
        return total

    def _product(self, coefficient: Fraction, powers: dict[Tree, Fraction]) -> int:
        product = None
        for base, n in sorted(powers.items(), key=lambda item: item[1] < 0):
            factor = self._power(self._slot(base), abs(n))
            if n < 0:
                product = self._step(operator.truediv, self._slot(ONE) if product is None else product, factor)
            else:
                product = factor if product is None else self._step(operator.mul, product, factor)
        assert product is not None
        return product if coefficient == 1 else self._step(operator.mul, product, self._slot(num(coefficient)))

    def _power(self, base: int, n: Fraction) -> int:
        if n == 1:
            return base
        if n in (2, 3, 4):
            return self._step(operator.mul, self._power(base, n - 1), base)
        return self._step(operator.pow, base, self._slot(num(n)))


def _nearest_float(value: Fraction) -> np.float64:
    try:
        return np.float64(value)
    except OverflowError:
        return np.float64(np.inf if value > 0 else -np.inf)


def compile_trees(trees: Sequence[Tree], names: Sequence[str]) -> Callable[..., list[Values]]:
    """A function from numbers or arrays, one for each of `names`, to the list of the trees' values.

    >>> w = ("var", "w")
    >>> ratio = ("mul", ("phi", w), ("inv", ("add", ("num", 1, 1), ("neg", ("Phi", w)))))
    >>> round(float(compile_trees([ratio], ["w"])(1e9)[0]))
    1000000000
    """
    program = Program([stabilise(tree) for tree in trees], names)

    def evaluate(*args: Values) -> list[Values]:
        if len(args) != len(names):
            raise TypeError(f"expected values for {', '.join(names)}, got {len(args)} values")
        with np.errstate(all="ignore"):
            return program(*[np.asarray(arg, dtype=float)[()] for arg in args])

    return evaluate
