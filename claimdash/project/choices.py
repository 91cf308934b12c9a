"""What the user has decided about the report."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from claimdash.edits import Filter
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import Style

Part = TypeVar("Part")

UNTICKED = ("patterns",)
TITLE = ""  # The report's own title, among the sections' notes.
LAST_TIME = " (written for last time)"


@dataclass(frozen=True)
class Recipe:
    """How to make a chart again: its function and choices, and a set-up or else the claims under a filter."""

    function: str
    choices: tuple[Any, ...]
    key: str
    set_up: int | None = None
    filters: tuple[Filter, ...] = ()


@dataclass(frozen=True)
class Title:
    """The user's words for a chart. Once the claims have changed, they are `old`, and go by the `slot`."""

    text: str
    slot: str = ""
    old: bool = False


@dataclass(frozen=True)
class Choices:
    """`notes` are by section, `titles` by a chart's identity, and `old` names the notes from last time.

    A chart that has no recipe is `added` as it is. `order` has sections' keys and charts' places, and
    `removed` only places, so that both hold next month too.
    """

    title: str = ""
    style: Style = Style()
    unticked: tuple[str, ...] = UNTICKED
    notes: Mapping[str, str] = field(default_factory=dict)
    old: tuple[str, ...] = ()
    titles: Mapping[str, Title] = field(default_factory=dict)
    added: tuple[Recipe | Chart, ...] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    order: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()

    def title_of(self, chart: Chart) -> str:
        if chart.identity in self.titles:
            return self.titles[chart.identity].text
        earlier = [each.text for each in self.titles.values() if each.old and each.slot == chart.slot]
        return earlier[-1] + LAST_TIME if earlier else chart.title

    def retitled(self, chart: Chart, text: str) -> "Choices":
        """With no text, the chart gets its own title back."""
        others = {
            identity: each
            for identity, each in self.titles.items()
            if identity != chart.identity and not (each.old and each.slot == chart.slot)
        }
        own = Title(text.strip().removesuffix(LAST_TIME), chart.slot)
        return replace(self, titles=others | ({chart.identity: own} if own.text else {}))

    def written(self, key: str, text: str) -> "Choices":
        """A section's note, or the TITLE."""
        old = tuple(each for each in self.old if each != key)
        if key == TITLE:
            return replace(self, title=text, old=old)
        return replace(self, notes={**self.notes, key: text}, old=old)

    def marked(self, key: str) -> str:
        text = (self.title if key == TITLE else self.notes.get(key, "")).strip()
        return text + LAST_TIME * bool(text and key in self.old)

    def on_other_claims(self) -> "Choices":
        return replace(
            self, titles={identity: replace(each, old=True) for identity, each in self.titles.items()}
        )

    def in_order(self, parts: Sequence[Part], key: Callable[[Part], str]) -> list[Part]:
        """Those that the user has ordered change places among themselves. The others keep theirs."""
        ordered = iter(
            sorted(
                (each for each in parts if key(each) in self.order),
                key=lambda each: self.order.index(key(each)),
            )
        )
        return [next(ordered) if key(each) in self.order else each for each in parts]

    def moved(self, keys: Sequence[str], key: str, step: int) -> "Choices":
        """One of these parts, as they now stand, a step up or down."""
        order = [each for each in keys if each != key]
        order.insert(max(0, keys.index(key) + step), key)
        return replace(self, order=(*(each for each in self.order if each not in keys), *order))
