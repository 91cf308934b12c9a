"""Of several columns that are paid, or outstanding, or incurred: which to add, so that none counts twice."""

import re
from itertools import combinations

import numpy as np

from claimdash.book import ledger, periods
from claimdash.book.meanings.draft import Draft
from claimdash.book.values import numbers, rank_correlation, sample
from claimdash.table import Answer
from claimdash.vocabulary import names
from claimdash.wording import quoted

Choice = tuple[list[str], str]  # The columns that count, and why the others don't.


def settle(draft: Draft) -> None:
    if draft.book.row == "payment":
        _name_payments(draft)
    for meaning in ("paid", "payment", "outstanding", "incurred"):
        _promote_total(draft, meaning)
        _count_once(draft, draft.book.having(meaning), meaning)
    if draft.book.row != "payment" and "paid" not in draft.said.values():
        _add_earlier_payments(draft)
    counted = draft.book.having("paid", "payment", "outstanding", "incurred") or draft.book.money
    draft.set(mixes_currencies=_several_currencies(draft) and not all(n in names.CONVERTED for n in counted))


def _count_once(draft: Draft, columns: list[str], meaning: str) -> list[str]:
    counted, why = _choose(draft, columns, meaning) if len(columns) > 1 else (columns, "")
    for name in (name for name in columns if name not in counted):
        draft.note(name, meaning="part", why=why)
    return counted


def _add_earlier_payments(draft: Draft) -> None:
    """A bordereau has "Previously paid" and "Paid this month", and no column for the two together."""
    book, frame = draft.book, draft.table.frame
    recent = book.having("paid")
    earlier = [name for name in book.having("movement") if name in names.HISTORY and name in names.PAID]
    earlier = [name for name in earlier if name not in draft.said]
    if not (recent and earlier and all(name in names.IN_PERIOD for name in recent)):
        return
    before, since = (frame[each].max(axis=1) for each in (earlier, recent))
    if (since >= before)[before > 0].mean() > 0.9:  # Then each is all that had been paid by its date.
        return
    for name in (*recent, *_count_once(draft, earlier, "paid")):
        draft.note(name, meaning="paid", why="What was paid before and what was paid in the period add up.")
        if book.row == "snapshot":
            draft.note(name, combines="balance", why_combines="The latest row holds all earlier payments.")


def _several_currencies(draft: Draft) -> bool:
    column = draft.book.first("currency")
    return column is not None and draft.table.frame[column].nunique() > 1


def _name_payments(draft: Draft) -> None:
    """Among payments, what is added up is a payment: "Amount", or "Indemnity" and "Legal" together."""
    book = draft.book
    flows = [name for name in book.money if book.columns[name].combines == "flow" and name not in draft.said]
    paid = [name for name in flows if book.meaning(name) == "paid"]
    paid = paid or [name for name in flows if book.meaning(name) in ("cost", "amount", "part")]
    if all(name in names.HEAD for name in paid):
        paid += [name for name in flows if book.meaning(name) == "expense"]
    for name in paid:
        draft.note(name, meaning="payment", why="It is paid out on each row.")
    for name in (name for name in flows if book.meaning(name) == "movement"):
        heads = {"outstanding": names.RESERVE, "incurred": names.INCURRED, "payment": names.PAID}
        meaning = next((meaning for meaning, hint in heads.items() if name in hint), None)
        if meaning and not draft.book.having(meaning):
            draft.note(name, meaning=meaning, why="Its movements add up to the balance.")


def _promote_total(draft: Draft, meaning: str) -> None:
    """The sum of columns that are all paid is paid too, whatever it is called."""
    for rule in ledger.sums(draft.table, draft.book) if meaning not in draft.said.values() else ():
        parts = {draft.book.meaning(name) for name in rule.added}
        open_to_it = (
            draft.book.meaning(rule.total) in (None, "cost", "amount") and rule.total not in draft.said
        )
        if parts == {meaning} and not rule.subtracted and open_to_it:
            draft.note(rule.total, meaning=meaning, why=f"{rule}.")


def _choose(draft: Draft, columns: list[str], meaning: str) -> Choice:
    if said := [name for name in columns if name in draft.said]:
        return said, f"You chose {quoted(said)}."
    values = {name: np.nan_to_num(numbers(draft.table.frame[name], sample(draft.table))) for name in columns}
    why = ""
    rules = (
        _converted,
        _by_period,
        _without_copies,
        _without_parts,
        _without_variants,
        _the_total,
        _the_heads,
    )
    for rule in rules:
        left = (kept := rule(draft, values)) or list(values)
        if rule in (_by_period, _the_heads) and len(kept) == len(values):
            return left, why
        values = {name: values[name] for name in left}
        why = f"{quoted(left)} {'counts' if len(left) == 1 else 'count'} in its place."
        if len(left) == 1:
            return left, why
    largest = max(values, key=lambda name: values[name].sum())
    # Versions of one figure rise and fall together. Buildings and contents don't.
    apart = all(
        rank_correlation(one, other) < 0.5 and np.mean((one != 0) & (other != 0)) > 0.2
        for one, other in combinations(values.values(), 2)
    )
    word = "paid" if meaning == "payment" else meaning
    answers = [Answer(f"Only {name}", {"means": {name: meaning}}) for name in list(values)[:4]]
    draft.ask(
        f"{quoted(values)} could each be what is {word}, or add up to it. "
        + ("They are added up." if apart else f'Only "{largest}" is counted.'),
        largest,
        *answers,
        Answer("Add them up", {"means": dict.fromkeys(values, meaning)}),
    )
    return list(values) if apart else [largest], f'"{largest}" is larger, and counts in its place.'


Values = dict[str, np.ndarray]


def _converted(draft: Draft, values: Values) -> list[str]:
    """Among claims in several currencies, "Paid (GBP)" can be added up, and "Paid (original)" cannot."""
    return [name for name in values if name in names.CONVERTED and _several_currencies(draft)]


def _by_period(draft: Draft, values: Values) -> list[str]:
    """ "Reserve Dec-24" gives way to "Reserve Jun-25". "Paid 2023" and "Paid 2024" add up, if it can fall."""
    pieces = {name: re.findall(r"[^\W_]+", name) for name in values}
    shared = set.intersection(*map(set, pieces.values()))
    shared = {word for word in shared if not periods.place(word) and not word.isdigit()}
    places = {n: periods.place(" ".join(word for word in pieces[n] if word not in shared)) for n in values}
    if None in places.values() or len(set(places.values())) < len(values):
        return []
    ordered = sorted(values, key=lambda name: places[name] or ())
    columns = np.array([values[name] for name in ordered])
    falls = np.sum(np.diff(columns, axis=0) < -0.011) > 0.2 * np.count_nonzero(columns[:-1])
    return ordered if falls and draft.book.meaning(ordered[0]) in ("paid", "payment") else ordered[-1:]


def _without_copies(draft: Draft, values: Values) -> list[str]:
    """A column that is all zero, or that equals an earlier one."""
    kept: list[str] = []
    for name, own in values.items():
        if own.any() and not any(np.allclose(own, values[other], rtol=0, atol=0.011) for other in kept):
            kept.append(name)
    return kept or list(values)[:1]


def _without_parts(draft: Draft, values: Values) -> list[str]:
    """Indemnity + Expenses = Total paid, so only the total counts. Gross - Recoveries = Net leaves gross."""
    gone: set[str] = set()
    for rule in ledger.sums(draft.table, draft.book):
        if rule.total in values and not values.keys().isdisjoint(rule.added):
            gone |= {rule.total} if rule.subtracted else set(rule.added)
    return [name for name in values if name not in gone]


def _without_variants(draft: Draft, values: Values) -> list[str]:
    """ "Net paid" and "Paid this month" give way to the plain figure."""
    variants = (names.NET, names.IN_PERIOD, names.ULTIMATE)
    return [name for name in values if not any(name in hint for hint in variants)]


def _the_total(draft: Draft, values: Values) -> list[str]:
    """One that is at least each of the others on every claim: if named a total, or if over several heads."""
    for name, own in values.items():
        others = [other for other in values if other != name]
        holds_all = all(np.mean(np.abs(own) >= np.abs(values[other]) - 0.011) >= 0.98 for other in others)
        said = (name in names.TOTAL or name in names.TO_DATE) and not all(
            each in names.TOTAL for each in values
        )
        rest = sum(values[other] for other in others)
        is_sum = len(others) > 1 and np.mean(np.abs(own - rest)[own != 0] < 0.011 * len(values)) > 0.5
        if (
            holds_all
            and not _added_together(draft, values)
            and (is_sum or (name not in names.HEAD and (said or len(others) > 1)))
        ):
            return [name]
    return []


def _the_heads(draft: Draft, values: Values) -> list[str]:
    """Indemnity and expenses are added. So are "Paid" and "Expenses paid", if some claims have only those."""
    plain = [name for name in values if name not in names.HEAD]
    apart = len(plain) == 1 and all(
        np.mean(own > values[plain[0]] + 0.011) > 0.02 for name, own in values.items() if name not in plain
    )
    return list(values) if not plain or apart or _added_together(draft, values) else []


def _added_together(draft: Draft, values: Values) -> bool:
    return any(set(values) <= set(rule.added) for rule in ledger.sums(draft.table, draft.book))
