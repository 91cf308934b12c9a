"""A `Plot` as Office's own chart, with its data. XlsxWriter draws it, for Word and PowerPoint too."""

import math
import re
import zipfile
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import xlsxwriter
from xlsxwriter.color import Color

from claimdash.export import sheets
from claimdash.export.translation import Axis, Plot, Series
from claimdash.plotting import theme

PART_TYPE = "application/vnd.openxmlformats-officedocument.drawingml.chart+xml"
TEXT = (1, 0)  # The theme's colour for text. Its six accents start at 4.
MOST_LABELS = 14
Range = list[Any]
# What XlsxWriter leaves unsaid after each of these is off in its own workbooks, and on in any other file.
UNSAID = {
    "<c:lang [^>]*>": "roundedCorners",
    "<c:(grouping|scatterStyle) [^>]*>": "varyColors",
    "<c:dPt><c:idx [^>]*>": "invertIfNegative",
    "</c:tx><c:spPr>(?:(?!</c:spPr>).)*</c:spPr>(?=(?:(?!Chart>).)*</c:barChart>)": "invertIfNegative",
    "</c:(val|yVal)>(?=(?:(?!Chart>).)*</c:(line|scatter)Chart>)": "smooth",
    "(?=<c:showVal )": "showLegendKey",
    "<c:showVal [^>]*>": "showCatName showSerName showPercent showBubbleSize",
    "</c:scaling>(?!<c:delete)": "delete",
    "<c:errValType [^>]*>": "noEndCap",
    "<c:legendPos [^>]*><c:layout/>|</c:tx><c:layout/>(?=<c:txPr>)": "overlay",
}


@dataclass(frozen=True)
class Look:
    """The size of letters, and a template's accents, which then take the place of our colours."""

    size: int = 10
    accents: tuple[str, ...] = ()

    @property
    def font(self) -> dict[str, Any]:
        return {"size": self.size, "bold": False, "color": Color(TEXT)}


def parts(plot: Plot, look: Look) -> tuple[bytes, bytes]:
    """The chart's XML, which names its workbook as the relationship rId1; and that workbook."""
    books = []
    for with_chart in (True, False):
        saved = BytesIO()
        with xlsxwriter.Workbook(saved, {"in_memory": True}) as workbook:
            sheet = workbook.add_worksheet("Data")
            chart = drawn(workbook, sheet, plot, look)
            if with_chart:
                sheet.insert_chart(0, 0, chart)
        books.append(saved)
    xml = zipfile.ZipFile(books[0]).read("xl/charts/chart1.xml").decode()
    for before, names in UNSAID.items():
        xml = re.sub(before, r"\g<0>" + "".join(f'<c:{name} val="0"/>' for name in names.split()), xml)
    xml = re.sub(r'<c:pt idx="\d+"><c:v></c:v></c:pt>', "", xml)  # A blank is no zero.
    xml = xml.replace("</c:chart>", '<c:dispBlanksAs val="gap"/></c:chart>')
    link = '<c:externalData r:id="rId1"><c:autoUpdate val="0"/></c:externalData>'
    return re.sub("<c:printSettings>.*</c:printSettings>", link, xml).encode(), books[1].getvalue()


def drawn(workbook: Any, sheet: Any, plot: Plot, look: Look, top: int = 0, left: int = 0) -> Any:
    """Write the plot's data from this cell on, and give its chart."""
    data = _Data(workbook, sheet, top, left)
    across = data.column(plot.across.title, plot.categories) if plot.categories else None
    stack = {"subtype": "stacked"} if plot.stacked else {}
    kinds = {
        True: {"type": "bar" if plot.horizontal else "column"} | stack,
        False: {"type": "line"} if across else {"type": "scatter", "subtype": "straight_with_markers"},
    }
    charts = {
        is_bar: workbook.add_chart(kinds[is_bar])
        for is_bar in dict.fromkeys(each.is_bar for each in plot.series)
    }
    colours = _colours(plot, look)
    for each in plot.series:
        own = {"categories": across or data.column(plot.across.title, each.x, plot.across.pattern)}
        own["values"] = data.column(each.name, each.values, each.pattern)
        own["name"] = [sheet.name, top, own["values"][2]]
        charts[each.is_bar].add_series(
            own | _marks(plot, each, colours) | _beside(data, plot, each, look, colours)
        )
    chart, *others = charts.values()
    for other in others:
        other.set_y2_axis(
            _value_axis(data, plot.right, look) | {"min": 0, "major_gridlines": {"visible": False}}
        )
        chart.combine(other)
    along, labels = _value_axis(data, plot.along, look), _category_axis(data, plot, look)
    from_zero = plot.series[0].is_bar and all(
        (value or 0) >= 0 for each in plot.series for value in each.values
    )
    along |= {"min": 0} if from_zero else {}
    if plot.horizontal:  # Its categories run downward, and long figures need room along the foot.
        along |= {"label_position": "high", "major_unit": _step(plot.longest)}
    chart.set_x_axis(along if plot.horizontal else labels)
    chart.set_y_axis(labels if plot.horizontal else along)
    alone = len(plot.series) == 1 or any(each.colour is None for each in plot.series)
    chart.set_legend({"none": True} if alone else {"position": "top", "font": look.font})
    chart.set_title({"none": True})
    chart.set_chartarea({"border": {"none": True}, "fill": {"none": True}})
    chart.set_plotarea({"fill": {"none": True}})
    chart.show_hidden_data()
    return chart


class _Data:
    """A chart takes all its text from cells, since XlsxWriter would read some text as a formula."""

    def __init__(self, workbook: Any, sheet: Any, top: int, left: int) -> None:
        self.workbook, self.sheet, self.top, self.next = workbook, sheet, top, left

    def column(self, heading: str, values: list[Any], pattern: str = "General") -> Range:
        at, self.next = self.next, self.next + 1
        shown = self.workbook.add_format({"num_format": pattern})
        sheets.write_text(self.sheet, self.top, at, heading, self.workbook.add_format({"bold": True}))
        for row, value in enumerate(values, self.top + 1):
            if isinstance(value, str):
                # XlsxWriter would hand 007 or 1.50 to the chart as a number.
                apart = "\u200b" if re.fullmatch(r"0\d+|[-\d]*[.e]\d+|(?i:nan|inf)", value) else ""
                sheets.write_text(self.sheet, row, at, value + apart)
            elif value is not None:
                self.sheet.write_number(row, at, value, shown)
        self.sheet.set_column(at, at, 16)
        return [self.sheet.name, self.top + 1, at, self.top + max(len(values), 1), at]

    def title(self, text: str, look: Look) -> dict[str, Any]:
        if not text.strip():
            return {}
        return {"name": [self.sheet.name, self.top, self.column(text, [])[2]], "name_font": look.font}


def _colours(plot: Plot, look: Look) -> dict[str, tuple[Color, str]]:
    """For each of ours, the one to draw and how it looks. Grey stays grey."""
    ours = dict.fromkeys(colour for each in plot.series for colour in (each.colour, *each.colours) if colour)
    bright = [each for each in ours if each not in (theme.MUTED, theme.GREY)]
    theirs = {
        own: (Color((4 + at, 0)), shown)
        for at, (own, shown) in enumerate(zip(bright, look.accents, strict=False))
    }
    return {
        each: (Color(theme.MUTED if each == theme.GREY and look.accents else each), each) for each in ours
    } | theirs


def _marks(plot: Plot, series: Series, colours: dict[str, tuple[Color, str]]) -> dict[str, Any]:
    def filled(colour: str | None) -> dict[str, Any]:
        return {"fill": {"color": colours[colour][0]} if colour else {"none": True}, "border": {"none": True}}

    if series.is_bar:
        gap = (
            100
            * plot.gap
            / (1 - plot.gap)
            * (1 if plot.stacked else sum(each.is_bar for each in plot.series))
        )
        return filled(series.colour) | {
            "gap": min(round(gap), 200),
            "points": [filled(each) for each in series.colours],
        }
    line: dict[str, Any] = {"none": True}
    if series.joined and series.colour:
        line = {"color": colours[series.colour][0], "width": 1.25 if series.dashed else 2.25}
        line |= {"dash_type": "dash"} if series.dashed else {}
    marker = {"type": "circle", "size": 6 if series.joined else 9} | filled(series.colour)
    return {
        "line": line,
        "marker": marker if series.marked else {"type": "none"},
        "y2_axis": series.on_the_right,
    }


def _beside(
    data: _Data, plot: Plot, series: Series, look: Look, colours: dict[str, tuple[Color, str]]
) -> dict[str, Any]:
    """Its intervals and printed values."""
    found: dict[str, Any] = {}
    if series.below and series.above:
        sides = {"minus": ("Less", series.below), "plus": ("More", series.above)}
        bars: dict[str, Any] = {"type": "custom", "line": {"color": theme.MUTED, "width": 1.25}}
        for side, (word, values) in sides.items():
            name, top, at, bottom, _ = data.column(
                f"{series.name}: {word.lower()} by up to", values, series.pattern
            )
            cells = xlsxwriter.utility.xl_range_formula(name, top, at, bottom, at)
            bars |= {f"{side}_values": cells, f"{side}_data": [each or 0 for each in values]}
        found["x_error_bars" if plot.horizontal else "y_error_bars"] = bars
    if not series.labelled:
        return found
    labels = {"value": True, "num_format": series.pattern, "font": look.font | {"size": look.size - 1}}
    if series.labels:
        labels |= {"position": "above", "custom": [{"value": text} for text in series.labels]}
    elif plot.stacked:
        least = plot.longest * (0.13 if plot.horizontal else 0.06)
        ink = "#000000" if theme.lightness(colours[str(series.colour)][1]) > 130 else "#ffffff"
        labels["custom"] = [{"delete": True} if abs(each or 0) <= least else None for each in series.values]
        labels["font"] = look.font | {"size": look.size - 1, "color": ink}
    else:
        labels["position"] = "outside_end" if series.is_bar else "right"
    return found | {"data_labels": labels}


def _value_axis(data: _Data, axis: Axis, look: Look) -> dict[str, Any]:
    # An axis has round values, which need fewer decimals than the marks.
    pattern = re.sub(r"#,##0\.0+$", "General", axis.pattern) if "\\" not in axis.pattern else axis.pattern
    pattern = re.sub(r'\.0+(?=%|,"k")', "", pattern) if axis.is_coarse else pattern
    return data.title(axis.title, look) | {
        "num_font": look.font,
        "num_format": pattern,
        "line": {"none": True},
        "major_tick_mark": "none",
        "minor_tick_mark": "none",
        "major_gridlines": {
            "visible": True,
            "line": {"color": theme.MUTED, "width": 0.5, "transparency": 70},
        },
        "log_base": 10 if axis.log else None,
        "max": axis.most,
    }


def _step(longest: float) -> float | None:
    """A round one that gives at most five."""
    if longest <= 0:
        return None
    power = 10 ** math.floor(math.log10(longest / 5))
    return next(power * times for times in (1, 2, 5, 10) if power * times >= longest / 5)


def _category_axis(data: _Data, plot: Plot, look: Look) -> dict[str, Any]:
    own = {"line": {"color": theme.MUTED}, "label_position": "low", "major_gridlines": {"visible": False}}
    if not plot.categories:
        return _value_axis(data, plot.across, look) | own
    title = data.title("" if plot.horizontal else plot.across.title, look)
    every = 1 if plot.horizontal else math.ceil(len(plot.categories) / MOST_LABELS)
    return (
        title
        | own
        | {
            "num_font": look.font,
            "reverse": plot.horizontal,
            "interval_unit": every,
            "major_tick_mark": "none",
            "minor_tick_mark": "none",
            "text_axis": True,
        }
    )
