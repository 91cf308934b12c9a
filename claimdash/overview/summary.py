"""The pack's main figures as plain data."""

import datetime
from typing import Any

from claimdash.book.collapse import claims_of
from claimdash.overview.doubts import vetted
from claimdash.overview.movement import as_data, movement
from claimdash.overview.standing import Standing, currencies, standing
from claimdash.table import Table


def month_end(table: Table, since: datetime.date | None = None) -> dict[str, Any]:
    """Where the claims stand, and what changed. A figure that the file cannot give is None."""
    table = vetted(table)
    found = _figures(Standing(table, claims_of(table)), since)
    several = {code: _figures(standing(table, code), since) for code in currencies(table)}
    return found | ({"currencies": several} if several else {})


def _figures(now: Standing, since: datetime.date | None) -> dict[str, Any]:
    money, moved = now.money, movement(now, since)
    amounts = {"paid": money.paid, "outstanding": money.outstanding, "incurred": money.incurred}
    return {
        "as_at": now.as_at and now.as_at.isoformat(),
        "claims": len(now.claims),
        "open": None if money.open is None else int(money.open.sum()),
        **{name: None if each is None else round(float(each.sum()), 2) for name, each in amounts.items()},
        "movement": moved and as_data(moved),
    }
