"""A term as LaTeX, in the order in which it was written, and in no form that could be read two ways."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import inf

from proofs.kernel.terms import BINDERS, ONE, OVER_DATA, ZERO, Term
from proofs.report.latex_layout import SCRIPT_SCALE, Box, joined, solid
from proofs.report.latex_text import name_to_latex

_CONSTANTS = {"pi": r"\pi", "euler_gamma": r"\gamma_{\mathrm{E}}", "oo": r"\infty"}
# A power after these applies to the value, as in phi(w)^2. After a word such as log it would be ambiguous.
_LETTERS = {"phi": r"\phi", "Phi": r"\Phi", "Phiinv": r"\Phi^{-1}", "gamma": r"\Gamma", "digamma": r"\psi"}
_WORDS = {name: f"\\{name}" for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")} | {
    "asin": r"\arcsin",
    "atan": r"\arctan",
    "asinh": r"\operatorname{arsinh}",
    "atanh": r"\operatorname{artanh}",
    "erf": r"\operatorname{erf}",
    "erfc": r"\operatorname{erfc}",
    "loggamma": r"\log\Gamma",
}
# These reach to the right, over any factor that follows them.
_REACHING = frozenset({"sum", "prod", "diff", "limit", "loggamma"})
_FUNCTION_LIKE = re.compile(r"(?:phi|varphi|Phi|Gamma|psi|B|E|P|Var|Cov)(?:_.*)?")
_OPENS_BRACKET = re.compile(r"(?:\\left|\\[Bb]igl)?\(")
_SPACED_AFTER, _SPACED_BEFORE = (r"\mathit", r"\sqrt"), (r"\mathit", r"\mathrm")
_BRACKETED_NAME = re.compile(r"\([^() ]*\^\{[^()]*\}\)\^")  # x (t^*)^2 could be a function's value
_WIDEST_EXPONENT = 7.5
_DIGITS_IN_A_PIECE = 20


class Typesetter:
    """Sets terms so that nothing unbreakable is wider than `widest`. With `slashed`, a quotient is a/b."""

    def __init__(self, widest: float = inf, slashed: bool = False) -> None:
        self.widest, self.slashed = widest, slashed
        self.script = self if slashed else Typesetter(widest, slashed=True)
        self.done: dict[Term, Box] = {}

    def __call__(self, term: Term) -> Box:
        if term not in self.done:
            self.done[term] = self.whole_if_it_fits(self.unfused(term))
        return self.done[term]

    def whole_if_it_fits(self, box: Box) -> Box:
        return box.fused() if box.width <= self.widest else box

    def unfused(self, term: Term) -> Box:
        """The term with its outermost breaks left open."""
        op, args = term.op, term.args
        if op == "num":
            return self.number(term)
        if op == "var":
            return solid(name_to_latex(term.value))
        if op in _CONSTANTS:
            return solid(_CONSTANTS[op])
        if op == "add":
            return self.sum_of(args)
        if op == "neg":
            return solid("-", 0.8) + self.operand(args[0])
        if op in ("mul", "inv"):
            return self.product_of(args if op == "mul" else (ONE, term))
        if op == "pow":
            return self.power(*args)
        if op in OVER_DATA:
            return self.over_data(op, *args)
        if op == "diff":
            return self.derivative(*args)
        if op == "limit":
            return self.limit(*args)
        if op == "integral":
            return self.integral(*args)
        return self.function(term)

    def number(self, term: Term) -> Box:
        digits, _, exponent = term.text.partition("e")
        if exponent and digits == "1":
            return solid(f"10^{{{exponent}}}")
        step = len(digits) if len(digits) / 2 <= self.widest else _DIGITS_IN_A_PIECE
        groups = (solid(digits[at : at + step]).may_start_row(r"\cdots ") for at in range(step, len(digits), step))
        return joined([digits[:step], *groups, rf" \times 10^{{{exponent}}}" if exponent else ""])

    def sum_of(self, terms: Sequence[Term]) -> Box:
        signed = (
            " - " + self.operand(term.args[0]) if term.op == "neg" else " + " + self.operand(term) for term in terms[1:]
        )
        first = self.sum_of(terms[0].args) if terms[0].op == "add" else self(terms[0])
        return joined([first, *(box.may_start_row() for box in signed)])

    def operand(self, term: Term) -> Box:
        return self.bracketed(self(term)) if term.op in ("add", "neg") else self(term)

    def bracketed(self, box: Box, left: str = "(", right: str = ")") -> Box:
        if box.width > self.widest:  # \left and \right cannot span rows
            size = "Big" if box.tall else "big"
            return solid(f"\\{size}l{left}", 0.6) + box + solid(f"\\{size}r{right}", 0.6)
        if box.tall:
            return solid(rf"\left{left}{box.tex}\right{right}", box.width + 2, tall=True)
        return (left + box + right).fused()

    def product_of(self, factors: Sequence[Term]) -> Box:
        """Each run of factors followed by divisors is one fraction, so a*b/c and a/c*b look as they were typed."""
        while factors[0].op == "mul":
            factors = (*factors[0].args, *factors[1:])
        runs: list[tuple[list[Term], list[Term]]] = [([], [])]
        for factor in factors:
            if factor.op != "inv" and runs[-1][1]:
                runs.append(([], []))
            runs[-1][factor.op == "inv"].append(factor.args[0] if factor.op == "inv" else factor)
        parts: list[Term | Box] = []
        for above, below in runs:
            if not below:
                parts += above
                continue
            is_operator = above and above[-1].op in BINDERS and not any(term.ops & BINDERS for term in below)
            after = [above.pop()] if is_operator else []
            fraction = self.fraction(above or [ONE], below)
            alone = len(runs) == 1 and not after
            parts += [fraction if alone or fraction.tex.startswith(r"\frac") else self.bracketed(fraction), *after]
        return self.juxtaposed(parts)

    def fraction(self, above: Sequence[Term], below: Sequence[Term]) -> Box:
        top, bottom = (self(side[0]) if len(side) == 1 else self.juxtaposed(side) for side in (above, below))
        width = max(top.width, bottom.width) + 0.4
        if width <= self.widest and not self.slashed:
            return solid(rf"\frac{{{top.tex}}}{{{bottom.tex}}}", width, tall=True)
        is_single = len(below) == 1 and below[0].op not in ("mul", "inv") and "times" not in bottom.tex
        divisor = self.juxtaposed(below, closed=True) if is_single else self.bracketed(bottom)
        slash = solid(r"\Big/" if top.tall or bottom.tall else "/", 0.9)
        return self.juxtaposed(above, closed=True) + (slash + divisor).may_start_row()

    def juxtaposed(self, factors: Sequence[Term | Box], closed: bool = False) -> Box:
        """Factors side by side. If `closed`, something follows that the last one must not reach over."""
        boxes = [
            factor if isinstance(factor, Box) else self.factor(factor, closed or place < len(factors))
            for place, factor in enumerate(factors, 1)
        ]
        parts = [boxes[0]]
        for before, left, right in zip(factors, boxes, boxes[1:], strict=False):
            if _needs_dot(before, left.tex, right.tex):
                parts.append((r" \cdot " + right).may_start_row())
            else:
                is_spaced = left.tex.startswith(_SPACED_AFTER) or right.tex.startswith(_SPACED_BEFORE)
                parts.append(((r"\," if is_spaced else " ") + right).may_start_row(r"\times "))
        return joined(parts)

    def factor(self, term: Term, is_followed: bool) -> Box:
        if is_followed and term.op == "log":
            return self.applied(r"\log", term.args)
        if term.op in ("mul", "inv"):
            if not any(part.op == "inv" for part in (term, *term.args)):
                return self.whole_if_it_fits(self.juxtaposed(term.args, is_followed))
            is_plain_fraction = self(term).tex.startswith(r"\frac") and _is_one_fraction(term)
            return self(term) if is_plain_fraction else self.bracketed(self(term))
        if is_followed and term.op in _REACHING and not _is_primed(term):
            is_closed = term.op == "diff" and _is_of_a_name(*term.args[:2])
            return self(term) if is_closed else self.bracketed(self(term))
        return self.operand(term)

    def power(self, base: Term, exponent: Term) -> Box:
        box = self(base)
        is_plain = base.op in ("var", "call", "abs", "polygamma", *_CONSTANTS, *_LETTERS) or box.tex.isdigit()
        return self.raised(box if is_plain and "^{*}" not in box.tex else self.bracketed(box), exponent)

    def raised(self, base: Box, exponent: Term) -> Box:
        script = self.script(exponent)
        if script.width * SCRIPT_SCALE > self.widest / 2:
            return base + (r" \uparrow " + self.bracketed(self(exponent))).may_start_row()
        tex = r"\mathit{T}" if script.tex == "T" else script.tex  # a bare T would read as a transpose
        return base + solid(f"^{{{tex}}}", script.width * SCRIPT_SCALE)

    def function(self, term: Term) -> Box:
        op, argument = term.op, term.args[-1]
        if op == "abs":
            return self.bracketed(self(argument), r"\lvert ", r"\rvert ")
        if op == "sqrt":
            box = self(argument)
            if box.width > self.widest:
                return self.bracketed(box) + "^{1/2}"
            return solid(rf"\sqrt{{{box.tex}}}", box.width + 1, box.tall)
        if op == "exp" and self.script(argument).width <= _WIDEST_EXPONENT and not argument.ops & {"exp", *BINDERS}:
            return self.raised(solid(r"\mathrm{e}"), argument)
        if op == "log" and (argument.op == "var" or self(argument).tex.isdigit()):
            return r"\log " + self(argument)
        if op == "polygamma":
            return self.applied(rf"\psi^{{({term.args[0]})}}", [argument])
        return self.applied(name_to_latex(term.value) if op == "call" else _LETTERS.get(op) or _WORDS[op], term.args)

    def applied(self, name: str, arguments: Sequence[Term]) -> Box:
        rest = (", " + self(argument).may_start_row() for argument in arguments[1:])
        inside = self.bracketed(joined([self(arguments[0]), *rest]))
        return name + r"\!" * inside.tex.startswith(r"\left") + inside

    def operator(self, sign: str, below: Box, above: Box | None = None) -> Box:
        scripts = f"_{{{below.tex}}}" + (f"^{{{above.tex}}}" if above else "")
        width = max(below.width, above.width if above else 0) * SCRIPT_SCALE
        return solid(f"{sign}{scripts} ", width + 1.4 if sign == r"\int" else max(width, 1.5) + 0.4, tall=True)

    def over_data(self, op: str, body: Term, index: Term, first: Term, last: Term) -> Box:
        return (
            self.operator(f"\\{op}", self(index) + "=" + self(first), self(last)) + self.operand(body).may_start_row()
        )

    def integral(self, body: Term, variable: Term, lower: Term, upper: Term) -> Box:
        sign = self.operator(r"\int", self.script(lower), self.script(upper))
        closed = self(body) if body.op == "mul" and _is_one_fraction(body) else self.factor(body, is_followed=True)
        return sign + closed.may_start_row() + r"\,\mathrm{d}" + self(variable)

    def limit(self, body: Term, variable: Term, point: Term, side: Term) -> Box:
        target = self.script(point)
        if side is not ZERO:
            target = (self.bracketed(target) if point.args or "^" in target.tex else target) + (
                "^{+}" if side is ONE else "^{-}"
            )
        return self.operator(r"\lim", self(variable) + r" \to " + target) + self.operand(body).may_start_row()

    def derivative(self, body: Term, variable: Term, point: Term, order: Term) -> Box:
        if _is_primed(Term("diff", (body, variable, point, order))):
            return self.applied(name_to_latex(body.value) + "'" * int(order.text), [variable])
        d = r"\partial " if body.free - {variable.value} else r"\mathrm{d}"
        power = "" if order is ONE else f"^{{{order}}}"
        below = d + (self(variable) if order is ONE else self.power(variable, order))
        if _is_of_a_name(body, variable):
            above = f"{d.strip()}{power} " + self(body)
            box = solid(rf"\frac{{{above.tex}}}{{{below.tex}}}", max(above.width, below.width) + 0.5, tall=True)
        else:
            sign = solid(rf"\frac{{{d.strip()}{power}}}{{{below.tex}}} ", below.width + 0.5, tall=True)
            is_product = body.op == "mul" and not _is_one_fraction(body)
            box = sign + (self.bracketed(self(body)) if is_product else self.operand(body))
        if point is variable:
            return box
        at = self(variable) + "=" + self.script(point)
        return self.bracketed(box, ".", "|") + solid(f"_{{{at.tex}}}", at.width * SCRIPT_SCALE)


def _is_one_fraction(term: Term) -> bool:
    divides = [factor.op == "inv" for factor in term.args]
    return term.op == "inv" or (divides[-1] and divides == sorted(divides) and not term.ops & BINDERS)


def _is_of_a_name(body: Term, variable: Term) -> bool:
    """Whether a derivative is of an abbreviation, which then stands in the numerator."""
    return body.op == "var" and body is not variable


def _is_primed(term: Term) -> bool:
    """Whether this is a low derivative of a user's function at its own variable, such as g'(w)."""
    if term.op != "diff":
        return False
    body, variable, point, order = term.args
    is_own = body.op == "call" and body.args == (variable,) and not body.value.endswith("_star")
    return is_own and point is variable and order.text in ("1", "2", "3")


def _needs_dot(before: Term | Box, left: str, right: str) -> bool:
    """Whether juxtaposition could be read as one number, a mixed fraction or a function's argument."""
    if right[0].isdigit() or (right.startswith(r"\frac") and (left[-1].isdigit() or isinstance(before, Box))):
        return True
    while isinstance(before, Term) and before.op in ("mul", "pow"):
        before = before.args[-1 if before.op == "mul" else 0]
    is_name = isinstance(before, Term) and before.op == "var" and _FUNCTION_LIKE.fullmatch(before.value)
    return bool((is_name and _OPENS_BRACKET.match(right)) or _BRACKETED_NAME.match(right))
