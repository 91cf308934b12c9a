import numpy as np
import pandas as pd
import pytest

from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import train
from claimdash.reading import from_frame


@pytest.fixture(scope="session")
def claims():
    """Only Age (which Licence Years follows) and Cause have effects. In the West, Status is a lottery."""
    rng, rows = np.random.default_rng(0), 6_000
    age, theft = rng.uniform(18, 80, rows).round(), rng.random(rows) < 0.25
    frame = pd.DataFrame(
        {
            "Age": age,
            "Licence Years": (age - 17 - rng.exponential(2, rows)).round(1),
            "Cause": np.where(theft, "Theft", rng.choice(["Glass", "Fire"], rows)),
            "Branch": rng.choice(["North", "South", "East", "West"], rows),
            "Amount Claimed": rng.lognormal(8, 1, rows).round(2),
            "Noise": rng.normal(size=rows),
            "Exposure": rng.uniform(0.2, 1, rows),
        }
    )
    risk = 2.0 * theft + 1.5 * (age < 35)
    frame["Fraud"] = np.where(rng.random(rows) < 1 / (1 + np.exp(3.6 - risk)), "Yes", "No")
    status = np.where(theft, "Denied", np.where(age < 45, "Pending", "Paid"))
    lottery = (frame["Branch"] == "West") | (rng.random(rows) < 0.03)
    frame["Status"] = np.where(lottery, rng.choice(["Denied", "Pending", "Paid"], rows), status)
    frame["Cost"] = (frame["Exposure"] * 500 * np.exp(risk / 2) * rng.gamma(3, 1 / 3, rows)).round(2)
    return frame


@pytest.fixture(scope="session")
def runs(claims):
    """A run for each kind of outcome, by its column."""

    def run(target, *more, **options):
        table = from_frame(claims.drop(columns=list({"Fraud", "Status", "Cost"} - {target})))
        models = ["boosting", "linear", "tree", *more]
        return train(table, plan_study(table, target, models=models, folds=3, **options))

    return {
        "Fraud": run("Fraud"),
        "Status": run("Status"),
        "Cost": run("Cost", "two_stages", exposure="Exposure"),
    }
