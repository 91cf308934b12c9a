"""Opening claims on the Data page: uploads, samples, pasted cells and saved projects."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from claimdash import reading
from claimdash.errors import ClaimdashError
from claimdash.modelling.study import Study
from claimdash.project import monthly
from claimdash.project.project import Project
from claimdash.reading import Upload
from claimdash.ui import workspace
from claimdash.ui.server.home import SAMPLES
from claimdash.ui.server.internals import forget_upload
from claimdash.ui.widgets.text import plain

PROJECT_ENDING = ".claimdash"
SAMPLE_TARGETS = {"synthetic-motor-claims.csv": "Claim Status"}
SAMPLE_FILES = {
    "Month-end pack": (
        "synthetic-history-claims.csv",
        "synthetic-premiums.csv",
        "See where claims stand, and what changed",
    ),
    "Motor claims": ("synthetic-motor-claims.csv", "Predict each claim's status"),
    "Suspected fraud": ("synthetic-fraud-claims.csv", "Choose which claims to open first"),
    "Injury costs": ("synthetic-injury-claims.csv", "Predict what a claim will cost"),
}


def receive(
    label: str, key: str, then: Callable[[list[Upload]], object], several: bool = True, **look: Any
) -> None:
    """A drop zone that hands its files to `then` once, and is empty again afterwards."""
    round_key, error_key = f"{key}-round", f"{key}-error"
    name = f"{key}-{st.session_state.setdefault(round_key, 0)}"
    dropped: Any = st.file_uploader(label, accept_multiple_files=several, key=name, **look)
    if error := st.session_state.pop(error_key, None):
        st.error(plain(error), icon=":material/error:")
    if dropped:
        files = dropped if several else [dropped]
        try:
            with st.spinner("Reading…", show_time=True):
                then([Upload(file.name, file.getvalue()) for file in files])
        except ClaimdashError as error:
            st.session_state[error_key] = str(error)
        st.session_state[round_key] += 1
        for file in files:
            forget_upload(file.file_id)
        st.rerun()


def attempt(action: Callable[..., object], *args: Any, **options: Any) -> None:
    """Redraw the page after the action, or say why it failed and leave everything as it was."""
    try:
        with st.spinner("Reading…", show_time=True):
            action(*args, **options)
    except ClaimdashError as error:
        st.error(plain(error), icon=":material/error:")
    else:
        st.rerun()


def open_files(uploads: Sequence[Upload]) -> None:
    """A new project, in the house style of the one before. The same files again change nothing."""
    space = workspace.current()
    saved = [upload for upload in uploads if upload.name.lower().endswith(PROJECT_ENDING)]
    if len(saved) > 1:
        raise ClaimdashError("Open one project at a time.")
    if saved:
        from claimdash.project import file

        space.open(opened := file.load(saved[0]))
        space.saved = opened
    uploads, before = [each for each in uploads if each not in saved], space.project
    if uploads and (before is None or before.sources.all_files != tuple(uploads)):
        space.open(opened := Project.opened(uploads).reporting(style=space.house_style))
        if before and (use := monthly.use_of(before.sources.whole, opened.sources.whole)):
            space.views[workspace.OFFER] = (before, use)


def open_sample(files: Sequence[str]) -> None:
    space, project = workspace.current(), Project.opened(list(map(sample, files)))
    if space.project is None or space.project.sources.all_files != project.sources.all_files:
        project = replace(project, study=Study(SAMPLE_TARGETS.get(files[0])))
        space.open(project.on(project.sources.with_each_claim_once()).reporting(style=space.house_style))


def change(action: Callable[..., Project], *args: Any, **options: Any) -> None:
    """Redraw the page with the project that this method of it gives."""
    attempt(workspace.current().change, lambda project: action(project, *args, **options))


def correct(**changes: Any) -> None:
    change(Project.corrected, **changes)


def replace_options(**changes: Any) -> None:
    change(lambda project: project.read_with(replace(project.sources.options, **changes)))


def sample(file: str) -> Upload:
    return Upload(file, (SAMPLES / file).read_bytes())


def show_welcome() -> None:
    st.subheader("Open your claims", anchor=False)
    st.markdown(
        "Drop in the file as it is: titles, totals, currency signs and any date style are fine. "
        "CSV, Excel, ods, Parquet or a saved project. Several files are appended."
    )
    receive("Claims file", "open", open_files, label_visibility="collapsed")
    show_other_ways()


def show_other_ways() -> None:
    st.markdown("**Or try a sample.** These claims are synthetic.")
    for place, (title, (*files, purpose)) in zip(
        st.columns(len(SAMPLE_FILES)), SAMPLE_FILES.items(), strict=True
    ):
        with place.container(border=True, gap="xsmall"):
            if st.button(title, icon=":material/table_view:", width="stretch"):
                attempt(open_sample, files)
            st.caption(purpose, text_alignment="center")
    with st.expander("Or paste cells from a spreadsheet"), st.form("paste", border=False):
        text = st.text_area("Copy the cells with their header row, and paste them here", height=160)
        if st.form_submit_button("Read the pasted cells"):
            attempt(open_files, [reading.pasted(text)])
