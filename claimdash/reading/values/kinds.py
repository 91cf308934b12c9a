"""Which kind of column is this? Each rule is a function, with an example."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import Kind
from claimdash.reading.cells import matches
from claimdash.reading.values import dates, numbers
from claimdash.vocabulary import names
from claimdash.vocabulary.terms import NO_DATE

FEW_VALUES = 30
ENOUGH_ROWS = 20  # With fewer, values that all differ prove nothing.
# Digits that a float would change: leading zeros, or more than it can hold.
DIGIT_CODE = r"^(?:0\d+|\d{16,})$"


def written_as(name: str, sample: pa.Array) -> Kind:
    """Number, date or category, from how a sample of the cells is spelled."""
    if not len(sample):
        return "date" if names.is_dated(name) else "number" if names.is_money(name) else "category"
    if not matches(sample, r"[\d０-９$£€]").any():
        return "category"
    spelling = _Spelling(name, sample)
    if any(rule(spelling) for rule in (_day_numbers, _written_dates)):
        return "date"
    return "number" if _numbers_throughout(spelling) else "category"


class _Spelling:
    """A sample's distinct values, how often each occurs, and which are numbers."""

    def __init__(self, name: str, sample: pa.Array) -> None:
        counted = pc.value_counts(sample)
        self.name, self.dated = name, names.is_dated(name)
        self.values, self.counts = counted.field("values"), counted.field("counts").to_numpy()
        self.numeric = numbers.is_number(self.values)
        self.real = ~matches(self.values, NO_DATE)  # Zero stands for no date, however often.

    def share(self, which: np.ndarray, of: np.ndarray | slice = slice(None)) -> float:
        return self.counts[of][which[of]].sum() / max(self.counts[of].sum(), 1)


def _day_numbers(cells: _Spelling) -> bool:
    """20240131 is a date unless its name says otherwise. 45322 is one only under a date's name."""
    values, name = cells.values, cells.name
    if not cells.numeric.all():
        return False
    if cells.dated:
        long = cells.share(matches(values, r"^\d{5}"), cells.real) > 0.5
        return bool(long and cells.share(dates.is_date(values, True), cells.real) >= 0.9)
    compact = bool(matches(values, r"^(19|20)\d{6}$").all()) and len(values) >= 3
    return (
        compact
        and not (names.is_money(name) or names.is_numbered(name))
        and bool(dates.is_date(values, True).all())
    )


def _written_dates(cells: _Spelling) -> bool:
    """Mostly dates; or a closing date that mostly says "Open". Underwriting years, 2010/11, are no months."""
    values, numbered = cells.values, names.is_numbered(cells.name)
    if cells.numeric.all() or not dates.is_date(values[:50], cells.dated).any():
        return False
    found = dates.is_date(values, cells.dated)
    others = values.filter(~found & cells.real)
    if cells.dated and len(others) <= 3 and not matches(others, r"\d").any():
        return True
    if matches(values, r"^\d{4}[-/]\d\d$").all():
        spans = [(int(text[:4]) + 1) % 100 == int(text[5:]) for text in values.to_pylist()]
        return bool(found.all()) and not all(spans) and not numbered
    return cells.share(found, cells.real) >= (0.9 if numbered else 0.5 if cells.dated else 0.6)


def _numbers_throughout(cells: _Spelling) -> bool:
    """Amounts may have "TBC" among them. A scale such as 1, 2, "3 or more" would lose its last step."""
    name, share, distinct = cells.name, cells.share(cells.numeric), cells.numeric.sum()
    if share == 1:
        return True
    if names.is_numbered(name) or name in names.CODE:
        return False
    only_words = not matches(cells.values.filter(~cells.numeric), r"\d").any()
    if names.is_money(name) and (share >= 0.5 or (distinct > FEW_VALUES and only_words)):
        return True
    is_scale = distinct <= FEW_VALUES and cells.counts[cells.numeric].sum() >= 3 * distinct and share < 0.99
    return not is_scale and (share >= 0.8 or (share > 0.5 and only_words))


def of_numbers(name: str, values: np.ndarray) -> Kind:
    """Whole numbers may be labels: a claim number, a row number, a postcode."""
    values = values[~np.isnan(values)]
    if names.is_money(name) or not len(values) or (values != np.floor(values)).any():
        return "number"
    if np.ptp(values) < FEW_VALUES and len(values) > 10 * FEW_VALUES:
        return "number"
    distinct = len(pd.unique(values))
    return _named_as_labels(name, values, distinct) or _shaped_as_labels(name, values, distinct) or "number"


def _named_as_labels(name: str, values: np.ndarray, distinct: int) -> Kind | None:
    """ "Policy No" names things, and "Agent ID" a few of them. "Claim Num" from 0 to 3 counts them."""
    numbered, coded = names.is_numbered(name), name in names.CODE
    counts = values.min() >= 0 and values.max() < FEW_VALUES and distinct < 0.99 * len(values)
    if numbered and counts and name in names.COUNT:
        return "number"
    if (numbered or (coded and names.is_party(name))) and _many(name, distinct, len(values)):
        return "identifier"
    if (name in names.PHONE or name in names.OFFICIAL_NUMBER) and values.max() >= 1e6:
        return "identifier"
    return None if not (numbered or coded) else "category" if distinct > FEW_VALUES else "number"


def _shaped_as_labels(name: str, values: np.ndarray, distinct: int) -> Kind | None:
    """1, 2, 3 and so on count rows. Long numbers of one width that are seldom round are references."""
    low, high, party = values.min(), values.max(), names.is_party(name)
    if len(values) < ENOUGH_ROWS or low < 0 or (low >= 1900 and high <= 2100):
        return None
    unique = distinct >= 0.99 * len(values)
    counting = unique and (high - low < 1.1 * distinct or (distinct > 200 and high - low < 3 * distinct))
    one_width = len(f"{low:.0f}") == len(f"{high:.0f}") and (values % 10 == 0).mean() < 0.3
    long = one_width and low >= (1e3 if party else 1e7) and distinct >= len(values) / 10
    holder = (
        party and name not in names.CLAIM and distinct > FEW_VALUES and _many(name, distinct, len(values))
    )
    return "identifier" if counting or long or holder else None


def _many(name: str, distinct: int, filled: int) -> bool:
    """Policies repeat a few times each; branches and handlers repeat hundreds of times."""
    return distinct >= filled / 10 or (names.is_party(name) and distinct > max(FEW_VALUES, filled / 200))


def of_labels(name: str, sample: pa.Array, distinct: int, filled: int) -> Kind:
    """Category, identifier or text."""
    if not len(sample):
        return "category"
    if names.is_numbered(name) and _many(name, distinct, filled):
        return "identifier"
    values = sample.unique().to_pylist()
    length = float(np.mean([len(value.split()) for value in values]))
    if not (name in names.NAME or name in names.ADDRESS) and (
        _are_lists(values) or _are_sentences(name, length, distinct, filled)
    ):
        return "text"
    return "identifier" if _are_references(name, sample, length, distinct, filled) else "category"


def _are_lists(values: list[str]) -> bool:
    """Such as "Clothing; Cameras": the same items recur in different company."""
    for mark in ";|,":
        lists = [value for value in values if mark in value]
        if len(lists) >= max(10, 0.3 * len(values)):
            items = {item.strip() for value in lists for item in value.split(mark)}
            if len(items) < len(lists) * (0.5 if mark == "," else 1.2):
                return True
    return False


def _are_sentences(name: str, length: float, distinct: int, filled: int) -> bool:
    """Such as "Hit from behind at the lights": the longer they are, the less they need to vary."""
    if name in names.NOTES and length >= 2:  # Even a few stock ones may name someone.
        return True
    stock = length >= 6 and not any(name in hint for hint in names.KINDS_OF_CLAIM)
    if name in names.PROSE and length >= 2 and (stock or distinct > min(FEW_VALUES, filled / 2)):
        return True
    return (length >= 4 and distinct > max(FEW_VALUES, filled / 4)) or (length >= 6 and distinct > FEW_VALUES)


def _are_references(name: str, sample: pa.Array, length: float, distinct: int, filled: int) -> bool:
    """Such as "P-1042": short, with digits, and on few rows each. A postcode or a time of day is neither."""
    coded = length < 2.5 and matches(sample, r"\d").mean() > 0.9 and not matches(sample, r"^\d\d?:\d\d").all()
    if coded and names.is_party(name) and _many(name, distinct, filled):
        return True
    if coded and matches(sample, DIGIT_CODE).any() and distinct == filled > 1:
        return True
    if filled < ENOUGH_ROWS or name in names.POSTCODE or name in names.DURATION:
        return False
    if coded and distinct > FEW_VALUES and matches(sample, r"\d{4}").mean() > 0.9 and distinct >= filled / 5:
        return True
    return distinct >= (0.7 if coded else 0.9) * filled
