"""The controls that the Explain page and the decisions share, and the view of one claim."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from claimdash import wording
from claimdash.book.values import label_counts
from claimdash.charts import explaining as explain
from claimdash.comparing.verdict import verdict
from claimdash.explaining import claim as claims
from claimdash.explaining.factors import default_class, outcome_words
from claimdash.explaining.importance import ranked_factors
from claimdash.exploring.columns import MOST_CHOICES
from claimdash.modelling.run import Run
from claimdash.ui import card
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import bind, keep


def choose_model(run: Run) -> str:
    """The model to look at. It has no say in predictions."""
    usual = steps.need_project().model_of(run)
    return keep(
        st.selectbox, "Model", run.trained, key=f"explained:{id(run)}", default=usual, format_func=run.name
    )


def model_in_use(run: Run) -> str:
    """The model that predicts: the best, unless the user chooses another."""
    return bind(
        st.selectbox,
        "Model",
        run.trained,
        key="model",
        now=steps.need_project().model_of(run),
        change=lambda project, model: replace(project, model=model),
        format_func=run.name,
    )


def choose_class(run: Run, page: str = "explain") -> int | None:
    """A code into the run's classes, or None for an amount."""
    classes, default = run.target.classes, default_class(run)
    if default is None:
        return None
    return classes.index(
        keep(
            st.selectbox, "Outcome", classes, key=f"{page}:class:{run.target.name}", default=classes[default]
        )
    )


def warn_if_no_skill(run: Run) -> None:
    if not verdict(run).has_skill:
        st.warning("No model clearly beat the baseline, so what follows may be chance. Don't act on it.")


def show_claim(run: Run, model: str) -> None:
    first = run.table.origin.iloc[run.rows[claims.striking_place(run, model)]]
    files, source = claims.sources(run), first["source"]
    with st.container(horizontal=True):
        if len(files) > 1:
            source = keep(st.selectbox, "File", files, key="claim_file", default=source, width=300)
        row = keep(
            st.number_input,
            "Row in the file",
            min_value=1,
            step=1,
            key=f"claim_row:{run.target.name}",
            default=int(first["row"]),
            width=200,
        )
        with st.container(width=300):
            label = choose_class(run)
    place = claims.place_of(run, source, row)
    if place is None:
        st.info(
            f"Row {row} was not among the claims that the model was tested on. "
            f"Try row {first['row']}, or score it on the Predict page."
        )
        return
    claim = claims.Claim(run, model, place)
    card.show(explain.one_claim(claim, label))
    st.subheader("What if one value were different?")
    names = [name for name in ranked_factors(run, model) if name in run.plan.inputs]
    which, value, answer = st.columns([2, 2, 3], vertical_alignment="bottom")
    with which:
        column = keep(st.selectbox, "Change", names, key="what_if", default=names[0])
    with value:
        changed = _new_value(claim, column)
    before, after = (
        wording.styled(wording.number)(each, explain.outcome_format(run))
        for each in claim.what_if(label, column, changed)
    )
    what = plain(f"{'The predicted' if label is None else 'The chance of'} {outcome_words(run, label)}")
    answer.markdown(
        f"{what} stays at **{before}**." if before == after else f"{what} goes from {before} to **{after}**."
    )
    st.caption("This is how the model would answer. It does not show that the change would cause that.")
    card.show_claims(run.table, run.rows[[place]], "This claim")


def _new_value(claim: claims.Claim, column: str) -> Any:
    table, now = claim.run.table, claim.frame[column].iloc[0]
    now, key = None if pd.isna(now) else now, f"what-if:{claim.position}:{column}"
    if table.kinds[column] == "number":
        return st.number_input("To", value=now, format="%.15g", step=1.0, key=key)
    if table.kinds[column] == "date":
        day = st.date_input("To", now, pd.Timestamp("1800-01-01"), pd.Timestamp("2201-01-01"), key=key)
        return now if now is not None and day == now.date() else pd.Timestamp(day)
    options = list(dict.fromkeys([now, *label_counts(table, column).index[:MOST_CHOICES], None]))
    return st.selectbox(
        "To", options, format_func=lambda value: "(blank)" if value is None else value, key=key
    )
