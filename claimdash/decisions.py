"""How a file is read: what the user asked for, and what the reader found. Both turn into JSON and back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["number", "date", "category", "identifier", "text"]
DateOrder = Literal["dmy", "mdy", "ymd"]
OneRow = Literal["all", "sum", "latest"]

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
ONE_ROW: dict[OneRow, str] = {
    "all": "Keep all rows",
    "sum": "Add up the payments",
    "latest": "Keep the latest",
}


@dataclass(frozen=True)
class Filter:
    """Keeps rows that hold one of `values`, or lie from `low` to `high`: plain numbers or ISO dates."""

    column: str
    values: tuple[str, ...] = ()
    low: str | None = None
    high: str | None = None

    def __str__(self) -> str:
        if self.values:
            more = f" or {len(self.values) - 3} more" if len(self.values) > 3 else ""
            return f"{self.column} is {' or '.join(self.values[:3])}{more}"
        start = f" from {self.low}" if self.low else ""
        end = f" {'to' if self.low else 'up to'} {self.high}" if self.high else ""
        return f"{self.column}{start}{end}"

    def words(self) -> list[str]:
        if self.values:
            return [word for value in self.values for word in ("--where", f"{self.column}={value}")]
        return ["--where", f"{self.column}={self.low or ''}..{self.high or ''}"]


@dataclass(frozen=True)
class Options:
    """The user's choices. Whatever is left unset is worked out from the file."""

    sheets: tuple[str, ...] = ()
    header_row: int | None = None  # As a spreadsheet shows it; 0 when the file has no header.
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    date_order: DateOrder | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    real_values: tuple[str, ...] = ()  # Marks such as "?" that are categories here, not blanks.
    on: str | None = None  # The join's key, or "main=other" where the two files name it differently.
    one_row: OneRow = "all"
    per: str | None = None  # The claim number that `one_row` goes by.
    filters: tuple[Filter, ...] = ()


@dataclass(frozen=True)
class Layout:
    """Where the claims were found in one file or sheet."""

    file: str
    sha256: str = ""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None


@dataclass(frozen=True)
class Reading:
    """With the column kinds, all that is needed to read next month's file the same way."""

    options: Options = Options()
    layouts: tuple[Layout, ...] = ()
    joined: str | None = None
    joined_sha256: str = ""
    decimal: str | None = None  # None where no cell depends on it; the same goes for the date order.
    date_order: DateOrder | None = None

    def __str__(self) -> str:
        sheets = [f'sheet "{each.sheet}"' for each in self.layouts if each.sheet]
        marks = [each.separator for each in self.layouts if each.separator]
        rows = [each.header_row for each in self.layouts if each.header_row is not None]
        parts = [
            *sheets,
            *(f"{SEPARATORS.get(mark, repr(mark))}-separated" for mark in marks),
            *(f"{each.encoding} text" for each in self.layouts if (each.encoding or "utf")[:3] != "utf"),
            *(f"header in row {row}" if row else "no header" for row in rows),
            f"decimal {DECIMALS[self.decimal]}" if self.decimal else "",
            f"dates {DATE_ORDERS[self.date_order]}" if self.date_order else "",
        ]
        return ", ".join(dict.fromkeys(filter(None, parts)))

    def words(self) -> list[str]:
        """The command-line words that repeat this reading, files first."""
        asked = self.options
        flags = [
            *(("--sheet", sheet) for sheet in asked.sheets),
            ("--header-row", asked.header_row),
            ("--separator", SEPARATORS.get(asked.separator or "", asked.separator)),
            ("--encoding", asked.encoding),
            ("--decimal", DECIMALS.get(asked.decimal or "")),
            ("--date-order", asked.date_order),
            *(("--kind", f"{name}={kind}") for name, kind in asked.kinds.items()),
            *(("--real-value", value) for value in asked.real_values),
            ("--join", self.joined),
            ("--on", asked.on),
            ("--one-row", None if asked.one_row == "all" else asked.one_row),
            ("--per", asked.per),
        ]
        words = list(dict.fromkeys(layout.file for layout in self.layouts))
        for flag, value in flags:
            if value is not None:
                words += [f"{flag}={value}"] if str(value).startswith("-") else [flag, str(value)]
        return words + [word for each in asked.filters for word in each.words()]
