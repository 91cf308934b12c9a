"""Intervals around shares and averages."""

from typing import Any

import numpy as np

Z = 1.96
Z_90 = 1.645  # Also for 95% on one side.


def wilson(hits: Any, count: Any, z: float = Z) -> tuple[Any, Any]:
    """Wilson's interval for a share, which stays sensible for few claims and for shares near 0 or 1."""
    middle = (hits + z * z / 2) / (count + z * z)
    margin = z * np.sqrt(hits * (count - hits) / np.maximum(count, 1) + z * z / 4) / (count + z * z)
    return np.maximum(middle - margin, 0), np.minimum(middle + margin, 1)


def average(values: np.ndarray, weight: np.ndarray, is_share: bool) -> tuple[float, float, float]:
    """A weighted mean and its 95% interval."""
    mean = float(np.average(values, weights=weight))
    if is_share:
        low, high = wilson(values.sum(), len(values))
        return mean, min(low, mean), max(high, mean)
    margin = Z * float(np.linalg.norm((values - mean) * weight) / weight.sum())
    return mean, max(mean - margin, min(values.min(), 0)), mean + margin
