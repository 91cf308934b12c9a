"""Which columns name a claim or a customer, and which rows belong together."""

import numpy as np
import pandas as pd

from claimdash.book import names
from claimdash.book.values import codes, is_whole, sampled_distinct, sampled_values
from claimdash.table import Table, cached

MIN_GROUPS = 20
MAX_MEAN_GROUP = 40


@cached
def identifier_columns(table: Table) -> list[str]:
    """Columns read as identifiers, and numbers or codes that do no more than name a row or a customer."""
    return [
        name
        for name, kind in table.kinds.items()
        if kind == "identifier"
        or (kind == "number" and _numbers_things(table, name))
        or (kind == "category" and _labels_things(table, name))
    ]


def _labels_things(table: Table, name: str) -> bool:
    """Codes with digits in them, each on a handful of rows, as policy numbers are in a file of claims."""
    labels = table.frame[name].cat.categories
    if len(labels) < 5 * MIN_GROUPS or name in names.CODE or name in names.PLACE:
        return False
    few_rows_each = len(labels) * (MAX_MEAN_GROUP if name in names.HOLDER else 3) > table.frame[name].count()
    return few_rows_each and bool(labels[:200].str.fullmatch(r"\S*\d{2}\S*").mean() > 0.9)


def _numbers_things(table: Table, name: str) -> bool:
    values, distinct = sampled_values(table, name), sampled_distinct(table, name)
    if distinct < MIN_GROUPS or not is_whole(values):
        return False
    if distinct == len(values) and values[-1] - values[0] < 1.05 * len(table):
        return True
    is_measure = name in names.AMOUNT or name in names.DURATION
    return name in names.IDENTIFIER and not is_measure and distinct > 0.25 * len(values)


@cached
def _keys(table: Table, name: str) -> np.ndarray:
    """Codes of an identifier, with -1 for blanks and for placeholders: values far commoner than the rest."""
    keys = codes(table.frame[name])
    sizes = np.bincount(keys + 1)
    sizes[0] = 0
    occurring = sizes[sizes > 0]
    if len(occurring) >= MIN_GROUPS:
        usual = np.quantile(occurring, 0.99, method="lower")
        keys[(sizes > max(10 * usual, 0.005 * len(table)))[keys + 1]] = -1
    return keys.astype(np.int32)


def key_sizes(table: Table, name: str) -> np.ndarray:
    """For each row, how many rows have its identifier; 0 for blanks and placeholders."""
    keys = _keys(table, name)
    return np.where(keys < 0, 0, np.bincount(keys + 1)[keys + 1])


def group_ids(table: Table, name: str) -> np.ndarray:
    """Equal for rows that share a value. Each blank or placeholder is a group of its own."""
    ids = _keys(table, name).astype(np.int64)
    alone = ids < 0
    ids[alone] = ids.max(initial=0) + 1 + np.arange(alone.sum())
    return ids


@cached
def group_column(table: Table) -> str | None:
    """The identifier that repeats in many small groups. Of several, a holder's or the widest."""
    joined = {}
    for name in identifier_columns(table):
        sizes = np.bincount(_keys(table, name) + 1)[1:]
        sizes = sizes[sizes > 0]
        small = (
            len(sizes) >= MIN_GROUPS
            and sizes.mean() <= MAX_MEAN_GROUP
            and sizes.max() <= 0.1 * len(table) + 1
        )
        if small and sizes.max() > 1 and name not in names.PLACE:
            joined[name] = name in names.HOLDER, int(sizes.sum()) - len(sizes)
    return max(joined, key=joined.__getitem__, default=None)


@cached
def duplicate_ids(table: Table) -> np.ndarray:
    """For each row, the position of the first row that equals it in every column."""
    ids = np.arange(len(table))
    # Rows leave the search once they are unlike any other, so most files need a column or two.
    rows, keys = ids.copy(), np.zeros(len(table), dtype=np.int64)
    identifiers = identifier_columns(table)
    for name in sorted(
        compared_columns(table), key=lambda name: (name not in identifiers, table.kinds[name] != "number")
    ):
        column = codes(table.frame[name], rows) + 1
        keys = pd.factorize(keys * (column.max(initial=0) + 1) + column)[0]
        repeated = np.bincount(keys)[keys] > 1
        rows, keys = rows[repeated], keys[repeated]
        if not len(rows):
            return ids
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    ids[rows] = rows[first][which]
    return ids


@cached
def compared_columns(table: Table) -> list[str]:
    """All columns but the one that says which appended file a row came from."""
    sources = set(table.origin["source"].unique())
    if len(sources) < 2:
        return table.columns()
    added = [
        name
        for name in table.columns("identifier")
        if len(labels := table.frame[name].cat.categories) < 1000 and sources <= set(labels)
    ]
    return [name for name in table.columns() if name not in added]
