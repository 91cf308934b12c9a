"""The Train page's controls. Each shows a part of the project's study, and changes it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from claimdash.book import roles
from claimdash.book.chronology import year_columns
from claimdash.book.understanding import book_of
from claimdash.checks import maturity
from claimdash.checks.amounts import odd_amounts
from claimdash.forecasting import settled
from claimdash.leakage.inputs import cutoff_or_usual, running_figures, why_before_the_outcome
from claimdash.modelling import questions
from claimdash.modelling.catalogue import MODELS, YARDSTICKS, model_name
from claimdash.modelling.plan import Plan
from claimdash.modelling.planning import LARGE_LOSS_CAP, MAIN_MODELS, USUAL_FOLDS, offered_models
from claimdash.modelling.study import MOST_FOLDS
from claimdash.project.drafting import asking, draft, moving
from claimdash.project.project import Project
from claimdash.table import Table
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import bind
from claimdash.wording import day, listing

VALIDATIONS = {"folds": "Folds", "holdout": "Hold-out", "time": "Later periods"}
MOST_DATES = 10
ANY = "Any column"
MOMENTS = {"arrival": "On the day it comes in", "review": "At a review"}


def _ask(
    widget: Callable[..., Any], label: str, *args: Any, now: Any, sets: Any, key: str = "", **look: Any
) -> None:
    """`sets` is a field of the study, or a function from the plan and the new value to several."""

    def change(project: Any, new: Any) -> Any:
        return asking(project, **{sets: new} if isinstance(sets, str) else sets(draft(project), new))

    bind(widget, label, *args, key=key or label, now=now, change=change, **look)


def question(project: Project, plan: Plan) -> None:
    whys = {each: questions.why_not(project.rows, each) for each in questions.QUESTIONS}
    if not (offered := [each for each, why in whys.items() if not why]):
        return
    _ask(
        st.segmented_control,
        "Question",
        [*offered, ANY],
        now=plan.study.question or ANY,
        sets=lambda _, asked: {"question": None if asked == ANY else asked},
        format_func=lambda each: ANY if each == ANY else questions.QUESTIONS[each].short,
        label_visibility="collapsed",
    )
    learns = (
        questions.QUESTIONS[plan.study.question].learns
        if plan.study.question
        else "Any column, from the others, as the file has it."
    )
    money = questions.whole_book(project.rows).money
    lacking = (
        f" There is no forecast of the open claims' cost. {whys['open_cost']}"
        if whys["open_cost"] and money.open is not None and money.open.any()
        else ""
    )
    st.caption(plain(learns + lacking))


def outcome(project: Project, plan: Plan) -> None:
    now = questions.whole_book(project.rows)
    columns = [
        name
        for name in roles.possible_targets(now.claims)
        if roles.task_of(now.claims, name) == "classification"
    ]
    _ask(
        st.selectbox,
        "Will",
        list(dict.fromkeys([*questions.outcome_columns(project.rows), *columns])),
        now=plan.target,
        sets="target",
        width=220,
    )
    values = settled.outcomes(now, plan.target)
    _ask(
        st.multiselect,
        "Be",
        values,
        now=[each for each in values if each in plan.study.outcome],
        sets="outcome",
        select_all=False,
        width=280,
    )


def target(table: Table, plan: Plan) -> None:
    offered = list(dict.fromkeys([*roles.possible_targets(table), plan.target]))
    _ask(st.selectbox, "Predict", offered, now=plan.target, sets="target", width=280)
    if table.kinds[plan.target] != "number" or roles.task_of(table, plan.target) == "classification":
        return
    _ask(
        st.segmented_control,
        "As",
        ["An amount", "Bands"],
        now="Bands" if plan.bands else "An amount",
        sets=lambda _, form: {"bands": "thirds" if form == "Bands" else (), "models": None},
    )
    limits = {
        "Low is up to": lambda plan, low: {"bands": (low, plan.bands[-1])},
        "High is over": lambda plan, high: {"bands": (plan.bands[0], high)},
    }
    for (label, sets), now in zip(limits.items(), plan.bands[:1] + plan.bands[-1:], strict=False):
        _ask(st.number_input, label, now=now, sets=sets, format="%.15g", width=150)


def moment(table: Table, plan: Plan) -> bool:
    """Asked only where the file has running figures."""
    if not running_figures(table, plan.target) or why_before_the_outcome(table, plan.target):
        return False
    _ask(
        st.segmented_control,
        "When will the model see a claim?",
        list(MOMENTS),
        now=plan.moment,
        sets="moment",
        format_func=MOMENTS.get,
        help="Figures such as the amount paid so far are known at a review, but not when a claim comes in.",
    )
    return True


def validation(table: Table, plan: Plan) -> None:
    if plan.study.is_forecast:
        _ask(
            st.number_input,
            "Past dates to test on",
            1,
            MOST_DATES,
            now=min(plan.folds, MOST_DATES),
            sets="folds",
            width=170,
        )
        return
    study, usual = plan.study, roles.time_column(table, plan.target)
    times = [
        name
        for name in (*table.columns("date"), *year_columns(table), study.time)
        if name and name != plan.target
    ]
    ways = {
        "folds": {"time": None, "folds": USUAL_FOLDS},
        "holdout": {"holdout": 0.2},
        "time": {"time": usual if usual in times else next(iter(times), None)},
    }
    names = VALIDATIONS | ({"column": f"By {plain(study.fold_column)}"} if study.fold_column else {})
    _ask(
        st.segmented_control,
        "Test on",
        [kind for kind in names if times or kind != "time"],
        now=study.validation,
        sets=lambda _, kind: ways.get(kind, {}),
        format_func=names.get,
        help="Folds: every claim is tested once, by a model trained on the other folds. "
        "Later periods: train on the past and test on what came next, as in real use.",
    )
    if study.holdout:
        _ask(
            st.slider,
            "Held out",
            0.05,
            0.95,
            now=study.holdout,
            sets="holdout",
            step=0.05,
            format="percent",
            width=220,
        )
    elif study.time:
        _ask(
            st.selectbox,
            "By",
            list(dict.fromkeys(times)),
            now=study.time,
            sets=lambda plan, name: {"time": name, "folds": plan.study.folds},
            width=220,
        )
        _ask(st.number_input, "Periods to test", 1, MOST_FOLDS, now=plan.folds, sets="folds", width=130)
    elif not study.fold_column:
        _ask(st.number_input, "Folds", 2, MOST_FOLDS, now=plan.folds, sets="folds", width=130)


def mature_periods(table: Table, plan: Plan) -> None:
    if immature := maturity.immature_from(table, plan.target):
        label = plain(f"Leave out the immature periods ({immature[0]} from {day(immature[1])})")
        _ask(
            st.toggle,
            label,
            key="mature",
            now=bool(plan.before),
            sets=lambda _, on: {"mature": on, "before": None},
        )


def published(plan: Plan) -> None:
    recipe = {"time": None, "missing_cutoff": None}
    _ask(
        st.toggle,
        "As published",
        now=plan.study.published,
        sets=lambda _, on: {"published": on} | (recipe if on else {}),
        help="The recipe of Alamir et al. (2021).",
    )


def _ticked(plan: Plan) -> list[str]:
    models = plan.models if plan.study.models is None else plan.study.models
    return [model for model in models if model not in YARDSTICKS]


def models(table: Table, plan: Plan) -> None:
    offered = sorted(offered_models(table, plan), key=lambda model: model not in (*MAIN_MODELS, "svm"))
    for start in range(0, len(offered), 3):
        for model, column in zip(offered[start : start + 3], st.columns(3, gap="small"), strict=False):

            def tick(plan: Plan, on: bool, model: str = model) -> dict[str, Any]:
                return {"models": [each for each in _ticked(plan) if each != model] + ([model] if on else [])}

            label = f"**{model_name(model, plan.task)}**  \n:small[{MODELS[model].good_for}]"
            with column:
                _ask(st.checkbox, label, key=f"model:{model}", now=model in _ticked(plan), sets=tick)
    if plan.study.is_forecast:
        rivals = listing([plan.name(model) for model in plan.models if model in YARDSTICKS])
        st.caption(
            plain(
                f"Beside them: {rivals}. Here the blend is the plain mean of the simple method "
                "and the models."
            )
        )
        return
    st.caption("A baseline always stands beside them: it names the commonest class, or gives the average.")


def amounts(table: Table, plan: Plan) -> None:
    if plan.task != "regression":
        return
    numbers = [None, *(name for name in book_of(table).measures if name != plan.target)]
    columns = {
        "Exposure": ("exposure", plan.exposure, "The time at risk, such as the share of a year insured."),
        "Your own estimate": (
            "estimate",
            plan.study.estimate,
            "It joins the leaderboard: does any model beat it?",
        ),
    }
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        for label, (field, now, help) in columns.items():
            look: dict[str, Any] = {
                "format_func": lambda name: name or "None",
                "placeholder": "None",
                "help": help,
                "width": 260,
            }
            _ask(st.selectbox, label, list(dict.fromkeys([*numbers, now])), now=now, sets=field, **look)
        _ask(
            st.toggle,
            "Cap the largest 1% of losses in training",
            now=bool(plan.cap),
            sets=lambda _, on: {"cap": LARGE_LOSS_CAP if on else None},
            help="Predictions are loaded to make up the total. Scores always use the true amounts.",
        )
        if odd_amounts(table, plan.target):
            bind(
                st.toggle,
                "Count refunds and absurd amounts too",
                key="odd",
                now=not plan.odd_amounts,
                change=lambda project, on: moving(project, plan.target, on),
            )


def expert(plan: Plan) -> None:
    study = plan.study
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        _ask(
            st.slider,
            "Leave out columns emptier than",
            0.0,
            1.0,
            now=cutoff_or_usual(study.missing_cutoff),
            sets="missing_cutoff",
            step=0.05,
            format="percent",
            width=260,
        )
        _ask(
            st.number_input,
            "Keep the top inputs",
            1,
            now=study.top_inputs,
            sets="top_inputs",
            value=None,
            placeholder="All",
            width=180,
            help="By information gain, worked out again inside each fold.",
        )
        _ask(st.number_input, "Seed", 0, 2**31 - 1, now=study.seed, sets="seed", width=140)
    for model in _ticked(plan):
        with st.container(horizontal=True, gap="medium"):
            for name in MODELS[model].settings_for(plan.task):
                _setting(plan, model, name)


def _setting(plan: Plan, model: str, name: str) -> None:
    def sets(plan: Plan, value: Any) -> dict[str, Any]:
        own = {**plan.study.settings.get(model, {}), name: value}
        settings = {
            **plan.study.settings,
            model: {key: each for key, each in own.items() if each is not None},
        }
        return {"settings": {key: each for key, each in settings.items() if each}}

    setting, now = MODELS[model].settings[name], plan.study.settings.get(model, {}).get(name)
    _ask(
        st.selectbox,
        f"{model_name(model, plan.task)}: {setting.label}",
        list(dict.fromkeys([None, *setting.choices, now])),
        now=now,
        sets=sets,
        format_func=lambda value: "Automatic" if value is None else str(value).capitalize(),
        placeholder="Automatic",
        width=360,
    )
