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


def book(seed, strength=1.0):
    """A few categories and maybe numbers. The outcome is a decision for even seeds, or else a cost."""
    random = np.random.default_rng(seed)
    rows, signal, columns = int(random.integers(500, 900)), 0.0, {}
    for name in ["Cause", "Region", "Cover", "Channel"][: random.integers(2, 5)]:
        count = random.integers(2, 9)
        codes = random.integers(count, size=rows)
        columns[name] = [f"{name} {chr(65 + code)}" for code in codes]
        signal = signal + random.normal(0, 0.5, count)[codes]
    for name in ["Vehicle Age", "Distance"][: random.integers(3)]:
        columns[name] = random.integers(30, size=rows)
        signal = signal + (columns[name] - 15) / 20
    if seed % 2:
        outcome = (800 * np.exp(strength * signal / 2) * random.gamma(2, size=rows) + 1).round(2)
        return pd.DataFrame(columns).assign(Cost=outcome), "Cost"
    declined = strength * signal + random.logistic(size=rows) > random.uniform(0.8, 2)
    return pd.DataFrame(columns).assign(Status=np.where(declined, "Declined", "Settled")), "Status"
