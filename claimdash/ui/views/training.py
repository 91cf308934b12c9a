"""Starting a training job, and watching it."""

from collections.abc import Sequence
from typing import NoReturn

import streamlit as st

from claimdash.charts.comparing.scores import so_far
from claimdash.modelling.run import Run
from claimdash.modelling.study import Study
from claimdash.ui import card, workspace
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import WAITING


def start(
    studies: Sequence[Study], then_show: str | None = None, like: Run | None = None, page: str = "compare"
) -> NoReturn:
    """Train these in turn, under the filter of `like` or that in force. `then_show` is a view of Compare."""
    space = workspace.current()
    if not space.training:
        space.train(studies, like.table.reading.options.filters if like else None)
        space.views["compare_view"], st.session_state[WAITING] = then_show, True
        space.views["after_training"] = page
    steps.go("train")


def show_ending() -> None:
    """Whoever waited on this page goes on to the results."""
    job = workspace.current().job
    if st.session_state.pop(WAITING, False) and (job is None or job.state == "done"):
        steps.go(workspace.current().views.pop("after_training", "compare"))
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
