"""Tell from a table's header which column plays which role."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from proofs.fitting.observations import EXTRAS, LAYOUTS, Columns, from_arrays
from proofs.kernel.errors import InputError
from proofs.models.files import closest


def _plain(name: Any) -> str:
    return " ".join(str(name).split()).casefold()


def find_roles(header: Sequence[Any], named: Mapping[str, str]) -> dict[str, int]:
    """The place in the header of each column to read. A role that is not `named` is found under its own name."""
    names, listed = [_plain(name) for name in header], ", ".join(str(name)[:40] for name in header[:20])
    for name in named.values():
        if _plain(name) not in names:
            raise InputError(f"no column is named {name}{closest(_plain(name), names) or f'; there are {listed}'}")
    taken = set(map(_plain, named.values()))
    wanted = {role: role for role in (*LAYOUTS[0], *LAYOUTS[1], *EXTRAS) if role in names and role not in taken}
    wanted |= {role: _plain(name) for role, name in named.items()}
    layouts = [layout for layout in LAYOUTS if not named.keys().isdisjoint(layout)]
    layouts = layouts or [layout for layout in LAYOUTS if wanted.keys() >= set(layout)]
    others = [name for name in names if name and name not in [wanted.get(role) for role in EXTRAS]]
    if not layouts and len(others) == 1 and others[0] not in ("lower", "upper", "event"):
        layouts, wanted["value"] = [("value",)], others[0]
    if len(layouts) != 1 or not wanted.keys() >= set(layouts[0]):
        raise InputError(
            f"cannot tell which of the columns ({listed}) to fit: expected either time and event, or lower and upper;"
            " name others with --time and --event, --lower and --upper, or --column for exact values"
        )
    chosen = {role: wanted[role] for role in (*layouts[0], *EXTRAS) if role in wanted}
    if twice := [name for name in chosen.values() if names.count(name) > 1]:
        raise InputError(f"two columns are named {twice[0]}")
    return {role: names.index(name) for role, name in chosen.items()}


def unused_columns(header: Sequence[Any], roles: Mapping[str, int]) -> tuple[str, ...]:
    names = [str(name) for place, name in enumerate(header) if place not in roles.values() and str(name).strip()]
    return (f"columns not used: {', '.join(names[:20])}",) if names else ()


def from_frame(frame: Any, named: Mapping[str, str]) -> Columns:
    """A pandas frame, or anything that makes one, such as a dict of columns."""
    try:
        frame = pd.DataFrame(frame)
    except (ValueError, TypeError) as error:
        raise InputError(f"the data are not a table: {error}") from None
    roles = find_roles(list(frame.columns), named)
    values = from_arrays({role: frame.iloc[:, place] for role, place in roles.items()}).values
    return Columns(values, lambda row: f"row {frame.index[row]}", unused_columns(list(frame.columns), roles))
