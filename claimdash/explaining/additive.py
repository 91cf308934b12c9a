"""Boosting and linear models are sums before their last step, so one pass can share a prediction out."""

import numpy as np
from scipy import sparse
from scipy.special import softmax

from claimdash.explaining.boosted_trees import Trees
from claimdash.modelling.models.estimators import Stopped, TwoStages
from claimdash.modelling.running.fitting import Fit

STEPS = 8
CHECKED_ROWS = 50


def terms_of(fit: Fit, owners: np.ndarray, count: int, usual: np.ndarray) -> "Terms | None":
    """None if the model is no sum, or if its terms do not add up to what it predicts."""
    if not (isinstance(fit.estimator, Stopped | TwoStages) or hasattr(fit.estimator, "coef_")):
        return None
    try:
        terms, some = Terms(fit, owners, count, usual), usual[:CHECKED_ROWS]
        rebuilt = terms.output(terms.constant + terms.of(some).sum(axis=1))
    except (AttributeError, LookupError, TypeError, ValueError):  # Another scikit-learn has other insides.
        return None
    predicted = fit.of_matrix(some).reshape(rebuilt.shape)
    return terms if np.allclose(rebuilt, predicted, 1e-3, 2e-3 * np.abs(predicted).mean()) else None


class Terms:
    """A model's sum as a constant plus a term for each factor. `owners` gives each matrix column's factor.

    A linear term is measured from the mean of the `usual` rows.
    """

    def __init__(self, fit: Fit, owners: np.ndarray, count: int, usual: np.ndarray) -> None:
        self.fit, model = fit, fit.estimator
        self.trees = Trees(model.estimator_, owners, count) if isinstance(model, Stopped) else None
        if self.trees:
            self.constant = self.trees.constant
            return
        # Two stages multiply, so on the log scale they add.
        stages = [model.chance_, model.size_] if isinstance(model, TwoStages) else [model]
        slopes = np.atleast_2d(sum(stage.coef_ for stage in stages)).astype(float)
        intercept = sum(stage.intercept_ for stage in stages) + np.log(getattr(model, "scale_", 1.0))
        self.centre = usual.mean(axis=0, dtype=float)
        self.constant = slopes @ self.centre + intercept
        places = (np.arange(len(owners)), owners)
        self.slopes = [sparse.csr_array((each, places), (len(owners), count)) for each in slopes]

    def of(self, X: np.ndarray) -> np.ndarray:
        """Rows by factors by sums."""
        X = np.ascontiguousarray(X, dtype=float)
        if self.trees:
            return self.trees.of(X)
        return np.stack([(X - self.centre) @ slopes for slopes in self.slopes], axis=2)

    def output(self, sums: np.ndarray) -> np.ndarray:
        """The last step: a column for each class, or one for the amount."""
        fit = self.fit
        if not fit.target.classes:
            return (np.exp(sums) if fit.target.power else sums) * fit.scale + fit.shift
        full = np.zeros((len(sums), len(fit.target.classes)))
        sums = np.column_stack([np.zeros(len(sums)), sums]) if sums.shape[1] == 1 else sums
        full[:, fit.estimator.classes_] = softmax(sums, axis=1)
        return full

    def effects(self, X: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The start and each factor's effect: its terms times the mean slope of the last step."""
        terms, rows = self.of(X), np.arange(len(X))
        moved, slope = terms.sum(axis=1), np.zeros((len(X), len(self.constant)))
        for step in (np.arange(STEPS) + 0.5) / STEPS:
            output = self.output(self.constant + step * moved)
            if self.fit.target.classes:
                gradient = -output * output[rows, labels, None]
                gradient[rows, labels] += output[rows, labels]
                slope += gradient[:, self.fit.estimator.classes_[-len(self.constant) :]]
            else:
                slope += output if self.fit.target.power else self.fit.scale
        return self.output(self.constant[None])[0, labels], np.einsum("rfs,rs->rf", terms, slope / STEPS)
