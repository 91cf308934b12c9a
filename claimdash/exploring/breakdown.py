"""The everyday table: claims, money and the mix of outcomes by period and column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.book.grouping import EMPTY, Groups, groups, has_heavy_tail
from claimdash.book.position import countable
from claimdash.book.roles import task_of
from claimdash.book.understanding import book_of
from claimdash.book.values import draw, numbers, sampled_values
from claimdash.table import Table, cached

MOST_CLASSES = 10
DENSITY_ROWS = 100_000


def outcome_groups(table: Table, target: str) -> Groups:
    """Classes as they are, and an amount in a few bands."""
    return groups(table, target, MOST_CLASSES if task_of(table, target) == "classification" else 4)


@dataclass(frozen=True)
class Breakdown:
    """One row for each combination of groups that has claims. All four parts have the same rows."""

    keys: list[np.ndarray]
    claims: np.ndarray
    money: pd.DataFrame
    mix: pd.DataFrame


def breakdown(
    table: Table, by: list[Groups], money: str | None = None, outcome: Groups | None = None
) -> Breakdown:
    """`money` gives total and average over its filled cells; `mix` counts each outcome, blanks aside."""
    shape = [len(part.labels) for part in by]
    cells, size = np.ravel_multi_index([part.codes for part in by], shape), int(np.prod(shape))
    claims = np.bincount(cells, minlength=size)
    used = np.flatnonzero(claims)
    keys = [
        np.array(part.labels, dtype=object)[codes]
        for part, codes in zip(by, np.unravel_index(used, shape), strict=True)
    ]
    totals, mix = pd.DataFrame(index=range(len(used))), pd.DataFrame(index=range(len(used)))
    if money is not None:
        values = countable(table, book_of(table), money)
        filled = ~np.isnan(values)
        totals["total"] = np.bincount(cells[filled], values[filled], size)[used]
        counts = np.bincount(cells[filled], minlength=size)[used]
        totals["average"] = totals["total"] / np.where(counts, counts, np.nan)
    if outcome is not None:
        width = len(outcome.labels)
        counts = np.bincount(cells * width + outcome.codes, minlength=size * width).reshape(size, width)
        mix = pd.DataFrame(counts[used], columns=outcome.labels).drop(columns=EMPTY, errors="ignore")
    return Breakdown(keys, claims[used], totals, mix)


def shares(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.div(counts.sum(axis=1).replace(0, np.nan), axis=0)


def largest(table: Table, money: str, count: int) -> np.ndarray:
    """The positions of the largest amounts, largest first, whatever their sign."""
    return table.frame[money].dropna().abs().nlargest(count).index.to_numpy()


@cached
def largest_share(table: Table, money: str) -> float:
    """How much of the column, signs aside, its largest amount is."""
    sizes = table.frame[money].abs()
    return float(sizes.max() / sizes.sum()) if sizes.sum() else 0.0


def usual_sign(table: Table, money: str) -> int:
    """Recoveries are often written below zero."""
    return -1 if (table.frame[money] < 0).sum() > (table.frame[money] > 0).sum() else 1


def concentration(table: Table, money: str) -> pd.DataFrame:
    """The share that the largest claims hold of all amounts with the usual sign."""
    values = numbers(table.frame[money]) * usual_sign(table, money)
    held = np.cumsum(np.sort(values[values > 0])[::-1])
    tops = np.array([top for top in (0.001, 0.01, 0.05, 0.1, 0.2, 0.5) if top * len(held) >= 1])
    counts = np.round(tops * len(held)).astype(int)
    return pd.DataFrame({"top": tops, "claims": counts, "share": held[counts - 1] / held[-1:].sum()})


def densities(table: Table, name: str, split: Groups | None) -> tuple[pd.DataFrame, bool]:
    """A smoothed histogram for each group, of area 1, and whether it is on a log scale."""
    usual = sampled_values(table, name)
    log = has_heavy_tail(usual) and np.mean(usual < 0) < 0.02
    rows = draw(len(table), DENSITY_ROWS)
    values = numbers(table.frame[name], rows)
    values = np.log10(np.where(values > 0, values, np.nan)) if log else values
    rows, values = rows[~np.isnan(values)], values[~np.isnan(values)]
    curves = [pd.DataFrame({"group": [], "value": [], "density": []})]
    low, high = np.quantile(values, [0.002, 0.998]) if len(values) else (0, 0)
    if low == high:
        return curves[0], bool(log)
    edges = np.linspace(low - (high - low) / 20, high + (high - low) / 20, 161)
    middles, finest = (edges[1:] + edges[:-1]) / 2, np.median(np.diff(np.unique(values)))
    for code, group in enumerate(split.labels if split else ["All rows"]):
        own = values[split.codes[rows] == code] if split else values
        if len(own) >= 5 and group != EMPTY:
            # Silverman's width, and never less than the gap between the values, so that whole numbers blend.
            width = max(0.9 * own.clip(low, high).std() * len(own) ** -0.2, 0.7 * finest, edges[1] - edges[0])
            kernel = np.exp(-0.5 * ((middles[:, None] - middles) / width) ** 2) / (width * np.sqrt(2 * np.pi))
            density = kernel @ np.histogram(own, edges)[0] / len(own)
            curves.append(
                pd.DataFrame({"group": group, "value": 10**middles if log else middles, "density": density})
            )
    return pd.concat(curves[1:] or curves, ignore_index=True), bool(log)


def rates(
    table: Table, by: Groups, amount: str, exposure: str | None
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each group's rows and amount per unit of exposure (or per row), and the same rate for all rows."""
    values = numbers(table.frame[amount])
    units = numbers(table.frame[exposure]) if exposure else np.ones(len(table))
    known, size = ~np.isnan(values) & (units > 0), len(by.labels)
    rows, totals, weights = (
        np.bincount(by.codes[known], part, size) for part in (None, values[known], units[known])
    )
    return rows, totals / np.where(rows, weights, np.nan), float(totals.sum() / (weights.sum() or np.nan))
