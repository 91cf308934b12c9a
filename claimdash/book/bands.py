"""Numbers and dates cut into bands for people: where the round limits lie, and what each band is called."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.book import periods
from claimdash.book.values import is_whole, numbers
from claimdash.wording import Format

ABOVE_ZERO = 1e-300  # The limit that gives zero a band of its own.
# How bands are written in files, and by `labels`.
FIGURE = r"((?:(?<![\w.])-)?\d+(?:\.\d+)?)\s?(k|m|bn)?(?![a-z]{0,1}\d)(?(2)\b)"
SPAN = r"^\W*\d[\d.]*\s?(?:k|m|bn)?\s*(?:-|–|to|bis|à)\s*\W?\d[\d.]*(?![-/\d])"
BELOW = r"^\W*(?:under|less|below|up to|fewer)\b|^[<≤]|or (?:less|under|fewer)"
ABOVE = r"^\W*(?:over|more|above|greater)\b|^[>≥]|\d\s?[km]?\+|or (?:more|over|above)"
NOTHING = r"no\b|none|new|nil|zero|same"
SIZES = {"k": 1e3, "m": 1e6, "bn": 1e9}
DAYS = {"year": 365.0, "month": 365 / 12, "week": 7.0}


def rounded(ordered: np.ndarray, shares: Sequence[float] | np.ndarray) -> np.ndarray:
    """Round values near these quantiles: two figures, or more where values lie close, as years do."""
    cuts = ordered[(np.asarray(shares) * len(ordered)).astype(int)]
    spread = ordered[len(ordered) * 9 // 10] - ordered[len(ordered) // 10]
    sizes = np.minimum(np.abs(cuts), spread or np.inf)
    powers = np.floor(np.log10(np.where(sizes > 0, sizes, 1))).astype(int).tolist()
    for digits in range(1, 11):
        found = np.unique(
            [round(cut, digits - power) for cut, power in zip(cuts.tolist(), powers, strict=True)]
        )
        if len(found) >= 0.8 * len(np.unique(cuts)):
            break
    return found


def limits(cells: pd.Series, shares: Sequence[float] | np.ndarray) -> list[Any]:
    """Round numbers, or the starts of periods, near these quantiles, each with some cells below it."""
    known = cells.dropna().sort_values()
    if known.empty:
        return []
    if cells.dtype.kind == "M":
        period = periods.fitting(numbers(known), 12 * len(shares))
        cuts = known.quantile(shares, interpolation="higher").to_numpy()
        found = pd.DatetimeIndex(np.unique(periods.starts(cuts, period))).tolist()
    else:
        found = rounded(known.to_numpy(), shares).tolist()
    return [limit for limit in found if known.iloc[0] < limit <= known.iloc[-1]]


def like_sized(ordered: np.ndarray, count: int) -> np.ndarray:
    """Limits for bands with similar counts. Where there are few values, each starts a band."""
    distinct = ordered[1:][np.diff(ordered) > 0]
    if len(distinct) < count:
        return distinct
    found = rounded(ordered, np.arange(1, count) / count)
    return found[found > ordered[0]] if (found > ordered[0]).any() else distinct[:1]


def like_wide(ordered: np.ndarray, most: int) -> np.ndarray:
    """Limits for a histogram."""
    low, high = np.quantile(ordered, [0.002, 0.998])
    rough = max((high - low) / most, abs(high) * 1e-6, 1e-9)
    step = min(size for size in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if size >= rough)
    step = max(step, 1) if is_whole(ordered) else step
    return np.round(np.arange(np.floor(low / step), np.floor(high / step) + 2) * step, 10)


def widening(values: np.ndarray, most: int) -> np.ndarray:
    """Limits such as 100, 200, 500 and 1,000, for a heavy tail on either side of zero."""
    sides = [
        (sign, sizes) for sign in (-1, 1) if len(sizes := sign * values[sign * values > 0]) > len(values) / 50
    ]
    spans = {sign: np.quantile(sizes, [0.005, 0.998]) for sign, sizes in sides}
    decades = sum(np.log10(high / low) for low, high in spans.values())
    steps = (1, 2, 5) if decades * 3 <= most else (1, 3) if decades * 2 <= most else (1,)
    rounds = np.array([float(f"{step}e{power}") for power in range(-9, 19) for step in steps])
    edges = [
        sign * rounds[max(rounds.searchsorted(low, "right") - 1, 0) : rounds.searchsorted(high) + 1]
        for sign, (low, high) in spans.items()
    ]
    return np.concatenate([np.zeros(0), *edges])


def with_zero_apart(edges: np.ndarray) -> np.ndarray:
    """Nothing paid is a state of its own, not just a small amount."""
    return np.unique(np.append(edges, [0, ABOVE_ZERO]))


def coded(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Each value's band, which runs from one limit up to, but not including, the next. Missing is -1."""
    return np.where(np.isnan(values), -1, np.searchsorted(edges, values, "right"))


def coarse(values: np.ndarray, count: int) -> np.ndarray:
    """Codes for bands of like size, with zero apart."""
    return coded(values, with_zero_apart(like_sized(np.sort(values[np.abs(values) > 0]), count)))


def label(low: Any, high: Any, say: Callable[[Any], str], to: str = "to") -> str:
    """A band that holds its lower limit and not its upper one. None is no limit."""
    if low is None:
        return f"under {say(high)}"
    if (low, high) == (0, ABOVE_ZERO):
        return "0"
    start = "over 0" if low == ABOVE_ZERO else say(low)
    if high is None:
        return start if low == ABOVE_ZERO else f"{start} or more"
    return f"{start} {to} {say(high)}"


def labels(edges: np.ndarray, whole: bool = False, format: Format = "number") -> list[str]:
    """A short name for each code of `coded`. With `whole`, 18 up to 25 is "18 to 24"."""
    found, say = [], partial(wording.short, format=format)
    for low, high in pairwise([None, *edges, None] if len(edges) else [-np.inf, None]):
        if whole and low is not None and high is not None and high != ABOVE_ZERO:
            low, high = np.ceil(low), high - 1
            found.append(say(low) if low >= high else label(low, high, say))
        else:
            found.append(label(low, high, say) if len(edges) else "filled in")
    return found


def labels_up_to(edges: Sequence[float] | np.ndarray, format: Format = "number") -> list[str]:
    """Names for bands that hold their upper limit, as users state them: up to 500, then over it."""
    say = partial(wording.figures, format=format)
    between = [label(low, high, say) for low, high in pairwise(edges)]
    return [f"up to {say(edges[0])}", *between, f"over {say(edges[-1])}"]


def in_order(labels: list[str]) -> list[str] | None:
    """Where the labels are bands, from low to high. Those with no number, such as "none", go to an end."""
    texts = {label: label.casefold().replace(",", "") for label in labels}
    spans = [
        text
        for text in texts.values()
        if re.search(f"{SPAN}|{BELOW}|{ABOVE}", text) and re.search(r"\d", text)
    ]
    figures = {label: re.search(FIGURE, text) for label, text in texts.items()}
    if len(spans) < max(2, len(labels) / 3) or sum(map(bool, figures.values())) < 0.6 * len(labels):
        return None

    def place(label: str) -> tuple[float, int]:
        text, figure = texts[label], figures[label]
        if figure is None:
            return (-np.inf if re.match(NOTHING, text) else np.inf), 0
        unit = next((days for word, days in DAYS.items() if word in text), 1)
        side = -1 if re.search(BELOW, text) else 1 if re.search(ABOVE, text) else 0
        return float(figure[1]) * SIZES.get(figure[2], 1) * unit, side

    return sorted(labels, key=place)
