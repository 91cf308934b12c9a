"""Values that look like slips in typing."""

import difflib
from collections.abc import Iterable

import pandas as pd

MOST_VALUES = 500
RARE = 0.05


def near_misses(counts: pd.Series, known: Iterable[str] | None = None) -> dict[str, str]:
    """Rare values, each with the far commoner one that it nearly spells. `counts` has the commonest first."""
    right = {text.casefold(): text for text in (counts.index[:MOST_VALUES] if known is None else known)}
    found = {}
    for text, count in counts.iloc[::-1][:MOST_VALUES].items():
        common = [
            key
            for key, own in right.items()
            if count <= RARE * counts.get(own, 0) or count == 1 < counts.get(own, 0) / 5
        ]
        for near in difflib.get_close_matches(text.casefold(), common, 1, 0.8):
            # "Team D" is no slip for "Team A", nor "Zone 12" for "Zone 11", nor "Unpaid" for "Paid".
            differing = set(text.casefold().split()) ^ set(near.split())
            worded = all(len(word) > 3 and word.isalpha() for word in differing)
            if differing and worded and abs(len(text) - len(near)) < 2 and text[0].casefold() == near[0]:
                found[text] = right[near]
    return found
