"""One claim, typed in."""

from typing import Any

import pandas as pd
import streamlit as st

from claimdash.exploring import columns
from claimdash.modelling.features.inputs import BLANK
from claimdash.modelling.run import Run
from claimdash.predicting import drift, scoring, typed
from claimdash.table import Table
from claimdash.ui.views.explain import model_in_use, warn_if_no_skill
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import keep
from claimdash.wording import amount, listing

FIELDS_ABREAST = 3


def show(run: Run) -> None:
    warn_if_no_skill(run)
    fields, answer = st.columns([2, 1], gap="large")
    names, values = scoring.needed(run), {}
    with fields:
        for at, name in enumerate(names):
            if at % FIELDS_ABREAST == 0:
                places = st.columns(FIELDS_ABREAST)
            with places[at % FIELDS_ABREAST]:
                values[name] = _field(run.table, name)
    with answer:
        model = model_in_use(run)
        with st.container(border=True):
            given = {
                name: None if value == BLANK else value
                for name, value in values.items()
                if value not in (None, "")
            }
            if not given:
                st.markdown("Fill in what you know. The rest is averaged over past claims like this one.")
            else:
                with st.spinner("Predicting…"):
                    _show_answer(run, model, typed.answer(run, model, given), run.plan.exposure not in given)


def _field(table: Table, name: str) -> Any:
    label, key = plain(name), f"claim:{name}"
    match table.kinds[name]:
        case "number":
            return keep(st.number_input, label, key=key, default=None, value=None, format="%.15g", step=1.0)
        case "date":
            limits = {"min_value": "1800-01-01", "max_value": "2200-12-31", "format": "YYYY-MM-DD"}
            return keep(st.date_input, label, key=key, default=None, value=None, **limits)
        case "category" if len(table.frame[name].cat.categories) <= columns.MOST_CHOICES:
            return keep(
                st.selectbox,
                label,
                [*columns.commonest(table, name), *([BLANK] if table.frame[name].hasnans else [])],
                key=key,
                default=None,
                index=None,
                placeholder="",
            )
    return keep(st.text_input, label, key=key, default="")


def _show_answer(run: Run, model: str, answer: typed.Answer, per_unit: bool) -> None:
    result, exposure = answer.result, run.plan.exposure
    title = plain(
        f"Predicted {run.target.name}" + (f" for one unit of {exposure}" if exposure and per_unit else "")
    )
    for caution in answer.cautions:
        st.warning(plain(caution))
    if pd.isna(result[scoring.PREDICTION]):
        st.warning(plain(f"{exposure} cannot be negative."))
        return
    if run.target.classes:
        st.metric(title, plain(result[scoring.PREDICTION]))
        chances = {label: result[scoring.chance_name(label)] for label in run.target.classes}
        for label in sorted(chances, key=lambda label: -chances[label])[:6]:
            st.progress(min(chances[label], 1.0), plain(f"{label}: {chances[label]:.1%}"))
    else:
        st.metric(title, amount(result[scoring.PREDICTION]))
        st.markdown(plain(f"Likely range: {amount(result[scoring.LOW])} to {amount(result[scoring.HIGH])}"))
        st.caption(plain(drift.range_meaning(run, model)))
    st.markdown("\n".join(f"- {plain(reason)}" for reason in answer.reasons))
    if answer.averaged_over:
        st.caption(
            plain(f"Averaged over {listing(answer.averaged_over, 4)}, as they are in similar past claims.")
        )
    st.caption(plain(" ".join(scoring.reading_the_answer(run, model))))
    for finding in scoring.refit_findings(run, model):
        st.warning(plain(f"{finding.message} {finding.remedy}"))
