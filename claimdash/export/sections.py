"""What a report says. Every sentence is built from the numbers, and holds for any outcome of a run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import pandas as pd

from claimdash import checks
from claimdash.book import roles, statement
from claimdash.book.collapse import claims_of
from claimdash.charts import deciding, explaining, forecasting
from claimdash.charts.comparing import compare
from claimdash.charts.exploring import explore, patterns
from claimdash.charts.overview import pack
from claimdash.comparing.method import method
from claimdash.comparing.verdict import verdict
from claimdash.errors import ClaimdashError
from claimdash.export import summary
from claimdash.export.audit import audit
from claimdash.export.document import Block, Point, Section
from claimdash.modelling.run import Run
from claimdash.overview.doubts import HELD
from claimdash.plotting.chart import Chart
from claimdash.project.outlook import forecasts_of
from claimdash.project.project import Project
from claimdash.table import Finding, Table, worded
from claimdash.wording import counted, listing, restyled, styled

UNUSED = ("filtered", "rows_not_used", "odd_amounts", "no_estimate")
MOST_FINDINGS, FEW_REASONS = 12, 3


@styled
def sections(project: Project, added: Sequence[Chart]) -> list[Section]:
    """Every section on offer, in the usual order. Those that are unticked are left empty."""
    table, run, choices, forecasts = project.table, project.run, project.report, forecasts_of(project)
    parts = pack.whole(project.rows, project.pack) if pack.is_worth_showing(project.rows) else {}
    of_a_column = run is not None and run.study.question in (None, "outcome")
    table = run.table if run and of_a_column and run.plan.target not in table.kinds else table
    target = run.plan.target if run and of_a_column else None if run or parts else roles.likely_target(table)
    checked = checks.findings(table, None if run is None else target)
    found = [each for each in checked if each.severity != "note" and each.code != "several_rows"]
    if parts:
        found = [*(each for each in project.rows.findings if each.code == HELD), *found]
    keys = {part: part.lower().replace(" ", "-") for part in parts}
    offered: list[Section] = []

    def offer(
        key: str, title: str, make: Callable[[], Iterable[Block | str]], for_auditors: bool = False
    ) -> None:
        made = (
            []
            if key in choices.unticked
            else [Point(each) if isinstance(each, str) else each for each in make() if each]
        )
        blocks = [each for each in made if key == "added" or not _is_trivial(each)]
        if blocks or key in choices.unticked or choices.marked(key):
            offered.append(Section(key, title, blocks, for_auditors=for_auditors))

    if forecasts:
        headline, points = summary.of_forecasts(forecasts, found)
    elif run and run.trained:
        headline, points = summary.of_model(run, project.model_of(run), project.review_of(run), found)
    elif run or not parts:
        headline, points = summary.of_data(verdict(run).text if run else statement.headline(table), found)
    else:
        headings = {
            part: choices.headings.get(key) or pack.heading_of(part, parts[part])
            for part, key in keys.items()
            if key not in choices.unticked
        }
        headline, points = summary.of_pack(parts, headings, found)
    offered.append(Section("summary", "Summary", points, headline))
    offer(
        "forecast",
        "The open claims",
        lambda: [chart for each in forecasts for chart in forecasting.charts(*each)],
    )
    if run is not None:
        offer(
            "results",
            "How the models compare",
            lambda: [*verdict(run).standing, *_charts(run, compare.charts)],
        )
    if run is not None and run.trained:
        model = project.model_of(run)
        offer("drivers", "What drives it", lambda: _charts(run, explaining.charts, model))
        offer("use", "Putting it to use", lambda: _use(project, run, model))
    for part, charts in parts.items():
        offer(keys[part], pack.heading_of(part, charts), partial(_without_single_claims, charts))
    offer("patterns", "Patterns", lambda: _charts(claims_of(table), patterns.charts, target))
    shown = {block.identity for section in offered for block in section.blocks if isinstance(block, Chart)}
    offer("added", "Further charts", lambda: [each for each in added if each.identity not in shown])
    describing = explore.essentials if run or parts else explore.overview
    offer("data", "The data", lambda: [*_findings(found), *_charts(claims_of(table), describing, target)])
    if run is not None:
        offer("method", "Appendix: method", lambda: [*method(run), *_limits(run), *_left_out(run)])
    asked = project.pack if parts else None
    offer(
        "audit",
        "How to repeat this",
        lambda: [
            *(each.for_reports for each in checked if each not in found),
            *audit(run.table if run else table, run, asked),
        ],
        True,
    )
    return offered


def _is_trivial(block: Block) -> bool:
    """A chart with no line or nothing but zeros, or a figure of one mark."""
    if isinstance(block, Point):
        return False
    figures = block.numbers.select_dtypes("number")
    lone = block.figure is not None and figures.size == 1
    return block.numbers.empty or lone or bool(figures.size and not figures.fillna(0).to_numpy().any())


def _without_single_claims(charts: Sequence[Chart]) -> list[Chart]:
    return [chart for chart in charts if not chart.claim_rows]


@worded
def _charts(subject: Table | Run, make: Callable[..., Sequence[Chart]], *details: object) -> Sequence[Block]:
    try:
        return _without_single_claims(make(subject, *details))
    except ClaimdashError as error:
        return [Point(str(error))]


def _use(project: Project, run: Run, model: str) -> Sequence[Block]:
    useful = not run.study.is_forecast and model in verdict(run).skilled
    return (
        _charts(run, deciding.charts, model, project.review_of(run), project.decisions_for(run).accuracy)
        if useful
        else []
    )


def _findings(found: Sequence[Finding]) -> list[str]:
    """Unless page one has said them all."""
    said = list(dict.fromkeys(each.for_reports for each in found))
    if len(found) <= summary.FEW_FINDINGS:
        return []
    more = f"The Data page lists {len(said) - MOST_FINDINGS} more." if len(said) > MOST_FINDINGS else ""
    return [*said[:MOST_FINDINGS], more]


def _left_out(run: Run) -> Iterator[Block | str]:
    plan = run.plan
    yield from (each.for_reports for each in (*run.table.findings, *run.findings) if each.code in UNUSED)
    for name, reason in plan.kept.items():
        yield f"{name} was brought back as an input, although it would be left out. {restyled(reason)}"
    by_reason = defaultdict(list)
    for name, reason in plan.left_out.items():
        by_reason[restyled(reason)].append(name)
    rows = [
        (", ".join(names[start : start + 8]), reason)
        for reason, names in by_reason.items()
        for start in range(0, len(names), 8)
    ]
    title = f"The models were not shown {counted(len(plan.left_out), 'column')}"
    if len(rows) <= FEW_REASONS:
        yield from (f"Left out: {names}. {reason}" for names, reason in rows)
    else:
        yield Chart("left-out", title, "", pd.DataFrame(rows, columns=["Column", "Why"]))


def _limits(run: Run) -> Iterator[str]:
    said = verdict(run)
    if run.cancelled:
        yield "Training was cancelled, so the comparison holds only the models that had finished."
    if run.study.is_forecast:
        yield from said.notes
        yield "The forecast takes it that claims will be handled and reserved as they have been."
        return
    if said.best != "baseline" and said.tied_with:
        tied = listing([run.name(model) for model in (str(said.best), *said.tied_with)], 12)
        yield f"The order of {tied} could change with other claims."
    yield from (
        each.for_reports
        for each in run.findings
        if each.code not in UNUSED and each.for_reports not in said.cautions
    )
    yield from (
        f"{run.name(model)}: {note}." for model in run.models if (note := restyled(run.results[model].caveat))
    )
    yield (
        "The models learn from past outcomes, with any mistakes or bias in them. They show what goes with "
        "an outcome, not what causes it."
    )
