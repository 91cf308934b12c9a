"""Whether predictions can be taken at face value: of claims given 30%, do three in ten turn out so?"""

import numpy as np
import pandas as pd

from claimdash.comparing.intervals import average
from claimdash.explaining.factors import observed
from claimdash.modelling.run import Run
from claimdash.table import cached

# Most claims get much the same low prediction. Decisions are made at the top, so the top gets finer bands.
QUANTILES = (0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
FEWEST_CLAIMS = 40


@cached
def calibration(run: Run, model: str, label: int | None) -> pd.DataFrame:
    """Held-out claims in bands of their prediction, and what happened in each, with its interval."""
    actual, predicted = observed(run, model, label)
    step = FEWEST_CLAIMS / len(predicted)
    shares = np.unique(np.round(np.array(QUANTILES) / step) * step)
    codes = np.searchsorted(np.quantile(predicted, shares[(shares > 0) & (shares <= 1 - step)]), predicted)
    rows = [
        (
            len(own),
            np.average(predicted[own], weights=run.weight[own]),
            *average(actual[own], run.weight[own], label is not None),
        )
        for own in (np.flatnonzero(codes == code) for code in np.unique(codes))
    ]
    return pd.DataFrame(rows, columns=["Claims", "Predicted", "Actual", "Low", "High"])


def worst_miss(bands: pd.DataFrame) -> pd.Series | None:
    """The band that is furthest off, if it is off by more than chance and by enough to matter."""
    miss = bands["Predicted"] - bands["Actual"]
    margin = np.where(miss > 0, bands["High"] - bands["Actual"], bands["Actual"] - bands["Low"])
    usual = np.average(bands["Predicted"].abs(), weights=bands["Claims"])
    # Half as wide again as the 95% interval, since ten bands give chance ten tries.
    off = miss.abs()[
        (miss.abs() > 1.5 * margin) & (miss.abs() > 0.1 * np.maximum(bands["Predicted"].abs(), usual))
    ]
    return bands.loc[off.idxmax()] if len(off) else None
