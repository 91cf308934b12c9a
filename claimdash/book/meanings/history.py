"""What one row is: a claim, a payment, a claim as at a date, a part of a claim, or a policy."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from claimdash.book import periods, sequence
from claimdash.book.book import COVER, ROWS, History
from claimdash.book.meanings import entries
from claimdash.book.meanings.draft import BY_NAME, BY_USER, Draft
from claimdash.book.position import open_rows
from claimdash.book.values import (
    codes,
    equal_rows,
    missing_shares,
    numbers,
    steady_share,
    zero_share,
)
from claimdash.decisions import Row
from claimdash.table import Answer, Table
from claimdash.vocabulary import names
from claimdash.wording import quoted

FEW_REPEATS = 0.1
STUDIED_ROWS = 200_000


class Steps:
    """From each of a claim's rows to its next, in a sample of the claims that have several different rows."""

    def __init__(self, draft: Draft) -> None:
        table = self.table = draft.table
        self.keys = keys = sequence.claim_keys(table, draft.book.claim)
        rows = np.flatnonzero(np.bincount(keys)[keys] > 1)
        self.share = len(rows) / len(table)
        self.rows = rows[keys[rows] % (1 + len(rows) // STUDIED_ROWS) == 0]
        copies = equal_rows(table, table.columns(), self.rows) != self.rows
        asked = draft.asked.one_row != "all" or draft.asked.row_is
        if (
            not asked
            and len(self.rows)
            and copies.sum() >= 0.95 * (len(self.rows) - len(np.unique(keys[self.rows])))
        ):
            self.rows, self.share = rows[:0], 0.0  # Rows exported twice are duplicates, and no history.
        self.order(History())

    def order(self, history: History, once_a_date: bool = False) -> None:
        rows, moments = self.rows, sequence.times(self.table, history)[self.rows]
        if once_a_date:  # Where claimants share a number, there is no telling whose next row is whose.
            crowded = self.keys[rows][sequence.occurrences(self.keys[rows], moments) > 0]
            clear = ~np.isin(self.keys[rows], crowded)
            rows, moments = (rows[clear], moments[clear]) if clear.any() else (rows, moments)
        self.sorted = rows[sequence.in_order(self.keys[rows], moments, history.newest_first)]

    def of(self, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A column's value before and after each step between filled cells, and the row after."""
        column = self.table.frame[name]
        values = (
            numbers(column, self.sorted)
            if self.table.kinds[name] in ("number", "date")
            else codes(column, self.sorted)
        )
        filled = ~column.isna().to_numpy()[self.sorted]
        rows, values = self.sorted[filled], values[filled]
        same = self.keys[rows[1:]] == self.keys[rows[:-1]]
        return values[:-1][same], values[1:][same], rows[1:][same]

    @cached_property
    def parts(self) -> str | None:
        """A claimant's number, a cover or a head of cost that is another on each of a claim's rows."""
        for name in self.table.columns("number", "category", "identifier") if len(self.rows) else ():
            column = self.table.frame[name]
            labels = column.cat.categories[:30] if self.table.kinds[name] == "category" else ()
            heads = len(labels) > 1 and all(label in names.HEAD for label in labels)
            if heads or (name in names.PART and not names.is_money(name)):
                again = sequence.occurrences(self.keys[self.rows], codes(column, self.rows)) > 0
                if again.mean() < 0.05:
                    return name
        return None

    def varies(self, name: str) -> float:
        before, after, _ = self.of(name)
        return float(np.mean(before != after)) if len(before) else 0.0


def find_clock(draft: Draft, steps: Steps) -> None:
    """The column that puts one claim's rows in order. It comes before the other dates' meanings."""
    table = draft.table
    if not len(steps.rows):
        return
    source = draft.book.first("source")
    across = bool(source and steps.varies(source) > 0.8)
    said = draft.book.first("transaction_date", "as_at")
    full = [name for name in draft.free("date") if missing_shares(table)[name] < 0.3]
    changes = {name: steps.varies(name) for name in full}
    stated = [name for name in full if name in names.AS_AT and changes[name] > 0.3]
    paying = [name for name in full if _dates_a_payment(name) and changes[name] > (0.6 if across else 0)]
    others = [
        name
        for name in full
        if changes[name] > 0.6
        and not any(name in hint for hint in (names.OCCURRED, names.REPORTED, names.CLOSING))
        and not steps.parts  # Each claimant or cover has dates of its own.
    ]
    counters = [
        name
        for name in draft.free("number", "category")
        if _names_periods(table, name) and steps.varies(name) > 0.6 and name not in names.OCCURRED
    ]
    counters.sort(key=steps.varies, reverse=True)
    if said:
        clock: str | None = said
    elif stated or paying:
        clock = max(stated or paying, key=changes.__getitem__)
        draft.give(clock, "as_at" if stated else "transaction_date")
    else:
        clock = next(iter([*sorted(others, key=changes.__getitem__, reverse=True), *counters]), None)
        clock = source if across and changes.get(clock or "", 0) < 0.95 else clock
    if clock:
        before, after, _ = steps.of(clock)
        backwards = table.kinds[clock] in ("date", "number") and np.sum(after < before) > 4 * np.sum(
            after > before
        )
        draft.set(history=History(clock, newest_first=bool(backwards)))
    if clock and table.kinds[clock] == "date":
        draft.give(clock, "transaction_date", "It changes from one of a claim's rows to the next.")


def _names_periods(table: Table, name: str) -> bool:
    if (name in names.SEQUENCE or name in names.AS_AT) and not names.is_money(name):
        return True
    labels = table.frame[name].cat.categories[:200] if table.kinds[name] == "category" else ()
    return len(labels) > 1 and all(periods.place(label) for label in labels)


def _dates_a_payment(name: str) -> bool:
    return (
        name in names.PAID or name in names.TRANSACTION or name in names.PAYMENT
    ) and name not in names.ACTIVITY


def different_claims(draft: Draft, steps: Steps) -> bool:
    """Two branches may both start at number 1. One claim has one loss date."""
    loss = draft.book.first("loss_date")
    return bool(loss and steps.varies(loss) > 0.6)


def find_row(draft: Draft, steps: Steps) -> None:
    """After the amounts have been found to be flows or balances."""
    row, why = (draft.asked.row_is, BY_USER) if draft.asked.row_is else _row(draft, steps)
    draft.set(row=row, why_row=why)
    if not draft.book.repeats_claims and draft.asked.one_row == "all":  # Then nothing is combined.
        for name in (name for name in draft.book.money if draft.book.columns[name].why_combines != BY_USER):
            draft.note(name, combines=None, why_combines="")
        draft.set(findings=tuple(each for each in draft.book.findings if not each.answers))
    clock = draft.book.history.clock
    if clock and draft.table.kinds[clock] == "date" and clock not in draft.said:
        meaning = {"payment": "transaction_date", "snapshot": "as_at"}.get(row, "activity_date")
        draft.note(clock, meaning=meaning)
    if row == "snapshot" and draft.book.claim:
        draft.set(history=replace(draft.book.history, whole=_are_whole(draft, steps)))
    if row in ("payment", "part"):
        entries.find(draft)


def _row(draft: Draft, steps: Steps) -> tuple[Row, str]:
    book, clock = draft.book, draft.book.history.clock
    if book.history.whole:
        return "snapshot", f'The same rows recur under each "{clock}".'
    if not len(steps.rows):
        return _claim_or_policy(draft)
    if different_claims(draft, steps):
        return "claim", f'Rows that share a "{book.claim}" have different loss dates.'
    running = [name for name in book.money if book.meaning(name) not in COVER]
    flows = [name for name in running if book.columns[name].combines == "flow"]
    balances = [name for name in running if book.columns[name].combines == "balance"]
    named = book.columns[clock].why if clock else ""
    if clock and book.meaning(clock) == "source":
        return (
            "payment" if flows and not balances else "snapshot",
            "The same claims are in more than one file or sheet.",
        )
    if steps.share < FEW_REPEATS and named not in (BY_NAME, BY_USER):
        return "claim", f'Nearly every row has its own "{book.claim}".'
    if clock:
        paying = book.meaning(clock) != "as_at" and (flows or (named == BY_NAME and not balances))
        return "payment" if paying else "snapshot", f'Each "{book.claim}" has a row for each "{clock}".'
    if paying := [name for name in flows if name in names.PAYMENT]:
        return "payment", f'"{book.claim}" repeats, with a "{paying[0]}" on each row.'
    if balances:
        return "snapshot", f'"{book.claim}" repeats, and "{balances[0]}" runs on from row to row.'
    return "part", _why_parts(draft, steps, flows)


def _why_parts(draft: Draft, steps: Steps, flows: list[str]) -> str:
    """Claimants or covers tell a claim's parts apart. With no such column, the rows could be anything."""
    book = draft.book
    labels = [
        name
        for name in draft.table.columns("category", "identifier", "text")
        if book.meaning(name) != "status"
    ]
    if telling := steps.parts or next((n for n in labels if steps.varies(n) > 0.6), None):
        return f'"{book.claim}" repeats, with a row for each "{telling}".'
    if (
        flows
        and not book.findings
        and (book.having("outstanding", "incurred") or not _rise_and_fall(steps, flows))
    ):
        draft.ask(
            f'"{book.claim}" repeats, and nothing shows whether its rows are parts of a claim or '
            "the same claim "
            f"at different times. {quoted(flows)} {'is' if len(flows) == 1 else 'are'} added up.",
            book.claim,
            *(Answer(ROWS[row], {"row_is": row}) for row in ("part", "snapshot")),
        )
    return f'"{book.claim}" repeats, and no date changes with it.'


def _rise_and_fall(steps: Steps, flows: list[str]) -> bool:
    return all((after < before).any() and (after > before).any() for before, after, _ in map(steps.of, flows))


def _claim_or_policy(draft: Draft) -> tuple[Row, str]:
    book = draft.book
    if book.claim:
        return "claim", f'Each row has its own "{book.claim}".'
    costs = book.having("claim_count", "cost", "incurred", "paid")
    rare = [name for name in costs if zero_share(draft.table, name) > 0.7]
    if not book.having("loss_date", "report_date", "status"):
        if rare:
            return "policy", f'"{rare[0]}" is zero on most rows.'
        if not costs and not book.having("claimed", "fraud") and (cover := book.first("premium", "exposure")):
            return "policy", f'It has "{cover}", and nothing about claims.'
    return "claim", "No claim number repeats."


def _are_whole(draft: Draft, steps: Steps) -> bool:
    """Whole extracts keep their closed claims, or list only the open ones. A list of changes does neither."""
    turns = pd.factorize(sequence.times(draft.table, draft.book.history), sort=True)[0]
    earlier, still_open = turns < turns.max(), open_rows(draft.table, draft.book)
    if not earlier.any():
        return False
    places = steps.keys * (turns.max() + 2) + turns
    stays = np.isin(places + 1, places, kind="table" if places.max() < 50_000_000 else None)
    kept = pd.Series(stays[earlier]).groupby(turns[earlier]).mean()
    if still_open is not None and still_open.all():
        return bool(kept.min() > 0.1)
    closed = earlier & (~still_open if still_open is not None else True)
    return bool(kept.min() > 0.5 and closed.any() and stays[closed].mean() > 0.5)


def find_repeated_figures(draft: Draft) -> None:
    """A premium on each of a policy's claims, or a figure that a join put on several rows, counts once."""
    table, policy = draft.table, draft.book.first("policy")
    once = {
        name: key
        for name, key in table.reading.repeated.items()
        if name in draft.book.measures and key in table.kinds
    }
    for name in draft.book.having("premium", "sum_insured") if policy and draft.book.row != "policy" else ():
        if policy and steady_share(codes(table.frame[policy]), codes(table.frame[name])) > 0.5:
            once.setdefault(name, policy)
    for name, key in once.items():
        if (
            draft.book.columns[name].why_combines != BY_USER
            or draft.book.columns[name].combines == "standing"
        ):
            draft.note(
                name,
                combines="standing",
                why_combines=f'It is repeated on the rows of one "{key}".',
                once_per=key,
            )
