"""A written argument as data, so that text, LaTeX and HTML all say the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill

from proofs.kernel.claims import Relation
from proofs.kernel.terms import Term

Part = str | Term | Relation


@dataclass(frozen=True)
class Line:
    """One paragraph: plain words and mathematics, in order. `depth` counts the cases that it is in."""

    parts: tuple[Part, ...]
    depth: int = 0


def as_text(lines: Sequence[Line], width: int = 100) -> str:
    paragraphs = []
    for line in lines:
        margin = "  " * line.depth
        words = "".join(map(str, line.parts))
        paragraphs.append(
            fill(words, width, initial_indent=margin, subsequent_indent=margin + "  ", break_on_hyphens=False)
        )
    return "\n".join(paragraphs)


def as_latex(lines: Sequence[Line]) -> str:
    from proofs.report.latex import paragraph

    return "\n\n".join(paragraph(line.parts) for line in lines)
