"""What the catalogue wraps around scikit-learn's estimators.

Training rows come shuffled (see `Folds`), so each wrapper holds out the last of them. For classes,
`unseen_` has the chances that it gave those.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression

from claimdash.modelling import metrics

HELD_OUT = 0.1
REFIT_BELOW = 3_000
REBOOST_BELOW = 25_000
FEW_ROUNDS = 10
LONG = 1_000_000
NIL_STEP = 5
HASTE = 2.5
HASTIEST_RATE = 0.3
MOST_CALIBRATION_ROWS = 2_000
NEAR_CELLS = 2_000_000
SLIGHT = 0.01  # Directions that together hold less of the spread hardly move a distance.


def probabilities(estimator: Any, X: np.ndarray, classes: int) -> np.ndarray:
    """A column for every class, even one that the training rows lacked."""
    full = np.zeros((len(X), classes))
    full[:, estimator.classes_] = estimator.predict_proba(X)
    return full


def _cut(rows: int, most: int, share: float = HELD_OUT) -> int:
    share = 2.5 * HELD_OUT if rows < REFIT_BELOW else share
    return rows - min(max(int(rows * share), 1), most)


class Calibrated(BaseEstimator):
    """Sharpens or softens a model's probabilities, and shifts each class's, on rows that it did not see.

    `floor` is the least chance that the model can vouch for. On a small file it is then refitted on all rows.
    With `keeps_classes` nothing is shifted, so the likeliest class is that of the model on all rows.
    """

    def __init__(
        self,
        estimator: Any,
        floor: float = 1e-3,
        most_rows: int = MOST_CALIBRATION_ROWS,
        keeps_classes: bool = False,
    ) -> None:
        self.estimator, self.floor, self.most_rows, self.keeps_classes = (
            estimator,
            floor,
            most_rows,
            keeps_classes,
        )

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        cut = _cut(len(X), self.most_rows)
        first = slice(min(cut, REFIT_BELOW) if self.keeps_classes else cut)
        self.estimator_ = clone(self.estimator).fit(X[first], codes[first])
        logs, truth = self._logs(X[cut:]), np.eye(len(self.classes_))[codes[cut:]]

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            fitted = log_softmax(parameters[0] * logs + parameters[1:], axis=1)
            errors = np.exp(fitted) - truth
            # A prior at "change nothing" keeps a handful of rows from doing harm.
            moved = parameters - start
            slope = np.append((errors * logs).sum(), errors.sum(axis=0)) + 4 * moved
            return 2 * moved @ moved - (fitted * truth).sum(), slope

        start = np.append(1.0, np.zeros(len(self.classes_)))
        bounds = [(0.01, 5)] + [(0, 0) if self.keeps_classes else (None, None)] * len(self.classes_)
        self.parameters_ = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-6}).x
        self.unseen_ = softmax(self.parameters_[0] * logs + self.parameters_[1:], axis=1)
        if len(X) < REFIT_BELOW or self.keeps_classes:
            self.estimator_.fit(X, codes)
        return self

    def _logs(self, X: np.ndarray) -> np.ndarray:
        return np.log(probabilities(self.estimator_, X, len(self.classes_)) + self.floor)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return softmax(self.parameters_[0] * self._logs(X) + self.parameters_[1:], axis=1)


class Credible(BaseEstimator):
    """Shrinks a model of amounts toward the mean, as far as rows that it did not see ask for."""

    def __init__(self, estimator: Any, power: float) -> None:
        self.estimator, self.power = estimator, power

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        cut = _cut(len(X), 10 * MOST_CALIBRATION_ROWS)
        self.mean_ = np.average(y, weights=sample_weight)
        self.estimator_ = clone(self.estimator).fit(X[:cut], y[:cut], sample_weight=sample_weight[:cut])
        own, choices = self._own(X[cut:]), np.array([0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99])
        losses = [
            metrics.deviances(y[cut:], trust * own + (1 - trust) * self.mean_, self.power)
            @ sample_weight[cut:]
            for trust in choices
        ]
        self.trust_ = choices[np.argmin(losses)]
        if len(X) < REFIT_BELOW:
            self.estimator_.fit(X, y, sample_weight=sample_weight)
        return self

    def _own(self, X: np.ndarray) -> np.ndarray:
        predicted = self.estimator_.predict(X).astype(float)
        return np.maximum(predicted, self.mean_ / 20) if self.power else predicted

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.trust_ * self._own(X) + (1 - self.trust_) * self.mean_


def _thinned(is_common: np.ndarray, step: int) -> np.ndarray:
    """One in `step` of the common rows, which then stands for the others, and all the rest."""
    return np.flatnonzero(~is_common | (np.cumsum(is_common) % step == 0))


def _if_uneven(weight: np.ndarray | None) -> np.ndarray | None:
    """Boosting is quicker with no weights."""
    return None if weight is None or weight.min() == weight.max() else weight


class Thinned(BaseEstimator):
    """Learns a rare outcome from part of the commonest class, and then puts that class's odds back."""

    def __init__(self, estimator: Any, step: int) -> None:
        self.estimator, self.step = estimator, step

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        self.common_ = counts.argmax()
        own = _thinned(y == self.classes_[self.common_], self.step)
        self.estimator_ = clone(self.estimator).fit(X[own], y[own])
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        odds = self.estimator_.predict_proba(X)
        odds[:, self.common_] *= self.step
        return odds / odds.sum(axis=1, keepdims=True)


class Stopped(BaseEstimator):
    """Boosting that stops on the last rows. Its own split ignores groups and fails on tiny classes.

    On a shorter file that only finds the number of rounds, and all the rows are then boosted.
    """

    def __init__(self, estimator: Any, most_rows: int) -> None:
        self.estimator, self.most_rows = estimator, most_rows

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        is_trial, rate = len(X) < REBOOST_BELOW, self.estimator.learning_rate
        # A trial on classes takes longer steps, and so fewer, and can spare more rows to judge them.
        is_hasty = is_trial and sample_weight is None
        haste = float(np.clip(HASTIEST_RATE / rate, 1, HASTE)) if is_hasty else 1
        cut = _cut(len(X), self.most_rows, HELD_OUT * (1 + is_hasty))
        stopped, rounds = self._stopped(X, y, sample_weight, cut, haste), FEW_ROUNDS
        if stopped is not None:
            if sample_weight is None:
                self.unseen_ = stopped.predict_proba(X[cut:])
            # All the rows bear more boosting than most of them did, and so do shorter steps.
            rounds = max(1, round((1.15 + 0.2 * (haste - 1)) * haste * np.argmax(stopped.validation_score_)))
        self.estimator_: Any = stopped
        if is_trial or stopped is None:
            self.estimator_ = clone(self.estimator).set_params(max_iter=rounds, early_stopping=False)
            self.estimator_.fit(X, y, sample_weight=_if_uneven(sample_weight))
        self.classes_ = getattr(self.estimator_, "classes_", None)
        return self

    def _stopped(
        self, X: np.ndarray, y: np.ndarray, weight: np.ndarray | None, cut: int, haste: float
    ) -> Any:
        """Fitted on the rows before `cut`. None if those after it cannot judge it."""
        check, own = np.arange(cut, len(X)), np.arange(cut)
        check = check[np.isin(y[cut:], y[:cut])] if weight is None else check
        if not y[check].any():
            return None
        model = clone(self.estimator)
        model.set_params(
            early_stopping=True,
            learning_rate=model.learning_rate * haste,
            max_iter=round(model.max_iter / haste),
            n_iter_no_change=max(min(4, model.n_iter_no_change), round(model.n_iter_no_change / haste)),
        )
        own_weight = _if_uneven(weight)
        if cut > LONG and weight is not None and np.count_nonzero(y) < len(y) / 20:
            own, own_weight = _thinned(y[:cut] == 0, NIL_STEP), weight * np.where(y == 0, NIL_STEP, 1)
            model.set_params(min_samples_leaf=1 + model.min_samples_leaf // NIL_STEP)
        weights = {}
        if weight is not None and own_weight is not None:
            weights = {"sample_weight": own_weight[own], "sample_weight_val": weight[check]}
        seen = X[:cut] if len(own) == cut else X[own]
        # scikit-learn would copy a long column-major matrix twice over, to convert it and to sample it.
        seen = np.ascontiguousarray(seen, float) if cut > LONG else seen
        return model.fit(seen, y[own], X_val=X[check], y_val=y[check], **weights)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.estimator_.predict(X)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.estimator_.predict_proba(X)


class Logistic(LogisticRegression):
    """On a long file it starts from a fit to an eighth of the rows, and then needs half the steps."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        some = len(X) // 8
        if some > REFIT_BELOW and np.array_equal(np.unique(y[:some]), np.unique(y)):
            self.set_params(warm_start=True, tol=1.5 * self.tol)
            super().fit(X[:some], y[:some])
        return super().fit(X, y)


class TwoStages(BaseEstimator):
    """The chance of a claim, per unit of exposure, times its size. `build(rows, power, noise)` gives each."""

    def __init__(self, build: Callable[[int, float, float], Any]) -> None:
        self.build = build

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        claimed = y > 0
        rate, amounts = claimed / sample_weight, (y * sample_weight)[claimed]
        self.scale_ = claimed.mean() * amounts.mean()
        self.chance_ = self._stage(X, rate / claimed.mean(), sample_weight, 1.0)
        self.size_ = self._stage(X[claimed], amounts / amounts.mean(), np.ones(len(amounts)), 2.0)
        return self

    def _stage(self, X: np.ndarray, y: np.ndarray, weight: np.ndarray, power: float) -> Any:
        noise = max(1.0, float(np.average((y - 1) ** 2, weights=weight)))
        return self.build(len(X), power, noise).fit(X, y, sample_weight=weight)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.scale_ * self.chance_.predict(X) * self.size_.predict(X)


class Neighbours(BaseEstimator):
    """The classes of the nearest rows, or their total amount over their total exposure.

    A float32 matrix product takes half the time of scikit-learn's search. On a long file the radius is
    found among small groups of rows, and so takes in about one neighbour in fifty more than was asked for.
    """

    def __init__(self, count: int) -> None:
        self.count = count

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        spreads, directions = np.linalg.eigh(np.atleast_2d(np.cov(X[:5_000].T, bias=True)))
        self.directions_ = directions[:, spreads.cumsum() >= SLIGHT * spreads.sum()].astype(np.float32)
        X = X @ self.directions_
        self.rows_ = np.vstack([-2 * X.T, np.einsum("ij,ij->i", X, X)])
        if sample_weight is None:
            self.classes_, codes = np.unique(y, return_inverse=True)
            self.votes_ = np.eye(len(self.classes_))[codes]
        else:
            self.votes_ = np.column_stack([y * sample_weight, sample_weight])
        return self

    def _sums(self, X: np.ndarray) -> np.ndarray:
        known = len(self.votes_)
        count = min(self.count, known)
        size, parts = max(1, known // (30 * count)), []
        for batch in np.array_split(X @ self.directions_, min(len(X), 1 + len(X) * known // NEAR_CELLS)):
            distances = np.column_stack([batch, np.ones(len(batch), np.float32)]) @ self.rows_
            nearest = distances[:, : known - known % size].reshape(len(batch), size, -1).min(axis=1)
            radius = np.partition(nearest, count - 1, axis=1)[:, [count - 1]]
            rows, near = np.divmod(np.flatnonzero(distances <= radius), known)
            parts.append(sparse.coo_array((np.ones(len(rows)), (rows, near)), distances.shape) @ self.votes_)
        return np.vstack(parts)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        votes = self._sums(X)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: np.ndarray) -> np.ndarray:
        amounts, exposures = self._sums(X).T
        return amounts / exposures
