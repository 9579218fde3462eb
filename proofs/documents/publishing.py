"""Write a report as one self-contained page, and its proofs as a LaTeX appendix."""

from __future__ import annotations

from importlib.resources import files
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from proofs.documents.mathml import typeset
from proofs.documents.steps import Report, Step
from proofs.documents.summary import advice_sections, as_comment, details, tally
from proofs.report.argument import Part
from proofs.report.latex import display, paragraph, to_latex
from proofs.report.latex_document import PAGE_WIDTH, document
from proofs.report.latex_text import escape

# A larger formula would fill pages that nobody reads.
MAX_TYPESET_SIZE = 1500


def write_report(report: Report, folder: Path) -> None:
    (folder / "report.html").write_text(page(report), encoding="utf-8", errors="replace")
    (folder / "appendix.tex").write_text(appendix(report), encoding="utf-8")


def page(report: Report) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(statement=_statement, part=_part, details=details, comment=as_comment)
    template = environment.from_string((files(__package__) / "page.html").read_text(encoding="utf-8"))
    by_file = [(file, list(steps)) for file, steps in groupby(report.steps, lambda step: step.file)]
    return template.render(report=report, by_file=by_file, tally=tally(report), advice=advice_sections(report))


def _statement(step: Step) -> Markup:
    if step.latex:
        return typeset(step.latex)
    return (
        typeset(to_latex(step.result.parsed))
        if _is_typeset(step) and step.result
        else Markup("<code>{}</code>").format(step.claim)
    )


def _part(part: Part) -> str:
    return part if isinstance(part, str) else typeset(to_latex(part), is_display=False)


def _is_typeset(step: Step) -> bool:
    return step.result is not None and sum(term.size for term in step.result.parsed.all_terms) <= MAX_TYPESET_SIZE


def appendix(report: Report) -> str:
    paragraphs = [
        f"{escape(tally(report))}. Each step is stated with its definitions written out, "
        "and under the assumptions that bear on it."
    ]
    for file, steps in groupby(report.steps, lambda step: step.file):
        paragraphs += [rf"\section*{{{escape(file)}}}", *map(_entry, steps)]
    return document("Proofs of the displayed steps", "\n\n".join(paragraphs))


def _entry(step: Step) -> str:
    where = step.place.cell.capitalize() or f"Line {step.line}"
    heading = rf"\subsection*{{{where}: \textmd{{\verdict{{{step.verdict}}}}}}}"
    if not (step.result and _is_typeset(step)):
        return f"{heading}\n\\texttt{{{escape((step.reading or step.claim)[:400])}}}\n\n{escape(step.reason)}"
    is_certified = step.verdict in ("proved", "refuted")
    argument = [paragraph(line.parts, PAGE_WIDTH) for line in step.result.argument()] if is_certified else []
    return "\n".join(
        [heading, display(step.result.parsed, width=PAGE_WIDTH), "\n\n".join(argument) or escape(step.reason)]
    )
