"""Which columns name a claim, a policy or a customer."""

import numpy as np

from claimdash.book.meanings.draft import BY_NAME, Draft
from claimdash.book.values import (
    MAX_MEAN_GROUP,
    MIN_GROUPS,
    codes,
    is_whole,
    key_codes,
    sampled_distinct,
    sampled_values,
    steady_share,
)
from claimdash.reading.append import SOURCE_COLUMN
from claimdash.table import Table
from claimdash.vocabulary import names
from claimdash.vocabulary.hints import Hint


def name_the_claim(draft: Draft) -> None:
    """Before all else, since a claim number can look like a phone number or a count."""
    table = draft.table
    if SOURCE_COLUMN in table.kinds and len(table.reading.layouts) > 1:
        draft.give(SOURCE_COLUMN, "source", "Several files or sheets were read together.")
    for hint in (names.CLAIM, names.CASE):
        named = [
            name
            for name in draft.free("identifier", "category", "number")
            if _is_number_of(table, name, hint)
        ]
        # "Claim No" comes before "Claim Line No" and "Claim Handler ID".
        best = min(
            named, key=lambda name: (not _plainly(name, hint), -table.frame[name].nunique()), default=None
        )
        draft.give_once(best, "claim")


def _plainly(name: str, hint: Hint) -> bool:
    return hint.covers(name, names.NUMBER, names.CODE, names.FILLER)


def _is_number_of(table: Table, name: str, hint: Hint) -> bool:
    """ "Claim No" or plain "Claim", if its values are references: not yes or no, a count or a type."""
    others = (names.CUSTOMER, names.PLACE, names.HISTORY, names.PAYMENT, names.POLICY)
    if name not in hint or not (names.is_numbered(name) or names.is_party(name)):
        return False
    if any(name in other for other in others):
        return False
    if table.kinds[name] == "identifier":
        return True
    if table.kinds[name] == "category":
        labels = table.frame[name].cat.categories
        return bool(len(labels) and labels[:200].str.contains(r"\d").mean() > 0.8 and name not in names.CODE)
    values = sampled_values(table, name)
    counts = len(values) == 0 or values[0] <= 0 or np.mean(values == 1) > 0.4
    plain_amount = not names.is_numbered(name) and np.mean(values % 10 == 0) > 0.5 if len(values) else True
    return is_whole(values) and not counts and not plain_amount


def find(draft: Draft) -> None:
    table = draft.table
    found = {name: why for name in draft.free() if (why := _why_identifier(table, name))}
    for name in found:
        if name in names.POLICY and name not in names.RECORD:
            draft.give_once(name, "policy")
        if name in names.CUSTOMER or name in names.POLICY:
            draft.give(name, "customer")
        if name in names.PLACE:
            draft.give(name, "code", "It names a place or a handler.")
    if not draft.book.claim:
        unnamed = [name for name in found if name in draft.free()]
        draft.give(*_claim_by_values(draft, unnamed))
    for name, why in found.items():
        draft.give(name, "identifier", why)
    keyed = draft.book.having("claim", "policy", "customer", "identifier", "source")
    draft.set(
        identifiers=tuple(name for name, kind in table.kinds.items() if kind == "identifier" or name in keyed)
    )


def _claim_by_values(draft: Draft, candidates: list[str]) -> tuple[str | None, str, str]:
    """A reference whose rows share a loss date; or else one that differs on nearly every row."""
    table = draft.table
    dates = [
        name
        for name in table.columns("date")[:10]
        if name not in names.BIRTH and name not in names.POLICY_TERM
    ]
    dates = [name for name in dates if name in names.OCCURRED] or dates
    alone = {}
    for name in candidates[:10]:
        keys = key_codes(table, name)
        alone[name] = np.mean(np.bincount(keys + 1)[keys + 1] == 1) if name not in names.PAYMENT else 0
        repeats = alone[name] < 0.9 and name not in names.PAYMENT
        varied = (date for date in dates if sampled_distinct(table, date) > 0.1 * min(keys.max(), 3000))
        if repeats and (
            date := next((d for d in varied if steady_share(keys, codes(table.frame[d])) > 0.9), None)
        ):
            return name, "claim", f'The rows that share it have one "{date}".'
    # A bare count of rows starts again in every export, so it tells nothing of which claim is which.
    named = [name for name in alone if names.is_numbered(name) or names.is_party(name)]
    paying = any(name in names.PAYMENT for name in table.columns("date"))
    if best := next((name for name in named if 0 < alone[name] < 0.8 and paying), None):
        return best, "claim", "It is the reference that payments share."
    unique = [
        name
        for name in alone
        if alone[name] >= 0.8 and name not in names.RECORD and not _counts_rows(table, name)
    ]
    best = max(unique, key=lambda name: (name in named, alone[name]), default=None)
    return best, "claim", "It differs on nearly every row."


def _counts_rows(table: Table, name: str) -> bool:
    first = table.frame[name].head(3).astype(str).str.removesuffix(".0").tolist()
    return first in (["0", "1", "2"], ["1", "2", "3"])


def _why_identifier(table: Table, name: str) -> str | None:
    kind = table.kinds[name]
    if kind == "identifier":
        return BY_NAME if names.is_numbered(name) else "Its values name things, and measure nothing."
    if (kind == "number" and _numbers_things(table, name)) or (
        kind == "category" and _labels_things(table, name)
    ):
        return "Each of its values stands on only a few rows."
    return None


def _labels_things(table: Table, name: str) -> bool:
    """Codes with digits in them, each on a handful of rows, as policy numbers are in a file of claims."""
    labels = table.frame[name].cat.categories
    if len(labels) < 5 * MIN_GROUPS or name in names.CLASS or name in names.PLACE:
        return False
    holder = name in names.POLICY or name in names.CUSTOMER
    few_rows_each = len(labels) * (MAX_MEAN_GROUP if holder else 3) > table.frame[name].count()
    return few_rows_each and bool(labels[:200].str.fullmatch(r"\S*\d{2}\S*").mean() > 0.9)


def _numbers_things(table: Table, name: str) -> bool:
    """Whole numbers that count the rows, or that are named as references and seldom repeat."""
    values, distinct = sampled_values(table, name), sampled_distinct(table, name)
    if distinct < MIN_GROUPS or not is_whole(values):
        return False
    if distinct == len(values) and values[-1] - values[0] < 1.05 * len(table):
        return True
    return names.is_numbered(name) and name not in names.DURATION and distinct > 0.25 * len(values)
