"""Write out the names that an author has defined.

A definition is put in before anything is differentiated, summed or integrated, so a binder sees into it: with
w = mu/2, `diff(w, mu)` is 1/2. A binder over a defined name hides that definition: `integral(w, w, 0, 1)` is 1/2 too.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase

from proofs.kernel.errors import InputError
from proofs.kernel.terms import (
    BINDERS,
    ONE,
    OVER_DATA,
    TWO,
    ZERO,
    Term,
    apply,
    fresh_name,
    indexed_by,
    is_infinite,
    reindex,
    substitute,
    subterms,
    variable,
)

MAX_EXPANDED_SIZE = 100_000
MAX_DEPTH = 200
INDICES = frozenset("ijk")
# Letters that stand for the variable of a density rather than for a parameter.
_RUNNING = ("x", "y")
# Letters that are not taken for the positive root of their square, as s and sigma are.
_SIGNED = frozenset("t T z Z x X y Y rho".split())
# Calls that stand for notation whose meaning depends on the definitions. Their arguments are a function's value and
# an order, as in f''(a); a body, a variable and a value; and a body, two ends and perhaps the variable.
PRIMED, AT, BETWEEN = "derivative", "at", "between"


class Unreadable(InputError):
    """Mathematics with no certain meaning. `name`, if any, is what a definition would have to give a meaning to."""

    def __init__(self, cause: str, name: str = "") -> None:
        super().__init__(cause)
        self.name = name


class Ambiguous(Unreadable):
    """A doubt so strong that only a proof of the whole step can settle which reading was meant."""


@dataclass(frozen=True)
class Definiendum:
    """What is defined: a name or a function, itself or `through` its `square` or its `log`.

    `squares` are the parameters that are written as squares, as in l(mu, sigma^2). In a document a function's bare
    name stands for its value; with `needs_arguments`, as in the claim language, that name is a variable.
    """

    name: str
    parameters: tuple[str, ...] = ()
    through: str = ""
    squares: tuple[str, ...] = ()
    needs_arguments: bool = False


@dataclass(frozen=True, eq=False)
class Definition:
    """`body` is None if it could not be read."""

    left: Definiendum
    body: Term | None
    # What the body's names meant when it was written. A name that was free then may be defined later.
    earlier: Mapping[str, Definition]

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.left.parameters

    @property
    def through(self) -> str:
        return self.left.through


def variables(terms: Iterable[Term]) -> set[str]:
    """The free names, and the data under sums."""
    return set[str]().union(*map(_variables, terms))


def sample_sizes(terms: Iterable[Term]) -> set[str]:
    """The names that sums and products run up to."""
    sums = (node for term in terms if term.ops & OVER_DATA for node in subterms(term) if node.op in OVER_DATA)
    return {node.args[3].value for node in sums if node.args[3].op == "var"}


@lru_cache(maxsize=8192)
def _variables(term: Term) -> frozenset[str]:
    sums = (node for node in subterms(term) if node.op in OVER_DATA)
    return term.free.union(*(node.bound - {node.args[1].value} for node in sums))


def split_index(name: str) -> tuple[str, str]:
    """`x_i` and `x_2` are observations of x. `x_bar` and `x_0` are names of their own, with no index."""
    stem, _, index = name.rpartition("_")
    return (stem, index) if stem and (index in INDICES or (index.isdigit() and index != "0")) else (name, "")


def define(left: Definiendum, body: Term | None, known: Mapping[str, Definition]) -> Definition:
    names = {node.value for node in subterms(body) if node.op in ("var", "call")} if body else ()
    return Definition(left, body, {name: known[name] for name in names if name in known})


@dataclass(frozen=True)
class _Frame:
    earlier: Mapping[str, Definition]
    bound: frozenset[str] = frozenset()
    within: tuple[Definition, ...] = ()

    def binding(self, *names: str) -> _Frame:
        return _Frame(self.earlier, self.bound.union(names), self.within)


class Expansion:
    """Expands the terms of one statement, in order. `doubts` collects the places where it had to choose a meaning."""

    def __init__(self, definitions: Mapping[str, Definition]) -> None:
        self.definitions, self.visits = definitions, 0
        self.used: set[str] = set()
        self.doubts: list[Unreadable] = []
        # Free names that are differentiated by a variable that occurs nowhere beside them, with that variable.
        self.unrelated: dict[str, str] = {}
        self.integrated: list[str] = []

    def __call__(self, term: Term) -> Term:
        self.visits = 0
        try:
            expanded = self.visit(term, _Frame({}))
        except RecursionError:
            expanded = None
        if expanded is None or (expanded.size > MAX_DEPTH and _depth(expanded) > MAX_DEPTH):
            raise Unreadable("with its definitions written out, this is nested too deeply")
        return expanded

    def visit(self, term: Term, frame: _Frame) -> Term:
        self.visits += 1
        expanded = self.expand(term, frame)
        if max(expanded.size, self.visits) > MAX_EXPANDED_SIZE:
            raise Unreadable(f"with its definitions written out, this has more than {MAX_EXPANDED_SIZE:,} parts")
        return expanded

    def expand(self, term: Term, frame: _Frame) -> Term:
        if term.op == "call" and term.value in (PRIMED, AT, BETWEEN) and term.value not in self.definitions:
            meanings: dict[str, Callable[..., Term]] = {PRIMED: self.primed, AT: self.at, BETWEEN: self.between}
            return meanings[term.value](frame, *term.args)
        if definition := self.definition_of(term, frame):
            if definition.through == "square" and term.value.partition("_")[0] in _SIGNED:
                raise Unreadable(f"only the square of {term.value} is defined, and not its sign", term.value)
            return _solved(self.meaning(term, definition, frame), definition.through)
        if term.op == "var":
            return self.reindexed(term, frame)
        if term.op in BINDERS:
            return self.binder(term, frame)
        inner = self.definition_of(term.args[0], frame) if term.op in ("log", "pow") else None
        if inner and inner.through == term.op == "log":
            return self.meaning(term.args[0], inner, frame)
        if inner and inner.through == "square" and term.op == "pow" and (half := _half_if_even(term.args[1])):
            square = self.meaning(term.args[0], inner, frame)
            return square if half == 1 else square**half
        return Term(term.op, tuple([self.visit(arg, frame) for arg in term.args]), term.value)

    def definition_of(self, term: Term, frame: _Frame) -> Definition | None:
        if term.op not in ("var", "call") or (term.op == "var" and term.value in frame.bound):
            return None
        found = frame.earlier.get(term.value) or self.definitions.get(term.value)
        if not (found and found.parameters):
            return found if term.op == "var" else None
        # In lambda(t) = lambda*t the bare name is a parameter, and stays one.
        is_also_variable = found.left.needs_arguments or (found.body and term.value in found.body.free)
        return found.earlier.get(term.value) if term.op == "var" and is_also_variable else found

    def meaning(self, term: Term, definition: Definition, frame: _Frame) -> Term:
        body = self.body(term.value, definition, frame)
        given = dict(zip(definition.parameters, term.args or map(variable, definition.parameters), strict=True))
        for name in definition.left.squares if term.args else ():
            given[name] = square_root(given[name])
        return substitute(body, {name: self.visit(arg, frame) for name, arg in given.items()})

    def body(self, name: str, definition: Definition, frame: _Frame) -> Term:
        if definition.body is None:
            raise Unreadable(f"the definition of {name} could not be read", name)
        if definition in frame.within:
            raise Unreadable(f"{name} is defined in terms of itself", name)
        self.used.add(name)
        inside = _Frame(definition.earlier, frame.bound.union(definition.parameters), (*frame.within, definition))
        return self.visit(definition.body, inside)

    def reindexed(self, term: Term, frame: _Frame) -> Term:
        """A definition of r_i also defines r_2, and r_t under a sum over t. Whether it defines r_n is in doubt."""
        stem, _, index = term.value.rpartition("_")
        if not stem or term.value in frame.bound or not (len(index) == 1 or index.isdigit()):
            return term
        for other in ascii_lowercase:
            if (name := f"{stem}_{other}") in self.definitions and self.definition_of(variable(name), frame):
                body = self.definitions[name].body
                if other not in INDICES and not (body and (other in body.free or indexed_by(other, body.free))):
                    continue
                meaning = self.visit(variable(name), frame)
                is_data = bool(indexed_by(other, meaning.free))
                is_observation = is_data and other in INDICES and split_index(term.value)[1]
                if is_observation or (index in frame.bound and (is_data or other in INDICES)):
                    return reindex(meaning, other, index)
                self.doubts.append(Unreadable(f"the definition of {name} may be meant for {term} too", term.value))
        return term

    def binder(self, term: Term, frame: _Frame) -> Term:
        written, over, *rest = term.args
        body = self.visit(written, frame.binding(over.value))
        ends = [self.visit(arg, frame) for arg in rest]
        is_varying = over.value in body.free or indexed_by(over.value, body.free)
        for name in () if is_varying else sorted(written.free):
            function = self.definition_of(variable(name), frame)
            if function and function.parameters and over.value not in function.parameters:
                self.doubts.append(Unreadable(f"{name} has no argument here, and may be meant to vary with {over}"))
        if term.op in ("integral", "limit") and (hidden := self.definition_of(over, frame)) and hidden.body:
            for name in sorted(hidden.body.free & body.free & {*_RUNNING, *self.integrated} - {over.value}):
                self.doubts.append(Unreadable(f"{over} is defined from {name}, so {name} may vary with it"))
        if term.op == "integral":
            self.integrated.append(over.value)
        elif term.op == "diff" and rest[0] is over and ends[0] is not over and body.free & ends[0].free:
            self.doubts.append(Unreadable(f"{over} is defined, so what this derivative holds fixed is not clear"))
        elif term.op == "diff" and over.value not in body.free:
            unrelated = variables([body]) & variables([written]) - sample_sizes([body])
            self.unrelated |= dict.fromkeys(sorted(unrelated), over.value)
            if written is body and body.op == "var":
                self.doubts.append(Unreadable(f"nothing says how {body} depends on {over}", body.value))
        return Term(term.op, (body, over, *ends))

    def primed(self, frame: _Frame, call: Term, order: Term) -> Term:
        definition = self.definition_of(call, frame)
        point, *others = (self.visit(arg, frame) for arg in call.args)
        if definition is None:
            over = point if point.op == "var" else variable(fresh_name("t", point.free))
            return Term("diff", (Term("call", (over, *others), call.value), over, point, order))
        if definition.left.squares:
            raise Unreadable(f"the prime on {call.value} may be for its argument or for that argument's square root")
        body = _solved(self.body(call.value, definition, frame), definition.through)
        first, *rest = definition.parameters
        over = variable(first)
        slope = Term("diff", (body, over, over, order))
        return substitute(slope, {first: point, **dict(zip(rest, others, strict=True))})

    def at(self, frame: _Frame, body: Term, over: Term, value: Term) -> Term:
        return substitute(self.varying(frame, body, over), {over.value: self.visit(value, frame)})

    def varying(self, frame: _Frame, written: Term, over: Term) -> Term:
        body = self.visit(written, frame.binding(over.value))
        if over.value not in body.free and body.free:
            self.doubts.append(Unreadable(f"{over} is given a value where it does not occur"))
        return body

    def between(self, frame: _Frame, written: Term, lower: Term, upper: Term, over: Term | None = None) -> Term:
        if over is None:
            names = self.visit(written, frame.binding(*self.integrated)).free
            candidates = names.intersection(self.integrated) or names
            if len(candidates) > 1 and not self.integrated:
                candidates -= lower.free | upper.free
                self.doubts.append(Unreadable("the variable of [F]_a^b is not named; write it as [F]_{x=a}^{b}"))
            if len(candidates) != 1:
                raise Unreadable("the variable of [F]_a^b is not clear; write it as [F]_{x=a}^{b}")
            over = variable(min(candidates))
        body = self.varying(frame, written, over)
        return _at_end(body, over, self.visit(upper, frame), -ONE) - _at_end(body, over, self.visit(lower, frame), ONE)


def with_primes(term: Term) -> Term:
    """The term for showing only, with f''(a) as its author wrote it."""
    if "call" not in term.ops:
        return term
    args = tuple(map(with_primes, term.args))
    if term.op == "call" and term.value == PRIMED:
        return Term("call", args[0].args, args[0].value + "'" * int(args[1].text))
    return Term(term.op, args, term.value)


def square_root(term: Term) -> Term:
    """The sigma that is meant where this term stands for sigma^2."""
    return term.args[0] if term.op == "pow" and term.args[1] is TWO else apply("sqrt", term)


def _depth(term: Term) -> int:
    depths: dict[Term, int] = {}
    for node in subterms(term):
        depths[node] = 1 + max((depths[arg] for arg in node.args), default=0)
    return depths[term]


def _solved(value: Term, through: str) -> Term:
    return apply({"square": "sqrt", "log": "exp"}[through], value) if through else value


def _half_if_even(exponent: Term) -> int:
    value = exponent.rational
    return int(value.p) // 2 if value is not None and value.q == 1 and value.p % 2 == 0 else 0


def _at_end(body: Term, over: Term, end: Term, side: Term) -> Term:
    """An antiderivative at one end: its limit, where putting the end in would give no value."""
    if is_infinite(end):
        return Term("limit", (body, over, end, ZERO))
    value = substitute(body, {over.value: end})
    is_singular = any(node.op in ("log", "inv") and node.args[0].rational == 0 for node in subterms(value))
    return Term("limit", (body, over, end, side)) if is_singular else value
