"""A cheap second opinion on a verdict. It speaks only when rounding cannot be the cause."""

from collections.abc import Mapping
from itertools import islice
from time import process_time

from numerics.precise.balls import Undefined, Unknown, to_mpf
from numerics.precise.evaluation import Point, Program
from numerics.precise.points import admissible_points
from numerics.precise.statements import Instance, Statement, all_hold, instances
from numerics.precise.trees import Translator, Tree

BITS = 96
POINTS = 5
SECONDS = 0.002
MAX_PARTS = 600
MAX_DERIVATIVE_ORDER = 4
MAX_DIGIT_BITS = 10_000
MAX_SAMPLE = 8


def point_against(statement: Statement) -> dict[str, float] | None:
    """A point where the statement is certainly false, if one of a handful is."""
    deadline = process_time() + SECONDS
    try:
        instance = next(instances(statement, MAX_SAMPLE), None) if _is_cheap(statement) else None
        if instance is None:
            return None
        program = _margins(instance)
        for point in islice(admissible_points(instance, extreme=False, patience=10), POINTS):
            if _truth(instance, program, point) is False:
                return instance.sizes | point
            if process_time() > deadline:
                break
    except Unknown:
        pass
    return None


def is_no_counterexample(statement: Statement, values: Mapping[str, Tree]) -> bool:
    """Whether the statement certainly holds at the point, or its conditions certainly exclude the point."""
    if not _is_cheap(statement):
        return False
    try:
        point = dict(zip(values, Program([Translator({}, {})(v) for v in values.values()]).run({}, BITS), strict=True))
        sizes = {name: int(to_mpf(point[name])) for name in statement.size_variables() if name in point}
        if any(size > MAX_SAMPLE for size in sizes.values()):
            return False
        instance = Instance(statement, sizes)
        program = _margins(instance)
    except (Undefined, Unknown):
        return False
    has_data = any(part[0] in ("sum", "prod") for part in statement.parts())
    if not has_data and point.keys() >= set(instance.variables) and instance.admits(point) is False:
        return True
    return point.keys() >= set(program.names) and _truth(instance, program, point) is True


def _is_cheap(statement: Statement) -> bool:
    parts = statement.parts()
    return (
        len(parts) <= MAX_PARTS
        and not any(part[0] in ("integral", "limit") for part in parts)
        and all(part[4][1] <= MAX_DERIVATIVE_ORDER for part in parts if part[0] == "diff")
        and all(part[4][1] <= MAX_SAMPLE for part in parts if part[0] in ("sum", "prod") and part[4][0] == "num")
        and all(max(part[1:]).bit_length() <= MAX_DIGIT_BITS for part in parts if part[0] == "num")
    )


def _margins(instance: Instance) -> Program:
    return Program([link.margin for chain in instance.chains for link in chain])


def _truth(instance: Instance, program: Program, point: Point) -> bool | None:
    try:
        margins = iter(program.run(point, BITS))
    except Undefined:
        return instance.truth_where_undefined
    except Unknown:
        return None
    return instance.combine([all_hold([link.holds(next(margins)) for link in chain]) for chain in instance.chains])
