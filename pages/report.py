import streamlit as st

from claimdash.export import report
from claimdash.project import recipes
from claimdash.project.choices import TITLE
from claimdash.ui import workspace
from claimdash.ui.views import house_style
from claimdash.ui.views import report as parts
from claimdash.ui.widgets import steps

project = steps.need_project()

with st.container(horizontal=True, vertical_alignment="bottom"):
    usual = report.default_title(project)
    parts.write(st.text_input, "Title", project.report, TITLE, placeholder=usual, max_chars=150)
    house_style.show(project.report.style)
    endings = parts.format_buttons()
delivery = st.container()

with st.spinner("Putting the report together"):
    offered = report.on_offer(project)
    document = report.compose(project, offered)
parts.show_last_times(project.report)
parts.show_failed(recipes.made(project)[1])
parts.choose_sections(offered, project.report)
if project.run is None:
    st.info("So far this report has no model. Train models, and their results will join it.")

with st.container(horizontal_alignment="center"), st.container(width=980):
    parts.preview(document, project.report)

if endings and project.waiting and workspace.current().training:
    delivery.info("The models are being trained on these claims. The report follows as soon as they finish.")
elif endings:
    with delivery:
        parts.deliver(document, endings)
if project.run is None:
    steps.next_step("train")
