"""Filters as people type them, such as "Incurred over 1,000". The text is only ever matched, never run."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from claimdash.book import periods
from claimdash.book.bands import SIZES
from claimdash.book.understanding import book_of
from claimdash.book.values import label_counts, missing_shares
from claimdash.edits import Filter
from claimdash.errors import ClaimdashError
from claimdash.reading.cells import texts
from claimdash.reading.values import dates, numbers
from claimdash.table import Table, cached
from claimdash.wording import quoted, typed

MOST_VALUES, MOST_OFFERED = 30, 1500
# In the order in which they are tried.
TESTS = {
    "does not contain": r"does(?: not|n't) contain|not containing|lacks",
    "contains": r"contains?|containing|includes?|has",
    "from": r"(?:is )?(?:from|since|between|at least)|>=",
    "up to": r"(?:is )?(?:up to|until|at most)|<=",
    "is not": r"is not|isn't|not|without|except|!=|<>",
    "over": r"(?:is )?(?:over|above|after|more than|greater than)|>",
    "under": r"(?:is )?(?:under|below|before|less than)|<",
    "is": r"is|in|equals|=|:",
}
QUARTER = r"(?i)q[1-4] \d{4}|\d{4} ?q[1-4]"
BLANKS = ("blank", "empty", "missing")


def parse_all(table: Table, text: str) -> list[Filter]:
    """Several, where "and" is followed by a column."""
    names = "|".join(re.escape(" ".join(name.split())) for name in table.kinds)
    return [parse(table, each) for each in re.split(rf"(?i) and (?=(?:{names}) )", text)]


def parse(table: Table, text: str) -> Filter:
    """With no column, a word is sought among the labels, a year in the loss date, and a sum in the cost."""
    text = " ".join(text.split())
    if past := re.fullmatch(r"(?i)(?:as (?:at|of)|the as-at date is) (.+)", text):
        return Filter.as_at(pd.Period(stored(table, "date", past[1])).end_time.date())
    named = [
        name for name in table.kinds if re.match(rf"(?i){re.escape(' '.join(name.split()))}(?!\w)", text)
    ]
    name = max(named, key=len, default=None)
    rest = text[len(" ".join(name.split())) :].strip() if name else text
    test, value = next(
        (
            (test, rest[found.end() :].strip())
            for test, words in TESTS.items()
            if (found := re.match(rf"(?i)(?:{words})(?:(?<=\W)|(?!\w))", rest))
        ),
        ("", rest),
    )
    if name and not value:
        raise ClaimdashError(f'Say what to keep, as in "{name} is …", "contains …", "over …" or "is blank".')
    if name is None:
        return _unnamed(table, test, value, text)
    # A value may itself begin like a test, as "Not at fault" and "Under review" do.
    for start, meant in (("", "is"), ("is ", "is"), ("is not ", "is not")):
        if rest.casefold().startswith(start) and (own := _label(table, name, rest[len(start) :])):
            return Filter(name, (own,), test=meant)  # type: ignore[arg-type]
    return rule(table, name, test or "is", value)


def rule(table: Table, name: str, test: str, value: str) -> Filter:
    """`test` is one of TESTS."""
    kind = table.kinds[name]
    if "contain" in test:
        return Filter(name, tuple(each.strip('"“” ') for each in value.split(" or ")), test=test)  # type: ignore[arg-type]
    if test in ("from", "up to"):
        if kind not in ("number", "date"):
            raise ClaimdashError(f'"{name}" holds no numbers or dates, so it has no range.')
        given = re.split(r"(?i) (?:to|and) ", value, maxsplit=1)
        ends = [stored(table, kind, each, last=bool(at) or test == "up to") for at, each in enumerate(given)]
        return (
            Filter(name, low=ends[0], high=next(iter(ends[1:]), None))
            if test == "from"
            else Filter(name, high=ends[0])
        )
    values, test = [], {"over": "after", "under": "before"}.get(test, test) if kind == "date" else test
    if kind == "date" and test == "is" and re.fullmatch(QUARTER, value):
        return rule(table, name, "from", f"{value} to {value}")
    for each in re.split(r"(?i) or ", value):
        if own := _label(table, name, each):
            values.append(own)
        elif each.casefold() in BLANKS:
            values.append("")
        elif kind in ("number", "date") or test in ("over", "under"):
            values.append(stored(table, kind, each, test == "after") if kind in ("number", "date") else each)
        else:
            near = difflib.get_close_matches(each, list(label_counts(table, name).index[:2000]), 2)
            raise ClaimdashError(
                f'{name} is never "{each}".' + (f" It has {quoted(near)}." if near else ' Try "contains".')
            )
    return Filter(name, tuple(values), test=test)  # type: ignore[arg-type]


def stored(table: Table, kind: str, text: str, last: bool = False) -> str:
    """A typed number or date, as steps hold it. A quarter gives its first month, or its `last`."""
    text = text.strip()
    if kind == "number":
        size = re.fullmatch(r"(?i)(.*\d) ?(k|m|bn)", text)
        marks = [table.reading.decimal or ".", ".", ","]
        found = (numbers.parse(texts([size[1] if size else text]), mark)[0] for mark in marks)
        value = next((each * (SIZES[size[2].lower()] if size else 1) for each in found if each == each), None)
    elif re.fullmatch(QUARTER, text) and (end := periods.last_day(text)):
        return f"{periods.month_end(end, 0 if last else -2):%Y-%m}"
    elif re.fullmatch(r"\d{4}(-(0[1-9]|1[0-2]))?", text):
        return text
    else:
        value = pd.Timestamp(dates.parse(texts([text]), table.reading.date_order or "dmy")[0])
        if re.fullmatch(r"[^\W\d]+\.? \d{4}", text) and not pd.isna(value):
            return f"{value:%Y-%m}"
    if pd.isna(value):
        raise ClaimdashError(
            f'"{text}" is no {kind}. Write it like {"1,500.50" if kind == "number" else "2024-12-31"}.'
        )
    return typed(value)


def _label(table: Table, name: str, text: str) -> str | None:
    if table.kinds[name] in ("number", "date"):
        return None
    labels = table.frame[name].cat.categories
    return next(iter(labels[labels.str.casefold() == text.strip('"“” ').casefold()]), None)


def _unnamed(table: Table, test: str, value: str, text: str) -> Filter:
    book = book_of(table)
    searched = [
        name for name in table.columns("category", "text", "identifier") if book.meaning(name) != "source"
    ]
    if any(_label(table, name, text) for name in searched):
        test, value = "", text
    if test in ("from", "up to", "over", "under") or (
        test in ("", "is") and re.fullmatch(r"(19|20)\d\d", value)
    ):
        timed = not re.match(r"(?i)over|above|under|below|more|less|at |greater|[<>]", text)
        if name := (book.first("loss_date") or book.arrival) if timed else next(iter(book.money), None):
            return rule(table, name, test or "is", value)
    value = value.removeprefix("the ")
    holding = [
        name
        for name in searched
        if table.frame[name].cat.categories.str.contains(value, case=False, regex=False).any()
    ]
    holding = [name for name in holding if table.kinds[name] == "category"] or holding
    if len(holding) != 1:
        where = f"is in {quoted(holding)}" if holding else "is no column's name, and no cell has it"
        raise ClaimdashError(
            f'"{text}" {where}. Start with a column, as in "{(holding or table.columns())[0]} '
            f'contains {value}".'
        )
    matches = table.frame[holding[0]].cat.categories.str.contains(value, case=False, regex=False).sum()
    if matches == 1 and _label(table, holding[0], value):
        return rule(table, holding[0], "is not" if test in ("is not", "does not contain") else "is", value)
    return rule(
        table, holding[0], "does not contain" if test in ("is not", "does not contain") else "contains", value
    )


def combined(filters: Sequence[Filter], new: Filter) -> tuple[Filter, ...]:
    """A second value for one column is an alternative, and there is one as-at date."""
    for old in filters:
        if (
            (old.column, old.test) == (new.column, new.test)
            and new.test in ("is", "is not", "as at")
            and old.values
            and new.values
        ):
            values = new.values if new.test == "as at" else tuple(dict.fromkeys(old.values + new.values))
            return tuple(replace(old, values=values) if each is old else each for each in filters)
    return tuple(dict.fromkeys([*filters, new]))


@cached
def offered(table: Table) -> list[str]:
    """Filters to pick from, without typing them in full. None quotes a personal cell."""
    book, found = book_of(table), []
    for name in table.columns("category"):
        # Enter takes the first that fits what is typed. So "theft" must find every theft, and a value itself
        # must come before the longer ones that start with it.
        values = [] if name in book.personal else sorted(label_counts(table, name).index[:MOST_VALUES])
        words = Counter(word for value in values for word in set(re.findall(r"[^\W\d_]{4,}", value.title())))
        shared = sorted(word for word, count in words.items() if 1 < count < len(values))
        found += [Filter(name, (word,), test="contains") for word in shared]
        found += [Filter(name, (value,), test=test) for test in ("is", "is not") for value in values]
    if (date := book.first("loss_date") or book.arrival) in table.columns("date"):
        years = table.frame[date].dt.year.dropna().unique()
        found[:0] = [
            Filter(str(date), low=str(int(year))) for year in sorted(years, reverse=True)[:MOST_VALUES]
        ]
    blanks = [name for name, share in missing_shares(table).items() if share]
    found = [
        *found[:MOST_OFFERED],
        *(Filter(name, ("",), test=test) for name in blanks for test in ("is", "is not")),
    ]
    return list(dict.fromkeys(map(str, found)))
