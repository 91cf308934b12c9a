"""An auditor's first hour with a file. A check is one function, listed in CHECKS."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import groupby
from typing import get_args

import numpy as np
import pandas as pd

from claimdash.book import statement
from claimdash.checks import amounts, columns, dates, maturity, rows
from claimdash.table import Finding, Severity, Table, cached
from claimdash.wording import listing

CHECKS: tuple[Callable[[Table], Iterable[Finding]], ...] = (
    rows.duplicate_rows,
    rows.repeated_claim_numbers,
    amounts.broken_sums,
    amounts.absurd_amounts,
    amounts.placeholders,
    amounts.negative_amounts,
    dates.out_of_order,
    dates.in_the_future,
    dates.far_outside,
    columns.personal,
    amounts.sums_that_hold,
    columns.known_only_later,
    columns.unvarying,
)
MOST_OF_A_KIND = 3


@cached
def findings(table: Table, target: str | None = None) -> tuple[Finding, ...]:
    """What reading, the book and every check find, most serious first. A target adds what concerns it."""
    found = [*table.findings, *statement.findings(table), *_checked(table)]
    if target is not None:
        found += [*columns.gives_away(table, target), *maturity.findings(table, target)]
    return tuple(
        sorted(found, key=lambda finding: (get_args(Severity).index(finding.severity), not finding.in_view))
    )


def positions(table: Table, finding: Finding) -> np.ndarray | None:
    """Where the finding's rows are in the table, unless some of them, such as total rows, are not in it."""
    if finding.rows is None:
        return None
    near = table.origin[table.origin["row"].isin(finding.rows["row"])].reset_index(names="position")
    found = (
        finding.rows[["source", "row"]]
        .astype({"source": str})
        .merge(near.astype({"source": str}), how="left")
    )
    return None if found["position"].hasnans else found["position"].to_numpy()


@cached
def _checked(table: Table) -> list[Finding]:
    found = [finding for check in CHECKS for finding in check(table)]
    return [
        finding for _, alike in groupby(found, lambda one: one.code) for finding in _shortened(list(alike))
    ]


def _shortened(alike: list[Finding]) -> list[Finding]:
    """Keeps the list short: past the first few, findings of one kind become one, with all their rows."""
    if len(alike) <= MOST_OF_A_KIND:
        return alike
    *kept, last = alike[:MOST_OF_A_KIND]
    rest = alike[MOST_OF_A_KIND:]
    listed = [finding.rows for finding in (last, *rest) if finding.rows is not None]
    like = f" The like was found in {listing([str(finding.column) for finding in rest])}."
    rows = pd.concat(listed).drop_duplicates().sort_index() if listed else None
    return [
        *kept,
        replace(
            last, message=last.message + like, discreet=last.discreet and last.discreet + like, rows=rows
        ),
    ]
