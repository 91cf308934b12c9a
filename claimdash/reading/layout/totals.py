"""Total and subtotal rows, and whether they agree with the rows that they stand for."""

from typing import NamedTuple

import numpy as np

from claimdash.reading import names
from claimdash.reading.cells import MANY_VALUES, Cells, matches
from claimdash.reading.values import numbers

WORD = (
    r"(?:(?:grand|sub|overall)[- ]?)?(?:total(?:s|es|e)?|totaal|sum|summe|gesamt(?:summe)?|somme)"
    "|合计|总计|ጠቅላላ|ድምር"
)
LABEL = rf"(?i)^[*= -]*(?:{WORD})(?:$|[ :(*=-])|[ -](?:{WORD})[ :*]*$|^(?:average|mean|count):?$"
NEVER_A_CATEGORY = r"(?i)grand.?total|sub.?total|totals|:$"
MOST_TOTALS = 5_000


class Mismatch(NamedTuple):
    row: int
    stated: float
    actual: float


def find(
    columns: list[Cells], headers: list[str], keep: np.ndarray, counts: np.ndarray, native: bool
) -> tuple[np.ndarray, dict[str, Mismatch]]:
    """The total rows' positions, and each column's first total that is wrong.

    "Total loss" is also a kind of claim, so the word alone is not enough: the row must lack what claims have,
    or add up the rows above it.
    """
    rows = np.flatnonzero(keep)
    if len(rows) < 2:
        return rows[:0], {}
    spread = rows[:: max(1, len(rows) // 500)]
    thin = keep & (counts < np.quantile(counts[spread], 0.75, method="higher"))
    thin[rows[-1]] = True
    labels = [_labelled(cells, keep, thin) for cells in columns]
    labelled = np.unique(np.concatenate(labels))
    suspects = np.union1d(labelled, rows[-1:])
    ordinary = np.setdiff1d(spread, suspects)
    if not len(ordinary) or not (len(labelled) or counts[rows[-1]] < counts[ordinary].max()):
        return rows[:0], {}
    amounts = []
    blank, present, own = np.zeros((3, len(suspects)), int)
    for at, cells in enumerate(columns):
        usual = Cells.of(cells.text(ordinary))
        if (
            not names.is_numbered(headers[at])
            and numbers.is_number(usual.sample[:50]).sum() > len(usual.sample[:50]) / 2
        ):
            amounts.append(at)
        elif usual.filled().mean() >= 0.9:
            filled = cells.take(suspects).filled()
            described = filled & ~np.isin(suspects, labels[at])
            blank += ~filled
            present += described
            # A claim number or a date of its own marks a claim; a department's name does not.
            if matches(usual.values, r"\d").mean() > 0.5:
                own += described
    has_label = np.isin(suspects, labelled)
    bare = (blank > 0) & (blank >= present) & (own == 0)
    certain = has_label & (bare | ((own == 0) & _sure_labels(columns, labels, suspects)))
    possible = ~certain & (
        (has_label & ((blank >= present) | (present <= 1) & (own == 0))) | (bare & (present == 0))
    )
    if not (certain | possible).any():
        return rows[:0], {}
    values = {headers[at]: _values(columns[at], native) for at in amounts}
    sums = _with_proven(list(values.values()), keep, suspects[certain], suspects[possible])
    for cells, found in zip(columns, labels, strict=True):
        # A label that claims carry too is a category, and its sum was a coincidence.
        shared = np.isin(cells.codes[found], cells.codes[np.setdiff1d(found, sums)])
        sums = np.setdiff1d(sums, np.setdiff1d(found[shared], suspects[certain]))
    claims = keep.copy()
    claims[sums] = False
    checked = {name: _mismatch(column, claims, sums[-MOST_TOTALS:]) for name, column in values.items()}
    return sums, {name: wrong for name, wrong in checked.items() if wrong and len(sums) <= MOST_TOTALS}


def _labelled(cells: Cells, keep: np.ndarray, thin: np.ndarray) -> np.ndarray:
    if len(cells.values) > MANY_VALUES:
        rows = np.flatnonzero(thin)
        return rows[matches(cells.text(rows), LABEL)]
    found = matches(cells.values, LABEL)
    return np.flatnonzero(keep & found[cells.codes]) if found.any() else np.zeros(0, int)


def _sure_labels(columns: list[Cells], labels: list[np.ndarray], suspects: np.ndarray) -> np.ndarray:
    """ "Grand total" and "Subtotal" anywhere, or a lone "Total" in the last row in place of a first cell."""
    found = np.zeros(len(suspects), bool)
    for at, (cells, labelled) in enumerate(zip(columns, labels, strict=True)):
        if len(labelled):
            sure = matches(cells.text(labelled), NEVER_A_CATEGORY)
            if at == 0 and labelled.tolist() == [suspects[-1]]:
                sure |= matches(cells.text(labelled), rf"(?i)^(?:{WORD})$")
            found |= np.isin(suspects, labelled[sure])
    return found


def _values(cells: Cells, native: bool) -> np.ndarray:
    votes = numbers.votes(cells.values[:5_000], native)
    return numbers.parse(cells.values, "," if votes[","] > votes["."] else ".", native)[cells.codes]


def _with_proven(
    amounts: list[np.ndarray], keep: np.ndarray, certain: np.ndarray, possible: np.ndarray
) -> np.ndarray:
    """The certain totals, and the possible ones that add up the claims above or since the last total."""
    if not len(possible):
        return certain
    claims = keep.copy()
    claims[np.append(certain, possible)] = False
    proven = np.zeros(len(possible), bool)
    breaks = np.union1d(np.append(certain, possible), [0])
    since = breaks[np.maximum(breaks.searchsorted(possible) - 1, 0)]
    for column in amounts:
        counted = np.where(claims, np.nan_to_num(column), 0)
        running, terms = np.cumsum(counted), np.cumsum(counted != 0)
        for start in (0 * since, since):
            enough = terms[possible] - terms[start] > 1
            proven |= enough & _close(column[possible], running[possible] - running[start])
    return np.union1d(certain, possible[proven])


def _close(stated: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Allowing for a total that is shown rounded."""
    return np.abs(stated - actual) <= np.where(stated == np.round(stated), 0.5, 0.011) + 1e-11 * abs(stated)


def _mismatch(column: np.ndarray, claims: np.ndarray, sums: np.ndarray) -> Mismatch | None:
    """A total may add, count or average all rows, those since any earlier total, or those up to the next."""
    counted = claims & ~np.isnan(column)
    edges = [0, *sums, len(column)]
    running = np.append(0, np.cumsum(np.where(counted, column, 0)))[edges]
    number = np.append(0, np.cumsum(counted))[edges]
    for at, row in enumerate(sums, 1):
        if np.isnan(column[row]):
            continue
        totals = np.append(running[at] - running[:at], [running[at + 1] - running[at], running[-1]])
        sizes = np.append(number[at] - number[:at], [number[at + 1] - number[at], number[-1]])
        if not _close(column[row], np.concatenate([totals, sizes, totals / np.maximum(sizes, 1)])).any():
            covered = totals[sizes > 0]
            nearest = covered[np.argmin(np.abs(covered - column[row]))] if len(covered) else 0.0
            return Mismatch(int(row), float(column[row]), float(nearest))
    return None
