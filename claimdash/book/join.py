"""Add a second table's columns by a key. The main table never gains or loses a row."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from claimdash.book import statement
from claimdash.book.book import COVER
from claimdash.book.chronology import year_columns
from claimdash.book.collapse import claims_of
from claimdash.book.position import countable, total
from claimdash.book.understanding import book_of
from claimdash.errors import ClaimdashError
from claimdash.table import Finding, Table, find_name
from claimdash.wording import amount, counted, listing, typed

# "last" is the last cell that is filled in, and "agreed" is blank unless all of those are equal.
Way = Literal["sum", "last", "earliest", "agreed"]


def likely_key(main: Table, other: Table) -> str | None:
    shared = [name for name in main.columns() if find_name(other.kinds, name)]
    keys = [
        name
        for name in (*book_of(main).having("claim", "policy"), *book_of(main).identifiers)
        if name in shared
    ]
    return next(iter(keys), shared[0] if len(shared) == 1 else None)


def join(main: Table, other: Table, on: str | None, add_up: bool = False) -> Table:
    """`add_up` treats amounts as an earlier join did, even if no key repeats in this file."""
    on = on or likely_key(main, other)
    if not on:
        raise ClaimdashError(f"Choose the column that links {main.name} to {other.name}.", "on")
    left, right = (on, on) if find_name(main.kinds, on) or "=" not in on else on.split("=", 1)
    left, right = main.column(left), other.column(right)
    if book_of(main).claim == left and book_of(other).claim != right:
        other = replace(
            other, reading=replace(other.reading, options=replace(other.reading.options, per=right))
        )
    rows = claims_of(other)
    ours, theirs = _keys(main.frame[left], rows.frame[right])
    stray = ~np.isin(theirs, ours[ours >= 0])
    if stray.all():
        raise ClaimdashError(f'No value of "{left}" in {main.name} is in {other.name}. Check the key column.')
    several = np.bincount(theirs[~stray]).max() > 1
    ways, order = _ways(rows, right, book_of(main).meaning(left))
    counted_once = rows.frame.assign(
        **{
            name: countable(rows, book_of(rows), name)
            for name, way in ways.items()
            if way == "sum" and several
        }
    )
    per_key, keys = _one_for_each_key(replace(rows, frame=counted_once), theirs, order[~stray[order]], ways)
    match = pd.Index(keys).get_indexer(ours)
    added = per_key.frame.drop(columns=right).reindex(match).reset_index(drop=True)
    summed = [name for name, way in ways.items() if way == "sum" and (several or add_up)]
    summed = summed or [
        name
        for name in book_of(other).money
        if rows is not other and book_of(other).columns[name].combines == "flow"
    ]
    for name in summed:
        added[name] = added[name].mask(match < 0, 0.0)

    renamed = {name: f"{name} ({other.name})" if find_name(main.kinds, name) else name for name in added}
    found = [*other.findings, *(each for each in statement.findings(other) if each.code != "counted_once")]
    findings = [replace(each, column=renamed.get(each.column or "", each.column)) for each in found]
    findings += _unmatched(main, rows, match < 0, stray, summed)
    findings += _made_one(rows, right, ways) if several or (add_up and summed) else ()
    repeats = np.bincount(match[match >= 0]).max() > 1
    reading = replace(
        main.reading,
        joined=other.name,
        joined_sha256=other.reading.layouts[0].sha256,
        joined_layouts=other.reading.layouts,
        repeated={renamed[name]: left for name in added if repeats and other.kinds[name] == "number"},
        options=replace(main.reading.options, on=on),
    )
    return replace(
        main,
        name=f"{main.name} with {other.name}",
        frame=pd.concat([main.frame, added.rename(columns=renamed)], axis=1),
        kinds={**main.kinds, **{new: other.kinds[name] for name, new in renamed.items()}},
        findings=(*main.findings, *findings),
        reading=reading,
    )


def _one_for_each_key(
    table: Table, keys: np.ndarray, order: np.ndarray, ways: dict[str, Way]
) -> tuple[Table, np.ndarray]:
    """A row for each key among the rows of `order`, where that key's last row stands; and those keys."""
    lasts = np.sort(order[~pd.Series(keys[order]).duplicated(keep="last")])
    result = table.take(lasts)
    if len(lasts) == len(order):
        return result, keys[lasts]
    groups, frame = table.frame[list(ways)].iloc[order].groupby(keys[order]), result.frame.copy(deep=False)
    for name, way in ways.items():
        column = groups[name]
        found = (
            column.sum(min_count=1).round(10)
            if way == "sum"
            else column.min()
            if way == "earliest"
            else column.last()
        )
        frame[name] = (found.mask(column.nunique() > 1) if way == "agreed" else found).loc[keys[lasts]].array
    return replace(result, frame=frame).take(np.arange(len(lasts))), keys[lasts]


def _keys(ours: pd.Series, theirs: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Codes that are equal for equal keys. A spreadsheet drops leading zeros, so 0090 may be 90."""
    sides = [pd.factorize(column) for column in (ours, theirs)]
    spelled = [
        pd.Index(distinct if distinct.dtype == "category" else distinct.map(typed), dtype="str").str.upper()
        for _, distinct in sides
    ]
    bare = [each.str.replace(r"^0+(\d+)$", r"\1", regex=True) for each in spelled]
    if all(short.nunique() == full.nunique() for short, full in zip(bare, spelled, strict=True)):
        spelled = bare
    known = spelled[1].unique()
    one, other = (
        np.append(known.get_indexer(each), -1)[codes] for each, (codes, _) in zip(spelled, sides, strict=True)
    )
    return one, other


def _ways(rows: Table, key: str, linked_as: str | None) -> tuple[dict[str, Way], np.ndarray]:
    """Claims add up. So do a region's premiums, but a policy's renewals leave its latest cover."""
    book = book_of(rows)
    of_one_holder = linked_as in ("claim", "policy", "customer")
    ways: dict[str, Way] = {}
    for name in (name for name in rows.columns() if name != key):
        said, is_cover = book.columns[name].combines, book.meaning(name) in COVER
        if name in rows.reading.options.combines and not book.claim:
            ways[name] = "sum" if said == "flow" else "last"
        elif name in book.money or book.meaning(name) in ("exposure", "claim_count"):
            ways[name] = "last" if is_cover and (of_one_holder or book.meaning(name) != "premium") else "sum"
        else:
            ways[name] = "earliest" if rows.kinds[name] == "date" else "agreed"
    clock = next(iter([*book.having("cover_date", "year"), *year_columns(rows), *rows.columns("date")]), None)
    return ways, rows.frame[clock].argsort(kind="stable").to_numpy() if clock else np.arange(len(rows))


def _made_one(rows: Table, key: str, ways: dict[str, Way]) -> Iterator[Finding]:
    groups = rows.frame.groupby(key)
    differing = [name for name, way in ways.items() if way == "agreed" and (groups[name].nunique() > 1).any()]
    parts = {
        "Added up": [name for name, way in ways.items() if way == "sum"],
        "The latest": [name for name, way in ways.items() if way == "last"],
        "Left blank where those rows disagree": differing,
    }
    message = f'Several rows of {rows.name} share one "{key}". '
    message += " ".join(f"{what}: {listing(columns)}." for what, columns in parts.items() if columns)
    yield Finding("join_added_up", "warning", message.strip(), "To keep each of them, swap the two files.")


def _money_in(table: Table, rows: np.ndarray) -> str:
    part, book = replace(table, frame=table.frame[rows]), book_of(table)
    money = () if book.repeats_claims else book.money[:2]
    return "".join(f", holding {amount(total(part, book, name))} of {name}" for name in money)


def _unmatched(
    main: Table, other: Table, alone: np.ndarray, stray: np.ndarray, summed: list[str]
) -> Iterator[Finding]:
    if stray.any():
        message = (
            f"Left out {counted(stray.sum(), other.noun)} of {other.name} with no match in "
            f"{main.name}{_money_in(other, stray)}."
        )
        remedy = "Check that both files cover the same period and spell the key alike."
        yield Finding("join_left_out", "warning", message, remedy, rows=other.origin[stray])
    if not alone.any():
        return
    message = (
        f"{main.name} has {counted(alone.sum())} with no match in {other.name}{_money_in(main, alone)}. "
    )
    message += f"There, {listing(summed)} counts as zero." if summed else "The added columns are blank there."
    remedy = (
        "If no match means unknown and not nothing, filter those rows out." if summed else "Check the key."
    )
    yield Finding("join_no_match", "warning", message, remedy, rows=main.origin[alone])
    for name in book_of(main).having("claim_count") if summed else ():
        some = main.frame[name].to_numpy() > 0
        if some[~alone].mean() > 0.95 and (odd := some & alone).any():
            message = f'In {counted(odd.sum())}, "{name}" is above zero but {other.name} has no matching row.'
            remedy = "Their amounts count as zero, which may be too low. Check whether claims are missing."
            yield Finding("join_contradiction", "warning", message, remedy, name, main.origin[odd])
