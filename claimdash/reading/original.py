"""The user's own cells, row for row with the Table that the same files give."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
import pandas as pd

from claimdash.reading.append import align
from claimdash.reading.cells import Cells, Grid, matches
from claimdash.reading.formats import files, workbook
from claimdash.reading.formats.files import File
from claimdash.reading.layout import body
from claimdash.reading.values.dates import ISO
from claimdash.table import Table

# Digits that a spreadsheet stores as a number without changing them.
SAFE_NUMBER = r"^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$"


def original(sources: Sequence[File], table: Table, typed: bool) -> pd.DataFrame:
    """As text or, if `typed`, with the numbers, dates and truth values that a workbook should store as such.

    `table` must be all that was read from these files: no filter, and no rows added up.
    """
    bodies, headers, options = [], [], table.reading.options
    layouts = table.reading.layouts
    for source in sources:
        sheets = tuple(each.sheet for each in layouts if each.sheet and each.file == files.name_of(source))
        for grid in files.grids(source, options, tuple(dict.fromkeys(sheets))):
            raw = list(grid.columns)
            found = body.find(grid, grid.layout.file, options.header_row, table.columns())
            rows = found.rows - (1 if grid.names is None else 2)
            headers = [
                _header(grid, found, raw, at, name)
                for at, name in zip(found.places, found.columns, strict=True)
            ]
            found.columns = {
                name: raw[at].take(rows) for at, name in zip(found.places, found.columns, strict=True)
            }
            numbers = None
            if typed and grid.layout.sheet:
                with files.open_bytes(source) as stream:
                    stored = workbook.number_cells(stream.read(), grid.layout)
                numbers = [stored[at][rows] for at in found.places]
            bodies.append((found, numbers))
    align([found for found, _ in bodies], table.columns())
    parts = [_frame(found, numbers, table, typed) for found, numbers in bodies]
    return parts[0].set_axis(headers, axis=1) if len(parts) == 1 else pd.concat(parts, ignore_index=True)


def _header(grid: Grid, found: body.Body, raw: list[Cells], at: int, name: str) -> str:
    """As typed, unless the name was made up or put together from two rows."""
    row = found.layout.header_row
    typed = grid.names[at] if grid.names else raw[at].text(slice(row - 1, row))[0].as_py() if row else name
    return typed if typed.strip() and name.startswith(" ".join(typed.split())) else name


def _frame(found: body.Body, numbers: list[np.ndarray] | None, table: Table, typed: bool) -> pd.DataFrame:
    columns = {}
    for at, (name, cells) in enumerate(found.columns.items()):
        text = cells.text()
        values = text.to_numpy(zero_copy_only=False)
        dated = matches(text, ISO) & found.native & (matches(text, ":") | (numbers is None))
        if not typed:
            if matches(text.filter(dated), r" 00:00:00(\.0+)?$").all():
                values[dated] = [each[:10] for each in values[dated]]
        else:
            if numbers is None:
                stored = matches(text, SAFE_NUMBER) & (table.kinds.get(name) == "number")
                stored &= found.native or table.reading.decimal != "," or ~matches(text, r"\.")
            else:
                truth = numbers[at] & matches(text, "^(TRUE|FALSE)$")
                timed = matches(text, r"^([01]\d|2[0-3])(:[0-5]\d){2}$")
                values[truth] = values[truth] == "TRUE"
                values[timed] = [dt.time.fromisoformat(each) for each in values[timed]]
                stored = numbers[at] & matches(text, r"^-?[\d.]+(e[-+]?\d+)?$")
            values[stored] = values[stored].astype(float)
            moments = pd.to_datetime(values[dated], format="ISO8601", errors="coerce")
            values[dated] = np.where(moments.isna(), values[dated], moments.to_pydatetime())
        values[~cells.filled()] = None
        columns[name] = values
    return pd.DataFrame(columns, dtype=object)
