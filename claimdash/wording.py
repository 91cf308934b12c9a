"""The bits of sentences that findings and chart titles share."""

from collections.abc import Sequence

import pandas as pd


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listing(items: Sequence[str], most: int = 6) -> str:
    """Gives A, B and C; or A, B and 7 more."""
    shown = list(items) if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def amount(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00")


def day(date: pd.Timestamp) -> str:
    return f"{date.day} {date.month_name()[:3]} {date.year}"
