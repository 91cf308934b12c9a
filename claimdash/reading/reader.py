"""From files to a Table of their rows: which sheets are read, and with which of the user's choices."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.decisions import FileOptions, Layout, Options, Reading
from claimdash.errors import ClaimdashError, EmptyError
from claimdash.reading.append import append
from claimdash.reading.cells import Grid
from claimdash.reading.formats import files, frames
from claimdash.reading.formats.files import File
from claimdash.reading.layout import body
from claimdash.reading.layout.body import Body, Wishes
from claimdash.table import Finding, Severity, Table
from claimdash.vocabulary.hints import key
from claimdash.wording import counted, listing, quoted

SAME_COLUMNS = 0.7


def table_of(
    sources: Sequence[File], options: Options, like: Table | None, joined: bool = False, alone: bool = True
) -> Table:
    """The files' rows, one under another. They are `alone` unless another file is joined to them."""
    known = like.columns() if like is not None else ()
    found: list[Body] = []
    names: Counter[str] = Counter()
    for source in sources:
        names[name := files.name_of(source)] += 1
        shown = name if names[name] == 1 else f"{name} ({names[name]})"
        grids = files.grids(source, own := options.of_file(name, joined))
        if own.sheets == () and like is not None:
            grids = _as_before(grids, like.reading, joined)
        numbered = len(sources) == 1 and not joined
        found += _claims_sheets(grids, shown, own, options, known, numbered)
    _check_sheets([each.layout for each in found], options, joined)
    before = like.reading if like is not None else Reading()
    if joined:
        last = next(iter(before.joined_layouts), Layout(""))
        before = Reading(decimal=last.decimal, date_order=last.date_order)
    return append(found, options, like, before, alone and len(names) == 1)


def table_of_frame(frame: pd.DataFrame, name: str, options: Options, like: Table | None) -> Table:
    found = _claims_sheets([frames.frame_grid(frame, name)], name, options, options, (), True)
    return append(found, options, like, like.reading if like is not None else Reading(), True)


def _as_before(grids: list[Grid], before: Reading, joined: bool) -> list[Grid]:
    """The sheets that the user chose last time, if this workbook has them."""
    file = (before.joined or "") if joined else next((each.file for each in before.layouts), "")
    wanted = {key(name) for name in before.options.of_file(file, joined).sheets}
    chosen = [grid for grid in grids if key(grid.layout.sheet or "") in wanted]
    return chosen if wanted and len(chosen) == len(wanted) else grids


def _check_sheets(layouts: list[Layout], options: Options, joined: bool) -> None:
    """A sheet asked of all files must be in one of them, and one asked of a file in that file."""
    asked = [
        (None, () if joined else options.sheets),
        *((name, own.sheets) for name, own in options.files.items()),
    ]
    for file, sheets in asked:
        own = [each for each in layouts if file in (None, each.file)]
        known = list(dict.fromkeys(name for each in own for name in each.sheets))
        if own and (missing := [name for name in sheets if key(name) not in map(key, known)]):
            hint = f"The sheets are: {', '.join(known)}." if known else "Only workbooks have sheets."
            raise ClaimdashError(f'There is no sheet "{missing[0]}". {hint}')


def _claims_sheets(
    grids: list[Grid], name: str, own: FileOptions, options: Options, known: Collection[str], numbered: bool
) -> list[Body]:
    """The sheets asked for; or else the first sizeable table, with every sheet that has the same columns."""
    found: list[Body] = []
    unread: dict[str, ClaimdashError] = {}
    largest = max(
        grids,
        key=lambda grid: sum(int(cells.filled().sum()) for cells in grid.columns) if len(grids) > 1 else 0,
    )
    for grid in grids:
        grid.layout = replace(grid.layout, source=f"{name}, {grid.layout.sheet}" if len(grids) > 1 else name)
        rows_in, rows_out = (
            _rows_of(grid.layout, rows, numbered) for rows in (options.rows_in, options.rows_out)
        )
        try:
            found.append(body.find(grid, Wishes(own.header_row, rows_in, rows_out, known)))
        except ClaimdashError as error:
            if own.sheets or grid is largest:
                raise
            unread[grid.layout.sheet or ""] = error
    chosen = found if own.sheets or len(grids) == 1 else _largest_family(found)
    if (
        len(chosen) > 1
        and numbered
        and any(str(row).isdigit() for row in (*options.rows_in, *options.rows_out))
    ):
        raise ClaimdashError(f"Several sheets of {name} are read, so name the row's sheet too: SHEET=ROW.")
    if len(chosen) == 1:
        _rename(chosen[0], name)
    if not own.sheets:
        chosen[0].findings += _sheet_findings(chosen, [each for each in found if each not in chosen], unread)
    return chosen


def _rows_of(layout: Layout, rows: Sequence[int | str], numbered: bool) -> list[int]:
    """A bare number counts only where the file is `numbered`: the one that is read."""
    places = (str(row).rpartition("=") for row in rows)
    return [int(row) for source, _, row in places if (source in layout.names if source else numbered)]


def _largest_family(bodies: list[Body]) -> list[Body]:
    """Sheets that share their columns. One with no header goes on from the sheet before, if it is as wide."""
    families: list[list[Body]] = []
    for before, each in zip([None, *bodies], bodies, strict=False):
        if before and each.layout.header_row == 0 and len(each.columns) == len(before.columns) > 2:
            each.columns = dict(zip(before.columns, each.columns.values(), strict=True))
            each.findings = [finding for finding in each.findings if finding.code != "no_header"]
        family = next((family for family in families if _alike(family[0], each)), None)
        if family is None:
            families.append(family := [])
        family.append(each)
    sizes = [sum(map(_size, family)) for family in families]
    return next(family for family, size in zip(families, sizes, strict=True) if size >= max(sizes) / 2)


def _alike(one: Body, other: Body) -> bool:
    ours, theirs = (set(map(key, each.columns)) for each in (one, other))
    return len(ours & theirs) >= SAME_COLUMNS * max(len(ours), len(theirs))


def _size(each: Body) -> float:
    """Filled cells after the first of each row, so that a page of notes counts for nothing."""
    filled = np.sum([cells.filled() for cells in each.columns.values()], axis=0)
    return float((np.maximum(filled - 1, 0) ** 1.5).sum())


def _rename(only: Body, name: str) -> None:
    """A single sheet goes by its file's name."""
    only.layout = replace(only.layout, source=name)
    only.findings = [
        each if each.rows is None else replace(each, rows=each.rows.assign(source=name))
        for each in only.findings
    ]


def _sheet_findings(
    chosen: list[Body], others: list[Body], unread: dict[str, ClaimdashError]
) -> Iterator[Finding]:
    file, remedy = chosen[0].layout.file, "To read other sheets, choose them under how the file is read."
    if len(chosen) > 1:
        sheets = listing([f'"{each.layout.sheet}" ({counted(len(each.rows))})' for each in chosen], 13)
        message = (
            f"Read {len(chosen)} sheets of {file} together, because they have the same columns: {sheets}."
        )
        yield Finding("several_sheets", "note", message, remedy, moves_money=True)
    if skipped := [*(each.layout.sheet or "" for each in others), *unread]:
        tables = [
            each for each in others if len(each.columns) > 1 and len(each.rows) > 1 and _has_figures(each)
        ]
        damaged = [error for error in unread.values() if not isinstance(error, EmptyError)]
        message = f"Did not read {quoted(skipped, 8)} in {file}, where the columns differ from the claims'."
        severity: Severity = "warning" if tables or damaged else "note"
        yield Finding("other_sheets", severity, message, " ".join([*map(str, damaged[:1]), remedy]))


def _has_figures(each: Body) -> bool:
    return any(cells.matching(r"^\D{0,4}\d[\d.,' ]*\D{0,4}$").mean() > 0.5 for cells in each.columns.values())
