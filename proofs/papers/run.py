"""Check a paper from end to end and write its report folder."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module

from proofs.derivation.crosscheck import require_grid_size
from proofs.kernel.errors import InputError
from proofs.papers.checking import CheckedPaper, CheckedStep, check_steps
from proofs.papers.outline import Paper
from proofs.papers.writing import write_report
from proofs.report.output import output_folder

BUNDLED = {"censored-normal": "proofs.papers.censored_normal.text", "mle-classics": "proofs.papers.classics.text"}


def run_paper(
    paper: Paper | str = "censored-normal",
    out: str | os.PathLike[str] | None = None,
    grid: int = 10_000,
    digits: int = 50,
    timeout: float = 60.0,
    jobs: int | None = None,
    progress: Callable[[str], object] = lambda message: None,
) -> CheckedPaper:
    """Check every step of a `Paper`, or of the bundled paper with this name.

    Each inequality is also tried at `grid` points to `digits` digits, and each proof may take `timeout` seconds.
    The folder `out` gets `report.tex`, the figures and `certificates/`. `progress` is told what is being done.
    """
    require_grid_size(grid, digits)
    with nullcontext() if out is None else output_folder(out) as folder:
        if not isinstance(paper, Paper):
            progress("Deriving the formulas and running the experiments")
            paper = bundled_paper(paper)
        steps = paper.steps
        checked: list[CheckedStep] = []
        for step in check_steps(steps, grid, digits, timeout, jobs):
            if not checked or checked[-1].step.topic != step.step.topic:
                progress(f"Step {step.step.number} of {len(steps)}: {step.step.topic}")
            checked.append(step)
        outcome = CheckedPaper(paper, checked)
        if folder:
            progress("Writing the report")
            write_report(outcome, folder)
    return outcome


def bundled_paper(name: str) -> Paper:
    if name not in BUNDLED:
        raise InputError(f"no bundled paper is called {name!r}; choose {' or '.join(BUNDLED)}")
    return import_module(BUNDLED[name]).write()
