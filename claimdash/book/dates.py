"""What each date column marks in a claim's life, from the order of the dates and their names."""

import numpy as np

from claimdash.book import names
from claimdash.book.values import is_whole, numbers, sample, sampled_distinct, sampled_values
from claimdash.table import Table, cached

IN_ORDER = 0.95
MAX_DATE_COLUMNS = 30


@cached
def sampled_days(table: Table, name: str) -> np.ndarray:
    return numbers(table.frame[name], sample(table)[:5000])


def _lags(table: Table, earlier: str, later: str) -> np.ndarray:
    """Whole days, so that a time of day in one column cannot put it after the other."""
    lags = np.floor(sampled_days(table, later)) - np.floor(sampled_days(table, earlier))
    return lags[~np.isnan(lags)]


@cached
def usual_order(table: Table) -> dict[tuple[str, str], float]:
    """Each (earlier, later) pair that nearly always comes in that order, with the median days between."""
    dates = table.columns("date")[:MAX_DATE_COLUMNS]
    order = {}
    for earlier in dates:
        for later in dates:
            lags = _lags(table, earlier, later)
            allowed = max(1, (1 - IN_ORDER) * len(lags))
            if len(lags) >= 5 and (lags < 0).sum() <= min(allowed, (lags > 0).sum() / 4) and lags.any():
                order[earlier, later] = float(np.median(lags))
    return order


def is_origin(table: Table, name: str) -> bool:
    """A birth, licence or build date, which says nothing of when the claim arose."""
    if name in names.ORIGIN and name not in names.REPORTED and name not in names.CLOSING:
        return True
    days = sampled_values(table, name)
    return len(days) > 0 and days[len(days) * 9 // 10] - days[len(days) // 10] > 25 * 365


def is_term(table: Table, name: str) -> bool:
    """The start or end of cover: named so, or a fixed term away from another date."""
    if name in names.POLICY_TERM:
        return True
    for pair, days in usual_order(table).items():
        if name in pair and days >= 28 and np.mean(np.abs(_lags(table, *pair) - days) <= 2) > 0.8:
            return True
    return False


@cached
def closing_dates(table: Table) -> list[str]:
    """Dates that exist only once a claim has been worked on or closed, the last of them first."""
    order = usual_order(table)
    closing = [name for name in table.columns("date") if _closes(table, name)]
    closing += [later for earlier, later in order if earlier in closing and _is_unexplained(table, later)]
    followers = {name: sum(earlier == name for earlier, _ in order) for name in closing}
    return sorted(followers, key=lambda name: (name not in names.CLOSING, followers[name]))


def _is_unexplained(table: Table, name: str) -> bool:
    return not (
        name in names.REPORTED or name in names.OCCURRED or is_origin(table, name) or is_term(table, name)
    )


def _closes(table: Table, name: str) -> bool:
    order = usual_order(table)
    if name in names.CLOSING or name in names.ACTIVITY or name in names.PAID:
        # "Date fin" a year after another date ends the cover, and what precedes the loss closes nothing.
        precedes = any(
            earlier == name and later in names.OCCURRED and later not in names.CLOSING
            for earlier, later in order
        )
        return not precedes and not is_term(table, name)
    before = [earlier for earlier, later in order if later == name and not is_origin(table, earlier)]
    before = [earlier for earlier in before if not is_term(table, earlier)]
    if not before or name in names.REPORTED or is_origin(table, name) or is_term(table, name):
        return False
    previous = min(before, key=lambda earlier: order[earlier, name])
    if is_blank_when_recent(table, name, max(before, key=lambda earlier: order[earlier, name])):
        return True
    if np.isnan(sampled_days(table, name)).mean() > 0.6:
        return False  # A step that few claims take, such as a survey.
    if any(earlier in names.REPORTED for earlier in before):
        return True
    # Loss, report, closing: the last step is the long one. In cover, loss, report it is the short one.
    steps = [order[earlier, previous] for earlier in before if (earlier, previous) in order]
    return name not in names.OCCURRED and bool(steps) and order[previous, name] > min(steps)


def is_blank_when_recent(table: Table, name: str, previous: str) -> bool:
    start = sampled_days(table, previous)
    blank = np.isnan(sampled_days(table, name))[~np.isnan(start)]
    start = start[~np.isnan(start)]
    return bool(blank.sum() >= 20 and np.mean(start[blank] > np.median(start)) > 0.8)


@cached
def year_columns(table: Table) -> list[str]:
    years = []
    for name in table.columns("number"):
        values = sampled_values(table, name)
        if (
            sampled_distinct(table, name) > 1
            and values[0] >= 1900
            and values[-1] <= 2100
            and is_whole(values)
        ):
            years.append(name)
    return [
        name
        for name in years
        if name not in names.COVER and (name not in names.AMOUNT or name in names.TIME_UNIT)
    ]


@cached
def arrival_column(table: Table) -> str | None:
    """The date on which claims came in, or the nearest thing to it: the loss date, a period or a year."""
    filled = [name for name in table.columns("date") if np.isnan(sampled_days(table, name)).mean() < 0.5]
    dates = [
        name
        for name in filled
        if name not in closing_dates(table)
        and not is_origin(table, name)
        and sampled_distinct(table, name) > 1
    ]
    if dates:
        return min(dates, key=lambda name: _arrival_rank(table, name))
    years = [
        name
        for name in year_columns(table)
        if name not in names.ORIGIN and name not in names.CLOSING and _is_period(table, name)
    ]
    return min(
        years, key=lambda name: (name not in names.OCCURRED, sampled_distinct(table, name)), default=None
    )


def _arrival_rank(table: Table, name: str) -> tuple[bool, bool, bool, int]:
    """Well filled before patchy, an event before a policy's term, then the report date or the latest."""
    patchy = bool(np.isnan(sampled_days(table, name)).mean() > 0.05)
    follows = sum(later == name for _, later in usual_order(table))
    term = is_term(table, name) or name in names.PLANNED
    return patchy, term, name not in names.REPORTED, follows if term else -follows


def _is_period(table: Table, name: str) -> bool:
    """Years of business hold similar numbers of rows; years of birth or build trail off into the past."""
    if name in names.PERIOD or name in names.OCCURRED or name in names.REPORTED or name in names.POLICY_TERM:
        return True
    _, counts = np.unique(sampled_values(table, name), return_counts=True)
    return len(counts) <= 6 or (len(counts) <= 20 and np.quantile(counts, 0.2) > 0.25 * counts.mean())
