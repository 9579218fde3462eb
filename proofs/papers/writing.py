"""A checked paper as a folder: `report.tex`, its figures, and a certificate for each step that the kernel decided."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from numerics.precise.grid import GridReport
from proofs.kernel.parser import parse_term
from proofs.papers.checking import CheckedPaper, CheckedStep
from proofs.papers.outline import Block, Definitions, Figure, Heading, Prose, Step, Table, Words
from proofs.report.latex import display, paragraph, side_by_side
from proofs.report.latex_document import PAGE_WIDTH, document
from proofs.report.latex_text import escape, name_to_latex

_MACROS = r"""\newenvironment{step}[1]{\par\addvspace{2ex}\begin{minipage}{\linewidth}\hypertarget{step.#1}{}%
  \makebox[0pt][r]{\footnotesize\color{unread}#1\quad}\ignorespaces}{\end{minipage}\par\addvspace{2ex}}
\newcommand{\result}[1]{\unskip\nobreak\hfil\penalty50\hskip1em\hbox{}\nobreak\hfill\verdict{#1}\par}
\newenvironment{statement}{\par\nobreak\vspace{-\baselineskip}\setlength{\abovedisplayskip}{0.8ex}%
  \setlength{\abovedisplayshortskip}{0.8ex}\setlength{\belowdisplayskip}{0.8ex}%
  \setlength{\belowdisplayshortskip}{0.8ex}\noindent}{\par}
\newcommand{\evidence}[1]{\par{\footnotesize\color{unread}#1\par}}"""
_MEANINGS = {
    "proved": "a small checker accepted a proof, for all values that meet the conditions",
    "refuted": "the checker confirmed that the statement fails, at the exact point shown",
    "supported": "a computation agrees; this is evidence and not a proof",
    "undecided": "none of these, for the reason given",
}
# Past this, a margin's exponent is itself written as a power of ten.
_LONGEST_EXPONENT = 6


def write_report(outcome: CheckedPaper, folder: Path) -> None:
    (folder / "report.tex").write_text(report_text(outcome), encoding="utf-8")
    (folder / "certificates").mkdir()
    for checked in outcome.steps:
        if checked.result and checked.result.certificate:
            name = "-".join([f"{checked.step.number:03}", *re.findall("[a-z0-9]+", checked.label.lower())])[:80]
            (folder / "certificates" / f"{name}.json").write_text(json.dumps(checked.result.certificate))
    for block in outcome.paper.blocks:
        if isinstance(block, Figure):
            from numerics.plots import figure

            with figure(folder / block.name, block.panels) as axes:
                block.draw(*axes)


def report_text(outcome: CheckedPaper) -> str:
    body = (_block(block, outcome) for block in outcome.paper.blocks)
    parts = [_MACROS, _summary(outcome), _findings(outcome), *body, *_proofs(outcome)]
    return document(outcome.paper.title, "\n\n".join(filter(None, parts)))


def _summary(outcome: CheckedPaper) -> str:
    counts = Counter(step.verdict for step in outcome.steps)
    rows = (rf"{counts[name]} & \verdict{{{name}}} & {text} \\" for name, text in _MEANINGS.items() if counts[name])
    failed = [checked.step for checked in outcome.unexpected]
    status = rf"\textbf{{The verdict is not the expected one in {_links(failed)}.}}" if failed else ""
    return "\n".join(
        [
            f"The {len(outcome.steps)} steps of this report were checked by statproof.",
            status or "Each has the verdict that was expected of it.",
            r"\begin{center}\small\begin{tabular}{rll}",
            *rows,
            r"\end{tabular}\end{center}",
            r"A step's number stands in the margin, and begins the name of its file in \texttt{certificates/}, which",
            r"\texttt{statproof recheck} verifies. Inequalities were also evaluated on a grid, by code that shares",
            "nothing with the checker; a margin is the greater side minus the lesser.",
        ]
    )


def _findings(outcome: CheckedPaper) -> str:
    items = [
        rf"\item {_text(outcome.wording(finding))} (See {_links(finding.steps)}.)" for finding in outcome.paper.findings
    ]
    return "\n".join([r"\section*{Findings}", r"\begin{enumerate}", *items, r"\end{enumerate}"]) if items else ""


def _links(steps: Iterable[Step]) -> str:
    numbers = sorted(step.number for step in steps)
    *others, last = (rf"\hyperlink{{step.{number}}}{{{number}}}" for number in numbers)
    return f"steps~{', '.join(others)} and~{last}" if others else f"step~{last}"


def _block(block: Block, outcome: CheckedPaper) -> str:
    match block:
        case Heading(title):
            return rf"\section{{{escape(title)}}}"
        case Prose(words):
            return _text(words)
        case Definitions(equations):
            return _statement(side_by_side(equations, PAGE_WIDTH))
        case Table():
            return _table(block)
        case Figure(name, caption):
            picture = rf"\includegraphics[scale=0.92]{{{name}}}"
            return _in_place(picture + "\n" + rf"\captionof{{figure}}{{{_text(caption)}}}")
    return _step(outcome.steps[block.number - 1])


def _step(checked: CheckedStep) -> str:
    step = checked.step
    words, verdict = _text(step.words), rf"\result{{{checked.verdict}}}"
    lines = [rf"\begin{{step}}{{{step.number}}}\textbf{{{escape(step.label)}.}}"]
    lines += [verdict, _statement(display(step.shown, width=PAGE_WIDTH)), words] if step.shown else [words, verdict]
    if notes := _notes(checked):
        lines.append(rf"\evidence{{{' '.join(notes)}}}")
    return "\n".join([*filter(None, lines), r"\end{step}"])


def _statement(displays: str) -> str:
    return f"\\begin{{statement}}\n{displays}\n\\end{{statement}}"


def _notes(checked: CheckedStep) -> list[str]:
    notes, result = [], checked.result
    if not checked.as_expected:
        notes.append(rf"\textbf{{Expected to be {checked.step.expected}.}}")
    if checked.verdict in ("supported", "undecided") and checked.reason:
        notes.append(f"Reason: {escape(checked.reason.rstrip('.'))}.")
    if result and result.counterexample:
        values = (
            f"${name_to_latex(name)}$~= {_text((parse_term(value),))}" for name, value in result.counterexample.items()
        )
        notes.append(f"It fails at {', '.join(values)}.")
    if result and result.undefined:
        notes.append(_text(("There ", parse_term(result.undefined), " has no value.")))
    elif result and result.values:
        notes.append(f"The sides are {' and '.join(_number(value) for _, value in result.values)}.")
    if checked.cites:
        notes.append(f"Cites: {escape('; '.join(checked.cites))}.")
    if checked.grid:
        notes.append(_grid(checked.grid))
    if checked.step.explained and result and result.certificate:
        notes.append(rf"The argument is on page~\pageref{{proof.{checked.step.number}}}.")
    return notes


def _grid(grid: GridReport) -> str:
    text = f"Grid: {grid.points:,} points out to {_number(f'{grid.reach:.3g}')}, {grid.digits} digits, "
    text += f"violations at {grid.violations:,}" if grid.violations else "no violation"
    if grid.margin_text:
        text += f"; smallest margin {_number(grid.margin_text)}"
        if grid.smallest_at and len(grid.smallest_at) == 1:
            ((name, value),) = grid.smallest_at.items()
            text += f" at ${name_to_latex(name)}$~= {_number(f'{value:.4g}')}"
    return text + "."


def _number(decimal: str) -> str:
    mantissa, _, exponent = decimal.partition("e")
    if not exponent:
        return f"${mantissa}$"
    power = f"{int(exponent)}"
    if len(power) > _LONGEST_EXPONENT:
        return f"about $10^{{{_number(f'{int(exponent):.1e}').strip('$')}}}$"
    return "$" + re.sub(r"^(-?)1 \\times ", r"\1", rf"{float(mantissa):.3g} \times 10^{{{power}}}$")


def _table(table: Table) -> str:
    header, *rows = (" & ".join(map(_text, row)) + r" \\" for row in table.rows)
    columns = "l" + "r" * (len(table.rows[0]) - 1)
    lines = [rf"\captionof{{table}}{{{_text(table.caption)}}}", rf"\small\begin{{tabular}}{{{columns}}}"]
    return _in_place("\n".join([*lines, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]))


def _in_place(content: str) -> str:
    """Not a float: a figure or table is the evidence for the step beside it."""
    return f"\\par\\bigskip\\begin{{minipage}}{{\\linewidth}}\\centering\n{content}\n\\end{{minipage}}\\par\\medskip"


def _proofs(outcome: CheckedPaper) -> list[str]:
    arguments = [
        rf"\subsection*{{Step {checked.step.number}. {escape(checked.label)}}}\label{{proof.{checked.step.number}}}"
        + f"\n{checked.result.latex(PAGE_WIDTH)}"
        for checked in outcome.steps
        if checked.step.explained and checked.result and checked.result.certificate
    ]
    note = "Each is worded from the step's certificate, and gives its own meaning to the names that it defines."
    return [r"\appendix\section{The checker's arguments}", note, *arguments] if arguments else []


def _text(words: Words) -> str:
    return paragraph(words, PAGE_WIDTH)
