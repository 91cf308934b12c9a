"""A run as plain data and back, for project files. Fitted models are never stored."""

import dataclasses
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from claimdash.leakage.inputs import running_figures
from claimdash.modelling.plan import Plan
from claimdash.modelling.planning import check
from claimdash.modelling.run import Result, Run
from claimdash.modelling.study import Study
from claimdash.modelling.target import LOSSES, Target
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
        "plan": msgspec.to_builtins(run.plan),
        "no_latest": run.no_latest,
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
    plan = described["plan"] if "plan" in described else _plan_of_format_1(table, described["study"])
    run = Run(
        table,
        msgspec.convert(plan, Plan),
        target,
        described["used"],
        tuple(described["fold_names"]),
        **{name: frame[name].to_numpy() for name in ARRAYS},
        results=results,
        latest=latest,
        no_latest=str(described.get("no_latest", "")),
    )
    _check(run)
    return run


def _plan_of_format_1(table: Table, saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 kept the study and its plan as one, and did not name the running figures."""
    asked = {each.name: saved[each.name] for each in dataclasses.fields(Study) if each.name in saved}
    asked |= {"drop": saved["dropped"], "keep": list(saved["kept"])}
    # Of several ways to test, the first of these counted.
    for name in [name for name in ("fold_column", "time", "holdout") if saved[name]][1:]:
        asked[name] = None
    running = set(running_figures(table, saved["target"])) - set(saved["kept"])
    return saved | {"study": asked, "running": [name for name in saved["inputs"] if name in running]}


def _check(run: Run) -> None:
    """A project can be edited by hand, and must then be refused here and not fail on some page."""
    plan, folds, classes = run.plan, len(run.fold_names), len(run.target.classes)
    check(run.table, plan)
    for model, result in run.results.items():
        for settings in result.settings:
            check(run.table, plan.asking(settings={model: settings}))
    results = [each for each in run.results.values() if each.output is not None]
    if not (
        0 <= run.rows.min() <= run.rows.max() < len(run.table)
        and np.array_equal(np.unique(run.fold), np.arange(folds))
        and set(run.results) == set(plan.models)
        and run.target.deciding in (("accuracy", "accuracy_scored", "roc_auc") if classes else ("deviance",))
        and run.target.power in LOSSES
        and (plan.task == "classification") == bool(classes)
        and all(
            0 <= code < classes
            for code in (*run.target.small, run.target.rare or 0, run.actual.max())
            if classes
        )
        and all(len(each.cutoffs) == len(each.blends) == folds for each in results)
        and all(set(blend) <= set(run.models) for each in results for blend in each.blends)
    ):
        raise ValueError("A run does not belong to its study")
