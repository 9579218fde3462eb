"""Write a report as one self-contained page, and its proofs as a LaTeX appendix."""

from __future__ import annotations

from importlib.resources import files
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from proofs.derivation.batch import in_parallel
from proofs.documents.mathml import as_code, typeset
from proofs.documents.steps import Report, Step
from proofs.documents.summary import advice_sections, as_comment, details, shortened, tally
from proofs.kernel.claims import Claim
from proofs.report.argument import Line, Part, as_latex
from proofs.report.latex import display, to_latex
from proofs.report.latex_document import PAGE_WIDTH, document
from proofs.report.latex_text import escape

# A larger formula would fill pages that nobody reads.
MAX_TYPESET_SIZE = 1500
# Each file's steps, each step with its proof or refutation.
Sections = list[tuple[str, list[tuple[Step, list[Line]]]]]


def write_report(report: Report, folder: Path, jobs: int | None = None) -> None:
    argued = zip(report.steps, in_parallel(_argument, report.steps, jobs), strict=True)
    sections = [(file, list(steps)) for file, steps in groupby(argued, lambda pair: pair[0].file)]
    (folder / "report.html").write_text(_page(report, sections), encoding="utf-8", errors="replace")
    (folder / "appendix.tex").write_text(_appendix(report, sections), encoding="utf-8")


def _argument(step: Step) -> list[Line]:
    return step.result.argument() if step.result and step.verdict in ("proved", "refuted") else []


def _claim_to_typeset(step: Step) -> Claim | None:
    claim = step.result.parsed if step.result else None
    return claim if claim and sum(term.size for term in claim.all_terms) <= MAX_TYPESET_SIZE else None


def _page(report: Report, sections: Sections) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(statement=_statement, part=_part, details=details, comment=as_comment)
    template = environment.from_string(files("proofs.documents").joinpath("page.html").read_text(encoding="utf-8"))
    return template.render(report=report, sections=sections, tally=tally(report), advice=advice_sections(report))


def _statement(step: Step) -> str:
    claim = _claim_to_typeset(step)
    latex = step.latex or (to_latex(claim) if claim else "")
    return typeset(latex) if latex else as_code(shortened(step.reading or step.claim or step.reason))


def _part(part: Part) -> str:
    return part if isinstance(part, str) else typeset(to_latex(part), is_display=False)


def _appendix(report: Report, sections: Sections) -> str:
    paragraphs = [
        f"{escape(tally(report))}. Each step is stated with its definitions written out, "
        "and under the assumptions that bear on it."
    ]
    for file, steps in sections:
        paragraphs += [rf"\section*{{{escape(file)}}}", *(_entry(*pair) for pair in steps)]
    return document("Proofs of the displayed steps", "\n\n".join(paragraphs))


def _entry(step: Step, argument: list[Line]) -> str:
    where = step.place.cell.capitalize() or f"Line {step.line}"
    heading = rf"\subsection*{{{where}: \textmd{{\verdict{{{step.verdict}}}}}}}"
    claim = _claim_to_typeset(step)
    source = rf"\texttt{{{escape(shortened(step.reading or step.claim))}}}\par"
    statement = display(claim, width=PAGE_WIDTH) if claim else source
    return "\n".join([heading, statement, as_latex(argument, PAGE_WIDTH) if argument else escape(step.reason)])
