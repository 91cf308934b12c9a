"""Which columns are money, and which of them are paid, outstanding and incurred. Values overrule names."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from claimdash.book import ledger
from claimdash.book.book import COVER, EXPECTED, MONEY
from claimdash.book.meanings.draft import BY_NAME, Draft
from claimdash.book.position import open_rows
from claimdash.book.values import is_whole, missing_shares, numbers, sample, sampled_distinct, sampled_values
from claimdash.table import Finding, Table
from claimdash.vocabulary import names

MOST_COMPARED = 24
CENT = 0.0151  # Each of two figures may have been rounded.

Relabelled = Iterator[tuple[str, str, str]]  # The column, its meaning, and why.


def find_by_name(draft: Draft) -> None:
    for name in draft.free("number"):
        if (
            name in names.NOT_MONEY
            or name in names.DATE
            or not len(values := sampled_values(draft.table, name))
        ):
            continue
        sizeable = np.abs(values).max() > 20 or not is_whole(values) or not values.any()
        if (names.is_money(name) or (name in names.HEAD and not is_whole(values))) and (
            sizeable or len(values) < 20
        ):
            draft.give(name, _named(name))
        elif _looks_like_money(draft.table, name):
            draft.give(name, _named(name), "Its values look like money.")
    # "Claim amount" is what was asked for only where another column says what was paid.
    if len(draft.book.having("claimed", "paid", "cost", "incurred")) == 1:
        for name in (name for name in draft.book.having("claimed") if name in names.CLAIM_AMOUNT):
            _relabel(draft, name, "cost", BY_NAME)
    rank(draft)


def _named(name: str) -> str:
    running = (names.PAID, names.RESERVE, names.INCURRED)
    rules = {
        "premium": name in names.PREMIUM,
        "earlier_cost": name in names.HISTORY
        and (name in names.NOT_THE_CLAIM or not any(name in hint for hint in running))
        and not (name in names.FIRST and name in names.ESTIMATE),
        "amount": name in names.OWN_SHARE or name in names.NOT_THE_CLAIM,
        "estimate": name in names.FIRST
        and (name in names.RESERVE or name in names.ESTIMATE or name in names.INCURRED),
        "recovery": name in names.RECOVERY and name not in names.NET,
        "deductible": name in names.DEDUCTIBLE and name not in names.NET,
        "movement": name in names.MOVEMENT or name in names.HISTORY,
        "outstanding": name in names.RESERVE,
        "incurred": name in names.INCURRED,
        "paid": name in names.PAID,
        "sum_insured": name in names.SUM_INSURED or (name in names.VALUE and name in names.MADE),
        "part": name in names.NET,
        "claimed": name in names.ASKED or name in names.CLAIM_AMOUNT,
        "expense": name in names.EXPENSE,
    }
    meaning = next((meaning for meaning, holds in rules.items() if holds), None)
    if meaning or name in names.ESTIMATE:
        return meaning or "estimate"
    is_cost = (
        name in names.CLAIM or name in names.COST or names.AMOUNT.covers(name, names.VALUE, names.FILLER)
    )
    return (
        "cost"
        if is_cost and name not in names.EARNINGS
        else "sum_insured"
        if name in names.VALUE
        else "amount"
    )


def _looks_like_money(table: Table, name: str) -> bool:
    """Widely spread and in cents; or sizeable and named for the claim."""
    values = sampled_values(table, name)
    sizes = np.abs(values[values != 0])
    if not len(sizes) or sampled_distinct(table, name) < min(20, len(sizes) / 2):
        return False
    low, middle, high = np.quantile(sizes, [0.1, 0.5, 0.9])
    in_cents = np.allclose(sizes * 100, np.round(sizes * 100), rtol=1e-12, atol=1e-4) and not is_whole(
        sizes * 10
    )
    spread = high > 3 * low and (in_cents or (not is_whole(sizes) and middle > 100))
    return bool(middle >= 20 and (spread or name in names.CLAIM))


def rank(draft: Draft) -> None:
    """Puts the column that best says what a claim costs first."""
    book, order = draft.book, list(MONEY)
    money = book.having(*MONEY)
    money.sort(
        key=lambda name: (missing_shares(draft.table)[name] > 0.5, order.index(book.meaning(name) or ""))
    )
    draft.set(money=tuple(money))


def find_sign_and_units(draft: Draft) -> None:
    book = draft.book
    costs = [
        values
        for name in book.having("paid", "payment", "incurred")
        if (values := sampled_values(draft.table, name)).any()
    ]
    if costs and all(np.sum(each < 0) > 9 * np.sum(each > 0) for each in costs):
        draft.set(sign=-1)
        message = "Costs are written below zero. The claims' position shows them above it."
        draft.tell(Finding("costs_below_zero", "note", message, moves_money=True))
    for name in book.having(*MONEY):
        draft.note(name, unit=names.unit(name))


def _relabel(draft: Draft, name: str, meaning: str, why: str) -> None:
    if name not in draft.said:
        draft.note(name, meaning=meaning, why=why)


def find_by_values(draft: Draft) -> None:
    """The surest rule comes first, and the first to speak of a column stands."""
    amounts, proven = _Amounts(draft), set()
    for rule in (_paid_and_incurred, _ledger_sums, _nil_once_closed, _beside_a_reserve):
        for name, meaning, why in list(rule(draft, amounts)):
            if name not in proven:
                _relabel(draft, name, meaning, why)
                proven.add(name)


class _Amounts:
    """Sampled rows of the numbers that could be a claim's running figures, and which rows are open."""

    def __init__(self, draft: Draft) -> None:
        table, book, rows = draft.table, draft.book, sample(draft.table)
        unnamed = [
            name
            for name in draft.free("number")
            if sampled_distinct(table, name) > 5 and name not in names.NOT_MONEY
        ]
        columns = [name for name in (*book.money, *unnamed) if book.meaning(name) not in COVER]
        columns = [name for name in columns if book.columns[name].combines != "flow" or book.row != "payment"]
        values = {name: book.sign * np.nan_to_num(numbers(table.frame[name], rows)) for name in columns}
        largest = sorted(values, key=lambda name: -np.abs(values[name]).sum())[:MOST_COMPARED]
        self.values = {name: values[name] for name in largest if np.abs(values[name]).max() > 20}
        still_open = open_rows(table, book)
        self.open = np.zeros(len(rows), bool) if still_open is None else still_open[rows]
        self.telling = self.open.sum() >= 2 and (~self.open).sum() >= 3

    def nil_once_closed(self, name: str) -> bool:
        held = self.values.get(name, np.zeros(len(self.open))) > 0
        return bool(self.telling and held[~self.open].mean() <= 0.05 and held[self.open].mean() >= 0.6)

    def equal_once_closed(self, paid: str, incurred: str) -> float:
        """The share of closed claims on which they are equal, if the second is the larger on open ones."""
        less, more = self.values[paid], self.values[incurred]
        closed, gap = ~self.open & ((less != 0) | (more != 0)), (more - less)[self.open]
        larger = np.mean(gap > -CENT) >= 0.95 and np.sum(gap > CENT) >= max(
            2, np.count_nonzero(more[self.open]) / 2
        )
        return float(np.mean(np.abs(more - less)[closed] < CENT)) if larger and closed.sum() >= 3 else 0.0


def _nil_once_closed(draft: Draft, amounts: _Amounts) -> Relabelled:
    """What open claims hold and closed ones don't is a reserve, even under the name "Estimate"."""
    for name in amounts.values if amounts.open.sum() >= 4 else ():
        if draft.book.meaning(name) in ("estimate", "amount", "cost") and amounts.nil_once_closed(name):
            yield name, "outstanding", "Open claims hold some, and closed ones none."


def _beside_a_reserve(draft: Draft, amounts: _Amounts) -> Relabelled:
    """A lone cost, such as "Settled to date", either includes the reserve or is what has been paid."""
    book = draft.book
    costs, reserves = (
        [name for name in book.having(each) if name in amounts.values] for each in ("cost", "outstanding")
    )
    if len(costs) != 1 or book.having("paid", "payment", "incurred"):
        return
    # "Claim amount" may be what was asked for, which is neither.
    if costs[0] in names.CLAIM_AMOUNT or not any(map(amounts.nil_once_closed, reserves)):
        return
    held = sum(amounts.values[name] for name in reserves)
    below = (amounts.values[costs[0]] < held - CENT)[held > 0]
    if below.mean() >= 0.1:
        yield costs[0], "paid", f'It is often less than "{reserves[0]}", so it cannot include that.'
    elif len(below) >= 10 and not below.any():
        yield costs[0], "incurred", f'It is never less than "{reserves[0]}", so it includes that.'


def _paid_and_incurred(draft: Draft, amounts: _Amounts) -> Relabelled:
    """A column that equals another on closed claims and exceeds it on open ones is incurred."""
    book, found = draft.book, {}
    for paid, incurred in permutations(amounts.values, 2) if amounts.telling else ():
        # An estimate or a demand is often met in full, so it must be met nearly always.
        needed = 0.98 if book.meaning(incurred) in EXPECTED else 0.85
        # So is one figure at two dates, which its name shows.
        alike = book.meaning(paid) == book.meaning(incurred) in ("paid", "incurred")
        if (
            book.meaning(paid) != "recovery"
            and not alike
            and (equal := amounts.equal_once_closed(paid, incurred)) >= needed
        ):
            found[paid, incurred] = round(equal, 2), amounts.values[paid].sum()
    gaps, paired = [], set[str]()
    for paid, incurred in sorted(found, key=found.__getitem__, reverse=True):
        if paired.isdisjoint((paid, incurred)):
            why = f'"{incurred}" equals "{paid}" on closed claims, and exceeds it on open ones.'
            yield from ((paid, "paid", why), (incurred, "incurred", why))
            paired |= {paid, incurred}
            gaps.append((amounts.values[incurred] - amounts.values[paid], f'"{incurred}" less "{paid}"'))
    gaps.sort(key=lambda gap: -gap[0].sum())
    for name, values in amounts.values.items() if gaps else ():
        fits = [words for gap, words in gaps if np.mean(np.abs(values - gap)[gap > CENT] < CENT) >= 0.9]
        if fits:
            yield name, "outstanding", f"It is {fits[0]}."
    # A reserve that comes nowhere near what incurred leaves unpaid is something else.
    reserves = [name for name in book.having("outstanding") if name not in paired]
    held = book.sign * sum(
        np.nansum(numbers(draft.table.frame[name], sample(draft.table))) for name in reserves
    )
    if gaps and held < gaps[0][0].sum() / 2:
        yield from ((name, "part", f"It is far from {gaps[0][1]}.") for name in reserves)


def _ledger_sums(draft: Draft, amounts: _Amounts) -> Relabelled:
    """A reserve plus anything else makes incurred, and that something else is paid."""
    book = draft.book
    for rule in ledger.sums(draft.table, book):
        held = [
            name
            for name in rule.added
            if book.meaning(name) == "outstanding"
            or (book.meaning(name) not in ("movement", "paid", "incurred") and amounts.nil_once_closed(name))
        ]
        rest = [
            name
            for name in rule.added
            if name not in held and book.meaning(name) not in ("recovery", "movement")
        ]
        fixed = any(book.meaning(name) in (*COVER, "claimed") for name in rule.columns)
        if held and rest and not fixed and not any(book.meaning(name) == "incurred" for name in rest):
            why = f"{rule}."
            yield rule.total, "incurred", why
            yield from ((name, "outstanding", why) for name in held)
            yield from ((name, "paid", why) for name in rest)
