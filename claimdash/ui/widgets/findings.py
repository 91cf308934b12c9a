"""How a page lists findings: each with what to do, and its rows a click away."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from claimdash.checks import positions
from claimdash.export import sheets
from claimdash.table import Finding, Table
from claimdash.ui import card
from claimdash.ui.widgets.grid import grid_height
from claimdash.ui.widgets.text import plain
from claimdash.wording import counted, restyled

BADGES = {"serious": ":red-badge[Serious]", "warning": ":orange-badge[Check]", "note": ":gray-badge[Note]"}
MONEY_BADGE = ":blue-badge[Money]"


def show_findings(table: Table, findings: Sequence[Finding], key: str = "findings") -> None:
    """Draws nothing where there are none. A page that has two lists gives each its own `key`."""
    if not findings:
        return
    with st.container(border=True):
        for place, finding in enumerate(findings):
            name = f"{key}-{table.digest[:8]}-{finding.code}-{place}"
            badge, text, action = st.columns([1, 11, 2.4], gap="xsmall")
            badge.markdown(
                MONEY_BADGE
                if finding.severity == "note" and finding.moves_money
                else BADGES[finding.severity]
            )
            text.markdown(
                plain(restyled(finding.message))
                + (f"  \n:small[{plain(finding.remedy)}]" if finding.remedy else "")
            )
            if (
                finding.rows is not None
                and len(finding.rows)
                and action.toggle(f"List {counted(len(finding.rows))}", key=name)
            ):
                _show_rows(table, finding, f"{finding.code.replace('_', ' ')} {place + 1}")


def _show_rows(table: Table, finding: Finding, name: str) -> None:
    assert finding.rows is not None
    found = positions(table, finding)
    if found is not None:
        card.show_claims(table, found, name)
        return
    rows = finding.rows.rename(columns={"source": "File", "row": "Row in file", "cells": "Cells"})
    st.dataframe(
        rows.head(card.LISTED_CLAIMS), hide_index=True, placeholder="", height=grid_height(len(rows), 300)
    )
    st.download_button(
        "Download the list",
        lambda: sheets.to_csv(rows),
        f"{name}.csv",
        key=f"rows-{name}",
        on_click="ignore",
        icon=":material/download:",
    )


def ask(findings: Sequence[Finding], table: Table) -> Mapping[str, Any]:
    """Put the questions among these findings, and give the changes that the user has just chosen, if any."""
    chosen: Mapping[str, Any] = {}
    for place, finding in enumerate(each for each in findings if each.answers):
        with st.container(border=True):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**Which is right?** {plain(restyled(finding.message))}", width="stretch")
                for answer in finding.answers:
                    if st.button(plain(answer.label), f"answer-{table.digest[:8]}-{place}-{answer.label}"):
                        chosen = answer.changes
            if finding.rows is not None:
                _show_rows(table, finding, f"question {place + 1}")
    return chosen
