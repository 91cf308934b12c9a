"""Dates as people and claims systems write them."""

import datetime as dt
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import DateOrder
from claimdash.reading.cells import Cells, matches
from claimdash.vocabulary.terms import DATE_FILLER, MONTHS

YEARS = range(1800, 2201)  # Beyond these, a date is a typing slip or a system's way to say "never".
SERIALS = range(1_000, 80_000)  # Excel's day numbers.
EXCEL_EPOCH = dt.date(1899, 12, 30)
ISO = r"^(?:1[89]|2[01])\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?$"
# A time zone is dropped: the date that the file shows is the one that users mean.
WITH_TIME = (
    r"^(?P<day>.*?)(?:(?:,? +(?:at |[-–@] )?|[t:])(?P<hour>\d\d?)[:h](?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?P<half>[ap])?(?:\.?m\.?)?"
    r" ?(?:z|utc|gmt|[a-z]{1,2}[sd]t)?(?:[-+]\d\d:?(?:\d\d)?)?)?$"
)
DOTTED_TIME = r"^(.{6,}?)[ -](\d\d?)\.([0-5]\d)\.([0-5]\d(?:[.,]\d+)?(?: .*)?)$"  # As databases write it.
NUMERIC = re.compile(r"(\d{1,4})([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d?)\.?", re.ASCII)
FILLER = re.compile(DATE_FILLER)


def parse(
    values: pa.Array, order: DateOrder, *, latest: int | None = None, digits: bool = True
) -> np.ndarray:
    """Each value as datetime64[us], or NaT.

    A two-digit year is no later than `latest`, or ten years from now. With `digits`, 20141231 and Excel's day
    numbers are dates too.
    """
    moments = np.full(len(values), np.datetime64("NaT", "us"))
    rest = ~matches(values, ISO)
    try:
        moments[~rest] = values.filter(~rest).cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        rest[:] = True
    rest &= matches(values, r"^[^\n]{5,60}$") & matches(values, r"\d\d")
    if rest.any():
        days, seconds = _split(values.filter(rest))
        latest = latest or dt.date.today().year + 10
        found = [_day(text, order, latest, digits) for text in days.values.to_pylist()]
        moments[rest] = np.array(found, "datetime64[us]")[days.codes] + seconds
    return moments


def votes(values: pa.Array) -> Counter[str]:
    """How many distinct days make sense in only one order, and how many ("either") change with it."""
    counts: Counter[str] = Counter()
    for text in _split(values.filter(~matches(values, r"^\d{4}|\n")))[0].values.to_pylist():
        if parts := NUMERIC.fullmatch(text):
            dmy, mdy, ymd = (_day(text, order, 2100, False) for order in ("dmy", "mdy", "ymd"))
            if dmy and mdy:
                counts["either"] += dmy != mdy
                # Monthly figures are dated the first, and dots are a day-first habit.
                counts["likely mdy"] += int(parts[3]) == 1 and parts[2] != "."
                counts["likely dmy"] += int(parts[3]) != 1 or parts[2] == "."
            elif dmy or mdy or ymd:
                counts["dmy" if dmy else "mdy" if mdy else "ymd"] += 1
    return counts


def _split(values: pa.Array) -> tuple[Cells, np.ndarray]:
    """The day as text, and the time since midnight."""
    values = pc.replace_substring_regex(pc.utf8_lower(values), DOTTED_TIME, r"\1 \2:\3:\4")
    day, *clock, half = pc.extract_regex(values, WITH_TIME).flatten()
    hour, minute, second = (pc.utf8_lpad(part, 1, "0").cast(pa.float64()).to_numpy() for part in clock)
    hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "p"), hour)
    seconds = np.where(hour <= 24, hour * 3600 + minute * 60 + second, np.nan)
    return Cells.of(day), np.round(seconds * 1e6).astype("timedelta64[us]")


def _day(text: str, order: str, latest: int, digits: bool) -> dt.date | None:
    if re.fullmatch(r"\d{4,5}(\.\d+)?", text, re.ASCII):
        if digits and int(float(text)) in SERIALS and int(float(text)) not in YEARS:
            midnight = dt.datetime.combine(EXCEL_EPOCH, dt.time())
            return midnight + dt.timedelta(seconds=round(float(text) * 86_400))
        return None
    fields = _fields(text, order, digits)
    if not fields or len(fields[0]) not in (2, 4):
        return None
    year, month, day = map(int, fields)
    if len(fields[0]) == 2:
        year += 2000 if 2000 + year <= latest else 1900
    try:
        return dt.date(year, month, day) if year in YEARS else None
    except (ValueError, OverflowError):
        return None


def _fields(text: str, order: str, digits: bool) -> tuple[str, ...] | None:
    """Year, month and day."""
    if parts := NUMERIC.fullmatch(text):
        first, _, second, third = parts.groups()
        if len(first) == 4 or (order == "ymd" and len(third) < 4):
            return first, second, third
        return (third, first, second) if order == "mdy" else (third, second, first)
    if parts := re.fullmatch(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?日", text):
        return parts.groups()
    if digits and (parts := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:\.0)?", text)):
        return parts.groups()
    if parts := re.fullmatch(r"(\d{4})[-/](\d\d)", text):
        return parts[1], parts[2], "1"
    if parts := re.fullmatch(r"(\d\d?)[-/](\d{4})", text):
        return parts[2], parts[1], "1"
    text = FILLER.sub(" ", text)
    words, figures = re.findall(r"[^\W\d_]+", text), re.findall(r"[0-9]+", text)
    if len(words) != 1 or words[0] not in MONTHS or len(figures) not in (1, 2):
        return None
    month = str(MONTHS[words[0]])
    if len(figures) == 1:
        return (figures[0], month, "1") if text.strip().startswith(words[0]) or len(figures[0]) == 4 else None
    return (figures[0], month, figures[1]) if len(figures[0]) == 4 else (figures[1], month, figures[0])


def half_converted(values: pa.Array, moments: np.ndarray) -> np.ndarray:
    """A workbook's own dates, if they all fall on days 1 to 12 while those left as text all fall later.

    That is what Excel leaves when it opens day-first dates as month-first ones, or the reverse.
    """
    stored, typed = matches(values, ISO), matches(values, r"^\d\d?[-/.]\d\d?[-/.]\d\d") & ~np.isnat(moments)
    early = moments.astype("datetime64[D]") - moments.astype("datetime64[M]") < np.timedelta64(12, "D")
    swapped = min(stored.sum(), typed.sum()) >= 3 and early[stored].all() and not early[typed].any()
    return stored & swapped


def is_date(values: pa.Array, digits: bool = False) -> np.ndarray:
    """In any order."""
    found = np.zeros(len(values), bool)
    for order in ("dmy", "mdy", "ymd"):
        found[~found] = ~np.isnat(parse(values.filter(~found), order, digits=digits))
    return found
