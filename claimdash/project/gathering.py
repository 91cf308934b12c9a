"""A project gathers its history: each month's extract is kept beside the earlier ones."""

import datetime
import itertools
from contextlib import suppress
from dataclasses import replace
from typing import Any

from claimdash.book import past, sequence, statement
from claimdash.book.understanding import book_of
from claimdash.book.values import value_labels
from claimdash.decisions import FileOptions, Options
from claimdash.errors import ClaimdashError
from claimdash.project.sources import Sources
from claimdash.reading.formats.files import File, Upload, digest_of, name_of, open_bytes
from claimdash.table import Table, find_name

SHARED = 0.2


def gathered(old: Sources, new: Sources) -> Sources:
    """The new files with the history that the old ones hold, and the old premiums if they bring none."""
    if not old.files:
        return new
    layout = None if new.whole.premiums else old.whole.reading.premiums
    premiums = layout.file if layout else None
    carried = [each for each in old.all_files if name_of(each) == premiums][:1]
    if others := _other_dates(old, new):
        with suppress(ClaimdashError):  # If they cannot be read as one, the new files stand alone.
            both = _together(old, new, [*others, *carried], premiums)
            if continues(old.whole, new.whole) or _is_one_history(both.whole, new.whole):
                return both if book_of(new.whole).repeats_claims else both.with_each_claim_once()
    return _together(old, new, carried, premiums) if carried else new


def continues(old: Table, new: Table) -> bool:
    """Whether the new table is a ledger's next payments, and not the whole ledger again."""
    clock = book_of(old).history.clock
    if book_of(old).row != "payment" or not past.is_continuous(old):
        return False
    own = find_name(new.columns("date"), str(clock))
    return bool(own and new.frame[own].min() > old.frame[clock].median())


def left_behind(old: Sources, new: Sources, kept: Sources) -> list[str]:
    """Extracts of other dates that could not be kept as history."""
    return [name_of(each) for each in _other_dates(old, new) if digest_of(each) not in kept.digests]


def _other_dates(old: Sources, new: Sources) -> list[File]:
    """A file of the same date as a new one is an earlier issue of that, and gives way to it."""
    if not old.files:
        return []
    days, book = _last_days(old.whole), book_of(new.whole)
    files = [each for each in old.files if name_of(each) in days and digest_of(each) not in new.digests]
    if continues(old.whole, new.whole):
        return files
    if not {book.row, book_of(old.whole).row} <= {"claim", "snapshot"}:
        return []
    first = next((each.day for each in book.history.marks), book.as_at)
    return [
        each
        for each in files
        if not (first and book.as_at and (day := days[name_of(each)]) and first <= day <= book.as_at)
    ]


def _last_days(table: Table) -> dict[str, datetime.date | None]:
    book = book_of(table)
    files = {each.source: each.file for each in table.reading.layouts}
    days: dict[str, datetime.date | None] = dict.fromkeys(files.values(), book.as_at)
    moments = sequence.times(table, book.history)
    for mark in book.history.marks:
        sources = table.origin["source"][moments == mark.moment].unique()
        days |= dict.fromkeys((files[each] for each in sources), mark.day)
    return days


def _together(old: Sources, new: Sources, kept: list[File], premiums: str | None) -> Sources:
    """Each file keeps its own reading. An old one whose name is used again gets another."""
    taken = set(map(name_of, new.all_files))
    files, own = [], {}
    rows: dict[str, Any] = {"rows_in": [], "rows_out": []}
    for file in kept:
        name = was = name_of(file)
        if name in taken:
            start, dot, ending = was.rpartition(".")
            names = (f"{start} ({turn}){dot}{ending}" for turn in itertools.count(1))
            name = next(each for each in names if each not in (*taken, *map(name_of, kept)))
        taken.add(name)
        if name != was:
            with open_bytes(file) as stream:
                file = Upload(name, stream.read())
        files.append(file)
        own[name] = old.options.of_file(was, was == premiums)
        premiums = name if was == premiums else premiums
        for field, found in rows.items():
            found += _rows_of(old.options, field, was, name)
    own |= {name_of(each): new.options.of_file(name_of(each), each is new.joined) for each in new.all_files}
    first = name_of(new.files[0])
    rows = {field: (*found, *_named(getattr(new.options, field), first)) for field, found in rows.items()}
    options = replace(
        new.options,
        **vars(FileOptions()),
        **rows,
        files=own,
        premiums=premiums or new.options.premiums,
        newest=new.options.newest or (None if book_of(new.whole).as_at else first),
    )
    return Sources((*files, *new.files), new.joined, options, new.like)


def _named(rows: tuple[int | str, ...], file: str) -> list[str]:
    return [str(row) if "=" in str(row) else f"{file}={row}" for row in rows]


def _rows_of(options: Options, field: str, was: str, name: str) -> list[str]:
    rows = _named(getattr(options, field), was)
    return [name + row.removeprefix(was) for row in rows if row.startswith((f"{was}=", f"{was}, "))]


def _is_one_history(both: Table, new: Table) -> bool:
    """Whether, read as one, the files still give the new ones' figures at their date.

    Lists of the open and the lately closed claims have only the open ones in common with the whole book.
    """
    book, day = book_of(both), book_of(new).as_at
    if book.row != "snapshot" or len(book.history.marks) < 2:
        return False
    ours, theirs = statement.standing(past.known_on(both, day) if day else both), statement.standing(new)
    if book.history.whole:
        return ours == theirs
    return bool(theirs.open) and (ours.open, ours.outstanding) == (theirs.open, theirs.outstanding)


def same_claims(old: Table, new: Table) -> bool:
    """Whether both have claim numbers, and a good part of them in common."""
    names = book_of(old).claim, book_of(new).claim
    if not (names[0] and names[1]):
        return False
    ours, theirs = (
        {text.lstrip("0") for text in value_labels(*each)[1]} for each in ((old, names[0]), (new, names[1]))
    )
    return len(ours & theirs) >= SHARED * min(len(ours), len(theirs))
