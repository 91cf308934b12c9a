"""The claims as read, and what the user should know about them."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from claimdash.decisions import Kind, Reading
from claimdash.errors import ClaimdashError

Severity = Literal["serious", "warning", "note"]

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Finding:
    """Something the user should know. Its text is plain, never Markdown."""

    code: str
    severity: Severity
    message: str
    remedy: str = ""
    column: str | None = None
    # Source and row number, as in `Table.origin`, so that rows left out of the table can be listed too.
    rows: pd.DataFrame | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns under the user's own names. Never changed once made.

    `frame` has a RangeIndex. Numbers are float64 and dates datetime64[us]; categories, identifiers and
    text are Categoricals of strings, so that work is done once for each distinct value.
    `origin` has the same index, and gives each row's `source` and its `row` as a spreadsheet shows it.
    """

    name: str
    frame: pd.DataFrame = field(repr=False)
    kinds: Mapping[str, Kind]
    origin: pd.DataFrame = field(repr=False)
    digest: str
    findings: tuple[Finding, ...] = ()
    reading: Reading = field(default_factory=Reading, repr=False)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def caption(self) -> str:
        """The file and its rows, as every chart's caption starts."""
        kept = " and ".join(map(str, self.reading.options.filters))
        return f"{self.name}, {len(self):,} rows" + (f" where {kept}" if kept else "")

    def columns(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if not kinds or kind in kinds]

    def require(self, name: str) -> None:
        if name not in self.kinds:
            known = ", ".join(self.columns()[:40])
            raise ClaimdashError(f'{self.name} has no column "{name}". Its columns are: {known}.')

    def claims(self, positions: np.ndarray) -> pd.DataFrame:
        """The rows at these positions, indexed by their row number in the file."""
        origin = self.origin.iloc[positions]
        rows = self.frame.iloc[positions]
        if self.origin["source"].nunique() > 1:
            return rows.set_axis(pd.MultiIndex.from_frame(origin, names=["File", "Row in file"]))
        return rows.set_axis(pd.Index(origin["row"], name="Row in file"))


def cached(
    function: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Keep a function's results on its first argument (a Table or a Run), so that they are freed with it."""

    @functools.wraps(function)
    def remember(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        results: dict[Any, Result] = vars(owner).setdefault("_results", {})
        key = (remember, args, tuple(sorted(kwargs.items())))
        if key not in results:
            results[key] = function(owner, *args, **kwargs)
        return results[key]

    return remember
