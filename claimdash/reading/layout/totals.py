"""Totals, subtotals and summaries, told by their arithmetic, their shape and their label together.

Each rule picks totals from the suspects. What is left, and still looks like a total, is asked about.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from claimdash.reading.cells import among, texts
from claimdash.reading.layout.sheet import Sheet
from claimdash.reading.layout.sums import NO_MATCH, Runs, added_up
from claimdash.reading.values import numbers
from claimdash.vocabulary.terms import BARE_TOTAL, NEVER_A_CATEGORY, NOTHING

SUMMARY_ROWS = 100
BEYOND_CHANCE = 5  # No claim happens to equal the sum of this many others.


@dataclass(frozen=True)
class Totals:
    rows: np.ndarray
    summary: np.ndarray
    # Rows that may be claims or totals: those kept meanwhile, and those set aside.
    doubtful_in: np.ndarray
    doubtful_out: np.ndarray


def find(sheet: Sheet, keep: np.ndarray) -> Totals:
    """`keep` marks the rows that may be claims."""
    summary, unproven = summary_below(sheet, keep)
    keep = keep.copy()
    keep[summary] = keep[unproven] = False
    suspects = Suspects(sheet, keep)
    found = np.zeros(len(suspects.rows), bool)
    if len(found):
        found = labelled(suspects) | labelled_beside_a_number(suspects) | unlabelled(suspects)
        found |= one_for_each_claim(suspects, found)
        found |= shaped_like_the_others(suspects, found)
    proven, inside = labels_account_for_all(suspects)
    found = (found | proven) & ~inside
    beside = beside_a_total(suspects, found) & ~inside
    summary = np.union1d(summary, suspects.rows[beside])
    doubtful = suspects.rows[in_doubt(suspects, found) & ~beside & ~inside] if len(found) else suspects.rows
    large = _outweigh_every_claim(sheet, doubtful, suspects.claims) & ~sheet.own[doubtful]
    large &= sheet.bare(doubtful) & (sheet.described(doubtful) <= 1)
    return Totals(suspects.rows[found], summary, doubtful[~large], np.union1d(doubtful[large], unproven))


class Suspects:
    """Rows that have a total's label, or have amounts and lack what claims have. Each array is for `rows`."""

    def __init__(self, sheet: Sheet, keep: np.ndarray) -> None:
        rows = np.flatnonzero(keep)
        labelled = sheet.labelled[keep[sheet.labelled]]
        short = rows[sheet.counts[rows] < sheet.fullness]
        if sheet.identified:
            lacking = np.union1d(rows[~sheet.own[rows]], _repeating_a_number(sheet, short, keep))
        else:
            lacking = short[sheet.bare(short)]
        lacking = np.union1d(lacking, np.append(rows[:1], rows[-1:]))
        rows, self.kept = (
            np.union1d(labelled, lacking[sheet.has_amount(lacking)]) if len(rows) > 1 else rows[:0],
            rows,
        )
        self.sheet, described = sheet, sheet.described(rows)
        category = self._is_category(rows, described)
        described, said, own = described + category, np.isin(rows, labelled) & ~category, sheet.own[rows]
        complete = described >= len(sheet.usual)
        # A complete row is a claim, unless it lacks the number and date that others have, or comes last.
        worth = said | ~complete | (~own & (sheet.identified | (rows == self.kept[-1:])))
        self.rows, self.own, self.labelled = rows[worth], own[worth], said[worth]
        self.described, self.complete = described[worth], complete[worth]
        self.bare = (2 * self.described <= len(sheet.usual)) & bool(sheet.usual)
        self.claims = keep.copy()
        self.claims[self.rows[~self.own | self.labelled | (self.described <= 1)]] = False

    def _is_category(self, rows: np.ndarray, described: np.ndarray) -> np.ndarray:
        """ "Total loss" is a kind of claim, if rows that lack nothing else say it too."""
        sheet, found = self.sheet, np.zeros(len(rows), bool)
        for at, said in sheet.labels.items():
            cells = sheet.columns[at]
            whole = sheet.described(said) >= len(sheet.usual) - (at in sheet.usual)
            ordinary = said[whole & (sheet.own[said] | ~cells.matching(NEVER_A_CATEGORY, said))]
            counts = pd.Series(cells.text(ordinary)).value_counts()
            if at in sheet.keys + sheet.dates:
                continue
            if sheet.identified:
                owned = ordinary[sheet.own[ordinary]]
                # "Total" under each claim's "Indemnity" and "Medical" may repeat all of its details.
                sums_up = len(owned) > 1 and cells.matching(BARE_TOTAL, owned).all()
                owned = owned[:0] if sums_up and not self._seldom_sums(owned) else owned
                counts = pd.Series(cells.text(owned)).value_counts()
            elif len(sheet.usual) < 2:  # Then only a label that recurs and is no sum can tell.
                counts = counts[counts > 1] if self._seldom_sums(ordinary) else counts[:0]
            carried = among(cells.text(rows), texts(counts.index.tolist()))
            found |= carried & (sheet.own[rows] | (described >= len(sheet.usual) - 1))
        return found

    def _seldom_sums(self, rows: np.ndarray) -> bool:
        claims = np.zeros(len(self.sheet.counts), bool)
        claims[self.kept], claims[rows] = True, False
        return len(rows) > 0 and bool(np.mean(added_up(self.sheet, rows, claims) > 0) <= 0.5)

    @cached_property
    def terms(self) -> np.ndarray:
        """How many claims each row adds up. The other suspects may be totals, or claims after all."""
        first, without = added_up(self.sheet, self.rows, self.claims), self.claims.copy()
        without[self.rows[~self.labelled & (first < 2)]] = True
        return np.maximum(first, added_up(self.sheet, self.rows, without)) if (first < 2).any() else first

    @cached_property
    def shapes(self) -> np.ndarray:
        """Equal for rows that fill in the same describing columns."""
        sheet = self.sheet
        found = self.labelled.astype(np.int64)
        for at in sheet.usual[:60]:
            found = 2 * found + sheet.columns[at].matching(NOTHING, self.rows)
        return found

    def among_their_shape(self, flags: np.ndarray, how: str) -> np.ndarray:
        return pd.Series(flags).groupby(self.shapes).transform(how).to_numpy()


def _repeating_a_number(sheet: Sheet, rows: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """Bare rows with the claim number of the row above, as a claim's own subtotal has."""
    if not sheet.keys:
        return rows[:0]
    codes = sheet.columns[sheet.keys[0]].codes
    rows = rows[keep[rows - 1] & (codes[rows] == codes[rows - 1])]
    return rows[sheet.described(rows) <= max(1, len(sheet.usual) / 3)]


def labelled(rows: Suspects) -> np.ndarray:
    """ "Motor total", with no number or date of its own. It need not add up: a wrong total is no claim."""
    sheet = rows.sheet
    sure = sheet.anywhere(NEVER_A_CATEGORY, rows.rows, list(sheet.labels))
    last = (rows.rows == rows.kept[-1]) & sheet.anywhere(BARE_TOTAL, rows.rows, [0])
    lacking = sheet.identified | (rows.bare & (len(sheet.usual) > 1))
    return rows.labelled & ~rows.own & (lacking | sure | last | (rows.terms > 1))


def labelled_beside_a_number(rows: Suspects) -> np.ndarray:
    """ "Total, 31/12/2024" or "C1001, Subtotal": the label, the sum and the gaps must all be there."""
    sheet = rows.sheet
    in_place_of_number = sheet.anywhere(f"{BARE_TOTAL}|{NEVER_A_CATEGORY}", rows.rows, sheet.keys[:1])
    return rows.labelled & rows.own & ~rows.complete & ((rows.terms > 1) | in_place_of_number)


def unlabelled(rows: Suspects) -> np.ndarray:
    """No number or date, and the sum of a run of claims. The more it describes, the longer the run must be.

    So 100, 200 and 300 stay claims, while ",,East,,93848.59" goes.
    """
    if rows.sheet.identified:
        found = rows.terms >= np.where(rows.described > 1, BEYOND_CHANCE, 2)
    else:
        found = rows.terms >= np.where(rows.bare & (rows.described == 0), 2, BEYOND_CHANCE)
        found &= ~rows.complete | _has_unique_label(rows)
    # Where rows of one shape are many and few of them add up, those few do so by chance.
    usual = rows.among_their_shape(rows.terms != NO_MATCH, "mean")
    return found & ~rows.own & ((usual >= 0.5) | (rows.terms >= BEYOND_CHANCE))


def _has_unique_label(rows: Suspects) -> np.ndarray:
    """Such as "All branches". A table of nothing but numbers has no label to go by."""
    found = np.full(len(rows.rows), not rows.sheet.usual)
    for at in rows.sheet.usual:
        codes = rows.sheet.columns[at].codes
        found |= np.bincount(codes[rows.kept])[codes[rows.rows]] == 1
    return found


def one_for_each_claim(rows: Suspects, found: np.ndarray) -> np.ndarray:
    """Where the file has totals, three bare rows that each repeat the claim above are subtotals too."""
    repeats = (~rows.own | rows.labelled) & ~rows.complete & (rows.terms > 0)
    repeats &= rows.labelled | ((rows.described <= 1) & rows.sheet.identified)
    return repeats & (rows.among_their_shape(repeats, "sum") >= 3) & found.any()


def shaped_like_the_others(rows: Suspects, found: np.ndarray) -> np.ndarray:
    """The subtotal of one claim, or of nil claims, proves nothing alone, but looks like those that do."""
    proven = rows.among_their_shape(found, "sum")
    eligible = (~rows.own | rows.labelled) & ~rows.complete
    return eligible & (((proven > 0) & (rows.terms != NO_MATCH)) | (rows.labelled & (proven > 1)))


def labels_account_for_all(rows: Suspects) -> tuple[np.ndarray, np.ndarray]:
    """Gives the labelled rows, and the other suspects above the last of them, if each adds those up.

    Then "Medical" and "Expense" with no number are parts of a claim, and "Total" with one is none.
    """
    totals, nothing = rows.rows[rows.labelled], np.zeros(len(rows.rows), bool)
    if len(totals) < 3:
        return nothing, nothing
    others = np.zeros(len(rows.sheet.counts), bool)
    others[rows.kept], others[totals] = True, False
    terms = added_up(rows.sheet, totals, others)
    if (terms == NO_MATCH).any() or np.sum(terms > 1) < max(2, len(totals) / 3):
        return nothing, nothing
    return rows.labelled, ~rows.labelled & (rows.rows < totals[-1])


def beside_a_total(rows: Suspects, found: np.ndarray) -> np.ndarray:
    """Lines that lead up to a total or follow it, with words for a number: "Open claims", "Less excess"."""
    sheet = rows.sheet
    worded = sheet.anywhere(r"^\PN*\pL{3}\PN*$", rows.rows, sheet.keys[:1] or sheet.dates[:1])
    worded &= ~sheet.anywhere(NOTHING, rows.rows, sheet.keys[:1] or sheet.dates[:1])
    lines = found | (worded & ~rows.own & rows.bare & sheet.identified)
    places = rows.kept.searchsorted(rows.rows)
    blocks = np.cumsum((np.diff(places, prepend=-2) > 1) | ~lines | ~np.roll(lines, 1))
    return lines & ~found & np.isin(blocks, blocks[found & rows.labelled])


def in_doubt(rows: Suspects, found: np.ndarray) -> np.ndarray:
    """It adds up but has a claim's looks; or it has a total's looks, adds up nothing, and is one of a few."""
    sheet, left = rows.sheet, ~found
    is_sum = rows.terms >= np.where(rows.complete | ~rows.bare, BEYOND_CHANCE, 2)
    is_sum |= (rows.terms > 1) & ~rows.own & sheet.identified
    usual = rows.among_their_shape(rows.terms != NO_MATCH, "mean")
    nameless = ~rows.own & (rows.labelled | (rows.described <= min(1, len(sheet.usual) - 2)))
    nameless &= sheet.identified | (rows.rows == rows.kept[-1]) | rows.labelled
    nameless &= sheet.anywhere("[1-9]", rows.rows, sheet.amounts)
    few = (nameless & left).sum() <= max(3, len(rows.kept) / 10) or (usual[nameless & left] >= 0.5).any()
    return left & ((is_sum & (usual >= 0.5)) | (nameless & few))


def _outweigh_every_claim(sheet: Sheet, rows: np.ndarray, claims: np.ndarray) -> np.ndarray:
    found = np.zeros(len(rows), bool)
    for at in sheet.amounts if len(rows) else ():
        sizes = np.nan_to_num(np.abs(sheet.amount(at)))
        found |= sizes[rows] > max(sizes[claims].max(initial=0), sizes[claims].sum() / 2)
    return found


def summary_below(sheet: Sheet, keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A small table after the claims, such as paid by cause. Gives its rows, if proven and if not.

    It is proven if one of its columns comes to the claims' total, or if it holds no amount.
    """
    rows = np.flatnonzero(keep)
    after = rows[max(1, len(rows) - SUMMARY_ROWS) :]
    if sheet.identified:
        # A summary's counts or months can pass for claim numbers or dates, but it lacks the rest.
        full = sheet.own[after] & (sheet.described(after) > max(1, 0.6 * len(sheet.usual)))
        spelled = sheet.numbered[after] & sheet.anywhere(r"\pL", after, sheet.keys[:1])
        # "Total loss" may be the last claim's cause.
        is_total = np.isin(after, sheet.labelled) & (sheet.counts[after] < sheet.fullness)
        after = after[after > after[(full | spelled) & ~is_total].max(initial=0)]
    for first in after:
        block, claims = after[after >= first], keep.copy()
        claims[first:] = claims[sheet.labelled] = False
        apart = not keep[first - 1] or (sheet.identified and not sheet.own[block].any())
        if apart and _comes_to_the_total(sheet, np.setdiff1d(block, sheet.labelled), claims):
            return block, rows[:0]
    for first in after[~keep[after - 1]] if sheet.identified else ():
        block = after[after >= first]
        unlike = sheet.bare(block).mean() >= 0.5 or not sheet.has_amount(block).any()
        if not sheet.own[block].any() and unlike and len(block) > 1:
            block = np.setdiff1d(block, sheet.labelled)
            priced = sheet.has_amount(block)
            return block[~priced], block[priced]
    return rows[:0], rows[:0]


def _comes_to_the_total(sheet: Sheet, lines: np.ndarray, claims: np.ndarray) -> bool:
    """Two or more of its first lines do. Where they look like claims, each must have a label of its own."""
    if len(lines) < 2 or claims.sum() <= len(lines):
        return False
    if sheet.identified:
        claims = claims & sheet.own
    elif not any(
        len(cells.text(lines).unique()) == len(lines) and cells.matching(r"^\pL", lines).all()
        for cells in sheet.columns
    ):
        return False
    else:
        claims[np.flatnonzero(claims)[sheet.bare(np.flatnonzero(claims))]] = False
    wholes = [runs for at in sheet.amounts if (runs := Runs(sheet.amount(at), claims)).terms[-1] > 2]
    for cells in sheet.columns:
        for mark in ".,":
            own = numbers.parse(
                cells.text(lines), mark, np.broadcast_to(cells.stored, len(cells.values))[cells.codes[lines]]
            )
            totals = own[~np.isnan(own)].cumsum()[1:]
            if any(each.close(totals, each.whole, 4).any() for each in wholes):
                return True
    return False
