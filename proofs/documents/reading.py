"""Turn a document's displays into steps, under its directives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from proofs.documents.defining import Definer
from proofs.documents.display_steps import read_display
from proofs.documents.prose import Hints
from proofs.documents.scope import Scope
from proofs.documents.sources import Directive, Display, Fault, Inline, Item
from proofs.documents.steps import Found, Omission, Step
from proofs.kernel.errors import InputError
from proofs.syntax.definitions import Unreadable
from proofs.syntax.latex.cleaning import clean
from proofs.syntax.latex.displays import take_apart
from proofs.syntax.latex.grammar import Context
from proofs.syntax.latex.names import VARIABLE_PI
from proofs.syntax.latex.statements import read_conditions, read_definiendum, read_side
from proofs.syntax.latex.tokens import Token, Tokens, outermost, quoted
from proofs.syntax.latex.vocabulary import DEFINES, EQUIVALENT, LAYOUT, SIGNS

_SWITCHES = ("define", "skip", "reset", "strict")
_BOUNDED_PI = re.compile(r"(?:^|,)\s*(?:[0-9.]+\s*<=?\s*pi\s*(?:$|,|<=?\s*[0-9])|pi\s*[<>]=?\s*[0-9])")
_MAX_INLINE_TOKENS = 300


def read_document(items: Iterable[Item]) -> Iterator[Found]:
    ordered = list(_explanations_first(items))
    document = _Document(any(isinstance(item, Directive) for item in ordered))
    for item in ordered:
        if isinstance(item, Inline):
            document.take_hints(item.tokens)
        elif isinstance(item, Omission):
            yield item
        elif isinstance(item, Fault):
            yield Step(item.place, "", "unread", reason=item.cause)
        elif isinstance(item, Display):
            yield from document.read(item)
        else:
            try:
                document.obey(item)
            except InputError as error:
                yield Step(item.place, item.text, "unread", reason=str(error))


def _explanations_first(items: Iterable[Item]) -> Iterator[Item]:
    """Put the mathematics of "where w = ..." before the display that it explains."""
    held: list[Item] = []
    for item in items:
        if not (isinstance(item, Inline) and item.explains_display):
            yield from held
            held = []
        if isinstance(item, Display):
            held = [item]
        else:
            yield item
    yield from held


class _Document:
    def __init__(self, has_directives: bool) -> None:
        self.has_directives = has_directives
        self.switches: set[str] = set()
        self.reset()

    def reset(self) -> None:
        self.scope, self.hints = Scope(), Hints(self.has_directives)
        self.scope.symbols.in_document = True
        self.last_side: list[Token] = []

    def obey(self, directive: Directive) -> None:
        word, rest = [*directive.text.split(maxsplit=1), "", ""][:2]
        word = word.lower()
        if self.scope.symbols.knows(VARIABLE_PI) or (word == "assume" and _BOUNDED_PI.search(rest)):
            rest = re.sub(r"\bpi\b", VARIABLE_PI, rest)
        if word == "let":
            self.scope.let(rest)
        elif word == "assume":
            self.scope.assume(rest, directive.place)
        elif word == "sample":
            self.scope.sample(rest)
        elif word not in _SWITCHES:
            raise Unreadable(f"a directive starts with assume, let, sample, {', '.join(_SWITCHES[:-1])} or strict")
        elif word == "reset":
            self.reset()
        else:
            self.switches.add(word)

    def read(self, display: Display) -> Iterator[Found]:
        try:
            tokens = clean(display.tokens)
        except Unreadable as error:
            tokens, fault = [], str(error)
        else:
            if all(token in LAYOUT for token in tokens):  # it only held macros
                return
            fault = ""
        switches, self.switches = self.switches, set()
        last_side, self.last_side = self.last_side, []
        if "skip" in switches:
            self.take_hints(display.tokens)
            yield Omission(display.place, "skipped", "a `skip` directive")
        elif fault:
            yield Step(display.place, quoted(display.tokens), "unread", reason=fault)
        elif passages := take_apart(tokens):
            first = passages[0].chains[0]
            first.sides[0] = first.sides[0] or (last_side if first.signs else [])
            yield from read_display(passages, display.place, Definer(self.scope, "define" in switches), self.hints)
            self.last_side = passages[-1].chains[-1].sides[-1]
        else:
            yield Omission(display.place, "not checked", "it states no relation")

    def take_hints(self, tokens: Tokens) -> None:
        if not 3 <= len(tokens) <= _MAX_INLINE_TOKENS:
            return
        with suppress(InputError):
            tokens = [token for token in clean(tokens) if token not in LAYOUT]
            cuts, context = outermost(tokens, SIGNS), Context(self.scope.symbols)
            if not cuts:
                if "(" in tokens:  # reading it is how a name is seen to be a function
                    read_side(tokens, context)
            elif tokens[cuts[0]] not in ("=", DEFINES, EQUIVALENT):
                self.hints.note_conditions(read_conditions(tokens, context))
            elif left := read_definiendum(tokens[: cuts[0]], context.symbols):
                body = take_apart(tokens)[0].chains[0].sides[1:2]
                if body and left.name not in context.symbols.definitions:
                    context.symbols.seen_as_functions.update([left.name] * bool(left.parameters))
                    self.hints.note_definition(left, read_side(body[0], context))
