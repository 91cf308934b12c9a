"""Which claims need no review: those on which the model is sure enough to be right as often as asked."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.comparing.intervals import Z_90, wilson
from claimdash.modelling.run import Run
from claimdash.table import cached

ACCURACIES = (0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999)


@dataclass(frozen=True, eq=False)
class Automation:
    """The cut-off is chosen on some held-out claims. All else is measured on the `checked` others.

    A claim is decided if its likeliest class has at least the chance `cutoff`, or if its predicted amount is
    at most `cutoff`. `outcomes` counts each true outcome's claims, and those decided rightly and wrongly.
    """

    cutoff: float | None
    chosen_on: int
    checked: int
    decided: int
    right: int
    curve: pd.DataFrame
    outcomes: pd.DataFrame


@cached
def default_limit(run: Run) -> float:
    """For amounts: a round figure that three claims in four stay within."""
    return float(f"{np.quantile(run.actual * run.weight, 0.75):.1g}")


@cached
def default_accuracy(run: Run, model: str) -> float:
    """Well above what waving every claim through would reach with no model, and within reach if possible."""
    limit = 0.0 if run.target.classes else default_limit(run)
    if run.target.classes:
        blind = np.bincount(run.actual).max() / len(run.actual)
    else:
        blind = np.mean(run.actual * run.weight <= limit)
    wanted = next((each for each in ACCURACIES[3:] if 1 - each <= (1 - blind) / 4), ACCURACIES[-1])
    lower = [each for each in ACCURACIES[::-1] if blind < each <= wanted]
    return next((each for each in lower if automation(run, model, each, limit).cutoff is not None), wanted)


def automation(run: Run, model: str, accuracy: float, limit: float = 0.0) -> Automation:
    """An amount counts as rightly waved through if it came to no more than `limit`."""
    if run.target.classes:
        sureness, right = run.output(model).max(axis=1), run.output(model).argmax(axis=1) == run.actual
        names, outcome = list(run.target.classes), run.actual
    else:
        sureness, right = -run.predicted(model), run.actual * run.weight <= limit
        names, outcome = ["Within the limit", "Over the limit"], (~right).astype(int)
    choosing = _choosing(run)
    levels, counts, hits = _running(sureness[choosing], right[choosing])
    # The lower end of the interval has to reach the accuracy, or the cut-off would flatter by luck.
    enough = np.flatnonzero(wilson(hits, counts, Z_90)[0] >= accuracy)
    least = levels[enough[-1]] if len(enough) else np.inf
    decided = ~choosing & (sureness >= least)

    _, counts, hits = _running(sureness[~choosing], right[~choosing])
    checked = int((~choosing).sum())
    shown = np.unique(np.searchsorted(counts, np.linspace(0.02, 1, 99) * checked))[: len(counts)]
    parts = {"Claims": ~choosing, "Decided rightly": decided & right, "Decided wrongly": decided & ~right}
    return Automation(
        float(least if run.target.classes else -least) if len(enough) else None,
        int(choosing.sum()),
        checked,
        int(decided.sum()),
        int((decided & right).sum()),
        pd.DataFrame(
            {"Share decided": counts[shown] / max(checked, 1), "Accuracy": hits[shown] / counts[shown]}
        ),
        pd.DataFrame(
            {"Outcome": names}
            | {name: np.bincount(outcome[rows], minlength=len(names)) for name, rows in parts.items()}
        ),
    )


@cached
def _choosing(run: Run) -> np.ndarray:
    """A random half of the groups."""
    return np.random.default_rng(0).permutation(run.groups.max() + 1)[run.groups] % 2 == 0


def _running(sureness: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each level of sureness, highest first, with the claims at or above it and how many are right."""
    levels, codes = np.unique(-sureness, return_inverse=True)
    return -levels, np.bincount(codes).cumsum(), np.bincount(codes, right).cumsum()
