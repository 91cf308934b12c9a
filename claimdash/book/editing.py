"""Replaying the user's steps on a table.

Cells are changed first, and the book is then decided under the file's own names. So a new name never
changes what a column means, and a new column follows every correction.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from claimdash.book import derived
from claimdash.book.book import LEDGER, Book
from claimdash.book.identity import first_copies
from claimdash.book.understanding import book_of
from claimdash.edits import Amounts, Copies, Correct, Derive, Edit, Merge
from claimdash.errors import ClaimdashError
from claimdash.table import Finding, Table, find_name
from claimdash.wording import typed


def edited(whole: Table) -> Table:
    """A step that these claims don't allow is skipped, and a finding says why."""
    options = whole.reading.options
    if not options.edits:
        return whole
    made = {step.column for step in options.edits if isinstance(step, Derive)}
    skipped: list[Finding] = []

    def attempt(table: Table, step: Edit, change: Callable[[Table, Any], Table], name: str) -> Table:
        try:
            return change(table, structs.replace(step, column=name))
        except ClaimdashError as error:
            skipped.append(Finding("step_skipped", "warning", f"Skipped: {step}.", str(error), step.column))
            return table

    table = whole
    for step in options.edits:
        if isinstance(step, Correct):
            table = attempt(
                table, step, lambda now, own: _corrected(now, own, whole), options.written(step.column)
            )
        elif isinstance(step, Merge) and step.column not in made:
            table = attempt(table, step, _merged, options.written(step.column))
    for step in options.edits:
        if isinstance(step, Amounts | Copies) and not step.counted:
            table = attempt(table, step, held_out, options.written(step.column))
    names = {found: shown for shown, old in options.renames.items() if (found := find_name(table.kinds, old))}
    table = renamed(replace(table, book=book_of(table)), names)
    for step in options.edits:
        if isinstance(step, Derive) or (isinstance(step, Merge) and step.column in made):
            table = attempt(table, step, _merged if isinstance(step, Merge) else derived.derive, step.column)
    return replace(table, findings=(*table.findings, *skipped))


def as_read(table: Table) -> Table:
    """Under the file's own names and without the new columns, for reading another file like it."""
    options = table.reading.options
    made = [step.column for step in options.edits if isinstance(step, Derive) and step.column in table.kinds]
    if not (made or options.renames):
        return table
    kinds = {name: kind for name, kind in table.kinds.items() if name not in made}
    return renamed(
        replace(table, frame=table.frame.drop(columns=made), kinds=kinds, book=None), options.renames
    )


def held_out(table: Table, step: Amounts | Copies) -> Table:
    if isinstance(step, Copies):
        return table.take(np.flatnonzero(first_copies(table) == np.arange(len(table))))
    book, name, frame = book_of(table), table.column(step.column), table.frame
    rows = frame[name].isin(step.values)
    # The ledger must still add up: incurred loses what paid or the reserve does, and without it they go too.
    unknown = book.having(*LEDGER) if book.meaning(name) == "incurred" else [name]
    changed = {each: frame[each].mask(rows) for each in unknown}
    for total in book.having("incurred") if book.meaning(name) in ("paid", "outstanding") else ():
        holds = rows & (frame[total].abs() >= frame[name].abs())
        changed[total] = frame[total].mask(holds, (frame[total] - frame[name]).round(10))
    return replace(table, frame=frame.assign(**changed))


def _merged(table: Table, step: Merge) -> Table:
    return replace(
        table, frame=table.frame.assign(**{table.column(step.column): derived.merged(table, step)})
    )


def row_digests(whole: Table, rows: np.ndarray) -> list[str]:
    """Of the cells as they were read, and which among equal rows of its file each is."""
    cells = whole.frame.iloc[rows].drop(columns=book_of(whole).having("source"))
    digests = pd.util.hash_pandas_object(cells[sorted(cells)], index=False)
    turns = digests.groupby([digests, whole.origin["source"].iloc[rows]]).cumcount()
    return [f"{digest:x}-{turn}" for digest, turn in zip(digests, turns, strict=True)]


def holding(cells: pd.Series, text: str) -> np.ndarray:
    """The cells that would be typed like this."""
    codes, distinct = pd.factorize(cells)
    texts = pd.Index(distinct, dtype="str") if cells.dtype == "category" else distinct.map(typed)
    return np.append(texts == text, not text)[codes]


def _corrected(table: Table, step: Correct, whole: Table) -> Table:
    name, claim = table.column(step.column), book_of(whole).claim
    rows = np.flatnonzero(
        holding(whole.frame[claim], step.claim) if claim and step.claim else [True] * len(table)
    )
    if step.row:
        rows = rows[np.array(row_digests(whole, rows), str) == step.row]
    rows = rows[holding(table.frame[name].iloc[rows], step.old)] if step.row or claim else rows[:0]
    if not len(rows):
        raise ClaimdashError("These claims don't have that value there, so there is nothing to correct.")
    cells = table.frame[name]
    if cells.dtype == "category":
        codes = cells.array.codes.astype(np.int64)
        codes[rows] = len(cells.cat.categories)
        values = derived.labelled(codes, [*cells.cat.categories, step.new])
    else:
        values = cells.to_numpy(copy=True)
        try:
            values[rows] = step.new or (np.nan if table.kinds[name] == "number" else "NaT")
        except ValueError as error:
            raise ClaimdashError(f'"{step.new}" is no {table.kinds[name]}.') from error
    return replace(table, frame=table.frame.assign(**{name: values}))


def renamed(table: Table, names: Mapping[str, str]) -> Table:
    """A name that another column has already is not given."""
    names = {old: new for old, new in names.items() if new not in table.kinds or new in names}
    if not names:
        return table

    def own(name: Any) -> Any:
        return names.get(name, name)

    def keyed(values: Mapping[str, Any]) -> dict[str, Any]:
        return {own(name): value for name, value in values.items()}

    def told(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(replace(each, column=own(each.column)) for each in findings)

    def of_book(book: Book) -> Book:
        history = replace(
            book.history, clock=own(book.history.clock), entry_type=own(book.history.entry_type)
        )
        columns = keyed(
            {name: replace(each, once_per=own(each.once_per)) for name, each in book.columns.items()}
        )
        named: dict[str, Any] = {
            name: own(getattr(book, name)) for name in ("open_by", "arrival", "earned_premium")
        }
        named |= {
            name: tuple(map(own, getattr(book, name)))
            for name in ("money", "measures", "identifiers", "categories")
        }
        return replace(book, columns=columns, history=history, findings=told(book.findings), **named)

    reading = replace(
        table.reading,
        layouts=tuple(replace(each, totals=keyed(each.totals)) for each in table.reading.layouts),
        repeated=keyed({name: own(key) for name, key in table.reading.repeated.items()}),
    )
    return replace(
        table,
        frame=table.frame.rename(columns=names),
        kinds=keyed(table.kinds),
        findings=told(table.findings),
        reading=reading,
        book=table.book and of_book(table.book),
    )
