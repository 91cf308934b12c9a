"""What leaves with a model: the user's sheet with predictions added, and the fitted pipeline."""

import io
from dataclasses import dataclass, replace

import joblib
import numpy as np
import pandas as pd

from claimdash.errors import ClaimdashError
from claimdash.export import sheets
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import Predictor, final_model
from claimdash.predicting.scoring import EVERY_ROW, HIGH, LOW, PREDICTION, NewClaims, needed
from claimdash.reading import from_frame
from claimdash.reading.original import original
from claimdash.table import Table


def scored_sheet(new: NewClaims, result: pd.DataFrame, excel: bool) -> bytes:
    own = original(new.files, new.sheet, typed=excel)
    formats = {
        name: "#,##0.00" if name in (PREDICTION, LOW, HIGH) else "0.0%"
        for name in result.select_dtypes(float)
    }
    names = {name: _unused(name, set(own)) for name in result}
    both = pd.concat([own, result.rename(columns=names)], axis=1)
    if not excel:
        return sheets.to_csv(both)
    title = new.sheet.reading.layouts[0].sheet or "Claims"
    return sheets.to_xlsx({title: both}, {names[name]: pattern for name, pattern in formats.items()})


def _unused(name: str, taken: set[str]) -> str:
    return next(
        each for each in (name, *(f"{name} ({n + 2})" for n in range(len(taken)))) if each not in taken
    )


@dataclass(frozen=True, eq=False)
class Pipeline:
    """Reads a DataFrame as the training file was read, and predicts for each of its rows."""

    like: Table  # No rows: only the inputs' names, kinds and spellings.
    model: Predictor

    @property
    def classes_(self) -> np.ndarray:
        return self.model.classes_

    def predict(self, claims: pd.DataFrame) -> np.ndarray:
        return self.model.predict(self._read(claims))

    def predict_proba(self, claims: pd.DataFrame) -> np.ndarray:
        return self.model.predict_proba(self._read(claims))

    def _read(self, claims: pd.DataFrame) -> pd.DataFrame:
        table = from_frame(claims, like=self.like, **EVERY_ROW)
        for name in self.like.columns():
            if name not in table.kinds:
                raise ClaimdashError(f'The model needs a column "{name}".')
        return table.frame


def pipeline_file(run: Run, model: str) -> bytes:
    table, columns = run.table, needed(run)
    kinds = {name: table.kinds[name] for name in columns}
    frame = pd.DataFrame({name: pd.Series(dtype=table.frame[name].dtype) for name in columns})
    like = replace(table, frame=frame, kinds=kinds, origin=pd.DataFrame(), findings=(), book=None)
    output = io.BytesIO()
    joblib.dump(Pipeline(like, final_model(run, model)), output, compress=3)
    return output.getvalue()
