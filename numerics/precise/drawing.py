"""A picture of how much room a statement has."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from time import monotonic

from numerics.plots import GUIDE, figure
from numerics.precise.balls import Undefined, Unknown, to_mpf
from numerics.precise.evaluation import Expression
from numerics.precise.points import CENTRE, admissible_points
from numerics.precise.statements import Statement, instances

FORMATS = (".png", ".pdf", ".svg")
POINTS = 800
SECONDS = 5.0
MAX_PANELS = 6


def draw_margins(statement: Statement, path: str | Path) -> bool:
    """A curve for one variable, a cloud for each of several, over the grid's centre. False if there is nothing."""
    deadline = monotonic() + SECONDS
    try:
        instance = next(instances(statement))
    except (Unknown, StopIteration):
        return False
    points = list(islice(admissible_points(instance, extreme=True), POINTS))
    sizes = sorted(max(map(abs, point.values()), default=0) for point in points)
    points = [point for point in points if max(map(abs, point.values()), default=0) <= sizes[0] + CENTRE]
    curves = []
    for link in (link for chain in instance.chains for link in chain):
        margin, curve = Expression(link.margin, 20, deadline, doublings=2), []
        for point in points:
            with suppress(Undefined, Unknown):
                curve.append((point, float(to_mpf(margin.at(point)))))
        curves.append(curve)
    names = instance.variables[:MAX_PANELS]
    if not (names and any(curves)):
        return False
    with figure(path, len(names)) as panels:
        for panel, name in zip(panels, names, strict=True):
            panel.axhline(0, **GUIDE)
            for place, curve in enumerate(filter(None, curves), 1):
                across, up = zip(*sorted((point[name], value) for point, value in curve), strict=True)
                panel.plot(across, up, "." if names[1:] else "-", label=f"relation {place}" if curves[1:] else None)
            panel.set(xlabel=name, ylabel="margin")
    return True
