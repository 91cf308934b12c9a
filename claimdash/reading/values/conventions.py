"""A sheet's decimal mark and date order: from the user, from its own cells, from last time, or by habit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast

from claimdash.decisions import DATE_ORDERS, DECIMALS, DateOrder, Kind, Options, Reading
from claimdash.reading.cells import matches
from claimdash.reading.layout.body import Body
from claimdash.reading.values import dates, numbers
from claimdash.table import Finding


@dataclass
class Conventions:
    """By column. One that proves its own convention keeps it; the others follow the rest of the sheet."""

    decimals: dict[str, str] = field(default_factory=dict)
    orders: dict[str, DateOrder] = field(default_factory=dict)
    decimal: str | None = None
    order: DateOrder | None = None
    findings: list[Finding] = field(default_factory=list)


def settle(
    bodies: list[Body], kinds: Mapping[str, Kind], asked: Options, before: Reading
) -> list[Conventions]:
    marks = [
        {name: _marks(body, name) for name in body.columns if kinds[name] == "number"} for body in bodies
    ]
    orders = [
        {name: dates.votes(cells.values) for name, cells in body.columns.items() if kinds[name] == "date"}
        for body in bodies
    ]
    any_order = _winner(_pooled({str(at): _pooled(votes) for at, votes in enumerate(orders)}), DATE_ORDERS)
    settled = []
    for body, mark_votes, order_votes in zip(bodies, marks, orders, strict=True):
        found = Conventions()
        _decimals(found, body, mark_votes, asked.decimal, before.decimal)
        _orders(found, body, order_votes, asked.date_order, any_order or before.date_order)
        settled.append(found)
    return settled


def _marks(body: Body, name: str) -> Counter[str]:
    cells = body.columns[name]
    votes = numbers.votes(cells.sample, body.native)
    if not body.native and not _winner(votes, DECIMALS) and len(cells.codes) > len(cells.sample):
        return numbers.votes(cells.values)
    return votes


def _pooled(votes: Mapping[str, Counter[str]]) -> Counter[str]:
    return sum(votes.values(), Counter())


def _winner(votes: Counter[str], choices: Mapping[str, str]) -> str | None:
    best = max(choices, key=lambda choice: votes[choice])
    return best if votes[best] else None


def _decimals(
    found: Conventions, body: Body, votes: Mapping[str, Counter[str]], asked: str | None, before: str | None
) -> None:
    pooled = _pooled(votes)
    known = asked or _winner(pooled, DECIMALS) or before
    usual = known or ("," if body.layout.separator == ";" else ".")
    found.decimals = {name: asked or _winner(own, DECIMALS) or usual for name, own in votes.items()}
    found.decimal = usual if pooled.total() or asked else None
    if not known and pooled["either"]:
        name = next(name for name, own in votes.items() if own["either"])
        values = body.columns[name].values
        example = values.filter(matches(values, r"\d[.,]\d{3}"))[:1]
        if body.layout.separator != "," or matches(example, ",").any():
            value = numbers.parse(example, usual)[0]
            message = (
                f'Nothing in {body.source} shows its decimal mark. "{example[0]}" in "{name}" was read as '
                f"{value:.12g}, with a decimal {DECIMALS[usual]}."
            )
            other = DECIMALS["," if usual == "." else "."]
            remedy = f"If that is wrong, set the decimal mark (--decimal {other})."
            found.findings.append(Finding("decimal_guessed", "warning", message, remedy, name))


def _orders(
    found: Conventions, body: Body, votes: Mapping[str, Counter[str]], asked: str | None, before: str | None
) -> None:
    pooled = _pooled(votes)
    known = asked or _winner(pooled, DATE_ORDERS) or before
    usual = cast(DateOrder, known or ("mdy" if pooled["likely mdy"] > pooled["likely dmy"] else "dmy"))
    found.orders = {
        name: cast(DateOrder, asked or _winner(own, DATE_ORDERS) or usual) for name, own in votes.items()
    }
    found.order = usual if pooled.total() or asked else None
    if not known and pooled["either"]:
        name = next(name for name, own in votes.items() if own["either"])
        values = body.columns[name].values
        example = next(
            values[at : at + 1] for at in range(len(values)) if dates.votes(values[at : at + 1])["either"]
        )
        day = dates.parse(example, usual)[0].item()
        reads = f"{day.day} {day:%B %Y}" if day else "a date"
        message = (
            f"The dates in {body.source} could be day first or month first. "
            f'"{example[0]}" in "{name}" was read {DATE_ORDERS[usual]}, as {reads}.'
        )
        remedy = f"If that is wrong, set the date order (--date-order {'mdy' if usual == 'dmy' else 'dmy'})."
        found.findings.append(Finding("date_order_guessed", "warning", message, remedy, name))
