"""A model's inputs under the user's own column names, and ways to swap their values between claims."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from claimdash.book.grouping import Groups, groups
from claimdash.book.roles import value_words
from claimdash.book.strays import FEWEST_IN_A_LEVEL
from claimdash.comparing.confusion import class_of_interest
from claimdash.modelling.features.inputs import Input, Values, values_of
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import training_data
from claimdash.table import cached, worded

MOST_LEVELS = 12


@dataclass(frozen=True, eq=False)
class Factor:
    """A column with all that is derived from it alone, or the days between two dates."""

    name: str
    inputs: tuple[Input, ...]

    def cells(self, frame: pd.DataFrame) -> pd.Series:
        first = self.inputs[0]
        if len(first.columns) == 1:
            return frame[self.name]
        return pd.Series(first.values(frame), index=frame.index, name=self.name, dtype=float)


@cached
def factors(run: Run) -> dict[str, Factor]:
    own: dict[str, list[Input]] = {}
    for each in training_data(run).inputs:
        own.setdefault(each.columns[0] if len(each.columns) == 1 else each.name, []).append(each)
    return {name: Factor(name, tuple(inputs)) for name, inputs in own.items()}


def values_at(run: Run, positions: np.ndarray) -> Values:
    """The inputs of these rows of the table."""
    frame = run.table.frame[list(run.plan.inputs)].iloc[positions]
    return values_of(training_data(run).inputs, frame)


def stacked(first: Values, second: Values) -> Values:
    return {
        name: sparse.vstack([own, second[name]], "csr")
        if sparse.issparse(own)
        else np.append(own, second[name])
        for name, own in first.items()
    }


def mixed(values: Values, among: Sequence[Factor], rows: np.ndarray) -> Values:
    """Made-up claims. `rows` has a line for each factor, which says where each claim takes its value from."""
    return {
        each.name: values[each.name][own]
        for factor, own in zip(among, rows, strict=True)
        for each in factor.inputs
    }


def default_class(run: Run) -> int | None:
    """The class to ask about first: the user's, the rarer of two, or the commonest. None for amounts."""
    if not run.target.classes:
        return None
    asked, classes = (
        " or ".join(run.study.outcome).casefold(),
        [each.casefold() for each in run.target.classes],
    )
    return classes.index(asked) if asked and asked in classes else class_of_interest(run)


def outcome_words(run: Run, label: int | None) -> str:
    if run.study.is_forecast:
        return f"{run.target.name}, as a multiple of the simple forecast"
    return (
        run.target.name
        if label is None
        else value_words(run.table, run.target.name, run.target.classes[label])
    )


def observed(run: Run, model: str, label: int | None) -> tuple[np.ndarray, np.ndarray]:
    """What happened and what was predicted: a 0 or 1 and its chance, or amounts per unit of exposure."""
    if label is None:
        return run.actual, run.output(model)
    return (run.actual == label).astype(float), run.output(model)[:, label]


@worded
def levels(run: Run, name: str) -> Groups:
    """The held-out rows in a few labelled groups of a column, or of the days between two dates."""
    table = run.table
    if name not in table.kinds:
        table = dataclasses.replace(
            table, frame=factors(run)[name].cells(table.frame).to_frame(), kinds={name: "number"}
        )
    found = groups(table, name, MOST_LEVELS, fewest=FEWEST_IN_A_LEVEL)
    used = np.flatnonzero(np.bincount(found.codes[run.rows]))
    codes = used.searchsorted(found.codes[run.rows]).astype(np.int16)
    return dataclasses.replace(found, codes=codes, labels=[found.labels[code] for code in used])
