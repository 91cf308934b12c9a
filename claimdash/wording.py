"""How every number, date and list is printed.

Printing is plain, so that nothing which is saved or compared depends on the house style. A page or report
asks for that style, and it then applies within each function that is marked `styled`.
"""

import datetime
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields
from typing import Any, Literal, ParamSpec, TypeVar

import numpy as np
import pandas as pd

Format = Literal["count", "share", "score", "money", "number", "seconds"]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

NUMBER_STYLES = {"1,234.56": ".,", "1.234,56": ",.", "1 234,56": ",\u00a0", "1'234.56": ".'"}
LOCALES = {"1.234,56": "[$-407]", "1 234,56": "[$-40C]", "1'234.56": "[$-807]"}
# Each as Python and as Excel spell it.
DATE_STYLES = {
    "31 Dec 2026": ("{0.day} {month} {0.year}", "d mmm yyyy"),
    "31/12/2026": ("{0.day:02}/{0.month:02}/{0.year}", "dd\\/mm\\/yyyy"),
    "12/31/2026": ("{0.month:02}/{0.day:02}/{0.year}", "mm\\/dd\\/yyyy"),
    "31.12.2026": ("{0.day:02}.{0.month:02}.{0.year}", "dd\\.mm\\.yyyy"),
    "2026-12-31": ("{0.year}-{0.month:02}-{0.day:02}", "yyyy-mm-dd"),
}
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# The decimals that suit a plain number from each size up.
DECIMALS_FROM = {1000: 0, 100: 1, 1: 2, 0.01: 3, 0: 5}
# From which size money is put in each unit, the unit, and its decimals.
UNITS = ((999_950, 1e6, "m", 2), (10_000, 1e3, "k", 1))


@dataclass(frozen=True, kw_only=True)
class NumberStyle:
    """`numbers` and `dates` are keys of NUMBER_STYLES and DATE_STYLES. With `units`, money is in k and m."""

    currency: str = ""
    numbers: str = "1,234.56"
    dates: str = "31 Dec 2026"
    units: bool = False

    @property
    def money_prefix(self) -> str:
        return self.currency + "\u00a0" if self.currency[-1:].isalpha() else self.currency


PLAIN = NumberStyle()
_ASKED: ContextVar[NumberStyle] = ContextVar("asked")
_IN_FORCE: ContextVar[NumberStyle] = ContextVar("in force")


def asked_for() -> NumberStyle:
    return _ASKED.get(PLAIN)


def in_force() -> NumberStyle:
    return _IN_FORCE.get(PLAIN)


@contextmanager
def printing(style: NumberStyle, at_once: bool = True) -> Iterator[None]:
    """In this style: `at_once`, or else only within what is `styled`."""
    own = NumberStyle(**{each.name: getattr(style, each.name) for each in fields(NumberStyle)})
    asked, applied = _ASKED.set(own), _IN_FORCE.set(own if at_once else PLAIN)
    try:
        yield
    finally:
        _ASKED.reset(asked)
        _IN_FORCE.reset(applied)


def styled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function whose words are only ever shown."""

    @functools.wraps(function)
    def within(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with printing(asked_for()):
            return function(*args, **kwargs)

    return within


@styled
def restyled(text: str) -> str:
    """Words that were kept in plain print, such as a finding's. Quoted names and cells stay as typed."""

    def printed(match: re.Match[str]) -> str:
        if match["day"]:
            return day(datetime.date(int(match["year"]), MONTHS.index(match["month"]) + 1, int(match["day"])))
        return _separated(match["number"]) if match["number"] else match[0]

    date = rf"(?P<day>\d\d?) (?P<month>{'|'.join(MONTHS)}) (?P<year>\d{{4}})"
    figure = r"(?P<number>\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+)"
    return re.sub(rf'"[^"]*"|(?<![\w.,])(?:{date}|{figure})(?![.,]?\w)', printed, text)


def _separated(digits: str) -> str:
    return digits.translate(str.maketrans(".,", NUMBER_STYLES[in_force().numbers]))


def number(value: float, format: Format = "number", places: int | None = None, unit: str = "") -> str:
    """A number as people read it: 12,345 or 74.3% or 0.781. Empty if it is missing."""
    if pd.isna(value):
        return ""
    for least, size, letter, decimals in UNITS if format == "money" and in_force().units and not unit else ():
        if abs(value) >= least:
            return number(value / size, format, decimals if value % size else 0, letter)
    if places is None:
        whole = format in ("number", "money") and float(value).is_integer()
        places = 0 if whole else _decimals(value, format)
    digits = f"{abs(value):,.{places}{'%' if format == 'share' else 'f'}}"
    sign = "-" if value < 0 and digits.strip("0.,%") else ""
    prefix = in_force().money_prefix if format == "money" else ""
    return sign + prefix + _separated(digits) + (" s" if format == "seconds" else unit)


def excel_pattern(values: pd.Series, format: Format) -> str:
    """Office's code for the same. Some programs heed its locale, and others the reader's own settings."""

    def digits(decimals: int) -> str:
        return "#,##0" + ("." + "0" * decimals if decimals else "")

    locale, usual = LOCALES.get(in_force().numbers, ""), digits(places(values, format))
    if format != "money":
        return locale + usual + {"share": "%", "seconds": '" s"'}.get(format, "")
    sign = locale + "".join(f"\\{letter}" for letter in in_force().money_prefix)
    shorter = {
        least: f'{sign}{digits(decimals)}{"," * round(np.log10(size) / 3)}"{letter}"'
        for least, size, letter, decimals in (UNITS if in_force().units else ())
    }
    if values.min() < 0:  # A code has no room for their conditions too, so all share one unit.
        return next((own for least, own in shorter.items() if values.abs().median() >= least), sign + usual)
    return "".join(f"[>={least}]{own};" for least, own in shorter.items()) + sign + usual


def tally(count: float) -> str:
    return number(count, "count")


def _decimals(size: float, format: Format) -> int:
    size = abs(size)
    if format == "money":
        return 2 if 0 < size < 100 else 0
    if format == "number":
        return next(places for least, places in DECIMALS_FROM.items() if size >= least) if size else 0
    return {"count": 0, "share": 2 if 0 < size < 0.001 else 1, "score": 3, "seconds": 1}[format]


def places(values: pd.Series, format: Format) -> int:
    """One count of decimals for a whole column, so that its digits line up."""
    sizes = np.abs(values.to_numpy(dtype=float, na_value=np.nan))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    if format in ("number", "money") and np.all(sizes % 1 == 0):
        return 0
    usual = _decimals(float(np.median(sizes)) if len(sizes) else 0, format)
    if format != "number" or len(sizes) > 12:
        return usual
    # A few close values, such as models' deviances, get up to two more to tell them apart.
    apart = (
        more for more in range(3) if len(set(sizes.round(usual + more))) == len(set(sizes.round(usual + 2)))
    )
    return usual + next(apart)


def amount(value: float) -> str:
    """To the cent: 1,200.50, or 1,200."""
    return number(value, places=2).removesuffix(_separated(".00"))


def figures(value: float, count: int = 15, format: Format = "number") -> str:
    """To this many significant figures, and by default in full: 0.0125 or 1,200.5."""
    digits = np.format_float_positional(value, count, fractional=False, trim="-")
    return number(float(digits), format, len(digits.partition(".")[2]))


def short(value: float, format: Format = "number") -> str:
    """For a band's limit: 2.5k or 3m, where that loses nothing."""
    for size, letter in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if abs(value) >= size and value % (size / 10) == 0:
            return figures(value / size, format=format) + letter
    return figures(value, format=format)


def rounded(value: float) -> str:
    """For a forecast, which is not known to the pound: 13.9m, or 482,000."""
    for size, letter in ((1e9, "bn"), (1e6, "m")):
        if abs(value) >= 0.9995 * size:
            return number(value / size, "money", 1 if abs(value) >= 3 * size else 2, letter)
    return number(float(f"{value:.3g}"), "money")


def month(date: datetime.date) -> str:
    return f"{MONTHS[date.month - 1]} {date.year}"


def day(date: datetime.date) -> str:
    return DATE_STYLES[in_force().dates][0].format(date, month=MONTHS[date.month - 1])


def typed(value: object) -> str:
    """A cell as the user would type it, and as it names a class or a key: 3, not 3.0, and 2024-12-31."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    return str(value)


def listed(value: object) -> str:
    """A cell in a list of claims."""
    return "" if pd.isna(value) else day(value) if isinstance(value, datetime.date) else typed(value)


def cell(value: Any, year: bool = False) -> str:
    """A cell as it reads in a sentence."""
    if pd.isna(value):
        return "blank"
    if isinstance(value, datetime.date):
        return day(value)
    if isinstance(value, str) or year:
        return typed(value)
    return amount(value) if abs(value) >= 1 else figures(value, 3)


def are_years(values: pd.Series | np.ndarray) -> bool:
    """Years take no separator."""
    if values.dtype.kind not in "fiu":
        return False
    known = np.asarray(values[~pd.isna(values)])
    return bool(len(known) and known.min() >= 1900 and known.max() <= 2100 and (known % 1 == 0).all())


def plural(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith("cy") else f"{noun}s"


def counted(count: int, noun: str = "row") -> str:
    return f"{tally(count)} {noun if count == 1 else plural(noun)}"


def listing(items: Sequence[str], most: int = 6) -> str:
    """Gives A, B and C; or A, B and 7 more."""
    shown = (
        list(items) if len(items) <= most else [*items[: most - 1], f"{tally(len(items) - most + 1)} more"]
    )
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(items: Iterable[str], most: int = 6) -> str:
    """A listing of names or cells, each once and cut short if it is long."""
    return listing([f'"{item[:60]}"' for item in dict.fromkeys(items)], most)


def among_large(fewest: int, matters: bool, noun: str = "groups") -> str:
    """For a title that passes over small groups, if one of them would have changed it."""
    return f", among {noun} of {fewest} or more" if matters else ""


def several_files(names: Iterable[str]) -> str:
    files = list(dict.fromkeys(names))
    return " + ".join(files) if len(files) <= 2 else f"{files[0]} + {len(files) - 1} more files"


def spoken(name: str) -> str:
    """A column's name in a title: fraud_reported is "fraud reported"."""
    return re.sub(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).strip()
