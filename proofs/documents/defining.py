"""The definitions that a display makes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from proofs.documents.interpreting import Interpreter
from proofs.documents.scope import Scope
from proofs.kernel.errors import InputError
from proofs.kernel.terms import Term
from proofs.syntax.definitions import Definiendum, Unreadable, variables
from proofs.syntax.latex.displays import Chain, Passage
from proofs.syntax.latex.statements import read_definiendum
from proofs.syntax.latex.tokens import Tokens, outermost, spelled
from proofs.syntax.latex.vocabulary import DEFINES, DEFINES_RIGHT, EQUIVALENT

_STATISTIC = re.compile("[A-Z](_.*)?|.*_(hat|bar|tilde).*")


class Definer:
    """`is_marked` is whether a `define` directive came before the display."""

    def __init__(self, scope: Scope, is_marked: bool) -> None:
        self.scope, self.is_marked = scope, is_marked
        self.defined: set[tuple[str, str]] = set()

    def defining_signs(self, chain: Chain) -> list[int]:
        left, signs = chain.sides[0], list(map(str, chain.signs))
        if signs[0] == EQUIVALENT and (self.is_marked or self.undefined(left)):
            return [0]
        explicit = [at for at, sign in enumerate(signs) if sign in (DEFINES, DEFINES_RIGHT)]
        if explicit or not (self.is_marked and "=" in signs) or self.is_known_derivative(left):
            return explicit
        return [signs.index("=")]

    def is_known_derivative(self, tokens: Tokens) -> bool:
        """The score under the log-likelihood that a display defines is a step, not one more definition."""
        interpreter = Interpreter(self.scope)
        try:
            written = interpreter.read(tokens)
            return "diff" in interpreter.write_out(written).ops and not read_definiendum(tokens, self.scope.symbols)
        except InputError:
            return False

    def undefined(self, tokens: Tokens) -> Definiendum | None:
        """The left side, if it has the form of something to define and has no meaning yet."""
        symbols = self.scope.symbols
        left = read_definiendum(tokens, symbols)
        if not left or left.name in symbols.definitions or symbols.label_at(tokens, 0)[1] == len(tokens):
            return None
        with suppress(Unreadable):
            if left.parameters and Interpreter(self.scope).read(tokens):  # phi(w) is built in
                return None
        return left

    def define(self, chain: Chain, at: int) -> Term | None:
        """Make the definition at this sign. A fault that no step of the chain will show is raised."""
        is_backwards = chain.signs[at] == DEFINES_RIGHT
        tokens, equals = chain.sides[at + is_backwards], [chain.sides[at + 1 - is_backwards]]
        for sign, side in zip(chain.signs[at + 1 :], chain.sides[at + 2 :], strict=True):
            if sign != "=" or is_backwards:
                break
            equals.append(side)
        if not tokens:
            raise Unreadable("there is nothing to define")
        body, doubt = self.first_readable(equals)
        left = self.definiendum(tokens, body)
        is_piecewise = (left.name, left.through) in self.defined
        if is_piecewise or not {"pi", "e"}.isdisjoint(left.parameters):
            self.scope.define(left, None)
            raise Unreadable("a definition by cases is not read" if is_piecewise else "`assume` its argument's range")
        self.defined.add((left.name, left.through))
        self.scope.define(left, body, doubt)
        if doubt and not body and len(equals) == 1:
            raise doubt
        return body

    def first_readable(self, sides: Sequence[Tokens]) -> tuple[Term | None, InputError | None]:
        """The first side with no doubt about it; or else the first that can be read at all, and the doubt or fault."""
        faults: list[tuple[Term | None, InputError]] = []
        for side in sides:
            interpreter = Interpreter(self.scope)
            try:
                interpreter.write_out(body := interpreter.read(side))
            except InputError as error:
                faults.append((None, error))
                continue
            if not interpreter.doubts:
                return body, None
            faults.append((body, interpreter.doubts[0]))
        return min(faults, key=lambda fault: fault[0] is None)

    def definiendum(self, tokens: Tokens, body: Term | None) -> Definiendum:
        left = read_definiendum(tokens, self.scope.symbols)
        if left and body and any(map(_STATISTIC.fullmatch, left.parameters)):
            # MSE(T) with no T on the right is about that one T.
            left = None if variables([self.scope.notation.expand(body)]).isdisjoint(left.parameters) else left
        if left is None:
            left = Definiendum(spelled(tokens))
            self.note_implicit(tokens, body)
            self.scope.symbols.add_label(tokens, left.name)
        return left

    def note_implicit(self, label: Tokens, body: Term | None) -> None:
        """To define 1/tau or logit(p) fixes tau or p, which a label alone does not do."""
        with suppress(InputError):
            written = Interpreter(self.scope).read(label)
            if written.ops.isdisjoint(("call", "diff")):
                for name in written.free - (body.free if body else set()):
                    self.scope.unreliable[name] = f"{name} is defined only through {spelled(label)}; `let` would do"

    def take_provisos(self, passage: Passage) -> None:
        """After "where", an equation defines and anything else is a condition."""
        for tokens in passage.provisos:
            cuts = outermost(tokens, ("=", DEFINES))
            left = read_definiendum(tokens[: cuts[0]], self.scope.symbols) if len(cuts) == 1 else None
            body, doubt = self.first_readable([tokens[cuts[0] + 1 :]]) if left else (None, None)
            if left and body and variables([body]) and left.name not in body.free:
                with suppress(InputError):  # the steps that use the name will say so
                    self.scope.define(left, body, doubt)
            else:
                passage.conditions.append(tokens)
