"""Derivatives, integrals, limits, sums and products, and an expression evaluated at a point or between two."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from proofs.kernel.parser import MAX_ORDER
from proofs.kernel.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    TWO,
    ZERO,
    Term,
    apply,
    indexed_by,
    is_infinite,
    reindex,
    variable,
)
from proofs.syntax.definitions import AT, BETWEEN, INDICES, Unreadable, square_root
from proofs.syntax.latex.names import is_differential, lone_name, plain_name, read_name, starts_name
from proofs.syntax.latex.tokens import VISIBLE_OPENERS, Cursor, Tokens, outermost, quoted, split
from proofs.syntax.latex.vocabulary import is_digit

if TYPE_CHECKING:
    from proofs.syntax.latex.grammar import Reader

_DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")
_APPROACHES = {r"\to": ZERO, r"\downarrow": ONE, r"\uparrow": -ONE}
_MAX_FIXED_TERMS = 1000
# A variable of a derivative, how often it is differentiated by, and whether it is its square that varies.
_Step = tuple[Term, int, bool]


def big_operator(reader: Reader) -> Term:
    start, command = reader.at, reader.next()
    below, above = reader.scripts()
    if command == r"\int":
        return _integral(reader, below, above, start)
    if command == r"\lim":
        return _limit(reader, below or (), start)
    return _over_data(reader, command[1:], below, above, start)


def _variable(reader: Reader, tokens: Tokens) -> Term:
    name = plain_name(tokens, reader.symbols)
    if not name or name == "pi" or list(tokens) in (["e"], [r"\mathrm{e}"]):
        raise Unreadable(f"{quoted(tokens) or 'nothing'} stands where a variable is expected")
    return variable(name)


def _reach(reader: Reader, indices: list[str], stops: Callable[[], bool] = lambda: False) -> Term:
    """What an operator applies to: everything up to the next + or - outside brackets."""
    outside = reader.context.indices
    reader.context.indices = outside + indices
    try:
        return reader.signed(lambda: reader.product(stops))
    finally:
        reader.context.indices = outside


def _over_data(reader: Reader, op: str, below: Tokens | None, above: Tokens | None, start: int) -> Term:
    parts = split(below, outermost(below, "=")) if below is not None else []
    index = plain_name(parts[0], reader.symbols) if parts else "i"
    first = reader.read(parts[1]) if len(parts) == 2 else ONE
    last = variable("n") if above is None else reader.read_end(above)
    is_fixed = all(end.op == "num" and end.value.q == 1 and end.value <= _MAX_FIXED_TERMS for end in (first, last))
    before = first.args[0] if first.op == "add" and first.args[1:] == (ONE,) and first.args[0].op == "var" else None
    is_range = is_fixed or (last.op == "var" and (first in (ZERO, ONE) or before))
    if not (index and is_range) or "_" in index or len(parts) > 2 or (len(parts) == 2 and above is None):
        raise reader.unreadable("the range of {} is not read; it must run from 0, 1 or m + 1 to a name", start)

    def starts_another() -> bool:
        ahead = [reader.peek(k) for k in range(1, 4)]
        is_same_index = ahead[0] not in ("_", "^") or index in ahead[1:]
        return reader.peek() in (r"\sum", r"\prod") and is_same_index

    body = _reach(reader, [index], starts_another)
    if len(parts) < 2 and index not in INDICES and not indexed_by(index, body.free):
        raise reader.unreadable("the range of {} is not given", start)
    if below is None and not indexed_by(index, body.free):
        reader.doubt("{} does not say what it runs over", start)
    if above is None:
        reader.context.open_ended.add(index)
    elif index in reader.context.open_ended and last is not variable("n"):
        reader.doubt("a sum with no upper end is read as running to n, though {} does not", start)
    if above is not None and last.op == "var":
        reader.symbols.ends.setdefault(index, set()).add(last.value)
    elif above is None and "n" not in reader.symbols.ends.get(index, {"n"}):
        reader.doubt("{} is read as running to n, though others over its index do not", start)
    tail = body.args[-1].free if body.op == "mul" else {index}
    if op == "prod" and index not in tail and not indexed_by(index, tail):
        reader.doubt("the last factor of {} may be outside the product; use brackets", start)
    if is_fixed or first is ONE:
        return apply(op, body, variable(index), first, last)
    whole = apply(op, body, variable(index), ONE, last)
    if before is None:
        return reindex(body, index, "0") + whole if op == "sum" else reindex(body, index, "0") * whole
    reader.symbols.ordered_sizes.add((before.value, last.value))
    head = apply(op, body, variable(index), ONE, before)
    return whole - head if op == "sum" else whole / head


def _integral(reader: Reader, below: Tokens | None, above: Tokens | None, start: int) -> Term:
    if above is None and list(below or ()) == [r"\mathbb{R}"]:
        ends = MINUS_INFINITY, INFINITY
    elif below is None or above is None:
        raise reader.unreadable("{} needs both ends: only definite integrals are read", start)
    else:
        ends = reader.read_end(below), reader.read_end(above)
    _move_differential_out_of_fraction(reader)
    reader.open_integrals += 1
    body = ONE if is_differential(reader) else reader.sum()
    reader.open_integrals -= 1
    if not is_differential(reader):
        raise reader.unreadable("{} does not end with a differential such as dx", start)
    reader.next()
    name_start = reader.at
    read_name(reader, reader.symbols)
    over = _variable(reader, reader.tokens[name_start : reader.at])
    if reader.peek() in VISIBLE_OPENERS and over.value[0].isupper():
        raise reader.unreadable("{}(...) integrates against a measure, which is not read", start)
    if reader.has_factor() and (reader.peek() != r"\int" or body is ONE):
        reader.doubt("what follows the differential of {} may belong to the integrand", start)
    return apply("integral", body, over, *ends)


def _move_differential_out_of_fraction(reader: Reader) -> None:
    r"""Turn \frac{f dx}{g} into \frac{f}{g} dx."""
    if (reader.peek(), reader.peek(1)) != (r"\frac", "{"):
        return
    cursor = Cursor(reader.rest())
    fraction, above, below = cursor.next(), cursor.argument(), cursor.argument()
    marks = outermost(above, _DIFFERENTIALS[:2])
    if marks and plain_name(above[marks[-1] + 1 :], reader.symbols) and below and below[0] not in _DIFFERENTIALS:
        opener, closer, one = map(fraction.respelled, "{}1")
        moved = [fraction, opener, *(above[: marks[-1]] or [one]), closer, opener, *below, closer, *above[marks[-1] :]]
        reader.tokens = [*reader.tokens[: reader.at], *moved, *cursor.rest()]


def _limit(reader: Reader, below: Tokens, start: int) -> Term:
    arrows = outermost(below, _APPROACHES)
    if len(arrows) != 1:
        raise reader.unreadable("{} does not say what tends to what", start)
    name, target = split(below, arrows)
    over, side = _variable(reader, name), _APPROACHES[below[arrows[0]]]
    if len(target) > 1 and target[-1] in ("+", "-"):
        side, target = ONE if target[-1] == "+" else -ONE, target[: -2 if target[-2] == "^" else -1]
    point = reader.read_end(target)
    body = _reach(reader, [name[0], f"lim {name[0]}"])
    return apply("limit", body, over, point, ZERO if is_infinite(point) else side)


def derivative(reader: Reader, above: Tokens, below: Tokens) -> Term | None:
    """The derivative that a fraction is, if it is one."""
    if not (above and below[1:] and above[0] in _DIFFERENTIALS and below[0] in _DIFFERENTIALS):
        return None
    if below[0] == "d" and not (starts_name(Cursor(below), 1) or below[1] in ("(", "{")):
        return None
    top = Cursor(above[1:])
    steps = _variables_of(reader, below, _order(top.script()) if top.take("^") else 1)
    name = plain_name(top.rest(), reader.symbols)
    is_varying = reader.symbols.knows(name) or name in {over.value for over, _, _ in steps}
    if name and above[0] != r"\partial" and not is_varying:
        raise Unreadable(f"{name} is differentiated, but is not defined", name)
    slope = _differentiated(reader, reader.read(top.rest()) if top.peek() else _operand(reader), steps)
    return _applied(reader, slope, name) if reader.symbols.parameters(name) and reader.peek() == "(" else slope


def _applied(reader: Reader, slope: Term, function: str) -> Term:
    r"""\frac{df}{dx}(a) is the derivative at a. A bracket that holds more than a name or a number is a factor."""
    start, inside, left = reader.at, reader.enclosed(), reader.symbols.definitions[function].left
    parts = split(inside, outermost(inside, (",", ";")))
    is_point = len(parts) > 1 or lone_name(inside, reader.symbols) or all(map(is_digit, inside))
    if len(parts) != len(left.parameters) or not is_point:
        if len(left.parameters) == 1:
            reader.doubt("{} may be a factor, or the point at which the derivative is taken", start)
        reader.at = start
        return slope
    for at, (name, part) in enumerate(zip(left.parameters, parts, strict=True)):
        point = square_root(reader.read(part)) if name in left.squares else reader.read(part)
        if point.free.intersection(left.parameters[at + 1 :]):
            raise reader.unreadable("the arguments in {} are not in the order of the definition", start)
        slope = slope if point is variable(name) else Term("call", (slope, variable(name), point), AT)
    return slope


def subscripted_derivative(reader: Reader) -> Term:
    r"""\partial_x f, or \partial_x^2 f."""
    reader.next()
    below, above = reader.scripts()
    if below is None:
        raise Unreadable(r"\partial is read only in a fraction or with a subscript")
    step = _variable(reader, below), 1 if above is None else _order(above), False
    return _differentiated(reader, _operand(reader), [step])


def _operand(reader: Reader) -> Term:
    start = reader.at
    bracket_end = start + len(Cursor(reader.rest()).enclosed()) + 2 if reader.peek() in VISIBLE_OPENERS else 0
    body = _reach(reader, [])
    is_parted = reader.at > bracket_end > 0 or outermost(reader.tokens[start : reader.at], [r"\cdot"])
    if body.op == "mul" and (is_parted or any("diff" in factor.ops for factor in body.args[1:])):
        reader.doubt("it is not clear how much of {} is differentiated; use brackets", start)
    return body


def _differentiated(reader: Reader, body: Term, steps: list[_Step]) -> Term:
    body, points = _at_parameters(reader, body, {over.value for over, _, _ in steps})
    for over, count, is_square in steps:
        for _ in range(count if is_square else 1):
            body = apply("diff", body, over, over, 1 if is_square else count)
            body = body / (TWO * over) if is_square else body
    for over, point in points:
        body = Term("call", (body, over, point), AT)
    return body


def _at_parameters(reader: Reader, body: Term, varying: set[str]) -> tuple[Term, list[tuple[Term, Term]]]:
    """The derivative of l(mu_hat) by mu is that of l(mu), at mu_hat. Gives l(mu), and each variable with its point."""
    if body.op == "log":
        inner, points = _at_parameters(reader, body.args[0], varying)
        return apply("log", inner), points
    if body.op != "call" or not reader.symbols.parameters(body.value):
        return body, []
    left = reader.symbols.definitions[body.value].left
    arguments, points = list(body.args), []
    for at, (name, given) in enumerate(zip(left.parameters, body.args, strict=True)):
        if name in varying and not any(name in argument.free for argument in body.args):
            over, is_squared = variable(name), name in left.squares
            arguments[at] = over**2 if is_squared else over
            points.append((over, square_root(given) if is_squared else given))
            if any("_" not in other for other in given.free):
                reader.doubt(f"{name} does not occur in what is differentiated by it", reader.at)
    return Term("call", tuple(arguments), body.value), points


def _order(tokens: Tokens) -> int:
    if not (tokens and len(tokens) < 3 and all(map(is_digit, tokens))) or int("".join(tokens)) > MAX_ORDER:
        raise Unreadable(f"a derivative's order is read only as a number up to {MAX_ORDER}, not {quoted(tokens)}")
    return int("".join(tokens))


def _variables_of(reader: Reader, below: Tokens, order: int) -> list[_Step]:
    parts = split(below, outermost(below, [below[0]]))[1:]
    steps = []
    for part in parts:
        cursor = Cursor(part)
        is_grouped = cursor.peek() in ("(", "{") and not starts_name(cursor)
        name = lone_name(cursor.enclosed() if is_grouped else part, reader.symbols)
        outer = cursor.scripts()[1] if is_grouped else None
        if not name or name.text == "pi" or (is_grouped and cursor.peek()):
            raise Unreadable(f"{quoted(below)} is not the differential of a variable")
        power = 1 if name.power is None else _order(name.power)
        is_square = power == 2 and (is_grouped or len(parts) == order)
        count = (1 if outer is None else _order(outer)) * (1 if is_square else power)
        steps.append((variable(name.text), count, is_square))
    if sum(count for _, count, _ in steps) != order:
        raise Unreadable(f"the order of a derivative, {order}, does not match its denominator {quoted(below)}")
    return steps


def evaluation(reader: Reader, body: Term, below: Tokens, above: Tokens | None) -> Term:
    """[F]_a^b, or F at x = a."""
    if above is None:
        for setting in split(below, outermost(below, ",")):
            over, value = _setting(reader, setting)
            if over is None:
                raise Unreadable(f"the subscript {quoted(below)} on a bracket or a bar does not set a variable")
            body = Term("call", (body, over, value), AT)
        return body
    (first, lower), (second, upper) = _setting(reader, below), _setting(reader, above)
    return Term("call", (body, lower, upper, *filter(None, [first or second])), BETWEEN)


def _setting(reader: Reader, tokens: Tokens) -> tuple[Term | None, Term]:
    *name, value = split(tokens, outermost(tokens, "=")[:1])
    return _variable(reader, name[0]) if name else None, reader.read_end(value)


def evaluation_by_bar(reader: Reader, terms: list[Term]) -> Term:
    """A bar with no partner applies to the last term of a sum, unless the others might be meant too."""
    below, above = reader.scripts()
    if any(term.free & terms[-1].free and not _is_evaluated(term) for term in terms[:-1]):
        reader.doubt("it is not clear how much of {} is evaluated; use brackets", 0)
    return evaluation(reader, terms[-1], below or (), above)


def _is_evaluated(term: Term) -> bool:
    return (term.op == "call" and term.value in (AT, BETWEEN)) or "integral" in term.ops
