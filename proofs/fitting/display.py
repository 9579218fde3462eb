"""A fit as text, JSON and LaTeX, and the pieces that a simulation's display shares with it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from numerics.fitting.sample import Scheme
from proofs.kernel.errors import InputError
from proofs.report.latex_text import escape, name_to_latex

if TYPE_CHECKING:
    from proofs.fitting.estimates import Bounds, Estimate, Fit, RatioTest

_PICTURES = (".pdf", ".png", ".svg")


def figures_for(path: str | os.PathLike[str]) -> Any:
    """The drawing module, which is slow to load, once `path` is known to name a picture."""
    if Path(path).suffix.lower() not in _PICTURES:
        raise InputError(f"{os.fspath(path)}: a plot's name ends in one of {', '.join(_PICTURES)}")
    return import_module("numerics.fitting.figures")


def thresholds(scheme: Scheme, discrete: bool) -> dict[str, Any]:
    """A scheme as the user would state it."""
    stated = asdict(scheme) | {"censor_right": scheme.censor_right + discrete}
    return {kind: np.asarray(value).tolist() for kind, value in stated.items() if np.isfinite(value).any()}


def scheme_in_words(scheme: Mapping[str, Any]) -> str:
    words = []
    for kind, value in scheme.items():
        action, side = kind.split("_")
        where = f"{len(value)} given times" if isinstance(value, list) else f"{value:.10g}"
        words.append(f"{side} {'censoring' if action == 'censor' else 'truncation'} at {where}")
    return " and ".join(words) or "complete data"


def assignments(values: Mapping[str, float]) -> list[str]:
    return [f"{name} = {value:.10g}" for name, value in values.items()]


def for_json(value: Any) -> Any:
    """JSON has no infinity and no nan: they become null."""
    if isinstance(value, dict):
        return {name: for_json(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(for_json, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines of a table, with the first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows]


def _rounded(value: float, error: float) -> str:
    """Five digits, or as many more as the standard error needs."""
    has_size = 0 < error < abs(value) < math.inf
    digits = min(max(5, 3 + int(math.log10(abs(value)) - math.log10(error))), 15) if has_size else 5
    return f"{value:.0f}" if 10**digits <= abs(value) < 1e7 else f"{value:.{digits}g}"


def _cells(row: list[Any], join: Callable[[list[str]], str], unit: float = 1) -> list[str]:
    """A row's second cell is its standard error."""
    written = [[_rounded(value / unit, row[1][0] / unit) for value in cell] for cell in row]
    return [f"[{join(cell)}]" if cell[1:] else join(cell) for cell in written]


def _exponent(value: float, error: float) -> int:
    """The power of ten that a LaTeX row takes out of its numbers, so that the row stays narrow."""
    size = max(abs(value), error)
    return math.floor(math.log10(size)) if size and not 1e-2 <= size < 1e5 else 0


def _number_to_latex(text: str) -> str:
    mantissa, _, exponent = text.replace("inf", r"\infty").partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


@dataclass(frozen=True)
class Summary:
    fit: Fit
    level: float
    profile: dict[str, Bounds] | None
    intervals: list[Estimate]
    tests: list[RatioTest]

    @property
    def _percent(self) -> str:
        return f"{100 * self.level:.10g}"

    def as_dict(self) -> dict[str, Any]:
        """What `statproof fit --json` prints. An interval's infinite end is None."""
        fit, wald, profile = self.fit, f"wald{self._percent}", f"profile{self._percent}"
        record = {
            "model": fit.model.name,
            "n": fit.n,
            "observations": fit.observations,
            "estimate": fit.estimate,
            "se": fit.se,
            "covariance": fit.covariance.tolist(),
            "loglik": fit.loglik,
            "aic": fit.aic,
            wald: fit.wald(self.level),
            profile: self.profile,
            "bias_corrected": fit.bias_corrected,
            "scheme": fit.scheme,
            "fixed": fit.fixed,
            "constraints": fit.constraints,
            "intervals": {
                each.expression: {"estimate": each.estimate, "se": each.se, wald: each.wald, profile: each.profile}
                for each in self.intervals
            },
            "tests": list(map(asdict, self.tests)),
            "method": fit.method,
            "iterations": fit.iterations,
            "trace": fit.trace,
        }
        return dict(for_json(record))

    def _table(self) -> tuple[list[str], dict[str, list[Any]]]:
        """The headings, and for each row its cells: no number, one, or an interval's two."""
        fit, wald = self.fit, self.fit.wald(self.level)
        corrected, profile = fit.bias_corrected or {}, self.profile or {}
        rows: dict[str, list[Any]] = {
            name: [[value], [fit.se[name]], wald[name], profile.get(name, ()), [corrected[name]] if corrected else ()]
            for name, value in fit.estimate.items()
        }
        rows |= {each.expression: [[each.estimate], [each.se], each.wald, each.profile, ()] for each in self.intervals}
        headings = ["estimate", "se", f"Wald {self._percent}%", f"profile {self._percent}%", "bias-corrected"]
        shown = [place for place in range(len(headings)) if any(row[place] for row in rows.values())]
        return [headings[place] for place in shown], {name: [row[k] for k in shown] for name, row in rows.items()}

    def _title(self) -> str:
        fit = self.fit
        kinds = ", ".join(f"{count:,} {kind.replace('_', '-')}" for kind, count in fit.observations.items() if count)
        given = ", ".join([*assignments(fit.fixed), *fit.constraints])
        return f"{fit.model.name}{given and f' with {given}'}, fitted to {fit.n:,} observations ({kinds})"

    def _remarks(self) -> list[str]:
        fit = self.fit
        remarks = [f"Log-likelihood {fit.loglik:.4f}, AIC {fit.aic:.4f}."]
        if fit.bias_corrected:
            remarks.append(f"The bias correction assumes {scheme_in_words(fit.scheme or {})}.")
        return remarks + [
            f"Likelihood-ratio test of {test.hypothesis}: {test.statistic:.5g} on {test.df} df, p = {test.p_value:.3g}."
            for test in self.tests
        ]

    def __str__(self) -> str:
        headings, table = self._table()
        rows = [["", *headings], *([name, *_cells(row, ", ".join)] for name, row in table.items())]
        steps = self.fit.iterations
        ending = f"Maximum confirmed; {self.fit.method} took {steps} iteration{'s' * (steps != 1)}."
        return "\n".join([self._title(), "", *([*aligned(rows), ""] if table else []), *self._remarks(), ending])

    def latex(self) -> str:
        """A `table` that needs no package."""
        headings, table = self._table()
        rows = [["", *map(escape, headings)]]
        for name, row in table.items():
            label = f"${name_to_latex(name)}$" if name in self.fit.estimate else escape(name)
            if exponent := _exponent(row[0][0], row[1][0]):
                label += rf" ($\times 10^{{{exponent}}}$)"
            cells = _cells(row, lambda numbers: r",\ ".join(map(_number_to_latex, numbers)), 10.0**exponent)
            rows.append([label, *(cell and f"${cell}$" for cell in cells)])
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        caption = escape(" ".join([self._title() + ".", *self._remarks()]))
        tabular = [rf"\begin{{tabular}}{{l{'r' * len(headings)}}}", r"\hline", head, r"\hline", *body, r"\hline"]
        return "\n".join(
            [
                r"\begin{table}",
                r"\centering\small\setlength{\tabcolsep}{3pt}",
                *tabular,
                r"\end{tabular}",
                rf"\caption{{{caption}}}",
                r"\end{table}",
            ]
        )
