"""Statements about one column that a user can repeat as a filter in Excel."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from claimdash.book.bands import ABOVE_ZERO, label, limits
from claimdash.wording import are_years, cell


@dataclass(frozen=True)
class Condition:
    """One of `values`, or else at least `low` and under `high`. A blank cell meets neither kind."""

    column: str
    values: tuple[Any, ...] = ()
    low: Any = None
    high: Any = None
    years: bool = field(default=False, compare=False)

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
            return " or ".join(map(self._say, self.values))
        if self.low is None and self.high is None:
            return "filled in"
        if isinstance(self.low if self.high is None else self.high, pd.Timestamp):
            return self._period(cell(self.low), cell(self.high))
        return label(self.low, self.high, self._say, "to under")

    def _say(self, value: Any) -> str:
        return cell(value, self.years)

    @property
    def brief(self) -> str:
        return f"{self.column}{':' if self.values else ''} {self.label}"

    def _period(self, low: str, high: str) -> str:
        if self.low is None or self.high is None:
            return f"before {high}" if self.low is None else f"{low} or later"
        if self.low.day_of_year == 1 and self.high == self.low + pd.DateOffset(years=1):
            return f"in {self.low.year}"
        return f"{low} to {cell(self.high - pd.Timedelta(days=1))}"

    def __str__(self) -> str:
        return f"{self.column} is {self.label}"


def bands(cells: pd.Series, count: int, most_values: int | None = None) -> list[Condition]:
    """A column cut into about `count` ranges of like size, or its commonest values. None overlap."""
    name = str(cells.name)
    if isinstance(cells.dtype, pd.CategoricalDtype) or cells.dtype.kind not in "fiuM":
        counts = cells.value_counts()
        return [Condition(name, (value,)) for value in counts[counts > 0].index[: most_values or count]]
    known = cells.dropna()
    if known.nunique() <= count:
        return [
            Condition(name, (value,), years=are_years(known))
            for value in sorted(known.drop_duplicates().tolist())
        ]
    shares = np.arange(1, count) / count
    if cells.dtype.kind != "M" and known.min() == 0 and (known == 0).mean() > 0.5 / count:
        above = known[known > 0]  # Nothing paid is a state of its own, not just a small amount.
        parts = max(2, round(count * len(above) / len(known)))
        edges = [ABOVE_ZERO, *limits(above, np.arange(1, parts) / parts), None]
        return [Condition(name, (0.0,)), *(_range(known, low, high) for low, high in pairwise(edges))]
    return [_range(known, low, high) for low, high in pairwise([None, *limits(known, shares), None])]


def _range(known: pd.Series, low: Any, high: Any) -> Condition:
    """A range, or its one value if it holds no other."""
    condition = Condition(str(known.name), low=low, high=high, years=are_years(known))
    inside = known[condition.holds(known.to_frame())]
    if len(inside) > 1 and inside.min() == inside.max():
        return Condition(condition.column, tuple(inside.head(1)), years=condition.years)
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
