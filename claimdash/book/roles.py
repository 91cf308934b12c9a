"""The parts that columns play in a study: its outcome, its exposure and its time."""

from typing import Literal

import numpy as np

from claimdash.book.book import LATE_DATES
from claimdash.book.chronology import year_columns
from claimdash.book.understanding import book_of
from claimdash.book.values import (
    is_whole,
    label_counts,
    missing_shares,
    sampled_distinct,
    sampled_values,
    value_labels,
    zero_share,
)
from claimdash.table import Table, cached
from claimdash.vocabulary import terms
from claimdash.wording import counted, spoken

Task = Literal["classification", "regression"]
MAX_CLASSES = 50
MAX_CODES = 12


@cached
def task_of(table: Table, target: str) -> Task:
    """Labels, flags and a few codes are classes. Money, counts and other measures are amounts."""
    table.require(target)
    if table.kinds[target] != "number":
        return "classification"
    if sampled_distinct(table, target) > MAX_CODES:
        return "regression"
    book, counts = book_of(table), table.frame[target].value_counts().sort_index()
    values = counts.index.to_numpy()
    if len(values) <= 2:
        return "classification"
    if len(values) > MAX_CODES or not is_whole(values) or target in book.money:
        return "regression"
    if book.meaning(target) in ("code", "status", "stage", "decision", "fraud"):
        return "classification"
    first, second, third = counts.to_numpy()[:3]
    falls_from_zero = values[0] == 0 and values[1] == 1 and first > 2 * second and second > 2 * third
    return (
        "regression"
        if falls_from_zero or book.meaning(target) in ("count", "claim_count")
        else "classification"
    )


@cached
def possible_targets(table: Table) -> list[str]:
    """Measures that vary, and categories with a workable number of classes."""
    book = book_of(table)
    numeric = {name for name in book.measures if table.frame[name].min() < table.frame[name].max()}
    labels = {
        name for name in table.columns("category") if 2 <= len(label_counts(table, name)) <= MAX_CLASSES
    }
    return [
        name for name in table.columns() if name in (numeric | labels) - {*book.personal, *book.identifiers}
    ]


def _filled_targets(table: Table) -> list[str]:
    return [
        name
        for name in possible_targets(table)
        if name not in year_columns(table) and missing_shares(table)[name] < 0.9
    ]


def _only_says_open(table: Table, name: str) -> bool:
    """Open or closed is no outcome: every claim closes in time."""
    book = book_of(table)
    return (
        name == book.open_by
        and len(set(value_labels(table, name)[1]) - set(book.open_statuses)) < 2
        and bool(book.money)
    )


@cached
def evident_target(table: Table) -> str | None:
    """An outcome by its meaning, else the claims' count or cost."""
    book = book_of(table)
    named = [
        *book.having("fraud")[::-1],
        *book.having("decision")[::-1],
        *(name for name in book.having("status", "stage") if not _only_says_open(table, name)),
        *book.having("claim_count"),
    ]
    costs = [
        name
        for name in book.money
        if book.meaning(name) in ("incurred", "cost", "paid", "payment", "claimed")
    ]
    return next((name for name in named + costs if name in _filled_targets(table)), None)


@cached
def likely_target(table: Table) -> str | None:
    """The evident one, or else the last column that could be one."""
    book, filled = book_of(table), _filled_targets(table)
    money = [name for name in book.having("amount") if name in filled]
    last = filled[-1:] if len(filled) > 1 and filled[-1] not in book.money[1:] else []
    classes = [name for name in filled if task_of(table, name) == "classification"]
    return evident_target(table) or next(iter(last + money + classes[::-1] + filled[::-1]), None)


@cached
def exposure_column(table: Table, target: str) -> str | None:
    """The time at risk, for a count or an amount that is often zero. The size of a known claim has none."""
    book = book_of(table)
    name = book.first("exposure")
    if name in (None, target) or task_of(table, target) != "regression":
        return None
    assert name is not None
    often_zero = zero_share(table, target) >= 0.2 or book.meaning(target) in (
        "count",
        "claim_count",
    )
    usable = missing_shares(table)[name] < 0.05 and sampled_distinct(table, name) > 1
    return name if often_zero and usable and np.mean(sampled_values(table, name) > 0) > 0.95 else None


@cached
def time_column(table: Table, target: str) -> str | None:
    """The date or year to test later periods on: when the outcome became known, if every outcome has one."""
    book, known = book_of(table), table.frame[target].notna().to_numpy()
    for name in book.having(*LATE_DATES, "as_at"):
        dated = table.frame[name].notna().to_numpy()
        usable = (
            name != target and table.kinds[name] in ("date", "number") and sampled_distinct(table, name) > 1
        )
        # An export's own time differs by seconds.
        usable = usable and (table.kinds[name] != "date" or np.ptp(sampled_values(table, name)) >= 28)
        if (
            usable
            and (dated & known).sum() >= 0.995 * known.sum()
            and not _sorts_outcomes(table, target, name)
        ):
            return name
    return book.arrival if book.arrival != target else None


def _sorts_outcomes(table: Table, target: str, late: str) -> bool:
    """Where one outcome takes longer, an old claim that was decided lately gives that outcome away."""
    arrival = book_of(table).arrival
    if table.kinds[target] != "category" or not {late, arrival} <= set(table.columns("date")):
        return False
    waits = (
        (table.frame[late] - table.frame[arrival])
        .dt.days.groupby(table.frame[target])
        .agg(["median", "size"])
    )
    usual = waits["median"][waits["size"] >= 20]
    return bool(usual.max() - usual.min() > 30)


def value_words(table: Table, name: str, value: str) -> str:
    """An outcome as people say it: fraud, and not fraud_reported "Y"; or "Denied"."""
    if value.casefold() in terms.YES:
        return "fraud" if book_of(table).meaning(name) == "fraud" else spoken(name)
    speaks = len(value) > 3 and any(map(str.isalpha, value)) and value.casefold() != "false"
    return f'"{value}"' if speaks else f'{spoken(name)} "{value}"'


def counted_with(table: Table, name: str, value: str, count: int) -> str:
    """Such as 59 frauds, or 59 "Denied" claims."""
    words = value_words(table, name, value)
    if words == "fraud" or words.startswith('"'):
        return counted(count, words if words == "fraud" else f"{words} claim")
    return f"{counted(count, 'claim')} with {words}"
