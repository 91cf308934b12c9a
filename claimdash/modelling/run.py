"""One record of held-out predictions. Every score, curve and verdict is derived from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from claimdash.modelling.catalogue import YARDSTICKS
from claimdash.modelling.plan import Plan
from claimdash.modelling.running.fitting import Fit
from claimdash.modelling.study import Settings, Study
from claimdash.modelling.target import Target
from claimdash.table import Finding, Table, cached

CANCELLED = "Cancelled before it finished"
LATEST_CANCELLED = "Training was cancelled before it. Train again to finish it."


@dataclass(frozen=True, eq=False)
class Result:
    """What one model said about the run's rows: class probabilities, or amounts per unit of exposure.

    `caveat` names any approximation or subsample behind it.
    `cutoffs`, `settings` (after tuning) and `blends` (each member's weight) have an entry a fold. `inner`
    and `fits` save work later, and can be made again.
    """

    output: np.ndarray | None = None
    seconds: float = 0.0
    error: str | None = None
    caveat: str = ""
    cutoffs: tuple[float | None, ...] = ()
    settings: tuple[Settings, ...] = ()
    blends: tuple[Mapping[str, float], ...] = ()
    inner: tuple[np.ndarray, ...] = field(default=(), repr=False)
    fits: Mapping[int, Fit] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, eq=False)
class Run:
    """The arrays have an entry for each held-out row, in the table's order.

    `rows` are positions in the table. `actual` holds codes into `target.classes`, or amounts per unit of
    `weight`, the exposure (1 without one). `latest` tests the best model on the latest period, and
    `no_latest` says why a file with dates has no such test.
    """

    table: Table
    plan: Plan
    target: Target
    used: int
    fold_names: tuple[str, ...]
    rows: np.ndarray = field(repr=False)
    fold: np.ndarray = field(repr=False)
    groups: np.ndarray = field(repr=False)
    actual: np.ndarray = field(repr=False)
    weight: np.ndarray = field(repr=False)
    results: Mapping[str, Result] = field(repr=False)
    findings: tuple[Finding, ...] = ()
    latest: "Run | None" = None
    no_latest: str = ""

    @property
    def study(self) -> Study:
        return self.plan.study

    @property
    def models(self) -> list[str]:
        """Those that finished, the baseline included."""
        return [model for model, result in self.results.items() if result.output is not None]

    @property
    def trained(self) -> list[str]:
        """The finished models that can predict new claims, best first."""
        return [model for model in ranking(self) if model not in YARDSTICKS]

    @property
    def rival(self) -> str:
        """What a model must beat to be of use."""
        return "estimate" if "estimate" in self.models else "baseline"

    @property
    def cancelled(self) -> bool:
        return self.no_latest == LATEST_CANCELLED or any(
            each.error == CANCELLED for each in self.results.values()
        )

    def name(self, model: str) -> str:
        return self.plan.name(model)

    def output(self, model: str) -> np.ndarray:
        output = self.results[model].output
        assert output is not None
        return output

    @cached
    def predicted(self, model: str) -> np.ndarray:
        """Class codes, with each fold's cut-off applied; or amounts for each row's own exposure."""
        if not self.target.classes:
            return (self.output(model) * self.weight).clip(
                max=1 if self.study.question == "closing" else None
            )
        codes = np.empty(len(self.rows), np.int64)
        for rows, cutoff in zip(self.fold_rows(), self.results[model].cutoffs, strict=True):
            codes[rows] = self.target.choose(self.output(model)[rows], cutoff)
        return codes

    @cached
    def compared(self, model: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Actual, output and weight. A forecast's exposure is a device, so there each claim counts once."""
        if self.study.is_forecast:
            return self.actual * self.weight, self.predicted(model), np.ones(len(self.rows))
        return self.actual, self.output(model), self.weight

    @cached
    def fold_rows(self) -> list[np.ndarray]:
        """For each fold, positions in this run's arrays."""
        return [np.flatnonzero(self.fold == fold) for fold in range(len(self.fold_names))]


@cached
def signed_scores(run: Run, model: str) -> np.ndarray:
    """The deciding score in each fold, signed so that more is better. NaN where a fold cannot give it."""
    output = run.output(model)
    return np.array(
        [run.target.signed_score(run.actual[r], output[r], run.weight[r]) for r in run.fold_rows()]
    )


@cached
def signed_score(run: Run, model: str) -> float:
    """The deciding score, signed so that more is better. Of all folds together, but a mean for AUC.

    Each fold has a model of its own, whose chances need not rank against another fold's.
    """
    if run.target.deciding == "roc_auc":
        return float(pd.Series(signed_scores(run, model)).mean())
    return run.target.signed_score(run.actual, run.output(model), run.weight)


@cached
def ranking(run: Run) -> list[str]:
    """The finished models, best first."""
    return sorted(run.models, key=lambda model: -np.nan_to_num(signed_score(run, model)))


@cached
def last_fold(run: Run) -> Run:
    """As if only its latest period had been tested."""
    rows, last = run.fold_rows()[-1], len(run.fold_names) - 1
    if not last:
        return run

    def of(own: Result) -> Result:
        each_fold = {name: getattr(own, name)[last:] for name in ("cutoffs", "settings", "blends", "inner")}
        fits = {0: own.fits[last]} if last in own.fits else {}
        return replace(own, output=None if own.output is None else own.output[rows], fits=fits, **each_fold)

    arrays = {name: getattr(run, name)[rows] for name in ("rows", "groups", "actual", "weight")}
    results = {model: of(own) for model, own in run.results.items()}
    return replace(
        run, fold=run.fold[rows] - last, fold_names=run.fold_names[last:], results=results, **arrays
    )
