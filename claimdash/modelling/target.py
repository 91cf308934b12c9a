"""What kind of thing is predicted, which fixes the loss and the deciding score before any training."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.book.bands import labels_up_to
from claimdash.errors import ClaimdashError
from claimdash.modelling import metrics
from claimdash.wording import typed

MOST_CLASSES = 100
RARE = 0.2
LARGEST_COUNT = 100

LOSSES = {
    0.0: ("squared error", "is often negative"),
    1.0: ("Poisson deviance", "is a count"),
    1.5: ("Tweedie deviance (power 1.5)", "is an amount that can be zero"),
    2.0: ("gamma deviance", "is an amount that is always above zero"),
}


@dataclass(frozen=True)
class Target:
    """Classes have labels; an amount has none, and has the Tweedie power of its deviance instead.

    `small` classes have too few rows to test, and stay out of the deciding score. `rare` is the class that
    gets a cut-off of its own, where there are two and one is rare.
    """

    name: str
    deciding: str
    classes: tuple[str, ...] = ()
    small: tuple[int, ...] = ()
    rare: int | None = None
    power: float = 0.0

    @property
    def scored(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.classes)), self.small)

    @property
    def loss(self) -> str:
        return LOSSES[self.power][0]

    @property
    def loss_reason(self) -> str:
        return f"{self.name} {LOSSES[self.power][1]}, so models are judged by {self.loss}."

    def choose(self, probabilities: np.ndarray, cutoff: float | None) -> np.ndarray:
        """The class to name for each row."""
        if self.rare is None or cutoff is None:
            return probabilities.argmax(axis=1)
        return np.where(probabilities[:, self.rare] > cutoff, self.rare, 1 - self.rare)

    def losses(self, actual: np.ndarray, output: np.ndarray) -> np.ndarray:
        """Each row's log loss or deviance: smooth, so good for choosing settings and weights."""
        if self.classes:
            return metrics.log_losses(actual, output)
        return metrics.deviances(actual, output, self.power)

    def signed_score(self, actual: np.ndarray, output: np.ndarray, weight: np.ndarray) -> float:
        """The deciding score, signed so that more is better."""
        if not self.classes:
            return -float(np.average(self.losses(actual, output), weights=weight))
        if self.deciding == "roc_auc":
            return metrics.auc(actual, output, self.scored)
        counted = ~np.isin(actual, self.small)
        return float((output.argmax(axis=1) == actual)[counted].mean()) if counted.any() else np.nan


def class_target(
    name: str, classes: tuple[str, ...], codes: np.ndarray, tested: np.ndarray, fewest: int
) -> Target:
    """Beyond the two largest, a class is small if fewer than `fewest` of its rows are `tested`."""
    shares = np.bincount(codes) / len(codes)
    small = tuple(
        int(each) for each in np.sort(np.argsort(-tested, kind="stable")[2:]) if tested[each] < fewest
    )
    dominated = shares.max() >= (0.6 if len(classes) - len(small) == 2 else 0.5)
    deciding = "roc_auc" if dominated else "accuracy_scored" if small else "accuracy"
    rare = int(shares.argmin()) if len(classes) == 2 and shares.min() < RARE else None
    return Target(name, deciding, classes, small, rare)


def amount_target(name: str, amounts: np.ndarray) -> Target:
    if amounts.min() == amounts.max():
        raise ClaimdashError(f'"{name}" is the same in every row. Pick a column that varies.')
    if amounts.min() < 0:
        power = 0.0
    elif amounts.max() <= LARGEST_COUNT and (amounts == amounts.round()).all():
        power = 1.0
    else:
        power = 2.0 if amounts.min() > 0 else 1.5
    return Target(name, "deviance", power=power)


def class_codes(column: pd.Series, bands: tuple[float, ...] = ()) -> tuple[tuple[str, ...], np.ndarray]:
    """The classes that occur, under the user's own labels, and each row's. The column has no blanks."""
    labelled = class_labels(column, bands).cat.remove_unused_categories()
    classes = tuple(labelled.cat.categories)
    if len(classes) < 2:
        raise ClaimdashError(
            f'"{column.name}" is "{classes[0]}" in every row that has it, so there is nothing to tell apart. '
            "Pick a column with at least two outcomes."
        )
    if len(classes) > MOST_CLASSES:
        raise ClaimdashError(
            f'"{column.name}" has {len(classes):,} different values, and the limit is {MOST_CLASSES}. '
            "Pick a column with a few outcomes, such as a status, or an amount."
        )
    return classes, labelled.cat.codes.to_numpy(np.int64)


def class_labels(column: pd.Series, bands: tuple[float, ...] = ()) -> pd.Series:
    """A target column as a categorical of class labels. Blanks stay blank."""
    if bands:
        return pd.cut(column, [-np.inf, *bands, np.inf], labels=_band_names(bands))
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    return column.astype("category").cat.rename_categories(typed)


def _band_names(limits: tuple[float, ...]) -> list[str]:
    ranges = labels_up_to(limits)
    words = {2: ("Low", "High"), 3: ("Low", "Fair", "High")}.get(len(ranges))
    if words is None:
        return [each.capitalize() for each in ranges]
    return [f"{word} ({each})" for word, each in zip(words, ranges, strict=True)]


def cutoff_for(chances: np.ndarray) -> float:
    """From a model's chances of the rare class, for rows that it did not see.

    With true probabilities, F is highest at a cut-off of half the highest F (Lipton et al., 2014). The F that
    the chances promise is steadier than that of a few cases. No claim is flagged for being average.
    """
    caught = np.sort(chances)[::-1].cumsum()
    half_f = caught / (np.arange(1, len(caught) + 1) + caught[-1])
    return float(min(0.5, max(half_f.max(), 1.25 * chances.mean())))
