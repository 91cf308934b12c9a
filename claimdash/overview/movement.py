"""What changed between two dates, claim by claim."""

import datetime
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from claimdash.book import past
from claimdash.book.book import Mark
from claimdash.book.periods import month_end
from claimdash.book.timeline import timeline
from claimdash.book.understanding import book_of
from claimdash.errors import ClaimdashError
from claimdash.overview.standing import NIL, Standing
from claimdash.table import Table, cached
from claimdash.wording import day, listed


@dataclass(frozen=True, eq=False)
class Part:
    """Some claims, in the table of then or of now, and how far they moved a figure."""

    table: Table
    rows: np.ndarray
    change: float


@dataclass(frozen=True, eq=False)
class Movement:
    """`was` has each present claim's position among those of `then`, or -1.

    With no claim number it is None. Where the past is `rebuilt` from dates, nothing can reopen or leave.
    """

    since: Mark
    then: Standing
    now: Standing
    was: np.ndarray | None
    rebuilt: bool = False

    @property
    def since_when(self) -> str:
        return day(self.since.day) if self.since.day else self.since.name

    @cached_property
    def gone(self) -> np.ndarray:
        assert self.was is not None
        return np.bincount(self.was + 1, minlength=len(self.then.claims) + 1)[1:] == 0

    def earlier(self, values: np.ndarray) -> np.ndarray:
        """Values of then, for each claim of now. A new claim's is 0."""
        assert self.was is not None
        return np.append(values, np.zeros(1, values.dtype))[self.was]

    def amounts(self, name: str) -> tuple[np.ndarray, np.ndarray] | None:
        """Then and now, of "paid", "outstanding", "incurred" or "cost"."""
        if name == "cost" and self.then.cost_name != self.now.cost_name:
            return None
        then, now = (
            each.cost if name == "cost" else getattr(each.money, name) for each in (self.then, self.now)
        )
        return None if then is None or now is None else (np.nan_to_num(then), np.nan_to_num(now))

    def change(self, name: str) -> float | None:
        """Of the totals as they are printed, so that all three agree to the cent."""
        both = self.amounts(name)
        return both and round(round(float(both[1].sum()), 2) - round(float(both[0].sum()), 2), 2)

    def parts(self, name: str) -> dict[str, Part] | None:
        """New claims, rises, falls and claims that have gone. They add up to the change."""
        if self.was is None or (both := self.amounts(name)) is None:
            return None
        moves, new = both[1] - self.earlier(both[0]), self.was < 0
        rows = {"new": new, "up": ~new & (moves > NIL), "down": ~new & (moves < -NIL)}
        changes = {key: round(float(moves[own].sum()), 2) for key, own in rows.items()}
        changes["gone"] = round(-float(both[0][self.gone].sum()), 2) + 0.0
        # Fractions of a cent may leave one over. The largest part takes it.
        largest = max(changes, key=lambda key: abs(changes[key]))
        changes[largest] = round(changes[largest] + (self.change(name) or 0) - sum(changes.values()), 2)
        found = {key: Part(self.now.claims, np.flatnonzero(own), changes[key]) for key, own in rows.items()}
        return found | {"gone": Part(self.then.claims, np.flatnonzero(self.gone), changes["gone"])}

    @cached_property
    def roll_forward(self) -> dict[str, Part] | None:
        """Open then, with these added or taken away, is open now."""
        then, now = self.then.money.open, self.now.money.open
        if self.was is None or then is None or now is None:
            return None
        new, was_open = self.was < 0, self.earlier(then)
        rows = {
            "new_open": (self.now, new & now, 1),
            "reopened": (self.now, ~new & ~was_open & now, 1),
            "closed": (self.now, was_open & ~now, -1),
            "gone_open": (self.then, self.gone & then, -1),
        }
        return {
            key: Part(of.claims, np.flatnonzero(own), sign * int(own.sum()))
            for key, (of, own, sign) in rows.items()
        }

    def recoded(self, name: str) -> pd.DataFrame:
        """The claims whose cell in this column is another now: `before` and `after`, by their position."""
        assert self.was is not None
        kept = np.flatnonzero(self.was >= 0)
        cells = (self.then.claims.frame[name].iloc[self.was[kept]], self.now.claims.frame[name].iloc[kept])
        before, after = (
            each.to_numpy() if each.dtype.kind == "M" else each.astype(object).to_numpy() for each in cells
        )
        differs = (before != after) & ~(pd.isna(before) & pd.isna(after))
        found = pd.DataFrame({"before": before[differs], "after": after[differs]}, kept[differs])
        return found.astype(object).map(listed)


def earlier_marks(table: Table) -> list[Mark]:
    """What the claims can be compared with, latest first: the other extracts, or the months' ends."""
    book = book_of(table)
    if not past.is_continuous(table):
        return list(book.history.marks[-2::-1]) if past.has_history(table) else []
    days = np.unique(np.floor(pd.unique(timeline(table).moments)))
    days = days[np.isfinite(days)]
    if book.as_at is None or not len(days):
        return []
    if (
        len(days) > 1 and np.diff(days).min() >= 28
    ):  # Rows come a month or more apart, and nothing lies between.
        ends = [past.numbered_day(each) for each in days[::-1]]
    else:
        ends = [month_end(book.as_at, -back) for back in range(1, 121)]
    return [mark for end in ends if end < book.as_at and (mark := past.mark_on(table, end))]


@cached
def movement(now: Standing, since: datetime.date | None = None) -> Movement | None:
    """By default since the extract before, or in a ledger since the end of the month before."""
    table = now.rows
    if since and now.as_at and since >= now.as_at:
        raise ClaimdashError(
            f"The figures are as at {day(now.as_at)}. Compare them with an earlier date.", "since"
        )
    mark = past.mark_on(table, since) if since else next(iter(earlier_marks(table)), None)
    if mark:
        line, then = timeline(table), Standing(table, past.claims_at(table, mark), now.foreign)
        was = pd.Index(line.keys[line.rows_at(mark.moment)]).get_indexer(line.keys[line.rows_at()])
        return Movement(mark, then, now, was if now.book.claim else None)
    if since is None:
        return None
    earlier, kept = past.rebuilt_on(now.claims, since)
    was = pd.Index(kept).get_indexer(np.arange(len(now.claims)))
    return Movement(Mark(0, since, day(since)), Standing(earlier, earlier, now.foreign), now, was, True)


def as_data(moved: Movement) -> dict[str, object]:
    counts: dict[str, int | None] = dict.fromkeys(
        ("new", "new_open", "closed", "reopened", "gone", "gone_open")
    )
    if moved.was is not None:
        counts |= {"new": int((moved.was < 0).sum()), "gone": int(moved.gone.sum())}
        counts |= {key: len(part.rows) for key, part in (moved.roll_forward or {}).items()}
    if moved.rebuilt:
        counts |= dict.fromkeys(("reopened", "gone", "gone_open"))
    since = moved.since.day and moved.since.day.isoformat()
    return {"since": since, **counts, "paid": moved.change("paid"), "incurred": moved.change("incurred")}
