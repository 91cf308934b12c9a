"""The monthly pack: which charts make up each part, and what more the file could give."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from claimdash.book import past
from claimdash.charts.overview import development, large, movement, open_claims, position, ratios
from claimdash.charts.overview.parts import category
from claimdash.overview import durations, losses
from claimdash.overview.pack import Pack
from claimdash.overview.ratios import matched
from claimdash.overview.standing import Standing, can_add, currencies, standing
from claimdash.plotting.chart import Chart
from claimdash.table import Table
from claimdash.wording import listing, number

OF_A_TRIANGLE = (development.triangle, development.same_age, development.chain_ladder)
HEADINGS = {"Position": "Where the claims stand", "Movement": "What changed"}
MAIN = ("by-month", "by-category", "movement", "roll-forward", "open-by-age", "large-losses", "loss-ratio")
Make = Callable[[Table, Pack], Chart | None]


def _of_first_triangle(make: Callable[..., Chart | None]) -> Make:
    def first(table: Table, pack: Pack) -> Chart | None:
        return next((make(table, pack, figure) for figure in development.available(table, pack)), None)

    return first


PARTS: dict[str, tuple[Make, ...]] = {
    "Position": (position.by_month, position.by_year, position.by_category, position.averages),
    "Movement": (
        movement.waterfall,
        movement.reconciliation,
        movement.roll_forward,
        movement.movers,
        movement.recoded,
    ),
    "Open claims": (
        open_claims.by_age,
        open_claims.by_reserve,
        open_claims.exceptions,
        open_claims.time_to_close,
        open_claims.reporting_delay,
    ),
    "Large losses": (large.large_losses, large.events),
    "Triangles": tuple(map(_of_first_triangle, OF_A_TRIANGLE)),
    "Loss ratio": (
        ratios.by_period,
        lambda table, pack: ratios.by_period(table, pack, ratios.FREQUENCY),
        ratios.by_segment,
    ),
}


def charts(table: Table, pack: Pack, part: str) -> list[Chart]:
    return [chart for make in PARTS[part] if (chart := make(table, pack))]


def whole(table: Table, pack: Pack) -> dict[str, list[Chart]]:
    """The parts that have anything to show, with each currency's charts in turn."""
    packs = [replace(pack, currency=code) for code in currencies(table)] or [pack]
    parts = {
        part: [_in_currency(chart, each.currency) for each in packs for chart in charts(table, each, part)]
        for part in PARTS
    }
    parts["Position"].insert(0, position.figures(table, pack))
    return {part: found for part, found in parts.items() if found}


def _in_currency(chart: Chart, code: str | None) -> Chart:
    if code is None:
        return chart
    return replace(chart, currency=code, title=f"{code or 'No currency'}: {chart.title}")


def is_worth_showing(table: Table) -> bool:
    now = standing(table)
    return now.cost is not None or now.money.open is not None


def heading_of(part: str, charts: list[Chart]) -> str:
    only_delay = all(chart.key == "reporting-delay" for chart in charts)
    return "How soon claims are reported" if only_delay else HEADINGS.get(part, part)


def summary(parts: dict[str, list[Chart]], headings: dict[str, str]) -> tuple[str, dict[str, str]]:
    """The position, and under each of these parts' headings its main findings, in the charts' own words."""
    figures = parts["Position"][0]
    amounts = [name for name, format in figures.formats.items() if format != "count"]
    lines = [
        listing([f"{name} is {number(row[name], figures.formats[name])}" for name in amounts])
        for _, row in figures.numbers.iterrows()
    ]
    if len(lines) > 1:
        own = {
            f"In {code}": f"{line}."
            for code, line in zip(figures.numbers["Currency"], lines, strict=True)
            if line
        }
        return f"{figures.title}. They are in {len(lines)} currencies, which are never added.", own
    found = {
        heading: " ".join(_finding(chart) for chart in parts[part] if chart.key in MAIN)
        for part, heading in headings.items()
    }
    return f"{figures.title}. {lines[0]}." if lines[0] else f"{figures.title}.", found


def _finding(chart: Chart) -> str:
    """Out of its chart, a movement has to say when it started, and a ratio what is in it."""
    if chart.key == "movement":
        return f"Since {chart.numbers['Step'].iloc[0].removeprefix('As at ')}, {chart.title}."
    if chart.key == "loss-ratio" and chart.numbers.iloc[:, 0].str.contains("immature").any():
        return f"{chart.title}. That includes immature years, whose figures will change."
    return f"{chart.title}."


def more(table: Table, pack: Pack, part: str) -> list[str]:
    """A line for each column or file that would add to this part."""
    return list(_lacking(standing(table, pack.currency), pack, part))


def _lacking(now: Standing, pack: Pack, part: str) -> Iterator[str]:
    table, is_open, loss = now.rows, now.money.open is not None, now.date("loss_date")
    if part in ("Position", "Open claims") and not is_open:
        yield "A status, a closing date or a reserve would show which claims are open."
    if part in ("Position", "Large losses") and now.cost is None:
        lacking = "amounts paid" if can_add(now.claims, now.book) else "currencies"
        yield f"A column of {lacking} would give the money."
    if part in ("Position", "Open claims") and is_open and now.arrival and not durations.lives(now):
        yield "A closing date would give the closings by month, and the time to close."
    if part in ("Position", "Open claims") and now.money.paid is not None and now.money.outstanding is None:
        yield "A reserve would give what is outstanding."
    if part in ("Position", "Triangles") and not now.origin:
        yield "A loss date would give the months, the years and triangles."
    if part == "Position" and not now.book.category:
        yield "A category, such as the cause, would split the money."
    if part == "Movement" and not past.has_history(table):
        yield "An extract of another date, or a file of payments, would show how the money moved."
    elif part == "Movement" and not now.book.claim:
        yield "A claim number would show which claims moved."
    if part == "Open claims" and not (loss and now.date("report_date")):
        yield "A loss date and a report date would give the reporting delay."
    if part == "Open claims" and is_open and not any("dormant" in kind for kind in losses.exceptions(now)):
        yield "The date of each claim's last activity, or six months of extracts, would show dormant claims."
    if part == "Large losses" and not large.events(table, pack):
        yield "No day has far more claims than usual." if loss else "A loss date would show events."
    if part == "Triangles" and now.origin and set(development.available(table, pack)) <= {"Claims"}:
        yield f"Extracts a {pack.grain.lower()} apart, or a file of payments, would give paid and incurred."
    if part == "Loss ratio" and isinstance(why := matched(now, category(now, pack)), str):
        yield why
