"""A history as the open claims on each of some dates, and what had become of them by a later one."""

from dataclasses import dataclass

import numpy as np

from claimdash.book import past
from claimdash.book.past import day_number
from claimdash.book.periods import month_end
from claimdash.book.position import Balances
from claimdash.book.timeline import Timeline, timeline
from claimdash.book.understanding import book_of
from claimdash.book.values import numbers
from claimdash.forecasting.panel import AGE, DATE, KEY, PAID, RESERVE, Block, aged, joined
from claimdash.overview.standing import Standing, through_time
from claimdash.table import cached

LEAST_APART = 80  # Days. Closer extracts add rows, and next to nothing that is new.
MOST_DATES = 48


@dataclass(frozen=True, eq=False)
class Valuations:
    """`moments` gives each date's place on the clock, oldest first. `seen` has all their open claims."""

    line: Timeline
    money: Balances
    moments: dict[float, float]
    seen: Block

    @property
    def days(self) -> np.ndarray:
        return np.array(list(self.moments))

    def rows_on(self, day: float) -> np.ndarray:
        """For each claim's key, its row on that date, or -1."""
        rows, found = self.line.rows_at(self.moments[day]), np.full(self.line.keys.max() + 1, -1)
        found[self.line.keys[rows]] = rows
        return found


@cached
def valuations(now: Standing) -> Valuations | None:
    """None unless the history shows which claims were open."""
    table = now.rows
    if not (past.has_history(table) and now.book.claim and now.as_at and now.arrival):
        return None
    if (money := through_time(table)).open is None:
        return None
    marks = [
        past.mark_on(table, each)
        for each in (now.as_at, *(month_end(now.as_at, -3 * back) for back in range(1, MOST_DATES)))
    ]
    moments: dict[float, float] = {}
    for mark in filter(None, marks if past.is_continuous(table) else book_of(table).history.marks[::-1]):
        if (
            mark.day
            and len(moments) < MOST_DATES
            and day_number(mark.day) <= min(moments, default=np.inf) - LEAST_APART
        ):
            moments[day_number(mark.day)] = mark.moment
    line = timeline(table)
    arrived, blocks = np.floor(numbers(line.states.frame[now.arrival])), []
    for day, moment in reversed(moments.items()):
        rows = line.rows_at(moment)
        rows = rows[money.open[rows]]
        block = {
            "row": rows,
            KEY: line.keys[rows],
            DATE: np.full(len(rows), day),
            AGE: day - arrived[rows],
        }
        amounts = {PAID: money.paid, RESERVE: money.outstanding}
        blocks.append(block | {name: own[rows] for name, own in amounts.items() if own is not None})
    if not blocks:
        return None
    seen = joined(blocks)
    seen[AGE] = aged(seen[AGE])
    return Valuations(line, money, dict(reversed(moments.items())), seen)
