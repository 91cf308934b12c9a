"""How files are read and understood: what the user asked for, and what the reader found."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from claimdash.edits import Edit, Filter, Rename

Kind = Literal["number", "date", "category", "identifier", "text"]
DateOrder = Literal["dmy", "mdy", "ymd"]
OneRow = Literal["all", "sum", "latest"]
Row = Literal["claim", "payment", "snapshot", "part", "policy"]
Combine = Literal["flow", "balance", "standing"]

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
ENCODINGS = {
    "utf-8": "Unicode",
    "windows-1252": "Western European",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1256": "Arabic",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
DECIMALS = {".": "point", ",": "comma"}
DATE_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True)
class FileOptions:
    """Where one file's cells lie, and how they are written. What is unset is worked out from the file."""

    sheets: tuple[str, ...] = ()
    header_row: int | None = None  # As a spreadsheet shows it; 0 when the file has no header.
    separator: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: DateOrder | None = None


@dataclass(frozen=True)
class Options(FileOptions):
    """The user's choices and corrections. `files` has those for one file alone, by its name."""

    files: Mapping[str, FileOptions] = field(default_factory=dict)
    # Rows that are claims, or are not, whatever they look like: a number, or "FILE=NUMBER" among several.
    rows_in: tuple[int | str, ...] = ()
    rows_out: tuple[int | str, ...] = ()
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    real_values: tuple[str, ...] = ()  # Marks such as "?" that are categories here, not blanks.
    on: str | None = None  # The join's key, or "main=other" where the two files name it differently.

    means: Mapping[str, str] = field(default_factory=dict)
    combines: Mapping[str, Combine] = field(default_factory=dict)
    open_statuses: tuple[str, ...] | None = None
    row_is: Row | None = None
    newest: str | None = None  # Of several extracts.
    premiums: str | None = None  # The file that is a table of premium or exposure.

    edits: tuple[Edit, ...] = ()

    one_row: OneRow = "all"
    per: str | None = None  # The claim number that `one_row` goes by.
    filters: tuple[Filter, ...] = ()

    @property
    def renames(self) -> dict[str, str]:
        """The file's own name for each column that the user has renamed."""
        return {step.column: step.written for step in self.edits if isinstance(step, Rename)}

    def written(self, name: str) -> str:
        return self.renames.get(name, name)

    def of_file(self, name: str, joined: bool = False) -> FileOptions:
        """A joined file is another report, so the general choices of where cells lie don't reach it."""
        general = FileOptions(decimal=self.decimal, date_order=self.date_order) if joined else self
        own = self.files.get(name, FileOptions())
        return FileOptions(**_given(general) | _given(own))

    def corrected(self, **changes: Any) -> "Options":
        """With these changes added to the earlier ones, not in their place."""
        for name in {"kinds", "means", "combines"} & changes.keys():
            given = {self.written(column): value for column, value in changes[name].items()}
            changes[name] = {**getattr(self, name), **given}
        changes["edits"] = (*self.edits, *changes.get("edits", ()))
        if "files" in changes:
            own = {
                name: replace(self.files.get(name, FileOptions()), **new)
                for name, new in changes["files"].items()
            }
            changes["files"] = {**self.files, **own}
        moved = {*changes.get("rows_in", ()), *changes.get("rows_out", ())}
        for name in ("rows_in", "rows_out"):
            changes[name] = (
                *(row for row in getattr(self, name) if row not in moved),
                *changes.get(name, ()),
            )
        return replace(self, **changes)


def _given(options: FileOptions) -> dict[str, Any]:
    values = {each.name: getattr(options, each.name) for each in fields(FileOptions)}
    return {name: value for name, value in values.items() if value not in (None, ())}


@dataclass(frozen=True)
class Layout:
    """Where the claims were found in one file or sheet, and how its cells are written."""

    file: str
    sha256: str = ""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    source: str = ""  # As `Table.origin` names it.
    decimal: str | None = None  # None where no cell depends on it; the same goes for the date order.
    date_order: DateOrder | None = None
    as_at: datetime.date | None = None  # From its title.
    totals: Mapping[str, float] = field(default_factory=dict)  # What its own total rows say.

    @property
    def names(self) -> set[str | None]:
        """What a user may call it."""
        return {self.source, self.file, self.sheet, f"{self.file}, {self.sheet}"}


@dataclass(frozen=True)
class Reading:
    """With the column kinds, all that is needed to read next month's file the same way."""

    options: Options = Options()
    layouts: tuple[Layout, ...] = ()
    joined: str | None = None
    joined_sha256: str = ""
    joined_layouts: tuple[Layout, ...] = ()
    repeated: Mapping[str, str] = field(
        default_factory=dict
    )  # Joined columns, and the key that repeats them.
    decimal: str | None = None
    date_order: DateOrder | None = None
    premiums: Layout | None = None

    def __str__(self) -> str:
        sheets = [f'sheet "{each.sheet}"' for each in self.layouts if each.sheet]
        marks = [each.separator for each in self.layouts if each.separator]
        rows = [each.header_row for each in self.layouts if each.header_row is not None]
        decimals = [self.decimal, *(each.decimal for each in self.layouts)]
        orders = [self.date_order, *(each.date_order for each in self.layouts)]
        parts = [
            *(sheets if len(sheets) <= 4 else [f"{len(sheets)} sheets"]),
            *(f"{SEPARATORS.get(mark, repr(mark))}-separated" for mark in marks),
            *(f"{each.encoding} text" for each in self.layouts if (each.encoding or "utf")[:3] != "utf"),
            *(f"header in row {row}" if row else "no header" for row in rows),
            *(f"decimal {DECIMALS[mark]}" for mark in decimals if mark),
            *(f"dates {DATE_ORDERS[order]}" for order in orders if order),
        ]
        return ", ".join(dict.fromkeys(parts))
