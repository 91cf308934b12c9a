"""The patterns as the tables that pages, reports and the command line show."""

import dataclasses
import itertools

import numpy as np
import pandas as pd

from claimdash.book.position import countable
from claimdash.book.strays import strays
from claimdash.book.understanding import book_of
from claimdash.exploring.patterns.conditions import band_codes, bands
from claimdash.exploring.patterns.groups import Groups
from claimdash.exploring.patterns.odd import find_odd_claims
from claimdash.exploring.patterns.rules import Rules
from claimdash.table import Table, cached

REASON = "Why it is odd"


def main_money(table: Table) -> str | None:
    return next(iter(book_of(table).money), None)


def outliers(table: Table, money: str) -> np.ndarray:
    """The few claims that each outweigh all smaller ones together, and so would hide every share."""
    sizes = table.frame[money].abs()
    largest = sizes.nlargest(5)
    smaller = sizes.drop(largest.index).sum() + largest[::-1].cumsum()[::-1] - largest
    count = np.flatnonzero((largest > smaller) & (smaller > 0)).max(initial=-1) + 1
    return largest.index[:count].to_numpy()


def group_table(table: Table, groups: Groups) -> pd.DataFrame:
    claims = np.bincount(groups.labels)
    summary = pd.DataFrame({"Group": np.arange(len(claims)) + 1, "Name": groups.names, "Claims": claims})
    summary["Share of claims"] = claims / len(table)
    if money := main_money(table):
        amounts = pd.Series(countable(table, book_of(table), money))
        summary[f"Median {money}"] = amounts.groupby(groups.labels).median()
        amounts[outliers(table, money)] = np.nan
        summary[f"Share of {money}"] = amounts.groupby(groups.labels).sum() / (amounts.sum() or np.nan)
    return summary


def trait_table(groups: Groups) -> pd.DataFrame:
    rows = [
        (number, str(trait.condition), trait.inside, trait.outside)
        for number, traits in enumerate(groups.traits, start=1)
        for trait in traits
    ]
    return pd.DataFrame(rows, columns=["Group", "What sets it apart", "In the group", "In other claims"])


def outcome_mix(table: Table, groups: Groups, target: str) -> pd.DataFrame:
    """Each group's share of each outcome, among its claims that have one. An amount is banded."""
    known = table.frame[target].notna().to_numpy()
    outcomes = [
        each for each in bands(table.frame[target], 4, 9) if strays(table, target).isdisjoint(each.values)
    ]
    codes = band_codes(table.frame, outcomes)
    labels = np.array([*(outcome.label for outcome in outcomes), "All others"])
    counts = pd.DataFrame({"group": groups.labels[known], "code": codes[known]}).value_counts().sort_index()
    group, code = (counts.index.get_level_values(level).to_numpy() for level in (0, 1))
    shares = counts / counts.groupby(level=0).transform("sum")
    return pd.DataFrame(
        {"Group": group + 1, "Outcome": labels[code], "Claims": counts.to_numpy(), "Share": shares.to_numpy()}
    )


def rule_table(found: Rules) -> pd.DataFrame:
    rows = [
        (" and ".join(map(str, rule.when)), str(rule.then), rule.claims, rule.hits)
        + (rule.confidence, rule.usual, rule.lift)
        for rule in found.rules
    ]
    return pd.DataFrame(rows, columns=["When", "Then", "Claims", "True for", "Confidence", "Usually", "Lift"])


def odd_table(table: Table) -> pd.DataFrame:
    """Each odd claim's place in the file and its reason, and its claim number if the file has one."""
    odd = find_odd_claims(table)
    claims = table.claims(odd["position"].to_numpy())
    number = book_of(table).claim
    listed = pd.concat(
        [claims.index.to_frame(index=False), claims[[number] if number else []].reset_index(drop=True)],
        axis=1,
    )
    return pd.concat([pd.Series(odd.index + 1, name="Rank"), listed, odd["reason"].rename(REASON)], axis=1)


@cached
def odd_with_reasons(table: Table) -> Table:
    """The odd claims alone, in their order, with the reason ahead of their own columns."""
    odd = find_odd_claims(table)
    frame, origin = (
        each.iloc[odd["position"]].reset_index(drop=True) for each in (table.frame, table.origin)
    )
    name = next(name for name in (REASON + " " * count for count in itertools.count()) if name not in frame)
    frame.insert(0, name, odd["reason"].astype("category"))
    return dataclasses.replace(
        table, frame=frame, origin=origin, kinds={name: "text", **table.kinds}, book=book_of(table)
    )


def odd_positions(table: Table, kind: str) -> np.ndarray:
    """Places in the list of odd claims that have this main reason. With "", all of them."""
    return np.flatnonzero((find_odd_claims(table)["kind"] == kind) | (not kind))
