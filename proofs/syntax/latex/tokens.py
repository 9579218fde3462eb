"""LaTeX as tokens that remember where they stood, and the brackets and arguments among them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from proofs.syntax.definitions import Unreadable

OPENERS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", r"\lvert": r"\rvert", r"\left.": r"\right|"}
CLOSERS = frozenset(OPENERS.values())
VISIBLE_OPENERS = ("(", "[", r"\{")
# A blank line, which no display can contain.
PARAGRAPH = r"\par"
_LONGEST_QUOTE = 60


class Place(NamedTuple):
    """In a notebook `line` counts the lines of the file, and `cell` says where its reader sees that line."""

    file: str
    line: int
    cell: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f" ({self.cell})" if self.cell else "")


class Token(str):
    r"""A character, a command, `\begin{name}`, `\end{name}` or a comment. `spaced` is whether a space came before."""

    place: Place
    spaced: bool

    def __new__(cls, text: str, place: Place, spaced: bool) -> Token:
        self = super().__new__(cls, text)
        self.place, self.spaced = place, spaced
        return self

    def respelled(self, text: str) -> Token:
        return Token(text, self.place, self.spaced)


Tokens = Sequence[Token]


def numbered(text: str, file: str = "") -> list[tuple[Place, str]]:
    return [(Place(file, number), line) for number, line in enumerate(text.split("\n"), 1)]


def spelled(tokens: Iterable[Token]) -> str:
    """The tokens as LaTeX again."""
    pieces = [""]
    for token in tokens:
        would_merge = pieces[-1].lstrip()[:1] == "\\" and pieces[-1][-1].isalpha() and token[0].isalpha()
        pieces.append(" " * (token.spaced or would_merge) + token)
    return "".join(pieces).strip()


def quoted(tokens: Iterable[Token]) -> str:
    text = spelled(tokens)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


def nesting(token: str) -> int:
    """How the token changes the depth of brackets. Any bracket closes any other, as in [0, 1)."""
    return (token in OPENERS or token.startswith(r"\begin{")) - (token in CLOSERS or token.startswith(r"\end{"))


def outermost(tokens: Tokens, wanted: Collection[str]) -> list[int]:
    """Where the wanted tokens stand outside all brackets."""
    depth, found = 0, []
    for at, token in enumerate(tokens):
        if not depth and token in wanted:
            found.append(at)
        depth += nesting(token)
    return found


def split(tokens: Tokens, cuts: Sequence[int]) -> list[Tokens]:
    return [tokens[start + 1 : stop] for start, stop in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


class Cursor:
    """A position among tokens."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.at = tokens, 0

    def peek(self, ahead: int = 0) -> str:
        at = self.at + ahead
        return self.tokens[at] if 0 <= at < len(self.tokens) else ""

    def is_spaced(self, ahead: int = 0) -> bool:
        return not self.peek(ahead) or self.tokens[self.at + ahead].spaced

    def next(self) -> Token:
        if not self.peek():
            raise Unreadable(
                f"something is missing after {quoted(self.tokens[-6:])}" if self.tokens else "a part is empty"
            )
        self.at += 1
        return self.tokens[self.at - 1]

    def take(self, *wanted: str) -> str:
        return self.next() if self.peek() in wanted else ""

    def rest(self) -> Tokens:
        return self.tokens[self.at :]

    def enclosed(self) -> Tokens:
        """Pass over the bracket that opens here, and give what is in it."""
        start, opener = self.at, self.peek()
        depth = 0
        while self.peek():
            token = self.next()
            depth += (token == "{") - (token == "}") if opener == "{" else nesting(token)
            if not depth and token == OPENERS[opener]:
                return self.tokens[start + 1 : self.at - 1]
            if not depth:
                raise Unreadable(f"the brackets of {quoted(self.tokens[start : self.at])} do not match")
        raise Unreadable(f"the bracket that opens {quoted(self.tokens[start:])} is not closed")

    def argument(self) -> Tokens:
        """A command's argument: a group's content, or one token."""
        return self.enclosed() if self.peek() == "{" else [self.next()]

    def scripts(self) -> tuple[Tokens | None, Tokens | None]:
        """The subscript and the superscript, in whichever order they stand."""
        found: dict[str, Tokens] = {}
        while self.peek() in ("_", "^"):
            if (mark := self.next()) in found:
                raise Unreadable(f"a second {mark} in {quoted(self.tokens[max(0, self.at - 6) : self.at + 1])}")
            found[mark] = self.script()
        return found.get("_"), found.get("^")

    def script(self) -> Tokens:
        r"""TeX also takes x^\frac12 and x^\sqrt{2} whole."""
        start, arguments = self.at, {r"\frac": 2, r"\sqrt": 1}.get(self.peek(), 0)
        first = self.argument()
        for _ in range(arguments):
            self.argument()
        return self.tokens[start : self.at] if arguments else first
