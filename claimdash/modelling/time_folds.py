"""Folds that test on later periods than they train on."""

import numpy as np
import pandas as pd

from claimdash.book import periods
from claimdash.errors import ClaimdashError
from claimdash.modelling.folds import TRAINING_ONLY
from claimdash.wording import typed

SMALLEST_PERIOD = 0.08
LEAST_TRAINING = 0.25
FEWEST_PERIODS = 3
FEWEST_A_SIDE = 30
UNITS: tuple[periods.Period, ...] = ("Year", "Quarter", "Month", "Day")


def later_periods(column: pd.Series, most: int) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's fold, and the names of the last `most` periods. Tiny periods are merged."""
    smallest = min(SMALLEST_PERIOD, (1 - LEAST_TRAINING) / (most + 1)) * len(column)
    smallest = max(smallest, min(FEWEST_A_SIDE, len(column) / 2))
    codes, names = _periods(column, max(FEWEST_PERIODS, most + 1), smallest)
    counts = np.bincount(codes)
    spans: list[tuple[int, int]] = []
    end, size, earlier = len(counts), 0, len(column)
    for start in range(len(counts) - 1, 0, -1):
        size, earlier = size + counts[start], earlier - counts[start]
        if spans and earlier < max(LEAST_TRAINING * len(column), FEWEST_A_SIDE):
            break
        if size >= smallest or (start == 1 and not spans):
            spans.insert(0, (start, end))
            end, size = start, 0
            if len(spans) == most:
                break
    if not spans:
        raise ClaimdashError(f'"{column.name}" has only one period, so there is no later one to test on.')
    fold = np.full(len(counts), TRAINING_ONLY, np.int16)
    labels = []
    for number, (start, end) in enumerate(spans):
        fold[start:end] = number
        # A few mistyped dates far in the future should not name the period.
        last = start + np.searchsorted(counts[start:end].cumsum(), 0.99 * counts[start:end].sum())
        labels.append(names[start] if last == start else f"{names[start]} to {names[last]}")
    return fold[codes], tuple(labels)


def _periods(column: pd.Series, wanted: int, smallest: float) -> tuple[np.ndarray, list[str]]:
    """The longest calendar unit that gives enough periods of some size."""
    codes, distinct = pd.factorize(column, sort=True)
    if not pd.api.types.is_datetime64_any_dtype(column):
        return codes, [typed(value) for value in distinct]
    for unit in UNITS:
        period, starts = pd.factorize(periods.starts(distinct.to_numpy(), unit), sort=True)
        if np.bincount(period[codes]).max() <= max(smallest, 1.3 * len(column) / wanted):
            break
    return period[codes], [periods.period_label(pd.Timestamp(start), unit) for start in starts]
