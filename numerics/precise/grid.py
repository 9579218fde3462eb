"""Try a statement at many points, each to a given number of correct digits."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from math import ceil, frexp, inf, log2
from time import monotonic
from typing import Any

from mpmath import mp

from numerics.precise import calculus
from numerics.precise.balls import Ball, Undefined, Unknown, is_accurate, magnitude, to_mpf
from numerics.precise.evaluation import DOUBLINGS, Expression
from numerics.precise.nodes import BINDERS
from numerics.precise.points import admissible_points
from numerics.precise.statements import Instance, Link, Statement, all_hold, instances

SAMPLES_TRIED = 4
# Past this share of points without an answer, the grid has not looked at the claim.
MAX_UNRESOLVED_SHARE = 0.3


@dataclass
class GridReport:
    """`points` counts the points with an answer; `unresolved`, those where no precision gave one.

    A margin is an inequality's greater side minus its lesser. The smallest is an mpmath number, since
    it may be far below any float. Coordinates are exact as they stand.
    """

    digits: int
    points: int = 0
    reach: float = 0.0
    violations: int = 0
    unresolved: int = 0
    smallest_margin: Any = None
    smallest_at: dict[str, float] | None = None
    first_violation: dict[str, float] | None = None
    sample_sizes: list[dict[str, int]] = field(default_factory=list)

    @property
    def agrees(self) -> bool:
        tried = self.points + self.unresolved
        return self.points > 0 and not self.violations and self.unresolved <= MAX_UNRESOLVED_SHARE * tried

    @property
    def margin_text(self) -> str | None:
        return None if self.smallest_margin is None else str(mp.nstr(self.smallest_margin, 6))

    def to_json(self) -> dict[str, Any]:
        counts = {name: getattr(self, name) for name in ("points", "reach", "digits", "violations", "unresolved")}
        return counts | {"smallest_margin": self.margin_text, "smallest_at": self.smallest_at}


def survey(statement: Statement, points: int, digits: int, seconds: float = inf) -> GridReport | None:
    """The report on `points` points, or on as many as `seconds` allows. None if no point gave an answer."""
    deadline = monotonic() + seconds
    try:
        tried = list(islice(instances(statement), SAMPLES_TRIED))
        judges = [_Judge(instance, digits, deadline) for instance in tried]
    except Unknown:
        return None
    report = GridReport(judges[0].digits if judges else digits)
    smallest: Ball | None = None
    for judge, point in _in_turn(judges):
        truth, margins = judge.at(point)
        if truth is None:
            report.unresolved += monotonic() < deadline
        else:
            point = judge.instance.sizes | point
            report.points += 1
            report.reach = max([report.reach, *map(abs, point.values())])
            if not truth:
                report.violations += 1
                report.first_violation = report.first_violation or point
            for margin in margins:
                if smallest is None or _is_below(margin, smallest):
                    smallest, report.smallest_at = margin, point
        if max(report.points, report.unresolved) >= points or monotonic() > deadline:
            break
    report.smallest_margin = smallest and to_mpf(smallest)
    report.sample_sizes = [instance.sizes for instance in tried if instance.sizes]
    return report if report.points else None


def _is_below(margin: Ball, smallest: Ball) -> bool:
    if margin[0] > 0 and (smallest[0] <= 0 or magnitude(margin) > magnitude(smallest) + 1):
        return False
    return bool(to_mpf(margin) < to_mpf(smallest))


class _Judge:
    def __init__(self, instance: Instance, digits: int, deadline: float) -> None:
        links = [link for chain in instance.chains for link in chain]
        self.instance = instance
        self.is_estimate = any(link.margin.ops & BINDERS for link in links)
        self.digits = min(digits, calculus.DIGITS) if self.is_estimate else digits
        self.bits = ceil(self.digits * log2(10)) + 1
        # An identity never yields a sign, however far the precision is raised.
        self.margins = {
            link: Expression(link.margin, self.bits, deadline, 1 if link.operator == "=" else DOUBLINGS)
            for link in links
        }
        self.sizes = {link: Expression(link.greater, 8, deadline) for link in links}

    def at(self, point: dict[str, float]) -> tuple[bool | None, list[Ball]]:
        """Whether the statement holds, and the margins of its inequalities."""
        region = tuple([(value > 0, frexp(value)[1]) for value in point.values()])
        margins: list[Ball] = []
        try:
            truths = [all_hold([self.link(link, point, region, margins) for link in c]) for c in self.instance.chains]
        except Undefined:
            return self.instance.truth_where_undefined, []
        return self.instance.combine(truths), [] if self.instance.arrow else margins

    def link(self, link: Link, point: dict[str, float], region: object, margins: list[Ball]) -> bool | None:
        try:
            margin = self.margins[link].at(point, region)
            truth = link.holds(margin)
            if truth is None:
                return True if link.operator in ("=", "<=") and self.ties(link, margin, point) else None
        except Unknown:
            return None
        if link.operator[0] == "<":
            if truth and not (self.is_estimate or is_accurate(margin, self.bits)):
                return None
            margins.append(margin)
        return truth

    def ties(self, link: Link, margin: Ball, point: dict[str, float]) -> bool:
        """Whether the sides agree to the digits asked for."""
        return (
            magnitude(margin) <= 3 - self.bits or magnitude(margin) <= magnitude(self.sizes[link].at(point)) - self.bits
        )


def _in_turn(judges: list[_Judge]) -> Iterator[tuple[_Judge, dict[str, float]]]:
    # Quadrature misses a peak that an extreme parameter has moved or narrowed.
    streams = {judge: admissible_points(judge.instance, extreme=not judge.is_estimate) for judge in judges}
    while streams:
        for judge in list(streams):
            if (point := next(streams[judge], None)) is None:
                del streams[judge]
            else:
                yield judge, point
