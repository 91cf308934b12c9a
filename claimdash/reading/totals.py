"""Total and subtotal rows, and whether they agree with the rows that they stand for."""

import numpy as np

from claimdash.reading import names, numbers
from claimdash.reading.cells import Cells, matches

WORD = r"(?:(?:grand|sub|overall)[- ]?)?(?:total(?:s|es|e)?|totaal|sum|summe|gesamt(?:summe)?|somme)|合计|总计|ጠቅላላ|ድምር"
LABEL = rf"(?i)^[*= -]*(?:{WORD})(?:$|[ :(*=-])|[ -](?:{WORD})[ :*]*$|^(?:average|mean|count):?$"
Mismatch = tuple[int, float, float]  # Row, stated total and true sum.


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
    # Judged on a spread of rows, so that a large file with no totals costs next to nothing.
    spread = rows[:: max(1, len(rows) // 500)]
    thin = keep & (counts < np.quantile(counts[spread], 0.75, method="higher"))
    thin[rows[-1]] = True
    labels = [_labelled(cells, keep, thin) for cells in columns]
    labelled = np.unique(np.concatenate(labels))
    suspects = np.union1d(labelled, rows[-1:])
    ordinary = np.setdiff1d(spread, suspects)
    if not len(ordinary):
        return rows[:0], {}
    amounts, describing = [], []
    for at, cells in enumerate(columns):
        sample = cells.take(ordinary).sample
        numeric = len(sample) and numbers.is_number(sample[:50]).mean() > 0.5
        if numeric and not names.is_numbered(headers[at]):
            amounts.append(at)
        elif (cells.take(ordinary).filled()).mean() >= 0.9:
            describing.append(at)
    blank = np.zeros(len(suspects))
    present = np.zeros(len(suspects))
    for at in describing:
        filled = columns[at].take(suspects).filled()
        blank += ~filled
        present += filled & ~np.isin(suspects, labels[at])
    has_label = np.isin(suspects, labelled)
    bare = (blank > 0) & (blank >= present)
    narrow = has_label & (present == 0) & _rare_labels(columns, labels, suspects)
    possible = (has_label & (bare | (present <= 1))) | ((blank > 0) & (present == 0))
    if not possible.any():
        return rows[:0], {}
    values = {at: _values(columns[at], native) for at in amounts}
    certain = suspects[(has_label & bare) | narrow]
    claims = keep.copy()
    claims[certain] = False
    found = list(certain)
    for row in np.setdiff1d(suspects[possible], certain)[-50:]:
        above = [(column[row], column[:row][claims[:row]]) for column in values.values()]
        if any(
            stated and np.count_nonzero(np.nan_to_num(rest)) > 1 and _close(stated, np.nansum(rest))
            for stated, rest in above
        ):
            found.append(row)
            claims[row] = False
    sums = np.array(sorted(found), int)
    checked = {headers[at]: _mismatch(column, claims, sums) for at, column in values.items()}
    return sums, {name: wrong for name, wrong in checked.items() if wrong}


def _labelled(cells: Cells, keep: np.ndarray, thin: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(thin if len(cells.values) > 100_000 else keep)
    if len(rows) < len(cells.values):
        return rows[matches(cells.text(rows), LABEL)]
    found = matches(cells.values, LABEL)
    return rows[found[cells.codes[rows]]] if found.any() else rows[:0]


def _rare_labels(columns: list[Cells], labels: list[np.ndarray], suspects: np.ndarray) -> np.ndarray:
    """Labels that cannot be a category: "Grand total" and "Subtotal", or one plain "Total" in the last row."""
    found = np.zeros(len(suspects), bool)
    for cells, labelled in zip(columns, labels, strict=True):
        if len(labelled):
            text = cells.text(labelled)
            sure = matches(text, r"(?i)grand|sub-? ?total|totals|:$")
            if len(labelled) == 1 and labelled[0] == suspects[-1]:
                sure |= matches(text, rf"(?i)^(?:{WORD})$")
            found |= np.isin(suspects, labelled[sure])
    return found


def _values(cells: Cells, native: bool) -> np.ndarray:
    votes = numbers.votes(cells.values[:5_000], native)
    return numbers.parse(cells.values, "," if votes[","] > votes["."] else ".", native)[cells.codes]


def _close(stated: float, actual: float | np.ndarray) -> np.ndarray:
    """Allowing for a total that is shown rounded."""
    return np.abs(stated - actual) <= (0.5 if stated == round(stated) else 0.011) + 1e-11 * abs(stated)


def _mismatch(column: np.ndarray, claims: np.ndarray, sums: np.ndarray) -> Mismatch | None:
    """A total may cover all rows, those since any earlier total or those up to the next, or count or average them."""
    counted = claims & ~np.isnan(column)
    edges = [0, *sums, len(column)]
    running = np.concatenate([[0], np.cumsum(np.where(counted, column, 0))])[edges]
    number = np.concatenate([[0], np.cumsum(counted)])[edges]
    for at, row in enumerate(sums, 1):
        if np.isnan(column[row]):
            continue
        totals = np.append(running[at] - running[:at], [running[at + 1] - running[at], running[-1]])
        sizes = np.append(number[at] - number[:at], [number[at + 1] - number[at], number[-1]])
        if not _close(column[row], np.concatenate([totals, sizes, totals / np.maximum(sizes, 1)])).any():
            covered = totals[sizes > 0]
            nearest = covered[np.argmin(np.abs(covered - column[row]))] if len(covered) else 0.0
            return int(row), float(column[row]), float(nearest)
    return None
