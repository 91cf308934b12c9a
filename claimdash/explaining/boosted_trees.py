"""The one place that reads scikit-learn's private parts: the trees inside its gradient boosting.

No public route shares a prediction out in one pass. If a release changes them, reasons
come from sampling, which needs only `predict`.
"""

import copy
from typing import Any

import numpy as np
from scipy import sparse


class Trees:
    """Each split's change of the expected value goes to the factor that it asks about (Saabas's method)."""

    def __init__(self, booster: Any, owners: np.ndarray, count: int) -> None:
        self.categories = booster._bin_mapper.make_known_categories_bitsets()
        self.constant = booster._baseline_prediction.ravel().copy()
        self.trees, self.tables = [], []
        for output in range(len(self.constant)):
            trees = [copy.copy(each[output]) for each in booster._predictors]
            paths = [_paths(tree.nodes, owners, count) for tree in trees]
            self.constant[output] += sum(root for root, _ in paths)
            first = 0
            # With each node's number as its value, a tree predicts the leaf that is reached.
            for tree in trees:
                tree.nodes = tree.nodes.copy()
                tree.nodes["value"] = first + np.arange(len(tree.nodes))
                first += len(tree.nodes)
            self.trees.append(trees)
            self.tables.append(np.vstack([table for _, table in paths]))

    def of(self, X: np.ndarray) -> np.ndarray:
        """Rows by factors by sums."""
        terms = []
        for trees, table in zip(self.trees, self.tables, strict=True):
            leaves = np.array(
                [tree.predict(X, *self.categories, 1) for tree in trees], dtype=np.int32
            ).T.ravel()
            starts = np.arange(len(X) + 1) * len(trees)
            terms.append(
                sparse.csr_array((np.ones(len(leaves)), leaves, starts), (len(X), len(table))) @ table
            )
        return np.stack(terms, axis=2)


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
