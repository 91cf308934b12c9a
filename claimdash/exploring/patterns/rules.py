"""Association rules, found on one half of the claims and kept only if they hold on the other.

A rule has at most two conditions, so every count comes from products of one 0/1 matrix. That matrix has a
limit on its rows and columns, which bounds the search whatever the file's size and width.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import xlogy
from scipy.stats import hypergeom

from claimdash.book import identity, roles
from claimdash.exploring.association import association, coarse_codes
from claimdash.exploring.information import gain
from claimdash.exploring.patterns import columns
from claimdash.exploring.patterns.conditions import Condition, candidates
from claimdash.table import Table, worded

HALF_ROWS = 25_000
MOST_CONDITIONS = 260
MOST_WORK = 150_000_000_000  # Rows times the cube of the conditions.
MOST_TRIED = 3_000
MOST_RULES = 20
MOST_VALUES = 30
FEWEST_HITS = 8
FALSE_ALARM = 0.001  # The chance that any rule at all is reported from columns that have nothing in common.


@dataclass(frozen=True)
class Rule:
    """Counts are of the whole file, less the rows where the column of `then` is blank."""

    when: tuple[Condition, ...]
    then: Condition
    claims: int
    hits: int
    usual: float

    @property
    def confidence(self) -> float:
        return self.hits / self.claims

    @property
    def lift(self) -> float:
        return self.confidence / self.usual

    def positions(self, table: Table) -> np.ndarray:
        return np.flatnonzero(_meeting(table.frame, self.when, self.then))

    def __str__(self) -> str:
        return f"When {' and '.join(map(str, self.when))}, then {self.then}"


@dataclass(frozen=True)
class Rules:
    rules: tuple[Rule, ...]
    target: str | None
    searched: tuple[str, ...]
    passed_over: int  # Columns beyond what the search has room for.
    found_on: int
    checked_on: int


@worded
def find_rules(table: Table, target: str | None = None) -> Rules:
    """The strongest rules that differ from each other. With a target, only those that lead to it."""
    # Whatever gives the file's outcome away would fill the list with rules that restate it.
    outcome = target or roles.likely_target(table)
    names = columns.usable(table, outcome)
    search, check = _halves(table, target)
    if target is not None and len(names) > 15:
        names = _most_telling(search.head(columns.SAMPLE_ROWS), names, target)
    chosen = ([outcome] if outcome else []) + columns.without_copies(table, names)
    conditions = _conditions(search, chosen)
    passed_over = len(names[columns.MOST_COLUMNS :]) + len(set(chosen) - {each.column for each in conditions})
    searched = tuple(dict.fromkeys(condition.column for condition in conditions))
    rules: list[Rule] = []
    if len(searched) > 1 and len(check):
        owners = [condition.column for condition in conditions]
        links = association(table, searched)
        restated = columns.restated(table, searched) | (links.shared > 0.85) | (links.rank_strength > 0.9)
        apart = ~restated.loc[owners, owners].to_numpy()
        is_target = np.array([owner == target for owner in owners])
        apart[is_target], apart[:, is_target] = ~is_target, ~is_target[:, None]
        search = search.head(MOST_WORK // len(conditions) ** 3)
        tried = _search(search, conditions, apart, is_target)
        for when, then in _distinct(check, conditions, tried, target):
            met, happened = _meeting(table.frame, when, then), then.holds(table.frame)
            usual = happened.sum() / table.frame[then.column].count()
            rules.append(Rule(when, then, int(met.sum()), int((met & happened).sum()), float(usual)))
    return Rules(tuple(rules), target, searched, passed_over, len(search), len(check))


def _meeting(frame: pd.DataFrame, when: tuple[Condition, ...], then: Condition) -> np.ndarray:
    return np.all([condition.holds(frame) for condition in (*when, Condition(then.column))], axis=0)


def _halves(table: Table, target: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows of one policy, or copies of one row, stay together: they would confirm each other."""
    rng = np.random.default_rng(86_243)  # Not 0: generated data would share its draws with the split.
    group = identity.group_column(table)
    units = pd.factorize(
        identity.duplicate_ids(table) if group is None else identity.group_ids(table, group)
    )[0]
    first = (rng.random(units.max() + 1) < 0.5)[units]
    known = table.frame[target].notna().to_numpy() if target else True
    search, check = (rng.permutation(np.flatnonzero(half & known))[:HALF_ROWS] for half in (first, ~first))
    return table.frame.iloc[search], table.frame.iloc[check]


def _most_telling(rows: pd.DataFrame, names: list[str], target: str) -> list[str]:
    """By information gain beyond chance, with enough levels to see one trade among thirty."""
    outcome = coarse_codes(rows[target], 6)
    shuffled = np.random.default_rng(0).permutation(outcome)
    codes = {
        name: coarse_codes(rows[name], MOST_VALUES if rows[name].dtype == "category" else 6) for name in names
    }
    return sorted(names, key=lambda name: gain(codes[name], shuffled) - gain(codes[name], outcome))


def _conditions(rows: pd.DataFrame, names: list[str]) -> list[Condition]:
    found: list[Condition] = []
    for name in names:
        own = candidates(
            rows[name], 12 if len(names) > 15 and len(found) > MOST_CONDITIONS / 3 else MOST_VALUES
        )
        if len(found) + len(own) > MOST_CONDITIONS:
            break
        found += own
    return found


def _evidence(hits: np.ndarray, claims: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """The log likelihood ratio of these hits against a lower rate."""
    misses = claims - hits
    return xlogy(hits, hits / (claims * rate)) + xlogy(misses, misses / (claims * (1 - rate)))


def _higher(confidence: np.ndarray, rate: np.ndarray, times: float) -> np.ndarray:
    """Enough to matter: this many times the rate or, for what is common anyway, far fewer exceptions."""
    return (confidence >= times * rate) | (
        (1 - confidence <= (1 - rate) / times**2) & (confidence > rate + 0.1)
    )


def _search(
    rows: pd.DataFrame, conditions: list[Condition], apart: np.ndarray, is_target: np.ndarray
) -> np.ndarray:
    """Rows of (first, second, then) positions, strongest first. A rule of one condition has it twice."""
    met = np.column_stack([condition.holds(rows) for condition in conditions])
    owner, names = pd.factorize(np.array([condition.column for condition in conditions]))
    filled = rows[names].notna().to_numpy()
    matrix = np.column_stack([met, filled]).astype(np.float32)
    count, open_ended = len(conditions), not is_target.any()
    pairs = (matrix.T @ matrix).astype(float)
    usual = met.sum(axis=0) / np.maximum(filled.sum(axis=0), 1)[owner]
    single = pairs[:count, :count] / np.maximum(pairs[:count, count + owner], 1)
    fewest = max(FEWEST_HITS, len(rows) // 500)
    # What has no exception is how the columns are defined, and not something learnt about claims.
    allowed = apart & ((single < 0.99) & (single.T < 0.99) if open_ended else is_target)
    found = [np.empty((0, 4))]
    for first in np.flatnonzero(~is_target & (met.sum(axis=0) >= fewest)):
        inside = matrix[met[:, first]]
        seconds = np.flatnonzero(apart[first] & ~is_target & (np.arange(count) > first))
        seconds = np.append(first, seconds[pairs[first, seconds] >= fewest])
        triples = (inside[:, seconds].T @ inside).astype(float)
        hits, claims = triples[:, :count], np.maximum(triples[:, count + owner], 1)
        simpler = np.maximum(np.maximum(single[first], single[seconds]), usual)
        simpler[0] = usual
        keep = allowed[first] & allowed[seconds] & (hits >= fewest) & _higher(hits / claims, simpler, 1.2)
        keep &= _higher(hits / claims, usual, 1.5 if open_ended else 1.25)
        second, then = np.nonzero(keep)
        hits, claims = hits[keep], claims[keep]
        strength = _evidence(hits, claims, usual[then]) * np.sqrt(hits / claims)
        sure = _evidence(hits, claims, simpler[keep]) > (5 if open_ended else 3)
        found.append(np.column_stack([np.full(len(then), first), seconds[second], then, strength])[sure])
    ranked = pd.DataFrame(np.concatenate(found)).sort_values(3, ascending=False, kind="stable")
    tried = ranked[[0, 1, 2]].to_numpy(dtype=int)
    # Bands of one column overlap, so a few versions of each rule are enough.
    versions = pd.DataFrame(owner[tried]).assign(then=tried[:, 2]).groupby([0, 1, "then"]).cumcount()
    return tried[versions < 4][:MOST_TRIED]


def _chance(met: np.ndarray, happened: np.ndarray, among: np.ndarray) -> float:
    """Fisher's exact one-sided test that, among these rows, it happens more where the condition is met."""
    total, ever, claims = (np.count_nonzero(rows) for rows in (among, among & happened, among & met))
    hits = np.count_nonzero(among & met & happened)
    return float(hypergeom.sf(hits - 1, total, ever, claims)) if claims else 1.0


def _room(when: tuple[Condition, ...], then: Condition, target: str | None) -> dict[Hashable, int]:
    """A rule's themes, with how many rules each may have. Another range of one column is no new rule."""
    parts = [
        each if each.values and isinstance(each.values[0], str) else each.column for each in (*when, then)
    ]
    if target:
        return {(frozenset(parts), then): 1, then: 8 if then.values else 4}
    pairs = [frozenset({each.column, then.column}) for each in when]
    return {frozenset(parts): 1, then.column: 4, pairs[0]: 2, pairs[-1]: 2}


def _distinct(
    rows: pd.DataFrame, conditions: list[Condition], tried: np.ndarray, target: str | None
) -> list[tuple[tuple[Condition, ...], Condition]]:
    """The rules that hold on these other rows, without those that say what a stronger one has said."""
    met = [condition.holds(rows) for condition in conditions]
    filled = {name: rows[name].notna().to_numpy() for name in {each.column for each in conditions}}
    kept: list[tuple[tuple[Condition, ...], Condition]] = []
    said: list[tuple[set[str], int, np.ndarray, float]] = []
    uses: Counter = Counter()
    rank = 0
    for first, second, then in tried:
        when, outcome = tuple(dict.fromkeys([conditions[first], conditions[second]])), conditions[then]
        names = {each.column for each in (*when, outcome)}
        room = _room(when, outcome, target)
        if any(uses[theme] >= most for theme, most in room.items()):
            continue
        known = filled[outcome.column]
        claims = met[first] & met[second] & known
        hits = claims & met[then]
        count = np.count_nonzero(hits)
        confidence = count / max(int(claims.sum()), 1)
        if count < FEWEST_HITS or any(
            (then == other_then or len(names & other_names) > 1)
            and np.count_nonzero(hits & other_hits) > 0.6 * count
            and (confidence < 1.15 * other_confidence or then != other_then)
            for other_names, other_then, other_hits, other_confidence in said
        ):
            continue
        tests = [(claims, known)]
        if first != second:
            tests += [(met[first], known & met[second]), (met[second], known & met[first])]
        # The budget for false alarms is shared out in turn: 1/2 + 1/6 + 1/12 + ... makes 1.
        rank += 1
        limits = [FALSE_ALARM / (rank * (rank + 1)), 0.01, 0.01]
        if all(_chance(one, met[then], among) < limits[at] for at, (one, among) in enumerate(tests)):
            kept.append((when, outcome))
            said.append((names, then, hits, confidence))
            uses.update(list(room))
            if len(kept) == MOST_RULES:
                break
    return kept
