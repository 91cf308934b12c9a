"""Small books as files."""

import pandas as pd

from claimdash import read
from claimdash.charts.overview import pack
from claimdash.overview.doubts import vetted
from claimdash.overview.pack import Pack
from claimdash.reading import Upload
from claimdash.synthetic import history

LEDGER = history.transactions(1, 400, "2022-01-01", "2024-12-31")


def csv(frame, name="claims.csv", as_at=None):
    title = f"Claims as at {pd.Timestamp(as_at):%d %B %Y}\n\n" if as_at else ""
    return Upload(name, (title + frame.to_csv(index=False, float_format="%.15g")).encode())


def extract(day, change=lambda frame: frame, name=None):
    return csv(change(history.extract(LEDGER, day)), name or f"{day[:7]}.csv", day)


def charts(*files, asked=None, **choices):
    """By their keys."""
    parts = pack.whole(vetted(read(*files, **choices)), asked or Pack())
    return {chart.key: chart for found in parts.values() for chart in found}


def listed(chart, row, column=None):
    found = chart.behind(row, column)
    return found.table.frame.iloc[found.positions]
