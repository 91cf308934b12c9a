"""Values in new claims that the model has no experience of."""

import numpy as np
import pandas as pd

from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import training_data
from claimdash.table import cached
from claimdash.wording import are_years, cell


@cached
def _seen(run: Run, name: str) -> pd.Series:
    """A category's values, or the two ends of a number's."""
    column = run.table.frame[name].iloc[training_data(run).sample.rows].dropna()
    return column.drop_duplicates() if run.table.kinds[name] == "category" else column.agg(["min", "max"])


def novel_rows(run: Run, frame: pd.DataFrame) -> dict[str, np.ndarray]:
    """By input: a label never seen, or a number of the wrong sign or far beyond all that were."""
    found = {}
    for name in run.plan.inputs:
        cells, kind = frame[name], run.table.kinds[name]
        if kind == "category":
            found[name] = (cells.notna() & ~cells.isin(_seen(run, name).tolist())).to_numpy()
        elif kind == "number":
            low, high = _seen(run, name)
            # New claims have new years, and now and then a new record.
            margin = max((high - low) / 2, 3 * are_years(_seen(run, name)))
            found[name] = (
                (cells < low - margin) | (cells > high + margin) | ((cells < 0) & (low >= 0))
            ).to_numpy()
    return {name: rows for name, rows in found.items() if rows.any()}


def described(run: Run, frame: pd.DataFrame) -> dict[str, str]:
    """A sentence for each such input, about its first such value."""
    found = {}
    for name, rows in novel_rows(run, frame).items():
        value = frame[name][rows].iloc[0]
        if run.table.kinds[name] == "category":
            found[name] = f'No past claim has "{value}" for {name}.'
        else:
            low, high, value = (
                cell(each, are_years(_seen(run, name))) for each in (*_seen(run, name), value)
            )
            found[name] = f"{name} is {value}, where past claims run from {low} to {high}."
    return found
