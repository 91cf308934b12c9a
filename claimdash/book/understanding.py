"""From a table to its book."""

from claimdash.book.book import Book
from claimdash.book.meanings import (
    combining,
    dates,
    extracts,
    history,
    keys,
    labels,
    money,
    personal,
    timing,
    totals,
)
from claimdash.book.meanings.draft import Draft
from claimdash.table import Table, cached


@cached
def book_of(table: Table) -> Book:
    """What the table means as claims, with the reason for each decision."""
    if table.book is not None:
        return table.book
    draft = Draft(table)
    keys.name_the_claim(draft)
    personal.find(draft)
    personal.find_traits(draft)
    keys.find(draft)
    naming = {*draft.book.identifiers, *draft.book.personal}
    draft.set(measures=tuple(name for name in table.columns("number") if name not in naming))
    steps = history.Steps(draft)
    history.find_clock(draft, steps)
    dates.find(draft)
    labels.find_outcomes(draft)
    labels.find_measures(draft)
    labels.find_open(draft)
    money.find_by_name(draft)
    money.find_sign_and_units(draft)
    extracts.order_extracts(draft, steps)
    extracts.order_periods(draft)
    combining.find(draft, steps)
    labels.find_unnamed_exposure(draft)
    history.find_row(draft, steps)
    money.find_by_values(draft)
    totals.settle(draft)
    money.rank(draft)
    labels.find_open(draft)
    history.find_repeated_figures(draft)
    dates.find_as_at(draft)
    extracts.date_them(draft)
    timing.find(draft)
    labels.find_category(draft)
    return draft.book
