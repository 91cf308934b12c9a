"""When each column is known: when the claim comes in, while it runs, or only at its end."""

import numpy as np

from claimdash.book.book import COVER, EXPECTED, LATE_DATES
from claimdash.book.chronology import sampled_days, usual_order
from claimdash.book.ledger import money_sums
from claimdash.book.meanings import growing
from claimdash.book.meanings.draft import Draft
from claimdash.book.values import (
    codes,
    forms_runs,
    numbers,
    rank_correlation,
    sample,
    zero_share,
)
from claimdash.table import Table, cached
from claimdash.vocabulary import names

RESTATES = 0.97
ROWS = 1500
OFTEN_NIL = 0.02
RUNNING = (
    "paid",
    "payment",
    "outstanding",
    "incurred",
    "recovery",
    "expense",
    "part",
    "movement",
    "status",
    "stage",
    "decision",
    "fraud",
    "as_at",
)


def find(draft: Draft) -> None:
    for name in growing.columns(draft):
        why = "It seems to grow while a claim runs: slow claims have values that the newest ones lack."
        draft.note(name, known="running", why_known=why)
    for name in _running(draft):
        draft.note(name, known="running", why_known="It changes while the claim is handled.")
    for name, why in _at_the_end(draft).items():
        draft.note(name, known="end", why_known=why)


def _running(draft: Draft) -> set[str]:
    """Running figures, whatever is in a sum with money, and dates after the report."""
    book = draft.book
    summed = {
        name
        for rule in money_sums(draft.table, book)
        if book.meaning(rule.total) != "claimed"
        for name in rule.columns
    }
    later = {later for earlier, later in usual_order(draft.table) if book.meaning(earlier) == "report_date"}
    # Nobody claims nothing, so a cost that is often nil is what was paid.
    costs = [n for n in book.having("cost") if n in names.COST or zero_share(draft.table, n) > OFTEN_NIL]
    costs += [name for name in book.having("amount") if _follows_the_status(draft, name)]
    early = book.having(*COVER, *EXPECTED, "cover_date", "origin_date", "loss_date")
    # Such as "Reserve at 12 months", which is no amount by its name.
    named = [
        name
        for name in book.columns
        if (
            name in names.LATER
            or (book.meaning(name) is None and name in book.measures and name in names.RESERVE)
        )
        and name not in (*draft.said, *book.identifiers)
        and not (name in names.FIRST or name in names.NOT_THE_CLAIM or name in names.ASKED)
    ]
    return ({*book.having(*RUNNING), *summed, *later, *costs} - set(early)) | set(named)


def _follows_the_status(draft: Draft, name: str) -> bool:
    """An amount of no known meaning that claims of one status never have, while many of another do."""
    rows = draft.table.frame.iloc[sample(draft.table)]
    for outcome in draft.book.having("status", "stage", "decision"):
        held = rows[name].fillna(0).ne(0).groupby(rows[outcome]).agg(["mean", "size"])
        shares = held["mean"][held["size"] >= 20]
        if shares.min() <= OFTEN_NIL and shares.max() >= 0.3:
            return True
    return False


def _at_the_end(draft: Draft) -> dict[str, str]:
    """Closing dates and whatever restates them, such as "Days to settle"."""
    table, book = draft.table, draft.book
    closing = tuple(name for name in book.having(*LATE_DATES) if table.kinds[name] == "date")
    reasons = dict.fromkeys(closing, "This date is known only after the claim has been worked on or closed.")
    for name in (*book.measures, *table.columns("category")):
        restated = next(filter(None, (_restated(table, name, date, closing) for date in closing[:3])), None)
        settled = (
            name in book.money and book.meaning(name) not in (*COVER, *EXPECTED) and name not in draft.said
        )
        if restated:
            reasons[name] = f"It restates {restated}, which is known only once the claim is closed."
        elif name in names.CLOSING and (name in names.DURATION or name in names.TIME_UNIT or settled):
            reasons[name] = "Its name says that it is known only once the claim is closed."
    return reasons


@cached
def _clocks(
    table: Table, closing: str, late_dates: tuple[str, ...]
) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
    """The closing date and the days up to it; then the same for the dates that are known earlier."""
    end = sampled_days(table, closing)
    rows = np.flatnonzero(~np.isnan(end))[:ROWS]
    early = {
        name: sampled_days(table, name)[rows] for name in table.columns("date") if name not in late_dates
    }
    starts = list(early.items())[:6]
    late = {closing: end[rows]} | {
        f"the time from {name} to {closing}": end[rows] - days for name, days in starts
    }
    between = [first - second for index, (_, first) in enumerate(starts) for _, second in starts[:index]]
    return late, [*early.values(), *between]


def _restated(table: Table, name: str, closing: str, late_dates: tuple[str, ...]) -> str | None:
    """Where claims close quickly every date follows the closing date, which must therefore fit best."""
    late, early = _clocks(table, closing, late_dates)
    rows = sample(table)[np.flatnonzero(~np.isnan(sampled_days(table, closing)))[:ROWS]]
    if table.kinds[name] == "number":
        values = numbers(table.frame[name], rows)
        fits = {what: abs(rank_correlation(values, days)) for what, days in late.items()}
        best = max(fits, key=fits.__getitem__)
        if fits[best] >= RESTATES and all(
            1 - fits[best] < 0.7 * (1 - abs(rank_correlation(values, days))) for days in early
        ):
            return best
    labels = codes(table.frame[name], rows)
    for what, days in late.items():
        changes = _changes(labels, days)
        if forms_runs(labels[np.argsort(days, kind="stable")]) and all(
            changes < _changes(labels, other) for other in early
        ):
            return what
    return None


def _changes(labels: np.ndarray, days: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(labels[np.argsort(days, kind="stable")])))
