"""Charts of the whole file: its summary, its gaps, and what goes with the outcome and with what."""

import pandas as pd

from claimdash.book.chronology import year_columns
from claimdash.book.understanding import book_of
from claimdash.book.values import missing_shares
from claimdash.charts.exploring.explore_columns import distribution, outcome_by
from claimdash.charts.exploring.over_time import over_time, undecided
from claimdash.checks.maturity import immature_from
from claimdash.exploring import association, information, summary
from claimdash.leakage.inputs import MISSING_CUTOFF, empty_shares, left_out
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.table import Table
from claimdash.wording import counted, listing, tally

MOST_BARS = 12
MOST_MISSING_BARS = 60
MOST_IN_MATRIX = 10
GAINS = ("How much it tells", "Information gain (bits)", "Gain ratio")


def overview(table: Table, target: str | None) -> list[Chart]:
    """What a report says about the data by default. None of it is personal or shows a single claim."""
    date = book_of(table).arrival
    charts: list[Chart | None] = []
    if target is not None:
        best = strongest_column(table, target)
        charts += [distribution(table, target), information_gain(table, target)]
        charts += [outcome_by(table, best, target) if best else None]
        charts += [undecided(table, target) if immature_from(table, target) else None]
    charts += [over_time(table, date) if date else None, missing(table, target)]
    return [chart for chart in charts if chart and not chart.claim_rows]


def essentials(table: Table, target: str | None) -> list[Chart]:
    """What it says beside the pack or a model: the outcome's spread, and any wide gaps."""
    if target is None:
        return []
    charts = [
        distribution(table, target),
        missing(table, target) if missing_shares(table).max() > 0.1 else None,
    ]
    return [chart for chart in charts if chart and len(chart.numbers) > 2]


def _measures(table: Table) -> list[str]:
    """Years have no total or mean."""
    return [name for name in book_of(table).measures if name not in year_columns(table)]


@repeatable
def number_summary(table: Table) -> Chart | None:
    if not _measures(table):
        return None
    numbers = summary.number_summary(table, _measures(table))
    return Chart(
        "summary:numbers",
        f"{counted(len(numbers), 'column')} of numbers, summarised",
        f"{table.caption}. Empty cells are not counted.",
        numbers,
        formats={name: "count" if name == "Count" else "number" for name in numbers.columns[1:]},
    )


@repeatable
def other_summary(table: Table) -> Chart | None:
    columns = [name for name in table.columns() if name not in _measures(table)]
    if not columns:
        return None
    return Chart(
        "summary:others",
        f"{counted(len(columns), 'column')} of dates, years, categories and text, summarised",
        f"{table.caption}. Empty cells are not counted.",
        summary.other_summary(table, columns, book_of(table).personal),
        formats={"Count": "count", "Different values": "count"},
    )


@repeatable
def missing(table: Table, target: str | None, cutoff: float = MISSING_CUTOFF) -> Chart | None:
    shares = missing_shares(table)
    shares = shares[shares > 0].sort_values(ascending=False, kind="stable")
    if shares.empty:
        return None
    numbers = pd.DataFrame({"Column": shares.index, "Share empty": shares.to_numpy()})
    over = numbers["Share empty"] > cutoff
    out = (numbers["Column"].map(empty_shares(table, target)) > cutoff) & (numbers["Column"] != target)
    numbers["Too empty for models"] = out.map({True: "Yes", False: "No"})
    shown = numbers.head(MOST_MISSING_BARS)
    figure = draw.bars(
        shown,
        "Column",
        "Share empty",
        format="share",
        horizontal=True,
        colours=dict.fromkeys(numbers["Column"][out], theme.ACCENT),
        references=[draw.Reference(cutoff, f"Cut-off, {cutoff:.0%}")],
    )
    figure.update_layout(xaxis_range=[0, 1.08])
    if over.any():
        verb = "is" if over.sum() == 1 else "are"
        title = (
            f"{tally(over.sum())} of {tally(len(table.kinds))} columns {verb} more than {cutoff:.0%} empty"
        )
    else:
        title = f"No column is more than {cutoff:.0%} empty; {shares.index[0]} has the most gaps"
    caption = f"{table.caption}. "
    if len(shown) < len(numbers):
        caption += f"Of {tally(len(numbers))} columns with gaps, the {len(shown)} emptiest are drawn. "
    caption += "Models leave out the columns past the cut-off"
    caption += "." if out.equals(over) else f", except those that are filled in where {target} is."
    return Chart("missing", title, caption, numbers, figure, {"Share empty": "share"})


def _gains(table: Table, target: str, cutoff: float) -> pd.DataFrame:
    out = left_out(table, target, missing_cutoff=cutoff)
    return information.gains(
        table, target, tuple(name for name in table.columns() if name != target and name not in out)
    )


def strongest_column(table: Table, target: str, cutoff: float = MISSING_CUTOFF) -> str | None:
    """The fair number, date or category that tells most about the outcome."""
    return next(
        (name for name in _gains(table, target, cutoff)["Column"] if table.kinds[name] != "text"), None
    )


@repeatable
def information_gain(
    table: Table, target: str, measure: str = GAINS[0], cutoff: float = MISSING_CUTOFF
) -> Chart | None:
    numbers = _gains(table, target, cutoff).sort_values(measure, ascending=False, kind="stable")
    if numbers.empty:
        return None
    rows = len(information.ranking_rows(table, target))
    # Chance alone gives a gain of about one bit over the number of rows for each value of a column.
    telling = numbers[GAINS[0]].max() > 25 / max(rows, 1)
    title = (
        f"{numbers['Column'].iloc[0]} tells most about {target}"
        if telling
        else f"No single column tells much about {target}"
    )
    unfair = [name for name, why in left_out(table, target).items() if why.code in ("giveaway", "hindsight")]
    meanings = (
        "It is the information gain, less what chance alone gives.",
        "Information gain, which favours columns with many values.",
        "Information gain divided by the column's own entropy.",
    )
    caption = f"{table.caption}. {meanings[GAINS.index(measure)]} Numbers and dates are cut into bands."
    if rows == information.RANKING_ROWS:
        caption += f" From a sample of {counted(rows, table.noun)}."
    if unfair:
        caption += f" Left out as give-aways or hindsight: {listing(unfair)}."
    figure = draw.bars(numbers.head(MOST_BARS), "Column", measure, format="score", horizontal=True)
    return Chart(f"gain:{measure}", title, caption, numbers, figure, dict.fromkeys(GAINS, "score"))


@repeatable
def together(table: Table) -> Chart | None:
    """A matrix of the columns in the strongest pairs. Its numbers list every pair."""
    pairs = association.associations(table)
    if pairs.empty:
        return None
    names = list(dict.fromkeys(pairs[["First column", "Second column"]].to_numpy().ravel()))[:MOST_IN_MATRIX]
    strength = {frozenset(pair): value for *pair, value, _ in pairs.itertuples(index=False)}
    cells = pd.DataFrame(
        [
            (row, column, 1 if row == column else strength.get(frozenset((row, column))))
            for row in names
            for column in names
        ],
        columns=["", " ", "Strength"],
    )
    first, second, top, _ = pairs.iloc[0]
    title = f"{first} and {second} move together most" if top >= 0.2 else "No two columns move together much"
    caption = (
        f"{table.caption}. From 0 (unrelated) to 1 (one follows from the other): rank correlation for "
        "numbers and dates, and for categories the root of the share of information that the two have in "
        "common."
    )
    if len(table) > association.ROWS:
        caption += f" From a sample of {tally(association.ROWS)} rows."
    if len(association.comparable_columns(table)) > association.MOST_COLUMNS:
        caption += f" Of the {association.MOST_COLUMNS} best-filled columns."
    figure = draw.heatmaps(cells.astype({"Strength": float}), "", " ", "Strength", format="score")
    return Chart("together", title, caption, pairs, figure, {"Strength": "score"})
