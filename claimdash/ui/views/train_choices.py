"""The Train page's controls. Each draws itself and returns its part of the study."""

from typing import Any

import streamlit as st

from claimdash.book import roles
from claimdash.book.chronology import year_columns
from claimdash.book.understanding import book_of
from claimdash.checks import maturity
from claimdash.checks.amounts import odd_amounts
from claimdash.leakage.inputs import MISSING_CUTOFF, running_figures, why_before_the_outcome
from claimdash.modelling.catalogue import MODELS, model_name
from claimdash.modelling.plan import Plan
from claimdash.modelling.planning import LARGE_LOSS_CAP, offered_models, thirds
from claimdash.modelling.study import MOST_FOLDS
from claimdash.table import Table
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import keep
from claimdash.wording import day

Choices = dict[str, Any]

VALIDATIONS = ("Folds", "Hold-out", "Later periods")
MOMENTS = {"arrival": "On the day it comes in", "review": "At a review"}


def form(table: Table, target: str) -> Choices:
    """Whether a number is an amount, bands of one, or codes for classes."""
    if table.kinds[target] != "number" or roles.task_of(table, target) == "classification":
        return {}
    if (
        keep(st.segmented_control, "As", ["An amount", "Bands"], key=f"form:{target}", default="An amount")
        != "Bands"
    ):
        return {}
    limits = thirds(table.frame[target])
    low, high = (
        keep(st.number_input, label, key=f"{label}:{target}", default=limit, format="%g", width=150)
        for label, limit in (("Low is up to", limits[0]), ("High is over", limits[-1]))
    )
    return {"bands": (low, high)}


def moment(table: Table, target: str) -> Choices:
    """Asked only where the file has running figures."""
    if not running_figures(table, target) or why_before_the_outcome(table, target):
        return {}
    chosen = keep(
        st.segmented_control,
        "When will the model see a claim?",
        list(MOMENTS),
        format_func=MOMENTS.get,
        key="moment",
        default="arrival",
        help="Figures such as the amount paid so far are known at a review, but not when a claim comes in.",
    )
    return {"moment": chosen}


def validation(table: Table, target: str) -> Choices:
    times = [*table.columns("date"), *year_columns(table)]
    offered = VALIDATIONS if (times := [name for name in times if name != target]) else VALIDATIONS[:2]
    biased = bool(times and maturity.calendar_columns(table, target))
    kind = keep(
        st.segmented_control,
        "Test on",
        offered,
        key=f"validation:{biased}",
        default="Later periods" if biased else "Folds",
        help="Folds: every claim is tested once, by a model trained on the other folds. "
        "Later periods: train on the past and test on what came next, as in real use.",
    )
    if kind == "Hold-out":
        share = keep(st.slider, "Held out (%)", 10, 60, step=5, key="holdout", default=20, width=220)
        return {"holdout": share / 100}
    if kind == "Folds":
        return {"folds": keep(st.number_input, "Folds", 2, MOST_FOLDS, key="folds", default=10, width=130)}
    usual = roles.time_column(table, target)
    return {
        "time": keep(
            st.selectbox, "By", times, key="time", default=usual if usual in times else times[0], width=220
        ),
        "folds": keep(st.number_input, "Periods to test", 1, 6, key="periods", default=1, width=130),
    }


def mature_periods(table: Table, target: str) -> Choices:
    if not (immature := maturity.immature_from(table, target)):
        return {}
    name, start = immature
    label = plain(f"Leave out the immature periods ({name} from {day(start)})")
    wanted = keep(st.toggle, label, key=f"mature:{target}", default=False)
    return {"before": (name, start.date().isoformat())} if wanted else {}


def models(table: Table, usual: Plan) -> Choices:
    offered = offered_models(table, usual)
    offered.sort(key=lambda model: model not in usual.models)
    chosen = []
    for start in range(0, len(offered), 3):
        for model, column in zip(offered[start : start + 3], st.columns(3, gap="small"), strict=False):
            label = f"**{model_name(model, usual.task)}**  \n:small[{MODELS[model].good_for}]"
            key, default = f"model:{usual.task}:{model}", model in usual.models
            with column:
                chosen += [model] * keep(st.checkbox, label, key=key, default=default)
    st.caption("A baseline always stands beside them: it names the commonest class, or gives the average.")
    return {"models": chosen}


def amounts(table: Table, usual: Plan) -> Choices:
    if usual.task != "regression":
        return {}
    numbers = [None, *(name for name in book_of(table).measures if name != usual.target)]

    def column(label: str, default: str | None, help: str) -> str | None:
        options = {
            "format_func": lambda name: name or "None",
            "help": help,
            "width": 260,
            "placeholder": "None",
        }
        return keep(st.selectbox, label, numbers, key=f"{label}:{usual.target}", default=default, **options)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        exposure = column(
            "Exposure", usual.exposure, "The time at risk, such as the share of a year insured."
        )
        estimate = column("Your own estimate", None, "It joins the leaderboard: does any model beat it?")
        capped = keep(
            st.toggle,
            "Cap the largest 1% of losses in training",
            key=f"cap:{usual.target}",
            default=bool(usual.cap),
            help="Predictions are loaded to make up the total. Scores always use the true amounts.",
        )
        counts = bool(odd_amounts(table, usual.target)) and keep(
            st.toggle, "Count refunds and absurd amounts too", key=f"odd:{usual.target}", default=False
        )
    return {
        "counts_odd": counts,
        "exposure": exposure,
        "estimate": estimate,
        "cap": LARGE_LOSS_CAP if capped else None,
    }


def expert(table: Table, usual: Plan, chosen: list[str]) -> Choices:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        cutoff = keep(
            st.slider,
            "Leave out columns emptier than",
            0.05,
            1.0,
            step=0.05,
            format="percent",
            key="missing_cutoff",
            default=MISSING_CUTOFF,
            width=260,
        )
        top = keep(
            st.number_input,
            "Keep the top inputs",
            1,
            key="top_inputs",
            default=None,
            placeholder="All",
            width=180,
            help="By information gain, worked out again inside each fold.",
        )
        seed = keep(st.number_input, "Seed", 0, 2**31 - 1, key="seed", default=0, width=140)
    settings = {model: own for model in chosen if (own := _settings(model, usual))}
    return {
        "missing_cutoff": None if cutoff == MISSING_CUTOFF else cutoff,
        "top_inputs": top,
        "seed": seed,
        "settings": settings,
    }


def _settings(model: str, usual: Plan) -> Choices:
    chosen = {}
    with st.container(horizontal=True, gap="medium"):
        for name, setting in MODELS[model].settings_for(usual.task).items():
            chosen[name] = keep(
                st.selectbox,
                f"{model_name(model, usual.task)}: {setting.label}",
                [None, *setting.choices],
                format_func=lambda value: "Automatic" if value is None else str(value).capitalize(),
                placeholder="Automatic",
                key=f"setting:{model}:{name}",
                default=None,
                width=360,
            )
    return {name: value for name, value in chosen.items() if value is not None}
