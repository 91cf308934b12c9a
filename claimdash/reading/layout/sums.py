"""The arithmetic of totals: whether a row's amounts add up a run of claims."""

from typing import NamedTuple

import numpy as np

from claimdash.reading.layout.sheet import Sheet

NO_MATCH = -1
MOST_AMOUNTS = 40  # Enough to tell a total by, however wide the sheet.


class Mismatch(NamedTuple):
    row: int
    stated: float
    actual: float


class Runs:
    """One column's running total over the claims. A run starts and ends at a row that is no claim."""

    def __init__(self, values: np.ndarray, claims: np.ndarray) -> None:
        counted = np.where(claims, np.nan_to_num(values), 0)
        self.values, self.breaks = values, np.concatenate([[0], np.flatnonzero(~claims), [len(claims)]])
        self.sums, self.terms = np.append(0, counted.cumsum()), np.append(0, (counted != 0).cumsum())
        self.filled = np.append(0, (claims & ~np.isnan(values)).cumsum())
        self.unit = 1.0 if (counted % 1 == 0).all() else 0.01

    @property
    def whole(self) -> float:
        return float(self.sums[-1])

    def close(
        self, stated: np.ndarray, actual: np.ndarray | float, terms: np.ndarray | int = 0
    ) -> np.ndarray:
        """A total may be shown rounded, and so may each of many amounts that it was added up from."""
        shown = np.where((stated % 1 == 0) & (np.abs(stated) >= 100), 0.5, 0.0051)
        parts = np.where(np.asarray(terms) > 3, self.unit * np.sqrt(terms), 0.0)
        return np.abs(stated - actual) <= shown + np.minimum(parts, 1e-3 * np.abs(stated)) + 1e-11 * np.abs(
            stated
        )

    def terms_added(self, rows: np.ndarray) -> np.ndarray:
        """How many amounts each row adds up, above it, below it or in all. NO_MATCH if it adds up none."""
        stated = self.values[rows]
        ordered = self.breaks[np.argsort(self.sums[self.breaks], kind="stable")]
        found = np.where(self.close(stated, self.whole, self.terms[-1]), self.terms[-1], NO_MATCH)
        for side in (-1, 1):
            wanted = self.sums[rows] + side * stated
            for step in (0, 1):
                ends = ordered[(self.sums[ordered].searchsorted(wanted) - step).clip(0, len(ordered) - 1)]
                terms = side * (self.terms[ends] - self.terms[rows])
                fits = self.close(stated, side * (self.sums[ends] - self.sums[rows]), terms.clip(0))
                found = np.maximum(found, np.where(fits & (terms >= 0), terms, NO_MATCH))
        return found

    def last_run(self, rows: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sum and count of the claims since the total before each row."""
        earlier = np.append(0, totals)
        starts = earlier[self.filled[earlier].searchsorted(self.filled[rows]).clip(1) - 1]
        return self.sums[rows] - self.sums[starts], self.filled[rows] - self.filled[starts]

    def mismatch(self, totals: np.ndarray) -> Mismatch | None:
        """The first total that is no run's sum, nor the count or average of its claims or of all."""
        stated = self.values[totals]
        run, count = self.last_run(totals, totals)
        right = np.isnan(stated) | (self.terms_added(totals) != NO_MATCH)
        for total, size in ((run, count), (self.whole, self.filled[-1])):
            right |= self.close(stated, size) | self.close(stated, total / np.maximum(size, 1))
        if right.all():
            return None
        at = int(np.argmin(right))
        nearest = min(run[at], self.whole, key=lambda total: abs(total - stated[at]))
        return Mismatch(int(totals[at]), float(stated[at]), float(nearest))

    def stated_whole(self, totals: np.ndarray) -> float | None:
        """What the file says that the column comes to: its grand total, or else its subtotals together."""
        stated = self.values[totals]
        stated = stated[~np.isnan(stated)]
        if not len(stated):
            return None
        nearest = min([*stated, stated.sum()], key=lambda total: round(abs(total - self.whole), 2))
        said_right = self.close(np.array(nearest), self.whole, self.terms[-1])
        return float(nearest) if said_right or (self.mismatch(totals) and nearest * self.whole > 0) else None


def added_up(sheet: Sheet, rows: np.ndarray, claims: np.ndarray) -> np.ndarray:
    """For each row, the most amounts that it adds up in any column, if most of its amounts are such sums."""
    most, matched, stated = np.full(len(rows), NO_MATCH), np.zeros(len(rows), int), np.zeros(len(rows), int)
    for at in sheet.amounts[:MOST_AMOUNTS] if len(rows) else ():
        if not sheet.columns[at].matching(r"\d", rows).any():
            continue
        runs = Runs(sheet.amount(at), claims)
        terms, said = runs.terms_added(rows), np.nan_to_num(runs.values[rows]) != 0
        most = np.maximum(most, np.where(said, terms, terms.clip(max=0)))
        matched, stated = matched + (said & (terms > 0)), stated + said
    return np.where((2 * matched >= stated) | (most > 5), most, NO_MATCH)
