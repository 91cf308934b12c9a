"""Putting cells where they belong: merged cells, ditto marks, and broken or overlong lines."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from claimdash.reading.cells import Cells, among, matches, texts, tidy
from claimdash.reading.layout.sheet import Sheet
from claimdash.vocabulary import names
from claimdash.vocabulary.terms import DITTO, NOTHING

MOST_LINES = 20_000
MOST_PIECES = 12


def fill_merged(sheet: Sheet, merged: Sequence[Sequence[int]]) -> bool:
    """A cause merged down over five claims is the cause of each. An amount merged down counts once."""
    ranges = [each for each in merged if each[0] >= sheet.start and 0 <= each[2] < len(sheet.columns)]
    codes = {at: sheet.columns[at].codes.copy() for at in {each[2] for each in ranges} - set(sheet.amounts)}
    for top, end, at in ranges:
        if at in codes and top < len(sheet.counts):
            rows = top + np.flatnonzero(sheet.counts[top : end + 1])
            codes[at][rows] = codes[at][top]
    for at, filled in codes.items():
        sheet.columns[at] = Cells(filled, sheet.columns[at].values, sheet.columns[at].stored)
    return bool(codes)


def fill_dittos(sheet: Sheet) -> None:
    """A lone quotation mark stands for the cell above."""
    for at, cells in enumerate(sheet.columns):
        if (
            marks := matches(cells.values, DITTO) if len(cells.values) < MOST_LINES else np.zeros(0, bool)
        ).any():
            above = np.maximum.accumulate(np.where(marks[cells.codes], 0, np.arange(len(cells.codes))))
            sheet.columns[at] = cells.take(np.where(above >= sheet.start, above, np.arange(len(above))))


def fill_continued(sheet: Sheet, keep: np.ndarray) -> np.ndarray:
    """A report prints a claim's number on its first row only. Gives the rows that go on from another.

    Those rows must be many, and either lack another detail too, or have the date of the row above.
    """
    rows = np.flatnonzero(keep)
    at = next(
        (at for at in sheet.keys if names.is_party(sheet.headers[at]) and sheet.headers[at] in names.CLAIM),
        None,
    )
    blank = rows[:0] if at is None else ~sheet.columns[at].filled()[rows]
    if at is None or blank.sum() < max(3, len(rows) / 10) or blank[0]:
        return rows[:0]
    later, firsts = rows[blank], rows[np.maximum.accumulate(np.where(blank, 0, np.arange(len(rows))))][blank]
    others = [
        (other, cells)
        for other, cells in enumerate(sheet.columns)
        if other != at and other not in sheet.amounts
    ]
    lacking = [
        other
        for other, cells in others
        if cells.filled()[firsts].mean() > 0.9 and not cells.filled()[later].any()
    ]
    dates = (sheet.columns[other] for other in sheet.dates)
    same_day = any(
        np.mean((cells.codes[later] == cells.codes[firsts]) & cells.filled()[later]) > 0.9 for cells in dates
    )
    if not (lacking or same_day):
        return rows[:0]
    sources = np.arange(len(keep))
    sources[later] = firsts
    for other in (at, *lacking):
        sheet.columns[other] = sheet.columns[other].take(sources)
    return later


def numbers_from_headings(sheet: Sheet, notes: np.ndarray, keep: np.ndarray) -> tuple[str, Cells] | None:
    """ "Claim: CL24002" over each claim's payments becomes a column, with its name."""
    if len(notes) < 2 or any(name in names.CLAIM and names.is_party(name) for name in sheet.headers):
        return None
    lines = zip(*(cells.text(notes).to_pylist() for cells in sheet.columns[:3]), strict=True)
    found = [re.match(r"(\D+?)[\s:#.]+(\S*\d[^\s,;]*)", " ".join(line).strip()) for line in lines]
    headings = {
        row: parts
        for row, parts in zip(notes, found, strict=True)
        if parts and parts[1] in names.CLAIM and names.is_party(parts[1])
    }
    if len(headings) < 2 or keep[: min(headings)].any():
        return None
    above = np.searchsorted(list(headings), np.arange(len(keep)), "right")
    numbers = Cells.of(texts(["", *(parts[2] for parts in headings.values())]))
    return headings[min(headings)][1], numbers.take(above)


def rejoin_lines(sheet: Sheet, widths: np.ndarray, width: int) -> np.ndarray:
    """A line break in an unquoted note cuts a claim in two short lines. Gives the rows made whole."""
    short = sheet.rows[widths[sheet.rows] < width]
    starts = short[(widths[short] > 1) & (sheet.own[short] | (not sheet.identified))]
    whole: dict[int, list[str]] = {}
    for row in starts[:MOST_LINES].tolist():
        if row in whole:
            continue
        cells, last = _line(sheet, row, widths[row]), row
        while len(cells) < width and last + 1 < len(widths) and last - row < MOST_PIECES:
            last += 1
            first, *rest = _line(sheet, last, widths[last] if sheet.counts[last] else 1)
            if sheet.numbered[last]:
                break
            cells = [*cells[:-1], f"{cells[-1]}\n{first}", *rest]
        if len(cells) == width and _fit(sheet, [cells])[0]:
            whole |= {row: cells} | {later: [] for later in range(row + 1, last + 1)}
    _put(sheet, whole, widths)
    return np.array([row for row, cells in whole.items() if cells], int)


def merge_spilled(sheet: Sheet, rows: np.ndarray, widths: np.ndarray, width: int, mark: str) -> np.ndarray:
    """A stray separator splits a cell: "1,200.00" or "Smith, J". Gives the rows where it is unclear which.

    Each way to put cells together is tried. Where the best ways disagree, the cell is left empty.
    """
    whole, unclear = {}, []
    known = {at: sheet.columns[at].text(np.setdiff1d(sheet.sample, rows)) for at in range(width)}
    for row in rows.tolist():
        cells, extra = _line(sheet, row, widths[row]), widths[row] - width
        joins = [mark if at in sheet.figures else f"{mark} " for at in range(width)]
        ways = [
            [*cells[:at], joins[at].join(cells[at : at + extra + 1]), *cells[at + extra + 1 :]]
            for at in range(width)
        ]
        ways += [cells[:width]] if not any(cells[width:]) else []
        scores = 100.0 * _fit(sheet, ways)
        for at in set(range(width)) - set(sheet.figures):
            scores += among(texts([way[at] for way in ways]), known[at])
        scores[width:] += 0.5
        best = [way for way, score in zip(ways, scores, strict=True) if score == scores.max()]
        whole[row] = [own[0] if len(set(own)) == 1 else "" for own in zip(*best, strict=True)]
        unclear += [row] if len(best) > 1 or scores.max() < 100 else []
    _put(sheet, whole, widths)
    return np.array(unclear, int)


def _line(sheet: Sheet, row: int, width: int) -> list[str]:
    return [cells.values[cells.codes[row]].as_py() for cells in sheet.columns[:width]]


def _fit(sheet: Sheet, lines: list[list[str]]) -> np.ndarray:
    """Whether each line has numbers and dates where claims have them."""
    found = np.ones(len(lines), bool)
    for at in (at for at in sheet.figures if at < len(lines[0])):
        cells = tidy(texts([line[at] for line in lines]))
        broken = pc.match_substring(cells, "\n").to_numpy(zero_copy_only=False)
        found &= (sheet.fits(at, cells) | matches(cells, NOTHING)) & ~broken
    return found


def _put(sheet: Sheet, lines: dict[int, list[str]], widths: np.ndarray) -> None:
    rows = np.array(list(lines), int)
    for at, cells in enumerate(sheet.columns if lines else ()):
        new = texts([line[at] if at < len(line) else "" for line in lines.values()])
        sheet.columns[at] = cells.changed(rows, new)
    widths[rows] = [len(line) for line in lines.values()]
