"""Choosing a model's settings inside a training part, by scikit-learn's successive halving."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import HalvingGridSearchCV, ParameterGrid, ParameterSampler

from claimdash.modelling.folds import INNER_SHARE
from claimdash.modelling.study import Settings

FACTOR = 3
FEWEST_ROWS = 1_500
MOST_TRIALS = 35


class _Trial(BaseEstimator):
    """Lets the search drive a whole recipe, encoding included. Its X holds only row numbers."""

    def __init__(
        self, learn: Callable, loss: Callable, settings: Settings | None = None, rows: int = 0
    ) -> None:
        self.learn, self.loss, self.settings, self.rows = learn, loss, settings, rows

    def fit(self, X: np.ndarray, y: None = None) -> Self:
        self.fit_ = self.learn(self.settings, X[: self.rows, 0])
        return self

    def score(self, X: np.ndarray, y: None = None) -> float:
        return -self.loss(self.fit_, X[:, 0])


def best_settings(
    learn: Callable[[Settings, np.ndarray], Any],
    loss: Callable[[Any, np.ndarray], float],
    train: np.ndarray,
    start: Settings,
    choices: Mapping[str, Sequence[Any]],
    trials: int,
    seed: int,
) -> Settings:
    """The best of `trials` candidates, or `start` if the winner does no better than it on all the rows."""
    cut = int(len(train) * (1 - INNER_SHARE))
    drawn = list(ParameterSampler(choices, min(trials, len(ParameterGrid(choices))), random_state=seed))
    rounds = 2 if len(drawn) > FACTOR and cut >= FACTOR * FEWEST_ROWS else 1
    search = HalvingGridSearchCV(
        _Trial(learn, loss),
        {"settings": drawn},
        factor=FACTOR,
        resource="rows",
        min_resources=cut // FACTOR ** (rounds - 1),
        max_resources=cut,
        cv=[(np.arange(cut), np.arange(cut, len(train)))],
        refit=False,
        return_train_score=False,
        error_score="raise",
    ).fit(train[:, None])
    improved = -search.best_score_ < loss(learn(start, train[:cut]), train[cut:])
    return search.best_params_["settings"] if improved else start


def tuning_cost(trials: int) -> float:
    """About how many times longer a run takes with this many trials than with none."""
    return 2.5 + 0.7 * trials if trials else 1.0
