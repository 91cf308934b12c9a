"""The few figures that every chart is built from.

Each takes a tidy frame of plain text and numbers, and the names of its columns, which also title the axes.
Categories and series keep the order in which they first appear. Escaping, wrapping, value labels and
sizing happen here. `colours` maps a series' name (or, with no series, a category) to its colour.
"""

import math
from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from claimdash import wording
from claimdash.plotting import draw_parts as parts
from claimdash.plotting import theme
from claimdash.plotting.draw_heatmaps import heatmaps
from claimdash.plotting.draw_parts import Json, Reference
from claimdash.wording import Format

__all__ = ["Reference", "bars", "dots", "heatmaps", "lines", "waterfall"]

Colours = Mapping[str, str] | None


def bars(
    data: pd.DataFrame,
    category: str,
    value: str,
    *,
    series: str | None = None,
    format: Format = "number",
    horizontal: bool = False,
    stacked: bool = False,
    touching: bool = False,
    colours: Colours = None,
    interval: tuple[str, str] | None = None,
    references: Sequence[Reference] = (),
    line: str | None = None,
    line_format: Format | None = None,
) -> go.Figure:
    """Bars from zero: grouped or stacked by `series`, and `touching` for a histogram.

    `interval` names the columns of the low and high ends. `line` names a column to draw over upright
    bars; with a `line_format` it gets an axis of its own on the right.
    """
    count = data[category].nunique(dropna=False)
    abreast = 1 if stacked or series is None else data[series].nunique()
    room = parts.PLOT_WIDTH / max(count, 1) / parts.LETTER
    longest = max((theme.text_width(text) for text in parts.texts(data[category])), default=0)
    if longest > 30 and longest > 3 * room and not (touching or line):
        horizontal = True
    thinned = not horizontal and (touching or count > 20)
    width = 12 if thinned else room if room >= 6 else 30
    names = _side_labels(data[category]) if horizontal else parts.labels(data[category], width)
    along, across = ("x", "y") if horizontal else ("y", "x")
    digits = len(wording.number(data[value].abs().max(), format)) + 1
    lettering = {} if interval or line else _lettering(horizontal, stacked, 0.8 * room / abreast, digits)
    traces = []
    for rows, colour, trace in parts.each_series(data, series, colours):
        trace |= _marks(rows, category, data[value], names, along, format)
        trace |= {"type": "bar", "textposition": "none", "orientation": "h" if horizontal else "v"}
        trace["marker"] = {"color": _own_colours(rows[category], colours) if series is None else colour}
        if lettering:
            trace |= lettering | {"texttemplate": "%{text}", "textfont": {"size": 12}, "cliponaxis": False}
            if series and colour != theme.MAIN:
                trace["insidetextfont"] = {"color": "#000000" if theme.lightness(colour) > 110 else "#ffffff"}
        if interval:
            trace[f"error_{along}"] = parts.intervals(rows, value, interval, theme.MUTED)
        traces.append(trace)
    layout: Json = {
        f"{along}axis": parts.value_axis(value, format) | {"rangemode": "tozero"},
        f"{across}axis": parts.category_axis(names, "" if horizontal else category, horizontal),
        "barmode": "relative" if stacked else "group",
        "bargap": 0.04 if touching else 0.25,
        "shapes": [parts.reference_line(mark.value, mark.label, along) for mark in references],
    }
    if horizontal:
        layout["meta"] = {"least_width": round(parts.label_width(names)) + 340}
    if lettering and horizontal and not stacked:
        # Plotly leaves too little room for the values at the bars' ends.
        layout["margin"] = {"r": parts.LETTER * (digits + 1)}
        if data[value].min() < 0:
            low, high = float(data[value].min()), max(float(data[value].max()), 0)
            layout["xaxis"]["autorangeoptions"] = {"include": low - (high - low) * digits / 45}
    if thinned:
        layout["xaxis"] |= {"tickangle": 0, "dtick": math.ceil(max(count, 1) * (min(longest, 12) + 1) / 90)}
    if lettering.get("textposition") == "inside":
        layout["uniformtext"] = {"mode": "hide", "minsize": 9}
    if line:
        traces[0] |= {} if series else {"name": parts.label(value, 64, 2), "showlegend": True}
        traces.append(_line_over(data, category, line, names, line_format or format, bool(line_format)))
        if line_format:
            layout["yaxis2"] = parts.value_axis(line, line_format)
            layout["yaxis2"] |= {"overlaying": "y", "side": "right", "showgrid": False}
            layout["yaxis2"] |= {"rangemode": "tozero", "tickmode": "auto"}
    height = _rows_height(names, abreast * 16 + 10 + 4 * stacked) if horizontal else 340
    return parts.figure(traces, layout | {"height": height + parts.legend_height(traces + layout["shapes"])})


def waterfall(data: pd.DataFrame, category: str, value: str, format: Format = "number") -> go.Figure:
    """Each step starts where the one before ends. The last row is their total."""
    names = parts.labels(data[category], 22)
    trace = _marks(data.reset_index(drop=True), category, data[value], names, "y", format)
    trace |= {"type": "waterfall", "customdata": list(range(len(data))), "showlegend": False, "name": ""}
    trace |= {"measure": [*["relative"] * (len(data) - 1), "total" if len(data) > 1 else "relative"]}
    trace |= {
        "texttemplate": "%{text}",
        "textposition": "outside",
        "cliponaxis": False,
        "textfont": {"size": 13},
    }
    colours = {"increasing": theme.ACCENT, "decreasing": theme.PALETTE[2], "totals": theme.MAIN}
    trace |= {name: {"marker": {"color": colour}} for name, colour in colours.items()}
    trace["connector"] = {"line": {"color": theme.MUTED, "width": 1}}
    layout = {"xaxis": parts.category_axis(names), "yaxis": parts.value_axis(value, format), "height": 340}
    return parts.figure([trace], layout)


def dots(
    data: pd.DataFrame,
    category: str,
    value: str,
    *,
    interval: tuple[str, str] | None = None,
    series: str | None = None,
    format: Format = "number",
    horizontal: bool = True,
    colours: Colours = None,
    references: Sequence[Reference] = (),
) -> go.Figure:
    """A dot for each value on a zoomed axis. `interval` names the columns of its low and high ends."""
    names = _side_labels(data[category]) if horizontal else parts.labels(data[category], 14)
    along, across = ("x", "y") if horizontal else ("y", "x")
    alone = horizontal and len(data) == len(names)
    traces = []
    for rows, colour, trace in parts.each_series(data, series, colours):
        trace |= _marks(rows, category, data[value], names, along, format)
        trace |= {"type": "scatter", "mode": "markers", "orientation": "h" if horizontal else "v"}
        fill = _own_colours(rows[category], colours) if series is None else colour
        trace["marker"] = {"color": fill, "size": 11 if len(data) <= 60 else 7}
        if alone:
            trace |= {"mode": "markers+text", "texttemplate": "%{text}", "textposition": "top center"}
            trace |= {"textfont": {"size": 12}, "cliponaxis": False}
        if interval:
            trace[f"error_{along}"] = parts.intervals(
                rows, value, interval, colour if series else theme.MUTED
            )
        traces.append(trace)
    layout: Json = {
        f"{along}axis": parts.value_axis(value, format) | {"zeroline": False},
        f"{across}axis": parts.category_axis(names, "" if horizontal else category, horizontal),
        "scattermode": "overlay" if alone else "group",
        "scattergap": 0.4,
        "shapes": [parts.reference_line(mark.value, mark.label, along) for mark in references],
    }
    height = _rows_height(names, 38 if alone else max(28, 11 * len(traces) + 12)) if horizontal else 340
    return parts.figure(traces, layout | {"height": height + parts.legend_height(traces + layout["shapes"])})


def lines(
    data: pd.DataFrame,
    x: str,
    y: str,
    *,
    series: str | None = None,
    format: Format = "number",
    x_format: Format = "number",
    log_x: bool = False,
    colours: Colours = None,
    interval: tuple[str, str] | None = None,
    references: Sequence[Reference] = (),
    diagonal: str | None = None,
    filled: bool = False,
) -> go.Figure:
    """A line for each series, over numbers, dates or categories. `interval` draws a band around it.

    `diagonal` draws and names the line y = x; `filled` shades down to zero.
    """
    x_axis, places, x_shown = _x_axis(data[x], x_format, log_x)
    hover = f"{x_shown}<br>%{{text}}<extra>%{{fullData.name}}</extra>"
    traces: list[Json] = []
    for rows, colour, trace in parts.each_series(data, series, colours):
        xs = [places[position] for position in rows.index]
        if interval:
            known = rows.dropna(subset=list(interval))
            edge = [places[position] for position in known.index]
            band = parts.floats(known[interval[1]]) + parts.floats(known[interval[0]])[::-1]
            shade = {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "mode": "none"}
            traces.append(
                {"x": edge + edge[::-1], "y": band, "showlegend": False, "hoverinfo": "skip"} | shade
            )
        trace |= {"type": "scatter", "x": xs, "y": parts.floats(rows[y]), "hovertemplate": hover}
        trace |= parts.printed(rows[y], format, data[y])
        trace |= {"mode": "lines+markers" if len(rows) <= 30 else "lines", "marker": {"size": 7}}
        trace["line"] = {"color": colour, "width": 2.5}
        traces.append(trace | ({"fill": "tozeroy"} if filled else {}))
    if diagonal is not None and len(data):
        low, high = float(data[x].min()), float(data[x].max())
        guide: Json = {"x": [low, high], "y": [low, high], "mode": "lines", "hoverinfo": "skip"}
        guide |= {"name": parts.label(diagonal, 64), "showlegend": bool(diagonal)}
        traces.append(guide | {"line": {"color": theme.MUTED, "width": 1.5, "dash": "dash"}})
    shapes = [parts.reference_line(mark.value, mark.label, mark.axis) for mark in references]
    height = (340 if diagonal is None else 400) + parts.legend_height(traces + shapes)
    layout = {"xaxis": x_axis, "yaxis": parts.value_axis(y, format), "shapes": shapes, "height": height}
    return parts.figure(traces, layout)


def _marks(
    rows: pd.DataFrame, category: str, values: pd.Series, names: dict[str, str], along: str, format: Format
) -> Json:
    across, own = "y" if along == "x" else "x", rows[values.name]
    return {
        across: [names[text] for text in parts.texts(rows[category])],
        along: parts.floats(own),
        "hovertemplate": f"%{{{across}}}<br>%{{text}}<extra>%{{fullData.name}}</extra>",
        **parts.printed(own, format, values),
    }


def _own_colours(categories: pd.Series, colours: Colours) -> str | list[str]:
    return [colours.get(text, theme.MAIN) for text in parts.texts(categories)] if colours else theme.MAIN


def _lettering(horizontal: bool, stacked: bool, room: float, digits: int) -> Json:
    """Where a bar's value is printed, if the bar is `room` letters wide: nowhere, if it can't fit."""
    flat = horizontal or room >= digits * 0.9
    if stacked:
        return (
            {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
            if room >= 3 or flat
            else {}
        )
    if flat:
        return {"textposition": "outside", "constraintext": "none"}
    return {}


def _side_labels(categories: pd.Series) -> dict[str, str]:
    """Among many rows, long labels stay on one line, so that the chart still fits a page."""
    return parts.labels(categories, 36 if categories.nunique() <= 12 else 62)


def _rows_height(names: dict[str, str], least: int) -> int:
    return max(160, 80 + len(names) * max(least, 18 * parts.most_lines(names) + 4))


def _line_over(
    data: pd.DataFrame, category: str, line: str, names: dict[str, str], format: Format, own_axis: bool
) -> Json:
    rows = data.reset_index(drop=True).drop_duplicates(category)
    trace = _marks(rows, category, rows[line], names, "y", format)
    trace |= {"type": "scatter", "mode": "lines+markers" if len(rows) <= 24 else "lines"}
    trace |= {"name": parts.label(line, 64, 2), "showlegend": True, "yaxis": "y2" if own_axis else "y"}
    return trace | {"line": {"color": theme.ACCENT, "width": 2.5}, "customdata": rows.index.tolist()}


def _x_axis(values: pd.Series, format: Format, log: bool) -> tuple[Json, list, str]:
    """The axis, each value's place on it, and how a value is printed."""
    title = str(values.name)
    if pd.api.types.is_datetime64_any_dtype(values):
        axis = {"type": "date", "title": {"text": parts.label(title, 70, 2)}}
        return axis, parts.texts(values), "%{x|%d %b %Y}"
    if pd.api.types.is_numeric_dtype(values):
        axis = parts.value_axis(title, format, log)
        if format == "number" and values.between(1900, 2100).all():
            return axis | {"tickformat": "~f"}, parts.floats(values), "%{x}"
        return axis, parts.floats(values), parts.template("x", format, values)
    names = parts.labels(values, 18)
    return parts.category_axis(names, title), [names[text] for text in parts.texts(values)], "%{x}"
