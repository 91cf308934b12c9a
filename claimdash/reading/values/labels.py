"""Categories, identifiers and text: which cells are blank, and which spellings are one value."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.reading.cells import Cells, among, matches, texts
from claimdash.vocabulary.terms import BLANK_MARKS, NOTHING

# Spacing, the quotes and dashes that Office puts in as people type, and a final stop.
SAME_SPELLING = {
    r"\s+": " ",
    "[\u2018\u2019]": "'",
    "[\u201c\u201d]": '"',
    "[\u2010-\u2015]": "-",
    r"([a-z]{2})\.$": r"\1",
}


def blanks(values: pa.Array, real: Sequence[str], identifier: bool) -> np.ndarray:
    """Which values stand for nothing, without being empty."""
    found = matches(values, NOTHING if identifier else BLANK_MARKS)
    return found & ~among(values, texts([*real, ""]))


def whole_numbers(values: pa.Array) -> pa.Array:
    """Undo what programs do to a numeric code on the way out: 100000 as "100000.0" or "1e+05"."""
    changed = matches(values, r"^[1-9]\d*\.0+$|^[1-9](\.\d)?e\+0?[5-9]$")
    if not changed.any():
        return values
    bare = pc.replace_substring_regex(values.filter(changed), r"\.0+$", "").to_pylist()
    return pc.replace_with_mask(
        values, changed, texts([f"{float(text):.0f}" if "e" in text else text for text in bare])
    )


def padded_alike(cells: Cells, lengths: list[int]) -> Cells:
    """One file has 00101, and in the next a spreadsheet has made it 101. Within one file they differ."""
    if len(lengths) < 2 or not matches(cells.values, r"^0\d+$").any():
        return cells
    bare = Cells.of(pc.replace_substring_regex(cells.values, r"^0+(\d+)$", r"\1")).codes
    spelled = pd.Series(cells.values.to_numpy(zero_copy_only=False))
    for codes in map(np.unique, np.split(cells.codes, np.cumsum(lengths[:-1]))):
        if len(np.unique(bare[codes])) < spelled[codes].nunique():
            return cells
    longest = spelled.str.len().groupby(bare).transform("idxmax")
    return Cells(cells.codes, cells.values.take(longest.to_numpy()))


def merge_spellings(cells: Cells, known: Sequence[str]) -> tuple[Cells, dict[str, str]]:
    """Values that differ in case, spacing or typography get the known spelling, or the commonest."""
    spellings = Cells.of(cells.values)
    counts = np.bincount(spellings.codes[cells.codes], minlength=len(spellings.values))
    values = pa.concat_arrays([texts(known), spellings.values])
    folded = pc.utf8_lower(pc.utf8_normalize(values, "NFKC"))
    for typed, plain in SAME_SPELLING.items():
        folded = pc.replace_substring_regex(folded, typed, plain)
    groups = Cells.of(folded).codes
    weights = np.concatenate([np.full(len(known), len(cells.codes) + 1), counts])
    if groups.max() + 1 == len(values):
        return cells, {}
    ranked = pc.sort_indices(
        pa.table({"weight": -weights, "text": values}), [("weight", "ascending"), ("text", "ascending")]
    ).to_numpy()
    winners = ranked[np.unique(groups[ranked], return_index=True)[1]]
    chosen = values.take(winners[groups[len(known) :]])
    changed = pc.not_equal(chosen, spellings.values)
    merges = zip(
        spellings.values.filter(changed).to_pylist(), chosen.filter(changed).to_pylist(), strict=True
    )
    return Cells(cells.codes, chosen.take(spellings.codes)), dict(merges)


def categorical(cells: Cells, blank: np.ndarray | bool = False) -> pd.Categorical:
    """With its categories sorted, so that row order changes nothing."""
    encoded = pc.dictionary_encode(
        pc.if_else(blank | (pc.binary_length(cells.values).to_numpy() == 0), None, cells.values)
    )
    values, codes = encoded.dictionary, encoded.indices.fill_null(-1).to_numpy()
    order = pc.sort_indices(values).to_numpy()
    places = np.full(len(values) + 1, -1, np.min_scalar_type(-len(values) - 1))
    places[order] = np.arange(len(values))
    values, codes = values.take(order), places[codes]
    found = pd.Categorical.from_codes(
        codes[cells.codes], pd.Index(values.to_pandas(), dtype="str"), validate=False
    )
    # pandas keeps the table that it checked the categories with: 100 bytes for each claim number.
    getattr(found.categories, "_cache", {}).pop("_engine", None)
    return found
