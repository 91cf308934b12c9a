"""What the pack's charts share."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from claimdash import wording
from claimdash.book.strays import quotable
from claimdash.charts.exploring.explore_columns import heading
from claimdash.overview.doubts import HELD
from claimdash.overview.pack import Pack
from claimdash.overview.standing import Standing
from claimdash.plotting.chart import Listed
from claimdash.table import Table
from claimdash.wording import Format, day

Behind = Callable[[int, str | None], Listed]


def money_format(now: Standing) -> Format:
    """The house style's currency sign would be wrong for all but one of several."""
    return "number" if now.foreign else "money"


def money(now: Standing, value: float) -> str:
    return wording.number(round(value) if abs(value) >= 100 else round(value, 2), money_format(now))


def caption(now: Standing, *notes: object) -> str:
    """Notes that are not text are passed over."""
    filters = now.claims.reading.options.filters
    dated = now.as_at and now.book.row != "policy" and all(each.test != "as at" for each in filters)
    start = now.claims.caption + (f", as at {day(now.as_at)}." if dated and now.as_at else ".")
    held = (
        any(each.code == HELD for each in now.claims.findings)
        and "Doubtful amounts or copies are not counted."
    )
    return " ".join([start, *(each for each in (*notes, held) if isinstance(each, str) and each)])


def category(now: Standing, pack: Pack) -> str | None:
    return pack.by if pack.by in now.claims.kinds else now.book.category


def by_code(claims: Table, codes: np.ndarray, labels: Sequence[str]) -> Behind:
    """For a chart with a row for each code. A row past the last is the total."""

    def behind(row: int, _: str | None) -> Listed:
        own = codes == row if row < len(labels) else codes >= 0
        return Listed(claims, np.flatnonzero(own), labels[row] if row < len(labels) else "All")

    return behind


def named(now: Standing, pack: Pack, rows: np.ndarray, *taken: str) -> pd.DataFrame:
    """The few cells that say which claims these are, as text. None is personal."""
    claims, book = now.claims, now.book
    names = [book.claim, now.origin, category(now, pack), book.first("status")]
    names = [
        name
        for name in dict.fromkeys(names)
        if name and name not in book.personal and claims.kinds[name] != "text"
    ]
    cells = (
        claims.frame[names].iloc[rows].apply(lambda own: quotable(claims, own.name, own)).map(wording.listed)
    )
    if not book.claim:
        cells.insert(0, "Row in file", claims.origin["row"].iloc[rows].astype(str), allow_duplicates=True)
    return cells.set_axis([heading(name, *taken) for name in cells], axis=1).reset_index(drop=True)
