"""Checks of money and other numbers."""

from collections.abc import Iterable, Iterator

import numpy as np

from claimdash.book.book import EXPECTED
from claimdash.book.ledger import gaps, money_sums
from claimdash.book.understanding import book_of
from claimdash.book.values import is_whole, numbers, sampled_distinct, sampled_values
from claimdash.edits import Amounts
from claimdash.table import Finding, Table, cached
from claimdash.wording import amount, counted, listing

NINES = [10.0**digits - cents for digits in range(2, 13) for cents in (1, 0.01)]
STAND_INS = np.array([*NINES, *(-value for value in NINES), -9, -1])
OLDEST = 120
FEW_REFUNDS = 0.05


def broken_sums(table: Table) -> Iterator[Finding]:
    for rule in money_sums(table, book_of(table)):
        gap = np.abs(gaps(table, rule))
        if (broken := gap > 0).any():
            yield Finding(
                "ledger_broken",
                "serious",
                f"{rule} holds in the rest of the file, but not in {counted(broken.sum())}, where it "
                f"is out by {amount(gap[broken].sum())} in all.",
                "Check these rows against the claims system: one of their figures is wrong or out of date.",
                rule.total,
                table.origin[broken],
            )


def sums_that_hold(table: Table) -> Iterator[Finding]:
    for rule in money_sums(table, book_of(table)):
        gap = gaps(table, rule)
        if not (np.abs(gap) > 0).any():
            where = "every row that has these figures" if np.isnan(gap).any() else "every row"
            yield Finding(
                "ledger_holds", "note", f"The ledger adds up: {rule} in {where}.", column=rule.total
            )


@cached
def _stand_ins(table: Table, name: str) -> list[float]:
    """Runs of nines and -1 that lie apart from the rest, and impossible ages."""
    values, usual = numbers(table.frame[name]), sampled_values(table, name)
    usual, is_age = usual[~np.isin(usual, STAND_INS)], book_of(table).meaning(name) == "age"
    if len(usual) < 10 or usual[0] == usual[-1]:
        return []
    outside = values[(values < min(usual[0], 0)) | (values > min(usual[-1], 99_998))]
    found = []
    for value, count in zip(
        *np.unique(outside[np.isin(outside, STAND_INS)], return_counts=True), strict=True
    ):
        if value < 0:
            apart = usual[0] >= 0 and (count > 1 or value < -99)
        else:
            near = np.count_nonzero((values > 0.7 * value) & (values < 1.5 * value)) - count
            apart = (near == 0 and (count > 1 or value > 2 * usual[-1])) or (
                value >= 99_999 and count > max(2, near / 10)
            )
        if apart and not (value == 99 and is_age):
            found.append(float(value))
    adults = usual[usual != 0]
    if len(adults) >= 10 and name not in book_of(table).money and is_whole(adults):
        low, middle, high = np.quantile(adults, [0.005, 0.5, 0.995])
        like_ages = (
            low >= 15 and 25 <= middle <= 65 and 55 <= high <= 105 and sampled_distinct(table, name) > 25
        )
        if (is_age and low >= 10) or (like_ages and len(adults) > 0.9 * len(usual)):
            found += np.unique(values[(values == 0) | ((values > OLDEST) & is_age)]).tolist()
    return sorted(set(found))


def _unanswered(table: Table, name: str, values: Iterable[float]) -> list[float]:
    steps = table.reading.options.edits
    answered = {
        value for each in steps if isinstance(each, Amounts) and each.column == name for value in each.values
    }
    return sorted(set(map(float, values)) - answered)


@cached
def doubtful(table: Table, name: str) -> tuple[list[float], list[float]]:
    """The stand-ins and the absurd amounts that the user has not said to count."""
    absurd = _absurd(table, name)[0]
    values = numbers(table.frame[name])[absurd]
    # A loss that the first estimate or the sum insured bears out is true, however large.
    witnesses = [each for each in book_of(table).having(*EXPECTED, "sum_insured") if each != name]
    borne_out = table.frame.loc[absurd, witnesses].max(axis=1) > np.abs(values) / 5
    return _unanswered(table, name, _stand_ins(table, name)), _unanswered(table, name, values[~borne_out])


def placeholders(table: Table) -> Iterator[Finding]:
    for name in book_of(table).measures:
        if stand_ins := _unanswered(table, name, _stand_ins(table, name)):
            rows = np.isin(numbers(table.frame[name]), stand_ins)
            shown = listing([amount(value) for value in stand_ins], 4)
            yield Finding(
                "placeholder_values",
                "warning",
                f"{name} is {shown} in {counted(rows.sum())}, which looks like a stand-in for an "
                "unknown value.",
                "It counts in totals and averages as it stands. Empty these cells if the value is unknown.",
                name,
                table.origin[rows],
            )


@cached
def odd_amounts(table: Table, name: str) -> tuple[float, ...]:
    """Values that are no cost to learn from: absurd ones, stand-ins, and refunds where those are few."""
    values = numbers(table.frame[name])
    refunds, costs = values < 0, np.count_nonzero(values > 0)
    few = refunds.sum() <= min(max(2, FEW_REFUNDS * np.count_nonzero(~np.isnan(values))), costs / 4)
    odd = np.isin(values, [value for each in doubtful(table, name) for value in each]) | (refunds & few)
    return tuple(np.unique(values[odd]).tolist())


def _absurd(table: Table, name: str) -> tuple[np.ndarray, float]:
    """The rows, and what a large amount is. Claims have heavy tails, so it must dwarf even those."""
    values = numbers(table.frame[name])
    sizes = np.where(np.isin(values, _stand_ins(table, name)), 0, np.abs(values))
    ordered = np.sort(sizes[sizes > 0])
    if len(ordered) < 20:
        return np.zeros(len(values), bool), np.nan
    large = ordered[min(int(0.99 * len(ordered)), len(ordered) - 4)]
    top = ordered[-6:]
    beyond = np.clip(
        (large / np.median(ordered)) ** 1.5, 50, 1000
    )  # The heavier the tail, the further it runs.
    jumps = top[1:][(top[1:] > 10 * top[:-1]) & (top[1:] > beyond * large)]
    return sizes >= jumps.min(initial=1000 * large), large


def absurd_amounts(table: Table) -> Iterator[Finding]:
    for name in book_of(table).money:
        (rows, large), values = _absurd(table, name), numbers(table.frame[name])
        if _unanswered(table, name, values[rows]):
            sizes = np.where(np.isin(values, _stand_ins(table, name)), 0, np.abs(values))
            share = sizes[rows].sum() / np.nansum(sizes)
            yield Finding(
                "absurd_amounts",
                "serious" if share > 0.5 else "warning",
                f"{name} is far beyond its other values in {counted(rows.sum())}, up to "
                f"{amount(values[np.nanargmax(sizes)])}, "
                f"where nearly all are within {amount(large)}. That is {min(share, 0.999):.1%} of the "
                "column's total.",
                "Check for a slip in typing or another currency. Until then, trust medians and not "
                "totals or averages.",
                name,
                table.origin[rows],
                discreet=f"{name} is far beyond its other values in {counted(rows.sum())}.",
            )


def negative_amounts(table: Table) -> Iterator[Finding]:
    """Only where they are rare: a column of movements, or a total of them, is negative by design."""
    shares: dict[str, float] = {}
    for name in book_of(table).money:
        values = sampled_values(table, name)
        shares[name] = int(np.sum(values < 0)) / max(int(np.sum(values != 0)), 1)
    signed = {
        name for name, share in shares.items() if share > 0.1 or book_of(table).meaning(name) == "movement"
    }
    signed |= {
        rule.total
        for rule in money_sums(table, book_of(table))
        if rule.subtracted or not signed.isdisjoint(rule.columns)
    }
    for name in book_of(table).money:
        values = numbers(table.frame[name])
        rows = (values < 0) & ~np.isin(values, _stand_ins(table, name))
        if name not in signed and rows.any():
            yield Finding(
                "negative_amounts",
                "warning",
                f"{name} is negative in {counted(rows.sum())}, by {amount(-values[rows].sum())} in all.",
                "Refunds and reversals can be negative. Otherwise, correct the sign.",
                name,
                table.origin[rows],
            )
