"""Which rows each model trains on and is tested on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

TRAINING_ONLY = -1
INNER_SHARE = 0.25
MOST_INNER_ROWS = 400_000


@dataclass(frozen=True, eq=False)
class Folds:
    """`fold` gives each row's fold. With `rolling`, a fold trains only on those before it.

    `order` shuffles the rows with each group kept together and each class spread evenly. Training rows
    always come in that order, so the first rows are a fair sample and the last a fair hold-out.
    `copies` counts the rows that repeat another. Only the `comparable` rows are tested. With `learns`, each
    fold trains on the rows of its own number there, and the last number is for new claims.
    """

    fold: np.ndarray
    names: tuple[str, ...]
    order: np.ndarray
    groups: np.ndarray
    rolling: bool = False
    copies: int = 0
    comparable: np.ndarray | bool = True
    learns: np.ndarray | None = None

    @property
    def held(self) -> np.ndarray:
        """The rows that are tested, in any fold."""
        return np.flatnonzero((self.fold >= 0) & self.comparable)

    def split(self, fold: int | None, inner: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Training and test rows. Fold None trains on all; `inner` splits the training part again."""
        train, test = self.order, self.order[:0]
        if fold is not None:
            shuffled = self.fold[self.order]
            train = self.order[shuffled < fold if self.rolling else shuffled != fold]
            test = np.flatnonzero((self.fold == fold) & self.comparable)
        if self.learns is not None:
            train = self.order[self.learns[self.order] == (len(self.names) if fold is None else fold)]
        if not inner:
            return train, test
        train = train[:MOST_INNER_ROWS]
        cut = max(1, int(len(train) * (1 - INNER_SHARE)))
        return train[:cut], train[cut:]


def linked(*labels: np.ndarray) -> np.ndarray:
    """Group numbers from 0, equal for rows that share any label, even through other rows."""
    rows = len(labels[0])
    firsts = []
    for label in labels:
        codes = pd.factorize(label)[0]
        if len(labels) == 1:
            return codes
        first = np.empty(rows, np.int64)
        first[codes[::-1]] = np.arange(rows)[::-1]
        firsts.append(first[codes])
    ends = (np.tile(np.arange(rows), len(labels)), np.concatenate(firsts))
    links = sparse.coo_array((np.ones(len(ends[0]), bool), ends), shape=(rows, rows))
    return connected_components(links, directed=False)[1]


def shuffled(strata: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    return np.argsort(_spread(strata, groups, seed)[groups], kind="stable")


def dealt(strata: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Whole groups dealt to folds like cards, a class at a time and the largest groups first.

    StratifiedGroupKFold does the same job with a Python loop over the groups, which takes minutes.
    """
    stratum, size = _group_strata(strata, groups), np.bincount(groups)
    order = np.lexsort((np.random.default_rng(seed).permutation(len(size)), -size, stratum))
    fold = np.empty(len(size), np.int16)
    fold[order] = np.arange(len(size)) % folds
    return fold[groups]


def held_out(strata: np.ndarray, groups: np.ndarray, share: float, seed: int) -> np.ndarray:
    last = _spread(strata, groups, seed + 1)[groups] >= 1 - share
    return np.where(last, 0, TRAINING_ONLY).astype(np.int16)


def _spread(strata: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """A random place in [0, 1) for each group, evenly spaced within each stratum and starting at 0."""
    stratum = _group_strata(strata, groups)
    random = np.random.default_rng(seed)
    place = np.empty(len(stratum))
    for value in np.flatnonzero(np.bincount(stratum)):
        members = random.permutation(np.flatnonzero(stratum == value))
        place[members] = (np.arange(len(members)) + random.random() * 1e-3) / len(members)
    return place


def _group_strata(strata: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A group counts as its rarest class, numbered rarest first."""
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable")).astype(np.int16)
    stratum = np.full(groups.max() + 1, len(rarity), np.int16)
    np.minimum.at(stratum, groups, rarity[strata])
    return stratum
