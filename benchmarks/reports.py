"""How long each report format takes: python -m benchmarks.reports [ROWS]"""

import sys
import time

from claimdash.export import report
from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import train
from claimdash.project.project import Project
from claimdash.reading import from_frame
from claimdash.synthetic import motor_claims


def main(rows: int = 65_535) -> None:
    table = from_frame(motor_claims(rows), "synthetic motor claims")
    run = train(
        table, plan_study(table, "Claim Status", moment="review", models=["linear", "tree", "boosting"])
    )
    started = time.perf_counter()
    document = report.compose(Project.of(table, [run]))
    print(f"Sections, once for all formats: {time.perf_counter() - started:.1f} s")
    print(f"{len(document.charts)} charts and tables")
    for ending, kind in reversed(report.FORMATS.items()):
        started = time.perf_counter()
        size = len(report.render(document, ending))
        print(f"{kind.name:<12}{time.perf_counter() - started:5.1f} s{size / 1e6:6.1f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
