"""Dates grouped into days, weeks, months, quarters or years."""

from typing import Literal

import numpy as np
import pandas as pd

from claimdash.book.values import sampled_values
from claimdash.table import Table, cached

Period = Literal["Day", "Week", "Month", "Quarter", "Year"]
DAYS: dict[Period, float] = {"Day": 1, "Week": 7, "Month": 30.4, "Quarter": 91.3, "Year": 365.25}


def suitable_period(table: Table, name: str, most: int = 60) -> Period:
    """The shortest period that gives at most this many, and that is no finer than the dates themselves."""
    days = sampled_values(table, name)
    if table.kinds[name] != "date" or not len(days):
        return "Year"
    span = days[-1 - len(days) // 200] - days[len(days) // 200]
    steps = np.diff(np.unique(np.floor(days)))
    finest = 0.9 * steps.min() if len(steps) else 1
    return next(
        (period for period, length in DAYS.items() if span / length <= most and length >= finest), "Year"
    )


@cached
def period_starts(table: Table, name: str, period: Period) -> np.ndarray:
    """The first day of each row's period, for a date column or a column of years."""
    values = table.frame[name].to_numpy()
    if table.kinds[name] == "number":
        return (values - 1970).astype("timedelta64[Y]") + np.datetime64("1970") + np.timedelta64(0, "s")
    positions, days = pd.factorize(
        values.astype("datetime64[D]").astype("datetime64[s]"), use_na_sentinel=False
    )
    starts = pd.DatetimeIndex(days).to_period(period[0]).start_time
    return starts.to_numpy().astype("datetime64[s]")[positions]


def period_label(start: pd.Timestamp, period: Period) -> str:
    if period == "Year":
        return str(start.year)
    if period == "Quarter":
        return f"{start.year} Q{start.quarter}"
    month = f"{start.month_name()[:3]} {start.year}"
    return month if period == "Month" else f"{start.day} {month}"
