"""The ways in which a claim can be odd. Each scores every row, and words the reason for any one of them."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from claimdash.book.values import is_whole, numbers
from claimdash.exploring.patterns.columns import is_skewed
from claimdash.exploring.patterns.conditions import Condition
from claimdash.wording import are_years, cell, counted, figures, number, tally

FEWEST_PEERS = 20


class Signal(NamedTuple):
    """Scores are, or compare with, robust standard deviations. A claim gets one reason a subject."""

    kind: str
    subject: str
    scores: np.ndarray
    reason: Callable[[int], str]


class Peers(NamedTuple):
    """A category's commonest values, and which of them each row has."""

    values: list[Condition]
    codes: np.ndarray


class Number:
    """A number column on the scale that suits it. What is usual is learnt from the rows of `sample`."""

    def __init__(self, cells: pd.Series, sample: np.ndarray, subject: str) -> None:
        self.name, self.subject, self.values = str(cells.name), subject, cells.to_numpy()
        self.skewed, self.years = is_skewed(self.values[sample]), are_years(self.values[sample])
        self.scaled = self.values
        if (
            self.skewed or (self.values[sample] == 0).mean() > 0.5
        ):  # Then zero means "none", which is never odd.
            self.scaled = np.where(self.values == 0, np.nan, self.values)
        if self.skewed:
            self.scaled = np.log(np.abs(self.scaled))
        self.known = sample[np.isfinite(self.scaled[sample])]
        known = self.scaled[self.known]
        self.varies = len(known) >= FEWEST_PEERS and np.ptp(known) > 0
        if self.varies:
            self.tame = np.clip(known, *np.quantile(known, [0.01, 0.99]))
            # However alike the peers are, a small difference is not odd.
            self.least = (
                0.25 if self.skewed else max(0.15 * (self.tame.std() or known.std()), is_whole(known))
            )

    def against_peers(self, categories: list[Peers]) -> Signal:
        """Each value against the claims that share its value of the category that best predicts it."""
        fits = [_explained(self.tame, each.codes[self.known]) for each in categories]
        everyone = Peers([], np.zeros(len(self.values), dtype=np.int16))
        peers, codes = categories[int(np.argmax(fits))] if max(fits, default=0) > 0.03 else everyone
        middles = np.full(len(peers) + 1, np.median(self.scaled[self.known]))
        scores = _distances(self.scaled - middles[0], self.scaled[self.known] - middles[0], self.least)
        members = {code: self.known[codes[self.known] == code] for code in range(len(peers))}
        members = {code: own for code, own in members.items() if len(own) >= FEWEST_PEERS}
        for code, own in members.items():
            middles[code] = np.median(self.scaled[own])
        residuals = self.scaled - middles[codes]
        for code, own in members.items():
            usual = residuals[
                own if len(own) >= 200 else self.known
            ]  # A few peers give a middle, but no tails.
            scores[codes == code] = _distances(residuals[codes == code], usual, self.least)
        return self._signal(
            scores,
            residuals,
            lambda at: (middles[codes[at]], f" where {peers[codes[at]]}" if codes[at] in members else ""),
        )

    def against_number(self, other: "Number") -> Iterator[Signal]:
        """Each value against a line through a number that moves with it, such as the estimate."""
        both = self.known[np.isfinite(other.scaled[self.known])]
        signs_lost = any(
            each.skewed and np.mean(each.values[self.known] < 0) > 0.05 for each in (self, other)
        )
        if len(both) < 2 * FEWEST_PEERS or signs_lost:
            return
        low, _, high = np.array_split(both[np.argsort(other.scaled[both])], 3)
        rise, run = (np.median(each[high]) - np.median(each[low]) for each in (self.scaled, other.scaled))
        if not run:
            return
        slope = rise / run
        offset = np.median(self.scaled[both] - slope * other.scaled[both])
        residuals = self.scaled - offset - slope * other.scaled
        # A line says nothing beyond the values that it was drawn through.
        first, last = np.quantile(other.scaled[both], [0.002, 0.998])
        scores = (
            _distances(residuals, residuals[both], self.least)
            * (other.scaled >= first)
            * (other.scaled <= last)
        )
        values, name = other.values, other.name
        yield self._signal(
            scores,
            residuals,
            lambda at: (self.scaled[at] - residuals[at], f" where {name} is {cell(values[at], other.years)}"),
        )

    def _signal(
        self, scores: np.ndarray, residuals: np.ndarray, usual: Callable[[int], tuple[float, str]]
    ) -> Signal:
        if self.skewed:
            scores[residuals < 0] *= 0.7  # A tiny amount matters less than a huge one.
        shares = pd.Series(self.values[self.known]).value_counts(normalize=True)
        if (
            len(shares) <= 12
        ):  # One of a few standard values, such as an excess, is a choice and not an oddity.
            scores[np.isin(self.values, shares.index[shares > 0.01])] = 0
            scores = np.minimum(scores, 3.5 + np.abs(residuals) / (np.ptp(self.tame) or 1))

        below_zero = np.mean(self.values[self.known] < 0)

        def reason(position: int) -> str:
            value, (middle, where) = self.values[position], usual(position)
            if not self.skewed:
                shown = cell(float(f"{middle:.4g}"), self.years)
                return f"{self.name} is {cell(value, self.years)}, against a usual {shown}{where}"
            size = float(f"{np.exp(middle):.3g}")
            times = figures(abs(value) / size, 2)
            compared = f"{times} times" if abs(value) > size else "far smaller than"
            usual_size = (
                f"{cell(size)}, up or down"
                if 0.05 < below_zero < 0.95
                else cell(-size if below_zero > 0.5 else size)
            )
            return f"{self.name} of {cell(value)} is {compared} the usual {usual_size}{where}"

        return Signal(f"Unusual {self.name}", self.subject, scores, reason)


def _distances(residuals: np.ndarray, usual: np.ndarray, least: float) -> np.ndarray:
    """Residuals in standard deviations, judged on each side by where 95% of the `usual` ones end."""
    low, high = np.nanquantile(usual, [0.05, 0.95]) / 1.645
    return np.nan_to_num(np.where(residuals > 0, residuals / max(high, least), residuals / min(low, -least)))


def _explained(values: np.ndarray, codes: np.ndarray) -> float:
    """The share of the variance that lies between the codes, less what chance would put there."""
    counts, sums = np.bincount(codes), np.bincount(codes, values - values.mean())
    between = (sums**2 / np.maximum(counts, 1)).sum() / (len(values) * values.var() or 1)
    return float(between - 2 * np.count_nonzero(counts) / len(values))


def unusual_dates(cells: pd.Series) -> Signal:
    residuals = numbers(cells) - np.nanmedian(numbers(cells))
    first, last = (cell(day) for day in cells.quantile([0.01, 0.99]))
    return Signal(
        f"Unusual {cells.name}",
        "dates",
        np.minimum(_distances(residuals, residuals, 30) / 2, 8),
        lambda at: f"{cells.name} is {cell(cells.iloc[at])}, and nearly all are from {first} to {last}",
    )


def unusual_gaps(one: pd.Series, other: pd.Series) -> Iterator[Signal]:
    gaps = np.floor(numbers(other)) - np.floor(numbers(one))
    known = gaps[np.isfinite(gaps)]
    if len(known) < FEWEST_PEERS or (known < 0).mean() > 0.05 and (known > 0).mean() > 0.05:
        return
    if known.clip(-1, 1).mean() < 0:
        one, other, gaps, known = other, one, -gaps, -known
    scaled = np.log(np.maximum(gaps, 0) + 7)
    residuals = scaled - np.nanmedian(scaled)
    scores = np.where(gaps < 0, 4 + np.log10(np.abs(gaps) + 1) / 2, _distances(residuals, residuals, 0.4))
    scores[(gaps >= 0) & (residuals < 0)] = 0
    usual = f"it is usually {_days(np.median(known))} after"
    yield Signal(
        f"Time from {one.name} to {other.name}",
        "dates",
        scores,
        lambda at: (
            f"{other.name} is {_days(gaps[at])} {'before' if gaps[at] < 0 else 'after'} {one.name}; {usual}"
        ),
    )


def _days(count: float) -> str:
    return counted(round(abs(count)), "day")


def rare_pairs(first_column: Peers, second_column: Peers) -> Signal:
    """Two common values that almost never go together."""
    (ones, one), (others, other) = first_column, second_column
    cells = one.astype(np.int32) * (len(others) + 1) + other
    counts = np.bincount(cells, minlength=(len(ones) + 1) * (len(others) + 1)).reshape(len(ones) + 1, -1)
    across, down = counts.sum(axis=1, keepdims=True), counts.sum(axis=0, keepdims=True)
    rarity = across * down / len(cells) / np.maximum(counts, 1)
    rare = (rarity >= 10) & (counts <= 0.02 * np.minimum(across, down))
    rare[-1] = rare[:, -1] = False

    def reason(position: int) -> str:
        first, second = one[position], other[position]
        return (
            f"{others[second]} in only {tally(counts[first, second])} of the "
            f"{tally(across[first, 0])} claims where "
            f"{ones[first]}; by chance it would be "
            f"{number(across[first, 0] * down[0, second] / len(cells), 'count')}"
        )

    scores = np.where(rare, 2.5 + np.log10(np.maximum(rarity, 1)), 0)
    return Signal("Rare combination", "pair", scores.ravel()[cells], reason)
