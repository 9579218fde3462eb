"""The plots of a fit and of a simulation."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import special

from numerics.fitting.jets import Point
from numerics.fitting.maximum import Problem
from numerics.fitting.nonparametric import plotting_positions
from numerics.fitting.quantiles import quantiles
from numerics.plots import COLOURS, GUIDE, figure
from numerics.primitives import Values

Place = str | os.PathLike[str]
_MAX_ROWS, _MAX_POINTS = 100_000, 400


def qq_points(problem: Problem, point: Point) -> tuple[Values, Values]:
    """The fitted law's quantiles and the data's, both given the widest window of the sample."""
    law, sample = problem.law, problem.sample
    if len(sample.lower) > _MAX_ROWS:
        sample = sample.thinned(_MAX_ROWS)
    values, probabilities = plotting_positions(sample)
    scores = special.ndtri(probabilities)
    if len(scores) > _MAX_POINTS:
        shown = np.unique(scores.searchsorted(np.linspace(scores[0], scores[-1], _MAX_POINTS)))
        values, scores = values[shown], scores[shown]
    entry, limit = sample.windows or (-np.inf, np.inf)
    return law.to_x(quantiles(law, point, scores, np.min(entry), np.max(limit))), values


def draw_qq(path: Place, problem: Problem, point: Point, name: str) -> None:
    fitted, seen = qq_points(problem, point)
    both = np.append(fitted, seen)
    if len(seen) < 2:  # One point gives the axes no scale.
        both = np.append(both, problem.law.to_x(quantiles(problem.law, point, np.array([-1.0, 1.0]))))
    with figure(Path(path)) as (panel,):
        panel.plot(*[[both.min(), both.max()]] * 2, **GUIDE)
        if both.max() > 1000 * both.min() > 0:
            panel.set(xscale="log", yscale="log")
        panel.plot(fitted, seen, "o")
        panel.set_xlabel(f"quantile of the fitted {name}", parse_math=False)
        panel.set_ylabel("quantile of the data")


def draw_profiles(path: Place, curves: Mapping[str, tuple[Values, Values]], cut: float, level: float) -> None:
    with figure(Path(path), max(len(curves), 1)) as panels:
        for panel, (name, curve) in zip(panels, curves.items(), strict=False):
            panel.plot(*curve)
            panel.axhline(cut, label=f"{100 * level:g}% interval", **GUIDE)
            is_wide = curve[0][-1] > 100 * curve[0][0] > 0
            panel.set(xlabel=name, ylabel="twice the drop in log-likelihood", xscale="log" if is_wide else "linear")


def draw_trace(path: Place, values: Mapping[str, Sequence[float]], gaps: Sequence[float]) -> None:
    with figure(Path(path), len(values) + 1, columns=3) as panels:
        for panel, (name, steps) in zip(
            panels, [*values.items(), ("log-likelihood to gain", np.maximum(gaps, 1e-15))], strict=True
        ):
            panel.plot(steps, "o-" if len(steps) < 50 else "-")
            panel.set(xlabel="iteration", ylabel=name)
            panel.xaxis.get_major_locator().set_params(integer=True)
        panels[-1].set_yscale("log")


def draw_comparisons(path: Place, series: Mapping[str, Sequence[Sequence[float]]]) -> None:
    """Each series has rows of n, the observed value, its Monte Carlo error and the derived value."""
    with figure(Path(path), len(series), columns=3) as panels:
        for panel, (name, rows) in zip(panels, series.items(), strict=True):
            sizes, observed, errors, derived = np.transpose(rows)
            lines = [panel.errorbar(sizes, observed, 2 * errors, fmt="o", capsize=2)]
            lines += panel.plot(sizes, derived, "_-", color=COLOURS[1], markersize=10)
            panel.set(xlabel="n", ylabel=name, xscale="log")
            panel.set_xticks(sizes, [f"{size:.0f}" for size in sizes])
            panel.set_xticks([], minor=True)
        panels[0].legend(lines, ["observed", "derived"])
