"""A Table's columns as plain arrays, and the seeded samples that keep searches quick on large files."""

import numpy as np
import pandas as pd

from claimdash.table import Table, cached
from claimdash.wording import typed

SAMPLE_ROWS = 20_000
MIN_GROUPS = 20
MAX_MEAN_GROUP = 40
MICROSECONDS_A_DAY = 86_400e6


def numbers(column: pd.Series, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """A number or date column as floats, with NaN for missing. Dates count days."""
    values = column.to_numpy()[rows]
    if values.dtype.kind == "M":
        return np.where(np.isnat(values), np.nan, values.view("int64") / MICROSECONDS_A_DAY)
    return values


def codes(column: pd.Series, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """One integer for each distinct value, and -1 for missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes[rows].astype(np.int64)
    return pd.factorize(column.to_numpy()[rows])[0]


def has_labels(table: Table, name: str) -> bool:
    return table.kinds[name] not in ("number", "date")


def draw(rows: np.ndarray | int, size: int) -> np.ndarray:
    """At most `size` of the rows, in a random order that is the same every time."""
    available = rows if isinstance(rows, int) else len(rows)
    return np.random.default_rng(0).choice(rows, min(size, available), replace=False)


@cached
def sample(table: Table) -> np.ndarray:
    return draw(len(table), SAMPLE_ROWS)


@cached
def sampled_values(table: Table, name: str) -> np.ndarray:
    """A sample of a number or date column's filled cells, in ascending order."""
    values = numbers(table.frame[name], sample(table))
    if len(table) > SAMPLE_ROWS and np.isnan(values).mean() > 0.9:
        values = numbers(table.frame[name], draw(np.flatnonzero(table.frame[name].notna()), SAMPLE_ROWS))
    return np.sort(values[~np.isnan(values)])


@cached
def sampled_distinct(table: Table, name: str) -> int:
    values = sampled_values(table, name)
    return int(np.count_nonzero(np.diff(values))) + 1 if len(values) else 0


def zero_share(table: Table, name: str) -> float:
    values = sampled_values(table, name)
    return np.count_nonzero(values == 0) / max(len(values), 1)


@cached
def label_counts(table: Table, name: str) -> pd.Series:
    """Rows for each value that occurs in a column of labels, commonest first."""
    counts = table.frame[name].value_counts()
    return counts[counts > 0]


@cached
def missing_shares(table: Table) -> pd.Series:
    return pd.Series(
        {name: column.isna().to_numpy().mean() for name, column in table.frame.items()}, dtype=float
    )


def is_whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())


def ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1, with ties averaged. The values hold no NaN."""
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[position]


def rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's correlation on the rows that have both; 0 where there are too few or one is constant."""
    both = ~(np.isnan(first) | np.isnan(second))
    if both.sum() < 12:
        return 0.0
    one, other = (ranks(values[both]) - (both.sum() + 1) / 2 for values in (first, second))
    scale = np.sqrt((one * one).sum() * (other * other).sum())
    return float((one * other).sum() / scale) if scale else 0.0


def forms_runs(labels: np.ndarray) -> bool:
    """Whether equal labels lie together. With rows sorted by a value, that makes the labels bands of it."""
    counts = np.bincount(labels + 1)
    fewest = np.count_nonzero(counts) - 1
    by_chance = len(labels) - (counts @ counts) / max(len(labels), 1) - fewest
    return bool(by_chance >= 20 and np.count_nonzero(np.diff(labels)) - fewest <= 0.05 * by_chance)


@cached
def value_labels(table: Table, name: str) -> tuple[np.ndarray, list[str]]:
    """Each row's code, -1 for a blank, and each code's value as the user would type it."""
    found, distinct = pd.factorize(table.frame[name], sort=True)
    return found.astype(np.int32), [typed(value) for value in distinct]


@cached
def key_codes(table: Table, name: str, placeholders: bool = True) -> np.ndarray:
    """An identifier's codes, with -1 for blanks and `placeholders`: values far commoner than the rest."""
    keys = codes(table.frame[name])
    sizes = np.bincount(keys + 1)
    sizes[0] = 0
    occurring = sizes[sizes > 0]
    if placeholders and len(occurring) >= MIN_GROUPS:
        usual = np.quantile(occurring, 0.99, method="lower")
        keys[(sizes > max(10 * usual, 0.005 * len(table)))[keys + 1]] = -1
    return keys.astype(np.int32)


def own_groups(keys: np.ndarray) -> np.ndarray:
    """With a new code in place of each -1."""
    return np.where(keys < 0, keys.max(initial=0) + np.cumsum(keys < 0), keys).astype(np.int64)


def steady_share(keys: np.ndarray, values: np.ndarray) -> float:
    """How often a row has the value of the row before it with its key. Codes of -1 are passed over."""
    rows = np.flatnonzero((keys >= 0) & (values >= 0) & (keys % (1 + len(keys) // SAMPLE_ROWS) == 0))
    rows = rows[np.argsort(keys[rows], kind="stable")]
    same = keys[rows[1:]] == keys[rows[:-1]]
    return float(np.mean((values[rows[1:]] == values[rows[:-1]])[same])) if same.any() else 0.0


def equal_rows(table: Table, columns: list[str], among: np.ndarray | None = None) -> np.ndarray:
    """For each row, or each of those `among`, the position of the first that equals it in these columns."""
    ids = np.arange(len(table))
    # Rows leave the search once they are unlike any other, so most files need a column or two.
    rows = ids.copy() if among is None else among
    keys = np.zeros(len(rows), dtype=np.int64)
    for name in sorted(
        columns, key=lambda name: (table.kinds[name] != "identifier", table.kinds[name] != "number")
    ):
        if len(rows):
            column = codes(table.frame[name], rows) + 1
            keys = pd.factorize(keys * (column.max(initial=0) + 1) + column)[0]
            repeated = np.bincount(keys)[keys] > 1
            rows, keys = rows[repeated], keys[repeated]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    ids[rows] = rows[first][which]
    return ids if among is None else ids[among]
