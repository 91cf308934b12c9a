"""The user's own cells, row for row with the Table that the same files give."""

import datetime as dt
import warnings
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import Layout
from claimdash.reading.append import align
from claimdash.reading.cells import Cells, Grid, matches
from claimdash.reading.formats import files
from claimdash.reading.formats.files import File
from claimdash.reading.layout import body
from claimdash.reading.values.dates import ISO
from claimdash.table import Table, find_name

FORMATTED_CELLS = 200_000


@dataclass(frozen=True)
class _Written:
    """A sheet's claims with their cells as they were written, and its headers as they were typed."""

    body: body.Body
    headers: list[str]


def original(sources: Sequence[File], table: Table, typed: bool) -> pd.DataFrame:
    """As text or, if `typed`, with the numbers, dates and truth values that a workbook should store as such.

    `table` must be all that was read from these files: no filter, and no rows added up.
    """
    layouts, sheets = list(table.reading.layouts), []
    for source in sources:
        name = files.name_of(source)
        read = tuple(dict.fromkeys(each.sheet for each in layouts if each.sheet and each.file == name))
        for grid in files.grids(source, replace(table.reading.options.of_file(name), sheets=read), typed):
            sheets.append(_as_written(grid, layouts.pop(0), table))
    align([each.body for each in sheets], table.columns())
    parts = [_frame(each.body, table, typed) for each in sheets]
    return (
        parts[0].set_axis(sheets[0].headers, axis=1)
        if len(parts) == 1
        else pd.concat(parts, ignore_index=True)
    )


def number_formats(sources: Sequence[File], table: Table, own: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each cell's format in its xlsx workbook. In a long one, later rows take the last that was looked at."""
    found = {str(name): np.full(len(own), None, object) for name in own}
    for source in sources:
        layouts = [
            each for each in table.reading.layouts if each.file == files.name_of(source) and each.sheet
        ]
        with files.open_bytes(source) as stream, warnings.catch_warnings(action="ignore"):
            if not (
                layouts
                and zipfile.is_zipfile(stream)
                and "xl/workbook.xml" in zipfile.ZipFile(stream).namelist()
            ):
                continue
            book = openpyxl.load_workbook(stream, read_only=True)
            for layout in layouts:
                mine = np.flatnonzero(table.origin["source"] == layout.source)
                numbers = table.origin["row"].to_numpy()[mine]
                last = int(numbers[: max(1, FORMATTED_CELLS // len(found))][-1])
                rows = list(book[layout.sheet].iter_rows(max_row=last, max_col=len(found) + 50))
                headers = rows[layout.header_row - 1] if layout.header_row else ()
                for at, header in enumerate(headers):
                    if (name := find_name(found, str(header.value))) is not None:
                        patterns = np.array([getattr(row[at], "number_format", None) for row in rows], object)
                        found[name][mine] = patterns[numbers.clip(max=len(rows)) - 1]
    for patterns in found.values():
        patterns[patterns == "General"] = None
    return found


def _as_written(grid: Grid, layout: Layout, table: Table) -> _Written:
    raw, grid.layout = list(grid.columns), layout
    rows = table.origin["row"][table.origin["source"] == layout.source].to_numpy()
    first = 1 if grid.names is None else 2
    others = np.setdiff1d(np.arange((layout.header_row or 0) + first, len(grid) + first), rows)
    asked = table.reading.options.of_file(layout.file).header_row
    found = body.find(grid, body.Wishes(asked, rows.tolist(), others.tolist(), table.columns()))
    if layout.header_row == 0 and len(table.reading.layouts) > 1:  # It goes on from the sheet before.
        found.columns = dict(zip(table.columns(), found.columns.values(), strict=False))
    mended = np.flatnonzero(np.isin(rows - first, found.mended))
    headers = []
    for at, (name, cells) in zip(found.places, list(found.columns.items()), strict=True):
        if at >= len(raw):  # Claim numbers from the headings.
            headers.append(name)
            continue
        row = layout.header_row
        header = (
            grid.names[at] if grid.names else raw[at].text(slice(row - 1, row))[0].as_py() if row else name
        )
        # As typed, unless the name was made up or put together from two rows.
        headers.append(header if header.strip() and name.startswith(" ".join(header.split())) else name)
        found.columns[name] = raw[at].take(rows - first).changed(mended, cells.text(mended))
    return _Written(found, headers)


def _frame(found: body.Body, table: Table, typed: bool) -> pd.DataFrame:
    if typed:
        return pd.DataFrame({name: _typed(name, found, table) for name in found.columns}, dtype=object)
    return pd.DataFrame({name: _text(cells.compact(), found.layout) for name, cells in found.columns.items()})


def _dated(cells: Cells, layout: Layout) -> np.ndarray:
    """For each of its values."""
    return matches(cells.values, ISO) & (cells.stored if layout.sheet is None else matches(cells.values, ":"))


def _text(cells: Cells, layout: Layout) -> pd.Series:
    values, dated = cells.values, _dated(cells, layout)
    if matches(values.filter(dated), r" 00:00:00(\.0+)?$").all():
        values = pc.if_else(dated, pc.utf8_slice_codeunits(values, 0, 10), values)
    return pd.Series(values.take(pa.array(cells.codes, mask=~cells.filled())), dtype="str")


def _typed(name: str, found: body.Body, table: Table) -> np.ndarray:
    cells = found.columns[name]
    text, dated = cells.text(), _dated(cells, found.layout)[cells.codes]
    values = text.to_numpy(zero_copy_only=False)
    if found.layout.sheet is not None:
        stored = np.broadcast_to(cells.stored, len(cells.values))[cells.codes]
        truth = stored & matches(text, "^(TRUE|FALSE)$")
        timed = matches(text, r"^([01]\d|2[0-3])(:[0-5]\d){2}$")
        numeric = stored & matches(text, r"^-?[\d.]+(e[-+]?\d+)?$")
        values[truth] = values[truth] == "TRUE"
        values[timed] = [dt.time.fromisoformat(each) for each in values[timed]]
        values[numeric] = values[numeric].astype(float)
    elif table.kinds.get(name) in ("number", "date"):  # As a spreadsheet would read them.
        read = table.frame[name][table.origin["source"] == found.layout.source]
        known = read.notna().to_numpy()
        values[known], dated = read[known].astype(object), dated & ~known
    moments = pd.to_datetime(values[dated], format="ISO8601", errors="coerce")
    values[dated] = np.where(moments.isna(), values[dated], moments.to_pydatetime())
    values[~cells.filled()] = None
    return values
