"""What a report says. Every sentence is built from the numbers, and holds for any outcome of a run."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import pandas as pd

from claimdash import checks
from claimdash.book import roles, statement
from claimdash.book.collapse import claims_of
from claimdash.book.understanding import book_of
from claimdash.charts import deciding as decide
from claimdash.charts import explaining as explain
from claimdash.charts import forecasting
from claimdash.charts.comparing import compare
from claimdash.charts.exploring import explore, patterns
from claimdash.charts.overview import pack
from claimdash.comparing import backtest
from claimdash.comparing.method import beyond_arrival, how_scored, method
from claimdash.comparing.scores import SCORES, leaderboard, score_keys
from claimdash.comparing.verdict import verdict
from claimdash.edits import in_words
from claimdash.errors import ClaimdashError
from claimdash.export.audit import audit
from claimdash.export.document import Block, Section
from claimdash.modelling.catalogue import MODELS
from claimdash.modelling.run import Run
from claimdash.overview.doubts import vetted
from claimdash.overview.pack import Pack
from claimdash.plotting.chart import Chart
from claimdash.predicting import forecast
from claimdash.project.choices import Choices
from claimdash.table import Finding, Kind, Table, cached
from claimdash.wording import counted, listing

UNUSED = ("filtered", "rows_not_used", "odd_amounts", "no_estimate")
KINDS: dict[Kind, str] = {
    "number": "numbers",
    "date": "dates",
    "category": "categories",
    "identifier": "identifiers",
    "text": "text",
}


def sections(
    table: Table,
    run: Run | None,
    choices: Choices,
    rows: Table | None = None,
    asked: Pack | None = None,
    forecasts: Sequence[tuple[Run, str]] = (),
) -> list[Section]:
    """Every section on offer, in order. Those that are unticked are left empty. `rows` are the pack's."""
    rows, asked = vetted(table) if rows is None else rows, asked or Pack()
    parts = pack.whole(rows, asked) if pack.is_worth_showing(rows) else {}
    of_a_column = run is not None and run.study.question in (None, "outcome")
    table = run.table if run and of_a_column and run.plan.target not in table.kinds else table
    target = run.plan.target if run and of_a_column else None if run or parts else roles.likely_target(table)
    target = None if target in book_of(table).personal and run is None else target
    found = checks.findings(table, None if run is None else target)
    offered: list[Section] = []

    def offer(key: str, title: str, make: Callable[[], Iterable[Block]]) -> None:
        offered.append(Section(key, title, [] if key in choices.unticked else list(make())))

    offer(
        "summary",
        "Summary",
        lambda: [
            *(_of_forecasts(forecasts) if forecasts else _summary(run) if run else _untrained(table, parts)),
            _state_of_data(table, found),
        ],
    )
    if forecasts:
        offer(
            "forecast",
            "The open claims",
            lambda: [chart for each in forecasts for chart in forecasting.charts(*each)],
        )
    for part, charts in parts.items():
        offer(part.lower().replace(" ", "-"), pack.HEADINGS.get(part, part), partial(list, charts))
    offer("data", "The data", lambda: _data(table, target, found))
    offer("patterns", "Patterns", lambda: _charts(claims_of(table), patterns.charts, target))
    if run is not None:
        offer("left-out", "What was left out", lambda: _left_out(run))
        offer("method", "Method", lambda: [*method(run), *_glossary(run)])
        offer("results", "Results", lambda: _charts(run, compare.charts))
        if run.trained:
            offer("drivers", "What drives it", lambda: _charts(run, explain.charts))
        if run.trained and run.study.validation != "dates":
            offer("use", "Putting it to use", lambda: _charts(run, decide.charts))
        offer("limits", "Limits", lambda: _limits(run, found))
    shown = {block.identity for section in offered for block in section.blocks if isinstance(block, Chart)}
    if added := [each for each in choices.added if isinstance(each, Chart) and each.identity not in shown]:
        offer("added", "Further charts", lambda: added)
    offer(
        "audit",
        "How to repeat this",
        lambda: audit(run.table if run else table, run, asked if parts else None),
    )
    return offered


@cached
def _charts(subject: Table | Run, make: Callable[..., Sequence[Chart]], *details: object) -> list[Block]:
    """The charts that show no single claim, or else the reason why there are none."""
    try:
        charts = make(subject, *details)
    except ClaimdashError as error:
        return [str(error)]
    return [chart for chart in charts if not chart.claim_rows] or ["There is nothing to chart."]


def _untrained(table: Table, parts: dict[str, list[Chart]]) -> list[str]:
    if not parts:
        return [f"This report describes {_size(table)}. No model has been trained."]
    return pack.summary(parts)


def _size(table: Table) -> str:
    return f"{table.caption} in {counted(len(table.kinds), 'column')}"


def _summary(run: Run) -> Iterator[str]:
    tried = [model for model in run.results if model not in ("baseline", "estimate")]
    finished = f", and {len(run.trained) or 'none'} finished" if len(run.trained) < len(tried) else ""
    models = f"{counted(len(tried), 'model')} {'was' if len(tried) == 1 else 'were'} tried{finished}."
    tested = f", and scores are from {len(run.rows):,}" * (len(run.rows) < run.used)
    where = in_words(run.table.reading.options.filters)
    yield (
        f"Can {run.plan.target} be predicted from the other columns of {run.table.name}? "
        f"The study used {'all' if run.used == len(run.table) else f'{run.used:,} of'} its "
        f"{len(run.table):,} rows{f' where {where}' if where else ''}{tested}. {models if tried else ''}"
    ).strip()
    yield verdict(run).text
    yield from verdict(run).notes


def _of_forecasts(forecasts: Sequence[tuple[Run, str]]) -> Iterator[str]:
    for run, model in forecasts:
        if run.study.question == "closing":
            yield f"{forecast.closing_headline(forecast.predicted(run, model))}."
        else:
            yield f"{forecast.headline(forecast.costs(run, model))}."
            yield from forecast.notes(forecast.costs(run, model))
        yield backtest.headline(run, model)


def _state_of_data(table: Table, found: Sequence[Finding]) -> str:
    levels = Counter(each.severity for each in found)
    names = {"serious": "serious problem", "warning": "warning"}
    counts = [counted(count, names[level]) for level, count in levels.items() if level in names]
    worst = f" The main one: {_impersonal(table, found[0])}" if levels["serious"] else ""
    return f"The checks on the data gave {listing(counts or ['no warning'])}.{worst}"


def _data(table: Table, target: str | None, found: Sequence[Finding]) -> list[Block]:
    kinds = [f"{KINDS[kind]}: {count:,}" for kind, count in Counter(table.kinds.values()).most_common()]
    how = f" Read as: {table.reading}." if str(table.reading) else ""
    blocks: list[Block] = [
        f"The data is {_size(table)} ({', '.join(kinds)}).{how}",
        statement.headline(table),
    ]
    if found:
        rows = [(each.severity.capitalize(), _impersonal(table, each)) for each in found]
        title = f"The checks found {counted(len(found), 'thing')} to know about the data"
        numbers = pd.DataFrame(rows, columns=["Level", "Finding"])
        blocks.append(Chart("findings", title, f"{table.caption}.", numbers))
    return blocks + _charts(claims_of(table), explore.overview, target)


def _impersonal(table: Table, finding: Finding) -> str:
    """The finding's message, without any example that it quotes from a personal column."""
    if finding.column not in book_of(table).personal:
        return finding.message
    return re.sub(
        '"([^"]*)"', lambda quoted: quoted[0] if quoted[1] in table.kinds else '"…"', finding.message
    )


def _left_out(run: Run) -> Iterator[Block]:
    plan = run.plan
    unused = [each.message for each in (*run.table.findings, *run.findings) if each.code in UNUSED]
    yield from unused or ["Every row was used."]
    for name, reason in plan.kept.items():
        yield f"{name} was brought back as an input, although it would be left out. {reason}"
    if not plan.left_out:
        yield "No column was left out."
        return
    by_reason = defaultdict(list)
    for name, reason in plan.left_out.items():
        by_reason[reason].append(name)
    rows = [
        (", ".join(names[start : start + 8]), reason)
        for reason, names in by_reason.items()
        for start in range(0, len(names), 8)
    ]
    title = f"The models were not shown {counted(len(plan.left_out), 'column')}"
    caption = (
        f"{run.table.name if run.study.validation == 'dates' else run.table.caption}. Predicting "
        f"{plan.target}."
    )
    yield Chart("left-out", title, caption, pd.DataFrame(rows, columns=["Column", "Why"]))


def _glossary(run: Run) -> Iterator[Block]:
    yield f"The inputs were {listing(run.plan.inputs, 40)}."
    rows = [(run.name(model), _good_for(run, model)) for model in leaderboard(run).index]
    rows += [(SCORES[key].name, SCORES[key].meaning) for key in score_keys(run)]
    caption = how_scored(run)
    yield Chart(
        "terms",
        "The models and scores, in plain words",
        caption,
        pd.DataFrame(rows, columns=["Name", "Meaning"]),
    )


def _good_for(run: Run, model: str) -> str:
    plain = {
        "baseline": "The simple method, from a claim's age.",
        "estimate": "As they were booked.",
        "ensemble": "The mean of the simple method and the models.",
    }
    return (run.study.validation == "dates" and plain.get(model)) or MODELS[model].good_for


def _limits(run: Run, found: Sequence[Finding]) -> Iterator[str]:
    said = verdict(run)
    if run.cancelled:
        yield "Training was cancelled, so the comparison holds only the models that had finished."
    if run.study.validation == "dates":
        yield from said.notes
        yield "The forecast takes it that claims will be handled and reserved as they have been."
        return
    if run.trained and not said.has_skill:
        yield "No model was shown to beat the baseline, so none should be used to decide claims."
    if said.best != "baseline" and said.tied_with:
        tied = listing([run.name(model) for model in (str(said.best), *said.tied_with)], 12)
        yield f"The order of {tied} could change with other claims."
    yield from filter(None, [beyond_arrival(run.plan)])
    if run.study.validation != "time" and run.latest is None:
        yield "The models were not tested by date. On claims that come in later, expect lower scores."
    elif run.study.validation != "time":
        yield "The folds mix earlier and later claims. For new claims, go by the score on the latest period."
    yield from (each.message for each in run.findings if each.code not in UNUSED)
    yield from (f"{run.name(model)}: {note}." for model in run.models if (note := run.results[model].caveat))
    if any(each.severity != "note" for each in found):
        yield "The checks on the data raised points to look into. No value was corrected."
    yield (
        "The models learn from past outcomes, with any mistakes or bias in them. They show what goes with "
        f"{run.plan.target}, not what causes it."
    )
