"""What the figure builders share: axes, labels, colours and reference lines, as Plotly's JSON."""

import html
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from claimdash import wording
from claimdash.plotting import theme
from claimdash.wording import Format

Json = dict[str, Any]
PLOT_WIDTH = 720  # Pixels that a chart can count on, beside its axis labels.
LETTER = 7  # Pixels to a letter of a label.


@dataclass(frozen=True)
class Reference:
    """A dashed line such as a cut-off or the baseline. `axis` matters only to `lines`."""

    value: Any
    label: str = ""
    axis: Literal["x", "y"] = "y"


def figure(traces: list[Json], layout: Json) -> go.Figure:
    # Checking every property takes a hundred times longer than building the figure.
    return go.Figure({"data": traces, "layout": {"template": {}, **layout}}, _validate=False)


def label(text: object, width: float, most: int = 3) -> str:
    return "<br>".join(map(theme.escape, theme.wrap(text, width, most)))


def labels(values: Iterable[object], width: float, most: int = 3) -> dict[str, str]:
    """Each distinct text's label, in order. Texts that come out alike are kept apart, invisibly."""
    made: dict[str, str] = {}
    taken = set()
    for text in dict.fromkeys(map(str, values)):
        shown = label(text, width, most)
        while shown in taken:
            shown += "\u200b"
        made[text] = shown
        taken.add(shown)
    return made


def most_lines(made: Mapping[str, str]) -> int:
    return max((text.count("<br>") + 1 for text in made.values()), default=1)


def label_width(made: Mapping[str, str]) -> float:
    """In pixels."""
    lines = [line for text in made.values() for line in html.unescape(text.replace("<br>", "\n")).split("\n")]
    return LETTER * max(map(theme.text_width, lines), default=0)


def texts(column: pd.Series) -> list[str]:
    return [str(value) for value in column]


def floats(column: pd.Series) -> list[float | None]:
    values = column.to_numpy(dtype=float, na_value=np.nan).tolist()
    return [value if math.isfinite(value) else None for value in values]


def each_series(
    data: pd.DataFrame, series: str | None, colours: Mapping[str, str] | None
) -> Iterator[tuple[pd.DataFrame, str, Json]]:
    """Each series' rows, its colour, and the start of its trace. A click gives back `customdata`."""
    data = data.reset_index(drop=True)
    if series is None:
        yield data, theme.MAIN, {"showlegend": False, "name": "", "customdata": data.index.tolist()}
        return
    for position, (name, rows) in enumerate(data.groupby(np.array(texts(data[series])), sort=False)):
        colour = (colours or {}).get(str(name)) or theme.series_colour(position)
        start = {"showlegend": True, "name": label(name, 64, 2), "customdata": rows.index.tolist()}
        yield rows, colour, start


def legend_height(traces: Sequence[Json]) -> int:
    names = [trace["name"] for trace in traces if trace.get("showlegend")]
    widths = [50 + LETTER * min(theme.text_width(name), 64) for name in names]
    if sum(widths) <= PLOT_WIDTH:
        return 24 if names else 0
    return 22 * math.ceil(len(names) / max(1, PLOT_WIDTH // max(widths)))


def template(field: str, format: Format, values: pd.Series) -> str:
    """How Plotly prints one of these values, so that the house style's separators apply."""
    digits = f"%{{{field}:,.{wording.places(values, format)}{'%' if format == 'share' else 'f'}}}"
    return _currency(format) + digits + (" s" if format == "seconds" else "")


def _currency(format: Format) -> str:
    return theme.escape(wording.in_force().money_prefix) if format == "money" else ""


def printed(values: pd.Series, format: Format, among: pd.Series) -> Json:
    """A trace's values as text, with the decimals of those that they are `among`, and Office's code."""
    places = wording.places(among, format)
    text = [theme.escape(wording.number(each, format, places)) for each in values]
    return {"text": text, "meta": {"pattern": wording.excel_pattern(among, format)}}


def value_axis(title: str, format: Format, log: bool = False) -> Json:
    axis: Json = {"title": {"text": label(title, 48, 2)}, "type": "log" if log else "linear", "nticks": 8}
    if format == "money" and wording.in_force().units:
        axis["exponentformat"] = "B"
    else:
        axis["tickformat"] = ",~%" if format == "share" else ",~r" if log else ",~f"
    return axis | {"tickprefix": _currency(format)}


def category_axis(made: Mapping[str, str], title: str = "", downward: bool = False) -> Json:
    axis: Json = {"type": "category", "categoryorder": "array", "categoryarray": list(made.values())}
    axis |= {"showgrid": False, "title": {"text": label(title, 70, 2)}}
    if downward:
        axis |= {"range": [len(made) - 0.5, -0.5], "dtick": 1}
    return axis


def intervals(rows: pd.DataFrame, value: str, interval: tuple[str, str], colour: str) -> Json:
    low, high = interval
    sides = {"array": floats(rows[high] - rows[value]), "arrayminus": floats(rows[value] - rows[low])}
    return {"type": "data", "symmetric": False, "color": colour, "thickness": 1.5, "width": 4, **sides}


def reference_line(value: Any, text: str, axis: str) -> Json:
    """A shape right across the plot. It is named in the legend, where no mark can cover the name."""
    other = "y" if axis == "x" else "x"
    value = value.item() if isinstance(value, np.generic) else value
    return {
        "type": "line",
        f"{axis}ref": axis,
        f"{axis}0": value,
        f"{axis}1": value,
        f"{other}ref": f"{other} domain",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": "#697382", "width": 2, "dash": "dash"},
        "name": label(text, 64, 2),
        "showlegend": bool(text),
    }
