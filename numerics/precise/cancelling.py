"""Cancel the exact parts of an expression before any rounding.

No precision resolves 1 - Phi(w) at w = 1e9. So Phi is written as a tail, or as 1 minus a tail, by the
sign of its argument, and the whole expression is multiplied out over a common denominator with
rational coefficients. The large parts then vanish exactly, and only the tails are left to evaluate.
"""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce

from numerics.precise.nodes import BINDERS, HALF, ONE, ROOT_TWO_PI, ZERO, Node, bell, inner_first, needing, node, number

# A monomial pairs the places of its atoms, in order, with their powers, which may be negative.
Monomial = tuple[tuple[int, int], ...]
Polynomial = dict[Monomial, Fraction]
MAX_PRODUCTS = 20_000
_TAILS = frozenset({"Phi", "exp"})


class _TooLong(Exception):
    pass


def cancel(root: Node, signs: Mapping[Node, int]) -> Node:
    """An equal expression with the same domain, wherever each argument of Phi has the sign given."""
    if root.ops.isdisjoint(_TAILS):
        return root
    try:
        return _Expansion(signs).rewrite(root)
    except _TooLong:
        return root


def _merged(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for atom, power in second:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(item for item in powers.items() if item[1]))


def _plus(first: Polynomial, second: Polynomial) -> Polynomial:
    total = first | {monomial: first.get(monomial, 0) + value for monomial, value in second.items()}
    return {monomial: value for monomial, value in total.items() if value}


def _by_power(polynomial: Polynomial, atom: int) -> dict[int, Polynomial]:
    groups: dict[int, Polynomial] = {}
    for monomial, value in polynomial.items():
        rest = tuple(item for item in monomial if item[0] != atom)
        groups.setdefault(dict(monomial).get(atom, 0), {})[rest] = value
    return groups


class _Expansion:
    def __init__(self, signs: Mapping[Node, int]) -> None:
        self.signs, self.products = signs, 0
        self.atoms: list[Node] = []
        self.denominators: dict[int, Polynomial] = {}
        self.expanded: dict[Node, Polynomial] = {}
        # Whatever cancels must still be defined.
        self.needed: dict[Node, None] = {}

    def rewrite(self, root: Node) -> Node:
        value = self.as_node(self.expand(root))
        present = set(inner_first([value]))
        return reduce(needing, [part for part in self.needed if part not in present], value)

    def expand(self, root: Node) -> Polynomial:
        for part in inner_first([root]):
            if part not in self.expanded and "oo" not in (part.op, *(arg.op for arg in part.args[:1])):
                self.expanded[part] = self.combine(part)
        return self.expanded[root]

    def combine(self, part: Node) -> Polynomial:
        if part.op in BINDERS:
            return self.atom(part)
        args = [self.expanded[arg] for arg in part.args]
        match part.op:
            case "num":
                return {(): part.value} if part.value else {}
            case "add":
                return _plus(*args)
            case "mul":
                return self.times(*args)
            case "neg":
                return {monomial: -value for monomial, value in args[0].items()}
            case "inv":
                return self.inverse(args[0])
            case "first":
                return args[0]
            case "Phi" if part.args[0] in self.signs:
                return self.expand(self.as_tail(part.args[0]))
            case "log" if not part.args[0].ops.isdisjoint(_TAILS):
                excess = _plus(args[0], {(): Fraction(-1)})
                return self.atom(node("log_near_one", self.as_node(args[0]), self.as_node(excess)))
        inner = [arg if arg.ops.isdisjoint(_TAILS) else self.as_node(self.expanded[arg]) for arg in part.args]
        return self.atom(node(part.op, *inner) if inner else part)

    def as_tail(self, x: Node) -> Node:
        side = self.signs[x]
        tail = bell(x) * node("mills", x if side > 0 else -x) / ROOT_TWO_PI
        return ONE - tail if side > 0 else tail if side < 0 else HALF

    def place(self, atom: Node) -> int:
        if atom not in self.needed:
            self.needed[atom] = None
            self.atoms.append(atom)
        return self.atoms.index(atom)

    def atom(self, part: Node) -> Polynomial:
        return {((self.place(part), 1),): Fraction(1)}

    def times(self, first: Polynomial, second: Polynomial) -> Polynomial:
        total: Polynomial = {}
        for left, a in first.items():
            for right, b in second.items():
                monomial, value = _merged(left, right), a * b
                total[monomial] = total.get(monomial, 0) + value
                self.products += 1 + (value.numerator * value.denominator).bit_length() // 256
                if self.products > MAX_PRODUCTS:
                    raise _TooLong
        return {monomial: value for monomial, value in total.items() if value}

    def inverse(self, polynomial: Polynomial) -> Polynomial:
        top, monomial = self.over_one_denominator(polynomial)
        if len(top) != 1:
            place = self.place(node("first", self.horner(top), ONE))
            self.denominators[place] = top
            top = {((place, 1),): Fraction(1)}
        ((factors, value),) = top.items()
        self.needed.update({node("inv", self.atoms[atom]): None for atom, power in factors if power > 0})
        return {tuple((atom, -power) for atom, power in _merged(factors, monomial)): 1 / value}

    def over_one_denominator(self, polynomial: Polynomial) -> tuple[Polynomial, Monomial]:
        """A polynomial in which no sum is divided by, and the powers of those sums that multiply it."""
        outside = []
        for atom, definition in self.denominators.items():
            groups = _by_power(polynomial, atom)
            if any(groups):
                polynomial = {}
                for power in range(max(groups), min(groups) - 1, -1):
                    polynomial = _plus(self.times(polynomial, definition), groups.get(power, {}))
                outside.append((atom, min(groups)))
        return polynomial, _merged((), tuple(outside))

    def as_node(self, polynomial: Polynomial) -> Node:
        top, monomial = self.over_one_denominator(polynomial)
        return reduce(Node.__mul__, [self.atoms[atom] ** power for atom, power in monomial], self.horner(top))

    def horner(self, polynomial: Polynomial) -> Node:
        uses = Counter(atom for monomial in polynomial for atom, _ in monomial)
        if not uses:
            return number(polynomial[()]) if polynomial else ZERO
        # Constant atoms go innermost, where their arithmetic is done once for all points.
        atom = max(uses, key=lambda place: (bool(self.atoms[place].free), uses[place]))
        groups, base = _by_power(polynomial, atom), self.atoms[atom]
        last, *lower = sorted(groups, reverse=True)
        total = self.horner(groups[last])
        for power in lower:
            total, last = total * base ** (last - power) + self.horner(groups[power]), power
        return total * base**last if last else total
