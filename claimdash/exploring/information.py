"""Information gain: how much knowing a column tells about the outcome."""

import numpy as np
import pandas as pd

from claimdash.book import bands
from claimdash.book.roles import task_of
from claimdash.book.values import codes, draw, has_labels, numbers
from claimdash.table import Table, cached

BANDS = 10
RANKING_ROWS = 100_000


def entropy(counts: np.ndarray) -> float:
    """In bits, from the number of rows of each value."""
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())


def gain(codes: np.ndarray, outcome: np.ndarray) -> float:
    """H(outcome) - H(outcome | codes), in bits. Both are integers from -1, which counts as a value."""
    if not len(codes):
        return 0.0
    first, second = codes.astype(np.int64) + 1, outcome.astype(np.int64) + 1
    pairs = first * (second.max() + 1) + second
    joint = np.bincount(pairs) if pairs.max() < 1 << 22 else np.unique(pairs, return_counts=True)[1]
    return max(0.0, entropy(np.bincount(first)) + entropy(np.bincount(second)) - entropy(joint))


def banded(table: Table, name: str, rows: np.ndarray) -> np.ndarray:
    """Any column as codes: labels as they are, numbers and dates in bands."""
    column = table.frame[name]
    return codes(column, rows) if has_labels(table, name) else bands.coarse(numbers(column, rows), BANDS)


@cached
def ranking_rows(table: Table, target: str) -> np.ndarray:
    return np.sort(draw(np.flatnonzero(table.frame[target].notna()), RANKING_ROWS))


@cached
def gains(table: Table, target: str, columns: tuple[str, ...]) -> pd.DataFrame:
    """Each column's gain and gain ratio, best first.

    A column with many values gains by chance alone, so the order is by what it gains beyond the same
    column against a shuffled outcome.
    """
    rows = ranking_rows(table, target)
    classes = task_of(table, target) == "classification"
    outcome = codes(table.frame[target], rows) if classes else banded(table, target, rows)
    shuffled = np.random.default_rng(0).permutation(outcome)
    lines = []
    for name in columns:
        column = banded(table, name, rows)
        bits, own = gain(column, outcome), entropy(np.bincount(column + 1))
        lines.append((name, bits, bits / own if own else 0.0, max(0.0, bits - gain(column, shuffled))))
    frame = pd.DataFrame(
        lines, columns=["Column", "Information gain (bits)", "Gain ratio", "How much it tells"]
    )
    return frame.sort_values("How much it tells", ascending=False, kind="stable", ignore_index=True)
