"""The pivot as a table that holds every value, and as a chart of its first measure."""

from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.book.grouping import EMPTY, Groups
from claimdash.book.understanding import book_of
from claimdash.charts.exploring.explore_columns import (
    class_colours,
    heading,
    is_private,
    thin_labels,
)
from claimdash.exploring import breakdown
from claimdash.exploring.pivot import ALL, Measure, Pivot, Pivoted, grid, pivoted
from claimdash.overview.doubts import HELD
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, Listed, of_rows
from claimdash.table import Table
from claimdash.wording import Format, counted, listing, number, tally

MOST_SERIES, MOST_BARS, MOST_PERIODS = 7, 15, 400
TOTAL = "Total"


def _format(found: Pivoted, measure: Measure) -> Format:
    if measure.how in ("Claims", "Share"):
        return "count" if measure.how == "Claims" else "share"
    return (
        "number" if book_of(found.table).mixes_currencies else book_of(found.table).format_of(measure.column)
    )


def _names(found: Pivoted) -> tuple[list[str], list[str]]:
    """The headings of the fields and of the measures. The rows of a file of policies are no claims."""
    policies = book_of(found.table).row == "policy"
    measures = ["Rows" if policies and each.how == "Claims" else str(each) for each in found.pivot.measures]
    fields: list[str] = []
    for each in found.pivot.fields:
        fields.append(heading(str(each), *measures, *fields, "Measure", "Share"))
    return fields, measures


def _caption(found: Pivoted, measures: tuple[Measure, ...]) -> str:
    table, book, parts = found.table, book_of(found.table), [f"{found.table.caption}."]
    for name in dict.fromkeys(each.column for each in measures if each.column):
        own = {each.how for each in measures if each.column == name}
        if own - {"Total"} and table.frame[name].hasnans:
            parts.append(f"Blanks in {name} are passed over.")
        if key := book.columns[name].once_per:
            parts.append(f"{name} counts once for each {key}, with its first claim.")
        if name in book.money and own & {"Total", "Average"} and len(table) > 20 and is_swamped(table, name):
            parts.append(
                f"One row is {number(min(breakdown.largest_share(table, name), 0.999), 'share')} of {name}."
            )
    if book.repeats_claims and any(each.how == "Claims" for each in measures):
        parts.append("A claim counts wherever it has a row, and once in a total.")
    if found.apart:
        parts.append(f"Amounts of more than one {listing(found.apart)} are never added.")
    if any(each.code == HELD for each in table.findings):
        parts.append("What the Overview asks about is not counted.")
    return " ".join(parts)


def is_swamped(table: Table, money: str) -> bool:
    """Whether one row is so large that totals and averages show little else."""
    return breakdown.largest_share(table, money) > 0.5


def _label(groups: Groups, code: int) -> str:
    text = TOTAL if code == ALL else groups.labels[code]
    return f"{text} " if code != ALL and text == TOTAL else text


@of_rows
def table_of(rows: Table, pivot: Pivot) -> Chart:
    found = pivoted(rows, pivot)
    cells, (fields, measures), depth = grid(found), _names(found), len(found.pivot.rows)
    columns: dict[str, object] = {}
    for at, (name, groups) in enumerate(zip(fields[:depth], found.groups, strict=False)):
        labels = np.array([_label(groups, code) for code in (*range(len(groups.labels)), ALL)], object)
        # Only the first field that is totalled says so.
        columns[name] = np.where((cells.keys[:, :at] == ALL).any(axis=1), "", labels[cells.keys[:, at]])
    formats: dict[str, Format] = {}
    for (code, at), values in zip(cells.heads, cells.values.T, strict=True):
        name = measures[at]
        if found.pivot.across:
            name = _label(found.groups[-1], code) + (f": {name}" if len(measures) > 1 else "")
        name = heading(name, *columns)
        columns[name], formats[name] = values, _format(found, found.pivot.measures[at])
    heads = dict(zip(formats, cells.heads, strict=True))

    def behind(row: int, column: str | None) -> Listed:
        wanted = [*cells.keys[row], *([heads.get(column or "", (ALL,))[0]] if found.pivot.across else [])]
        return _listed(found, wanted, found.groups)

    title = f"{listing(measures)}" + (f" by {listing([each.strip() for each in fields])}" if fields else "")
    return Chart(
        "totals",
        title,
        _caption(found, found.pivot.measures),
        pd.DataFrame(columns),
        None,
        formats,
        is_private(found.table, *(each.column for each in found.pivot.fields)),
        behind=behind,
        strong=tuple(np.flatnonzero((cells.keys == ALL).any(axis=1)).tolist()),
    )


def _listed(found: Pivoted, wanted: list[int], groups: list[Groups]) -> Listed:
    name = ", ".join(each.labels[code] for each, code in zip(groups, wanted, strict=True) if code != ALL)
    return Listed(found.table, replace(found, groups=groups).rows_with(wanted), name or "All")


def _largest(found: Pivoted, groups: Groups, most: int) -> Groups:
    """The groups where the measure is largest, in their own order, and the rest as one."""
    if len(groups.labels) <= most + 1:
        return groups
    sizes = found.cells([groups])[0].abs().reindex(range(len(groups.labels))).fillna(-1)
    kept = np.sort(sizes.nlargest(most).index)
    places = np.full(len(groups.labels), most)
    places[kept] = np.arange(most)
    others = f"({tally(len(groups.labels) - most)} others)"
    return replace(
        groups,
        codes=places[groups.codes],
        labels=[*(groups.labels[at] for at in kept), others],
        others=others,
    )


def _tidy(found: Pivoted, groups: list[Groups], names: list[str], values: list[str]) -> pd.DataFrame:
    """A line for each combination, empty ones too. Its index is their codes."""
    every = pd.MultiIndex.from_product([range(len(each.labels)) for each in groups])
    cells = found.cells(groups)
    cells = (
        cells.set_axis(pd.MultiIndex.from_frame(cells.index.to_frame())).reindex(every).iloc[:, : len(values)]
    )
    labels = {
        name: np.array(each.labels, object)[every.get_level_values(at)]
        for at, (name, each) in enumerate(zip(names, groups, strict=True))
    }
    return pd.DataFrame(labels | dict(zip(values, cells.to_numpy().T, strict=True)), every)


@of_rows
def chart_of(rows: Table, pivot: Pivot) -> Chart | None:
    """By the first two fields. Several shares of one column are drawn together."""
    found = pivoted(rows, pivot)
    fields, measures = _names(found)
    if not fields:
        return None
    places = sorted(
        [0, *([len(fields) - 1 if found.pivot.across else 1] if len(fields) > 1 else [])],
        key=lambda at: not found.pivot.fields[at].period,
    )
    names, whole = [fields[at] for at in places], [found.groups[at] for at in places]
    measure, value = found.pivot.measures[0], measures[0]
    dated = bool(found.pivot.fields[places[0]].period) or (whole[0].ordered and len(whole[0].labels) <= 60)
    groups = [
        _largest(found, whole[0], MOST_PERIODS if dated else MOST_BARS),
        *(_largest(found, each, MOST_SERIES) for each in whole[1:]),
    ]
    mix = len(groups) == 1 and all(
        each.how == "Share" and each.column == measure.column for each in found.pivot.measures
    )
    numbers = _tidy(found, groups, names, measures if mix else [value])
    numbers = numbers.fillna({value: 0}) if measure.how == "Claims" else numbers
    format, series, drawn = _format(found, measure), next(iter(names[1:]), None), numbers
    colours = (
        class_colours(groups[1]) if series else {EMPTY: theme.MUTED, groups[0].others or EMPTY: theme.MUTED}
    )
    if mix and len(measures) > 1:
        shares = numbers.set_axis([names[0], *(each.value for each in found.pivot.measures)], axis=1)
        drawn, series, colours = (
            shares.melt(names[0], var_name="Measure", value_name="Share", ignore_index=False),
            "Measure",
            {},
        )
    shown = "Share" if series == "Measure" else value
    stacked = series == "Measure" or (measure.adds_up and not found.apart)
    if series and dated and not stacked:
        figure = draw.lines(drawn, names[0], shown, series=series, format=format, colours=colours)
    else:
        figure = draw.bars(
            drawn,
            names[0],
            shown,
            series=series,
            format=format,
            horizontal=not dated,
            stacked=stacked and bool(series),
            colours=colours,
        )
    if dated:
        thin_labels(figure, len(groups[0].labels))
    what = f"Mix of {measure.column}" if series == "Measure" else value
    caption = _caption(found, (measure,)).replace(
        f"{found.table.caption}.", f"{found.table.caption}. {what} by {listing(names)}.", 1
    )
    return Chart(
        "totals-chart",
        _title(found, whole[:1] if stacked else whole, names, value, format),
        caption,
        numbers.reset_index(drop=True),
        figure,
        dict.fromkeys(measures if mix else [value], format),
        is_private(found.table, *(found.pivot.fields[at].column for at in places)),
        behind=lambda row, _: _listed(found, list(drawn.index[row]), groups),
    )


def _title(found: Pivoted, groups: list[Groups], names: list[str], value: str, format: Format) -> str:
    """From all of the values, drawn or not."""
    cells = found.cells(groups)[0].dropna()
    keys = cells.index.to_frame().to_numpy()
    labels = pd.Series(
        [
            " in ".join(each.labels[code] for each, code in zip(groups, key, strict=True))
            for key in keys[:100_000]
        ]
    )
    if cells.empty or found.apart or len(cells) > len(labels):
        return f"{value} by {listing(names)}"
    measure, sizes = found.pivot.measures[0], pd.Series(cells.to_numpy())
    if measure.how == "Share":
        low, high = (wording.number(each, format) for each in (sizes.min(), sizes.max()))
        return (
            f'By {listing(names[: len(groups)])}, the share with {measure.column} "{measure.value}" '
            f"runs from {low} to {high}"
        )
    top = sizes.abs().idxmax()
    peak = wording.number(sizes[top], format)
    if measure.how != "Claims":
        return f"{value} is {'lowest' if sizes[top] < 0 else 'highest'} for {labels[top]}, at {peak}"
    count = counted(int(sizes[top]), value.lower().removesuffix("s"))
    if period := next((each.period for each in found.pivot.fields if str(each) == names[0].strip()), None):
        return (
            f"The busiest {period.lower()} {'starts on' if period == 'Week' else 'is'} {labels[top]}, "
            f"with {count}"
        )
    return f'{names[0].strip()} is most often "{labels[top]}", in {count}'
