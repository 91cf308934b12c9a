"""Going back: the rows that were known on a day, and the claims as they then stood."""

import datetime
from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book.book import Book, Mark
from claimdash.book.collapse import claims_of, states_in
from claimdash.book.position import open_rows
from claimdash.book.timeline import timeline
from claimdash.book.understanding import book_of
from claimdash.book.values import codes, steady_share
from claimdash.errors import ClaimdashError
from claimdash.table import Finding, Table, cached
from claimdash.wording import day as in_words

EPOCH = datetime.date(1970, 1, 1)


def day_number(day: datetime.date) -> float:
    return float((day - EPOCH).days)


def numbered_day(number: float) -> datetime.date:
    return EPOCH + datetime.timedelta(float(number))


def has_history(table: Table) -> bool:
    book = book_of(table)
    return book.repeats_claims and (len(book.history.marks) > 1 or is_continuous(table))


def is_continuous(table: Table) -> bool:
    """Whether each row has its own date, so that the claims are known as at any day."""
    book = book_of(table)
    clock = book.history.clock
    return book.repeats_claims and not book.history.marks and clock in table.columns("date")


def mark_on(table: Table, day: datetime.date) -> Mark | None:
    """The latest state that the history has by that day. An extract that states no date takes a near one."""
    if is_continuous(table):
        moment = np.nextafter(day_number(day) + 1, 0)
        return Mark(moment, day, in_words(day)) if timeline(table).moments.min() <= moment else None
    marks = book_of(table).history.marks if book_of(table).repeats_claims else ()
    mark = next((each for each in marks[::-1] if each.day and each.day <= day), None)
    if mark and mark.day and not mark.stated and (day - mark.day).days < 28:
        return replace(mark, day=day)
    return mark


@cached
def claims_at(table: Table, mark: Mark) -> Table:
    claims = states_in(table, timeline(table).rows_at(mark.moment))
    return _rewound(claims, mark.day, todays_columns(table)) if mark.day else claims


@cached
def todays_columns(table: Table) -> list[str]:
    """A ledger may repeat today's status or reserve on each old payment. That says nothing about the past."""
    book = book_of(table)
    if book.row == "snapshot" or not book.claim:
        return []
    keys = codes(table.frame[book.claim])
    return [
        name
        for name, column in book.columns.items()
        if column.known != "arrival"
        and column.combines != "flow"
        and name != book.history.clock
        and steady_share(keys, codes(table.frame[name])) == 1
    ]


@cached
def known_on(table: Table, day: datetime.date) -> Table:
    """With no history for that day, it is what the dates can rebuild: which claims were in, and open."""
    book = book_of(table)
    if book.as_at and day >= book.as_at:
        return replace(table, book=replace(book, as_at=book.as_at if book.states_its_date else day))
    if mark := mark_on(table, day):
        marks = (*(each for each in book.history.marks if each.moment < mark.moment), mark)
        extracts = {name: turn for name, turn in book.history.extracts.items() if turn <= mark.moment}
        history = replace(book.history, marks=marks if book.history.marks else (), extracts=extracts)
        earlier = table.take(np.flatnonzero(timeline(table).moments <= mark.moment))
        assert mark.day is not None
        return _rewound(
            replace(earlier, book=replace(book, history=history)), mark.day, todays_columns(table)
        )
    claims = claims_of(table)
    rebuilt, _ = rebuilt_on(claims, day)
    if not len(rebuilt):
        raise ClaimdashError(f"{table.name} has no claim that had come in by {in_words(day)}.")
    message = (
        f"The file has no figures as at {in_words(day)}. The claims that had come in are found from "
        "their dates."
    )
    finding = Finding("rebuilt_from_dates", "warning", message, "For the money, add an extract of that date.")
    return replace(rebuilt, findings=(*rebuilt.findings, finding))


def rebuilt_on(claims: Table, day: datetime.date) -> tuple[Table, np.ndarray]:
    """The claims that had come in, with only what their dates show; and their positions."""
    book = book_of(claims)
    if book.arrival not in claims.columns("date"):
        raise ClaimdashError(f"{claims.name} has no report or loss date, so it cannot go back to a date.")
    kept = np.flatnonzero(~(claims.frame[book.arrival] >= _end_of(day)))
    later = [name for name, column in book.columns.items() if column.known != "arrival"]
    return _rewound(replace(claims.take(kept), book=book), day, [*later, *book.having("cost")]), kept


def closing_dates(claims: Table) -> pd.Series | None:
    """If the closed claims have them. One that lacks its date is taken to have closed as it came in."""
    book = book_of(claims)
    name, still_open = book.first("close_date"), open_rows(claims, book)
    if name not in claims.columns("date"):
        return None
    dates = claims.frame[name] if still_open is None else claims.frame[name].mask(still_open)
    undated = dates.isna() & (False if still_open is None else ~still_open)
    if undated.sum() > dates.count():
        return None
    return (
        dates.mask(undated, claims.frame[book.arrival]) if book.arrival in claims.columns("date") else dates
    )


def _end_of(day: datetime.date) -> pd.Timestamp:
    return pd.Timestamp(day) + pd.Timedelta(days=1)


def _rewound(table: Table, day: datetime.date, unknown: list[str]) -> Table:
    """With these columns emptied, and no closing after that day."""
    book = book_of(table)
    closing, closed_on = book.first("close_date"), closing_dates(table) if book.open_by in unknown else None
    unknown = [name for name in unknown if name != closing]
    changed = {name: table.frame[name].mask(np.ones(len(table), bool)) for name in unknown}
    if closing in table.columns("date") and book.columns[closing].combines is None:
        dates = table.frame[closing] if closed_on is None else closed_on
        changed[closing] = dates.mask(dates >= _end_of(day))
    book = replace(without(book, unknown), as_at=day, why_as_at="You asked for that day.")
    if book.open_by in unknown:
        reserve = None if closed_on is not None else book.first("outstanding")
        sign = closing if closed_on is not None else reserve
        book = replace(book, open_by=sign, open_statuses=(), why_open=f'By "{sign}".' if sign else "")
    return replace(table, frame=table.frame.assign(**changed), book=replace(book, states_its_date=True))


def without(book: Book, names: list[str]) -> Book:
    why = "It was not known on that day."
    emptied = {name: replace(book.columns[name], meaning=None, combines=None, why=why) for name in names}
    return replace(
        book,
        columns={**book.columns, **emptied},
        money=tuple(name for name in book.money if name not in names),
        measures=tuple(name for name in book.measures if name not in names),
    )
