"""A table of premium or exposure by period and segment. It lies beside the claims, and is never joined."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from claimdash.book.understanding import book_of
from claimdash.decisions import Options
from claimdash.errors import ClaimdashError
from claimdash.reading import reader
from claimdash.reading.formats.files import File, name_of, size_of
from claimdash.table import Finding, Table
from claimdash.wording import counted, quoted

MOST_BYTES = 1_000_000  # Of a file that is looked at unasked.
OF_SINGLE_RISKS = ("claim", "policy", "customer", "identifier", "status", "report_date")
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
    for file in files if len(files) > beside_claims else ():
        with suppress(ClaimdashError):
            if size_of(file) <= MOST_BYTES and are_totals(read(file, options)):
                found.append(name_of(file))
    return found[0] if len(found) == 1 else None


def attached(claims: Table, premiums: Table) -> Table:
    if not (amounts := book_of(premiums).having("premium", "exposure")):
        raise ClaimdashError(f"{premiums.name} has no column of premium or exposure.", "means")
    message = f"{premiums.name} has {quoted(amounts)} in {counted(len(premiums))}, and no claims."
    remedy = "It is set against the claims' totals on the Overview, and is not copied onto any claim."
    told = (*premiums.findings, Finding("premium_table", "note", message, remedy, moves_money=True))
    return replace(
        claims,
        premiums=premiums,
        findings=(*claims.findings, *(replace(each, column=None) for each in told)),
        reading=replace(claims.reading, premiums=premiums.reading.layouts[0]),
    )
