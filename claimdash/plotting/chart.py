"""A result as pages, reports and the command line show it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from claimdash.wording import Format


@dataclass(frozen=True, eq=False)
class Chart:
    """A title that states the finding, a caption that says where it came from, and its numbers.

    Title, caption and numbers hold plain text. The figure has no title, caption or house style yet: they
    are added where it is shown. Without a figure, the numbers are shown as a table. Their index is not.
    `claim_rows` marks numbers that show single claims: a report holds those only if the user adds them.
    """

    key: str
    title: str
    caption: str
    numbers: pd.DataFrame
    figure: go.Figure | None = None
    formats: Mapping[str, Format] = field(default_factory=dict)
    claim_rows: bool = False

    @property
    def identity(self) -> str:
        """The same for the same finding, so that a reworded title never lands on other numbers."""
        return hashlib.sha256(repr((self.key, self.title, self.caption)).encode()).hexdigest()[:16]
