"""What the user does to the claims: filters, and the steps that change cells or add columns."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

Test = Literal["is", "is not", "contains", "does not contain", "over", "under", "after", "before", "as at"]
Operation = Literal["days", "ratio", "difference"]


@dataclass(frozen=True)
class Filter:
    """Keeps what passes the `test` for one of `values`, or lies from `low` to `high`.

    Numbers are plain, dates ISO, and a blank is "". "as at" has no column: it goes back to a date.
    """

    column: str
    values: tuple[str, ...] = ()
    low: str | None = None
    high: str | None = None
    test: Test = "is"

    @classmethod
    def as_at(cls, day: object) -> "Filter":
        return cls("", (str(day),), test="as at")

    def __str__(self) -> str:
        if self.test == "as at":
            from claimdash.wording import day  # It brings pandas, and --help must not wait.

            return f"the as-at date is {day(datetime.date.fromisoformat(self.values[0]))}"
        if self.values:
            more = f" or {len(self.values) - 3} more" if len(self.values) > 3 else ""
            return (
                f"{self.column} {self.test} {' or '.join(each or 'blank' for each in self.values[:3])}{more}"
            )
        start = f" from {self.low}" if self.low else ""
        end = f" {'to' if self.low else 'up to'} {self.high}" if self.high else ""
        return f"{self.column}{start}{end}"


def in_words(filters: Iterable[Filter]) -> str:
    return " and ".join(map(str, filters))


class Step(Struct, frozen=True, tag=True, tag_field="does"):
    column: str


class Calculate(Step, frozen=True):
    """The days from the first to the second, the first over the second, or the first less the second."""

    how: Operation
    first: str
    second: str

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.first, self.second)

    def __str__(self) -> str:
        form = {"days": "days from {} to {}", "ratio": "{} divided by {}", "difference": "{} less {}"}
        return f'Add "{self.column}": {form[self.how].format(*self.sources)}'


class Bands(Step, frozen=True):
    of: str
    limits: tuple[float, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.of,)

    def __str__(self) -> str:
        return f'Add "{self.column}": {self.of} in {len(self.limits) + 1} bands'


class Flag(Step, frozen=True):
    rule: Filter

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.rule.column,)

    def __str__(self) -> str:
        return f'Add "{self.column}": whether {self.rule}'


class Merge(Step, frozen=True):
    """With one value, it renames that."""

    values: tuple[str, ...]
    into: str

    def __str__(self) -> str:
        merged = " and ".join(f'"{value}"' for value in self.values)
        return f'In {self.column}, read {merged} as "{self.into}"'


class Rename(Step, frozen=True):
    """Every other step, and every filter, uses the new name."""

    written: str

    def __str__(self) -> str:
        return f'Rename "{self.written}" to "{self.column}"'


class Correct(Step, frozen=True):
    """Wherever this claim has the `old` value. Where no number can tell, `row` is the row's digest."""

    old: str
    new: str
    claim: str = ""
    row: str = ""

    def __str__(self) -> str:
        where = f"claim {self.claim}" if self.claim else "one row"
        return f"In {where}, correct {self.column} from {self.old or 'blank'} to {self.new or 'blank'}"


class Amounts(Step, frozen=True):
    """The answer about doubtful values. Unless they are `counted`, they are unknown."""

    values: tuple[float, ...]
    counted: bool = False

    def __str__(self) -> str:
        which = " or ".join(f"{value:,.15g}" for value in self.values[:3]) + (
            " and so on" if len(self.values) > 3 else ""
        )
        return f"{'Count' if self.counted else 'Leave out'} {self.column} where it is {which}"


class Copies(Step, frozen=True):
    """The answer about rows that repeat an earlier one."""

    column: str = ""
    counted: bool = False

    def __str__(self) -> str:
        return f"{'Count' if self.counted else 'Leave out'} the duplicate rows"


Derive = Calculate | Bands | Flag
Edit = Calculate | Bands | Flag | Merge | Rename | Correct | Amounts | Copies
