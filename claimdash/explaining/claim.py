"""One held-out claim, as the model that never saw it judges it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from claimdash.book.values import draw
from claimdash.explaining.factors import default_class, factors, mixed, observed, values_at
from claimdash.explaining.reasons import Reasons, reasons
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import fold_model

DONORS = 200


@dataclass(frozen=True)
class Claim:
    """`place` is a position in the run's arrays."""

    run: Run
    model: str
    place: int

    @property
    def position(self) -> int:
        return int(self.run.rows[self.place])

    @property
    def frame(self) -> pd.DataFrame:
        return self.run.table.frame.iloc[[self.position]]

    @property
    def name(self) -> str:
        origin = self.run.table.origin.iloc[self.position]
        return f"row {origin['row']}" + ("" if len(sources(self.run)) == 1 else f" of {origin['source']}")

    def reasons(self, label: int | None) -> Reasons:
        return reasons(self.run, self.model, self.frame, label, int(self.run.fold[self.place]))

    def contradicted(self, label: int | None, effects: pd.Series) -> list[str]:
        """The reasons that point one way, where trying other claims' values for them shows the other."""
        among = list(factors(self.run).values())
        donors = draw(self.run.rows, DONORS)
        values = values_at(self.run, np.append(self.position, donors))
        swapped = np.array([[each.name == name for name in effects.index] for each in among])
        sources = (swapped[:, :, None] * np.arange(len(donors) + 1)).reshape(len(among), -1)
        output = fold_model(self.run, self.model, int(self.run.fold[self.place])).output(
            mixed(values, among, sources)
        )
        tried = (output if label is None else output[:, label]).reshape(len(effects), -1)
        return list(effects.index[(tried[:, 0] - tried[:, 1:].mean(axis=1)) * effects.to_numpy() < 0])

    def what_if(self, label: int | None, column: str, value: Any) -> tuple[float, float]:
        """The chance of the class, or the amount: as the claim is, and with one cell changed."""
        frame = pd.concat([self.frame, self.frame], ignore_index=True)
        cells = pd.Series([frame[column].iloc[0], value], dtype=object)
        frame[column] = cells.astype("category" if frame[column].dtype == "category" else frame[column].dtype)
        predictor = fold_model(self.run, self.model, int(self.run.fold[self.place]))
        before, after = (
            predictor.predict(frame) if label is None else predictor.predict_proba(frame)[:, label]
        )
        return before, after


def sources(run: Run) -> list[str]:
    return list(run.table.origin["source"].unique())


def place_of(run: Run, source: str, row: int) -> int | None:
    """Where a file's row is among the held-out claims, if it is one of them."""
    origin = run.table.origin
    found = np.flatnonzero(((origin["row"] == row) & (origin["source"] == source)).to_numpy()[run.rows])
    return int(found[0]) if len(found) else None


def striking_place(run: Run, model: str) -> int:
    """A claim to start with: the first fold's highest prediction."""
    rows = run.fold_rows()[0]
    return int(rows[observed(run, model, default_class(run))[1][rows].argmax()])
