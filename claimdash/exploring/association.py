"""Which columns move together: by rank correlation, and by how much one tells about another."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from claimdash.book import bands
from claimdash.book.understanding import book_of
from claimdash.book.values import missing_shares, numbers, sample
from claimdash.exploring.information import gain
from claimdash.leakage.inputs import constant_columns
from claimdash.table import Table, cached

ROWS = 8_000
MOST_COLUMNS = 60
MIN_SHARED_ROWS = 20


@dataclass(frozen=True)
class Association:
    """Each frame is square, with the columns' names on both sides."""

    codes: dict[str, np.ndarray]  # The sampled rows' bands or commonest values.
    explained: pd.DataFrame  # The share of the row's column's entropy that the other removes, beyond chance.
    correlation: pd.DataFrame  # Of ranks, and NaN for categories.

    @property
    def shared(self) -> pd.DataFrame:
        """How much of the simpler column follows from the other."""
        return np.maximum(self.explained, self.explained.T)

    @property
    def rank_strength(self) -> pd.DataFrame:
        return self.correlation.abs().fillna(0)


def sampled_rows(table: Table) -> pd.DataFrame:
    return table.frame.iloc[sample(table)[:ROWS]]


@cached
def association(table: Table, names: tuple[str, ...]) -> Association:
    rows = sampled_rows(table)[list(names)]
    levels = int(np.clip(np.sqrt(len(rows) / 10), 3, 10))
    codes = {name: coarse_codes(rows[name], levels) for name in names}
    entropy = [max(gain(code, code), 1e-9) for code in codes.values()]
    freedom = [len(np.unique(code)) - 1 for code in codes.values()]
    explained = np.zeros((len(names), len(names)))
    for one, other in combinations(range(len(names)), 2):
        cells = freedom[one] * freedom[other]
        chance = (cells + 4 * np.sqrt(2 * cells) + 4) / (2 * len(rows) * np.log(2))  # A chi-square's far end.
        bits = gain(codes[names[one]], codes[names[other]])
        if bits > chance:
            explained[one, other], explained[other, one] = bits / entropy[one], bits / entropy[other]
    ordered = [name for name in names if table.kinds[name] != "category"]
    correlation = rows[ordered].rank().corr(min_periods=MIN_SHARED_ROWS).reindex(index=names, columns=names)
    return Association(codes, pd.DataFrame(explained, index=names, columns=names), correlation)


def coarse_codes(cells: pd.Series, levels: int) -> np.ndarray:
    """A number's bands, or a category's commonest values, as codes. Blank is -1, and so is a rare value."""
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        return bands.coarse(numbers(cells), levels)
    return cells.cat.set_categories(cells.value_counts().index[: 4 * levels].tolist()).cat.codes.to_numpy()


@cached
def comparable_columns(table: Table) -> list[str]:
    """Numbers, dates and categories that vary, less personal data. In the file's order."""
    usable = {*book_of(table).measures, *table.columns("date", "category")}
    usable -= {*book_of(table).personal, *constant_columns(table)}
    return [name for name in table.columns() if name in usable]


@cached
def associations(table: Table) -> pd.DataFrame:
    """Each pair of the best-filled columns, strongest first, on one scale from 0 to 1."""
    filled = [name for name in comparable_columns(table) if missing_shares(table)[name] <= 0.8]
    chosen = set(sorted(filled, key=lambda name: missing_shares(table)[name])[:MOST_COLUMNS])
    names = tuple(name for name in filled if name in chosen and len(table) >= MIN_SHARED_ROWS)
    found = association(table, names)
    correlations, shared = found.correlation.to_numpy(), found.shared.to_numpy()
    lines = []
    for one, other in combinations(range(len(names)), 2):
        if np.isnan(correlation := correlations[one, other]):
            # A share of entropy is like a share of variance, so its root compares with a correlation.
            strength, measure = min(shared[one, other], 1) ** 0.5, "Shared information"
        else:
            way = "rising together" if correlation >= 0 else "opposite ways"
            strength, measure = abs(correlation), f"Rank correlation, {way}"
        lines.append((names[one], names[other], strength, measure))
    pairs = pd.DataFrame(lines, columns=["First column", "Second column", "Strength", "Measure"])
    return pairs.sort_values("Strength", ascending=False, kind="stable", ignore_index=True)
