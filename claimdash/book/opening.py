"""From files to the table that the user asked for: appended, joined, one row a claim, and filtered."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, get_args

import msgspec
import numpy as np
import pandas as pd

from claimdash.book import editing, premiums, sheets, statement
from claimdash.book.book import MEANINGS
from claimdash.book.collapse import one_row_each
from claimdash.book.filters import filtered, gone_back
from claimdash.book.join import join as joined
from claimdash.book.meanings.draft import NO_MEANING
from claimdash.book.understanding import book_of
from claimdash.book.values import value_labels
from claimdash.decisions import FileOptions, OneRow, Options
from claimdash.edits import Filter
from claimdash.errors import ClaimdashError
from claimdash.reading import reader
from claimdash.reading.formats.files import File, name_of
from claimdash.table import Finding, Table, find_name
from claimdash.wording import counted, quoted


def read(
    *sources: File,
    join: File | None = None,
    like: Table | None = None,
    options: Options | None = None,
    **choices: Any,
) -> Table:
    """Read claim files, one under another, and add the columns of `join`.

    `choices` are fields of `Options`, such as `sheets=("Claims",)` or `means={"O/S": "outstanding"}`. With
    `like`, the files get that table's options, column names, kinds and spellings, and its decimal mark and
    date order wherever their own cells leave those open.
    """
    if not sources:
        raise ClaimdashError("Name at least one file to read.")
    options = checked([*sources, *filter(None, [join])], options or repeatable(like), choices)
    return arranged(whole_table(sources, join, options, like), like is None)


def whole_table(
    sources: Sequence[File], join: File | None, options: Options, like: Table | None = None
) -> Table:
    """Every row, before any is made one with another or filtered. A table of premiums is kept apart."""
    like = None if like is None else editing.as_read(like)
    if options.premiums is None:
        return _with_any_premiums(sources, join, options, like)
    if all(name_of(each) == options.premiums for each in sources):
        raise ClaimdashError(f"{options.premiums} holds the premiums, so name a file of claims too.")
    [file, *_] = (each for each in (*sources, join) if each and name_of(each) == options.premiums)
    table = _claims(
        [each for each in sources if each is not file], None if join is file else join, options, like
    )
    return premiums.attached(table, premiums.read(file, options))


def _with_any_premiums(
    sources: Sequence[File], join: File | None, options: Options, like: Table | None
) -> Table:
    """It is looked for in a file to join, and among files whose columns differ."""
    if join is not None and (found := premiums.among([join], options)):
        return whole_table(sources, join, replace(options, premiums=found), like)
    try:
        table = _claims(sources, join, options, like)
        differ = any(each.code == "unmatched_columns" for each in table.findings)
        if not (differ and (found := premiums.among(sources, options, beside_claims=True))):
            return table
    except ClaimdashError:
        if not (found := premiums.among(sources, options, beside_claims=True)):
            raise
    return whole_table(sources, join, replace(options, premiums=found), like)


def _claims(sources: Sequence[File], join: File | None, options: Options, like: Table | None) -> Table:
    table = sheets.without_repeats(sources, options, like, join is None)
    if join is None:
        return table
    other = reader.table_of([join], replace(options, per=None, row_is=None), like, joined=True, alone=False)
    add_up = like is not None and any(each.code == "join_added_up" for each in like.findings)
    return joined(table, other, options.on, add_up)


def from_frame(
    frame: pd.DataFrame, name: str = "DataFrame", *, like: Table | None = None, **choices: Any
) -> Table:
    """A DataFrame, read as if it were a sheet whose header is in row 1. Its index is ignored."""
    return arranged(
        reader.table_of_frame(
            frame,
            name,
            checked([], repeatable(like), choices),
            None if like is None else editing.as_read(like),
        ),
        like is None,
    )


def repeatable(like: Table | None) -> Options:
    """The options that carry over to another file. Where its cells lie and how they are written do not."""
    if like is None:
        return Options()
    asked = like.reading.options
    no_header = 0 if asked.of_file(like.reading.layouts[0].file).header_row == 0 else None
    asked = replace(
        asked,
        **vars(FileOptions(header_row=no_header)),
        files={},
        rows_in=(),
        rows_out=(),
        newest=None,
        premiums=None,
    )
    if asked.one_row == "all" or like.book is None:
        return asked
    # A small new file may not show how its amounts combine, and a model needs them combined alike.
    combines = {
        asked.written(name): column.combines for name, column in like.book.columns.items() if column.combines
    }
    return replace(
        asked, combines=combines, per=asked.per or (like.book.claim and asked.written(like.book.claim))
    )


def checked(files: Sequence[File], options: Options, choices: dict[str, Any]) -> Options:
    known = [each.name for each in fields(Options)]
    if unknown := [name for name in choices if name not in known]:
        raise ClaimdashError(f'There is no reading option "{unknown[0]}". Choose from: {", ".join(known)}.')
    try:
        options = msgspec.convert(msgspec.to_builtins(vars(options) | choices), Options)
    except (msgspec.ValidationError, TypeError) as error:
        raise ClaimdashError(f"A reading option is wrong: {str(error).replace('`$.', '`')}.") from error
    names = list(map(name_of, files))
    if unknown := [name for name in (*options.files, *filter(None, [options.premiums])) if name not in names]:
        raise ClaimdashError(f"There are choices for {unknown[0]}, but the files are: {', '.join(names)}.")
    if wrong := [each for each in options.means.values() if each not in (*MEANINGS, NO_MEANING)]:
        raise ClaimdashError(
            f'"{wrong[0]}" is not a meaning. Choose from: {", ".join(MEANINGS)}, {NO_MEANING}.'
        )
    if wrong := [
        str(row) for row in (*options.rows_in, *options.rows_out) if not str(row).rpartition("=")[2].isdigit()
    ]:
        raise ClaimdashError(
            f'"{wrong[0]}" is not a row. Give its number, or FILE=NUMBER among several files.'
        )
    return options


def arranged(whole: Table, strict: bool = True) -> Table:
    """With its steps, one row a claim and its filters applied. Unless `strict`, some may not apply."""
    return narrowed(prepared(whole, strict), whole.reading.options.filters, strict)


def prepared(whole: Table, strict: bool = True) -> Table:
    """With the user's steps replayed."""
    if strict:
        _check_corrections(whole)
    table, options = editing.edited(whole), whole.reading.options
    if strict and (options.means or options.open_statuses or options.row_is):
        _check_against_book(table)
    return table


def narrowed(table: Table, filters: tuple[Filter, ...], strict: bool = True, all_rows: bool = False) -> Table:
    """A prepared table under these filters. With `all_rows`, no rows are made into one."""
    result = gone_back(table, filters)
    if table.reading.options.one_row != "all" and not all_rows:
        result = _one_row(result, strict)
    result = filtered(result, filters)
    reading = replace(result.reading, options=replace(table.reading.options, filters=filters))
    digest = hashlib.sha256(repr((reading, list(result.kinds.items()))).encode()).hexdigest()
    final = replace(result, reading=reading, digest=digest, noun=book_of(result).noun)
    if result is table:  # The same rows, so all that is known holds.
        vars(final)["_results"] = vars(table).setdefault("_results", {})
    return final


def _check_corrections(table: Table) -> None:
    options = table.reading.options
    for name in (*options.kinds, *options.means, *filter(None, [options.per])):
        table.column(name)
    for name in map(table.column, options.combines):
        if table.kinds[name] != "number":
            raise ClaimdashError(f'"{name}" does not hold numbers, so it cannot be added up or counted once.')
    layouts, sources = table.reading.layouts, _source_names(table)
    for source in (str(row).rpartition("=")[0] for row in (*options.rows_in, *options.rows_out)):
        if source not in sources and (source or len(table.reading.layouts) > 1):
            raise ClaimdashError(f"Name the row's file or sheet, as in {layouts[0].source}=12.")
    if options.newest and options.newest not in {
        *sources,
        *(sheet for each in layouts for sheet in each.sheets),
    }:
        raise ClaimdashError(
            f'There is no extract "{options.newest}". Choose from: {quoted(each.source for each in layouts)}.'
        )


def _check_against_book(table: Table) -> None:
    options, book = table.reading.options, book_of(table)
    if options.row_is and book.repeats_claims and not (book.claim or book.history.whole):
        raise ClaimdashError(
            "Say which column is the claim number, so that each claim's rows can be found.", "per"
        )
    if options.open_statuses and not (status := book.first("status")):
        raise ClaimdashError(
            "Say which column is the status, before saying which statuses are open.", "means"
        )
    labels = value_labels(table, status)[1] if options.open_statuses and status else []
    if wrong := [each for each in options.open_statuses or () if not find_name(labels, each)]:
        raise ClaimdashError(f'There is no status "{wrong[0]}". The statuses are {quoted(labels, 30)}.')


def _one_row(table: Table, strict: bool) -> Table:
    book, add_up = book_of(table), table.reading.options.one_row == "sum"
    if book.claim is None and not book.repeats_claims:
        if strict:
            raise ClaimdashError(
                f"Say which column of {table.name} is the claim number, to make one row of each.", "per"
            )
        return table
    claims, claim_of = one_row_each(table, add_up)
    by = f'the latest by "{book.history.clock}"' if book.history.clock else "the last in the file"
    message = f"Made {counted(len(table))} into {len(claims):,}, one for each claim: {by}. "
    message += statement.combined_words(table, claims, add_up)
    made = Finding(
        "one_row_each", "note", message.strip(), "Check these totals against your ledger.", moves_money=True
    )
    return replace(
        claims, findings=(*claims.findings, made, *statement.rows_left_behind(table, np.asarray(claim_of)))
    )


def without_stale_choices(table: Table) -> Table:
    """Less the choices that name a column or a file which the table does not have."""
    options, sources = table.reading.options, _source_names(table)
    named = {
        field: {
            name: value for name, value in getattr(options, field).items() if find_name(table.kinds, name)
        }
        for field in ("kinds", "means", "combines")
    }
    rows = {
        field: tuple(row for row in getattr(options, field) if str(row).rpartition("=")[0] in sources)
        for field in ("rows_in", "rows_out")
    }
    per = options.per if find_name(table.kinds, options.per or "") else None
    options = replace(options, **named, **rows, per=per, newest=None)  # type: ignore[arg-type]
    table = replace(table, reading=replace(table.reading, options=options))
    if not book_of(table).first("status"):
        options = replace(options, open_statuses=None)
    if not book_of(table).claim:
        options = replace(options, one_row="all", row_is=None)
    return replace(table, reading=replace(table.reading, options=options))


def _source_names(table: Table) -> set[str | None]:
    layouts = (*table.reading.layouts, *table.reading.joined_layouts)
    return {name for each in layouts for name in each.names}


def one_row_choices(whole: Table, filters: tuple[Filter, ...] = ()) -> pd.DataFrame:
    """The rows and the money that each way to make one row would give, under these filters."""
    lines = {}
    for how in get_args(OneRow):
        options = replace(
            whole.reading.options, one_row=how, filters=filters or whole.reading.options.filters
        )
        with suppress(ClaimdashError):  # The filter may leave no row.
            table = arranged(replace(whole, reading=replace(whole.reading, options=options)))
            lines[how] = {"Rows": len(table), **table.frame[list(book_of(table).money[:4])].sum()}
    return pd.DataFrame.from_dict(lines, orient="index")
