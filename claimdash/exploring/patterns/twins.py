"""The same loss claimed twice: one claimant, date and amount under two claim numbers."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from claimdash.book import identity, roles
from claimdash.book.understanding import book_of
from claimdash.book.values import numbers
from claimdash.exploring.patterns import columns
from claimdash.table import Table

DAYS_APART = 3
SHARE_APART = 0.01


def near_duplicates(table: Table) -> tuple[np.ndarray, Callable[[int], str]]:
    """Each row's twin, or -1, and a function that words the reason without naming the claimant."""
    twins, keys = np.full(len(table), -1), np.zeros(len(table), dtype=int)
    frame, usable = table.frame, columns.usable(table)
    dates = [name for name in usable if table.kinds[name] == "date"]
    money = [name for name in book_of(table).money if name in usable]
    if not dates or not money:
        return twins, str
    date = min(dates, key=lambda name: frame[name].median())  # The loss comes first; a second report differs.
    amount = max(money, key=lambda name: round((frame[name].abs() > 0).mean(), 1))
    days, amounts = np.floor(numbers(frame[date])), frame[amount].to_numpy()
    rows = columns.sample(table, columns.SAMPLE_ROWS)
    identifiers = book_of(table).identifiers
    number = book_of(table).claim
    parties = [name for name in dict.fromkeys([*book_of(table).personal, *identifiers]) if name != number]
    parties = [
        name for name in parties if table.kinds[name] != "date" and rows[name].nunique() > len(rows) / 20
    ]
    if not parties and number is None:
        return twins, str
    # With nobody named, the most detailed categories stand in for the claimant, and the match must be exact.
    details = [
        name
        for name in columns.without_copies(table, columns.usable(table, roles.likely_target(table)))
        if table.kinds[name] == "category"
    ]
    details.sort(key=lambda name: -rows[name].nunique())
    tries = [[name] for name in parties[:3]] or [details[:3]]
    claim = pd.factorize(frame[number])[0] if number else np.asarray(identity.duplicate_ids(table))
    for position, key in enumerate(tries):
        if parties:
            party = _spelling_codes(frame[key[0]])
        else:
            party = frame.groupby([date, *key], dropna=False, observed=True).ngroup().to_numpy()
        one, other = _neighbours(party, days, amounts, SHARE_APART if parties else 0)
        keep = (claim[one] != claim[other]) & (twins[one] < 0)
        if not parties:
            repeats = frame[amount].map(frame[amount].value_counts()).to_numpy()
            keep &= np.bincount(party)[party[one]] * (repeats[one] - 2) / len(table) < 1e-3
        one, other = one[keep], other[keep]
        twins[one], twins[other] = other, one
        keys[one] = keys[other] = position

    def reason(position: int) -> str:
        twin = twins[position]
        exact = days[twin] == days[position] and amounts[twin] == amounts[position]
        source, row = table.origin[["source", "row"]].iloc[twin]
        where = f"row {row}" + ("" if source == table.origin["source"].iloc[position] else f" of {source}")
        shared = ", ".join([*tries[keys[position]], date if exact else f"nearly the same {date}"])
        return f"Same {shared} and {amount} as {where}" + (f", under another {number}" if number else "")

    return twins, reason


def _spelling_codes(cells: pd.Series) -> np.ndarray:
    """Equal for values that differ only in case, spaces or punctuation, and -1 for blanks."""
    codes, distinct = pd.factorize(cells)
    plain = pd.Series(distinct.astype(str)).str.lower().str.replace(r"[\s.,'-]", "", regex=True)
    return np.append(pd.factorize(plain)[0], -1)[codes]


def _neighbours(
    party: np.ndarray, days: np.ndarray, amounts: np.ndarray, share: float
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of one party's rows that are close in date and amount."""
    usable = np.flatnonzero((party >= 0) & (np.abs(amounts) > 0) & np.isfinite(days))
    usable = usable[np.bincount(party[usable])[party[usable]] > 1]
    order = usable[np.lexsort((amounts[usable], days[usable], party[usable]))]
    one, other = np.concatenate([order[:-1], order[:-2]]), np.concatenate([order[1:], order[2:]])
    close = (party[one] == party[other]) & (days[other] - days[one] <= DAYS_APART)
    close &= np.abs(amounts[one] - amounts[other]) <= share * np.abs(amounts[one])
    return one[close], other[close]
