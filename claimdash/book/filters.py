"""Keeping only what passes the user's filters."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book.collapse import one_row_each
from claimdash.book.conditions import passing
from claimdash.book.past import known_on
from claimdash.book.sequence import times
from claimdash.book.understanding import book_of
from claimdash.book.values import codes
from claimdash.edits import Filter, in_words
from claimdash.errors import ClaimdashError
from claimdash.table import Finding, Table, cached
from claimdash.wording import counted


def gone_back(table: Table, filters: tuple[Filter, ...]) -> Table:
    """To the as-at date among the filters, if there is one. That comes before all else."""
    days = [date_of(each.values[0]) for each in filters if each.test == "as at"]
    return known_on(table, min(days)) if days else table


def date_of(text: str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(text)
    except ValueError as error:
        raise ClaimdashError(f'"{text}" is not a date written like 2024-12-31.') from error


def filtered(table: Table, filters: tuple[Filter, ...]) -> Table:
    """A claim that passes as it stands keeps its whole history, unless a test is about single entries."""
    rules = [each for each in filters if each.test != "as at"]
    if not rules:
        return table
    result, book = table, book_of(table)
    of_claims = [
        each for each in rules if book.repeats_claims and not of_entries(table, table.column(each.column))
    ]
    if of_rows := [each for each in rules if each not in of_claims]:
        result = _picked(table, passing(table, of_rows), rules)
    if of_claims:
        claims, claim_of = one_row_each(result, every_row=True)
        kept = _kept(result, passing(claims, of_claims)[claim_of], rules)
        result = replace(kept, book=book_of(result))
    book = book_of(result)
    if book.mixes_currencies and result.frame[book.first("currency")].nunique(dropna=False) == 1:
        book = replace(book, mixes_currencies=False)
    message = f"The filter ({in_words(rules)}) keeps {len(result):,} of {counted(len(table), table.noun)}."
    finding = Finding("filtered", "note", message, "Every result is about these rows only.", moves_money=True)
    return replace(result, book=book, findings=(*result.findings, finding))


@cached
def of_entries(table: Table, name: str) -> bool:
    """Whether a column describes one payment, part or extract, and not the claim."""
    book = book_of(table)
    column = book.columns[name]
    if name == book.history.clock or column.meaning in ("source", "as_at"):
        return True
    if book.row not in ("payment", "part") or not book.claim or column.made_from:
        return False
    if column.combines or column.meaning in ("status", "close_date"):
        return column.combines == "flow"
    return bool(table.frame[name].groupby(codes(table.frame[book.claim])).nunique().gt(1).mean() > 0.01)


def _kept(table: Table, keep: np.ndarray, rules: list[Filter]) -> Table:
    if not keep.any():
        raise ClaimdashError(f"No row of {table.name} is left where {in_words(rules)}. Widen the filter.")
    return table.take(np.flatnonzero(keep))


def _picked(table: Table, keep: np.ndarray, rules: list[Filter]) -> Table:
    """The history ends with the last entry or extract that is kept."""
    result, book = _kept(table, keep, rules), book_of(table)
    if not book.repeats_claims:
        return replace(result, book=book)
    moments = set(pd.unique(times(table, book.history)[keep])) if book.history.marks else set()
    marks = tuple(each for each in book.history.marks if each.moment in moments)
    as_at, clock = marks[-1].day if marks else book.as_at, book.history.clock
    if not marks and clock in table.columns("date") and result.frame[clock].max() < table.frame[clock].max():
        as_at = result.frame[clock].max().date()
    return replace(result, book=replace(book, as_at=as_at, history=replace(book.history, marks=marks)))
