"""The one translation of a chart's figure for Office: to a `Plot`, or for a matrix to a shaded table."""

import html
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from claimdash.export.cells import Cells, cells, printable
from claimdash.plotting import theme
from claimdash.plotting.chart import Chart
from claimdash.plotting.draw_parts import Json
from claimdash.wording import printing

MOST_LINES = 1_000
AS_A_TABLE = "Office has no chart of this kind, so its numbers are given as a table."
Values = list[float | None]


@dataclass(frozen=True)
class Series:
    """Its values go with the plot's categories, or else with its own `x`. With no colour it is unseen.

    `colours` are for single bars. `labels` are printed in place of its values.
    """

    name: str
    values: Values
    colour: str | None
    is_bar: bool = False
    x: Values = field(default_factory=list)
    pattern: str = "General"
    joined: bool = False
    marked: bool = False
    dashed: bool = False
    labelled: bool = False
    on_the_right: bool = False
    colours: list[str] = field(default_factory=list)
    below: Values = field(default_factory=list)
    above: Values = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Axis:
    title: str = ""
    pattern: str = "General"
    log: bool = False
    most: float | None = None
    is_coarse: bool = False  # Its steps are whole per cents, or thousands.


@dataclass(frozen=True)
class Plot:
    categories: list[str]
    series: list[Series]
    across: Axis
    along: Axis
    right: Axis = Axis()
    horizontal: bool = False
    stacked: bool = False
    gap: float = 0.25

    @property
    def longest(self) -> float:
        """Of its bars, or stacks of them."""
        rows = zip(
            *([abs(value or 0) for value in each.values] for each in self.series if each.is_bar), strict=False
        )
        return max((sum(row) if self.stacked else max(row) for row in rows), default=0)

    def pieces(self, most_bars: int) -> "list[Plot]":
        """Long lists of bars in parts that each fit a page, on one scale."""
        abreast = 1 if self.stacked else len(self.series)
        count = -(-len(self.categories) // max(2, most_bars // abreast))
        if not self.horizontal or count < 2:
            return [self]
        size = -(-len(self.categories) // count)
        along = replace(self.along, most=1.12 * self.longest or None)
        parts = [slice(start, start + size) for start in range(0, len(self.categories), size)]
        return [
            replace(
                self,
                categories=self.categories[part],
                series=[_cut(each, part) for each in self.series],
                along=along,
            )
            for part in parts
        ]


def _cut(series: Series, part: slice) -> Series:
    lists: dict[str, Any] = {name: own[part] for name, own in vars(series).items() if isinstance(own, list)}
    return replace(series, **lists)


def translated(chart: Chart, style: theme.Style) -> Plot | Cells:
    figure = None if chart.figure is None else theme.finish(chart, style)
    kinds = {trace.get("type", "scatter") for trace in figure["data"]} if figure else set()
    if figure and kinds == {"heatmap"}:
        return _matrix(figure)
    if figure and kinds == {"waterfall"}:
        return _waterfall(figure)
    if (
        figure
        and kinds
        and kinds <= {"bar", "scatter"}
        and any("customdata" in each for each in figure["data"])
    ):
        return _plot(figure)
    with printing(style):
        table = cells(chart, MOST_LINES)
    return replace(table, note=f"{AS_A_TABLE} {table.note}".strip()) if figure else table


def _text(label: object) -> str:
    text = str(label).replace("<br>", " ").replace("<b>", "").replace("</b>", "").replace("\u200b", "")
    return printable(html.unescape(text))


def _pattern(trace: Json) -> str:
    return trace.get("meta", {}).get("pattern", "General")


def _axis(axis: Json, pattern: str = "General", values: Values | None = None) -> Axis:
    known = [each for each in values or () if each is not None]
    span = max(known, default=0) - min(known, default=0) * (axis.get("rangemode") != "tozero")
    whole = (
        1
        if "%" in pattern and 0.9 < max(known, default=0) <= 1 and axis.get("rangemode") != "tozero"
        else None
    )
    coarse = span >= (0.08 if "%" in pattern else 20_000)
    return Axis(
        _text(axis.get("title", {}).get("text", "")), pattern, axis.get("type") == "log", whole, coarse
    )


def _own_scale(axis: Json, places: Values) -> Axis:
    """Of a line's other axis, whose marks have no printed values."""
    ticks, large = axis.get("tickformat", ""), max(map(abs, filter(None, places)), default=0) > 20
    return _axis(axis, "0.0%" if "%" in ticks else "#,##0" if "," in ticks and large else "General", places)


def _plot(figure: Json) -> Plot:
    layout, traces = figure["layout"], figure["data"]
    own = next(trace for trace in traces if "customdata" in trace)
    sideways = own.get("orientation") == "h"
    across, along = ("y", "x") if sideways else ("x", "y")
    axis = layout[f"{across}axis"]
    places = list(axis.get("categoryarray", ()))
    if axis.get("type") == "date":
        places = sorted({each for trace in traces for each in trace["x"]})
    series, band = [], None
    for trace in traces:
        if trace.get("fill") == "toself":
            band = trace
        else:
            series.append(_series(trace, across, along, places, band, layout[f"{along}axis"]))
            band = None
    plot = Plot(
        [_text(each).removesuffix(" 00:00:00") for each in places],
        series,
        _own_scale(axis, series[0].x),
        _axis(
            layout[f"{along}axis"],
            _pattern(own),
            [y for each in series if not each.on_the_right for y in each.values],
        ),
        _axis(layout.get("yaxis2", {}), series[-1].pattern),
        horizontal=sideways and series[0].is_bar,
        stacked=layout.get("barmode") == "relative",
        gap=layout.get("bargap", 0.25),
    )
    for shape in layout.get("shapes", ()):
        upright = "domain" in shape[f"{along}ref"]
        plot = _with_reference(plot, _text(shape["name"]), shape[f"{across if upright else along}0"], upright)
    return plot


def _series(trace: Json, across: str, along: str, places: list[str], band: Json | None, axis: Json) -> Series:
    def placed(values: list) -> list:
        found = dict(zip(trace[across], values, strict=False))
        return [found.get(each) for each in places] if places and values else list(values)

    values, errors = list(trace[along]), trace.get(f"error_{along}", {})
    below, above = errors.get("arrayminus", []), errors.get("array", [])
    if band:
        half = len(band["x"]) // 2
        highs, lows = (
            dict(zip(band["x"][part], band["y"][part], strict=True))
            for part in (slice(half), slice(half, None))
        )
        below, above = (
            [
                None if y is None or ends.get(x) is None else abs(ends[x] - y)
                for x, y in zip(trace["x"], values, strict=True)
            ]
            for ends in (lows, highs)
        )
    colour, mode = trace.get("marker", {}).get("color") or trace["line"]["color"], trace.get("mode", "")
    several = not isinstance(colour, str)
    return Series(
        _text(trace.get("name", "")) or _axis(axis).title,
        placed(values),
        colour[0] if several else colour,
        is_bar=trace.get("type") == "bar",
        x=[] if places else list(trace[across]),
        pattern=_pattern(trace),
        joined="lines" in mode,
        marked="markers" in mode,
        dashed=trace.get("line", {}).get("dash") == "dash",
        labelled="texttemplate" in trace,
        on_the_right=trace.get("yaxis") == "y2",
        colours=placed(colour) if several else [],
        below=placed(below) if any(below) else [],
        above=placed(above) if any(above) else [],
    )


def _with_reference(plot: Plot, name: str, value: float, upright: bool) -> Plot:
    """A dashed line. Office draws none across sideways bars, so there it is a grey bar of its own."""
    first = plot.series[0]
    line = Series(name, [value] * len(plot.categories), theme.GREY, joined=True, dashed=True)
    if plot.horizontal:
        colours = [*(first.colours or [str(first.colour)] * len(plot.categories)), theme.MUTED]
        first = replace(first, values=[*first.values, value], colours=colours)
        return replace(plot, categories=[*plot.categories, name], series=[first, *plot.series[1:]])
    if not plot.categories:
        known = [
            each for own in plot.series for each in (own.values if upright else own.x) if each is not None
        ]
        ends: Values = [min(known, default=0), max(known, default=0)]
        line = (
            replace(line, x=[value] * 2, values=ends)
            if upright
            else replace(line, x=ends, values=[value] * 2)
        )
    elif upright:
        return plot
    return replace(plot, series=[*plot.series, line])


def _waterfall(figure: Json) -> Plot:
    """Stacked columns on an unseen base, since every version of Office draws those."""
    [trace], layout = figure["data"], figure["layout"]
    totals = [measure == "total" for measure in trace["measure"]]
    changes = [0.0 if total else value or 0.0 for value, total in zip(trace["y"], totals, strict=True)]
    ends = list(accumulate(changes))
    starts = [
        0.0 if total else end - change for end, change, total in zip(ends, changes, totals, strict=True)
    ]
    spans = [sorted(pair) for pair in zip(starts, ends, strict=True)]
    colours = [
        trace["totals" if total else "increasing" if change > 0 else "decreasing"]["marker"]["color"]
        for change, total in zip(changes, totals, strict=True)
    ]
    bar = Series("", [], colours[-1], is_bar=True, pattern=_pattern(trace), colours=colours)
    series = [
        replace(
            bar,
            name="Base",
            values=[max(low, 0) + min(high, 0) for low, high in spans],
            colour=None,
            colours=[],
        ),
        replace(bar, name="Above zero", values=[max(high, 0) - max(low, 0) for low, high in spans]),
        replace(bar, name="Below zero", values=[min(low, 0) - min(high, 0) for low, high in spans]),
        Series(
            "Top",
            [high for _, high in spans],
            None,
            pattern=bar.pattern,
            labelled=True,
            labels=list(map(_text, trace.get("text", ()))),
        ),
    ]
    return Plot(
        list(map(_text, trace["x"])), series, Axis(), _axis(layout["yaxis"], bar.pattern), stacked=True
    )


def _matrix(figure: Json) -> Cells:
    """Its panels lie one under another."""
    layout, first = figure["layout"], figure["data"][0]
    panels = [_text(each["text"]) for each in layout.get("annotations", ())]
    down, along = (_axis(layout[f"{each}axis"]).title.strip() for each in "yx")
    few = len(first["x"]) <= 3
    corner = down if few or not along else f"{down} ↓ {along} →"
    header = [
        *([""] if panels else []),
        corner,
        *(f"{along * few} {_text(each)}".strip() for each in first["x"]),
    ]
    named, rows, shades, values = len(header) - len(first["x"]), list[list[str]](), {}, {}
    for place, trace in enumerate(figure["data"]):
        for line, label in enumerate(trace["y"]):
            for column, shade in enumerate(trace["z"][line]):
                if shade is not None:
                    shades[len(rows), named + column] = (
                        shade / layout["coloraxis"]["cmax"] / (1 if "texttemplate" in trace else 2)
                    )
                    values[len(rows), named + column] = trace.get("meta", {}).get("values", trace["z"])[line][
                        column
                    ]
            start = [panels[place] if line == 0 else ""] if panels else []
            rows.append([*start, _text(label), *map(_text, trace["text"][line])])
    numeric = [place >= named for place in range(len(header))]
    together = len(first["y"]) if panels else 1
    return Cells(header, rows, numeric, "", (), shades, values, _pattern(first), together)
