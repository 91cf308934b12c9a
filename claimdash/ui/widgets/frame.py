"""What surrounds every page: the logo, the heading, training's progress, and errors in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from claimdash.errors import ClaimdashError
from claimdash.ui import workspace
from claimdash.ui.widgets.steps import Step
from claimdash.ui.widgets.text import plain

LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")
ICON = Path(__file__).with_name("icon.svg").read_text(encoding="utf-8")
CSS = Path(__file__).with_name("frame.css")
FAULT = (
    "Something went wrong in claimdash. Your claims and results are still here: try another setting or "
    "page. The details are in the window where claimdash was started."
)


@contextmanager
def around(step: Step) -> Iterator[None]:
    st.set_page_config(page_title=f"{step.title} · claimdash", page_icon=ICON, layout="wide")
    st.logo(LOGO, size="large")
    st.html(CSS)
    space = workspace.current()
    if step.name != "train":
        st.session_state.pop(workspace.WAITING, None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title(step.title, anchor=False, width="content")
        st.caption(step.question)
        if space.training and step.name != "train":
            with st.container(width=280):
                _progress()
        elif space.table is not None and step.name != "data":
            st.caption(plain(space.table.caption), text_alignment="right")
    try:
        yield
    except ClaimdashError as error:
        show_error(error)


def show_error(error: Exception) -> bool:
    st.error(plain(error) if isinstance(error, ClaimdashError) else FAULT, icon=":material/error:")
    return True


@st.fragment(run_every=1)
def _progress() -> None:
    job = workspace.current().job
    if job is None or not job.running:
        st.rerun()
    st.progress(job.progress, f"Training: {job.progress:.0%}")
