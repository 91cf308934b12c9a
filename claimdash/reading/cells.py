"""Cells as text, before anything is known about them. Work is done once for each distinct value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError
from claimdash.vocabulary.terms import NOTHING

MAX_COLUMNS = 5_000
SAMPLE_CELLS = 2_000
MANY_VALUES = 100_000  # From here on, looking at some rows is quicker than looking at every value.

Rows = np.ndarray | slice


def matches(values: pa.Array, pattern: str) -> np.ndarray:
    if not len(values):  # Saves compiling the pattern, which is most of the cost on a wide file.
        return np.zeros(0, bool)
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


def among(values: pa.Array, others: pa.Array) -> np.ndarray:
    return pc.is_in(values, others).to_numpy(zero_copy_only=False)


def texts(values: Sequence[str]) -> pa.Array:
    """In one piece, though pandas may hold them in several."""
    array = pa.array(values, pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def tidy(values: pa.Array) -> pa.Array:
    """Without padding, invisible characters, and the wrappers that make Excel keep a number as text."""
    if not pc.all(pc.string_is_ascii(values)).as_py():
        values = pc.replace_substring_regex(values, r"[\x{200b}\x{200e}\x{200f}\x{feff}]", "")
        values = pc.utf8_normalize(pc.replace_substring_regex(values, r"\p{Zs}", " "), "NFC")
    values = pc.ascii_trim(values, " \t\r\n\x1a\x00")
    if any(pc.any(pc.starts_with(values, mark)).as_py() for mark in "='"):
        values = pc.replace_substring_regex(values, r"""^="([^"]*)"$|^'(\d[\d.,]*|[-+=@].*)$""", r"\1\2")
    return values


@dataclass(frozen=True, eq=False)
class Cells:
    """One column: `values[codes]`, with "" for an empty cell. Values may repeat, or go unused.

    `stored` says, for all values or for each, that a plain number was written by a program, so that its
    point is a decimal point.
    """

    codes: np.ndarray
    values: pa.Array
    stored: bool | np.ndarray = False

    @classmethod
    def of(cls, column: pa.Array, stored: bool = False) -> "Cells":
        encoded = pc.dictionary_encode(column.fill_null(""))
        values = encoded.dictionary.cast(pa.large_string())
        return cls(_narrow(encoded.indices.to_numpy(), len(values)), values, stored)

    @classmethod
    def of_encoded(cls, column: pa.DictionaryArray) -> "Cells":
        values = pa.concat_arrays([column.dictionary.cast(pa.large_string()).fill_null(""), texts([""])])
        codes = column.indices.cast(pa.int64()).fill_null(len(values) - 1).to_numpy()
        return cls(_narrow(codes, len(values)), values, True)

    @classmethod
    def stack(cls, pieces: Sequence["Cells"]) -> "Cells":
        if len(pieces) == 1:
            return pieces[0]
        values = pa.concat_arrays([piece.values for piece in pieces])
        rows = sum(len(piece.codes) for piece in pieces)
        # Finding the repeats among mostly distinct values costs more than it saves.
        merged = cls.of(values) if len(values) < rows / 4 else cls(np.arange(len(values)), values)
        lookup = _narrow(merged.codes, len(merged.values))
        starts = np.cumsum([0, *(len(piece.values) for piece in pieces)])
        codes = [lookup[start:][piece.codes] for start, piece in zip(starts, pieces, strict=False)]
        return cls(np.concatenate(codes), merged.values)

    def take(self, rows: Rows) -> "Cells":
        return replace(self, codes=self.codes[rows])

    def changed(self, rows: np.ndarray, new: pa.Array, stored: bool = False) -> "Cells":
        """With other text in these rows."""
        added = Cells.of(new)
        values = pa.concat_arrays([self.values, added.values])
        codes = _narrow(self.codes, len(values)).copy()
        codes[rows] = added.codes.astype(codes.dtype) + len(self.values)
        flags = np.append(np.broadcast_to(self.stored, len(self.values)), np.full(len(added.values), stored))
        return Cells(codes, values, flags)

    def compact(self) -> "Cells":
        """Without the values that no row holds."""
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        if used.all():
            return self
        stored = self.stored if isinstance(self.stored, bool) else self.stored[used]
        return Cells(_narrow(np.cumsum(used) - used, len(used))[self.codes], self.values.filter(used), stored)

    def text(self, rows: Rows = slice(None)) -> pa.Array:
        return self.values.take(self.codes[rows])

    def filled(self) -> np.ndarray:
        return (pc.binary_length(self.values).to_numpy() > 0)[self.codes]

    def matching(self, pattern: str, rows: Rows = slice(None)) -> np.ndarray:
        codes = self.codes[rows]
        if len(codes) < len(self.values):
            return matches(self.values.take(codes), pattern)
        return matches(self.values, pattern)[codes]

    @cached_property
    def sample(self) -> pa.Array:
        """Cells from all over the column that hold something."""
        rows = np.flatnonzero(self.filled())
        if len(self.values) < MANY_VALUES:
            rows = rows[~self.matching(NOTHING, rows)]
        if len(rows) > SAMPLE_CELLS:
            rows = np.random.default_rng(0).choice(rows, SAMPLE_CELLS, replace=False)
        found = self.text(rows)
        return found if len(self.values) < MANY_VALUES else found.filter(~matches(found, NOTHING))


@dataclass(eq=False)
class Grid:
    """A sheet's cells from its first row down. The reader uses up `columns`, to free memory as it goes."""

    layout: Layout
    columns: list[Cells]
    names: list[str] | None = None  # Where the format holds them apart from the cells.
    first_column: int = 0
    widths: np.ndarray | None = field(default=None, repr=False)  # Cells on each line of a text file.
    # Positions in the grid: the first row, last row and column of cells merged downwards; hidden rows; and
    # the row and column of each formula that has no result.
    merged: Sequence[Sequence[int]] = ()
    hidden: Sequence[int] = ()
    uncalculated: Sequence[Sequence[int]] = ()

    def __len__(self) -> int:
        return len(self.columns[0].codes) if self.columns else 0


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ClaimdashError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Delete those you don't need."
        )


def _narrow(codes: np.ndarray, count: int) -> np.ndarray:
    return codes.astype(np.min_scalar_type(count), copy=False)
