"""The book in the user's words: where the claims stand, and what was done to the money to say so."""

from collections.abc import Iterator

import numpy as np

from claimdash.book.book import ROWS, Book
from claimdash.book.collapse import claims_of, one_row_each
from claimdash.book.position import Position, can_add, position, total
from claimdash.book.timeline import repeated_entries
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts
from claimdash.table import Finding, Table, cached
from claimdash.wording import amount, counted, day, listing, number, quoted, styled

NOUNS = {
    "payment": "payments",
    "snapshot": "snapshots of the claims at different dates",
    "part": "parts of claims",
}
MOST_TOTALS = 3


@cached
def standing(table: Table) -> Position:
    claims = claims_of(table)
    return position(claims, book_of(claims))


@styled
def headline(table: Table) -> str:
    """Such as "7,181 claims as at 31 Dec 2026, 378 open. Paid 42,747,902, outstanding 5,729,603"."""
    book, now, claims = book_of(table), standing(table), claims_of(table)
    text = counted(now.claims, claims.noun)
    text += f" as at {day(book.as_at)}" if book.as_at and book.row != "policy" else ""
    text += "." if now.open is None else f", {number(now.open, 'count')} open."
    if not can_add(table, book):
        return f"{text} The amounts are in several currencies, so they are not added up."
    figures = {
        name: value
        for name in ("paid", "outstanding", "incurred")
        if (value := getattr(now, name)) is not None
    }
    said = ", ".join(f"{name} {number(value, 'money')}" for name, value in figures.items())
    said = said[:1].upper() + said[1:]
    if not figures and (main := book.first("cost", "claimed", "premium")):
        said = f"{main} {number(total(claims, book_of(claims), main), 'money')}"
    return f"{text} {said}." if said else text


def own_totals(table: Table) -> dict[str, float]:
    """What the files' total rows say, where every file has one and the table is all of their rows."""
    reading = table.reading
    sources = set(claims_of(table).origin["source"].unique())
    layouts = [each for each in reading.layouts if each.source in sources]
    if reading.options.filters or not layouts:
        return {}
    stated = [name for name in book_of(table).money if all(name in each.totals for each in layouts)]
    return {name: round(sum(each.totals[name] for each in layouts), 2) for name in stated}


@cached
def totals(table: Table) -> dict[str, float]:
    """Each amount's total, with every claim counted once."""
    claims = claims_of(table)
    return {name: total(claims, book_of(claims), name) for name in book_of(table).money}


@cached
def findings(table: Table) -> tuple[Finding, ...]:
    """The book's questions, and all that makes its totals differ from plain sums."""
    book = book_of(table)
    return (
        *book.findings,
        *(_several_rows(table, book) if book.repeats_claims else ()),
        *_other_money(table, book),
        *_unreconciled(table, book),
    )


def combined_words(table: Table, claims: Table, add_up: bool = True) -> str:
    book = book_of(table)
    ways = {
        "flow": "Added up" if add_up else None,
        "balance": "Each claim's latest",
        "standing": "Counted once",
    }
    parts = [
        f"{way}: {listing(columns)}."
        for how, way in ways.items()
        if way and (columns := [name for name in book.money if book.columns[name].combines == how])
    ]
    changes = [
        f"{name} comes to {amount(ours)}, not {amount(plain)}."
        for name in book.money
        if abs((ours := total(claims, book_of(claims), name)) - (plain := table.frame[name].sum())) > 0.011
    ]
    return " ".join(parts + changes[: 0 if book.mixes_currencies else MOST_TOTALS])


def rows_left_behind(table: Table, claim_of: np.ndarray) -> Iterator[Finding]:
    book = book_of(table)
    if (
        book.claim
        and (
            gone := (claim_of < 0) & ~table.frame[book.claim].isin(table.frame[book.claim][claim_of >= 0])
        ).any()
    ):
        count = counted(table.frame[book.claim][gone].nunique(), "claim")
        message = f"The latest extract lacks {count} that earlier ones have. They are not counted."
        remedy = "Check that they were deleted or moved on purpose."
        yield Finding("claims_gone", "warning", message, remedy, book.claim, table.origin[gone])
    if (twice := repeated_entries(table, book)).any():
        message = (
            f"A later file has {counted(twice.sum())} again, with the same claim, date and amount. "
            "Each counts once."
        )
        yield Finding("rows_repeated", "warning", message, rows=table.origin[twice])


def _several_rows(table: Table, book: Book) -> Iterator[Finding]:
    claims, claim_of = one_row_each(table)
    start, rows = (
        f"The {counted(len(table))} are {NOUNS[book.row]}, and make {counted(len(claims), 'claim')}.",
        None,
    )
    of_files = book.row == "snapshot" and book.meaning(book.history.clock or "") == "source"
    if of_files and book.history.whole:
        start = (
            "The files are extracts of the same claims. The figures are those of "
            f"{listing(book.history.latest)}."
        )
    elif book.row == "snapshot" and book.history.extracts and not of_files:
        start += f' The latest "{book.history.clock}" is {quoted(book.history.latest)}.'
    elif of_files:
        again = np.bincount(claim_of + 1)[claim_of + 1] > 1
        start = (
            f"More than one file has {counted(len(np.unique(claim_of[again])), 'claim')}. The latest "
            "row of each counts."
        )
        rows = table.origin[again]
    message = f"{start} {combined_words(table, claims)}".strip()
    yield Finding(
        "several_rows", "warning", message, "Totals and charts count each claim once.", book.claim, rows
    )
    yield from rows_left_behind(table, claim_of)
    if book.claim and (blank := table.frame[book.claim].isna().to_numpy()).any():
        message = (
            f'"{book.claim}" is empty in {counted(blank.sum())}, and each of those counts as a claim '
            "of its own."
        )
        yield Finding(
            "no_claim_number", "warning", message, "Fill in their numbers.", book.claim, table.origin[blank]
        )


def _other_money(table: Table, book: Book) -> Iterator[Finding]:
    claims = claims_of(table)
    for name in book.money:
        key, ours = book.columns[name].once_per, total(claims, book_of(claims), name)
        if key and abs(ours - (plain := claims.frame[name].sum())) > 0.011:
            message = f'"{name}" is repeated on the claims of one "{key}", so it counts once for each: '
            message += f"{amount(ours)}, not {amount(plain)}."
            if name in table.reading.repeated:
                yield Finding("join_repeats", "warning", message, column=name)
            else:
                yield Finding(
                    "counted_once", "note", message, column=name, moves_money=book.meaning(name) == "premium"
                )
    if book.mixes_currencies and (column := book.first("currency")):
        found = label_counts(table, column).index
        message = (
            f'"{column}" names several currencies ({quoted(found)}), and the amounts are read as they stand.'
        )
        remedy = "Filter on one currency, or convert them, before you trust a total or a model."
        yield Finding("mixed_currencies", "serious", message, remedy, column)


def _unreconciled(table: Table, book: Book) -> Iterator[Finding]:
    """Whatever the cause, a headline that doesn't add up must not pass without a word."""
    now = standing(table)
    if now.paid is None or now.outstanding is None or now.incurred is None:
        return
    gap = now.paid + now.outstanding - now.incurred
    recovered = [0, *(abs(totals(table)[name]) for name in book.having("recovery"))]
    if min(abs(gap - each) for each in (*recovered, sum(recovered))) > max(1, 0.001 * abs(now.incurred)):
        message = (
            f"Paid and outstanding come to {amount(now.paid + now.outstanding)}, but incurred to "
            f"{amount(now.incurred)}."
        )
        remedy = "Fees or recoveries may explain it. If not, check what each amount is taken to mean."
        yield Finding("money_unreconciled", "note", message, remedy, moves_money=True)


def about(table: Table) -> str:
    """What one row is, what shows that a claim is open, and where the date comes from."""
    book = book_of(table)
    parts = [f"One row is {ROWS[book.row].lower()}. {book.why_row}"]
    parts += [f"Open: {quoted(book.open_statuses, 12)}."] if book.open_statuses else []
    parts += [
        book.why_open,
        f"As at {day(book.as_at)}: {book.why_as_at[0].lower()}{book.why_as_at[1:]}" if book.as_at else "",
    ]
    return " ".join(filter(None, parts))


@styled
def against_own_totals(table: Table) -> str:
    """The file's own total row beside ours. Empty if it has none."""
    own, book = own_totals(table), book_of(table)
    shown = [name for name in table.columns() if name in own and name in list(own)[: MOST_TOTALS + 1]]
    if not shown:
        return ""
    ours = totals(table)
    apart = [name for name in own if abs(own[name] - ours[name]) > max(0.51, 1e-6 * abs(own[name]))]
    text = f"The file's own total row says {listing([f'{name} {amount(own[name])}' for name in shown])}"
    if not apart:
        return f"{text}, and the {'rows' if book.repeats_claims else 'claims'} add up to the same."
    return f"{text}. Here, {listing([f'{name} comes to {amount(ours[name])}' for name in apart], 4)}."
