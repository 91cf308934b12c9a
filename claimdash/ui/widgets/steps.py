"""The pages in order, the ways between them, and what a page says when it has nothing to show."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NoReturn

import streamlit as st

from claimdash.edits import in_words
from claimdash.project.project import Project
from claimdash.table import Table
from claimdash.ui import workspace
from claimdash.ui.widgets.text import plain

if TYPE_CHECKING:
    from claimdash.modelling.run import Run


@dataclass(frozen=True)
class Step:
    name: str
    question: str
    action: str

    @property
    def title(self) -> str:
        return self.name.capitalize()

    @property
    def script(self) -> str:
        return f"pages/{self.name}.py"


STEPS = (
    Step("data", "Was my file read right, and can I trust it?", "Open a claims file"),
    Step("overview", "Where do the claims stand, and what changed?", "See where the claims stand"),
    Step("explore", "What is in each column, and what does it add up to?", "Explore the columns"),
    Step("train", "What do I predict, from what, and with which models?", "Train models"),
    Step("compare", "Which model is best, by how much, and where is it wrong?", "Compare the models"),
    Step("explain", "Why does the model say that?", "See what drives the model"),
    Step("predict", "What about open or new claims, and which do we look at first?", "Predict new claims"),
    Step("report", "What do I hand to the committee?", "Make the report"),
)


def go(name: str) -> NoReturn:
    st.switch_page(_step(name).script)


def next_step(name: str, action: str = "") -> None:
    """The button that ends a page."""
    with st.container(horizontal=True, horizontal_alignment="right"):
        _button(name, f"Next: {action or _step(name).action}")


def need_project() -> Project:
    """Without one, the page says so and ends."""
    project = workspace.current().project
    if project is None:
        _stop("No claims are open yet. Upload a spreadsheet, or try a sample.", "data")
    return project


def need_table() -> Table:
    return need_project().table


def need_run() -> "Run":
    """The run being looked at. Without one, the page says so and ends."""
    project, space = need_project(), workspace.current()
    if project.run is None and space.training:
        _stop(
            "The models are still training. This page fills in when they finish.",
            "train",
            "Watch the training",
        )
    if project.run is None:
        _stop("No model has been trained on these claims yet. It takes one click.", "train")
    if (own := project.run.table.reading.options.filters) != project.filters:
        trained = f"where {in_words(own)}" if own else "without a filter"
        st.caption(
            plain(f"These models were trained {trained}. For the claims that are filtered now, train again.")
        )
    return project.run


def _step(name: str) -> Step:
    return next(step for step in STEPS if step.name == name)


def _button(name: str, label: str) -> None:
    if st.button(label, type="primary", icon=":material/arrow_forward:", icon_position="right"):
        go(name)


def _stop(message: str, name: str, label: str = "") -> NoReturn:
    with st.container(border=True, height=220, horizontal_alignment="center", vertical_alignment="center"):
        st.markdown(message, text_alignment="center")
        _button(name, label or _step(name).action)
    st.stop()
