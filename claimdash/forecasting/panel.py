"""Open claims at past dates, stacked as one table, so that the usual models can be back-tested on it.

Each test has rows of its own to learn from, labelled only with what was known on its date. A simple method's
answer is the exposure: the baseline is that method, and a model learns where it is off.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from claimdash.book.book import Column
from claimdash.book.chronology import tells_the_date
from claimdash.book.understanding import book_of
from claimdash.book.values import codes, draw
from claimdash.overview.standing import Standing
from claimdash.table import Finding, Table, cached

TO_PAY, FINAL, CLOSES = "Still to pay", "Final cost", "Closed within 12 months"
AGE, DELAY, PAID, RESERVE = "Days open", "Days to report", "Paid so far", "Reserve held"
SIMPLE, DATE, KEY = "Simple forecast", "Forecast date", "Claim's place"
LEARNS, TESTED = "Learned from for test", "Tested in"
# Of a test's outcome: how much is still a reserve, and what it comes to once that is projected.
UNSETTLED, PROJECTED = "Of which still reserved", "Projected outcome"
OWN_INPUTS = (AGE, DELAY, PAID, RESERVE)
BOOKKEEPING = (SIMPLE, DATE, KEY, LEARNS, TESTED, UNSETTLED, PROJECTED)
ONLY_TODAY = "The file has only today's value, and not the one on the earlier dates."
MOST_TO_LEARN = 30_000
AGE_LIMITS = np.array([30, 91, 182, 365, 547, 730, 1095, 1461, 1826, 2557, 3652])
USUAL_DRIFT, MOST_DRIFT = 0.05, 0.15  # A year.
TOKEN_RESERVE = 0.05  # Of the mean reserve, added to each, so that a claim with none still has a cost.
MARKS_OPEN = "Its value shows whether the claim is open today."

# Arrays of one length: "row" is a position in the source table, and the others are columns of the panel.
Block = dict[str, np.ndarray]
Simple = Callable[[Block], np.ndarray]


@dataclass(frozen=True, eq=False)
class Stack:
    """`learning` has a block for each of `tests`, and a last one for the `present` open claims."""

    source: Table
    target: str
    learning: Sequence[Block]
    tests: Sequence[Block]
    present: Block
    notes: Sequence[Finding] = ()


def part(block: Block, keep: np.ndarray) -> Block:
    return {name: values[keep] for name, values in block.items()}


def joined(blocks: Sequence[Block]) -> Block:
    return {name: np.concatenate([each[name] for each in blocks]) for name in blocks[0]}


def aged(ages: np.ndarray) -> np.ndarray:
    """A claim with no date is taken to be of the middle age."""
    return np.nan_to_num(ages.clip(0), nan=np.nanmedian(ages.clip(0)) if np.isfinite(ages).any() else 0)


def age_bands(ages: np.ndarray, fewest: int) -> np.ndarray:
    """Limits that leave at least this many of the ages in each band."""
    limits, ordered, below = list[int](), np.sort(ages), 0
    for limit in AGE_LIMITS:
        if (count := int(np.searchsorted(ordered, limit, "right"))) - below >= fewest <= len(ages) - count:
            limits, below = [*limits, limit], count
    return np.array(limits)


def shrunk(rate: float, variance: float) -> float:
    """A yearly rate, drawn toward nothing as far as it is uncertain. A fall is not counted on to go on."""
    return float(np.clip(rate * USUAL_DRIFT**2 / (USUAL_DRIFT**2 + variance), 0, MOST_DRIFT))


def assembled(stack: Stack, now: Standing, question: str, stale: list[str] | None) -> Table:
    """The source's cells are as they stood at the time, except the `stale`. None says that all are."""
    learning = [part(each, np.sort(draw(len(each["row"]), MOST_TO_LEARN))) for each in stack.learning]
    blocks = [
        *(pd.DataFrame(each | {LEARNS: float(turn)}) for turn, each in enumerate(learning)),
        *(pd.DataFrame(each | {TESTED: float(turn)}) for turn, each in enumerate(stack.tests)),
        pd.DataFrame(stack.present),
    ]
    own = pd.concat(blocks, ignore_index=True)
    table = stack.source.take(own.pop("row").to_numpy())
    own[DATE] = pd.to_datetime(own[DATE], unit="D").astype("datetime64[us]")
    if (delays := now.days_to_report(table)) is not None:
        own[DELAY] = delays
    own = own.astype({name: float for name in own if name != DATE})
    columns = {}
    if stale is None:  # Then only the present claims have these, and they are no inputs.
        columns = {name: Column(known="end", why_known=ONLY_TODAY) for name in (PAID, RESERVE) if name in own}
    theirs = [name for name in table.columns() if name not in own]
    money = [name for name in (stack.target, PAID, RESERVE) if name in own and name != CLOSES]
    columns = (
        {name: _as_input(now, name, stale is not None and name not in stale) for name in theirs}
        | dict.fromkeys(own, Column())
        | columns
    )
    book = replace(
        now.book,
        columns=columns,
        money=(*money, *(name for name in now.book.money if name in theirs)),
        measures=(*(name for name in now.book.measures if name in theirs), *own.columns.drop(DATE)),
    )
    return replace(
        table,
        name=now.claims.name,
        frame=pd.concat([table.frame[theirs], own], axis=1),
        kinds={**{name: table.kinds[name] for name in theirs}, **dict.fromkeys(own, "number"), DATE: "date"},
        book=book,
        findings=(*now.claims.findings, *stack.notes),
        reading=now.claims.reading,
        digest=f"{question}-{len(stack.tests)}-{now.rows.digest}",
        noun="open claim's snapshot",
        premiums=None,
        question=question,
    )


def _as_input(now: Standing, name: str, at_the_time: bool) -> Column:
    """A column that is no input is marked as known only at the end, with the reason."""
    table, book = now.claims, now.book
    column, why = book.columns[name], ""
    if table.kinds[name] == "date" or column.meaning == "year" or _follows_the_calendar(now, name):
        why = "It says how recent a claim is, and the recent ones that have closed are the quick ones."
    elif column.known != "arrival" and not at_the_time:
        why = ONLY_TODAY
    elif column.known == "end" or (
        column.known == "running" and (name in book.money or column.meaning == "status")
    ):
        why = column.why_known if column.known == "end" else f"{PAID} and {RESERVE} stand for it."
    elif column.known == "arrival" and name in marking_open(now):
        why = MARKS_OPEN
    elif table.kinds[name] == "text":
        why = "It is free text, which is often added to later."
    return replace(column, known="end" if why else "arrival", why_known=why)


@cached
def marking_open(now: Standing) -> list[str]:
    """Columns that are a status, whatever they are called: the open claims have values of their own."""
    is_open, found = now.money.open, []
    if is_open is None or not 0 < is_open.mean() < 1:
        return []
    for name in now.claims.columns():
        values = codes(now.claims.frame[name]) + 1
        opened, closed = (
            np.bincount(values[rows], minlength=values.max() + 1) for rows in (is_open, ~is_open)
        )
        opened_share, closed_share = opened / opened.sum(), closed / closed.sum()
        only_open = (opened >= 5) & (closed_share <= opened_share / 50)
        all_alike = opened_share.max() >= 0.99 and closed_share[opened.argmax()] < 0.8
        if opened_share[only_open].sum() >= 0.3 or (all_alike and opened.sum() >= 20):
            found.append(name)
    return found


def _follows_the_calendar(now: Standing, name: str) -> bool:
    claims = now.claims
    if claims.kinds[name] != "number" or not now.arrival:
        return False
    return tells_the_date(claims, name, now.arrival)


def is_panel(table: Table) -> bool:
    return table.question in ("open_cost", "closing")


def present_rows(panel: Table) -> np.ndarray:
    return np.flatnonzero(panel.frame[[LEARNS, TESTED]].isna().all(axis=1))


def target_of(panel: Table) -> str:
    return CLOSES if panel.question == "closing" else book_of(panel).money[0]


def spread_out(days: np.ndarray, most: int) -> np.ndarray:
    """Up to so many of these dates, with the latest, and a year apart where there is room."""
    days = np.sort(days)
    if len(days) <= most:
        return days
    wanted = days[-1] - min(365.25, (days[-1] - days[0]) / max(most - 1, 1)) * np.arange(most)
    return np.unique(days[np.abs(days[:, None] - wanted).argmin(axis=0)])
