"""Expressions exactly as written: building one never simplifies it, so `x/x` keeps its hole at 0.

    op                              args
    num                             none; `value` is a non-negative terminating decimal
    var                             none; `value` is the name
    pi, euler_gamma, oo             none
    add, mul                        two or more; `a - b` is add(a, neg b), `a/b` is mul(a, inv b)
    neg, inv, exp, Phi, ...         one
    pow, polygamma                  base and exponent; order and argument
    diff                            body, variable, point, order
    limit                           body, variable, point, side (-1 left, 1 right, 0 both)
    integral, sum, prod             body, variable, lower end, upper end
    call                            the arguments of a user's function named `value`

The last four built-ins bind their variable in the body. A sum over `i` also binds every `x_i`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import count
from math import prod
from typing import Any
from weakref import ref

from flint import fmpq, fmpz

from proofs.kernel.errors import TooLarge

OVER_DATA = frozenset({"sum", "prod"})
CALCULUS = frozenset({"diff", "limit", "integral"})
BINDERS = OVER_DATA | CALCULUS
MAX_NUMBER_BITS = 4_000_000
MAX_UNROLLED_SIZE = 200_000

# Not a WeakValueDictionary: that cleans up in Python code, which is slower and can swallow a time limit.
_interned: dict[tuple[Any, ...], ref[Term]] = {}


class Term:
    """An immutable expression. Equal terms are one object, so `is` compares them."""

    op: str
    args: tuple[Term, ...]
    value: Any
    free: frozenset[str]
    ops: frozenset[str]
    size: int

    def __new__(cls, op: str, args: tuple[Term, ...] = (), value: Any = None) -> Term:
        key = (op, args, (value.p, value.q) if op == "num" else value)
        known = _interned.get(key)
        self = known() if known else None
        if self is None:
            self = super().__new__(cls)
            self.op, self.args, self.value = op, args, value
            names = [arg.free for arg in args]
            if op in BINDERS:
                names[:2] = [names[0] - self.bound]
            self.free = frozenset([value] if op == "var" else ()).union(*names)
            self.ops = frozenset([op]).union(*[arg.ops for arg in args])
            self.size = 1 + sum([arg.size for arg in args])
            # Last, so that a time limit cannot leave half a term behind.
            _interned[key] = ref(self, partial(_interned.pop, key))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.value)

    @property
    def bound(self) -> frozenset[str]:
        """The names that this binder binds in its body."""
        name = self.args[1].value
        data = indexed_by(name, self.args[0].free) if self.op in OVER_DATA else ()
        return frozenset([name, *data])

    @property
    def is_constant(self) -> bool:
        return not self.free and not self.ops & OVER_DATA

    @cached_property
    def rational(self) -> fmpq | None:
        """The value, if the term is defined and is plain arithmetic on numbers."""
        if self.op == "num":
            return fmpq(self.value)
        if self.free or self.op not in ("add", "mul", "neg", "inv", "pow"):
            return None
        values = [value for arg in self.args if (value := arg.rational) is not None]
        if len(values) < len(self.args):
            return None
        first, last = values[0], values[-1]
        if self.op == "add":
            require_storable(sum(denominator.bit_length() for denominator in {value.q for value in values}) // 2)
            return sum(values, fmpq(0))
        if self.op == "mul":
            require_storable(sum(value.height_bits() for value in values))
            return prod(values, start=fmpq(1))
        if self.op == "neg":
            return -first
        if self.op == "inv":
            return 1 / first if first else None
        if last.q != 1 or (first == 0 and last < 0):
            return None
        if first in (0, 1, -1):
            return first ** (2 - int(last.p % 2)) if last else fmpq(1)
        require_storable((first.height_bits() - 1) * abs(int(last.p)))
        return first ** int(last.p)

    @cached_property
    def text(self) -> str:
        from proofs.kernel.printer import show

        return show(self)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<{self.text}>"

    def __add__(self, other: Term | int | fmpq) -> Term:
        return Term("add", (self, as_term(other)))

    def __sub__(self, other: Term | int | fmpq) -> Term:
        return self + -as_term(other)

    def __mul__(self, other: Term | int | fmpq) -> Term:
        return Term("mul", (self, as_term(other)))

    def __truediv__(self, other: Term | int | fmpq) -> Term:
        return self * Term("inv", (as_term(other),))

    def __pow__(self, other: Term | int | fmpq) -> Term:
        return Term("pow", (self, as_term(other)))

    def __neg__(self) -> Term:
        return Term("neg", (self,))


def require_storable(bits: int) -> None:
    if bits > MAX_NUMBER_BITS:
        raise TooLarge("a number has more than a million digits")


def number(value: int | fmpz | fmpq) -> Term:
    """The term for a rational: `3`, `-2/7`, or a decimal where that is how one would write it."""
    value = fmpq(value)
    if value < 0:
        return -number(-value)
    if value.q == 1 or (value.q >= 1000 and fmpz(10) ** value.q.bit_length() % value.q == 0):
        return Term("num", value=value)
    return number(value.p) / number(value.q)


def as_term(value: Term | int | fmpq) -> Term:
    return value if isinstance(value, Term) else number(value)


def variable(name: str) -> Term:
    return Term("var", value=name)


def apply(op: str, *args: Term | int | fmpq) -> Term:
    return Term(op, tuple(map(as_term, args)))


ZERO, ONE, TWO = number(0), number(1), number(2)
PI, EULER_GAMMA, INFINITY = Term("pi"), Term("euler_gamma"), Term("oo")
MINUS_INFINITY = -INFINITY


def is_infinite(term: Term) -> bool:
    return term is INFINITY or term is MINUS_INFINITY


def total(terms: Iterable[Term]) -> Term:
    """The sum without its zeros."""
    kept = tuple(term for term in terms if term is not ZERO)
    return Term("add", kept) if len(kept) > 1 else kept[0] if kept else ZERO


def product(terms: Iterable[Term]) -> Term:
    """The product without its ones. A zero swallows the rest, so all must be known defined."""
    kept = tuple(term for term in terms if term is not ONE)
    if ZERO in kept:
        return ZERO
    if not kept or kept[0].op == "inv":
        kept = (ONE, *kept)
    return Term("mul", kept) if len(kept) > 1 else kept[0]


def scaled(coefficient: fmpq, term: Term) -> Term:
    """The multiple as one would write it: `-x`, `3*x/2`."""
    if coefficient < 0:
        return -scaled(-coefficient, term)
    factors = term.args if term.op == "mul" else (term,)
    multiple = number(coefficient)
    if multiple.op == "num":
        return product([multiple, *factors])
    return product([multiple.args[0], *factors, multiple.args[1]])


def subterms(term: Term, into_binders: bool = True) -> Iterator[Term]:
    """Each distinct subterm once, inner ones first."""
    seen: set[Term] = set()
    stack = [(term, False)]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            args = node.args if into_binders or node.op not in BINDERS else node.args[2:]
            stack.extend((arg, False) for arg in reversed(args))


def indexed_by(index: str, names: Iterable[str]) -> list[str]:
    return sorted(name for name in names if name.endswith(f"_{index}"))


def fresh_name(wanted: str, taken: Iterable[str]) -> str:
    """A name that is not taken, as a variable or as a subscript."""
    used = {name.rpartition("_")[2] for name in taken}
    stem = wanted.replace("_", "").rstrip("0123456789")
    return next(name for k in count() if (name := f"{stem}{k or ''}") not in used)


def reindex(body: Term, index: str, new: str) -> Term:
    """Turn `i` into `new` and each `x_i` into `x_new`. `new` is a name or a whole number."""
    mapping = {name: variable(name[: -len(index)] + new) for name in indexed_by(index, body.free)}
    return substitute(body, {**mapping, index: number(int(new)) if new.isdigit() else variable(new)})


def rebind(binder: Term, name: str) -> Term:
    """The same binder over a variable called `name`, which must be fresh for its body."""
    body, old, *rest = binder.args
    new = variable(name)
    body = reindex(body, old.value, name) if binder.op in OVER_DATA else substitute(body, {old.value: new})
    return Term(binder.op, (body, new, *rest))


def substitute(term: Term, mapping: Mapping[str, Term]) -> Term:
    """Replace free variables all at once, renaming a binder that would capture a replacement."""
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node.free.isdisjoint(mapping):
            return node
        if node.op == "var":
            return mapping[node.value]
        if node not in done:
            if node.op in BINDERS:
                done[node] = Term(node.op, (*inside(node), *map(visit, node.args[2:])))
            else:
                done[node] = Term(node.op, tuple([visit(arg) for arg in node.args]), node.value)
        return done[node]

    def inside(node: Term) -> tuple[Term, Term]:
        inner = {name: mapping[name] for name in node.args[0].free - node.bound if name in mapping}
        incoming = frozenset[str]().union(*[new.free for new in inner.values()])
        name = node.args[1].value
        if name in incoming or (node.op in OVER_DATA and indexed_by(name, incoming)):
            node = rebind(node, fresh_name(name, incoming | node.args[0].free | {name}))
        return substitute(node.args[0], inner), node.args[1]

    return visit(term)


def replace(term: Term, mapping: Mapping[Term, Term]) -> Term:
    """Replace whole subterms, except in the body of a binder, where names mean something else.

    As with `plug`, a power's domain does not grow.
    """
    done = dict(mapping)
    for node in subterms(term, into_binders=False):
        if node not in done:
            kept = 2 if node.op in BINDERS else 0
            args = (*node.args[:kept], *[done[arg] for arg in node.args[kept:]])
            is_exposed = node.op == "pow" and args[1] is not node.args[1]
            done[node] = _real_power(*args) if is_exposed else Term(node.op, args, node.value)
    return done[term]


def is_whole(term: Term) -> bool:
    return term.rational is not None and term.rational.q == 1


def _real_power(base: Term, exponent: Term) -> Term:
    """The power, with no value at a negative base even if the exponent has turned out to be whole."""
    is_positive = (base.rational or 0) > 0
    # A high power of a rational would be worked out in full.
    if not is_whole(exponent) or (is_positive and abs(exponent.rational or fmpq(0)) < 1000):
        return base**exponent
    if (exponent.rational or 0) > 0 and not is_positive:
        return apply("sqrt", base) ** (TWO * exponent)
    return apply("exp", exponent * apply("log", base))


def plug(term: Term, mapping: Mapping[str, Term]) -> Term:
    """Substitute without enlarging the domain: `x^b` needs x >= 0 even where b is given a whole value."""
    if "pow" not in term.ops:
        return substitute(term, mapping)

    def restore(node: Term) -> Term:
        is_marked = node.op == "pow" and node.args[1].op == "mark"
        return _real_power(node.args[0], *node.args[1].args) if is_marked else node

    def mark(node: Term) -> Term:
        return node.args[0] ** Term("mark", node.args[1:]) if node.op == "pow" and node.args[1].free else node

    return rebuilt(substitute(rebuilt(term, mark), mapping), restore)


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    """Apply `change` to every node, inner ones first and inside binders too."""
    done: dict[Term, Term] = {}
    for node in subterms(term):
        done[node] = change(Term(node.op, tuple([done[arg] for arg in node.args]), node.value))
    return done[term]


def unrolled(term: Term) -> Term:
    """Write out each sum and product whose ends are numbers."""

    def unroll(node: Term) -> Term:
        if node.op not in OVER_DATA or node.args[3].op != "num":
            return node
        body, index, first, last = node.args
        if (last.value - first.value) * body.size > MAX_UNROLLED_SIZE:
            raise TooLarge("a sum or product is too long to write out")
        parts = [reindex(body, index.value, str(k)) for k in range(int(first.value), int(last.value) + 1)]
        if len(parts) < 2:
            return parts[0] if parts else ZERO if node.op == "sum" else ONE
        return Term("add" if node.op == "sum" else "mul", tuple(parts))

    return rebuilt(term, unroll) if term.ops & OVER_DATA else term
