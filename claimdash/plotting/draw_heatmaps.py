"""Grids of shaded cells, side by side."""

import math

import pandas as pd
import plotly.graph_objects as go

from claimdash import wording
from claimdash.plotting import draw_parts as parts
from claimdash.plotting import theme
from claimdash.plotting.draw_parts import Json
from claimdash.wording import Format

HEADING = 34  # Pixels above each panel.


def heatmaps(
    data: pd.DataFrame,
    row: str,
    column: str,
    value: str,
    *,
    panel: str | None = None,
    format: Format = "number",
    shade: str | None = None,
) -> go.Figure:
    """One grid for each `panel`, on one colour scale. Cells print `value`, and are coloured by `shade`."""
    data = data.reset_index(drop=True)
    panels = list(dict.fromkeys(parts.texts(data[panel]))) if panel else [""]
    width = data[column].nunique(dropna=False)
    abreast = max(1, min(len(panels), 3 if width <= 3 and len(panels) != 4 else 2 if width <= 6 else 1))
    cell_width = parts.PLOT_WIDTH / abreast / max(width, 1)
    down, along, slanted = _labels(data[row], data[column], cell_width)
    font = 13 if width <= 12 else 11
    grid = len(down) * max((font + 4) * parts.most_lines(down) + 4, min(56, 300 // max(len(down), 1)), 22)
    longest = max(map(theme.text_width, along), default=0)
    below = 44 + (int(min(longest, 60) * 5) if slanted else 18 * parts.most_lines(along))
    tiers = math.ceil(len(panels) / abreast)
    heading = HEADING if panel else 0
    plot = tiers * (heading + grid + below) - below
    places = wording.places(data[value], format)
    shown = "%{text}"
    digits = len(wording.number(data[value].abs().max(), format, places=places))
    fits = digits * font * 0.5 <= cell_width
    # A picture that is narrower than this is drawn at this width, and scaled down.
    least = 80 + parts.label_width(down) + abreast * width * max(18, fits * (digits * font * 0.58 + 6))
    layout: Json = {"height": plot + below + 8, "margin": {"t": 8, "b": below}, "annotations": []}
    layout["meta"] = {"least_width": round(least)}
    layout["coloraxis"] = _colour_scale(data[shade or value], legend=not fits and not shade, printed=fits)
    traces = []
    for position, name in enumerate(panels):
        tier, place = divmod(position, abreast)
        suffix = str(position + 1) if position else ""
        left, right = (place + 0.03 * bool(place)) / abreast, (place + 1 - 0.03 * (abreast > 1)) / abreast
        top = 1 - (tier * (heading + grid + below) + heading) / plot
        ticks = {"tickfont": {"size": font}, "dtick": 1}
        layout[f"xaxis{suffix}"] = parts.category_axis(along, column) | ticks
        layout[f"xaxis{suffix}"] |= {"domain": [left, right], "anchor": f"y{suffix}"}
        layout[f"xaxis{suffix}"]["tickangle"] = -45 if slanted else 0
        layout[f"yaxis{suffix}"] = parts.category_axis(down, "" if place else row, downward=True) | ticks
        layout[f"yaxis{suffix}"] |= {"domain": [max(0, top - grid / plot), top], "anchor": f"x{suffix}"}
        layout[f"yaxis{suffix}"]["showticklabels"] = not place
        rows = data[[text == name for text in parts.texts(data[panel])]] if panel else data
        cells = list(zip(parts.texts(rows[row]), parts.texts(rows[column]), strict=True))
        trace: Json = {"type": "heatmap", "x": list(along.values()), "y": list(down.values())}
        printed = parts.printed(rows[value], format, data[value])
        fields = {
            "z": parts.floats(rows[shade or value]),
            "text": printed["text"],
            "customdata": rows.index.tolist(),
        }
        fields["values"] = parts.floats(rows[value])
        for field, values in fields.items():
            at = dict(zip(cells, values, strict=True))
            trace[field] = [
                [at.get((one, other), "" if field == "text" else None) for other in along] for one in down
            ]
        trace |= {
            "meta": printed["meta"] | {"values": trace.pop("values")},
            "xaxis": f"x{suffix}",
            "yaxis": f"y{suffix}",
            "coloraxis": "coloraxis",
            "xgap": 2,
            "ygap": 2,
        }
        trace |= {"hovertemplate": f"%{{y}} / %{{x}}<br>{shown}<extra></extra>", "hoverongaps": False}
        traces.append(
            trace | ({"texttemplate": shown, "textfont": {"size": font, "color": theme.INK}} if fits else {})
        )
        if panel:
            title = {"text": f"<b>{parts.label(name, 110 / abreast, 2)}</b>", "showarrow": False}
            title |= {"xref": "paper", "yref": "paper", "x": (left + right) / 2, "y": top}
            layout["annotations"].append(title | {"xanchor": "center", "yanchor": "bottom"})
    return parts.figure(traces, layout)


def _labels(rows: pd.Series, columns: pd.Series, cell_width: float) -> tuple[dict, dict, bool]:
    """Labels down the side and along the bottom, and whether the latter are slanted."""
    down, along = list(dict.fromkeys(parts.texts(rows))), list(dict.fromkeys(parts.texts(columns)))
    room = cell_width / parts.LETTER
    side = 24 if len(down) <= 6 else 36
    if all(
        theme.text_width(text) <= 2.5 * room and max(map(theme.text_width, text.split()), default=0) <= room
        for text in along
    ):
        return parts.labels(down, side), parts.labels(along, room, 4), False
    if set(down) == set(along) and max(map(theme.text_width, along)) > 20:
        # Long names can't stand under narrow columns, so the rows are numbered and the columns refer to them.
        numbers = {text: str(position + 1) for position, text in enumerate(down)}
        named = {text: parts.label(f"{number}. {text}", side + 4) for text, number in numbers.items()}
        return named, numbers, False
    return parts.labels(down, side), parts.labels(along, 60, 1), True


def _colour_scale(values: pd.Series, legend: bool, printed: bool) -> Json:
    size = float(values.abs().max()) if values.abs().max() > 0 else 1.0
    size *= 2 if printed else 1  # Only the paler half of the scale, so that dark figures show on every cell.
    scale: Json = {"showscale": legend, "cmax": size, "colorbar": {"thickness": 12, "outlinewidth": 0}}
    if values.min() < 0:
        return scale | {"cmin": -size, "colorscale": [[0, theme.ACCENT], [0.5, theme.PALE], [1, theme.MAIN]]}
    return scale | {"cmin": 0, "colorscale": [[0, theme.PALE], [1, theme.MAIN]]}
