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
        | {name.capitalize(): each[name] for name in ("accuracy", "precision", "recall")}
        | {"F score": each["f1"]}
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
        x, y, _ = roc_curve(inside, chance)
        area = np.trapezoid(y, x)
    else:
        precision, recall, _ = precision_recall_curve(inside, chance)
        x, y, area = recall[-2::-1], precision[-2::-1], average_precision_score(inside, chance)
    travelled = x + y if kind == "roc" else x
    kept = np.unique(travelled.searchsorted(np.linspace(0, travelled[-1], CURVE_POINTS)).clip(max=len(x) - 1))
    return x[kept], y[kept], float(area)


def curve_step(run: Run) -> int:
    """Curves of a long file use every so many rows."""
    return 1 + len(run.rows) // CURVE_ROWS
