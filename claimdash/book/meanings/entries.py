"""Rows of a ledger that are no payment: reserves, recoveries and void cheques, told by their type."""

from dataclasses import replace

import numpy as np

from claimdash.book import sequence
from claimdash.book.meanings.draft import Draft
from claimdash.book.values import codes, label_counts
from claimdash.table import Finding
from claimdash.vocabulary import names, terms
from claimdash.wording import counted, quoted

MOST_TYPES = 30


def find(draft: Draft) -> None:
    table, book = draft.table, draft.book
    flows = [name for name in book.money if book.columns[name].combines == "flow"]
    # Where payments and reserves have columns of their own, a type adds nothing but the voids.
    mixed = len(flows) == 1 or not book.having("paid", "outstanding", "incurred", "recovery", "movement")
    for name in table.columns("category") if flows else ():
        labels = list(label_counts(table, name).index[:MOST_TYPES])
        others = [text for text in labels if _is_other_money(text)]
        typed = book.meaning(name) != "status" and any(t in names.PAID for t in labels if t not in others)
        sums = table.frame[flows].groupby(table.frame[name])
        others = [text for text in others if typed and mixed and sums.get_group(text).abs().sum().any()]
        # A void that is written as a negative amount has undone its cheque already.
        voids = [text for text in labels if text in terms.VOID and sums.get_group(text).sum().sum() > 0]
        voids = voids if book.row == "payment" else []
        if others or voids:
            reversals = voids if typed and _repeat_a_payment(draft, name, voids, flows[0]) else []
            unpaid = tuple(text for text in others + voids if text not in reversals)
            history = replace(book.history, entry_type=name, not_payments=unpaid, reversals=tuple(reversals))
            draft.set(history=history, row="payment")
            _tell(draft, name, flows)
            return


def _is_other_money(text: str) -> bool:
    hints = (names.RESERVE, names.INCURRED, names.RECOVERY, names.ESTIMATE, terms.RECEIPT)
    return any(text in hint for hint in hints)


def _repeat_a_payment(draft: Draft, name: str, voids: list[str], amount: str) -> bool:
    """A void is either the cheque's own row, or a second row that takes the first back."""
    frame = draft.table.frame
    void, keys = frame[name].isin(voids).to_numpy(), sequence.claim_keys(draft.table, draft.book.claim)
    order = np.argsort(void, kind="stable")
    twins = sequence.occurrences(keys[order], codes(frame[amount])[order]) > 0
    return bool(void.any() and twins[void[order]].mean() > 0.8 and name not in names.STATE)


def _tell(draft: Draft, name: str, flows: list[str]) -> None:
    history, verb = draft.book.history, "is" if len(flows) == 1 else "are"
    for labels, done in ((history.not_payments, "not counted as paid"), (history.reversals, "taken off")):
        if labels:
            rows = counted(draft.table.frame[name].isin(labels).sum())
            message = f'{quoted(flows)} {verb} {done} in the {rows} where "{name}" is {quoted(labels)}.'
            remedy = "Filter on that column to see each type."
            draft.tell(Finding("not_payments", "warning", message, remedy, name))
