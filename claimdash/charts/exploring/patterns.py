"""Groups, odd claims and rules as charts."""

import pandas as pd

from claimdash import wording
from claimdash.exploring.patterns import tables
from claimdash.exploring.patterns.groups import find_groups
from claimdash.exploring.patterns.odd import find_odd_claims
from claimdash.exploring.patterns.rules import find_rules
from claimdash.plotting import draw
from claimdash.plotting.chart import Chart, repeatable
from claimdash.table import Table
from claimdash.wording import Format, counted, number, tally


def charts(table: Table, target: str | None = None) -> list[Chart]:
    """What a report can show: nothing here holds a single claim."""
    return [*group_charts(table, target), odd_kinds(table), rules(table, target)]


@repeatable
def group_charts(table: Table, target: str | None = None, count: int | None = None) -> list[Chart]:
    """Sizes, then the outcomes and traits. Only the first if there are no groups to show."""
    groups = find_groups(table, target, count)
    numbers = tables.group_table(table, groups)
    formats: dict[str, Format] = {name: "share" for name in numbers if name.startswith("Share of")}
    shares = list(formats)
    formats.update({name: "money" for name in numbers if name.startswith("Median")}, Claims="count")
    caption = (
        f"{table.caption}. Grouped on {counted(len(groups.used), 'column')}. The separation (silhouette) is "
        f"{number(groups.silhouette, places=2)} out of 1, where data with no groups gives "
        f"{number(groups.by_chance, places=2)}."
    )
    if len(numbers) == 1:
        numbers["Name"] = "All claims"
        title = "These claims fall into no distinct groups: they shade into one another"
        return [Chart("groups", title, caption if groups.used else table.caption, numbers, None, formats)]

    labels = pd.Series([f"{number}. {name}" for number, name in enumerate(groups.names, start=1)])
    title = f"The claims fall into {len(numbers)} {'loose' if groups.silhouette < 0.4 else 'clear'} groups"
    if not groups.real:
        title = f"The claims cut into {len(numbers)} parts, which are not distinct groups"
    if (money := tables.main_money(table)) and numbers[shares[-1]].notna().all():
        costly = numbers.loc[(numbers[shares[-1]] - numbers[shares[0]]).idxmax()]
        claims, amount = (wording.number(costly[name], "share", places=0) for name in (shares[0], shares[-1]))
        title += f": group {costly['Group']} has {claims} of them and {amount} of {money}"
        if left_out := len(tables.outliers(table, money)):
            caption += f" Shares of {money} leave out the {left_out} largest, which outweigh all the rest."
    tidy = numbers[shares].assign(Group=labels).melt("Group", var_name="Measure", value_name="Share")
    figure = draw.bars(tidy, "Group", "Share", series="Measure", format="share", horizontal=True)
    found = [Chart("groups", title, caption, numbers, figure, formats)]
    if target and table.frame[target].notna().any():
        found.append(_outcomes(table, target, tables.outcome_mix(table, groups, target), labels))
    formats = {"In the group": "share", "In other claims": "share"}
    traits = tables.trait_table(groups)
    return [*found, Chart("group-traits", "What sets each group apart", table.caption, traits, None, formats)]


def _outcomes(table: Table, target: str, mix: pd.DataFrame, labels: pd.Series) -> Chart:
    shares = mix.pivot(index="Group", columns="Outcome", values="Share").fillna(0)
    outcome = (shares.std() / shares.mean() ** 0.5).fillna(0).idxmax()
    low, high = (wording.number(share, "share") for share in (shares[outcome].min(), shares[outcome].max()))
    title = (
        f"{target} is {outcome} for {high} of group {shares[outcome].idxmax()} "
        f"and {low} of group {shares[outcome].idxmin()}"
    )
    tidy = mix.assign(Group=labels[mix["Group"] - 1].to_numpy())
    figure = draw.bars(
        tidy, "Group", "Share", series="Outcome", format="share", horizontal=True, stacked=True
    )
    caption = (
        f"{table.caption}. {target} had no part in making the groups. Rows where it is blank are left out."
    )
    return Chart("group-outcomes", title, caption, mix, figure, {"Claims": "count", "Share": "share"})


@repeatable
def odd_kinds(table: Table) -> Chart:
    odd = find_odd_claims(table)
    numbers = odd["kind"].value_counts().rename_axis("Main reason").reset_index(name="Claims")
    caption = f"{table.caption}. Each claim is compared with claims like it, and at most 2% are listed."
    if odd.empty:
        return Chart("odd-kinds", "No claim stands out from claims like it", caption, numbers)
    figure = draw.bars(numbers.head(12), "Main reason", "Claims", format="count", horizontal=True)
    return Chart("odd-kinds", f"Why {_claims(len(odd))} out", caption, numbers, figure, {"Claims": "count"})


@repeatable
def odd_claims(table: Table) -> Chart:
    numbers = tables.odd_table(table)
    caption = f"{table.caption}. Odd means worth a look: a slip in typing or a large true loss is odd too."
    return Chart(
        "odd-claims", f"{_claims(len(numbers))} out from the rest", caption, numbers, claim_rows=True
    )


def _claims(count: int) -> str:
    return "1 claim stands" if count == 1 else f"{tally(count)} claims stand"


@repeatable
def rules(table: Table, target: str | None = None) -> Chart:
    found = find_rules(table, target)
    caption = (
        f"{table.caption}. Found on {tally(found.found_on)} rows, confirmed on "
        f"{tally(found.checked_on)} others "
        "and counted on all, except where the outcome is blank. Lift is confidence over the usual share."
    )
    if found.passed_over:
        caption += (
            f" {len(found.searched)} columns were searched; there was no room for "
            f"{tally(found.passed_over)} more."
        )
    title = f"No rule{f' for {target}' if target else ''} holds on claims that it was not found on"
    if found.rules:
        first = found.rules[0]
        confidence, usual = (wording.number(share, "share") for share in (first.confidence, first.usual))
        title = f"{first} in {confidence} of claims, against {usual} overall"
    formats: dict[str, Format] = {
        "Claims": "count",
        "True for": "count",
        "Confidence": "share",
        "Usually": "share",
        "Lift": "number",
    }
    return Chart(f"rules:{target or ''}", title, caption, tables.rule_table(found), None, formats)
