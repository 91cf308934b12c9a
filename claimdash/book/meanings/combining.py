"""How each amount combines over one claim's rows. The first rule that speaks decides."""

from dataclasses import replace

import numpy as np

from claimdash.book import ledger
from claimdash.book.book import COMBINES, COVER
from claimdash.book.meanings.draft import BY_NAME, BY_USER, Draft
from claimdash.book.meanings.history import Steps, different_claims
from claimdash.book.values import is_whole, numbers, sampled_values
from claimdash.decisions import Combine
from claimdash.table import Answer, find_name
from claimdash.vocabulary import names

Verdict = tuple[Combine, str] | None
BEYOND_CHANCE = 10  # Rises in a row. Payments would do that once in a thousand files.
MOST_COMPARED = 40


class Moves:
    """How an amount moves from one of a claim's rows to the next."""

    def __init__(self, draft: Draft, steps: Steps, name: str) -> None:
        self.name, self.meaning, book = name, draft.book.meaning(name), draft.book
        before, after, self.rows = steps.of(name)
        self.before, self.after = book.sign * before, book.sign * after
        change = np.round(self.after - self.before, 2)
        self.rises, self.falls = int(np.sum(change > 0)), int(np.sum(change < 0))
        self.stays = int(np.sum((change == 0) & (self.after != 0)))
        self.moves = self.rises + self.falls
        clock = book.history.clock
        said = {"payment": "transaction_date", "snapshot": "as_at", "part": None, "claim": None}
        named = book.meaning(clock) if clock and book.columns[clock].why in (BY_NAME, BY_USER) else "unnamed"
        named = "as_at" if clock and book.meaning(clock) == "source" else named
        # What the rows' dates are: "transaction_date", "as_at", "unnamed", or None if there are none.
        self.clock = said.get(draft.asked.row_is or "", named if clock else None)
        if self.clock is None and "balance" in draft.asked.combines.values():
            self.clock = "as_at"  # If one figure is restated on each row, the rows are no parts.
        self.in_parts = self.clock is None and steps.parts is not None
        self.to_add_up = draft.asked.one_row == "sum"
        self.one_payment = name in names.PAYMENT and not self.cumulative

    @property
    def cumulative(self) -> bool:
        return self.name in names.TO_DATE or self.name in names.TOTAL

    @property
    def climbs(self) -> bool:
        return self.rises - 4 * self.falls >= BEYOND_CHANCE


def find(draft: Draft, steps: Steps) -> None:
    table = draft.table
    said = {
        name: how for wanted, how in draft.asked.combines.items() if (name := find_name(table.kinds, wanted))
    }
    for name, how in said.items():
        draft.note(name, combines=how, why_combines=BY_USER)
    if not len(steps.rows):
        return
    for name in draft.free("number") if not draft.book.money else ():
        if not is_whole(sampled_values(table, name)) and name not in names.NOT_MONEY:
            draft.give(name, "amount", "It is the only kind of figure with fractions.")
            draft.set(money=(*draft.book.money, name))
    _orient(draft, steps)
    amounts = [Moves(draft, steps, name) for name in draft.book.money]
    proven = _running_totals(draft, amounts) | _summed_with(draft, amounts)
    separate = different_claims(draft, steps) or draft.asked.row_is == "claim"
    for each in (each for each in amounts if each.name not in said):
        others = [other for other in amounts if other is not each]
        verdict = (
            _fixed_by_the_policy(each)
            or (separate and ("flow", "The rows are different claims."))
            or proven.get(each.name)
        )
        for rule in (
            _repeated,
            _shared_out,
            _named_reserve,
            _never_falls,
            _runs_down,
            _named_to_date,
            _sticks,
            _wanders,
            _by_the_dates,
        ):
            verdict = verdict or rule(each, others)
        how, why = verdict or _guess(draft, each)
        draft.note(each.name, combines=how, why_combines=why)


def _orient(draft: Draft, steps: Steps) -> None:
    """With no dates, paid that only ever falls down the file means that the newest rows come first."""
    history = draft.book.history
    for name in draft.book.having("paid") if history.clock is None and not steps.parts else ():
        moves = Moves(draft, steps, name)
        if moves.falls - 4 * moves.rises >= BEYOND_CHANCE and not moves.one_payment:
            draft.set(history=(history := replace(history, newest_first=True)))
    steps.order(
        history,
        once_a_date=bool(history.clock) and draft.book.meaning(history.clock or "") in ("as_at", "source"),
    )


def _running_totals(draft: Draft, amounts: list[Moves]) -> dict[str, Verdict]:
    """ "Total paid" rises by each "Payment": the first is a balance and the second a flow."""
    found: dict[str, Verdict] = {}
    for total in amounts[:MOST_COMPARED]:
        for flow in (each for each in amounts[:MOST_COMPARED] if each is not total):
            paid = draft.book.sign * np.nan_to_num(numbers(draft.table.frame[flow.name], total.rows))
            change = total.after - total.before
            moved = (paid != 0) | (change != 0)
            fits = (np.abs(change - paid) < 0.011) & moved & (total.before != 0)
            if fits.sum() >= max(2, 0.8 * np.sum(moved & (total.before != 0))):
                found[total.name] = "balance", f'It rises by each "{flow.name}".'
                found[flow.name] = "flow", f'"{total.name}" is its running total.'
    return found


def _summed_with(draft: Draft, amounts: list[Moves]) -> dict[str, Verdict]:
    """Paid + reserve = incurred: if paid is plainly a balance so are the others, and likewise a flow."""
    climbing = {each.name for each in amounts if each.climbs and not each.one_payment and each.clock}
    wandering = [each for each in amounts if each.meaning == "paid" and each.falls > max(2, 0.3 * each.moves)]
    found: dict[str, Verdict] = {}
    for rule in ledger.sums(draft.table, draft.book):
        if not climbing.isdisjoint(rule.columns):
            found |= dict.fromkeys(
                set(rule.columns) - climbing, ("balance", f"{rule}, and those are balances.")
            )
        elif any(
            paid.name in rule.added and np.mean(ledger.gaps(draft.table, rule, paid.rows) == 0) > 0.9
            for paid in wandering
        ):
            found |= dict.fromkeys(rule.columns, ("flow", f"{rule} on each row, and those are added up."))
    return found


def _fixed_by_the_policy(amount: Moves) -> Verdict:
    """A premium, a sum insured or a first estimate belongs to the claim as a whole."""
    is_fixed = amount.meaning in (*COVER, "earlier_cost") or (amount.meaning == "estimate" and amount.clock)
    return ("standing", "It belongs to the claim as a whole.") if is_fixed else None


def _repeated(amount: Moves, others: list[Moves]) -> Verdict:
    """The same on each of a claim's rows. Weekly benefits are too, so a lone payment is still added up."""
    if not amount.stays or amount.moves > 0.02 * amount.stays:
        return None
    lone = not any(other.moves for other in others) and amount.clock != "as_at" and not amount.cumulative
    if amount.clock in ("transaction_date", "unnamed") and amount.one_payment:
        return "flow", "It is named as a payment, and each row has its own date."
    if (
        lone
        and amount.meaning in ("paid", "cost", "amount")
        and (amount.clock or amount.stays < 3 or amount.to_add_up)
    ):
        return ("flow", "You asked for the payments to be added up.") if amount.to_add_up else None
    return "standing", "It is the same on each of a claim's rows."


def _shared_out(amount: Moves, others: list[Moves]) -> Verdict:
    return ("flow", "Each part of a claim has a share of its own.") if amount.in_parts else None


def _named_reserve(amount: Moves, others: list[Moves]) -> Verdict:
    """A reserve is a balance, unless it is often negative: then it holds changes. Parts' reserves add up."""
    if amount.meaning == "movement" and amount.name in names.MOVEMENT:
        return "flow", BY_NAME
    if amount.meaning not in ("outstanding", "incurred"):
        return None
    if amount.clock and np.sum(amount.after < 0) > max(1, 0.1 * np.count_nonzero(amount.after)):
        return "flow", "It is often negative, so it holds changes."
    if amount.clock or any(other.climbs and other.cumulative for other in others):
        return "balance", "Reserves and incurred stand as at a date."
    return "flow", "Each row has a share of its own."


def _never_falls(amount: Moves, others: list[Moves]) -> Verdict:
    """Paid to date only grows. Indexed or sorted payments do too, so their name gives pause."""
    doubted = amount.clock != "as_at" and (amount.one_payment or not (amount.clock or amount.cumulative))
    return (
        ("balance", "It hardly ever falls from one row to the next.")
        if amount.climbs and not doubted
        else None
    )


def _runs_down(amount: Moves, others: list[Moves]) -> Verdict:
    """A reserve under another name is used up as payments are made."""
    if amount.clock and amount.meaning != "paid" and amount.falls - 2 * amount.rises >= 2 * BEYOND_CHANCE:
        return (
            ("balance", "It runs down as the claim goes on.")
            if any(other.moves for other in others)
            else None
        )
    return None


def _named_to_date(amount: Moves, others: list[Moves]) -> Verdict:
    """ "Paid to date"; or "Total paid" beside a payment, unless it falls as a row's own total would."""
    steady = amount.falls <= 0.1 * amount.moves
    beside = amount.cumulative and steady and any(other.one_payment for other in others)
    return ("balance", BY_NAME) if amount.clock and (amount.name in names.TO_DATE or beside) else None


def _sticks(amount: Moves, others: list[Moves]) -> Verdict:
    """A balance stays put between events: in extracts, or beside a payment."""
    beside_a_payment = (
        amount.clock
        and amount.meaning != "paid"
        and any(other.meaning == "paid" and other.moves for other in others)
    )
    if amount.stays >= max(2, 0.4 * amount.moves) and (
        amount.clock == "as_at" or (beside_a_payment and amount.meaning != "expense")
    ):
        return "balance", "It often stays the same from one row to the next."
    return None


def _wanders(amount: Moves, others: list[Moves]) -> Verdict:
    """Payments go down as often as up. Under an as-at date so could a reserve, unless it is named paid."""
    if amount.falls < max(3 if amount.clock == "as_at" else 1, 0.2 * amount.moves):
        return None
    if amount.clock != "as_at" or amount.meaning in ("paid", "recovery", "expense"):
        return "flow", "It goes down as well as up from one row to the next."
    return None


def _by_the_dates(amount: Moves, others: list[Moves]) -> Verdict:
    """Too few rows to tell by, or nothing at stake."""
    if amount.clock == "as_at" and (amount.falls < 3 or any(other.climbs for other in others)):
        return "balance", "Each row gives the claim as at a date."
    if amount.clock != "as_at" and not amount.before.any():
        return "flow", "No claim has it on more than one row."
    minor = amount.meaning in ("recovery", "expense") or amount.name in names.HEAD
    if (
        amount.clock != "as_at"
        and not amount.climbs
        and (amount.one_payment or (minor and not amount.cumulative))
    ):
        return "flow", "It is named as a payment."
    if amount.clock is None and not amount.climbs and not amount.stays:
        return "flow", "Each row has a share of its own."
    return None


def _guess(draft: Draft, amount: Moves) -> tuple[Combine, str]:
    latest: Combine = "standing" if not amount.moves else "balance"
    how: Combine = latest if amount.clock == "as_at" or amount.cumulative else "flow"
    draft.ask(
        f'"{amount.name}" could hold separate amounts, or one figure restated on each of a claim\'s rows. '
        + ("It is added up." if how == "flow" else "Only each claim's latest is counted."),
        amount.name,
        Answer("Add them up", {"combines": {amount.name: "flow"}}),
        Answer("Take the latest", {"combines": {amount.name: latest}}),
    )
    return how, f"{COMBINES[how]} is a guess."
