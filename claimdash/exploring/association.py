"""Which columns move together, on one scale from 0 to 1 for numbers, dates and categories alike."""

from itertools import combinations

import numpy as np
import pandas as pd

from claimdash.book.roles import measures, personal_columns
from claimdash.book.values import codes, missing_shares, numbers, ranks, sample
from claimdash.leakage.inputs import constant_columns
from claimdash.table import Table, cached

ROWS = 10_000
MOST_COLUMNS = 60
MOST_VALUES = 30
MIN_SHARED_ROWS = 20


@cached
def comparable_columns(table: Table) -> list[str]:
    """Numbers, dates and categories that vary, less personal data. In the file's order."""
    usable = {*measures(table), *table.columns("date", "category")}
    usable -= {*personal_columns(table), *constant_columns(table)}
    return [name for name in table.columns() if name in usable]


@cached
def associations(table: Table) -> pd.DataFrame:
    """Each pair of the best-filled columns, strongest first, with the measure that suits its kinds."""
    rows = sample(table)[:ROWS]
    filled = [name for name in comparable_columns(table) if missing_shares(table)[name] <= 0.8]
    chosen = set(sorted(filled, key=lambda name: missing_shares(table)[name])[:MOST_COLUMNS])
    columns = {name: _prepared(table, name, rows) for name in filled if name in chosen}
    lines = []
    for (first, one), (second, other) in combinations(columns.items(), 2):
        both = (one >= 0) & (other >= 0)
        if both.sum() >= MIN_SHARED_ROWS:
            lines.append(
                (first, second, *_measure(*((one, other) if both.all() else (one[both], other[both]))))
            )
    pairs = pd.DataFrame(lines, columns=["First column", "Second column", "Strength", "Measure"])
    return pairs.sort_values("Strength", ascending=False, kind="stable", ignore_index=True)


def _prepared(table: Table, name: str, rows: np.ndarray) -> np.ndarray:
    """Float ranks for numbers and dates, and integer codes for categories. Missing is -1."""
    if table.kinds[name] == "category":
        values = codes(table.frame[name], rows)
        sizes = np.bincount(values[values >= 0], minlength=1)
        places = np.argsort(np.argsort(-sizes, kind="stable"))
        return np.where(values < 0, -1, np.minimum(places[values], MOST_VALUES))
    values = numbers(table.frame[name], rows)
    ranked = np.full(len(rows), -1.0)
    ranked[~np.isnan(values)] = ranks(values[~np.isnan(values)])
    return ranked


def _measure(one: np.ndarray, other: np.ndarray) -> tuple[float, str]:
    one, other = sorted((one, other), key=lambda values: values.dtype.kind)
    if one.dtype.kind == "i":
        return _cramers_v(one, other), "Cramér's V"
    one = one - one.mean()
    if other.dtype.kind == "i":
        return _correlation_ratio(one, other), "Correlation ratio of ranks"
    other = other - other.mean()
    scale = np.sqrt((one * one).sum() * (other * other).sum())
    correlation = float((one * other).sum() / scale) if scale else 0.0
    return abs(correlation), f"Rank correlation, {'rising together' if correlation >= 0 else 'opposite ways'}"


def _correlation_ratio(centred: np.ndarray, labels: np.ndarray) -> float:
    """The root of the share of variance between the groups, less what so many groups get by chance."""
    sizes, total = np.bincount(labels), (centred * centred).sum()
    spare = len(labels) - np.count_nonzero(sizes)
    if not total or not spare:
        return 0.0
    between = (np.bincount(labels, centred) ** 2 / np.maximum(sizes, 1)).sum() / total
    return float(np.sqrt(max(0, 1 - (1 - between) * (len(labels) - 1) / spare)))


def _cramers_v(one: np.ndarray, other: np.ndarray) -> float:
    """With Bergsma's correction for chance."""
    width, rows = MOST_VALUES + 1, len(one)
    counts = np.bincount(one * width + other, minlength=width * width).reshape(width, width)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    free = np.array(counts.shape) - 1
    excess = (
        (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1 - free.prod() / (rows - 1)
    )
    most = (free - free**2 / (rows - 1)).min()
    return float(np.sqrt(np.clip(excess / most, 0, 1))) if most > 0 else 0.0
