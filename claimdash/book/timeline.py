"""Each claim's state after each of its rows, so that extracts, snapshots and payments are all one thing."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from claimdash.book import sequence
from claimdash.book.book import Book, History
from claimdash.book.derived import with_derived
from claimdash.book.position import countable, entry_amounts, open_rows
from claimdash.book.understanding import book_of
from claimdash.book.values import equal_rows
from claimdash.table import Table, cached


@dataclass(frozen=True, eq=False)
class Timeline:
    """`states` is row for row with the table. A row is its claim's state from `moments` up to `until`.

    `keys` tell the claims apart, and `order` has the rows that count, claim by claim and oldest first.
    """

    states: Table
    keys: np.ndarray
    moments: np.ndarray
    until: np.ndarray
    order: np.ndarray

    def rows_at(self, moment: float = np.inf) -> np.ndarray:
        """One row for each claim that was then in the book."""
        return np.flatnonzero((self.moments <= moment) & ((moment < self.until) | (self.until == np.inf)))

    @property
    def last_rows(self) -> np.ndarray:
        """One row for each claim that ever was in the book."""
        return np.sort(self.order[np.diff(self.keys[self.order], append=-1) != 0])


@cached
def timeline(table: Table, add_up: bool = True) -> Timeline:
    """Without `add_up`, a flow keeps only its last amount."""
    book = book_of(table)
    keys, moments = sequence.claim_keys(table, book.claim), sequence.times(table, book.history)
    order = sequence.in_order(keys, moments, book.history.newest_first)
    if book.row == "part" and (still_open := open_rows(table, book)) is not None:
        # A claim is open while any part is.
        order = order[np.lexsort((still_open[order], moments[order], keys[order]))]
    order = order[~repeated_entries(table, book)[order]]
    until, dated = np.full(len(table), -np.inf), book.row == "snapshot" and book.history.clock
    until[order] = _next_moments(keys[order], moments[order], together=bool(dated))
    if dated and book.history.whole:
        marks = np.union1d([mark.moment for mark in book.history.marks], pd.unique(moments))
        until = np.append(marks, np.inf)[np.searchsorted(marks, moments, "right")]
    if dated and (np.diff(keys[order]) == 0)[np.diff(moments[order]) == 0].any():
        # Claimants who share a number on one date are separate rows of the book.
        turn = sequence.occurrences(keys, moments)
        keys = pd.factorize(keys * (turn.max() + 1) + turn)[0]
        order = order[np.argsort(keys[order], kind="stable")]
    frame = table.frame.assign(**_running(table, book, keys, order, add_up))
    states = replace(table, frame=frame, book=_of_claims(book, add_up), noun="claim")
    return Timeline(with_derived(states), keys, moments, until, order)


def _next_moments(keys: np.ndarray, moments: np.ndarray, together: bool) -> np.ndarray:
    """When each sorted row gives way to its claim's next. Rows of one date may stand `together`."""
    starts = np.diff(keys, prepend=-1) != 0
    with np.errstate(invalid="ignore"):  # Rows with no date lie at minus infinity.
        starts |= (np.diff(moments, prepend=np.nan) != 0) | (not together)
    firsts = np.flatnonzero(starts)
    following = np.where(np.diff(keys[firsts], append=-1) == 0, np.roll(moments[firsts], -1), np.inf)
    return following[np.cumsum(starts) - 1]


def repeated_entries(table: Table, book: Book) -> np.ndarray:
    """Payments that an earlier file has too, as when each month's ledger starts from the beginning."""
    flows = [name for name in book.money if book.columns[name].combines == "flow"]
    source = book.first("source")
    if (
        book.row not in ("payment", "part")
        or not (source and book.claim and flows)
        or book.history.clock == source
    ):
        return np.zeros(len(table), bool)
    telling = [book.claim, *filter(None, [book.history.clock]), *flows]
    same = equal_rows(table, telling)
    turn = sequence.occurrences(same, table.frame[source].cat.codes.to_numpy())
    return sequence.occurrences(same[::-1], turn[::-1])[::-1] > 0


def _running(
    table: Table, book: Book, keys: np.ndarray, order: np.ndarray, add_up: bool
) -> dict[str, object]:
    """A snapshot states the whole claim, blanks included. A payment's blank only says nothing new."""
    first, places = np.diff(keys[order], prepend=-1) != 0, np.arange(len(order))
    found: dict[str, object] = {}
    for name, column in book.columns.items():
        cells = pd.Series(countable(table, book, name)) if name in entry_amounts(book) else table.frame[name]
        stated = book.row == "snapshot" and (name in book.money or table.kinds[name] == "date")
        if column.combines == "flow" and add_up:
            sums = np.full(len(table), np.nan)
            sums[order] = cells.iloc[order].groupby(keys[order]).cumsum().round(10)
            cells = pd.Series(sums)
        elif (
            (stated and column.combines != "standing")
            or not cells.hasnans
            or _blank_is_nil(table, book, name, order, keys)
        ):
            found[name] = cells
            continue
        latest = np.arange(len(table))
        latest[order] = order[
            np.maximum.accumulate(np.where(cells.notna().to_numpy()[order] | first, places, 0))
        ]
        found[name] = cells.array.take(latest)
    return found


def _blank_is_nil(table: Table, book: Book, name: str, order: np.ndarray, keys: np.ndarray) -> bool:
    """A reserve that is never 0, and once blank stays blank, has been released. So has a part's closing."""
    if book.meaning(name) != "outstanding" or (table.frame[name] == 0).any():
        return book.meaning(name) == "close_date" and book.row == "part"
    blank, same = table.frame[name].isna().to_numpy()[order], keys[order][1:] == keys[order][:-1]
    comes_back, goes_on = (np.sum(same & before & ~blank[1:]) for before in (blank[:-1], ~blank[:-1]))
    return bool(goes_on and comes_back <= 0.05 * blank.sum())


def _of_claims(book: Book, add_up: bool) -> Book:
    columns = dict(book.columns)
    for name in book.having("payment") if not add_up else ():
        columns[name] = replace(columns[name], meaning="amount", why="It is only each claim's last payment.")
    for name in book.having("transaction_date"):
        columns[name] = replace(
            columns[name], meaning="activity_date", why="It is each claim's last payment."
        )
    why = (
        f'The rows of each "{book.claim}" were made into one.'
        if book.claim
        else "Only the latest extract is kept."
    )
    return replace(book, columns=columns, row="claim", why_row=why, history=History())
