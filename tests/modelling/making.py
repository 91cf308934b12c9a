"""Small generated tables with known effects."""

import numpy as np
import pandas as pd

from claimdash import plan_study, train
from claimdash.modelling.catalogue import MODELS
from claimdash.reading import from_frame

QUICK = ["linear", "tree"]
FOR_CLASSES = [m for m, entry in MODELS.items() if "classification" in entry.tasks]
FOR_AMOUNTS = [m for m, entry in MODELS.items() if "regression" in entry.tasks and m != "estimate"]


def claims(rows=600, seed=0):
    """Status and Cost both depend on Size and Cause. Branch and Loss Date say nothing."""
    random = np.random.default_rng(seed)
    size, cause = random.normal(size=rows), random.choice(["Fire", "Glass", "Theft"], rows)
    signal = size + (cause == "Fire")
    return pd.DataFrame(
        {
            "Size": size,
            "Cause": cause,
            "Branch": random.choice(list("ABCD"), rows),
            "Loss Date": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(1461, size=rows), "D"),
            "Status": np.where(signal + random.normal(size=rows) > 0.3, "Paid", "Denied"),
            "Cost": (1000 * np.exp(0.5 * signal) * random.gamma(1, size=rows) + 1).round(2),
        }
    )


def statuses(rows=600, seed=0):
    return claims(rows, seed).drop(columns="Cost")


def costs(rows=600, seed=0):
    return claims(rows, seed).drop(columns="Status")


def run_of(frame, target, models=QUICK, **choices):
    table = from_frame(frame)
    choices = choices if "time" in choices else {"folds": 3} | choices
    return train(table, plan_study(table, target, models=models, **choices))
