"""Which columns a model may learn from, and why the others are left out."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from claimdash.profiling.giveaways import giveaways
from claimdash.profiling.hindsight import known_at_closing, running_figures
from claimdash.profiling.identity import compared_columns, identifier_columns
from claimdash.profiling.personal import personal_data
from claimdash.profiling.values import codes, missing_shares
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
    empty, constant = _usable(table, target)
    unknown = () if moment == "review" else running_figures(table, target) if later is None else later
    reasons: dict[Code, dict[str, str]] = {
        "personal": {name: f"It holds personal data: {what}." for name, what in personal_data(table).items()},
        "identifier": dict.fromkeys(
            identifier_columns(table), "It is an identifier, which says nothing about a new claim."
        )
        | dict.fromkeys(
            set(table.columns()) - set(compared_columns(table)), "It only says which file a row came from."
        ),
        "constant": {
            name: "It is empty." if empty[name] == 1 else "It has one value in every row."
            for name in constant
        },
        "hindsight": known_at_closing(table),
        "giveaway": giveaways(table, target),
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


@cached
def _usable(table: Table, target: str) -> tuple[dict[str, float], list[str]]:
    """Among the rows that have an outcome: each column's empty share, and the columns that never vary."""
    known = table.frame[target].notna().to_numpy()
    if known.all() or not known.any():
        rows, empty = np.arange(len(table)), missing_shares(table).to_dict()
    else:
        rows = np.flatnonzero(known)
        empty = {name: float(column.isna().to_numpy()[known].mean()) for name, column in table.frame.items()}
    constant = [
        name
        for name, column in table.frame.items()
        if all(
            np.ptp(codes(column, part)) == 0 for part in (rows[:: 1 + len(rows) // 200], rows) if len(part)
        )
    ]
    return empty, constant
