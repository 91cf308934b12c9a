"""Whether the outcomes are final: open claims, periods that are too recent, and files of settled claims."""

import numpy as np
import pandas as pd

from claimdash.book import names
from claimdash.book.dates import (
    arrival_column,
    closing_dates,
    is_blank_when_recent,
    sampled_days,
    usual_order,
)
from claimdash.book.periods import Period, period_starts, suitable_period
from claimdash.book.roles import money_columns, task_of
from claimdash.book.values import label_counts, missing_shares, rank_correlation
from claimdash.table import Finding, Table, cached
from claimdash.wording import day

IMMATURE_MARGIN = 0.15
SAME_CALENDAR = 0.9
MIN_PERIOD_ROWS = 20


def _open_by_status(table: Table, name: str) -> np.ndarray | None:
    if table.kinds[name] != "category" or len(label_counts(table, name)) > 30:
        return None
    labels = list(label_counts(table, name).index)
    still_open = [text for text in labels if text in names.OPEN]
    is_status = name in names.STATUS or name in names.DECISION or any(text in names.CLOSED for text in labels)
    return table.frame[name].isin(still_open).to_numpy() if still_open and is_status else None


@cached
def open_claims(table: Table) -> tuple[np.ndarray, str] | None:
    """The rows that are still open, and what shows it: a status, a blank closing date or a reserve."""
    for name in table.columns("category"):
        if (still_open := _open_by_status(table, name)) is not None:
            return still_open, f"by {name}"
    for name in closing_dates(table):
        arrival = arrival_column(table)
        if name in names.CLOSING or (
            arrival and name not in names.ACTIVITY and is_blank_when_recent(table, name, arrival)
        ):
            blank = table.frame[name].isna().to_numpy()
            return (blank, f"no {name}") if blank.any() else None
    for name in money_columns(table):
        if name in names.RESERVE and name not in names.ESTIMATE:
            held = (table.frame[name] > 0).to_numpy()
            if 0 < held.mean() < 0.9:
                return held, f"{name} is above zero"
    return None


@cached
def undecided(table: Table, target: str) -> np.ndarray:
    """Rows whose outcome is blank or may still change. Where the outcome is the status, open is an answer."""
    blank = table.frame[target].isna().to_numpy()
    still_open = open_claims(table)
    if still_open and _can_change(table, target):
        return blank | still_open[0]
    return blank


def _can_change(table: Table, target: str) -> bool:
    fixed = target in names.ESTIMATE or target in names.COVER or target in names.RESERVE
    fixed |= target in names.ASKED and any(
        name in names.PAID or name in names.CLOSING for name in money_columns(table)
    )
    return target in money_columns(table) and task_of(table, target) == "regression" and not fixed


def period_of(table: Table, date: str) -> Period:
    return suitable_period(table, date, most=24)


@cached
def undecided_by_period(table: Table, target: str) -> pd.DataFrame | None:
    """Start, claims, undecided and their share, for each period of the date on which claims came in."""
    date = arrival_column(table)
    if date is None or not undecided(table, target).any():
        return None
    starts = period_starts(table, date, period_of(table, date))
    grouped = pd.Series(undecided(table, target)).groupby(starts).agg(["size", "sum", "mean"])
    return grouped.set_axis(["claims", "undecided", "share"], axis=1).rename_axis("start").reset_index()


@cached
def immature_from(table: Table, target: str) -> tuple[str, pd.Timestamp] | None:
    """The date column, and the start of the last periods that are far more undecided than the early ones."""
    periods, date = undecided_by_period(table, target), arrival_column(table)
    if periods is None or date is None or table.kinds[date] != "date":
        return None
    periods = periods[periods["claims"] >= MIN_PERIOD_ROWS]
    early = periods.iloc[: max(1, len(periods) // 3)]
    usual = early["undecided"].sum() / max(early["claims"].sum(), 1)
    noise = 2 * np.sqrt(usual * (1 - usual) / periods["claims"])
    high = (periods["share"] > usual + np.maximum(IMMATURE_MARGIN, noise)).to_numpy()
    if len(periods) < 3 or not high[-1] or high.all():
        return None
    return date, periods["start"].iloc[np.flatnonzero(~high)[-1] + 1]


@cached
def findings(table: Table, target: str) -> tuple[Finding, ...]:
    found = (_immature(table, target), _open_amounts(table, target), _settled_only(table, target))
    return tuple(finding for finding in found if finding)


def _immature(table: Table, target: str) -> Finding | None:
    if not (immature := immature_from(table, target)):
        return None
    date, start = immature
    recent, pending = (table.frame[date] >= start).to_numpy(), undecided(table, target)
    return Finding(
        "immature_periods",
        "warning",
        f"Recent claims are not decided yet: {pending[recent].mean():.0%} of those with {date} from "
        f"{day(start)} have no final {target}, against {pending[~recent].mean():.0%} before.",
        "Those that are decided are the quick ones. Leave out these periods whole, not just their "
        "open claims.",
        target,
        table.origin[recent],
    )


def _open_amounts(table: Table, target: str) -> Finding | None:
    still_open = open_claims(table)
    if not still_open or not _can_change(table, target):
        return None
    rows, sign = still_open
    return Finding(
        "open_claims",
        "warning" if rows.mean() >= 0.05 else "note",
        f"{rows.sum():,} of {len(table):,} claims are still open ({sign}), so their {target} is not final.",
        "A model learns these amounts as they stand today. For final costs, keep to periods that "
        "have closed.",
        target,
        table.origin[rows],
    )


@cached
def calendar_columns(table: Table, target: str) -> list[str]:
    """In a file of settled claims only, the columns that say how recent a claim is.

    They also say how quickly it must have settled to be in the file, which is hindsight about its cost.
    """
    arrival = arrival_column(table)
    if arrival is None or task_of(table, target) != "regression" or not _settled_only(table, target):
        return []
    return [
        name
        for name in table.columns("date", "number")
        if name != target
        and abs(rank_correlation(sampled_days(table, name), sampled_days(table, arrival))) > SAME_CALENDAR
    ]


def _settled_only(table: Table, target: str) -> Finding | None:
    """Every claim has a closing date, and the latest claims closed far sooner than the early ones."""
    closing = next((name for name in closing_dates(table) if missing_shares(table)[name] < 0.005), None)
    if closing is None or open_claims(table) or len(table) < 10 * MIN_PERIOD_ROWS:
        return None
    starts = {first: days for (first, last), days in usual_order(table).items() if last == closing}
    start = next(
        (name for name in starts if name in names.OCCURRED and name not in closing_dates(table)), None
    )
    start = start or arrival_column(table)
    if start not in starts:
        return None
    began = table.frame[start]
    early, late = began <= began.quantile(0.2), began >= began.quantile(0.9)
    days = (table.frame[closing] - began).dt.days
    if not days[late].mean() < 0.7 * days[early].mean():
        return None
    effect = ""
    if task_of(table, target) == "regression":
        recent, former = (table.frame[target][part].mean() for part in (late, early))
        effect = f", and their average {target} is {recent:,.0f} against {former:,.0f}"
    return Finding(
        "settled_only",
        "warning",
        "The file holds settled claims only, so its recent periods lack the slow ones. By "
        f"{start}, the latest "
        f"tenth of claims closed in {days[late].mean():,.0f} days on average against "
        f"{days[early].mean():,.0f} "
        f"for the earliest fifth{effect}.",
        f"Test on later periods of {closing}, and expect new claims to run longer than the recent ones here.",
        closing,
    )
