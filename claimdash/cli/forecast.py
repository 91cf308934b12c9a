"""Forecast what the open claims will finally cost, and when they will close."""

import argparse
import json
from typing import TYPE_CHECKING, Any

from claimdash.cli import projects, sources
from claimdash.cli.output import aligned

if TYPE_CHECKING:
    from claimdash.modelling.run import Run
    from claimdash.project.outlook import Outlook
    from claimdash.table import Finding


def add_arguments(parser: argparse.ArgumentParser) -> None:
    sources.add_arguments(parser)
    add = parser.add_argument
    add("--large", metavar="AMOUNT", type=float, help="give each claim's chance of passing this")
    add("--json", action="store_true", help="print JSON in place of tables")
    add("--out", metavar="OUT.csv|xlsx", help="your own rows for the open claims, with their forecasts")
    projects.add_arguments(parser, add)


def run(options: argparse.Namespace) -> None:
    from claimdash.book import statement
    from claimdash.export.predictions import worklist_sheet
    from claimdash.project import outlook

    projects.check(options, (options.out, (".csv", ".xlsx")))
    project = projects.opened(options)
    project = project if options.large is None else project.packing(large=options.large)
    told = [*project.rows.findings, *statement.findings(project.rows)]
    sources.tell(project.rows, told)
    for study in outlook.studies(project):
        project = project.expecting(study)
    project = projects.trained(project, None, must=False)
    found = outlook.outlook(project, project.filters)
    own = [
        *found.findings,
        *(each for each in (found.costs.run.findings if found.costs else ()) if each not in told),
    ]
    print(
        json.dumps(
            _summary(found) | {"findings": sources.as_json(project.rows, [*own, *_cautions(found), *told])},
            indent=1,
        )
        if options.json
        else _text(found)
    )
    excel = str(options.out).lower().endswith(".xlsx")
    projects.write(options, project, {options.out: lambda: worklist_sheet(project.sources, found, excel)})


def _cautions(found: "Outlook") -> "list[Finding]":
    from claimdash.comparing import backtest
    from claimdash.predicting import forecast
    from claimdash.table import Finding

    if found.costs is None:
        return []
    run = found.costs.run
    said = [*forecast.notes(found.costs)[1:], backtest.about_the_past(run), backtest.about_the_truth(run)]
    known = [each.message for each in run.findings]
    return [Finding("about_the_forecast", "note", text) for text in said if text and text not in known]


def _summary(found: "Outlook") -> dict[str, Any]:
    costs, money = found.costs, found.now.money
    low, high = costs.range if costs else (None, None)
    figures = {
        "paid": None if money.paid is None else money.paid[found.rows].sum(),
        "booked": None if money.incurred is None else money.incurred[found.rows].sum(),
        "expected": costs.expected.sum() if costs else None,
        "low": low,
        "high": high,
        "closing_in_12_months": None if found.chances is None else found.chances.sum(),
    }
    return {
        "as_at": found.now.as_at and found.now.as_at.isoformat(),
        "open": None if money.open is None else len(found.rows),
        **{name: None if value is None else round(float(value), 2) for name, value in figures.items()},
        "median_days_to_close": None if found.median_days is None else int(found.median_days),
        "method": costs and costs.run.name(costs.model),
        "backtest": _backtest(costs.run) if costs else [],
    }


def _backtest(run: "Run") -> list[dict[str, Any]]:
    """As final costs, like `expected`."""
    from claimdash.comparing import backtest
    from claimdash.comparing.scores import fold_scores
    from claimdash.forecasting import panel

    lines, totals = [], backtest.totals(run)
    for fold, rows in enumerate(run.fold_rows()):
        own, day = totals.iloc[fold], run.table.frame[panel.DATE].iloc[run.rows[rows[0]]]
        paid = backtest.cells(run, panel.PAID)[rows].sum()
        for model in run.models:
            figures = {
                "predicted": paid + own[model],
                "actual": paid + own["actual"],
                "paid": paid,
                "still_reserved": own["unsettled"],
            }
            gini = fold_scores(run, model)["gini"].iloc[fold]
            lines.append(
                {"as_at": day.date().isoformat(), "method": run.name(model)}
                | {name: round(float(value), 2) for name, value in figures.items()}
                | {"gini": float(gini) if gini == gini else None}
            )
    return lines


def _text(found: "Outlook") -> str:
    from claimdash.charts.forecasting import past_totals
    from claimdash.comparing.verdict import verdict
    from claimdash.export.cells import cells
    from claimdash.predicting import forecast
    from claimdash.wording import day

    blocks = [each.message for each in found.findings]
    if costs := found.costs:
        source = f"As at {day(found.now.as_at)}, by {costs.run.name(costs.model)}." if found.now.as_at else ""
        blocks.insert(0, "\n".join([f"{forecast.headline(costs)}.", *forecast.notes(costs), source]))
    if found.chances is not None:
        basis = "" if found.closing else ", going by their ages alone"
        blocks.append(f"{forecast.closing_headline(found.chances)}{basis}.")
    for run in filter(None, [costs.run if costs else None, found.closing[0] if found.closing else None]):
        shown, said = cells(past_totals(run), 20), verdict(run)
        blocks += ["\n".join([said.text, *said.notes]), aligned([shown.header, *shown.rows], shown.numeric)]
    return "\n\n".join(blocks)
