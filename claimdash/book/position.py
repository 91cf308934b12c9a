"""Which claims are open, and what their money comes to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.book.book import Book
from claimdash.book.values import codes, value_labels
from claimdash.table import Table


def open_rows(table: Table, book: Book) -> np.ndarray | None:
    """None where nothing in the file shows it."""
    if book.open_by is None:
        return None
    match book.meaning(book.open_by):
        case "status":
            values, labels = value_labels(table, book.open_by)
            return np.append(np.isin(labels, book.open_statuses), False)[values]
        case "close_date":
            return table.frame[book.open_by].isna().to_numpy()
    return (table.frame[book.having("outstanding") or [book.open_by]].sum(axis=1) * book.sign > 0).to_numpy()


def countable(table: Table, book: Book, name: str) -> np.ndarray:
    """A column's values, missing where adding one would count it twice, or count what was never paid."""
    values, history = table.frame[name].to_numpy(), book.history
    key = book.columns[name].once_per if name in book.columns else None
    if key:
        keys = codes(table.frame[key])
        return np.where(
            pd.DataFrame({"key": keys, "value": values}).duplicated() & (keys >= 0), np.nan, values
        )
    if history.entry_type and name in entry_amounts(book):
        types = table.frame[history.entry_type]
        signed = np.where(types.isin(history.reversals), -values, values)
        return np.where(types.isin(history.not_payments), np.nan, signed)
    return values


def entry_amounts(book: Book) -> list[str]:
    """The amounts that count, or don't, by each entry's type."""
    paid = book.having("payment", "part", "expense") if book.history.entry_type else []
    return [name for name in paid if book.columns[name].combines == "flow"]


def total(table: Table, book: Book, *columns: str) -> float:
    """Of a table with one row for each claim."""
    return round(float(sum(np.nansum(countable(table, book, name)) for name in columns)), 2)


@dataclass(frozen=True)
class Position:
    """A figure that the file cannot give is None."""

    claims: int
    open: int | None
    paid: float | None
    outstanding: float | None
    incurred: float | None


@dataclass(frozen=True, eq=False)
class Balances:
    """Row for row with a table of claims. What the file cannot give is None, and a blank amount is 0."""

    open: np.ndarray | None
    paid: np.ndarray | None
    outstanding: np.ndarray | None
    incurred: np.ndarray | None


def balances(claims: Table, book: Book) -> Balances:
    """Any one of the three amounts follows from the other two."""
    still_open = open_rows(claims, book)
    paid, outstanding, incurred = (
        book.sign * np.sum([np.nan_to_num(countable(claims, book, name)) for name in columns], axis=0) + 0.0
        if columns
        else None
        for columns in (
            book.having("paid") or book.having("payment"),
            book.having("outstanding"),
            book.having("incurred"),
        )
    )
    # With recoveries or movements about, incurred may be net of them, and a difference would mislead.
    plain = not book.having("recovery", "movement")
    if paid is not None and outstanding is not None and incurred is None:
        incurred = paid + outstanding
    elif incurred is not None and outstanding is not None and paid is None and plain:
        paid = incurred - outstanding
    elif incurred is not None and paid is not None and outstanding is None:
        gaps = np.abs(incurred - paid)
        settled = still_open is not None and np.sum(gaps[~still_open] < 0.02) > 0.95 * np.sum(~still_open)
        outstanding = incurred - paid if plain or settled else None
    return Balances(still_open, paid, outstanding, incurred)


def can_add(table: Table, book: Book) -> bool:
    return not book.mixes_currencies and all(each.code != "mixed_currencies" for each in table.findings)


def position(claims: Table, book: Book) -> Position:
    """Of a table with one row for each claim. Different currencies are never added."""
    found = balances(claims, book)
    money = (
        None if amounts is None or not can_add(claims, book) else round(float(amounts.sum()), 2)
        for amounts in (found.paid, found.outstanding, found.incurred)
    )
    return Position(len(claims), None if found.open is None else int(found.open.sum()), *money)
