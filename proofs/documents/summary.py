"""A report in words, for the terminal and for the page."""

from __future__ import annotations

from textwrap import indent

from proofs.documents.steps import Advice, Report, Step

_LONGEST_LINE = 400
_TO_ADD = "Add these lines, each just before the line named:"
_TO_SKIP = (
    "These displays are not identities, and will be refuted once the document has any directive. Correct them.\n"
    r"If one is an equation to solve, write its sign as \overset{!}{=}, or skip it:"
)


def details(step: Step) -> list[tuple[str, str]]:
    """How a step was read and where it fails, each with its heading."""
    is_written_out = step.claim.startswith(step.reading + " for ") or step.claim == step.reading
    if not step.reading:
        lines = [("in", step.claim)] if step.claim else []
    elif is_written_out or step.claim == step.latex:
        lines = [("read as", step.claim if is_written_out else step.reading)]
    else:
        lines = [("read as", step.reading), ("that is", step.claim)]
    if step.result and step.result.verdict == "refuted":
        if point := step.counterexample:
            lines.append(("fails at", ", ".join(f"{name} = {value}" for name, value in point.items())))
        if step.result.undefined:
            lines.append(("no value", step.result.undefined))
        values = step.result.values
        if len(values) == 2 and len(step.result.parsed.terms) == 2:
            lines += [("left", values[0][1]), ("right", values[1][1])]
        else:
            lines += [("there", f"{expression} = {value}") for expression, value in values if expression != value]
    return lines


def describe(step: Step) -> str:
    cause, _, caret = step.reason.partition("\n")
    lines = [f"{step.place}: {step.verdict}" + f": {cause}" * bool(cause)]
    if caret:
        lines.append(indent(caret, "  "))
    elif step.verdict == "proved":
        lines[0] += f": {shortened(step.reading)}"
    else:
        lines += [f"    {heading:<9}{shortened(text)}" for heading, text in details(step)]
    return "\n".join("".join(c if c.isprintable() or c == "\n" else " " for c in line) for line in lines)


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "..."


def as_comment(advice: Advice) -> str:
    is_tex = advice.place.file.lower().endswith(("tex", ".ltx", ".sty"))
    return f"% statproof: {advice.directive}" if is_tex else f"<!-- statproof: {advice.directive} -->"


def advice_sections(report: Report) -> list[tuple[str, list[Advice]]]:
    """The lines to add, under what they are for."""
    skips = [line for line in report.advice if line.directive == "skip"]
    others = [line for line in report.advice if line.directive != "skip"]
    return [(title, lines) for title, lines in ((_TO_ADD, others), (_TO_SKIP, skips)) if lines]


def tally(report: Report) -> str:
    counts, total = report.counts, len(report.steps)
    verdicts = ", ".join(f"{counts[kind]} {kind}" for kind in list(counts)[:5] if counts[kind] or kind == "proved")
    omitted = ", ".join(f"{counts[kind]} {kind}" for kind in list(counts)[5:] if counts[kind])
    return (f"{total} step{'s' * (total != 1)}: {verdicts}" if total else "no steps found") + f"; {omitted}" * bool(
        omitted
    )


def conclusion(report: Report) -> str:
    lines = [f"{place}: {kind}: {reason}" for place, kind, reason in report.omissions if kind != "skipped"]
    for title, advice in advice_sections(report):
        lines += ["", title, *(f"    {line.place}: {as_comment(line)}" for line in advice)]
    return "\n".join([*lines, *[""] * bool(lines), tally(report)])
