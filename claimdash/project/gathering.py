"""A project gathers its history: each month's extract is kept beside the earlier ones."""

import datetime
import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from claimdash.book import sequence, statement
from claimdash.book.understanding import book_of
from claimdash.decisions import FileOptions, Options
from claimdash.errors import ClaimdashError
from claimdash.project.sources import Sources
from claimdash.reading.formats.files import File, Upload, digest_of, name_of, open_bytes
from claimdash.table import Table


def gathered(old: Sources, new: Sources) -> Sources:
    """The new files, with the old extracts that came before them, and the old premiums if they bring none."""
    if not old.files:
        return new
    layout = None if new.whole.premiums else old.whole.reading.premiums
    premiums = layout.file if layout else None
    carried = [each for each in old.all_files if name_of(each) == premiums][:1]
    if earlier := list(_earlier_files(old, new)):
        with suppress(ClaimdashError):  # If they cannot be read as one, the new files stand alone.
            if _is_one_history(both := _together(old, new, [*earlier, *carried], premiums), new):
                return both if book_of(new.whole).repeats_claims else both.with_each_claim_once()
    return _together(old, new, carried, premiums) if carried else new


def _earlier_files(old: Sources, new: Sources) -> Iterator[File]:
    """A file of the same date as a new one is an earlier issue of that, and gives way to it."""
    if book_of(new.whole).row not in ("claim", "snapshot") or book_of(old.whole).row not in (
        "claim",
        "snapshot",
    ):
        return
    first = next((each.day for each in book_of(new.whole).history.marks), book_of(new.whole).as_at)
    days = _last_days(old.whole)
    for file in old.files:
        name = name_of(file)
        if (
            name in days
            and digest_of(file) not in new.digests
            and not (first and (day := days[name]) and day >= first)
        ):
            yield file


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
        newest=new.options.newest or (first if len(new.whole.reading.layouts) == 1 else None),
    )
    return Sources((*files, *new.files), new.joined, options, new.like)


def _named(rows: tuple[int | str, ...], file: str) -> list[str]:
    return [str(row) if "=" in str(row) else f"{file}={row}" for row in rows]


def _rows_of(options: Options, field: str, was: str, name: str) -> list[str]:
    rows = _named(getattr(options, field), was)
    return [name + row.removeprefix(was) for row in rows if row.startswith((f"{was}=", f"{was}, "))]


def _is_one_history(both: Sources, new: Sources) -> bool:
    """Whether, read as one history, the files still give this month's figures."""
    book = book_of(both.whole)
    if book.row != "snapshot" or not book.history.whole or len(book.history.marks) < 2:
        return False
    return statement.standing(both.whole) == statement.standing(new.whole)
