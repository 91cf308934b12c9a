"""Which columns a model leans on: how much worse it does on held-out claims when each is shuffled."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from claimdash.explaining.factors import factors, mixed, values_at
from claimdash.exploring.association import association
from claimdash.exploring.patterns import columns
from claimdash.modelling.run import Run
from claimdash.modelling.running.fitting import KEPT_FOLDS
from claimdash.modelling.running.predictor import Predictor, fold_model
from claimdash.table import cached
from claimdash.wording import listing

PREDICTIONS = 90_000
BATCH_CELLS = 3_000_000
MOVE_TOGETHER = 0.8


@cached
def families(run: Run) -> list[tuple[str, ...]]:
    """Columns that move together are shuffled together, or the model would read one from the other."""
    names = [name for name in factors(run) if run.table.kinds.get(name) in ("number", "date", "category")]
    names = names[: columns.MOST_COLUMNS]
    family = {name: -place for place, name in enumerate(factors(run))}
    if len(names) > 1:
        links = association(run.table, tuple(names))
        alike = np.maximum(links.shared, links.rank_strength).to_numpy()
        distances = squareform((1 - alike).clip(0), checks=False)
        family |= dict(
            zip(names, fcluster(linkage(distances, "average"), 1 - MOVE_TOGETHER, "distance"), strict=True)
        )
    return [tuple(name for name in family if family[name] == each) for each in dict.fromkeys(family.values())]


@cached
def importance(run: Run, model: str) -> pd.DataFrame:
    """A row a family of columns, the most important first: the mean loss of score, and its range over folds.

    For classes that is the fall in the deciding score. For amounts it is the rise in deviance, as a share.
    """
    folds = range(min(KEPT_FOLDS, len(run.fold_names)))
    rows = int(np.clip(PREDICTIONS / len(folds) / (len(families(run)) + 1), 200, 4_000))
    # A thread a fold stays quick on a busy machine, where a model's own threads wait for each other.
    each_fold = Parallel(-1, prefer="threads")(
        delayed(_losses)(run, fold_model(run, model, fold), fold, rows) for fold in folds
    )
    losses = pd.DataFrame(each_fold).dropna()
    table = pd.DataFrame({"Loss": losses.mean(), "Lowest": losses.min(), "Highest": losses.max()}).fillna(0)
    table = table.assign(columns=families(run), Columns=[listing(each, 4) for each in families(run)])
    return table.sort_values("Loss", ascending=False, kind="stable", ignore_index=True)


def clear_ones(run: Run, model: str) -> pd.DataFrame:
    """The rows of `importance` that matter in every fold, and by more than a trace."""
    found = importance(run, model)
    return found[(found["Lowest"] > 0) & (found["Loss"] > 0.02 * found["Loss"].max())]


def ranked_factors(run: Run, model: str) -> list[str]:
    return [name for family in importance(run, model)["columns"] for name in family]


def _telling_rows(run: Run, fold: int, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A sample of the fold that keeps its rare outcomes, and weights that undo that."""
    rows = rng.permutation(run.fold_rows()[fold])
    rare = run.actual[rows] == run.target.rare if run.target.classes else run.actual[rows] != 0
    if rare.mean() > 0.25:
        rare[:] = False
    chosen = [rows[rare][: count // 2], rows[~rare][: count - min(rare.sum(), count // 2)]]
    scale = [part.sum() / max(len(own), 1) for part, own in zip((rare, ~rare), chosen, strict=True)]
    rows = np.concatenate(chosen)
    return rows, run.weight[rows] * np.repeat(scale, [len(own) for own in chosen])


def _losses(run: Run, predictor: Predictor, fold: int, count: int) -> np.ndarray:
    rng = np.random.default_rng(fold)
    rows, weight = _telling_rows(run, fold, count, rng)
    repeats = min(count // len(rows), 10)  # A small fold is shuffled several times over.
    rows, weight = np.tile(rows, repeats), np.tile(weight, repeats)
    donors = rng.choice(run.fold_rows()[fold], len(rows))
    # A column that the model has not kept costs nothing to shuffle.
    kept = {each.name for fit in predictor.fits.values() if fit.encoder for each in fit.encoder.inputs}
    among = [
        each for each in factors(run).values() if not kept or any(own.name in kept for own in each.inputs)
    ]
    tried = np.flatnonzero([any(each.name in family for each in among) for family in families(run)])
    values = values_at(run, run.rows[np.append(rows, donors)])
    shuffled = np.array([[False, *(each.name in families(run)[at] for at in tried)] for each in among])
    signed_scores = []
    for batch in np.array_split(
        shuffled, min(shuffled.shape[1], 1 + shuffled.size * len(rows) // BATCH_CELLS), axis=1
    ):
        sources = (batch[:, :, None] * len(rows) + np.arange(len(rows))).reshape(len(among), -1)
        outputs = np.split(predictor.output(mixed(values, among, sources)), batch.shape[1])
        signed_scores += [run.target.signed_score(run.actual[rows], output, weight) for output in outputs]
    losses = np.zeros(len(families(run)))
    losses[tried] = (signed_scores[0] - np.array(signed_scores[1:])) / (
        1 if run.target.classes else -signed_scores[0] or 1
    )
    return losses
