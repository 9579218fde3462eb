"""Lines of LaTeX as tokens."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from proofs.syntax.latex.tokens import PARAGRAPH, Place, Token

_VERBATIM = re.compile(
    r"\\begin\{(?:[vV]erbatim|lstlisting|minted|comment|alltt|filecontents|S?code|Sinput|Soutput)\*?\}"
)
_NO_SPECIALS = LatexContextDb()


def tokenize(lines: Iterable[tuple[Place, str]]) -> Iterator[Token]:
    """The tokens of the lines, leaving out what TeX would print verbatim."""
    verbatim_end = ""
    for place, line in lines:
        if not line.strip():
            yield Token(PARAGRAPH, place, True)
        walker, at = LatexWalker(line, latex_context=_NO_SPECIALS), 0
        while at < len(line):
            if verbatim_end:
                found = line.find(verbatim_end, at)
                at, verbatim_end = (len(line), verbatim_end) if found < 0 else (found + len(verbatim_end), "")
                continue
            try:
                lexed = walker.get_token(at, parsing_state=walker.default_parsing_state)
            except LatexWalkerEndOfStream:
                break
            at = lexed.pos + (1 if lexed.arg == "$$" else lexed.len)
            text = line[lexed.pos : at].rstrip()
            if lexed.tok.endswith("environment"):
                text = text.replace(" ", "")
                verbatim_end = text.replace("begin", "end", 1) if _VERBATIM.fullmatch(text) else ""
            elif text in (r"\verb", r"\lstinline"):
                at += line.startswith("*", at)
                at = line.find(line[at : at + 1].replace("{", "}"), at + 1) + 1 or len(line)
            yield Token(r"\;" if text == "\\" else text, place, not lexed.pos or line[lexed.pos - 1].isspace())
