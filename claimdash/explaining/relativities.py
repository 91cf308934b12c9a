"""What each input does to the GLM's amount, as a rating table."""

import numpy as np
import pandas as pd

from claimdash.modelling.features.inputs import Input
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import final_model, training_data
from claimdash.table import cached
from claimdash.wording import day, figures

MOST_LEVELS = 20
QUANTILES = (0.5, 0.05, 0.25, 0.75, 0.95)


@cached
def relativities(run: Run) -> pd.DataFrame:
    """The amount at each level over the amount at the base level: the commonest, or the median.

    The GLM multiplies its effects, so one claim with one input varied gives them exactly. With negative
    amounts it adds them, and the table has differences instead.
    """
    model, values = final_model(run, "linear"), training_data(run).values
    tables = []
    for each in model.inputs:
        if each.form == "words" or not len(tried := _levels(each, values[each.name])):
            continue
        claims = {name: own[np.zeros(len(tried), int)] for name, own in values.items()}
        amounts = model.output(claims | {each.name: tried})
        effect = amounts / amounts[0] if run.target.power else amounts - amounts[0]
        order = np.argsort(effect if each.is_category else tried, kind="stable")
        names = [_name(each, level) + " (base)" * (not place) for place, level in enumerate(tried)]
        table = {
            "Input": each.name,
            "Level": names,
            "Relativity" if run.target.power else "Difference": effect,
        }
        tables.append(pd.DataFrame(table).iloc[order])
    return pd.concat(tables, ignore_index=True)


def _levels(each: Input, own: np.ndarray) -> np.ndarray:
    """The base level first."""
    if each.is_category:
        return pd.Series(own).value_counts().index[:MOST_LEVELS].to_numpy(own.dtype)
    known = own[~np.isnan(own)]
    return pd.unique(np.quantile(known, QUANTILES, method="lower")) if len(known) else known


def _name(each: Input, level: float) -> str:
    if each.is_category:
        return str(each.levels[int(level)])
    return day(pd.Timestamp(int(level), unit="D")) if each.form == "date" else figures(level, 6)
