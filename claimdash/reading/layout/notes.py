"""Rows under the header that hold no claim: headings, footers, units, ruled lines and the header again."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.reading.cells import Cells, matches
from claimdash.reading.layout import totals
from claimdash.reading.values.numbers import CURRENCY

FOOTER_ROWS = 30
RULED = r"^[-=_*+:`~ ]*$"
UNITS = r"%|days?|months?|years?|yrs|km|'?000s?|[dmy]{2,4}[-/.][-/.dmy]+|-"
REMARK = r"(?i)[:*©]|\b(?:report|page|rows?|records?|generated|printed|source|end of)\b"


def find(columns: list[Cells], keep: np.ndarray, counts: np.ndarray, header_end: int) -> np.ndarray:
    """Their positions. `counts` has the number of filled cells in each row."""
    found = _furniture(columns, np.flatnonzero(keep), header_end)
    rest = keep.copy()
    rest[found] = False
    if not rest.any():
        return found
    return np.unique(np.concatenate([found, _units(columns, rest), _remarks(columns, rest, counts)]))


def _furniture(columns: list[Cells], rows: np.ndarray, header_end: int) -> np.ndarray:
    again, ruled = rows if header_end and len(columns) > 1 else rows[:0], rows
    for cells in columns:
        if len(again):
            name = cells.values[cells.codes[header_end - 1]]
            again = again[pc.equal(cells.text(again), name).to_numpy(zero_copy_only=False)]
        ruled = ruled[matches(cells.text(ruled), RULED)]
    return np.union1d(again, ruled)


def _units(columns: list[Cells], keep: np.ndarray) -> np.ndarray:
    first = np.flatnonzero(keep)[:1]
    cells = pa.concat_arrays([column.text(first) for column in columns])
    return first if matches(cells, rf"(?i)^[(\[]?(?:in )?(?:{CURRENCY}|{UNITS})?[)\]]?$").all() else first[:0]


def _remarks(columns: list[Cells], keep: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Nearly empty rows with words that no claim has in that column, or that follow a closing gap."""
    usual = np.quantile(counts[keep], 0.75, method="higher")
    sparse = keep & (counts <= usual / 2)
    full = keep & ~sparse
    foot = np.arange(len(keep)) > np.flatnonzero(full)[-1]
    foot &= (foot & keep).sum() <= FOOTER_ROWS
    suspects = np.flatnonzero(sparse & (foot | ((counts == 1) & (usual > 2))))
    if not len(suspects):
        return suspects
    apart = np.cumsum(foot & (counts == 0))[suspects] > 0
    single = counts[suspects] == 1
    found, numbered, first = np.zeros(len(suspects), bool), np.zeros(len(suspects), bool), True
    for cells in columns:
        text, ordinary = cells.text(suspects), cells.take(full)
        if not matches(text, ".").any() or not len(ordinary.sample):
            found |= matches(text, REMARK)
            continue
        has_figures = matches(ordinary.sample, r"\d").mean() > 0.5
        if has_figures and first:
            numbered = _among(_shapes(text), _shapes(ordinary.sample)) & matches(text, r"\d")
        worded = matches(text, r"\pL") & (matches(text, "[ :]") | ~matches(text, r"\d"))
        worded &= ~matches(text, totals.LABEL) | single
        out_of_place = matches(text, REMARK) | (single & (usual > 3)) | (has_figures and first)
        found |= worded & (apart | (out_of_place & ~_among(text, ordinary.compact().values)))
        first = False
    # A row that starts with a claim number or a date is a claim, however little else it has.
    return suspects[found & ~numbered]


def _shapes(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(values, r"\d+", "9")


def _among(values: pa.Array, others: pa.Array) -> np.ndarray:
    return pc.is_in(values, others).to_numpy(zero_copy_only=False)
