"""Columns that grow while a claim runs, whatever they are called: days off work, or a case's stage."""

from collections.abc import Iterator

import numpy as np
from scipy.special import pdtr

from claimdash.book.book import COVER, EXPECTED
from claimdash.book.chronology import sampled_days
from claimdash.book.meanings.draft import Draft
from claimdash.book.values import codes, label_counts, numbers, rank_correlation, sample
from claimdash.table import Table

FEWEST, MOST_STAGES, HIGH = 15, 8, 0.2
WITH_TIME, SCARCE, BY_CHANCE = 0.1, 0.3, 0.002


def columns(draft: Draft) -> list[str]:
    """Those with values that slow claims have, and that all but never come in on the newest claims."""
    table, book = draft.table, draft.book
    arrival, closing = book.arrival, book.first("close_date")
    if not (arrival and closing and {arrival, closing} <= set(table.columns("date"))):
        return []
    starts = sampled_days(table, arrival)
    lasted, ages = sampled_days(table, closing) - starts, np.nanquantile(starts, 0.995) - starts
    if not (closed := lasted >= 0).any() or not (usual := np.median(lasted[closed])):
        return []
    span, oldest = usual / 3, min(8 * usual, np.nanmax(ages))
    young, older = ages <= span, (ages > 2 * usual) & (ages <= oldest)
    last_year = (ages >= 365) & (ages <= 365 + span)  # If they lack it too, it is the season.
    # In a file of settled claims the young ones are the quick ones, and so differ in everything.
    if min(young.sum(), older.sum()) < FEWEST or closed[young].mean() > 0.5:
        return []
    # A storm brings many small claims, but no fewer large ones.
    due = min(young.sum(), older.sum() * span / (oldest - 2 * usual))

    def lacks(has: np.ndarray, among: np.ndarray, claims: float, chance: float) -> bool:
        expected, seen = has[older].mean() * claims, has[among].sum()
        return bool(seen <= SCARCE * expected and pdtr(seen, expected) <= chance)

    def is_late(has: np.ndarray) -> bool:
        return (
            lacks(has, young, due, BY_CHANCE)
            and not (span < 365 - 2 * usual and lacks(has, last_year, last_year.sum(), 10 * BY_CHANCE))
            and rank_correlation(has[closed] * 1.0, lasted[closed]) > WITH_TIME
        )

    stages = [name for name in table.columns("category") if len(label_counts(table, name)) <= MOST_STAGES]
    settled = {*draft.said, *book.having(*COVER, *EXPECTED)}
    return [
        name
        for name in (*book.measures, *stages)
        if name not in settled and any(map(is_late, _marks(table, name, older)))
    ]


def _marks(table: Table, name: str, older: np.ndarray) -> Iterator[np.ndarray]:
    """Which claims have each of a category's values, or one of a number's high ones."""
    rows = sample(table)[: len(older)]
    if table.kinds[name] == "category":
        own = codes(table.frame[name], rows)
        yield from (own == code for code in np.unique(own[own >= 0]))
        return
    values = np.nan_to_num(numbers(table.frame[name], rows))
    if len(some := values[older & (values > 0)]):
        limit = max(np.quantile(values[older], 1 - HIGH), np.median(some))
        yield values > limit if some.max() > limit else values >= limit
