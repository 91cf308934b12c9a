"""A result as pages, reports and the command line show it."""

import functools
import hashlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

import msgspec
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from claimdash.table import Table, worded
from claimdash.wording import Format

Function = TypeVar("Function", bound=Callable[..., Any])

REPEATABLE: dict[str, Callable[..., Any]] = {}
OF_ROWS: set[Callable[..., Any]] = set()


@dataclass(frozen=True, eq=False)
class Made:
    """The function that gave a chart, the table or run that it was given, and its other arguments as JSON."""

    function: str
    subject: Any
    choices: bytes


@dataclass(frozen=True, eq=False)
class Listed:
    table: Table
    positions: np.ndarray
    name: str


@dataclass(frozen=True, eq=False)
class Chart:
    """A title that states the finding, a caption that says where it came from, and its numbers.

    Title, caption and numbers hold plain text. The figure has no title, caption or house style yet: they
    are added where it is shown. Without a figure, the numbers are shown as a table. Their index is not.
    `claim_rows` marks numbers that show single claims: a report holds those only if the user adds them.
    `behind` gives the claims of a mark, or of a table's row and column. `strong` rows are totals.
    """

    key: str
    title: str
    caption: str
    numbers: pd.DataFrame
    figure: go.Figure | None = None
    formats: Mapping[str, Format] = field(default_factory=dict)
    claim_rows: bool = False
    made: Made | None = field(default=None, repr=False)
    currency: str | None = None  # Where a report has this chart for each of several.
    behind: Callable[[int, str | None], Listed] | None = field(default=None, repr=False)
    strong: tuple[int, ...] = ()

    @property
    def slot(self) -> str:
        """The same for this chart of next month's claims."""
        how = None
        if made := self.made:
            plan, table = getattr(made.subject, "plan", None), getattr(made.subject, "table", made.subject)
            how = (made.function, made.choices, table.reading.options.filters, plan and plan.target)
        return hashlib.sha256(repr((self.key, how)).encode()).hexdigest()[:16]

    @functools.cached_property
    def identity(self) -> str:
        """The same for the same finding, so that a reworded title never lands on other numbers."""
        # Words change with the house style, so a chart that can be made again goes by its figures.
        figures = self.made and (self.slot, self.numbers.select_dtypes("number").round(6).to_numpy().tolist())
        return hashlib.sha256(repr(figures or (self.key, self.title, self.caption)).encode()).hexdigest()[:16]


def repeatable(function: Function) -> Function:
    """For a function of a table or a run that gives charts. They are cached, and can be kept as recipes."""
    name = f"{function.__module__.removeprefix('claimdash.charts.')}.{function.__name__}"

    @worded
    @functools.wraps(function)
    def make(subject: Any, *choices: Any, **named: Any) -> Any:
        given = inspect.signature(function).bind(subject, *choices, **named)
        given.apply_defaults()
        found = function(*given.args)
        made = Made(name, subject, msgspec.json.encode(given.args[1:], enc_hook=lambda scalar: scalar.item()))
        if isinstance(found, list | tuple):
            return type(found)(replace(chart, made=made) for chart in found)
        return found and replace(found, made=made)

    REPEATABLE[name] = make
    return cast(Function, make)


def of_rows(function: Function) -> Function:
    """As `repeatable`, for a function that takes the table with its history, in place of the claims."""
    OF_ROWS.add(make := repeatable(function))
    return make
