"""How every number, date and list is printed."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

Format = Literal["count", "share", "score", "money", "number", "seconds"]

NUMBER_STYLES = {"1,234.56": ".,", "1.234,56": ",.", "1 234,56": ",\u00a0", "1'234.56": ".'"}
# The decimals that suit a plain number from each size up.
DECIMALS_FROM = {1000: 0, 100: 1, 1: 2, 0.01: 3, 0: 5}


@dataclass(frozen=True, kw_only=True)
class NumberStyle:
    """The house style's way with numbers. `numbers` is a key of NUMBER_STYLES."""

    currency: str = ""
    numbers: str = "1,234.56"

    @property
    def money_prefix(self) -> str:
        return self.currency + "\u00a0" if self.currency[-1:].isalpha() else self.currency

    def separate(self, number: str) -> str:
        return number.translate(str.maketrans(".,", NUMBER_STYLES[self.numbers]))

    def sentence(self, text: str) -> str:
        """Give the numbers in a sentence this style's separators. Quoted names are left as typed."""
        found = r'"[^"]*"|(?<![\w.,-])(-?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+))(?![.,]?\w)'
        return re.sub(found, lambda match: self.separate(match[1]) if match[1] else match[0], text)


PLAIN = NumberStyle()


def number(
    value: float, format: Format = "number", style: NumberStyle = PLAIN, places: int | None = None
) -> str:
    """A number as people read it: 12,345 or 74.3% or 0.781. Empty if it is missing."""
    if pd.isna(value):
        return ""
    if places is None:
        whole = format in ("number", "money") and float(value).is_integer()
        places = 0 if whole else _decimals(value, format)
    digits = f"{abs(value):,.{places}{'%' if format == 'share' else 'f'}}"
    sign = "-" if value < 0 and digits.strip("0.,%") else ""
    prefix = style.money_prefix if format == "money" else ""
    return sign + prefix + style.separate(digits) + (" s" if format == "seconds" else "")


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
    return number(value, places=2).removesuffix(".00")


def figures(value: float, count: int = 15) -> str:
    """To this many significant figures, and by default in full: 0.0125 or 1,200.5."""
    digits = np.format_float_positional(value, count, fractional=False, trim="-")
    return number(float(digits), places=len(digits.partition(".")[2]))


def short(value: float) -> str:
    """For an axis: 2.5k or 3m, where that loses nothing."""
    for size, letter in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if abs(value) >= size and value % (size / 10) == 0:
            return figures(value / size) + letter
    return figures(value)


def rounded(value: float) -> str:
    """For a forecast, which is not known to the pound: 13.9m, or 482,000."""
    for size, letter in ((1e9, "bn"), (1e6, "m")):
        if abs(value) >= 0.9995 * size:
            return number(value / size, places=1 if abs(value) >= 3 * size else 2) + letter
    return number(float(f"{value:.3g}"), "money")


def month(date: datetime.date) -> str:
    return f"{pd.Timestamp(date).month_name()[:3]} {date.year}"


def day(date: datetime.date) -> str:
    return f"{date.day} {month(date)}"


def typed(value: object) -> str:
    """A cell as the user would type it, and as it names a class or a key: 3, not 3.0, and 2024-12-31."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    return str(value)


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


def counted(count: int, noun: str = "row") -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("cy") else f"{noun}s"
    return f"{number(count, 'count')} {noun if count == 1 else plural}"


def listing(items: Sequence[str], most: int = 6) -> str:
    """Gives A, B and C; or A, B and 7 more."""
    shown = list(items) if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quoted(items: Iterable[str], most: int = 6) -> str:
    """A listing of names or cells, each once and cut short if it is long."""
    return listing([f'"{item[:60]}"' for item in dict.fromkeys(items)], most)


def among_large(fewest: int, matters: bool, noun: str = "groups") -> str:
    """For a title that passes over small groups, if one of them would have changed it."""
    return f", among {noun} of {fewest} or more" * bool(matters)


def several_files(names: Iterable[str]) -> str:
    files = list(dict.fromkeys(names))
    return " + ".join(files) if len(files) <= 2 else f"{files[0]} + {len(files) - 1} more files"
