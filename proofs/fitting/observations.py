"""Check columns of data against a model, row by row, and make them a sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numerics.fitting.sample import Sample, Scheme
from numerics.primitives import Values
from proofs.fitting.setting import Setting
from proofs.kernel.errors import InputError

LAYOUTS = (("time", "event"), ("lower", "upper"), ("value",))
EXTRAS = ("count", "entry")


def _index(row: int) -> str:
    return f"index {row}"


@dataclass(frozen=True)
class Columns:
    """Arrays by their role, with nan for an empty cell. `place` says where a row is, and `notes` what was not read."""

    values: dict[str, Values]
    place: Callable[[int], str] = _index
    notes: tuple[str, ...] = ()

    def require(self, good: Values, fault: str) -> None:
        """Report the first row that is not `good`. `fault` may quote that row's cells by role."""
        if np.count_nonzero(good) < good.size:
            row, others = int(good.argmin()), good.size - int(np.count_nonzero(good)) - 1
            cells = {role: f"{column[row]:.15g}".replace("nan", "empty") for role, column in self.values.items()}
            more = f" (and {others:,} more row{'s' * (others > 1)} like it)" if others else ""
            raise InputError(f"{self.place(row)}: {fault.format(**cells)}{more}")


def _floats(role: str, given: Any) -> Values:
    if getattr(getattr(given, "dtype", None), "kind", "f") in "mMc":
        raise InputError(f"{role} holds {given.dtype} values; convert them to real numbers")
    try:
        if isinstance(given, np.ma.MaskedArray):
            return np.ma.filled(given.astype(float), np.nan)
        return given.to_numpy(float, na_value=np.nan) if hasattr(given, "isna") else np.asarray(given, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{role} must hold numbers: {error}") from None


def from_arrays(given: Mapping[str, Any]) -> Columns:
    """A single number stands for a whole column, except in the first."""
    values = {role: _floats(role, column) for role, column in given.items()}
    first = next(iter(values))
    for role, column in values.items():
        if column.ndim == 0 and role != first:
            values[role] = np.full(values[first].shape, column)
        elif column.ndim != 1:
            raise InputError(f"{role} must be one column of numbers, not of shape {column.shape}")
        elif len(column) != len(values[first]):
            raise InputError(f"{role} has {len(column)} values, but {first} has {len(values[first])}")
    return Columns(values)


def from_censored_data(data: Any) -> Columns:
    """SciPy's `CensoredData`, which has no public view of its values."""
    exact, left, right, between = data._uncensored, data._left, data._right, data._interval
    lower = np.concatenate([exact, np.full(len(left), np.nan), right, between[:, 0]])
    upper = np.concatenate([exact, left, np.full(len(right), np.nan), between[:, 1]])
    return Columns({"lower": lower, "upper": upper}, lambda row: "the censored data")


def _ends(columns: Columns) -> tuple[Values, Values]:
    values = columns.values
    if "lower" in values:
        lower, upper = np.fmax(values["lower"], -np.inf), np.fmin(values["upper"], np.inf)
        columns.require(lower <= upper, "lower {lower} is above upper {upper}")
        columns.require(
            np.isfinite(lower) | np.isfinite(upper), "lower is {lower} and upper is {upper}: give at least one"
        )
        return lower, upper
    role = "time" if "time" in values else "value"
    columns.require(np.isfinite(values[role]), f"the {role} is {{{role}}}, not a finite number")
    if role == "value":
        return values[role], values[role]
    seen = values["event"] == 1
    columns.require(seen | (values["event"] == 0), "event is {event}; it must be 1 (observed) or 0 (censored)")
    return values["time"], np.where(seen, values["time"], np.inf)


def _quoted(columns: Columns) -> str:
    if "lower" in columns.values:
        return "the row with lower {lower} and upper {upper}"
    return "the time {time}" if "time" in columns.values else "the value {value}"


def _censor(columns: Columns, lower: Values, upper: Values, scheme: Scheme, discrete: bool) -> tuple[Values, Values]:
    """In a plain column, a value at or past a threshold is censored there. Other layouts say so themselves."""
    left, right = scheme.censor_left, scheme.censor_right
    if np.ndim(right) and len(right) != len(lower):
        raise InputError(f"censor_right has {len(right)} values for {len(lower)} rows")
    if "value" not in columns.values:
        is_seen = (lower < upper) | ((left <= lower) & (lower <= right))
        columns.require(is_seen, f"{_quoted(columns)} is observed exactly, yet lies past a censoring threshold")
        return lower, upper
    below, above = lower <= left, lower > right if discrete else lower >= right
    return np.where(below, -np.inf, np.minimum(lower, right)), np.where(above & ~below, np.inf, np.maximum(upper, left))


def _within_support(columns: Columns, lower: Values, upper: Values, setting: Setting) -> tuple[Values, Values]:
    """The same rows, with an infinite end wherever the end of the support says as much."""
    law, support = setting.law, setting.model.support
    if law.family.discrete:
        columns.require(
            (lower == np.floor(lower)) & (upper == np.floor(upper)), f"{_quoted(columns)} is not a whole number"
        )
    is_clear_below = law.lower == -np.inf or lower.min() > law.lower
    if is_clear_below and (law.upper == np.inf or upper.max() < law.upper):
        return lower, upper
    exact = lower == upper
    has_lower_end, has_upper_end = (
        support.lower_closed and not law.family.discrete,
        support.upper_closed or law.family.discrete,
    )
    good = ((upper > law.lower) | (exact & has_lower_end)) & ((lower < law.upper) | (exact & has_upper_end))
    good &= ((lower >= law.lower) | (lower == -np.inf)) & ((upper <= law.upper) | (upper == np.inf))
    columns.require(
        good, f"{_quoted(columns)} is outside the support of {setting.model.name}, {support.conditions('x')[0]}"
    )
    return np.where((lower == law.lower) & ~exact, -np.inf, lower), np.where(
        (upper == law.upper) & ~exact, np.inf, upper
    )


def _truncate(columns: Columns, sample: Sample, scheme: Scheme, setting: Setting) -> Sample:
    lower, upper, law = sample.lower, sample.upper, setting.law
    entry: Values = scheme.truncate_left
    limit, exact = scheme.truncate_right, lower == upper
    quoted, start = _quoted(columns), f"the truncation point {entry:.15g}"
    if "entry" in columns.values:
        given = np.fmax(columns.values["entry"], -np.inf)
        columns.require((given >= law.lower) | (given == -np.inf), "the entry {entry} is outside the support")
        entry, start = np.maximum(np.where(given > law.lower, given, -np.inf), entry), "its entry {entry}"
    is_open_ended = (upper == np.inf) & ~exact
    columns.require((upper > entry) & ~(is_open_ended & (lower < entry)), f"{quoted} does not come after {start}")
    columns.require((lower < limit) | (exact & (lower == limit)), f"{quoted} is past the truncation point {limit:.15g}")
    if np.all(entry == -np.inf) and limit == np.inf:
        return sample
    return replace(sample, lower=np.maximum(lower, entry), upper=np.minimum(upper, limit), entry=entry, limit=limit)


def as_sample(columns: Columns, setting: Setting, scheme: Scheme) -> Sample:
    lower, upper = _ends(columns)
    if not len(lower):
        raise InputError("the data have no rows")
    if not scheme.is_complete:
        lower, upper = _censor(columns, lower, upper, scheme, setting.model.discrete)
    sample = Sample(*_within_support(columns, lower, upper, setting), columns.values.get("count"))
    if scheme.is_truncated or "entry" in columns.values:
        sample = _truncate(columns, sample, scheme, setting)
    if (count := sample.count) is None:
        return sample
    columns.require(
        (count >= 0) & (count == np.floor(count)) & (count < 2**53),
        "count is {count}; it must be a whole number, 0 or more",
    )
    if not count.any():
        raise InputError("every count is 0")
    return sample if count.all() else sample.rows(count > 0)
