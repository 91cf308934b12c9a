"""The user's few choices about the monthly pack. What is None follows from the claims."""

import datetime
from dataclasses import dataclass
from typing import Literal

Grain = Literal["Year", "Quarter"]


@dataclass(frozen=True)
class Pack:
    """`by` is the category that the money is split by, and `large` what makes a loss large."""

    since: datetime.date | None = None
    by: str | None = None
    large: float | None = None
    grain: Grain = "Year"
    currency: str | None = None
