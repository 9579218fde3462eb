"""The parts of a display as terms and relations: sides, chains, conditions, and the left side of a definition."""

from __future__ import annotations

from proofs.kernel.claims import Relation, relation
from proofs.kernel.terms import Term, is_infinite
from proofs.syntax.definitions import Definiendum, Unreadable
from proofs.syntax.latex.applications import leading_arguments
from proofs.syntax.latex.displays import Chain
from proofs.syntax.latex.grammar import Context, Reader
from proofs.syntax.latex.names import lone_name, read_name, starts_name
from proofs.syntax.latex.symbols import Symbols
from proofs.syntax.latex.tokens import VISIBLE_OPENERS, Cursor, Tokens, outermost, quoted, split
from proofs.syntax.latex.vocabulary import EQUIVALENT, MARKED_EQUALS, MOMENTS, RELATIONS, SIGNS, word_in

OPERATOR_OF = RELATIONS | {EQUIVALENT: "=", MARKED_EQUALS: "="}


def read_side(tokens: Tokens, context: Context) -> Term:
    if not tokens:
        raise Unreadable("a relation has nothing on one side")
    return Reader(tokens, context).read_end(tokens)


def read_relation(chain: Chain, context: Context) -> Relation:
    if not chain.signs:
        raise Unreadable(f"{quoted(chain.sides[0]) or 'nothing'} stands where a statement is expected")
    if unchecked := [sign for sign in chain.signs if sign not in OPERATOR_OF]:
        raise Unreadable(f"a statement with {unchecked[0]} cannot be checked")
    terms = tuple(read_side(side, context) for side in chain.sides)
    return Relation(terms, tuple(OPERATOR_OF[sign] for sign in chain.signs))


def read_conditions(tokens: Tokens, context: Context) -> list[Relation]:
    r"""`0 < p < 1`, `a, b > 0` or `x \in (0, 1]`."""
    cuts = outermost(tokens, SIGNS)
    sides, signs = split(tokens, cuts), [tokens[at] for at in cuts]
    if not signs or any(outermost(side, ",") for side in sides[1:]):
        raise Unreadable(f"the condition {quoted(tokens)} is not read")
    subjects = split(sides[0], outermost(sides[0], ","))
    if signs == [r"\in"]:
        return [chain for subject in subjects for chain in _within(read_side(subject, context), sides[1], context)]
    chains = [read_relation(Chain([list(first), *map(list, sides[1:])], signs), context) for first in subjects]
    return [bounded for chain in chains for bounded in _without_infinities(chain)]


def _within(subject: Term, interval: Tokens, context: Context) -> list[Relation]:
    if list(interval) == [r"\mathbb{R}"]:
        return []
    ends = split(interval[1:-1], outermost(interval[1:-1], ","))
    if len(ends) != 2 or interval[0] not in ("(", "[") or interval[-1] not in (")", "]"):
        raise Unreadable(f"the set {quoted(interval)} is not read")
    lower, upper = (read_side(end, context) for end in ends)
    signs = "<" if interval[0] == "(" else "<=", "<" if interval[-1] == ")" else "<="
    return _without_infinities(Relation((lower, subject, upper), signs))


def _without_infinities(chain: Relation) -> list[Relation]:
    if not any(map(is_infinite, chain.terms)):
        return [chain]
    return [relation(*link) for link in chain.links if not any(map(is_infinite, link[::2]))]


def read_definiendum(tokens: Tokens, symbols: Symbols) -> Definiendum | None:
    r"""`w`, `\ell(\mu)`, `s^2` or `\ln L(\theta)`. None for any other left side, which can only be a label."""
    cursor = Cursor(tokens)
    through = "log" if cursor.take(r"\log") else ""
    try:
        name = read_name(cursor, symbols) if starts_name(cursor) else None
        inside = cursor.enclosed() if cursor.peek() in VISIBLE_OPENERS else None
    except Unreadable:
        return None
    if not name or name.primes or cursor.peek() or (name.power is not None and (through or list(name.power) != ["2"])):
        return None
    through = through if name.power is None else "square"
    script = word_in(name.head, r"\mathcal")
    text = f"cal{name.text}" if script and name.stem == script else name.text
    if inside is None:
        return Definiendum(text, (), through)
    names = [lone_name(part, symbols) for part in leading_arguments(inside)]
    plain = [found for found in names if found and list(found.power or "2") == ["2"]]
    parameters = tuple(found.text for found in plain)
    if len(set(parameters)) < len(names) or name.stem in MOMENTS:
        return None
    return Definiendum(text, parameters, through, tuple(found.text for found in plain if found.power))
