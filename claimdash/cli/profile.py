"""Describe each column of a claims file, and check whether it can be trusted."""

import argparse
import json
import textwrap
from typing import TYPE_CHECKING, Any

from claimdash.cli import sources
from claimdash.cli.output import aligned

if TYPE_CHECKING:
    from claimdash.table import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    parser.add_argument("--target", metavar="COL", help="the outcome to check (default: an evident one)")
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def run(options: argparse.Namespace) -> None:
    from claimdash.book import statement
    from claimdash.book.roles import evident_target
    from claimdash.book.understanding import book_of
    from claimdash.checks import findings
    from claimdash.exploring.summary import describe

    table = sources.read(options)
    book, columns = book_of(table), [describe(table, name) for name in table.columns()]
    checked = findings(table, options.target or evident_target(table))
    found = sources.as_json(table, checked)
    if options.json:
        sources.tell(table, checked)
        document = {"rows": len(table), "columns": columns, "meanings": book.meanings}
        print(json.dumps(document | {"book": _book(table), "findings": found}, indent=2))
        return
    totals, several = statement.totals(table), table.origin["source"].nunique() > 1
    shown = [
        each | {"means": book.meaning(each["name"]), "sum": totals.get(each["name"], each.get("sum"))}
        for each in columns
    ]
    lines = [
        statement.headline(table),
        statement.against_own_totals(table),
        f"{table.caption}, {len(columns):,} columns. {statement.about(table)}",
    ]
    print(*filter(None, lines), "", _column_table(shown), "", sep="\n")
    print(
        "\n".join(_paragraph(finding, several) for finding in found) or "The checks found nothing to report."
    )


def _book(table: "Table") -> dict[str, Any]:
    from claimdash.book import statement
    from claimdash.book.understanding import book_of

    book = book_of(table)
    return {
        "row": book.row,
        "as_at": book.as_at and book.as_at.isoformat(),
        **vars(statement.standing(table)),
        "open_statuses": book.open_statuses,
        "combines": {name: column.combines for name, column in book.columns.items() if column.combines},
        "totals": statement.totals(table),
        "own_totals": statement.own_totals(table),
    }


def _column_table(columns: list[dict[str, Any]]) -> str:
    from claimdash import wording

    def cell(value: object) -> str:
        return "" if value is None else " ".join(wording.cell(value).split())

    keys = ("name", "kind", "means", "missing", "distinct", "min", "max", "sum")
    lines = [["Column", "Kind", "Means", "Missing", "Distinct", "Minimum", "Maximum", "Total"]]
    lines += [[cell(column.get(key)) for key in keys] for column in columns]
    return aligned(lines, [place >= 3 for place in range(len(keys))])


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
