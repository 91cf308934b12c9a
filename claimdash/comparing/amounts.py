"""How predicted amounts compare with actual ones. Averages are per unit of exposure."""

import numpy as np
import pandas as pd

from claimdash.book import bands
from claimdash.book.grouping import groups
from claimdash.book.strays import FEWEST_IN_A_LEVEL
from claimdash.modelling.run import Run
from claimdash.table import cached

LORENZ_POINTS = 100
DECILES = 10


@cached
def _running_totals(run: Run, model: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Exposure, actual and predicted, summed from the highest predicted rate down, at each 1% of exposure.

    Interpolating between the ends of ties averages over them.
    """
    _, output, weight = run.compared(model)
    tie = np.unique(-output, return_inverse=True)[1]
    amounts = (weight, run.actual * run.weight, run.predicted(model))
    exposure, actual, predicted = (np.append(0, np.bincount(tie, each).cumsum()) for each in amounts)
    marks = np.linspace(0, exposure[-1], LORENZ_POINTS + 1)
    return marks, np.interp(marks, exposure, actual), np.interp(marks, exposure, predicted)


def lorenz(run: Run, model: str) -> tuple[np.ndarray, np.ndarray]:
    """Shares of exposure, highest predictions first, and the share of the actual total that they hold."""
    exposure, actual, _ = _running_totals(run, model)
    return exposure / exposure[-1], actual / (actual[-1] or np.nan)


def lift(run: Run, model: str) -> pd.DataFrame:
    """Tenths of the exposure, lowest predictions first."""
    exposure, actual, predicted = (
        np.diff(t[:: LORENZ_POINTS // DECILES])[::-1] for t in _running_totals(run, model)
    )
    tenths = [str(tenth + 1) for tenth in range(DECILES)]
    return pd.DataFrame({"Tenth": tenths, "Actual": actual / exposure, "Predicted": predicted / exposure})


def actual_against_expected(run: Run, model: str, column: str) -> pd.DataFrame:
    totals = pd.DataFrame(
        {
            run.table.nouns: 1,
            "exposure": run.compared(model)[2],
            "Actual": run.actual * run.weight,
            "Predicted": run.predicted(model),
        }
    )
    levels = groups(run.table, column, fewest=FEWEST_IN_A_LEVEL)
    totals = totals.groupby(levels.codes[run.rows]).sum()
    totals[["Actual", "Predicted"]] = totals[["Actual", "Predicted"]].div(totals.pop("exposure"), axis=0)
    return totals.rename(index=dict(enumerate(levels.labels))).rename_axis("Level").reset_index()


def errors(run: Run, model: str) -> pd.DataFrame:
    """Rows counted by how far off they are, in widening steps, since errors have heavy tails."""
    misses = _misses(run, model)
    limits = bands.widening(np.abs(misses), 12)[-7:-1]
    limits = limits if len(limits) else np.ones(1)
    within, *over = (text.capitalize() for text in bands.labels_up_to(limits))
    names = [
        *(f"{each} too low" for each in over[::-1]),
        within.replace("Up to", "Within"),
        *(f"{each} too high" for each in over),
    ]
    band = len(limits) + np.sign(misses).astype(int) * limits.searchsorted(np.abs(misses))
    counts = np.bincount(band, minlength=len(names))
    shown = slice(counts.nonzero()[0][0], counts.nonzero()[0][-1] + 1)
    return pd.DataFrame({"Prediction": names[shown], run.table.nouns: counts[shown]})


def usual_miss(run: Run, model: str) -> tuple[float, float]:
    """The median size of an error, and the share of predictions that are too low."""
    misses = _misses(run, model)
    return float(np.median(np.abs(misses))), float(np.mean(misses < 0))


def _misses(run: Run, model: str) -> np.ndarray:
    return run.predicted(model) - run.actual * run.weight
