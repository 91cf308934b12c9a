"""Findings about whole columns that models must not, or cannot, learn from."""

from collections.abc import Iterator

from claimdash.book.book import LATE_DATES
from claimdash.book.understanding import book_of
from claimdash.leakage.inputs import constant_columns, left_out
from claimdash.table import Finding, Table
from claimdash.wording import listing


def _only(columns: list[str]) -> str | None:
    return columns[0] if len(columns) == 1 else None


def personal(table: Table) -> Iterator[Finding]:
    book = book_of(table)
    if found := book.personal:
        yield Finding(
            "personal_data",
            "note",
            f"The file holds personal data: {listing(found)}.",
            "It is left out of models and reports. Downloads of claims and saved projects still hold it.",
            _only(found),
        )


def known_only_later(table: Table) -> Iterator[Finding]:
    found = book_of(table).known("end")
    if found and book_of(table).having(*LATE_DATES):
        yield Finding(
            "hindsight_columns",
            "note",
            f"Known only after a claim has been worked on or closed: {listing(found)}.",
            "Models don't see this, as a new claim would not have it.",
            _only(found),
        )


def unvarying(table: Table) -> Iterator[Finding]:
    if len(table) > 1 and (found := constant_columns(table)):
        yield Finding(
            "constant_columns",
            "note",
            f"Empty, or the same in every row: {listing(found)}.",
            "Models leave this out. If it should vary, check the export.",
            _only(found),
        )


def gives_away(table: Table, target: str) -> Iterator[Finding]:
    """That a closed claim holds no reserve is no news, so this names only what seems known on arrival."""
    early = book_of(table).known("arrival")
    if found := [
        name for name, why in left_out(table, target).items() if why.code == "giveaway" and name in early
    ]:
        yield Finding(
            "giveaway_columns",
            "warning",
            f"{listing(found)} already show{'s' * (len(found) == 1)} what {target} is, so must be "
            "filled in afterwards.",
            f"Models of {target} leave this out: they would score well here and fail on new claims.",
            _only(found),
        )
