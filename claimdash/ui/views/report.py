"""The parts of the Report page."""

import base64
import secrets
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from claimdash.errors import ClaimdashError
from claimdash.export import cards, report
from claimdash.export.document import Document, Section, Verbatim
from claimdash.export.logo import logo_from
from claimdash.plotting.chart import Chart
from claimdash.project.choices import Choices
from claimdash.ui import card
from claimdash.ui.widgets.frame import show_error
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import keep
from claimdash.wording import NUMBER_STYLES

# Presses the download button once it is drawn, so that a report takes one click.
PRESS = """<script>(function press(tries) {
    const button = document.querySelector(".st-key-%s button");
    button ? button.click() : tries && setTimeout(press, 100, tries - 1);
})(100)</script>"""


def format_buttons() -> str | None:
    """The ending of the format that was asked for."""
    pressed = [
        ending
        for ending, kind in report.FORMATS.items()
        if st.button(kind.name, help=kind.good_for, icon=":material/download:", type="primary")
    ]
    return pressed[0] if pressed else None


def deliver(document: Document, ending: str) -> None:
    kind = report.FORMATS[ending]
    place, waiting = st.empty(), f"Making the {kind.name} report"
    place.progress(0.03, waiting)
    try:
        data = report.render(document, ending, lambda share: place.progress(share, waiting))
    except ClaimdashError as error:
        with place:
            show_error(error)
        return
    name, key = cards.file_name(document.title) + ending, f"report-{secrets.token_hex(4)}"
    with place.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"The {kind.name} report is ready. Look for {plain(name)} in your downloads.")
        st.download_button("Save it again", data, name, kind.media_type, key, on_click="ignore")
        st.html(PRESS % key, unsafe_allow_javascript=True, width="content")


def house_style(choices: Choices) -> None:
    style = choices.style
    with st.popover("House style", icon=":material/palette:"):
        st.caption("For every chart and report. It is saved with the project.")
        name = keep(
            st.text_input, "Organisation", key="organisation", default=style.organisation, max_chars=80
        )
        with st.container(horizontal=True):
            colour = keep(st.color_picker, "Main colour", key="colour", default=style.colour)
            currency = keep(
                st.text_input,
                "Currency",
                key="currency",
                default=style.currency,
                max_chars=4,
                placeholder="£, €, ETB",
            )
            numbers = keep(st.selectbox, "Numbers", list(NUMBER_STYLES), key="numbers", default=style.numbers)
        choices.style = replace(
            style, organisation=name.strip(), colour=colour, currency=currency.strip(), numbers=numbers
        )
        _logo(choices)


def _logo(choices: Choices) -> None:
    if not choices.style.logo and (
        upload := st.file_uploader("Logo", ["png", "jpg", "jpeg"], max_upload_size=10)
    ):
        try:
            choices.style = replace(choices.style, logo=logo_from(upload.getvalue()))
        except ClaimdashError as error:
            show_error(error)
        else:
            st.rerun()
    if choices.style.logo:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.image(base64.b64decode(choices.style.logo), width=120)
            if st.button("Remove the logo"):
                choices.style = replace(choices.style, logo="")
                st.rerun()


def choose_sections(sections: Sequence[Section], choices: Choices) -> None:
    with st.container(horizontal=True, gap="small"):
        for section in sections:
            was = section.key not in choices.unticked
            now = keep(st.checkbox, section.title, key=f"section-{section.key}", default=was)
            if now != was:
                choices.unticked = sorted(set(choices.unticked) ^ {section.key})


def preview(section: Section, choices: Choices) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(section.title, anchor=False)
        with st.popover(
            "Your note", icon=":material/edit:", type="tertiary", key=f"note-button-{section.key}"
        ):
            note = choices.notes.get(section.key, "")
            label = f"Your note for “{section.title}”"
            choices.notes[section.key] = keep(
                st.text_area, label, key=f"note-{section.key}", default=note, width=480
            )
    for block in choices.blocks(section):
        if isinstance(block, Chart):
            card.show(block, addable=section.key == "added", place=section.key + block.identity)
        elif isinstance(block, Verbatim):
            st.caption(block.label)
            st.code(block.text, None, wrap_lines=True)
        else:
            st.markdown(plain(block))
