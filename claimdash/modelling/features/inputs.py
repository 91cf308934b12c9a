"""The user's columns as model inputs. Nothing here looks at the outcome or counts rows."""

import calendar
import hashlib
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from claimdash.errors import ClaimdashError
from claimdash.reading.cells import texts
from claimdash.table import Kind

# An array for each input, by name: float32 numbers, category codes, or a sparse matrix of rows by words.
Values = dict[str, Any]
Form = Literal["number", "category", "words", "word count", "date", "month", "weekday", "days"]

BLANK = "(blank)"
MOST_PAIRED_DATES = 5
LARGEST_NUMBER = 1e30  # Models work in float32.


@dataclass(frozen=True, eq=False)
class Input:
    """One thing that a model is told about a claim.

    `levels` names a category's codes: 0 is blank, and one past the last is a value not seen before.
    For words it is the vocabulary. Once `sealed`, each is a digest, and no cell can be read back from it.
    """

    name: str
    form: Form
    columns: tuple[str, ...]
    levels: pd.Index = field(default=None, repr=False)
    sealed: bool = False

    def sealing(self) -> "Input":
        return (
            replace(self, levels=_digests(self.levels), sealed=True)
            if self.form in ("category", "words")
            else self
        )

    @property
    def is_category(self) -> bool:
        return self.form in ("category", "month", "weekday")

    def values(self, frame: pd.DataFrame) -> Any:
        column = frame[self.columns[0]]
        match self.form:
            case "number":
                numbers = column.to_numpy(dtype=float, na_value=np.nan)
                return numbers.clip(-LARGEST_NUMBER, LARGEST_NUMBER).astype(np.float32)
            case "date":
                return _days(column)
            case "days":
                return _days(frame[self.columns[1]]) - _days(column)
            case "month":
                return column.dt.month.fillna(0).to_numpy(np.int8)
            case "weekday":
                return (column.dt.day_of_week + 1).fillna(0).to_numpy(np.int8)
        column = column.astype("category")
        used, codes = _used(column.cat.codes.to_numpy(), len(column.cat.categories))
        distinct = column.cat.categories[used].astype(str)
        if self.form == "category":
            known = self._places(distinct)
            known[known < 0] = len(self.levels)
            return np.append(known, 0).astype(np.min_scalar_type(len(self.levels)))[codes]
        if self.form == "word count":
            counts = pc.list_value_length(pc.utf8_split_whitespace(texts(distinct)))
            return np.append(counts, np.int32(0)).astype(np.float32)[codes]
        rows, words = _words(distinct)
        found = self._places(pd.Index(words.dictionary.to_pylist(), object))[words.indices.to_numpy()]
        marks = (np.ones(np.count_nonzero(found >= 0), bool), (rows[found >= 0], found[found >= 0]))
        return sparse.csr_array(marks, (len(distinct) + 1, len(self.levels))).astype(np.float32)[codes]

    def _places(self, labels: pd.Index) -> np.ndarray:
        """Among the levels, or -1."""
        return self.levels.get_indexer(_digests(labels) if self.sealed else labels)


def derive(
    frame: pd.DataFrame, kinds: Mapping[str, Kind], columns: Sequence[str], plain: bool = False
) -> tuple[Input, ...]:
    """The inputs that these columns give. `plain` takes each column as it is, and derives nothing."""
    inputs = []
    for name in columns:
        inputs += _of_column(name, kinds[name], frame[name])[: 1 if plain else None]
    dates = [name for name in columns if kinds[name] == "date" and not plain][:MOST_PAIRED_DATES]
    for pair in itertools.combinations(dates, 2):
        # The order only words the name: a model learns the same from a gap and from its negative.
        backwards = (frame[pair[1]] < frame[pair[0]]).sum() > (frame[pair[1]] > frame[pair[0]]).sum()
        start, end = pair[::-1] if backwards else pair
        inputs.append(Input(f"Days from {start} to {end}", "days", (start, end)))
    return _named_apart(inputs, columns)


def values_of(inputs: Sequence[Input], frame: pd.DataFrame) -> Values:
    needed = dict.fromkeys(column for each in inputs for column in each.columns)
    if missing := [column for column in needed if column not in frame]:
        raise ClaimdashError(f"The model needs columns that are not there: {', '.join(missing)}.")
    return {each.name: each.values(frame) for each in inputs}


def _of_column(name: str, kind: Kind, column: pd.Series) -> list[Input]:
    source = (name,)
    if kind == "number":
        return [Input(name, "number", source)]
    if kind == "date":
        return [
            Input(name, "date", source),
            Input(f"Month of {name}", "month", source, pd.Index([BLANK, *calendar.month_name[1:]])),
            Input(f"Weekday of {name}", "weekday", source, pd.Index([BLANK, *calendar.day_name])),
        ]
    distinct = column.cat.categories
    inputs = [
        Input(name, "category", source, distinct.astype(str).difference([BLANK], sort=False).insert(0, BLANK))
    ]
    if kind == "text" and (words := sorted(_words(distinct)[1].dictionary.to_pylist())):
        inputs.append(Input(f"Words in {name}", "words", source, pd.Index(words)))
        inputs.append(Input(f"Length of {name}", "word count", source))
    return inputs


def _named_apart(inputs: list[Input], columns: Sequence[str]) -> tuple[Input, ...]:
    """A file may have its own "Month of Loss" beside "Loss"."""
    return tuple(
        Input(f"{each.name} (derived)", each.form, each.columns, each.levels)
        if each.name in columns and each.columns != (each.name,)
        else each
        for each in inputs
    )


def _used(codes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The categories that these rows have, and each row's place among them. A blank stays -1."""
    if len(codes) > 4 * size:
        return np.arange(size), codes
    used = np.unique(codes[codes >= 0])
    return used, np.where(codes < 0, -1, used.searchsorted(codes))


def _words(cells: pd.Index) -> tuple[np.ndarray, pa.DictionaryArray]:
    """Each run of two letters or more, in lower case, and the text that it is in."""
    pieces = pc.utf8_split_whitespace(
        pc.replace_substring_regex(pc.utf8_lower(texts(cells)), r"[^\pL ]+", " ")
    )
    words = pieces.flatten()
    long = pc.greater(pc.utf8_length(words), 1)
    return pc.list_parent_indices(pieces).filter(long).to_numpy(), words.filter(long).dictionary_encode()


def _days(column: pd.Series) -> np.ndarray:
    """Whole days, so that a claim typed without its time of day gets the same answer."""
    days = (column.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    return np.floor(days).astype(np.float32)


def _digests(labels: Iterable[str]) -> pd.Index:
    return pd.Index(
        [hashlib.blake2s(text.encode(errors="replace"), digest_size=8).hexdigest() for text in labels], object
    )
