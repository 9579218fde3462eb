r"""Take out of mathematics what only changes its looks, and spell each thing one way.

Afterwards a word is one token, such as `\mathrm{Var}`, and so is a stretch of prose, such as `\text{for all}`.
"""

from __future__ import annotations

import re
import unicodedata

from proofs.syntax.definitions import Unreadable
from proofs.syntax.latex.tokens import CLOSERS, OPENERS, Cursor, Token, Tokens, spelled, split
from proofs.syntax.latex.vocabulary import (
    ARROWS,
    COLUMN,
    DEFINES,
    DEFINES_RIGHT,
    DISPLAYS,
    EQUIVALENT,
    EVALUATED,
    FUNCTIONS,
    GAP,
    GREEK,
    MARKED_EQUALS,
    ROW,
    SIGNS,
    SPELLINGS,
    WIDE_GAP,
    is_digit,
)

MAX_TOKENS = 100_000
MAX_NESTING = 50
_IGNORED = frozenset(
    r"\, \: \! \> \/ \thinspace \medspace \negthinspace \displaystyle \textstyle \scriptstyle \scriptscriptstyle "
    r"\nonumber \notag \qedhere \qed \limits \nolimits \allowbreak \nobreak \displaybreak \mathstrut \strut \par "
    r"\mathopen \mathclose \small \footnotesize \scriptsize \normalsize \large \Large \it \hline \MoveEqLeft $ "
    r"\IEEEnonumber \IEEEyesnumber \IEEEyessubnumber \Box \square \blacksquare \checkmark".split()
)
_IGNORED_WITH_ARGUMENT = frozenset(
    r"\label \tag \vspace \phantom \vphantom \hphantom \color \eqref \ref \cref \cite \footnote \noalign".split()
)
_SHOWN_AS_IT_IS = frozenset(
    r"\boxed \mathop \mathrel \mathbin \mathord \smash \lefteqn \shoveleft \shoveright \mathclap \Aboxed".split()
)
_DERIVATIVES = {r"\dv": "d", r"\odv": "d", r"\pdv": r"\partial"}
_SIZE = re.compile(r"\\(?:left|right|middle|mleft|mright|[bB]igg?[lrm]?)")
_TEXT_FONTS = frozenset(r"\text \textrm \mbox \hbox \textnormal \textit \textup \textsf \textsc \textbf \emph".split())
_MATH_FONTS = dict.fromkeys(r"\mathrm \operatorname \mathsf \mathtt".split(), r"\mathrm")
_MATH_FONTS |= dict.fromkeys(r"\mathbf \boldsymbol \bm \pmb \vec \symbf".split(), r"\mathbf")
_MATH_FONTS |= {r"\mathit": r"\mathit", r"\mathcal": r"\mathcal", r"\mathscr": r"\mathcal"}
_MATH_FONTS |= dict.fromkeys(r"\mathbb \mathds \mathbbm \Bbb".split(), r"\mathbb")
_FONT_SWITCHES = {r"\rm": r"\mathrm", r"\sf": r"\mathrm", r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
_WORDS = {name[1:]: name for name in (*FUNCTIONS, r"\max", r"\min", r"\lim")}
_WORDS |= {name[1:]: same for name, same in SPELLINGS.items() if same in FUNCTIONS or same.startswith(r"\mathrm")}
_STYLED_OPERATORS = {"E": r"\mathrm{E}", "V": r"\mathrm{Var}", "P": r"\mathrm{P}"}
_PROSE_WORDS = frozenset(
    "and or for if when whenever where with so hence thus then therefore while whereas iff implies as at otherwise "
    "since because by provided unless but".split()
)
_LAYOUTS = re.compile(rf"\\(begin|end)\{{({'|'.join(DISPLAYS)}|aligned|alignedat|split|gathered|multlined|array)\*?\}}")
_PAIRS = {(":", "="): DEFINES, ("=", ":"): DEFINES_RIGHT, (r"\not", "="): r"\ne", ("<", "="): r"\le"}
_PAIRS |= {(">", "="): r"\ge", (r"\vcentcolon", "="): DEFINES}


def clean(tokens: Tokens) -> list[Token]:
    if len(tokens) > MAX_TOKENS:
        raise Unreadable(f"the display is longer than {MAX_TOKENS:,} symbols")
    cleaner = _Cleaner()
    cleaner.add([token for token in tokens if token[0] != "%"])
    return _with_words(_without_idle_braces(cleaner.kept))


class _Cleaner:
    def __init__(self) -> None:
        self.kept: list[Token] = []
        self.depth = 0
        # For each \left that is still open: its delimiter, and where it stands among the kept tokens.
        self.lefts: list[tuple[str, int]] = []
        # For each environment that is still open, whether it only arranges rows.
        self.layouts: list[bool] = []
        self.indents_rows = False

    def add(self, tokens: Tokens) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable(f"the display is nested more than {MAX_NESTING} deep")
        cursor = Cursor(tokens)
        while cursor.peek():
            self.step(_respelled(cursor.next()), cursor)
        self.depth -= 1

    def keep(self, token: Token, text: str | None = None) -> None:
        if self.kept and (self.kept[-1], token) in _PAIRS:
            text = _PAIRS[self.kept.pop(), token]
        self.kept.append(token if text is None else token.respelled(text))

    def step(self, token: Token, cursor: Cursor) -> None:
        if token[0] != "\\" and token not in "{|$":
            self.keep(token)
        elif token in _IGNORED:
            if cursor.peek():
                cursor.tokens[cursor.at].spaced = True
        elif token in _IGNORED_WITH_ARGUMENT or token == r"\hspace":
            cursor.take("*")
            cursor.argument()
            self.kept += [token.respelled(WIDE_GAP)] * (token == r"\hspace")
        elif token in (r"\textcolor", r"\colorbox", r"\underset"):
            cursor.argument()
            self.add(cursor.argument())
        elif token in _SHOWN_AS_IT_IS:
            self.add(cursor.argument())
        elif token in (r"\underbrace", r"\overbrace"):
            self.braced(token, cursor.argument())
            if cursor.take("_" if token == r"\underbrace" else "^"):
                cursor.take(*_TEXT_FONTS, *_MATH_FONTS)
                cursor.argument()
        elif token in _DERIVATIVES:
            self.add(_as_fraction(token, cursor))
        elif token in (r"\overset", r"\stackrel"):
            self.annotated(token, cursor.argument(), cursor.argument())
        elif token == "{" and cursor.peek() in _FONT_SWITCHES:
            cursor.at -= 1
            switch, *content = cursor.enclosed()
            self.styled(token, _FONT_SWITCHES[switch], content)
        elif token in _MATH_FONTS:
            cursor.take("*")
            self.styled(token, _MATH_FONTS[token], cursor.argument())
        elif token in _TEXT_FONTS:
            self.text(token, cursor.argument(), cursor)
        elif _SIZE.fullmatch(token):
            self.delimiter(token, _respelled(cursor.next()), cursor)
        elif token in ("|", r"\rvert"):
            self.keep(token, EVALUATED if _is_evaluation(cursor) else token)
        else:
            self.layout(token, cursor)

    def layout(self, token: Token, cursor: Cursor) -> None:
        if token in (r"\intertext", r"\shortintertext"):
            cursor.argument()
            self.keep(token, ROW)
        elif token == ROW:
            cursor.take("*")
            _skip_option(cursor, r"-?[0-9.]*(?:[a-z]{2}|\\[a-z]+)")
            self.kept += [token, *[token.respelled(WIDE_GAP)] * self.indents_rows]
        elif token in (r"\xrightarrow", r"\xRightarrow"):
            _skip_option(cursor, ".*")
            cursor.argument()
            self.keep(token, r"\to" if token == r"\xrightarrow" else r"\implies")
        elif found := _LAYOUTS.fullmatch(token):
            if found[1] == "begin":
                self.indents_rows = found[2].startswith("multline")
                _skip_option(cursor, "[tbc]")
                if found[2] in ("array", "alignat", "alignedat", "IEEEeqnarray"):
                    cursor.argument()
                # In brackets, an array is a matrix or a list of cases.
                self.layouts.append(found[2] != "array" or not (self.lefts or (self.kept and self.kept[-1] in OPENERS)))
            is_layout = not self.layouts or (self.layouts[-1] if found[1] == "begin" else self.layouts.pop())
            self.kept += [] if is_layout else [token]
        else:
            self.keep(token)

    def braced(self, like: Token, content: Tokens) -> None:
        self.keep(like, "{")
        self.add(content)
        self.keep(like, "}")

    def annotated(self, command: Token, note: Tokens, below: Tokens) -> None:
        word = "".join(token for token in note if len(token) == 1 or token[1:] in ("Delta", "triangle")).strip("{}")
        if list(below) == ["="] and word.lower().rstrip(".") in ("def", r"\delta", r"\triangle"):
            self.keep(command, EQUIVALENT)
        elif list(below) == ["="] and word in ("!", "set", "d", "D"):
            self.keep(command, MARKED_EQUALS)
        elif len(below) == 1 and _respelled(below[0]) in (*SIGNS, *ARROWS):
            self.add(below)
        else:
            self.keep(command)

    def styled(self, command: Token, font: str, content: Tokens) -> None:
        plain = [token for token in content if not _is_space(token)]
        word = "".join(plain)
        if font == r"\mathbf" or (font == r"\mathbb" and word in ("E", "V", "P", "1", "I")):
            self.keep(command, _STYLED_OPERATORS.get(word) or rf"\mathbf{{{spelled(plain)}}}")
        elif font == r"\mathrm" and re.fullmatch("d[stuvwxyz]", word):
            self.kept += [command.respelled(r"\mathrm{d}"), plain[1]]
        elif font == r"\mathrm" and word in _PROSE_WORDS:
            self.keep(command, rf"\text{{{word}}}")
        elif re.fullmatch(r"[A-Za-z](?:[A-Za-z0-9]|\\_)*", word):
            self.keep(command, (font == r"\mathrm" and _WORDS.get(word)) or f"{font}{{{word}}}")
        elif font == r"\mathcal":
            self.keep(command)
        else:
            self.add(content)

    def text(self, command: Token, content: Tokens, cursor: Cursor) -> None:
        is_padded = (content and content[0].spaced) or cursor.tokens[cursor.at - 1].spaced
        is_script = self.kept[-1:] == ["_"] or self.kept[-2:] == ["_", "{"]
        if re.fullmatch("[A-Za-z0-9]+", spelled(content)) and (is_script or not is_padded):
            font = r"\mathbf" if command == r"\textbf" and len(content) == 1 else r"\mathrm"
            self.styled(command, r"\mathit" if is_script else font, content)
            return
        cuts = [at for at, token in enumerate(content) if token in ("$", r"\(", r"\)")]
        for place, piece in enumerate(split(content, cuts)):
            words = spelled(token.respelled(" ") if _is_space(token) else token for token in piece).lower()
            if place % 2:
                self.add(piece)
            elif words:
                self.keep(command, words if words in ",.;" else rf"\text{{{' '.join(words.split())}}}")

    def delimiter(self, size: Token, bracket: Token, cursor: Cursor) -> None:
        opens, closes = size.endswith(("left", "l")), size.endswith(("right", "r"))
        left, start = self.lefts.pop() if size.endswith("right") and self.lefts else ("", 0)
        if size.endswith("left"):
            self.lefts.append((bracket, len(self.kept)))
        if bracket in ("|", r"\rvert") and not opens and left in ("", ".") and _is_evaluation(cursor):
            if left:
                self.kept.insert(start, size.respelled(r"\left."))
            self.keep(size, r"\right|" if left else EVALUATED)
        elif bracket == "|":
            if cursor.peek() == "|":  # the bars of \big||x| differ in size: it is no norm
                cursor.tokens[cursor.at].spaced = True
            self.keep(size, r"\lvert" if opens else r"\rvert" if closes else r"\mid" if size[-1] in "em" else "|")
        elif bracket in ("<", ">"):
            self.keep(size, r"\langle")
        elif bracket != ".":
            self.keep(size, bracket)


def _respelled(token: Token) -> Token:
    if token in SPELLINGS:
        return token.respelled(SPELLINGS[token])
    if len(token) == 1 and not token.isascii():
        described = unicodedata.name(unicodedata.normalize("NFKC", token)[0], "")
        name = described.rpartition(" ")[2].lower().replace("lamda", "lambda")
        name = name.capitalize() if "CAPITAL" in described else name
        if described.startswith("GREEK") and name in GREEK:
            return token.respelled(f"\\{name}")
    return token


def _as_fraction(command: Token, cursor: Cursor) -> list[Token]:
    r"""The physics package's \dv{x}, \dv[2]{f}{x} and \pdv{f}{x}{y}."""
    cursor.take("*")
    order = cursor.enclosed() if cursor.peek() == "[" else ()
    parts = [cursor.argument()]
    while cursor.peek() == "{" and len(parts) < 2 + (command == r"\pdv" and not order):
        parts.append(cursor.argument())
    fraction, mark, start, end, up, two = map(command.respelled, (r"\frac", _DERIVATIVES[command], *"{}^2"))
    body, *varying = parts if parts[1:] else [(), *parts]
    power = [up, start, *order, end] if order else []
    below = [token for name in varying for token in (mark, *name, *power)]
    return [fraction, start, mark, *([up, two] if varying[1:] else power), *body, end, start, *below, end]


def _is_space(token: Token) -> bool:
    return token in _IGNORED or SPELLINGS.get(token, token) in (GAP, WIDE_GAP)


def _skip_option(cursor: Cursor, pattern: str) -> None:
    ahead = cursor.tokens[cursor.at : cursor.at + 40]
    if cursor.peek() == "[" and "]" in ahead and re.fullmatch(pattern, "".join(ahead[1 : ahead.index("]")])):
        cursor.at += ahead.index("]") + 1


def _is_evaluation(cursor: Cursor) -> bool:
    """Whether a subscript follows, perhaps after a superscript."""
    start = cursor.at
    if cursor.take("^"):
        cursor.argument()
    found, cursor.at = cursor.peek() == "_", start
    return found


def _without_idle_braces(tokens: Tokens) -> list[Token]:
    """{x} is x, and the {} in `={}&` is nothing."""
    kept: list[Token] = []
    signs = {"+", "-", COLUMN, ROW, *SIGNS, *ARROWS}
    for at, token in enumerate(tokens):
        following = tokens[at + 1] if at + 1 < len(tokens) else ROW
        if token == "}" and kept[-1:] == ["{"] and (following in signs or len(kept) < 2 or kept[-2] in signs):
            kept.pop()
        elif token == "}" and kept[-2:-1] == ["{"] and _needs_no_braces(kept[-1], kept[-3:-2], following):
            kept[-2:] = [Token(kept[-1], kept[-1].place, True)]
            if at + 1 < len(tokens):
                tokens[at + 1].spaced |= tokens[at + 1].isalpha()
        else:
            kept.append(token)
    return kept


def _needs_no_braces(token: Token, before: Tokens, following: str) -> bool:
    if is_digit(token):
        return bool(before) and before[0] in ("^", "_") and not is_digit(following) and following != "."
    return token not in OPENERS and token not in CLOSERS and token != ","


def _with_words(tokens: Tokens) -> list[Token]:
    """Letters typed side by side that spell `log` or `Var` are that word."""
    runs: list[list[Token]] = []
    for at, token in enumerate(tokens):
        is_letter = len(token) == 1 and token.isalpha()
        joins = at and not token.spaced and len(tokens[at - 1]) == 1 and tokens[at - 1].isalpha()
        if is_letter and joins and (at < 2 or tokens[at - 2] not in ("^", "_")):
            runs[-1].append(token)
        else:
            runs.append([token])
    words = ([run[0].respelled(_WORDS["".join(run)])] if "".join(run) in _WORDS else run for run in runs)
    return [token for word in words for token in word]
