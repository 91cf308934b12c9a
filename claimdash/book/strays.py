"""Cells that must not be quoted: a name, a number or a note that was typed into a column of categories."""

import re

import numpy as np
import pandas as pd

from claimdash.book.meanings.personal import OFFICIAL_NUMBER, is_about_a_person
from claimdash.book.periods import place
from claimdash.book.values import draw, label_counts
from claimdash.table import Table, cached
from claimdash.vocabulary import terms

UNQUOTED = "(rare value)"
FEWEST_IN_A_LEVEL = 10
CLAIMS_FOR_A_STRAY = (40, 400)  # Among fewer, a value that one claim has, or two, is nothing odd.
LONG_NUMBER = re.compile(r"(?:\d[ ./-]?){6}")


@cached
def strays(table: Table, name: str) -> frozenset[str]:
    """Values that a claim or two have, unless they are words of the trade; and rare ones unlike the rest."""
    if table.kinds[name] != "category":
        return frozenset()
    counts = label_counts(table, name)
    usual = counts.index[counts >= FEWEST_IN_A_LEVEL]
    longest = max((len(text.split()) for text in usual), default=2)
    numbered = any(LONG_NUMBER.search(text) for text in usual[:50])

    most = np.searchsorted(CLAIMS_FOR_A_STRAY, counts.sum(), "right")

    def is_stray(text: str, count: int) -> bool:
        if place(text):
            return False
        if (
            is_about_a_person(text)
            or len(text.split()) > longest + 3
            or (not numbered and LONG_NUMBER.search(text))
        ):
            return True
        return count <= most and not terms.is_of_the_trade(text)

    return frozenset(
        text for text, count in counts[counts < FEWEST_IN_A_LEVEL].items() if is_stray(text, count)
    )


def quotable(table: Table, name: str, cells: pd.Series) -> pd.Series:
    """These cells of the column, as a list of single claims may show them."""
    if table.kinds[name] != "identifier":
        return cells.astype(object).mask(cells.isin(strays(table, name)).to_numpy(), UNQUOTED)
    known = table.frame[name].cat.categories
    usual = np.mean([_is_unlike_a_reference(text) for text in known[draw(len(known), 200)]]) > 0.2
    hidden = [isinstance(text, str) and not usual and _is_unlike_a_reference(text) for text in cells]
    return cells.astype(object).mask(np.array(hidden, bool), UNQUOTED)


def _is_unlike_a_reference(text: str) -> bool:
    return bool(re.search(r"^\D*$|@|\S \S{3}", text) or OFFICIAL_NUMBER.fullmatch(text))
