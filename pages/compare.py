import streamlit as st

from claimdash.charts.comparing.scores import leaderboard
from claimdash.comparing import set_ups
from claimdash.comparing.verdict import usual_model, verdict
from claimdash.deciding.answer import answer
from claimdash.project.project import Project
from claimdash.ui import card, workspace
from claimdash.ui.views import compare as compare_views
from claimdash.ui.views import training
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import show_findings
from claimdash.ui.widgets.text import plain

if (job := workspace.current().job) and (so_far := job.so_far()):
    training.show_provisional(so_far)
    st.stop()
run, project = steps.need_run(), steps.need_project()
if len(project.runs) > 1 and project.set_up:
    names = dict(
        zip((each.number for each in project.set_ups if each.run), set_ups.names(project.runs), strict=True)
    )
    workspace.bind(
        st.selectbox,
        "Set-up",
        list(names),
        key="set_up",
        now=project.set_up.number,
        change=Project.choosing,
        format_func=names.get,
        width=560,
    )

found = verdict(run)
with st.container(border=True, gap="xsmall"):
    plainly = answer(run, usual_model(run), project.review_of(run)).found if run.trained else found.text
    st.markdown(f"**{plain(plainly)}**")
    for note in ([found.text] if found.text != plainly else []) + list(found.notes):
        st.markdown(f":small[{plain(note)}]")
    if found.suspects:
        compare_views.offer_to_leave_out(run, found.suspects)
card.show(leaderboard(run))
if not run.trained:
    steps.next_step("train")
    st.stop()

views = compare_views.views(run)
view = workspace.keep(
    st.segmented_control,
    "View",
    list(views),
    key="compare_view",
    default=next(iter(views)),
    label_visibility="collapsed",
)
views[view](run)
if run.findings:
    with st.expander(f"Limits of these results ({len(run.findings)})"):
        show_findings(run.table, run.findings)
if run.study.is_forecast:
    steps.next_step("predict", "See the forecast")
else:
    steps.next_step("explain")
