"""`statproof paper`: check a bundled derivation, print its verdicts and findings, and write its report."""

import argparse
import json
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from proofs.derivation.result import exit_status
from proofs.papers.checking import CheckedPaper, CheckedStep
from proofs.papers.run import BUNDLED, run_paper


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="censored-normal", choices=BUNDLED, help="default: %(default)s")
    parser.add_argument("--out", metavar="DIR", help="the report's folder (default: NAME-report)")
    parser.add_argument("--grid", type=int, default=10_000, metavar="N", help="points for each inequality (10000)")
    parser.add_argument("--digits", type=int, default=50, metavar="D", help="correct digits at each point (50)")
    parser.add_argument("--timeout", type=float, default=60.0, metavar="S", help="seconds for each proof (60)")
    parser.add_argument("--jobs", type=int, metavar="N", help="processes to use (default: one a core)")
    parser.add_argument("--steps", action="store_true", help="give each step a row of its own")


def run(args: argparse.Namespace) -> int:
    out = Path(args.out or f"{args.name}-report")
    errors = Console(stderr=True)
    with errors.status("") as status:
        progress = status.update if errors.is_terminal else lambda message: print(message, file=sys.stderr)
        outcome = run_paper(args.name, out, args.grid, args.digits, args.timeout, args.jobs, progress)
    if args.json:
        print(json.dumps(outcome.to_json(), indent=2))
    else:
        _show(outcome, out, args.steps)
    # A statement that should have been refuted and is proved instead is as bad as the reverse.
    return exit_status("refuted" if step.verdict == "proved" else step.verdict for step in outcome.unexpected)


def _show(outcome: CheckedPaper, out: Path, every_step: bool) -> None:
    console = Console(markup=False, highlight=False)
    table = Table("Steps", "Subject", "Verdicts", "Grid points", box=box.SIMPLE_HEAD, pad_edge=False)
    table.columns[0].justify = table.columns[3].justify = "right"
    for subject, group in groupby(outcome.steps, lambda step: step.label if every_step else step.step.topic):
        steps = list(group)
        numbers = "-".join(dict.fromkeys(str(step.step.number) for step in (steps[0], steps[-1])))
        points = sum(step.grid.points for step in steps if step.grid)
        style = None if all(step.as_expected for step in steps) else "bold red"
        table.add_row(numbers, subject, _tally(steps), f"{points:,}" if points else "", style=style)
    console.print(outcome.paper.title, style="bold")
    console.print(table)
    findings = Table.grid(padding=(0, 1))
    for number, finding in enumerate(outcome.findings, 1):
        findings.add_row(f"{number}.", finding)
    console.print("Findings", style="bold")
    console.print(findings)
    print()
    for step in outcome.unexpected:
        detail = (step.result and step.result.counterexample) or step.reason
        print(f"Step {step.step.number} ({step.label}) is {step.verdict}, not {step.step.expected}: {detail}")
    print(f"{len(outcome.steps)} steps{'' if outcome.unexpected else ', all as expected'}: {_tally(outcome.steps)}.")
    print(f"Report: {out / 'report.tex'} (compile it with pdflatex, in its folder)")


def _tally(steps: list[CheckedStep]) -> str:
    counts = Counter(step.verdict for step in steps)
    return ", ".join(f"{count} {verdict}" if steps[1:] else verdict for verdict, count in sorted(counts.items()))
