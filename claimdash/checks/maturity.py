"""Whether the outcomes are final: open claims, periods that are too recent, and files of settled claims."""

import numpy as np
import pandas as pd

from claimdash.book.book import COVER, EXPECTED
from claimdash.book.chronology import (
    tells_the_date,
    usual_order,
)
from claimdash.book.periods import Period, period_starts, suitable_period
from claimdash.book.position import open_rows
from claimdash.book.roles import task_of
from claimdash.book.understanding import book_of
from claimdash.book.values import missing_shares, value_labels
from claimdash.table import Finding, Table, cached
from claimdash.vocabulary import terms
from claimdash.wording import day, number

IMMATURE_MARGIN = 0.15
MIN_PERIOD_ROWS = 20


@cached
def open_claims(table: Table) -> tuple[np.ndarray, str] | None:
    """The rows that are still open, and what shows it: a status, a blank closing date or a reserve."""
    book = book_of(table)
    rows = open_rows(table, book)
    return (rows, f"by {book.open_by}") if rows is not None and rows.any() else None


def pending(table: Table, name: str) -> np.ndarray:
    """Rows whose cell is blank or says that it is not settled yet. The status speaks for itself."""
    if table.kinds[name] != "category" or name == book_of(table).open_by:
        return table.frame[name].isna().to_numpy()
    codes, labels = value_labels(table, name)
    return np.array([*(text in terms.OPEN for text in labels), True])[codes]


@cached
def undecided(table: Table, target: str) -> np.ndarray:
    """Rows whose outcome is blank or may still change. Where the outcome is the status, open is an answer."""
    blank = pending(table, target)
    still_open = open_claims(table)
    if still_open and _can_change(table, target):
        return blank | still_open[0]
    return blank


def _can_change(table: Table, target: str) -> bool:
    book = book_of(table)
    fixed = book.meaning(target) in (*EXPECTED, *COVER, "outstanding")
    return target in book.money and task_of(table, target) == "regression" and not fixed


def period_of(table: Table, date: str) -> Period:
    return suitable_period(table, date, most=24)


@cached
def undecided_by_period(table: Table, target: str) -> pd.DataFrame | None:
    """Start, claims, undecided and their share, for each period of the date on which claims came in."""
    date = book_of(table).arrival
    if date is None or not undecided(table, target).any():
        return None
    starts = period_starts(table, date, period_of(table, date))
    grouped = pd.Series(undecided(table, target)).groupby(starts).agg(["size", "sum", "mean"])
    return grouped.set_axis(["claims", "undecided", "share"], axis=1).rename_axis("start").reset_index()


@cached
def immature_from(table: Table, target: str) -> tuple[str, pd.Timestamp] | None:
    """The date column, and the start of the last periods that are far more undecided than the early ones."""
    periods, date = undecided_by_period(table, target), book_of(table).arrival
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
    recent, waiting = (table.frame[date] >= start).to_numpy(), undecided(table, target)
    return Finding(
        "immature_periods",
        "warning",
        f"Recent claims are not decided yet: {waiting[recent].mean():.0%} of those with {date} from "
        f"{day(start)} have no final {target}, against {waiting[~recent].mean():.0%} before.",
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
    arrival = book_of(table).arrival
    if arrival is None or task_of(table, target) != "regression" or not _settled_only(table, target):
        return []
    return telling_the_date(table, target, arrival)


def telling_the_date(table: Table, target: str, date: str) -> list[str]:
    return [
        name
        for name in table.columns("date", "number")
        if name != target and tells_the_date(table, name, date)
    ]


def _settled_only(table: Table, target: str) -> Finding | None:
    """Every claim has a closing date, and the latest claims closed far sooner than the early ones."""
    book = book_of(table)
    closing, start = book.first("close_date"), book.first("loss_date") or book.arrival
    if (
        closing is None
        or missing_shares(table)[closing] >= 0.005
        or (start, closing) not in usual_order(table)
    ):
        return None
    if open_claims(table) or book.repeats_claims or len(table) < 10 * MIN_PERIOD_ROWS:
        return None
    began = table.frame[start]
    early, late = began <= began.quantile(0.2), began >= began.quantile(0.9)
    days = (table.frame[closing] - began).dt.days
    if not days[late].mean() < 0.7 * days[early].mean():
        return None
    effect = ""
    if task_of(table, target) == "regression":
        recent, former = (table.frame[target][part].mean() for part in (late, early))
        effect = (
            f", and their average {target} is {number(recent, 'money')} against {number(former, 'money')}"
        )
    return Finding(
        "settled_only",
        "warning",
        f"The file holds settled claims only, so its recent periods lack the slow ones. By {start}, the "
        f"latest tenth of claims closed in {number(days[late].mean(), 'count')} days on average against "
        f"{number(days[early].mean(), 'count')} for the earliest fifth{effect}.",
        f"Test on later periods of {closing}, and expect new claims to run longer than the recent ones here.",
        closing,
    )
