"""LaTeX as MathML, which browsers typeset with no script and no download."""

from __future__ import annotations

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from proofs.syntax.latex.tokens import Token, nesting, numbered, tokenize
from proofs.syntax.latex.vocabulary import EVALUATED

MAX_LENGTH = 6000
# The author's text decides what the converter makes, so only these pass into the page.
_TAGS = frozenset(
    "math mrow mi mn mo ms mtext mspace msub msup msubsup munder mover munderover mfrac msqrt mroot mstyle mtable mtr "
    "mtd mpadded".split()
)
_ATTRIBUTES = frozenset("mathvariant stretchy fence form accent linethickness width minsize maxsize".split())
_TALL = frozenset(r"\frac \sum \prod \int \over \binom \choose".split())
_GROWING = {"(": "(", ")": ")", "[": "[", "]": "]", r"\{": r"\{", r"\}": r"\}", r"\lvert": "|", r"\rvert": "|"}
_SPELLINGS = {EVALUATED: r"\Big|", r"\coloneqq": ":=", r"\eqqcolon": "=:", r"\!": ""}
_SPELLINGS |= {f"\\{word}": rf"\operatorname{{{word}}}" for word in "erf erfc logit expit arcsinh arctanh".split()}


def typeset(latex: str, is_display: bool = True) -> Markup:
    """The formula, or its source as code if it cannot be typeset."""
    try:
        if len(latex) > MAX_LENGTH:
            raise ValueError("too long to typeset")
        root = convert_to_element(r"\displaystyle " * is_display + _with_growing_brackets(latex), display="block")
        return Markup(_serialised(root))
    except Exception:  # the converter has a dozen unrelated error classes
        return Markup("<code>{}</code>").format(latex)


def _with_growing_brackets(latex: str) -> str:
    tokens: list[Token] = list(tokenize(numbered(latex)))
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
    ends_in_letter = [bool(re.search(r"\\[a-zA-Z]+$", word)) for word in words]
    return "".join(
        " " * token.spaced + word + " " * pad for token, word, pad in zip(tokens, words, ends_in_letter, strict=True)
    )


def _serialised(element: Element) -> str:
    tag = element.tag if element.tag in _TAGS else "mrow"
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES)
    if element.get("displaystyle"):
        attributes += ' displaystyle="true"'
    text = unescape(element.text or "")
    if tag == "mi" and len(text) > 1:
        attributes += ' class="word"'
    elif tag == "mi" and text.isupper() and not text.isascii() and "mathvariant" not in attributes:
        attributes += ' mathvariant="normal"'  # as TeX sets Greek capitals
    inside = escape(text) + "".join(map(_serialised, element))
    return f"<{tag}{attributes}>{inside}</{tag}>"
