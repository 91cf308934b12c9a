"""The claims with their outcome or their final cost as a column, for the questions that learn from claims."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from claimdash.book.book import Column
from claimdash.book.derived import labelled
from claimdash.book.values import value_labels
from claimdash.checks.maturity import pending
from claimdash.errors import ClaimdashError
from claimdash.forecasting import from_closed
from claimdash.forecasting.dated import dated
from claimdash.forecasting.open_claims import USUAL_TESTS, cost_stack
from claimdash.forecasting.panel import FINAL, MARKS_OPEN, PAID, RESERVE, SIMPLE, TO_PAY, marking_open
from claimdash.overview.standing import Standing, can_add
from claimdash.table import Finding, Table, cached
from claimdash.vocabulary import terms
from claimdash.wording import counted, day, listing, number, quoted

FEWEST = 50
MATURE = 0.9


def undecided(now: Standing, name: str) -> np.ndarray:
    """Claims that are open, or whose cell is blank or says that it is pending."""
    return pending(now.claims, name) | (False if now.money.open is None else now.money.open)


def has_outcome(now: Standing, name: str, wanted: Sequence[str]) -> np.ndarray:
    """1 or 0 for each claim, and NaN where it is undecided."""
    codes, labels = value_labels(now.claims, name)
    spelled = {text.casefold() for text in wanted}
    found = np.append([text.casefold() in spelled for text in labels], False)[codes]
    return np.where(undecided(now, name), np.nan, found)


@cached
def outcomes(now: Standing, name: str) -> list[str]:
    """The values that decided claims have, commonest first."""
    codes, labels = value_labels(now.claims, name)
    counts = np.bincount(codes[~undecided(now, name)], minlength=len(labels))
    return [labels[at] for at in np.argsort(-counts, kind="stable") if counts[at]]


def usual_outcome(now: Standing, name: str) -> tuple[str, ...]:
    """A refusal by its words; or else the rarest. Empty if decided claims are all alike."""
    found = outcomes(now, name)
    refused = [
        text
        for text in found
        if text in terms.REFUSED and text.split()[0].casefold() not in ("not", "no", "non")
    ]
    return () if len(found) < 2 else tuple(refused if 0 < len(refused) < len(found) else found[-1:])


@cached
def by_outcome(now: Standing, name: str, wanted: tuple[str, ...]) -> Table:
    """That outcome against the rest, and blank where the claim is undecided."""
    claims, found = now.claims, outcomes(now, name)
    spelled = {text.casefold(): text for text in found}
    if unknown := [text for text in wanted if text.casefold() not in spelled]:
        raise ClaimdashError(f'No decided claim has {name} "{unknown[0]}". They have {quoted(found, 12)}.')
    chosen = [spelled[text.casefold()] for text in wanted]
    if not chosen or not (rest := [text for text in found if text not in chosen]):
        raise ClaimdashError(
            f"The decided claims all have one {name}, so there is nothing to set it against."
        )
    codes, labels = value_labels(claims, name)
    own = " or ".join(chosen)
    other = rest[0] if len(rest) == 1 else f"Not {own}" if len(chosen) == 1 else "Any other outcome"
    values = labelled(
        np.where(undecided(now, name), -1, codes), [own if text in chosen else other for text in labels]
    )
    column = replace(
        now.book.columns[name], meaning="fraud" if now.book.meaning(name) == "fraud" else "decision"
    )
    book = replace(
        now.book,
        columns={**now.book.columns, name: column},
        measures=tuple(each for each in now.book.measures if each != name),
    )
    return replace(
        claims,
        frame=claims.frame.assign(**{name: values}),
        kinds={**claims.kinds, name: "category"},
        book=replace(book, open_by=None, open_statuses=()) if book.open_by == name else book,
        findings=(*claims.findings, *_the_rest(name, own, rest)),
        digest=f"outcome-{own}-{now.rows.digest}",
        question="outcome",
    )


def _the_rest(name: str, own: str, rest: list[str]) -> list[Finding]:
    """Values that no word shows to be decided are taken so, and the user should know."""
    unknown = [
        text for text in rest if not any(text in each for each in (terms.CLOSED, terms.REFUSED, terms.MET))
    ]
    if len(rest) < 2 or not unknown:
        return []
    message = f'Claims whose {name} is {quoted(unknown, 12)} count as decided, and not "{own}".'
    remedy = "If any of these is still to be decided, count it among the open statuses, or filter it out."
    discreet = (
        f'Every {name} that does not say that it is pending counts as decided, and is set against "{own}".'
    )
    return [Finding("counted_as_decided", "warning", message, remedy, name, discreet=discreet)]


@cached
def by_final_cost(now: Standing) -> Table:
    """With open claims at their simple forecast, or without the periods that lack them."""
    if not can_add(now.claims, now.book):
        raise ClaimdashError("There is no forecast across currencies. Filter on one.")
    if now.cost is None or now.book.row == "policy" or now.book.meaning(str(now.cost_name)) == "claimed":
        raise ClaimdashError("No column shows what each claim has cost.")
    some_open = now.money.open is not None and now.money.open.any()
    cost, note = _with_open_claims(now) if some_open else _in_whole_periods(now)
    claims, book = now.claims, now.book
    sources = tuple(
        book.having("incurred") or book.having("paid", "payment", "outstanding") or [str(now.cost_name)]
    )
    column = Column("cost", known="running", why_known="It is what the claim comes to.", made_from=sources)
    columns = {**book.columns, FINAL: column}
    for name in set(marking_open(now)) & set(book.known("arrival")):
        columns[name] = replace(columns[name], known="end", why_known=MARKS_OPEN)
    return replace(
        claims,
        frame=claims.frame.assign(**{FINAL: cost}),
        kinds={**claims.kinds, FINAL: "number"},
        book=replace(book, columns=columns, money=(FINAL, *book.money), measures=(*book.measures, FINAL)),
        findings=(*claims.findings, *([Finding("final_costs", "note", note)] if note else [])),
        digest=f"new_cost-{now.rows.digest}",
        question="new_cost",
    )


def _with_open_claims(now: Standing) -> tuple[np.ndarray, str]:
    assert now.cost is not None and now.money.open is not None
    cost, still_open = now.cost.copy(), now.money.open
    try:
        stack = cost_stack(now, USUAL_TESTS)
    except ClaimdashError as error:
        if still_open.mean() > 0.05:
            raise ClaimdashError(f"The open claims' final costs cannot be allowed for. {error}") from error
        return cost, f"The {counted(still_open.sum(), 'open claim')} count as they are booked. {error}"
    own = stack.present
    if stack.target == TO_PAY:
        cost[still_open] = own[PAID] + own[SIMPLE]
    else:
        figures = (own[SIMPLE], own[PAID], own[RESERVE], np.nanmax(cost[~still_open]))
        unpaid = from_closed.above_the_reserves(*figures) - own[PAID]
        if all(
            each.code != "lower_bound" for each in stack.notes
        ):  # High reserves must not price new claims.
            unpaid *= min(1, (from_closed.unfloored(*figures) - own[PAID].sum()) / max(unpaid.sum(), 1e-9))
        cost[still_open] = own[PAID] + unpaid
    share = (cost[still_open] - own[PAID]).sum() / np.nansum(cost)
    return cost, (
        f"The {counted(still_open.sum(), 'open claim')} count at what they are expected to cost, "
        "since leaving them "
        f"out would keep only the quick and cheap ones. So {number(share, 'share', places=0)} of "
        "the money is itself a forecast."
    )


def _in_whole_periods(now: Standing) -> tuple[np.ndarray, str]:
    """A settled file lacks its last years' slow claims, and may lack its first years' quick ones."""
    assert now.cost is not None
    if not (now.arrival and now.date("close_date") and now.money.open is not None):
        return now.cost, ""
    found = dated(now)
    starts, ends = found.starts, np.where(found.known, found.ends, np.nan)
    lasted, first = ends - starts, found.entry
    early = found.known & (starts <= np.nanquantile(starts[starts >= first], 0.25)) & (starts >= first)
    last = found.today - np.quantile(lasted[early], MATURE)
    whole = (starts >= first) & (starts <= last)
    # Even the earliest may not have had time to close: then their slowest lie at the file's very end.
    cut_off = np.mean(lasted[early] > 0.75 * (found.today - starts[early])) > (1 - MATURE) / 2
    if whole.sum() < FEWEST or cut_off:
        raise ClaimdashError(
            "The file holds settled claims only, and no period has had time to close, so no "
            "final cost can be given."
        )
    ends_of = [day(pd.Timestamp(each, unit="D")) for each in (np.nanmin(starts[whole]), last)]
    note = (
        f"The file holds settled claims only. So only those that came in between {listing(ends_of)} "
        "count: other periods lack their slow or their quick claims."
    )
    return np.where(whole, now.cost, np.nan), note
