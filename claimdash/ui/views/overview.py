"""The parts of the Overview page."""

import datetime
from typing import Any

import streamlit as st

from claimdash.book import past, statement
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts
from claimdash.charts.overview import development, large, movement, pack, ratios
from claimdash.charts.overview.parts import category
from claimdash.edits import Filter
from claimdash.errors import ClaimdashError
from claimdash.overview.movement import earlier_marks
from claimdash.overview.pack import Pack
from claimdash.overview.standing import currencies, standing
from claimdash.project import monthly
from claimdash.project.project import Project
from claimdash.reading import Upload
from claimdash.table import Table
from claimdash.ui import card, workspace
from claimdash.ui.views import sources
from claimdash.ui.widgets import steps
from claimdash.ui.widgets.findings import ask, show_findings
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import bind, keep
from claimdash.wording import day, restyled

FIELD = 150
DATES: dict[str, Any] = {
    "min_value": "1900-01-01",
    "max_value": "2200-12-31",
    "format": "YYYY-MM-DD",
    "width": FIELD,
}
TOLD = (
    "rebuilt_from_dates",
    "step_skipped",
    "money_unreconciled",
    "claims_gone",
    "unread_amounts",
    "odd_cells",
)


def ask_first(table: Table) -> None:
    """What would change the figures."""
    found = [*table.findings, *statement.findings(table)]
    if answer := ask(found, table):
        sources.correct(**answer)
    money = (None, *book_of(table).money, *book_of(table).having("claim"))
    told = [
        each for each in found if each.code in TOLD and (each.column in money or each.code == "step_skipped")
    ]
    serious = [
        each
        for each in found
        if each.severity == "serious" and not (each.code == "mixed_currencies" and currencies(table))
    ]
    show_findings(table, [each for each in (*serious, *told) if not each.answers])


def _setting(widget: Any, label: str, field: str, now: Any, *args: Any, **look: Any) -> None:
    bind(
        widget,
        label,
        *args,
        key=field,
        now=now,
        change=lambda project, new: project.packing(**{field: new}),
        **look,
    )


def show_settings(project: Project, part: str) -> None:
    table, choices = project.rows, project.pack
    now = standing(table, choices.currency)
    if codes := currencies(table):
        code = choices.currency if choices.currency in codes else codes[0]
        _setting(
            st.selectbox,
            "Currency",
            "currency",
            code,
            codes,
            format_func=lambda each: each or "None given",
            width=110,
        )
    if part == "Movement":
        _since(table, choices)
    if part == "Position" and (by := category(now, choices)):
        names = [
            name
            for name in table.columns("category")
            if len(label_counts(table, name)) > 1 and name not in now.book.personal
        ]
        _setting(st.selectbox, "Split by", "by", by, list(dict.fromkeys([*names, by])), width=FIELD + 20)
    if part == "Large losses" and (limit := large.threshold(now, choices)) is not None:
        ask_large(limit)
    if part == "Triangles":
        _setting(st.selectbox, "By", "grain", choices.grain, ["Year", "Quarter"], width=120)
    if now.as_at and now.book.row != "policy":
        _as_at(project, now.as_at)


def ask_large(limit: float) -> None:
    _setting(
        st.number_input,
        "Large is over",
        "large",
        float(limit),
        min_value=0.0,
        step=1000.0,
        format="%.0f",
        width=FIELD + 20,
    )


def _as_at(project: Project, now: datetime.date) -> None:
    book = book_of(project.sources.prepared)

    def go_back(project: Project, to: datetime.date | None) -> Project:
        others = tuple(each for each in project.filters if each.test != "as at")
        return project.filtered(others if to in (None, book.as_at) else (*others, Filter.as_at(to)))

    if days := [mark.day for mark in book.history.marks if mark.day]:
        offered = sorted({*days, now}, reverse=True)
        bind(
            st.selectbox, "As at", offered, key="as-at", now=now, change=go_back, format_func=day, width=FIELD
        )
    else:
        bind(st.date_input, "As at", key="as-at-day", now=now, change=go_back, **DATES)


def _since(table: Table, choices: Pack) -> None:
    moved = movement.moved_in(table, choices)
    since = moved.since.day if moved else None
    if days := [mark.day for mark in earlier_marks(table) if mark.day]:
        offered = sorted({*days, since or days[0]}, reverse=True)
        _setting(st.selectbox, "Since", "since", since or days[0], offered, format_func=day, width=FIELD)
    elif standing(table, choices.currency).arrival and not past.has_history(table):
        _setting(st.date_input, "Since", "since", since, **DATES)


def show_news(table: Table, choices: Pack) -> None:
    said = movement.sentence(moved) if (moved := movement.moved_in(table, choices)) else None
    if moved and said:
        st.markdown(
            plain(f"Since {restyled(moved.since_when)}, {said}."),
            width="stretch",
        )
    else:
        st.space("stretch")


def show_part(table: Table, choices: Pack, part: str) -> None:
    figures = development.available(table, choices) if part == "Triangles" else []
    if len(figures) > 1:
        figure = keep(
            st.segmented_control,
            "Of",
            figures,
            key="overview_triangle",
            default=figures[0],
            label_visibility="collapsed",
        )
        charts = [make(table, choices, figure) for make in pack.OF_A_TRIANGLE]
    else:
        charts = [
            *pack.charts(table, choices, part),
            ratios.by_segment(table, choices, True) if part == "Loss ratio" else None,
        ]
    for chart in filter(None, charts):
        card.show(chart)
    if any(charts):
        st.caption("Click any figure or bar to list its claims.")
    if lines := pack.more(table, choices, part):
        (st.caption if any(charts) else st.info)("  \n".join(map(plain, lines)))


def offer_forecast(project: Project) -> None:
    money = standing(project.rows, project.pack.currency).money
    if money.open is None or not money.open.any():
        return
    if st.button(
        "Forecast the open claims", icon=":material/trending_up:", disabled=workspace.current().training
    ):
        from claimdash.modelling.questions import why_not
        from claimdash.project import outlook
        from claimdash.ui.views import training

        with st.spinner("Going back through the claims"):
            studies = outlook.studies(project)
        if studies:
            training.start(studies, page="predict")
        st.info(plain(why_not(project.rows, "open_cost")))


def show_drop(
    label: str = "**Add** this month's extract, an earlier one, or a table of premium or exposure",
) -> None:
    def add(uploads: list[Upload]) -> None:
        after = monthly.taking(steps.need_project(), uploads)
        if after is None:
            raise ClaimdashError(
                f"{uploads[0].name} is no table of premiums, and no other extract of these "
                "claims. To open it by "
                "itself, drop it on the Data page."
            )
        workspace.current().train_waiting(after)

    sources.receive(label, "add", add)
