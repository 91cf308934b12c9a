"""The claims as the pack sees them: one row each, in one currency, with their balances."""

import datetime
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from claimdash.book import past
from claimdash.book.book import LEDGER, Book
from claimdash.book.collapse import claims_of
from claimdash.book.filters import filtered
from claimdash.book.position import Balances, balances, can_add, countable
from claimdash.book.timeline import timeline
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts, numbers
from claimdash.checks import positions
from claimdash.edits import Filter
from claimdash.overview.doubts import HELD
from claimdash.table import Table, cached

NIL = 0.005


@dataclass(frozen=True, eq=False)
class Standing:
    """`rows` is the table with its history. It is `foreign` if it is one currency's part of the book.

    If it is `gross`, incurred is paid plus outstanding, even where the file's own is net of recoveries.
    """

    rows: Table
    claims: Table
    foreign: bool = False
    gross: bool = False

    @property
    def book(self) -> Book:
        return book_of(self.claims)

    @property
    def as_at(self) -> datetime.date | None:
        return self.book.as_at

    @cached_property
    def money(self) -> Balances:
        found = addable(self.claims)
        if (
            self.gross
            and self.book.having("recovery")
            and found.paid is not None
            and found.outstanding is not None
        ):
            return replace(found, incurred=found.paid + found.outstanding)
        return found

    @cached_property
    def cost_name(self) -> str | None:
        """Incurred, or else the amount that best says what a claim costs."""
        if self.money.incurred is not None or (self.money.paid is not None and not self.book.first("cost")):
            return "Paid" if self.money.incurred is None else "Incurred"
        return self.book.first("cost", "claimed") if can_add(self.claims, self.book) else None

    @cached_property
    def cost(self) -> np.ndarray | None:
        """Missing where the file has no amount, or only one in doubt."""
        own = {"Incurred": self.money.incurred, "Paid": self.money.paid}.get(self.cost_name or "")
        if own is None:
            return countable(self.claims, self.book, self.cost_name) if self.cost_name else None
        unknown = (own == 0) & self._lacks_an_amount()
        for each in self.claims.findings:
            if each.code == HELD and each.column and (rows := positions(self.claims, each)) is not None:
                unknown[rows] |= own[rows] == 0
        return np.where(unknown, np.nan, own)

    @cached_property
    def blank(self) -> np.ndarray:
        """The claims with nothing in any amount but the reserve."""
        return self._amounts.isna().all(axis=1).to_numpy()

    @property
    def _amounts(self) -> pd.DataFrame:
        return self.claims.frame[self.book.having(*(each for each in LEDGER if each != "outstanding"))]

    def _lacks_an_amount(self) -> np.ndarray:
        """A blank is a nil only in a file that writes nil so, and where the reserves agree."""
        reserves, amounts = self.claims.frame[self.book.having("outstanding")], self._amounts
        unpaid = amounts.isna().any(axis=1) & (reserves > 0).any(axis=1)
        if reserves.columns.empty or (amounts == 0).any(axis=1).sum() > unpaid.sum():
            return self.blank
        no_reserve = reserves.isna().all(axis=1).to_numpy()
        return self.blank & no_reserve & ~no_reserve[~self.blank].any()

    def date(self, *meanings: str) -> str | None:
        """The first column of dates with one of these meanings."""
        return next((name for name in self.book.having(*meanings) if self.claims.kinds[name] == "date"), None)

    @property
    def arrival(self) -> str | None:
        arrival = self.book.arrival
        return arrival if arrival in self.claims.columns("date") and self.book.row != "policy" else None

    @property
    def origin(self) -> str | None:
        """What gives a claim its year: the loss date, or else the day or year in which it came in."""
        return self.date("loss_date") or self.book.arrival

    def days_to_report(self, table: Table) -> np.ndarray | None:
        """For rows of these claims."""
        if not ((loss := self.date("loss_date")) and (report := self.date("report_date"))):
            return None
        return np.floor(numbers(table.frame[report])) - np.floor(numbers(table.frame[loss]))

    def days_since(self, name: str) -> np.ndarray:
        assert self.as_at is not None
        return past.day_number(self.as_at) - np.floor(numbers(self.claims.frame[name]))


def addable(claims: Table) -> Balances:
    found = balances(claims, book_of(claims))
    return found if can_add(claims, book_of(claims)) else Balances(found.open, None, None, None)


@cached
def through_time(table: Table) -> Balances:
    """The balances after each row of a history, as far as they were then known."""
    states, book = timeline(table).states, book_of(timeline(table).states)
    joined = [name for name in book.money if book.columns[name].once_per]
    known = past.without(book, [*past.todays_columns(table), *joined])
    return addable(
        replace(states, book=known if known.meaning(known.open_by or "") else replace(known, open_by=None))
    )


def currencies(table: Table) -> list[str]:
    """Commonest first, where they must be kept apart. Claims that name none have "" as theirs."""
    book = book_of(table)
    if not (book.mixes_currencies and (name := book.first("currency"))):
        return []
    claims = claims_of(table)
    return [*label_counts(claims, name).index, *([""] if claims.frame[name].hasnans else [])]


@cached
def standing(table: Table, currency: str | None = None) -> Standing:
    """Of a book in several currencies, that one's claims, or else those of the commonest."""
    if not (several := currencies(table)):
        return Standing(table, claims_of(table))
    rule = Filter(
        str(book_of(table).first("currency")), (str(currency) if currency in several else several[0],)
    )
    options = replace(table.reading.options, filters=(*table.reading.options.filters, rule))
    own = replace(filtered(table, (rule,)), reading=replace(table.reading, options=options))
    own = replace(own, book=replace(book_of(own), mixes_currencies=False))
    return Standing(own, claims_of(own), True)


def sums(groups: np.ndarray, size: int, amounts: np.ndarray | None = None) -> np.ndarray:
    """Counts, or totals to the cent, for groups from 0. Those of -1 are left out."""
    weights = None if amounts is None else np.nan_to_num(amounts)
    return np.bincount(groups + 1, weights, size + 1)[1:].round(2)


def is_part(end: pd.Timestamp | datetime.date, now: Standing) -> bool:
    """Whether the figures stop short of this day. A date that is only the latest event may lag."""
    slack = 0 if now.book.states_its_date else 4
    return now.as_at is not None and (pd.Timestamp(end).date() - now.as_at).days > slack
