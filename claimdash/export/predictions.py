"""What leaves with a model: the user's sheet with predictions added, and the fitted pipeline."""

import copy
import io
from dataclasses import dataclass, replace

import joblib
import numpy as np
import pandas as pd

from claimdash.book.strays import FEWEST_IN_A_LEVEL
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts
from claimdash.errors import ClaimdashError
from claimdash.export import sheets
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import Predictor, final_model
from claimdash.predicting.scoring import NewClaims, every_row, needed
from claimdash.project import outlook
from claimdash.project.sources import Sources
from claimdash.reading import from_frame
from claimdash.reading.cells import Rows
from claimdash.reading.original import number_formats, original
from claimdash.table import Table
from claimdash.wording import NumberStyle, printing, restyled


def scored_sheet(
    new: NewClaims,
    result: pd.DataFrame,
    excel: bool,
    order: np.ndarray | None = None,
    own: pd.DataFrame | None = None,
) -> bytes:
    """One workbook's sheets stay apart. Sources that are put together are told by a last column.

    `own` is the sheet's `original`, where that has been read already.
    """
    own = original(new.files, new.sheet, typed=excel) if own is None else own
    sources = new.sheet.origin["source"].to_numpy()
    apart = excel and len(new.files) == 1
    if len(new.sheet.reading.layouts) > 1 and not apart:
        result = result.assign(source=sources)
    rows = slice(None) if order is None else order
    return _as_xlsx(new, own, result, rows, apart) if excel else _as_csv(new, own, result, rows)


def worklist_sheet(sources: Sources, found: outlook.Outlook, excel: bool) -> bytes:
    """The user's own rows for the open claims, with the largest shortfall first."""
    if not len(found.rows):
        raise ClaimdashError("There is no open claim to list.")
    if found.costs is None and found.chances is None:
        raise ClaimdashError("There is no forecast to list.")
    new, listed = outlook.in_their_files(sources, found.now.claims.take(found.rows)), outlook.worklist(found)
    order = np.argsort(listed.index.get_indexer(new.claim_of))
    return scored_sheet(new, listed.loc[new.claim_of].reset_index(drop=True), excel, order)


def _beside(own: pd.DataFrame, result: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([own, result.rename(columns=lambda name: _unused(name, set(own)))], axis=1)


def _as_csv(new: NewClaims, own: pd.DataFrame, result: pd.DataFrame, order: Rows) -> bytes:
    """A file with semicolons is for a spreadsheet that writes a decimal comma."""
    layout = new.sheet.reading.layouts[0]
    decimal = layout.decimal or ("," if layout.separator == ";" else ".")
    for name in result.filter(regex="^reason") if decimal == "," else ():
        with printing(NumberStyle(numbers="1.234,56")):
            result = result.assign(**{name: result[name].map(restyled, na_action="ignore")})
    return sheets.to_csv(_beside(own, result).iloc[order], layout.separator or ",", decimal)


def _as_xlsx(new: NewClaims, own: pd.DataFrame, result: pd.DataFrame, order: Rows, apart: bool) -> bytes:
    formats: dict[str, str | np.ndarray] = {
        _unused(name, set(own)): "0.0%" if name.startswith(("probability", "chance")) else "#,##0.00"
        for name in result.select_dtypes(float)
    }
    both, sources = _beside(own, result).iloc[order], new.sheet.origin["source"].to_numpy()[order]
    parts = {each.sheet or "Claims": both[sources == each.source] for each in new.sheet.reading.layouts}
    return sheets.to_xlsx(
        parts if apart else {"Claims": both}, number_formats(new.files, new.sheet, own) | formats
    )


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
    frame = pd.DataFrame({name: _no_cells(table, name) for name in columns})
    like = replace(table, frame=frame, kinds=kinds, origin=pd.DataFrame(), findings=(), book=None)
    like = replace(like, reading=replace(like.reading, options=every_row(table)), premiums=None)
    output = io.BytesIO()
    predictor = final_model(run, model)
    sealed = copy.deepcopy(predictor, {id(each): each.sealing() for each in predictor.inputs})
    joblib.dump(Pipeline(like, sealed), output, compress=3)
    return output.getvalue()


def _no_cells(table: Table, name: str) -> pd.Series:
    """An empty column of its type. It keeps the common categories, for their spellings."""
    if table.kinds[name] in ("number", "date"):
        return pd.Series(dtype=table.frame[name].dtype)
    counts = label_counts(table, name)
    kept = (counts >= FEWEST_IN_A_LEVEL) & (
        table.kinds[name] == "category" and name not in book_of(table).personal
    )
    return pd.Series(pd.Categorical([], list(counts.index[kept])))
