"""Where to look: a quasi-random sequence, dense in the centre, that reaches the extremes the conditions allow."""

from collections.abc import Iterator
from itertools import count, islice, product
from math import inf, isfinite

from numerics.precise.balls import Undefined, Unknown, to_mpf
from numerics.precise.evaluation import Program
from numerics.precise.nodes import Node
from numerics.precise.statements import Instance

REACH = 1e9
CENTRE = 8.0
NEAR = 0.01
NEAR_SHARE, FAR_SHARE = 0.05, 0.2
MAX_CORNERS = 81
MAX_MISSES_IN_A_ROW = 2000


def admissible_points(
    instance: Instance, extreme: bool, patience: int = MAX_MISSES_IN_A_ROW
) -> Iterator[dict[str, float]]:
    """Points that certainly meet the conditions. Any first part of the sequence is evenly spread."""
    ranges = _ranges(instance)
    misses = 0
    for shares in _shares(len(ranges), extreme):
        point: dict[str, float] = {}
        try:
            for allowed, share in zip(ranges, shares, strict=True):
                point[allowed.name] = spread(share, *allowed.ends(point))
            found = all(map(isfinite, point.values())) and (not instance.conditions or instance.admits(point))
        except (Undefined, Unknown):
            found = False
        misses = 0 if found else misses + 1
        if found:
            yield point
        if misses > patience:
            return


def _shares(dimension: int, extreme: bool) -> Iterator[tuple[float, ...]]:
    """The corners of the unit cube, then multiples of the powers of a generalised golden ratio."""
    if extreme or not dimension:
        yield from islice(product((0.5, 1.0, 0.0), repeat=dimension), MAX_CORNERS)
    ratio = 2.0
    for _ in range(40):
        ratio = (1 + ratio) ** (1 / (dimension + 1))
    steps = [ratio ** -(k + 1) for k in range(dimension)]
    low, width = (0.0, 1.0) if extreme else (0.25, 0.3)
    for k in count(1) if dimension else ():
        yield tuple([low + width * ((0.5 + k * step) % 1) for step in steps])


def spread(share: float, low: float, high: float) -> float:
    """The point a given share of the way along an interval's grid."""
    if isfinite(low) and isfinite(high):
        from_end = _distance(min(share, 1 - share) * 2 * (1 - FAR_SHARE)) / (2 * CENTRE) * (high - low)
        return low + from_end if share < 0.5 else high - from_end
    if isfinite(low):
        return max(low, 0) + REACH if share == 1 else low + _distance(share)
    if isfinite(high):
        return -spread(share, -high, inf)
    return _distance(2 * share - 1) if share >= 0.5 else -_distance(1 - 2 * share)


def _distance(share: float) -> float:
    """Geometric near 0, even up to CENTRE, then geometric up to REACH."""
    if share < NEAR_SHARE:
        return share and NEAR * (NEAR * REACH) ** (share / NEAR_SHARE - 1)
    if share <= 1 - FAR_SHARE:
        return NEAR + (CENTRE - NEAR) * (share - NEAR_SHARE) / (1 - FAR_SHARE - NEAR_SHARE)
    return REACH * (CENTRE / REACH) ** ((1 - share) / FAR_SHARE)


class _Range:
    """The bounds that the conditions put on one variable, given the variables before it."""

    def __init__(self, name: str, instance: Instance, earlier: set[str]) -> None:
        self.name = name
        lows: list[Node] = []
        highs: list[Node] = []
        for lesser, operator, greater in instance.conditions:
            for own, bound, side in ((greater, lesser, lows), (lesser, greater, highs)):
                if own.op == "var" and own.value == name and bound.free <= earlier and operator != "!=":
                    for ends in (lows, highs) if operator == "=" else (side,):
                        ends.append(bound)
        self.bounds, self.low_count = Program(lows + highs), len(lows)
        self.constant: tuple[float, float] | None = None

    def ends(self, point: dict[str, float]) -> tuple[float, float]:
        if self.constant:
            return self.constant
        values = [float(to_mpf(value)) for value in self.bounds.run(point, 64)]
        ends = max(values[: self.low_count], default=-inf), min(values[self.low_count :], default=inf)
        self.constant = None if self.bounds.names else ends
        return ends


def _ranges(instance: Instance) -> list[_Range]:
    """A variable that is compared with an expression in others is drawn after them."""
    dependent = {
        own.value
        for lesser, _, greater in instance.conditions
        for own, other in ((lesser, greater), (greater, lesser))
        if own.op == "var" and other.op != "var" and other.free
    }
    order = sorted(instance.variables, key=dependent.__contains__)
    return [_Range(name, instance, set(order[:place])) for place, name in enumerate(order)]
