"""A step before and after it is decided, and the report on a set of files."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from proofs.derivation.result import Result, exit_status
from proofs.kernel.claims import Claim, Relation
from proofs.syntax.latex.tokens import Place

VERDICTS = ("proved", "refuted", "supported", "undecided", "unread")


class Advice(NamedTuple):
    """A directive to add, on a line of its own before `place`."""

    place: Place
    directive: str


@dataclass(frozen=True)
class Step:
    """`claim` stands alone, with every definition written out. `reading` keeps the author's names."""

    place: Place
    claim: str
    verdict: str
    reading: str = ""
    latex: str = field(default="", repr=False)
    reason: str = ""
    advice: tuple[Advice, ...] = ()
    seconds: float = 0.0
    # The prover's answer. For a step that is excused, this is the failure that is not held against it.
    result: Result | None = field(default=None, repr=False)

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def counterexample(self) -> dict[str, str] | None:
        return self.result.counterexample if self.result else None

    def to_json(self) -> dict[str, Any]:
        fields = ("claim", "verdict", "counterexample", "seconds", "reading", "reason")
        told = {name: getattr(self, name) for name in fields}
        cites = list(self.result.cites) if self.result and self.verdict == "proved" else []
        return _place_json(self.place) | told | {"cites": cites, "advice": list(map(_advice_json, self.advice))}


@dataclass(frozen=True)
class Repair:
    """The step under what the prose seems to say: definitions already put in, and conditions that could be added."""

    claim: Claim
    definitions: tuple[Advice, ...]
    conditions: tuple[Relation, ...]


@dataclass(frozen=True)
class Setting:
    """What decides whether a step's failure counts against the author of a document."""

    display: Place
    has_directives: bool
    # Names that count something elsewhere in the document.
    counts: frozenset[str]
    repair: Repair


@dataclass(frozen=True)
class Question:
    """A step that waits for the prover. If `draft` has a reason, the reading is too doubtful to be called wrong.

    A claim file's steps have no setting: they mean exactly what they say.
    """

    draft: Step
    claim: Claim
    setting: Setting | None = None


class Omission(NamedTuple):
    """Mathematics that is no step: `kind` is `skipped` or `not checked`."""

    place: Place
    kind: str
    reason: str


Found = Question | Step | Omission


@dataclass(frozen=True)
class Report:
    steps: list[Step]
    omissions: list[Omission]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter([*(step.verdict for step in self.steps), *(omission.kind for omission in self.omissions)])
        return {kind: found[kind] for kind in (*VERDICTS, "skipped", "not checked")}

    @property
    def exit_status(self) -> int:
        return exit_status(step.verdict for step in self.steps)

    @property
    def advice(self) -> list[Advice]:
        """Each line to add, once: a `let` or an `assume` holds from the first place that needs it."""
        lines: dict[tuple[Any, ...], Advice] = {}
        for advice in (advice for step in self.steps for advice in step.advice):
            lines.setdefault((advice.place.file, advice.directive) if " " in advice.directive else advice, advice)
        assumed: dict[Place, list[str]] = defaultdict(list)
        merged = []
        for place, directive in lines.values():
            if directive.startswith("assume "):
                assumed[place].append(directive.removeprefix("assume "))
            else:
                merged.append(Advice(place, directive))
        merged += [Advice(place, f"assume {', '.join(conditions)}") for place, conditions in assumed.items()]
        files = list(dict.fromkeys(advice.place.file for advice in lines.values()))
        return sorted(merged, key=lambda advice: (files.index(advice.place.file), advice.place.line))

    def to_json(self) -> dict[str, Any]:
        omitted = [_place_json(place) | {"kind": kind, "reason": reason} for place, kind, reason in self.omissions]
        steps, advice = [step.to_json() for step in self.steps], list(map(_advice_json, self.advice))
        return {"steps": steps, "omitted": omitted, "counts": self.counts, "advice": advice}


def _place_json(place: Place) -> dict[str, Any]:
    return {"file": place.file, "line": place.line} | ({"cell": place.cell} if place.cell else {})


def _advice_json(advice: Advice) -> dict[str, Any]:
    return _place_json(advice.place) | {"directive": advice.directive}
