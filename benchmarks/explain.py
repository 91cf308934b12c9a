"""Seconds to the Explain page's first chart after training, and to give reasons for new claims."""

import sys
import time

import pandas as pd

from claimdash.charts.explaining import what_matters
from claimdash.explaining.reasons import QUICK_MODELS, SLOW_CLAIMS, reasons
from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.predictor import final_model
from claimdash.modelling.running.runner import train
from claimdash.reading import from_frame
from claimdash.synthetic import motor_claims

if __name__ == "__main__":
    rows, new_rows = (int(size) for size in sys.argv[1:] or [65_535, 100_000])
    table = from_frame(motor_claims(rows))
    new = from_frame(motor_claims(new_rows, seed=1), like=table).frame
    results = []
    for model in ("boosting", "linear", "forest", "svm"):
        run = train(table, plan_study(table, "Claim Status", moment="review", models=[model]))
        start = time.perf_counter()
        what_matters(run, model)
        first_chart = time.perf_counter() - start
        final_model(run, model)
        claims = new if model in QUICK_MODELS else new.head(SLOW_CLAIMS)
        start = time.perf_counter()
        reasons(run, model, claims).words()
        results.append((model, first_chart, len(claims), time.perf_counter() - start))
    print(
        pd.DataFrame(results, columns=["model", "first chart", "claims", "reasons"])
        .round(2)
        .to_string(index=False)
    )
