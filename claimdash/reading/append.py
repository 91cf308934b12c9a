"""Sheets, one under another, as a Table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from claimdash.decisions import Kind, Options, Reading
from claimdash.errors import ClaimdashError
from claimdash.reading.cells import Cells, texts
from claimdash.reading.layout import title
from claimdash.reading.layout.body import Body
from claimdash.reading.values import conventions, kinds, labels
from claimdash.reading.values.columns import Converter
from claimdash.table import Finding, Table, find_name
from claimdash.vocabulary import names
from claimdash.vocabulary.hints import key
from claimdash.wording import quoted, several_files

SOURCE_COLUMN = "Source file"
CURRENCY_COLUMN = "Currency"


def append(bodies: list[Body], options: Options, like: Table | None, before: Reading, alone: bool) -> Table:
    """Columns are matched by name, in any order, case or spacing, to each other and to those of `like`."""
    columns = align(bodies, like.columns() if like is not None else [])
    findings = [finding for body in bodies for finding in body.findings] + _differences(bodies, columns)
    settled: dict[str, Kind] = dict(like.kinds) if like is not None else {}
    settled |= {name: kind for asked, kind in options.kinds.items() if (name := find_name(columns, asked))}
    written = {name: settled.get(name) or _written_as(bodies, name) for name in columns}
    found = conventions.settle(bodies, written, options, before, alone)
    sources = np.repeat(np.arange(len(bodies), dtype=np.int16), [len(body.rows) for body in bodies])
    origin = pd.DataFrame(
        {
            "source": pd.Categorical.from_codes(sources, [body.source for body in bodies]),
            "row": np.concatenate([body.rows for body in bodies]),
        }
    )
    spellings = (
        {name: like.frame[name].cat.categories for name in like.columns("category", "text")}
        if like is not None
        else {}
    )
    converter = Converter(bodies, found, origin, options.real_values, spellings)
    final: dict[str, Any] = {}
    values: dict[str, Any] = {}
    # Birth dates come last, because their century follows from the other dates.
    for name in sorted(columns, key=lambda name: name in names.BIRTH):
        final[name], values[name] = converter.convert(name, written[name], name in settled)
        if len(origin) > 1_000_000:
            pa.default_memory_pool().release_unused()
    final, values = ({name: each[name] for name in columns} for each in (final, values))
    if (currencies := converter.currency_column(columns)) is not None:
        final[CURRENCY_COLUMN], values[CURRENCY_COLUMN] = "category", currencies
    if len(bodies) > 1 and SOURCE_COLUMN not in values:
        # An identifier, because where a claim was filed away is nothing for a model to learn from.
        final[SOURCE_COLUMN] = settled.get(SOURCE_COLUMN, "identifier")
        values[SOURCE_COLUMN] = labels.categorical(Cells(sources, texts([body.source for body in bodies])))
    # A workbook's sheets share their conventions, so one question does for all.
    asked = {
        (finding.code, body.layout.file): finding
        for body, each in zip(bodies, found, strict=True)
        for finding in each.findings
    }
    findings += [*asked.values(), *converter.all_findings()]
    layouts = [
        replace(
            body.layout,
            decimal=each.decimal,
            date_order=each.order,
            as_at=title.as_at(body.title, each.order or "dmy"),
            totals=body.totals,
        )
        for body, each in zip(bodies, found, strict=True)
    ]
    reading = Reading(
        options,
        tuple(layouts),
        decimal=next((each.decimal for each in found if each.decimal), None),
        date_order=next((each.order for each in found if each.order), None),
    )
    return Table(
        several_files(body.layout.file for body in bodies),
        pd.DataFrame(values, copy=False),
        final,
        origin,
        "",
        tuple(findings),
        reading,
    )


def align(bodies: list[Body], known: list[str]) -> list[str]:
    spelled = {key(name): name for name in reversed(known)}
    exact, columns = set(known), dict[str, None]()
    for body in bodies:
        renamed = {}
        for name, cells in body.columns.items():
            match = name if name in exact else spelled.get(key(name), name)
            renamed[name if match in renamed or match in body.columns else match] = cells
        for old, new in (same := _same_sense(list(renamed), list(columns))).items():
            message = f'"{old}" of {body.source} is read as "{new}".'
            remedy = "If they differ in meaning, give them names that say how."
            body.findings.append(Finding("matched_columns", "note", message, remedy, new, moves_money=True))
        renamed = {same.get(name, name): cells for name, cells in renamed.items()}
        if columns and columns.keys().isdisjoint(renamed):
            raise ClaimdashError(
                f"{body.source} shares no column with {bodies[0].source}, so it cannot be appended to it."
            )
        body.totals = {
            new: body.totals[old]
            for old, new in zip(body.columns, renamed, strict=True)
            if old in body.totals
        }
        body.columns = renamed
        columns |= dict.fromkeys(renamed)
        spelled = {key(name): name for name in renamed} | spelled
        exact |= set(renamed)
    return list(columns)


def _same_sense(own: list[str], earlier: list[str]) -> dict[str, str]:
    """Next month's export may say "Claim Number" for "Claim No". Apart, its claims would count twice."""
    added = {names.sense(name): name for name in own if name not in earlier}
    lacking = {names.sense(name): name for name in earlier if name not in own}
    return {added[sense]: lacking[sense] for sense in added if sense and sense in lacking}


def _differences(bodies: list[Body], columns: list[str]) -> list[Finding]:
    findings = []
    for body in bodies:
        if lacking := [name for name in columns if name not in body.columns]:
            message = f"{body.source} lacks {quoted(lacking)}, so its rows are blank there."
            remedy = "Give matching columns one name in every file. To add columns by a key, join instead."
            findings.append(Finding("unmatched_columns", "warning", message, remedy))
    seen: dict[tuple[str, str | None], Body] = {}
    for body in bodies:
        first = seen.setdefault((body.layout.sha256, body.layout.sheet), body)
        if first is not body:
            message = f"{body.source} is the same file as {first.source}."
            findings.append(Finding("same_file", "serious", message, "Remove one of them."))
    return findings


def _written_as(bodies: list[Body], name: str) -> Kind:
    samples = [body.columns[name].sample for body in bodies if name in body.columns]
    return kinds.written_as(name, pa.concat_arrays(samples))
