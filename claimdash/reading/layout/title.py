"""The date that a report's title says its figures stand at."""

import datetime
import re

import numpy as np
import pandas as pd

from claimdash.decisions import DateOrder
from claimdash.reading.cells import texts
from claimdash.reading.values import dates
from claimdash.vocabulary.terms import AS_AT_LEADS

MONTH = r"[^\W\d]{3,10}\.?"
DAYS = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}",
    rf"\d\d?\w{{0,2}}\.?[ -](?:of |de )?{MONTH},?[ -](?:de )?\d{{2,4}}",
    rf"{MONTH} \d\d?\w{{0,2}},? \d{{4}}",
)
DATE = re.compile(rf"(?<![\w.])(?:({'|'.join(DAYS)})|{MONTH} \d{{4}})(?![-/\d])")


def as_at(title: str, order: DateOrder) -> datetime.date | None:
    """ "As at 31 December" comes before "to 31 December", and that before a run date. A month is its end."""
    found = []
    for line in title[:5_000].splitlines():
        before = 0
        for match in DATE.finditer(line):
            read = [dates.parse(texts([match[0]]), each)[0] for each in (order, "dmy", "mdy")]
            if (day := next((each for each in read if not np.isnat(each)), None)) is None:
                continue
            day = pd.Timestamp(day) if match[1] else pd.Timestamp(day) + pd.offsets.MonthEnd()
            lead, before = line[before : match.start()], match.end()
            rank = next(
                (at for at, words in enumerate(AS_AT_LEADS) if re.search(words, lead, re.I)), len(AS_AT_LEADS)
            )
            found.append((-rank, day.date()))
    return max(found)[1] if found else None
