"""Columns that hold personal data, told by their values and, failing that, by their names."""

import re
from collections.abc import Callable

import numpy as np

from claimdash.book import names
from claimdash.book.values import codes, draw, sample, sampled_distinct, sampled_values
from claimdash.table import Table, cached

EXAMPLES = 200
EMAIL = re.compile(r"[\w.+-]@[\w-]+\.\w{2}")
PHONE = re.compile(
    r"\+\d[\d ()./-]{7,18}|\(\d{2,5}\) ?\d[\d .-]{5,12}|\d{3}[ .-]\d{3}[ .-]\d{4}|0\d{1,4}( \d{2,8}){1,4}"
)
OFFICIAL_NUMBER = re.compile(r"\d{3}-\d{2}-\d{4}|[A-Z]{2}\d{2}( [A-Z\d]{4}){3,7}( [A-Z\d]{1,3})?")
STREET = re.compile(
    r"^\d+\w?,? .*\b(street|st|road|rd|avenue|ave|lane|ln|drive|dr|way|court|ct|blvd|rue|boulevard)\b"
    r"|(stra(ss|ß)e|str\.|weg|straat|laan) \d|^(calle|rua|via|avenida) .*\d",
    re.IGNORECASE,
)
FULL_NAME = re.compile(r"[^\W\d_]+([ ,.'’/-]{1,2}[^\W\d_]+){1,4}\.?")
TITLES_AND_GIVEN_NAMES = frozenset(
    """mr mrs ms miss dr herr frau mme sra ato abebe adam ahmed aisha alan alemu alex ali alice almaz amanda
    amit amy ana andrea andreas andrew angela ann anna anne anthony antonio barbara ben betty bob brian
    carlos carmen carol catherine charles chen chris christian christine christopher claire claudia daniel
    david dawit deborah donald elena elizabeth emily emma eric eva fatima francesco francisco francois
    frank gary george giovanni giuseppe hana hannah hans hassan helen henry ibrahim isabel ivan jack jacob
    james jane jason javier jean jennifer jessica joao john jorge jose joseph joshua juan julia julie
    jurgen karen katarzyna kebede kevin klaus kumar laura li linda lisa liu lucas lucia luis lukas manuel
    marco margaret maria marie mario mark marta martin mary matthew mehmet melissa michael michel michelle
    miguel mohamed mohammed monika muhammad mustafa nancy nathalie nguyen nicolas nicole olga oliver olivia
    omar pablo patricia patrick paul pedro peter petra philippe pierre piotr priya rachel rahul raj rebecca
    richard robert rosa ruth ryan sabine samuel sandra sara sarah scott sofia sophie stefan stephanie
    stephen steven susan tesfaye thomas tigist tom ursula wang wei william wolfgang yusuf zhang""".split()  # noqa: SIM905
)


@cached
def personal_data(table: Table) -> dict[str, str]:
    """What each such column holds, in words: "e-mail addresses"."""
    found = {name: _in_labels(table, name) for name in table.columns("category", "identifier", "text")}
    found |= {name: _in_numbers(table, name) for name in table.columns("number")}
    return {name: what for name in table.columns() if (what := found.get(name))}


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
    examples: list[str] = column.cat.categories[draw(distinct, EXAMPLES)].tolist()
    if not examples:
        return None

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in examples) / len(examples)

    long_numbers = share(lambda text: sum(map(str.isdigit, text)) >= 7)
    is_reference = name in names.CLAIM or (name in names.HOLDER and name in names.IDENTIFIER)
    if share(EMAIL.search) >= 0.1:
        return "e-mail addresses"
    if long_numbers >= 0.5 and (name in names.PHONE or (share(PHONE.fullmatch) >= 0.6 and not is_reference)):
        return "phone numbers"
    if long_numbers >= 0.5 and (name in names.OFFICIAL_NUMBER or share(OFFICIAL_NUMBER.fullmatch) >= 0.6):
        return "identity or account numbers"
    variety = len(distinct) / max(len(filled), 1)
    if share(STREET.search) >= 0.5 or (
        name in names.ADDRESS and variety > 0.2 and share(lambda text: " " in text) > 0.5
    ):
        return "addresses"
    return "people's names" if _are_names(name, examples, variety) else None


def _are_names(name: str, examples: list[str], variety: float) -> bool:
    if len(examples) < 3:
        return False
    if name in names.NAME and (name in names.PERSON or variety > 0.2):
        return any(letter.isalpha() for letter in examples[0] + examples[1])
    full = [text for text in examples if FULL_NAME.fullmatch(text)]
    if name in names.NOT_A_PERSON or not (full or name in names.NAME or name in names.PERSON):
        return False
    known = sum(not TITLES_AND_GIVEN_NAMES.isdisjoint(names.words(text).split()) for text in examples)
    if known >= max(2, 0.25 * len(examples)) and (
        len(full) >= 0.7 * len(examples) or name in names.NAME or name in names.PERSON
    ):
        return True
    capitalised = np.mean([text.istitle() or text.isupper() for text in full]) * len(full) if full else 0
    needed = 0.05 if name in names.PERSON or name in names.NAME else 0.4
    return bool(len(examples) >= 20 and capitalised >= 0.85 * len(examples) and variety > needed)
