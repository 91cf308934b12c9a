"""Any column as a few labelled groups: its commonest values, round bands of a number, or periods."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from claimdash.book.dates import year_columns
from claimdash.book.periods import Period, period_label, period_starts, suitable_period
from claimdash.book.values import (
    MICROSECONDS_A_DAY,
    is_whole,
    label,
    label_counts,
    numbers,
    sampled_distinct,
    sampled_values,
)
from claimdash.table import Table, cached

EMPTY = "(empty)"
MOST_PERIODS = 400
CALENDARS = (
    ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"),
    ("mon", "tue", "wed", "thu", "fri", "sat", "sun"),
)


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
    return Groups(np.where(blank, len(labels) - 1, codes).astype(np.int16), labels, **shape)


@cached
def groups(table: Table, name: str, most: int = 12, *, even: bool = False) -> Groups:
    """About `most` groups. Bands of a number hold similar counts, or are `even` as in a histogram."""
    if table.kinds[name] == "date":
        return by_period(table, name, suitable_period(table, name, most))
    if table.kinds[name] != "number":
        return _commonest(table, name, most)
    values = numbers(table.frame[name])
    if sampled_distinct(table, name) <= (40 if name in year_columns(table) else most):
        codes, distinct = pd.factorize(values, sort=True)
        if len(distinct) <= max(2 * most, 40):
            return _with_blanks(codes, [label(float(value)) for value in distinct])
    return _bands(values, sampled_values(table, name), most, even)


def _commonest(table: Table, name: str, most: int) -> Groups:
    counts, column = label_counts(table, name), table.frame[name].array
    kept = [str(text) for text in (counts.index if len(counts) <= most + 1 else counts.index[:most])]
    calendar = next(
        (order for order in CALENDARS if sum(text[:3].lower() in order for text in kept) > 0.7 * len(order)),
        None,
    )
    if calendar:
        kept.sort(key=lambda text: (*calendar, text[:3].lower()).index(text[:3].lower()))
    places = np.full(len(column.categories) + 1, len(kept))
    places[column.categories.get_indexer(kept)] = np.arange(len(kept))
    places[-1] = -1
    rest = [f"({len(counts) - len(kept):,} others)"] if len(counts) > len(kept) else []
    kept = [f"{text} " if text in (EMPTY, *rest) else text for text in kept]
    return _with_blanks(places[column.codes], kept + rest, ordered=False, others=next(iter(rest), None))


@cached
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
    shown = pd.period_range(low, high, freq=period[0]).start_time[-MOST_PERIODS:]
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


def _bands(values: np.ndarray, usual: np.ndarray, most: int, even: bool) -> Groups:
    """Bands run from one edge up to, but not including, the next. Where zero is common it stands apart."""
    log = even and has_heavy_tail(usual)
    zero_apart = (usual == 0).any() and (log or np.mean(usual == 0) > (0.25 if even else 0.05))
    rest = usual[usual != 0] if zero_apart and usual.any() else usual
    edges = (
        _log_edges(rest, most) if log else _even_edges(rest, most) if even else _quantile_edges(rest, most)
    )
    tiny = np.nextafter(0, 1)
    if zero_apart or log:
        edges = np.append(edges, [0, tiny])
    edges = np.unique(np.concatenate([[-np.inf], edges, [np.inf]]))
    codes = np.searchsorted(edges, values, "right") - 1
    codes[np.isnan(values)] = -1
    used = np.bincount(codes + 1, minlength=len(edges))[1:] > 0
    first, last = used.argmax(), len(used) - used[::-1].argmax()
    kept = [place for place in range(first, last) if used[place] or edges[place] not in (0, tiny) or not log]
    whole = (
        is_whole(usual)
        and is_whole(np.where(edges == tiny, 0, edges))
        and np.abs(usual).max() < 1000
        and not log
    )
    labels = [_band_label(low, high, whole) for low, high in pairwise(edges)]
    places = np.full(len(edges), -1)
    places[kept] = np.arange(len(kept))
    return _with_blanks(places[codes], [labels[place] for place in kept], banded=True, log=log)


def _even_edges(usual: np.ndarray, most: int) -> np.ndarray:
    low, high = np.quantile(usual, [0.002, 0.998])
    rough = max((high - low) / most, abs(high) * 1e-6, 1e-9)
    step = min(size for size in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if size >= rough)
    step = max(step, 1) if is_whole(usual) else step
    return np.round(np.arange(np.floor(low / step), np.floor(high / step) + 2) * step, 10)


def _log_edges(usual: np.ndarray, most: int) -> np.ndarray:
    sides = [
        (sign, sizes) for sign in (-1, 1) if len(sizes := sign * usual[sign * usual > 0]) > len(usual) / 50
    ]
    spans = {sign: np.quantile(sizes, [0.005, 0.998]) for sign, sizes in sides}
    decades = sum(np.log10(high / low) for low, high in spans.values())
    steps = (1, 2, 5) if decades * 3 <= most else (1, 3) if decades * 2 <= most else (1,)
    rounds = np.array([float(f"{step}e{power}") for power in range(-9, 19) for step in steps])
    edges = [
        sign * rounds[max(rounds.searchsorted(low, "right") - 1, 0) : rounds.searchsorted(high) + 1]
        for sign, (low, high) in spans.items()
    ]
    return np.concatenate(edges)


def _quantile_edges(usual: np.ndarray, most: int) -> np.ndarray:
    count = min(most, 10, max(2, len(usual) // 15))
    cuts = usual[np.arange(1, count) * len(usual) // count]
    for digits in range(2, 12):
        rounded = np.unique([float(f"{cut:.{digits}g}") for cut in cuts])
        if len(rounded) >= 0.8 * len(np.unique(cuts)):
            break
    return rounded[rounded > usual[0]] if (rounded > usual[0]).any() else usual[usual > usual[0]][:1]


def _band_label(low: float, high: float, whole: bool) -> str:
    tiny = np.nextafter(0, 1)
    if (low, high) == (0, tiny):
        return "0"
    if low == -np.inf:
        return f"under {_short(high)}"
    if high == np.inf:
        return "over 0" if low == tiny else f"{_short(low)} or more"
    if whole:
        low, high = np.ceil(low), high - 1
        return _short(low) if low >= high else f"{_short(low)} to {_short(high)}"
    return f"{'over 0' if low == tiny else _short(low)} to {_short(high)}"


def _short(value: float) -> str:
    for size, letter in ((1e9, "bn"), (1e6, "m"), (1e3, "k")):
        if abs(value) >= size and value % (size / 10) == 0:
            return f"{value / size:,g}{letter}"
    return f"{value:,.10g}"
