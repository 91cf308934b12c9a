"""Find the header among titles and parameters, and give every column a name of its own."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from claimdash.reading.cells import Cells, matches, texts
from claimdash.reading.layout.notes import UNIT
from claimdash.reading.values import dates, numbers
from claimdash.vocabulary import names
from claimdash.vocabulary.hints import key
from claimdash.vocabulary.terms import NOTHING

TOP_ROWS = 120


@dataclass(frozen=True)
class Header:
    names: list[str]
    end: int  # Rows down to and including the header; 0 where there is none.
    title: str = ""  # The rows above it, a line each.


def find(columns: list[Cells], asked: int | None, known: Collection[str] = ()) -> Header:
    """`known` are the names in an earlier file of the same kind, which settle a file of only a row or two."""
    top = _Top(columns, TOP_ROWS + (asked or 0))
    if asked is None and (row := _as_last_time(top, known)) is not None:
        return Header(list(top.text[row]), row + 1, top.title(row))
    row = asked - 1 if asked is not None else _over_most_claims(top)
    row = _first_wide_row(top) if row is None else row
    if asked == 0 or (not asked and _is_data(top, row)):
        return Header([""] * len(columns), 0)
    if not asked and _continues(top, row):
        return Header(_stacked(top, row), row + 2, top.title(row))
    if row and (_is_band(top, row - 1) or _continues(top, row - 1)):
        return Header(_stacked(top, row - 1), row + 1, top.title(row - 1))
    return Header(list(top.text[row]), row + 1, top.title(row))


class _Top:
    """The first rows of a sheet. `typed` cells hold numbers or dates, as the `figures` columns mostly do."""

    def __init__(self, columns: list[Cells], rows: int) -> None:
        cells = Cells.of(texts([text for column in columns for text in column.text(slice(rows)).to_pylist()]))
        codes = cells.codes.reshape(len(columns), -1).T
        values = cells.values
        self.text = np.array(values.to_pylist(), object)[codes]
        self.shapes = Cells.of(pc.replace_substring_regex(values, r"\d+", "9")).codes[codes]
        self.filled = (pc.binary_length(values).to_numpy() > 0)[codes]
        self.counts = self.filled.sum(axis=1)
        typed = numbers.is_number(values)
        typed[~typed] = dates.is_date(values.filter(~typed))
        self.typed = typed[codes]
        self.worded = (~typed & ~matches(values, NOTHING))[codes]
        self.units = matches(values, UNIT)[codes].all(axis=1)
        self.usual = (
            np.quantile(self.counts[self.counts > 1], 0.6, method="higher") if self.counts.max() > 1 else 1
        )
        # Titles, parameters and page headings seldom mix words and figures as fully as claims do.
        voters = self.typed.any(axis=1) & (self.counts >= 0.75 * self.usual)
        self.figures = self.typed[voters].sum(axis=0) > self.worded[voters].sum(axis=0)

    @cached_property
    def claims(self) -> np.ndarray:
        """Rows with figures in the figures' columns, and next to none elsewhere."""
        right, wrong = ((cells & self.figures).sum(axis=1) for cells in (self.typed, self.worded))
        astray = (self.typed & ~self.figures).sum(axis=1)
        return (right > 2 * wrong + astray) & (self.counts >= self.usual / 2)

    def title(self, row: int) -> str:
        return "\n".join(" ".join(filter(None, cells)) for cells in self.text[:row])


def _as_last_time(top: _Top, known: Collection[str]) -> int | None:
    """The widest row, if it has the names that an earlier file had."""
    keys = set(map(key, known))
    for row, cells in enumerate(top.text if keys else ()):
        found = [key(text) in keys for text in cells if text]
        if (
            sum(found) >= max(2, 0.9 * min(len(found), len(keys)))
            and top.counts[row] >= top.counts[row:].max()
        ):
            return row
    return None


def _over_most_claims(top: _Top) -> int | None:
    """The row of names with most claims under it. "Branch, All, Status, All" has only the header under it."""
    if not top.claims.any():
        return None
    widths = (top.filled & top.filled[top.claims].any(axis=0)).sum(axis=1)
    weights = top.claims * top.counts
    rows = [row for row in np.flatnonzero(widths > 1).tolist() if _is_names(top, row)]
    scores: Counter[tuple[str, ...]] = Counter()
    firsts: dict[tuple[str, ...], int] = {}
    for at, row in enumerate(rows):
        ends = (
            later
            for later in rows[at + 1 :]
            if widths[later] >= widths[row]
            or not (top.counts[row:later].all() or top.claims[row:later].any())
        )
        # A narrow heading, such as "Branch, North", heads its claims but does not name their columns.
        scores[tuple(top.text[row])] += weights[row : next(ends, None)].sum() * widths[row] ** 2
        firsts.setdefault(tuple(top.text[row]), row)
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None or scores[best] <= weights[: rows[0]].sum() * widths.max() ** 2:
        return None
    return firsts[best]


def _is_names(top: _Top, row: int) -> bool:
    """Words over the figures, and unlike the claims' own cells: "C2, Fire, approx" is a claim."""
    named = (top.filled[row] & top.figures & ~top.typed[row]).sum() * 2 > top.figures.sum() or _are_periods(
        top, row
    )
    familiar = (top.shapes[top.claims] == top.shapes[row]).any(axis=0) & top.worded[row]
    labels = sum(text.endswith(":") for text in top.text[row])
    is_form = 0 < labels < top.counts[row]
    plain = not top.typed[row].any() or _are_periods(top, row)
    return named and plain and 3 * familiar.sum() < top.counts[row] and not (is_form or top.units[row])


def _are_periods(top: _Top, row: int) -> bool:
    """A header may hold years or a run of months: "Branch, 2019, 2020"."""
    figures = top.text[row][top.typed[row]]
    if not len(figures) or not all(re.fullmatch(r"\d{1,4}", text) for text in figures):
        return False
    steps = set(np.diff([int(text) for text in figures]))
    years = all(re.fullmatch(r"(19|20)\d\d", text) for text in figures) and top.worded[row].any()
    first = not top.typed[:row].any() or (years and steps == {1})
    return first and ((len(steps) == 1 and len(figures) > 2) or years)


def _first_wide_row(top: _Top) -> int:
    """Where there are no figures to go by. "Run date:, 1 May" gives way to a wider row after it."""
    wide = np.flatnonzero(top.counts >= max(min(2, top.usual), top.usual / 2)).tolist() or [0]
    best = wide[0]
    for row in wide[1:20]:
        apart = not top.counts[best + 1 : row].all() or any(text.endswith(":") for text in top.text[best])
        if apart and top.counts[row] > top.counts[best] and not top.claims[best]:
            best = row
    return best


def _is_data(top: _Top, row: int) -> bool:
    """No header at all: figures wherever the rows below have them, other than a run of periods."""
    figures = top.text[row][top.typed[row]]
    if not len(figures) or (top.worded[row] & top.figures).any():
        return False
    return not _are_periods(top, row) and not (len(figures) > 2 and dates.is_date(texts(figures)).all())


def _continues(top: _Top, row: int) -> bool:
    """The next row finishes this one's names: "Claim, Paid, (empty)" over "(empty), Gross, Net"."""
    if row + 2 >= len(top.text) or top.typed[row : row + 2].any() or top.units[row + 1]:
        return False
    own = top.text[row][top.filled[row]]
    repeats = len(set(own)) < len(own)
    gaps = (~top.filled[row] & top.worded[row + 1]).any() or repeats
    only_above = (top.filled[row] & ~top.filled[row + 1]).any() or repeats
    # "Branch, All, Status, All" repeats a word too, but not side by side.
    side_by_side = not repeats or (own[1:] == own[:-1]).any()
    covered = (top.filled[row] & ~top.filled[row + 1] & top.filled[row + 2 :].any(axis=0)).any() or repeats
    over_figures = (top.worded[row + 1] & top.figures).sum() > 1
    return bool(gaps and only_above and side_by_side and covered and len(own) > 1 and over_figures)


def _is_band(top: _Top, row: int) -> bool:
    """Headings that each span several names of the row below, as "Paid" over "Gross, Net". Not a title."""
    starts = np.flatnonzero(top.filled[row]).tolist()
    if (
        not starts
        or top.typed[row].any()
        or any(len(text.split()) > 4 or ":" in text for text in top.text[row])
    ):
        return False
    if len(starts) == 1 and not (starts[0] and top.figures[starts[0]]):
        return False
    below = top.text[row + 1][top.filled[row + 1]]
    # Where headings run over the whole of a row of distinct names, those names are enough.
    needed = starts[0] > np.argmax(top.filled[row + 1]) or len(set(below)) < len(below)
    heads = (names.PAID, names.RESERVE, names.INCURRED, names.RECOVERY, names.PREMIUM, names.NET)
    needed = needed or any(text in hint for text in top.text[row] for hint in heads)
    return bool(needed) and all(_span(top, row, start) > 1 for start in starts)


def _span(top: _Top, row: int, start: int) -> int:
    end = start + 1
    while end < top.text.shape[1] and not top.filled[row, end] and top.filled[row + 1, end]:
        if top.figures[start] and top.worded[row + 2 :, end].any() and not top.figures[end]:
            break
        end += 1
    return end - start if top.filled[row + 1, start] else 1


def _stacked(top: _Top, row: int) -> list[str]:
    above = list(top.text[row])
    for start in np.flatnonzero(top.filled[row]).tolist():
        span = _span(top, row, start)
        above[start : start + span] = [above[start]] * span
    pairs = zip(above, top.text[row + 1], strict=True)
    return [" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs]


def table_beside(columns: list[Cells], start: int) -> int | None:
    """The empty column after which a short, solid block stands, such as paid by cause, if there is one."""
    for gap in (at for at in range(2, len(columns) - 2) if not matches(columns[at].values, ".").any()):
        left, right = (
            sum(cells.filled()[start:].astype(int) for cells in side)
            for side in (columns[:gap], columns[gap:])
        )
        rows = np.flatnonzero(right)
        solid = len(rows) and np.count_nonzero(np.asarray(right) > 1) >= 0.6 * (rows[-1] + 1 - rows[0])
        if solid and rows[0] < 5 and rows[-1] < 0.8 * np.flatnonzero(left).max(initial=0):
            return gap
    return None


def letter(index: int) -> str:
    """A column's letter in a spreadsheet."""
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def distinct(names: list[str], places: list[int]) -> tuple[list[str], list[str]]:
    """A name for every column, and a line about each one that had to be made up."""
    names = [" ".join(name.split()) for name in names]
    taken, seen = set(names), Counter[str]()
    result, changes = [], []
    for name, place in zip(names, places, strict=True):
        base = name or f"Column {letter(place)}"
        seen[base] += 1
        new = base
        while (seen[base] > 1 or not name) and new in taken:
            new = f"{base} ({max(seen[base], 2)})"
            seen[base] += new in taken
        taken.add(new)
        result.append(new)
        if new != name:
            changes.append(f'column {letter(place)} is called "{new}"')
    return result, changes
