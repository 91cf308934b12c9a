"""Charts of claims and money: over time, by any column, and the undecided share."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.book.collapse import claims_of, each_entry_once
from claimdash.book.grouping import EMPTY, Groups, by_period, groups
from claimdash.book.periods import DAYS, Period, period_label, suitable_period
from claimdash.book.roles import task_of
from claimdash.book.understanding import book_of
from claimdash.book.values import codes, steady_share
from claimdash.charts.exploring.explore_columns import (
    class_colours,
    format_of,
    heading,
    is_private,
    thin_labels,
)
from claimdash.checks import maturity
from claimdash.exploring import breakdown
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.table import Table
from claimdash.wording import Format, day

Measure = Literal["Count", "Total", "Average", "Outcomes"]
MOST_SERIES = 7
MOST_BARS = 15
MOST_LINES = 200


@dataclass(frozen=True)
class Pivot:
    """What the everyday table is broken down by, and what it adds up. It has a date, a column or both."""

    date: str | None = None
    period: Period = "Year"
    column: str | None = None
    money: str | None = None
    target: str | None = None

    @property
    def by(self) -> str:
        return " and ".join(
            filter(None, [self.date and f"{self.period.lower()} of {self.date}", self.column])
        )


def rows_for(table: Table, pivot: Pivot) -> Table:
    """The claims; or their payments, where those are split by something that differs within a claim."""
    book = book_of(table)
    if (
        book.row in ("payment", "part")
        and book.claim
        and pivot.money
        and book.columns[pivot.money].combines == "flow"
    ):
        keys = codes(table.frame[book.claim])
        if any(
            steady_share(keys, codes(table.frame[name])) < 0.99 for name in (pivot.date, pivot.column) if name
        ):
            return each_entry_once(table)
    return claims_of(table)


def _counted_once(table: Table, money: str | None) -> str:
    key = money and book_of(table).columns[money].once_per
    return f" {money} counts once for each {key}, with its first claim." if key else ""


def _parts(table: Table, pivot: Pivot, most: int) -> dict[str, Groups]:
    parts = {str(pivot.period): by_period(table, pivot.date, pivot.period)} if pivot.date else {}
    if pivot.column:
        taken = (*parts, "Rows", "Share", "Outcome", f"Total {pivot.money}", f"Average {pivot.money}")
        parts[heading(pivot.column, *taken)] = groups(table, pivot.column, most)
    return parts


def _totals(table: Table, pivot: Pivot, parts: dict[str, Groups]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Keys, rows and money; and beside them the share of each outcome."""
    has_classes = pivot.target and task_of(table, pivot.target) == "classification"
    outcome = breakdown.outcome_groups(table, pivot.target) if pivot.target and has_classes else None
    found = breakdown.breakdown(table, list(parts.values()), pivot.money, outcome)
    numbers = pd.DataFrame(dict(zip(parts, found.keys, strict=True)) | {"Rows": found.claims})
    for kind, values in found.money.items():
        numbers[f"{str(kind).capitalize()} {pivot.money}"] = values
    return numbers, breakdown.shares(found.mix)


@repeatable
def totals_table(table: Table, pivot: Pivot) -> Chart:
    parts = _parts(table, pivot, MOST_BARS if pivot.date else MOST_LINES)
    whole = dict.fromkeys(parts, Groups(np.zeros(len(table), np.int16), ["All"]))
    numbers, mix = (
        pd.concat(pair, ignore_index=True)
        for pair in zip(_totals(table, pivot, parts), _totals(table, pivot, whole), strict=True)
    )
    mix = mix.rename(columns=lambda text: f'Share "{text}"')
    formats: dict[str, Format] = {"Rows": "count", **dict.fromkeys(mix.columns, "share")}
    caption = f"{table.caption}."
    if pivot.money:
        formats |= dict.fromkeys(numbers.columns[-2:], format_of(table, pivot.money))
        caption += f" Averages are of the rows that have {pivot.money}.{_counted_once(table, pivot.money)}"
    if not mix.empty:
        caption += f" Shares are of the rows that have {pivot.target}."
    numbers = pd.concat([numbers, mix], axis=1)
    return Chart(
        f"totals:{pivot}",
        f"Totals by {pivot.by}",
        caption,
        numbers,
        None,
        formats,
        is_private(table, pivot.column),
    )


@repeatable
def totals(table: Table, pivot: Pivot, measure: Measure = "Count") -> Chart:
    """One measure by period, split by the column if there is one; or by the column alone."""
    parts = _parts(table, pivot, MOST_SERIES if pivot.date else MOST_BARS)
    if measure == "Outcomes":
        parts = dict([next(iter(parts.items()))])
    numbers, mix = _totals(table, pivot, parts)
    along, series = (*parts, None)[:2]
    assert along is not None
    value = "Rows"
    format: Format = "count"
    colours = class_colours(parts[series]) if series else {EMPTY: theme.MUTED}
    if measure == "Outcomes" and pivot.target:
        value, format, series = "Share", "share", "Outcome"
        if mix.shape[1] == 2:  # The commoner class is the rest, and would dwarf a rare one.
            mix = mix[[mix.mean().idxmin()]]
        numbers = mix.set_axis(numbers[along]).stack().rename_axis([along, series]).reset_index(name=value)
        colours = class_colours(breakdown.outcome_groups(table, pivot.target))
    elif measure != "Count" and pivot.money:
        value, format = f"{measure} {pivot.money}", format_of(table, pivot.money)
    numbers = numbers[[along, *filter(None, [series]), value]]
    drawn = _in_full(numbers, along, parts[along].labels, series, list(colours)) if pivot.date else numbers
    if measure == "Average" and series:
        figure = draw.lines(drawn, along, value, series=series, format=format, colours=colours)
    else:
        sideways = not parts[along].ordered
        figure = draw.bars(
            drawn,
            along,
            value,
            series=series,
            format=format,
            horizontal=sideways,
            stacked=bool(series),
            colours=colours,
        )
    if pivot.date:
        thin_labels(figure, len(parts[along].labels))
    by = pivot.by if len(parts) == 2 or not pivot.date else f"{pivot.period.lower()} of {pivot.date}"
    title = _totals_title(numbers, along, series, value, format, measure)
    what = f"Mix of {pivot.target}" if measure == "Outcomes" else value
    caption = f"{table.caption}. {what} by {by}."
    caption += _counted_once(table, pivot.money) if measure in ("Total", "Average") else ""
    if measure in ("Total", "Average") and pivot.money and is_swamped(table, pivot.money):
        caption += (
            f" One row is {min(breakdown.largest_share(table, pivot.money), 0.999):.1%} of {pivot.money}."
        )
    key = f"totals:{measure}:{pivot}"
    return Chart(
        key,
        title,
        caption,
        numbers,
        figure,
        {value: format},
        is_private(table, pivot.column),
    )


def is_swamped(table: Table, money: str) -> bool:
    """Whether one row is so large that totals and averages show little else."""
    return breakdown.largest_share(table, money) > 0.5


def _in_full(
    numbers: pd.DataFrame, along: str, periods: list[str], series: str | None, order: list[str]
) -> pd.DataFrame:
    """Periods with no rows keep their place on the axis."""
    if series is None:
        return numbers.set_index(along).reindex(periods).reset_index()
    present = [text for text in order if text in set(numbers[series])]
    every = pd.MultiIndex.from_product([periods, present], names=[along, series])
    return numbers.set_index([along, series]).reindex(every).reset_index()


def _totals_title(
    numbers: pd.DataFrame, along: str, series: str | None, value: str, format: Format, measure: Measure
) -> str:
    known = numbers.dropna(subset=value)
    named = known[~known[along].str.fullmatch(r"\(empty\)|\([\d,]+ others\)|Earlier|Later")]
    known = known if named.empty else named
    if known.empty:
        return f"{value} by {along}"
    if measure == "Outcomes":
        shares = known.groupby(series, sort=False)[value]
        lead = shares.std().fillna(0).idxmax()
        low, high = (wording.number(ends[lead], format) for ends in (shares.min(), shares.max()))
        return f'By {along}, the share of "{lead}" runs from {low} to {high}'
    sizes = known.groupby(along, sort=False)[value].agg("max" if measure == "Average" else "sum")
    peak = wording.number(sizes.max(), format)
    if measure == "Count" and along in DAYS:
        verb = "starts on" if along == "Week" else "is"
        return f"The busiest {along.lower()} {verb} {sizes.idxmax()}, with {peak} rows"
    if measure == "Count":
        return f'{along} is most often "{sizes.idxmax()}", in {peak} rows'
    where = f"{known.loc[known[value].idxmax(), series]} in " if series and measure == "Average" else ""
    return f"{value} is highest for {where}{sizes.idxmax()}, at {peak}"


def over_time(table: Table, date: str) -> Chart:
    return totals(table, Pivot(date, suitable_period(table, date, 40)))


@repeatable
def undecided(table: Table, target: str) -> Chart | None:
    periods, date = maturity.undecided_by_period(table, target), book_of(table).arrival
    if periods is None or date is None or periods.empty:
        return None
    period, immature = maturity.period_of(table, date), maturity.immature_from(table, target)
    labels = [period_label(start, period) for start in periods["start"]]
    numbers = pd.DataFrame(
        {
            period: labels,
            "Rows": periods["claims"],
            "Undecided": periods["undecided"],
            "Share undecided": periods["share"],
        }
    )
    late = numbers[period][periods["start"] >= immature[1]] if immature else []
    figure = draw.bars(
        numbers, period, "Share undecided", format="share", colours=dict.fromkeys(late, theme.ACCENT)
    )
    title = (
        f"{wording.number(maturity.undecided(table, target).mean(), 'share')} of rows have no final {target}"
    )
    thin_labels(figure, len(numbers))
    caption = f"{table.caption}. By {date}. Undecided: {target} is empty, or is an amount on an open claim."
    if immature:
        title = f"Claims from {day(immature[1])} on are too recent: many have no final {target} yet"
        caption += " Orange periods are immature."
    formats: dict[str, Format] = {"Rows": "count", "Undecided": "count", "Share undecided": "share"}
    return Chart(f"undecided:{target}", title, caption, numbers, figure, formats)
