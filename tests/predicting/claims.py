"""Synthetic claims whose status and cost follow from their cause and the driver's age."""

import numpy as np
import pandas as pd

from claimdash.modelling.running.predictor import final_model
from claimdash.predicting.scoring import described
from claimdash.reading import Upload, read


def claims(rows, seed):
    chance = np.random.default_rng(seed)
    cause, age = chance.choice(["Fire", "Theft", "Hail"], rows), chance.integers(18, 80, rows)
    risk = 1.5 * (cause == "Theft") - (age - 50) / 20
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(chance.integers(0, 1095, rows), "D")
    return pd.DataFrame(
        {
            "Claim No": [f"{seed:02}{n:05}" for n in range(rows)],
            "Loss Date": days.strftime("%d/%m/%Y"),
            "Cause": cause,
            "Age": age,
            "Status": np.where(risk + chance.logistic(size=rows) > 0.5, "Denied", "Paid"),
            "Cost": chance.gamma(2, 500 * np.exp(risk / 2)).round(2),
        }
    )


def as_file(frame, name="claims.csv", **marks):
    return Upload(name, frame.to_csv(index=False, **marks).encode())


def as_table(frame, **options):
    return read(as_file(frame), **options)


def predictions(run, model, frame):
    return described(run, model, final_model(run, model).predict_proba(frame), frame)
