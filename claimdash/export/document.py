"""A report before it has a format: one list of sections, which every writer walks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import Style

# Told the share of the work that is done.
Progress = Callable[[float], object]


@dataclass(frozen=True)
class Verbatim:
    """Text to copy exactly, such as a command."""

    label: str
    text: str


# A string is a paragraph of plain text.
Block = str | Verbatim | Chart


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]
    style: Style
    title_of: Callable[[Chart], str]

    @property
    def charts(self) -> list[Chart]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]

    @property
    def figures(self) -> list[Chart]:
        return [chart for chart in self.charts if chart.figure is not None]
