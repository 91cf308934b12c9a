"""Tell the claims from what surrounds them: titles, totals, footers and broken lines."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError
from claimdash.reading.cells import Cells, Grid, texts, tidy
from claimdash.reading.layout import header, notes, totals
from claimdash.table import Finding, Severity
from claimdash.wording import counted

EXCEL_LIMITS = (65_536, 1_048_576)


@dataclass(eq=False)
class Body:
    """One sheet's claims, still as text."""

    source: str
    layout: Layout
    native: bool
    columns: dict[str, Cells] = field(default_factory=dict)
    places: list[int] = field(default_factory=list)  # Each column's position in the grid.
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # As a spreadsheet numbers them.
    findings: list[Finding] = field(default_factory=list)

    def report(self, code: str, severity: Severity, message: str, remedy: str, rows: np.ndarray) -> None:
        """Add a finding about the grid's rows at these positions, if there are any."""
        if len(rows):
            listed = pd.DataFrame({"source": self.source, "row": rows + 1})
            self.findings.append(Finding(code, severity, message, remedy, rows=listed))


def find(grid: Grid, source: str, header_row: int | None, known: Collection[str] = ()) -> Body:
    height, columns = len(grid), grid.columns
    for at, cells in enumerate(columns):
        columns[at] = Cells(cells.codes, tidy(cells.values))
    body = Body(source, grid.layout, grid.native)
    if grid.names is not None:
        names, start = tidy(texts(grid.names)).to_pylist(), 0
        keep = np.full(height, bool(columns))
    else:
        if not any(cells.filled().any() for cells in columns):
            raise ClaimdashError(f"{source} is empty. Export it again.")
        if not 0 <= (header_row or 0) <= height:
            raise ClaimdashError(
                f"{source} has {counted(height)}, so its header cannot be in row {header_row}."
            )
        found = header.find(columns, header_row, known)
        names, start = found.names, found.end
        body.layout = replace(grid.layout, header_row=start)
        keep = _claims(body, grid, names, start)
    if not keep.any():
        raise ClaimdashError(f"{source} has a header but no rows under it. Check the export or the sheet.")
    body.rows = np.flatnonzero(keep) + (1 if grid.names is None else 2)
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
    _report_layout(body, grid, height, header_row, changes)
    return body


def _report_layout(body: Body, grid: Grid, height: int, header_row: int | None, changes: list[str]) -> None:
    source = body.source
    if body.layout.header_row == 0 and header_row is None:
        message = f"{source} seems to have no header, so its columns are named by letter."
        body.findings.append(Finding("no_header", "warning", message, "If it has one, set the header row."))
    elif changes and header_row != 0:
        more = f", and {len(changes) - 5} more" if len(changes) > 5 else ""
        message = f"Some headers in {source} are empty or repeated, so {', '.join(changes[:5])}{more}."
        body.findings.append(Finding("renamed_columns", "note", message, "To choose names, edit the header."))
    if grid.skipped:
        others = ", ".join(grid.skipped[:8])
        message = f'Read the sheet "{grid.layout.sheet}" of {grid.layout.file}. It also has: {others}.'
        remedy = (
            "To read another sheet, or to append several, choose them under how the file is read (--sheet)."
        )
        body.findings.append(Finding("other_sheets", "note", message, remedy))
    if grid.names is None and (height in EXCEL_LIMITS or len(body.rows) + 1 in EXCEL_LIMITS):
        message = (
            f"{source} has {len(body.rows):,} rows, which fills an Excel sheet: the export may have been cut."
        )
        remedy = "Compare the count with your claims system, or export as CSV."
        body.findings.append(Finding("excel_limit", "warning", message, remedy))


def _claims(body: Body, grid: Grid, names: list[str], start: int) -> np.ndarray:
    """Which rows are claims. All others but blank ones and titles are reported."""
    columns = grid.columns
    counts = np.zeros(len(grid), np.int16)
    for cells in columns:
        counts += cells.filled()
    keep = counts > 0
    keep[:start] = False
    if not keep.any():
        return keep
    others = notes.find(columns, keep, counts, start)
    keep[others] = False
    if grid.widths is not None and start:
        _drop_overlong(body, grid, keep, start)
    sums, wrong = totals.find(columns, names, keep, counts, grid.native)
    keep[sums] = False
    message = f"Left out {counted(len(sums), 'total row')} of {body.source}, because totals are not claims."
    body.report("total_rows", "note", message, "Nothing to do.", sums)
    for name, (row, stated, actual) in wrong.items():
        message = f'The total of "{name}" in row {row + 1:,} is {stated:,.2f}, '
        message += f"but its rows add up to {actual:,.2f}."
        remedy = "Check whether rows were filtered out, deleted or edited after the export."
        body.report("total_mismatch", "warning", message, remedy, np.array([row]))
        body.findings[-1] = replace(body.findings[-1], column=name)
    message = f"Left out {counted(len(others))} of {body.source} with a heading, note or footer and no claim."
    body.report("note_rows", "note", message, "Check that none of them is a claim.", others)
    if grid.widths is not None and start:
        named = max((at + 1 for at, name in enumerate(names) if name), default=0)
        short = np.flatnonzero(keep & (grid.widths < named))
        if len(short) < max(2, keep.sum() / 20):
            message = f"{body.source} has {counted(len(short))} with fewer cells than the header."
            body.report("short_rows", "warning", message, "Check that the file was not cut short.", short)
    return keep


def _drop_overlong(body: Body, grid: Grid, keep: np.ndarray, start: int) -> None:
    """A line with more cells than the header has a stray separator, which shifts its values."""
    assert grid.widths is not None
    width = grid.widths[max(0, start - 2) : start].max()
    spilled = np.zeros(len(keep), bool)
    for cells in grid.columns[width:]:
        spilled |= cells.filled()
    if (grid.widths[keep] <= width).mean() > 0.9:
        spilled |= grid.widths > width
    rows = np.flatnonzero(keep & spilled)
    remedy = "Put quotation marks around values that hold the separator, or export as xlsx."
    if len(rows) > max(1, keep.sum() / 20):
        raise ClaimdashError(
            f"Row {rows[0] + 1:,} of {body.source} has {grid.widths[rows[0]]} cells but the header has "
            f"{width}, and {counted(len(rows))} are like it. {remedy}"
        )
    keep[rows] = False
    message = f"Left out {counted(len(rows))} of {body.source} with more cells than the header."
    body.report("long_rows", "serious", message, remedy, rows)
