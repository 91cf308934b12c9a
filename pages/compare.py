import streamlit as st

from claimdash.charts.comparing.scores import leaderboard
from claimdash.comparing import set_ups
from claimdash.comparing.verdict import verdict
from claimdash.ui import card, workspace
from claimdash.ui.views import compare as compare_views
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import show_findings
from claimdash.ui.widgets.text import plain

run, space = steps.need_run(), workspace.current()
if len(space.runs) > 1:
    names = set_ups.names(space.runs)
    space.settings["set_up"] = names[space.runs.index(run)]

    def look_at_chosen() -> None:
        space.run = space.runs[names.index(space.settings["set_up"])]

    workspace.keep(
        st.selectbox, "Set-up", names, key="set_up", default=names[-1], on_change=look_at_chosen, width=560
    )

found = verdict(run)
with st.container(border=True, gap="xsmall"):
    st.markdown(f"**{plain(found.text)}**")
    for note in found.notes:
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
    default="Folds",
    label_visibility="collapsed",
)
views[view](run)
if run.findings:
    with st.expander(f"Limits of these results ({len(run.findings)})"):
        show_findings(run.table, run.findings)
steps.next_step("explain")
