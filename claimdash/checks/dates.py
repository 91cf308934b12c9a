"""Checks of dates."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from claimdash.book.book import LATE_DATES
from claimdash.book.chronology import MAX_DATE_COLUMNS, usual_order
from claimdash.book.understanding import book_of
from claimdash.book.values import MICROSECONDS_A_DAY, missing_shares, numbers, sampled_values
from claimdash.table import Finding, Table, cached
from claimdash.wording import counted, day

FAR_DAYS = 5 * 365


def out_of_order(table: Table) -> Iterator[Finding]:
    """Each row is listed once, under the nearest pair of dates that it breaks."""
    listed = np.zeros(len(table), dtype=bool)
    for earlier, later in _expected_order(table):
        first, second = (np.floor(numbers(table.frame[name])) for name in (earlier, later))
        rows = (second < first) & ~listed & ~_far(table, earlier) & ~_far(table, later)
        if 0 < rows.sum() < 0.4 * np.count_nonzero(~np.isnan(second - first)):
            listed |= rows
            yield Finding(
                "dates_out_of_order",
                "warning",
                f"{later} is before {earlier} in {counted(rows.sum())}.",
                "Look for a mistyped year, or a day and month that changed places.",
                later,
                table.origin[rows],
            )


def _expected_order(table: Table) -> list[tuple[str, str]]:
    """The order that the values show, and the one that the meanings promise: loss, report, closing."""
    book, dates = book_of(table), table.columns("date")[:MAX_DATE_COLUMNS]
    closing, reports, losses = book.having(*LATE_DATES), book.having("report_date"), book.having("loss_date")
    events = [name for name in dates if book.meaning(name) not in ("cover_date", "origin_date")]
    # A claim may well be reported after its cover has ended, or paid after it was closed, and steps that
    # few claims take have no fixed order among themselves.
    common = {name for name in events if missing_shares(table)[name] < 0.6}
    shown = [
        (earlier, later)
        for earlier, later in sorted(usual_order(table), key=usual_order(table).__getitem__)
        if earlier not in closing
        and not common.isdisjoint((earlier, later))
        and ({earlier, later} <= set(events) or earlier in losses[:1] or later in losses[:1])
    ]
    named = [(loss, report) for loss in losses[:1] for report in reports[:1]]
    named += [(start, end) for start in reports[:1] + losses[:1] for end in book.having("close_date")]
    return list(dict.fromkeys(shown + named))


def _future(table: Table, name: str) -> np.ndarray:
    """None of the rows, for a column that looks ahead, such as an expiry or a diary date."""
    tomorrow = pd.Timestamp.now().timestamp() * 1e6 // MICROSECONDS_A_DAY + 2
    days = numbers(table.frame[name])
    rows = days >= tomorrow
    looks_ahead = book_of(table).meaning(name) in (
        "cover_date",
        "due_date",
    ) or rows.sum() > 0.2 * np.count_nonzero(~np.isnan(days))
    return rows & (not looks_ahead)


def in_the_future(table: Table) -> Iterator[Finding]:
    for name in table.columns("date"):
        if (rows := _future(table, name)).any():
            yield Finding(
                "future_dates",
                "warning",
                f"{name} is in the future in {counted(rows.sum())}, as late as "
                f"{day(table.frame[name][rows].max())}.",
                "Correct the year, or empty the cell if it stands for no date.",
                name,
                table.origin[rows],
                discreet=f"{name} is in the future in {counted(rows.sum())}.",
            )


@cached
def _usual_range(table: Table, name: str) -> tuple[float, float]:
    """In days. Taken over distinct dates, so that a stand-in such as 1 Jan 1900 cannot stretch it."""
    days = np.unique(np.floor(sampled_values(table, name)))
    if len(days) < 8:
        return -np.inf, np.inf
    trim = max(1, len(days) // 20)
    low, high = days[trim], days[-1 - trim]
    margin = max(FAR_DAYS, high - low)
    # A thin but unbroken tail, as of claims reported years late, belongs to the range.
    every = numbers(table.frame[name])
    before = np.unique(np.append(every[every < low], low))
    gaps = np.flatnonzero(np.diff(before) > 365)
    return min(low - margin, before[gaps[-1] + 1 if len(gaps) else 0]), high + margin


def _far(table: Table, name: str) -> np.ndarray:
    low, high = _usual_range(table, name)
    days = numbers(table.frame[name])
    return (days < low) | (days > high)


def far_outside(table: Table) -> Iterator[Finding]:
    for name in table.columns("date"):
        far = _far(table, name)
        if (rows := far & ~_future(table, name)).any():
            dates = table.frame[name]
            yield Finding(
                "outlying_dates",
                "warning",
                f"{name} is years away from its other dates in {counted(rows.sum())}, such as "
                f"{day(dates[rows].min())}. "
                f"The rest run from {dates[~far].min().year} to {dates[~far].max().year}.",
                "Correct the year, or empty the cell if it stands for no date.",
                name,
                table.origin[rows],
                discreet=f"{name} is years away from its other dates in {counted(rows.sum())}.",
            )
