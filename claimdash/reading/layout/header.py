"""Find the header among title rows, and give every column a name of its own."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from claimdash.reading.cells import BLANK_MARKS, BLANK_WORDS, STAND_INS, Cells, matches, texts
from claimdash.reading.names import key, says
from claimdash.reading.values import dates, numbers

TOP_ROWS = 120
QUALIFYING = "paid payments incurred reserve reserves outstanding recoveries premium gross net"


@dataclass(frozen=True)
class Header:
    names: list[str]
    end: int  # Rows down to and including the header; 0 where there is none.


def find(columns: list[Cells], asked: int | None, known: Collection[str] = ()) -> Header:
    """`known` are the names in an earlier file of the same kind, which settle a file of only a row or two."""
    if asked == 0:
        return Header([""] * len(columns), 0)
    top = _Top(columns, TOP_ROWS + (asked or 0))
    keys = set(map(key, known))
    for row, cells in enumerate(top.text if keys and not asked else ()):
        found = [key(text) in keys for text in cells if text]
        if (
            sum(found) >= max(2, 0.9 * min(len(found), len(keys)))
            and top.filled[row].sum() >= top.filled[row:].sum(axis=1).max()
        ):
            return Header(list(cells), row + 1)
    row = asked - 1 if asked else top.first_wide_row()
    if not asked and top.is_data(row):
        return Header([""] * len(columns), 0)
    if not asked and top.continues(row):
        return Header(top.stacked(row), row + 2)
    if row and (top.is_band(row - 1) or top.continues(row - 1)):
        return Header(top.stacked(row - 1), row + 1)
    return Header(list(top.text[row]), row + 1)


class _Top:
    """The first rows of a sheet, and which of their cells hold numbers or dates."""

    def __init__(self, columns: list[Cells], rows: int) -> None:
        cells = Cells.of(texts([text for column in columns for text in column.text(slice(rows)).to_pylist()]))
        codes = cells.codes.reshape(len(columns), -1).T
        values = cells.values
        self.text = np.array(values.to_pylist(), object)[codes]
        self.filled = (pc.binary_length(values).to_numpy() > 0)[codes]
        typed = numbers.is_number(values)
        typed[~typed] = dates.is_date(values.filter(~typed))
        self.typed = typed[codes]
        stand_in = matches(values, f"{BLANK_MARKS}|{BLANK_WORDS}|{STAND_INS}")[codes]
        self.worded = self.filled & ~self.typed & ~stand_in
        self.figures = self.typed.sum(axis=0) > self.worded.sum(axis=0) - 2
        self.figures &= self.typed.any(axis=0)

    def first_wide_row(self) -> int:
        counts = self.filled.sum(axis=1)
        used = np.flatnonzero(counts)
        if not len(used):
            return 0
        usual = np.quantile(counts[counts > 1], 0.6, method="higher") if (counts > 1).any() else 1
        wide = [int(row) for row in used if counts[row] >= max(min(2, usual), usual / 2)]
        # "Run date: | 1 May" and other titles give way to a wider or wordier row of names just below.
        best = wide[0]
        for row in wide[1:20]:
            if self.is_names(best) and (self.continues(best) or counts[best] >= counts[row]):
                break
            named = self.is_names(row) and (self.worded[row] & self.figures).sum() * 2 > self.figures.sum()
            spaced = not counts[best + 1 : row].all() or any(text.endswith(":") for text in self.text[best])
            if named or (not self.figures.any() and counts[row] > counts[best] and spaced):
                best = row
        return best

    def is_names(self, row: int) -> bool:
        labels = any(text.endswith(":") for text in self.text[row]) and not self.filled[row].all()
        return not self.typed[row].any() and not labels and not self.is_pair(row)

    def is_pair(self, row: int) -> bool:
        """A title such as "Branch | North", with a gap between it and the real header."""
        below = self.filled[row + 1 :].any(axis=1)
        if below.all() or not self.figures.any():
            return False
        after = row + 1 + int(np.argmin(below))
        after += int(np.argmax(self.filled[after:].any(axis=1)))
        names_below = (self.worded[after] & self.figures).sum() == self.figures.sum()
        return names_below and after - row < 10 and (self.text[after] != self.text[row]).any()

    def is_data(self, row: int) -> bool:
        """No header at all: figures wherever the rows below have them, other than a run of periods."""
        figures = self.text[row][self.typed[row]]
        if not len(figures) or (self.worded[row] & self.figures).any():
            return False
        periods = all(re.fullmatch(r"\d{1,4}", text) for text in figures) and len(figures) > 1
        periods = periods and len(set(np.diff([int(text) for text in figures]))) == 1 and len(figures) > 2
        years = all(re.fullmatch(r"(19|20)\d\d", text) for text in figures) and self.worded[row].any()
        return not periods and not years and not (len(figures) > 2 and dates.is_date(texts(figures)).all())

    def continues(self, row: int) -> bool:
        """The next row finishes this one's names, as under cells that are merged downwards."""
        if row + 2 >= len(self.text) or self.typed[row : row + 2].any():
            return False
        names = self.text[row][self.filled[row]]
        gaps = (~self.filled[row] & self.worded[row + 1]).any() or len(set(names)) < len(names)
        only_above = (self.filled[row] & ~self.filled[row + 1]).any() or len(set(names)) < len(names)
        return bool(
            gaps and only_above and len(names) > 1 and (self.worded[row + 1] & self.figures).sum() > 1
        )

    def is_band(self, row: int) -> bool:
        """Headings that each span several names of the row below, and not a title."""
        starts = np.flatnonzero(self.filled[row]).tolist()
        if not len(starts) or any(len(text.split()) > 4 or ":" in text for text in self.text[row]):
            return False
        if len(starts) == 1 and not (starts[0] and self.figures[starts[0]]):
            return False
        return all(self._span(row, start) > 1 for start in starts) and self._needs_band(row + 1, starts[0])

    def _needs_band(self, row: int, start: int) -> bool:
        """Where headings run over the whole of a row of distinct names, those names are enough."""
        names = self.text[row][self.filled[row]]
        return (
            start > int(np.argmax(self.filled[row]))
            or len(set(names)) < len(names)
            or says(" ".join(self.text[row - 1]), QUALIFYING)
        )

    def _span(self, row: int, start: int) -> int:
        end = start + 1
        while end < self.text.shape[1] and not self.filled[row, end] and self.filled[row + 1, end]:
            if self.figures[start] and not self.figures[end]:
                break
            end += 1
        return end - start if self.filled[row + 1, start] else 1

    def stacked(self, row: int) -> list[str]:
        above = list(self.text[row])
        for start in np.flatnonzero(self.filled[row]).tolist():
            span = self._span(row, start)
            above[start : start + span] = [above[start]] * span
        pairs = zip(above, self.text[row + 1], strict=True)
        return [" ".join(dict.fromkeys(filter(None, pair))) for pair in pairs]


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
