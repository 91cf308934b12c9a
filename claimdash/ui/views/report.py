"""The parts of the Report page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from claimdash.errors import ClaimdashError
from claimdash.export import cards, report
from claimdash.export.document import Document, Section
from claimdash.plotting.chart import Chart
from claimdash.project import recipes
from claimdash.project.choices import TITLE, Choices, Recipe
from claimdash.project.project import Project
from claimdash.ui import card
from claimdash.ui.widgets.download import hand_over
from claimdash.ui.widgets.frame import show_error
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import act, bind
from claimdash.wording import counted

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
        try:
            with place, st.spinner(f"Making the {report.FORMATS[ending].name} report"):
                made[ending] = report.render(document, ending)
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


def choose_sections(sections: Sequence[Section], choices: Choices) -> None:
    def tick(project: Project, on: bool, key: str) -> Project:
        others = set(project.report.unticked) - {key}
        return project.reporting(unticked=tuple(sorted(others if on else {*others, key})))

    with st.container(horizontal=True, gap="small"):
        for each in sections:
            now = each.key not in choices.unticked
            bind(
                st.checkbox,
                plain(each.title),
                key=f"section-{each.key}",
                now=now,
                change=partial(tick, key=each.key),
            )
        if choices.removed:
            label = f"Put back {counted(len(choices.removed), 'removed chart')}"
            st.button(
                label, type="tertiary", on_click=act, args=(lambda project: project.reporting(removed=()),)
            )


def show_failed(failed: Sequence[tuple[Recipe, str]]) -> None:
    for at, (recipe, why) in enumerate(failed):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(plain(why), width="stretch")
            st.button(
                "Remove it", f"failed-{at}", on_click=act, args=(partial(recipes.removed, entry=recipe),)
            )


def preview(document: Document, choices: Choices) -> None:
    st.header(plain(document.title), anchor=False, divider="gray")
    st.caption(plain(document.subtitle))
    keys = [section.key for section in document.sections]
    for section in document.sections:
        _heading(section, keys, choices)
        if section.headline:
            st.markdown(f"#### {plain(section.headline)}", anchors=False)
        places = [section.place_of(block) for block in section.blocks if isinstance(block, Chart)]
        for block in section.blocks:
            if isinstance(block, Chart):
                actions = _moves(places, section.place_of(block)) | {
                    "Remove": partial(_without, section=section, chart=block)
                }
                card.show(
                    block,
                    place=section.key + block.identity,
                    caption=document.captions[block],
                    actions=actions,
                )
            else:
                st.markdown((f"**{plain(block.start)}** " if block.label else "") + plain(block.text))


def _moves(keys: list[str], key: str) -> dict[str, Callable[[Project], Project]]:
    def move(project: Project, step: int) -> Project:
        return replace(project, report=project.report.moved(keys, key, step))

    steps = {"Move up": -1, "Move down": 1}
    return {
        label: partial(move, step=step)
        for label, step in steps.items()
        if 0 <= keys.index(key) + step < len(keys)
    }


def _without(project: Project, section: Section, chart: Chart) -> Project:
    if section.key == "added":
        return recipes.removed(project, recipes.entry_for(project, chart))
    return project.reporting(removed=(*project.report.removed, section.place_of(chart)))


def _heading(section: Section, keys: list[str], choices: Choices) -> None:
    def headed(project: Project, text: str) -> Project:
        return project.reporting(headings={**project.report.headings, section.key: text.strip()})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(
            plain(section.title) + (" (in Excel only)" if section.for_auditors else ""), anchor=False
        )
        with st.popover("Change", icon=":material/edit:", type="tertiary", key=f"change-{section.key}"):
            own = choices.headings.get(section.key, "")
            bind(
                st.text_input,
                "Heading",
                key=f"heading-{section.key}",
                now=own,
                change=headed,
                placeholder=section.title,
                max_chars=80,
            )
            write(st.text_area, "Your note", choices, section.key, width=480)
            with st.container(horizontal=True):
                for label, move in _moves(keys, section.key).items():
                    st.button(label, f"{label}-{section.key}", on_click=act, args=(move,))
