"""Read a table from a text file: find its header and separator, and know the line of every row."""

import csv
import io
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse, islice
from pathlib import Path

import pandas as pd

from proofs.fitting.numerals import EMPTY, numbers
from proofs.fitting.observations import Columns
from proofs.fitting.tables import find_roles, unused_columns
from proofs.kernel.errors import InputError

MAX_BYTES = 1_000_000_000
_HEADER_WITHIN = 50  # lines
_SEPARATORS = ";,\t| "
_COMMENT = re.compile(r"#[ #]|sep=")
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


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
                roles = find_roles(header, named)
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
    if start and lines[start - 1].strip(' "\n') in EMPTY:
        raise InputError(f"line {start}: {lines[start - 1].strip()!r} is neither a header nor a number")
    if not start:
        if re.search(r"\d[\t;|, ]+[-+.\d]", line):
            raise InputError(f"line {at + 1} has several columns and no header; add one, such as time,event")
        return _Layout(";", at, ["value"], find_roles(["value"], named))
    heading = lines[start - 1]
    separator = next((mark for mark in "\t;|, " if len(_cells(heading, mark)) == len(_cells(line, mark)) > 1), ";")
    header = _cells(heading, separator)
    return _Layout(separator, start, header, find_roles(header, named))


def _records(content: bytes, layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. It is slow, and serves only to place a fault."""
    lines = (line.strip(" \n") + "\n" for line in islice(_lines(content), layout.start, None))
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)
    return ((layout.start + reader.line_num, cells) for cells in reader)


def _is_plainly_even(content: bytes, layout: _Layout, rows: int) -> bool:
    """Whether each of the last lines has as many separators as the header: a quick test that most files pass."""
    mark = layout.separator.encode()
    skeleton = content.translate(None, bytes(range(256)).translate(None, mark + b"\n"))
    skeleton = skeleton if content.endswith(b"\n") else skeleton + b"\n"
    return (b"\n" + skeleton).endswith(b"\n" + (mark * (len(layout.header) - 1) + b"\n") * rows)


def _require_even_rows(content: bytes, layout: _Layout) -> None:
    width = len(layout.header)
    for line, cells in _records(content, layout):
        if any(cell.strip() for cell in cells) and (len(cells) <= max(layout.roles.values()) or any(cells[width:])):
            shown = layout.separator.join(cells)[:60]
            raise InputError(
                f"line {line}: {shown!r} has {len(cells)} field{'s' * (len(cells) > 1)}, but the header has {width}"
            )


def _frame(content: bytes, layout: _Layout, decimal: str | None) -> pd.DataFrame:
    """Every record after the header, the empty ones too."""
    places, separator = range(len(layout.header)), layout.separator
    # Where 1.234 may mean over a thousand, every cell is looked at as text.
    as_text = decimal == "," or (separator == ";" and len(places) > 1 and not decimal)
    lines = _lines(content)
    for _ in range(layout.start):
        lines.readline()
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                lines,
                sep=r"\s+" if separator == " " else separator,
                names=places,
                usecols=places,
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[""],
                dtype=str if as_text else None,
            )
    except pd.errors.ParserError as error:
        _require_even_rows(content, layout)
        raise InputError(str(error).strip()) from None
    if b'"' in content or not _is_plainly_even(content, layout, len(frame)):
        _require_even_rows(content, layout)
    return frame


def _read(content: bytes, named: Mapping[str, str], decimal: str | None, name: str) -> Columns:
    layout = _find_layout(content, named)
    frame = _frame(content, layout, decimal)
    (kept,) = frame.notna().any(axis=1).to_numpy().nonzero()
    cells = {role: frame[at].iloc[kept] for role, at in layout.roles.items()}
    words = sorted(
        {word for column in cells.values() if column.dtype.kind == "O" for word in column[column.isin(EMPTY)]}
    )
    notes = unused_columns(layout.header, layout.roles)
    notes += (f"empty lines skipped: {len(frame) - len(kept):,}",) * (len(kept) < len(frame))
    notes += (f"the rows begin after line {layout.start}",) * (layout.start > 1)
    notes += tuple(f"{word} is read as an empty cell" for word in words)

    def line(row: int) -> str:
        return f"line {next(islice(_records(content, layout), int(kept[row]), None))[0]}"

    separator = layout.separator if layout.header[1:] else ""
    values = {role: numbers(column, role, decimal, separator, line) for role, column in cells.items()}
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
