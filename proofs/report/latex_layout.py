"""Pieces of mathematics that know how wide they print, so that a long formula can be broken into rows.

Widths are in ems of Computer Modern and err on the wide side. No TeX is run.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

SCRIPT_SCALE = 0.8
_INDENT = 2.0
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
_WIDTHS = {
    token: width
    for width, tokens in {
        0.0: r"{ } ^ _ \mathit \mathrm \operatorname \text \hat \bar \tilde \left \right \! \Bigl \Bigr",
        0.3: r". ' \, \lvert \rvert",
        0.45: r"( ) , i j l r t \ell",
        0.5: "0 1 2 3 4 5 6 7 8 9 /",
        0.9: r"m w \Phi \Theta \Omega \cdot",
        1.1: r"M W \infty \quad \int",
        1.35: r"+ - = < > \le \ge \ne \times \to \in \uparrow",
        1.7: r"\log \exp \sin \cos \tan \lim \sum \prod",
        2.3: r"\sinh \cosh \tanh \qquad",
        3.2: r"\iff \implies \arcsin \arctan",
    }.items()
    for token in tokens.split()
}


class Piece(NamedTuple):
    """What cannot be broken. A row may start with it if it has a `lead`, which is then printed before it."""

    tex: str
    width: float
    lead: str | None = None


@dataclass(frozen=True)
class Box:
    pieces: tuple[Piece, ...]
    tall: bool = False

    @property
    def tex(self) -> str:
        return "".join(piece.tex for piece in self.pieces)

    @property
    def width(self) -> float:
        return sum(piece.width for piece in self.pieces)

    def __add__(self, other: Box | str) -> Box:
        return joined([self, other])

    def __radd__(self, other: str) -> Box:
        return joined([other, self])

    def fused(self) -> Box:
        return solid(self.tex, self.width, self.tall)

    def may_start_row(self, lead: str = "") -> Box:
        return Box((self.pieces[0]._replace(lead=lead), *self.pieces[1:]), self.tall)


def solid(tex: str, width: float | None = None, tall: bool = False) -> Box:
    if width is None:
        width = sum(_WIDTHS.get(token, 0.85 if token.isupper() else 0.62) for token in _TOKEN.findall(tex))
    return Box((Piece(tex, width),), tall)


def joined(parts: Iterable[Box | str]) -> Box:
    boxes = [solid(part) if isinstance(part, str) else part for part in parts]
    return Box(tuple(piece for box in boxes for piece in box.pieces), any(box.tall for box in boxes))


def rows(box: Box, width: float) -> list[str]:
    """Fill rows of at most `width`, indenting all but the first."""
    words: list[Piece] = []
    for piece in box.pieces:
        if words and piece.lead is None:
            words[-1] = Piece(words[-1].tex + piece.tex, words[-1].width + piece.width, words[-1].lead)
        else:
            words.append(piece)
    filled, used = [words[0].tex], words[0].width
    for word in words[1:]:
        if used + word.width > width:
            filled.append(rf"\qquad {word.lead}")
            used = _INDENT + solid(word.lead or "").width
        filled[-1] += word.tex
        used += word.width
    return filled


def aligned(first: Box, rest: Sequence[Box], width: float) -> list[str]:
    """The rows of an `align`: a first side, then parts that each open a row, beside the first if it is short."""
    if rest and first.width <= width / 5:
        margin = first.tex
        filled = [row for part in rest for row in rows(part, width - first.width)]
    else:
        margin = ""
        filled = [*rows(first, width), *(row for part in rest for row in rows(r"\quad" + part, width))]
    return [f"{margin} &{filled[0]}".lstrip(), *(f"&{row}" for row in filled[1:])]
