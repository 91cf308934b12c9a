"""Each period's claims at each age, and chain ladder."""

import datetime
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from claimdash.book import past
from claimdash.book.book import Mark
from claimdash.book.periods import month_end
from claimdash.book.timeline import timeline
from claimdash.book.understanding import book_of
from claimdash.overview.pack import Grain
from claimdash.overview.standing import Standing, is_part, sums, through_time
from claimdash.table import Table, cached

Figure = Literal["Incurred", "Paid", "Claims"]
MONTHS: dict[Grain, int] = {"Year": 12, "Quarter": 3}
STRAY_MONTHS = 120  # A gap as long as this cuts off the periods before it.
MOST_PERIODS = 120


@dataclass(frozen=True, eq=False)
class Triangle:
    """`values` has a row for each of `starts`, and a column for each age in months. Unknown cells are NaN.

    `diagonals` are its dates, latest first. `origins` has the row of each claim in `claims`, or -1.
    """

    values: np.ndarray
    starts: pd.DatetimeIndex
    ages: np.ndarray
    diagonals: list[Mark | None]
    origins: np.ndarray
    from_dates: bool

    @property
    def latest(self) -> np.ndarray:
        return np.fliplr(self.values).diagonal()


def factors(values: np.ndarray) -> np.ndarray:
    """From each age to the next, weighted by volume, over the periods that have both."""
    both = ~np.isnan(values[:, :-1] + values[:, 1:])
    before, after = (np.where(both, part, 0).sum(axis=0) for part in (values[:, :-1], values[:, 1:]))
    unmoved = np.where(both.any(axis=0) & (after == 0), 1.0, np.nan)
    return np.divide(after, before, out=unmoved, where=before > 0)


def to_ultimate(values: np.ndarray) -> np.ndarray:
    """Each age's factor to the oldest. Nothing is added for development beyond that."""
    return np.append(np.cumprod(factors(values)[::-1])[::-1], 1.0)


def ultimates(values: np.ndarray) -> np.ndarray:
    """Of a square triangle whose first row is the oldest."""
    return np.fliplr(values).diagonal() * to_ultimate(values)[::-1]


@cached
def triangle(now: Standing, figure: Figure, grain: Grain) -> Triangle | None:
    """Every diagonal lies a whole number of periods before the latest, so periods compare at one age."""
    if (
        now.origin is None
        or now.as_at is None
        or (now.claims.kinds[now.origin] != "date" and grain != "Year")
    ):
        return None
    diagonals = _diagonals(now.rows, MONTHS[grain]) if past.has_history(now.rows) else []
    if sum(map(bool, diagonals)) >= (3 if figure == "Claims" and _reported(now) else 2):
        return _from_history(now, figure, MONTHS[grain], diagonals)
    return _from_dates(now, MONTHS[grain]) if figure == "Claims" and _reported(now) else None


def _reported(now: Standing) -> str | None:
    return now.date("report_date") if now.date("loss_date") else None


def _diagonals(table: Table, step: int) -> list[Mark | None]:
    """Back from the latest extract; or, where its month has far fewer fellows, from another recent one."""
    book = book_of(table)
    assert book.as_at is not None
    if past.is_continuous(table):
        days = [book.as_at, *(month_end(book.as_at, -step * back) for back in range(1, MOST_PERIODS))]
        return [past.mark_on(table, each) for each in days]
    dated = [mark for mark in book.history.marks if mark.day]

    def near(wanted: datetime.date) -> Mark | None:
        mark = min(dated, key=lambda each: abs(((each.day or wanted) - wanted).days))
        return mark if abs(((mark.day or wanted) - wanted).days) <= (16 if mark.stated else 45) else None

    ways: list[list[Mark | None]] = [
        [last, *(near(month_end(last.day, -step * back)) for back in range(1, MOST_PERIODS))]
        for last in dated[::-1]
        if last.day and (book.as_at - last.day).days < 30 * step
    ]
    most = max((sum(map(bool, way)) for way in ways), default=0)
    return next((way for way in ways if sum(map(bool, way)) >= max(min(most, 2), most / 2)), [])


def _months(cells: pd.Series) -> np.ndarray:
    """Since the start of 1970. A year counts from its January."""
    values = cells.to_numpy()
    if values.dtype.kind != "M":
        return (values - 1970) * 12
    return np.where(np.isnat(values), np.nan, values.astype("datetime64[M]").astype(np.int64))


def _frame(
    months: np.ndarray, day: datetime.date, step: int
) -> tuple[np.ndarray, pd.DatetimeIndex, np.ndarray]:
    """Each claim's row, the rows' first days, and the ages."""
    end = (day.year - 1970) * 12 + day.month
    periods, last = np.floor(months / step), (end - 1) // step
    used = np.unique(np.append(periods[periods <= last], last))
    first = max(int(used[np.append(True, np.diff(used) * step > STRAY_MONTHS)][-1]), last - MOST_PERIODS + 1)
    starts = pd.DatetimeIndex(
        (np.arange(first, last + 1) * step).astype("datetime64[M]").astype("datetime64[s]")
    )
    origins = np.where((periods >= first) & (periods <= last), periods - first, -1).astype(int)
    return origins, starts, end - step * np.arange(last, first - 1, -1)


def _filled(size: int, totals: list[np.ndarray | None]) -> np.ndarray:
    values = np.full((size, size), np.nan)
    for back, own in enumerate(totals[:size]):
        if own is not None:
            rows = np.arange(size - back)
            values[rows, size - 1 - back - rows] = own[rows]
    return values


def _from_history(now: Standing, figure: Figure, step: int, diagonals: list[Mark | None]) -> Triangle | None:
    """A claim stays in the period of its latest loss date, so a corrected date is no development."""
    line, money = timeline(now.rows), through_time(now.rows)
    amounts = {"Incurred": money.incurred, "Paid": money.paid, "Claims": np.ones(len(now.rows))}[figure]
    if amounts is None or not (diagonals[0] and diagonals[0].day):
        return None
    last = line.last_rows
    months = np.full(line.keys.max() + 1, np.nan)
    months[line.keys[last]] = _months(line.states.frame[now.origin].iloc[last])
    origins, starts, ages = _frame(months, diagonals[0].day, step)
    origins, totals = origins[line.keys], list[np.ndarray | None]()
    for mark in diagonals[: len(starts)]:
        rows = line.rows_at(mark.moment) if mark else None
        totals.append(None if rows is None else sums(origins[rows], len(starts), amounts[rows]))
    return Triangle(_filled(len(starts), totals), starts, ages, diagonals, origins, False)


def _from_dates(now: Standing, step: int) -> Triangle:
    assert now.as_at is not None
    # Part of a month would be set against the whole of it in other years.
    end = month_end(now.as_at, -1 if is_part(month_end(now.as_at, 0), now) else 0)
    frame, days = now.claims.frame, [month_end(end, -step * back) for back in range(MOST_PERIODS)]
    origins, starts, ages = _frame(_months(frame[now.origin]), end, step)
    marks: list[Mark | None] = [Mark(0, min(each, now.as_at), "") for each in days[: len(starts)]]
    totals: list[np.ndarray | None] = [sums(origins[_reported_by(now, mark)], len(starts)) for mark in marks]
    return Triangle(_filled(len(starts), totals), starts, ages, marks, origins, True)


def _reported_by(now: Standing, mark: Mark | None) -> np.ndarray:
    assert mark is not None and mark.day is not None
    return ~(now.claims.frame[_reported(now)].to_numpy() >= np.datetime64(mark.day) + np.timedelta64(1, "D"))


def claims_in(now: Standing, found: Triangle, row: int, column: int) -> tuple[Table, np.ndarray]:
    """Behind one cell, as they then stood."""
    back = len(found.starts) - 1 - row - column
    if back < 0 or (mark := found.diagonals[back]) is None:
        return now.claims, np.zeros(0, int)
    if found.from_dates:
        return now.claims, np.flatnonzero((found.origins == row) & _reported_by(now, mark))
    rows = timeline(now.rows).rows_at(mark.moment)
    return past.claims_at(now.rows, mark), np.flatnonzero(found.origins[rows] == row)


def current_rows(now: Standing, found: Triangle) -> np.ndarray | slice:
    """Where the present claims are among its `origins`."""
    return slice(None) if found.from_dates else timeline(now.rows).rows_at()
