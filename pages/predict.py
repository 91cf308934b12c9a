import streamlit as st

from claimdash.ui.views import decide, forecast, predict, predict_form
from claimdash.ui.widgets import steps

run = steps.need_run()
if not run.trained:
    st.info("No model finished in this run, so there is nothing to predict with.")
    steps.next_step("train")
    st.stop()

views = {
    "New claims": predict.show_file,
    "One claim": predict_form.show,
    "Decide": decide.show,
    "Save and repeat": predict.show_keep,
}
if run.study.is_forecast:
    views = {"Open claims": forecast.show, "Save and repeat": predict.show_repeat}
elif predict.undecided(run):
    views = {"Undecided claims": predict.show_undecided} | views
for tab, show in zip(
    st.tabs(list(views), key=f"predict-tab-{next(iter(views))}", on_change="rerun"),
    views.values(),
    strict=True,
):
    if tab.open:
        with tab:
            show(run)

steps.next_step("report")
