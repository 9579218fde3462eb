"""LaTeX as MathML, which browsers typeset with no script and no download."""

from __future__ import annotations

from html import escape, unescape
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from proofs.syntax.latex.lexer import tokenize
from proofs.syntax.latex.tokens import Token, nesting, numbered, outermost, spelled
from proofs.syntax.latex.vocabulary import ARROWS, DEFINES, DEFINES_RIGHT, EVALUATED, RELATIONS

MAX_LENGTH = 6000
# The author's text decides what the converter makes, so only these pass into the page.
_TAGS = frozenset(
    "math mrow mi mn mo ms mtext mspace msub msup msubsup munder mover munderover mfrac msqrt mroot mstyle mtable mtr "
    "mtd mpadded".split()
)
_ATTRIBUTES = frozenset("mathvariant stretchy fence form accent linethickness width displaystyle".split())
_TALL = frozenset(r"\frac \sum \prod \int \over \binom \choose".split())
_GROWING = {"(": "(", ")": ")", "[": "[", "]": "]", r"\{": r"\{", r"\}": r"\}", r"\lvert": "|", r"\rvert": "|"}
_SPELLINGS = {EVALUATED: r"\Big|", DEFINES: ":=", DEFINES_RIGHT: "=:"}
_SPELLINGS |= {arrow: rf"\quad{arrow}\quad " for arrow in ARROWS}
_SPELLINGS |= {f"\\{word}": rf"\operatorname{{{word}}}" for word in "erf erfc logit expit arcsinh arctanh".split()}


def as_code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(text)


def typeset(latex: str, is_display: bool = True) -> Markup:
    """The formula, which may wrap before a relation; or its source, if it cannot be typeset."""
    if len(latex) > MAX_LENGTH:
        return as_code(latex)
    plain = [token for token in tokenize(numbered(latex)) if token != r"\!"]
    tokens, cuts = _with_growing_brackets(plain), outermost(plain, {*RELATIONS, *ARROWS})
    style = r"\displaystyle " * is_display
    try:
        pieces = (
            style + "{}" * bool(start) + spelled(tokens[start:stop]) for start, stop in pairwise([0, *cuts, None])
        )
        return Markup("<wbr>".join(_serialised(convert_to_element(piece, display="block")) for piece in pieces))
    except Exception:  # the converter has a dozen unrelated error classes
        return as_code(latex)


def _with_growing_brackets(tokens: list[Token]) -> list[Token]:
    words, opened, last_tall = [_SPELLINGS.get(token, token) for token in tokens], [], -1
    for at, token in enumerate(tokens):
        last_tall = at if token in _TALL else last_tall
        if nesting(token) > 0:
            opened.append(at)
        elif nesting(token) < 0 and opened:
            start = opened.pop()
            is_sized = start and tokens[start - 1] == r"\left"
            if start < last_tall and not is_sized and token in _GROWING and tokens[start] in _GROWING:
                words[start], words[at] = rf"\left{_GROWING[tokens[start]]}", rf"\right{_GROWING[token]}"
    return list(map(Token.respelled, tokens, words))


def _serialised(element: Element) -> str:
    text = unescape(element.text or "")
    tag = "mi" if text == "∞" else element.tag if element.tag in _TAGS else "mrow"
    attributes = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    if tag == "mi" and len(text) > 1:
        attributes["class"] = "word"
    elif tag == "mi" and text.isupper() and not text.isascii():
        attributes.setdefault("mathvariant", "normal")  # as TeX sets Greek capitals
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{escape(text)}{''.join(map(_serialised, element))}</{tag}>"
