"""The author's macros, learnt and expanded as the tokens go by. Nothing is run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from proofs.syntax.definitions import Unreadable
from proofs.syntax.latex.lexer import tokenize
from proofs.syntax.latex.tokens import PARAGRAPH, Token, Tokens, numbered

# The tokens that one use of a macro, and all the macros of a document, may produce.
MAX_TOKENS_A_USE = 50_000
MAX_TOKENS = 5_000_000
# Stands, with the macro's name, where a macro could not be expanded.
FAILED = r"\failed"
_COMMAND_DEFINERS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
# From common packages, or so customary that their definition is often in a style file that we do not see.
_CUSTOMARY = r"""
\newcommand\abs[1]{\left|#1\right|} \newcommand\dd{\mathrm{d}} \newcommand\E{\mathbb{E}}
\newcommand\nicefrac[2]{\frac{#1}{#2}} \newcommand\sfrac[2]{\frac{#1}{#2}} \newcommand\ensuremath[1]{#1}
\newcommand\xspace{} \newcommand\protect{} \newcommand\relax{} \newcommand\bgroup{} \newcommand\egroup{}
"""


@dataclass(frozen=True)
class _Macro:
    body: Tokens
    arity: int = 0
    # The value of an optional first argument.
    default: Tokens | None = None
    # What \DeclarePairedDelimiter makes takes a star or a size first.
    is_sizable: bool = False


class _Primitive(Token):
    r"""A command as it was before the author redefined it, which \let keeps."""


@cache
def _customary() -> dict[str, _Macro]:
    macros = Macros({})
    list(macros.expand(tokenize(numbered(_CUSTOMARY))))
    return macros.known


class Macros:
    def __init__(self, known: dict[str, _Macro] | None = None) -> None:
        self.known = dict(_customary()) if known is None else known
        self.produced = 0

    def expand(self, tokens: Iterable[Token]) -> Iterator[Token]:
        """The tokens without the definitions, and with each use replaced."""
        stream, allowance, outermost = _Stream(tokens), 0, ""
        while True:
            is_from_source = stream.is_at_source()
            if (token := stream.next()) is None:
                return
            if token[0] != "\\":
                yield token
            elif token in self.known and not isinstance(token, _Primitive):
                if is_from_source or not outermost:
                    allowance, outermost = MAX_TOKENS_A_USE, token
                replacement = self.replacement(token, stream)
                allowance -= len(replacement) + 1
                self.produced += len(replacement) + 1
                if allowance < 0 or self.produced > MAX_TOKENS:
                    stream.pending.clear()
                    self.known[outermost] = _Macro([_failure(token.respelled(outermost))])
                    yield _failure(token.respelled(outermost))
                else:
                    stream.pending += reversed(replacement)
            elif not self.learn(token, stream):
                yield token

    def replacement(self, use: Token, stream: _Stream) -> list[Token]:
        macro = self.known[use]
        if macro.is_sizable and not stream.take("*"):
            stream.optional()
        arguments: list[Tokens] = []
        if macro.default is not None:
            option = stream.optional()
            arguments.append(_moved(macro.default, use) if option is None else option)
        arguments += [stream.argument() for _ in range(macro.arity - len(arguments))]
        replacement: list[Token] = []
        body = iter(_moved(macro.body, use))
        for token in body:
            after = next(body, token) if token == "#" else token
            if token == "#" and after in "123456789" and int(after) <= len(arguments):
                given = arguments[int(after) - 1]
                replacement += [*(type(first)(first, first.place, True) for first in given[:1]), *given[1:]]
            else:
                replacement.append(after)
            if len(replacement) > MAX_TOKENS_A_USE:
                break
        # A macro's letters are not part of a word with the letters around it.
        if (following := stream.peek()) and following.isalpha():
            following.spaced = True
        return replacement

    def learn(self, command: Token, stream: _Stream) -> bool:
        """Take in the definition that starts with this command, if one does."""
        if command in _COMMAND_DEFINERS:
            name, macro = stream.defined_name(), _with_signature(stream)
            if command != r"\providecommand" or name not in self.known or name in _customary():
                self.known[name] = macro
        elif command in (r"\newenvironment", r"\renewenvironment"):
            name = stream.defined_name()
            self.known[f"\\begin{{{name}}}"] = _with_signature(stream)
            self.known[f"\\end{{{name}}}"] = _Macro(stream.argument())
        elif command in (r"\def", r"\gdef", r"\edef"):
            name, signature = stream.defined_name(), ""
            while stream.peek() not in (None, "{", PARAGRAPH):
                signature += stream.next() or ""
            arity, body = signature.count("#"), stream.argument()
            is_plain = signature == "".join(f"#{k + 1}" for k in range(arity))
            self.known[name] = _Macro(body, arity) if is_plain else _Macro([_failure(command.respelled(name))])
        elif command in (r"\NewDocumentCommand", r"\RenewDocumentCommand"):
            name, signature, body = stream.defined_name(), "".join(stream.argument()), stream.argument()
            is_plain = set(signature) <= {"m"}
            self.known[name] = _Macro(body, len(signature)) if is_plain else _Macro([_failure(command.respelled(name))])
        elif command == r"\let":
            name, _ = stream.defined_name(), stream.take("=")
            old = stream.next() or command
            self.known[name] = self.known.get(old) or _Macro([_Primitive(old, old.place, True)])
        elif command == r"\DeclareMathOperator":
            name = stream.defined_name()
            self.known[name] = _Macro(_around(command, r"\operatorname {", stream.argument(), "}"))
        elif command == r"\DeclarePairedDelimiter":
            name, left, right = stream.defined_name(), stream.argument(), stream.argument()
            body = _around(command, r"\left", left, r"# 1 \right")
            self.known[name] = _Macro([*body, *right], 1, is_sizable=True)
        else:
            return False
        return True


def _failure(name: Token) -> Token:
    return name.respelled(f"{FAILED}{{{name}}}")


def _moved(tokens: Tokens, use: Token) -> list[Token]:
    return [type(token)(token, use.place, token.spaced or not at) for at, token in enumerate(tokens)]


def _around(like: Token, before: str, tokens: Tokens, after: str) -> list[Token]:
    first, last = ([Token(text, like.place, False) for text in side.split()] for side in (before, after))
    return [*first, *tokens, *last]


def _with_signature(stream: _Stream) -> _Macro:
    count, default = "".join(stream.optional() or "0"), stream.optional()
    return _Macro(stream.argument(), int(count) if count in set("0123456789") else 0, default)


class _Stream:
    """Tokens that can be put back."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self.source = iter(tokens)
        self.pending: list[Token] = []
        self.last_read: Token | None = None

    def is_at_source(self) -> bool:
        """Whether the next token is the source's own, not a macro's."""
        return not self.pending or (len(self.pending) == 1 and self.pending[0] is self.last_read)

    def next(self) -> Token | None:
        if self.pending:
            return self.pending.pop()
        self.last_read = next(self.source, None)
        return self.last_read

    def peek(self) -> Token | None:
        while (token := self.next()) and token[0] == "%" and "statproof" not in token:
            pass
        if token:
            self.pending.append(token)
        return token

    def take(self, wanted: str) -> bool:
        return self.peek() == wanted and bool(self.next())

    def until(self, closer: str) -> list[Token]:
        tokens, depth = [], 0
        while (token := self.next()) and (depth or token != closer):
            depth += (token == "{") - (token == "}")
            tokens.append(token)
        if token is None:
            where = f"{tokens[0].place}: " if tokens and tokens[0].place.file else ""
            raise Unreadable(f"{where}a macro's argument or definition has no closing {closer}")
        return tokens

    def argument(self) -> list[Token]:
        if self.take("{"):
            return self.until("}")
        return [self.pending.pop()] if self.peek() else []

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.take("[") else None

    def defined_name(self) -> str:
        self.take("*")
        return "".join(self.argument())
