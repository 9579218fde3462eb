"""A written argument as data, so that text, LaTeX and HTML all say the same thing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill

from proofs.kernel.claims import Relation
from proofs.kernel.terms import Term

Part = str | Term | Relation
_FIXED_SPACE, _LONGEST_UNBROKEN = "\N{NO-BREAK SPACE}", 45
_EMS_A_LEVEL, _DEEPEST = 1.5, 6


@dataclass(frozen=True)
class Line:
    """One paragraph: plain words and mathematics, in order. `depth` counts the cases that it is in."""

    parts: tuple[Part, ...]
    depth: int = 0


def as_text(lines: Sequence[Line], width: int = 100) -> str:
    paragraphs = []
    for line in lines:
        margin = "  " * min(line.depth, _DEEPEST)
        words = "".join(map(_unbroken, line.parts))
        filled = fill(
            words,
            width,
            initial_indent=margin,
            subsequent_indent=margin + "  ",
            break_on_hyphens=False,
            break_long_words=False,
        )
        paragraphs.append(filled.replace(_FIXED_SPACE, " "))
    return "\n".join(paragraphs)


def _unbroken(part: Part) -> str:
    """A short formula stays on one line."""
    text = str(part)
    return text if isinstance(part, str) or len(text) > _LONGEST_UNBROKEN else text.replace(" ", _FIXED_SPACE)


def as_latex(lines: Sequence[Line], width: float | None = None) -> str:
    from proofs.report.latex import ARTICLE_WIDTH, paragraph

    paragraphs = []
    for line in lines:
        indent = _EMS_A_LEVEL * min(line.depth, _DEEPEST)
        text = paragraph(line.parts, (width or ARTICLE_WIDTH) - indent)
        paragraphs.append(f"{{\\leftskip={indent:g}em\\relax {text}\\par}}" if indent else text)
    # Loose lines are better than an inline formula that runs into the margin.
    return "{\\emergencystretch=16em\\relax\n" + "\n\n".join(paragraphs) + "\\par}"


def as_markdown(lines: Sequence[Line]) -> str:
    from proofs.report.latex import to_latex

    def written(part: Part) -> str:
        return re.sub(r"([*_`<$\[\\])", r"\\\1", part) if isinstance(part, str) else f"${to_latex(part)}$"

    return "\n\n".join("&emsp;" * line.depth + "".join(map(written, line.parts)) for line in lines)
