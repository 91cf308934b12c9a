"""Each claim's rows in the order of time."""

import numpy as np
import pandas as pd

from claimdash.book.book import History
from claimdash.book.values import key_codes, numbers, own_groups
from claimdash.table import Table


def claim_keys(table: Table, claim: str | None) -> np.ndarray:
    """Equal for one claim's rows. A row with no claim number is a claim of its own."""
    return np.arange(len(table)) if claim is None else own_groups(key_codes(table, claim, placeholders=False))


def times(table: Table, history: History) -> np.ndarray:
    """A number that rises with time. A row with no date takes that of the row above."""
    if history.clock is None:
        return np.zeros(len(table))
    column = table.frame[history.clock]
    if history.extracts:
        places = [history.extracts.get(source, -1) for source in column.cat.categories]
        return np.append(places, -1)[column.cat.codes].astype(float)
    return pd.Series(numbers(column)).ffill().fillna(-np.inf).to_numpy()


def in_order(keys: np.ndarray, moments: np.ndarray, newest_first: bool) -> np.ndarray:
    """Positions, claim by claim and oldest first. The file's order settles a tie."""
    places = np.arange(len(keys))
    return np.lexsort((-places if newest_first else places, moments, keys))


def occurrences(*labels: np.ndarray) -> np.ndarray:
    """For each row, how many earlier rows have all the same labels."""
    return pd.Series(labels[0]).groupby(list(labels), dropna=False, sort=False).cumcount().to_numpy()
