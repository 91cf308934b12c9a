"""The controls of the house style."""

import base64
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from claimdash.export.logo import logo_from
from claimdash.plotting.theme import Style
from claimdash.project.project import Project
from claimdash.reading import Upload
from claimdash.ui.views import sources
from claimdash.ui.workspace import act, bind, current
from claimdash.wording import DATE_STYLES, NUMBER_STYLES

UNITS = {False: "1,250,000", True: "1.25m"}


def show(style: Style) -> None:
    def ask(widget: Callable[..., Any], label: str, field: str, *args: Any, **look: Any) -> None:
        def change(project: Project, new: Any) -> Project:
            return _styled(project, **{field: new.strip() if isinstance(new, str) else new})

        bind(widget, label, *args, key=field, now=getattr(style, field), change=change, **look)

    with st.popover("House style", icon=":material/palette:"):
        st.caption("For every chart and report. It is saved with the project, and carries over to the next.")
        with st.container(horizontal=True):
            ask(st.text_input, "Organisation", "organisation", max_chars=80)
            ask(st.color_picker, "Main colour", "colour")
        with st.container(horizontal=True):
            ask(st.text_input, "Currency", "currency", max_chars=4, placeholder="£, €, ETB")
            ask(st.selectbox, "Large amounts", "units", list(UNITS), format_func=UNITS.get)
        with st.container(horizontal=True):
            ask(st.selectbox, "Numbers", "numbers", list(NUMBER_STYLES))
            ask(st.selectbox, "Dates", "dates", list(DATE_STYLES))
        if style.logo:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.image(base64.b64decode(style.logo), width=120)
                st.button("Remove the logo", on_click=act, args=(partial(_styled, logo=""),))
        else:
            sources.receive(
                "Logo", "logo", _take_logo, False, type=["png", "jpg", "jpeg"], max_upload_size=10
            )
        if style.template:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown("Slides use your PowerPoint template.", width="stretch")
                st.button("Remove the template", on_click=act, args=(partial(_styled, template=""),))
        else:
            sources.receive(
                "PowerPoint template",
                "template",
                _take_template,
                False,
                type=["pptx", "potx"],
                max_upload_size=100,
            )


def _styled(project: Project, **changes: Any) -> Project:
    return project.reporting(style=replace(project.report.style, **changes))


def _take_logo(files: list[Upload]) -> None:
    current().change(partial(_styled, logo=logo_from(files[0].data)))


def _take_template(files: list[Upload]) -> None:
    """Its first accent becomes the main colour, so that the other formats match the slides."""
    from claimdash.export import template

    kept = template.template_from(files[0].data)
    colour = template.accents(template.opened(Style(template=kept)))[0]
    current().change(partial(_styled, template=kept, colour=colour))
