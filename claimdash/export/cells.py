"""A chart's numbers as text, the same on a page and in every document."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.plotting import theme
from claimdash.plotting.chart import Chart
from claimdash.wording import Format, tally

CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Cells:
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    note: str  # Says so if rows were left off.
    strong: tuple[int, ...] = ()
    # Of a matrix, by row and column: how dark a cell is, from -1 to 1, and its value in Office's `pattern`.
    shades: Mapping[tuple[int, int], float] = field(default_factory=dict)
    values: Mapping[tuple[int, int], float] = field(default_factory=dict)
    pattern: str = "General"
    together: int = 1  # The rows of each of its panels.

    @property
    def are_figures(self) -> bool:
        return len(self.rows) == 1 and all(self.numeric) and len(self.header) <= 8


def shade_colour(shade: float, main: str) -> str:
    return theme.mix(theme.PALE, main if shade > 0 else theme.ACCENT, min(abs(shade), 1))


def printable(text: object) -> str:
    """Text without the control codes that Office files cannot hold."""
    return CONTROL.sub(" ", str(text))


def cells(chart: Chart, most: int) -> Cells:
    shown = chart.numbers.head(most)
    columns = [_column(values, chart.formats.get(name)) for name, values in shown.items()]
    total = len(chart.numbers)
    return Cells(
        header=[printable(name) for name in shown.columns],
        rows=[list(row) for row in zip(*columns, strict=True)],
        numeric=[is_numeric(values) for _, values in shown.items()],
        note=f"The first {tally(most)} of {tally(total)} lines." if total > most else "",
        strong=chart.strong,
    )


def are_labels(values: pd.Series) -> bool:
    """Years and row numbers, which take no separator."""
    return wording.are_years(values) or values.name == "Row in file"


def is_numeric(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)


def _column(values: pd.Series, format: Format | None) -> list[str]:
    if is_numeric(values) and format is None and are_labels(values):
        return ["" if pd.isna(value) else wording.typed(value) for value in values]
    # Plain numbers in one column can be of any size, as in a summary of every column.
    alike = is_numeric(values) and (format not in (None, "number") or _of_one_size(values))
    fixed = wording.places(values, format or "number") if alike else None
    return [_cell(value, format or "number", fixed) for value in values]


def _of_one_size(values: pd.Series) -> bool:
    sizes = values.dropna().abs()
    return len(sizes) > 0 and bool(sizes.max() < 10 * sizes.min())


def _cell(value: object, format: Format, fixed: int | None) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "Yes" if value else "No"
    if isinstance(value, Real):
        return wording.number(float(value), format, fixed)
    return printable(wording.listed(value))
