"""Dates grouped into days, weeks, months, quarters or years."""

import datetime
import re
from typing import Literal

import numpy as np
import pandas as pd

from claimdash.book.values import sampled_values
from claimdash.table import Table, cached
from claimdash.vocabulary.terms import MONTHS
from claimdash.wording import day, month

Period = Literal["Day", "Week", "Month", "Quarter", "Year"]
DAYS: dict[Period, float] = {"Day": 1, "Week": 7, "Month": 30.4, "Quarter": 91.3, "Year": 365.25}
PART = r"(?<![a-z])([qh])\s?([1-4])(?!\d)"  # A quarter or a half.


def starts(dates: np.ndarray, period: Period) -> np.ndarray:
    """The first day of each date's period. Numbers are taken as years."""
    if dates.dtype.kind != "M":
        return (dates - 1970).astype("timedelta64[Y]") + np.datetime64("1970") + np.timedelta64(0, "s")
    positions, days = pd.factorize(
        dates.astype("datetime64[D]").astype("datetime64[s]"), use_na_sentinel=False
    )
    firsts = pd.DatetimeIndex(days).to_period(period[0]).start_time
    return firsts.to_numpy().astype("datetime64[s]")[positions]


def between(first: np.datetime64, last: np.datetime64, period: Period) -> pd.DatetimeIndex:
    """The start of every period from one date's to the other's."""
    return pd.period_range(first, last, freq=period[0]).start_time


def fitting(days: np.ndarray, most: int) -> Period:
    """The shortest period that gives these sorted days at most this many, and is no finer than they are."""
    if not len(days):
        return "Year"
    span = days[-1 - len(days) // 200] - days[len(days) // 200]
    steps = np.diff(np.unique(np.floor(days)))
    finest = 0.9 * steps.min() if len(steps) else 1
    return next(
        (period for period, length in DAYS.items() if span / length <= most and length >= finest), "Year"
    )


def suitable_period(table: Table, name: str, most: int = 60) -> Period:
    return fitting(sampled_values(table, name), most) if table.kinds[name] == "date" else "Year"


@cached
def period_starts(table: Table, name: str, period: Period) -> np.ndarray:
    return starts(table.frame[name].to_numpy(), period)


def period_label(start: pd.Timestamp, period: Period) -> str:
    if period == "Year":
        return str(start.year)
    if period == "Quarter":
        return f"{start.year} Q{start.quarter}"
    return month(start) if period == "Month" else day(start)


def place(label: str) -> tuple[int, int] | None:
    """The year and month of a period in words, such as "FY24 Q3" or "Jun-25". What it lacks is 0."""
    text = label.casefold()
    part = re.search(PART, text)
    rest = text.replace(part[0], " ") if part else text
    words = [word for word in re.findall(r"[^\W\d_]+", rest) if word != "fy"]
    years = re.findall(r"\d+", rest)
    if not set(words) <= set(MONTHS) or len(words) + bool(part) > 1 or len(years) > 1:
        return None
    month = int(part[2]) * (3 if part[1] == "q" else 6) if part else MONTHS[words[0]] if words else 0
    year = int(years[0]) + 2000 * (len(years[0]) == 2 and (month > 0 or "fy" in text)) if years else 0
    return (year, month) if 1900 < year < 2100 or (month and not years) else None


def last_day(label: str) -> datetime.date | None:
    """Of a period in words or figures, such as "Q3 2024", "2024" or "202406". A financial year has none."""
    figures = re.fullmatch(r"((?:19|20)\d\d)-?(0[1-9]|1[0-2])", label)
    year, month = map(int, figures.groups()) if figures else place(label) or (0, 0)
    return month_end(datetime.date(year, month or 12, 1)) if year and "fy" not in label.casefold() else None


def months_in(label: str) -> int:
    """The length of the period that `last_day` can read."""
    if part := re.search(PART, label.casefold()):
        return 3 if part[1] == "q" else 6
    return 12 if (place(label) or (0, 1))[1] == 0 else 1


def month_end(day: datetime.date, later: int = 0) -> datetime.date:
    """Of the day's month, or of one so many months later."""
    return (pd.Period(day, "M") + later).end_time.date()
