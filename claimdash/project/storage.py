"""A run as plain data and back, for project files. Fitted models are never stored."""

import dataclasses
from typing import Any

import msgspec
import pandas as pd

from claimdash.modelling.run import Result, Run
from claimdash.modelling.study import Study
from claimdash.modelling.target import Target
from claimdash.table import Table

ARRAYS = ("rows", "fold", "groups", "actual", "weight")
DETAILS = ("seconds", "error", "caveat", "cutoffs", "settings", "blends")


def run_to_data(run: Run) -> tuple[dict[str, Any], pd.DataFrame]:
    """What suits JSON, and the held-out predictions. `run.latest` and the findings are not included."""
    columns = {name: getattr(run, name) for name in ARRAYS}
    for model in run.models:
        output = run.output(model).reshape(len(run.rows), -1)
        columns |= {f"{model}.{index}": column for index, column in enumerate(output.T)}
    described = {
        "study": dataclasses.asdict(run.study),
        "target": dataclasses.asdict(run.target),
        "used": run.used,
        "fold_names": run.fold_names,
        "results": {
            m: {name: getattr(result, name) for name in DETAILS} for m, result in run.results.items()
        },
    }
    return described, pd.DataFrame(columns)


def run_from_data(
    table: Table, described: dict[str, Any], frame: pd.DataFrame, latest: Run | None = None
) -> Run:
    target = msgspec.convert(described["target"], Target)
    results = {}
    for model, details in described["results"].items():
        columns = [f"{model}.{index}" for index in range(len(target.classes))] or f"{model}.0"
        output = None if details["error"] else frame[columns].to_numpy()
        results[model] = dataclasses.replace(msgspec.convert(details, Result), output=output)
    return Run(
        table,
        msgspec.convert(described["study"], Study),
        target,
        described["used"],
        tuple(described["fold_names"]),
        **{name: frame[name].to_numpy() for name in ARRAYS},
        results=results,
        latest=latest,
    )
