"""A table of premium or exposure by period and segment. It lies beside the claims, and is never joined."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book.understanding import book_of
from claimdash.book.values import codes
from claimdash.decisions import Options
from claimdash.errors import ClaimdashError
from claimdash.reading import reader
from claimdash.reading.formats.files import File, name_of, size_of
from claimdash.table import Finding, Table, cached
from claimdash.wording import counted, quoted

MOST_BYTES = 1_000_000  # Of a file that is looked at unasked.
OF_SINGLE_RISKS = ("claim", "policy", "customer", "identifier", "status", "report_date")
TOTAL = r"(?i)^(?:all|alle|tous|todos)\b|total|gesamt|summe"
COSTS = ("incurred", "cost", "paid", "payment", "outstanding", "claimed")


def read(file: File, options: Options) -> Table:
    own = Options(files={name_of(file): options.of_file(name_of(file), joined=True)}, means=options.means)
    return reader.table_of([file], own, None, joined=True, alone=False)


def are_totals(table: Table) -> bool:
    book = book_of(table)
    return bool(book.having("premium", "exposure")) and not book.having(*OF_SINGLE_RISKS, *COSTS)


def among(files: Sequence[File], options: Options, beside_claims: bool = False) -> str | None:
    """The name of the one such table among these files."""
    found = []
    for file in files if len(files) > (1 if beside_claims else 0) else ():
        with suppress(ClaimdashError):
            if size_of(file) <= MOST_BYTES and are_totals(read(file, options)):
                found.append(name_of(file))
    return found[0] if len(found) == 1 else None


def _is_about_totals(finding: Finding) -> bool:
    """Which rows are totals is settled by `each_once`."""
    return any({"rows_in", "rows_out"} & answer.changes.keys() for answer in finding.answers)


def attached(claims: Table, premiums: Table) -> Table:
    if not (amounts := book_of(premiums).having("premium", "exposure")):
        raise ClaimdashError(f"{premiums.name} has no column of premium or exposure.", "means")
    message = f"{premiums.name} has {quoted(amounts)} in {counted(len(premiums))}, and no claims."
    remedy = "It is set against the claims' totals on the Overview, and is not copied onto any claim."
    told = (
        *(each for each in premiums.findings if not _is_about_totals(each)),
        Finding("premium_table", "note", message, remedy, moves_money=True),
    )
    return replace(
        claims,
        premiums=premiums,
        findings=(*claims.findings, *(replace(each, column=None) for each in told)),
        reading=replace(claims.reading, premiums=premiums.reading.layouts[0]),
    )


@cached
def each_once(premiums: Table) -> Table:
    """Less its subtotals, such as "All classes", and the earlier issues of a table that has several dates."""
    book, frame = book_of(premiums), premiums.frame
    amounts = frame[book.first("premium", "exposure")]
    keep = np.ones(len(frame), bool)
    keys = [
        name
        for name in premiums.columns()
        if name not in (*book.money, *book.having("exposure", "count", "as_at"))
    ]
    keys = [
        name for name in keys if premiums.kinds[name] != "number" or frame[name].nunique() <= len(frame) / 2
    ]
    if (dated := book.first("as_at")) and keys:
        keep &= frame[dated].rank() == frame[dated].rank().groupby(
            [codes(frame[name]) for name in keys]
        ).transform("max")
    for name in (
        name for name in keys if premiums.kinds[name] not in ("number", "date") and len(frame) < 50_000
    ):
        others = [
            codes(frame[each]) for each in premiums.columns() if each in (*keys, dated) and each != name
        ]
        groups = amounts.where(keep).groupby(others or np.zeros(len(frame)))
        adds_up = np.isclose(2 * amounts, groups.transform("sum"), 1e-3) & (groups.transform("count") > 2)
        always = pd.Series(adds_up).groupby(codes(frame[name])).transform("mean") > 0.8
        worded = frame[name].str.contains(TOTAL, na=True)
        keep &= ~(adds_up & (worded | (always & (groups.ngroups > 2))))
    return replace(premiums.take(np.flatnonzero(keep)), book=book)
