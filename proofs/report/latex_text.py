"""Names and prose as LaTeX. Whatever a user typed stays text: none of it becomes a command."""

import re
import unicodedata

from proofs.syntax.latex.vocabulary import GREEK

# Bare, these would be read as Euler's number, a differential and Euler's constant.
_RESERVED = frozenset({"e", "d", "gamma_E"})
_NAME = re.compile(r"(?P<letter>[A-Za-z]+)(?:_(?P<accent>hat|bar|tilde|star))?(?:_(?P<subscript>[A-Za-z0-9]+))?")
_SPECIAL = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after \\ or \item it would open an optional argument
    "]": "{]}",
    "`": r"\textasciigrave{}",
    '"': "''",
    "\u2013": "--",
    "\u2014": "---",
    "\u2018": "`",
    "\u2019": "'",
    "\u201c": "``",
    "\u201d": "''",
    "\u2212": "$-$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≠": r"$\ne$",
    "∞": r"$\infty$",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_LONG_WORD = 24
GENERATED_MARKS = ("% Written by statproof from here", "% Written by statproof up to here")


def escape(text: str) -> str:
    r"""Text that pdflatex prints as it stands, with no package. A very long word may break anywhere.

    >>> print(escape(r"100% of \x_1"))
    100\% of \textbackslash{}x\_1
    """
    words = re.split(r"\s+", unicodedata.normalize("NFC", text))
    return " ".join((r"\allowbreak{}" if len(word) > _LONG_WORD else "").join(map(_character, word)) for word in words)


def generated(fragment: str) -> str:
    """LaTeX that we wrote, between marks by which `check` passes over it in the user's document."""
    return "\n".join([GENERATED_MARKS[0], fragment.strip(), GENERATED_MARKS[1]])


def _character(character: str) -> str:
    if character in _SPECIAL or (character.isascii() and character.isprintable()):
        return _SPECIAL.get(character, character)
    decomposed = unicodedata.normalize("NFKD", character)
    base, mark = decomposed[0], decomposed[1:]
    if base.isascii() and base.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{base}}}"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(base, "")):
        letter = greek[2].lower().replace("lamda", "lambda")
        letter = letter.capitalize() if greek[1] == "CAPITAL" else letter
        if letter in GREEK:
            return f"$\\{letter}$"
    return rf"(U+{ord(character):04X})\allowbreak{{}}"


def name_to_latex(name: str) -> str:
    r"""A name in maths mode: letter, accent and subscript where it has that shape, else an italic word.

    >>> print(name_to_latex("beta_hat_1"), name_to_latex("rate"))
    \hat{\beta}_{1} \mathit{rate}
    """
    if name.endswith("'"):
        return name_to_latex(name[:-1]) + "'"
    parts = _NAME.fullmatch(name)
    if not parts or name in _RESERVED or not (len(parts["letter"]) == 1 or parts["letter"] in GREEK):
        return _word(name)
    letter, accent, subscript = parts.groups()
    tex = f"\\{letter}" if letter in GREEK else letter
    if accent and accent != "star":
        tex = f"\\{accent}{{{tex}}}"
    if subscript:
        is_word = subscript.isalpha() and len(subscript) > (1 if subscript.isupper() else 2)
        lowered = f"\\{subscript}" if subscript in GREEK else f"\\mathrm{{{subscript}}}" if is_word else subscript
        tex += f"_{{{lowered}}}"
    return tex + "^{*}" * (accent == "star")


def _word(name: str) -> str:
    if re.fullmatch(r"\w+", name, re.ASCII):
        return r"\mathit{" + name.replace("_", r"\_") + "}"
    return rf"\text{{{escape(name)}}}"
