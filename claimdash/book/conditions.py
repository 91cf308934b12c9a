"""Which rows pass a filter's test."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from claimdash.edits import Filter
from claimdash.errors import ClaimdashError
from claimdash.table import Table
from claimdash.wording import typed


def passing(table: Table, filters: Sequence[Filter]) -> np.ndarray:
    return np.logical_and.reduce([np.ones(len(table), bool), *(_passes(table, each) for each in filters)])


def _passes(table: Table, rule: Filter) -> np.ndarray:
    """As in Excel, a blank passes "is not" and "does not contain"."""
    name = table.column(rule.column)
    column, kind = table.frame[name], table.kinds[name]
    if "contain" in rule.test:
        found = _containing(column, rule.values)
    elif kind in ("number", "date"):
        try:
            found = _within(column, rule)
        except ValueError as error:
            example = "1500.50" if kind == "number" else "2014-12-31"
            raise ClaimdashError(f'The filter "{rule}" needs {kind}s written like {example}.') from error
    elif rule.test in ("over", "under", "after", "before"):
        raise ClaimdashError(f'"{name}" holds no numbers or dates, so nothing in it is {rule.test} anything.')
    else:
        wanted = rule.values or (f"{rule.low or ''}..{rule.high or ''}",)
        named = column.cat.categories.str.casefold().isin([value.strip().casefold() for value in wanted])
        found = np.append(named, "" in wanted)[column.cat.codes]
    return ~found if "not" in rule.test else found


def _containing(column: pd.Series, pieces: Sequence[str]) -> np.ndarray:
    codes, distinct = pd.factorize(column)
    texts = pd.Index(
        distinct if distinct.dtype == "category" else distinct.map(typed), dtype="str"
    ).str.casefold()
    found = np.zeros(len(texts), bool)
    for piece in pieces:
        found |= texts.str.contains(piece.strip().casefold(), regex=False)
    return np.append(found, False)[codes]


def _within(column: pd.Series, rule: Filter) -> np.ndarray:
    values = column.to_numpy()
    found = column.isna().to_numpy() & ("" in rule.values)
    spans = [(value, value) for value in rule.values if value] if rule.values else [(rule.low, rule.high)]
    for low, high in spans:
        if values.dtype.kind == "M":
            # "2014" and "2014-03" stand for the whole year and month, and a day for all of it.
            start, last = np.datetime64(low or "0001"), np.datetime64(high or "9998")
            end = last + np.array(1, f"timedelta64[{np.datetime_data(last.dtype)[0]}]")
            under, over = values < start, values >= end
        else:
            under, over = values < float(low or "-inf"), values > float(high or "inf")
        found |= {"over": over, "after": over, "under": under, "before": under}.get(
            rule.test, ~(under | over | pd.isna(values))
        )
    return found
