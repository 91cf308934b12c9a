"""Cells as text, before anything is known about them. Work is done once for each distinct value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError

MAX_COLUMNS = 5_000
SAMPLE_CELLS = 2_000
MANY_VALUES = 100_000  # From here on, looking at some rows is quicker than looking at every value.

ERRORS = r"#(?:n/a|div/0!|value!|ref!|name\?|num!|null!|spill!|calc!|error|#+)"
# Nothing, in a column of any kind.
BLANK_MARKS = rf"(?i)^(?:[-–—?.]+|n/a|null|nan|nat|<na>|\\n|\(blank\)|\(null\)|{ERRORS})$"
# Nothing among numbers, dates and identifiers, but real values among categories.
BLANK_WORDS = r"(?i)^(?:na|n\.a\.?|none|nil|missing|unknown|unk|not (?:known|available|applicable))$"
# Expected among numbers and dates, yet worth listing.
STAND_INS = rf"(?i)^(?:t\.?b\.?[acd]\.?|pending|[-+]?inf(?:inity)?|{ERRORS})$"


def matches(values: pa.Array, pattern: str) -> np.ndarray:
    if not len(values):  # Saves compiling the pattern, which is most of the cost on a wide file.
        return np.zeros(0, bool)
    return pc.match_substring_regex(values, pattern).to_numpy(zero_copy_only=False)


def texts(values: Sequence[str]) -> pa.Array:
    return pa.array(values, pa.large_string())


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
    """One column: `values[codes]`, with "" for an empty cell. Values may repeat, or go unused."""

    codes: np.ndarray
    values: pa.Array

    @classmethod
    def of(cls, column: pa.Array) -> "Cells":
        encoded = pc.dictionary_encode(column.fill_null(""))
        values = encoded.dictionary.cast(pa.large_string())
        return cls(_narrow(encoded.indices.to_numpy(), len(values)), values)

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

    def take(self, rows: np.ndarray | slice) -> "Cells":
        return Cells(self.codes[rows], self.values)

    def compact(self) -> "Cells":
        """Without the values that no row holds."""
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        if used.all():
            return self
        return Cells(_narrow(np.cumsum(used) - used, len(used))[self.codes], self.values.filter(used))

    def text(self, rows: np.ndarray | slice = slice(None)) -> pa.Array:
        return self.values.take(self.codes[rows])

    def filled(self) -> np.ndarray:
        return (pc.binary_length(self.values).to_numpy() > 0)[self.codes]

    @cached_property
    def sample(self) -> pa.Array:
        """Cells from all over the column that hold something."""
        rows = np.flatnonzero(self.filled())
        nothing = f"{BLANK_MARKS}|{BLANK_WORDS}|{STAND_INS}"
        if len(self.values) < MANY_VALUES:
            rows = rows[~matches(self.values, nothing)[self.codes[rows]]]
        if len(rows) > SAMPLE_CELLS:
            rows = np.random.default_rng(0).choice(rows, SAMPLE_CELLS, replace=False)
        found = self.text(rows)
        return found if len(self.values) < MANY_VALUES else found.filter(~matches(found, nothing))


@dataclass(eq=False)
class Grid:
    """A sheet's cells from its first row down. The reader uses up `columns`, to free memory as it goes."""

    layout: Layout
    columns: list[Cells]
    native: bool = False  # Plain numbers were written by a program, so their point is a decimal point.
    names: list[str] | None = None  # Where the format holds them apart from the cells.
    first_column: int = 0
    skipped: tuple[str, ...] = ()  # Other sheets with something on them, where the user chose none.
    widths: np.ndarray | None = field(default=None, repr=False)  # Cells on each line of a text file.

    def __len__(self) -> int:
        return len(self.columns[0].codes) if self.columns else 0


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ClaimdashError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Delete those you don't need."
        )


def _narrow(codes: np.ndarray, count: int) -> np.ndarray:
    return codes.astype(np.min_scalar_type(count), copy=False)
