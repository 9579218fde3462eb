"""The grammar of an expression: sums, products, powers, numbers and brackets.

Notation with no certain meaning raises `Unreadable`. Where convention picks one meaning but authors are known to
intend another, the conventional one is read and a doubt is recorded.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from math import factorial

from proofs.kernel.errors import ClaimError
from proofs.kernel.parser import parse_term
from proofs.kernel.terms import BINDERS, INFINITY, MINUS_INFINITY, ONE, Term, apply, number, product, variable
from proofs.syntax.definitions import Ambiguous, Unreadable
from proofs.syntax.latex import applications, calculus
from proofs.syntax.latex.cleaning import MAX_NESTING
from proofs.syntax.latex.macros import FAILED
from proofs.syntax.latex.names import is_differential, looks_like_differential, starts_name
from proofs.syntax.latex.symbols import Symbols
from proofs.syntax.latex.tokens import CLOSERS, VISIBLE_OPENERS, Cursor, Tokens, outermost, quoted, split
from proofs.syntax.latex.vocabulary import BIG_OPERATORS, EVALUATED, FUNCTIONS, SIGNS, is_digit, prose, word_in

_ENDS_FACTORS = frozenset({"", "+", "-", "/", "*", r"\cdot", EVALUATED})
_FRACTIONS = (r"\frac", r"\binom")
_MAX_EXPANDED_BINOMIAL = 12
_CAUSES = {
    r"\dots": "an ellipsis leaves terms out; write a sum or a product",
    r"\pm": r"\pm stands for two expressions",
    r"\mp": r"\mp stands for two expressions",
    r"\top": "vectors and matrices are not read",
    r"\nabla": "vectors and matrices are not read",
    r"\|": "norms are not read",
    r"\infty": "infinity is read only as the end of a limit or an integral, or as a limit's value",
    ",": "a list stands where one expression is expected",
}


@dataclass
class Context:
    """What the readers of one expression and of all its parts share."""

    symbols: Symbols
    doubts: list[Unreadable] = field(default_factory=list)
    # The variables of the sums, products and limits that the reader is inside.
    indices: list[str] = field(default_factory=list)
    # The indices of sums with no upper end; and for each name, whether it was set in script.
    open_ended: set[str] = field(default_factory=set)
    in_script: dict[str, bool] = field(default_factory=dict)
    depth: int = 0


class Reader(Cursor):
    def __init__(self, tokens: Tokens, context: Context) -> None:
        super().__init__(tokens)
        self.context, self.symbols = context, context.symbols
        self.open_bars = self.open_integrals = 0

    def read(self, tokens: Tokens) -> Term:
        return Reader(tokens, self.context).whole()

    def read_end(self, tokens: Tokens) -> Term:
        """An expression, or an infinity."""
        if list(tokens) in ([r"\infty"], ["+", r"\infty"], ["-", r"\infty"]):
            return MINUS_INFINITY if tokens[0] == "-" else INFINITY
        return self.read(tokens)

    def doubt(self, cause: str, start: int, is_strong: bool = False) -> None:
        self.context.doubts.append(
            (Ambiguous if is_strong else Unreadable)(cause.format(quoted(self.tokens[start : self.at])))
        )

    def unreadable(self, cause: str, start: int, name: str = "") -> Unreadable:
        return Unreadable(cause.format(quoted(self.tokens[start : self.at])), name)

    def whole(self) -> Term:
        label, length = self.symbols.label_at(self.tokens, 0) if self.tokens else ("", 0)
        if label and length == len(self.tokens):
            return variable(label)
        for infix, command in ((r"\over", r"\frac"), (r"\choose", r"\binom")):
            if infix in self.tokens and (cuts := outermost(self.tokens, [infix])):
                return self.read(_as_prefix(self.tokens, cuts[0], command))
        term = self.sum()
        if self.peek():
            raise self.unexpected()
        return term

    def unexpected(self) -> Unreadable:
        token = self.next()
        if token in _CAUSES:
            return Unreadable(_CAUSES[token])
        if word_in(token, r"\mathbf") or "matrix" in token or "array" in token:
            return Unreadable(f"{token}: vectors, matrices and indicators are not read")
        if macro := word_in(token, FAILED):
            return Unreadable(f"the macro {macro} never stops expanding, or has a form that is not followed")
        if token in SIGNS or token in CLOSERS or prose(token) or token[0] != "\\":
            return Unreadable(f"{token} is not expected in {quoted(self.tokens[max(0, self.at - 8) : self.at + 4])}")
        return Unreadable(f"{token} is not known")

    def sum(self) -> Term:
        terms = [self.signed(self.product)]
        while self.peek() in ("+", "-") or self.peek() == EVALUATED:
            if self.take(EVALUATED):
                terms[-1] = calculus.evaluation_by_bar(self, terms)
            else:
                terms.append(self.signed(self.product))
        return Term("add", tuple(terms)) if terms[1:] else terms[0]

    def signed(self, read: Callable[[], Term]) -> Term:
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        return -read() if negative else read()

    def product(self, stops: Callable[[], bool] = lambda: False) -> Term:
        """Factors up to the next + or -. Those side by side bind tighter than a slash."""
        factors = self.factors(stops)
        while self.peek() in ("/", "*", r"\cdot"):
            start, operator = self.at, self.next()
            if stops():
                self.at = start
                break
            sign = self.take("-")
            run = self.factors(stops)
            run[0] = -run[0] if sign else run[0]
            if operator != "/":
                factors += run
                continue
            may_be_coefficient = factors[-1].op == run[0].op == "num" and len(run) > 1  # 1/2 x
            factors.append(Term("inv", (_multiplied(run),)))
            if may_be_coefficient or any(factor.op not in ("var", "pow", "sqrt", "pi") for factor in run[1:]):
                is_strong = run[-1].op in BINDERS or (run[0].op == "num" and run[1].op == "log")
                self.doubt("it is not clear how much of {} divides; use brackets or a fraction", start, is_strong)
        return _multiplied(factors)

    def factors(self, stops: Callable[[], bool]) -> list[Term]:
        run = [self.factor()]
        while self.has_factor() and not stops():
            start = self.at
            if is_digit(self.peek()) and (is_digit(self.peek(-1)) or self.peek(-1) == "."):
                self.next()
                raise self.unreadable("the digits of {} do not make one number", max(0, start - 3))
            is_mixed = self.peek() == r"\frac" and run[-1].op == "num" and run[-1].value.q == 1
            run.append(self.factor())
            if is_mixed and run[-1].op == "mul" and all(map(_is_number_or_its_inverse, run[-1].args)):
                raise self.unreadable(r"{} may be a mixed number or a product; write + or \cdot", start - 1)
        return run

    def has_factor(self) -> bool:
        if self.open_integrals and is_differential(self):
            return False
        return self.peek() not in _ENDS_FACTORS and not (self.open_bars and self.peek() == "|")

    def starts_function(self) -> bool:
        """Whether a bracket, a fraction, a function or an operator starts here."""
        token = self.peek()
        if token in (*VISIBLE_OPENERS, *_FRACTIONS, *BIG_OPERATORS, "|", r"\lvert") or token in FUNCTIONS:
            return True
        if token == "{":
            inside = Cursor(self.rest()).enclosed()
            return bool(outermost(inside, (r"\over", r"\choose", *_FRACTIONS)))
        return starts_name(self) and applications.is_applied(self)

    def factor(self) -> Term:
        self.context.depth += 1
        try:
            if self.context.depth > MAX_NESTING:
                raise Unreadable(f"the expression is nested more than {MAX_NESTING} deep")
            start = self.at
            return self.suffixed(self.label() or self.atom(), start)
        finally:
            self.context.depth -= 1

    def label(self) -> Term | None:
        name, length = self.symbols.label_at(self.tokens, self.at) if self.peek() else ("", 0)
        is_longer = self.peek(length) in ("_", "'") or (is_digit(self.peek(length - 1)) and is_digit(self.peek(length)))
        if not name or is_longer or outermost(self.tokens[self.at : self.at + length], ("+", "-", "/")):
            return None
        self.at += length
        return variable(name)

    def suffixed(self, term: Term, start: int) -> Term:
        while self.peek() in ("^", "_", "!", r"\%", "'"):
            if self.take("!"):
                if self.take("!"):
                    raise self.unreadable("the double factorial {} is not read", start)
                term = _factorial(self.counted(term))
            elif self.take(r"\%"):
                term = term / 100
            elif self.take("'"):
                raise self.unreadable("the prime in {} does not say what varies; it may be a transpose", start)
            else:
                is_bracketed = self.peek(-1) in CLOSERS - {"}", r"\rvert"}
                below, above = self.scripts()
                if below is not None and not is_bracketed:
                    raise self.unreadable("the subscript in {} is not on a letter", start)
                if below is not None:
                    term = calculus.evaluation(self, term, below, above)
                elif above is not None:
                    term = term ** self.exponent(above, is_on_number=term.op == "num")
        return term

    def counted(self, term: Term) -> Term:
        self.symbols.counts |= term.free
        return term

    def exponent(self, tokens: Tokens, is_on_number: bool = False) -> Term:
        if list(tokens) in (["T"], [r"\mathrm{T}"]) and not is_on_number:
            raise Unreadable(r"^T may be a transpose; if it is a power, write ^{\mathit{T}}")
        return self.read(tokens)

    def atom(self) -> Term:
        token = self.peek()
        if is_digit(token) or (token == "." and is_digit(self.peek(1))):
            return self.number()
        if looks_like_differential(self) and not self.symbols.knows("d"):
            raise Unreadable(f"the differential {quoted(self.rest()[:2])} is outside any definite integral")
        if starts_name(self):
            return applications.named(self)
        if token in (*VISIBLE_OPENERS, r"\left."):
            return self.read(self.enclosed())
        if token == "{":
            return self.group()
        if token in ("|", r"\lvert"):
            return apply("abs", self.between_bars() if token == "|" else self.read(self.enclosed()))
        if token in FUNCTIONS or token in (r"\max", r"\min"):
            return applications.worded(self)
        if token in BIG_OPERATORS:
            return calculus.big_operator(self)
        if token == r"\partial":
            return calculus.subscripted_derivative(self)
        if self.take(r"\frac"):
            above, below = self.argument(), self.argument()
            return calculus.derivative(self, above, below) or _quotient(self.read(above), self.read(below))
        if self.take(r"\binom"):
            return _binomial(self.counted(self.read(self.argument())), self.counted(self.read(self.argument())))
        if self.take(r"\sqrt"):
            degree = self.read(self.enclosed()) if self.peek() == "[" else None
            radicand = self.read(self.script())
            return radicand ** (ONE / degree) if degree else apply("sqrt", radicand)
        raise self.unexpected()

    def number(self) -> Term:
        start, digits = self.at, ""
        while is_digit(self.peek()) or (self.peek() == "." and is_digit(self.peek(1)) and "." not in digits):
            if digits and self.is_spaced() and "." not in digits and not self.has_three_digits(0):
                break
            digits += self.next()
            if (
                [self.peek(k) for k in range(3)] == ["{", ",", "}"]
                and self.has_three_digits(3)
                and int(digits[0] != "0")
            ):
                self.at += 3
        is_scaled = is_digit(self.peek(1)) or (self.peek(1) in ("+", "-") and is_digit(self.peek(2)))
        if self.peek() in ("e", "E") and is_scaled and not (self.is_spaced() or self.is_spaced(1)):
            self.at += 2
            raise self.unreadable(r"{}... may be a power of ten; write \times 10^{{...}}", start)
        try:
            return parse_term(digits)
        except ClaimError as error:
            raise Unreadable(error.cause) from None

    def has_three_digits(self, ahead: int) -> bool:
        return [is_digit(self.peek(ahead + k)) for k in range(4)] == [True, True, True, False] or (
            all(is_digit(self.peek(ahead + k)) for k in range(4)) and self.is_spaced(ahead + 3)
        )

    def group(self) -> Term:
        """Braces do not show, so they must not be all that holds an expression together."""
        start, inside = self.at, self.enclosed()
        before = self.tokens[start - 1] if start else "+"
        if [self.peek()] != ["^"] and inside and inside[0] == r"\frac" and len(inside) > 1 and self.has_factor():
            self.tokens = [*self.tokens[:start], *inside, *self.rest()]  # a derivative reaches beyond its braces
            self.at = start
            return self.atom()
        if cuts := outermost(inside, [r"\over"]):
            above, below = split(inside, cuts[:1])
            return calculus.derivative(self, above, below) or _quotient(self.read(above), self.read(below))
        term = self.read(inside)
        is_loose = bool(outermost(inside, ("+", "-"))) and not outermost(inside, [r"\choose"])
        is_alone = before == "+" and self.peek() in ("", "+", "-")
        is_product = term.op == "mul" and inside[0] not in (*_FRACTIONS, *VISIBLE_OPENERS)
        if (is_loose and not is_alone) or (is_product and self.peek() in ("^", "!") and r"\choose" not in inside):
            raise self.unreadable("only invisible braces hold {} together; use brackets", start)
        return term

    def between_bars(self) -> Term:
        start = self.at
        self.next()
        if self.peek() == "|" and not self.is_spaced():
            raise Unreadable(r"|| may be a norm; for nested absolute values write \left| and \right|")
        self.open_bars += 1
        term = self.sum()
        self.open_bars -= 1
        if not self.take("|"):
            raise self.unreadable("the bar in {} has no partner", max(0, start - 3))
        return term


def _multiplied(factors: list[Term]) -> Term:
    first, *rest = factors
    return Term("mul", (*(first.args if first.op == "mul" else [first]), *rest)) if rest else first


def _quotient(above: Term, below: Term) -> Term:
    return _multiplied([above, Term("inv", (below,))])


def _is_number_or_its_inverse(term: Term) -> bool:
    return (term.args[0] if term.op == "inv" else term).op == "num"


def _as_prefix(tokens: Tokens, at: int, command: str) -> Tokens:
    command_token, opener, closer = map(tokens[at].respelled, (command, "{", "}"))
    return [command_token, opener, *tokens[:at], closer, opener, *tokens[at + 1 :], closer]


def _factorial(term: Term) -> Term:
    return apply("gamma", Term("add", (*(term.args if term.op == "add" else [term]), ONE)))


def _binomial(n: Term, k: Term) -> Term:
    if k.op == "num" and k.value.q == 1 and k.value <= _MAX_EXPANDED_BINOMIAL:
        count = int(k.value.p)
        return product(n - j if j else n for j in range(count)) / number(factorial(count))
    return _factorial(n) / (_factorial(k) * _factorial(n - k))
