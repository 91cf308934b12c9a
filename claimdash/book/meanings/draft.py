"""A book being made. The user's decisions come first. `give` keeps an earlier one, and `note` overrules."""

from dataclasses import replace
from typing import Any

from claimdash.book.book import DATES, MEANINGS, MEASURES, MONEY, Book, Column
from claimdash.decisions import Kind
from claimdash.errors import ClaimdashError
from claimdash.table import Answer, Finding, Table, find_name

BY_USER = "You said so."
BY_NAME = "Its name says so."
NO_MEANING = "none"


def meanings_for(kind: Kind) -> list[str]:
    """Those that a column of this kind can have. A number may be a year or a period."""
    if kind == "date":
        return [*DATES, "personal"]
    barred = (
        {*MONEY, *MEASURES, *DATES} - {"as_at"} if kind != "number" else set(DATES) - {"as_at", "origin_date"}
    )
    return [meaning for meaning in MEANINGS if meaning not in barred]


class Draft:
    def __init__(self, table: Table) -> None:
        self.table, self.asked = table, table.reading.options
        self.book = Book(dict.fromkeys(table.kinds, Column()))
        self.said: dict[str, str] = {}
        for wanted, meaning in {
            **({self.asked.per: "claim"} if self.asked.per else {}),
            **self.asked.means,
        }.items():
            if name := find_name(table.kinds, wanted):
                self._take_from_user(name, meaning)

    def _take_from_user(self, name: str, meaning: str) -> None:
        kind = self.table.kinds[name]
        if meaning not in (*meanings_for(kind), NO_MEANING) and name != self.asked.per:
            raise ClaimdashError(
                f'"{name}" is read as {kind}, so it cannot be "{meaning}". Change its kind first, '
                "or choose from: "
                f"{', '.join(meanings_for(kind))}, {NO_MEANING}."
            )
        self.note(name, meaning=None if meaning == NO_MEANING else meaning, why=BY_USER)
        self.said[name] = meaning

    def set(self, **decisions: Any) -> None:
        self.book = replace(self.book, **decisions)

    def note(self, name: str, **decisions: Any) -> None:
        self.set(columns={**self.book.columns, name: replace(self.book.columns[name], **decisions)})

    def free(self, *kinds: Kind) -> list[str]:
        """The columns of these kinds that are not decided yet."""
        return [name for name in self.table.columns(*kinds) if not self.book.columns[name].why]

    def give(self, name: str | None, meaning: str, why: str = BY_NAME) -> None:
        if name is not None and not self.book.columns[name].why:
            self.note(name, meaning=meaning, why=why)

    def give_once(self, name: str | None, meaning: str, why: str = BY_NAME) -> None:
        """For a meaning that only one column can have."""
        if not self.book.having(meaning):
            self.give(name, meaning, why)

    def tell(self, finding: Finding) -> None:
        self.set(findings=(*self.book.findings, finding))

    def ask(self, message: str, column: str | None, *answers: Answer) -> None:
        self.tell(Finding("meaning_unclear", "warning", message, column=column, answers=answers))
