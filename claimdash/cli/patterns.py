"""Find groups, odd claims and rules in a claims file."""

import argparse
import json
import textwrap
from typing import TYPE_CHECKING, Any

from claimdash.cli import sources
from claimdash.cli.output import aligned

if TYPE_CHECKING:
    from claimdash.plotting.chart import Chart
    from claimdash.table import Table

ODD_CLAIMS_PRINTED = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument(
        "--target", metavar="COL", help="show each group's outcomes, and only rules that lead to it"
    )
    parser.add_argument(
        "--groups", type=int, choices=range(2, 9), metavar="N", help="2 to 8 (default: the clearest)"
    )
    parser.add_argument(
        "--json", action="store_true", help="print JSON, with every odd claim and each group's rows"
    )


def run(options: argparse.Namespace) -> None:
    from claimdash.book.collapse import claims_of
    from claimdash.checks import findings

    rows = sources.read(options)
    sources.tell(rows, findings(rows))
    table = claims_of(rows)
    if options.json:
        document = _document(table, options.target, options.groups)
        print(json.dumps(document | {"findings": sources.as_json(rows, findings(rows))}))
        return
    from claimdash.charts.exploring import patterns

    for chart in patterns.group_charts(table, options.target, options.groups):
        _print(chart)
    _print(patterns.odd_claims(table), ODD_CLAIMS_PRINTED)
    _print(patterns.rules(table, options.target))


def _print(chart: "Chart", most: int | None = None) -> None:
    from claimdash.export.cells import cells

    print(chart.title)
    if len(chart.numbers):
        table = cells(chart, most or len(chart.numbers))
        print(aligned([table.header, *table.rows], table.numeric))
    if most and len(chart.numbers) > most:
        print(f"  --json lists the other {len(chart.numbers) - most:,}.")
    print(textwrap.fill(chart.caption, 110), end="\n\n")


def _document(table: "Table", target: str | None, count: int | None) -> dict[str, Any]:
    from claimdash.exploring.patterns import tables
    from claimdash.exploring.patterns.groups import find_groups
    from claimdash.exploring.patterns.odd import find_odd_claims
    from claimdash.exploring.patterns.rules import find_rules

    groups = find_groups(table, target, count)
    summary = tables.group_table(table, groups)
    summary.columns = ["group", "name", "claims", "share", "median_money", "share_of_money"][
        : summary.shape[1]
    ]
    listed = json.loads(summary.to_json(orient="records"))
    if target:
        for number, mix in tables.outcome_mix(table, groups, target).groupby("Group"):
            listed[number - 1]["outcomes"] = dict(zip(mix["Outcome"], mix["Claims"], strict=True))
    for number, group in enumerate(listed):
        group["rows"] = table.origin["row"][groups.labels == number].tolist()
    odd = find_odd_claims(table)
    odd = table.origin.iloc[odd["position"]].reset_index(drop=True).join(odd.drop(columns="position"))
    rules = [
        {"when": [str(each) for each in rule.when], "then": str(rule.then)}
        | {name: getattr(rule, name) for name in ("claims", "hits", "confidence", "lift")}
        for rule in find_rules(table, target).rules
    ]
    return {
        "rows": len(table),
        "real_groups": groups.real,
        "money": tables.main_money(table),
        "groups": listed,
        "odd_claims": odd.to_dict("records"),
        "rules": rules,
    }
