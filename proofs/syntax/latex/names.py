r"""A letter with its accent and subscript as one name: `\hat\beta_1` is `beta_hat_1`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NoReturn

from proofs.syntax.definitions import Unreadable
from proofs.syntax.latex.symbols import Symbols
from proofs.syntax.latex.tokens import Cursor, Tokens, quoted
from proofs.syntax.latex.vocabulary import ACCENTS, is_digit, letter, word_in

_SUBSCRIPT_WORDS = {r"\max": "max", r"\min": "min", r"\infty": "inf", ",": ""}
_DIFFERENTIAL = re.compile(r"d(?:[stuvwxyz]|\\[a-z]+)")
_MAX_WORD = 30
_SCALES = ("sigma", "tau", "s")
# What \pi is called once an assumption has shown that it is not the constant.
VARIABLE_PI = "varpi"


@dataclass
class Name:
    """`head` is the letter's token. `power` is what remains of the superscript after its stars and primes."""

    head: str
    stem: str
    subscript: Tokens = ()
    primes: int = 0
    power: Tokens | None = None

    @property
    def text(self) -> str:
        lowered = "".join(_SUBSCRIPT_WORDS.get(token, letter(token) or token) for token in self.subscript)
        return f"{self.stem}_{lowered}" if lowered else self.stem


def starts_name(cursor: Cursor, ahead: int = 0) -> bool:
    while cursor.peek(ahead) == "{" and cursor.peek(ahead + 1) in ACCENTS:
        ahead += 1
    return cursor.peek(ahead) in ACCENTS or bool(letter(cursor.peek(ahead)))


def read_name(cursor: Cursor, symbols: Symbols) -> Name:
    start = cursor.at
    name = _head(cursor, symbols)
    while cursor.peek() in ("_", "^", "'"):
        mark = cursor.next()
        if mark == "'":
            name.primes += 1
        elif mark == "_" and not name.subscript:
            name.subscript = _subscript(cursor.argument())
            if not name.subscript:
                _refuse("the subscript of {} is not a plain one", cursor, start)
        elif mark == "^" and name.power is None:
            _raise_to(name, Cursor(cursor.script()))
        else:
            _refuse("{} has two subscripts or two powers", cursor, start)
    if name.text == "pi" and symbols.knows(VARIABLE_PI):
        name.stem = VARIABLE_PI
    return name


def lone_name(tokens: Tokens, symbols: Symbols) -> Name | None:
    """The name that these tokens are, if they are just one, with or without a power."""
    cursor = Cursor(tokens)
    try:
        name = read_name(cursor, symbols) if starts_name(cursor) else None
    except Unreadable:
        return None
    return None if cursor.peek() or not name or name.primes else name


def plain_name(tokens: Tokens, symbols: Symbols) -> str:
    """As `lone_name`, but with no power, and as text."""
    name = lone_name(tokens, symbols)
    return name.text if name and name.power is None else ""


def _refuse(cause: str, cursor: Cursor, start: int) -> NoReturn:
    raise Unreadable(cause.format(quoted(cursor.tokens[start : cursor.at])))


def _head(cursor: Cursor, symbols: Symbols) -> Name:
    start = cursor.at
    if cursor.peek() == "{":
        return lone_name(cursor.enclosed(), symbols) or _refuse("{} is not a name", cursor, start)
    token = cursor.next()
    if token in ACCENTS:
        inner = cursor.argument()
        name = lone_name(inner, symbols) if len(inner) <= _MAX_WORD else None
        # A bar over x^2 or x_i is a mean of some kind, not x_bar squared.
        # Nor is an estimate of theta^2 the square of an estimate, though authors write a variance both ways.
        if not name or (name.power is not None and (token == r"\bar" or name.stem not in _SCALES)):
            return _refuse("{} is not one accented letter, and is not defined", cursor, start)
        name.stem += f"_{ACCENTS[token]}"
        name.head = token
        return name
    if script := word_in(token, r"\mathcal"):
        return Name(token, f"cal{script}" if symbols.knows(f"cal{script}") else script)
    if word_in(token, r"\mathbb"):
        _refuse("{} is a set or an operator that is not known", cursor, start)
    is_in_word = len(cursor.peek(-2)) == 1 and letter(cursor.peek(-2)) and not token.spaced
    if len(token) == 1 and not (is_in_word and cursor.peek(-3) not in ("^", "_")):
        return Name(token, _word(str(token), cursor, symbols))
    return Name(token, letter(token))


def _word(first: str, cursor: Cursor, symbols: Symbols) -> str:
    """Letters side by side are a product, unless they are a known name or look like a word."""
    run = first
    while len(run) < _MAX_WORD and len(cursor.peek(len(run) - 1)) == 1 and not cursor.is_spaced(len(run) - 1):
        if not letter(cursor.peek(len(run) - 1)):
            break
        run += cursor.peek(len(run) - 1)
    if len(run) > 1 and symbols.knows(run):
        cursor.at += len(run) - 1
        return run
    factors = _DIFFERENTIAL.sub("", run).replace("e", "") if run[-1] in "estuvwxyz" else run
    is_acronym = (len(run) > 2 and run.isupper()) or re.search(r"([A-Z])\1", run)
    if is_acronym or (len(run) > 3 and list(factors.lower()) != sorted(factors.lower())):
        raise Unreadable(f"{run} may be one name or a product; if it is a product, put spaces in it", run)
    return first


def _subscript(tokens: Tokens) -> Tokens:
    kept = [token for token in tokens if token not in ("{", "}", "_")]
    if "," in kept and any(is_digit(a) and is_digit(b) for a, b in pairwise(kept)):  # x_{1,12} is not x_{11,2}
        return ()
    return kept if all(letter(token) or is_digit(token) or token in _SUBSCRIPT_WORDS for token in kept) else ()


def _raise_to(name: Name, script: Cursor) -> None:
    while mark := script.take("*", r"\prime", "'"):
        name.stem += "_star" * (mark == "*")
        name.primes += mark != "*"
    if script.peek() or not script.at:
        name.power = script.rest()


def is_differential(cursor: Cursor) -> bool:
    return cursor.peek() in ("d", r"\mathrm{d}") and starts_name(cursor, 1)


def looks_like_differential(cursor: Cursor) -> bool:
    """`dx` does; `a d - b c` and `d \\lambda` do not."""
    is_close = not cursor.is_spaced(1) and bool(_DIFFERENTIAL.fullmatch("d" + cursor.peek(1)))
    return is_differential(cursor) and (cursor.peek() != "d" or is_close or cursor.peek(1) in set("xyzut"))
