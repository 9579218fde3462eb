"""Why likelihood theory may not apply to a model: its support moves, it is not normalised, or it is not identified."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from numerics.fitting.information import flat_direction
from proofs.kernel.errors import InputError
from proofs.kernel.terms import Term, substitute, variable
from proofs.models.files import families
from proofs.models.model import Model
from proofs.models.points import Points
from proofs.models.setting import Setting

_TOLERANCE = 1e-9


class Refusal(Exception):
    """`kind` is `support`, `normalisation` or `singular`, and the message gives the reason."""

    def __init__(self, kind: str, reason: str) -> None:
        super().__init__(kind, reason)
        self.kind, self.reason = kind, reason

    def __str__(self) -> str:
        return self.reason


@lru_cache(maxsize=128)
def checked(model: Model) -> Model:
    """The model with its survival function, where that has a closed form. Raises Refusal if it is not regular."""
    if found := moving_support(model):
        raise found
    if model.name in families() and model == Model.load(model.name):
        return model
    setting = Setting(model.replace(at=None))
    if found := refusal(setting):
        raise found
    if model.survival or model.discrete or model.constraints:
        return model
    survival = _derived_survival(model, setting.fresh("M"))
    return model.replace(survival=survival) if survival and not _survival_fault(setting, survival) else model


def _derived_survival(model: Model, threshold: str) -> Term | None:
    from proofs.models.derivation import Derivation

    derivation = Derivation(model.replace(at=None, scheme=None).observed(censor_right=threshold))
    tail = derivation.censored["right"].probability
    return None if tail is None else substitute(derivation.term(tail), {threshold: variable("x")})


def refusal(setting: Setting) -> Refusal | None:
    """The first reason that is found at the setting's sample points."""
    if found := moving_support(setting.model) or not_normalised(setting):
        return found
    if setting.model.survival and (fault := _survival_fault(setting, setting.model.survival)):
        raise InputError(f"survival: {fault}")
    reasons = [singular(setting, point) for point in setting.checks]
    return reasons[0] if all(reasons) else None


def moving_support(model: Model) -> Refusal | None:
    if names := [name for name in model.params if name in model.support.free]:
        consequence = "so the score need not have mean 0, and the Cramer-Rao bound does not apply"
        return Refusal("support", f"the support depends on {' and '.join(names)}, {consequence}")
    return None


def not_normalised(setting: Setting) -> Refusal | None:
    model = setting.model
    # The user's own point may be extreme enough to cost quadrature most of its digits.
    own = setting.at_by_quadrature
    tolerances = [(point, _TOLERANCE) for point in setting.checks] + ([(own, 1e-3)] if own else [])
    for point, tolerance in tolerances:
        data = setting.with_data(point.repeated(40), model.edges.ends)
        values = data(model.density)
        if (faulty := np.flatnonzero(values < 0 if point is own else ~(values >= 0))).size:
            fault = "is negative" if values[faulty[0]] < 0 else "has no value"
            return Refusal("normalisation", f"the density {fault} at {data.taken(faulty)}")
        if abs((mass := setting.quadrature.mass(point)) - 1) > tolerance:
            verb = "the masses sum" if model.discrete else "the density integrates"
            total = f"{mass:.10g}" if mass < 1e100 else "no finite value"
            hint = " (is its support missing?)" if not model.support.lower and not 1e-3 < mass < 1e3 else ""
            return Refusal("normalisation", f"{verb} to {total}, not 1, at {point}{hint}")
    return None


def singular(setting: Setting, point: Points) -> Refusal | None:
    information = setting.quadrature.information(point)
    direction = flat_direction(information) if np.isfinite(information).all() else None
    if direction is None:
        return None
    steps = {name: f"{step:.6g}" for name, step in zip(setting.model.params, direction, strict=True) if step}
    moved = (
        f"({', '.join(steps)}) moves along ({', '.join(steps.values())})" if len(steps) > 1 else f"{min(steps)} moves"
    )
    return Refusal("singular", f"the information is singular: at {point} the score is 0 for all data as {moved}")


def _survival_fault(setting: Setting, survival: Term) -> str | None:
    for point in setting.checks:
        for datum in setting.with_data(point.repeated(3), setting.model.edges.ends).each():
            stated, tail = datum.value(survival), setting.quadrature.mass(point, (datum.columns["x"][0], np.inf))
            if not abs(stated - tail) <= 1e-7 * tail + 1e-13:
                return f"at {datum} it is {stated:.6g}, but the density gives P(X > x) = {tail:.6g}"
    return None
