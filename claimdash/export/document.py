"""A report before it has a format: one list of sections, which every writer walks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import MODELS, Style


@dataclass(frozen=True)
class Point:
    """A paragraph of plain text, which may start with a label in bold."""

    text: str
    label: str = ""

    @property
    def start(self) -> str:
        return f"{self.label}. " if self.label else ""

    def __str__(self) -> str:
        return self.start + self.text


Block = Point | Chart


@dataclass(frozen=True)
class Section:
    """One with a `headline` is the report's first page. One that is `for_auditors` is in Excel alone."""

    key: str
    title: str
    blocks: Sequence[Block]
    headline: str = ""
    for_auditors: bool = False

    def place_of(self, chart: Chart) -> str:
        """What a chart is known by from month to month, whatever the dates and whichever model leads."""
        kind = ":".join(word for word in chart.key.split(":") if word not in MODELS)
        return chart.slot if self.key == "added" else "/".join(filter(None, [self.key, kind, chart.currency]))


@dataclass(frozen=True)
class Document:
    """`captions` are the charts' own, less what an earlier one has said."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    style: Style
    title_of: Callable[[Chart], str]
    captions: Mapping[Chart, str]

    @property
    def charts(self) -> list[Chart]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]
