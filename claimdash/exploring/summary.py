"""Each column in a few figures."""

from typing import Any

import numpy as np
import pandas as pd

from claimdash.book.chronology import year_columns
from claimdash.book.position import countable
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts
from claimdash.table import Table, cached


@cached
def describe(table: Table, name: str) -> dict[str, Any]:
    """Name, kind, missing and distinct; a date's range; a number's sum, mean, spread and quartiles."""
    column, kind = table.frame[name], table.kinds[name]
    facts: dict[str, Any] = {"name": name, "kind": kind, "missing": int(column.isna().sum())}
    if kind not in ("number", "date"):
        counts = column.array.codes
        return facts | {"distinct": int(np.count_nonzero(np.bincount(counts[counts >= 0])))}
    values = column.dropna().to_numpy()
    values = np.sort(values.view("int64")).view(values.dtype) if kind == "date" else np.sort(values)
    facts["distinct"] = int(np.count_nonzero(values[1:] != values[:-1])) + bool(len(values))
    if kind == "date":
        low, high = (_iso(values[end]) if len(values) else None for end in (0, -1))
        return facts | {"min": low, "max": high}
    if not len(values):
        return facts | {"sum": 0.0, "min": None, "max": None}
    # Fifteen digits keep every cent, and drop the dust of binary fractions.
    total = float(f"{values.sum():.15g}")
    places = np.array([0.25, 0.5, 0.75]) * (len(values) - 1)
    below, above = values[np.floor(places).astype(int)], values[np.ceil(places).astype(int)]
    quartiles = (below + (above - below) * (places % 1)).tolist()
    facts |= {"sum": total, "min": float(values[0]), "max": float(values[-1]), "mean": total / len(values)}
    spread = float(values.std(ddof=1)) if len(values) > 1 else None
    return facts | {"std": spread} | dict(zip(("q1", "median", "q3"), quartiles, strict=True))


def _iso(date: np.datetime64) -> str:
    return str(np.datetime_as_string(date, unit="s")).removesuffix("T00:00:00")


def number_summary(table: Table, columns: list[str]) -> pd.DataFrame:
    headings = {
        "name": "Column",
        "count": "Count",
        "mean": "Mean",
        "std": "Standard deviation",
        "min": "Minimum",
        "q1": "Lower quartile",
        "median": "Median",
        "q3": "Upper quartile",
        "max": "Maximum",
        "sum": "Total",
    }
    lines = [
        describe(table, name)
        | {"count": table.frame[name].count(), "sum": np.nansum(countable(table, book_of(table), name))}
        for name in columns
    ]
    frame = pd.DataFrame(lines, columns=list(headings))
    return frame.astype(dict.fromkeys(list(headings)[2:], float)).rename(columns=headings)


def other_summary(table: Table, columns: list[str], private: list[str]) -> pd.DataFrame:
    """Dates and labels. Values are quoted only from categories that are not `private`."""
    lines = []
    for name in columns:
        facts = describe(table, name)
        filled, holds = len(table) - facts["missing"], ""
        if filled and name not in private and facts["kind"] == "date":
            holds = f"From {facts['min'][:10]} to {facts['max'][:10]}"
        elif filled and name not in private and name in year_columns(table):
            holds = f"From {facts['min']:.0f} to {facts['max']:.0f}"
        elif filled and name not in private and facts["kind"] == "category":
            counts = label_counts(table, name)
            holds = f"Commonest: {counts.index[0]} ({counts.iloc[0] / filled:.0%})"
        lines.append((name, facts["kind"].capitalize(), filled, facts["distinct"], holds))
    return pd.DataFrame(lines, columns=["Column", "Kind", "Count", "Different values", "Values"])
