"""Columns that hold personal data or a protected trait, told by their values or else their names."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from claimdash.book.meanings.draft import Draft
from claimdash.book.values import codes, draw, label_counts, sample, sampled_distinct, sampled_values
from claimdash.table import Table
from claimdash.vocabulary import names, terms
from claimdash.vocabulary.hints import plain

EXAMPLES = 200
EMAIL = re.compile(r"[\w.+-]@[\w-]+\.\w{2}")
PHONE = re.compile(
    r"\+\d[\d ()./-]{7,18}|\(\d{2,5}\) ?\d[\d .-]{5,12}|\d{3}[ .-]\d{3}[ .-]\d{4}|0\d{1,4}( \d{2,8}){1,4}"
)
CASE_TITLE = re.compile(r"\w\.?,? (?:[vV]s?\.?|versus|c/|gegen|contra) \w|^(?i:estate of|in re|re:) \w")
OFFICIAL_NUMBER = re.compile(
    r"\d{3}-\d{2}-\d{4}|[A-Z]{2} ?(\d\d ?){3}[A-D]|\d{3}\.\d{3}\.\d{3}-\d\d|\d{8}[A-Z]|"
    r"\d{17}[\dX]|[A-Z]{2}\d{2}( [A-Z\d]{4}){3,7}( [A-Z\d]{1,3})?"
)
STREET = re.compile(terms.STREET)
LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0e7f])+"  # Some scripts write their vowels as marks.
FULL_NAME = re.compile(rf"{LETTERS}([ ,.'’/-]{{1,2}}{LETTERS}){{1,4}}\.?")
PLAINLY_A_NAME = re.compile(
    rf"{terms.OTHER_NAMES}|^[A-Z][\w'-]{{2,}}, [A-Z]\.?$|^([A-Z]\. ?)+[A-Z][a-z]{{2,}}$"
)
UNSPACED_NAME = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{2,5}")


def find(draft: Draft) -> None:
    for name in draft.free("date"):
        if name in names.BIRTH:
            draft.give(name, "personal", "It holds dates of birth. An age made from it may be an input.")
    for name in draft.free("category", "identifier", "text", "number"):
        test = _in_numbers if draft.table.kinds[name] == "number" else _in_labels
        if what := test(draft.table, name):
            draft.give(name, "personal", f"It holds {what}.")


def find_traits(draft: Draft) -> None:
    """Sex, marital status, religion, ethnicity and nationality, by their values or their name."""
    table = draft.table
    for name in draft.free("category", "number"):
        labels = label_counts(table, name).head(20) if table.kinds[name] == "category" else pd.Series()
        for trait, hint in names.TRAITS.items():
            if (name in hint and not names.is_money(name)) or _show(trait, labels):
                draft.give(name, "protected", f"It shows {trait}.")


def _show(trait: str, counts: pd.Series) -> bool:
    if trait == "sex" and {"M", "F"} <= set(map(str.upper, counts.index)) <= {"M", "F", "U", "X"}:
        return True
    found = [label for label in counts.index if trait in terms.TRAITS and label in terms.TRAITS[trait]]
    telling = any(label not in terms.TRAIT_LOOKALIKES for label in found)
    return len(found) > 1 and telling and bool(counts[found].sum() > 0.4 * counts.sum())


def _in_numbers(table: Table, name: str) -> str | None:
    if name not in names.PHONE and name not in names.OFFICIAL_NUMBER:
        return None
    if sampled_distinct(table, name) < 3 or np.median(sampled_values(table, name)) < 1e6:
        return None
    return "phone numbers" if name in names.PHONE else "identity or account numbers"


def _in_labels(table: Table, name: str) -> str | None:
    column = table.frame[name]
    filled = codes(column, sample(table))
    filled = filled[filled >= 0]
    distinct = np.unique(filled) if len(filled) >= EXAMPLES else np.arange(len(column.cat.categories))
    counts = np.bincount(filled, minlength=len(column.cat.categories))
    if counts[counts < 3].sum() < 0.03 * len(filled):  # A few stray cells don't say what the column is.
        distinct = np.flatnonzero(counts >= 3)
    examples: list[str] = column.cat.categories[draw(distinct, EXAMPLES)].tolist()
    if not examples:
        return None

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in examples) / len(examples)

    long_numbers = share(lambda text: sum(map(str.isdigit, text)) >= 7)
    is_reference = name in names.CLAIM or names.is_party(name)
    if share(EMAIL.search) >= 0.1:
        return "e-mail addresses"
    if long_numbers >= 0.5 and (name in names.PHONE or (share(PHONE.fullmatch) >= 0.6 and not is_reference)):
        return "phone numbers"
    official = name in names.OFFICIAL_NUMBER or (
        share(OFFICIAL_NUMBER.fullmatch) >= 0.6 and name not in names.CLAIM
    )
    if official and share(lambda text: sum(map(str.isdigit, text)) >= 6) >= 0.5:
        return "identity or account numbers"
    variety = len(distinct) / max(len(filled), 1)
    if share(STREET.search) >= 0.5 or (
        name in names.ADDRESS and variety > 0.2 and share(lambda text: " " in text) > 0.5
    ):
        return "addresses"
    if share(CASE_TITLE.search) >= 0.4:
        return "people's names, in the titles of cases"
    return "people's names" if _are_names(name, examples, variety) else None


def is_about_a_person(text: str) -> bool:
    """Of a single cell."""
    words = re.findall(r"[a-z]+", plain(text))
    named = len(words) > 1 and not terms.TITLES_AND_GIVEN_NAMES.isdisjoint(words)
    return named or any(sign.search(text) for sign in (EMAIL, PLAINLY_A_NAME, CASE_TITLE, STREET))


def _are_names(name: str, examples: list[str], variety: float) -> bool:
    """ "Claimant name" is enough. "Surgery name" is not: its values must look like people's."""
    if len(examples) < 3:
        return False
    if name in names.NAME and (name in names.PERSON or (names.NAME.covers(name) and variety > 0.2)):
        return any(letter.isalpha() for letter in examples[0] + examples[1])
    if np.mean([bool(PLAINLY_A_NAME.search(text)) for text in examples]) >= 0.4 and name not in names.THING:
        return True
    full = [text for text in examples if FULL_NAME.fullmatch(text) or UNSPACED_NAME.fullmatch(text)]
    hinted = name in names.NAME or name in names.PERSON
    if name in names.THING or not (full or hinted):
        return False
    known = sum(
        not terms.TITLES_AND_GIVEN_NAMES.isdisjoint(re.findall(r"[a-z]+", plain(text))) for text in examples
    )
    if known >= max(2, 0.25 * len(examples)) and (len(full) >= 0.7 * len(examples) or hinted):
        return True
    capitalised = sum(text.istitle() or text == text.upper() for text in full)
    needed = 0.05 if name in names.PERSON else 0.2 if hinted else 0.4
    return bool(len(examples) >= 20 and capitalised >= 0.85 * len(examples) and variety > needed)
