"""A model as the user states it: a density, the ranges of its names, and how it is observed. No SymPy is loaded."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

from proofs.kernel.claims import Relation
from proofs.kernel.errors import InputError
from proofs.kernel.parser import parse_conditions, parse_end, parse_term
from proofs.kernel.terms import BINDERS, ZERO, Term, number, substitute
from proofs.models.files import KEYS, closest, read_model
from proofs.models.intervals import Interval, interval_of

SCHEMES = ("censor_left", "censor_right", "truncate_left", "truncate_right")
MAX_PARAMETERS = 12
MAX_SIZE = 2000
# What textbooks print in densities, and the claim language spells another way.
_HABITS = {
    r"(!(?!=)|\bfactorial\()": "gamma(x + 1) for the factorial of x",
    r"\b(binom|binomial|choose)\(": "gamma(m + 1)/(gamma(x + 1)*gamma(m - x + 1)) for m choose x",
    r"\b(beta|Beta|B)\([^()]*,": "gamma(a)*gamma(b)/gamma(a + b) for the beta function",
    r"\b(e) *(\^|\*\*)": "exp(u) for e^u",
}

Ranges = Mapping[str, Any] | Sequence[str | Relation] | None


class Model:
    """The law of one observation `x`. The arguments are the keys of a model file; formulas are text or SymPy.

    >>> model = Model("rate*exp(-rate*x)", support="x > 0", params={"rate": "rate > 0"})
    >>> model.observed(censor_right="M").known
    {'M': Interval(lower=<0>, upper=None, lower_closed=False, upper_closed=False)}
    """

    def __init__(
        self,
        density: Any,
        params: Ranges = None,
        support: Any = None,
        known: Ranges = None,
        discrete: bool | None = False,
        scheme: Mapping[str, Any] | None = None,
        at: Mapping[str, Any] | None = None,
        survival: Any = None,
        constraints: Sequence[Any] | str | None = None,
        name: str | None = None,
    ) -> None:
        self.name = str(name or "model")
        self._excluded: list[Relation] = []
        self.params, self.known = self._ranges("params", params), self._ranges("known", known)
        self._check_names()
        with key("density"):
            self.density = self._formula(density, "x")
            if unused := [name for name in self.params if name not in self.density.free and name not in str(support)]:
                raise InputError(f"it does not contain the parameter {unused[0]}")
        with key("survival"):
            self.survival = None if survival is None else self._formula(survival, "x")
        with key("discrete"):
            if not isinstance(discrete, bool | None):
                raise InputError(f"expected true or false, not {discrete!r}")
            self.discrete = bool(discrete)
        with key("support"):
            self.support = self._support(support)
        self.scheme = {kind: self._threshold(kind, value) for kind, value in _table("scheme", scheme).items()}
        self.at = {name: self._value(name, value) for name, value in _table("at", at).items()}
        with key("constraints"):
            listed = constraints if isinstance(constraints, list | tuple) else [constraints]
            self.constraints = tuple(self._constraint(chain) for entry in listed for chain in _conditions(entry))

    @classmethod
    def load(cls, source: Model | Mapping[str, Any] | str | os.PathLike[str]) -> Model:
        """A built-in family by its name, a `.toml` or `.json` model file, or a mapping with a file's keys."""
        if isinstance(source, Model):
            return source
        keys = read_model(source)
        try:
            return cls(**keys)
        except InputError as error:
            if isinstance(source, Mapping):
                raise
            raise InputError(f"{os.fspath(source)}: {error}") from None

    @property
    def names(self) -> dict[str, Interval]:
        """The known constants, then the parameters."""
        return self.known | self.params

    @property
    def conditions(self) -> tuple[Relation, ...]:
        """What is assumed of the parameters and the known constants."""
        ranges = (chain for name, span in (self.params | self.known).items() for chain in span.conditions(name))
        return (*ranges, *self._excluded)

    @property
    def edges(self) -> Interval:
        """The support as (lower, upper], which for a discrete model starts just before its first value."""
        lower, upper = self.support.lower, self.support.upper
        if not self.discrete:
            return Interval(lower, upper)
        return Interval(
            lower and _last_whole(lower, not self.support.lower_closed),
            upper and _last_whole(upper, self.support.upper_closed),
        )

    @property
    def cuts(self) -> dict[str, Term]:
        """Where the scheme cuts the support into parts (a, b]. A count censored on the right at M is M or more."""
        if not self.discrete:
            return self.scheme
        return {kind: _last_whole(threshold, kind != "censor_right") for kind, threshold in self.scheme.items()}

    def as_dict(self) -> dict[str, Any]:
        """The keys of a model file that states this model."""

        def text(name: str, span: Interval) -> str | None:
            excluded = [chain for chain in self._excluded if name in chain.terms[0].free | chain.terms[1].free]
            return ", ".join(map(str, [*span.conditions(name), *excluded])) or None

        return {
            "name": self.name,
            "density": str(self.density),
            "support": text("x", self.support),
            "discrete": self.discrete,
            "params": {name: text(name, span) for name, span in self.params.items()},
            "known": {name: text(name, span) for name, span in self.known.items()},
            "scheme": {kind: str(value) for kind, value in self.scheme.items()},
            "at": {name: str(value) for name, value in self.at.items()},
            "survival": self.survival and str(self.survival),
            "constraints": list(map(str, self.constraints)),
        }

    def replace(self, **changes: Any) -> Model:
        """The model with other values for some of its keys."""
        if unknown := sorted(changes.keys() - KEYS):
            raise InputError(f"{unknown[0]} is not a key of a model{closest(unknown[0], KEYS)}")
        stale = {"survival": None} if changes.keys() & {"density", "support"} else {}
        return Model(**self.as_dict() | stale | changes)

    def knowing(self, *names: str) -> Model:
        """The model in which these parameters are known constants."""
        keys = self.as_dict()
        for name in names:
            if name not in self.names:
                raise InputError(f"{name} is not a parameter; the parameters are {', '.join(self.params)}")
            if name in keys["params"]:
                keys["known"][name] = keys["params"].pop(name)
        return Model(**keys)

    def observed(self, **scheme: Any) -> Model:
        """The model under censoring or truncation, as in `observed(censor_right="M")`. A new name becomes known."""
        keys = self.as_dict()
        for kind, value in scheme.items():
            with key(f"scheme.{kind}"):
                threshold = as_formula(value)
            if threshold.op == "var" and threshold.value not in self.names:
                inside = Interval() if self.support.free & self.params.keys() else self.support.interior()
                keys["known"][threshold.value] = inside.conditions(threshold.value)
            keys["scheme"][kind] = threshold
        return Model(**keys)

    def reparametrised(self, params: Ranges | str, /, **old: Any) -> Model:
        """The model in new parameters, each replaced one given as a formula in them. `params` gives their ranges.

        >>> Model.load("exponential").reparametrised({"theta": "theta > 0"}, rate="1/theta").density
        <(1/theta)*exp(-(1/theta)*x)>
        """
        if unknown := sorted(old.keys() - self.params.keys()):
            raise InputError(f"{unknown[0]} is not a parameter; the parameters are {', '.join(self.params)}")
        with key("params"):
            formulas = {name: as_formula(value) for name, value in old.items()}
            new = _named("params", _conditions(params) if isinstance(params, str) else params)
        unbounded = [name for term in formulas.values() for name in sorted(term.free - self.names.keys() - new.keys())]
        new |= dict.fromkeys(unbounded)

        def change(term: Term) -> Term:
            return substitute(term, formulas)

        keys = self.as_dict()
        changed = self.replace(
            density=change(self.density),
            survival=self.survival and change(self.survival),
            support=[chain.map(change) for chain in self.support.conditions("x")],
            params={name: text for name, text in keys["params"].items() if name not in old} | new,
            at={name: value for name, value in self.at.items() if name not in old},
            constraints=[chain.map(change) for chain in self.constraints],
        )
        if unbounded:
            from proofs.models.points import sample

            points = sample(changed.names, changed.conditions)
            for condition in (chain.map(change) for chain in self.conditions):
                if points.meeting([condition]).count < points.count:
                    raise InputError(f"params: give a range for {' and '.join(unbounded)} in which {condition}")
        return changed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"Model({', '.join(f'{name}={value!r}' for name, value in self.as_dict().items() if value)})"

    def _ranges(self, section: str, given: Ranges) -> dict[str, Interval]:
        ranges = {}
        for written, text in _named(section, given).items():
            with key(f"{section}.{written}"):
                name, conditions = _name(written), _conditions(text)
                if name == "x":
                    raise InputError("x is the observation; choose another name")
                for chain in conditions:
                    if not any(name in term.free for term in chain.terms):
                        raise InputError(f"the condition {chain} does not mention {name}")
                    if "!=" in chain.operators and chain not in self._excluded:
                        self._excluded.append(chain)
                ranges[name] = interval_of(name, conditions)
        return ranges

    def _check_names(self) -> None:
        with key("params"):
            if not self.params:
                raise InputError('list at least one parameter with its range, as in sigma = "sigma > 0"')
            if len(self.params) > MAX_PARAMETERS:
                raise InputError(f"a model has at most {MAX_PARAMETERS} parameters, not {len(self.params)}")
            if twice := sorted(self.params.keys() & self.known.keys()):
                raise InputError(f"{twice[0]} is also listed as known")
        for name, span in self.names.items():
            with key(f"{'params' if name in self.params else 'known'}.{name}"):
                self._require_declared(span.free)

    def _require_declared(self, used: frozenset[str]) -> None:
        if missing := sorted(used - self.names.keys()):
            raise InputError(f"{missing[0]} is listed in neither params nor known{closest(missing[0], self.names)}")

    def _formula(self, value: Any, *others: str) -> Term:
        for habit, advice in _HABITS.items() if isinstance(value, str) else ():
            if (found := re.search(habit, value)) and found[1] not in self.names:
                raise InputError(f"write {advice}")
        term = as_formula(value)
        if binders := sorted(term.ops & BINDERS):
            raise InputError(f"expected a closed formula, without {binders[0]}")
        if term.size > MAX_SIZE:
            raise InputError(f"the formula has more than {MAX_SIZE:,} parts")
        self._require_declared(term.free - set(others))
        return term

    def _support(self, value: Any) -> Interval:
        conditions = _conditions(value)
        for chain in conditions:
            if "!=" in chain.operators or not any("x" in term.free for term in chain.terms):
                raise InputError(f"expected an interval of x, such as x > 0 or 0 < x < 1, not {chain}")
        positive = [name for name, span in self.names.items() if span.lower is ZERO and not span.lower_closed]
        support = interval_of("x", conditions, positive)
        self._require_declared(support.free)
        return support

    def _threshold(self, kind: str, value: Any) -> Term:
        with key(f"scheme.{kind}"):
            if kind not in SCHEMES:
                raise InputError(f"expected one of {', '.join(SCHEMES)}")
            threshold = self._formula(value)
            if estimated := sorted(threshold.free & self.params.keys()):
                raise InputError(f"a threshold must be known, and {estimated[0]} is a parameter")
            return threshold

    def _value(self, name: str, value: Any) -> Term:
        with key(f"at.{name}"):
            self._require_declared(frozenset([name]))
            term = as_formula(value)
            if not term.is_constant:
                raise InputError(f"expected a number, not {term}")
            return term

    def _constraint(self, chain: Relation) -> Relation:
        used = frozenset[str]().union(*[self._formula(term).free for term in chain.terms])
        if chain.operators != ("=",) or used.isdisjoint(self.params):
            raise InputError(f"expected one equation in the parameters, such as p + q = 1, not {chain}")
        return chain


@contextmanager
def key(name: str) -> Iterator[None]:
    """Put the key's name in front of an input error."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def as_formula(value: Any) -> Term:
    """The term for text, a number or a SymPy expression."""
    if isinstance(value, Term):
        return value
    if hasattr(value, "free_symbols"):
        from proofs.syntax.symbolic import from_sympy

        return from_sympy(value)
    if isinstance(value, str) or (isinstance(value, Real | Decimal | Fraction) and not isinstance(value, bool)):
        return parse_term(str(value))
    raise InputError("a formula is missing" if value is None else f"expected a formula, not {str(value)[:60]}")


def _last_whole(end: Term, included: bool) -> Term:
    """The last whole number up to the end. An end that is a name stands for a whole number."""
    if end.rational is None:
        return end if included else end - 1
    return number(end.rational.floor() if included else end.rational.ceil() - 1)


def _name(written: str) -> str:
    term = parse_end(written)
    if term.op != "var":
        raise InputError("this is not the name of a variable")
    return str(term.value)


def _conditions(value: Any) -> tuple[Relation, ...]:
    if value is None or isinstance(value, str):
        return parse_conditions(value) if value and value.strip() not in ("", "real") else ()
    if isinstance(value, Relation):
        return (value,)
    if isinstance(value, list | tuple) and not any(isinstance(entry, Real) for entry in value):
        return tuple(chain for entry in value for chain in _conditions(entry))
    if hasattr(value, "free_symbols"):
        from proofs.syntax.symbolic import claim_from_sympy

        return claim_from_sympy(value).relations
    raise InputError(f'expected a condition as text, such as "0 < p < 1", or "" for none, not {str(value)[:60]}')


def _table(section: str, given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"{section}: expected a table of names and values, not {str(given)[:60]!r}")
    return {str(name): value for name, value in (given or {}).items()}


def _named(section: str, given: Ranges) -> dict[str, Any]:
    """A table of ranges. A list may hold names, or conditions that each introduce one new name."""
    if not isinstance(given, list | tuple):
        return _table(section, given)
    named: dict[str, Any] = {}
    for entry in map(str, given):
        with key(section):
            conditions = () if entry.isidentifier() else _conditions(entry)
            new = {name for chain in conditions for term in chain.terms for name in term.free} - named.keys()
            if entry in named or (conditions and len(new) != 1):
                raise InputError(f"{entry!r} should introduce exactly one new name")
        named[new.pop() if conditions else entry] = conditions
    return named
