"""Taking the work away, and bringing next month's file to it."""

import streamlit as st

from claimdash.export import sheets
from claimdash.project.repeat import repeated
from claimdash.project.sources import Pattern
from claimdash.reading import Upload
from claimdash.table import Table
from claimdash.ui import workspace
from claimdash.ui.views import recent, sources
from claimdash.ui.widgets import steps

SLOW_CELLS = 1_000_000


def show_downloads(table: Table) -> None:
    name = f"{steps.need_project().name} cleaned"
    with st.container(horizontal=True):
        st.download_button(
            "Cleaned table as Excel",
            lambda: sheets.to_xlsx({"Claims": table.frame}),
            f"{name}.xlsx",
            disabled=len(table) >= sheets.EXCEL_ROWS,
            on_click="ignore",
            icon=":material/download:",
        )
        st.download_button("As CSV", lambda: sheets.to_csv(table.frame), f"{name}.csv", on_click="ignore")
    slow = (
        " An Excel file of this size takes a while to start downloading."
        if table.frame.size > SLOW_CELLS
        else ""
    )
    st.caption(f"The rows as they were read, with numbers as numbers and dates as dates.{slow}")


def show_repeat(table: Table) -> None:
    def repeat(uploads: list[Upload]) -> None:
        space = workspace.current()
        space.train_waiting(repeated(steps.need_project(), *Pattern.of(table).sorted_files(uploads)))
        if space.training:
            st.session_state[workspace.WAITING] = True
            steps.go("train")

    st.markdown("**Save**, at the top, gives one file. It contains the claims, so share it with care.")
    sources.receive("**Do the same with this month's file**", "repeat", repeat)
    st.caption("Your corrections, filters, studies and charts are replayed on it. Undo brings this one back.")


def show_keeping(table: Table) -> None:
    save, repeat = st.columns(2, gap="large")
    with save:
        recent.show_switch()
        show_downloads(table)
    with repeat:
        show_repeat(table)
    recent.show_recent()
