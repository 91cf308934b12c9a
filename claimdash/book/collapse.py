"""One row for each claim."""

from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book.timeline import repeated_entries, timeline
from claimdash.book.understanding import book_of
from claimdash.table import Table, cached
from claimdash.wording import several_files


def claims_of(table: Table) -> Table:
    """The claims as they stand at the book's date, one row each: the table itself, if rows are claims."""
    return one_row_each(table)[0] if book_of(table).repeats_claims else table


@cached
def one_row_each(table: Table, add_up: bool = True, every_row: bool = False) -> tuple[Table, np.ndarray]:
    """The claims, and for each row the position of its claim: -1 if that has left the book.

    Without `add_up` a flow keeps only its last amount. With `every_row`, no claim leaves.
    """
    line = timeline(table, add_up)
    rows = line.last_rows if every_row else line.rows_at()
    return states_in(table, rows, add_up), pd.Index(line.keys[rows]).get_indexer(line.keys)


def states_in(table: Table, rows: np.ndarray, add_up: bool = True) -> Table:
    """The claims as these rows leave them. One whole extract among several goes by its own name."""
    claims = timeline(table, add_up).states.take(rows)
    if not (book_of(table).history.whole and len(rows)) or table.reading.joined:
        return claims
    sources = set(claims.origin["source"].unique())
    files = [each.file for each in table.reading.layouts if each.source in sources]
    return replace(claims, name=several_files(files) if files else table.name)


@cached
def each_entry_once(table: Table) -> Table:
    """All the payments, less those that a later file repeats."""
    twice = repeated_entries(table, book_of(table))
    return replace(table.take(np.flatnonzero(~twice)), book=book_of(table)) if twice.any() else table
