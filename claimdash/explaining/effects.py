"""How the prediction moves with one column, beside what really happened."""

import numpy as np
import pandas as pd

from claimdash.book.values import draw
from claimdash.comparing.intervals import average
from claimdash.explaining.factors import factors, levels, mixed, observed, values_at
from claimdash.explaining.importance import clear_ones
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import fold_model
from claimdash.table import worded

CLAIMS_TRIED = 600
THIN = 50


@worded
def effect(run: Run, model: str, name: str, label: int | None) -> pd.DataFrame:
    """A row for each level of the column.

    Actual and Predicted are means over the level's held-out claims. Alone is the mean prediction when the
    same claims are all given values from that level, and so holds the other columns still.
    """
    found = levels(run, name)
    actual, predicted = observed(run, model, label)
    members = [np.flatnonzero(found.codes == code) for code in range(len(found.labels))]
    rows = [
        (text, len(own), *average(actual[own], run.weight[own], label is not None))
        + (np.average(predicted[own], weights=run.weight[own]),)
        for text, own in zip(found.labels, members, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["Level", "Claims", "Actual", "Low", "High", "Predicted"])
    return table.assign(Alone=_alone(run, model, name, label, members), Thin=table["Claims"] < THIN)


def ends(run: Run, model: str, name: str, label: int | None) -> tuple[pd.Series, pd.Series] | None:
    """The levels with the highest and the lowest outcome, if they are clearly apart."""
    found = effect(run, model, name, label)
    solid = found[~found["Thin"]].sort_values("Actual", kind="stable")
    if len(solid) < 2 or solid["Low"].max() <= solid["High"].min():
        return None
    return solid.iloc[-1], solid.iloc[0]


def drivers(run: Run, model: str, label: int | None) -> list[tuple[str, ...]]:
    """Up to three families of columns that the model leans on, and by which the outcome plainly differs."""
    families = clear_ones(run, model)["columns"][:6]
    return [
        own for own in families if run.table.kinds.get(own[0]) == "text" or ends(run, model, own[0], label)
    ][:3]


def _alone(run: Run, model: str, name: str, label: int | None, members: list[np.ndarray]) -> np.ndarray:
    claims, rng = draw(len(run.rows), CLAIMS_TRIED), np.random.default_rng(0)
    donors = np.concatenate([rng.choice(own, len(claims)) for own in members])
    values, among = values_at(run, run.rows[np.append(claims, donors)]), list(factors(run).values())
    own, given = np.tile(np.arange(len(claims)), len(members)), len(claims) + np.arange(len(donors))
    output = fold_model(run, model, 0).output(
        mixed(values, among, np.array([given if each.name == name else own for each in among]))
    )
    output = output if label is None else output[:, label]
    return np.average(output.reshape(len(members), -1), axis=1, weights=run.weight[claims])
