"""How a page shows a chart, and a list of claims."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from claimdash.book.understanding import book_of
from claimdash.exploring.columns import holding
from claimdash.export import cards, sheets
from claimdash.plotting.chart import Chart
from claimdash.project import recipes
from claimdash.project.choices import Choices
from claimdash.project.project import Project
from claimdash.table import Table
from claimdash.ui import workspace
from claimdash.ui.widgets.grid import grid_height
from claimdash.ui.widgets.text import plain
from claimdash.wording import counted

SCRIPT = Path(__file__).with_name("card.js").read_text(encoding="utf-8")
LISTED_CLAIMS = 1000


def show(
    chart: Chart,
    on_pick: Callable[[int], None] | None = None,
    addable: bool = True,
    place: str = "",
    caption: str | None = None,
    actions: Mapping[str, Callable[[Project], Project]] | None = None,
) -> None:
    """Draw the chart with its title, caption and buttons.

    `on_pick` gets the position of each mark that is clicked, in the frame that the figure was drawn
    from, or of the row in a table. Without it, a click lists the claims `behind` the chart.
    `place` tells apart two charts with one key on a page. `actions` are further buttons, in place of "Add".
    """
    project, views = workspace.current().project, workspace.current().views
    report = project.report if project else Choices()
    key = "card-" + (chart.key + place).encode().hex()
    content = cards.card(chart, report.style, chart.caption if caption is None else caption)

    def sent(name: str) -> Any:
        return (st.session_state[key].get(name) or {}).get("value")

    def reword() -> None:
        if sent("title") is not None:
            workspace.act(lambda now: replace(now, report=now.report.retitled(chart, str(sent("title")))))

    def add() -> None:
        if sent("add"):
            workspace.act(lambda now: recipes.added(now, chart))
        elif sent("add") is not None:
            workspace.act(lambda now: recipes.removed(now, recipes.entry_for(now, chart)))

    def do() -> None:
        if actions and sent("action") in actions:
            workspace.act(actions[sent("action")])

    def pick() -> None:
        if on_pick and sent("pick") is not None:
            on_pick(int(sent("pick")))
        elif sent("pick") is not None:
            column = st.session_state[key]["pick"].get("column")
            name = None if column is None else str(chart.numbers.columns[int(column)])
            views["listed"] = (key, chart.identity, int(sent("pick")), name)

    mount = st.components.v2.component("card", html="<div data-card></div>", js=SCRIPT, isolate_styles=False)
    mount(
        key=key,
        data={
            "key": chart.key,
            "card": content,
            "title": report.title_of(chart),
            "added": project is not None and recipes.is_added(project, chart),
            "addable": addable and actions is None,
            "actions": list(actions or ()),
            "clickable": bool(on_pick or chart.behind),
        },
        on_title_change=reword,
        on_add_change=add,
        on_action_change=do,
        on_pick_change=pick,
    )
    if chart.behind and views.get("listed", ())[:2] == (key, chart.identity):
        listed = chart.behind(*views["listed"][2:])
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(listed.name)}**", width="stretch")
            st.button(
                "Close the list",
                type="tertiary",
                icon=":material/close:",
                on_click=views.pop,
                args=("listed", None),
            )
        show_claims(listed.table, listed.positions, listed.name)


def preload() -> None:
    """Have the browser load Plotly now, while the user reads a page without charts."""
    st.components.v2.component("card_loader", js=SCRIPT, isolate_styles=False)(height=0)


def show_claims(table: Table, positions: np.ndarray, name: str) -> None:
    """List the claims at these positions under their row numbers, with a download of them all."""
    positions = np.asarray(positions, dtype=int)
    if not len(positions):
        st.caption("No claims.")
        return
    # The grid's own search and download would cover only the rows listed, so a long list has ours.
    long = len(positions) > LISTED_CLAIMS
    if long and (
        wanted := st.text_input(
            "Search",
            key=f"search-{name}",
            placeholder=f"Search all {counted(len(positions), table.noun)}",
            label_visibility="collapsed",
            width=360,
        )
    ):
        positions = positions[holding(table, wanted.strip())[positions]]
    listed = table.claims(positions[:LISTED_CLAIMS])
    # A category column would carry every one of the table's values to the browser.
    listed = listed.astype(dict.fromkeys(listed.select_dtypes("category").columns, "str"))
    days = [
        column for column in table.columns("date") if listed[column].dt.normalize().equals(listed[column])
    ]
    st.container(key=f"listed-{long}-{name.encode().hex()}").dataframe(
        listed,
        height=grid_height(len(listed), 300),
        column_config={column: st.column_config.DateColumn() for column in days},
        placeholder="",
    )
    fits = len(positions) < sheets.EXCEL_ROWS

    def download() -> bytes:
        claims = table.claims(positions).reset_index(allow_duplicates=True)
        return sheets.to_xlsx({"Claims": claims}) if fits else sheets.to_csv(claims)

    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            f"Download {counted(len(positions), 'row' if book_of(table).repeats_claims else 'claim')}",
            download,
            f"{cards.file_name(name)}.{'xlsx' if fits else 'csv'}",
            key=f"claims-{name}",
            on_click="ignore",
            icon=":material/download:",
        )
        if len(positions) > LISTED_CLAIMS:
            st.caption(f"The first {LISTED_CLAIMS:,} are listed.")
