"""Any total by anything: rows, columns, several measures and subtotals."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from claimdash.book import sequence
from claimdash.book.collapse import claims_of, each_entry_once
from claimdash.book.filters import of_entries
from claimdash.book.grouping import EMPTY, Groups, every_value
from claimdash.book.periods import Period
from claimdash.book.position import countable
from claimdash.book.understanding import book_of
from claimdash.book.values import codes, value_labels
from claimdash.errors import ClaimdashError
from claimdash.table import Table, worded
from claimdash.wording import tally

How = Literal["Claims", "Total", "Average", "Median", "Largest", "Smallest", "Share"]
AGGREGATES = {"Total": "sum", "Average": "mean", "Median": "median", "Largest": "max", "Smallest": "min"}
ALL = -1  # The code of a subtotal's field.
MOST_COLUMNS, MOST_CELLS = 240, 2_000_000


@dataclass(frozen=True)
class Field:
    """Dates have a `period`."""

    column: str
    period: Period | None = None

    def __str__(self) -> str:
        return f"{self.period} of {self.column}" if self.period else self.column


@dataclass(frozen=True)
class Measure:
    """A share is of the claims whose `column` is filled in, and is the `value`."""

    how: How = "Claims"
    column: str = ""
    value: str = ""

    def __str__(self) -> str:
        return (
            f'Share with {self.column} "{self.value}"'
            if self.how == "Share"
            else f"{self.how} {self.column}".strip()
        )

    @property
    def adds_up(self) -> bool:
        return self.how in ("Claims", "Total")


@dataclass(frozen=True)
class Pivot:
    rows: tuple[Field, ...]
    across: Field | None = None
    measures: tuple[Measure, ...] = (Measure(),)

    @property
    def fields(self) -> tuple[Field, ...]:
        return (*self.rows, *filter(None, [self.across]))


@dataclass(frozen=True, eq=False)
class Pivoted:
    """`groups` are the fields', for each row of `table`. Money is kept `apart` by these columns."""

    table: Table
    pivot: Pivot
    groups: list[Groups]
    apart: list[str]

    def cells(self, groups: list[Groups]) -> pd.DataFrame:
        """Each measure, in a column of its number, for each combination of codes that has rows."""
        keys = [each.codes for each in groups] or [np.zeros(len(self.table), int)]
        found = {at: self._measured(each, keys) for at, each in enumerate(self.pivot.measures)}
        return pd.DataFrame(found)

    def _measured(self, measure: Measure, keys: list[np.ndarray]) -> pd.Series:
        table, book = self.table, book_of(self.table)
        if measure.how == "Claims":
            claims = pd.Series(
                sequence.claim_keys(table, book.claim if book.repeats_claims else None)
            ).groupby(keys)
            return (claims.nunique() if book.repeats_claims else claims.size()).astype(float)
        if measure.how == "Share":
            found, labels = value_labels(table, measure.column)
            wanted = labels.index(measure.value) if measure.value in labels else -2
            return pd.Series(np.where(found < 0, np.nan, found == wanted)).groupby(keys).mean()
        grouped = pd.Series(countable(table, book, measure.column)).groupby(keys)
        result = (
            grouped.sum(min_count=1).round(8)
            if measure.how == "Total"
            else grouped.agg(AGGREGATES[measure.how])
        )
        for name in self.apart if measure.column in book.money else ():
            if book.meaning(name) == "currency" or book.columns[measure.column].combines != "flow":
                result = result.mask(pd.Series(codes(table.frame[name])).groupby(keys).nunique() > 1)
        return result

    def rows_with(self, wanted: list[int]) -> np.ndarray:
        """The positions behind one cell."""
        own = [each.codes == code for each, code in zip(self.groups, wanted, strict=True) if code != ALL]
        return np.flatnonzero(np.logical_and.reduce([np.ones(len(self.table), bool), *own]))


@worded
def pivoted(rows: Table, pivot: Pivot) -> Pivoted:
    """Of the claims; or of their entries, where a field tells one claim's entries apart."""
    book = book_of(rows)
    for name in [each.column for each in pivot.fields] + [
        each.column for each in pivot.measures if each.column
    ]:
        rows.require(name)
    amounts = [each.column for each in pivot.measures if each.how in AGGREGATES]
    if wrong := [name for name in amounts if rows.kinds[name] != "number"]:
        raise ClaimdashError(f'"{wrong[0]}" does not hold numbers.')
    entries = [each.column for each in pivot.fields if book.repeats_claims and of_entries(rows, each.column)]
    table, apart = claims_of(rows), list[str]()
    if entries and book.row == "snapshot":
        table, apart = (rows, [str(book.history.clock)]) if book.history.whole else (table, [])
    elif entries:
        table = each_entry_once(rows)
        if wrong := [
            name for name in amounts if name in book.money and book.columns[name].combines != "flow"
        ]:
            raise ClaimdashError(
                f'"{wrong[0]}" is a figure for the whole claim, so it cannot be split by '
                f'"{entries[0]}", which '
                "differs between a claim's rows."
            )
    if book.mixes_currencies and (currency := book.first("currency")) and set(amounts) & set(book.money):
        apart.append(currency)
        if Field(currency) not in pivot.fields:
            pivot = replace(pivot, rows=(Field(currency), *pivot.rows))
    found = Pivoted(
        table,
        pivot,
        [every_value(table, each.column, each.period, with_strays=True) for each in pivot.fields],
        apart,
    )
    return replace(found, groups=[_by_measure(found, each) for each in found.groups])


def _by_measure(found: Pivoted, groups: Groups) -> Groups:
    """Values with no order of their own come largest first."""
    if groups.ordered:
        return groups
    sizes = found.cells([groups])[0].reindex(range(len(groups.labels)))
    sizes = sizes if sizes.count() else pd.Series(groups.sizes())
    order = np.argsort(
        -sizes.abs().fillna(-1).where([each != EMPTY for each in groups.labels], -2).to_numpy(), kind="stable"
    )
    return replace(groups, codes=np.argsort(order)[groups.codes], labels=[groups.labels[at] for at in order])


@dataclass(frozen=True, eq=False)
class Grid:
    """`keys` has each line's codes, and `heads` each column's code and measure. ALL marks a total."""

    keys: np.ndarray
    heads: list[tuple[int, int]]
    values: np.ndarray


def grid(found: Pivoted) -> Grid:
    """Every combination that has claims, a subtotal after each outer value, and the total last."""
    depth, measures = len(found.pivot.rows), range(len(found.pivot.measures))
    down, across = found.groups[:depth], found.groups[depth:]
    width = len(across[0].labels) if across else 0
    if width * len(measures) > MOST_COLUMNS:
        raise ClaimdashError(
            f"{found.pivot.across} has {tally(width)} values, too many for columns. Put it in the rows."
        )
    keys, blocks = [], []
    for level in range(depth, -1, -1):
        lines = found.cells(down[:level])
        if level == depth == 1 and down[0].ordered:  # A period with no claims still has its row.
            lines = lines.reindex(range(len(down[0].labels)))
        if len(lines) * (width + 1) * len(measures) > MOST_CELLS:
            raise ClaimdashError(
                f"That would make a table of {tally(len(lines))} rows by {tally(width + 1)}. Filter it first."
            )
        parts = [lines]
        if across:
            inner = found.cells([*down[:level], *across])
            inner = inner.unstack() if level else inner.unstack().to_frame().T
            heads = pd.MultiIndex.from_tuples([(at, code) for code in range(width) for at in measures])
            parts.insert(0, inner.reindex(index=lines.index, columns=heads))
        own = lines.index.to_frame().to_numpy()[:, :level]
        keys.append(np.pad(own, ((0, 0), (0, depth - level)), constant_values=ALL))
        blocks.append(np.hstack([part.to_numpy(float) for part in parts]))
    every, values = np.vstack(keys), np.vstack(blocks)
    order = (
        np.lexsort(np.where(every == ALL, every.max(initial=0) + 1, every).T[::-1]) if depth else slice(None)
    )
    columns = [(code, at) for code in (*range(width), ALL) for at in measures]
    counts = [found.pivot.measures[at].how == "Claims" for _, at in columns]
    values[:, counts] = np.nan_to_num(values[:, counts])
    return Grid(every[order], columns, values[order])
