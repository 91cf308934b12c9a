"""Fitted models that take the user's columns. They are fitted by the recipe that was validated."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.errors import ClaimdashError
from claimdash.modelling.features.inputs import Input, Values, values_of
from claimdash.modelling.folds import TRAINING_ONLY
from claimdash.modelling.run import Run
from claimdash.modelling.running.fitting import Data, Fit, Part, data_of
from claimdash.modelling.running.inner import blend, combined, parts
from claimdash.modelling.running.workers import each_done, fit_in_turn
from claimdash.modelling.sample import sample_of
from claimdash.modelling.target import Target
from claimdash.table import cached
from claimdash.turns import side_by_side

BATCH = 30_000


@dataclass(frozen=True, eq=False)
class Predictor:
    """One model, or a blend of several. Frames have columns typed as in a `Table`."""

    target: Target
    inputs: tuple[Input, ...]
    fits: Mapping[str, Fit]
    weights: Mapping[str, float]
    cutoff: float | None
    exposure: str | None

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.target.classes, dtype=object)

    def values(self, frame: pd.DataFrame) -> Values:
        return values_of(self.inputs, frame)

    def output(self, values: Values) -> np.ndarray:
        """Class probabilities, or amounts per unit of exposure."""

        def of(rows: np.ndarray) -> np.ndarray:
            return blend(
                self.weights, {model: each.predict(values, rows) for model, each in self.fits.items()}
            )

        count = next(iter(values.values())).shape[0]
        return np.concatenate(side_by_side(of, np.array_split(np.arange(count), 1 + count // BATCH)))

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        return self.output(self.values(frame))

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """Class labels, or amounts for each row's own exposure (NaN where it has none)."""
        output = self.output(self.values(frame))
        if self.target.classes:
            return self.classes_[self.target.choose(output, self.cutoff)]
        return output * self.exposures(frame)

    def exposures(self, frame: pd.DataFrame) -> np.ndarray:
        if self.exposure is None:
            return np.ones(len(frame))
        return frame[self.exposure].where(frame[self.exposure] >= 0).to_numpy(float)


@cached
def training_data(run: Run) -> Data:
    """With the run's own folds: one that was opened from a project may have been split by other rules."""
    sample = sample_of(run.table, run.plan)
    earlier = (len(sample.folds.names) - len(run.fold_names)) * sample.folds.rolling  # See `last_fold`.
    fold = np.maximum(sample.folds.fold - max(earlier, 0), TRAINING_ONLY)
    fold[sample.rows.searchsorted(run.rows)] = run.fold
    folds = dataclasses.replace(sample.folds, fold=fold, names=run.fold_names)
    return data_of(run.table, run.plan, dataclasses.replace(sample, target=run.target, folds=folds))


@cached
def final_model(run: Run, model: str) -> Predictor:
    """The model fitted on all of the study's rows, for new claims."""
    if model not in run.trained and model != "baseline":
        raise ClaimdashError(f'No trained model is called "{model}". Choose from: {", ".join(run.trained)}.')
    data = training_data(run)
    wanted = [part for part in parts(run.plan, model, None) if part.model in run.models]
    done = {each.part: each for each in each_done(data, wanted)}
    if errors := [each.error for each in done.values() if each.error]:
        raise ClaimdashError(f"{run.name(model)} could not be fitted on all rows: {errors[0]}")
    weights, cutoff = combined(data.sample, [done[part] for part in wanted])
    fits = {each: fitted for each in weights if (fitted := done[Part(each, None)].fit)}
    return Predictor(run.target, data.inputs, fits, weights, cutoff, run.plan.exposure)


@cached
def fold_model(run: Run, model: str, fold: int) -> Predictor:
    """The model that gave this fold's held-out predictions. It is refitted unless it was kept."""
    data, result = training_data(run), run.results[model]
    fits = {each: run.results[each].fits.get(fold) or refit(run, each, fold) for each in result.blends[fold]}
    return Predictor(
        run.target, data.inputs, fits, result.blends[fold], result.cutoffs[fold], run.plan.exposure
    )


def refit(run: Run, model: str, fold: int, most_rows: int | None = None) -> Fit:
    """With the settings that the fold ended on, from its first `most_rows` training rows."""
    data = training_data(run)
    train = data.sample.folds.split(fold)[0][:most_rows]
    return fit_in_turn(data, model, train, run.results[model].settings[fold])
