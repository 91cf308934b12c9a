"""Inputs as the float32 matrix that suits a kind of model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from claimdash.modelling.features.coders import (
    FEWEST_IN_LEVEL,
    SAMPLE,
    Binned,
    Coder,
    Flag,
    OneHot,
    Ranked,
    Scaled,
    commonest,
)
from claimdash.modelling.features.inputs import Input, Values
from claimdash.modelling.features.rates import Outcome, Rates, level_sums
from claimdash.reading.cells import Rows

# ordered: bins and ranks, for trees. scaled: z-scores and one-hot, for distances. stepped: the same with
# steps in each number, so that a linear model can bend. published: plain z-scores and one-hot.
View = Literal["ordered", "scaled", "stepped", "published"]

MOST_LEVELS = 32
MOST_PUBLISHED_LEVELS = 100
MOST_STEPS = 9
MOST_WORDS = 16
BEYOND_CHANCE = 10  # A chi-square that one word in 600 reaches by luck.
MOST_COLUMNS = 1_500
MOST_CELLS = 6e8
EMPHASIS_POWER = 0.3
LEAST_EMPHASIS = 0.1


@dataclass(frozen=True)
class Feature:
    """Some columns of the matrix. `part` picks one of an input's rates or words; None is the input itself."""

    input: Input
    coder: Coder
    part: tuple[Literal["rate", "word"], int] | None = None
    outcome: str = ""  # What a rate is of.


class Encoder:
    """Everything learned here is learned from the rows given to `fit_transform`."""

    def __init__(self, inputs: Sequence[Input], view: View) -> None:
        self.inputs, self.view = tuple(inputs), view
        self.features: list[Feature] = []
        self.rates: dict[str, Rates] = {}
        self.emphasis: np.ndarray | None = None

    def fit_transform(self, values: Values, rows: np.ndarray, outcome: Outcome) -> np.ndarray:
        room = _room(len(outcome.weight), len(self.inputs))
        rates = {}
        for each in self.inputs:
            own = values[each.name][rows]
            counts = _counts(each, own)
            if (
                counts is not None
                and each.is_category
                and len(own) > 1_000
                and counts.max() < FEWEST_IN_LEVEL
            ):
                continue  # As texts that all differ. Their words are another input.
            if counts is not None and self._needs_rates(each, counts, room):
                self.rates[each.name] = Rates()
                rates[each.name] = self.rates[each.name].fit_transform(own, len(counts), outcome)
                self.features += [
                    Feature(each, self._number(column), ("rate", i), name)
                    for i, (name, column) in enumerate(zip(outcome.names, rates[each.name].T, strict=True))
                ]
            self.features += self._own_features(each, own, counts, outcome, room)
        matrix = self._matrix(values, rows, rates)
        if self.view in ("scaled", "stepped"):
            self.emphasis = _emphasis(matrix[: int(SAMPLE * min(outcome.noise, 50))], self.features, outcome)
            matrix *= self.emphasis
        return matrix

    def transform(self, values: Values, rows: Rows = slice(None)) -> np.ndarray:
        rates = {name: fitted.transform(values[name][rows]) for name, fitted in self.rates.items()}
        return self._matrix(values, rows, rates)

    def _needs_rates(self, each: Input, counts: np.ndarray, room: int) -> bool:
        most = MOST_LEVELS if self.view == "ordered" else min(MOST_LEVELS, room)
        return self.view != "published" and (each.form == "words" or int(np.count_nonzero(counts)) > most)

    def _number(self, numbers: np.ndarray, steps: int = 0) -> Coder:
        if self.view == "ordered":
            return Binned(numbers)
        return Scaled(numbers, steps if self.view == "stepped" else 0, plain=self.view == "published")

    def _own_features(
        self, each: Input, own: Any, counts: np.ndarray | None, outcome: Outcome, room: int
    ) -> Iterator[Feature]:
        if counts is None:
            yield Feature(each, self._number(own, min(MOST_STEPS, room - 2, len(own) // 200)))
        elif each.form == "words":
            for word in _telling_words(own, counts, outcome)[: min(MOST_WORDS, room)]:
                yield Feature(each, Flag(), ("word", word))
        elif self.view == "published":
            yield Feature(each, OneHot(counts, min(MOST_PUBLISHED_LEVELS, room)))
        elif self.view != "ordered":
            most = min(MOST_LEVELS, room)
            yield Feature(each, OneHot(counts, most // 3 if each.name in self.rates else most))
        elif each.name not in self.rates:
            yield Feature(each, Ranked(own, each.levels, outcome))

    def _matrix(self, values: Values, rows: Rows, rates: dict[str, np.ndarray]) -> np.ndarray:
        """The rows are taken a column at a time, so that a long file is never copied whole."""
        shape = (values[self.inputs[0].name][rows].shape[0], sum(f.coder.width for f in self.features))
        matrix = np.zeros((shape[0], max(shape[1], 1)), np.float32, "F" if self.view == "ordered" else "C")
        flagged = {each.input.name for each in self.features if each.part and each.part[0] == "word"}
        words = {name: values[name][rows].tocsc() for name in flagged}
        start = 0
        for feature in self.features:
            name = feature.input.name
            match feature.part:
                case ("rate", index):
                    column = rates[name][:, index]
                case ("word", index):
                    column = words[name][:, [index]].toarray()[:, 0]
                case _:
                    column = values[name][rows]
            feature.coder.write(column, matrix[:, start : start + feature.coder.width])
            start += feature.coder.width
        return matrix if self.emphasis is None else np.multiply(matrix, self.emphasis, out=matrix)


def widest(inputs: Sequence[Input], view: View, rows: int) -> int:
    """About the most columns that the matrix can have, known before any work is done."""
    room = _room(rows, len(inputs))
    if view == "ordered":
        return sum(min(MOST_WORDS, room) + 5 if each.form == "words" else 1 for each in inputs)
    number = min(room, MOST_STEPS + 2) if view == "stepped" else 2
    return sum(number if each.levels is None else min(len(each.levels), room, MOST_LEVELS) for each in inputs)


def _telling_words(words: Any, counts: np.ndarray, outcome: Outcome) -> np.ndarray:
    """Of the commonest words, those that say most about the outcome."""
    common = commonest(counts, 10 * MOST_WORDS)
    sums = level_sums(words, len(counts), outcome.centred, outcome.weight)[common]
    spreads = np.average(outcome.centred**2, axis=0, weights=outcome.weight).clip(1e-12)
    sizes = (sums[:, 0] * (1 - sums[:, 0] / outcome.weight.sum())).clip(1e-9)
    told = (sums[:, 1:] ** 2 / spreads).max(axis=1) / sizes
    return common[np.argsort(-told, kind="stable")][: np.count_nonzero(told > BEYOND_CHANCE)]


def _emphasis(matrix: np.ndarray, features: list[Feature], outcome: Outcome) -> np.ndarray:
    """A weight for each column, by how much its feature says about the outcome beyond chance.

    Without it a weekday counts as much as the amount paid: in the distance between two claims, and in a
    linear model's freedom to fit noise.
    """
    weight, centred = outcome.weight[: len(matrix)], outcome.centred[: len(matrix)]
    noise = float((centred**2).sum(axis=1) @ weight) / len(matrix)
    explained, start = [], 0
    for feature in features:
        block, start = matrix[:, start : start + feature.coder.width], start + feature.coder.width
        if isinstance(feature.coder, Scaled):
            codes = Binned(block[:, 0], MOST_STEPS).codes(block[:, 0])
        else:
            codes = (block @ np.arange(1, block.shape[1] + 1, dtype=np.float32)).astype(int)
        sums = level_sums(codes, 0, centred, weight)
        sums = sums[sums[:, 0] > 0]
        explained.append(max(0.0, (sums[:, 1:] ** 2 / sums[:, :1]).sum() - (len(sums) - 1) * noise))
    shares = np.maximum(
        (np.array(explained) / (max(explained, default=0) or 1)) ** EMPHASIS_POWER, LEAST_EMPHASIS
    )
    widths = [feature.coder.width for feature in features]
    return np.repeat(shares, widths).astype(np.float32) if sum(widths) else np.ones(1, np.float32)


def _room(rows: int, inputs: int) -> int:
    """How many columns one input may take, so that a long or wide file still fits in memory."""
    return max(2, int(min(MOST_COLUMNS, MOST_CELLS / rows) / inputs))


def _counts(each: Input, own: Any) -> np.ndarray | None:
    if each.form == "words":
        return np.bincount(own.indices, minlength=len(each.levels))
    return np.bincount(own, minlength=len(each.levels) + 1) if each.is_category else None
