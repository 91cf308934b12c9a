"""Explore's patterns: groups, odd claims and rules."""

import streamlit as st

from claimdash.charts.exploring import patterns as charts
from claimdash.exploring.patterns import tables
from claimdash.exploring.patterns.groups import COUNTS, find_groups
from claimdash.exploring.patterns.odd import find_odd_claims
from claimdash.exploring.patterns.rules import find_rules
from claimdash.table import Table
from claimdash.ui import card
from claimdash.ui.workspace import keep


def show(table: Table, target: str | None) -> None:
    views = {"Groups": _groups, "Odd claims": _odd_claims, "Rules": _rules}
    view = keep(st.segmented_control, "Look for", list(views), key="patterns_view", default="Groups")
    views[view](table, target)


def _groups(table: Table, target: str | None) -> None:
    count = keep(
        st.selectbox,
        "Number of groups",
        [0, *COUNTS],
        key="group_count",
        default=0,
        format_func=lambda count: str(count or "The clearest"),
        width=240,
    )
    with st.spinner("Looking for groups"):
        groups = find_groups(table, target, count or None)
    for chart in charts.group_charts(table, target, count or None):
        card.show(chart)
    if len(groups.names) == 1:
        st.info("To cut the claims into parts all the same, choose a number of groups above.")
    else:
        numbers = range(len(groups.names))
        group = st.selectbox(
            "List the claims of", numbers, format_func=lambda n: f"{n + 1}. {groups.names[n]}"
        )
        card.show_claims(table, groups.positions(group), f"Group {group + 1}")


def _odd_claims(table: Table, target: str | None) -> None:
    with st.spinner("Comparing each claim with claims like it"):
        odd = find_odd_claims(table)
    if len(odd):
        card.show(charts.odd_claims(table))
    card.show(charts.odd_kinds(table))
    if len(odd):
        kinds = ["", *odd["kind"].unique()]
        kind = st.selectbox("List the claims of", kinds, format_func=lambda kind: kind or "Every reason")
        card.show_claims(tables.odd_with_reasons(table), tables.odd_positions(table, kind), "Odd claims")


def _rules(table: Table, target: str | None) -> None:
    focused = keep(st.toggle, "Only rules for the outcome", key="rules_for_outcome", default=True)
    target = target if focused else None
    with st.spinner("Looking for rules"):
        rules = find_rules(table, target).rules
    card.show(charts.rules(table, target))
    if rules:
        rule = st.selectbox("List the claims of", range(len(rules)), format_func=lambda n: str(rules[n]))
        card.show_claims(table, rules[rule].positions(table), f"Rule {rule + 1}")
