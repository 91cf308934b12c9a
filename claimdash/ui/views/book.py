"""The Data page's account of what the file means. Each control corrects it at once."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from claimdash.book import opening, statement
from claimdash.book.book import COMBINES, KNOWN, MEANINGS, ROWS, Book
from claimdash.book.meanings.draft import NO_MEANING, meanings_for
from claimdash.book.understanding import book_of
from claimdash.book.values import value_labels
from claimdash.decisions import OneRow
from claimdash.project.sources import Sources
from claimdash.table import Table, cached
from claimdash.ui.views.sources import correct, replace_options
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.text import plain
from claimdash.wording import counted, day, number, restyled

MOST_LISTED = 30
WIDTHS = (2.4, 2.6, 1.9, 1.9, 4.6)
ONE_ROW: dict[OneRow, str] = {
    "all": "Keep all rows",
    "sum": "Add up the payments",
    "latest": "Keep the latest",
}
CORRECTIONS: dict[str, Any] = {
    "means": {},
    "combines": {},
    "open_statuses": None,
    "row_is": None,
    "newest": None,
}


def show_meanings(table: Table) -> None:
    book = book_of(table)
    _show_row_and_open(table, book)
    listed = [name for name, column in book.columns.items() if column.why or column.combines]
    minor = ("part", "amount", "code", "count", "recovery", "movement")
    shown = set(sorted(listed, key=lambda name: book.meaning(name) in minor)[:MOST_LISTED])
    with st.container(gap="xsmall"):
        combining = any(book.columns[name].combines for name in shown)
        headings = ("Column", "Means", "Over a claim's rows" if combining else "Known", "Total", "Why")
        for place, heading in zip(st.columns(WIDTHS), headings, strict=True):
            place.caption(heading, text_alignment="right" if heading == "Total" else "left")
        for name in (name for name in listed if name in shown):
            _show_column(table, book, name, combining)
        others = [name for name in table.columns() if name not in shown]
        label = f"{counted(len(others), 'other column')}: choose one to say what it means"
        if others and (
            other := st.selectbox(
                label, others, None, placeholder=label, label_visibility="collapsed", width=480
            )
        ):
            _show_column(table, book, other, combining)
    corrected = replace(table.reading.options, **CORRECTIONS) != table.reading.options
    if corrected and st.button("Drop my corrections", type="tertiary", icon=":material/undo:"):
        replace_options(**CORRECTIONS)


def _choose(
    table: Table,
    label: str,
    names: Mapping[Any, str],
    now: Any,
    then: Callable[[Any], dict[str, Any]],
    **look: Any,
) -> None:
    """A select box that makes the correction that `then` gives for the new choice."""
    offered = list(names)
    key = f"{table.digest}-{label}"
    chosen = st.selectbox(plain(label), offered, offered.index(now), names.__getitem__, key, **look)
    if chosen != now:
        correct(**then(chosen))


def _show_row_and_open(table: Table, book: Book) -> None:
    rows, still_open, dated = st.columns([3, 6, 3], gap="medium")
    with rows.container(gap="xsmall"):
        fixed = table.reading.options.one_row != "all"
        _choose(table, "One row is", ROWS, book.row, lambda row: {"row_is": row}, disabled=fixed)
        st.caption(plain(book.why_row))
    with still_open.container(gap="xsmall"):
        if status := book.first("status"):
            labels = list(dict.fromkeys([*value_labels(table, status)[1][:60], *book.open_statuses]))
            chosen = st.pills(
                "Statuses that are open",
                labels,
                selection_mode="multi",
                default=book.open_statuses,
                format_func=lambda text: (
                    (":material/check: " if text in book.open_statuses else "") + plain(text)
                ),
                key=f"{table.digest}-open",
            )
            if set(chosen) != set(book.open_statuses):
                correct(open_statuses=tuple(chosen))
        else:
            st.markdown(":small[Open claims]")
        st.caption(plain(book.why_open or "No status, closing date or reserve shows which claims are open."))
    with dated.container(gap="xsmall"):
        st.markdown(f":small[As at]  \n{restyled(day(book.as_at)) if book.as_at else 'No date'}")
        st.caption(plain(book.why_as_at))


def _show_column(table: Table, book: Book, name: str, combining: bool) -> None:
    column, look = (
        book.columns[name],
        {"label_visibility": "collapsed", "disabled": bool(book.columns[name].made_from)},
    )
    own, means, combines, summed, why = st.columns(WIDTHS, vertical_alignment="center")
    own.markdown(f"**{plain(name)}**")
    offered = [*meanings_for(table.kinds[name]), *filter(None, [column.meaning])]
    names = {NO_MEANING: "Nothing in particular"} | {meaning: MEANINGS[meaning] for meaning in offered}
    with means:
        now = column.meaning or NO_MEANING
        _choose(table, f"What {name} means", names, now, lambda meaning: {"means": {name: meaning}}, **look)
    with combines:
        if column.combines:
            label = f"How {name} combines"
            _choose(table, label, COMBINES, column.combines, lambda how: {"combines": {name: how}}, **look)
        elif not combining:
            st.markdown(f":small[{KNOWN[column.known]}]")
    if name in book.money:
        figure = statement.totals(table)[name]
        summed.markdown(plain(restyled(number(figure, places=2))), text_alignment="right")
    why.caption(plain(" ".join(dict.fromkeys(filter(None, [column.why, column.why_combines])))))


def show_one_row(table: Table) -> None:
    asked = table.reading.options
    st.markdown(
        "Totals and charts count each claim once. Models and the cleaned table use the rows chosen here."
    )
    choices = _one_row_choices(table, steps.need_project().sources)
    formats = {
        name: st.column_config.NumberColumn(format="%,d" if name == "Rows" else "%,.2f") for name in choices
    }
    st.dataframe(choices, column_config=formats, width="content")
    with st.container(horizontal=True):
        for how, label in ONE_ROW.items():
            if st.button(label, disabled=how == asked.one_row):
                replace_options(one_row=how)


@cached
def _one_row_choices(table: Table, sources: Sources) -> pd.DataFrame:
    return opening.one_row_choices(sources.whole, table.reading.options.filters).rename(index=ONE_ROW)
