"""Changing the claims from menus: new columns, merged values, new names and corrected cells."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
import streamlit as st

from claimdash.book import editing as cells
from claimdash.book.spelling import near_misses
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts
from claimdash.edits import Bands, Calculate, Flag, Merge, Operation
from claimdash.exploring import columns, phrases
from claimdash.project import editing
from claimdash.project.project import Project
from claimdash.table import Table, cached
from claimdash.ui.views.sources import change
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.filtering import ask_rule
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import keep
from claimdash.wording import counted, typed

FIELD = 240
# The labels of the two columns, their kind, and the usual name.
OPERATIONS: dict[str, tuple[Operation, str, str, str, str]] = {
    "Days between": ("days", "From", "To", "date", "Days from {} to {}"),
    "Ratio": ("ratio", "Divide", "By", "number", "{} to {}"),
    "Difference": ("difference", "Take", "Less", "number", "{} less {}"),
}


def show_changes(_: Table | None = None) -> None:
    project = steps.need_project()
    table = project.sources.prepared
    show_slips(table, table.columns("category"))
    forms = {
        **dict.fromkeys(OPERATIONS, _calculate),
        "Bands": _bands,
        "Yes or no": _flag,
        "Merge or rename values": _merge,
        "Rename a column": _rename,
        "Correct a cell": _correct,
    }
    kind = keep(
        st.pills,
        "Add a column, or change one",
        list(forms),
        key="change",
        default="Days between",
        required=True,
    )
    forms[kind](table, kind)
    if done := project.sources.options.edits:
        st.markdown("**Your steps.** They are replayed on next month's file.")
    for at, step in enumerate(done):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{at + 1}\\. {plain(step)}")
            if st.button("Remove", f"step-{at}", icon=":material/close:", type="tertiary"):
                change(editing.without_step, step)


@cached
def _slips(table: Table, name: str) -> dict[str, str]:
    return {} if name in book_of(table).personal else near_misses(label_counts(table, name))


def show_slips(table: Table, names: Iterable[str], key: str = "slip") -> None:
    found = [
        (name, *pair)
        for name in names
        if table.kinds.get(name) == "category"
        for pair in _slips(table, name).items()
    ]
    for name, wrong, right in found[:5]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            rows = counted(label_counts(table, name)[wrong])
            st.markdown(plain(f'{name} is "{wrong}" in {rows}. Should that be "{right}"?'), width="stretch")
            if st.button("Merge them", f"{key}-{name}-{wrong}"):
                change(editing.with_step, Merge(name, (wrong,), right))


def _row() -> st.delta_generator.DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom")


def _name(usual: str) -> str:
    return " ".join(st.text_input("Call it", placeholder=usual, max_chars=80, width=320).split()) or usual


def _calculate(table: Table, kind: str) -> None:
    how, one, other, holding, usual = OPERATIONS[kind]
    names = (
        table.columns("date")
        if holding == "date"
        else list(dict.fromkeys(book_of(table).money + book_of(table).measures))
    )
    if len(names) < 2:
        st.info(f"That takes two columns of {holding}s.")
        return
    with _row():
        first, second = st.selectbox(one, names, width=FIELD), st.selectbox(other, names, 1, width=FIELD)
        name = _name(usual.format(first, second))
        if st.button("Add the column", type="primary"):
            change(editing.with_step, Calculate(name, how, first, second))


def _bands(table: Table, _: str) -> None:
    if not (names := list(dict.fromkeys(book_of(table).money + book_of(table).measures))):
        st.info("That takes a column of numbers.")
        return
    with _row():
        of = st.selectbox("Of", names, width=FIELD)
        text = st.text_input("Upper limits, with spaces between", placeholder="1000 5000 25000", width=FIELD)
        name = _name(f"{of} band")

        def add(project: Project) -> Project:
            limits = {
                float(phrases.stored(table, "number", each)) for each in re.split(r"[,;]?\s+|;", text) if each
            }
            return editing.with_step(project, Bands(name, of, tuple(sorted(limits))))

        if st.button("Add the column", type="primary"):
            change(add)


def _flag(table: Table, _: str) -> None:
    name = _name("")
    if rule := ask_rule(table, "flag", "Add the column"):
        change(editing.with_step, Flag(name or str(rule), rule))


def _merge(table: Table, _: str) -> None:
    if not (names := table.columns("category", "text")):
        st.info("That takes a column of categories.")
        return
    with _row():
        name = st.selectbox("In", names, width=FIELD)
        known = columns.commonest(table, name)
        values = st.multiselect(
            "Read these values", known, key=f"merge-{name}-{table.digest}", accept_new_options=True, width=340
        )
        into = st.selectbox(
            "As", known, None, placeholder="Pick or type", accept_new_options=True, width=FIELD
        )
        if st.button("Change them", type="primary", disabled=not (values and into)):
            change(editing.with_step, Merge(name, tuple(values), str(into)))


def _rename(table: Table, _: str) -> None:
    with st.form("rename", border=False), _row():
        name, new = (
            st.selectbox("Rename", table.columns(), width=FIELD),
            st.text_input("To", max_chars=80, width=FIELD),
        )
        if st.form_submit_button("Rename it", type="primary"):
            change(editing.with_name, name, new)


def _correct(table: Table, _: str) -> None:
    claim = book_of(table).claim
    with _row():
        wanted = st.text_input(
            plain(claim) if claim else "Row in file", key="corrected-claim", width=FIELD
        ).strip()
        rows = (
            np.flatnonzero(cells.holding(table.frame[claim] if claim else table.origin["row"], wanted))
            if wanted
            else np.zeros(0, int)
        )
        if not len(rows):
            st.caption(
                f'There is no {"claim" if claim else "row"} "{plain(wanted)}".'
                if wanted
                else "Type it, and press Enter."
            )
            return
        places = {int(at): "{source}, row {row}".format(**table.origin.iloc[at]) for at in rows[::-1][:200]}
        at = (
            st.selectbox("Row", list(places), format_func=places.__getitem__, width=340)
            if len(rows) > 1
            else rows[0]
        )
        own = [
            name
            for name, column in book_of(table).columns.items()
            if not column.made_from and column.meaning != "source"
        ]
        name = st.selectbox("Column", own, width=FIELD)
    old = table.frame[name].iloc[at]
    with st.form(f"correct-{name}-{at}", border=False), _row():
        text = st.text_input("Should be", "" if pd.isna(old) else typed(old), width=FIELD)
        if st.form_submit_button("Correct it", type="primary"):
            source, row = table.origin.iloc[at]
            change(
                lambda project: editing.with_step(
                    project, editing.correction(project, source, row, name, text)
                )
            )
