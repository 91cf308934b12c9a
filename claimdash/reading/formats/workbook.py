"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError
from claimdash.memory import require_memory
from claimdash.reading.cells import Cells, Grid, check_width, matches, texts
from claimdash.reading.formats import apart, xlsx
from claimdash.reading.formats.limits import check_unpacked

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Memory for each byte, unpacked: what a full sheet takes, and the most that a sparse one may.
MEMORY_A_BYTE = {"xml": (3, 15), "binary": (8, 40)}
SEARCHED_BYTES = 100e6
LOCKED = "{} is protected by a password. Open it in Excel, remove the password and save a copy."
DAMAGED = "{} is damaged, cut short or not a workbook. Save it again from Excel."
ERROR_NAMES = {"NA": "#N/A", "Div0": "#DIV/0!", "Name": "#NAME?", "Null": "#NULL!", "Num": "#NUM!"}
ERROR_NAMES |= {"Ref": "#REF!", "Value": "#VALUE!"}


def grids(data: bytes, layout: Layout, asked: tuple[str, ...], every_type: bool = False) -> list[Grid]:
    """The sheets asked for, or else all visible ones that hold anything.

    With `every_type`, each cell's `stored` is looked up, and not only where it changes a number.
    """
    (listed, _), *sheets, (extras, _) = _parsed(data, layout.file, asked, every_type)
    layout = replace(layout, sheets=tuple(listed["sheets"]))
    if asked and not sheets:
        known = ", ".join(layout.sheets)
        raise ClaimdashError(f'{layout.file} has no sheet "{asked[0]}". Its sheets are: {known}.')
    sheets = [(facts, tables) for facts, tables in sheets if tables]
    if not sheets:
        raise ClaimdashError(f"{layout.file} is empty: none of the sheets read holds anything.")
    shown = [(facts, tables) for facts, tables in sheets if facts["visible"] or asked] or sheets
    return [_grid(facts, tables, extras.get(facts["name"], {}), layout) for facts, tables in shown]


def _parsed(data: bytes, name: str, asked: tuple[str, ...], every_type: bool) -> list[apart.Message]:
    zipped = data.startswith(b"PK")
    if not zipped and "EncryptedPackage".encode("utf-16-le") in data:
        raise ClaimdashError(LOCKED.format(name))
    try:
        size, form = _unpacked(data, name) if zipped else (len(data), "binary")
        usual, most = MEMORY_A_BYTE[form]
        require_memory(name, usual * size)
        try:
            return apart.parse("sheets", data, most * size, asked=asked, every_type=every_type)
        except apart.OverrunError as error:
            far = xlsx.farthest_cell(data) if zipped and size < SEARCHED_BYTES else None
            raise ClaimdashError(
                f"{name} takes far more memory to open than its claims can need"
                + (f": a sheet runs to cell {far}. " if far else ". ")
                + "Delete any stray cells far from the claims, or save the sheet as CSV."
            ) from error
    except apart.ParserError as error:
        raise ClaimdashError(
            (LOCKED if "password" in str(error).lower() else DAMAGED).format(name)
        ) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise ClaimdashError(DAMAGED.format(name)) from error


def _unpacked(data: bytes, name: str) -> tuple[int, str]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()
        if not any(re.search(r"workbook\.(xml|bin)$|^content\.xml$|^xl/", member) for member in members):
            raise ClaimdashError(
                f"{name} is a zip archive or a document, not a workbook. Use the CSV or Excel file itself."
            )
        check_unpacked(name, size := sum(member.file_size for member in archive.infolist()))
        if "META-INF/manifest.xml" in members:
            with archive.open("META-INF/manifest.xml") as manifest:
                if b"encryption-data" in manifest.read(1 << 16):
                    raise ClaimdashError(LOCKED.format(name))
    return size, "binary" if any(member.endswith("workbook.bin") for member in members) else "xml"


def _grid(facts: dict[str, Any], tables: dict[str, pa.Table], extras: dict[str, Any], layout: Layout) -> Grid:
    check_width(layout.file, tables["text"].num_columns)
    columns = [Cells.of_encoded(column.combine_chunks()) for column in tables["text"].columns]
    for dtype, mend in {"float": _exact, "duration": _undated, "boolean": _typed}.items():
        for name in tables[dtype].column_names if dtype in tables else ():
            columns[int(name)] = mend(columns[int(name)], tables[dtype][name].combine_chunks())
    first = facts["first_column"]
    merged = [(top, end, at - first) for top, end, at in extras.get("merged", ())]
    uncalculated = [(row, at - first) for row, at in extras.get("uncalculated", ())]
    others: dict[int, dict[int, str]] = {}
    for row, at, detail in facts["errors"]:
        others.setdefault(at, {})[row] = _unconverted(detail)
    for row, at in uncalculated:
        if 0 <= at < len(columns) and row < len(columns[at].codes):
            others.setdefault(at, {})[row] = ""
    for at, cells in others.items():
        columns[at] = columns[at].changed(np.array(list(cells)), texts(list(cells.values())))
    return Grid(
        replace(layout, sheet=facts["name"]),
        [_as_shown(cells) for cells in columns],
        first_column=first,
        merged=merged,
        hidden=extras.get("hidden", ()),
        uncalculated=uncalculated,
    )


def _valid(column: pa.Array) -> np.ndarray:
    return column.is_valid().to_numpy(zero_copy_only=False)


def _exact(cells: Cells, floats: pa.Array) -> Cells:
    """With the decimals that the parser's text leaves off."""
    cut = _valid(floats) & cells.matching(r"^-?(\d+\.\d+|0|[1-9]\d?)$")
    return Cells.of(pc.if_else(cut, floats.cast(pa.large_string()), cells.text()), True)


def _undated(cells: Cells, durations: pa.Array) -> Cells:
    """Numbers in a format that looks like a date's: amounts if they are whole cents, or else hours."""
    rows = np.flatnonzero(_valid(durations))
    days = durations.take(rows).cast(pa.duration("ms")).cast(pa.int64()).to_numpy() / 86_400_000
    if not len(days) or (days.min() >= 0 and days.max() < 1) or len(np.unique(days)) < 3:
        return cells
    values = days if np.allclose(days, days.round(2), rtol=0, atol=1e-7) else days * 24
    return cells.changed(rows, pa.array(values.round(6)).cast(pa.large_string()), True)


def _typed(cells: Cells, truths: pa.Array) -> Cells:
    """Only stored numbers have a truth value. The rest is text, in which 2.526 may be thousands."""
    rows = np.flatnonzero(~_valid(truths))
    return cells.changed(rows, cells.text(rows))


def _unconverted(detail: str) -> str:
    """An error as Excel shows it, or OpenDocument's time of day."""
    if time := re.search(r"PT(\d+)H(\d+)M(\d+)", detail):
        return ":".join(time.groups())
    cause = re.search(r"Error\((\w+)\)", detail)
    return ERROR_NAMES.get(cause[1] if cause else "", "#ERROR")


def _as_shown(cells: Cells) -> Cells:
    """Truth values and times of day, as Excel shows them."""
    values = pc.replace_substring_regex(
        cells.values, r"^(?:1899-12-3[01]|1904-01-01) (\d\d:\d\d:\d\d)", r"\1"
    )
    return replace(
        cells, values=pc.if_else(matches(values, "^(true|false)$"), pc.ascii_upper(values), values)
    )
