"""What a sheet's claims look like, learned from its fullest rows, to tell other rows from them."""

import re
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.reading.cells import MANY_VALUES, Cells, among, matches, texts
from claimdash.reading.values import dates, numbers
from claimdash.vocabulary import names
from claimdash.vocabulary.terms import NOTHING, TOTAL

SAMPLE_ROWS = 400
TRIED_VALUES = 40
MOST_MARKS = 3
DASHES = ("-", "–", "—", "--")
LOOSE_REFERENCE = r"\pL+[-/_]?\d[^\s:]*"


class Sheet:
    """The rows under a header. Columns are known by position.

    `keys` hold claim numbers and the like, `dates` dates and `amounts` numbers. `usual` are the columns
    other than amounts that nearly every claim fills in.
    """

    def __init__(self, columns: list[Cells], headers: list[str], start: int) -> None:
        self.columns, self.headers, self.start = columns, headers, start
        # A report fills a total row's gaps with dashes, so those don't count as cells.
        self.counts, used = np.zeros(len(columns[0].codes), np.int16), np.zeros(len(columns[0].codes), bool)
        for cells in columns:
            filled = cells.filled()
            used |= filled
            dashes = (
                among(cells.values, texts(DASHES)) if len(cells.values) < MANY_VALUES else np.zeros(0, bool)
            )
            self.counts += filled & ~dashes[cells.codes] if dashes.any() else filled
        self.rows = start + np.flatnonzero(used[start:])
        spread = self.rows[
            np.unique(np.linspace(0, len(self.rows) - 1, min(len(self.rows), SAMPLE_ROWS)).astype(int))
        ]
        spread = np.setdiff1d(spread, self.repeating(spread, range(start))) if len(spread) > 1 else spread
        self.fullness = np.quantile(self.counts[spread], 0.8, method="higher") if len(spread) else 0
        self.sample = spread[self.counts[spread] >= 0.75 * self.fullness]
        self.keys: list[int] = []
        self.dates: list[int] = []
        self.amounts: list[int] = []
        self.usual: list[int] = []
        self._shapes: dict[int, str] = {}
        self._values: dict[int, np.ndarray] = {}
        for at in range(len(columns)):
            self._learn(at)

    def _learn(self, at: int) -> None:
        name, cells = self.headers[at], self.columns[at].text(self.sample)
        cells = cells.filter(~matches(cells, f"{NOTHING}|{TOTAL}"))
        filled, tried = len(cells) / max(len(self.sample), 1), cells[:: 1 + len(cells) // TRIED_VALUES]
        with_digits = len(cells) and matches(tried, r"\d").mean() > 0.6
        numeric = with_digits and numbers.is_number(tried).mean() > 0.5
        dated = names.is_dated(name)
        if with_digits and (dated or not numeric) and dates.is_date(tried, dated).mean() > 0.6:
            self.dates += [at] if filled >= 0.5 else []
        elif (
            with_digits and (filled >= 0.5 or names.is_party(name)) and _are_keys(name, cells, bool(numeric))
        ):
            self.keys.append(at)
        elif numeric or (not len(cells) and names.is_money(name)):
            self.amounts.append(at)
        if filled >= 0.8 and at not in self.amounts:
            self.usual.append(at)
        if at in self.keys[:MOST_MARKS] + self.dates[:MOST_MARKS]:
            self._shapes[at] = _pattern(cells, bool(numeric))

    @cached_property
    def numbered(self) -> np.ndarray:
        """Rows with a claim number, or another reference, of their own."""
        found = np.zeros(len(self.counts), bool)
        for at in self.keys[:MOST_MARKS]:
            rest = np.flatnonzero(~found)
            found[rest] = self.columns[at].matching(self._shapes[at], rest)
        return found

    @cached_property
    def own(self) -> np.ndarray:
        """Rows with a number or a date of their own."""
        found = self.numbered.copy()
        for at in self.dates[:MOST_MARKS]:
            rest = np.flatnonzero(~found)
            found[rest] = self.columns[at].matching(self._shapes[at], rest)
            odd = self.columns[at].take(rest := rest[~found[rest]]).compact()
            found[rest] = dates.is_date(odd.values)[odd.codes]
        return found

    @cached_property
    def identified(self) -> bool:
        """Whether claims here have a number or a date as a rule, so that a row with neither stands out."""
        return bool(self._shapes) and self.own[self.sample].mean() >= 0.7

    def fits(self, at: int, cells: pa.Array) -> np.ndarray:
        """Whether each cell is of the sort that this column of keys, dates or amounts holds."""
        return matches(cells, self._shapes[at]) if at in self._shapes else numbers.is_number(cells)

    @property
    def figures(self) -> list[int]:
        return [*self._shapes, *self.amounts]

    def values(self, at: int) -> np.ndarray:
        """A column of amounts, for each distinct cell."""
        if at not in self._values:
            cells = self.columns[at]
            votes = numbers.votes(cells)
            comma = votes[","] > votes["."] or (not votes["."] and self._uses_commas(cells))
            self._values[at] = numbers.parse(cells.values, "," if comma else ".", cells.stored)
        return self._values[at]

    def _uses_commas(self, cells: Cells) -> bool:
        """Where 1.200 and 950 allow either mark, only thousands make them add up."""
        marked = numbers.typed(cells, SAMPLE_ROWS)
        return bool(len(marked)) and bool(matches(marked, r"\d\.\d{3}").all())

    def amount(self, at: int) -> np.ndarray:
        return self.values(at)[self.columns[at].codes]

    def has_amount(self, rows: np.ndarray) -> np.ndarray:
        return self.anywhere(r"^\D{0,6}\d[\d.,'’ ]*(?:[eE][-+]?\d+)?\D{0,8}$", rows, self.amounts)

    def anywhere(self, pattern: str, rows: np.ndarray, columns: list[int] | None = None) -> np.ndarray:
        found = np.zeros(len(rows), bool)
        for at in range(len(self.columns)) if columns is None else columns:
            found |= self.columns[at].matching(pattern, rows)
        return found

    def described(self, rows: np.ndarray, columns: list[int] | None = None) -> np.ndarray:
        """How many of the usual columns each row fills in. A dash or a total's label is no description."""
        found = np.zeros(len(rows), int)
        for at in self.usual if columns is None else columns:
            found += ~self.columns[at].matching(f"{NOTHING}|{TOTAL}", rows)
        return found

    def bare(self, rows: np.ndarray) -> np.ndarray:
        """Rows that lack at least half of what describes a claim."""
        return (2 * self.described(rows) <= len(self.usual)) & bool(self.usual)

    def thin(self, rows: np.ndarray) -> np.ndarray:
        return self.counts[rows] <= max(self.fullness / 2, min(2, self.fullness - 2))

    @cached_property
    def labels(self) -> dict[int, np.ndarray]:
        """For each column that has any, the rows that say "Total" or the like."""
        found = {}
        for at, cells in enumerate(self.columns):
            if len(cells.values) > MANY_VALUES:
                rows = np.union1d(self.rows[self.counts[self.rows] < self.fullness], self.rows[-1:])
                found[at] = rows[cells.matching(TOTAL, rows)]
            elif (said := matches(cells.values, TOTAL)).any():
                found[at] = self.rows[said[cells.codes[self.rows]]]
        return {at: rows for at, rows in found.items() if len(rows)}

    @cached_property
    def labelled(self) -> np.ndarray:
        return np.unique(np.concatenate([self.rows[:0], *self.labels.values()]))

    def repeating(self, rows: np.ndarray, earlier: range) -> np.ndarray:
        """Those of the rows that equal one of the earlier ones, but for case and digits."""
        found = [rows[:0]]
        for top in (top for top in earlier[-30:] if self.counts[top]):
            alike = rows[self.counts[rows] == self.counts[top]]
            for cells in self.columns:
                if len(alike) and (text := cells.values[cells.codes[top]].as_py()):
                    # A header's own figures, such as years, must be the same. A title's page number moves on.
                    pattern = re.sub(
                        r"(\d+)|\W", partial(_escaped, any_digits=top < self.start - 1), text[:200]
                    )
                    alike = alike[cells.matching(rf"(?i)^{pattern}(?: ?\(?cont\w*\.?\)?)?$", alike)]
            found.append(alike)
        return np.unique(np.concatenate(found))


def _escaped(part: re.Match[str], any_digits: bool) -> str:
    return (r"\d+" if any_digits else part[1]) if part[1] else rf"\x{{{ord(part[0]):x}}}"


def _are_keys(name: str, cells: pa.Array, numeric: bool) -> bool:
    """References such as CL-1042, whatever they are called; or whole numbers named so, or counting up."""
    named = names.is_numbered(name) or names.is_party(name)
    distinct = len(cells.unique())
    if not numeric:
        return named or (distinct > len(cells) / 2 and matches(cells, r"^\S+$").mean() > 0.8)
    whole = matches(cells, r"^\d{1,18}(\.0)?$")
    if named or whole.mean() < 0.9 or names.is_money(name):
        return (
            named and (names.is_numbered(name) or whole.mean() >= 0.9) and distinct > min(1, len(cells) - 1)
        )
    values = cells.filter(whole).cast(pa.float64()).to_numpy()
    counts_up = np.mean(np.diff(values) > 0) > 0.9 if len(values) > 4 else False
    return bool(
        counts_up and np.mean(values % 10 == 0) < 0.5 and np.median(np.diff(values)) < 0.1 * values.max()
    )


def _pattern(cells: pa.Array, numeric: bool) -> str:
    """Matches cells shaped like these. A count or a sum in a column of numbers has another length."""
    if numeric:
        lengths = np.sort(pc.utf8_length(pc.replace_substring_regex(cells, r"\.0$|\D", "")).to_numpy())
        # One odd length among many that are alike may be the total's own.
        low, high = (
            lengths[[1, -2]] if len(lengths) > 4 and lengths[1] == lengths[-2] else lengths[[0, -1]]
        ).clip(1, 99)
        return rf"^(?:\d[-./ ]?){{{low},{high}}}(?:\.0)?$"
    shapes = pc.replace_substring_regex(pc.replace_substring_regex(cells, r"\d+", "9"), r"\pL+", "a")
    counted = pc.value_counts(shapes.filter(matches(shapes, "^.{0,40}9.{0,40}$"))).to_pylist()
    common = [
        each["values"] for each in counted if each["counts"] > len(cells) / 10 or " " not in each["values"]
    ]
    parts = {"9": r"\d+", "a": r"\pL+"}
    spelled = ["".join(parts.get(each, rf"\x{{{ord(each):x}}}") for each in shape) for shape in common[:30]]
    return f"^(?:{'|'.join([*spelled, LOOSE_REFERENCE])})$"
