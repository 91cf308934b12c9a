"""Which rows belong together, and which are the same."""

import numpy as np

from claimdash.book.understanding import book_of
from claimdash.book.values import MAX_MEAN_GROUP, MIN_GROUPS, equal_rows, key_codes, own_groups
from claimdash.table import Table, cached


def key_sizes(table: Table, name: str) -> np.ndarray:
    """For each row, how many rows have its identifier; 0 for blanks and placeholders."""
    keys = key_codes(table, name)
    return np.where(keys < 0, 0, np.bincount(keys + 1)[keys + 1])


def group_ids(table: Table, name: str) -> np.ndarray:
    """Equal for rows that share a value. Each blank or placeholder is a group of its own."""
    return own_groups(key_codes(table, name))


@cached
def group_column(table: Table) -> str | None:
    """The identifier that repeats in many small groups. Of several, a holder's or the widest."""
    book, joined = book_of(table), {}
    for name in book.identifiers:
        sizes = np.bincount(key_codes(table, name) + 1)[1:]
        sizes = sizes[sizes > 0]
        small = (
            len(sizes) >= MIN_GROUPS
            and sizes.mean() <= MAX_MEAN_GROUP
            and sizes.max() <= 0.1 * len(table) + 1
        )
        if small and sizes.max() > 1 and book.meaning(name) not in ("code", "source"):
            joined[name] = book.meaning(name) in ("policy", "customer"), int(sizes.sum()) - len(sizes)
    return max(joined, key=joined.__getitem__, default=book.claim if book.repeats_claims else None)


@cached
def duplicate_ids(table: Table) -> np.ndarray:
    """For each row, the position of the first row that equals it in every column."""
    return equal_rows(table, compared_columns(table))


def compared_columns(table: Table) -> list[str]:
    """All columns but the one that says which appended file a row came from."""
    return [name for name in table.columns() if book_of(table).meaning(name) != "source"]


@cached
def first_copies(table: Table) -> np.ndarray:
    """As `duplicate_ids`, except that a claim which has not moved between two extracts is no duplicate."""
    book = book_of(table)
    across = book.repeats_claims and book.first("source")
    return equal_rows(table, table.columns()) if across else duplicate_ids(table)
