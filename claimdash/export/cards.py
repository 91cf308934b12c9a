"""A chart as the browser gets it. assets/card.js draws it, in the dashboard and in the HTML report."""

import base64
import re
from dataclasses import asdict
from pathlib import Path

import plotly
from plotly.io.json import to_json_plotly

from claimdash.export import sheets
from claimdash.export.cells import cells
from claimdash.plotting import theme
from claimdash.plotting.chart import Chart
from claimdash.table import worded

TABLE_CELLS = 20_000
LIKE_A_DATE = r"^\d{1,2}[-/]\d{1,2}$"  # Excel takes 1-5 in a CSV for a date, unless a space comes first.
ASSETS = {
    "plotly.min.js": Path(plotly.__file__).parent / "package_data" / "plotly.min.js",
    **{path.name: path for path in Path(__file__).with_name("assets").iterdir()},
}


def file_name(text: str) -> str:
    """A short name that every system takes for a file, without its ending."""
    return "-".join(re.findall(r"\w+", text.lower()))[:60].rstrip("-") or "claimdash"


@worded
def card(chart: Chart, style: theme.Style, caption: str) -> str:
    """All that the browser needs to draw, copy and save the chart by itself, as JSON."""
    rows = 100 * max(1, TABLE_CELLS // max(chart.numbers.shape[1], 1) // 100)
    return to_json_plotly(
        {
            "caption": caption,
            "source": chart.caption,  # In full, for a copy that will stand alone.
            "figure": None if chart.figure is None else theme.finish(chart, style),
            "table": asdict(cells(chart, rows)) if chart.figure is None else None,
            "csv": base64.b64encode(
                sheets.to_csv(chart.numbers.replace(LIKE_A_DATE, r" \g<0>", regex=True))
            ).decode(),
            "organisation": style.organisation,
            "logo": style.logo,
        }
    )
