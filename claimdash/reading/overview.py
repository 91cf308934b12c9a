"""How each column was read, for the user to check."""

import pandas as pd

from claimdash.table import Table, cached

MOST_CHOICES = 500


@cached
def columns(table: Table) -> pd.DataFrame:
    lines = []
    for name, kind in table.kinds.items():
        column = table.frame[name]
        lines.append((name, kind.capitalize(), int(column.isna().sum()), _values(table, name)))
    return pd.DataFrame(lines, columns=["Column", "Read as", "Missing", "Values"])


@cached
def commonest(table: Table, name: str) -> list[str]:
    """A label column's values, commonest first."""
    return list(table.frame[name].value_counts().index[:MOST_CHOICES])


def _values(table: Table, name: str) -> str:
    column, kind = table.frame[name], table.kinds[name]
    if not column.count():
        return "Empty"
    if kind == "number":
        return " to ".join(
            f"{value:,.15g}" if abs(value) >= 1e4 else f"{value:.6g}"
            for value in (column.min(), column.max())
        )
    if kind == "date":
        return " to ".join(f"{day.day} {day:%b %Y}" for day in (column.min(), column.max()))
    distinct = len(column.cat.categories)
    examples = column.cat.categories[:3] if kind == "identifier" else commonest(table, name)[:3]
    return f"{distinct:,} different: {' | '.join(examples)}{' …' * (distinct > 3)}"
