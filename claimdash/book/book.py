"""The book: what one row is, what each column means, and which claims are open."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from claimdash.decisions import Combine, Row
from claimdash.table import Finding
from claimdash.wording import Format

Known = Literal["arrival", "running", "end"]

KEYS = {
    "claim": "Claim number",
    "policy": "Policy number",
    "customer": "Customer number",
    "identifier": "Other reference",
    "source": "File that the row came from",
}
DATES = {
    "loss_date": "Loss date",
    "report_date": "Report date",
    "close_date": "Closing date",
    "transaction_date": "Payment date",
    "as_at": "As-at date",
    "activity_date": "Date of later work",
    "cover_date": "Start or end of cover",
    "origin_date": "Date of make or licence",
    "due_date": "Planned date",
}
# In the order in which they say what a claim costs.
MONEY = {
    "incurred": "Incurred",
    "cost": "Cost of the claim",
    "paid": "Paid to date",
    "payment": "Payment",
    "claimed": "Amount claimed",
    "amount": "Other amount",
    "estimate": "First estimate",
    "outstanding": "Outstanding reserve",
    "recovery": "Recovery",
    "expense": "Expense",
    "part": "Part or restatement of a total",
    "movement": "Movement in the period",
    "earlier_cost": "Cost of earlier claims",
    "premium": "Premium",
    "sum_insured": "Sum insured or value",
    "deductible": "Deductible",
}
MEASURES = {
    "exposure": "Exposure",
    "claim_count": "Number of claims",
    "count": "Count",
    "age": "Person's age",
    "year": "Year of business",
}
LABELS = {
    "status": "Status",
    "stage": "Other status",
    "decision": "Decision",
    "fraud": "Fraud found",
    "currency": "Currency",
    "code": "Code",
    "personal": "Personal data",
    "protected": "Sex, ethnicity or the like",
}
MEANINGS = KEYS | DATES | MONEY | MEASURES | LABELS
COVER = ("premium", "sum_insured", "deductible")
LEDGER = ("outstanding", "paid", "payment", "incurred")
EXPECTED = ("estimate", "claimed")
LATE_DATES = ("close_date", "activity_date", "transaction_date")
ROWS: dict[Row, str] = {
    "claim": "A claim",
    "payment": "A payment",
    "snapshot": "A claim as at a date",
    "part": "A part of a claim",
    "policy": "A policy",
}
COMBINES: dict[Combine, str] = {"flow": "Added up", "balance": "The latest", "standing": "Counted once"}
KNOWN: dict[Known, str] = {"arrival": "On arrival", "running": "While it runs", "end": "At its end"}


@dataclass(frozen=True)
class Column:
    """Each decision with its reason. Only amounts combine, and only where a claim or a key repeats them.

    With `once_per`, a value counts once among the rows that share that key, as a policy's premium does.
    """

    meaning: str | None = None
    why: str = ""
    combines: Combine | None = None
    why_combines: str = ""
    once_per: str | None = None
    known: Known = "arrival"
    why_known: str = ""
    unit: float = 1.0  # It is 1,000 where the heading says "£000".
    made_from: tuple[str, ...] = ()  # The file's columns behind one that the user has made.


@dataclass(frozen=True)
class Mark:
    """One extract: where it lies on the clock, and its date. That is `stated`, or else its latest event."""

    moment: float
    day: datetime.date | None
    name: str
    stated: bool = True


@dataclass(frozen=True)
class History:
    """How one claim's rows follow each other.

    `clock` is the column that orders them; where that names files or periods, `extracts` numbers them.
    In `whole` extracts each date lists every claim, so a claim that the latest lacks has left the book.
    """

    clock: str | None = None
    extracts: Mapping[str, int] = field(default_factory=dict)
    newest_first: bool = False
    whole: bool = False
    marks: tuple[Mark, ...] = ()  # Oldest first. None where each row has a date of its own.
    # In a ledger: the column that gives each entry's type, those not paid, and those that undo a payment.
    entry_type: str | None = None
    not_payments: tuple[str, ...] = ()
    reversals: tuple[str, ...] = ()

    @property
    def latest(self) -> list[str]:
        return [source for source, turn in self.extracts.items() if turn == max(self.extracts.values())]


@dataclass(frozen=True)
class Book:
    """`open_by` is the status, closing date or reserve that shows which claims are open. `arrival` is the
    date or year that best says when a claim came in. `findings` hold what it has to ask or tell."""

    columns: Mapping[str, Column]
    row: Row = "claim"
    why_row: str = ""
    history: History = History()
    open_by: str | None = None
    open_statuses: tuple[str, ...] = ()
    why_open: str = ""
    as_at: datetime.date | None = None
    why_as_at: str = ""
    states_its_date: bool = True
    arrival: str | None = None
    categories: tuple[str, ...] = ()  # Kinds of claim, with the best to split the money by first.
    earned_premium: str | None = None  # Or else the first premium.
    money: tuple[str, ...] = ()  # With the one that best says what a claim costs first.
    measures: tuple[str, ...] = ()  # Numbers that measure something, and don't merely name it.
    identifiers: tuple[str, ...] = ()
    sign: int = 1  # It is -1 where costs are written below zero, as in accounts.
    mixes_currencies: bool = False
    findings: tuple[Finding, ...] = field(default=(), repr=False)

    def format_of(self, name: str) -> Format:
        return "money" if name in self.money else "number"

    def meaning(self, name: str) -> str | None:
        return self.columns[name].meaning if name in self.columns else None

    def having(self, *meanings: str) -> list[str]:
        """The columns with these meanings, in their order and then in the file's."""
        return [name for each in meanings for name, column in self.columns.items() if column.meaning == each]

    def first(self, *meanings: str) -> str | None:
        return next(iter(self.having(*meanings)), None)

    def known(self, when: Known) -> list[str]:
        return [name for name, column in self.columns.items() if column.known == when]

    @property
    def meanings(self) -> dict[str, str]:
        return {name: column.meaning for name, column in self.columns.items() if column.meaning}

    @property
    def claim(self) -> str | None:
        return self.first("claim")

    @property
    def category(self) -> str | None:
        return next(iter(self.categories), None)

    @property
    def personal(self) -> list[str]:
        return self.having("personal")

    @property
    def noun(self) -> str:
        """What a row is called. Premiums by year and region are rows of policies, and not one each."""
        if self.row == "policy":
            return "policy" if self.having("policy", "claim_count", "cost") else "row"
        return "claim" if self.row == "claim" else "row"

    @property
    def repeats_claims(self) -> bool:
        return self.row in ("payment", "snapshot", "part")
