"""Claims as plain data, and their instances: one for each choice of sample sizes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from numerics.precise.balls import Ball, Undefined, Unknown, sign
from numerics.precise.evaluation import Point, Program
from numerics.precise.nodes import Node, number
from numerics.precise.trees import Translator, Tree, parts

TreeLink = tuple[Tree, str, Tree]
SAMPLE_SIZES = (2, 3, 1, 5, 8, 13, 31, 101)
MAX_SIZE_VARIABLES = 4
CONDITION_BITS = 128
_SIGNS = {"<": {1}, "<=": {0, 1}, "=": {0}, "!=": {-1, 1}}


@dataclass(frozen=True)
class Statement:
    """One chain of links, or two joined by `<=>` or `=>`, under conditions."""

    chains: Sequence[Sequence[TreeLink]]
    arrow: str | None = None
    conditions: Sequence[TreeLink] = ()

    def parts(self) -> list[Tree]:
        links = [link for chain in (*self.chains, self.conditions) for link in chain]
        return [part for left, _, right in links for side in (left, right) for part in parts(side)]

    def size_variables(self) -> list[str]:
        sums = [part for part in self.parts() if part[0] in ("sum", "prod")]
        return sorted({part[4][1] for part in sums if part[4][0] == "var"} - {part[2][1] for part in sums})


class Link(NamedTuple):
    """`lesser operator greater`, the operator one of `<`, `<=`, `=` and `!=`."""

    lesser: Node
    operator: str
    greater: Node

    @property
    def margin(self) -> Node:
        return self.greater - self.lesser

    def holds(self, margin: Ball) -> bool | None:
        try:
            return sign(margin) in _SIGNS[self.operator]
        except Unknown:
            return None


def all_hold(truths: Sequence[bool | None]) -> bool | None:
    return False if False in truths else None if None in truths else True


class Instance:
    """A statement with its sample sizes fixed, so that its data are ordinary variables."""

    def __init__(self, statement: Statement, sizes: Mapping[str, int]) -> None:
        self.arrow, self.sizes = statement.arrow, dict(sizes)
        # A derivative can exist where its formula has no value, as that of abs(x)^2 does at 0.
        self.truth_where_undefined = None if any(part[0] == "diff" for part in statement.parts()) else False
        self.fixed = {name: number(size) for name, size in sizes.items()}
        translate = Translator(self.fixed, {})
        self.chains = [[_link(translate, *link) for link in chain] for chain in statement.chains]
        self.conditions = [_link(translate, *link) for link in statement.conditions]
        self.conditions += self.for_each_datum(statement)
        self.condition_program = Program([link.margin for link in self.conditions])
        links = [link for chain in (*self.chains, self.conditions) for link in chain]
        self.variables = sorted({name for link in links for name in link.margin.free})

    def for_each_datum(self, statement: Statement) -> list[Link]:
        """A condition on x_i holds for each i."""
        sums = [part for part in statement.parts() if part[0] in ("sum", "prod")]
        if not sums:
            return []
        longest = max([*self.sizes.values(), *(part[4][1] for part in sums if part[4][0] == "num")])
        indices = {part[2][1] for part in sums} | set("ijk")
        copies = []
        for link, written in zip(self.conditions, statement.conditions, strict=True):
            used = sorted(indices & {name.rpartition("_")[2] for name in link.margin.free if "_" in name})
            for values in product(range(1, longest + 1), repeat=len(used)) if used else ():
                copies.append(_link(Translator(self.fixed, dict(zip(used, values, strict=True))), *written))
        return copies

    def admits(self, point: Point) -> bool | None:
        try:
            margins = self.condition_program.run(point, CONDITION_BITS)
        except (Undefined, Unknown):
            return None
        return all_hold(list(map(Link.holds, self.conditions, margins)))

    def combine(self, truths: Sequence[bool | None]) -> bool | None:
        """The statement's truth from that of each chain."""
        first, last = truths[0], truths[-1]
        if self.arrow is None:
            return first
        if self.arrow == "=>" and (first is False or last):
            return True
        return None if None in truths else first == last


def instances(statement: Statement, largest: int = SAMPLE_SIZES[-1]) -> Iterator[Instance]:
    """Small samples first, leaving out the sizes that a condition on sizes alone forbids."""
    names = statement.size_variables()
    if len(names) > MAX_SIZE_VARIABLES:
        raise Unknown("too many sample sizes")
    on_sizes = [link for link in statement.conditions if _mentions_only(link, names)]
    choices = product([size for size in SAMPLE_SIZES if size <= largest], repeat=len(names))
    for choice in sorted(choices, key=lambda sizes: sum(map(SAMPLE_SIZES.index, sizes))):
        sizes = dict(zip(names, choice, strict=True))
        if not on_sizes or Instance(Statement((), None, on_sizes), sizes).admits({}):
            yield Instance(statement, sizes)


def _mentions_only(link: TreeLink, names: list[str]) -> bool:
    return bool(names) and all(part[1] in names for part in Statement([[link]]).parts() if part[0] == "var")


def _link(translate: Translator, left: Tree, operator: str, right: Tree) -> Link:
    for limit, value in ((left, right), (right, left)):
        if value in (("oo",), ("neg", ("oo",))):  # f tends to oo just when exp(-f) tends to 0
            body = ("neg", limit[1]) if value == ("oo",) else limit[1]
            return _link(translate, ("limit", ("exp", body), *limit[2:]), operator, ("num", 0, 1))
    if operator in (">", ">="):
        return Link(translate(right), operator.replace(">", "<"), translate(left))
    return Link(translate(left), operator, translate(right))
