"""Random draws that the generators share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd


def pick(rng: np.random.Generator, shares: Mapping[Any, float], rows: int) -> np.ndarray:
    weights = np.array(list(shares.values()), dtype=float)
    return rng.choice(np.array(list(shares)), rows, p=weights / weights.sum())


def pick_by_row(rng: np.random.Generator, names: Sequence[str], weights: np.ndarray) -> np.ndarray:
    """One name a row, where each row of `weights` gives that row's own odds."""
    limits = np.cumsum(weights, axis=1)
    return np.array(names)[(rng.random((len(weights), 1)) * limits[:, -1:] > limits).sum(axis=1)]


def look_up(keys: np.ndarray | pd.Series, values: Mapping[str, Any]) -> np.ndarray:
    codes, distinct = pd.factorize(keys)
    return np.array([values[key] for key in distinct])[codes]


def numbered(prefix: str, numbers: np.ndarray, digits: int) -> pd.Series:
    return prefix + pd.Series(numbers).astype(str).str.zfill(digits)


def days(counts: np.ndarray) -> pd.TimedeltaIndex:
    return pd.to_timedelta(np.floor(counts), unit="D")
