"""Statuses and other outcomes, and the numbers that are no money: counts, ages, exposure and codes."""

import numpy as np

from claimdash.book.meanings.draft import BY_USER, Draft
from claimdash.book.values import (
    codes,
    is_whole,
    label_counts,
    missing_shares,
    numbers,
    sample,
    sampled_distinct,
    sampled_values,
    steady_share,
    value_labels,
    zero_share,
)
from claimdash.table import Table, find_name
from claimdash.vocabulary import names, terms
from claimdash.wording import quoted, typed

MOST_STATUSES = 30
MOST_CODES = 12
MOST_CATEGORIES = 60


def find_outcomes(draft: Draft) -> None:
    table = draft.table
    few = [name for name in draft.free("category") if len(label_counts(table, name)) <= MOST_STATUSES]
    few += [
        name
        for name in draft.free("number")
        if sampled_distinct(table, name) <= MOST_CODES and not names.is_money(name)
    ]
    few = [name for name in few if name not in names.HISTORY]
    for name in few:
        if name in names.FRAUD:
            draft.give(name, "fraud")
        elif name in names.CURRENCY and table.kinds[name] == "category":
            draft.give(name, "currency")
    said = {name: set(_by_words(table, name).values()) for name in few}
    both = [name for name in few if said[name] >= {True, False}]
    named = [name for name in few if name in names.STATUS]
    status = max(
        named, key=lambda name: (name in both, True in said[name], name in names.CLAIM), default=None
    )
    if both and not said.get(status or "", set()) - {None}:
        draft.give_once(both[0], "status", "Its values say open and closed.")
    draft.give_once(status, "status")
    for name in few:
        if (name in names.DECISION or name in names.STATUS) and table.frame[name].nunique() > 1:
            draft.give(name, "decision" if name in names.DECISION else "stage")


def _by_words(table: Table, name: str) -> dict[str, bool | None]:
    """Whether each value means open. Letters count under a status's name, or where both O and C occur."""
    labels = [typed(value) for value in table.frame[name].dropna().unique()]
    letters = name in names.STATUS or {"O", "C"} <= set(
        labels
    ) <= terms.OPEN_LETTERS | terms.CLOSED_LETTERS | {"I"}

    # "Closed?" with Y or N.
    asks = [answer for answer, hint in ((False, terms.CLOSED), (True, terms.OPEN)) if name in hint]
    if asks and names.OPEN_OR_CLOSED.covers(name) and len(labels) == 2 and len(yes := _yes(labels)) == 1:
        return {text: (text in yes) == asks[0] for text in labels}

    def is_open(text: str) -> bool | None:
        first = text.split()[0] if text.split() else text
        if (
            first in terms.CLOSED and text in terms.OPEN
        ):  # As "Settled, costs outstanding". Its claims decide.
            return None
        if first in terms.CLOSED or (letters and text.upper() in terms.CLOSED_LETTERS):
            return False
        if text in terms.OPEN or (letters and text.upper() in terms.OPEN_LETTERS):
            return True
        return False if text in terms.CLOSED else None

    return {text: is_open(text) for text in labels}


def _yes(labels: list[str]) -> list[str]:
    return [text for text in labels if text.casefold() in terms.YES]


def find_open(draft: Draft) -> None:
    """By the status's words; and where they say nothing, by the closing date or else the reserve.

    This runs before the amounts have their meanings, which rest on it, and again after.
    """
    table, book = draft.table, draft.book
    status, closing = book.first("status"), book.first("close_date")
    reserve = book.first("outstanding")
    sign, held = None, np.zeros(len(table), bool)
    if closing and table.frame[closing].count():
        sign, held = closing, table.frame[closing].isna().to_numpy()
    elif reserve and book.columns[reserve].combines != "flow":
        sign, held = reserve, (table.frame[book.having("outstanding")].sum(axis=1) * book.sign > 0).to_numpy()
    how = f'have no "{sign}"' if sign == closing else f'hold some "{sign}"'
    if status:
        found, labels = value_labels(table, status)
        words = _by_words(table, status)
        if (asked := draft.asked.open_statuses) is not None:
            named = {find_name(labels, each) for each in asked}
            chosen = [text for text in labels if text in named]
            draft.set(open_by=status, open_statuses=tuple(chosen), why_open=BY_USER)
            return
        shares = np.bincount(found + 1, held, len(labels) + 1)[1:] / np.bincount(
            found + 1, None, len(labels) + 1
        )[1:].clip(1)
        shown = [
            text for text, share in zip(labels, shares, strict=True) if words[text] is None and share >= 0.6
        ]
        shown = shown if shares.min(initial=1) < 0.5 else []
        if shown or set(words.values()) - {None}:
            chosen = [text for text in labels if words[text] or text in shown]
            unknown = [text for text in labels if words[text] is None and text not in shown]
            why = f'By the words of "{status}".' if len(shown) < len(chosen) or not shown else ""
            why += f" Claims that are {quoted(shown)} {how}." if shown else ""
            why += f" Nothing shows {quoted(unknown)} to be open." if unknown else ""
            draft.set(open_by=status, open_statuses=tuple(chosen), why_open=why.strip())
            return
    if sign and (sign == closing or held.mean() < 0.9):
        draft.set(open_by=sign, why_open=f"Open claims are those that {how}.")


def find_measures(draft: Draft) -> None:
    table = draft.table
    for name in draft.free("number"):
        values = sampled_values(table, name)
        counts = len(values) > 0 and is_whole(values) and values[0] >= 0 and values[-1] <= 100
        if name in names.EXPOSURE:
            draft.give_once(name, "exposure")
        elif name in names.AGE:
            draft.give(name, "age")
        elif counts and name in names.CLAIM and name not in names.HISTORY and zero_share(table, name) > 0.5:
            draft.give(name, "claim_count", "It is named for claims, and is mostly zero.")
        elif counts and name in names.COUNT and not names.is_numbered(name):
            draft.give(name, "count")
        elif counts and name in names.CLASS:
            draft.give(name, "code")


def find_unnamed_exposure(draft: Draft) -> None:
    """Years at risk: up to one, in whole days or often exactly 1, with more claims where there are more."""
    table = draft.table
    rare = [name for name in draft.book.measures if 0.2 <= zero_share(table, name) < 1]
    for name in draft.free("number") if rare else ():
        values = sampled_values(table, name)
        if sampled_distinct(table, name) < 10 or values[0] < 0 or missing_shares(table)[name] >= 0.05:
            continue
        in_days = any(
            np.mean(np.abs(values * year - np.round(values * year)) < 0.02) > 0.9 for year in (365, 365.25)
        )
        up_to_a_year = 0.9 < np.quantile(values, 0.99) <= 1.01 and (in_days or np.mean(values == 1) >= 0.1)
        if up_to_a_year or (name in names.DURATION and np.median(values) < 3 and not is_whole(values)):
            years = numbers(table.frame[name], sample(table))
            claimed = [(numbers(table.frame[each], sample(table)) > 0) & ~np.isnan(years) for each in rare]
            if any(rows.any() and years[rows].mean() > 1.05 * values.mean() for rows in claimed):
                draft.give_once(name, "exposure", "It holds parts of a year, and claims rise with it.")


def find_category(draft: Draft) -> None:
    """A cause or a line of business by its name; or else the plain category whose averages differ most."""
    table, book = draft.table, draft.book
    rows = sample(table)[:5000]
    cost = book.first("incurred", "cost", "paid", "payment", "claimed")
    sizes = np.log1p(np.abs(np.nan_to_num(numbers(table.frame[cost], rows)))) if cost else None

    def rank(name: str) -> tuple[int, float]:
        hinted = max((-place for place, hint in enumerate(names.KINDS_OF_CLAIM) if name in hint), default=-9)
        if sizes is None:
            return hinted, -float(label_counts(table, name).iloc[0] / len(table))
        groups = table.frame[name].array.codes[rows] + 1
        counts, apart = np.bincount(groups), np.bincount(groups, sizes - sizes.mean())
        told = float((apart**2 / counts.clip(1)).sum() / (sizes.var() * len(sizes) or 1))
        return hinted, told if told < 0.6 else -1.0  # Bands of the amount itself say nothing new.

    plain = [
        name
        for name in draft.free("category")
        if book.columns[name].known == "arrival"
        and 2 <= len(label_counts(table, name)) <= MOST_CATEGORIES
        and missing_shares(table)[name] < 0.5
        and name not in (book.history.clock, book.history.entry_type)
    ]
    if book.row == "payment" and book.claim:
        keys = codes(table.frame[book.claim])
        plain = [name for name in plain if steady_share(keys, codes(table.frame[name])) > 0.9]
    earned = max(book.having("premium"), key=lambda name: name in names.EARNED, default=None)
    ranked = sorted(plain, key=rank, reverse=True)
    kinds = [name for name in ranked if any(name in hint for hint in names.KINDS_OF_CLAIM)]
    draft.set(categories=tuple(kinds or ranked[:1]), earned_premium=earned)
