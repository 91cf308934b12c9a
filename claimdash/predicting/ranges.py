"""A range around a predicted amount, from how far the true amounts fell from held-out predictions."""

from dataclasses import dataclass

import numpy as np

from claimdash.modelling.run import Run
from claimdash.table import cached

COVERAGE = 0.9
MOST_BANDS = 10
ROWS_A_BAND = 300


@dataclass(frozen=True, eq=False)
class Ranges:
    """Split conformal limits for each band of predictions: multiples of it, or distances from it."""

    edges: np.ndarray
    limits: np.ndarray
    relative: bool

    def around(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        limits = self.limits[self.edges.searchsorted(predicted)]
        low, high = (predicted[:, None] * limits if self.relative else predicted[:, None] + limits).T
        # Most policies have no claim, and a range of nothing to nothing would leave its own prediction out.
        return np.minimum(low, predicted), np.maximum(high, predicted)

    def covers(self, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
        low, high = self.around(predicted)
        return (low <= actual) & (actual <= high)


def band_edges(predicted: np.ndarray, rows_a_band: int, most: int) -> np.ndarray:
    count = int(np.clip(len(predicted) // rows_a_band, 1, most))
    edges = np.unique(np.quantile(predicted, np.arange(1, count) / count, method="lower"))
    return edges[edges < predicted.max()]


def _learn(run: Run, model: str, rows: np.ndarray) -> Ranges:
    predicted, actual = run.predicted(model)[rows], (run.actual * run.weight)[rows]
    relative = run.target.power > 0
    misses = actual / np.maximum(predicted, 1e-12) if relative else actual - predicted
    edges = band_edges(predicted, ROWS_A_BAND, MOST_BANDS)
    bands, limits = edges.searchsorted(predicted), []
    for band in range(len(edges) + 1):
        own = np.sort(misses[bands == band])
        tail = max(int((len(own) + 1) * (1 - COVERAGE) / 2), 1)
        limits.append((own[tail - 1], own[-tail]))
    return Ranges(edges, np.array(limits), relative)


@cached
def ranges(run: Run, model: str) -> Ranges:
    return _learn(run, model, np.arange(len(run.rows)))


@cached
def tested_coverage(run: Run, model: str) -> float:
    """The share of held-out amounts inside a range that was learned without their fold."""
    parts = run.fold if len(run.fold_names) > 1 else np.arange(len(run.rows)) % 2
    predicted, actual, inside = run.predicted(model), run.actual * run.weight, []
    for part in np.unique(parts):
        if not (own := parts == part).all():
            inside.append(_learn(run, model, ~own).covers(predicted[own], actual[own]))
    return float(np.concatenate(inside).mean()) if inside else np.nan


def later_coverage(run: Run, latest: Run, model: str) -> float | None:
    """The same on the latest period, with the range learned from the other claims."""
    earlier = ~np.isin(run.rows, latest.rows)
    if not earlier.any():
        return None
    return float(
        _learn(run, model, earlier).covers(latest.predicted(model), latest.actual * latest.weight).mean()
    )
