"""FLAML's held-out predictions, given a time budget for all folds together."""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
from flaml import AutoML
from sklearn.metrics import mean_tweedie_deviance

warnings.simplefilter("ignore")
path, budget, power = sys.argv[1], float(sys.argv[2]), float(sys.argv[3])
X = pd.read_csv(path, keep_default_na=False, na_values=[""])
y, fold, weight = X.pop("target"), X.pop("fold"), X.pop("weight") if "weight" in X else None
X.columns = X.columns.str.replace(r"\W", "_", regex=True)


def deviance(X_val, y_val, estimator, labels, X_train, y_train, weight_val=None, *_, **__):
    return mean_tweedie_deviance(
        y_val, floored(estimator.predict(X_val)), sample_weight=weight_val, power=power
    ), {}


def floored(amounts):
    """A deviance needs predictions above zero."""
    return np.maximum(amounts, np.average(y, weights=weight) / 20)


start, outputs = time.perf_counter(), [None] * len(X)
for number in range(fold.max() + 1):
    test, search = fold == number, AutoML()
    options = {"time_budget": budget / (fold.max() + 1), "seed": 0, "verbose": 0}
    if power:
        search.fit(
            X[~test],
            y[~test],
            task="regression",
            metric=deviance,
            sample_weight=weight[~test].to_numpy(),
            **options,
        )
    else:
        search.fit(
            X[~test],
            y[~test],
            task="classification",
            metric="roc_auc" if y.nunique() == 2 else "roc_auc_ovr",
            **options,
        )
    predicted = floored(search.predict(X[test])) if power else search.predict_proba(X[test])
    for row, output in zip(np.flatnonzero(test), predicted.tolist(), strict=True):
        outputs[row] = output
print(json.dumps({"seconds": time.perf_counter() - start, "outputs": outputs}))
