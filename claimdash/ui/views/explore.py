"""The sections of the Explore page. Each takes the table and the outcome, if there is one."""

from collections.abc import Callable

import streamlit as st

from claimdash.book import roles
from claimdash.book.chronology import year_columns
from claimdash.book.grouping import MOST_PERIODS
from claimdash.book.periods import DAYS, Period, suitable_period
from claimdash.book.understanding import book_of
from claimdash.charts.exploring import explore, explore_columns, explore_largest
from claimdash.charts.exploring.over_time import undecided
from claimdash.charts.exploring.totals import chart_of
from claimdash.checks import maturity
from claimdash.exploring import breakdown
from claimdash.exploring.association import comparable_columns
from claimdash.exploring.pivot import Field, Measure, Pivot
from claimdash.leakage.inputs import cutoff_or_usual
from claimdash.plotting.chart import Chart
from claimdash.table import Table
from claimdash.ui import card
from claimdash.ui.views import patterns, totals
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import show_findings
from claimdash.ui.workspace import keep
from claimdash.wording import typed

LARGEST = 100
FIELD = 240  # Pixels to a select box.


def _show(chart: Chart | None, otherwise: str = "") -> None:
    if chart is not None:
        card.show(chart)
    elif otherwise:
        st.info(otherwise)


def _choose(label: str, options: list[str], name: str, default: str | None, nothing: str = "") -> str | None:
    """A select box of columns. With `nothing`, it can be cleared, and then shows those words."""
    offered = ["", *options] if nothing else options
    chosen = keep(
        st.selectbox,
        label,
        offered,
        key=f"explore_{name}",
        default=default or next(iter(offered), None),
        format_func=lambda option: option or nothing,
        width=FIELD,
    )
    return chosen or None


def _switch(label: str, options: list[str], name: str) -> str:
    return keep(st.segmented_control, label, options, key=f"explore_{name}", default=options[0])


def _cutoff() -> float:
    return cutoff_or_usual(steps.need_project().study.missing_cutoff)


def outcome(table: Table, target: str | None) -> None:
    if target is None:
        st.info("No column here can be an outcome: that takes a number, or a category with 2 to 50 values.")
        return
    card.show(explore_columns.distribution(table, target))
    measure = _switch("Rank the columns by", list(explore.GAINS), "gain")
    _show(
        explore.information_gain(table, target, measure, _cutoff()),
        "No other column can be set against the outcome.",
    )
    if strongest := explore.strongest_column(table, target, _cutoff()):
        card.show(explore_columns.outcome_by(table, strongest, target))


def columns(table: Table, target: str | None) -> None:
    first = explore.strongest_column(table, target, _cutoff()) if target else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = _choose("Column", table.columns(), "column", first)
        assert name is not None
        shapes = ["Histogram", "Density"] + (["Density by outcome"] if target not in (None, name) else [])
        shape = _switch("Draw as", shapes, "shape") if explore_columns.has_density(table, name) else shapes[0]
    if shape == "Histogram":
        card.show(explore_columns.distribution(table, name))
    else:
        card.show(explore_columns.density(table, name, None if shape == "Density" else target))
    if target not in (None, name):
        card.show(explore_columns.outcome_by(table, name, target))


def summary(table: Table, target: str | None) -> None:
    _show(explore.number_summary(table))
    _show(explore.other_summary(table))


def missing(table: Table, target: str | None) -> None:
    cutoff = keep(
        st.slider,
        "Try another cut-off (models use the one on Train)",
        0.0,
        1.0,
        key="explore_cutoff",
        default=_cutoff(),
        step=0.05,
        format="percent",
        width=2 * FIELD,
    )
    _show(
        explore.missing(table, target, round(cutoff, 2)),
        "No cell in this file is empty.",
    )


def over_time(table: Table, target: str | None) -> None:
    if not _dates(table):
        st.info("This file has no dates or years. If they were read as text, change that on the Data page.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        date = _choose("Date", _dates(table), "date", book_of(table).arrival)
        assert date is not None
        period = _period(table, date, "period", 40)
    by = (Field(date, period if table.kinds[date] == "date" else None),)
    _show(chart_of(table, Pivot(by)))
    if target is None:
        return
    measures = [Measure("Average", target)]
    if roles.task_of(table, target) == "classification":
        labels = table.frame[target].value_counts().index[: breakdown.MOST_CLASSES]
        # Of two classes, the commoner is the rest, and would dwarf a rare one.
        measures = [Measure("Share", target, typed(each)) for each in labels[len(labels) == 2 :]]
    if chart := chart_of(table, Pivot(by, None, tuple(measures))):
        card.show(chart, place="outcome")
    _show(undecided(table, target))
    show_findings(table, maturity.findings(table, target))


def _dates(table: Table) -> list[str]:
    return [name for name in table.columns("date") + year_columns(table) if name in comparable_columns(table)]


def _period(table: Table, date: str, name: str, most: int) -> Period:
    if table.kinds[date] != "date":
        return "Year"
    finest = DAYS[suitable_period(table, date, MOST_PERIODS)]
    offered = [period for period, days in DAYS.items() if days >= finest]
    return keep(
        st.segmented_control,
        "Period",
        offered,
        key=f"explore_{name}_{date}",
        default=suitable_period(table, date, most),
    )


def largest(table: Table, target: str | None) -> None:
    amounts = list(dict.fromkeys(book_of(table).money + book_of(table).measures))
    money = _choose("Largest by", amounts, "largest", None) if amounts else None
    if money is None:
        st.info("This file has no column of numbers to rank the claims by.")
        return
    card.show(explore_largest.largest(table, money, target))
    _show(explore_largest.concentration(table, money))
    with st.expander(f"The largest {LARGEST}, with every column"):
        card.show_claims(table, breakdown.largest(table, money, LARGEST), "largest claims")


def related(table: Table, target: str | None) -> None:
    _show(
        explore.together(table),
        "It takes two columns of numbers, dates or categories, with 20 rows in common.",
    )


SECTIONS: dict[str, Callable[[Table, str | None], None]] = {
    "Outcome": outcome,
    "Each column": columns,
    "Summary": summary,
    "Missing": missing,
    "Over time": over_time,
    "Totals": totals.show,
    "Largest": largest,
    "Related": related,
    "Patterns": patterns.show,
}
