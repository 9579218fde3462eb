"""Take a display apart into chains, the arrows between them, their conditions, and remarks that are dropped."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import takewhile

from proofs.syntax.latex.tokens import OPENERS, Token, Tokens, nesting, outermost, quoted, split
from proofs.syntax.latex.vocabulary import (
    ARROWS,
    COLUMN,
    EVALUATED,
    GAP,
    LAYOUT,
    RELATIONS,
    ROW,
    SIGNS,
    WIDE_GAP,
    letter,
    prose,
    word_in,
)

_OPERATORS = frozenset({"+", "-", "*", "/", r"\cdot", r"\pm", r"\over"})
_SUFFIXES = frozenset({"^", "_", "!", "'", EVALUATED})
_CONNECTIVES = {
    "and": r"and|while|whereas|but|and also|as well as",
    "for": r"(valid |holds )?(for|if|when|whenever|provided|assuming|at)( that| all| any| every| each)?( real)?",
    "where": r"where|with",
    "or": r"or",
    r"\iff": r"iff|if and only if|(or )?equivalently|is equivalent to",
    r"\implies": r"implies( that)?",
    "posed": r"(solve|solving|set|setting|suppose|assume|let|require|we (want|need|require|solve|set)|case|find)\b.*"
    r"|(reject|accept|choose)\b.*|such that",
    "remark": r"(?![(\[] ?(for|if|when|whenever|provided|assuming|under|given|only|valid|at)\b)"
    r"(\(|\[|by\b|since\b|because\b|using\b|from\b|see\b|with equality).*",
    "qualifier": r"[(\[].*|(unless|except|otherwise|as|for|if|when|under|given|subject|almost|a\.s|in (prob|dist)"
    r"|up to)\b.*",
}
_COMMANDS = {r"\forall": "for", r"\therefore": "so", r"\because": "remark", r"\eqno": "remark"}
_TAG = re.compile(r"([0-9.*]|\\dagger)+|([A-Z]\.?)?[0-9][0-9.]*[a-h']?|[a-h]|i{1,3}|iv|vi{0,3}")
_RESTRICTS = re.compile(r"\b(large(?! numbers)|small|binary|eventually|roots|solutions?|(with|high) probability)\b")
_LONGEST_LIST = 8
_LONGEST_LEFT_SIDE = 200
# A token, or a bracket with all that is in it.
Atom = list[Token]


@dataclass
class Chain:
    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)

    @property
    def tokens(self) -> list[Token]:
        further = ([sign, *side] for sign, side in zip(self.signs, self.sides[1:], strict=True))
        return [token for part in (self.sides[0], *further) for token in part]

    @property
    def is_open(self) -> bool:
        """Whether more must follow."""
        return not self.sides[-1] or self.sides[-1][-1] in _OPERATORS


@dataclass
class Passage:
    """A chain, or several joined by arrows. `doubt` says why it may not be claimed as it stands."""

    chains: list[Chain] = field(default_factory=lambda: [Chain()])
    arrows: list[Token] = field(default_factory=list)
    conditions: list[Tokens] = field(default_factory=list)
    # What follows "where": definitions or conditions.
    provisos: list[Tokens] = field(default_factory=list)
    doubt: str = ""


@dataclass
class _Piece:
    """A stretch of one row. `lead` says what came before it: a row's start, a comma, or a connective."""

    lead: str
    atoms: list[Atom] = field(default_factory=list)
    # The layout that came before its first atom.
    indent: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> list[Token]:
        return [token for atom in self.atoms for token in atom if token not in LAYOUT]

    @property
    def first(self) -> str:
        return self.atoms[0][0]

    @property
    def signs(self) -> list[Token]:
        return [atom[0] for atom in self.atoms if atom[0] in SIGNS or atom[0] in ARROWS]

    @property
    def is_complete(self) -> bool:
        return bool(self.atoms) and not _joins(self.atoms[-1][-1]) and self.atoms[-1][-1] not in ("^", "_")


def take_apart(tokens: Tokens) -> list[Passage]:
    builder = _Builder()
    for row in _rows(tokens):
        builder.add_row(_pieces(row))
    return builder.finished()


def _joins(token: str) -> bool:
    return token in SIGNS or token in ARROWS or token in _OPERATORS


def _rows(tokens: Tokens) -> list[list[Atom]]:
    rows: list[list[Atom]] = [[]]
    opened: list[Token] = []
    for at, token in enumerate(tokens):
        # A bracket that was left open must not swallow the rest of the chain.
        if token == ROW and opened and set(opened) <= OPENERS.keys() - {"{"}:
            following = next((other for other in tokens[at + 1 : at + 4] if other not in LAYOUT), "")
            opened = [] if following in SIGNS else opened
        if opened:
            rows[-1][-1].append(token)
        elif token == ROW:
            rows.append([])
        else:
            rows[-1].append([token])
        if nesting(token) > 0:
            opened.append(token)
        elif nesting(token) < 0 and opened:
            opened.pop()
    return rows


def _connective(token: str) -> str:
    if not prose(token):
        return _COMMANDS.get(token, "")
    words = prose(token).strip(",.;: ")
    kind = next((kind for kind, pattern in _CONNECTIVES.items() if re.fullmatch(pattern, words)), "so")
    return "qualifier" if kind in ("so", "remark") and _RESTRICTS.search(words) else kind


def _pieces(row: list[Atom]) -> list[_Piece]:
    pieces, gaps = [_Piece("row")], list[str]()
    for at, atom in enumerate(row):
        token, piece = atom[0], pieces[-1]
        if token in LAYOUT:
            gaps.append(token)
            continue
        following = row[at + 1][0] if at + 1 < len(row) else ROW
        kind = _connective(token)
        if not piece.atoms and _is_leading_tag(row, at):
            continue
        if kind in ARROWS:
            atom, token, kind = [token.respelled(kind)], token.respelled(kind), ""
        is_name = kind == "so" and not piece.is_complete and (piece.atoms or _is_before_sign(row, at))
        if piece.lead in ("remark", "qualifier"):
            if gaps and (token in ARROWS or (token in SIGNS and not piece.atoms)):
                pieces.append(_Piece("row", [atom]))
            else:
                piece.atoms.append(atom)
                piece.lead = "qualifier" if _RESTRICTS.search(prose(token)) else piece.lead
        elif kind and not is_name:
            is_heading = not piece.atoms and kind == "remark" and piece.lead in ("row", "comma") and following in LAYOUT
            pieces.append(_Piece("and" if is_heading else kind))
        elif token in ",;" or (token == "." and (following in LAYOUT or prose(following))):
            pieces.append(_Piece("comma"))
        elif token == ":" and piece.lead == "for":
            pieces.append(_Piece("and"))
        elif parted := _after_gap(piece, gaps, row, at):
            pieces += parted
        else:
            piece.indent = piece.indent if piece.atoms else gaps
            piece.atoms.append(atom)
        gaps = []
    return pieces


def _is_leading_tag(row: list[Atom], at: int) -> bool:
    """The (2) or (a) that numbers a statement from its left."""
    if row[at][0] != "(" or not _TAG.fullmatch("".join(row[at][1:-1])):
        return False
    heads = [atom[0] for atom in row[at + 1 : at + _LONGEST_LEFT_SIDE]]
    gaps = list(takewhile(LAYOUT.__contains__, heads))
    rest = heads[len(gaps) :]
    return bool(gaps) and not SIGNS.isdisjoint(rest) and (rest[0] == "-" or not _joins(rest[0]))


def _is_before_sign(row: list[Atom], at: int) -> bool:
    following = next((atom[0] for atom in row[at + 1 : at + 4] if atom[0] != COLUMN), "")
    return following in SIGNS or following in _SUFFIXES or following in ("(", "[")


def _after_gap(piece: _Piece, gaps: list[str], row: list[Atom], at: int) -> list[_Piece]:
    """The pieces that start with this atom, if a gap or a comma sets it apart from what came before."""
    atom = row[at]
    is_apart = (gaps and piece.is_complete) or (piece.lead == "comma" and not piece.atoms)
    if not is_apart:
        return []
    is_wide = not piece.atoms or gaps != [GAP]
    following = row[at + 1][0] if at + 1 < len(row) else ROW
    is_last = following in (ROW, ",", ".", COLUMN, WIDE_GAP)
    inside = atom[1:-1] if atom[0] in ("(", "[") and is_last else []
    if inside and prose(inside[0]) and _connective(inside[0]) != "for":
        return [_Piece("remark")]
    if outermost(inside, SIGNS):
        first, *rest = _pieces(_rows(inside)[0])
        return [_Piece("for", first.atoms), *rest]
    if is_wide and _TAG.fullmatch("".join(inside)):
        return [_Piece("remark")]
    if is_wide and is_last and len(word_in(atom[0], r"\mathrm")) > 1 and piece.atoms:
        return [_Piece("so")]
    if is_wide and (atom[0] == "-" or not (_joins(atom[0]) or atom[0] in _SUFFIXES)):
        heads = (other[0] for other in row[at : at + _LONGEST_LEFT_SIDE])
        if next((head for head in heads if head in SIGNS or head in ",;" or prose(head)), "") in SIGNS and piece.signs:
            return [_Piece("so" if atom[0] == "-" and COLUMN not in gaps else "comma", [atom])]
    return []


def _is_range(piece: _Piece) -> bool:
    r"""Whether this is as simple as `x > 0`, `0 < p < 1` or `x \in A`, and so a condition and no claim."""
    tokens = piece.tokens
    sides = split(tokens, outermost(tokens, SIGNS))
    if r"\in" in piece.signs:
        return True
    is_simple = all(len(side) <= 6 and not {"(", "+"} & set(side) for side in sides)
    bare = [[token for token in side if token != "|"] for side in sides]
    names = [side[0] for side in bare if side and letter(side[0]) and side[1:2] in ([], ["_"])]
    is_bound = any(tokens.count(name) == 1 or "_" in tokens for name in names)
    return is_simple and is_bound and set(piece.signs) <= RELATIONS.keys() - {"="}


def _is_further_condition(lead: str, piece: _Piece, following: _Piece | None = None) -> bool:
    if piece.lead not in ("comma", "and") or any(sign in ARROWS for sign in piece.signs):
        return False
    if "=" in piece.signs:
        return lead == "where" or piece.atoms[1:2] == [["="]]
    has_its_own = following is not None and following.lead == "for"
    return not piece.signs or _is_range(piece) or (lead != "comma" and not has_its_own)


class _Builder:
    def __init__(self) -> None:
        self.passages: list[Passage] = []
        # How many passages came before the last run of conditions, and how many such runs there were.
        self.conditioned = self.runs = 0
        self.waiting: list[Tokens] = []
        self.is_closed = False
        self.first_indent: list[str] = []

    def add_row(self, pieces: list[_Piece]) -> None:
        before, at = len(self.passages), 0
        while at < len(pieces):
            piece = pieces[at]
            if count := self.conditions_at(pieces, at):
                self.add_conditions(pieces[at : at + count])
            elif piece.lead == "qualifier" and self.passages:
                self.passages[-1].doubt = "the words after it qualify it"
            elif piece.lead == "remark" and piece.signs and self.passages:
                self.passages[-1].doubt = "it may rest on the relation in the remark after it; `assume` that relation"
            elif piece.atoms and piece.lead not in ("remark", "qualifier"):
                self.add_piece(piece)
            if piece.lead not in ("row", "remark") and not piece.atoms:
                self.is_closed = True
            at += count or 1
        continues = bool(pieces[0].atoms) and _joins(pieces[0].first)
        on_row = self.passages[max(0, before - continues) :]
        if any(piece.lead == "posed" and piece.atoms for piece in pieces):
            for passage in on_row:
                passage.doubt = "the words on its row pose it, and do not claim it"
        if any(passage.arrows for passage in on_row) and not all(passage.arrows for passage in on_row):
            for passage in on_row:
                passage.doubt = "an arrow with several statements on one side is not read"

    def conditions_at(self, pieces: list[_Piece], at: int) -> int:
        """How many pieces, from this one on, are conditions."""
        if pieces[at].lead not in ("for", "where") and not self.starts_ranges(pieces[at : at + _LONGEST_LIST]):
            return 0
        end = at + 1
        while end < len(pieces) and _is_further_condition(pieces[at].lead, *pieces[end : end + 2]):
            end += 1
        return end - at

    def starts_ranges(self, pieces: list[_Piece]) -> bool:
        r"""Whether a comma after a claim leads to `x > 0`, `a, b > 0` or `i = 1, \dots, n`."""
        first, stated = pieces[0], next((piece for piece in pieces if piece.signs), None)
        if not (
            stated and first.lead == "comma" and first.atoms and self.passages and self.passages[-1].chains[-1].signs
        ):
            return False
        if first.signs == ["="]:
            listed = takewhile(lambda piece: not piece.signs, pieces[1:])
            return any(piece.tokens[:1] == [r"\dots"] for piece in listed)
        return _is_range(stated) and (first is stated or len(first.atoms) <= 3)

    def add_conditions(self, pieces: list[_Piece]) -> None:
        groups: list[Tokens] = []
        listed: list[Token] = []
        for piece in (piece for piece in pieces if piece.atoms):
            listed += [*([piece.atoms[0][0].respelled(",")] if listed else []), *piece.tokens]
            if piece.signs:
                groups, listed = [*groups, listed], []
        if listed and groups:  # the values of k = 0, 1, ...
            groups[-1] = [*groups[-1], listed[0].respelled(","), *listed]
        if pieces[0].lead == "where":
            for passage in self.passages:
                passage.provisos += groups
        elif not self.passages:
            self.waiting += groups
        else:
            for passage in self.passages[min(self.conditioned, len(self.passages) - 1) :]:
                passage.conditions += groups
            self.runs += self.conditioned < len(self.passages)
            self.conditioned = len(self.passages)
        self.is_closed = True

    def add_piece(self, piece: _Piece) -> None:
        if not self.passages:
            self.first_indent = piece.indent
        if not self.passages or not self.continues(piece):
            self.passages.append(Passage(conditions=list(self.waiting)))
            if piece.lead in ("so", "or") and len(self.passages) > 1:
                self.passages[-2].doubt = self.passages[-1].doubt = "it is no identity, and words join it to another"
        passage = self.passages[-1]
        if piece.lead == "comma" and passage.chains[-1].sides[-1] and not _joins(piece.first):
            passage.chains[-1].sides[-1].append(piece.atoms[0][0].respelled(","))
        for atom in piece.atoms:
            chain = passage.chains[-1]
            if atom[0] in ARROWS:
                passage.arrows.append(atom[0])
                passage.chains.append(Chain())
            elif atom[0] in SIGNS:
                if chain.sides[-1] or chain.signs[-1:] != [atom[0]]:  # some repeat the sign after a line break
                    chain.signs.append(atom[0])
                    chain.sides.append([])
            else:
                repeats = atom is piece.atoms[0] and atom[0] in ("+", "-", r"\cdot") and chain.sides[-1][-1:] == atom
                chain.sides[-1] += [] if repeats else [token for token in atom if token not in LAYOUT]
        self.is_closed = False

    def continues(self, piece: _Piece) -> bool:
        passage = self.passages[-1]
        chain = passage.chains[-1]
        if piece.lead in ("so", "or", "and", "posed") and not _joins(piece.first):
            return False
        if chain.is_open or (_joins(piece.first) and piece.first != "-"):
            return True
        if piece.lead == "comma":
            return not (piece.signs and chain.signs)
        if self.is_closed or piece.lead != "row":
            return False
        if not piece.signs:
            return True
        if piece.first != "-":
            return False
        is_indented = piece.indent.count(COLUMN) > self.first_indent.count(COLUMN) or WIDE_GAP in piece.indent
        if not is_indented and chain.signs and COLUMN in piece.indent:
            passage.doubt = f"the row {quoted(piece.tokens)} may continue the row before it, or not"
            return True
        return is_indented or not chain.signs

    def finished(self) -> list[Passage]:
        if self.runs == 1:
            for passage in self.passages[self.conditioned :]:
                passage.conditions += self.passages[self.conditioned - 1].conditions
        return self.passages
