"""Read a column of numbers as people write them: with decimal commas, grouped thousands, or words for events."""

from collections.abc import Callable

import pandas as pd

from numerics.primitives import Values
from proofs.kernel.errors import InputError

EMPTY = ["NA", "na", "N/A", "n/a", "NaN", "nan", "NULL", "null"]
_EVENTS = {"true": "1", "false": "0", "yes": "1", "no": "0", "t": "1", "f": "0", "y": "1", "n": "0"}


def numbers(cells: pd.Series, role: str, decimal: str | None, separator: str, place: Callable[[int], str]) -> Values:
    """`separator` is the file's, and `place` says where a row is. An empty cell becomes nan."""
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float)
    text = cells.fillna("").astype(str).str.strip().str.replace("\u2212", "-")
    text = text.mask(text.isin(EMPTY), "")
    if role == "event":
        text = text.str.lower().map(_EVENTS).fillna(text)
    mark = decimal or _decimal_mark(text, separator, role, place)
    grouping = "[,\\s']" if mark == "." else "[.\\s']"
    is_grouped = text.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({grouping}\d{{3}})+([{mark}]\d*)?")
    bare = text.mask(is_grouped, text.str.replace(grouping, "", regex=True))
    bare = bare.str.translate({ord(","): ".", ord("."): "?"}) if mark == "," else bare
    is_bad = (pd.to_numeric(bare, errors="coerce").isna() & (text != "")).to_numpy()
    if is_bad.any():
        row = int(is_bad.argmax())
        raise InputError(f"{place(row)}: {role} is {text.iloc[row][:40]!r}, not a number")
    return bare.mask(text == "", "nan").to_numpy(dtype=object).astype(float)


def _decimal_mark(text: pd.Series, separator: str, role: str, place: Callable[[int], str]) -> str:
    """The mark that a column's numbers show to be decimal. 1,234 alone shows nothing; nor, among semicolons, 1.234."""
    is_unclear = text.str.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
    clear = text[~is_unclear]
    if clear.str.fullmatch(
        r"[^,]*\.(\d{0,2}|\d{4,})([eE].*)?|[^.]*\.\d*[eE].*|.*,\d{3}[.,]\d+|[-+]?(0?|\d{4,})\.\d+"
    ).any():
        return "."
    if clear.str.contains(r",|\..*\.").any():
        return ","
    doubtful = (is_unclear & (text.str.contains(",") | (separator == ";"))).to_numpy()
    if doubtful.any():
        row = int(doubtful.argmax())
        raise InputError(
            f"{place(row)}: in the {role} {text.iloc[row]} the mark may be decimal or may group thousands;"
            " name the decimal mark with --decimal"
        )
    return "."
