"""What each date marks in a claim's life, from the order of the dates and from their names."""

import datetime

import numpy as np
import pandas as pd

from claimdash.book import periods
from claimdash.book.book import LATE_DATES
from claimdash.book.chronology import is_blank_when_recent, lags, sampled_days, usual_order, year_columns
from claimdash.book.meanings.draft import Draft
from claimdash.book.values import missing_shares, sampled_distinct, sampled_values
from claimdash.table import Finding, Table
from claimdash.vocabulary import names
from claimdash.wording import counted

EVENTS = ("loss_date", "report_date", *LATE_DATES)
MOST_STRAYS, RECENT_DAYS = 5, 60
BUSY_PAUSE, LONG_PAUSE = 21, 31  # Days.


def find(draft: Draft) -> None:
    for rule in (_as_at, _origins, _terms, _named_events, _unnamed_closing, _unnamed_events, _years):
        rule(draft)
    draft.set(arrival=_arrival(draft))


def _as_at(draft: Draft) -> None:
    """ "Valuation date", with a few values that many claims share."""
    for name in draft.free("date"):
        few = sampled_distinct(draft.table, name) <= max(1, len(draft.table) / 5)
        if name in names.AS_AT and name not in names.POLICY and few:
            draft.give_once(name, "as_at")
    spans = {
        name: days for name in draft.table.columns("date") if len(days := sampled_values(draft.table, name))
    }
    for name, days in spans.items():
        latest = all(days[0] >= other[len(other) * 9 // 10] for other in spans.values() if other is not days)
        if latest and len(days) >= 20 and 0 < np.ptp(days) < 1 and max(map(np.ptp, spans.values())) > 60:
            draft.give_once(
                name, "as_at", "Its times all fall on one day, after the others: that of the export."
            )


def _origins(draft: Draft) -> None:
    """A licence or build date says nothing of when the claim arose. It spans decades."""
    for name in draft.free("date"):
        days = sampled_values(draft.table, name)
        is_event = name in names.REPORTED or name in names.CLOSING or name in names.OCCURRED
        if name in names.MADE and not is_event:
            draft.give(name, "origin_date")
        elif not is_event and len(days) and days[len(days) * 9 // 10] - days[len(days) // 10] > 25 * 365:
            births = _ends_before_any_claim(draft, name)
            why = (
                "Its dates span decades, and end as those of adults' births do."
                if births
                else "Its dates span decades."
            )
            draft.give(name, "personal" if births else "origin_date", why)


def _ends_before_any_claim(draft: Draft, name: str) -> bool:
    ends = {
        each: days[len(days) * 9 // 10]
        for each in draft.table.columns("date")
        if len(days := sampled_values(draft.table, each))
    }
    return bool(max(ends.values()) - ends[name] > 16 * 365)


def _terms(draft: Draft) -> None:
    """The start or end of cover: named so, or a fixed term away from another date."""
    for name in draft.free("date"):
        if name in names.POLICY_TERM:
            draft.give(name, "cover_date")
        for pair, days in usual_order(draft.table).items() if name not in names.OCCURRED else ():
            if name in pair and days >= 28 and np.mean(np.abs(lags(draft.table, *pair) - days) <= 2) > 0.8:
                draft.give(name, "cover_date", f'"{pair[1]}" is a fixed term after "{pair[0]}".')


def _named_events(draft: Draft) -> None:
    """The fullest column takes each name. What precedes the loss, as "Date fin" may, closes nothing."""
    table = draft.table
    free = sorted(draft.free("date"), key=lambda name: round(missing_shares(table)[name], 1))
    late = (names.CLOSING, names.ACTIVITY, names.PAID, names.TRANSACTION)
    for name in (name for name in free if not any(name in hint for hint in late)):
        if name in names.REPORTED:
            draft.give_once(name, "report_date")
    # "Claim date" is the loss only if nothing is named more plainly so.
    for name in sorted(
        draft.free("date"),
        key=lambda name: names.CLAIM.covers(name, names.DATE) and name not in names.LOSS,
    ):
        if name in names.OCCURRED and name not in names.REPORTED and not any(name in hint for hint in late):
            draft.give_once(name, "loss_date")
    loss = draft.book.first("loss_date")
    for name in (name for name in draft.free("date") if (name, loss) not in usual_order(table)):
        if name in names.CLOSING and name not in names.ACTIVITY:
            draft.give_once(name, "close_date")
        if any(name in hint for hint in late):
            draft.give(name, "activity_date")
        elif name in names.PLANNED and not _why_closing(draft, name):
            draft.give(name, "due_date")


def _unnamed_closing(draft: Draft) -> None:
    order = usual_order(draft.table)
    found = {name: why for name in draft.free("date") if (why := _why_closing(draft, name))}
    for name in sorted(found, key=lambda name: sum(earlier == name for earlier, _ in order)):
        draft.give_once(name, "close_date", found[name])
        draft.give(name, "activity_date", found[name])
    for earlier, later in order:
        if draft.book.meaning(earlier) in ("close_date", "activity_date") and later not in names.REPORTED:
            draft.give(later, "activity_date", f'It comes after "{earlier}".')


def _why_closing(draft: Draft, name: str) -> str | None:
    table, order = draft.table, usual_order(draft.table)
    apart = draft.book.having("origin_date", "cover_date", "as_at")
    before = [earlier for earlier, later in order if later == name and earlier not in apart]
    if not before or name in names.REPORTED:
        return None
    previous = min(before, key=lambda earlier: order[earlier, name])
    if is_blank_when_recent(table, name, max(before, key=lambda earlier: order[earlier, name])):
        return "It is empty for recent claims."
    if np.isnan(sampled_days(table, name)).mean() > 0.6:
        return None  # A step that few claims take, such as a survey.
    if draft.book.first("report_date") in before:
        return "It follows the report date."
    # Loss, report, closing: the last step is the long one. In cover, loss, report it is the short one.
    steps = [order[earlier, previous] for earlier in before if (earlier, previous) in order]
    is_last = name not in names.OCCURRED and bool(steps) and order[previous, name] > min(steps)
    return "It comes last, after the longest wait." if is_last else None


def _unnamed_events(draft: Draft) -> None:
    """Of two dates a few weeks apart, the first is the loss and the second its report."""
    order = usual_order(draft.table)
    for earlier, later in sorted(order, key=order.__getitem__):
        meanings = [draft.book.meaning(name) for name in (earlier, later)]
        if (
            meanings[0] in (None, "loss_date")
            and meanings[1] in (None, "report_date")
            and order[earlier, later] < 90
        ):
            draft.give_once(earlier, "loss_date", f'It comes shortly before "{later}".')
            draft.give_once(later, "report_date", f'It comes shortly after "{earlier}".')


def _years(draft: Draft) -> None:
    """Years of business hold similar numbers of rows; years of birth or build trail off into the past."""
    hints = (names.PERIOD, names.OCCURRED, names.REPORTED, names.POLICY_TERM)
    for name in set(year_columns(draft.table)) & set(draft.free("number")):
        counts = np.unique(sampled_values(draft.table, name), return_counts=True)[1]
        if name in names.BIRTH or name in names.MADE:
            draft.give(name, "origin_date")
        elif names.is_money(name) or name in names.CLOSING:
            continue
        elif any(name in hint for hint in hints):
            draft.give(name, "year")
        elif len(counts) <= 6 or (len(counts) <= 20 and np.quantile(counts, 0.2) > 0.25 * counts.mean()):
            draft.give(name, "year", "It holds a few years, with similar numbers of rows.")


def _arrival(draft: Draft) -> str | None:
    """Well filled before patchy, an event before a policy's term, then the report date or the latest."""
    table, book = draft.table, draft.book
    dates = [
        name
        for name in table.columns("date")
        if book.meaning(name) not in (*LATE_DATES, "origin_date", "as_at", "personal")
        and missing_shares(table)[name] < 0.5
        and sampled_distinct(table, name) > 1
    ]

    def rank(name: str) -> tuple[bool, bool, bool, int]:
        follows = sum(later == name for _, later in usual_order(table))
        term = book.meaning(name) in ("cover_date", "due_date")
        return (
            missing_shares(table)[name] > 0.05,
            term,
            book.meaning(name) != "report_date",
            follows if term else -follows,
        )

    years = sorted(
        book.having("year"), key=lambda name: (name not in names.OCCURRED, sampled_distinct(table, name))
    )
    return next(iter([*sorted(dates, key=rank), *years, *book.having("transaction_date")]), None)


def latest_event(
    table: Table, columns: list[str], rows: np.ndarray | slice = slice(None)
) -> tuple[pd.Timestamp, str] | None:
    """The last of these columns' dates, passing over any in the future or well beyond all others."""
    found = {}
    for name in (name for name in columns if table.kinds[name] == "date"):
        days = table.frame[name].iloc[rows].dropna()
        if len(days := days[days < pd.Timestamp.now() + pd.Timedelta(days=1)]):
            last = days[days >= days.quantile(0.99, interpolation="higher")].sort_values()
            beyond = last[last.diff() > pd.Timedelta(days=366)]
            found[name] = days[days < beyond.iloc[0]] if len(beyond) else days
    if not found:
        return None
    limit = _first_stray(np.concatenate([days.to_numpy("datetime64[D]") for days in found.values()]))
    return max((kept.max(), name) for name, days in found.items() if len(kept := days[days < limit]))


def _first_stray(dates: np.ndarray) -> np.datetime64:
    """A few that follow a long pause in a busy book are mistyped. In a run-off, pauses are usual."""
    days, counts = np.unique(dates, return_counts=True)
    pauses = np.diff(days).astype(int)
    for at in range(max(len(days) - MOST_STRAYS, RECENT_DAYS + 1), len(days)):
        usual = pauses[at - 1 - RECENT_DAYS : at - 1].max()
        if (
            usual <= BUSY_PAUSE
            and pauses[at - 1] > max(LONG_PAUSE, 3 * usual)
            and counts[at:].sum() <= MOST_STRAYS
        ):
            return days[at]
    return days[-1] + np.timedelta64(1, "D")


def last_day_seen(draft: Draft, rows: np.ndarray | slice = slice(None)) -> tuple[pd.Timestamp, str] | None:
    """No loss is later than its report, so a loss date that is has been mistyped."""
    book = draft.book
    events = book.having(*EVENTS[1:] if book.having("report_date") else EVENTS)
    return latest_event(draft.table, [*events, *filter(None, [book.arrival])], rows)


def named_period(table: Table, rows: np.ndarray | slice, latest: pd.Timestamp) -> datetime.date | None:
    """The end of the period that a sheet's name or a whole column gives, if the events lead up to it."""
    sources = set(table.origin["source"].iloc[rows].unique())
    texts = [each.sheet or "" for each in table.reading.layouts if each.source in sources][-1:]
    for name in table.columns("category", "date"):
        if (cells := table.frame[name].iloc[rows]).iloc[:200].nunique() == 1 and cells.nunique() == 1:
            first = cells.dropna().iloc[0]
            texts.append(
                (f"{first:%Y%m}" if first.day == 1 else "") if table.kinds[name] == "date" else first
            )
    ends = filter(None, map(periods.last_day, texts))
    return next((end for end in ends if 0 <= (end - latest.date()).days < 31), None)


def whole_month(day: pd.Timestamp, latest: tuple[pd.Timestamp, str] | None) -> datetime.date:
    """ "June 2025" is read as its first day. Events later in June show that it stands for the last."""
    stands_for_it = day.day == 1 and latest and latest[0] > day + pd.Timedelta(days=7)
    return periods.month_end(day) if stands_for_it else day.date()


def find_as_at(draft: Draft) -> None:
    table, book = draft.table, draft.book
    titled = {layout.source: layout.as_at for layout in table.reading.layouts}
    in_use = book.history.latest if book.history.whole else ()
    stated = [day for source, day in titled.items() if day and (source in in_use or not in_use)]
    column, clock = (book.first(meaning) for meaning in ("as_at", "transaction_date"))
    latest = last_day_seen(draft)
    is_dated = clock and table.kinds[clock] == "date" and table.frame[clock].count()
    last_transaction = table.frame[clock].max().date() if is_dated else None
    # The totals take in every transaction, so they are not as at an earlier day.
    stated = [day for day in stated if day >= (last_transaction or day)]
    if column and table.kinds[column] == "date" and table.frame[column].count():
        draft.set(
            as_at=whole_month(table.frame[column].max(), latest), why_as_at=f'It is the latest "{column}".'
        )
    elif stated and (latest is None or (latest[0].date() - max(stated)).days < 92):
        draft.set(as_at=max(stated), why_as_at="The title says so.")
    elif last_transaction:
        draft.set(as_at=last_transaction, why_as_at=f'It is the latest "{clock}".')
        draft.set(states_its_date=False)
    elif latest and (end := named_period(table, slice(None), latest[0])):
        draft.set(as_at=end, why_as_at="It is the end of the period that the file names.")
    elif latest:
        but = ", but for a few that look mistyped" if _list_later_dates(draft, latest[0]) else ""
        why = f'It is the latest date in the file, in "{latest[1]}"{but}.'
        draft.set(as_at=latest[0].date(), why_as_at=why, states_its_date=False)


def _list_later_dates(draft: Draft, latest: pd.Timestamp) -> bool:
    """Whether there are any. Those in the future are a check's to report."""
    table = draft.table
    dates = table.frame[[name for name in draft.book.having(*EVENTS[1:]) if table.kinds[name] == "date"]]
    later = dates > latest
    if (rows := (later & (dates < pd.Timestamp.now())).any(axis=1)).any():
        message = (
            f"A date comes long after all the others in {counted(rows.sum())}, and is taken to be mistyped."
        )
        remedy = "Correct it. If it is right, put the date of the extract in the file's title."
        draft.tell(Finding("late_dates", "warning", message, remedy, rows=table.origin[rows]))
    return bool(later.any(axis=None))
