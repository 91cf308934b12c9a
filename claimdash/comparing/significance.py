"""Whether one model's lead over another is more than luck."""

import numpy as np
from scipy.special import stdtr

from claimdash.modelling import metrics
from claimdash.modelling.run import Run, signed_score, signed_scores
from claimdash.table import cached

FEWEST_FOLDS_FOR_T = 5
RESAMPLES = 2_000
MOST_BLOCKS = 1_000


def uses_t_test(run: Run) -> bool:
    validation = run.study.validation
    all_in_turn = validation == "folds" or (validation == "column" and len(run.rows) == run.used)
    return all_in_turn and len(run.fold_names) >= FEWEST_FOLDS_FOR_T


def p_value(run: Run, model: str, other: str) -> float:
    """Two-sided, for no difference in the deciding score."""
    differences = signed_scores(run, model) - signed_scores(run, other)
    differences = differences[~np.isnan(differences)]
    if not differences.any():
        return 1.0
    if uses_t_test(run) and len(differences) > 1:
        return corrected_t_test(differences, 1 / (len(run.fold_names) - 1))[1]
    blocks = _pulls(run, model) - _pulls(run, other)
    draws = np.random.default_rng(run.study.seed).integers(len(blocks), size=(RESAMPLES, len(blocks)))
    # With few groups, resampling understates the spread.
    bootstrap = blocks[draws].sum(axis=1) * np.sqrt(len(blocks) / max(len(blocks) - 3, 0.01))
    extreme = np.count_nonzero(np.abs(bootstrap) >= abs(signed_score(run, model) - signed_score(run, other)))
    return (1 + extreme) / (1 + RESAMPLES) if len(blocks) > 3 else 1.0


def corrected_t_test(differences: np.ndarray, test_over_train: float) -> tuple[float, float]:
    """Nadeau and Bengio's t and p. Folds share training rows, so a plain t-test would be too sure."""
    error = np.sqrt((1 / len(differences) + test_over_train) * differences.var(ddof=1))
    t = float(differences.mean() / error) if error else np.inf
    return t, float(2 * stdtr(len(differences) - 1, -abs(t)))


def holm(p_values: dict[str, float]) -> dict[str, float]:
    ordered = sorted(p_values, key=p_values.__getitem__)
    scaled = [p_values[name] * (len(ordered) - place) for place, name in enumerate(ordered)]
    return (
        dict(zip(ordered, np.maximum.accumulate(scaled).clip(max=1).tolist(), strict=True)) if ordered else {}
    )


@cached
def _pulls(run: Run, model: str) -> np.ndarray:
    """How far each block of whole groups pulls the deciding score from its value.

    Resampling these is the paired bootstrap, without scoring millions of rows again for each resample.
    """
    pulls = np.zeros(len(run.rows))
    scored = [np.arange(len(run.rows))]
    if run.target.deciding == "roc_auc":
        scored = [
            rows
            for rows, own in zip(run.fold_rows(), signed_scores(run, model), strict=True)
            if not np.isnan(own)
        ]
    for rows in scored:
        pulls[rows] = _row_pulls(run, run.actual[rows], run.output(model)[rows], run.weight[rows]) / len(
            scored
        )
    group = np.unique(run.groups, return_inverse=True)[1]
    block = np.random.default_rng(run.study.seed).permutation(group.max() + 1) % MOST_BLOCKS
    return np.bincount(block[group], pulls)


def _row_pulls(run: Run, actual: np.ndarray, output: np.ndarray, weight: np.ndarray) -> np.ndarray:
    target = run.target
    if target.deciding == "roc_auc":
        # DeLong's placements: the share of the other side that each row is ranked correctly against.
        pulls, classes = np.zeros(len(actual)), metrics.testable(actual, target.scored)
        for each in classes:
            inside, scores = actual == each, output[:, each]
            for side, sign in ((inside, 1), (~inside, -1)):
                placed = metrics.outranked(sign * scores[side], sign * scores[~side])
                pulls[side] += (placed - placed.mean()) / len(placed) / len(classes)
        return pulls
    if target.classes:
        each_row, weight = output.argmax(axis=1) == actual, weight * ~np.isin(actual, target.small)
    else:
        each_row = -target.losses(actual, output)
    return weight * (each_row - np.average(each_row, weights=weight)) / weight.sum()
