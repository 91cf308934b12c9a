"""Keeping only the rows that pass the user's filters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book.understanding import book_of
from claimdash.decisions import Filter, in_words
from claimdash.errors import ClaimdashError
from claimdash.table import Finding, Table
from claimdash.wording import counted


def filtered(table: Table, filters: tuple[Filter, ...]) -> Table:
    if not filters:
        return table
    keep = passing(table, filters)
    described = in_words(filters)
    if not keep.any():
        raise ClaimdashError(f"No row of {table.name} is left where {described}. Widen the filter.")
    result, book = table.take(np.flatnonzero(keep)), book_of(table)
    message = f"The filter ({described}) keeps {keep.sum():,} of {counted(len(table), table.noun)}."
    finding = Finding("filtered", "note", message, "Every result is about these rows only.", moves_money=True)
    if book.repeats_claims and book.history.clock in table.columns("date"):
        latest = result.frame[book.history.clock].max()
        book = (
            book
            if pd.isna(latest) or latest == table.frame[book.history.clock].max()
            else replace(book, as_at=latest.date())
        )
    return replace(result, book=book, findings=(*result.findings, finding))


def passing(table: Table, filters: Sequence[Filter]) -> np.ndarray:
    return np.logical_and.reduce([_passes(table, each) for each in filters])


def _passes(table: Table, rule: Filter) -> np.ndarray:
    name = table.column(rule.column)
    column, kind = table.frame[name], table.kinds[name]
    if kind not in ("number", "date"):
        wanted = rule.values or (f"{rule.low or ''}..{rule.high or ''}",)
        found = column.cat.categories.str.casefold().isin([value.strip().casefold() for value in wanted])
        return np.append(found, "" in wanted)[column.cat.codes]
    keep = np.zeros(len(column), bool)
    for low, high in [(value, value) for value in rule.values] or [(rule.low or "", rule.high or "")]:
        try:
            if kind == "number":
                keep |= column.between(float(low or "-inf"), float(high or "inf")).to_numpy()
            else:
                # "2014" and "2014-03" stand for the whole year and month, and a day for all of it.
                start, last = np.datetime64(low or "0001"), np.datetime64(high or "9998")
                end = last + np.array(1, f"timedelta64[{np.datetime_data(last.dtype)[0]}]")
                keep |= (column.to_numpy() >= start) & (column.to_numpy() < end)
        except ValueError as error:
            example = "1500.50" if kind == "number" else "2014-12-31"
            raise ClaimdashError(f'The filter "{rule}" needs {kind}s written like {example}.') from error
    return keep
