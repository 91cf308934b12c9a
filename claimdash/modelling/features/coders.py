"""Ways to write one input into a model's matrix. Each is fitted on training rows alone."""

import numpy as np
import pandas as pd

from claimdash.modelling.features.rates import Outcome, level_sums, shrunk_means

# Training rows come shuffled, so their first rows are a fair sample for quantiles.
SAMPLE = 20_000
BINS = 253
SKEWED = 2.0
FEWEST_IN_LEVEL = 5


class Binned:
    """A number as its quantile bin, for trees: bin i holds edges[i - 1] <= value < edges[i]; blank is -1."""

    width = 1

    def __init__(self, numbers: np.ndarray, bins: int = BINS) -> None:
        self.edges = _edges(_known(numbers), bins)

    def codes(self, numbers: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(numbers), -1, _passed(self.edges, numbers))

    def write(self, numbers: np.ndarray, out: np.ndarray) -> None:
        out[:, 0] = self.codes(numbers)


class Scaled:
    """A number as a z-score, with flags for blanks, zeros and, optionally, a few quantile bands.

    Skewed numbers go through asinh first, or a few huge claims would squeeze all others into one point.
    """

    def __init__(self, numbers: np.ndarray, steps: int = 0, plain: bool = False) -> None:
        known = _known(numbers).astype(float)
        self.fill, self.limits = float(np.median(known)), (float(known[0]), float(known[-1]))
        centred = known - known.mean()
        variance = np.mean(centred * centred)
        skewed = abs(np.mean(centred * centred * centred)) > SKEWED * variance**1.5
        self.unit = float(np.quantile(np.abs(known[known != 0]), 0.25)) if skewed and not plain else 0.0
        shaped = self._shape(known)
        self.mean, self.spread = float(shaped.mean()), float(shaped.std()) or 1.0
        self.flags_blanks = len(known) < min(len(numbers), SAMPLE)
        edges = _edges(known, steps + 1)
        self.steps = edges if len(edges) > 1 else edges[:0]
        # Nothing paid is a state of its own, not just a small amount.
        zeros = int((known == 0).sum())
        self.flags_zeros = bool(self.unit and zeros > len(known) / 50 and known[-1] > 1)
        self.width = 1 + self.flags_blanks + self.flags_zeros + len(self.steps)

    def _shape(self, numbers: np.ndarray) -> np.ndarray:
        return np.arcsinh(numbers / self.unit) if self.unit else numbers

    def write(self, numbers: np.ndarray, out: np.ndarray) -> None:
        blank = np.isnan(numbers)
        filled = np.where(blank, np.float32(self.fill), numbers).clip(*self.limits)
        out[:, 0] = (self._shape(filled) - self.mean) / self.spread
        if self.flags_blanks:
            out[:, 1] = blank
        if self.flags_zeros:
            out[:, 1 + self.flags_blanks] = numbers == 0
        if len(self.steps):
            _mark(out[:, -len(self.steps) :], _passed(self.steps, filled) - 1)


class Ranked:
    """A category as its place when levels are sorted by outcome, so that one cut parts them well."""

    width = 1

    def __init__(self, codes: np.ndarray, levels: pd.Index, outcome: Outcome) -> None:
        sums = level_sums(codes, len(levels) + 1, outcome.centred, outcome.weight)
        means = shrunk_means(sums, outcome.noise).astype(float)
        direction = np.linalg.eigh((means * sums[:, :1]).T @ means)[1][:, -1]
        self.place = np.unique(means @ direction, return_inverse=True)[1].astype(np.float32)
        self.seen = sums[:, 0] > 0

    def write(self, codes: np.ndarray, out: np.ndarray) -> None:
        out[:, 0] = self.place.take(codes)


class OneHot:
    """A column for each of a category's commonest levels."""

    def __init__(self, counts: np.ndarray, most: int) -> None:
        common = commonest(counts, most)
        self.width = len(common)
        self.column = np.full(len(counts), -1, np.int16)
        self.column[common] = np.arange(self.width)

    def write(self, codes: np.ndarray, out: np.ndarray) -> None:
        _mark(out, self.column.take(codes))


class Flag:
    """A 0 or 1, as it is."""

    width = 1

    def write(self, flags: np.ndarray, out: np.ndarray) -> None:
        out[:, 0] = flags


Coder = Binned | Scaled | Ranked | OneHot | Flag


def commonest(counts: np.ndarray, most: int) -> np.ndarray:
    frequent = np.flatnonzero(counts >= min(FEWEST_IN_LEVEL, max(1, counts.sum() // 20)))
    return frequent[np.argsort(-counts[frequent], kind="stable")[:most]]


def _known(numbers: np.ndarray) -> np.ndarray:
    """The sample's values, sorted. A column with none acts as a constant."""
    known = np.sort(numbers[:SAMPLE])
    known = known[~np.isnan(known)]
    return known if len(known) else np.zeros(1, np.float32)


def _edges(known: np.ndarray, bins: int) -> np.ndarray:
    """Where each bin but the first starts. A common lowest value, such as zero, gets a bin to itself."""
    distinct = known[1:][known[1:] != known[:-1]]
    if len(distinct) < bins:
        return distinct.astype(np.float32)
    quantiles = known[np.arange(1, bins) * len(known) // bins]
    if known[0] == known[len(known) // 100]:
        quantiles = np.append(known[0], quantiles)
    after = distinct.searchsorted(quantiles, "right").clip(max=len(distinct) - 1)
    return np.unique(distinct[after]).astype(np.float32)


def _passed(edges: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """How many edges each number has reached. Counting a few is quicker than searching them."""
    if len(edges) > 32:
        return edges.searchsorted(numbers, "right")
    return (numbers >= edges[:, None]).sum(axis=0, dtype=np.int8)


def _mark(out: np.ndarray, columns: np.ndarray) -> None:
    rows = np.flatnonzero(columns >= 0)
    out[rows, columns[rows]] = 1
