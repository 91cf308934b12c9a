"""A sheet's decimal mark and date order: from the user, from its own cells, from last time, or by habit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from claimdash.decisions import DATE_ORDERS, DECIMALS, Kind, Options, Reading
from claimdash.reading.cells import Cells, matches
from claimdash.reading.layout.body import Body
from claimdash.reading.values import dates, numbers
from claimdash.table import Answer, Finding
from claimdash.vocabulary import names
from claimdash.wording import day, figures

Votes = Mapping[str, Counter[str]]  # By column.
DECIMAL_ANSWERS = {".": "Decimal point: 1,234.50", ",": "Decimal comma: 1.234,50"}
ORDER_ANSWERS = {"dmy": "Day first", "mdy": "Month first"}


@dataclass
class Conventions:
    """By column. One that proves its own convention keeps it; the others follow the rest of the file."""

    decimals: dict[str, str] = field(default_factory=dict)
    orders: dict[str, Any] = field(default_factory=dict)
    decimal: str | None = None
    order: Any = None
    findings: list[Finding] = field(default_factory=list)


def settle(
    bodies: list[Body], kinds: Mapping[str, Kind], asked: Options, before: Reading, alone: bool
) -> list[Conventions]:
    """Where a file is not `alone`, a general choice yields to cells that prove it wrong for that file."""
    marks = [{name: _marks(name, cells) for name, cells in _of(body, kinds, "number")} for body in bodies]
    orders = [
        {name: dates.votes(cells.values) for name, cells in _of(body, kinds, "date")} for body in bodies
    ]
    anywhere = _winner(_pooled(*orders), DATE_ORDERS)
    settled, files = [], [body.layout.file for body in bodies]
    for at, (body, file) in enumerate(zip(bodies, files, strict=True)):
        sheets = [other for other, name in enumerate(files) if name == file]
        own, general = asked.files.get(file, Options()), asked.of_file(file)
        mark = _winner(_pooled(*(marks[other] for other in sheets)), DECIMALS)
        order = _winner(_pooled(*(orders[other] for other in sheets)), DATE_ORDERS)
        forced_mark = own.decimal or (general.decimal if alone or not mark else None)
        forced_order = own.date_order or (general.date_order if alone or not order else None)
        found = Conventions()
        _decimals(found, body, marks[at], forced_mark, mark or before.decimal)
        _orders(found, body, orders[at], forced_order, order or before.date_order, anywhere)
        settled.append(found)
    return settled


def _of(body: Body, kinds: Mapping[str, Kind], kind: Kind) -> list[tuple[str, Cells]]:
    return [(name, cells) for name, cells in body.columns.items() if kinds[name] == kind]


def _pooled(*votes: Votes) -> Counter[str]:
    return sum((own for each in votes for own in each.values()), Counter())


def _winner(votes: Counter[str], choices: Mapping[str, str]) -> str | None:
    best = max(choices, key=lambda choice: votes[choice])
    return best if votes[best] else None


def _marks(name: str, cells: Cells) -> Counter[str]:
    votes = numbers.votes(cells)
    if (
        votes["either"]
        and not _winner(votes, DECIMALS)
        and (mark := _dollars(cells) or _thousands(name, cells))
    ):
        return Counter({mark: 1})
    return votes


def _dollars(cells: Cells) -> str | None:
    """Dollars and pounds are written with a decimal point, so "$67,349" is thousands."""
    return "." if matches(numbers.typed(cells), r"^[-( ]*(?:US)?[$£] ?-?\d+,\d{3}").all() else None


def _thousands(name: str, cells: Cells) -> str | None:
    """Among 950, 1.200 and 12.750, where no amount passes 999 without the mark, it groups thousands."""
    marked = numbers.typed(cells)
    small, large = (matches(cells.values, rf"^\D*\d{digits}\D*$").sum() for digits in ("{1,3}", "{4,}"))
    if not names.is_money(name) or len(marked) < 5 or small < 2 or large:
        return None
    return next((other for mark, other in (".,", ",.") if matches(marked, rf"\d[{mark}]\d").all()), None)


def _decimals(found: Conventions, body: Body, votes: Votes, forced: str | None, known: str | None) -> None:
    usual = forced or known or ("," if body.layout.separator == ";" else ".")
    found.decimals = {name: forced or _winner(own, DECIMALS) or usual for name, own in votes.items()}
    found.decimal = usual if _pooled(votes).total() or forced else None
    doubtful = [name for name, own in votes.items() if own["either"] and not _needs_no_asking(body, name)]
    if doubtful and not (forced or known):
        values = numbers.typed(body.columns[doubtful[0]])
        example = values.filter(matches(values, r"\d[.,]\d{3}"))[:1]
        message = (
            f'Nothing in {body.layout.file} shows its decimal mark. "{example[0]}" in '
            f'"{doubtful[0]}" was read '
            f"as {figures(numbers.parse(example, usual)[0])}, with a decimal {DECIMALS[usual]}."
        )
        answers = _answers(body, "decimal", DECIMAL_ANSWERS)
        found.findings.append(Finding("decimal_guessed", "warning", message, "", doubtful[0], None, answers))


def _needs_no_asking(body: Body, name: str) -> bool:
    """Commas between cells mean a decimal point, unless every amount has three decimals, as 1.200 has."""
    marked = numbers.typed(body.columns[name])
    suspect = names.is_money(name) and len(marked) >= 3 and not matches(marked, ",").any()
    return body.layout.separator == "," and not suspect


def _orders(
    found: Conventions, body: Body, votes: Votes, forced: str | None, known: str | None, elsewhere: str | None
) -> None:
    pooled = _pooled(votes)
    usual: Any = (
        forced or known or elsewhere or ("mdy" if pooled["likely mdy"] > pooled["likely dmy"] else "dmy")
    )
    found.orders = {name: forced or _winner(own, DATE_ORDERS) or usual for name, own in votes.items()}
    found.order = usual if pooled.total() or forced else None
    if pooled["either"] and not (forced or known):
        name = next(name for name, own in votes.items() if own["either"])
        values = body.columns[name].values
        example = next(
            values[at : at + 1] for at in range(len(values)) if dates.votes(values[at : at + 1])["either"]
        )
        read = dates.parse(example, usual)[0].item()
        message = (
            f"The dates in {body.layout.file} could be day first or month first. "
            f'"{example[0]}" in "{name}" was read {DATE_ORDERS[usual]}, as {day(read) if read else "a date"}.'
        )
        answers = _answers(body, "date_order", ORDER_ANSWERS)
        found.findings.append(Finding("date_order_guessed", "warning", message, "", name, None, answers))


def _answers(body: Body, option: str, labels: Mapping[str, str]) -> tuple[Answer, ...]:
    return tuple(
        Answer(label, {"files": {body.layout.file: {option: value}}}) for value, label in labels.items()
    )
