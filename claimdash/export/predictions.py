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
from claimdash.plotting.theme import Style
from claimdash.predicting.scoring import HIGH, LOW, PREDICTION, NewClaims, every_row, needed
from claimdash.reading import from_frame
from claimdash.reading.original import number_formats, original
from claimdash.table import Table


def scored_sheet(new: NewClaims, result: pd.DataFrame, excel: bool) -> bytes:
    """One workbook's sheets stay apart. Sources that are put together are told by a last column."""
    own, layouts = original(new.files, new.sheet, typed=excel), new.sheet.reading.layouts
    sources = new.sheet.origin["source"].to_numpy()
    apart = excel and len(new.files) == 1
    if len(layouts) > 1 and not apart:
        result = result.assign(source=sources)
    names = {name: _unused(name, set(own)) for name in result}
    both, layout = pd.concat([own, result.rename(columns=names)], axis=1), layouts[0]
    if not excel:
        # A file with semicolons is for a spreadsheet that writes a decimal comma.
        decimal = layout.decimal or ("," if layout.separator == ";" else ".")
        for name in result.filter(regex="^reason") if decimal == "," else ():
            both[names[name]] = result[name].map(Style(numbers="1.234,56").sentence, na_action="ignore")
        return sheets.to_csv(both, layout.separator or ",", decimal)
    formats: dict[str, str | np.ndarray] = {
        names[name]: "#,##0.00" if name in (PREDICTION, LOW, HIGH) else "0.0%"
        for name in result.select_dtypes(float)
    }
    formats = number_formats(new.files, new.sheet, own) | formats
    rows = (
        {each.sheet or "Claims": sources == each.source for each in layouts}
        if apart
        else {"Claims": slice(None)}
    )
    return sheets.to_xlsx({name: both.reset_index(drop=True)[mine] for name, mine in rows.items()}, formats)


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
        table = from_frame(claims, like=self.like)
        for name in self.like.columns():
            if name not in table.kinds:
                raise ClaimdashError(f'The model needs a column "{name}".')
        return table.frame


def pipeline_file(run: Run, model: str) -> bytes:
    table, columns = run.table, needed(run)
    kinds = {name: table.kinds[name] for name in columns}
    frame = pd.DataFrame({name: pd.Series(dtype=table.frame[name].dtype) for name in columns})
    like = replace(table, frame=frame, kinds=kinds, origin=pd.DataFrame(), findings=(), book=None)
    like = replace(like, reading=replace(like.reading, options=every_row(table)), premiums=None)
    output = io.BytesIO()
    joblib.dump(Pipeline(like, final_model(run, model)), output, compress=3)
    return output.getvalue()
