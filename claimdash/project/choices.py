"""What the user has decided about the report. It turns into JSON and back, for the project file."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

import msgspec
import pandas as pd
from plotly.io.json import to_json_plotly

from claimdash.errors import ClaimdashError
from claimdash.plotting import draw_parts
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import Style

if TYPE_CHECKING:
    from claimdash.export.document import Block, Section

SLOW_SECTIONS = ("patterns", "drivers", "use")  # Worked out only once they are ticked.


@dataclass
class Choices:
    """`notes` are keyed by section, and `titles` and `added` by a chart's identity."""

    title: str = ""
    style: Style = field(default_factory=Style)
    unticked: list[str] = field(default_factory=lambda: list(SLOW_SECTIONS))
    notes: dict[str, str] = field(default_factory=dict)
    titles: dict[str, str] = field(default_factory=dict)
    added: dict[str, Chart] = field(default_factory=dict)

    def title_of(self, chart: Chart) -> str:
        return self.titles.get(chart.identity) or self.style.sentence(chart.title)

    def ticked(self, sections: "Iterable[Section]") -> "list[Section]":
        return [section for section in sections if section.key not in self.unticked]

    def blocks(self, section: "Section") -> "list[Block]":
        """The section in the house style, under the user's note."""
        note = [line.strip() for line in self.notes.get(section.key, "").splitlines() if line.strip()]
        return [
            *note,
            *(self.style.sentence(each) if isinstance(each, str) else each for each in section.blocks),
        ]

    def to_json(self) -> dict[str, Any]:
        added = [_chart_to_json(chart) for chart in self.added.values()]
        return asdict(replace(self, added={})) | {"added": added}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Choices":
        try:
            charts = [_chart_from_json(chart) for chart in saved.get("added", ())]
            choices = msgspec.convert(saved | {"added": {}}, cls)
            return replace(choices, added={chart.identity: chart for chart in charts})
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ClaimdashError(
                "The report's choices in this project are damaged. Open another copy."
            ) from error


def _chart_to_json(chart: Chart) -> dict[str, Any]:
    cells = chart.numbers.astype(object).where(chart.numbers.notna(), None)
    saved = {
        "key": chart.key,
        "title": chart.title,
        "caption": chart.caption,
        "numbers": {"columns": list(cells.columns), "data": cells.to_numpy().tolist()},
        "dates": list(chart.numbers.select_dtypes("datetime").columns),
        "figure": None if chart.figure is None else chart.figure.to_dict(),
        "formats": dict(chart.formats),
        "claim_rows": chart.claim_rows,
    }
    # Plotly's writer knows NumPy's and pandas' values.
    return json.loads(to_json_plotly(saved))


def _chart_from_json(saved: dict[str, Any]) -> Chart:
    numbers = pd.DataFrame(saved["numbers"]["data"], columns=saved["numbers"]["columns"])
    for name in saved["dates"]:
        numbers[name] = pd.to_datetime(numbers[name], format="ISO8601")
    drawn = saved["figure"]
    figure = None if drawn is None else draw_parts.figure(drawn["data"], drawn["layout"])
    key, title, caption = (str(saved[name]) for name in ("key", "title", "caption"))
    return Chart(key, title, caption, numbers, figure, dict(saved["formats"]), bool(saved["claim_rows"]))
