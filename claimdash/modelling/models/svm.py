"""An RBF support vector machine that takes seconds on a large file.

The kernel is approximated through landmark rows (Nyström), and the squared hinge loss is minimised by
Newton's method. `LinearSVC` on the same features finds the same weights, and is the tests' oracle.
"""

from typing import Self

import numpy as np
from scipy import linalg
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

LANDMARKS = 224
BATCH = 4096
JITTER = 1e-4
MOST_STEPS = 20
SETTLED = 0.02
SHARPNESS = 6.0


class KernelMachine(BaseEstimator):
    """`width` multiplies scikit-learn's gamma="scale"."""

    def __init__(self, C: float = 1.0, width: float = 1.0, landmarks: int = LANDMARKS) -> None:
        self.C, self.width, self.landmarks = C, width, landmarks

    def _place_landmarks(self, X: np.ndarray) -> None:
        self.gamma_ = np.float32(self.width / (X.shape[1] * float(X[:20_000].var()) or 1.0))
        self.centres_ = X[: self.landmarks].copy()
        among = self._kernel(self.centres_).astype(float) + JITTER * np.eye(len(self.centres_))
        root = np.linalg.cholesky(among)
        self.whitener_ = linalg.solve_triangular(root, np.eye(len(self.centres_)), lower=True).T.astype(
            np.float32
        )

    def _kernel(self, X: np.ndarray) -> np.ndarray:
        exponent = X @ (2 * self.gamma_ * self.centres_.T)
        exponent -= self.gamma_ * np.einsum("ij,ij->i", X, X)[:, None]
        exponent -= self.gamma_ * np.einsum("ij,ij->i", self.centres_, self.centres_)
        # The floor keeps later products clear of denormal numbers, which are very slow.
        return np.exp(np.clip(exponent, -30, 0, out=exponent), out=exponent)

    def features(self, X: np.ndarray) -> np.ndarray:
        """Rows whose inner products approximate the kernel, with a last column of ones for the intercept."""
        mapped = np.empty((len(X), len(self.centres_) + 1), np.float32)
        mapped[:, -1] = 1
        for start in range(0, len(X), BATCH):
            rows = slice(start, start + BATCH)
            np.matmul(self._kernel(X[rows]), self.whitener_, out=mapped[rows, :-1])
        return mapped

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        through = self.whitener_.astype(float) @ self.coef_[:-1]
        batches = [self._kernel(X[start : start + BATCH]) @ through for start in range(0, len(X), BATCH)]
        return np.concatenate(batches) + self.coef_[-1]


class KernelClassifier(KernelMachine):
    """One class against the rest. Its probabilities are rough, and meant to be calibrated."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self._place_landmarks(X)
        mapped = self.features(X)
        sides = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        signs = np.where(y[:, None] == sides, np.float32(1), np.float32(-1))
        self.coef_ = squared_hinge(mapped, signs, self.C)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        margins = self.decision_function(X)
        if len(self.classes_) == 2:
            margins = np.hstack([-margins, margins])
        # The squared hinge estimates 2p - 1. A soft floor in place of a clip keeps the order of rows.
        shares = np.logaddexp(0, SHARPNESS * (margins + 1)) + 1e-300
        return shares / shares.sum(axis=1, keepdims=True)


class ExactClassifier(BaseEstimator):
    """scikit-learn's SVC for each class against the rest, as the status study has it."""

    def __init__(self, C: float = 1.0, width: float = 1.0) -> None:
        self.C, self.width = C, width

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        gamma = self.width / (X.shape[1] * float(X.var()) or 1.0)
        self.machines_ = OneVsRestClassifier(SVC(C=self.C, gamma=gamma)).fit(X, y)
        self.classes_ = self.machines_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        margins = self.machines_.decision_function(X)
        return softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, axis=1)


class KernelRegressor(KernelMachine):
    """A least-squares SVM."""

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        self._place_landmarks(X)
        root, self.mean_ = np.sqrt(sample_weight, dtype=np.float32), np.average(y, weights=sample_weight)
        mapped = self.features(X)
        mapped *= root[:, None]
        self.coef_ = _ridge(mapped.T @ mapped, ((y - self.mean_) * root).astype(np.float32) @ mapped, self.C)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.decision_function(X) + self.mean_


def squared_hinge(features: np.ndarray, signs: np.ndarray, C: float) -> np.ndarray:
    """For each column of signs, the w that minimises |w|²/2 + C Σ max(0, 1 - sign · features · w)²."""
    rows, sides = signs.shape
    weights = np.zeros((features.shape[1], sides), np.float32)
    if rows > 4 * BATCH:
        # A start from an eighth of the rows already puts most rows outside the margin.
        weights = squared_hinge(features[: rows // 8], signs[: rows // 8], C * 2).astype(np.float32)
    slack = (1 - signs * (features @ weights)).T.copy()
    # Rows that are inside most sides' margins are added up once, for all sides.
    shared = (slack > 0).mean(axis=0) > 0.5
    inside, grams = np.tile(shared, (sides, 1)), np.zeros((sides, len(weights), len(weights)))
    sums = ((signs * shared[:, None]).T @ features).astype(float)
    for batch in np.array_split(np.flatnonzero(shared), 1 + shared.sum() // BATCH):
        block = features[batch]
        grams += block.T @ block
    for turn in range(MOST_STEPS):
        steps = np.zeros_like(weights)
        for side in range(sides):
            now = slack[side] > 0
            changed = now != inside[side]
            if turn and changed.sum() <= SETTLED * now.sum():
                continue
            # Only rows that enter or leave the margin alter the Gram matrix.
            for direction, moved in ((1, changed & now), (-1, changed & ~now)):
                for batch in np.array_split(np.flatnonzero(moved), 1 + moved.sum() // BATCH):
                    block = features[batch]
                    grams[side] += direction * (block.T @ block)
                    sums[side] += direction * (signs[batch, side] @ block)
            inside[side] = now
            steps[:, side] = _ridge(grams[side], sums[side], C) - weights[:, side]
        if not steps.any():
            break
        falls = (signs * (features @ steps)).T.copy()
        for side in np.flatnonzero(steps.any(axis=0)).tolist():
            length = _step_length(weights[:, side], steps[:, side], slack[side], falls[side], C)
            weights[:, side] += length * steps[:, side]
            slack[side] -= length * falls[side]
    return weights.astype(float)


def _step_length(
    weights: np.ndarray, step: np.ndarray, slack: np.ndarray, fall: np.ndarray, C: float
) -> float:
    """Newton's method on the loss along the step."""
    length = 1.0
    for _ in range(4):
        left = np.maximum(slack - np.float32(length) * fall, 0)
        slope = float((weights + length * step) @ step - 2 * C * (left @ fall))
        length -= slope / float(step @ step + 2 * C * ((fall * (left > 0)) @ fall))
    return length


def _ridge(gram: np.ndarray, sums: np.ndarray, C: float) -> np.ndarray:
    return np.linalg.solve(gram + np.eye(len(gram)) / (2 * C), sums)
