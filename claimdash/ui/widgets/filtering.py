"""The filter, at the top of every page: typed, picked from a list, or made from menus."""

from functools import reduce

import streamlit as st

from claimdash.book.understanding import book_of
from claimdash.edits import Filter
from claimdash.errors import ClaimdashError
from claimdash.exploring import columns, phrases
from claimdash.project.project import Project
from claimdash.table import Table
from claimdash.ui import workspace
from claimdash.ui.widgets.text import plain

TESTS = {
    "number": ("over", "under", "from", "up to", "is", "is not", "contains"),
    "date": ("from", "up to", "is", "is not", "over", "under"),
    "label": ("is", "is not", "contains", "does not contain"),
}
BLANKS = ("is blank", "is not blank")


def _unfiltered(project: Project) -> Table:
    return project.sources.prepared if project.filters else project.table


def show_bar(project: Project) -> None:
    def change(project: Project, texts: list[str]) -> Project:
        filters = tuple(each for each in project.filters if str(each) in texts)
        for text in (each for each in texts if each not in map(str, project.filters)):
            filters = reduce(phrases.combined, phrases.parse_all(_unfiltered(project), text), filters)
        return project.filtered(filters)

    table, now = _unfiltered(project), list(map(str, project.filters))
    with st.container(horizontal=True, vertical_alignment="top", gap="xsmall", key="filter-bar"):
        workspace.bind(
            st.multiselect,
            "Filter",
            list(dict.fromkeys([*now, *phrases.offered(table)])),
            key="filter",
            now=now,
            change=change,
            placeholder=f"Filter: pick one, or type one such as {_example(table)}",
            label_visibility="collapsed",
            accept_new_options=True,
            filter_mode="contains",
            select_all=False,
        )
        menus = st.popover("From menus", icon=":material/filter_list:", key="filter-menus", on_change="rerun")
        if menus.open:
            with menus:
                _show_menus(table)


def _example(table: Table) -> str:
    book = book_of(table)
    examples = [f"{name} over 1,000" for name in book.having("incurred", "cost", "paid", "claimed")[:1]] + (
        [f"{table.columns()[-1]} is not blank"] if not book.category else []
    )
    examples += [f"{book.category} contains …"] if book.category else []
    return " or ".join(f"“{each}”" for each in examples)


def _show_menus(table: Table) -> None:
    if rule := ask_rule(table, "filter", "Apply filter"):
        workspace.act(lambda project: project.filtered(phrases.combined(project.filters, rule)))
        st.rerun()
    st.caption("Trained models and added charts keep the filter that they were made under.")


def ask_rule(table: Table, key: str, button: str) -> Filter | None:
    """A column, a test and a value. It is given once the button is pressed."""
    name = st.selectbox(
        "Column",
        table.columns("category", "date") + table.columns("number", "identifier", "text"),
        key=f"{key}-column",
        width=420,
    )
    kind = table.kinds[name]
    tests = [*TESTS.get(kind, TESTS["label"]), *BLANKS]
    words = {"over": "after", "under": "before"} if kind == "date" else {}
    test = st.pills(
        "Test",
        tests,
        default=tests[0],
        required=True,
        format_func=lambda each: words.get(each, each),
        key=f"{key}-{kind}",
        width=420,
    )
    # In a form, a value counts as soon as it is typed, without Enter.
    with st.form(f"{key}-form", border=False, width=420):
        picked, text = [], ""
        if test in ("is", "is not") and kind not in TESTS:
            picked = st.multiselect(
                "Values", columns.commonest(table, name), accept_new_options=True, key=f"{key}-{name}"
            )
        elif test not in BLANKS:
            text = st.text_input(
                "Value",
                placeholder="2024, 2024-03 or 2024-03-31" if kind == "date" else "",
                key=f"{key}-text",
            )
        if not st.form_submit_button(button, type="primary"):
            return None
    try:
        if test in BLANKS or picked:
            return Filter(name, tuple(picked) or ("",), test="is not" if "not" in test else "is")
        if not text.strip():
            raise ClaimdashError("Choose or type a value first.")
        return phrases.rule(table, name, test, text.strip())
    except ClaimdashError as error:
        st.info(plain(error))
        return None
