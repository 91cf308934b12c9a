"""Which columns a model may learn from, and why the others are left out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from claimdash.book.identity import compared_columns
from claimdash.book.understanding import book_of
from claimdash.book.values import codes, missing_shares
from claimdash.leakage.giveaways import giveaways
from claimdash.table import Table, cached

MISSING_CUTOFF = 0.5

Moment = Literal["review", "arrival"]
Code = Literal["personal", "identifier", "constant", "hindsight", "giveaway", "later", "mostly_empty"]


@dataclass(frozen=True)
class LeftOut:
    code: Code
    reason: str


def left_out(
    table: Table,
    target: str,
    *,
    missing_cutoff: float = MISSING_CUTOFF,
    moment: Moment = "review",
    later: tuple[str, ...] | None = None,
) -> dict[str, LeftOut]:
    """The columns to keep from models of this target, in the file's order, each with its gravest reason.

    `later` names the columns that are unknown when a claim comes in, and defaults to the running figures.
    It counts only at that moment.
    """
    table.require(target)
    book = book_of(table)
    empty, constant = empty_shares(table, target), constant_columns(table, target)
    unknown = () if moment == "review" else running_figures(table, target) if later is None else later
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
        "giveaway": giveaways(table, target),
        "hindsight": {name: book.columns[name].why_known for name in book.known("end")},
        "later": dict.fromkeys(unknown, "It is not yet known on the day that a claim comes in."),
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


def running_figures(table: Table, target: str) -> list[str]:
    """Columns that change while a claim is handled: fair at a review, hindsight on its first day."""
    return [name for name in book_of(table).known("running") if name != target]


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
