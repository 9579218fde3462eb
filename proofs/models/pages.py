"""Set a model's theory for the terminal or as LaTeX."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from textwrap import TextWrapper

from proofs.kernel.claims import Relation
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import ONE, ZERO, Term, product
from proofs.models.formulas import Formula
from proofs.models.sections import Section
from proofs.report.argument import Line
from proofs.report.argument import as_text as lines_as_text
from proofs.report.latex import ARTICLE_WIDTH, display, paragraph
from proofs.report.latex_document import PAGE_WIDTH, document
from proofs.report.latex_text import escape, generated

_WIDTH = 110
_LONGEST_IN_TERMINAL, _LONGEST_ON_PAGE = 700, 4000
_TAGS = {"proved": "proved", "confirmed": "confirmed", "numeric": "numeric only"}
_WRAPPER = TextWrapper(_WIDTH, "  ", " " * 6, break_long_words=False, break_on_hyphens=False)


def _over(term: Term, n: Term) -> Term:
    """The term divided by n, with n inside its denominator."""
    if term.op == "neg":
        return -_over(term.args[0], n)
    *above, last = term.args if term.op == "mul" else (term,)
    if last.op != "inv":
        return ZERO if term is ZERO else product([*above, last, Term("inv", (n,))])
    below = last.args[0].args if last.args[0].op == "mul" else last.args
    numbers = [factor for factor in below if factor.op == "num"]
    return product([*(above or [ONE]), Term("inv", (product([*numbers, n, *below[len(numbers) :]]),))])


def _sides(formula: Formula, n: Term, longest: int) -> list[Term]:
    """The closed form, unless it is too long, and the number."""
    sides = [formula.written.short] if formula.written and len(formula.written.short.text) <= longest else []
    sides += [] if formula.value is None else [parse_term(f"{formula.value:.10g}")]
    return list(dict.fromkeys(_over(side, n) if formula.per_n else side for side in sides))


def _remark(formula: Formula, longest: int, has_point: bool) -> str:
    if formula.written:
        length = len(formula.written.short.text)
        return f"its closed form, of {length:,} characters, is in the JSON output" if length > longest else ""
    if formula.value is None:
        return "its integral does not settle at these values" if has_point else "give values to evaluate it"
    return ""


def as_text(sections: Iterable[Section], n: Term, has_point: bool) -> str:
    blocks = []
    for section in sections:
        rows = [section.title]
        for item in section.items:
            if isinstance(item, Formula):
                equation = " = ".join([item.name, *map(str, _sides(item, n, _LONGEST_IN_TERMINAL))])
                tags = filter(None, [_TAGS[item.basis], _remark(item, _LONGEST_IN_TERMINAL, has_point)])
                rows.append(_WRAPPER.fill(f"{equation}  [{'; '.join(tags)}]"))
            else:
                line = item if isinstance(item, Line) else Line((item,))
                rows.append(lines_as_text([replace(line, depth=line.depth + 1)], _WIDTH))
        blocks.append("\n".join(rows))
    return "\n\n".join(blocks)


def as_latex(sections: Iterable[Section], n: Term, has_point: bool, standalone: bool) -> str:
    width, blocks = PAGE_WIDTH if standalone else ARTICLE_WIDTH, []
    for section in sections:
        blocks.append(rf"\subsection*{{{escape(section.title)}}}")
        for item in section.items:
            if isinstance(item, Formula):
                blocks[-1] += "\n" + _displayed(item, n, width, has_point)
            elif isinstance(item, Line):
                blocks.append(paragraph(item.parts, width))
            else:
                blocks.append(rf"\paragraph*{{{escape(item)}}}")
    body = "\n\n".join(blocks) + "\n"
    return document("Likelihood theory", body) if standalone else generated(body)


def _displayed(formula: Formula, n: Term, width: float, has_point: bool) -> str:
    sides, tag = _sides(formula, n, _LONGEST_ON_PAGE), _TAGS[formula.basis]
    remark = _remark(formula, _LONGEST_ON_PAGE, has_point)
    words = [rf"\par ${formula.latex}$ is {tag}; {remark}.\par"] if remark else []
    chain = Relation(tuple(sides), ("=",) * (len(sides) - 1))
    return "\n".join(
        [display(chain if sides[1:] else sides[0], tag=tag, width=width, left=formula.latex), *words]
        if sides
        else words
    )
