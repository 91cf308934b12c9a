import streamlit as st

from claimdash.charts.overview import pack, position
from claimdash.ui import card
from claimdash.ui.views import overview
from claimdash.ui.widgets import steps
from claimdash.ui.workspace import keep

project = steps.need_project()
table, choices = project.rows, project.pack

overview.ask_first(table)
card.show(position.figures(table, choices))
with st.container(horizontal=True, vertical_alignment="center"):
    overview.show_news(table, choices)
    overview.offer_forecast(project)
with st.container(horizontal=True, vertical_alignment="bottom"):
    part = keep(
        st.segmented_control,
        "Show",
        list(pack.PARTS),
        key="overview_part",
        default="Position",
        label_visibility="collapsed",
    )
    st.space("stretch")
    overview.show_settings(project, part)
overview.show_part(table, choices, part)
overview.show_drop()
steps.next_step("explore")
