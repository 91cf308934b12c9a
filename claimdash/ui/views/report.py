"""The parts of the Report page."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from claimdash.errors import ClaimdashError
from claimdash.export import cards, report
from claimdash.export.document import Document, Section, Verbatim
from claimdash.export.logo import logo_from
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import Style
from claimdash.project import recipes
from claimdash.project.choices import TITLE, Choices, Recipe
from claimdash.project.project import Project
from claimdash.reading import Upload
from claimdash.ui import card
from claimdash.ui.views import sources
from claimdash.ui.widgets.download import hand_over
from claimdash.ui.widgets.frame import show_error
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import act, bind, current
from claimdash.wording import NUMBER_STYLES

WANTED = "reports-wanted"


def format_buttons() -> list[str]:
    """The endings of the formats that wait to be made. One that another press interrupts stays here."""
    wanted = st.session_state.setdefault(WANTED, [])
    for ending, kind in report.FORMATS.items():
        st.button(
            kind.name,
            help=kind.good_for,
            icon=":material/download:",
            type="primary",
            on_click=wanted.append,
            args=(ending,),
        )
    return list(dict.fromkeys(wanted))


def deliver(document: Document, endings: list[str]) -> None:
    place, made = st.empty(), {}
    for ending in endings:
        waiting = f"Making the {report.FORMATS[ending].name} report"
        place.progress(0.03, waiting)
        try:
            made[ending] = report.render(document, ending, partial(place.progress, text=waiting))
        except ClaimdashError as error:
            show_error(error)
    with place.container():
        for ending, data in made.items():
            name = cards.file_name(document.title) + ending
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"The {report.FORMATS[ending].name} report is ready. Look for {plain(name)} "
                    "in your downloads."
                )
                hand_over(data, name, "Save it again")
    st.session_state[WANTED].clear()


def write(widget: Callable[..., Any], label: str, choices: Choices, key: str, **look: Any) -> None:
    """The TITLE, or a section's note."""

    def written(project: Project, text: str) -> Project:
        return replace(project, report=project.report.written(key, text))

    now = choices.title if key == TITLE else choices.notes.get(key, "")
    bind(widget, label, key=f"written-{key}", now=now, change=written, **look)


def show_last_times(choices: Choices) -> None:
    if any(choices.marked(key) for key in choices.old):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(
                "Your title and notes from last time are marked as such. Reword them, or confirm.",
                width="stretch",
            )
            st.button("They still hold", on_click=act, args=(lambda project: project.reporting(old=()),))


def _styled(project: Project, **changes: Any) -> Project:
    return project.reporting(style=replace(project.report.style, **changes))


def house_style(style: Style) -> None:
    def ask(widget: Callable[..., Any], label: str, field: str, *args: Any, **look: Any) -> None:
        def change(project: Project, new: str) -> Project:
            return _styled(project, **{field: new.strip()})

        bind(widget, label, *args, key=field, now=getattr(style, field), change=change, **look)

    with st.popover("House style", icon=":material/palette:"):
        st.caption("For every chart and report. It is saved with the project, and carries over to the next.")
        ask(st.text_input, "Organisation", "organisation", max_chars=80)
        with st.container(horizontal=True):
            ask(st.color_picker, "Main colour", "colour")
            ask(st.text_input, "Currency", "currency", max_chars=4, placeholder="£, €, ETB")
            ask(st.selectbox, "Numbers", "numbers", list(NUMBER_STYLES))
        if style.logo:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.image(base64.b64decode(style.logo), width=120)
                st.button("Remove the logo", on_click=act, args=(partial(_styled, logo=""),))
        else:
            sources.receive(
                "Logo", "logo", _take_logo, False, type=["png", "jpg", "jpeg"], max_upload_size=10
            )


def _take_logo(files: list[Upload]) -> None:
    current().change(partial(_styled, logo=logo_from(files[0].data)))


def choose_sections(sections: Sequence[Section], choices: Choices) -> None:
    def tick(project: Project, on: bool, key: str) -> Project:
        others = set(project.report.unticked) - {key}
        return project.reporting(unticked=tuple(sorted(others if on else {*others, key})))

    with st.container(horizontal=True, gap="small"):
        for each in sections:
            now = each.key not in choices.unticked
            bind(
                st.checkbox,
                each.title,
                key=f"section-{each.key}",
                now=now,
                change=partial(tick, key=each.key),
            )


def show_failed(failed: Sequence[tuple[Recipe, str]]) -> None:
    for at, (recipe, why) in enumerate(failed):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(plain(why), width="stretch")
            st.button(
                "Remove it", f"failed-{at}", on_click=act, args=(partial(recipes.removed, entry=recipe),)
            )


def preview(section: Section, choices: Choices) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(section.title, anchor=False)
        with st.popover(
            "Your note", icon=":material/edit:", type="tertiary", key=f"note-button-{section.key}"
        ):
            write(st.text_area, f"Your note for “{section.title}”", choices, section.key, width=480)
    for block in choices.blocks(section):
        if isinstance(block, Chart):
            card.show(block, addable=section.key == "added", place=section.key + block.identity)
        elif isinstance(block, Verbatim):
            st.caption(block.label)
            st.code(block.text, None, wrap_lines=True)
        else:
            st.markdown(plain(block))
