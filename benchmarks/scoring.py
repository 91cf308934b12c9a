"""Seconds for a fitted model to score new claims, without and with reasons, and to read and write them."""

import sys
import time
from collections.abc import Callable
from typing import Any

import pandas as pd

from claimdash.deciding import worklist
from claimdash.export.predictions import scored_sheet
from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.predictor import final_model
from claimdash.modelling.running.runner import train
from claimdash.predicting import scoring
from claimdash.reading import Upload, from_frame
from claimdash.synthetic import motor_claims


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 100_000
    table = from_frame(motor_claims(min(rows, 65_535)))
    run = train(
        table, plan_study(table, "Claim Status", moment="review", models=["boosting", "linear"], folds=2)
    )
    file = Upload("new.csv", motor_claims(rows, seed=1).to_csv(index=False).encode())
    results = {}
    for model in run.trained:
        seconds = results[model] = {}
        seconds["fit"], _ = timed(final_model, run, model)
        seconds["read"], new = timed(scoring.read_new, run, [file])
        seconds["score"], _ = timed(final_model(run, model).predict, new.claims.frame)
        seconds["with reasons"], result = timed(scoring.scored, new, run, model, worklist.default_review(run))
        seconds["write CSV"], _ = timed(scored_sheet, new, result, False)
    print(f"{rows:,} new claims\n{pd.DataFrame(results).T.round(2)}")
