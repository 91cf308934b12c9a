"""How long each report format takes with 15 charts: python -m benchmarks.reports [ROWS]"""

import sys
import time
from dataclasses import replace

from claimdash.charts.exploring import explore_columns
from claimdash.export import report
from claimdash.export.document import Section
from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import train
from claimdash.reading import from_frame
from claimdash.synthetic import motor_claims

CHARTS = 15


def main(rows: int = 65_535) -> None:
    table = from_frame(motor_claims(rows), "synthetic motor claims")
    run = train(
        table, plan_study(table, "Claim Status", moment="review", models=["linear", "tree", "boosting"])
    )
    started = time.perf_counter()
    document = report.compose(table, run)
    print(f"Sections, once for all formats: {time.perf_counter() - started:.1f} s")
    columns = table.columns("number", "category")[: max(0, CHARTS - len(document.figures))]
    more = Section("added", "Further charts", [explore_columns.distribution(table, name) for name in columns])
    document = replace(document, sections=[*document.sections, more])
    print(f"{len(document.figures)} charts and {len(document.charts) - len(document.figures)} tables")
    for ending, kind in reversed(report.FORMATS.items()):
        started = time.perf_counter()
        size = len(report.render(document, ending))
        print(f"{kind.name:<12}{time.perf_counter() - started:5.1f} s{size / 1e6:6.1f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
