"""How each column was read, and finding rows, for the user to check."""

import numpy as np
import pandas as pd

from claimdash.reading.cells import texts
from claimdash.reading.values import dates, numbers
from claimdash.table import Table, cached
from claimdash.wording import are_years, cell, tally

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
    if kind in ("number", "date"):
        return " to ".join(cell(value, are_years(column)) for value in (column.min(), column.max()))
    distinct = len(column.cat.categories)
    examples = column.cat.categories[:3] if kind == "identifier" else commonest(table, name)[:3]
    return f"{tally(distinct)} different: {' | '.join(examples)}{' …' if distinct > 3 else ''}"


def holding(table: Table, text: str) -> np.ndarray:
    """The rows with this text in a label, or with this number or date."""
    found, typed = np.zeros(len(table), bool), texts([text])
    amount, date = (
        numbers.parse(typed, table.reading.decimal or ".")[0],
        dates.parse(typed, table.reading.date_order or "dmy", digits=False)[0],
    )
    for name, column in table.frame.items():
        if table.kinds[name] == "number":
            found |= (column - amount).abs().to_numpy() < 0.005
        elif table.kinds[name] == "date":
            found |= (column.dt.normalize() == date).to_numpy()
        else:
            said = column.cat.categories.str.contains(text, case=False, regex=False)
            found |= np.append(said, False)[column.cat.codes]
    return found
