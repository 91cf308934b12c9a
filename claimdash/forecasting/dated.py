"""Which claims were open on any day, rebuilt from the dates on which they came in and closed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from claimdash.book.past import day_number
from claimdash.book.periods import month_end
from claimdash.book.values import numbers
from claimdash.errors import ClaimdashError
from claimdash.forecasting.panel import AGE, DATE, KEY, Block, aged
from claimdash.overview.durations import entry_day, kaplan_meier, lives
from claimdash.overview.standing import Standing
from claimdash.table import cached

MOST_WEIGHT = 10.0
LIKE_CLAIMS = 20


@dataclass(frozen=True, eq=False)
class Dated:
    """In days since 1970. An open claim's end is infinite. Those whose dates make sense are `known`.

    Claims that closed before the `entry` day are not in the file.
    """

    now: Standing
    starts: np.ndarray
    ends: np.ndarray
    known: np.ndarray
    first: float
    today: float
    entry: float

    @property
    def whole_from(self) -> float:
        """Since then the file shows every claim that was open."""
        return max(self.first, self.entry)

    @property
    def span(self) -> float:
        return self.today - self.whole_from

    def open_on(self, days: np.ndarray, among: np.ndarray | bool = True, closing_day: bool = False) -> Block:
        rows = np.flatnonzero(self.known & among)
        days = np.sort(np.floor(days))
        low, high = (
            np.searchsorted(days, self.starts[rows]),
            np.searchsorted(days, self.ends[rows] + closing_day),
        )
        counts = (high - low).clip(0)
        at = np.repeat(low - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        rows = np.repeat(rows, counts)
        return {"row": rows, KEY: rows, DATE: days[at], AGE: days[at] - self.starts[rows]}

    def open_now(self) -> Block:
        rows = np.flatnonzero(np.isinf(self.ends))
        ages = aged(self.today - np.floor(numbers(self.now.claims.frame[self.now.arrival], rows)))
        return {"row": rows, KEY: rows, DATE: np.full(len(rows), self.today), AGE: ages}

    @cached
    def survival(self, day: float) -> Callable[[Any], np.ndarray]:
        """By Kaplan-Meier, as known on that day: the share of claims that stay open for over so many days."""
        seen = self.known & (self.starts <= day)
        starts, ends = self.starts[seen], self.ends[seen]
        curve = kaplan_meier(np.minimum(ends, day) - starts, ends <= day, self.entry - starts)
        return lambda days: np.append(1, curve["still_open"])[np.searchsorted(curve["days"], days, "right")]

    def test_days(self, least_after: float, least_before: float = 0) -> np.ndarray:
        """Months' ends, with two fifths of the book before them."""
        assert self.now.as_at is not None
        days = np.array([day_number(month_end(self.now.as_at, -back)) for back in range(1, 241)])
        return days[
            (self.today - days >= least_after)
            & (days - self.whole_from >= max(least_before, 0.4 * self.span))
        ]


def stands_for(watched: np.ndarray, lasted: np.ndarray) -> np.ndarray:
    """One over the share of claims that have been `watched` as long as each closed one took."""
    seen_as_long = len(watched) - np.searchsorted(np.sort(watched), lasted)
    return (len(watched) / seen_as_long.clip(1)).clip(max=MOST_WEIGHT)


@cached
def dated(now: Standing) -> Dated:
    if now.arrival is None or now.as_at is None:
        raise ClaimdashError("No report or loss date shows how old each claim is.")
    if (found := lives(now)) is None:
        raise ClaimdashError("No closing date shows how long claims stay open. Add one, or earlier extracts.")
    today = day_number(now.as_at)
    ends = _with_lost_ends(now, found.starts, found.ends, today)
    known = (found.starts <= today) & (ends >= found.starts)
    if not known.any():
        raise ClaimdashError("No claim has dates that show how long it has been open.")
    first = float(np.quantile(found.starts[known], 0.002)) - 1
    entry = -np.inf if found.rough else entry_day(found.starts, ends)
    return Dated(now, found.starts, ends, known, first, today, entry)


def _with_lost_ends(now: Standing, starts: np.ndarray, ends: np.ndarray, today: float) -> np.ndarray:
    """A closed claim with no closing date took as long as one of like cost. Often they are the nil ones."""
    lost, dated = np.flatnonzero(np.isnan(ends)), np.flatnonzero(np.isfinite(ends) & (ends >= starts))
    if now.cost is None or not 0 < len(lost) <= len(dated):
        return ends
    dated = dated[np.argsort(now.cost[dated], kind="stable")]
    low, high = (np.searchsorted(now.cost[dated], now.cost[lost], side) for side in ("left", "right"))
    high[(now.cost[lost] == 0) & (low == high)] = len(dated)  # No nil claim has a date to go by.
    places = np.random.default_rng(0).integers(low, np.maximum(high, low + LIKE_CLAIMS))
    like, ends = dated[places.clip(max=len(dated) - 1)], ends.copy()
    ends[lost] = np.minimum(starts[lost] + (ends - starts)[like], today)
    return ends
