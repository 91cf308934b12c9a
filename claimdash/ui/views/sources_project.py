"""Taking the work away, and bringing next month's file to it."""

import streamlit as st

from claimdash import reading
from claimdash.export import sheets
from claimdash.reading import Upload
from claimdash.table import Table
from claimdash.ui import workspace
from claimdash.ui.views import sources
from claimdash.ui.widgets import steps

SLOW_CELLS = 1_000_000


def show_save(table: Table) -> None:
    from claimdash.project import file as project

    space = workspace.current()
    runs, report = list(space.runs), space.report
    st.download_button(
        "Save the project",
        lambda: project.to_bytes(table, runs, report),
        sources.stem(table.reading.layouts[0].file) + sources.PROJECT_ENDING,
        on_click="ignore",
        icon=":material/save:",
    )
    st.caption(f"Open it on the Data page to get every page back. {project.PRIVACY}")


def show_downloads(table: Table) -> None:
    name = f"{sources.stem(table.reading.layouts[0].file)} cleaned"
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
    slow = " An Excel file of this size takes a while to start downloading." * (table.frame.size > SLOW_CELLS)
    st.caption(f"The rows as they were read, with numbers as numbers and dates as dates.{slow}")


def show_repeat(table: Table) -> None:
    """One upload reads the new file like this one, and starts the same training."""
    run = workspace.current().run
    if run is None:
        st.caption("Once you have trained, drop next month's file here to run the same study on it.")
        return

    def repeat(uploads: list[Upload]) -> None:
        from claimdash.modelling.planning import replan
        from claimdash.modelling.sample import sample_of
        from claimdash.ui.views import training

        appended, joined = sources.sort_files(uploads, table)
        new = reading.read(*appended, join=joined, like=table)
        plan = replan(new, run.plan)
        sample_of(new, plan)  # Any refusal comes while the old results are still open.
        space = workspace.current()
        space.open(new)
        space.uploads = [*appended, *filter(None, [joined])]
        space.settings["target"] = plan.target
        training.start([plan])
        steps.go("train")

    sources.receive("**Run the same study on this month's file**", "repeat", repeat)
    st.caption("It is read like this one, and replaces it. Save the project first to keep these results.")


def show_keeping(table: Table) -> None:
    save, repeat = st.columns(2, gap="large")
    with save:
        show_save(table)
        show_downloads(table)
    with repeat:
        show_repeat(table)
