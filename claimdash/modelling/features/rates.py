"""How the outcome ran for each category or word, as a number that a model can use.

scikit-learn's TargetEncoder knows nothing of exposure, groups or words, so this does the sums itself.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

BLOCKS = 5
PRIOR_ROWS = 20


@dataclass(frozen=True)
class Outcome:
    """The training outcome less its mean: a column for each main class, or one for an amount.

    `noise` is how many rows tell as much as one row of a well-behaved outcome does.
    """

    names: tuple[str, ...]
    centred: np.ndarray
    weight: np.ndarray
    noise: float = 1.0


class Rates:
    """Each level's mean outcome, shrunk toward the overall mean. Words give the mean over a row's words."""

    def fit_transform(self, values: Any, size: int, outcome: Outcome) -> np.ndarray:
        """Each block of rows gets rates from the other blocks, so that no row sees its own outcome."""
        cuts = np.linspace(0, len(outcome.weight), BLOCKS + 1).astype(int)
        blocks = [slice(start, end) for start, end in zip(cuts, cuts[1:], strict=False)]
        sums = [level_sums(values[b], size, outcome.centred[b], outcome.weight[b]) for b in blocks]
        total = np.sum(sums, axis=0)
        self.table = shrunk_means(total, outcome.noise)
        return np.vstack(
            [
                _look_up(shrunk_means(total - own, outcome.noise), values[block])
                for own, block in zip(sums, blocks, strict=True)
            ]
        )

    def transform(self, values: Any) -> np.ndarray:
        return _look_up(self.table, values)


def level_sums(values: Any, size: int, centred: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """A row a level: its weight, then its weighted sum of each outcome column."""
    columns = [weight, *(column * weight for column in centred.T)]
    if sparse.issparse(values):
        return values.T @ np.column_stack(columns)
    return np.column_stack([np.bincount(values, column, size) for column in columns])


def shrunk_means(sums: np.ndarray, noise: float) -> np.ndarray:
    return (sums[:, 1:] / (sums[:, :1] + PRIOR_ROWS * noise)).astype(np.float32)


def _look_up(table: np.ndarray, values: Any) -> np.ndarray:
    if sparse.issparse(values):
        return (values @ table / np.maximum(np.diff(values.indptr), 1)[:, None]).astype(np.float32)
    return table.take(values, axis=0)
