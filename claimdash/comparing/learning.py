"""Whether a model underfits, overfits, or would gain from more claims."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.run import Run, signed_scores
from claimdash.modelling.running.predictor import refit, training_data
from claimdash.modelling.sample import can_learn
from claimdash.table import cached

SHARES = (1 / 8, 1 / 4, 1 / 2, 1)
FOLDS = 3
MOST_ROWS = 200_000
SCORED_ROWS = 5_000
# Both as shares of the model's lead over the baseline.
STILL_RISING = 0.03
WIDE_GAP = 0.35


@cached
def learning_curve(run: Run, model: str) -> pd.DataFrame:
    """The deciding score on training and held-out rows, by training size, averaged over the last folds."""
    data = training_data(run)
    sample = data.sample

    def point(fold: int, share: float) -> dict[str, float]:
        train, test = sample.folds.split(fold)
        train = train[: max(1, int(share * min(len(train), MODELS[model].most_rows or MOST_ROWS, MOST_ROWS)))]
        fitted = refit(run, model, fold, len(train))
        scores = {"share": share, "rows": len(train)}
        for name, rows in (("training", train[:SCORED_ROWS]), ("held_out", test)):
            output = fitted.predict(data.values, rows)
            scores[name] = abs(run.target.signed_score(sample.actual[rows], output, sample.weight[rows]))
        return scores

    folds = _folds(run)
    points = Parallel(-1, backend="threading")(delayed(point)(f, share) for share in SHARES for f in folds)
    return pd.DataFrame(points).groupby("share").mean().round({"rows": 0}).reset_index(drop=True)


def diagnosis(run: Run, model: str) -> str:
    curve = learning_curve(run, model)
    sign = 1 if run.target.classes else -1
    held_out, training = sign * curve["held_out"].to_numpy(), sign * curve["training"].to_numpy()
    baseline = np.nansum(signed_scores(run, "baseline")[_folds(run)]) / len(_folds(run))
    lead, name = held_out[-1] - baseline, run.name(model)
    sample = training_data(run).sample
    if not can_learn(sample.actual[sample.folds.split(_folds(run)[-1])[0]]):
        return f"{name} could not learn: its training claims are too few, or all have one outcome"
    if not lead > 0:
        return f"{name} finds nothing that holds on unseen claims"
    if min(held_out[-1] - held_out[-2], (held_out[-1] - held_out[-3]) / 2) > STILL_RISING * lead:
        return f"More claims would help: {name} is still improving"
    if training[-1] - held_out[-1] > WIDE_GAP * lead:
        cause = "overfits, or claims have changed" if run.study.time else "overfits"
        return f"{name} {cause}: it does far better on claims that it has seen"
    return f"More claims would not help {name}: if anything it underfits, and needs better inputs"


def _folds(run: Run) -> list[int]:
    return list(range(len(run.fold_names)))[-FOLDS:]
