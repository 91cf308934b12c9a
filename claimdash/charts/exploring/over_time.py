"""Claims over time, and the share that is still undecided."""

import pandas as pd

from claimdash import wording
from claimdash.book.periods import period_label, suitable_period
from claimdash.book.understanding import book_of
from claimdash.charts.exploring.explore_columns import (
    thin_labels,
)
from claimdash.charts.exploring.totals import chart_of
from claimdash.checks import maturity
from claimdash.exploring.pivot import Field, Pivot
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.table import Table
from claimdash.wording import Format, day


def over_time(table: Table, date: str) -> Chart | None:
    return chart_of(table, Pivot((Field(date, suitable_period(table, date, 40)),)))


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
            table.nouns: periods["claims"],
            "Undecided": periods["undecided"],
            "Share undecided": periods["share"],
        }
    )
    late = numbers[period][periods["start"] >= immature[1]] if immature else []
    figure = draw.bars(
        numbers, period, "Share undecided", format="share", colours=dict.fromkeys(late, theme.ACCENT)
    )
    title = (
        f"{wording.number(maturity.undecided(table, target).mean(), 'share')} of "
        f"{table.nouns.lower()} have no final {target}"
    )
    thin_labels(figure, len(numbers))
    caption = f"{table.caption}. By {date}. Undecided: {target} is empty, or is an amount on an open claim."
    if immature:
        title = f"Claims from {day(immature[1])} on are too recent: many have no final {target} yet"
        caption += " Orange periods are immature."
    formats: dict[str, Format] = {table.nouns: "count", "Undecided": "count", "Share undecided": "share"}
    return Chart(f"undecided:{target}", title, caption, numbers, figure, formats)
