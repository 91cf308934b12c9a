"""Checks for claims that are in the file more than once."""

from collections.abc import Iterator

import numpy as np

from claimdash.book import names
from claimdash.book.identity import compared_columns, duplicate_ids, identifier_columns, key_sizes
from claimdash.book.roles import money_columns, personal_columns
from claimdash.book.values import codes, sample
from claimdash.table import Finding, Table
from claimdash.wording import amount, counted


def duplicate_rows(table: Table) -> Iterator[Finding]:
    ids = duplicate_ids(table)
    copies = ids != np.arange(len(table))
    keyed = _claim_number(table) is not None
    if not copies.any() or (not identifier_columns(table) and copies.sum() < 20 * _alike_by_chance(table)):
        return
    message = f"An earlier row is repeated, cell for cell, in {counted(copies.sum())}"
    for money in money_columns(table)[:1]:
        message += f", which adds {amount(table.frame[money][copies].sum())} to {money}"
    doubt = "" if keyed else "With no claim number in the file, they may be separate claims that look alike. "
    rows = np.flatnonzero(np.bincount(ids)[ids] > 1)
    yield Finding(
        "duplicate_rows",
        "warning" if keyed else "note",
        f"{message}.",
        f"{doubt}Delete any that were exported twice. Copies of one row are always kept in one fold.",
        rows=table.origin.iloc[rows[np.argsort(ids[rows], kind="stable")]],
    )


def _alike_by_chance(table: Table) -> float:
    """How many pairs of rows would be equal if each column's values were dealt out at random."""
    pairs = len(table) ** 2 / 2
    for name in compared_columns(table):
        counts = np.bincount(codes(table.frame[name], sample(table)) + 1)
        pairs *= (counts @ (counts - 1)) / (counts.sum() * (counts.sum() - 1))
    return pairs


def repeated_claim_numbers(table: Table) -> Iterator[Finding]:
    name = _claim_number(table)
    if name is None:
        return
    first_copies = duplicate_ids(table) == np.arange(len(table))
    rows = np.flatnonzero((key_sizes(table, name) > 1) & first_copies)
    keys = codes(table.frame[name], rows)
    repeated = np.bincount(keys)[keys] > 1
    rows, keys = rows[repeated], keys[repeated]
    if len(rows):
        yield Finding(
            "repeated_claim_numbers",
            "warning",
            f"{name} repeats: {counted(len(rows))} share {counted(len(np.unique(keys)), 'value')}, "
            "and differ in other columns.",
            "If the rows are payments, add them up; if they are snapshots, keep the latest.",
            name,
            table.origin.iloc[rows[np.argsort(keys, kind="stable")]],
        )


def _claim_number(table: Table) -> str | None:
    """The identifier named for claims; else the most varied one, if it is nearly unique and no policy's."""
    keys = [name for name in identifier_columns(table) if name in compared_columns(table)]
    keys = [name for name in keys if name not in names.HOLDER and name not in personal_columns(table)]
    if named := [name for name in keys if name in names.CLAIM]:
        return max(named, key=lambda name: np.mean(key_sizes(table, name) == 1))
    alone = {name: np.mean(key_sizes(table, name) == 1) for name in keys}
    return max((name for name in keys if alone[name] >= 0.8), key=alone.__getitem__, default=None)
