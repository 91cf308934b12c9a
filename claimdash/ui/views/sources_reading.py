"""The Data page's controls for how a file is read."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np
import streamlit as st

from claimdash.book import premiums
from claimdash.book.join import likely_key
from claimdash.book.understanding import book_of
from claimdash.decisions import DATE_ORDERS, DECIMALS, ENCODINGS, SEPARATORS, Kind
from claimdash.exploring import columns
from claimdash.project import monthly
from claimdash.project.project import Project
from claimdash.reading import File, Upload, read
from claimdash.reading.formats.files import name_of
from claimdash.table import Table
from claimdash.ui import card, workspace
from claimdash.ui.views.sources import attempt, change, correct, receive, replace_options
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.grid import grid_height
from claimdash.ui.widgets.text import plain

BLANK_MARKS = ("?", "-", "--", ".", "N/A", "NULL")


def show_columns(table: Table) -> None:
    st.dataframe(
        columns.columns(table),
        hide_index=True,
        height=grid_height(len(table.kinds), 400),
        column_config={"Missing": st.column_config.NumberColumn(format="localized")},
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        own = [name for name, column in book_of(table).columns.items() if not column.made_from]
        name = st.selectbox("Change a column", own, width=320)
        kinds = get_args(Kind)
        kind = st.selectbox(
            "Read it as",
            kinds,
            kinds.index(table.kinds[name]),
            str.capitalize,
            width=200,
            key=f"kind-{table.digest}-{name}",
        )
        if st.button("Change", disabled=kind == table.kinds[name]):
            correct(kinds={name: kind})


def show_layout(table: Table) -> None:
    reading = table.reading
    layouts = (*reading.layouts, *reading.joined_layouts)
    files = list(dict.fromkeys(each.file for each in layouts))
    file = st.selectbox("File", files, width=480) if len(files) > 1 else files[0]
    own = [each for each in layouts if each.file == file]
    first, asked = own[0], reading.options.of_file(file, file == reading.joined)
    used = [each.sheet for each in own if each.sheet]
    changes: dict[str, Any] = {}
    with st.form(f"layout-{table.digest}-{file}", border=False):
        if len(first.sheets) > 1:
            chosen = st.multiselect("Sheets (several are appended)", first.sheets, used)
            changes["sheets"] = asked.sheets if chosen == used else tuple(chosen)
        with st.container(horizontal=True):
            if first.header_row is not None:
                changes["header_row"] = st.number_input(
                    "Header row (0 for none)",
                    0,
                    value=asked.header_row,
                    placeholder=f"Found: {first.header_row}",
                )
            if first.sheet is None and first.header_row is not None:
                changes["separator"] = _choose("Separator", SEPARATORS, asked.separator, first.separator)
                changes["encoding"] = _choose("Alphabet", ENCODINGS, asked.encoding, first.encoding)
            changes["decimal"] = _choose("Decimal mark", DECIMALS, asked.decimal, first.decimal)
            changes["date_order"] = _choose("Date order", DATE_ORDERS, asked.date_order, first.date_order)
            kept = reading.options.real_values
            marks = list(dict.fromkeys([*BLANK_MARKS, *kept]))
            real = st.multiselect(
                "Real values, not blanks", marks, kept, placeholder="None", accept_new_options=True
            )
        if st.form_submit_button("Read again"):
            correct(real_values=tuple(real), files={file: changes})


def show_rows(table: Table) -> None:
    card.show_claims(table, np.arange(len(table)), "claims")
    sources, asked = [each.source for each in table.reading.layouts], table.reading.options
    with st.form("row", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        source = st.selectbox("File", sources, width=320) if len(sources) > 1 else sources[0]
        row = st.number_input("Put a row in or out", 1, value=None, placeholder="Row in file", width=180)
        pressed = {
            "rows_in": st.form_submit_button("It is a claim"),
            "rows_out": st.form_submit_button("Leave it out"),
        }
    for option in (option for option, was in pressed.items() if was and row):
        correct(**{option: (f"{source}={row}",)})
    if (asked.rows_in or asked.rows_out) and st.button(
        "Drop the rows put in or out", type="tertiary", icon=":material/undo:"
    ):
        replace_options(rows_in=(), rows_out=())


def _choose(label: str, names: Mapping[str, str], asked: str | None, found: str | None) -> str | None:
    automatic = f"Found: {names[found]}" if found and found in names and not asked else "Automatic"
    names = {**names, asked: asked} if asked and asked not in names else names  # From the command line.
    offered = [None, *names]
    return st.selectbox(
        label,
        offered,
        offered.index(asked),
        lambda key: names[key][0].upper() + names[key][1:] if key else automatic,
    )


def show_files(table: Table) -> None:
    sources = steps.need_project().sources
    appended, joined = sources.files, sources.joined
    left, right = st.columns(2, gap="large")
    with left:
        label = "**Add rows** from another month or branch. Columns are matched by name."
        receive(
            label,
            "append",
            lambda more: workspace.current().change(lambda now: now.with_files([*appended, *more], joined)),
        )
        for at, file in enumerate(appended if len(appended) > 1 else ()):
            if st.button(
                f"Remove {plain(name_of(file))}", key=f"remove-{at}", icon=":material/close:", type="tertiary"
            ):
                change(Project.with_files, appended[:at] + appended[at + 1 :], joined)
    with right:
        if joined and not table.reading.joined:
            st.markdown(f"{plain(name_of(joined))} holds the premiums.")
        elif joined:
            st.markdown(f"Joined to {plain(name_of(joined))} on {plain(table.reading.options.on)}.")
        if joined and st.button("Remove the join", icon=":material/close:"):
            change(Project.with_files, appended, None, on=None)
        if not joined:
            _show_join(table, appended)


def _show_join(table: Table, appended: Sequence[File]) -> None:
    settings = workspace.current().views
    label = "**Add columns** from a second table, such as policies, by a key that both have."

    def take(files: list[Upload]) -> None:
        if premiums.are_totals(other := read(files[0])):
            workspace.current().change(lambda now: monthly.taking(now, files, "premiums") or now)
        else:
            settings.update(joining=(files[0], other))

    def join(file: Upload, on: str) -> None:
        workspace.current().change(lambda now: now.with_files(appended, file, on=on))
        del settings["joining"]

    receive(label, "join", take, several=False)
    if "joining" not in settings:
        return
    file, other = settings["joining"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ours = st.selectbox("Key here", table.columns(), _place(table, likely_key(table, other)))
        theirs = st.selectbox(
            f"Key in {plain(file.name)}", other.columns(), _place(other, likely_key(other, table))
        )
        ours = table.reading.options.written(ours)
        if st.button("Join", type="primary"):
            attempt(join, file, ours if ours == theirs else f"{ours}={theirs}")


def _place(table: Table, name: str | None) -> int:
    return table.columns().index(name) if name else 0
