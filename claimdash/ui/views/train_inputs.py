"""The Train page's inputs: what is in, what is out and why, and one click to change either."""

from collections import defaultdict

import streamlit as st

from claimdash.comparing.method import undated_words
from claimdash.leakage.inputs import MISSING_CUTOFF, left_out
from claimdash.modelling.study import Study
from claimdash.table import Table
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import current, keep
from claimdash.wording import listing

MOST_NAMED = 40
FOLDED_FROM = 4


def chosen(target: str) -> dict[str, list[str]]:
    """The columns that the user has dropped, and those brought back."""
    return current().settings.setdefault(f"inputs:{target}", {"drop": [], "keep": []})


def show(table: Table, study: Study) -> None:
    changes = chosen(study.target)

    def move(name: str, source: str, destination: str) -> None:
        if name in changes[source]:
            changes[source].remove(name)
        elif name not in changes[destination]:
            changes[destination].append(name)

    def drop_picked() -> None:
        move(st.session_state["drop-input"], "keep", "drop")
        st.session_state["drop-input"] = None

    st.subheader(f"Inputs: {len(study.inputs):,} in, {len(study.left_out):,} left out", anchor=False)
    with st.container(horizontal=True, vertical_alignment="top", gap="medium"):
        st.markdown(plain(listing(study.inputs, MOST_NAMED)), width="stretch")
        st.selectbox(
            "Leave out an input",
            study.inputs,
            None,
            key="drop-input",
            on_change=drop_picked,
            placeholder="Leave out an input",
            label_visibility="collapsed",
            disabled=len(study.inputs) == 1,
            width=240,
        )
    if study.undated:
        st.caption(plain(undated_words(study)))
    for name, reason in study.kept.items():
        st.warning(plain(f"You brought back {name}, so every result will say so. {reason}"))

    def line(name: str) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(name)}** · {plain(study.left_out[name])}", width="stretch")
            if name not in (study.exposure, study.fold_column):
                st.button(
                    "Bring back", f"back-{name}", on_click=move, args=(name, "drop", "keep"), type="tertiary"
                )

    for label, names in _by_kind(table, study).items():
        folded = label and len(names) >= FOLDED_FROM
        if not folded or keep(st.toggle, f"List {len(names):,} {label}", key="list_empty", default=False):
            with st.container(gap=None):
                for name in names:
                    line(name)


def _by_kind(table: Table, study: Study) -> dict[str, list[str]]:
    """Empty columns come by the dozen, and would bury the reasons that matter."""
    found = left_out(table, study.target, missing_cutoff=study.missing_cutoff or MISSING_CUTOFF)
    kinds: dict[str, list[str]] = defaultdict(list, {"": []})
    for name in study.left_out:
        dull = name in found and found[name].code in ("mostly_empty", "constant")
        kinds["columns that are mostly empty or never change" * dull].append(name)
    return kinds
