"""From a study and a table to a plan, checked before any training."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, Concatenate, ParamSpec

import numpy as np
import pandas as pd
from joblib import cpu_count
from msgspec import UNSET

from claimdash.book import bands, identity, roles
from claimdash.book.understanding import book_of
from claimdash.checks.amounts import odd_amounts
from claimdash.checks.maturity import calendar_columns, immature_from, telling_the_date
from claimdash.errors import ClaimdashError
from claimdash.forecasting import panel
from claimdash.forecasting.open_claims import USUAL_TESTS
from claimdash.leakage import inputs as leakage
from claimdash.modelling import questions
from claimdash.modelling.catalogue import MODELS, MOST_STANDARD_ROWS, YARDSTICKS
from claimdash.modelling.plan import Plan
from claimdash.modelling.run import Run
from claimdash.modelling.running.inner import is_even
from claimdash.modelling.running.tuning import MOST_TRIALS, tuning_cost
from claimdash.modelling.study import MOST_FOLDS, Study, Task
from claimdash.modelling.target import LARGEST_COUNT
from claimdash.table import Kind, Table

Options = ParamSpec("Options")

MAIN_MODELS = ("linear", "boosting", "forest")
FORECAST_MODELS = ("linear", "boosting", "ensemble")
PUBLISHED_MODELS = ("forest", "svm")
USUAL_FOLDS = 10
CLOCK_TICK = 1 / 64  # Seconds. Windows times a quicker fit as nothing.
LARGE_LOSS_CAP = 0.99
# One loss this large a part of the total would be all that a model learns.
SWAMPING_LOSS = 0.05
TOO_RECENT = "It says how recent a claim is, and the recent ones here are the quick ones."


def plan_of(table: Table, study: Study) -> Plan:
    study = questions.spelled_out(table, study)
    table = questions.subject(table, study)
    if panel.is_panel(table):
        return _of_panel(table, study)
    target = panel.FINAL if table.question == "new_cost" else study.target or roles.likely_target(table)
    if target is None:
        raise ClaimdashError(
            "No column can be predicted. Add one with an outcome, such as a status or an amount."
        )
    for name in (target, *study.drop, *study.keep, *(study.later or ())):
        table.require(name)
    task = _task(table, study, target)
    if (
        study.validation == "folds"
        and not (study.folds or study.published)
        and _only_the_quick_ones(table, target)
    ):
        study = replace(study, time=roles.time_column(table, target))  # Random folds flatter most there.
    odd = odd_amounts(table, target) if task == "regression" and target not in study.keep else ()
    amounts = table.frame[target][~table.frame[target].isin(odd)] if odd else table.frame[target]
    plan = Plan(
        study,
        target,
        task,
        models=(),
        moment=study.moment or ("review" if study.published else "arrival"),
        folds=study.folds or (1 if study.time else USUAL_FOLDS),
        group=identity.group_column(table) if study.group is UNSET else study.group,
        exposure=_exposure(table, target, task) if study.exposure is UNSET else study.exposure,
        cap=_cap(amounts, task) if study.cap is UNSET else study.cap,
        bands=thirds(amounts) if isinstance(study.bands, str) else tuple(sorted(set(study.bands))),
        before=study.before or (first_immature(table, target) if study.mature else None),
        odd_amounts=odd,
        standard=study.published and bool(amounts.count() <= MOST_STANDARD_ROWS),
    )
    check(table, plan)
    return replace(plan, models=_models(table, plan, study.models), **_columns(table, plan))


def _only_the_quick_ones(table: Table, target: str) -> bool:
    return table.question != "new_cost" and bool(calendar_columns(table, target))


def _of_panel(table: Table, study: Study) -> Plan:
    """Past dates are the folds, the simple method is the exposure, and the reserves are the estimate."""
    target, book = panel.target_of(table), book_of(table)
    if study.bands or study.published or study.holdout or study.time or study.fold_column:
        raise ClaimdashError(
            "A forecast is tested on past dates, so it takes no bands, recipe or other way to test."
        )
    for name in (*study.drop, *study.keep, *(study.later or ())):
        table.require(name)
    rival = panel.RESERVE if target == panel.TO_PAY and panel.RESERVE in table.kinds else None
    study = replace(study, target=None, estimate=rival)
    cutoff = leakage.cutoff_or_usual(study.missing_cutoff)
    reasons = leakage.never_inputs(table, cutoff) | dict.fromkeys(study.later or (), "It is filled in later.")
    kept = {name: reasons.pop(name) for name in study.keep if name in reasons}
    reasons |= {name: "You left it out." for name in study.drop if name not in reasons}
    others = [name for name in book.columns if name not in (target, *panel.BOOKKEEPING)]
    plan = Plan(
        study,
        target,
        "regression",
        models=(),
        moment="review",
        folds=study.folds or USUAL_TESTS,
        group=None,
        exposure=panel.SIMPLE,
        cap=None,
        bands=(),
        inputs=tuple(name for name in others if name not in reasons),
        left_out={name: reasons[name] for name in others if name in reasons},
        kept=kept,
    )
    _check_numbers(plan)
    return replace(
        plan, models=_models(table, plan, FORECAST_MODELS if study.models is None else study.models)
    )


def _planning(study: Callable[Options, Study]) -> Callable[Concatenate[Table, Options], Plan]:
    """Gives `plan_study` the signature of `Study`, so that each option is declared once."""

    def plan_study(table: Table, *target: Options.args, **options: Options.kwargs) -> Plan:
        """What a study comes to on this table. The options are the fields of `Study`."""
        return plan_of(table, study(*target, **options))

    usual = study()  # type: ignore[call-arg]
    own = [
        each.replace(default=getattr(usual, each.name))
        for each in inspect.signature(study).parameters.values()
    ]
    first = inspect.signature(plan_study).parameters["table"]
    plan_study.__signature__ = inspect.Signature([first, *own], return_annotation=Plan)  # type: ignore[attr-defined]
    return plan_study


plan_study = _planning(Study)


def repeatable(run: Run) -> Study:
    """The run's study, for other claims too: a cut-off at the immature periods is worked out afresh."""
    if run.study.is_forecast:
        return replace(run.study, estimate=None)
    study = replace(run.study, target=None if run.study.question == "new_cost" else run.plan.target)
    if study.before and study.before == first_immature(run.table, run.plan.target):
        return replace(study, before=None, mature=True)
    return study


def first_immature(table: Table, target: str) -> tuple[str, str] | None:
    found = immature_from(table, target)
    return (found[0], found[1].date().isoformat()) if found else None


def improved(run: Run, seconds: float) -> Plan:
    """The run's plan with tuning and a blend. The time budget becomes trials, so that it repeats exactly."""
    tunable = [model for model in run.trained if model != "ensemble"]
    spent = max(sum(run.results[model].seconds for model in tunable), CLOCK_TICK)
    untuned = spent / cpu_count() / tuning_cost(run.study.trials)
    trials = max((n for n in range(2, MOST_TRIALS + 1) if untuned * tuning_cost(n) <= seconds), default=2)
    models = _models(run.table, run.plan, tunable + (["ensemble"] if len(tunable) > 1 else []))
    return run.plan.asking(trials=trials, models=models)


def offered_models(table: Table, plan: Plan) -> list[str]:
    table = questions.subject(table, plan.study)
    amounts = table.frame[plan.target]
    amounts = amounts[~amounts.isin(plan.odd_amounts)] if plan.odd_amounts else amounts
    often_zero = (
        not plan.study.is_forecast
        and plan.task == "regression"
        and amounts.min() == 0
        and amounts.max() > LARGEST_COUNT
    )
    return [
        model
        for model, entry in MODELS.items()
        if plan.task in entry.tasks and model not in YARDSTICKS and (often_zero or model != "two_stages")
    ]


def thirds(amounts: pd.Series) -> tuple[float, ...]:
    """Round limits for low, fair and high. If most amounts are zero, the others are cut in half."""
    ordered = np.sort(amounts.dropna())
    limits = bands.rounded(ordered, [1 / 3, 2 / 3]) if len(ordered) else ordered
    if len(limits) == 1 and (ordered > limits[0]).any():
        limits = np.union1d(limits, bands.rounded(ordered[ordered > limits[0]], [0.5]))
    return tuple(limits.tolist())


def check(table: Table, plan: Plan) -> None:
    for name in (plan.target, *plan.inputs):
        table.require(name)
    _task(table, plan.pinned(), plan.target)
    _models(table, plan, plan.models)
    _check_columns(table, plan)
    _check_numbers(plan)


def _task(table: Table, study: Study, target: str) -> Task:
    kind = table.kinds[target]
    if kind in ("identifier", "date") or target in book_of(table).identifiers:
        what = "a date" if kind == "date" else "an identifier"
        raise ClaimdashError(f'"{target}" is {what}. Pick an outcome, such as a status or an amount.')
    if kind != "number" and (study.bands or study.task == "regression"):
        raise ClaimdashError(f'"{target}" does not hold numbers, so it cannot be treated as an amount.')
    if study.bands and study.task == "regression":
        raise ClaimdashError("Bands make classes of an amount. Leave out either the bands or the task.")
    return study.task or ("classification" if study.bands else roles.task_of(table, target))


def _exposure(table: Table, target: str, task: Task) -> str | None:
    return roles.exposure_column(table, target) if task == "regression" else None


def _cap(amounts: pd.Series, task: Task) -> float | None:
    if task != "regression" or amounts.count() < 200:
        return None
    return LARGE_LOSS_CAP if amounts.abs().max() > SWAMPING_LOSS * amounts.abs().sum() else None


def _check_columns(table: Table, plan: Plan) -> None:
    study = plan.study
    needs: list[tuple[str, str | None, tuple[Kind, ...]]] = [
        ("the exposure", plan.exposure, ("number",)),
        ("the estimate", study.estimate, ("number",)),
        ("the time", study.time, ("date", "number")),
        ("the date to stop at", study.before and study.before[0], ("date",)),
        ("the group", plan.group, ()),
        ("the fold column", study.fold_column, ()),
    ]
    for role, name, kinds in needs:
        if name is None:
            continue
        table.require(name)
        if name == plan.target:
            raise ClaimdashError(f'"{name}" is what you predict, so it cannot also be {role}.')
        if name not in table.columns(*kinds):
            raise ClaimdashError(f'"{name}" cannot be {role}: that needs a {" or ".join(kinds)} column.')
    if plan.task == "classification" and (plan.exposure or study.estimate):
        raise ClaimdashError(
            f'An exposure or an estimate needs an amount to predict, and "{plan.target}" has classes.'
        )


def _check_numbers(plan: Plan) -> None:
    if both := set(plan.study.drop) & set(plan.study.keep):
        raise ClaimdashError(f'"{min(both)}" cannot be both left out and brought back.')
    if plan.folds < 2 and plan.study.validation == "folds":
        raise ClaimdashError(f"Choose 2 to {MOST_FOLDS} folds.")
    for model, settings in plan.study.settings.items():
        known = MODELS[model].settings_for(plan.task) if model in MODELS else {}
        for name, value in settings.items():
            if name not in known:
                raise ClaimdashError(
                    f'{model} has no setting "{name}". It has: {", ".join(known) or "none"}.'
                )
            if not known[name].allows(value):
                usual = ", ".join(map(str, known[name].choices))
                raise ClaimdashError(f"{model}.{name} cannot be {value}. Usual values are: {usual}.")


def _models(table: Table, plan: Plan, asked: Collection[str] | None) -> tuple[str, ...]:
    """In the catalogue's order, which has the quick ones first, and always with the baseline."""
    if asked is None:
        usual = (*MAIN_MODELS, "svm" if plan.task == "classification" else "two_stages")
        asked = PUBLISHED_MODELS if plan.study.published else set(usual) & set(offered_models(table, plan))
    suitable = [model for model, entry in MODELS.items() if plan.task in entry.tasks]
    if unknown := [model for model in asked if model not in suitable]:
        what = "classes" if plan.task == "classification" else "amounts"
        offered = ", ".join(model for model in suitable if model != "estimate")
        raise ClaimdashError(f'There is no model "{unknown[0]}" for {what}. Choose from: {offered}.')
    chosen = {"baseline", *asked} - {"estimate"} | ({"estimate"} if plan.study.estimate else set())
    if "ensemble" in chosen and len(chosen - {"baseline", "estimate", "ensemble"}) < 2 - is_even(plan):
        chosen |= set(MAIN_MODELS)
    return tuple(model for model in suitable if model in chosen)


def _columns(table: Table, plan: Plan) -> dict[str, Any]:
    study, target = plan.study, plan.target
    cutoff = leakage.cutoff_or_usual(study.missing_cutoff)
    found = leakage.left_out(table, target, missing_cutoff=cutoff)
    reasons = {name: each.reason for name, each in found.items()}
    snapshot = leakage.why_before_the_outcome(table, target)
    running = [*leakage.running_figures(table, target), *(study.later or ())]
    if plan.moment == "arrival":
        unknown = study.later or () if snapshot else running
        reasons = dict.fromkeys(unknown, "It is not yet known on the day that a claim comes in.") | reasons
    if not plan.bands and plan.task == "classification":
        reasons = leakage.protected(table, target) | reasons
    if plan.group and plan.group not in reasons:
        reasons[plan.group] = "It keeps related rows in one fold, so a model never meets its values again."
    calendar = calendar_columns(table, target) if table.question != "new_cost" and not study.published else []
    if table.question == "outcome" and not plan.before and (immature := immature_from(table, target)):
        calendar = telling_the_date(table, target, immature[0])
    calendar = [name for name in calendar if name not in reasons]
    reasons |= dict.fromkeys(calendar, TOO_RECENT)
    kept = {name: reasons.pop(name) for name in study.keep if name in reasons}
    undated = [] if study.published else [n for n in calendar if n in reasons and table.kinds[n] == "date"]
    reasons = {name: reason for name, reason in reasons.items() if name not in undated}
    reasons |= {name: "You left it out." for name in study.drop if name not in reasons}
    if plan.exposure:
        reasons[plan.exposure] = "It is the exposure: amounts are modelled per unit of it."
    if study.fold_column:
        reasons[study.fold_column] = "It gives the folds."
    others = [name for name in table.columns() if name != target]
    inputs = tuple(name for name in others if name not in reasons)
    return {
        "inputs": inputs,
        "left_out": {name: reasons[name] for name in others if name in reasons},
        "kept": {name: reason for name, reason in kept.items() if name in inputs},
        "running": tuple(name for name in inputs if name in running and name not in kept),
        "snapshot": snapshot,
        "undated": tuple(name for name in undated if name in inputs),
    }
