"""Starting a training job, and watching it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

import streamlit as st

from claimdash.charts.comparing import scores
from claimdash.comparing.verdict import verdict
from claimdash.modelling.run import Run
from claimdash.modelling.running.job import Job
from claimdash.modelling.study import Study
from claimdash.ui import card, workspace
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import WAITING
from claimdash.wording import listing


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
    """On the Train page. Whoever pressed Train goes on to Compare once there is a model to see."""
    space = workspace.current()
    job = _progress()
    st.session_state[WAITING] = True
    is_plain = space.views.get("after_training") == "compare" and not space.views.get("compare_view")
    if is_plain and job.so_far():
        steps.go(space.views.pop("after_training"))
    st.caption("You can look at other pages meanwhile. Training goes on.")
    if len(done := job.scores()):
        card.show(scores.so_far(done), addable=False)


def show_provisional(run: Run) -> None:
    """On the Compare page: the models that have finished."""

    @st.fragment(run_every=1)
    def until_the_next() -> None:
        if _progress().so_far() is not run:
            st.rerun()

    until_the_next()
    to_come = [run.name(model) for model in run.plan.models if model not in run.results]
    with st.container(border=True, gap="xsmall", key="provisional"):
        st.markdown(f":orange-badge[Provisional] **{plain(verdict(run).text)}**")
        st.caption(
            plain(f"Still to come: {listing(to_come or ['the last checks'])}. The verdict may change.")
        )
    for chart in (scores.leaderboard(run), scores.by_fold(run, run.target.deciding, False)):
        card.show(replace(chart, title=f"So far: {chart.title}"), addable=False)


def _progress() -> Job:
    job = workspace.current().job
    if job is None or not job.running:
        st.rerun()
    left = job.seconds_left
    about = "" if left is None else f"{left / 60:.0f} minutes" if left > 100 else f"{left + 1:.0f} seconds"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.progress, f"Training: about {about} left" if about else "Training")
        st.button("Cancel", on_click=job.cancel, icon=":material/close:")
    return job
