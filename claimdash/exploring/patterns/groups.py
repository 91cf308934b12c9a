"""Segments of claims by k-means, called real only if they are clearer than those of data with no groups."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score
from threadpoolctl import threadpool_limits

from claimdash import turns
from claimdash.book import values
from claimdash.exploring.association import association
from claimdash.exploring.patterns import columns
from claimdash.exploring.patterns.conditions import Condition, bands, candidates
from claimdash.table import Table, cached, worded

COUNTS = range(2, 9)
FIT_ROWS = 3_000
SCORE_ROWS = 1_000
CLEARER_BY = 0.04  # Silhouette, over the best that data with no groups reaches.


@dataclass(frozen=True)
class Trait:
    condition: Condition
    inside: float  # The share of the group that meets it,
    outside: float  # and the share of all other claims.


@dataclass(frozen=True, eq=False)
class Groups:
    """`labels` gives each row's group, the largest being 0. Unasked, unreal groups are left as one."""

    labels: np.ndarray = field(repr=False)
    traits: tuple[tuple[Trait, ...], ...]
    real: bool
    silhouette: float
    by_chance: float
    used: tuple[str, ...]

    def positions(self, group: int) -> np.ndarray:
        return np.flatnonzero(self.labels == group)

    @property
    def names(self) -> list[str]:
        return [
            "; ".join(each.condition.brief for each in traits) or "Other claims" for traits in self.traits
        ]


@dataclass(frozen=True)
class _Axis:
    """One column as coordinates: a scaled number, or a 0/1 for each common value."""

    name: str
    values: list[Condition]
    unit: float | None  # Skewed numbers are taken on a log scale that is linear up to here.
    centre: float = 0.0
    scale: float = 1.0

    def place(self, frame: pd.DataFrame) -> np.ndarray:
        if self.values:
            return np.column_stack([value.holds(frame) for value in self.values]) * np.float32(self.scale)
        numbers = values.numbers(frame[self.name])
        numbers = numbers if self.unit is None else np.arcsinh(numbers / self.unit)
        return np.nan_to_num(numbers - self.centre)[:, None] * self.scale


@worded
def find_groups(table: Table, target: str | None = None, count: int | None = None) -> Groups:
    """The target, and whatever gives it away, has no say in the groups, so its mix in them is a finding."""
    weights = _weights(table, target)
    if weights.empty:
        return Groups(np.zeros(len(table), dtype=int), ((),), False, 0.0, 0.0, ())
    fits = _fits(table, target)
    if count is None:
        best = max(fits, key=lambda each: fits[each][1] - fits[each][2] - 0.01 * each, default=None)
    else:
        best = max((each for each in fits if each <= count), default=None)
    first, silhouette, by_chance = fits[best] if best else (None, 0.0, 0.0)
    real = silhouette - by_chance >= CLEARER_BY
    labels = np.zeros(len(table), dtype=int)
    if first is not None and (real or count):
        slopes, constants = _refined(
            _blocks(table, target, columns.sample(table, FIT_ROWS)), _axes(table, target), first
        )
        for start in range(0, len(table), 100_000):
            points = np.hstack(_blocks(table, target, table.frame.iloc[start : start + 100_000]))
            labels[start : start + len(points)] = (points @ slopes + constants).argmax(axis=1)
        labels = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
    return Groups(
        labels, _traits(table, list(weights.index), labels), real, silhouette, by_chance, tuple(weights.index)
    )


@cached
def _weights(table: Table, target: str | None) -> pd.Series:
    """A column counts by how much it shares with another, so that noise can't blur the groups."""
    rows = columns.sample(table, FIT_ROWS)
    names = [name for name in columns.usable(table, target) if rows[name].nunique() > 1]
    # A group can't be named from a category such as an airport, where no few values cover most claims.
    spread_thin = [
        name
        for name in table.columns("category")
        if name in names and rows[name].value_counts(normalize=True).head(12).sum() < 0.6
    ]
    names = columns.without_copies(table, [name for name in names if name not in spread_thin])
    links = association(table, tuple(names))
    kept: list[str] = []
    for name in sorted(names, key=lambda name: table.kinds[name] == "category"):
        if not columns.restated(table, tuple(names)).loc[name, kept].any():
            kept.append(name)
    shared = links.explained.loc[kept, kept].max(axis=1) ** 0.5
    if shared.any():
        return shared[shared > 0.2 * shared.max()]
    parted = [
        name
        for name in kept
        if table.kinds[name] == "number" and _has_gap(values.numbers(rows[name].dropna()))
    ]
    return shared[parted or kept] + 1


def _has_gap(numbers: np.ndarray) -> bool:
    """Whether a measure has a wide, nearly empty stretch away from its ends."""
    steps = np.diff(
        np.quantile(np.arcsinh(numbers) if columns.is_skewed(numbers) else numbers, np.linspace(0.1, 0.9, 41))
    )
    return bool(steps.min() > 0 and steps.max() > 0.2 * steps.sum())


@cached
def _axes(table: Table, target: str | None) -> list[_Axis]:
    rows, axes = columns.sample(table, FIT_ROWS), []
    for name in _weights(table, target).index:
        if table.kinds[name] == "category":
            axes.append(_Axis(name, bands(rows[name], 12), None))
            continue
        numbers = values.numbers(rows[name].dropna())
        unit = (
            np.quantile(np.abs(numbers[numbers != 0]), 0.5 if numbers.min() < 0 else 0.1)
            if columns.is_skewed(numbers)
            else None
        )
        numbers = numbers if unit is None else np.arcsinh(numbers / unit)
        spread = np.clip(numbers, *np.quantile(numbers, [0.01, 0.99])).std() or numbers.std() or 1.0
        axes.append(_Axis(name, [], unit, np.median(numbers), 1 / spread))
    return axes


def _blocks(table: Table, target: str | None, rows: pd.DataFrame) -> list[np.ndarray]:
    weights = _weights(table, target)
    return [
        (np.clip(axis.place(rows), -4, 4) * weights[axis.name]).astype(np.float32)
        for axis in _axes(table, target)
    ]


@cached
def _fits(table: Table, target: str | None) -> dict[int, tuple[np.ndarray, float, float]]:
    """For each number of groups: the sample's labels, their silhouette, and what chance gives."""
    rng = np.random.default_rng(0)
    rows = columns.sample(table, FIT_ROWS)
    blocks = _blocks(table, target, rows)
    points = np.hstack(blocks)
    # Two kinds of data with no groups: unrelated columns, and one cloud with the numbers' correlations.
    shuffled = np.hstack([rng.permutation(block) for block in blocks])
    cloud = shuffled.copy()
    is_number = np.array([len(np.unique(column)) > 12 for column in points.T])
    if is_number.any():
        centred = points[:, is_number] - points[:, is_number].mean(axis=0)
        _, sizes, directions = np.linalg.svd(centred, full_matrices=False)
        cloud[:, is_number] = rng.normal(size=(len(rows), len(sizes))) * sizes / len(rows) ** 0.5 @ directions
    with threadpool_limits(1, "openmp"):
        found, unrelated, one_cloud = _tries(points), _tries(shuffled), _tries(cloud)
    fits = {}
    for count, (labels, silhouette) in found.items():
        smooth, apart = (_steady(null, count, silhouette) for null in (one_cloud, unrelated))
        # Wide gaps in a number survive shuffling, and are groups all the same.
        has_gaps = silhouette > max(0.7, smooth + 0.2)
        fits[count] = (labels, silhouette, smooth if has_gaps else max(smooth, apart))
    return fits


def _steady(tries: dict[int, tuple[np.ndarray, float]], count: int, otherwise: float) -> float:
    """K-means can be unlucky at one count, and a dip in what chance gives must not pass for real groups."""
    near = [tries[each][1] for each in (count - 1, count, count + 1) if each in tries]
    return max(tries[count][1], float(np.mean(near))) if count in tries else otherwise


def _tries(points: np.ndarray) -> dict[int, tuple[np.ndarray, float]]:
    distances = pairwise_distances(points[:SCORE_ROWS])
    distinct = len(np.unique(points[:SCORE_ROWS], axis=0))
    tries = {}
    for count in COUNTS[: distinct - 1]:
        with turns.turn(4 * points.nbytes), turns.one_thread():
            model = KMeans(count, n_init=4, tol=1e-3, random_state=0).fit(points)
        labels = model.labels_[:SCORE_ROWS]
        if len(set(labels)) > 1:
            tries[count] = (model.labels_, float(silhouette_score(distances, labels, metric="precomputed")))
    return tries


def _refined(
    blocks: list[np.ndarray], axes: list[_Axis], labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slopes and constants that give each group's log likelihood, after a few rounds of moving claims.

    To k-means one unusual category outweighs numbers that clearly say otherwise. Here each column counts by
    how well it fits: a number as a normal curve, and a category by its shares.
    """
    for _ in range(3):
        members = np.unique(labels) == labels[:, None]
        sizes = members.sum(axis=0)
        slopes, constants = [], np.log(sizes)
        for axis, block in zip(axes, blocks, strict=True):
            if axis.values:
                counts = (block > 0).T.astype(float) @ members
                shares = (np.vstack([counts, sizes - counts.sum(axis=0)]) + 1) / (sizes + len(counts) + 1)
                slopes.append(np.log(shares[:-1] / shares[-1]) / block.max())
                constants = constants + np.log(shares[-1])
            else:
                means = block.T @ members / sizes
                variance = np.var(block[:, 0] - members @ means[0]) + 0.01 * block.var() + 1e-12
                slopes.append(means / variance)
                constants = constants - means[0] ** 2 / (2 * variance)
        labels = (np.hstack(blocks) @ np.vstack(slopes) + constants).argmax(axis=1)
    return np.vstack(slopes), constants


def _traits(table: Table, names: list[str], labels: np.ndarray) -> tuple[tuple[Trait, ...], ...]:
    """For each group, up to three conditions on different columns that most set it apart."""
    if labels.max() == 0:
        return ((),)
    rows = columns.sample(table, columns.SAMPLE_ROWS)
    conditions = [condition for name in names for condition in candidates(rows[name])]
    found = []
    for group in range(labels.max() + 1):
        inside = labels[rows.index] == group
        own = [_commonest(rows[inside], rows, name) for name in names if table.kinds[name] == "category"]
        traits = [_trait(condition, rows, inside) for condition in conditions + own]
        best: dict[str, Condition] = {}
        for trait in sorted(traits, key=lambda trait: trait.outside - trait.inside):
            if trait.inside >= 0.6 and trait.inside - trait.outside >= (0.25 if best else 0.1):
                best.setdefault(trait.condition.column, trait.condition)
        found.append(tuple(_trait(each, table.frame, labels == group) for each in list(best.values())[:3]))
    return tuple(found)


def _commonest(group: pd.DataFrame, rows: pd.DataFrame, name: str) -> Condition:
    """The two values that this group has most in excess."""
    excess = group[name].value_counts(normalize=True) - rows[name].value_counts(normalize=True)
    return Condition(name, tuple(excess[excess > 0.08].nlargest(2).index))


def _trait(condition: Condition, rows: pd.DataFrame, inside: np.ndarray) -> Trait:
    met = condition.holds(rows)
    size, hits = int(inside.sum()), int((met & inside).sum())
    return Trait(condition, hits / max(size, 1), (int(met.sum()) - hits) / max(len(rows) - size, 1))
