"""When claims came in and closed, and how long that takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.book import past
from claimdash.book.periods import month_end
from claimdash.book.timeline import timeline
from claimdash.book.understanding import book_of
from claimdash.book.values import numbers
from claimdash.overview.standing import NIL, Standing, through_time
from claimdash.table import cached

FEWEST_EXTRACTS, FEWEST_CLOSED = 4, 50


def kaplan_meier(days: np.ndarray, closed: np.ndarray, entered: np.ndarray | None = None) -> pd.DataFrame:
    """At each time when some closed: how many were at risk, how many closed, and the share still open.

    A claim is at risk from the age at which it `entered` the file's view.
    """
    times, closings = np.unique(days[closed], return_counts=True)
    seen = (
        len(days) if entered is None else np.searchsorted(np.sort(np.minimum(entered, days)), times, "right")
    )
    at_risk = seen - np.searchsorted(np.sort(days), times)
    share = np.cumprod(1 - closings / at_risk)
    return pd.DataFrame({"days": times, "at_risk": at_risk, "closed": closings, "still_open": share})


def entry_day(starts: np.ndarray, ends: np.ndarray) -> float:
    """Many extracts drop the claims that closed before some day: that day, or else minus infinity."""
    closed = np.isfinite(ends) & (ends >= starts)
    if closed.sum() < FEWEST_CLOSED:
        return -np.inf
    first, quick = np.quantile(ends[closed], 0.002), np.quantile((ends - starts)[closed], 0.1)
    return float(first) if np.mean(starts[ends >= starts] < first - max(90, quick)) > 0.05 else -np.inf


def median_days(curve: pd.DataFrame) -> float | None:
    """None where over half are still open at the longest time seen."""
    reached = curve["days"][curve["still_open"] <= 0.5 + 1e-12]
    return float(reached.iloc[0]) if len(reached) else None


@dataclass(frozen=True, eq=False)
class Lives:
    """Each claim's first day and closing day, in days since 1970. An open claim's end is infinite.

    Both are missing for a claim whose life the file does not show. `rough` ends lie between two extracts.
    """

    starts: np.ndarray
    ends: np.ndarray
    rough: bool = False

    def durations(self, now: Standing) -> tuple[np.ndarray, np.ndarray]:
        """The days that each has lasted, or NaN; and whether it has closed."""
        assert now.as_at is not None
        days = np.minimum(self.ends, past.day_number(now.as_at)) - self.starts
        return np.where(days >= 0, days, np.nan), np.isfinite(self.ends)

    def curve(self, now: Standing) -> pd.DataFrame:
        days, closed = self.durations(now)
        known, entry = ~np.isnan(days), -np.inf if self.rough else entry_day(self.starts, self.ends)
        return kaplan_meier(days[known], closed[known], entry - self.starts[known])


@cached
def lives(now: Standing) -> Lives | None:
    """By the closing dates; or else by the row of its history from which each claim has stayed closed."""
    if now.arrival is None or now.as_at is None or now.money.open is None:
        return None
    starts = np.floor(numbers(now.claims.frame[now.arrival]))
    if past.closing_dates(now.claims) is not None:
        ends = np.floor(numbers(now.claims.frame[now.date("close_date")]))
        return Lives(starts, np.where(now.money.open, np.inf, ends))
    days = _days_of_rows(now)
    if days is None or (was_open := through_time(now.rows).open) is None:
        return None
    last_open, first_closed = _last_run(now, was_open, days)
    if past.is_continuous(now.rows):
        return Lives(starts, np.where(now.money.open, np.inf, first_closed))
    if len(marks := book_of(now.rows).history.marks) < FEWEST_EXTRACTS:
        return None
    ends = np.floor((np.fmax(last_open, starts) + first_closed) / 2)
    # Those that came before the first extract may have closed at any time, so none of them is used.
    seen = starts > np.nanmin(days) - np.diff(np.unique(days)).min()
    return Lives(np.where(seen, starts, np.nan), np.where(now.money.open, np.inf, ends), bool(marks))


def _days_of_rows(now: Standing) -> np.ndarray | None:
    if not past.has_history(now.rows):
        return None
    moments, marks = timeline(now.rows).moments, book_of(now.rows).history.marks
    if past.is_continuous(now.rows):
        return np.floor(moments)
    days = [past.day_number(mark.day) if mark.day else np.nan for mark in marks]
    found = np.interp(moments, [mark.moment for mark in marks], days)
    return None if np.isnan(found).any() else found


def _last_run(now: Standing, flags: np.ndarray, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each claim, the day of its last flagged row, and the day of the first row after that."""
    line = timeline(now.rows)
    keys, places = line.keys[line.order], np.arange(len(line.order))
    first = np.diff(keys, prepend=-1) != 0
    flagged = np.maximum.accumulate(np.where(flags[line.order], places, np.where(first, places - 0.5, -1)))
    at = pd.Index(line.order).get_indexer(line.rows_at())
    own, ordered = flagged[at], days[line.order]
    after = np.minimum(np.floor(own).astype(int) + 1, at)
    return np.where(own % 1 == 0, ordered[own.astype(int)], np.nan), ordered[after]


@cached
def idle_days(now: Standing) -> tuple[np.ndarray, str] | None:
    """How long nothing has happened on each claim, and what shows it."""
    if now.as_at is None:
        return None
    if name := now.date("activity_date"):
        return now.days_since(name), f"by {name}"
    days, money = _days_of_rows(now), through_time(now.rows) if past.has_history(now.rows) else None
    amounts = [each for each in (money.paid, money.incurred) if each is not None] if money else []
    if days is None or not amounts:
        return None
    line = timeline(now.rows)
    moved = np.zeros(len(days), bool)
    moved[line.order] = np.diff(line.keys[line.order], prepend=-1) != 0
    for each in amounts:
        moved[line.order] |= np.abs(np.diff(each[line.order], prepend=0)) > NIL
    return past.day_number(now.as_at) - _last_run(now, moved, days)[0], "by the amounts in the history"


@dataclass(frozen=True, eq=False)
class Flow:
    """The periods' last days, after that of the period before them; and each claim's first and last day."""

    ends: np.ndarray
    starts: np.ndarray
    closings: np.ndarray | None

    def rows(self, period: int, what: str) -> np.ndarray:
        low, high = self.ends[period], self.ends[period + 1]
        if what == "Open" and self.closings is not None:
            return ~(self.starts > high) & (self.closings > high)
        days = self.starts if what == "New" or self.closings is None else self.closings
        return (days > low) & (days <= high)


@cached
def flow(now: Standing, most: int = 120) -> Flow | None:
    """By month; or from one extract to the next, where only those show when claims closed."""
    if now.arrival is None or now.as_at is None:
        return None
    starts, found = np.floor(numbers(now.claims.frame[now.arrival])), lives(now)
    days = [now.as_at, *(month_end(now.as_at, -back) for back in range(1, most + 1))][::-1]
    closings = None if found is None else np.fmax(found.ends, starts)
    if found and found.rough:
        days = [mark.day for mark in book_of(now.rows).history.marks if mark.day]
    ends = np.array([past.day_number(each) for each in days])
    first = max(0, int(np.searchsorted(ends, np.nanmin(starts, initial=ends[-1]))) - 1)
    return Flow(ends[first:], starts, closings)
