"""Statements about one column that a user can repeat as a filter in Excel."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

ABOVE_ZERO = 1e-300


@dataclass(frozen=True)
class Condition:
    """One of `values`, or else at least `low` and under `high`. A blank cell meets neither kind."""

    column: str
    values: tuple[Any, ...] = ()
    low: Any = None
    high: Any = None

    def holds(self, frame: pd.DataFrame) -> np.ndarray:
        cells = frame[self.column]
        if self.values:
            return cells.isin(self.values).to_numpy()
        met = cells.notna().to_numpy()
        if self.low is not None:
            met = met & (cells >= self.low).to_numpy()
        return met if self.high is None else met & (cells < self.high).to_numpy()

    @property
    def label(self) -> str:
        """What the column must be, without its name: "25 to under 40"."""
        if self.values:
            return " or ".join(words(value, self.column) for value in self.values)
        low, high = words(self.low, self.column), words(self.high, self.column)
        if isinstance(self.low if self.high is None else self.high, pd.Timestamp):
            return self._period(low, high)
        if self.low == ABOVE_ZERO:
            return "above 0" if self.high is None else f"above 0 and under {high}"
        if self.low is None:
            return "filled in" if self.high is None else f"under {high}"
        return f"{low} or more" if self.high is None else f"{low} to under {high}"

    @property
    def brief(self) -> str:
        return f"{self.column}{':' if self.values else ''} {self.label}"

    def _period(self, low: str, high: str) -> str:
        if self.low is None or self.high is None:
            return f"before {high}" if self.low is None else f"{low} or later"
        if self.low.day_of_year == 1 and self.high == self.low + pd.DateOffset(years=1):
            return f"in {self.low.year}"
        return f"{low} to {words(self.high - pd.Timedelta(days=1))}"

    def __str__(self) -> str:
        return f"{self.column} is {self.label}"


def words(value: Any, column: str = "") -> str:
    """A cell as it reads in a sentence. The column's name tells a year from an amount."""
    if pd.isna(value):
        return "blank"
    if isinstance(value, pd.Timestamp):
        return f"{value.day} {value.month_name()[:3]} {value.year}"
    if isinstance(value, str):
        return value
    if float(value).is_integer():
        return f"{value:.0f}" if "year" in column.lower() and 1900 <= value <= 2100 else f"{value:,.0f}"
    if abs(value) >= 100:
        return f"{value:,.2f}"
    return np.format_float_positional(
        value, 2 if abs(value) >= 1 else 3, fractional=bool(abs(value) >= 1), trim="-"
    )


def limits(cells: pd.Series, shares: np.ndarray | list[float]) -> list[Any]:
    """Round values near these quantiles, in order, each with some cells below it."""
    known = cells.dropna()
    if known.empty:
        return []
    found = known.quantile(shares, interpolation="higher")
    if cells.dtype.kind == "M":
        span = (known.quantile(0.95) - known.quantile(0.05)).days
        unit = "Y" if span > 365 * len(shares) else "M" if span > 30 * len(shares) else "D"
        rounded = found.dt.to_period(unit).dt.start_time.tolist()
    else:
        spread = known.quantile(0.9) - known.quantile(0.1)
        rounded = [_round(value, spread) for value in found]
    return sorted(limit for limit in set(rounded) if known.min() < limit <= known.max())


def _round(value: float, spread: float) -> float:
    """Two figures, or more where the column varies little for its size, as years do."""
    size = min(abs(value), spread) or abs(value)
    return round(value, 1 - int(np.floor(np.log10(size)))) if size else 0.0


def bands(cells: pd.Series, count: int, most_values: int | None = None) -> list[Condition]:
    """A column cut into about `count` ranges of like size, or its commonest values. None overlap."""
    name = str(cells.name)
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind not in "fiuM":
        counts = cells.value_counts()
        return [Condition(name, (value,)) for value in counts[counts > 0].index[: most_values or count]]
    known = cells.dropna()
    if known.nunique() <= count:
        return [Condition(name, (value,)) for value in sorted(known.drop_duplicates().tolist())]
    shares = np.arange(1, count) / count
    if cells.dtype.kind != "M" and known.min() == 0 and (known == 0).mean() > 0.5 / count:
        above = known[known > 0]  # Nothing paid is a state of its own, not just a small amount.
        parts = max(2, round(count * len(above) / len(known)))
        edges = [ABOVE_ZERO, *limits(above, np.arange(1, parts) / parts), None]
        return [Condition(name, (0.0,)), *(_range(known, low, high) for low, high in pairwise(edges))]
    return [_range(known, low, high) for low, high in pairwise([None, *limits(known, shares), None])]


def _range(known: pd.Series, low: Any, high: Any) -> Condition:
    """A range, or its one value if it holds no other."""
    condition = Condition(str(known.name), low=low, high=high)
    inside = known[condition.holds(known.to_frame())]
    if len(inside) > 1 and inside.min() == inside.max():
        return Condition(condition.column, tuple(inside.head(1)))
    return condition


def band_codes(frame: pd.DataFrame, conditions: list[Condition]) -> np.ndarray:
    """Which condition each row meets. Rows that meet none get the next code."""
    codes = np.full(len(frame), len(conditions), dtype=np.int16)
    for code, condition in enumerate(conditions):
        codes[condition.holds(frame)] = code
    return codes


def candidates(cells: pd.Series, most_values: int = 12) -> list[Condition]:
    """Conditions worth trying on a column: its bands, and for a range of values each end of it too."""
    found = bands(cells, 4, most_values)
    if not isinstance(cells.dtype, pd.CategoricalDtype) and cells.nunique() > 2:
        known = cells.dropna()
        found += [_range(known, None, limit) for limit in limits(known, [0.1, 0.5, 0.75])]
        found += [_range(known, limit, None) for limit in limits(known, [0.25, 0.5, 0.9])]
        if cells.dtype.kind != "M" and known.min() == 0 and found[0].values:
            found.append(_range(known, ABOVE_ZERO, None))
    return list(dict.fromkeys(found))
