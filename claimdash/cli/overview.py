"""Say where the claims stand, and what changed."""

import argparse
import json
from typing import TYPE_CHECKING

from claimdash.cli import projects, sources
from claimdash.cli.output import aligned

if TYPE_CHECKING:
    from claimdash.project.project import Project

PRINTED = ("position", "reconciliation", "roll-forward", "averages", "exceptions", "ratios:segments")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    add = parser.add_argument
    add("--since", metavar="DATE", help="compare with this date (default: the extract before)")
    add("--by", metavar="COL", help="the category to split the money by")
    add("--large", metavar="AMOUNT", type=float, help="a loss over this is large")
    add("--json", action="store_true", help="print JSON in place of tables")
    projects.add_arguments(parser, add)


def run(options: argparse.Namespace) -> None:
    from claimdash.book import statement
    from claimdash.overview.summary import month_end

    projects.check(options)
    project = _asked(options)
    table = project.rows
    figures = month_end(table, project.pack.since)
    found = [*table.findings, *statement.findings(table)]
    sources.tell(table, found)
    print(
        json.dumps(figures | {"findings": sources.as_json(table, found)}, indent=1)
        if options.json
        else _text(project)
    )
    if options.report or options.save:
        projects.write(options, projects.trained(project, None, must=False), {})


def _asked(options: argparse.Namespace) -> "Project":
    from claimdash.book.filters import date_of

    project = projects.opened(options)
    changes = {
        "since": options.since and date_of(options.since),
        "by": options.by and project.table.column(options.by),
        "large": options.large,
    }
    return project.packing(**{name: value for name, value in changes.items() if value is not None})


def _text(project: "Project") -> str:
    from claimdash.charts.overview import pack
    from claimdash.export.cells import cells, printable

    blocks = []
    for part, charts in pack.whole(project.rows, project.pack).items():
        lines = [part.upper()]
        for chart in charts:
            shown = cells(chart, 40)
            lines += (
                [f"{printable(chart.title)}."]
                if chart.key in PRINTED or chart.figure or part != "Triangles"
                else []
            )
            lines += [aligned([shown.header, *shown.rows], shown.numeric), ""] if chart.key in PRINTED else []
        lines += [printable(chart.caption) for chart in charts[-1:] if part == "Loss ratio"]
        blocks += ["\n".join(lines).strip()] if lines[1:] else []
    more = (line for part in pack.PARTS for line in pack.more(project.rows, project.pack, part))
    return "\n\n".join([*blocks, "\n".join(dict.fromkeys(map(printable, more)))]).strip()
