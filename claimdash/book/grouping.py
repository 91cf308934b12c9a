"""Any column as a few labelled groups: its commonest values, round bands of a number, or periods."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from claimdash.book import bands, periods
from claimdash.book.chronology import year_columns
from claimdash.book.periods import Period, period_label, period_starts, suitable_period
from claimdash.book.strays import strays
from claimdash.book.understanding import book_of
from claimdash.book.values import (
    MICROSECONDS_A_DAY,
    is_whole,
    label_counts,
    numbers,
    sampled_distinct,
    sampled_values,
    value_labels,
)
from claimdash.table import Table, worded
from claimdash.vocabulary.terms import CALENDARS
from claimdash.wording import Format, counted, typed

EMPTY = "(empty)"
MOST_PERIODS = 400
MOST_NUMBERS = 30
LENGTHS = {
    0: "1 or 2 words",
    3: "3 to 5 words",
    6: "6 to 10 words",
    11: "11 to 20 words",
    21: "Over 20 words",
}


@dataclass(frozen=True)
class Groups:
    """Each row's group, as a position in `labels`. Blanks are in the group EMPTY, which comes last."""

    codes: np.ndarray
    labels: list[str]
    ordered: bool = True
    banded: bool = False
    log: bool = False
    others: str | None = None  # The label of the group that gathers the rarer values.

    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.labels))


def _with_blanks(codes: np.ndarray, labels: list[str], **shape: Any) -> Groups:
    blank = codes < 0
    labels = [*labels, EMPTY] if blank.any() else labels
    return Groups(np.where(blank, len(labels) - 1, codes).astype(np.int32), labels, **shape)


@worded
def groups(table: Table, name: str, most: int = 12, *, even: bool = False, fewest: int = 1) -> Groups:
    """About `most` groups. Bands of a number hold similar counts, or are `even` as in a histogram.

    A category is named only if it has the `fewest` rows, and is no stray cell.
    """
    if table.kinds[name] == "identifier" or name in book_of(table).personal:
        return _with_blanks(table.frame[name].notna().to_numpy() - 1, ["(filled in)"], ordered=False)
    if table.kinds[name] == "text":
        return _by_length(table.frame[name].array)
    if table.kinds[name] == "date":
        return by_period(table, name, suitable_period(table, name, most))
    if table.kinds[name] != "number":
        return _commonest(table, name, most, fewest, strays(table, name))
    values = numbers(table.frame[name])
    if sampled_distinct(table, name) <= (40 if name in year_columns(table) else most):
        codes, distinct = pd.factorize(values, sort=True)
        if len(distinct) <= max(2 * most, 40):
            return _with_blanks(codes, [typed(float(value)) for value in distinct])
    return _bands(values, sampled_values(table, name), most, even, book_of(table).format_of(name))


def _by_length(cells: pd.Categorical) -> Groups:
    """Free text is never quoted."""
    lengths = np.searchsorted(list(LENGTHS), cells.categories.str.count(r"\S+"), "right") - 1
    return _with_blanks(np.append(lengths, -1)[cells.codes], list(LENGTHS.values()))


def _commonest(table: Table, name: str, most: int, fewest: int, unnamed: frozenset[str]) -> Groups:
    counts, column = label_counts(table, name), table.frame[name].array
    named = counts.index[(counts >= fewest) & ~counts.index.isin(unnamed)]
    kept = [str(text) for text in (named if len(counts) <= most + 1 else named[:most])]
    ordered = _in_their_order(kept)
    kept = ordered or kept
    places = np.full(len(column.categories) + 1, len(kept))
    places[column.categories.get_indexer(kept)] = np.arange(len(kept))
    places[-1] = -1
    rest = [f"({counted(len(counts) - len(kept), 'other')})"] if len(counts) > len(kept) else []
    kept = [f"{text} " if text in (EMPTY, *rest) else text for text in kept]
    return _with_blanks(
        places[column.codes], kept + rest, ordered=bool(ordered), others=next(iter(rest), None)
    )


def _in_their_order(labels: list[str]) -> list[str] | None:
    """Months, weekdays, periods, and bands such as 1-5 and 6-10."""
    if not 1 < len(labels) <= MOST_PERIODS:
        return None
    for order in CALENDARS:
        if sum(text[:3].lower() in order for text in labels) > 0.7 * len(order):
            return sorted(labels, key=lambda text: (*order, text[:3].lower()).index(text[:3].lower()))
    if all(places := [periods.place(text) for text in labels]):
        return [text for _, text in sorted(zip(places, labels, strict=True))]
    return bands.in_order(labels)


@worded
def every_value(table: Table, name: str, period: Period | None = None, with_strays: bool = False) -> Groups:
    """With only strays gathered. A measure with many values is in bands, and dates are in periods."""
    if table.kinds[name] == "date":
        return _every_period(table, name, period or "Year")
    if table.kinds[name] != "number":
        return _commonest(table, name, len(table), 1, frozenset() if with_strays else strays(table, name))
    codes, labels = value_labels(table, name)
    if len(labels) > MOST_NUMBERS and name in book_of(table).measures and name not in year_columns(table):
        return groups(table, name, 10)
    return _with_blanks(codes, labels)


def _every_period(table: Table, name: str, period: Period) -> Groups:
    """Empty periods have their place too, except in a long gap, as before a stray date."""
    codes, used = pd.factorize(period_starts(table, name, period), sort=True)
    turns = pd.DatetimeIndex(used).to_period(period[0]).asi8
    longest = 5 if period == "Year" else 36
    runs = [
        np.arange(turn, after if after - turn <= longest else turn + 1) for turn, after in pairwise(turns)
    ]
    every = np.concatenate([*runs, turns[-1:]])
    starts = pd.PeriodIndex.from_ordinals(every, freq=period[0]).start_time
    places = np.append(np.searchsorted(every, turns), -1)
    return _with_blanks(places[codes], [period_label(start, period) for start in starts])


@worded
def by_period(table: Table, name: str, period: Period) -> Groups:
    """Every period in turn, empty ones too. Stray dates far from the rest are gathered at the ends."""
    codes, starts = pd.factorize(period_starts(table, name, period), sort=True)
    if not len(starts):
        return _with_blanks(codes, [])
    low, high = starts[0], starts[-1]
    if table.kinds[name] == "date":
        days = sampled_values(table, name)
        first, last = days[len(days) // 200], days[-1 - len(days) // 200]
        inner = starts.astype("datetime64[us]").view("int64") / MICROSECONDS_A_DAY
        margin = 0.15 * (last - first)
        low = starts[max(np.searchsorted(inner, first - margin, "right") - 1, 0)]
        low = low if days[0] >= first - margin else starts[max(np.searchsorted(inner, first, "right") - 1, 0)]
        high = starts[np.searchsorted(inner, last + margin, "right") - 1]
    shown = periods.between(low, high, period)[-MOST_PERIODS:]
    labels = [period_label(start, period) for start in shown]
    places = np.searchsorted(shown.to_numpy().astype(starts.dtype), starts, "right") - 1
    places[starts > high] = len(labels)
    labels += ["Later"] if starts[-1] > high else []
    if places[0] < 0:
        places, labels = places + 1, ["Earlier", *labels]
    return _with_blanks(np.append(places, -1)[codes], labels)


def has_heavy_tail(ordered: np.ndarray) -> bool:
    """Whether most values would be squeezed into the first bar or two of an ordinary histogram."""
    sizes = np.abs(ordered[ordered != 0])
    if len(sizes) < 20:
        return False
    middle, top = np.quantile(sizes, [0.5, 0.99])
    return bool(top > 10 * middle)


def _bands(values: np.ndarray, usual: np.ndarray, most: int, even: bool, format: Format) -> Groups:
    """Bands run from one edge up to, but not including, the next. Where zero is common it stands apart."""
    log = even and has_heavy_tail(usual)
    zero_apart = (usual == 0).any() and (log or np.mean(usual == 0) > (0.25 if even else 0.05))
    rest = usual[usual != 0] if zero_apart and usual.any() else usual
    if even:
        edges = np.unique(bands.widening(rest, most) if log else bands.like_wide(rest, most))
    else:
        edges = bands.like_sized(rest, min(most, 10, max(2, len(rest) // 15)))
    whole = is_whole(usual) and is_whole(edges) and np.abs(usual).max() < 1000 and not log
    edges = bands.with_zero_apart(edges) if zero_apart or log else edges
    codes, labels = bands.coded(values, edges), bands.labels(edges, whole, format)
    used = np.bincount(codes + 1, minlength=len(labels) + 1)[1:] > 0
    first, last = used.argmax(), len(used) - used[::-1].argmax()
    at_zero = np.isin(np.append(-np.inf, edges), (0, bands.ABOVE_ZERO))
    kept = [place for place in range(first, last) if used[place] or not (log and at_zero[place])]
    places = np.full(len(labels) + 1, -1)
    places[kept] = np.arange(len(kept))
    return _with_blanks(places[codes], [labels[place] for place in kept], banded=True, log=log)
