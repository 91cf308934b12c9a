"""A download that is made when it is asked for, from what is then on screen."""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

# Presses the download button once it is drawn, so that a file takes one click.
PRESS = """<script>(function press(tries) {
    const button = document.querySelector(".st-key-%s button");
    button ? button.click() : tries && setTimeout(press, 100, tries - 1);
})(100)</script>"""


def hand_over(data: bytes, name: str, label: str = "") -> None:
    """With a label, the button stays in view for a second try."""
    key = f"{'again' if label else 'unseen'}-{secrets.token_hex(4)}"
    st.download_button(label or name, data, name, key=key, on_click="ignore")
    st.html(PRESS % key, unsafe_allow_javascript=True, width="content")


def download(label: str, make: Callable[[], bytes], name: str, **look: Any) -> bool:
    """Streamlit's own button would use the values of the last drawing, without one that was just typed."""
    if pressed := st.button(label, **look):
        with st.spinner(""):
            data = make()
        hand_over(data, name)
    return pressed
