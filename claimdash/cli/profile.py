"""Describe each column of a claims file, and check whether it can be trusted."""

import argparse
import json
import textwrap
from typing import Any

from claimdash.cli import sources
from claimdash.cli.output import aligned

LISTED_ROWS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("--target", metavar="COL", help="the outcome to check (default: the likeliest one)")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def run(options: argparse.Namespace) -> None:
    from claimdash.book.roles import likely_target
    from claimdash.checks import findings
    from claimdash.exploring.summary import describe

    table = sources.read(options)
    columns = [describe(table, name) for name in table.columns()]
    found = [
        {
            "code": finding.code,
            "severity": finding.severity,
            "column": finding.column,
            "message": finding.message,
            "remedy": finding.remedy,
            "row_count": 0 if finding.rows is None else len(finding.rows),
            "rows": [] if finding.rows is None else finding.rows[:LISTED_ROWS].to_dict("records"),
        }
        for finding in findings(table, options.target or likely_target(table))
    ]
    if options.json:
        print(json.dumps({"rows": len(table), "columns": columns, "findings": found}, indent=2))
        return
    print(f"{table.caption}, {len(columns):,} columns\n\n{_column_table(columns)}\n")
    several = table.origin["source"].nunique() > 1
    print(
        "\n".join(_paragraph(finding, several) for finding in found) or "The checks found nothing to report."
    )


def _column_table(columns: list[dict[str, Any]]) -> str:
    from claimdash import wording

    def cell(value: object) -> str:
        return "" if value is None else " ".join(wording.cell(value).split())

    keys = ("name", "kind", "missing", "distinct", "min", "max", "sum")
    lines = [["Column", "Kind", "Missing", "Distinct", "Minimum", "Maximum", "Total"]]
    lines += [[cell(column.get(key)) for key in keys] for column in columns]
    return aligned(lines, [place >= 2 for place in range(len(keys))])


def _paragraph(finding: dict[str, Any], name_sources: bool) -> str:
    text = f"{finding['message']} {finding['remedy']}".strip()
    if finding["rows"]:
        shown = [
            f"{row['source']} {row['row']}" if name_sources else str(row["row"]) for row in finding["rows"]
        ]
        more = finding["row_count"] - len(shown)
        text += f" Rows: {', '.join(shown)}{f' and {more:,} more' if more else ''}."
    return textwrap.fill(
        text, 110, initial_indent=f"{finding['severity'].capitalize():<9}", subsequent_indent=" " * 9
    )
