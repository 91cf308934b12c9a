"""The pivot's controls."""

import streamlit as st

from claimdash.book import roles
from claimdash.book.chronology import year_columns
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts, sampled_distinct, value_labels
from claimdash.charts.exploring import totals as charts
from claimdash.exploring.pivot import AGGREGATES, Field, Measure, Pivot
from claimdash.table import Table, cached
from claimdash.ui import card
from claimdash.ui.views import editing, overview
from claimdash.ui.widgets import steps
from claimdash.ui.workspace import keep

MOST_SHARES = 12


@cached
def _fields(table: Table) -> dict[str, Field]:
    """Categories first, since those are asked for most."""
    fields = [Field(name) for name in (*table.columns("category"), *year_columns(table))]
    fields += [
        Field(name, period) for name in table.columns("date") for period in ("Year", "Quarter", "Month")
    ]
    fields += [Field(name) for name in table.columns("number", "identifier", "text")]
    return {str(each): each for each in fields}


def outcome_shares(table: Table, name: str) -> list[Measure]:
    return [Measure("Share", name, value) for value in value_labels(table, name)[1]]


@cached
def _measures(table: Table) -> dict[str, Measure]:
    book = book_of(table)
    amounts = [name for name in dict.fromkeys(book.money + book.measures) if name not in year_columns(table)]
    found = [Measure(), *(Measure(how, name) for name in amounts for how in AGGREGATES)]  # type: ignore[arg-type]
    few = [name for name in table.columns("category") if len(label_counts(table, name)) <= MOST_SHARES]
    few += [name for name in table.columns("number") if sampled_distinct(table, name) == 2]
    found += [
        each
        for name in few
        if name not in book.personal
        for each in outcome_shares(table, name)[:MOST_SHARES]
    ]
    return {str(each): each for each in found}


def show(claims: Table, target: str | None) -> None:
    project = steps.need_project()
    table, whole, book = project.rows, project.sources.prepared, book_of(claims)
    fields, measures = _fields(whole), _measures(whole)
    first = book.category or next(iter(fields))
    totals = [f"Total {name}" for name in book.money[:1] if not charts.is_swamped(claims, name)]
    if not totals and target and roles.task_of(claims, target) == "classification":
        totals = (
            [str(Measure("Share", target, label_counts(claims, target).index[-1]))]
            if claims.kinds[target] != "number"
            else []
        )
    overview.ask_first(table)
    down, along, shown = st.columns([4, 3, 5])
    with down:
        rows = keep(
            st.multiselect,
            "Rows",
            list(fields),
            key="pivot_rows",
            default=[first],
            max_selections=3,
            select_all=False,
        )
    with along:
        offered = ["", *(name for name in fields if name not in rows)]
        across = keep(
            st.selectbox,
            "Columns",
            offered,
            key="pivot_across",
            default="",
            format_func=lambda name: name or "None",
        )
    with shown:
        chosen = keep(
            st.multiselect,
            "Show",
            list(measures),
            key="pivot_measures",
            default=[*totals, "Claims"],
            max_selections=12,
            select_all=False,
        )
    pivot = Pivot(
        tuple(fields[name] for name in rows),
        fields.get(across),
        tuple(measures[name] for name in chosen or ["Claims"]),
    )
    editing.show_slips(whole, [each.column for each in pivot.fields], "pivot-slip")
    card.show(charts.table_of(table, pivot))
    if chart := charts.chart_of(table, pivot):
        card.show(chart)
    with (
        adding := st.expander(
            "Add a column, merge values or correct a cell", key="pivot-change", on_change="rerun"
        )
    ):
        if adding.open:
            editing.show_changes()
