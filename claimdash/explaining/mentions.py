"""What to quote where a text is a reason: the words in it that go with the outcome, not how it starts."""

import numpy as np
import pandas as pd

from claimdash.modelling.features.encoding import BEYOND_CHANCE
from claimdash.modelling.features.inputs import Input
from claimdash.modelling.features.rates import level_sums
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import training_data
from claimdash.table import cached

MOST_WORDS = 2


def mentions(
    run: Run, words: Input, frame: pd.DataFrame, labels: np.ndarray, effects: np.ndarray
) -> np.ndarray:
    """For each claim, its words that lean most in the way of its effect, quoted. "" where none does."""
    rows, places = words.values(frame).nonzero()
    leans = _leanings(run, words.name)[places, labels[rows]] * np.sign(effects[rows])
    found = pd.DataFrame({"row": rows, "place": places, "lean": leans})[leans > BEYOND_CHANCE**0.5]
    found = found.sort_values("lean", ascending=False, kind="stable")
    rank, texts = found.groupby("row").cumcount(), np.full(len(frame), "", object)
    for turn in range(MOST_WORDS):
        own = found[rank == turn]
        texts[own["row"]] += (' and "' if turn else '"') + words.levels[own["place"]].to_numpy(object) + '"'
    return texts


@cached
def _leanings(run: Run, name: str) -> np.ndarray:
    """Words by classes: by how many standard errors the claims with the word differ. Amounts go by rank."""
    data = training_data(run)
    actual, classes = data.sample.actual, len(run.target.classes)
    outcomes = np.eye(classes)[actual] if classes else pd.Series(actual).rank().to_numpy()[:, None]
    centred = (outcomes - outcomes.mean(axis=0)) / outcomes.std(axis=0).clip(1e-12)
    sums = level_sums(data.values[name], 0, centred, np.ones(len(actual)))
    return sums[:, 1:] / np.sqrt((sums[:, :1] * (1 - sums[:, :1] / len(actual))).clip(1))
