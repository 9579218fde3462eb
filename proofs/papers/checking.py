"""Give each step of a paper its verdict: claims go to the kernel, and inequalities to the mpmath grid as well."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from numerics.precise.grid import GridReport
from proofs.derivation.batch import in_parallel
from proofs.derivation.crosscheck import on_grid, raise_alarm_if_wrong
from proofs.derivation.decide import prove
from proofs.derivation.result import Result
from proofs.kernel.claims import Claim
from proofs.kernel.errors import InputError
from proofs.papers.outline import Finding, Paper, Step, Words


@dataclass(frozen=True)
class CheckedStep:
    """`result` is the kernel's answer, which a computation does not have."""

    step: Step
    result: Result | None = None
    grid: GridReport | None = None

    @property
    def label(self) -> str:
        return self.step.label

    @property
    def claim(self) -> str:
        return str(self.step.claim or as_text(self.step.words))

    @property
    def verdict(self) -> str:
        return self.result.verdict if self.result else "supported" if self.step.holds else "undecided"

    @property
    def cites(self) -> tuple[str, ...]:
        return self.result.cites if self.result else ()

    @property
    def reason(self) -> str:
        """Why the step has neither a proof nor a refutation, nor a computation that agrees."""
        return self.result.reason if self.result else "" if self.step.holds else "the computation disagrees"

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.step.expected

    def to_json(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "claim": self.claim,
            "verdict": self.verdict,
            "expected": self.step.expected,
            "cites": list(self.cites),
            "counterexample": self.result and self.result.counterexample,
            "grid": self.grid and self.grid.to_json(),
        }


@dataclass(frozen=True)
class CheckedPaper:
    paper: Paper
    steps: list[CheckedStep]

    @property
    def numbers(self) -> dict[str, Any]:
        return self.paper.numbers

    @property
    def findings(self) -> list[str]:
        return [as_text(self.wording(finding)) for finding in self.paper.findings]

    @property
    def unexpected(self) -> list[CheckedStep]:
        return [step for step in self.steps if not step.as_expected]

    def wording(self, finding: Finding) -> Words:
        stands = all(self.steps[step.number - 1].as_expected for step in finding.steps)
        return finding.words if stands else ("Not confirmed: ", *finding.words)

    def to_json(self) -> dict[str, Any]:
        return {"steps": [step.to_json() for step in self.steps], "findings": self.findings, "numbers": self.numbers}


def as_text(words: Words) -> str:
    return "".join(map(str, words))


def check_steps(steps: list[Step], points: int, digits: int, timeout: float, jobs: int | None) -> Iterator[CheckedStep]:
    """The steps in order. An inequality that several of them share goes on the grid once."""
    survey = partial(on_grid, points=points, digits=digits)
    tasks: dict[object, Callable[[], Any]] = {}
    for step in steps:
        if step.claim:
            tasks |= {line: partial(survey, line) for line in _inequalities(step)}
            tasks[step.number] = partial(_prove, step.label, step.claim, timeout)
    arriving = zip(tasks, in_parallel(operator.call, tasks.values(), jobs), strict=True)
    answers: dict[object, Any] = {}
    for step in steps:
        if not step.claim:
            yield CheckedStep(step)
            continue
        while step.number not in answers:
            answers.update([next(arriving)])
        result, grids = answers[step.number], [answers[line] for line in _inequalities(step)]
        if step.claim.arrow and not all(grid and grid.agrees for grid in grids):
            grids = [survey(step.claim)]
        grid = grids[-1] if grids else None
        if grid and result.verdict == "proved":
            raise_alarm_if_wrong(step.claim, result.verdict, None, grid)
        yield CheckedStep(step, result, grid)


def _inequalities(step: Step) -> list[Claim]:
    """What goes on the grid. The two sides of an arrow go one by one, as only then is there a margin."""
    claim = step.claim
    if not claim or not claim.variables or step.expected != "proved":
        return []
    is_unequal = any(sign[0] in "<>" for chain in claim.relations for sign in chain.operators)
    return [Claim((chain,), claim.conditions) for chain in claim.relations] if is_unequal else []


def _prove(label: str, claim: Claim, timeout: float) -> Result:
    try:
        return prove(claim, timeout)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
