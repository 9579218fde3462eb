"""A model made ready for derivation: constraints solved, thresholds named, and points chosen to check formulas at."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import chain, count, islice, pairwise

import numpy as np

from proofs.kernel.claims import Relation, relation
from proofs.kernel.errors import InputError
from proofs.kernel.terms import ZERO, Term, substitute, variable
from proofs.models.inversion import solutions
from proofs.models.model import Model
from proofs.models.points import Points, point_at, sample
from proofs.models.quadrature import Quadrature

_IN_ORDER = ("truncate_left", "censor_left", "censor_right", "truncate_right")
_CHECKS = 4
_LEAST_MASS = 1e-3


class Setting:
    """`stated` is the user's model, and `model` the same in free parameters and with a name for each threshold.

    `eliminated` gives each parameter that a constraint removed, and `fixed` the value of each new name.
    """

    def __init__(self, stated: Model) -> None:
        self.stated = self.model = stated
        self.taken = {"x", *stated.names}
        self.conditions = stated.conditions
        self.eliminated: dict[str, Term] = {}
        self.fixed: dict[str, Term] = {}
        while self.model.constraints:
            self._eliminate(self.model.constraints[0])
        self._name_thresholds()
        self.quadrature = Quadrature(self.model)
        given = point_at(self.fixed)
        for condition in self._ordering():
            if any(term.free - self.fixed.keys() for term in condition.terms) or given.meeting([condition]).count:
                self.conditions += (condition,) * any(term.free for term in condition.terms)
            else:
                raise InputError(f"scheme: {_ORDER_RULE}, and {condition.map(self.unnamed)} is false")

    def fresh(self, *wanted: str) -> str:
        """The first of these names, or of their numbered forms, that is not in use."""
        numbered = (f"{wanted[0]}_{k}" for k in count(1))
        name = next(name for name in chain(wanted, numbered) if name not in self.taken)
        self.taken.add(name)
        return name

    @cached_property
    def whole_numbers(self) -> frozenset[str]:
        """The names that count: those in a discrete model's ends and thresholds."""
        free = self.model.support.free.union(*[threshold.free for threshold in self.model.scheme.values()])
        return free if self.model.discrete else frozenset()

    @cached_property
    def points(self) -> Points:
        return sample(self.model.names, self.conditions, self.whole_numbers)

    @cached_property
    def checks(self) -> list[Points]:
        """A few points, by preference where every part of the scheme has a fair probability."""
        points = self.points.each()
        fair = list(islice(filter(self._is_fair, points), _CHECKS))
        return fair if len(fair) > 1 else points[:_CHECKS]

    @cached_property
    def at(self) -> Points | None:
        """The user's own point, if values are given."""
        stated = self.stated
        if not stated.at:
            return None
        if missing := [name for name in self.model.names if name not in stated.at | self.fixed]:
            raise InputError(f"at: give a value for {', '.join(missing)} too")
        point = point_at(stated.at | self.fixed)
        point = point_at({name: point.value(term) for name, term in self.eliminated.items()} | stated.at | self.fixed)
        for name, (value,) in point.columns.items():
            if not np.isfinite(value) or (name in self.whole_numbers and name in stated.known and value % 1):
                raise InputError(f"at.{name}: expected a {'whole' if np.isfinite(value) else 'finite'} number")
        for condition in (*stated.conditions, *stated.constraints, *self.conditions):
            if not point.meeting([condition]).count:
                raise InputError(f"at: {point} does not meet {condition.map(self.unnamed)}")
        return point

    @cached_property
    def at_by_quadrature(self) -> Points | None:
        """The user's point, unless it is too extreme for quadrature."""
        return self.at if self.at and self.quadrature.resolves(self.at) else None

    def with_data(self, points: Points, ends: tuple[Term, Term], seed: int = 0) -> Points:
        """The points, each with a value of x in (lower, upper]."""
        data = points.spread("x", *ends, seed)
        return data.having("x", np.ceil(data.columns["x"]) + 0.0) if self.model.discrete else data

    def unnamed(self, term: Term) -> Term:
        """The term with the thresholds as the user gave them."""
        return substitute(term, self.fixed)

    def _is_fair(self, point: Points) -> bool:
        spans = (span for span in pairwise(self.quadrature.window(point)) if span[0] < span[1])
        return not self.model.scheme or all(self.quadrature.mass(point, span) > _LEAST_MASS for span in spans)

    def _eliminate(self, constraint: Relation) -> None:
        """Remove the parameter that stands alone on the left, or else the last one that the constraint settles."""
        if len(self.model.params) == 1:
            raise InputError("constraints: no parameter is left free")
        fault = "cannot be solved for a parameter within its range"
        for name in sorted(self.model.params, key=lambda name: variable(name) is constraint.terms[0])[::-1]:
            branches = list(self._branches(constraint, name))
            if len(branches) == 1:
                formula, self.model, self.conditions = branches[0]
                self.eliminated = {old: substitute(term, {name: formula}) for old, term in self.eliminated.items()}
                self.eliminated[name] = formula
                return
            fault = f"leaves several values of {name}; narrow its range to one of them" if branches else fault
        raise InputError(f"constraints: {constraint} {fault}")

    def _branches(self, constraint: Relation, name: str) -> Iterator[tuple[Term, Model, tuple[Relation, ...]]]:
        """Each solution for the name that lies in its range, with the model and the conditions that it leaves."""
        left, right = constraint.terms
        others = self.model.replace(constraints=self.model.constraints[1:])
        for formula in _solved(name, left - right):
            conditions = tuple(dict.fromkeys(substituted(given, {name: formula}) for given in self.conditions))
            with suppress(InputError):
                reduced = others.reparametrised(None, **{name: formula})
                sample(reduced.names, conditions)
                yield formula, reduced, conditions

    def _name_thresholds(self) -> None:
        """With a name for each threshold, formulas hold for every value, and can be checked at ordinary ones."""
        model = self.model
        idle = {"left": model.edges.lower, "right": model.edges.upper}
        scheme = {
            kind: end for kind, end in model.scheme.items() if model.cuts[kind] is not idle[kind.partition("_")[2]]
        }
        for kind, threshold in scheme.items():
            if threshold.is_constant and not model.discrete:
                name = self.fresh("M", "L") if kind.startswith("censor") else self.fresh("T", "U")
                self.fixed[name], scheme[kind] = threshold, variable(name)
        if model.scheme:
            known = model.as_dict()["known"] | dict.fromkeys(self.fixed)
            self.model = model.replace(scheme=scheme, known=known)

    def _ordering(self) -> Iterator[Relation]:
        model = self.model
        cuts = [model.cuts[kind] for kind in _IN_ORDER if kind in model.cuts]
        for lower, upper in pairwise(end for end in (model.edges.lower, *cuts, model.edges.upper) if end and cuts):
            condition = relation(lower, "<", upper)
            if lower is upper:
                raise InputError(f"scheme: {_ORDER_RULE}, and leave values between them")
            if relation(upper, ">", lower) not in self.conditions and condition not in self.conditions:
                yield condition


_ORDER_RULE = f"thresholds lie inside the support, in the order {', '.join(_IN_ORDER)}"


def _solved(name: str, gap: Term) -> list[Term]:
    """The roots of a gap in which the name is written once, or which is at most quadratic in it."""
    if name not in gap.free:
        return []
    if found := solutions(name, gap, ZERO):
        return found
    import sympy as sp

    from proofs.syntax.symbolic import from_sympy, to_sympy

    symbol = sp.Symbol(name, real=True)
    polynomial = sp.numer(sp.together(to_sympy(gap, {name: symbol}))).as_poly(symbol)
    roots = sp.roots(polynomial) if polynomial is not None and polynomial.degree() <= 2 else ()
    return [from_sympy(root) for root in roots if not root.has(sp.I)]


def substituted(chain: Relation, formulas: Mapping[str, Term]) -> Relation:
    return chain.map(lambda term: substitute(term, formulas))
