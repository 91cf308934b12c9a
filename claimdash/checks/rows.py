"""Checks for claims that are in the file more than once."""

from collections.abc import Iterator

import numpy as np

from claimdash.book.identity import compared_columns, duplicate_ids, first_copies, key_sizes
from claimdash.book.understanding import book_of
from claimdash.book.values import codes, sample
from claimdash.edits import Copies
from claimdash.table import Finding, Table
from claimdash.wording import amount, counted


def duplicate_rows(table: Table) -> Iterator[Finding]:
    book = book_of(table)
    ids = first_copies(table)
    copies = ids != np.arange(len(table))
    keyed = book.claim is not None
    if Copies(counted=True) in table.reading.options.edits:
        return
    if not copies.any() or (not book.identifiers and copies.sum() < 20 * _alike_by_chance(table)):
        return
    message = f"An earlier row is repeated, cell for cell, in {counted(copies.sum())}"
    for money in book.money[:1] if not book.repeats_claims else ():
        message += f", which adds {amount(table.frame[money][copies].sum())} to {money}"
    doubt = "" if keyed else "With no claim number in the file, they may be separate claims that look alike. "
    rows = np.flatnonzero(np.bincount(ids)[ids] > 1)
    yield Finding(
        "duplicate_rows",
        "warning" if keyed else "note",
        f"{message}.",
        f"{doubt}Delete any that were exported twice. Copies of one row are always kept in one fold.",
        rows=table.origin.iloc[rows[np.argsort(ids[rows], kind="stable")]],
        moves_money=bool(book.money),
    )


def _alike_by_chance(table: Table) -> float:
    """How many pairs of rows would be equal if each column's values were dealt out at random."""
    pairs = len(table) ** 2 / 2
    for name in compared_columns(table):
        counts = np.bincount(codes(table.frame[name], sample(table)) + 1)
        pairs *= (counts @ (counts - 1)) / (counts.sum() * (counts.sum() - 1))
    return pairs


def repeated_claim_numbers(table: Table) -> Iterator[Finding]:
    name = book_of(table).claim
    if name is None or book_of(table).repeats_claims:
        return
    firsts = duplicate_ids(table) == np.arange(len(table))
    rows = np.flatnonzero((key_sizes(table, name) > 1) & firsts)
    keys = codes(table.frame[name], rows)
    repeated = np.bincount(keys)[keys] > 1
    rows, keys = rows[repeated], keys[repeated]
    if len(rows):
        yield Finding(
            "repeated_claim_numbers",
            "warning",
            f"{name} repeats: {counted(len(rows))} share {counted(len(np.unique(keys)), 'value')}, "
            "and differ in other columns. Each counts as a claim.",
            "If they are payments, or one claim at different dates, say so under what one row is.",
            name,
            table.origin.iloc[rows[np.argsort(keys, kind="stable")]],
        )
