"""The claim language, read into terms. Trusted, because a certificate is bound to a claim's text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NoReturn, TypeVar

from flint import fmpq, fmpz

from proofs.kernel.claims import THEOREM_ARITY, Claim, Relation
from proofs.kernel.errors import ClaimError, TooLarge
from proofs.kernel.terms import INFINITY, MINUS_INFINITY, ONE, OVER_DATA, ZERO, Term, is_infinite, variable

MAX_LENGTH = 200_000
MAX_NESTING = 100
MAX_ORDER = 50
MAX_DECIMAL_EXPONENT = 1_000_000
MAX_TOTAL_BITS = 40_000_000

UNARY = frozenset(
    "exp log sqrt abs sin cos tan asin atan sinh cosh tanh asinh atanh "
    "phi Phi Phiinv erf erfc gamma loggamma digamma".split()
)
CONSTANTS = frozenset({"pi", "euler_gamma", "oo"})
OPERATORS = ("<", "<=", ">", ">=", "=", "!=")
_ARITY = {"polygamma": (2, 2), "diff": (2, 4), "limit": (3, 4), "integral": (4, 4), "sum": (4, 4), "prod": (4, 4)}
_ARITY |= dict.fromkeys(UNARY, (1, 1))
_FUNCTION_SPELLINGS = {"ln": "log"} | {f"arc{name}": f"a{name}" for name in ("tan", "sin", "sinh", "tanh")}
_SPELLINGS = {"==": "=", "**": "^", "≤": "<=", "≥": ">=", "≠": "!=", "\u2212": "-", "∞": "oo"}
_SPELLINGS |= {"\u00d7": "*", "·": "*", "⇔": "<=>", "⇒": "=>", "⟺": "<=>", "⟹": "=>"}
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[A-Za-z\u0391-\u03a1\u03a3-\u03a9\u03b1-\u03c9\u03d5\u00b5][A-Za-z0-9_]*)|<=>|=>|[<>=!]=|\*\*|\S"
)
_T = TypeVar("_T")
NO_FUNCTIONS: Mapping[str, int] = {}


def parse_claim(text: str, functions: Mapping[str, int] = NO_FUNCTIONS) -> Claim:
    """Read a claim. `functions` gives the arity of the user's own, which become `call` terms."""
    parser = _Parser(text, functions)
    return parser.whole(parser.claim)


def parse_conditions(text: str, functions: Mapping[str, int] = NO_FUNCTIONS) -> tuple[Relation, ...]:
    parser = _Parser(text, functions)
    return parser.whole(parser.conditions)


def parse_term(text: str, functions: Mapping[str, int] = NO_FUNCTIONS) -> Term:
    parser = _Parser(text, functions)
    return parser.whole(parser.finite)


@lru_cache(maxsize=4096)
def parse_end(text: str) -> Term:
    """Read a term, `oo` or `-oo`."""
    parser = _Parser(text, NO_FUNCTIONS)
    return parser.whole(parser.end)


def _spelled(word: str, kind: str | None) -> str:
    if kind != "name" or word.isascii():
        return _SPELLINGS.get(word, word)
    described = unicodedata.name(unicodedata.normalize("NFKC", word[0]))
    letter = described.split()[-1].lower().replace("lamda", "lambda")
    return (letter.capitalize() if "CAPITAL" in described else letter) + word[1:]


class _Parser:
    def __init__(self, text: str, functions: Mapping[str, int]) -> None:
        if len(text) > MAX_LENGTH:
            raise ClaimError(f"the text is longer than {MAX_LENGTH:,} characters", text, MAX_LENGTH)
        self.text, self.functions, self.at, self.depth, self.bits = text, functions, 0, 0, 0
        self.tokens = [(_spelled(m[0], m.lastgroup), m.lastgroup, m.start()) for m in _TOKEN.finditer(text)]
        self.tokens.append(("", None, len(text)))

    @property
    def word(self) -> str:
        return self.tokens[self.at][0]

    def fail(self, cause: str, at: int | None = None) -> NoReturn:
        raise ClaimError(cause, self.text, self.tokens[self.at if at is None else at][2])

    def unexpected(self, wanted: str) -> NoReturn:
        found = repr(self.word[:20]) if self.word else "the end of the text"
        juxtaposed = self.at and (self.tokens[self.at][1] or self.word == "(") and self.word != "for"
        self.fail(f"expected {wanted}, found {found}" + ("; write * to multiply" if juxtaposed else ""))

    def take(self, *words: str) -> str | None:
        if self.word not in words:
            return None
        self.at += 1
        return self.tokens[self.at - 1][0]

    def expect(self, word: str) -> None:
        if not self.take(word):
            self.unexpected(repr(word))

    def whole(self, read: Callable[[], _T]) -> _T:
        result = read()
        if self.word:
            self.unexpected("an operator or the end of the text")
        return result

    def claim(self) -> Claim:
        if self.word in THEOREM_ARITY and self.tokens[1][0] == "(":
            return self.theorem()
        relations = [self.relation()]
        if arrow := self.take("<=>", "=>"):
            relations.append(self.relation())
        if arrow and any(is_infinite(term) for chain in relations for term in chain.terms):
            self.fail("an infinite limit cannot stand beside an arrow", 0)
        return Claim(tuple(relations), self.conditions() if self.take("for") else (), arrow)

    def theorem(self) -> Claim:
        name, self.at = self.word, 2
        args, starts = self.arguments()
        fixed = THEOREM_ARITY[name]
        if len(args) not in (fixed, fixed + 2) or args[1].op != "var":
            self.fail(f"{name} takes {fixed} arguments, the second a variable, then optionally two ends", 0)
        for place, arg in enumerate(args):
            if (place < fixed and is_infinite(arg)) or (place > 1 and args[1].value in arg.free):
                self.fail(f"this argument of {name} cannot be {arg}", starts[place])
        ends = args[fixed:] or [MINUS_INFINITY, INFINITY]
        conditions = self.conditions() if self.take("for") else ()
        if any(args[1].value in term.free for chain in conditions for term in chain.terms):
            self.fail(f"give the range of {args[1]} as two more arguments, not as a condition", starts[1])
        return Claim((), conditions, theorem=name, arguments=(*args[:fixed], *ends))

    def conditions(self) -> tuple[Relation, ...]:
        found = [self.relation(is_condition=True)]
        while self.take(","):
            found.append(self.relation(is_condition=True))
        return tuple(chain for chain in found if chain.operators)

    def relation(self, is_condition: bool = False) -> Relation:
        starts, terms, operators = [self.at], [self.end()], []
        while operator := self.take(*OPERATORS):
            operators.append(operator)
            starts.append(self.at)
            terms.append(self.end())
        if not operators:
            self.unexpected("one of < <= > >= = !=")
        if is_condition and (terms[-1], operators[-1]) in ((INFINITY, "<"), (MINUS_INFINITY, ">")):
            del terms[-1], operators[-1]
        if is_condition and operators and (terms[0], operators[0]) in ((MINUS_INFINITY, "<"), (INFINITY, ">")):
            del terms[0], operators[0], starts[0]
        if not operators and terms[0].op != "var":
            # `log(x) < oo` still says that log(x) has a value.
            terms, operators = terms * 2, ["="]
        for place, term in enumerate(terms):
            is_limit = operators == ["="] and terms[1 - place].op == "limit" and not is_condition
            if is_infinite(term) and not is_limit:
                self.misplaced_infinity(starts[place])
        return Relation(tuple(terms), tuple(operators))

    def misplaced_infinity(self, at: int) -> NoReturn:
        self.fail("oo is only the end of a limit or an integral, or the value of a limit", at)

    def end(self) -> Term:
        start, sign = self.at, self.take("-", "+")
        if self.take("oo") and self.word not in ("+", "-", "*", "/", "^"):
            return MINUS_INFINITY if sign == "-" else INFINITY
        self.at = start
        return self.finite()

    def finite(self) -> Term:
        start, terms = self.at, [self.signed(self.product)]
        while sign := self.take("+", "-"):
            term = self.signed(self.product)
            terms.append(-term if sign == "-" else term)
        return self.storable(Term("add", tuple(terms)), start) if terms[1:] else terms[0]

    def signed(self, read: Callable[[], Term]) -> Term:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        return -read() if negative else read()

    def product(self) -> Term:
        start, factors = self.at, [self.power()]
        while operator := self.take("*", "/"):
            factor = self.signed(self.power)
            factors.append(Term("inv", (factor,)) if operator == "/" else factor)
        return self.storable(Term("mul", tuple(factors)), start) if factors[1:] else factors[0]

    def power(self) -> Term:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.fail(f"the expression is nested more than {MAX_NESTING} deep")
        start, term = self.at, self.atom()
        if self.take("^"):
            term = self.storable(term ** self.signed(self.power), start)
        self.depth -= 1
        return term

    def storable(self, term: Term, start: int) -> Term:
        try:
            self.bits += (term.rational or fmpq(0)).height_bits()
        except TooLarge as error:
            self.fail(str(error), start)
        if self.bits > MAX_TOTAL_BITS:
            self.fail("the numbers have more than twelve million digits in all", start)
        return term

    def atom(self) -> Term:
        start, (word, kind, _) = self.at, self.tokens[self.at]
        if self.take("("):
            term = self.finite()
            self.expect(")")
            return term
        if word == "oo":
            self.misplaced_infinity(start)
        if kind is None or word == "for":
            self.fail(f"expected a number, a name or '(', found {repr(word) if word else 'the end of the text'}")
        self.at += 1
        if kind == "number":
            return self.storable(self.decimal(word, start), start)
        if self.take("("):
            return self.call(word, start)
        return Term(word) if word in CONSTANTS else variable(word)

    def decimal(self, word: str, start: int) -> Term:
        mantissa, _, power = word.lower().partition("e")
        whole, _, places = mantissa.partition(".")
        if len(power) > 9 or abs(int(power or 0)) > MAX_DECIMAL_EXPONENT:
            self.fail("a number has more than a million digits", start)
        return Term("num", value=fmpz(whole + places) * fmpq(10) ** (int(power or 0) - len(places)))

    def arguments(self) -> tuple[list[Term], list[int]]:
        starts, args = [self.at], [self.end()]
        while self.take(","):
            starts.append(self.at)
            args.append(self.end())
        self.expect(")")
        return args, starts

    def call(self, name: str, start: int) -> Term:
        own = self.functions.get(name)
        name = name if own else _FUNCTION_SPELLINGS.get(name, name)
        if not own and name not in _ARITY:
            self.fail(f"unknown function {name[:40]!r}; to multiply, write * before the bracket", start)
        fewest, most = (own, own) if own else _ARITY[name]
        args, starts = self.arguments()
        if not fewest <= len(args) <= most:
            wanted = str(fewest) if fewest == most else f"{fewest} to {most}"
            self.fail(f"{name} takes {wanted} argument{'s' * (most > 1)}, not {len(args)}", start)
        for place, arg in enumerate(args):
            if is_infinite(arg) and (own or place < 2 or name not in ("limit", "integral")):
                self.misplaced_infinity(starts[place])
        if own:
            return Term("call", tuple(args), name)
        if name == "polygamma":
            args[0] = self.order(args[0], starts[0])
        elif name not in UNARY:
            args[2:] = self.binder_ends(name, args, starts)
        return Term(name, tuple(args))

    def binder_ends(self, name: str, args: list[Term], starts: list[int]) -> list[Term]:
        if args[1].op != "var":
            self.fail(f"the second argument of {name} must be a variable", starts[1])
        if name == "diff":
            return [args[3] if args[3:] else args[1], self.order(args[2], starts[2]) if args[2:] else ONE]
        if name == "limit":
            sides = {"left": -ONE, "right": ONE}
            if args[3:] and (args[3].op != "var" or args[3].value not in sides):
                self.fail("the side of a limit is left or right", starts[3])
            return [args[2], sides[args[3].value] if args[3:] else ZERO]
        if name in OVER_DATA:
            counted = all(end.op == "num" and end.value.q == 1 and end.value <= 1000 for end in args[2:])
            if "_" in args[1].value or not (counted or (args[2] is ONE and args[3].op == "var")):
                self.fail(f"a {name} runs from 1 to a variable, or between whole numbers up to 1000", starts[2])
        return args[2:]

    def order(self, term: Term, at: int) -> Term:
        value = term.rational
        if value is None or value.q != 1 or not 0 <= value <= MAX_ORDER:
            self.fail(f"the order must be a whole number from 0 to {MAX_ORDER}", at)
        return Term("num", value=value)
