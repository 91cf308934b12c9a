"""The claims as read, and what the user should know about them."""

import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from claimdash.decisions import Kind, Reading
from claimdash.edits import in_words
from claimdash.errors import ClaimdashError
from claimdash.vocabulary.hints import key
from claimdash.wording import PLAIN, NumberStyle, asked_for, counted, plural, printing, restyled

if TYPE_CHECKING:
    from claimdash.book.book import Book

Severity = Literal["serious", "warning", "note"]

Owner = TypeVar("Owner")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


@dataclass(frozen=True)
class Answer:
    """A way to settle a question: the changes are arguments of `Options.corrected`."""

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Finding:
    """Something the user should know. Its text is plain, never Markdown.

    With `answers` it is a question, and says what was taken meanwhile. A note that `moves_money` tells
    of something that changed a total, or may have. A message that quotes a cell has a `discreet` form too.
    """

    code: str
    severity: Severity
    message: str
    remedy: str = ""
    column: str | None = None
    # Source and row number, as in `Table.origin`, so that rows left out of the table can be listed too.
    rows: pd.DataFrame | None = field(default=None, compare=False, repr=False)
    answers: tuple[Answer, ...] = ()
    moves_money: bool = False
    discreet: str = ""

    @property
    def for_reports(self) -> str:
        return restyled(self.discreet or self.message)

    @property
    def in_view(self) -> bool:
        return self.severity != "note" or self.moves_money


@dataclass(frozen=True, eq=False)
class Table:
    """Typed columns under the user's own names. Never changed once made.

    `frame` has a RangeIndex. Numbers are float64 and dates datetime64[us]; categories, identifiers and
    text are Categoricals of strings, so that work is done once for each distinct value.
    `origin` has the same index, and gives each row's `source` and its `row` as a spreadsheet shows it.
    A table that was filtered or made from another carries its `book`, so that meanings are decided once.
    """

    name: str
    frame: pd.DataFrame = field(repr=False)
    kinds: Mapping[str, Kind]
    origin: pd.DataFrame = field(repr=False)
    digest: str
    findings: tuple[Finding, ...] = ()
    reading: Reading = field(default_factory=Reading, repr=False)
    book: "Book | None" = field(default=None, repr=False)
    noun: str = "row"  # What the caption counts.
    premiums: "Table | None" = field(default=None, repr=False)  # Matched to totals, never to single claims.
    question: str = ""  # The one that it was made for, from the user's claims.

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def caption(self) -> str:
        """The file and its rows, as every chart's caption starts."""
        kept = in_words(self.reading.options.filters)
        return f"{self.name}, {counted(len(self), self.noun)}" + (f" where {kept}" if kept else "")

    @property
    def nouns(self) -> str:
        """As the heading of a column of counts."""
        return plural(self.noun).capitalize()

    def columns(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if not kinds or kind in kinds]

    def require(self, name: str) -> None:
        if name not in self.kinds:
            known = ", ".join(self.columns()[:40])
            raise ClaimdashError(f'{self.name} has no column "{name}". Its columns are: {known}.')

    def column(self, wanted: str) -> str:
        """The name as the table spells it."""
        name = find_name(self.kinds, wanted) or wanted
        self.require(name)
        return name

    def take(self, positions: np.ndarray) -> "Table":
        frame = self.frame.iloc[positions].reset_index(drop=True)
        for name in self.columns("category", "identifier", "text"):
            frame[name] = _without_unused(frame[name].array)
        return replace(self, frame=frame, origin=self.origin.iloc[positions].reset_index(drop=True))

    def claims(self, positions: np.ndarray) -> pd.DataFrame:
        """The rows at these positions, indexed by their row number in the file."""
        origin = self.origin.iloc[positions]
        rows = self.frame.iloc[positions]
        if self.origin["source"].nunique() > 1:
            return rows.set_axis(pd.MultiIndex.from_frame(origin, names=["File", "Row in file"]))
        return rows.set_axis(pd.Index(origin["row"], name="Row in file"))


def _without_unused(cells: pd.Categorical) -> pd.Categorical:
    """By counting. pandas sorts the codes to find them, which takes ten times as long."""
    used = np.bincount(cells.codes.astype(np.int64) + 1, minlength=len(cells.categories) + 1)[1:] > 0
    if used.all():
        return cells
    places = np.append(np.cumsum(used) - 1, -1)
    return pd.Categorical.from_codes(places[cells.codes], cells.categories[used], validate=False)


def find_name(columns: Collection[str], wanted: str) -> str | None:
    """In any case or spacing."""
    if wanted in columns:
        return wanted
    return next((name for name in columns if key(name) == key(wanted)), None)


def cached(
    function: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Keep a function's results on its first argument (a Table or a Run), so that they are freed with it."""

    return _kept(function, lambda: PLAIN)


def worded(
    function: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """As `cached`, for results whose words are only ever shown. They are in the house style."""
    return _kept(function, asked_for)


def _kept(
    function: Callable[Concatenate[Owner, Arguments], Result], style: Callable[[], NumberStyle]
) -> Callable[Concatenate[Owner, Arguments], Result]:
    @functools.wraps(function)
    def remember(owner: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        results: dict[Any, Result] = vars(owner).setdefault("_results", {})
        call = (remember, style(), args, tuple(sorted(kwargs.items())))
        if call not in results:
            with printing(style()):
                results[call] = function(owner, *args, **kwargs)
        return results[call]

    return remember
