import streamlit as st

from claimdash.export import report, sections
from claimdash.project import recipes
from claimdash.project.choices import TITLE
from claimdash.project.outlook import forecasts_of
from claimdash.ui import workspace
from claimdash.ui.views import report as parts
from claimdash.ui.widgets import steps

project = steps.need_project()
table, run = project.table, project.run

with st.container(horizontal=True, vertical_alignment="bottom"):
    usual = report.default_title(table, run)
    parts.write(st.text_input, "Title", project.report, TITLE, placeholder=usual, max_chars=150)
    parts.house_style(project.report.style)
    endings = parts.format_buttons()
delivery = st.container()

with st.spinner("Putting the report together"):
    choices, failed = recipes.made(project)
    offered = sections.sections(table, run, choices, project.rows, project.pack, forecasts_of(project))
parts.show_last_times(choices)
parts.show_failed(failed)
parts.choose_sections(offered, choices)
if run is None:
    st.info("So far this report has no model. Train models, and their results will join it.")

with st.container(horizontal_alignment="center"), st.container(width=980):
    for section in choices.ticked(offered):
        parts.preview(section, choices)

if endings and project.waiting and workspace.current().training:
    delivery.info("The models are being trained on these claims. The report follows as soon as they finish.")
elif endings:
    with delivery:
        parts.deliver(report.of_project(project), endings)
if run is None:
    steps.next_step("train")
