"""Find the columns of a table, in a text file or a data frame, and read them as numbers."""

from __future__ import annotations

import csv
import io
import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any

import pandas as pd

from numerics.primitives import Values
from proofs.fitting.observations import EXTRAS, LAYOUTS, Columns, from_arrays
from proofs.kernel.errors import InputError
from proofs.models.files import closest

MAX_BYTES = 1_000_000_000
_HEADER_WITHIN = 50  # lines
_SEPARATORS = ";,\t| "
_EMPTY = ["NA", "na", "N/A", "n/a", "NaN", "nan", "NULL", "null"]
_EVENTS = {"true": "1", "false": "0", "yes": "1", "no": "0", "t": "1", "f": "0", "y": "1", "n": "0"}
_COMMENT = re.compile(r"#[ #]|sep=")
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


def _plain(name: Any) -> str:
    return " ".join(str(name).split()).casefold()


def _roles(header: Sequence[Any], named: Mapping[str, str]) -> dict[str, int]:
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


def _unused(header: Sequence[Any], roles: Mapping[str, int]) -> tuple[str, ...]:
    names = [str(name) for place, name in enumerate(header) if place not in roles.values() and str(name).strip()]
    return (f"columns not used: {', '.join(names[:20])}",) if names else ()


def from_frame(frame: Any, named: Mapping[str, str]) -> Columns:
    """A pandas frame, or anything that makes one, such as a dict of columns."""
    try:
        frame = pd.DataFrame(frame)
    except (ValueError, TypeError) as error:
        raise InputError(f"the data are not a table: {error}") from None
    roles = _roles(list(frame.columns), named)
    values = from_arrays({role: frame.iloc[:, place] for role, place in roles.items()}).values
    return Columns(values, lambda row: f"row {frame.index[row]}", _unused(list(frame.columns), roles))


@dataclass(frozen=True)
class _Layout:
    """`start` lines come before the first row."""

    separator: str
    start: int
    header: list[str]
    roles: dict[str, int]


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace")


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line.strip(" \n")], delimiter=separator, skipinitialspace=True))]


def _is_blank(line: str) -> bool:
    return not line.strip(_SEPARATORS + '"\n')


def _splits_alike(lines: list[str], separator: str) -> bool:
    """Whether the first line has as many cells as the next one that is not blank."""
    return len({len(_cells(line, separator)) for line in islice(filterfalse(_is_blank, lines), 2)}) == 1


def _find_layout(content: bytes, named: Mapping[str, str]) -> _Layout:
    """The header is the first line that names the columns to read, whatever title stands above it."""
    lines = list(islice(_lines(content), _HEADER_WITHIN))
    if all(map(_is_blank, lines)):
        raise InputError("the file is empty")
    if "\0" in lines[0]:
        raise InputError("this is not UTF-8 text; save the table as CSV in UTF-8")
    for at, line in enumerate(lines):
        for separator in _SEPARATORS:
            header = _cells(line, separator)
            with suppress(InputError):
                roles = _roles(header, named)
                if "value" not in roles or ("value" in named and _splits_alike(lines[at:], separator)):
                    return _Layout(separator, at + 1, header, roles)
    return _layout_from_numbers(lines, named)


def _layout_from_numbers(lines: list[str], named: Mapping[str, str]) -> _Layout:
    """A plain column, or else a table whose header the error should quote.

    In a plain column a bad first value looks like a header under a title. So the header is the first line after
    the last blank line or comment above the numbers, and a later word is reported as a bad row.
    """
    start, fresh = 0, True
    for at, line in enumerate(lines):
        if _is_blank(line) or _COMMENT.match(line):
            fresh = True
        elif any(map(_NUMBER.fullmatch, re.split(r'[\t;|,"]| {2}', line.strip()))) or _NUMBER.match(line.strip()):
            break
        elif fresh:
            start, fresh = at + 1, False
    else:
        raise InputError(f"no row of numbers was found in the first {_HEADER_WITHIN} lines")
    if start and lines[start - 1].strip(' "\n') in _EMPTY:
        raise InputError(f"line {start}: {lines[start - 1].strip()!r} is neither a header nor a number")
    if not start:
        if re.search(r"\d[\t;|, ]+[-+.\d]", line):
            raise InputError(f"line {at + 1} has several columns and no header; add one, such as time,event")
        return _Layout(";", at, ["value"], _roles(["value"], named))
    heading = lines[start - 1]
    separator = next((mark for mark in "\t;|, " if len(_cells(heading, mark)) == len(_cells(line, mark)) > 1), ";")
    header = _cells(heading, separator)
    return _Layout(separator, start, header, _roles(header, named))


def _records(content: bytes, layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. It is slow, and serves only to place a fault."""
    lines = (line.strip(" \n") + "\n" for line in islice(_lines(content), layout.start, None))
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)
    return ((layout.start + reader.line_num, cells) for cells in reader)


def _require_even_rows(content: bytes, layout: _Layout) -> None:
    width = len(layout.header)
    for line, cells in _records(content, layout):
        if any(cell.strip() for cell in cells) and (len(cells) <= max(layout.roles.values()) or any(cells[width:])):
            shown = layout.separator.join(cells)[:60]
            raise InputError(
                f"line {line}: {shown!r} has {len(cells)} field{'s' * (len(cells) > 1)}, but the header has {width}"
            )


def _numbers(cells: pd.Series, role: str, decimal: str | None, separator: str, place: Callable[[int], str]) -> Values:
    """Cells that pandas did not take for plain numbers."""
    text = cells.fillna("").astype(str).str.strip().str.replace("\u2212", "-")
    text = text.mask(text.isin(_EMPTY), "")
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


def _read(content: bytes, named: Mapping[str, str], decimal: str | None, name: str) -> Columns:
    layout = _find_layout(content, named)
    width, separator = len(layout.header), layout.separator
    # Where the locale may write 1.234 for a thousand, every cell is looked at as text.
    as_text = decimal == "," or (separator == ";" and width > 1 and not decimal)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                _lines(content),
                sep=r"\s+" if separator == " " else separator,
                header=None,
                names=range(width),
                usecols=range(width),
                skiprows=layout.start,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                dtype=str if as_text else None,
            )
    except pd.errors.ParserError as error:
        _require_even_rows(content, layout)
        raise InputError(str(error).strip()) from None
    before = sum(line.count(separator) for line in islice(_lines(content), layout.start))
    is_last_short = frame[width - 1].isna().any()
    if is_last_short or content.count(separator.encode()) != before + len(frame) * (width - 1):
        _require_even_rows(content, layout)
    (kept,) = frame.notna().any(axis=1).to_numpy().nonzero()
    notes = _unused(layout.header, layout.roles)
    if len(kept) < len(frame):
        notes += (f"empty lines skipped: {len(frame) - len(kept):,}",)
        frame = frame.iloc[kept]

    if layout.start > 1:
        notes += (f"the rows begin after line {layout.start}",)

    def line(row: int) -> str:
        return f"line {next(islice(_records(content, layout), int(kept[row]), None))[0]}"

    values = {
        role: frame[at].to_numpy(float)
        if frame[at].dtype.kind in "iuf"
        else _numbers(frame[at], role, decimal, separator if width > 1 else ",", line)
        for role, at in layout.roles.items()
    }
    if words := [
        word
        for word in _EMPTY
        if any(word in frame[at].array for at in layout.roles.values() if frame[at].dtype.kind == "O")
    ]:
        notes += (f"{words[0]} is read as an empty cell",)
    return Columns(values, lambda row: f"{name}, {line(row)}", notes)


def from_file(path: str | os.PathLike[str], named: Mapping[str, str], decimal: str | None = None) -> Columns:
    if decimal not in (None, ".", ","):
        raise InputError(f'the decimal mark is "." or ",", not {decimal!r}')
    name = os.fspath(path)
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"a data file has at most {MAX_BYTES:,} bytes")
        return _read(content, named, decimal, name)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except (InputError, csv.Error) as error:
        raise InputError(f"{name}{',' if str(error).startswith('line ') else ':'} {error}") from None
