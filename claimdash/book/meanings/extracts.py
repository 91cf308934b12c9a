"""Which extract, or which named period, comes after which."""

from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book import periods, sequence
from claimdash.book.book import History, Mark
from claimdash.book.meanings import dates
from claimdash.book.meanings.draft import Draft
from claimdash.book.meanings.history import Steps
from claimdash.book.values import codes, equal_rows, steady_share
from claimdash.reading.append import SOURCE_COLUMN
from claimdash.table import Answer, Table
from claimdash.vocabulary import names
from claimdash.wording import typed

MOST_EXTRACTS = 500


def order_periods(draft: Draft) -> None:
    """ "Q1 2024" by the calendar. "June" has no year, but an extract only gains claims and payments."""
    table, book = draft.table, draft.book
    clock, paid = book.history.clock, book.first("paid", "incurred", "cost")
    if clock is None or book.meaning(clock) == "source" or table.kinds[clock] in ("date", "number"):
        return
    groups = table.frame.groupby(clock)
    sizes, sums = groups.size(), groups[paid].sum() if paid else groups.size()
    places = {label: periods.place(label) or (0, 0) for label in sizes.index}
    grown = sorted(places, key=lambda label: (sizes[label], sums[label], places[label]))
    dated = all(year for year, _ in places.values())
    turns = {label: turn for turn, label in enumerate(sorted(grown, key=places.__getitem__))}
    # Without years the calendar may start anywhere, as from November to February, but it turns only once.
    goes_round = np.sum(np.diff([turns[label] for label in grown]) < 0) <= 1
    ordered = list(turns) if dated or not goes_round else grown
    draft.set(history=replace(book.history, extracts={label: turn for turn, label in enumerate(ordered)}))


def order_extracts(draft: Draft, steps: Steps) -> None:
    """By their titles, else by their latest dates, else by what has been paid."""
    table, book = draft.table, draft.book
    source = book.first("source")
    if source and not book.claim and _share_rows(table, source):
        draft.set(history=History(book.first("as_at") or source, whole=True))
    elif not book.claim and (dated := book.first("as_at")) and _share_rows(table, dated):
        draft.set(history=History(dated, whole=True))
    if not source or draft.book.history.clock != source:
        return
    titled = {layout.source: layout.as_at for layout in table.reading.layouts}
    paid, members, ranks = book.first("paid", "incurred", "cost"), _extracts(table, source, steps.keys), {}
    for name, sources in members.items():
        rows = np.flatnonzero(table.frame[source].isin(sources))
        latest = dates.latest_event(table, book.having(*dates.EVENTS), rows)
        stated = titled.get(sources[0]) if all(titled.values()) else None
        ranks[name] = (
            _is_newest(draft, name),
            stated.toordinal() if stated else 0,
            latest[0].toordinal() if latest else 0,
            round(table.frame[paid].iloc[rows].sum(), 2) if paid else 0,
        )
    ordered = _of_one_date(
        sorted(ranks, key=ranks.__getitem__), ranks, members, table.frame[source], steps.keys
    )
    extracts = {each: turn for turn, name in enumerate(ordered) for each in members[name]}
    draft.set(history=replace(draft.book.history, extracts=extracts))
    last, before = ordered[-1], ordered[-2:][0]
    grown = book.meaning(paid or "") == "paid" and ranks[last][3] > ranks[before][3]
    both = np.where(table.frame[source].isin(members[last] + members[before]), steps.keys, -1)
    differ = book.claim and any(steady_share(both, codes(table.frame[name])) < 1 for name in book.money)
    if last != before and ranks[last][:3] == ranks[before][:3] and differ and not grown:
        draft.ask(
            f"{before} and {last} hold the same claims with different amounts, and no date shows "
            "which is newer. "
            f"The figures are those of {last}.",
            None,
            *(Answer(f"{name} is newer", {"newest": name}) for name in (last, before)),
        )


def _extracts(table: Table, source: str, keys: np.ndarray) -> dict[str, list[str]]:
    """A workbook's sheets are one extract, unless they repeat claims among themselves."""
    files = {layout.source: layout.file for layout in table.reading.layouts if layout.sheet}
    found: dict[str, list[str]] = {}
    for name in table.frame[source].unique():
        found.setdefault(files.get(name, name), []).append(name)
    for file, sheets in list(found.items()):
        rows = table.frame[source].isin(sheets).to_numpy()
        if (
            len(sheets) > 1
            and steady_share(keys[rows], codes(table.frame[source])[rows]) < 1
            and pd.Series(keys[rows]).duplicated().any()
        ):
            del found[file]
            found |= {name: [name] for name in sheets}
    return found


def _of_one_date(
    ordered: list[str],
    ranks: dict[str, tuple],
    members: dict[str, list[str]],
    sources: pd.Series,
    keys: np.ndarray,
) -> list[str]:
    """Files of one date with different claims, as one for each class, are one extract under the last name."""
    kept = ordered[:1]
    for name in ordered[1:]:
        (_, stated, latest, _), before = ranks[name], ranks[kept[-1]]
        alike = stated == before[1] if stated else bool(latest) and abs(latest - before[2]) < 20
        ours, theirs = (keys[sources.isin(members[each])] if alike else keys[:0] for each in (name, kept[-1]))
        if alike and np.isin(ours, theirs).mean() < 0.02:
            members[name] += members[kept.pop()]
        kept.append(name)
    return kept


def _is_newest(draft: Draft, source: str) -> bool:
    wanted = draft.asked.newest
    return bool(wanted) and (source == wanted or source.endswith(f", {wanted}"))


def _share_rows(table: Table, extract: str) -> bool:
    """With no claim number, extracts show by rows that recur whole between them, and never within one."""
    groups = codes(table.frame[extract])
    if not 0 < groups.max() < MOST_EXTRACTS:
        return False
    apart = [extract, *(name for name in table.columns("date") if name in names.AS_AT)]
    same = equal_rows(
        table, [name for name in table.columns() if name not in apart and name != SOURCE_COLUMN]
    )
    within = sequence.occurrences(same, groups) > 0
    between = (same != np.arange(len(table))) & ~within
    return bool(between.sum() >= 0.3 * np.bincount(groups + 1)[1:].min() and between.sum() > 5 * within.sum())


def date_them(draft: Draft) -> None:
    """By the clock itself, the title or the period's name; or else by the latest event in each."""
    table, book = draft.table, draft.book
    clock = book.history.clock
    if not (clock and book.repeats_claims) or (table.kinds[clock] == "date" and not book.history.whole):
        return
    moments = sequence.times(table, book.history)
    found = pd.Series(moments).groupby(moments).indices
    if len(found) > MOST_EXTRACTS or (table.kinds[clock] == "number" and not book.history.whole):
        return
    titled = {layout.source: layout.as_at for layout in table.reading.layouts}
    marks = []
    for moment, rows in found.items():
        if pd.isna(value := table.frame[clock].iloc[rows[0]]):
            continue
        name = typed(value)
        dated = table.kinds[clock] == "date"
        day = value.date() if dated else titled.get(name) or periods.last_day(name)
        latest = None if day and day.day > 1 else dates.last_day_seen(draft, rows)
        day = (
            dates.whole_month(value, latest)
            if dated
            else day or (latest and dates.named_period(table, rows, latest[0]))
        )
        marks.append(Mark(float(moment), day or (latest and latest[0].date()), name, day is not None))
    if marks and marks[-1].stated:
        draft.set(as_at=marks[-1].day, states_its_date=True)
        if marks[-1].day != book.as_at:
            draft.set(why_as_at="It is the end of the latest period.")
    elif marks:
        marks[-1] = replace(marks[-1], day=book.as_at)
    draft.set(history=replace(book.history, marks=tuple(marks)))
