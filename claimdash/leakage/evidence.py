"""Whether one column reveals a class, judged so that chance and fair predictors don't pass."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.book.chronology import year_columns
from claimdash.book.identity import group_column, group_ids
from claimdash.book.values import SAMPLE_ROWS, codes, draw, numbers
from claimdash.table import Table
from claimdash.vocabulary import terms
from claimdash.wording import figures, typed

NEARLY_ALWAYS = 0.93
ALWAYS = 0.98
MIN_CLASS_ROWS = 4
FEW_VALUES = 12
# Chance passes this likelihood-ratio statistic about once in a hundred million tries.
BEYOND_CHANCE = 33


@dataclass(frozen=True)
class Outcome:
    """A shuffled sample that keeps rare classes whole. Each class's weight scales it back up to the file."""

    rows: np.ndarray
    classes: np.ndarray
    sizes: np.ndarray
    weights: np.ndarray
    statements: list[str]

    @classmethod
    def sampled(cls, table: Table, classes: np.ndarray, statements: list[str]) -> "Outcome":
        """`classes` has a code for each row of the table, and -1 for rows to ignore."""
        totals = np.bincount(classes + 1, minlength=len(statements) + 1)[1:]
        quota = max(SAMPLE_ROWS // max(len(statements), 2), 50)
        chance = np.append(quota / np.maximum(totals, 1), 0).astype(np.float32)
        kept = np.flatnonzero(
            np.random.default_rng(0).random(len(classes), dtype=np.float32) < chance[classes]
        )
        rows = draw(kept, len(kept))
        if group := group_column(table):
            # Ten payments on one claim are one piece of evidence.
            rows = rows[
                ~pd.Index(group_ids(table, group)[rows] * len(statements) + classes[rows]).duplicated()
            ]
        sizes = np.bincount(classes[rows], minlength=len(statements))
        return cls(rows, classes[rows], sizes, totals / np.maximum(sizes, 1), statements)

    def counts(self, seen: np.ndarray) -> np.ndarray:
        return np.bincount(self.classes[seen], minlength=len(self.sizes))

    def revealed(self, counts: np.ndarray, *, one_way: bool = False) -> np.ndarray:
        """Which classes are revealed by a sign that was seen in this many rows of each class.

        Purity is how far the sign takes a class from its usual share to certainty, and reach is the share
        of the class that has the sign. Both must be high; with `one_way`, a sign that is always right may
        miss half of a minority class.
        """
        weighted, totals = counts * self.weights, self.sizes * self.weights
        usual = totals / totals.sum()
        purity = (weighted / max(weighted.sum(), 1e-9) - usual) / np.maximum(1 - usual, 1e-9)
        reach = counts / np.maximum(self.sizes, 1)
        passed = (purity >= NEARLY_ALWAYS) & (reach >= NEARLY_ALWAYS)
        passed |= (purity >= ALWAYS) & (reach >= (np.where(usual < 0.4, 0.5, 0.9) if one_way else 0.9))
        passed &= counts >= MIN_CLASS_ROWS
        # A dominant class is revealed only if most rows without the sign are of another class.
        passed &= (usual < 0.5) | (totals - weighted < 0.45 * usual * (totals - weighted).sum() + 1e-9)
        return passed & (self._surprise(counts) >= BEYOND_CHANCE) if passed.any() else passed

    def divided(self, counts: np.ndarray) -> bool:
        """Whether a sign sorts the classes into those that always have it and those that never do."""
        reach = (counts / np.maximum(self.sizes, 1))[self.sizes >= 20]
        always, never = reach >= ALWAYS, reach <= 1 - ALWAYS
        return bool((always | never).all() and always.sum() > 1 and never.sum() > 1)

    def _surprise(self, counts: np.ndarray) -> np.ndarray:
        """The G statistic of each class against the rest."""

        def spread(*cells: np.ndarray) -> np.ndarray:
            return np.sum(
                [cell * np.log(np.maximum(cell, 1)) for cell in np.broadcast_arrays(*cells)], axis=0
            )

        rows, seen = self.sizes.sum(), counts.sum()
        joint = spread(counts, seen - counts, self.sizes - counts, rows - seen - self.sizes + counts)
        return 2 * (joint - spread(self.sizes, rows - self.sizes, seen, rows - seen) + spread(rows))

    def explain(self, sign: str, counts: np.ndarray, revealed: np.ndarray) -> str:
        which = int(np.argmax(revealed * self.sizes * self.weights))
        share = counts[which] * self.weights[which] / (counts * self.weights).sum()
        return f"Where {sign}, {self.statements[which]} in {np.floor(share * 100 + 1e-9):.0f}% of rows."


def by_sign(outcome: Outcome, seen: np.ndarray, sign: str, opposite: str, *, strict: bool) -> str | None:
    """Tests a yes-or-no sign both ways round. `strict` also counts one that reveals part of the answer."""
    counts = outcome.counts(seen)
    if counts.sum() in (0, len(seen)):
        return None
    sides = [(sign, counts), (opposite, outcome.sizes - counts)]
    for words, side in sorted(sides, key=lambda pair: pair[1] @ outcome.weights):
        revealed = outcome.revealed(side, one_way=strict)
        if revealed.any():
            return outcome.explain(words, side, revealed)
    if strict and outcome.divided(counts):
        return f"Whether {sign} tells which outcomes are possible, almost without exception."
    return None


def by_column(table: Table, name: str, outcome: Outcome, *, strict: bool) -> str | None:
    """Why this column alone reveals a class, if it does."""
    return next(filter(None, _tests(table, name, outcome, strict)), None)


def _tests(table: Table, name: str, outcome: Outcome, strict: bool) -> Iterator[str | None]:
    column, kind = table.frame[name], table.kinds[name]
    if kind in ("number", "date"):
        values = numbers(column, outcome.rows)
        empty = np.isnan(values)
    else:
        values = codes(column, outcome.rows)
        empty = values < 0
    yield by_sign(outcome, empty, "it is empty", "it is filled in", strict=strict)
    if empty.all():
        return
    if kind == "number":
        yield by_sign(outcome, empty | (values == 0), "it is zero or empty", "it is not zero", strict=strict)
        yield by_sign(outcome, values < 0, "it is negative", "it is not negative", strict=strict)
    # A stand-in for "nothing yet", such as None or 31 December 9999, works like an empty cell.
    early, counts = np.unique(values[~empty][:500], return_counts=True)
    if (
        counts.max() >= 10
        and name not in year_columns(table)
        and not (kind == "number" and early[counts.argmax()] == 0)
    ):
        usual = values == early[counts.argmax()]
        shown = typed(column.iloc[outcome.rows[usual.argmax()]])
        shown = "its usual text" if kind == "text" else f'"{shown}"'
        yield by_sign(outcome, usual, f"it is {shown}", f"it is not {shown}", strict=strict)
    if kind == "date" or name in year_columns(table):
        return  # The latest claims are the open ones, and that is fair to know.
    if kind == "number":
        yield _by_range(outcome, values)
    if kind != "number" or len(early) < 100:
        cells = pd.factorize(values, use_na_sentinel=False)[0]
        yield _by_lookup(outcome, cells)
        # Among many values, such as airports, one may well be the fair cause of a small class.
        if strict and cells.max() < FEW_VALUES and kind != "text":
            yield _by_value(outcome, column, cells)
    if kind == "text":
        yield _by_word(outcome, column, values)


def _by_range(outcome: Outcome, values: np.ndarray) -> str | None:
    """A range that holds nearly all of one class and little else."""
    by_class = [
        np.sort(values[(outcome.classes == which) & ~np.isnan(values)]) for which in range(len(outcome.sizes))
    ]
    for which, own in enumerate(by_class):
        if len(own) < MIN_CLASS_ROWS:
            continue
        low, high = own[len(own) // 50], own[-1 - len(own) // 50]
        counts = np.array([other.searchsorted(high, "right") - other.searchsorted(low) for other in by_class])
        revealed = outcome.revealed(counts) & (np.arange(len(counts)) == which)
        if revealed.any():
            return outcome.explain(f"it is from {figures(low)} to {figures(high)}", counts, revealed)
    return None


def _by_lookup(outcome: Outcome, cells: np.ndarray) -> str | None:
    """Each row's class is guessed from the other rows with its value, so that rare values prove nothing."""
    width = len(outcome.sizes)
    table = np.bincount(cells * width + outcome.classes, minlength=(cells.max() + 1) * width).reshape(
        -1, width
    )
    table = table[table.sum(axis=1) > 1]
    weighted = table * outcome.weights
    for which in np.flatnonzero(table.sum(axis=0) >= 0.9 * outcome.sizes):
        # The class's lead in each cell, once a row of each class in turn is taken out of it.
        lead = 2 * weighted[:, which] - weighted.sum(axis=1)
        without = lead[:, None] + np.where(np.arange(width) == which, -1, 1) * outcome.weights
        counts = (table * (without > 1e-9)).sum(axis=0)
        revealed = outcome.revealed(counts) & (np.arange(width) == which)
        if revealed.any():
            return outcome.explain("it has certain values", counts, revealed)
    return None


def _by_value(outcome: Outcome, column: pd.Series, cells: np.ndarray) -> str | None:
    """One value, such as "Confirmed", that most of a minority class has and no other row does."""
    for which in np.flatnonzero(outcome.sizes >= MIN_CLASS_ROWS):
        own = np.bincount(cells[outcome.classes == which])
        if own.max() >= outcome.sizes[which] / 2:
            seen = cells == own.argmax()
            counts = outcome.counts(seen)
            if (revealed := outcome.revealed(counts, one_way=True)).any():
                shown = typed(column.iloc[outcome.rows[seen.argmax()]])
                return outcome.explain(f'it is "{shown}"', counts, revealed)
    return None


def _by_word(outcome: Outcome, column: pd.Series, cells: np.ndarray) -> str | None:
    """A word in a note, such as "declined", which models would read."""
    used, cells = np.unique(cells, return_inverse=True)
    texts = column.cat.categories[np.maximum(used, 0)].str.slice(0, 300).str.lower().where(used >= 0, "")
    # A revealing word is in most of its class's notes, so a few notes of each class name the candidates.
    for which in range(len(outcome.sizes)):
        notes = texts[cells[outcome.classes == which][:40]]
        others = texts[cells[outcome.classes != which][:40]]
        own, rest = (
            pd.Series(part.str.findall(r"\w{2,}").map(set)).explode().value_counts()
            for part in (notes, others)
        )
        lead = own.sub(rest, fill_value=0)
        for word in lead[lead >= max(0.4 * len(notes), 2)].nlargest(3).index:
            seen = np.asarray(texts.str.contains(word, regex=False))[cells]
            if reason := by_sign(
                outcome, seen, f"it holds {a_word(word)}", f"it lacks {a_word(word)}", strict=False
            ):
                return reason
    return None


def a_word(word: str) -> str:
    """A word of free text may be somebody's name."""
    return f'"{word}"' if terms.is_of_the_trade(word) else "one particular word"
