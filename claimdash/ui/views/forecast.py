"""The Predict page of a forecast: the open claims' total, and the worklist."""

from functools import partial

import pandas as pd
import streamlit as st

from claimdash.charts import forecasting as charts
from claimdash.comparing import backtest
from claimdash.export.predictions import worklist_sheet
from claimdash.modelling.run import Run
from claimdash.predicting import forecast
from claimdash.project import outlook
from claimdash.project.outlook import Outlook
from claimdash.ui import card
from claimdash.ui.views import overview
from claimdash.ui.views.explain import model_in_use
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.download import download
from claimdash.ui.widgets.findings import show_findings
from claimdash.ui.widgets.grid import grid_height
from claimdash.ui.widgets.text import plain
from claimdash.wording import typed

LISTED_CLAIMS = 200


def show(run: Run) -> None:
    project = steps.need_project()
    if project.set_up and project.set_up.past:
        for chart in charts.charts(run, project.model_of(run)):
            card.show(chart)
        return
    with st.spinner("Forecasting each open claim"):
        found = outlook.outlook(project, run.table.reading.options.filters)
        listed = outlook.worklist(found)
    if costs := found.costs:
        card.show(charts.expected(costs.run, costs.model))
        said = [*forecast.notes(costs), backtest.headline(costs.run, costs.model)]
        st.markdown("  \n".join(f":small[{plain(each)}]" for each in said))
    elif found.closing:
        card.show(charts.closings(*found.closing))
    show_findings(found.now.claims, found.findings)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(f"Largest {costs.gap} first" if costs else "Slowest first", anchor=False)
        if costs:
            overview.ask_large(found.large)
        with st.container(width=220):
            model_in_use(run)
        make = partial(worklist_sheet, project.sources, found, True)
        download(
            "Download the worklist",
            make,
            f"{project.name} open claims.xlsx",
            type="primary",
            icon=":material/download:",
        )
    _show_worklist(found, listed)
    if costs:
        card.show(charts.by_age(costs.run, costs.model))
        if found.closing:
            card.show(charts.closings(*found.closing))
    if costs is None or costs.rough:
        overview.show_drop("**Add earlier extracts** for a firmer forecast")


def _show_worklist(found: Outlook, listed: pd.DataFrame) -> None:
    top, claims = listed.head(LISTED_CLAIMS).dropna(axis=1, how="all"), found.now.claims
    first = [outlook.PAID, outlook.RESERVE, outlook.EXPECTED, outlook.SHORTFALL, outlook.LOW, outlook.HIGH]
    top = top[
        sorted(top, key=lambda name: first.index(name) if name in first else 9 + name.startswith("reason"))
    ]
    named = (
        claims.frame[found.now.book.claim]
        if found.now.book.claim
        else claims.origin["row"].rename("row in file")
    )
    top.insert(
        0, str(named.name), named.iloc[found.rows[top.index]].astype(object).map(typed).to_numpy(), True
    )
    formats = {
        name: st.column_config.NumberColumn(format="%,d")
        if name in first
        else st.column_config.NumberColumn(
            name.replace("chance of ", "").replace(" months", " mo."), format="percent", step=0.01
        )
        for name in top.select_dtypes(float)
    }
    st.dataframe(
        top.round(2).round(dict.fromkeys(first, 0)),  # The grid would cut digits off.
        hide_index=True,
        height=grid_height(len(top), 390),
        column_config=formats,
        placeholder="",
    )
    more = f" The first {LISTED_CLAIMS} are listed." if len(listed) > LISTED_CLAIMS else ""
    alone = (
        " The chance of closing goes by age alone." if found.chances is not None and not found.closing else ""
    )
    st.caption(f"The download has your own columns for all {len(listed):,} open claims.{more}{alone}")
