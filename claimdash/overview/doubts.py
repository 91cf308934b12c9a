"""What is asked before it is counted: stand-ins, absurd amounts and duplicate rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from claimdash.book import sequence
from claimdash.book.book import LEDGER
from claimdash.book.editing import held_out
from claimdash.book.identity import first_copies
from claimdash.book.understanding import book_of
from claimdash.checks.amounts import doubtful
from claimdash.checks.rows import duplicate_rows
from claimdash.edits import Amounts, Copies
from claimdash.table import Answer, Finding, Table, cached
from claimdash.wording import amount, counted, listing

HELD = "not_counted"


def vetted(table: Table) -> Table:
    """Without what is in doubt, and with a question about each."""
    return table if questions(table) else _vetted(table, table.digest)


@cached
def _vetted(table: Table, digest: str) -> Table:
    """By its digest too, since tables with the same rows share what is cached."""
    doubts = [*_amounts(table), *_copies(table)]
    if not doubts:
        return table
    book = book_of(table)
    result = replace(table, book=book)
    for step, finding in doubts:
        result = held_out(result, step) if finding.code == HELD else result
    return replace(result, findings=(*table.findings, *(finding for _, finding in doubts)))


def questions(table: Table) -> list[Finding]:
    return [each for each in table.findings if each.code in (HELD, "copies_counted")]


def _answers(out: Amounts | Copies, count: Amounts | Copies) -> tuple[Answer, ...]:
    return (Answer("Leave out", {"edits": (out,)}), Answer("Count", {"edits": (count,)}))


def _amounts(table: Table) -> Iterator[tuple[Amounts | Copies, Finding]]:
    """A stand-in in the reserve is in incurred too, and one question does for both."""
    book, asked = book_of(table), np.zeros(len(table), bool)
    names = book.having(*LEDGER) or book.money[:1]
    for kind, looks in enumerate(("looks like a stand-in for an unknown value", "is far beyond all others")):
        for name in names if not (kind and book.mixes_currencies) else ():
            rows = table.frame[name].isin(doubtful(table, name)[kind]).to_numpy() & ~asked
            if not rows.any() or _answered(table, rows):
                continue
            asked |= rows
            values = tuple(np.unique(table.frame[name][rows]).tolist())
            found = (
                f"{name} is {listing([amount(value) for value in values[::-1]], 4)} in {counted(rows.sum())}"
            )
            message, for_reports = (
                f"{found}, which {looks}. {end} not counted." for end in ("Until you say so, it is", "It is")
            )
            answers = _answers(Amounts(name, values), Amounts(name, values, True))
            yield (
                Amounts(name, values),
                Finding(
                    "not_counted",
                    "warning",
                    message,
                    "",
                    name,
                    table.origin[rows],
                    answers,
                    discreet=for_reports,
                ),
            )


def _answered(table: Table, rows: np.ndarray) -> bool:
    counted = np.zeros(len(table), bool)
    for step in table.reading.options.edits:
        if isinstance(step, Amounts) and step.column in table.kinds:
            counted |= table.frame[step.column].isin(step.values).to_numpy()
    return bool(counted[rows].all())


def _copies(table: Table) -> Iterator[tuple[Amounts | Copies, Finding]]:
    """Where a claim has one row a date, a second is a copy. Equal payments or claimants may be real."""
    for finding in duplicate_rows(table):
        book, firsts = book_of(table), first_copies(table) == np.arange(len(table))
        held = bool(book.claim) and book.row == "claim"
        if book.claim and book.row == "snapshot":
            keys, moments = sequence.claim_keys(table, book.claim), sequence.times(table, book.history)
            held = not sequence.occurrences(keys[firsts], moments[firsts]).any()
        meanwhile = (
            "Until you say so, the copies are not counted." if held else "They may be real, and are counted."
        )
        answers = _answers(Copies(), Copies(counted=True))
        asked = Finding(
            "copies_counted", "warning", f"{finding.message} {meanwhile}", "", None, finding.rows, answers
        )
        left_out = replace(asked, code=HELD, discreet=f"{finding.for_reports} The copies are not counted.")
        yield Copies(), left_out if held else asked
