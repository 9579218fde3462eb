"""Find the mathematics and the directives in Markdown, Quarto and the text cells of a notebook. No code is run."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from json.scanner import py_make_scanner  # type: ignore[attr-defined]
from typing import Any

from markdown_it import MarkdownIt

from proofs.documents.sources import (
    DIRECTIVE,
    EXPLAINS,
    GENERATED,
    Directive,
    Fault,
    Inline,
    Item,
    Paper,
    read_text,
    split_directives,
)
from proofs.documents.steps import Omission
from proofs.kernel.errors import InputError
from proofs.report.latex_text import GENERATED_MARKS
from proofs.syntax.definitions import Unreadable
from proofs.syntax.latex.lexer import tokenize
from proofs.syntax.latex.tokens import Place, Token, numbered
from proofs.syntax.latex.vocabulary import DISPLAYS

Lines = Sequence[tuple[Place, str]]
_BLOCKS = MarkdownIt("commonmark").disable(["inline", "html_block", "lheading"])
_MATH_FENCES = ("math", "{math}")
_LATEX_FENCES = ("{=latex}", "{=tex}")
_OPENER = re.compile(
    r"(?P<code>`+)|(?P<comment><!--)|(?P<raw><(?:pre|code|script)\b)|(?P<include>\{\{< *include )"
    rf"|(?P<generated>{GENERATED_MARKS[0]})"
    rf"|(?P<display>\$\$|\\\[|\\begin\{{(?:{'|'.join(DISPLAYS)})\*?\}})|(?P<inline>\$(?=\S)|\\\()"
    r"|(?P<macro>\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def)\b)|\\."
)
_CLOSERS = {GENERATED_MARKS[0]: GENERATED_MARKS[1], "<!--": "-->", r"\[": r"\]", r"\(": r"\)"}
_AFTER_MACROS = re.compile(r"^\$\$|<!--", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^ *> ?")


def walk_markdown(paper: Paper, file: str) -> Iterator[Item]:
    return _Page(paper, numbered(read_text(file), file)).items()


def walk_notebook(paper: Paper, file: str) -> Iterator[Item]:
    text = read_text(file)
    line_starts = _starts(text.split("\n"))
    for number, pieces in _text_cells(text, file):
        lines: list[tuple[Place, str]] = []
        is_open = False
        for piece in pieces:
            for line in re.findall(r".*\n|.+", piece):
                place = Place(file, bisect_right(line_starts, piece.offset), f"cell {number}, line {len(lines) + 1}")
                place, before = lines.pop() if is_open else (place, "")
                lines.append((place, before + line.rstrip("\r\n")))
                is_open = not line.endswith("\n")
        yield from _Page(paper, lines).items()


class _Located(str):
    offset = 0


def _text_cells(text: str, file: str) -> list[tuple[int, list[Any]]]:
    def located(source: str, start: int, strict: bool) -> tuple[_Located, int]:
        value, end = json.decoder.scanstring(source, start, strict)  # type: ignore[attr-defined]
        string = _Located(value.encode(errors="replace").decode())
        string.offset = start
        return string, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = located
    decoder.scan_once = py_make_scanner(decoder)
    try:
        cells = enumerate(decoder.decode(text)["cells"], 1)
        sources = [(number, cell["source"]) for number, cell in cells if cell["cell_type"] == "markdown"]
        found = [(number, [source] if isinstance(source, str) else list(source)) for number, source in sources]
    except json.JSONDecodeError as error:
        raise InputError(f"{file}:{error.lineno}: this is not a notebook: {error.msg}") from None
    except (KeyError, TypeError, ValueError, RecursionError):
        found = None
    if found is None or not all(isinstance(piece, str) for _, pieces in found for piece in pieces):
        raise InputError(f"{file} is not a notebook of format 4: it needs cells, each with a cell_type and a source")
    return found


def _starts(lines: Sequence[str]) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in lines)]


class _Page:
    """markdown-it says where code and quotations are; the mathematics in the rest is found by its delimiters."""

    def __init__(self, paper: Paper, lines: Lines) -> None:
        self.paper, self.places = paper, [place for place, _ in lines]
        texts = [text for _, text in lines]
        # Indented lines are code unless a display that began above runs through them.
        self.indented: set[int] = set()
        for block in _BLOCKS.parse("\n".join(texts)):
            start, stop = block.map or (0, 0)
            if block.type == "blockquote_open":
                texts[start:stop] = [_QUOTE_MARK.sub("", text) for text in texts[start:stop]]
            elif block.type == "code_block":
                self.indented.update(range(start, stop))
            elif block.type == "fence":
                edge = "$$" if block.info.strip() in _MATH_FENCES else ""
                is_kept = edge or block.info.strip() in _LATEX_FENCES
                texts[start:stop] = [edge, *(text if is_kept else "" for text in texts[start + 1 : stop])]
                texts[stop - 1] = edge
        self.text, self.starts = "\n".join(texts), _starts(texts)
        self.paragraph_ends = [found.start() for found in re.finditer(r"\n[ \t]*(?=\n)|\Z", self.text)]
        self.absent: set[str] = set()

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def find(self, closer: str, start: int, is_inline: bool) -> int:
        if is_inline:
            return self.text.find(closer, start, self.paragraph_end(start))
        found = -1 if closer in self.absent else self.text.find(closer, start)
        if found < 0:
            self.absent.add(closer)
        return found

    def paragraph_end(self, offset: int) -> int:
        return self.paragraph_ends[bisect_right(self.paragraph_ends, offset - 1)]

    def tokens(self, start: int, stop: int) -> list[Token]:
        first, lines = self.line_at(start), self.text[start:stop].split("\n")
        placed = zip(self.places[first : first + len(lines)], lines, strict=True)
        return list(self.paper.macros.expand(tokenize(placed)))

    def items(self) -> Iterator[Item]:
        at, explains = 0, False
        while found := _OPENER.search(self.text, at):
            kind, opener, at = found.lastgroup, found[0], found.end()
            line = self.line_at(found.start())
            if not kind or (line in self.indented and kind != "comment"):
                continue
            place, closer = self.places[line], _closer(kind, opener)
            is_inline = kind in ("code", "inline", "include") or opener == r"\["
            stop = self.paragraph_end(at) if kind == "macro" else self.find(closer, at, is_inline)
            if stop < 0 or (opener == "$" and not _is_inline(self.text, at, stop)):
                yield from [Fault(place, "this display is never closed")] * (kind == "display" and not is_inline)
                continue
            try:
                if kind == "comment" and (directive := DIRECTIVE.fullmatch(self.text[at:stop])):
                    yield Directive(place, " ".join(directive[1].split()))
                elif kind == "generated":
                    yield Omission(place, "skipped", GENERATED)
                elif kind == "include":
                    yield from self.paper.include(self.text[at:stop].strip(' "'), place, walk_markdown)
                elif kind == "macro":
                    other = _AFTER_MACROS.search(self.text, at, stop)
                    stop = other.start() if other else stop
                    self.tokens(found.start(), stop)
                elif kind == "inline":
                    yield Inline(place, self.tokens(at, stop), explains)
                elif kind == "display" and (opener != r"\[" or re.search(r"[=<>\\]", self.text[at:stop])):
                    yield from split_directives(place, self.tokens(found.start() if "{" in opener else at, stop))
                    explains = bool(EXPLAINS.match(self.text[stop + len(closer) : stop + len(closer) + 40]))
            except Unreadable as error:
                yield Fault(place, str(error))
            at = stop + len(closer)


def _closer(kind: str, opener: str) -> str:
    if kind == "raw":
        return f"</{opener[1:]}>"
    return {"include": ">}}", "macro": ""}.get(kind, _CLOSERS.get(opener) or opener.replace("begin", "end", 1))


def _is_inline(text: str, start: int, stop: int) -> bool:
    """Pandoc's rule, by which `$5 and $6` is not mathematics. Nor does a price reach into code or a display."""
    inside, after = text[start:stop], text[stop + 1 : stop + 2]
    is_price = "`" in inside or "<!--" in inside or (after == "$" and " " in inside)
    return not (inside[-1:].isspace() or after.isdigit() or is_price)
