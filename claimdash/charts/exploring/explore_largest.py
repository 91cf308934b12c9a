"""The largest claims, and how much of the money they hold."""

import pandas as pd

from claimdash import wording
from claimdash.book.understanding import book_of
from claimdash.charts.exploring.explore_columns import heading
from claimdash.exploring import breakdown
from claimdash.plotting import draw
from claimdash.plotting.chart import Chart, repeatable
from claimdash.table import Table
from claimdash.wording import typed


@repeatable
def largest(table: Table, money: str, target: str | None) -> Chart:
    """The ten largest, with the few columns that say which claims they are."""
    rows = table.claims(breakdown.largest(table, money, 10))
    known_by = [
        *book_of(table).identifiers[:1],
        book_of(table).arrival,
        *table.columns("category")[:3],
        target,
    ]
    columns = [
        name for name in dict.fromkeys([money, *known_by]) if name and name not in book_of(table).personal
    ]
    numbers = (
        rows[columns]
        .astype(object)
        .map(lambda cell: "" if pd.isna(cell) else typed(cell))
        .assign(**{money: rows[money]})
    )
    origin = [heading(level, *columns) for level in rows.index.names]
    numbers = numbers.rename_axis(origin).reset_index().astype(dict.fromkeys(origin, str))
    title = (
        f"The largest {money} is {wording.number(rows[money].iloc[0], book_of(table).format_of(money))}"
        if len(rows)
        else f"{money} is empty"
    )
    return Chart(
        f"largest:{money}",
        title,
        f"{table.caption}.",
        numbers,
        None,
        {money: book_of(table).format_of(money)},
        claim_rows=True,
    )


@repeatable
def concentration(table: Table, money: str) -> Chart | None:
    found = breakdown.concentration(table, money)
    if found.empty:
        return None
    labels = [f"Largest {100 * top:g}%" for top in found["top"]]
    numbers = pd.DataFrame(
        {"Claims": labels, "How many": found["claims"], "Share of the total": found["share"]}
    )
    lead = numbers.iloc[int((found["top"] < 0.01).sum())]
    share = min(lead["Share of the total"], 0.999)
    return Chart(
        f"concentration:{money}",
        f"The {lead['Claims'].lower()} of claims make up {wording.number(share, 'share')} of {money}",
        f"{table.caption}. Of those where {money} is "
        f"{'above' if breakdown.usual_sign(table, money) > 0 else 'below'} zero.",
        numbers,
        draw.bars(numbers, "Claims", "Share of the total", format="share", horizontal=True),
        {"How many": "count", "Share of the total": "share"},
    )
