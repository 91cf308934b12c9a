"""What was known when: columns that exist only after the outcome, or that grow while a claim is handled."""

import numpy as np

from claimdash.book import names
from claimdash.book.dates import closing_dates, is_term, sampled_days, usual_order
from claimdash.book.ledger import money_sums
from claimdash.book.roles import measures, money_columns
from claimdash.book.values import codes, forms_runs, numbers, rank_correlation, sample
from claimdash.table import Table, cached

RESTATES = 0.97
ROWS = 1500


@cached
def known_at_closing(table: Table) -> dict[str, str]:
    """Closing dates and whatever restates them, each with its reason."""
    closing = closing_dates(table)
    reasons = dict.fromkeys(closing, "This date is known only after the claim has been worked on or closed.")
    for name in measures(table) + table.columns("category"):
        restated = next(filter(None, (_restated(table, name, date) for date in closing[:3])), None)
        if restated:
            reasons[name] = f"It restates {restated}, which is known only once the claim is closed."
        elif name in names.CLOSING and (
            name in names.DURATION or name in names.TIME_UNIT or name in money_columns(table)
        ):
            reasons[name] = "Its name says that it is known only once the claim is closed."
    return reasons


@cached
def _clocks(table: Table, closing: str) -> tuple[dict[str, np.ndarray], list[np.ndarray]]:
    """The closing date and the days up to it; then the same for the dates that are known earlier."""
    end = sampled_days(table, closing)
    rows = np.flatnonzero(~np.isnan(end))[:ROWS]
    early = {
        name: sampled_days(table, name)[rows]
        for name in table.columns("date")
        if name not in closing_dates(table)
    }
    starts = list(early.items())[:6]
    late = {closing: end[rows]} | {
        f"the time from {name} to {closing}": end[rows] - days for name, days in starts
    }
    between = [first - second for index, (_, first) in enumerate(starts) for _, second in starts[:index]]
    return late, [*early.values(), *between]


def _restated(table: Table, name: str, closing: str) -> str | None:
    """Where claims close quickly every date follows the closing date, which must therefore fit best."""
    late, early = _clocks(table, closing)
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


@cached
def running_figures(table: Table, target: str) -> list[str]:
    """Columns that change while a claim is handled: fair at a review, hindsight on its first day."""
    hints = (names.PAID, names.RESERVE, names.INCURRED, names.RECOVERY, names.NET)
    running = {name for name in money_columns(table) if any(name in hint for hint in hints)}
    running |= {name for rule in money_sums(table) if rule.total not in names.ASKED for name in rule.columns}
    running -= {
        name for name in running if name in names.ESTIMATE or name in names.COVER or name in names.ASKED
    }
    running |= {name for name in table.columns("category") if name in names.STATUS or name in names.DECISION}
    running |= {
        later
        for earlier, later in usual_order(table)
        if earlier in names.REPORTED and later not in closing_dates(table) and not is_term(table, later)
    }
    return [name for name in table.columns() if name in running and name != target]
