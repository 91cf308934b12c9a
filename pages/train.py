import streamlit as st

from claimdash.book.roles import likely_target, possible_targets
from claimdash.comparing.outlook import outlook
from claimdash.errors import ClaimdashError
from claimdash.modelling.planning import plan_study
from claimdash.ui import workspace
from claimdash.ui.views import train_choices, train_inputs, training
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import show_findings
from claimdash.ui.widgets.text import plain

table, space = steps.need_table(), workspace.current()
if space.training:
    training.watch()
    st.stop()
training.show_ending()
if not possible_targets(table):
    raise ClaimdashError(
        "No column can be predicted. Add one with an outcome, such as a status or an amount."
    )

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    target = workspace.keep(
        st.selectbox,
        "Predict",
        possible_targets(table),
        key="target",
        default=likely_target(table),
        width=280,
    )
    choices = train_choices.form(table, target)
    published = space.settings.get("published", False)
    choices |= {"published": True} if published else train_choices.validation(table, target)
    choices |= train_choices.moment(table, target)
summary = st.container()
choices |= train_choices.mature_periods(table, target)
usual = plan_study(table, target, keep=table.columns(), **choices)
choices |= train_choices.amounts(table, usual)

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader("Models", anchor=False)
    workspace.keep(
        st.toggle, "As published", key="published", default=False, help="The recipe of Alamir et al. (2021)."
    )
if published:
    st.markdown("A random forest and an SVM with C = 1, on z-scores and one-hot columns, over ten folds.")
else:
    choices |= train_choices.models(table, usual)
inputs = st.container()
with st.expander("More settings"):
    choices |= train_choices.expert(table, usual, choices.get("models", []))
choices |= train_inputs.chosen(target)

with summary:
    study = plan_study(table, target, **choices)
with inputs:
    train_inputs.show(table, study)
with summary:
    sentences, findings = outlook(table, study)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(sentences[0])}**  \n{plain(' '.join(sentences[1:]))}", width="stretch")
        if "moment" in choices and st.button(
            "Try both moments", help="At a review, and on the day it comes in."
        ):
            both = [plan_study(table, target, **choices | {"moment": each}) for each in train_choices.MOMENTS]
            training.start(both, "Set-ups")
            st.rerun()
        st.button(
            "Train", type="primary", icon=":material/play_arrow:", on_click=training.start, args=([study],)
        )
    show_findings(table, findings)
if space.runs:
    steps.next_step("compare")
