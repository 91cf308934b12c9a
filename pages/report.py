import streamlit as st

from claimdash.export import report, sections
from claimdash.ui import workspace
from claimdash.ui.views import report as parts
from claimdash.ui.widgets import steps

table = steps.need_table()
space = workspace.current()
choices = space.report

with st.container(horizontal=True, vertical_alignment="bottom"):
    choices.title = workspace.keep(
        st.text_input,
        "Title",
        key="report-title",
        default=choices.title,
        placeholder=report.default_title(table, space.run),
        max_chars=150,
    )
    parts.house_style(choices)
    ending = parts.format_buttons()
delivery = st.container()

with st.spinner("Putting the report together"):
    offered = sections.sections(table, space.run, choices)
parts.choose_sections(offered, choices)
if space.run is None:
    st.info("So far this report covers the data alone. Train models, and their results will join it.")

with st.container(horizontal_alignment="center"), st.container(width=980):
    for section in choices.ticked(offered):
        parts.preview(section, choices)

if ending:
    with delivery:
        parts.deliver(report.compose(table, space.run, choices), ending)
if space.run is None:
    steps.next_step("train")
