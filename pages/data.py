import streamlit as st

from claimdash import checks
from claimdash.book import roles, statement
from claimdash.book.understanding import book_of
from claimdash.ui import card, workspace
from claimdash.ui.views import book, editing, recent, sources, sources_project, sources_reading
from claimdash.ui.widgets import frame, steps
from claimdash.ui.widgets.findings import ask, show_findings
from claimdash.ui.widgets.text import plain
from claimdash.wording import counted, restyled

project = workspace.current().project
if project is None:
    recent.show_recent()
    sources.show_welcome()
    card.preload()
    frame.load_libraries()
    st.stop()
table, target = project.table, project.study.target

with st.spinner("Checking the claims…"):
    found = checks.findings(table, target if target in table.kinds else roles.evident_target(table))
found = tuple(each for each in found if each.code != "giveaway_columns")  # Train says that, beside its cure.

summary, another = st.columns([5, 2], vertical_alignment="center")
with summary.container(gap="xxsmall"):
    st.subheader(plain(statement.headline(table)), anchor=False)
    if own_totals := statement.against_own_totals(table):
        st.markdown(plain(own_totals))
    how = f"Read as: {table.reading}." if str(table.reading) else "Read with its own column types."
    st.caption(plain(f"{restyled(table.caption)}, {counted(len(table.kinds), 'column')}. {how}"))
with another:
    sources.receive("Open another file or a project", "open", sources.open_files)

if answer := ask(found, table):
    sources.correct(**answer)
if not any(finding.in_view for finding in found):
    st.success("The checks found nothing wrong with these claims.", icon=":material/check_circle:")
show_findings(table, [each for each in found if each.in_view and not each.answers])
if notes := [finding for finding in found if not finding.in_view]:
    with st.expander(f"{counted(len(notes), 'note')} on this file"):
        show_findings(table, notes, key="notes")

views = {
    "What it means": book.show_meanings,
    "Rows": sources_reading.show_rows,
    "Columns": sources_reading.show_columns,
    "Change": editing.show_changes,
    "How it is read": sources_reading.show_layout,
    "One row a claim": book.show_one_row,
    "Add files": sources_reading.show_files,
    "Save and repeat": sources_project.show_keeping,
    "Samples": lambda _: sources.show_other_ways(),
}
if table.reading.options.one_row == "all" and not book_of(table).repeats_claims:
    del views["One row a claim"]
for tab, show in zip(st.tabs(list(views), key="data-tab", on_change="rerun"), views.values(), strict=True):
    if tab.open:
        with tab:
            show(table)

steps.next_step("overview")
card.preload()
