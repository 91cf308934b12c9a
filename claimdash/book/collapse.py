"""The one way that rows with one key become one row: for a claim's payments, and for a join."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from claimdash.book import sequence
from claimdash.book.book import Book, History
from claimdash.book.position import countable, entry_amounts, open_rows
from claimdash.book.understanding import book_of
from claimdash.book.values import equal_rows
from claimdash.table import Table, cached

# "last" is the last cell that is filled in, and "agreed" is blank unless all of those are equal.
Way = Literal["sum", "last", "earliest", "agreed"]


def collapse(
    table: Table, keys: np.ndarray, order: np.ndarray, ways: Mapping[str, Way]
) -> tuple[Table, np.ndarray]:
    """A row for each key among the rows of `order`, and those keys.

    It stands where the key's last row does, and has that row's cell in any column that has no way.
    """
    lasts = np.sort(order[~pd.Series(keys[order]).duplicated(keep="last")])
    frame = table.frame.iloc[lasts].reset_index(drop=True)
    groups = table.frame[list(ways)].iloc[order].groupby(keys[order]) if len(lasts) < len(order) else None
    for name, way in ways.items() if groups else ():
        column = groups[name]  # type: ignore[index]
        found = (
            column.sum(min_count=1).round(10)
            if way == "sum"
            else column.min()
            if way == "earliest"
            else column.last()
        )
        frame[name] = (found.mask(column.nunique() > 1) if way == "agreed" else found).loc[keys[lasts]].array
    origin = table.origin.iloc[lasts].reset_index(drop=True)
    return replace(table, frame=frame, origin=origin).take(np.arange(len(lasts))), keys[lasts]


def claims_of(table: Table) -> Table:
    """The claims as they stand at the book's date, one row each: the table itself, if rows are claims."""
    return one_row_each(table)[0] if book_of(table).repeats_claims else table


@cached
def one_row_each(table: Table, add_up: bool = True, every_row: bool = False) -> tuple[Table, np.ndarray]:
    """The claims, and for each row the position of its claim: -1 if that has left the book.

    Without `add_up` a flow keeps only its last amount. With `every_row`, no claim leaves.
    """
    book = book_of(table)
    keys, moments = sequence.claim_keys(table, book.claim), sequence.times(table, book.history)
    order = sequence.in_order(keys, moments, book.history.newest_first)
    current = np.ones(len(table), bool)
    if book.row == "snapshot" and book.history.clock:
        last = (
            moments.max()
            if book.history.whole
            else pd.Series(moments).groupby(keys).transform("max").to_numpy()
        )
        current = moments == last
        # Claimants who share a number on one date are separate rows of the book.
        turn = sequence.occurrences(keys, moments)
        keys = pd.factorize(keys * (turn.max() + 1) + turn)[0]
    elif book.row == "part" and (still_open := open_rows(table, book)) is not None:
        order = order[np.argsort(still_open[order], kind="stable")]  # A claim is open while any part is.
    wanted = (np.isin(keys, keys[current]) | every_row) & ~repeated_entries(table, book)
    counted = replace(
        table,
        frame=table.frame.assign(**{name: countable(table, book, name) for name in entry_amounts(book)}),
    )
    claims, found = collapse(counted, keys, order[wanted[order]], _ways(table, book, order, keys, add_up))
    result = replace(claims, book=_of_claims(table, book, add_up), noun="claim")
    return result, pd.Index(found).get_indexer(keys)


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


def _ways(table: Table, book: Book, order: np.ndarray, keys: np.ndarray, add_up: bool) -> dict[str, Way]:
    """A snapshot states the whole claim, blanks included. A payment's blank only says nothing new."""
    ways: dict[str, Way] = {}
    for name, column in book.columns.items():
        if column.combines == "flow" and add_up:
            ways[name] = "sum"
        elif (
            book.row == "snapshot"
            and (name in book.money or table.kinds[name] == "date")
            and column.combines != "standing"
        ):
            continue
        elif table.frame[name].hasnans and not _blank_is_nil(table, book, name, order, keys):
            ways[name] = "last"
    return ways


def _blank_is_nil(table: Table, book: Book, name: str, order: np.ndarray, keys: np.ndarray) -> bool:
    """A reserve that is never 0, and once blank stays blank, has been released. So has a part's closing."""
    if book.meaning(name) != "outstanding" or (table.frame[name] == 0).any():
        return book.meaning(name) == "close_date" and book.row == "part"
    blank, same = table.frame[name].isna().to_numpy()[order], keys[order][1:] == keys[order][:-1]
    comes_back, goes_on = (np.sum(same & before & ~blank[1:]) for before in (blank[:-1], ~blank[:-1]))
    return bool(goes_on and comes_back <= 0.05 * blank.sum())


def _of_claims(table: Table, book: Book, add_up: bool) -> Book:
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


@cached
def each_entry_once(table: Table) -> Table:
    """All the payments, less those that a later file repeats."""
    twice = repeated_entries(table, book_of(table))
    return replace(table.take(np.flatnonzero(~twice)), book=book_of(table)) if twice.any() else table
