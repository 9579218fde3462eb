"""A model with numbers for its known constants, as the numeric side needs it."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import Any, TypeGuard

import numpy as np

from numerics.compiler import compile_trees
from numerics.fitting.family import Family, Law, Range
from numerics.fitting.sample import Scheme
from proofs.kernel.errors import InputError
from proofs.kernel.terms import Term
from proofs.models.files import closest
from proofs.models.intervals import Interval
from proofs.models.model import Model, as_formula, key
from proofs.models.regularity import Refusal, checked
from proofs.syntax.trees import to_tree

ModelSource = Model | Mapping[str, Any] | str | os.PathLike[str]


def evaluate(term: Term, values: Mapping[str, float]) -> float:
    if unknown := sorted(term.free - values.keys()):
        raise InputError(f"expected a number, not {term}" if not values else f"{unknown[0]} has no value here")
    try:
        return float(compile_trees([to_tree(term)], list(values))(*values.values())[0])
    except ValueError as error:
        raise InputError(str(error)) from None


def as_number(name: str, value: Any) -> float:
    """A finite number, or a formula for one such as "7/10"."""
    with key(name):
        number = float(value) if isinstance(value, Real) else evaluate(as_formula(value), {})
        if not math.isfinite(number):
            raise InputError(f"expected a finite number, not {value}")
    return number


def _times(given: Any) -> Any:
    with suppress(TypeError, ValueError):
        times = np.asarray(given, dtype=float)
        if times.ndim == 1 and np.isfinite(times).all():
            return times
    raise InputError("censor_right takes a number, or a list of finite numbers")


def as_level(level: float) -> float:
    if not (isinstance(level, Real) and 0 < level < 1):
        raise InputError(f"the level is a probability such as 0.95, not {level}")
    return level


def contains(span: Interval, value: float, values: Mapping[str, float]) -> bool:
    """Whether a value is in a range. An end that needs a name without a value is no bound."""
    for end, is_closed, side in (span.lower, span.lower_closed, 1), (span.upper, span.upper_closed, -1):
        if end and end.free <= values.keys():
            room = side * (value - (float(end.rational) if end.rational is not None else evaluate(end, values)))
            if not (room > 0 or (is_closed and room == 0)):
                return False
    return True


def _range(span: Interval, given: Iterable[str]) -> Range:
    return Range(*[to_tree(end) if end and end.free.issubset(given) else None for end in (span.lower, span.upper)])


def _is_built_in(source: ModelSource) -> TypeGuard[str]:
    """A built-in family never changes, so its name can stand for it in a cache."""
    return isinstance(source, str) and "." not in source


@lru_cache(maxsize=128)
def _compiled(source: Model | str, fixed: frozenset[str]) -> tuple[Model, Family]:
    model = Model.load(source)
    if unknown := sorted(fixed - model.names.keys()):
        hint = closest(unknown[0], model.names) or f"; it has {', '.join(model.names)}"
        raise InputError(f"{model.name} has no parameter {unknown[0][:60]}{hint}")
    # A model that is irregular only in a parameter that the user fixes is no obstacle.
    try:
        survival = checked(model).survival
    except Refusal:
        if fixed.isdisjoint(model.params) or fixed >= model.params.keys():
            raise
        survival = checked(model.knowing(*fixed)).survival
    known = tuple(name for name in model.names if name in fixed or name in model.known)
    parameters: dict[str, Range] = {}
    for name in model.params:
        if name not in fixed:
            parameters[name] = _range(model.params[name], [*known, *parameters])
    trees = to_tree(model.density), to_tree(survival) if survival else None
    return model, Family(*trees, _range(model.edges, known), model.discrete, parameters, known)


@lru_cache(maxsize=128)
def _law(family: Family, known: tuple[float, ...]) -> Law:
    return Law(family, known)


@dataclass(frozen=True)
class Setting:
    """`constants` holds the model's known constants and the parameters that the user fixed."""

    model: Model
    law: Law
    constants: dict[str, float]

    @classmethod
    def of(cls, source: ModelSource, fix: Mapping[str, Any] | None, at: Mapping[str, float] | None = None) -> Setting:
        """A known constant takes its value from `fix`, else from `at`, else from the model's own `at`."""
        fix = as_values("fix", fix)
        model, family = _compiled(source if _is_built_in(source) else Model.load(source), frozenset(fix))
        constants = {}
        for name in family.known:
            value = fix[name] if name in fix else (at or {}).get(name, model.at.get(name))
            if value is None:
                raise InputError(f"the known constant {name} needs a value: fix it, as in --fix {name}=1")
            constants[name] = as_number(name, value)
        require_in_ranges(model, constants)
        return cls(model, _law(family, tuple(constants.values())), constants)

    @property
    def names(self) -> list[str]:
        """The parameters to estimate."""
        return list(self.law.family.parameters)

    def point(self, values: Mapping[str, float]) -> list[Any]:
        """The coordinates of a value for every parameter."""
        if unknown := sorted(values.keys() - set(self.names)):
            raise InputError(f"{unknown[0][:60]} is not among the parameters to estimate ({', '.join(self.names)})")
        if missing := [name for name in self.names if name not in values]:
            raise InputError(f"{missing[0]} needs a value, given as {missing[0]}=NUMBER")
        require_in_ranges(self.model, self.constants | dict(values))
        point = list(self.law.point([values[name] for name in self.names]))
        if not np.isfinite(point).all():
            raise InputError("each value must lie strictly inside its parameter's range")
        return point

    def scheme(self, **given: Any) -> Scheme:
        """The model's thresholds, with any that are `given` in their place. One that hides nothing is infinite."""
        thresholds: dict[str, Any] = {kind: evaluate(term, self.constants) for kind, term in self.model.scheme.items()}
        for kind, value in given.items():
            if kind == "censor_right" and value is not None and np.ndim(value):
                thresholds[kind] = _times(value)
            elif value is not None:
                thresholds[kind] = as_number(kind, value)
        if not thresholds:
            return _COMPLETE
        law = self.law
        if law.family.discrete and "censor_right" in thresholds:  # A count recorded as M is M or more.
            thresholds["censor_right"] = np.ceil(thresholds["censor_right"]) - 1
        for kind in list(thresholds):
            if np.all(thresholds[kind] <= law.lower if kind.endswith("left") else thresholds[kind] >= law.upper):
                del thresholds[kind]
        scheme = Scheme(**thresholds)
        entry, limit = max(scheme.truncate_left, law.lower), min(scheme.truncate_right, law.upper)
        if not entry < limit:
            raise InputError("the truncation leaves no value that could be seen")
        if (
            not np.all((entry < scheme.censor_right) & (scheme.censor_left <= scheme.censor_right))
            or scheme.censor_left >= limit
        ):
            raise InputError("the censoring thresholds are out of order, or leave nothing to observe")
        if scheme.censor_left <= entry:
            scheme = replace(scheme, censor_left=-np.inf)
        return scheme


_COMPLETE = Scheme()


def as_values(option: str, values: Mapping[str, Any] | None) -> dict[str, float]:
    if values is None:
        return {}
    if not isinstance(values, Mapping):
        raise InputError(f'{option} takes names with their values, as in {{"sigma": 40}}')
    return {str(name): as_number(name, value) for name, value in values.items()}


def require_in_ranges(model: Model, values: Mapping[str, float]) -> None:
    for name, value in values.items():
        if not contains(model.names[name], value, values):
            raise InputError(f"{name} = {value:g} is outside its range, {model.names[name].conditions(name)[0]}")
