import numpy as np
import streamlit as st

from claimdash import checks
from claimdash.book import roles
from claimdash.reading.rows import repeating_key
from claimdash.ui import card, workspace
from claimdash.ui.views import sources, sources_project, sources_reading
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import show_findings
from claimdash.ui.widgets.text import plain

space = workspace.current()
table = space.table
if table is None:
    sources.show_welcome()
    st.stop()

summary, another = st.columns([3, 2], vertical_alignment="center")
with summary.container(gap=None):
    st.subheader(plain(f"{table.caption}, {len(table.kinds):,} columns"), anchor=False)
    st.caption(
        plain(f"Read as: {table.reading}." if str(table.reading) else "Read with its own column types.")
    )
with another:
    sources.receive("Open another file or a project", "open", sources.open_files)

asked = [each.code for each in table.findings if each.code in sources_reading.QUESTIONS and space.uploads]
if asked and (answer := sources_reading.ask(table)):
    sources.attempt(sources.read_again, table, **answer)
with st.spinner("Checking the claims…"):
    found = checks.findings(table, space.settings.get("target") or roles.likely_target(table))
found = tuple(finding for finding in found if finding.code not in asked)
serious = tuple(finding for finding in found if finding.severity != "note")
if not serious and not asked:
    st.success("The checks found nothing wrong with these claims.", icon=":material/check_circle:")
show_findings(table, serious)
if notes := found[len(serious) :]:
    with st.expander(f"{len(notes)} {'note' if len(notes) == 1 else 'notes'} on this file"):
        show_findings(table, notes, key="notes")

repeats = table.reading.options.one_row != "all" or repeating_key(table)
names = ["Rows", "Columns", "How it is read", *["What is one row?"] * bool(repeats), "Filter", "Add files"]
names += ["Save and repeat", "Samples"]
tabs = dict(zip(names, st.tabs(names, key="data-tab", on_change="rerun"), strict=True))
name = next((name for name, tab in tabs.items() if tab.open), "Rows")
with tabs[name]:
    match name:
        case "Rows":
            card.show_claims(table, np.arange(len(table)), "claims")
        case "Columns":
            sources_reading.show_columns(table)
        case "How it is read":
            sources_reading.show_layout(table)
        case "What is one row?":
            sources_reading.show_one_row(table)
        case "Filter":
            sources_reading.show_filters(table)
        case "Add files":
            sources_reading.show_files(table)
        case "Save and repeat":
            save, repeat = st.columns(2, gap="large")
            with save:
                sources_project.show_save(table)
                sources_project.show_downloads(table)
            with repeat:
                sources_project.show_repeat(table)
        case "Samples":
            sources.show_other_ways()

steps.next_step("explore")
card.preload()
