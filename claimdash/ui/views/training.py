"""Starting a training job, and watching it."""

from collections.abc import Sequence

import streamlit as st

from claimdash.charts.comparing.scores import so_far
from claimdash.modelling.plan import Plan
from claimdash.modelling.running.job import Job
from claimdash.ui import card, workspace
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import WAITING


def start(plans: Sequence[Plan], then_show: str | None = None) -> None:
    """Train these in turn. `then_show` is the view of Compare to open afterwards."""
    space = workspace.current()
    if space.training or space.table is None:
        return
    space.settings["compare_view"], st.session_state[WAITING] = then_show, True
    finished = [run for run in space.runs if run.is_whole]
    space.run = next((run for run in finished[::-1] if run.plan.repeats(plans[-1])), None)
    plans = [plan for plan in plans if not any(run.plan.repeats(plan) for run in finished)]
    if not plans:
        space.job = None
        return
    # A new table gets a new list of runs, so a job that ends late can't add to the wrong one.
    space.job = Job(space.table, plans, space.runs.append, space.runs, workspace.cluster_address())


def show_ending() -> None:
    """Whoever waited on this page goes on to the results."""
    job = workspace.current().job
    if st.session_state.pop(WAITING, False) and (job is None or job.state == "done"):
        steps.go("compare")
    if job and job.state == "failed":
        st.error(plain(job.error), icon=":material/error:")
    elif job and job.state == "cancelled":
        st.info("Training was cancelled. Any model that had finished is on the Compare page.")


@st.fragment(run_every=0.5)
def watch() -> None:
    job = workspace.current().job
    if job is None or not job.running:
        st.rerun()
    st.session_state[WAITING] = True
    left = job.seconds_left
    about = "" if left is None else f"{left / 60:.0f} minutes" if left > 100 else f"{left + 1:.0f} seconds"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.progress, f"Training: about {about} left" if about else "Training")
        st.button("Cancel", on_click=job.cancel, icon=":material/close:")
    st.caption("You can look at other pages meanwhile. Training goes on.")
    if len(done := job.scores()):
        card.show(so_far(done), addable=False)
