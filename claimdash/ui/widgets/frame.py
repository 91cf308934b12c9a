"""What surrounds every page: the logo, the heading, training's progress, and errors in plain words."""

import importlib
import pkgutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from claimdash.errors import ClaimdashError
from claimdash.project import monthly
from claimdash.project.project import Project
from claimdash.ui import views, workspace
from claimdash.ui.widgets.download import download
from claimdash.ui.widgets.filtering import show_bar
from claimdash.ui.widgets.steps import Step, go
from claimdash.ui.widgets.text import plain
from claimdash.wording import PLAIN, counted, printing

LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")
ICON = Path(__file__).with_name("icon.svg").read_text(encoding="utf-8")
CSS = Path(__file__).with_name("frame.css")
FAULT = (
    "Something went wrong in claimdash. Your claims and results are still here: try another setting or "
    "page. The details are in the window where claimdash was started."
)

_loading = threading.Lock()


@contextmanager
def around(step: Step) -> Iterator[None]:
    st.set_page_config(page_title=f"{step.title} · claimdash", page_icon=ICON, layout="wide")
    st.logo(LOGO, size="large")
    st.html(CSS)
    space = workspace.current()
    if step.name != "train":
        st.session_state.pop(workspace.WAITING, None)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title(step.title, anchor=False, width="content")
        st.caption(step.question)
        has_its_own = step.name == "train" or (step.name == "compare" and space.job and space.job.so_far())
        if space.training and not has_its_own:
            with st.container(width=200):
                _progress()
        with st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", width="content", key="project"
        ):
            _show_project(space)
    if space.project:
        show_bar(space.project)
    if refusal := st.session_state.pop(workspace.REFUSED, None):
        show_error(ClaimdashError(refusal))
    if space.project:
        _show_what_is_left(space, space.project)
    with _loading:
        pass
    try:
        with printing(space.project.report.style if space.project else PLAIN, at_once=False):
            yield
    except ClaimdashError as error:
        show_error(error)


def _show_project(space: workspace.Workspace) -> None:
    project = space.project
    if not (project or space.future):
        return
    state = st.empty()
    for label, steps, move in (("Undo", space.past, space.undo), ("Redo", space.future, space.redo)):
        st.button(
            label, icon=f":material/{label.lower()}:", type="tertiary", disabled=not steps, on_click=move
        )
    if project is None:
        return

    def save() -> bytes:
        from claimdash.project import file

        return file.to_bytes(project)

    told = "The file holds the claims. Drop it on the Data page to get every page back."
    if download(
        "Save", save, f"{project.name}.claimdash", icon=":material/save:", type="tertiary", help=told
    ):
        space.saved = project
    kept = space.journal is not None and space.journal.keeps_claims and not space.trouble
    status = "Saved" if space.saved == project else "Kept on this computer" if kept else "Not saved"
    state.caption(f"**{plain(project.name[:60])}** · {status}", width="content")


def _show_what_is_left(space: workspace.Workspace, project: Project) -> None:
    """What the last change could not carry along."""
    if space.trouble:
        st.warning(plain(f"Your work is not being kept for next time, so save it. {space.trouble}"))
    if offer := space.views.get(workspace.OFFER):
        _show_offer(space, project, *offer)
    if project.skipped:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown("  \n".join(map(plain, project.skipped)), width="stretch")
            st.button("Noted", on_click=workspace.act, args=(partial(replace, skipped=()),))
    if project.waiting and not space.training:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            verb = "waits" if len(project.waiting) == 1 else "wait"
            count = counted(len(project.waiting), "set-up")
            st.markdown(f"{count} {verb} to be trained on the claims as they are now.", width="stretch")
            st.button("Train again", on_click=space.train_waiting)


def _show_offer(space: workspace.Workspace, new: Project, old: Project, use: monthly.Use) -> None:
    """A file that was just opened belongs with the project before it."""
    said, label = {
        "update": ("is a newer extract of the claims in", "Bring that project up to date"),
        "add": ("has more of the history of", "Add it to that project"),
        "premiums": ("is a table of premiums, which can be set against", "Add it to that project"),
    }[use]
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{plain(new.name)}** {said} **{plain(old.name)}**.", width="stretch")
        pressed = st.button(label, type="primary")
        st.button("Keep it apart", on_click=space.views.pop, args=(workspace.OFFER, None))
    if pressed:
        try:
            with st.spinner("Reading…", show_time=True):
                space.train_waiting(monthly.taking(old, new.sources.files, use))
        except ClaimdashError as error:
            show_error(error)
        else:
            if space.journal:
                space.journal.delete(new.id)
            go("overview")


def show_error(error: Exception) -> bool:
    st.error(plain(error) if isinstance(error, ClaimdashError) else FAULT, icon=":material/error:")
    return True


@st.fragment(run_every=1)
def _progress() -> None:
    job = workspace.current().job
    if job is None or not job.running:
        st.rerun()
    st.progress(job.progress, f"Training: {job.progress:.0%}")


def load_libraries() -> None:
    """While the user chooses a file. A page waits for it, since two threads must not import one library."""

    def load() -> None:
        with _loading:
            for view in pkgutil.iter_modules(views.__path__):
                importlib.import_module(f"{views.__name__}.{view.name}")

    threading.Thread(target=load, name="loading", daemon=True).start()
