"""The user's steps, added to a project or taken out of it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book import editing
from claimdash.book.understanding import book_of
from claimdash.edits import Correct, Derive, Edit, Merge, Rename
from claimdash.errors import ClaimdashError
from claimdash.exploring import phrases
from claimdash.project import renaming
from claimdash.project.project import Project
from claimdash.table import Table, find_name
from claimdash.wording import typed


def with_step(project: Project, step: Edit) -> Project:
    """It is refused if these claims don't allow it."""
    options, filters = project.sources.options, project.filters
    if isinstance(step, Merge):
        project, _, filters = renaming.carried(project, renaming.of_values(step))
        book = book_of(project.sources.prepared)
        if step.column == book.open_by and book.open_statuses:
            options = replace(options, open_statuses=_open_after(project.sources.prepared, step))
    sources = project.sources.asking(options.corrected(edits=(step,)))
    for finding in sources.prepared.findings:
        if finding.code == "step_skipped" and finding not in project.sources.prepared.findings:
            raise ClaimdashError(finding.remedy)
    return project.on(sources, filters)


def _open_after(table: Table, step: Merge) -> tuple[str, ...]:
    """A status under a new name is still open. Merged into one that was there, it is as that one is."""
    before = book_of(table).open_statuses
    kept = [each for each in before if each not in step.values or each == step.into]
    is_new = step.into not in table.frame[step.column].cat.categories
    return (*kept, *([step.into] if is_new and len(kept) < len(before) else []))


def without_step(project: Project, step: Edit) -> Project:
    if isinstance(step, Rename):
        return with_name(project, step.column, step.written)
    options = project.sources.options
    if isinstance(step, Merge) and step.column == book_of(project.sources.prepared).open_by:
        options = replace(options, open_statuses=None)
    return project.read_with(
        replace(options, edits=tuple(each for each in options.edits if each is not step))
    )


def with_name(project: Project, column: str, name: str) -> Project:
    """Studies, filters, charts and steps follow the column to its new name."""
    name, options = " ".join(name.split()), project.sources.options
    others = {*project.sources.prepared.kinds, *options.renames.values()} - {column, options.written(column)}
    if not name or find_name(others, name):
        raise ClaimdashError(f'There is a column "{name}" already.' if name else "Type the new name.")
    made = any(isinstance(step, Derive) and step.column == column for step in options.edits)
    if not made and column not in options.renames:
        options = options.corrected(edits=(Rename(column, column),))
        project = replace(project, sources=project.sources.asking(options))
    project, edits, filters = renaming.carried(project, renaming.of_column(column, name))
    edits = tuple(step for step in edits if step != Rename(name, name))
    return project.on(project.sources.asking(replace(options, edits=edits)), filters)


def correction(project: Project, source: str, row: int, column: str, text: str) -> Correct:
    """Of the cell in this row of a file. A claim's own figure is known by its number, next month too."""
    table, whole = project.sources.prepared, project.sources.whole
    found = [
        np.flatnonzero((each.origin["source"] == source) & (each.origin["row"] == row))
        for each in (table, whole)
    ]
    if not len(found[0]):
        raise ClaimdashError(f"Row {row} of {source} is not among the claims.")
    if book_of(table).columns[column].made_from:
        raise ClaimdashError(f'"{column}" is worked out from other columns. Correct those.')
    book, old = book_of(whole), table.frame[column].iloc[found[0][0]]
    kind, text = table.kinds[column], " ".join(text.split())
    new = phrases.stored(table, kind, text) if text and kind in ("number", "date") else text
    number = whole.frame[book.claim].iloc[found[1][0]] if book.claim else None
    claim = "" if pd.isna(number) else typed(number)
    rows = np.flatnonzero(editing.holding(whole.frame[book.claim], claim)) if claim else np.arange(len(whole))
    alone = claim and (len(rows) == 1 or book.row == "snapshot")
    digest = "" if alone else editing.row_digests(whole, rows)[int(np.searchsorted(rows, found[1][0]))]
    return Correct(column, "" if pd.isna(old) else typed(old), new, claim, digest)
