"""Scores from arrays. The tests hold each to scikit-learn's; these are quick enough to redraw a page with."""

import numpy as np
from scipy.special import xlogy


def confusion(actual: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Actual classes in rows."""
    cells = actual.astype(np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def per_class(matrix: np.ndarray) -> dict[str, np.ndarray]:
    """Each class against the rest. A share of nothing is 0."""
    tp = np.diag(matrix)
    fp, fn = matrix.sum(axis=0) - tp, matrix.sum(axis=1) - tp
    tn = matrix.sum() - tp - fp - fn
    return {
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "accuracy": (tp + tn) / max(matrix.sum(), 1),
        "precision": tp / np.maximum(tp + fp, 1),
        "recall": tp / np.maximum(tp + fn, 1),
        "f1": 2 * tp / np.maximum(2 * tp + fp + fn, 1),
    }


def matrix_scores(matrix: np.ndarray) -> dict[str, float]:
    """Averages are over the classes that occur or are predicted, as in scikit-learn."""
    each = per_class(matrix)
    occurs = matrix.sum(axis=1) > 0
    seen = occurs | (matrix.sum(axis=0) > 0)
    return {
        "accuracy": float(np.trace(matrix) / matrix.sum()),
        "precision_macro": float(each["precision"][seen].mean()),
        "recall_macro": float(each["recall"][seen].mean()),
        "f1_macro": float(each["f1"][seen].mean()),
        "class_accuracy_macro": float(each["accuracy"][seen].mean()),
        "balanced_accuracy": float(each["recall"][occurs].mean()),
        "g_mean": float(np.prod(each["recall"][occurs] ** (1 / occurs.sum()))),
    }


def outranked(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each score, the share of `others` below it, counting ties as half."""
    ordered = np.sort(others)
    return (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / (2 * len(others))


def testable(actual: np.ndarray, classes: np.ndarray) -> list[int]:
    """The classes that these rows can give an AUC for."""
    counts = np.bincount(actual, minlength=classes.max(initial=0) + 1)
    return [int(each) for each in classes if 0 < counts[each] < len(actual)]


def auc(actual: np.ndarray, probabilities: np.ndarray, classes: np.ndarray) -> float:
    """The mean AUC of these classes, each against the rest."""
    areas = [
        outranked(np.sort(probabilities[actual == each, each]), probabilities[actual != each, each]).mean()
        for each in testable(actual, classes)
    ]
    return float(np.mean(areas)) if areas else np.nan


def log_losses(actual: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(probabilities[np.arange(len(actual)), actual], 1e-9))


def deviances(actual: np.ndarray, predicted: np.ndarray, power: float) -> np.ndarray:
    """Each row's Tweedie deviance: power 0 is squared error, 1 Poisson and 2 gamma."""
    if power == 0:
        return (actual - predicted) ** 2
    if power == 1:
        return 2 * (xlogy(actual, actual / predicted) - actual + predicted)
    if power == 2:
        return 2 * (np.log(predicted / actual) + actual / predicted - 1)
    one, two = 1 - power, 2 - power
    return 2 * (actual**two / (one * two) - actual * predicted**one / one + predicted**two / two)


def gini(actual: np.ndarray, predicted: np.ndarray, weight: np.ndarray | None = None) -> float:
    """Normalised Gini against cumulative weight. Ties are averaged, so a constant scores 0."""
    weight = np.ones(len(actual)) if weight is None else weight
    loss = actual * weight

    def lift(ranking: np.ndarray) -> float:
        tie = np.unique(ranking, return_inverse=True)[1]
        sizes = np.bincount(tie, weight)
        middles = (sizes.cumsum() - sizes / 2) / sizes.sum() - 0.5
        return float(np.bincount(tie, loss) @ middles)

    perfect = lift(actual)
    return lift(predicted) / perfect if perfect else np.nan


def amount_errors(
    actual: np.ndarray, predicted: np.ndarray, weight: np.ndarray, power: float
) -> dict[str, float]:
    """Amounts are per unit of exposure, and `weight` is the exposure."""
    total = float(actual @ weight)
    return {
        "deviance": float(np.average(deviances(actual, predicted, power), weights=weight)),
        "mae": float(np.average(np.abs(actual - predicted), weights=weight)),
        "rmse": float(np.sqrt(np.average((actual - predicted) ** 2, weights=weight))),
        "total_ratio": float(predicted @ weight) / total if total else np.nan,
    }
