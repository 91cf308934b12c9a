"""The Data page's controls for how a file is read. Each change reads the uploads again."""

from collections.abc import Mapping
from typing import Any, get_args

import streamlit as st

from claimdash.decisions import DATE_ORDERS, DECIMALS, ENCODINGS, ONE_ROW, SEPARATORS, Filter, Kind
from claimdash.reading import Upload, overview, read, rows
from claimdash.reading.join import likely_key
from claimdash.table import Table
from claimdash.ui import workspace
from claimdash.ui.views.sources import attempt, in_use, read_again, receive
from claimdash.ui.widgets.text import plain

BLANK_MARKS = ("?", "-", "--", ".", "N/A", "NULL")
QUESTIONS: dict[str, tuple[str, dict[str, str]]] = {
    "date_order_guessed": ("date_order", {"dmy": "Day first", "mdy": "Month first"}),
    "decimal_guessed": ("decimal", {".": "Decimal point: 1,234.50", ",": "Decimal comma: 1.234,50"}),
}


def can_change() -> bool:
    """Says why not, or what a change would cost."""
    space = workspace.current()
    if not space.uploads:
        st.caption(
            "A project holds the claims as they were read. To read them differently, open the file itself."
        )
    elif space.runs or space.training:
        st.caption("A change here clears the trained models. Save the project first to keep them.")
    return bool(space.uploads)


def ask(table: Table) -> dict[str, Any]:
    """Ask what the file leaves open, and give the option that the user has just chosen, if any."""
    chosen: dict[str, Any] = {}
    for finding in {each.code: each for each in table.findings if each.code in QUESTIONS}.values():
        option, answers = QUESTIONS[finding.code]
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"**Which is right?** {plain(finding.message)}", width="stretch")
            for answer, label in answers.items():
                if st.button(label):
                    chosen[option] = answer
    return chosen


def show_columns(table: Table) -> None:
    st.dataframe(
        overview.columns(table),
        hide_index=True,
        height=min(400, 35 * len(table.kinds) + 38),
        column_config={"Missing": st.column_config.NumberColumn(format="localized")},
    )
    if not can_change():
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Change a column", table.columns(), width=320)
        kinds = get_args(Kind)
        kind = st.selectbox(
            "Read it as",
            kinds,
            kinds.index(table.kinds[name]),
            str.capitalize,
            width=200,
            key=f"kind-{table.digest}-{name}",
        )
        if st.button("Change", disabled=kind == table.kinds[name]):
            attempt(read_again, table, kinds={**table.reading.options.kinds, name: kind})


def show_layout(table: Table) -> None:
    if not can_change():
        return
    reading, asked = table.reading, table.reading.options
    first = reading.layouts[0]
    sheets = list(dict.fromkeys(name for layout in reading.layouts for name in layout.sheets))
    used = list(dict.fromkeys(layout.sheet for layout in reading.layouts if layout.sheet))
    changes: dict[str, Any] = {}
    with st.form(f"layout-{table.digest}", border=False):
        if len(sheets) > 1:
            chosen = st.multiselect("Sheets (several are appended)", sheets, used)
            changes["sheets"] = asked.sheets if chosen == used else tuple(chosen)
        with st.container(horizontal=True):
            if first.header_row is not None:
                changes["header_row"] = st.number_input(
                    "Header row (0 for none)",
                    0,
                    value=asked.header_row,
                    placeholder=f"Found: {first.header_row}",
                )
            if first.sheet is None and first.header_row is not None:
                changes["separator"] = _choose("Separator", SEPARATORS, asked.separator, first.separator)
                changes["encoding"] = _choose("Alphabet", ENCODINGS, asked.encoding, first.encoding)
            changes["decimal"] = _choose("Decimal mark", DECIMALS, asked.decimal, reading.decimal)
            changes["date_order"] = _choose("Date order", DATE_ORDERS, asked.date_order, reading.date_order)
            marks = list(dict.fromkeys([*BLANK_MARKS, *asked.real_values]))
            real = st.multiselect(
                "Real values, not blanks",
                marks,
                asked.real_values,
                placeholder="None",
                accept_new_options=True,
            )
        if st.form_submit_button("Read again"):
            attempt(read_again, table, real_values=tuple(real), **changes)


def _choose(label: str, names: Mapping[str, str], asked: str | None, found: str | None) -> str | None:
    automatic = f"Found: {names[found]}" if found and found in names and not asked else "Automatic"
    offered = [None, *names]
    return st.selectbox(
        label,
        offered,
        offered.index(asked),
        lambda key: names[key][0].upper() + names[key][1:] if key else automatic,
    )


def show_files(table: Table) -> None:
    if not can_change():
        return
    appended, joined = in_use(table)
    left, right = st.columns(2, gap="large")
    with left:
        label = "**Add rows** from another month or branch. Columns are matched by name."
        receive(label, "append", lambda more: read_again(table, ([*appended, *more], joined)))
        for at, file in enumerate(appended if len(appended) > 1 else ()):
            if st.button(
                f"Remove {plain(file.name)}", key=f"remove-{at}", icon=":material/close:", type="tertiary"
            ):
                attempt(read_again, table, (appended[:at] + appended[at + 1 :], joined))
    with right:
        if joined:
            st.markdown(f"Joined to {plain(joined.name)} on {plain(table.reading.options.on)}.")
            if st.button("Undo the join", icon=":material/close:"):
                attempt(read_again, table, (appended, None), on=None)
        else:
            _show_join(table, appended)


def _show_join(table: Table, appended: list[Upload]) -> None:
    settings = workspace.current().settings
    label = "**Add columns** from a second table, such as policies, by a key that both have."
    receive(label, "join", lambda files: settings.update(joining=(files[0], read(files[0]))), several=False)
    if "joining" not in settings:
        return
    file, other = settings["joining"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ours = st.selectbox("Key here", table.columns(), _place(table, likely_key(table, other)))
        theirs = st.selectbox(
            f"Key in {plain(file.name)}", other.columns(), _place(other, likely_key(other, table))
        )
        if st.button("Join", type="primary"):
            attempt(read_again, table, (appended, file), on=ours if ours == theirs else f"{ours}={theirs}")


def _place(table: Table, name: str | None) -> int:
    return table.columns().index(name) if name else 0


def show_one_row(table: Table) -> None:
    asked = table.reading.options
    per = asked.per or rows.repeating_key(table)
    if per and asked.one_row == "all":
        st.markdown(f"{plain(per)} repeats. Are the rows payments, or snapshots of each claim over time?")
        totals = rows.one_row_totals(table, per)
        formats = {
            name: st.column_config.NumberColumn(format="%,d" if name == "Rows" else "%,.2f")
            for name in totals
        }
        st.dataframe(totals, column_config=formats, width="content")
    for finding in table.findings:
        if finding.code == "one_row_each":
            st.markdown(plain(finding.message))
    if can_change():
        with st.container(horizontal=True):
            for how, label in ONE_ROW.items():
                if st.button(label, disabled=how == asked.one_row):
                    attempt(read_again, table, one_row=how, per=None if how == "all" else per)


def show_filters(table: Table) -> None:
    if not can_change():
        return
    filters = table.reading.options.filters
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Keep the rows where", table.columns("date", "category", "number", "text"), width=280
        )
        rule = name and _filter(table, name)
        if st.button("Apply filter", disabled=not rule):
            attempt(read_again, table, filters=(*filters, rule))
    for at, each in enumerate(filters):
        if st.button(f"Remove: {plain(each)}", key=f"filter-{at}", icon=":material/close:", type="tertiary"):
            attempt(read_again, table, filters=filters[:at] + filters[at + 1 :])


def _filter(table: Table, name: str) -> Filter | None:
    key = f"{table.digest}-{name}"
    ends: list[Any]
    if table.kinds[name] == "number":
        ends = [
            st.number_input(end, value=None, format="%g", key=end + key, width=180)
            for end in ("is from", "to")
        ]
        low, high = (None if end is None else f"{end:.15g}" for end in ends)
    elif table.kinds[name] == "date":
        limits: dict[str, Any] = {
            "min_value": "1800-01-01",
            "max_value": "2200-12-31",
            "format": "YYYY-MM-DD",
        }
        ends = [st.date_input(end, None, key=end + key, width=180, **limits) for end in ("is from", "to")]
        low, high = (end and end.isoformat() for end in ends)
    else:
        values = st.multiselect(
            "is one of", overview.commonest(table, name), key=key, accept_new_options=True, width=480
        )
        return Filter(name, tuple(values)) if values else None
    return Filter(name, low=low, high=high) if low or high else None
