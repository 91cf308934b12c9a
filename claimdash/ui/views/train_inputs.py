"""The Train page's inputs: what is in, what is out and why, and one click to change either."""

from collections import defaultdict
from dataclasses import replace
from functools import partial

import streamlit as st

from claimdash.comparing.method import beyond_arrival, undated_words
from claimdash.leakage.inputs import cutoff_or_usual, left_out
from claimdash.modelling.plan import Plan
from claimdash.project.drafting import moving
from claimdash.table import Table
from claimdash.ui.widgets.text import plain
from claimdash.ui.workspace import act, keep
from claimdash.wording import listing

MOST_NAMED = 40
FOLDED_FROM = 4


def show(table: Table, plan: Plan) -> None:
    def drop_picked() -> None:
        act(lambda project: moving(project, st.session_state["drop-input"], False))
        st.session_state["drop-input"] = None

    st.subheader(f"Inputs: {len(plan.inputs):,} in, {len(plan.left_out):,} left out", anchor=False)
    with st.container(horizontal=True, vertical_alignment="top", gap="medium"):
        st.markdown(plain(listing(plan.inputs or ["None"], MOST_NAMED)), width="stretch")
        st.selectbox(
            "Leave out an input",
            plan.inputs,
            None,
            key="drop-input",
            on_change=drop_picked,
            placeholder="Leave out an input",
            label_visibility="collapsed",
            disabled=len(plan.inputs) <= 1,
            width=240,
        )
    if plan.undated:
        st.caption(plain(undated_words(plan)))
    if plan.running:
        (st.info if plan.snapshot else st.warning)(plain(beyond_arrival(replace(plan, kept={}))))
    for name, reason in plan.kept.items():
        st.warning(plain(f"You brought back {name}, so every result will say so. {reason}"))

    def line(name: str) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{plain(name)}** · {plain(plan.left_out[name])}", width="stretch")
            if name not in (plan.exposure, plan.study.fold_column):
                back = partial(moving, name=name, inside=True)
                st.button("Bring back", f"back-{name}", on_click=act, args=(back,), type="tertiary")

    for label, names in _by_kind(table, plan).items():
        folded = label and len(names) >= FOLDED_FROM
        if not folded or keep(st.toggle, f"List {len(names):,} {label}", key="list_empty", default=False):
            with st.container(gap=None):
                for name in names:
                    line(name)


def _by_kind(table: Table, plan: Plan) -> dict[str, list[str]]:
    """Empty columns come by the dozen, and would bury the reasons that matter."""
    found = (
        {}
        if plan.study.is_forecast
        else left_out(table, plan.target, missing_cutoff=cutoff_or_usual(plan.study.missing_cutoff))
    )
    kinds: dict[str, list[str]] = defaultdict(list, {"": []})
    for name in plan.left_out:
        dull = name in found and found[name].code in ("mostly_empty", "constant")
        kinds["columns that are mostly empty or never change" * dull].append(name)
    return kinds
