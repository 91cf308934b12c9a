import streamlit as st

from claimdash.charts import explaining as charts
from claimdash.errors import ClaimdashError
from claimdash.explaining import segments
from claimdash.explaining.importance import ranked_factors
from claimdash.ui import card
from claimdash.ui.views import explain
from claimdash.ui.widgets import steps
from claimdash.ui.workspace import keep

VIEWS = ["What matters", "One column", "One claim", "Weak spots", "Tree rules"]

run = steps.need_run()
if not run.trained:
    raise ClaimdashError("No model finished in this run, so there is nothing to explain. Train again.")
views, chooser = st.columns([3, 1], vertical_alignment="bottom")
with views:
    view = keep(
        st.segmented_control,
        "Show",
        VIEWS,
        key="explain_view",
        default=VIEWS[0],
        label_visibility="collapsed",
    )
with chooser:
    model = "tree" if view == "Tree rules" else explain.choose_model(run)
explain.warn_if_no_skill(run)

with st.spinner("Asking the model"):
    if view == "What matters":
        card.show(charts.what_matters(run, model))

    elif view == "One column":
        names = ranked_factors(run, model)
        with st.container(horizontal=True):
            name = keep(st.selectbox, "Column", names, key="explain_column", default=names[0], width=400)
            with st.container(width=300):
                label = explain.choose_class(run)
        card.show(charts.one_input(run, model, name, label))

    elif view == "One claim":
        explain.show_claim(run, model)

    elif view == "Weak spots":
        card.show(charts.weak_spots(run, model))
        if names := segments.segment_columns(run):
            first = next(iter(segments.worst_levels(run, model)["Column"]), names[0])
            name = keep(st.selectbox, "Score by", names, key="segment_column", default=first, width=400)
            card.show(charts.score_by(run, model, name))

    else:
        card.show(charts.rules_of_the_tree(run))

steps.next_step("predict")
