"""Scores for each model and fold, and the leaderboard."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.comparing import confusion
from claimdash.modelling import metrics
from claimdash.modelling.run import Run, ranking, signed_score, signed_scores
from claimdash.table import cached


@dataclass(frozen=True)
class Score:
    name: str
    format: Literal["share", "score", "number"]
    meaning: str
    more_is_better: bool = True

    def show(self, value: float) -> str:
        if self.format == "number" and abs(value) < 1_000:
            return wording.figures(value, 4)
        return wording.number(value, self.format)


SCORES = {
    "accuracy": Score("Accuracy", "share", "The share of claims put in the right class."),
    "accuracy_scored": Score(
        "Accuracy without the small classes", "share", "Among classes that can be tested."
    ),
    "roc_auc": Score("AUC", "score", "How well claims are ranked: 0.5 is a coin toss and 1 is perfect."),
    "precision_macro": Score("Precision", "share", "Of claims put in a class, the share that belong there."),
    "recall_macro": Score("Recall", "share", "Of the claims in a class, the share that are found."),
    "f1_macro": Score("F score", "share", "Precision and recall in one number."),
    "balanced_accuracy": Score("Balanced accuracy", "share", "Accuracy if all classes were the same size."),
    "g_mean": Score("G-mean", "share", "Like balanced accuracy, but 0 if any class is never found."),
    "class_accuracy_macro": Score(
        "One-against-the-rest accuracy",
        "share",
        "Each class against all others. With many classes it flatters.",
    ),
    "deviance": Score(
        "Deviance", "number", "The error that suits this kind of amount. Lower is better.", False
    ),
    "gini": Score("Gini", "score", "How well claims are ranked by cost: 0 is chance and 1 is perfect."),
    "mae": Score("MAE", "number", "The average miss. Lower is better.", False),
    "rmse": Score("RMSE", "number", "The average miss, with large misses counting more.", False),
    "total_ratio": Score("Predicted over actual", "share", "The predicted total as a share of the true one."),
}
# Means over the folds, since one fold's predictions need not rank against another's.
RANKINGS = ("roc_auc", "gini")


@cached
def fold_scores(run: Run, model: str) -> pd.DataFrame:
    """A row a fold, and a column for each key of SCORES that suits the run."""
    scores = pd.DataFrame(
        [scores_on(run, model, rows) for rows in run.fold_rows()], index=list(run.fold_names)
    )
    if run.target.deciding == "accuracy_scored" or run.study.is_forecast:
        scores[run.target.deciding] = np.abs(signed_scores(run, model))
    return scores[[key for key in SCORES if key in scores]]


def scores_on(run: Run, model: str, rows: np.ndarray) -> dict[str, float]:
    """The scores on some of the run's rows."""
    target, (actual, output, weight) = run.target, (each[rows] for each in run.compared(model))
    if not target.classes:
        errors = metrics.amount_errors(actual, output, weight, target.power)
        return errors | {"gini": metrics.gini(actual, output, weight)}
    matrix = metrics.confusion(actual, run.predicted(model)[rows], len(target.classes))
    return metrics.matrix_scores(matrix) | {"roc_auc": metrics.auc(actual, output, target.scored)}


@cached
def all_scores(run: Run, model: str) -> dict[str, float]:
    """A model's one value of each score: from all folds together, as the confusion matrix is."""
    folds, target = fold_scores(run, model), run.target
    if target.classes:
        pooled = metrics.matrix_scores(confusion.matrix(run, model))
    else:
        pooled = metrics.amount_errors(*run.compared(model), target.power)
    pooled[target.deciding] = abs(signed_score(run, model))
    return {key: float(folds[key].mean() if key in RANKINGS else pooled[key]) for key in folds}


def score_of(run: Run, model: str, key: str | None = None) -> float:
    """By default the deciding one."""
    return all_scores(run, model)[key or run.target.deciding]


def score_words(run: Run) -> str:
    """The deciding score's name, for the middle of a sentence."""
    name = SCORES[run.target.deciding].name
    return name if name.isupper() else name.lower()


def score_keys(run: Run) -> list[str]:
    """The deciding score first."""
    keys = fold_scores(run, run.models[0]).columns if run.models else []
    return [run.target.deciding, *(key for key in keys if key != run.target.deciding)]


@cached
def leaderboard(run: Run) -> pd.DataFrame:
    """A row a model, by id and best first: its scores, the deciding one's spread, seconds and any note."""
    rows = {}
    for model in dict.fromkeys([*ranking(run), *run.results]):
        result = run.results[model]
        row = {"name": run.name(model), "seconds": result.seconds, "note": result.error or result.caveat}
        if result.output is not None:
            row |= all_scores(run, model) | {"spread": fold_scores(run, model)[run.target.deciding].std()}
        rows[model] = row
    keys = score_keys(run)
    columns = ["name", keys[0], "spread", *keys[1:], "seconds", "note"]
    return pd.DataFrame.from_dict(rows, orient="index").reindex(columns=columns)


def predictions(run: Run) -> pd.DataFrame:
    """A line for each held-out row, with each model's class or amount."""
    origin = run.table.origin.iloc[run.rows].reset_index(drop=True)
    labels = np.array(run.target.classes, object)
    truth = labels[run.actual] if len(labels) else run.table.frame[run.plan.target].to_numpy()[run.rows]
    frame = origin[["row"]].assign(fold=np.array(run.fold_names)[run.fold], actual=truth)
    for model in run.models:
        frame[model] = labels[run.predicted(model)] if len(labels) else run.predicted(model)
    return frame.assign(source=origin["source"]) if origin["source"].nunique() > 1 else frame
