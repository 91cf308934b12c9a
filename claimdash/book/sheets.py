"""Sheets with the same columns are read together, unless they repeat the same claims."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book import sequence
from claimdash.book.understanding import book_of
from claimdash.book.values import equal_rows
from claimdash.decisions import Options
from claimdash.reading import reader
from claimdash.reading.formats.files import File
from claimdash.table import Finding, Table
from claimdash.wording import quoted


def without_repeats(sources: Sequence[File], options: Options, like: Table | None, alone: bool) -> Table:
    """Of "All claims" and "Open claims" only the first is read; of November and December, the second."""
    table = reader.table_of(sources, options, like, alone=alone)
    layouts = table.reading.layouts
    files = {
        each.file
        for each in layouts
        if each.source != each.file and each.sheet and not options.of_file(each.file).sheets
    }
    if not files or not (repeating := _repeating(table, files)):
        return table
    kept = {
        file: {
            "sheets": tuple(
                each.sheet for each in layouts if each.file == file and each.source not in repeating
            )
        }
        for file in files
    }
    narrowed = reader.table_of(sources, options.corrected(files=kept), like, alone=alone)
    findings, remedy = [], "To read other sheets, choose them under how the file is read."
    for file in sorted({each.file for each in layouts if each.source in repeating}):
        skipped = quoted(
            each.sheet or "" for each in layouts if each.file == file and each.source in repeating
        )
        read = quoted(sheet or "" for sheet in kept[file]["sheets"])
        message = f"Did not read {skipped} in {file}, to count no claim twice: the same claims are in {read}."
        findings.append(Finding("other_sheets", "warning", message, remedy))
    findings += [each for each in table.findings if each.code == "other_sheets"]
    findings += [
        each for each in book_of(table).findings if any("newest" in answer.changes for answer in each.answers)
    ]
    return replace(
        narrowed, findings=(*narrowed.findings, *findings), reading=replace(narrowed.reading, options=options)
    )


def _repeating(table: Table, files: set[str]) -> set[str]:
    """The sources in these files, most of whose claims a newer or a fuller sheet of that file has too."""
    book = book_of(table)
    moments = sequence.times(table, book.history) if book.row == "snapshot" else np.zeros(len(table))
    one_date_each = (pd.Series(moments).groupby(table.origin["source"]).nunique() <= 1).all()
    if book.row == "snapshot" and book.claim and one_date_each:
        keys = sequence.claim_keys(table, book.claim)
    else:  # Payments on one claim, or claims that merely share a number, are no repeats.
        apart = ("source", "as_at") if one_date_each else ("source",)
        keys = equal_rows(table, [name for name in table.columns() if book.meaning(name) not in apart])
    rows = {
        each.source: np.flatnonzero(table.origin["source"] == each.source) for each in table.reading.layouts
    }
    whole_rows = equal_rows(table, [name for name in table.columns() if book.meaning(name) != "source"])
    repeating = set()
    for file in files:
        own = [each.source for each in table.reading.layouts if each.file == file]
        # A sheet that is only a selection of a longer one's rows is never the newer.
        selections = {
            one
            for one in own
            for other in own
            if len(rows[one]) < len(rows[other])
            and np.isin(whole_rows[rows[one]], whole_rows[rows[other]]).all()
        }
        seen = keys[:0]
        for source in sorted(
            own, key=lambda each: (each in selections, -moments[rows[each]].max(), -len(rows[each]))
        ):
            mine = np.unique(keys[rows[source]])
            distinct = book.claim is not None or len(mine) > 0.9 * len(rows[source]) > 2
            if distinct and np.isin(mine, seen).mean() > 0.8:
                repeating.add(source)
            else:
                seen = np.union1d(seen, mine)
    return repeating
