"""Opening claims on the Data page: uploads, samples, pasted cells and saved projects."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import streamlit as st

from claimdash import reading
from claimdash.book import opening
from claimdash.decisions import Options
from claimdash.errors import ClaimdashError
from claimdash.reading import Upload
from claimdash.table import Table, find_name
from claimdash.ui import workspace
from claimdash.ui.server.home import SAMPLES
from claimdash.ui.server.internals import forget_upload
from claimdash.ui.widgets.text import plain

PROJECT_ENDING = ".claimdash"
SAMPLE_FILES = {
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
    if not any(upload.name.lower().endswith(PROJECT_ENDING) for upload in uploads):
        use(reading.read(*uploads), uploads)
        return
    if len(uploads) > 1:
        raise ClaimdashError("Open a project on its own, without other files.")
    from claimdash.project import file as project

    opened = project.load(uploads[0])
    space = workspace.current()
    space.open(opened.table, opened.runs)
    space.uploads, space.report = [], opened.report
    if opened.runs:
        space.settings["target"] = opened.runs[-1].plan.target


def use(table: Table, uploads: Sequence[Upload]) -> None:
    """The same claims, read the same way, keep their results."""
    space = workspace.current()
    if space.table is None or (space.table.digest, space.table.name) != (table.digest, table.name):
        space.open(table)
    space.uploads = list(uploads)


def in_use(table: Table) -> tuple[list[Upload], Upload | None]:
    """The files that are appended, and the one that is joined."""
    uploads = workspace.current().uploads
    return (uploads[:-1], uploads[-1]) if table.reading.joined and uploads else (uploads, None)


def correct(table: Table, **changes: Any) -> None:
    """Add to the user's corrections. Those of meaning need no second look at the files."""
    options = table.reading.options.corrected(**changes)
    is_whole = options == replace(options, filters=(), one_row="all") and table.book is None
    if (
        is_whole
        and not table.reading.joined
        and changes.keys() <= {"means", "combines", "open_statuses", "row_is"}
    ):
        changed = replace(table, reading=replace(table.reading, options=options))
        use(opening.arranged(changed), workspace.current().uploads)
    else:
        read_again(table, options=options)


def read_again(
    table: Table,
    files: tuple[list[Upload], Upload | None] | None = None,
    options: Options | None = None,
    **changes: Any,
) -> None:
    """With other `files`, the choices about a file or column that is no longer there are dropped."""
    appended, joined = files or in_use(table)
    options = replace(options or table.reading.options, **changes)
    uploads = [*appended, *filter(None, [joined])]
    own = {name: each for name, each in options.files.items() if name in {upload.name for upload in uploads}}
    whole = opening.whole_table(appended, joined, replace(options, files=own))
    use(opening.arranged(opening.without_stale_choices(whole) if files else whole), uploads)


def sort_files(uploads: list[Upload], like: Table) -> tuple[list[Upload], Upload | None]:
    """Files dropped together, for a table that came from a join: the joined one has its last column."""
    if not like.reading.joined or len(uploads) < 2:
        return uploads, None
    last = like.columns()[-1].removesuffix(f" ({like.reading.joined})")
    joined = next((each for each in uploads[::-1] if find_name(reading.read(each).kinds, last)), uploads[-1])
    return [each for each in uploads if each is not joined], joined


def sample(file: str) -> Upload:
    return Upload(file, (SAMPLES / file).read_bytes())


def stem(name: str) -> str:
    """A file's name without its ending, to name downloads after."""
    return PurePath(name.removesuffix(".gz")).stem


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
    for place, (title, (file, purpose)) in zip(
        st.columns(len(SAMPLE_FILES)), SAMPLE_FILES.items(), strict=True
    ):
        with place.container(border=True, gap="xsmall"):
            if st.button(title, icon=":material/table_view:", width="stretch"):
                attempt(open_files, [sample(file)])
            st.caption(purpose, text_alignment="center")
    with st.expander("Or paste cells from a spreadsheet"), st.form("paste", border=False):
        text = st.text_area("Copy the cells with their header row, and paste them here", height=160)
        if st.form_submit_button("Read the pasted cells"):
            attempt(open_files, [reading.pasted(text)])
