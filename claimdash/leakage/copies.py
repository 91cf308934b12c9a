"""Copies of rows, which a model could learn by heart: equal in all that it sees, and not by chance."""

from itertools import combinations

import numpy as np
import pandas as pd

from claimdash.book.sequence import occurrences
from claimdash.book.values import codes, draw, equal_rows, is_whole, sample, sampled_values
from claimdash.table import Table

MOST_TIMES = 10
SEARCHED_ROWS = 20_000
MOST_SEARCHED_CELLS = 3e6
FEWEST_KINDS = 20
# More rows alike than this are a kind of claim, whose outcome a model may fairly learn.
LARGEST_SHARE, LARGEST_SET = 0.03, 60


def copy_ids(
    table: Table, columns: list[str], rows: np.ndarray, outcomes: np.ndarray, are_classes: bool
) -> np.ndarray:
    """A number for each of the rows, equal for those that must share a fold.

    Each class is searched alone, as one may have been oversampled. So are nil amounts, and the others.
    """
    columns = [name for name in columns if not _numbers_the_rows(table, name)] or columns
    outcome, kinds = pd.factorize(outcomes)[0], outcomes if are_classes else outcomes != 0
    columns = _without_stamps(table, columns, rows, outcome, kinds)
    alike, apart = pd.factorize(equal_rows(table, columns, rows))[0], np.arange(len(rows))
    if alike.max() + 1 == len(rows):
        return apart
    same = pd.factorize(alike * (outcome.max() + 1) + outcome)[0]
    copied = np.zeros(len(rows), bool)
    for own in (kinds == kind for kind in np.unique(kinds) if len(columns) > 1):
        if _excess(own, alike, same, outcome) > 0:
            copied[own] = _beyond_chance(table, columns, rows[own], same[own], outcome[own])
    if not copied.any():
        times = _times_over(np.bincount(same))
        return same * len(rows) + occurrences(same) // times if times > 1 else apart
    # Rows that are alike must not be parted by their class, or a model would learn the opposite of it.
    ids, among = (alike, True) if are_classes or copied[~kinds].any() else (same, copied)
    small = np.bincount(ids)[ids] <= max(LARGEST_SET, LARGEST_SHARE * len(rows))
    return np.where(small & among, ids, len(rows) + apart)


def _numbers_the_rows(table: Table, name: str) -> bool:
    """A count, a label or a time of export that no two rows share would hide every copy."""
    column = table.frame[name]
    if table.kinds[name] == "number" and not is_whole(sampled_values(table, name)):
        return False
    return column.iloc[sample(table)].is_unique and column.is_unique


def _without_stamps(
    table: Table, columns: list[str], rows: np.ndarray, outcome: np.ndarray, kinds: np.ndarray
) -> list[str]:
    """Less the one or two columns, such as a batch or a random number, that alone tell many copies apart."""
    some, random = draw(len(rows), SEARCHED_ROWS), np.random.default_rng(0)
    hashes = {}
    for name in columns:
        values = codes(table.frame[name], rows[some]) + 1
        hashes[name] = random.integers(2**63, size=values.max() + 1, dtype=np.uint64)[values]
    whole, outcome, kinds = np.sum(list(hashes.values()), axis=0), outcome[some], kinds[some]
    largest = [kinds == kind for kind in pd.Series(kinds).value_counts().index[:5]]

    def excess(without: tuple[str, ...]) -> float:
        alike, distinct = pd.factorize(whole - sum((hashes[name] for name in without), np.uint64(0)))
        if len(distinct) == len(some) or len(distinct) < FEWEST_KINDS:
            return 0
        same = pd.factorize(alike * (outcome.max() + 1) + outcome)[0]
        return max(_excess(own, alike, same, outcome) for own in largest)

    pairs = len(columns) ** 2 / 2 * len(some) < MOST_SEARCHED_CELLS
    best: tuple[str, ...] = ()
    for size in range(1, min(2 + pairs, len(columns) - 1)):
        other = max(combinations(columns, size), key=excess)
        if excess(other) > 2 * max(excess(best), 0) + max(20, len(some) / 50):
            best = other
    kept = [name for name in columns if name not in best]
    same = equal_rows(table, kept, rows[some]) * (outcome.max() + 1) + outcome
    real = best and any(
        _beyond_chance(table, kept, rows[some][own], same[own], outcome[own]) for own in largest
    )
    return kept if real else columns


def _excess(own: np.ndarray, alike: np.ndarray, same: np.ndarray, outcome: np.ndarray) -> float:
    """Pairs that are alike and share their outcome, beyond three times what the other pairs imply."""
    with_inputs, with_both, with_outcome = (np.bincount(each)[each[own]] for each in (alike, same, outcome))
    differing = (with_inputs - with_both).sum() / max((len(own) - with_outcome).sum(), 1)
    return float((with_both - 1).sum() - 3 * differing * (with_outcome - 1).sum())


def _beyond_chance(
    table: Table, columns: list[str], rows: np.ndarray, same: np.ndarray, outcome: np.ndarray
) -> bool:
    """Far more rows repeat than when each column is shuffled."""
    random, keys = np.random.default_rng(0), pd.factorize(outcome)[0]
    for name in columns:
        if keys.max() + 1 < len(rows):
            shuffled = random.permutation(codes(table.frame[name], rows)) + 1
            keys = pd.factorize(keys * (shuffled.max() + 1) + shuffled)[0]
    distinct, by_chance = len(np.unique(same)), keys.max() + 1
    return bool(len(rows) - distinct > 2 * (len(rows) - by_chance) + 4 or 1.5 * distinct + 4 < by_chance)


def _times_over(counts: np.ndarray) -> int:
    """How many times the whole file is there. With few columns, only this arithmetic shows it."""
    if len(counts) < FEWEST_KINDS or np.ptp(counts) == 0 and counts[0] > MOST_TIMES:
        return 1
    return max(times for times in range(1, MOST_TIMES + 1) if np.mean(counts % times == 0) > 0.95)
