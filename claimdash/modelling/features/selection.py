"""Keeping the inputs with most information gain, judged on training rows alone."""

import numpy as np

from claimdash.exploring.information import gain
from claimdash.modelling.features.coders import Binned, OneHot
from claimdash.modelling.features.inputs import Input, Values

# Gain grows with the number of values, so every input gets the same few.
LEVELS = 10


def most_informative(
    inputs: tuple[Input, ...], values: Values, y: np.ndarray, top: int, classes: bool
) -> tuple[Input, ...]:
    """The inputs of the `top` columns. A column counts as its best input."""
    outcome = y if classes else Binned(y, LEVELS).codes(y)
    gains: dict[str, float] = {}
    for each in inputs:
        if each.form != "words":
            bits = gain(_coarse(each, values[each.name]), outcome)
            gains |= {column: max(bits, gains.get(column, 0)) for column in each.columns}
    best = set(sorted(gains, key=lambda column: -gains[column])[:top])
    return tuple(each for each in inputs if best.issuperset(each.columns))


def _coarse(each: Input, own: np.ndarray) -> np.ndarray:
    if each.is_category:
        return OneHot(np.bincount(own), LEVELS).column[own] + 1
    return Binned(own, LEVELS).codes(own) + 1
