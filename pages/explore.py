import streamlit as st

from claimdash.book.collapse import claims_of
from claimdash.book.roles import likely_target, possible_targets
from claimdash.ui.views import explore
from claimdash.ui.widgets import steps
from claimdash.ui.workspace import keep

project = steps.need_project()
table = claims_of(project.table)

with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="distribute"):
    sections = list(explore.SECTIONS)
    section = keep(
        st.segmented_control,
        "Show",
        sections,
        key="explore_section",
        default=sections[0],
        label_visibility="collapsed",
    )
    target = keep(
        st.selectbox,
        "Outcome",
        possible_targets(table),
        key="explore_target",
        default=project.outcome if project.outcome in possible_targets(table) else likely_target(table),
        width=200,
    )

explore.SECTIONS[section](table, target)
steps.next_step("train")
