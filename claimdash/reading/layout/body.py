"""A grid's claims, told from what surrounds them, with a finding for all that is set aside."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError, EmptyError
from claimdash.reading.cells import Cells, Grid, texts, tidy
from claimdash.reading.layout import header, mending, notes, totals
from claimdash.reading.layout.sheet import Sheet
from claimdash.reading.layout.sums import Runs
from claimdash.table import Answer, Finding, Severity
from claimdash.vocabulary import names as words
from claimdash.vocabulary.hints import key
from claimdash.vocabulary.terms import CARRIED, STATISTIC
from claimdash.wording import amount, counted, listing, quoted

EXCEL_LIMITS = (65_536, 1_048_576)
SHOWN_ROWS = 200


@dataclass(frozen=True)
class Wishes:
    """What the user said of one sheet, with rows as a spreadsheet numbers them."""

    header_row: int | None = None
    rows_in: Collection[int] = ()
    rows_out: Collection[int] = ()
    known: Collection[str] = ()  # The names in an earlier file of the same kind.


@dataclass(eq=False)
class Body:
    """One sheet's claims, still as text."""

    layout: Layout
    columns: dict[str, Cells] = field(default_factory=dict)
    places: list[int] = field(default_factory=list)  # Each column's position in the grid.
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # As a spreadsheet numbers them.
    mended: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # Positions of rows put together.
    grid: list[Cells] = field(default_factory=list)  # While the claims are being found.
    title: str = ""
    totals: dict[str, float] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)

    @property
    def source(self) -> str:
        return self.layout.source

    def report(
        self, code: str, severity: Severity, message: str, remedy: str, rows: np.ndarray, **more: Any
    ) -> None:
        """Add a finding about the grid's rows at these positions, if there are any."""
        if len(rows):
            listed = pd.DataFrame({"source": self.source, "row": rows + 1})
            lines = zip(*(cells.text(rows[:SHOWN_ROWS]).to_pylist() for cells in self.grid[:60]), strict=True)
            listed["cells"] = pd.Series([" | ".join(filter(None, line)) for line in lines], dtype="str")
            self.findings.append(Finding(code, severity, message, remedy, rows=listed, **more))


def find(grid: Grid, wishes: Wishes) -> Body:
    body, height, columns = Body(grid.layout, grid=grid.columns), len(grid), grid.columns
    for at, cells in enumerate(columns):
        columns[at] = replace(cells, values=tidy(cells.values))
    first = 1 if grid.names is None else 2
    if beyond := [row for row in (*wishes.rows_in, *wishes.rows_out) if not first <= row < height + first]:
        raise ClaimdashError(f"{body.source} has no row {beyond[0]} to put in or out.")
    stated: dict[int, float] = {}
    if grid.names is not None:
        names, keep = tidy(texts(grid.names)).to_pylist(), np.full(height, bool(columns))
        keep[[row - first for row in wishes.rows_out]] = False
    else:
        names, start = _header(body, grid, wishes)
        keep, stated = _claims(body, grid, names, start, wishes)
    if not keep.any():
        raise EmptyError(f"{body.source} has a header but no rows under it. Check the export or the sheet.")
    body.rows = np.flatnonzero(keep) + first
    kept = []
    for at, name in enumerate(names):
        cells = columns.pop(0).take(keep).compact()
        if name or cells.filled().any():
            kept.append(cells)
            body.places.append(at)
    final, changes = header.distinct(
        [names[at] for at in body.places], [grid.first_column + at for at in body.places]
    )
    body.columns = dict(zip(final, kept, strict=True))
    body.totals = {name: stated[at] for at, name in zip(body.places, final, strict=True) if at in stated}
    _report_header(body, wishes.header_row, changes)
    if len(final) == 1 and len(final[0].split()) > 3:
        message = f"{body.source} was read as one column, since it has no separator. It may use fixed widths."
        remedy = "Export it as CSV or xlsx, or split it with Excel's Text to Columns."
        body.findings.append(Finding("one_column", "serious", message, remedy))
    if grid.names is None and (height in EXCEL_LIMITS or len(body.rows) + 1 in EXCEL_LIMITS):
        message = (
            f"{body.source} has {counted(len(body.rows))}, which fills an Excel sheet: the export may "
            "have been cut."
        )
        remedy = "Compare the count with your claims system, or export as CSV."
        body.findings.append(Finding("excel_limit", "warning", message, remedy))
    return body


def _header(body: Body, grid: Grid, wishes: Wishes) -> tuple[list[str], int]:
    if not any(cells.filled().any() for cells in grid.columns):
        raise EmptyError(f"{body.source} is empty. Export it again.")
    if not 0 <= (wishes.header_row or 0) <= len(grid):
        raise ClaimdashError(
            f"{body.source} has {counted(len(grid))}, so its header cannot be in row {wishes.header_row}."
        )
    found = header.find(grid.columns, wishes.header_row, wishes.known)
    body.layout, body.title = replace(body.layout, header_row=found.end), found.title
    if beside := header.table_beside(grid.columns, found.end):
        letters = [header.letter(grid.first_column + at) for at in (beside, len(grid.columns) - 1)]
        message = (
            f"Left out the small table beside the claims of {body.source}, in columns {' to '.join(letters)}."
        )
        remedy = "If those columns belong to the claims, delete the empty column before them."
        body.findings.append(Finding("summary_rows", "note", message, remedy, moves_money=True))
        del grid.columns[beside:]
        grid.widths = None
    return found.names[: len(grid.columns)], found.end


def _report_header(body: Body, header_row: int | None, changes: list[str]) -> None:
    if body.layout.header_row == 0 and header_row is None:
        message = f"{body.source} seems to have no header, so its columns are named by letter."
        body.findings.append(Finding("no_header", "warning", message, "If it has one, set the header row."))
    elif changes and header_row != 0:
        message = f"Some headers in {body.source} are empty or repeated, so {listing(changes)}."
        body.findings.append(Finding("renamed_columns", "note", message, "To choose names, edit the header."))


def _claims(
    body: Body, grid: Grid, names: list[str], start: int, wishes: Wishes
) -> tuple[np.ndarray, dict[int, float]]:
    """Which rows are claims, and what the total rows say of each column."""
    keep = np.zeros(len(grid), bool)
    if not any(cells.filled()[start:].any() for cells in grid.columns):
        return keep, {}
    sheet = _mended(body, grid, names, start)
    wanted, unwanted = (np.array(sorted(rows), int) - 1 for rows in (wishes.rows_in, wishes.rows_out))
    settled = np.union1d(wanted, unwanted)
    others = np.setdiff1d(notes.find(sheet), settled)
    keep[sheet.rows] = True
    keep[others] = keep[unwanted] = False
    found = totals.find(sheet, keep)
    sums, summary, kept, aside = (
        np.setdiff1d(rows, settled)
        for rows in (found.rows, found.summary, found.doubtful_in, found.doubtful_out)
    )
    keep[np.concatenate([sums, summary, aside])] = False
    keep[wanted] = True

    source = body.source
    if numbered := mending.numbers_from_headings(sheet, others, keep):
        names.append(numbered[0])
        grid.columns.append(numbered[1])
    filled = mending.fill_continued(sheet, keep)
    message = f"In {source}, {counted(len(filled))} with no claim number go on from the claim above."
    body.report(
        "continued_rows", "note", message, "Check that they belong to that claim.", filled, moves_money=True
    )
    message = f"Left out {counted(len(sums), 'total row')} of {source}, because totals are not claims."
    body.report("total_rows", "note", message, "", sums, moves_money=True)
    message = f"Left out {counted(len(summary))} of {source} that sum up the claims above."
    body.report("summary_rows", "note", message, "", summary, moves_money=True)
    message = f"Left out {counted(len(others))} of {source} with a heading, note or footer and no claim."
    priced = sheet.has_amount(np.setdiff1d(others, sheet.repeating(others, range(start)))).any()
    body.report(
        "note_rows", "note", message, "Check that none of them is a claim.", others, moves_money=priced
    )
    _ask_about(body, sheet, kept, "counted")
    _ask_about(body, sheet, aside, "left out")
    for rows, way in ((wanted, "in"), (unwanted, "out")):
        message = f"You put {counted(len(rows))} of {source} {way}."
        body.report("chosen_rows", "note", message, "", rows, moves_money=True)
    _report_odd_rows(body, grid, sheet, keep, others)
    return keep, _check_totals(body, sheet, keep, sums)


def _mended(body: Body, grid: Grid, names: list[str], start: int) -> Sheet:
    sheet = Sheet(grid.columns, names, start)
    mending.fill_dittos(sheet)
    changed = mending.fill_merged(sheet, grid.merged)
    if grid.widths is not None and start and grid.layout.separator:
        width = int(grid.widths[max(0, start - 2) : start].max())
        rejoined = mending.rejoin_lines(sheet, grid.widths, width)
        message = (
            f"Put {counted(len(rejoined))} of {body.source} back together, where a cell ran over a line."
        )
        body.report("short_rows", "note", message, "", rejoined)
        long = _overlong(body, sheet, grid.widths, width)
        unclear = mending.merge_spilled(sheet, long, grid.widths, width, grid.layout.separator)
        remedy = "Put quotation marks around values that hold the separator, or export as xlsx."
        start_words = f"{body.source} has more cells than its header in"
        message = (
            f"{start_words} {counted(len(long) - len(unclear))}. The cell that was split is whole again."
        )
        body.report("long_rows", "warning", message, remedy, np.setdiff1d(long, unclear))
        message = (
            f"{start_words} {counted(len(unclear))}, where cells that could have shifted are left empty."
        )
        body.report("long_rows", "serious", message, remedy, unclear)
        body.mended = np.union1d(rejoined, long)
    return Sheet(grid.columns, names, start) if changed or len(body.mended) else sheet


def _overlong(body: Body, sheet: Sheet, widths: np.ndarray, width: int) -> np.ndarray:
    """Lines with a stray separator. Where nearly all lines end in one, it is just the writer's habit."""
    rows = sheet.rows[widths[sheet.rows] > width]
    if len(rows) > len(sheet.rows) / 10:
        rows = rows[sheet.anywhere(".", rows, list(range(width, len(sheet.columns))))]
    rows = rows[~sheet.thin(rows)]
    if len(rows) > min(max(1, len(sheet.rows) / 2), mending.MOST_LINES):
        raise ClaimdashError(
            f"Row {rows[0] + 1:,} of {body.source} has {widths[rows[0]]} cells but the header has "
            f"{width}, and "
            f"{counted(len(rows))} are like it. Put quotation marks around values that hold the separator, "
            "or export as xlsx."
        )
    return rows


def _ask_about(body: Body, sheet: Sheet, rows: np.ndarray, done: str) -> None:
    if not len(rows):
        return
    cells = [sheet.columns[at].text(rows[:1])[0].as_py() for at in sheet.amounts]
    one, example = (
        len(rows) == 1,
        quoted([text for text in cells if any(map(str.isdigit, text))][-1:] or [""]),
    )
    message = f"Row {rows[0] + 1:,} of {body.source}, with {example}, could be a claim or a total" + (
        f". It is {done}." if one else f", and so could {counted(len(rows) - 1, 'other')}. They are {done}."
    )
    places = tuple(f"{body.source}={row + 1}" for row in rows)
    answers = (
        Answer("A claim" if one else "Claims", {"rows_in": places}),
        Answer("A total" if one else "Totals", {"rows_out": places}),
    )
    discreet = f"{body.source} has {counted(len(rows))} that could be a claim or a total, now {done}."
    body.report("doubtful_rows", "warning", message, "", rows, answers=answers, discreet=discreet)


def _report_odd_rows(body: Body, grid: Grid, sheet: Sheet, keep: np.ndarray, others: np.ndarray) -> None:
    source = body.source
    if grid.widths is not None and sheet.start:
        named = max((at + 1 for at, name in enumerate(sheet.headers) if name), default=0)
        short = np.flatnonzero(keep & (grid.widths < named))
        if len(short) < max(2, keep.sum() / 20):
            message = f"{source} has {counted(len(short))} with fewer cells than the header."
            body.report("short_rows", "warning", message, "Check that the file was not cut short.", short)
    hidden = np.array([row for row in grid.hidden if row < len(keep) and keep[row]], int)
    message = (
        f"A filter in {source} hides {len(hidden):,} of its {counted(keep.sum())}. All of them are read."
    )
    body.report("hidden_rows", "warning", message, "To leave them out, filter here too.", hidden)
    cells = [
        (row, at)
        for row, at in grid.uncalculated
        if row < len(keep) and keep[row] and 0 <= at < len(sheet.headers)
    ]
    if cells:
        where = quoted(sheet.headers[at] for _, at in cells)
        message = f"The formulas in {where} of {source} were never calculated, so those cells are empty."
        remedy = "Open the workbook in Excel, save it, and open it here again."
        body.report("uncalculated", "serious", message, remedy, np.unique([row for row, _ in cells]))
    others = np.setdiff1d(others, sheet.repeating(others, range(sheet.start)))
    for row in others[(others < np.flatnonzero(keep).max(initial=0)) & ~sheet.thin(others)][:200]:
        said = [key(cells.text(slice(row, row + 1))[0].as_py()) for cells in sheet.columns]
        ours = [key(name) for name in sheet.headers]
        if sum(bool(name) and name in ours and name != own for name, own in zip(said, ours, strict=True)) > 1:
            raise ClaimdashError(
                f"Row {row + 1:,} of {source} starts a second table, with its columns in another order. "
                "Put each table on a sheet of its own."
            )


def _check_totals(body: Body, sheet: Sheet, claims: np.ndarray, sums: np.ndarray) -> dict[int, float]:
    stated = {}
    sums = sums[~sheet.anywhere(f"{STATISTIC}|{CARRIED}", sums)]
    for at in sheet.amounts if len(sums) else ():
        name = sheet.headers[at]
        if name in words.NOT_MONEY or not sheet.columns[at].matching(r"\d", sums).any():
            continue
        runs = Runs(sheet.amount(at), claims)
        if (whole := runs.stated_whole(sums)) is not None:
            stated[at] = whole
        if wrong := runs.mismatch(sums):
            message = f'The total of "{name}" in row {wrong.row + 1:,} is {amount(wrong.stated)}, '
            message += f"but its rows add up to {amount(wrong.actual)}."
            remedy = "Check whether rows were filtered out, deleted or edited after the export."
            body.report("total_mismatch", "warning", message, remedy, np.array([wrong.row]), column=name)
    return stated
