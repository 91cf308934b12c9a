"""Which kind of column is this?"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import Kind
from claimdash.reading import names
from claimdash.reading.cells import matches
from claimdash.reading.values import dates, numbers

FEW_VALUES = 30
ENOUGH_ROWS = 20  # With fewer, values that all differ prove nothing.
# Digits that a float would change: leading zeros, or more than it can hold.
DIGIT_CODE = r"^(?:0\d+|\d{16,})$"
CODES = "code zip zipcode postcode postal plz"
PROSE = "description desc descr note notes narrative comment comments remarks details summary text"


def written_as(name: str, sample: pa.Array) -> Kind:
    """Number, date or category, from how a sample of the cells is spelled."""
    if not len(sample):
        return "date" if names.is_dated(name) else "number" if names.is_money(name) else "category"
    if not matches(sample, r"[\d０-９$£€]").any():
        return "category"
    counted = pc.value_counts(sample)
    values, counts = counted.field("values"), counted.field("counts").to_numpy()
    numeric = numbers.is_number(values)
    share = counts[numeric].sum() / len(sample)
    if _are_dates(name, values, counts, numeric):
        return "date"
    if share == 1:
        return "number"
    if names.is_numbered(name) or names.says(name, CODES):
        return "category"
    others_have_digits = matches(values.filter(~numeric), r"\d").any()
    if names.is_money(name) and (share >= 0.5 or (numeric.sum() > FEW_VALUES and not others_have_digits)):
        return "number"
    # A scale such as 1, 2, 3, "4 or more" would lose its last step as a number.
    if numeric.sum() <= FEW_VALUES and counts[numeric].sum() >= 3 * numeric.sum() and share < 0.99:
        return "category"
    return "number" if share >= 0.8 or (share > 0.5 and not others_have_digits) else "category"


def _are_dates(name: str, values: pa.Array, counts: np.ndarray, numeric: np.ndarray) -> bool:
    dated = names.is_dated(name)
    if numeric.all() and not dated:
        compact = matches(values, r"^(19|20)\d{6}$").all() and len(values) >= 3
        if not compact or names.is_money(name) or names.is_numbered(name):
            return False
        return bool(dates.is_date(values, digits=True).all())
    # Most columns of words are ruled out by their first few values.
    if not dates.is_date(values[:50], dated).any():
        return False
    found = dates.is_date(values, dated)
    share = counts[found].sum() / counts.sum()
    if (
        dated
        and not numeric.any()
        and (~found).sum() <= 3
        and not matches(values.filter(~found), r"\d").any()
    ):
        return True  # A closing date that mostly says "Open".
    if matches(values, r"^\d{4}[-/]\d\d$").all():
        # Underwriting years such as 2010/11 are not months.
        spans = [(int(text[:4]) + 1) % 100 == int(text[5:]) for text in values.to_pylist()]
        return share == 1 and not all(spans) and not names.is_numbered(name)
    if numeric.all():
        return share >= 0.9 and counts[matches(values, r"^\d{5}")].sum() > counts.sum() / 2
    return share >= (0.9 if names.is_numbered(name) else 0.5 if dated else 0.6)


def of_numbers(name: str, values: np.ndarray) -> Kind:
    """Whole numbers may be labels: a claim number, a row number, a postcode."""
    values = values[~np.isnan(values)]
    if names.is_money(name) or not len(values) or (values != np.floor(values)).any():
        return "number"
    numbered, coded = names.is_numbered(name), names.says(name, CODES)
    low, high = values.min(), values.max()
    if high - low < FEW_VALUES and len(values) > 10 * FEW_VALUES:
        return "number"
    distinct = len(pd.unique(values))
    unique = distinct >= 0.99 * len(values)
    if numbered and low >= 0 and high < FEW_VALUES and not unique and not names.says(name, "id"):
        return "number"
    if (numbered or (coded and names.is_party(name))) and _many(name, distinct, len(values)):
        return "identifier"
    if names.says(name, "phone telephone mobile tel fax ssn") and high >= 1e6:
        return "identifier"
    if numbered or coded:
        return "category" if distinct > FEW_VALUES else "number"
    if len(values) < ENOUGH_ROWS or low < 0 or (low >= 1900 and high <= 2100):
        return "number"
    counting = unique and (high - low < 1.1 * distinct or (distinct > 200 and high - low < 3 * distinct))
    one_width = len(f"{low:.0f}") == len(f"{high:.0f}") and (values % 10 == 0).mean() < 0.3
    long = one_width and low >= (1e3 if names.is_party(name) else 1e7) and distinct >= len(values) / 10
    party = names.is_party(name) and not names.says(name, "claim claims clm") and distinct > FEW_VALUES
    return "identifier" if counting or long or (party and _many(name, distinct, len(values))) else "number"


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
    length = np.mean([len(value.split()) for value in values])
    if _are_lists(values) and not names.says(name, "name address"):
        return "text"
    if names.says(name, PROSE) and length >= 2 and distinct > min(FEW_VALUES, filled / 2):
        return "text"
    if not names.says(name, "name address") and (
        (length >= 4 and distinct > max(FEW_VALUES, filled / 4)) or (length >= 6 and distinct > FEW_VALUES)
    ):
        return "text"
    coded = length < 2.5 and matches(sample, r"\d").mean() > 0.9 and not matches(sample, r"^\d\d?:\d\d").all()
    if coded and names.is_party(name) and names.words(name) != ["vehicle"] and _many(name, distinct, filled):
        return "identifier"
    if coded and matches(sample, DIGIT_CODE).any() and distinct == filled > 1:
        return "identifier"
    if filled < ENOUGH_ROWS or names.says(name, "zip zipcode postcode postal time"):
        return "category"
    if coded and distinct > FEW_VALUES and matches(sample, r"\d{4}").mean() > 0.9 and distinct >= filled / 5:
        return "identifier"
    return "identifier" if distinct >= (0.7 if coded else 0.9) * filled else "category"


def _are_lists(values: list[str]) -> bool:
    """Such as "Clothing; Cameras": the same items recur in different company."""
    for mark in ";|,":
        lists = [value for value in values if mark in value]
        if len(lists) >= max(10, 0.3 * len(values)):
            items = {item.strip() for value in lists for item in value.split(mark)}
            if len(items) < len(lists) * (0.5 if mark == "," else 1.2):
                return True
    return False
