"""Names and functions: which is which, and how far a function's argument reaches."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from proofs.kernel.parser import MAX_ORDER
from proofs.kernel.terms import EULER_GAMMA, ONE, PI, Term, apply, fresh_name, number, variable
from proofs.syntax.definitions import PRIMED, Unreadable
from proofs.syntax.latex.names import Name, lone_name, plain_name, read_name, starts_name
from proofs.syntax.latex.tokens import VISIBLE_OPENERS, Cursor, Tokens, outermost, split
from proofs.syntax.latex.vocabulary import (
    ACCENTS,
    BIG_OPERATORS,
    FUNCTIONS,
    GREEK,
    INVERSES,
    LETTER_FUNCTIONS,
    MOMENTS,
    SIGNS,
    is_digit,
    word_in,
)

if TYPE_CHECKING:
    from proofs.syntax.latex.grammar import Reader

_GIVEN = (";", r"\mid")
_MINUS_ONE = ["-", "1"]
_NEVER_FACTORS = frozenset("P O o O_p o_p O_P o_P".split())
_OFTEN_FUNCTIONS = frozenset("f g h F G H I J K L M Q R S U V Lambda ell".split())
_NEVER_NAMES = frozenset("const constant Const oo for euler_gamma".split())


def is_applied(reader: Reader) -> bool:
    """Whether the name that starts here is a function with its argument."""
    cursor = Cursor(reader.tokens)
    cursor.at = reader.at
    name = read_name(cursor, reader.symbols).text
    is_function = name in LETTER_FUNCTIONS or name in MOMENTS or reader.symbols.is_function(name)
    return is_function and cursor.peek() in VISIBLE_OPENERS


def named(reader: Reader) -> Term:
    """A variable, a constant, or a function with its arguments."""
    start, symbols = reader.at, reader.symbols
    name = read_name(reader, symbols)
    if _is_moment_under_parameters(name, reader):
        name.subscript = ()
    text = name.text
    is_script = bool(word_in(name.head, r"\mathcal"))
    if reader.context.in_script.setdefault(text, is_script) != is_script:
        raise reader.unreadable("{} is written both plain and in script, and the script letter is not defined", start)
    if word_in(name.head, r"\mathrm") and start and is_digit(reader.tokens[start - 1]) and not _is_known(text, reader):
        reader.doubt("{} may be a unit", start)
    if (indices := set(reader.context.indices).intersection(name.subscript)) and not _is_datum(name, reader):
        raise reader.unreadable(f"{{}} varies with {min(indices)} in a way that is not read", start)
    if text == "e" and name.head != r"\mathit{e}" and not (symbols.knows("e") or name.primes):
        return apply("exp", ONE if name.power is None else reader.read(name.power))
    if text in MOMENTS and text not in symbols.definitions and _is_operator_without_brackets(reader, name):
        return _moment(reader, name, [reader.factor()], start, is_bare=True)
    if reader.peek() in VISIBLE_OPENERS and (call := _call(reader, name, start)):
        return call
    if name.primes or (_order_in(name) and symbols.parameters(text)):
        if len(symbols.parameters(text)) != 1:
            raise reader.unreadable("{} has a prime, but is not defined as a function of one variable", start, text)
        return _own(reader, name, [variable(symbols.parameters(text)[0])], start)
    if text in _NEVER_NAMES or (text == "pi" and name.head != r"\pi") or text in symbols.functions:
        raise reader.unreadable("{} has no value here", start)
    if text == "Delta" and starts_name(reader) and not symbols.knows(text):
        reader.doubt("{} before a name may be a difference", start, is_strong=True)
    constants = {"pi": PI, "gamma_E": EULER_GAMMA} if name.head in (r"\pi", r"\gamma") else {}
    return _raised(reader, constants[text] if text in constants and not symbols.knows(text) else variable(text), name)


def _is_known(text: str, reader: Reader) -> bool:
    return text == "e" or text in MOMENTS or text in LETTER_FUNCTIONS or reader.symbols.knows(text)


def _is_moment_under_parameters(name: Name, reader: Reader) -> bool:
    """E_theta is E where every `sample` line has the parameter theta."""
    symbols, parts = reader.symbols, split(name.subscript, outermost(name.subscript, ","))
    is_moment = name.stem in MOMENTS and name.text not in symbols.definitions
    return is_moment and all(plain_name(part, symbols) in symbols.shared_parameters for part in parts)


def _is_operator_without_brackets(reader: Reader, name: Name) -> bool:
    """An upright E always is. In a document, so is an italic one before a capital, an accent, a sum or a bar."""
    if reader.peek() in VISIBLE_OPENERS or name.head == r"\mathit{E}":
        return False
    is_before_random = reader.peek() in (*ACCENTS, r"\sum", "|", r"\lvert") or (
        len(reader.peek()) == 1 and reader.peek().isupper()
    )
    return name.head != "E" or (is_before_random and reader.symbols.in_document and not reader.symbols.knows("E"))


def _is_datum(name: Name, reader: Reader) -> bool:
    return len(name.subscript) == 1 and f"lim {name.subscript[0]}" not in reader.context.indices


def _raised(reader: Reader, term: Term, name: Name) -> Term:
    if name.power is None:
        return term
    if _is_iterate(name.power):
        raise Unreadable(f"a superscript in brackets on {name.text} may be an index or a derivative, not a power")
    return term ** reader.exponent(name.power)


def _is_iterate(power: Tokens) -> bool:
    is_bracketed = bool(power) and power[0] == "(" and len(Cursor(power).enclosed()) == len(power) - 2
    return is_bracketed and (len(power) <= 3 or is_digit(power[-2]) or "".join(power[1:-1]).isalpha())


def _order_in(name: Name) -> str:
    """The 3 of f^{(3)}, if the name has such a superscript."""
    found = re.fullmatch(r"\(([0-9]{1,3})\)", "".join(name.power or ()))
    return found[1] if found else ""


def _call(reader: Reader, name: Name, start: int) -> Term | None:
    """The name applied to the bracket that follows it. None, with nothing passed over, if it is a factor."""
    text, symbols, bracket = name.text, reader.symbols, reader.at
    inside = reader.enclosed()
    is_list = bool(separators(inside))
    is_lone = bool(lone_name(inside, symbols)) or (bool(inside) and all(map(is_digit, inside)))
    if text in MOMENTS and text not in symbols.definitions:
        return _moment(reader, name, _arguments(reader, inside, MOMENTS[text], start), start)
    is_built_in = text in LETTER_FUNCTIONS and name.head[1:] == text and not symbols.is_function(text)
    if not (is_list or is_lone or name.primes) and _mentions_bare(inside, name, reader):
        if not is_built_in or symbols.knows(text):
            reader.at = bracket
            return None
        is_factor = list(inside[:3]) in (["1", "-", name.head], ["1", "+", name.head])
        reader.doubt(
            r"in {} the letter is both a function and a number; for a product write \cdot", start, is_strong=is_factor
        )
    if symbols.is_function(text):
        return _own(reader, name, _own_arguments(reader, text, inside, start), start)
    if is_built_in:
        if symbols.knows(text) and not is_lone:
            raise reader.unreadable(
                r"in {} the letter may be the function or the number; for a product write \cdot", start
            )
        return _lettered(reader, name, _arguments(reader, inside, 1, start)[0], start)
    if text in ("B", "calB") and not symbols.knows(text) and len(outermost(inside, ",")) == 1 and not name.primes:
        a, b = _arguments(reader, inside, 2, start)
        return _raised(reader, apply("gamma", a) * apply("gamma", b) / apply("gamma", a + b), name)
    is_word = len(word_in(name.head, r"\mathrm")) > 1 and not symbols.knows(text)
    if (is_list or plain_name(inside, symbols)) and not (name.power or symbols.knows(text)):
        symbols.seen_as_functions.add(text)
    is_suspect = text in symbols.seen_as_functions and not symbols.knows(text)
    is_operator = text in _NEVER_FACTORS or name.stem in MOMENTS or is_word or outermost(inside, SIGNS)
    if is_list or is_lone or name.primes or is_suspect or (is_operator and not symbols.knows(text)):
        product = "" if is_list or name.primes or is_operator else r"; if it is a product, write \cdot"
        raise reader.unreadable("{} is not defined as a function" + product, start, text)
    # A factor 2t or -x would need no brackets.
    is_argument = text != "n" and len(inside) == 2 and (inside[0] == "-" or is_digit(inside[0]))
    is_variant = symbols.is_function(name.stem) or name.stem in ("f", "F", "ell")
    if (text in _OFTEN_FUNCTIONS or is_variant or is_argument) and not (name.power or text in symbols.variables):
        reader.doubt(r"{} is read as a product, but may be a function that is not defined", start)
    reader.at = bracket
    return None


def separators(inside: Tokens) -> list[int]:
    """Where the arguments in a bracket are parted. A lone bar parts them, as in f(x|theta)."""
    bars = outermost(inside, "|")
    return sorted(outermost(inside, (",", *_GIVEN)) + (bars if len(bars) == 1 else []))


def leading_arguments(inside: Tokens) -> list[Tokens]:
    """The arguments, without the data that L(theta; x_1, ..., x_n) lists after its semicolon."""
    cuts = separators(inside)
    given = next((at for at in cuts if inside[at] != ","), len(inside))
    is_data = any(token == r"\dots" or word_in(token, r"\mathbf") for token in inside[given:])
    return split(inside[:given], [at for at in cuts if at < given]) if is_data else split(inside, cuts)


def _mentions_bare(inside: Tokens, name: Name, reader: Reader) -> bool:
    """In p(1 - p) the name is a factor, whatever else it is."""
    cursor = Cursor(inside)
    while cursor.peek():
        if cursor.peek() != name.head or cursor.peek(-1) in ("_", r"\hat", r"\bar", r"\tilde"):
            cursor.next()
        elif read_name(cursor, reader.symbols).text == name.text and cursor.peek() not in VISIBLE_OPENERS:
            return True
    return False


def _arguments(reader: Reader, inside: Tokens, count: int, start: int) -> list[Term]:
    cuts = separators(inside)
    if len(cuts) + 1 != count or any(inside[at] != "," for at in cuts):
        raise reader.unreadable("{} is not defined with these arguments", start)
    return [reader.read(part) for part in split(inside, cuts)]


def _own_arguments(reader: Reader, text: str, inside: Tokens, start: int) -> list[Term]:
    parameters, parts = reader.symbols.parameters(text), leading_arguments(inside)
    names = [lone_name(part, reader.symbols) for part in parts]
    if parameters:
        _question_overloading(reader, text, names, len(outermost(inside, ",")) < len(parts) - 1, start)
    if parameters and len(parts) != len(parameters):
        # l(theta) may be short for l(theta; x), or the other way round, where the names show which is meant.
        shown = [name.text.replace("_hat", "") if name else "" for name in names]
        if shown[: len(parameters)] != list(parameters[: len(parts)]):
            raise reader.unreadable(f"{{}} does not have the {len(parameters)} arguments of its definition", start)
        return [*map(reader.read, parts[: len(parameters)]), *map(variable, parameters[len(parts) :])]
    return [reader.read(part) for part in parts]


def _question_overloading(reader: Reader, text: str, names: list[Name | None], is_given: bool, start: int) -> None:
    """Authors tell p(x | theta) from p(theta | x), and p(x) from p(theta), by the letters alone."""
    left, shown = reader.symbols.definitions[text].left, tuple(name.text if name else "" for name in names)
    is_former = shown != left.parameters and (text, *shown) in reader.symbols.former_parameters
    is_moved = any(new != old and new in left.parameters for new, old in zip(shown, left.parameters, strict=False))
    if is_former or (is_moved and is_given):
        raise reader.unreadable("{} may be another function than the one last defined", start)
    for name, parameter in zip(names, left.parameters, strict=False):
        if not name:
            continue
        is_greek = {spelling.partition("_")[0] in GREEK for spelling in (name.text, parameter)}
        if text in ("p", "f") and len(is_greek) > 1 and not reader.symbols.knows(name.text):
            reader.doubt("{} may be the density of another variable", start)
        is_scale = name.text == parameter and (parameter == "sigma" or parameter in left.squares)
        if is_scale and (parameter in left.squares) != bool(name.power):
            reader.doubt("{} may be the same function with its argument written another way", start)


def _own(reader: Reader, name: Name, arguments: list[Term], start: int) -> Term:
    call = Term("call", tuple(arguments), name.text)
    order = _take_order(reader, name, start)
    if order and len(arguments) > 1:
        reader.doubt("the prime in {} does not say which argument varies", start)
    return _raised(reader, Term("call", (call, number(order)), PRIMED) if order else call, name)


def _take_order(reader: Reader, name: Name, start: int) -> int:
    """How often a function is differentiated. What is left of its superscript is a power."""
    order = name.primes
    if written := _order_in(name):
        order, name.power = order + int(written), None
    if list(name.power or ()) == _MINUS_ONE:
        raise reader.unreadable("{} may be an inverse or a reciprocal", start)
    if order > MAX_ORDER:
        raise Unreadable(f"a derivative's order is at most {MAX_ORDER}")
    return order


def _lettered(reader: Reader, name: Name, argument: Term, start: int) -> Term:
    op = LETTER_FUNCTIONS[name.text]
    if op == "Phi" and list(name.power or ()) == _MINUS_ONE and not name.primes:
        return apply("Phiinv", argument)
    is_polygamma = op == "digamma" and (name.primes or _order_in(name))
    order = _take_order(reader, name, start)
    if is_polygamma:
        return _raised(reader, apply("polygamma", order, argument), name)
    over = argument if argument.op == "var" or not order else variable(fresh_name("t", argument.free))
    value = apply(op, over)
    return _raised(reader, apply("diff", value, over, argument, order) if order else value, name)


def _moment(reader: Reader, name: Name, arguments: list[Term], start: int, is_bare: bool = False) -> Term:
    if not (reader.symbols.in_document or name.text in reader.symbols.functions) or name.primes:
        raise reader.unreadable("{} is not defined", start, name.text)
    if len(arguments) != MOMENTS[name.text] or (is_bare and reader.has_factor()):
        raise reader.unreadable("it is not clear how far {} reaches; use brackets", start)
    if name.text == "E" and reader.peek() == "^" and arguments[0].op != "var":  # E(X - mu)^2, but not E(X)^2
        arguments = [reader.suffixed(arguments[0], start)]
        reader.doubt("the power in {} may be inside the expectation or outside it; add brackets", start, is_strong=True)
    return _raised(reader, Term("call", tuple(arguments), name.text), name)


def worded(reader: Reader) -> Term:
    r"""A function such as \log, whose argument needs no brackets."""
    start, command = reader.at, str(reader.next())
    base, power = reader.scripts()
    if command in (r"\max", r"\min"):
        if base is not None or power is not None or reader.peek() not in VISIBLE_OPENERS:
            raise reader.unreadable("{} is read only of two numbers in brackets", start)
        a, b = _arguments(reader, reader.enclosed(), 2, start)
        gap = apply("abs", a - b)
        return Term("add", (a, b, gap if command == r"\max" else -gap)) / 2
    if power is not None and list(power) == _MINUS_ONE and command in INVERSES:
        command, power = INVERSES[command], None
    if (base is not None and command != r"\log") or not all(map(is_digit, power or ())):
        raise reader.unreadable("{} is not known", start)
    value = FUNCTIONS[command](_operand(reader, command, start))
    if base is not None and list(base) not in (["e"], [r"\mathrm{e}"]):
        value = value / apply("log", reader.read(base))
    return value if power is None else value ** reader.read(power)


def _operand(reader: Reader, command: str, start: int) -> Term:
    if reader.peek() in (*VISIBLE_OPENERS, "{"):
        is_visible, argument = reader.peek() != "{", reader.read(reader.enclosed())
        if reader.peek() == "^" and (command == r"\log" or not is_visible):
            argument = reader.suffixed(argument, start)
            reader.doubt("the power in {} may be of the argument or of the value; add brackets", start, is_strong=True)
        elif reader.peek() == "^" and command == r"\exp":
            reader.doubt("the power after {} may be of the argument or of the value; add brackets", start)
        return reader.suffixed(argument, start) if reader.peek() == "!" else argument
    if not reader.has_factor():
        raise reader.unreadable("{} has no clear argument; use brackets", start)
    if reader.peek() in (r"\frac", r"\binom", "|", r"\lvert", *BIG_OPERATORS):
        is_binomial, argument = reader.peek() == r"\binom", reader.factor()
        if reader.has_factor() and (is_binomial or command == r"\exp" or not reader.starts_function()):
            reader.doubt("it is not clear how far {} reaches; use brackets", start)
        return argument
    run = reader.factors(reader.starts_function)
    if reader.peek() in ("/", *VISIBLE_OPENERS) or (len(run) > 1 and run[0].op != "num"):
        reader.doubt("it is not clear how far {} reaches; use brackets", start)
    return Term("mul", tuple(run)) if run[1:] else run[0]
