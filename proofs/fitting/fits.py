"""`proofs.fit`: from a model and data in any of their forms to a confirmed maximum."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from numerics.fitting.constraints import Infeasible
from numerics.fitting.maximum import NoMLE, Problem
from numerics.fitting.sample import Sample, Scheme
from numerics.fitting.starts import landmarks
from proofs.fitting.estimates import Fit
from proofs.fitting.formulas import read_equations, vanishing
from proofs.fitting.observations import EXTRAS, LAYOUTS, Columns, as_sample, from_arrays, from_censored_data
from proofs.fitting.setting import ModelSource, Setting, as_values, contains
from proofs.kernel.errors import InputError

METHODS = ("newton", "em", "scoring", "bfgs", "dfp", "gradient", "counts")
_LARGEST = 1e70  # A Hessian may hold the fourth power of a value.


@np.errstate(all="ignore")
def fit(
    model: ModelSource,
    data: Any = None,
    *,
    time: Any = None,
    event: Any = None,
    lower: Any = None,
    upper: Any = None,
    count: Any = None,
    entry: Any = None,
    column: str | None = None,
    decimal: str | None = None,
    censor_left: Any = None,
    censor_right: Any = None,
    truncate_left: Any = None,
    truncate_right: Any = None,
    fix: Mapping[str, Any] | None = None,
    constraints: str | Iterable[str] = (),
    method: str = "newton",
    start: Mapping[str, Any] | None = None,
) -> Fit:
    """Fit a model by maximum likelihood. Raises `NoMLE` if there is no maximum, and `InputError` for bad input.

    `model` is a family's name, a model file or a `Model`. Give the data as arrays (`time` and `event`, or `lower`
    and `upper`, with `count` and `entry` if need be), or as `data`: an array of values, SciPy's `CensoredData`,
    a data frame or a file's path. With a frame or a file, those keywords and `column` name its columns.

    >>> round(fit("exponential", time=[2, 3, 5], event=[1, 1, 0]).estimate["rate"], 6)
    0.2
    """
    if method not in METHODS:
        raise InputError(f"{method!r} is not a method; the methods are {', '.join(METHODS)}")
    setting = Setting.of(model, fix)
    scheme = setting.scheme(
        censor_left=censor_left, censor_right=censor_right, truncate_left=truncate_left, truncate_right=truncate_right
    )
    roles = {
        "time": time,
        "event": event,
        "lower": lower,
        "upper": upper,
        "value": column,
        "count": count,
        "entry": entry,
    }
    columns = _columns(data, {role: given for role, given in roles.items() if given is not None}, decimal)
    sample = as_sample(columns, setting, scheme)
    is_whole_story = "value" in columns.values and "entry" not in columns.values and not np.ndim(scheme.censor_right)
    declared = scheme if is_whole_story else None
    equations = [*setting.model.constraints, *read_equations(constraints)]
    problem = Problem(setting.law, sample, vanishing(setting, equations), declared)
    if method == "counts":
        problem = Problem(setting.law, _counts_only(sample, problem.scheme), problem.constraints)
    first = [] if start is None else [setting.point(as_values("start", start))]
    if first and not np.isfinite(problem.objective(first[0])).all():
        raise InputError("the likelihood at the start is too small for floating point; start nearer the data")
    try:
        peak = problem.maximise(first)
    except Infeasible:
        raise InputError(
            f"the constraints ({', '.join(map(str, equations))}) cannot be met, or repeat one another"
        ) from None
    except (NoMLE, FloatingPointError) as error:
        _require_computable(problem, error)
        raise
    notes = columns.notes
    if "value" in columns.values and scheme.is_complete and isinstance(data, str | os.PathLike) and not column:
        notes += ("there is no event column and no threshold, so every value is taken as exact",)
    result = Fit(setting, problem, peak, equations, method, first[0] if first else peak.path[0][0], notes)
    for name, span in setting.model.params.items():
        if span.free and not contains(span, (values := setting.constants | result.estimate)[name], values):
            raise NoMLE(f"the likelihood keeps rising up to the edge of the range {span.conditions(name)[0]}")
    return result


def _columns(data: Any, roles: dict[str, Any], decimal: str | None) -> Columns:
    is_file = isinstance(data, str | os.PathLike)
    if is_file or isinstance(data, Mapping) or hasattr(data, "columns"):
        from proofs.fitting.files import from_file
        from proofs.fitting.tables import from_frame

        if unnamed := [role for role, name in roles.items() if not isinstance(name, str)]:
            raise InputError(f"with a table, {unnamed[0]} is the name of one of its columns")
        return from_file(data, roles, decimal) if is_file else from_frame(data, roles)
    if hasattr(data, "num_censored"):
        if roles:
            raise InputError(f"CensoredData takes no {next(iter(roles))}; pass lower and upper instead")
        return from_censored_data(data)
    if data is not None:
        roles = {"time" if "event" in roles and "time" not in roles else "value": data} | roles
    if tuple(role for role in roles if role not in EXTRAS) not in LAYOUTS:
        raise InputError("give the data as time and event, as lower and upper, or as one array of values")
    return from_arrays(roles)


def _counts_only(sample: Sample, scheme: Scheme | None) -> Sample:
    """Forget each exact value, keeping only that it lay between the thresholds."""
    if not scheme or (scheme.censor_left == -np.inf and scheme.censor_right == np.inf):
        raise InputError("the method counts needs data censored at a fixed threshold")
    exact = sample.lower == sample.upper
    lower = np.where(exact, max(scheme.censor_left, scheme.truncate_left), sample.lower)
    return replace(
        sample, lower=lower, upper=np.where(exact, min(scheme.censor_right, scheme.truncate_right), sample.upper)
    )


def _require_computable(problem: Problem, error: ArithmeticError) -> None:
    """A search that floating point defeated says nothing about the likelihood."""
    law, sample = problem.law, problem.sample
    largest = np.abs(landmarks(law, sample)[0]).max()
    if largest > _LARGEST or 0 < largest < 1 / _LARGEST:
        raise InputError(f"values of size {largest:.0e} are beyond floating point here; change their unit") from None
    exact = law.to_y(sample.lower[sample.lower == sample.upper])
    if len(exact) and 0 < np.ptp(exact) < (1e-11 * np.abs(exact).max() if law.family.y_is_x else 1e-4):
        raise InputError(
            "the values agree in too many digits for floating point to find this model's maximum"
        ) from None
    if isinstance(error, FloatingPointError):
        raise InputError(
            "the likelihood is 0, undefined or overflows where it was tried; check the data, or give a start"
        ) from None
