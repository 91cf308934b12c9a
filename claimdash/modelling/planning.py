"""A study with every default filled in from the table, and checked before any training."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from claimdash.book import bands, identity, roles
from claimdash.book.understanding import book_of
from claimdash.checks.maturity import calendar_columns
from claimdash.errors import ClaimdashError
from claimdash.leakage.inputs import MISSING_CUTOFF, left_out
from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.run import Run
from claimdash.modelling.running.tuning import MOST_TRIALS, tuning_cost
from claimdash.modelling.sample import MOST_FOLDS
from claimdash.modelling.study import Study
from claimdash.modelling.target import LARGEST_COUNT
from claimdash.table import Kind, Table

MAIN_MODELS = ("linear", "boosting", "forest")
PUBLISHED_MODELS = ("forest", "svm")
LARGE_LOSS_CAP = 0.99
# One loss this large a part of the total would be all that a model learns.
SWAMPING_LOSS = 0.05
TOO_RECENT = "It says how recent a claim is, and the recent ones here are the quick ones."


def plan_study(
    table: Table,
    target: str | None = None,
    *,
    models: Sequence[str] | None = None,
    drop: Sequence[str] = (),
    keep: Sequence[str] = (),
    **choices: Any,
) -> Study:
    """`choices` are fields of `Study`. What is not given is chosen from the table.

    Pass `group=None`, `exposure=None` or `cap=None` to go without one. `bands="thirds"` makes three classes.
    """
    target = target or roles.likely_target(table)
    if target is None:
        raise ClaimdashError(
            "No column can be predicted. Add one with an outcome, such as a status or amount."
        )
    for name in (target, *drop, *keep, *(choices.get("later") or ())):
        table.require(name)
    choices = _defaults(table, target, choices) | choices
    if isinstance(choices.get("bands"), str):
        choices["bands"] = thirds(table.frame[target])
    choices["bands"] = tuple(sorted(set(choices.get("bands", ()))))
    study = Study(target, inputs=(), models=(), dropped=tuple(drop), **choices)
    _check_columns(table, study)
    _check_numbers(study)
    return dataclasses.replace(study, models=_models(table, study, models), **_columns(table, study, keep))


def usual_models(table: Table, study: Study) -> list[str]:
    """Those that are ticked by default."""
    return [
        model
        for model in offered_models(table, study)
        if model in (*MAIN_MODELS, "two_stages") or (model == "svm" and study.task == "classification")
    ]


def offered_models(table: Table, study: Study) -> list[str]:
    amounts = table.frame[study.target]
    often_zero = study.task == "regression" and amounts.min() == 0 and amounts.max() > LARGEST_COUNT
    return [
        model
        for model, entry in MODELS.items()
        if study.task in entry.tasks
        and model not in ("baseline", "estimate")
        and (often_zero or model != "two_stages")
    ]


def thirds(amounts: pd.Series) -> tuple[float, ...]:
    """Round limits for low, fair and high. If most amounts are zero, the others are cut in half."""
    ordered = np.sort(amounts.dropna())
    limits = bands.rounded(ordered, [1 / 3, 2 / 3]) if len(ordered) else ordered
    if len(limits) == 1 and (ordered > limits[0]).any():
        limits = np.union1d(limits, bands.rounded(ordered[ordered > limits[0]], [0.5]))
    return tuple(limits.tolist())


def _defaults(table: Table, target: str, choices: dict[str, Any]) -> dict[str, Any]:
    kind = table.kinds[target]
    if kind in ("identifier", "date") or target in book_of(table).identifiers:
        what = "a date" if kind == "date" else "an identifier"
        raise ClaimdashError(f'"{target}" is {what}. Pick an outcome, such as a status or an amount.')
    if kind != "number" and (choices.get("bands") or choices.get("task") == "regression"):
        raise ClaimdashError(f'"{target}" does not hold numbers, so it cannot be treated as an amount.')
    task = choices.get("task") or ("classification" if choices.get("bands") else roles.task_of(table, target))
    defaults = {
        "task": task,
        "group": identity.group_column(table),
        "folds": 1 if choices.get("time") else 10,
    }
    if task == "regression":
        sizes = table.frame[target].abs()
        swamped = sizes.count() >= 200 and sizes.max() > SWAMPING_LOSS * sizes.sum()
        defaults |= {
            "exposure": roles.exposure_column(table, target),
            "cap": LARGE_LOSS_CAP if swamped else None,
        }
    return defaults


def _check_columns(table: Table, study: Study) -> None:
    needs: list[tuple[str, str | None, tuple[Kind, ...]]] = [
        ("the exposure", study.exposure, ("number",)),
        ("the estimate", study.estimate, ("number",)),
        ("the time", study.time, ("date", "number")),
        ("the date to stop at", study.before and study.before[0], ("date",)),
        ("the group", study.group, ()),
        ("the fold column", study.fold_column, ()),
    ]
    for role, name, kinds in needs:
        if name is None:
            continue
        table.require(name)
        if name == study.target:
            raise ClaimdashError(f'"{name}" is what you predict, so it cannot also be {role}.')
        if name not in table.columns(*kinds):
            raise ClaimdashError(f'"{name}" cannot be {role}: that needs a {" or ".join(kinds)} column.')
    if study.task == "classification" and (study.exposure or study.estimate):
        raise ClaimdashError(
            f'An exposure or an estimate needs an amount to predict, and "{study.target}" has classes.'
        )


def _check_numbers(study: Study) -> None:
    fewest = 1 if study.time else 2
    if not fewest <= study.folds <= MOST_FOLDS:
        raise ClaimdashError(f"Choose {fewest} to {MOST_FOLDS} folds.")
    shares = {"hold-out share": study.holdout, "cap": study.cap}
    for name, share in shares.items():
        if share is not None and not 0 < share < 1:
            raise ClaimdashError(f"The {name} must be between 0 and 1.")
    if not 0 <= (study.missing_cutoff or 0) <= 1:
        raise ClaimdashError("The missing-value cut-off must be between 0 and 1.")
    if not 0 <= study.seed < 2**31 or study.trials < 0 or (study.top_inputs or 1) < 1:
        raise ClaimdashError("The seed, the trials and the number of inputs must be whole numbers from 0 up.")
    if not np.isfinite(study.bands).all():
        raise ClaimdashError("The limits of bands must be numbers.")
    for model, settings in study.settings.items():
        known = MODELS[model].settings_for(study.task) if model in MODELS else {}
        for name, value in settings.items():
            if name not in known:
                raise ClaimdashError(
                    f'{model} has no setting "{name}". It has: {", ".join(known) or "none"}.'
                )
            if not known[name].allows(value):
                usual = ", ".join(map(str, known[name].choices))
                raise ClaimdashError(f"{model}.{name} cannot be {value}. Usual values are: {usual}.")


def _models(table: Table, study: Study, asked: Sequence[str] | None) -> tuple[str, ...]:
    """In the catalogue's order, which has the quick ones first, and always with the baseline."""
    if asked is None:
        asked = PUBLISHED_MODELS if study.published else usual_models(table, study)
    suitable = [model for model, entry in MODELS.items() if study.task in entry.tasks]
    if unknown := [model for model in asked if model not in suitable]:
        what = "classes" if study.task == "classification" else "amounts"
        offered = ", ".join(model for model in suitable if model != "estimate")
        raise ClaimdashError(f'There is no model "{unknown[0]}" for {what}. Choose from: {offered}.')
    chosen = {"baseline", *asked} - {"estimate"} | ({"estimate"} if study.estimate else set())
    if "ensemble" in chosen and len(chosen - {"baseline", "estimate", "ensemble"}) < 2:
        chosen |= set(MAIN_MODELS)
    return tuple(model for model in suitable if model in chosen)


def _columns(table: Table, study: Study, keep: Sequence[str]) -> dict[str, Any]:
    cutoff = MISSING_CUTOFF if study.missing_cutoff is None else study.missing_cutoff
    found = left_out(table, study.target, missing_cutoff=cutoff, moment=study.moment, later=study.later)
    reasons = {name: each.reason for name, each in found.items()}
    if study.group and study.group not in reasons:
        reasons[study.group] = "It keeps related rows in one fold, so a model never meets its values again."
    calendar = calendar_columns(table, study.target) if study.time else []
    calendar = [name for name in calendar if name not in reasons]
    reasons |= dict.fromkeys(calendar, TOO_RECENT)
    kept = {name: reasons.pop(name) for name in keep if name in reasons}
    undated = [] if study.published else [n for n in calendar if n in reasons and table.kinds[n] == "date"]
    reasons = {name: reason for name, reason in reasons.items() if name not in undated}
    reasons |= {name: "You left it out." for name in study.dropped if name not in reasons}
    if study.exposure:
        reasons[study.exposure] = "It is the exposure: amounts are modelled per unit of it."
    if study.fold_column:
        reasons[study.fold_column] = "It gives the folds."
    others = [name for name in table.columns() if name != study.target]
    inputs = tuple(name for name in others if name not in reasons)
    if not inputs:
        why = " ".join(f"{name}: {reasons[name]}" for name in others[:5])
        raise ClaimdashError(
            f'No column is left to predict "{study.target}" from. Bring one back, or pick another. {why}'
        )
    return {
        "inputs": inputs,
        "undated": tuple(name for name in undated if name in inputs),
        "left_out": {name: reasons[name] for name in others if name in reasons},
        "kept": {name: reason for name, reason in kept.items() if name in inputs},
    }


def replan(table: Table, study: Study, **changes: Any) -> Study:
    """The same choices on another table, such as next month's, where columns are checked afresh."""
    derived = ("inputs", "left_out", "kept", "undated", "dropped")
    choices = {name: value for name, value in vars(study).items() if name not in derived}
    for name in study.inputs:
        table.require(name)
    drop = [
        name
        for name in table.columns()
        if name in study.dropped or name not in (*study.inputs, *study.left_out, study.target)
    ]
    return plan_study(table, drop=drop, keep=list(study.kept), **choices | changes)


def improved(run: Run, seconds: float) -> Study:
    """The run's study with tuning and a blend. The time budget becomes trials, so that it repeats exactly."""
    tunable = [model for model in run.trained if model != "ensemble"]
    untuned = (
        sum(run.results[model].seconds for model in tunable) / cpu_count() / tuning_cost(run.study.trials)
    )
    trials = max((n for n in range(2, MOST_TRIALS + 1) if untuned * tuning_cost(n) <= seconds), default=2)
    models = _models(run.table, run.study, tunable + ["ensemble"] * (len(tunable) > 1))
    return dataclasses.replace(run.study, trials=trials, models=models)
