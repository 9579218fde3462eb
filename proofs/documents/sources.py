"""Find the mathematics and the directives in LaTeX source, following the files that it includes."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from proofs.documents.steps import Omission
from proofs.kernel.errors import InputError
from proofs.report.latex_text import GENERATED_MARKS
from proofs.syntax.definitions import Unreadable
from proofs.syntax.latex.lexer import tokenize
from proofs.syntax.latex.macros import Macros
from proofs.syntax.latex.tokens import PARAGRAPH, Place, Token, numbered
from proofs.syntax.latex.vocabulary import DISPLAYS

MAX_FILE_BYTES = 100_000_000
MAX_INCLUSIONS = 1000
MAX_INCLUSION_DEPTH = 20
DIRECTIVE = re.compile(r"\s*statproof\s*:(.*)", re.IGNORECASE | re.DOTALL)
# Prose that goes on to explain the names of the display before it.
EXPLAINS = re.compile(r"\W*(?:noindent\W*)?(?:where|with|here|in ?which)", re.IGNORECASE)
GENERATED = "statproof wrote it"
_CLOSERS = {r"\[": r"\]", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
_CLOSERS |= {rf"\begin{{{name}{star}}}": rf"\end{{{name}{star}}}" for name in DISPLAYS for star in ("", "*")}
_INCLUDES = (r"\input", r"\include", r"\subfile")
_OPENING_WORDS = 30


@dataclass(frozen=True)
class Directive:
    place: Place
    text: str


@dataclass(frozen=True)
class Display:
    place: Place
    tokens: list[Token]


@dataclass(frozen=True)
class Inline:
    """Mathematics in the prose, which is not checked but may show which directive is missing."""

    place: Place
    tokens: list[Token]
    explains_display: bool


@dataclass(frozen=True)
class Fault:
    place: Place
    cause: str


Item = Directive | Display | Inline | Fault | Omission


def read_text(file: str) -> str:
    path = Path(file)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{file} is larger than {MAX_FILE_BYTES // 10**6} MB")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8")
    return text


class Paper:
    """What the files of one document share: its folder, its macros, and which files are being read."""

    def __init__(self, file: str) -> None:
        self.folder, self.macros = os.path.dirname(file), Macros()
        self.reading, self.inclusions = [Path(file).resolve()], 0

    def include(self, name: str, place: Place, walk: Callable[[Paper, str], Iterator[Item]]) -> Iterator[Item]:
        file = os.path.normpath(os.path.join(self.folder, name))
        path = Path(os.path.realpath(file))
        self.inclusions += 1
        if not path.is_relative_to(Path(self.folder).resolve()):
            yield Fault(place, f"{name} is outside the document's folder, so it is not read")
        elif not os.path.isfile(path):
            yield Fault(place, f"{name} was not found")
        elif path in self.reading:
            yield Fault(place, f"{name} includes itself")
        elif len(self.reading) > MAX_INCLUSION_DEPTH or self.inclusions > MAX_INCLUSIONS:
            raise InputError(f"{place}: over {MAX_INCLUSIONS:,} files are included, or over {MAX_INCLUSION_DEPTH} deep")
        else:
            self.reading.append(path)
            yield from walk(self, file)
            self.reading.pop()

    def has(self, name: str) -> bool:
        return os.path.isfile(os.path.join(self.folder, name))


def walk_tex(paper: Paper, file: str) -> Iterator[Item]:
    tokens = paper.macros.expand(_without_false_branches(tokenize(numbered(read_text(file), file))))
    walker = _Walker(paper, tokens, Place(file, 1))
    try:
        yield from walker.items()
    except Unreadable as error:
        yield Fault(walker.place, f"{error}, so the rest of the file is not read")


def _macros_only(paper: Paper, file: str) -> Iterator[Item]:
    deque(walk_tex(paper, file), maxlen=0)
    yield from ()


def _without_false_branches(tokens: Iterable[Token]) -> Iterator[Token]:
    r"""Leave out what stands between \iffalse and its \else or \fi."""
    depth, recent = 0, deque[str](maxlen=3)
    for token in tokens:
        if depth:
            opens = token.startswith(r"\if") and token not in (r"\iff", r"\ifthenelse")
            depth += opens - (token == r"\fi" or (token == r"\else" and depth == 1))
        elif token == r"\iffalse" and r"\let" not in recent:
            depth = 1
        else:
            recent.append(token)
            yield token
    if depth:
        raise Unreadable(r"an \iffalse has no \fi")


def split_directives(place: Place, tokens: Iterable[Token]) -> Iterator[Item]:
    """A display, after any directives that stand inside it."""
    content = list(tokens)
    yield from (directive for token in content if (directive := _directive_in(token)))
    yield Display(place, content)


def _directive_in(token: Token) -> Directive | None:
    found = DIRECTIVE.fullmatch(token.lstrip("%")) if token[0] == "%" else None
    return Directive(token.place, found[1].partition("%")[0].strip()) if found else None


class _Walker:
    def __init__(self, paper: Paper, tokens: Iterator[Token], place: Place) -> None:
        self.paper, self.tokens, self.place = paper, tokens, place
        self.ahead: list[Token] = []
        self.opening_words = "." * _OPENING_WORDS

    def next(self) -> Token | None:
        token = self.ahead.pop() if self.ahead else next(self.tokens, None)
        self.place = token.place if token else self.place
        return token

    def take(self, wanted: str) -> bool:
        token = self.next()
        if token and token != wanted:
            self.ahead.append(token)
        return token == wanted

    def items(self) -> Iterator[Item]:
        while (token := self.next()) and token != r"\end{document}":
            if token == "$" or token in _CLOSERS:
                yield from self.mathematics(token)
            elif token == GENERATED_MARKS[0]:
                yield Omission(token.place, "skipped", GENERATED)
                while self.next() not in (None, GENERATED_MARKS[1]):
                    pass
            elif token[0] == "%":
                yield from filter(None, [_directive_in(token)])
            elif token in _INCLUDES:
                name = self.file_name()
                is_whole = name.endswith(".tex") or (self.paper.has(name) and not self.paper.has(f"{name}.tex"))
                yield from self.paper.include(name if is_whole else f"{name}.tex", token.place, walk_tex)
            elif token == r"\usepackage":
                for package in self.file_name().split(","):
                    if self.paper.has(f"{package}.sty"):
                        yield from self.paper.include(f"{package}.sty", token.place, _macros_only)
            elif len(self.opening_words) < _OPENING_WORDS:
                self.opening_words += token

    def file_name(self) -> str:
        if self.take("["):
            self.until("]")
        if self.take("{"):
            return "".join(" " * token.spaced + token for token in self.until("}")[0]).strip().replace(", ", ",")
        name = self.next() or ""
        while (token := self.next()) and not token.spaced:
            name += token
        self.ahead += filter(None, [token])
        return str(name)

    def until(self, closer: str) -> tuple[list[Token], bool]:
        """What comes before the closer, and whether the closer came."""
        content, depth = list[Token](), 0
        while token := self.next():
            if token == closer and (depth <= 0 or closer[0] == "\\"):
                return content, True
            is_over = token == PARAGRAPH and not closer.startswith(r"\end") and closer != r"\]"
            if is_over or token == r"\end{document}" or (token == r"\[" and closer == r"\]"):
                self.ahead.append(token)
                break
            depth += (token == "{") - (token == "}")
            content.append(token)
        return content, False

    def mathematics(self, opener: Token) -> Iterator[Item]:
        is_inline = not self.take("$") if opener == "$" else opener in (r"\(", r"\begin{math}")
        content, is_closed = self.until(_CLOSERS.get(opener, "$"))
        if is_inline:
            yield from (directive for token in content if (directive := _directive_in(token)))
            yield Inline(opener.place, content, bool(EXPLAINS.match(self.opening_words)))
        elif not is_closed or (opener == "$" and not self.take("$")):
            yield Fault(opener.place, "this display is never closed")
        else:
            is_environment = opener.startswith(r"\begin")
            yield from split_directives(opener.place, chain([opener] * is_environment, content))
            self.opening_words = ""
