"""Boosting and linear models are sums before their last step, so one pass can share a prediction out."""

import copy
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from claimdash.modelling.models.estimators import Stopped, TwoStages
from claimdash.modelling.running.fitting import Fit

STEPS = 8


def is_additive(fit: Fit) -> bool:
    return isinstance(fit.estimator, Stopped | TwoStages) or hasattr(fit.estimator, "coef_")


class Terms:
    """A model's sum as a constant plus a term for each factor. `owners` gives each matrix column's factor.

    A linear term is measured from the mean of the `usual` rows. In a tree, each split's change of the
    expected value goes to the factor that it asks about (Saabas's method).
    """

    def __init__(self, fit: Fit, owners: np.ndarray, count: int, usual: np.ndarray) -> None:
        self.fit, model = fit, fit.estimator
        self.booster = model.estimator_ if isinstance(model, Stopped) else None
        if self.booster is None:
            # Two stages multiply, so on the log scale they add.
            stages = [model.chance_, model.size_] if isinstance(model, TwoStages) else [model]
            slopes = np.atleast_2d(sum(stage.coef_ for stage in stages)).astype(float)
            intercept = sum(stage.intercept_ for stage in stages) + np.log(getattr(model, "scale_", 1.0))
            self.centre = usual.mean(axis=0, dtype=float)
            self.constant = slopes @ self.centre + intercept
            places = (np.arange(len(owners)), owners)
            self.slopes = [sparse.csr_array((each, places), (len(owners), count)) for each in slopes]
            return
        self.constant = self.booster._baseline_prediction.ravel().copy()
        self.trees, self.tables = [], []
        for output in range(len(self.constant)):
            trees = [copy.copy(each[output]) for each in self.booster._predictors]
            paths = [_paths(tree.nodes, owners, count) for tree in trees]
            self.constant[output] += sum(root for root, _ in paths)
            first = 0
            for (
                tree
            ) in trees:  # With each node's number as its value, a tree predicts the leaf that is reached.
                tree.nodes = tree.nodes.copy()
                tree.nodes["value"] = first + np.arange(len(tree.nodes))
                first += len(tree.nodes)
            self.trees.append(trees)
            self.tables.append(np.vstack([table for _, table in paths]))

    def of(self, X: np.ndarray) -> np.ndarray:
        """Rows by factors by sums."""
        X = np.ascontiguousarray(X, dtype=float)
        if self.booster is None:
            return np.stack([(X - self.centre) @ slopes for slopes in self.slopes], axis=2)
        categories = self.booster._bin_mapper.make_known_categories_bitsets()
        terms = []
        for trees, table in zip(self.trees, self.tables, strict=True):
            leaves = np.array([tree.predict(X, *categories, 1) for tree in trees], dtype=np.int32).T.ravel()
            starts = np.arange(len(X) + 1) * len(trees)
            terms.append(
                sparse.csr_array((np.ones(len(leaves)), leaves, starts), (len(X), len(table))) @ table
            )
        return np.stack(terms, axis=2)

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


def _paths(nodes: Any, owners: np.ndarray, count: int) -> tuple[float, np.ndarray]:
    """A tree's mean value and, for each node, how much each factor has moved it on the way there."""
    sizes, lefts, rights, features = (
        nodes[field].tolist() for field in ("count", "left", "right", "feature_idx")
    )
    means, splits = nodes["value"].tolist(), np.flatnonzero(nodes["is_leaf"] == 0).tolist()
    for node in reversed(splits):  # Children come after their parent.
        left, right = lefts[node], rights[node]
        means[node] = (means[left] * sizes[left] + means[right] * sizes[right]) / sizes[node]
    table = np.zeros((len(nodes), count))
    for node in splits:
        for child in (lefts[node], rights[node]):
            table[child] = table[node]
            table[child, owners[features[node]]] += means[child] - means[node]
    return means[0], table
