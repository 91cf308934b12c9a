"""Where a model is weak: its held-out score within each level of a column."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from claimdash.book.understanding import book_of
from claimdash.comparing.intervals import Z, wilson
from claimdash.comparing.scores import score_of
from claimdash.explaining.factors import levels
from claimdash.modelling import metrics
from claimdash.modelling.run import Run
from claimdash.table import cached, worded

FEWEST_CLAIMS = 30
FEWEST_OF_A_CLASS = 5
MOST_COLUMNS = 60
MOST_ROWS = 30_000  # Of one level: an AUC is steady long before this.
COLUMNS = ["Level", "Claims", "Score", "Low", "High"]


def measure(run: Run) -> str:
    """A deviance means nothing on its own, so amounts are judged by whether their total is right."""
    if run.target.classes:
        return "AUC" if run.target.deciding == "roc_auc" else "Accuracy"
    return "Actual over predicted" if run.target.power else "Actual less predicted"


def segment_columns(run: Run) -> list[str]:
    """The inputs, and columns that were kept from the model, such as sex: it may still fail them."""
    protected = [name for name in book_of(run.table).having("protected") if name != run.plan.target]
    known = {*run.plan.inputs, *run.study.drop, run.study.time} - set(protected)
    return protected + [name for name in run.table.columns("number", "date", "category") if name in known]


@cached
def overall(run: Run, model: str) -> float:
    if run.target.deciding == "roc_auc":
        return score_of(run, model)
    return _score(run, model, np.arange(len(run.rows)))[0]


@worded
def by_column(run: Run, model: str, name: str) -> pd.DataFrame:
    """Each level's claims, score and 95% interval. The score is blank where the claims can't give one."""
    found = levels(run, name)
    members = [np.flatnonzero(found.codes == code) for code in range(len(found.labels))]
    rows = [
        (text, len(own), *_score(run, model, own)) for text, own in zip(found.labels, members, strict=True)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _par(run: Run, model: str, name: str) -> float:
    """What a level should score. Within one the column can't help to rank, so AUCs run lower."""
    scored = by_column(run, model, name).dropna()
    if run.target.deciding != "roc_auc" or scored.empty:
        return overall(run, model)
    return min(overall(run, model), np.average(scored["Score"], weights=scored["Claims"]))


@worded
def worst_levels(run: Run, model: str, also: str | None = None) -> pd.DataFrame:
    """Each column's worst level, worst first. It is `weak` if chance can't explain it among so many."""
    names = dict.fromkeys(filter(None, [*segment_columns(run)[:MOST_COLUMNS], also]))
    parts = [by_column(run, model, name).assign(Column=name, par=_par(run, model, name)) for name in names]
    if not parts:
        return pd.DataFrame(columns=["Column", *COLUMNS]).assign(weak=False)
    found = pd.concat(parts, ignore_index=True)
    found = found[(found["Claims"] >= FEWEST_CLAIMS) & found["Score"].notna()]
    gap = found["par"] - found["Score"]
    error = np.where(gap > 0, found["High"] - found["Score"], found["Score"] - found["Low"]) / Z
    gap = gap if run.target.classes else gap.abs()
    matters = 0.02 if run.target.classes else 0.1 if run.target.power else 0.1 * run.actual.std()
    weak = (gap > -ndtri(0.025 / max(len(found), 1)) * error) & (gap > matters)
    found = found.assign(weak=weak, sure=gap - Z * error).sort_values(["weak", "sure"], ascending=False)
    return found.drop_duplicates("Column")[["Column", *COLUMNS, "weak"]].reset_index(drop=True)


@worded
def weakest(run: Run, model: str) -> pd.DataFrame:
    """The weak levels, less those that are much the same claims under another column's name."""
    found = worst_levels(run, model)
    kept: dict[int, np.ndarray] = {}
    for place, name, level in found.loc[found["weak"], ["Column", "Level"]].head(16).itertuples():
        rows = levels(run, name).codes == levels(run, name).labels.index(level)
        if not any((rows & other).sum() > 0.8 * (rows | other).sum() for other in kept.values()):
            kept[place] = rows
    return found.loc[list(kept)[:8]].reset_index(drop=True)


def _score(run: Run, model: str, rows: np.ndarray) -> tuple[float, float, float]:
    if not run.target.classes:
        return _balance(run, model, rows)
    if run.target.deciding == "roc_auc":
        return _auc(run, model, rows[:: 1 + len(rows) // MOST_ROWS])
    right = np.count_nonzero(run.predicted(model)[rows] == run.actual[rows])
    low, high = wilson(right, len(rows))
    return right / len(rows), low, high


def _auc(run: Run, model: str, rows: np.ndarray) -> tuple[float, float, float]:
    """The interval is from Hanley and McNeil's standard error, averaged over the classes."""
    actual = run.actual[rows]
    inside = np.bincount(actual, minlength=len(run.target.classes))
    classes = np.array(
        [
            each
            for each in run.target.scored
            if FEWEST_OF_A_CLASS <= inside[each] <= len(rows) - FEWEST_OF_A_CLASS
        ]
    )
    if not len(classes):
        return np.nan, np.nan, np.nan
    classes = classes[[inside[classes].argmin()]] if len(inside) == 2 else classes
    score = metrics.auc(actual, run.output(model)[rows], classes)
    ones, others, area = inside[classes], len(rows) - inside[classes], min(max(score, 0.5), 0.98)
    variance = (
        area * (1 - area)
        + (ones - 1) * (area / (2 - area) - area**2)
        + (others - 1) * (2 * area**2 / (1 + area) - area**2)
    )
    margin = Z * np.sqrt(variance / ones / others).mean()
    return score, max(score - margin, 0), min(score + margin, 1)


@cached
def _variances(run: Run, model: str) -> np.ndarray:
    """How much each claim's amount varies by chance, if the model is right."""
    shape = run.weight * np.abs(run.output(model)) ** run.target.power
    return shape * np.mean((run.actual * run.weight - run.predicted(model)) ** 2 / shape)


def _balance(run: Run, model: str, rows: np.ndarray) -> tuple[float, float, float]:
    predicted = run.predicted(model)[rows]
    misses = run.actual[rows] * run.weight[rows] - predicted
    # A level's own misses understate chance if it happens to lack a large loss, so take the larger estimate.
    margin = Z * np.sqrt(max(misses @ misses, _variances(run, model)[rows].sum()))
    total = misses.sum() + np.array([0, -margin, margin])
    score, low, high = (1 + total / predicted.sum()).clip(0) if run.target.power else total / len(rows)
    return score, low, high
