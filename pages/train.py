import streamlit as st

from claimdash.comparing.method import published_words
from claimdash.comparing.outlook import outlook
from claimdash.project.drafting import draft, subject_of
from claimdash.ui import workspace
from claimdash.ui.views import train_choices, train_inputs, training
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import show_findings
from claimdash.ui.widgets.text import plain

project = steps.need_project()
if workspace.current().training:
    training.watch()
    st.stop()
training.show_ending()
plan = draft(project)
table, study = subject_of(project, plan), plan.study

train_choices.question(project, plan)
with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    if study.question is None:
        train_choices.target(table, plan)
    elif study.question == "outcome":
        train_choices.outcome(project, plan)
    if not study.published:
        train_choices.validation(table, plan)
    has_moments = not (study.published or study.question) and train_choices.moment(table, plan)
summary = st.container()
if study.question in (None, "outcome"):
    train_choices.mature_periods(table, plan)
if not study.is_forecast:
    train_choices.amounts(table, plan)

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.subheader("Models", anchor=False)
    if study.question is None:
        train_choices.published(plan)
if study.published:
    st.markdown(f"{published_words(plan)} Ten folds, with the paid and reserve figures among the inputs.")
else:
    train_choices.models(table, plan)
train_inputs.show(table, plan)
if not study.published:
    with st.expander("More settings"):
        train_choices.expert(plan)

with summary:
    if not plan.inputs:
        st.info(
            plain(
                f"No column is left to predict {plan.target} from. Join a file that says more "
                "about these claims "
            )
            + " on the Data page, or bring a column back below."
        )
        st.stop()
    sentences, findings = outlook(table, plan)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(sentences[0])}**  \n{plain(' '.join(sentences[1:]))}", width="stretch")
        if has_moments and st.button("Try both moments", help="On the day it comes in, and at a review."):
            training.start([study.changed(moment=each) for each in ("review", "arrival")], "Set-ups")
        if st.button("Train", type="primary", icon=":material/play_arrow:"):
            training.start([study])
    show_findings(table, findings)
if project.runs:
    steps.next_step("compare")
