"""Where a model of classes is right and wrong, from its pooled held-out predictions."""

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_curve

from claimdash.modelling import metrics
from claimdash.modelling.run import Run
from claimdash.table import cached

CURVE_POINTS = 150
CURVE_ROWS = 100_000


def matrix(run: Run, model: str, fold: int | None = None) -> np.ndarray:
    rows = slice(None) if fold is None else run.fold_rows()[fold]
    return metrics.confusion(run.actual[rows], run.predicted(model)[rows], len(run.target.classes))


def cells(run: Run, model: str, fold: int | None = None) -> pd.DataFrame:
    """The matrix with a line a cell. Shares are of the actual class."""
    counts, classes = matrix(run, model, fold), run.target.classes
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    frame = pd.MultiIndex.from_product([classes, classes], names=["Actual", "Predicted"]).to_frame(
        index=False
    )
    return frame.assign(Claims=counts.ravel(), Share=shares.ravel())


def claims_in(run: Run, model: str, actual: str, predicted: str, fold: int | None = None) -> np.ndarray:
    """The positions in the table of one cell's claims."""
    code = run.target.classes.index
    inside = (run.actual == code(actual)) & (run.predicted(model) == code(predicted))
    return run.rows[inside if fold is None else inside & (run.fold == fold)]


def per_class(run: Run, model: str) -> pd.DataFrame:
    each = metrics.per_class(matrix(run, model))
    return pd.DataFrame(
        {"Class": run.target.classes, "Claims": each["tp"] + each["fn"]}
        | {name.upper(): each[name] for name in ("tp", "fp", "fn", "tn")}
        | {name.capitalize(): each[name] for name in ("precision", "recall")}
        | {"F score": each["f1"], "Accuracy against the rest": each["accuracy"]}
    )


def class_of_interest(run: Run) -> int:
    """The rarer of two classes, or else the commonest."""
    counts = np.bincount(run.actual, minlength=len(run.target.classes))
    return int(counts.argmin() if len(counts) == 2 else counts.argmax())


@cached
def curve(run: Run, model: str, chosen: int, kind: str) -> tuple[np.ndarray, np.ndarray, float]:
    """x, y and area of the "roc" or "precision" curve for one class against the rest, thinned for drawing."""
    step = curve_step(run)
    inside, chance = run.actual[::step] == chosen, run.output(model)[::step, chosen]
    if inside.all() or not inside.any():
        return np.zeros(0), np.zeros(0), np.nan
    if kind == "roc":
        return _mean_roc(run, model, chosen)
    precision, recall, _ = precision_recall_curve(inside, chance)
    x, y = recall[-2::-1], precision[-2::-1]
    kept = np.unique(x.searchsorted(np.linspace(0, 1, CURVE_POINTS)).clip(max=len(x) - 1))
    return x[kept], y[kept], float(average_precision_score(inside, chance))


def _mean_roc(run: Run, model: str, chosen: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The folds' curves averaged, so that its area is the leaderboard's AUC."""
    alarms, found, areas = np.linspace(0, 1, CURVE_POINTS) ** 2, [], []
    for rows in run.fold_rows():
        if not np.isnan(area := metrics.auc(run.actual[rows], run.output(model)[rows], np.array([chosen]))):
            areas.append(area)
        inside = run.actual[rows[:: curve_step(run)]] == chosen
        if inside.any() and not inside.all():
            found.append(
                np.interp(alarms, *roc_curve(inside, run.output(model)[rows[:: curve_step(run)], chosen])[:2])
            )
    if not found:
        return np.zeros(0), np.zeros(0), np.nan
    return np.append(0, alarms), np.append(0, np.mean(found, axis=0)), float(np.mean(areas))


def curve_step(run: Run) -> int:
    """Curves of a long file use every so many rows."""
    return 1 + len(run.rows) // CURVE_ROWS
