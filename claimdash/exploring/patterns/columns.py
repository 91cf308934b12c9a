"""Which columns the searches look at, and which of them only restate each other."""

import numpy as np
import pandas as pd

from claimdash.book import ledger
from claimdash.book.identity import compared_columns
from claimdash.book.understanding import book_of
from claimdash.book.values import draw, forms_runs, missing_shares, numbers, rank_correlation
from claimdash.errors import ClaimdashError
from claimdash.exploring.association import association, sampled_rows
from claimdash.exploring.information import gain
from claimdash.leakage import inputs
from claimdash.table import Table, cached

FEWEST_ROWS = 50
MOST_COLUMNS = 60
SAMPLE_ROWS = 8_000


@cached
def sample(table: Table, rows: int) -> pd.DataFrame:
    """The same random rows on every call."""
    return table.frame.iloc[draw(len(table), rows)]


@cached
def readable(table: Table) -> list[str]:
    """Numbers, dates and categories that vary and name no person, with money and the fullest first."""
    if len(table) < FEWEST_ROWS:
        raise ClaimdashError(f"Patterns need at least {FEWEST_ROWS} rows, and {table.name} has {len(table)}.")
    compared = set(compared_columns(table))
    private = {*book_of(table).personal, *book_of(table).identifiers}
    rows = sample(table, SAMPLE_ROWS)
    names = [name for name in table.columns("number", "date", "category") if name not in private]
    names = [name for name in names if name in compared and rows[name].nunique() > 1]
    money = book_of(table).money
    clocks = _clocks(table, rows.head(1_000)) - set(money)
    names = [name for name in names if name not in clocks]
    return sorted(names, key=lambda name: (round(missing_shares(table)[name], 1), name not in money[:5]))


def _clocks(table: Table, rows: pd.DataFrame) -> set[str]:
    """Numbers that are one of the file's dates in another form, such as a month's serial number."""
    dates = [numbers(rows[name]) for name in table.columns("date")[:5]]
    return {
        name
        for name in table.columns("number")
        if name in book_of(table).known("end")
        or any(abs(rank_correlation(numbers(rows[name]), date)) > 0.97 for date in dates)
    }


@cached
def usable(table: Table, target: str | None = None) -> list[str]:
    """The readable columns that are mostly filled in. With a target: those that a model of it may use."""
    barred = {target, *inputs.left_out(table, target)} if target else set()
    return [
        name
        for name in readable(table)
        if name not in barred and missing_shares(table)[name] <= inputs.MISSING_CUTOFF
    ]


def without_copies(table: Table, names: list[str]) -> list[str]:
    """As many of these as there is room for, less repeats, such as an airport's name after its code."""
    names = names[:MOST_COLUMNS]
    found = association(table, tuple(names))
    both_ways = np.minimum(found.explained, found.explained.T)
    copies = (both_ways > 0.97) | (found.rank_strength > 0.97)
    kept: list[str] = []
    for name in names:
        if not copies.loc[name, kept].any():
            kept.append(name)
    return kept


@cached
def restated(table: Table, columns: tuple[str, ...]) -> pd.DataFrame:
    """True where two columns are forms of one fact: an age and its band, or a ledger's parts."""
    rows, found = sampled_rows(table)[list(columns)], association(table, columns)
    names, codes, shared = rows.columns, list(found.codes.values()), found.shared.to_numpy()
    date, category = (names.isin(table.columns(kind)) for kind in ("date", "category"))
    money, blank = names.isin(book_of(table).money), rows.isna().to_numpy()
    defined = (
        np.outer(date, date)
        | (np.outer(category, category) & (shared > 0.97))
        | np.eye(len(names), dtype=bool)
    )
    empty = blank.mean(axis=0)
    cells, few = [rows[name] for name in names], (rows.nunique() <= 31).to_numpy() & ~date
    for one, other in zip(*np.nonzero(shared > 0.05), strict=True):
        first, second = cells[one], cells[other]
        same = False
        if category[one] and not category[other] and shared[one, other] > 0.5:  # Bands of a number.
            same = forms_runs(codes[one][np.argsort(numbers(second), kind="stable")])
        elif one < other and money[one] and money[other]:
            same = (first == second).mean() > 0.2
        elif one < other and few[one] and few[other] and category[one] == category[other]:
            same = _same_cells(first, second)
        if empty[one] > 0.1 and not empty[other]:  # Filled in only if the other says so.
            same |= gain(codes[other], blank[:, one]) > 0.95 * gain(blank[:, one], blank[:, one])
        if same:
            defined[one, other] = defined[other, one] = True
    in_ledger = names.isin([name for found in ledger.sums(table, book_of(table)) for name in found.columns])
    return pd.DataFrame(defined | np.outer(in_ledger, in_ledger), names, names)


def _same_cells(one: pd.Series, other: pd.Series) -> bool:
    """Two columns of one sort that often agree, such as the month of the accident and that of the claim."""
    first, second = one.value_counts(normalize=True), other.value_counts(normalize=True)
    common = set(first.index) & set(second.index)
    if len(common) < max(5, 0.8 * max(len(first), len(second))):
        return False
    by_chance = sum(first[value] * second[value] for value in common)
    return bool((one.to_numpy() == other.to_numpy()).mean() > 1.4 * by_chance)


def is_skewed(values: np.ndarray) -> bool:
    """Whether a column's sizes are better compared as multiples than as differences, as money is."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if len(sizes) < 10:
        return False
    low, middle, high = np.quantile(sizes, [0.05, 0.5, 0.95])
    if np.mean(values < 0) > 0.05 and high < 4 * middle:  # The sizes of any values around zero look skewed.
        return False
    return bool(high - middle > 2 * (middle - low) and high > 5 * low and len(np.unique(sizes)) > 12)
