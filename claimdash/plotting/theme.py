"""The one look of every chart: colours, the house style, and how text and numbers are written."""

import html
import math
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from claimdash.plotting.chart import Chart
from claimdash.table import cached
from claimdash.wording import DATE_STYLES, NUMBER_STYLES, NumberStyle

MAIN = "#2b6cb0"  # Replaced by the house style's colour when a chart is finished.
ACCENT = "#d55e00"
MUTED = "#8d96a3"
INK = "#1c2430"
GREY = "#525c6b"
PALE = "#f1f4f8"
GRID = "rgba(141,150,163,0.25)"
FONT = '"Source Sans", Calibri, Carlito, "Segoe UI", Arial, sans-serif'

# From Okabe and Ito's and Paul Tol's palettes for colour-blind readers: those that show on dark too.
PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
    "#d55e00", "#8a6fd1", "#999933", "#a3405f", "#44bbaa",
)  # fmt: skip
MODELS = ("forest", "svm", "boosting", "linear", "tree", "neighbours", "bayes", "neural", "ensemble")


@dataclass(frozen=True)
class Style(NumberStyle):
    """The house style. `logo` is a PNG and `template` a PowerPoint file, both in base64."""

    organisation: str = ""
    logo: str = ""
    colour: str = MAIN
    template: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        colour, logo = (
            re.fullmatch("#[0-9a-fA-F]{6}", self.colour),
            re.fullmatch("[A-Za-z0-9+/=]*", self.logo),
        )
        if not colour or not logo or self.numbers not in NUMBER_STYLES or self.dates not in DATE_STYLES:
            raise ValueError("A house style needs a #rrggbb colour, a base64 logo and known formats.")

    @property
    def colours(self) -> dict[str, str]:
        """Our oranges stand beside the main colour, so one that is too like it gives way to our blue."""
        own = bytes.fromhex(self.colour[1:])
        return {each: MAIN for each in (ACCENT, PALETTE[1]) if math.dist(own, bytes.fromhex(each[1:])) < 75}

    @property
    def text_colour(self) -> str:
        """The main colour, darkened if it is too pale to read on white."""
        return mix(self.colour, "#000000", 1 - 100 / max(lightness(self.colour), 100))


PLAIN = Style()


def model_colour(model_id: str) -> str:
    """A model keeps one colour everywhere. The baseline is grey."""
    if model_id == "baseline":
        return MUTED
    model_id = "bayes" if model_id == "two_stages" else model_id  # They never meet in one run.
    return PALETTE[MODELS.index(model_id) if model_id in MODELS else -1]


def series_colour(position: int) -> str:
    """Past the palette's end it comes round again, lighter and then darker."""
    turn, place = divmod(position, len(PALETTE))
    return mix(PALETTE[place], "#ffffff" if turn % 2 else "#000000", 0.45 if turn else 0.0)


def lightness(colour: str) -> float:
    """From 0 for black to 255 for white."""
    red, green, blue = bytes.fromhex(colour[1:])
    return 0.3 * red + 0.59 * green + 0.11 * blue


def mix(colour: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(one + (two - one) * share) for one, two in pairs).hex()


def escape(text: object) -> str:
    """Plain text as a Plotly label, which would otherwise act on tags such as <b> and <a>."""
    return html.escape(str(text), quote=False)


def text_width(text: str) -> float:
    """Roughly how wide a text is, in Latin letters."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(letter) in "WF" else 1.6 if letter > "\u0fff" else 1
        for letter in text
    )


def wrap(text: object, width: float, most: int = 3) -> list[str]:
    """Lines of about `width` letters. Text that needs more than `most` lines ends in an ellipsis."""
    lines = [""]
    for word in str(text)[:1000].split():
        joined = f"{lines[-1]} {word}".lstrip()
        if text_width(joined) <= width:
            lines[-1] = joined
        elif text_width(word) <= width:
            lines.append(word)
        else:
            for letter in (" " if lines[-1] else "") + word:
                if text_width(lines[-1] + letter) > width:
                    lines.append("")
                lines[-1] += letter
    return lines if len(lines) <= most else [*lines[: most - 1], lines[most - 1] + "…"]


@cached
def finish(chart: Chart, style: Style = PLAIN) -> dict[str, Any]:
    """The chart's figure in the house style, as Plotly's JSON, for white paper."""
    assert chart.figure is not None
    figure = _restyle(chart.figure.to_dict(), style)
    axis = {
        "automargin": True,
        "gridcolor": GRID,
        "zerolinecolor": MUTED,
        "ticks": "",
        "ticklabelstandoff": 4,
    }
    axis["title"] = {"standoff": 10, "font": {"size": 14}}
    figure["layout"].setdefault("height", 380)
    figure["layout"]["template"] = {
        "layout": {
            "font": {"family": FONT, "size": 14, "color": INK},
            "paper_bgcolor": "#ffffff",
            "plot_bgcolor": "#ffffff",
            "colorway": list(PALETTE),
            "separators": NUMBER_STYLES[style.numbers],
            "margin": {"l": 12, "r": 24, "t": 24, "b": 12},
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1.02,
                "yanchor": "bottom",
                "traceorder": "normal",
                "maxheight": 0.8,
            },
            "hovermode": "closest",
            "dragmode": False,
            "xaxis": axis,
            "yaxis": axis,
        }
    }
    return figure


def _restyle(part: Any, style: Style, key: str = "") -> Any:
    if isinstance(part, dict):
        return {name: _restyle(value, style, name) for name, value in part.items()}
    if key in ("data", "shapes", "annotations") or ("color" in key and isinstance(part, list | tuple)):
        return [_restyle(value, style, key) for value in part]
    if isinstance(part, str) and "color" in key:
        return style.colours.get(part, part.replace(MAIN, style.colour))
    return part
