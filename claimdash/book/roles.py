"""The part that each column plays: the outcome, money, exposure, time, groups and personal data."""

from typing import Literal

import numpy as np

from claimdash.book import names
from claimdash.book.dates import arrival_column, closing_dates, year_columns
from claimdash.book.identity import duplicate_ids, group_column, group_ids, identifier_columns
from claimdash.book.personal import personal_data
from claimdash.book.values import (
    is_whole,
    label_counts,
    missing_shares,
    numbers,
    sample,
    sampled_distinct,
    sampled_values,
)
from claimdash.table import Table, cached

__all__ = [
    "duplicate_ids",
    "exposure_column",
    "group_column",
    "group_ids",
    "likely_target",
    "measures",
    "money_columns",
    "personal_columns",
    "possible_targets",
    "task_of",
    "time_column",
]

Task = Literal["classification", "regression"]
MAX_CLASSES = 50
MAX_CODES = 12


def personal_columns(table: Table) -> list[str]:
    return list(personal_data(table))


@cached
def measures(table: Table) -> list[str]:
    """Number columns that measure something, and don't merely name it."""
    naming = {*identifier_columns(table), *personal_data(table)}
    return [name for name in table.columns("number") if name not in naming]


@cached
def money_columns(table: Table) -> list[str]:
    """Columns of money, with the one that best says what a claim costs first."""
    found = [name for name in measures(table) if name not in year_columns(table) and _is_money(table, name)]
    return sorted(found, key=lambda name: (missing_shares(table)[name] > 0.5, _money_rank(name)))


def _is_money(table: Table, name: str) -> bool:
    values = sampled_values(table, name)
    sizes = np.abs(values[values != 0])
    if len(sizes) == 0 or name in names.NOT_MONEY or name in names.EXPOSURE:
        return False
    hints = (
        names.AMOUNT,
        names.PAID,
        names.RESERVE,
        names.INCURRED,
        names.RECOVERY,
        names.ESTIMATE,
        names.COVER,
    )
    if any(name in hint for hint in hints):
        return bool(sizes.max() > 20 or not is_whole(sizes))
    low, middle, high = np.quantile(sizes, [0.1, 0.5, 0.9])
    if sampled_distinct(table, name) < min(20, len(values) / 2) or middle < 20:
        return False
    if name in names.CLAIM:
        return True
    in_cents = np.allclose(sizes * 100, np.round(sizes * 100), rtol=1e-12, atol=1e-4) and not is_whole(
        sizes * 10
    )
    return bool(high > 3 * low and (in_cents or (not is_whole(sizes) and middle > 100)))


def _money_rank(name: str) -> int:
    if name in names.HISTORY or (name in names.COVER and name not in names.CLAIM):
        return 7
    if name in names.RESERVE or (name in names.RECOVERY and name not in names.NET):
        return 6
    if name in names.ESTIMATE:
        return 5
    ranked = (name in names.INCURRED, name in names.CLAIM, name in names.PAID, name in names.AMOUNT, True)
    return ranked.index(True)


@cached
def task_of(table: Table, target: str) -> Task:
    """Labels, flags and a few codes are classes. Money, counts and other measures are amounts."""
    table.require(target)
    if table.kinds[target] != "number":
        return "classification"
    if sampled_distinct(table, target) > MAX_CODES:
        return "regression"
    counts = table.frame[target].value_counts().sort_index()
    values = counts.index.to_numpy()
    if len(values) <= 2:
        return "classification"
    if len(values) > MAX_CODES or not is_whole(values) or target in money_columns(table):
        return "regression"
    if any(target in hint for hint in (names.CODE, names.STATUS, names.DECISION)):
        return "classification"
    first, second, third = counts.to_numpy()[:3]
    falls_from_zero = values[0] == 0 and values[1] == 1 and first > 2 * second and second > 2 * third
    is_count = target in names.COUNT or falls_from_zero or (target in names.CLAIM and values[0] == 0)
    return "regression" if is_count else "classification"


@cached
def possible_targets(table: Table) -> list[str]:
    """Measures that vary, and categories with a workable number of classes."""
    numeric = {name for name in measures(table) if table.frame[name].min() < table.frame[name].max()}
    labels = {
        name for name in table.columns("category") if 2 <= len(label_counts(table, name)) <= MAX_CLASSES
    }
    return [
        name for name in table.columns() if name in (numeric | labels) and name not in personal_data(table)
    ]


@cached
def likely_target(table: Table) -> str | None:
    """An outcome by its name, else the claims' count or cost, else the last column that could be one."""
    candidates = [name for name in possible_targets(table) if name not in year_columns(table)]
    filled = [name for name in candidates if missing_shares(table)[name] < 0.9]
    classes = [name for name in filled if task_of(table, name) == "classification"]
    money = [name for name in money_columns(table) if name in candidates and _money_rank(name) < 5]
    # In a file of policies, most rows have no claim.
    claims = [
        name
        for name in measures(table)
        if name in filled
        and name in names.CLAIM
        and not any(name in hint for hint in (names.HISTORY, names.RECOVERY, names.RESERVE))
        and np.mean(sampled_values(table, name) == 0) > 0.5
    ]
    outcomes = [name for name in classes if name not in names.HISTORY]
    choices = (
        [name for name in outcomes if name in names.FRAUD][::-1],
        [name for name in outcomes if name in names.DECISION][::-1],
        sorted((name for name in outcomes if name in names.STATUS), key=lambda name: name not in names.CLAIM),
        [name for name in outcomes if _says_open_or_closed(table, name)],
        [name for name in outcomes if name in names.CLAIM and set(names.words(name).split()[1:]) <= {"flag"}],
        claims,
        [name for name in money if _money_rank(name) < 4],
        filled[-1:] if len(filled) > 1 and filled[-1] not in money_columns(table)[1:] else [],
        money,
        classes[::-1],
        filled[::-1],
    )
    return next((found[0] for found in choices if found), None)


def _says_open_or_closed(table: Table, name: str) -> bool:
    labels = label_counts(table, name).index if table.kinds[name] == "category" else []
    return any(text in names.OPEN for text in labels) and any(text in names.CLOSED for text in labels)


@cached
def exposure_column(table: Table, target: str) -> str | None:
    """The time at risk, for a count or an amount that is often zero. The size of a known claim has none."""
    if task_of(table, target) != "regression" or target in names.EXPOSURE:
        return None
    if np.mean(sampled_values(table, target) == 0) < 0.2 and target not in names.COUNT:
        return None
    usable = [
        name
        for name in measures(table)
        if name != target
        and missing_shares(table)[name] < 0.05
        and sampled_distinct(table, name) > 1
        and np.mean(sampled_values(table, name) > 0) > 0.95
    ]
    named = [name for name in usable if name in names.EXPOSURE]
    return next(iter(named or [name for name in usable if _is_years_at_risk(table, name, target)]), None)


def _is_years_at_risk(table: Table, name: str, target: str) -> bool:
    """Years at risk, in whole days or often exactly 1, and with more claims where there are more."""
    values = sampled_values(table, name)
    if sampled_distinct(table, name) < 10 or values[0] < 0:
        return False
    in_days = any(
        np.mean(np.abs(values * year - np.round(values * year)) < 0.02) > 0.9 for year in (365, 365.25)
    )
    up_to_a_year = 0.9 < np.quantile(values, 0.99) <= 1.01 and (in_days or np.mean(values == 1) >= 0.1)
    if not up_to_a_year and not (name in names.DURATION and np.median(values) < 3 and not is_whole(values)):
        return False
    exposure, claimed = (
        numbers(table.frame[name], sample(table)),
        numbers(table.frame[target], sample(table)) > 0,
    )
    claimed &= ~np.isnan(exposure)
    return bool(claimed.any() and exposure[claimed].mean() > 1.05 * values.mean())


@cached
def time_column(table: Table, target: str) -> str | None:
    """The date or year to test later periods on: when the outcome became known, if every outcome has one."""
    known = table.frame[target].notna().to_numpy()
    for name in closing_dates(table):
        dated = table.frame[name].notna().to_numpy()
        if (
            name != target
            and (dated & known).sum() >= 0.995 * known.sum()
            and sampled_distinct(table, name) > 1
        ):
            return name
    arrival = arrival_column(table)
    return arrival if arrival != target else None
