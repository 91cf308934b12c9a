"""Rows under the header that hold neither a claim nor a total. Each rule picks them from the rows given."""

import numpy as np
import pyarrow as pa

from claimdash.reading.cells import among, matches
from claimdash.reading.layout.sheet import Sheet
from claimdash.reading.values.numbers import CURRENCY
from claimdash.vocabulary.terms import NOTHING, REMARK, RULED, UNITS

WORDS = r"^\PN*\pL\PN*$"
UNIT = rf"(?i)^[(\[]?(?:in )?(?:{CURRENCY}|{UNITS})?[)\]]?$"


def find(sheet: Sheet) -> np.ndarray:
    """Their positions."""
    rows = sheet.rows
    for rule in (page_headings, ruled_lines, units, headings, second_header, remarks):
        if len(rows) and len(found := rule(sheet, rows)):
            rows = np.setdiff1d(rows, found, assume_unique=True)
    return np.setdiff1d(sheet.rows, rows, assume_unique=True)


def page_headings(sheet: Sheet, rows: np.ndarray) -> np.ndarray:
    """A printed report repeats its titles and its header on every page: "Acme claims, page 2 of 3"."""
    if len(sheet.columns) == 1:
        return rows[:0]
    found = sheet.repeating(rows, range(sheet.start))
    return found[~(sheet.own[found] & ~sheet.thin(found) & sheet.has_amount(found) & ~sheet.bare(found))]


def ruled_lines(sheet: Sheet, rows: np.ndarray) -> np.ndarray:
    """Nothing but dashes or the like: "-----,-----"."""
    for cells in sheet.columns:
        rows = rows[cells.matching(RULED, rows)]
    return rows


def units(sheet: Sheet, rows: np.ndarray) -> np.ndarray:
    """Straight under the header: "(USD)" or "dd/mm/yyyy"."""
    cells = pa.concat_arrays([column.text(rows[:1]) for column in sheet.columns])
    return rows[:1] if matches(cells, UNIT).all() else rows[:0]


def headings(sheet: Sheet, rows: np.ndarray) -> np.ndarray:
    """Where claims have numbers or dates, a row with none and no amount says something else: "Cover: Fire".

    A date does not save a nearly empty row where claims have numbers: "Printed, 2 Jan 2025".
    """
    if not sheet.identified:
        return rows[:0]
    rows = rows[~sheet.numbered[rows]]
    rows = rows[~sheet.has_amount(rows)]
    dated = sheet.own[rows]
    stray_date = sheet.thin(rows) & (bool(sheet.keys) | sheet.anywhere(REMARK, rows))
    worded = sheet.anywhere(WORDS, rows, sheet.amounts) & sheet.anywhere(
        r"\pL", rows, sheet.keys + sheet.dates
    )
    details = [at for at in sheet.usual if at not in sheet.figures]
    lacking = (2 * sheet.described(rows, details) < max(len(details), 1)) | (sheet.counts[rows] == 1)
    lacking |= sheet.thin(rows) & sheet.anywhere(WORDS, rows, sheet.keys)
    return rows[np.where(dated, stray_date, lacking | (worded & (rows > 0)))]


def second_header(sheet: Sheet, rows: np.ndarray) -> np.ndarray:
    """After a gap, with words where claims have amounts: "Cause, Claims, Paid" over a summary."""
    rows = rows[(sheet.counts[rows - 1] == 0) & (sheet.counts[rows] > 1)]
    words = [
        sheet.columns[at].matching(WORDS, rows) & ~sheet.columns[at].matching(NOTHING, rows)
        for at in sheet.amounts
    ]
    return rows[(np.sum(words, axis=0) > 0) & ~sheet.anywhere(r"\d", rows)]


def remarks(sheet: Sheet, rows: np.ndarray) -> np.ndarray:
    """Nearly empty, with words that no claim has in that column: "End of report", or "Records:, 60"."""
    suspects = rows[sheet.thin(rows) & ~sheet.numbered[rows]]
    suspects = suspects[~(sheet.own[suspects] & sheet.has_amount(suspects))]
    suspects = np.setdiff1d(suspects, sheet.labelled)
    if not len(suspects):
        return suspects
    full = rows[~sheet.thin(rows)]
    alone = (sheet.counts[suspects] == 1) & ((sheet.fullness > 3) | (suspects > full.max(initial=0) + 1))
    found = np.zeros(len(suspects), bool)
    for cells in sheet.columns:
        said = cells.matching(REMARK, suspects) | (alone & cells.matching(r"\pL", suspects))
        if said.any():
            found |= said & ~among(cells.text(suspects), cells.take(full).compact().values)
    return suspects[found]
