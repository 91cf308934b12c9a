"""Which columns a model may learn from, and why the others are left out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from claimdash.book.identity import compared_columns
from claimdash.book.position import open_rows
from claimdash.book.understanding import book_of
from claimdash.book.values import codes, missing_shares, value_labels
from claimdash.leakage.giveaways import giveaways
from claimdash.table import Table, cached
from claimdash.vocabulary.terms import CLOSED, OPEN, REFUSED

MISSING_CUTOFF = 0.5
ALL_BUT_SLIPS = 0.99

Code = Literal["personal", "identifier", "constant", "hindsight", "giveaway", "mostly_empty"]


@dataclass(frozen=True)
class LeftOut:
    code: Code
    reason: str


def cutoff_or_usual(asked: float | None) -> float:
    return MISSING_CUTOFF if asked is None else asked


def left_out(table: Table, target: str, *, missing_cutoff: float = MISSING_CUTOFF) -> dict[str, LeftOut]:
    """The columns that say nothing fair about this target, each with its gravest reason."""
    table.require(target)
    return _left_out(table, target, missing_cutoff)


def never_inputs(table: Table, missing_cutoff: float) -> dict[str, str]:
    """Whatever the target."""
    return {name: each.reason for name, each in _left_out(table, None, missing_cutoff).items()}


def _left_out(table: Table, target: str | None, missing_cutoff: float) -> dict[str, LeftOut]:
    book = book_of(table)
    empty, constant = empty_shares(table, target), constant_columns(table, target)
    reasons: dict[Code, dict[str, str]] = {
        "personal": {name: f"It is personal data. {book.columns[name].why}" for name in book.personal},
        "identifier": dict.fromkeys(
            book.identifiers, "It is an identifier, which says nothing about a new claim."
        )
        | dict.fromkeys(
            set(table.columns()) - set(compared_columns(table)), "It only says which file a row came from."
        ),
        "constant": {
            name: "It is empty." if empty[name] == 1 else "It is the same in every row." for name in constant
        },
        "giveaway": giveaways(table, target) | _of_one_making(table, target) if target else {},
        "hindsight": {name: book.columns[name].why_known for name in book.known("end")},
        "mostly_empty": {
            name: f"It is {min(share, 0.99):.0%} empty, and the cut-off is {missing_cutoff:.0%}."
            for name, share in empty.items()
            if share > missing_cutoff
        },
    }
    gravest = {
        name: LeftOut(code, reason) for code in reversed(reasons) for name, reason in reasons[code].items()
    }
    return {name: gravest[name] for name in table.columns() if name in gravest and name != target}


def _of_one_making(table: Table, target: str) -> dict[str, str]:
    """What the user made from the outcome or from a give-away, and what the outcome was made from."""
    columns = book_of(table).columns
    # A source that is known sooner, as the report date is in the days to close, is a fair input.
    sources = [name for name in columns[target].made_from if columns[name].known == columns[target].known]
    unfair = {target, *sources, *giveaways(table, target)}
    found = dict.fromkeys(sources, f'"{target}" is made from it.')
    for name, column in columns.items():
        if source := next((each for each in column.made_from if each in unfair), None):
            found[name] = f'It is made from "{source}".'
    return found


def running_figures(table: Table, target: str) -> list[str]:
    """Columns that change while a claim is handled: fair at a review, hindsight on its first day."""
    return [name for name in book_of(table).known("running") if name != target]


@cached
def why_before_the_outcome(table: Table, target: str) -> str:
    """What shows that the running figures were taken before the outcome, and so are fair. Else empty."""
    book, known = book_of(table), table.frame[target].notna().to_numpy()
    if book.columns[target].known == "running" and book.meaning(target) not in ("cost", "decision"):
        return ""  # It is one of the snapshot's own figures.
    as_at, closing = book.first("as_at"), book.first("close_date")
    if as_at and closing and table.kinds[as_at] == "date":
        if (table.frame[closing] > table.frame[as_at])[known].mean() >= ALL_BUT_SLIPS:
            return f"{as_at} is before {closing}"
        return ""
    still_open = open_rows(table, book)
    is_final = book.meaning(target) == "cost" or book.columns[target].known == "end"
    if is_final and book.meaning(book.open_by or "") == "status" and still_open is not None:
        return "these claims were still open" if still_open[known].mean() >= ALL_BUT_SLIPS else ""
    return ""


def protected(table: Table, target: str) -> dict[str, str]:
    """Traits that must have no say in whether a claim is paid or suspected."""
    book = book_of(table)
    labels = value_labels(table, target)[1] if book.having("protected") else []
    # An unnamed yes or no about claims may well be such a decision.
    flag = book.meaning(target) is None and len(labels) == 2 and book.row != "policy"
    # So may any status that says more than open or closed.
    plain = all(each in OPEN or each in CLOSED for each in labels)
    decides = book.meaning(target) in (
        ("fraud", "decision") if plain else ("fraud", "decision", "status", "stage")
    )
    if not (flag or decides or any(each in REFUSED for each in labels)):
        return {}
    return {
        name: f"{book.columns[name].why} That must have no say in a decision on a claim."
        for name in book.having("protected")
    }


@cached
def empty_shares(table: Table, target: str | None = None) -> dict[str, float]:
    """Each column's share of empty cells: in the file, or in the rows with an outcome if that is less."""
    if target is None or missing_shares(table)[target] in (0, 1):
        return missing_shares(table).to_dict()
    known = table.frame[target].notna().to_numpy()
    return {
        name: min(share, float(table.frame[name].isna().to_numpy()[known].mean())) if share else 0.0
        for name, share in missing_shares(table).items()
    }


@cached
def constant_columns(table: Table, target: str | None = None) -> list[str]:
    """Columns that never vary among the rows that have an outcome. Blank against filled is a variation."""
    rows = np.arange(len(table)) if target is None else np.flatnonzero(table.frame[target].notna())
    few = rows[:: 1 + len(rows) // 200]
    return [
        name
        for name, column in table.frame.items()
        if len(rows) and all(np.ptp(codes(column, part)) == 0 for part in (few, rows))
    ]
