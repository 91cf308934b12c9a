"""The order in which a table's dates come, from their values alone."""

import numpy as np

from claimdash.book.values import numbers, rank_correlation, sample, sampled_distinct, sampled_values
from claimdash.table import Table, cached
from claimdash.wording import are_years

IN_ORDER = 0.95
MAX_DATE_COLUMNS = 30


@cached
def sampled_days(table: Table, name: str) -> np.ndarray:
    return numbers(table.frame[name], sample(table)[:5000])


def tells_the_date(table: Table, name: str, date: str) -> bool:
    """Whether a column keeps step with the calendar, as a month's number or a serial number does."""
    return abs(rank_correlation(sampled_days(table, name), sampled_days(table, date))) > 0.9


def lags(table: Table, earlier: str, later: str) -> np.ndarray:
    """Whole days, so that a time of day in one column cannot put it after the other."""
    days = np.floor(sampled_days(table, later)) - np.floor(sampled_days(table, earlier))
    return days[~np.isnan(days)]


@cached
def usual_order(table: Table) -> dict[tuple[str, str], float]:
    """Each (earlier, later) pair that nearly always comes in that order, with the median days between."""
    dates = table.columns("date")[:MAX_DATE_COLUMNS]
    order = {}
    for earlier in dates:
        for later in dates:
            days = lags(table, earlier, later)
            allowed = max(1, (1 - IN_ORDER) * len(days))
            if len(days) >= 5 and (days < 0).sum() <= min(allowed, (days > 0).sum() / 4) and days.any():
                order[earlier, later] = float(np.median(days))
    return order


def is_blank_when_recent(table: Table, name: str, previous: str) -> bool:
    start = sampled_days(table, previous)
    blank = np.isnan(sampled_days(table, name))[~np.isnan(start)]
    start = start[~np.isnan(start)]
    return bool(blank.sum() >= 20 and np.mean(start[blank] > np.median(start)) > 0.8)


@cached
def year_columns(table: Table) -> list[str]:
    """Numbers that run like years. Amounts of 1,900 to 2,100 are round, and years are not."""
    return [
        name
        for name in table.columns("number")
        if sampled_distinct(table, name) > 1
        and are_years(values := sampled_values(table, name))
        and (values % 25).any()
    ]
