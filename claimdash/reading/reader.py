"""From files to a Table."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import pandas as pd

from claimdash.decisions import DATE_ORDERS, DECIMALS, Kind, OneRow, Options
from claimdash.errors import ClaimdashError
from claimdash.reading import rows
from claimdash.reading.append import append, column_of
from claimdash.reading.cells import Grid
from claimdash.reading.formats import files, frames
from claimdash.reading.formats.files import File
from claimdash.reading.join import join as joined
from claimdash.reading.layout import body
from claimdash.table import Table


def read(
    *sources: File,
    join: File | None = None,
    like: Table | None = None,
    options: Options | None = None,
    **choices: Any,
) -> Table:
    """Read claim files, one under another, and add the columns of `join`.

    `choices` are fields of `Options`, such as `sheets=("Claims",)` or `date_order="mdy"`. With `like`, the
    files get that table's options, column names, kinds and spellings, and its decimal mark and date order
    wherever their own cells leave those open.
    """
    if not sources:
        raise ClaimdashError("Name at least one file to read.")
    options = _checked(replace(options or repeatable(like), **choices))
    usual = like.reading.options.sheets if like is not None else ()
    grids = [grid for source in sources for grid in files.grids(source, options, usual)]
    found = {(grid.layout.sheet or "").strip().casefold() for grid in grids}
    for sheet in options.sheets:
        if sheet.strip().casefold() not in found:
            known = ", ".join(dict.fromkeys(name for grid in grids for name in grid.layout.sheets))
            raise ClaimdashError(
                f'There is no sheet "{sheet}". '
                + (f"The sheets are: {known}." if known else "Only workbooks have sheets.")
            )
    table = _table(grids, options, like)
    if join is not None:
        own = Options(kinds=options.kinds, real_values=options.real_values, date_order=options.date_order)
        other = _table(files.grids(join, own), own, like)
        add_up = like is not None and any(each.code == "join_added_up" for each in like.findings)
        table = joined(table, other, options.on, add_up)
    return _finished(table, like)


def from_frame(
    frame: pd.DataFrame, name: str = "DataFrame", *, like: Table | None = None, **choices: Any
) -> Table:
    """A DataFrame, read as if it were a sheet whose header is in row 1. Its index is ignored."""
    grid = frames.frame_grid(frame, name)
    options = _checked(replace(repeatable(like), **choices))
    return _finished(_table([grid], options, like), like)


def repeatable(like: Table | None) -> Options:
    """The options that carry over to another file. Where its cells lie and how they are written do not."""
    if like is None:
        return Options()
    asked = like.reading.options
    no_header = 0 if asked.header_row == 0 else None
    return replace(
        asked, sheets=(), header_row=no_header, separator=None, encoding=None, decimal=None, date_order=None
    )


def _checked(options: Options) -> Options:
    allowed = [
        ("decimal mark", options.decimal or ".", DECIMALS),
        ("date order", options.date_order or "dmy", DATE_ORDERS),
        ("way to make one row", options.one_row, get_args(OneRow)),
        *(("column kind", kind, get_args(Kind)) for kind in options.kinds.values()),
    ]
    for what, value, known in allowed:
        if value not in known:
            raise ClaimdashError(f'"{value}" is not a {what}. Choose from: {" ".join(known)}')
    return options


def _table(grids: Sequence[Grid], options: Options, like: Table | None) -> Table:
    sheets = Counter(grid.layout.sha256 for grid in grids)
    seen: Counter[str] = Counter()
    bodies = []
    for grid in grids:
        layout = grid.layout
        source = (
            f"{layout.file}, {layout.sheet}" if layout.sheet and sheets[layout.sha256] > 1 else layout.file
        )
        seen[source] += 1
        source += f" ({seen[source]})" if seen[source] > 1 else ""
        bodies.append(body.find(grid, source, options.header_row, like.columns() if like is not None else ()))
    return append(bodies, options, like)


def _finished(table: Table, like: Table | None) -> Table:
    options = table.reading.options
    for name in options.kinds if like is None else ():
        column_of(table, name)
    table = rows.filtered(rows.one_row_each(table, options.one_row, options.per), options.filters)
    recipe = (table.reading, list(table.kinds.items()))
    return replace(table, digest=hashlib.sha256(repr(recipe).encode()).hexdigest())
