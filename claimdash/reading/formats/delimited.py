"""CSV and its relatives, read in batches so that the whole text is never in memory."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from claimdash.decisions import SEPARATORS, Layout
from claimdash.errors import ClaimdashError
from claimdash.reading.cells import Cells, Grid, check_width, texts

BATCH_BYTES = 1 << 24
HEAD_BYTES = 1 << 20
HEAD_LINES = 200
NO_SEPARATOR = "\x1f"


def grid(stream: IO[bytes], layout: Layout) -> Grid:
    name = layout.file
    encoding = layout.encoding or _encoding(stream, name)
    stream.seek(0)
    try:
        head = stream.read(HEAD_BYTES).decode(encoding, "ignore").lstrip("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise ClaimdashError(f'"{encoding}" is not a text encoding. Use one such as windows-1252.') from error
    declared = re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE)
    lines = list(islice(io.StringIO(head, newline=""), bool(declared), HEAD_LINES))
    if not "".join(lines).strip():
        raise ClaimdashError(f"{name} is empty. Export it again.")
    try:
        separator = layout.separator or (declared[1] if declared else _separator(lines))
        if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
            raise ClaimdashError(f"{separator!r} cannot be a separator. Use one character, such as ; or |.")
        widths = Counter(len(row) for row in _split(lines, separator) if row)
        check_width(name, max(widths))
        stream.seek(0)
        columns, counted = _columns(stream, encoding, separator, widths.most_common(1)[0][0], bool(declared))
    except UnicodeError as error:
        raise ClaimdashError(f"{name} mixes text encodings. Save it again as CSV UTF-8.") from error
    except (pa.ArrowInvalid, csv.Error) as error:
        raise ClaimdashError(
            f"{name} cannot be split into rows: it is damaged, mixes text encodings, or has a quotation mark "
            "that is never closed. Save it again as CSV UTF-8."
        ) from error
    _check_quotes(name, columns, separator)
    if f'{separator} "' in head:
        columns = [_unquoted(cells) for cells in columns]
    shown = None if separator == NO_SEPARATOR else separator
    return Grid(replace(layout, separator=shown, encoding=encoding.lower()), columns, widths=counted)


def _split(lines: list[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _unquoted(cells: Cells) -> Cells:
    """Arrow leaves the quotation marks on a value that has a space before them."""
    return Cells(cells.codes, pc.replace_substring_regex(cells.values, r'^ +"([^"]*)"$', r"\1"))


def _encoding(stream: IO[bytes], name: str) -> str:
    """Judged on the first stretch that is more than plain ASCII, which may come late in a large file."""
    stream.seek(0)
    while (block := stream.read(HEAD_BYTES)) and block.isascii() and b"\0" not in block:
        pass
    if not block:
        return "utf-8"
    stream.seek(max(0, stream.tell() - len(block) - HEAD_BYTES))
    block = stream.read(3 * HEAD_BYTES)
    # Big5 would otherwise claim Western files that have only an accent or two.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(block, max_bytes=len(block), encoding_era=era, exclude_encodings=["big5hkscs"])
    if not found["encoding"]:
        raise ClaimdashError(f"{name} is neither text nor a workbook. Use a CSV, Excel, ods or Parquet file.")
    return found["encoding"]


def _separator(lines: list[str]) -> str:
    """The mark that splits header and rows alike. Decimal commas and item lists never split the header."""
    scores = {}
    for mark in SEPARATORS:
        rows = [row for row in _split(lines, mark) if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths:
            width, count = widths.most_common(1)[0]
            first = next(at for at, row in enumerate(rows) if len(row) >= width)
            between_digits = rows[first][0][-1:].isdigit() and rows[first][1][:1].isdigit()
            in_prose = width == 2 and not any(re.search(rf"{re.escape(mark)}\S", line) for line in lines)
            under_title = (
                not between_digits and not in_prose and widths.total() > max(1, (len(rows) - first) / 2)
            )
            scores[mark] = count if len(rows[0]) > 1 or under_title else 0
    best = [mark for mark, score in scores.items() if score and score == max(scores.values())]
    if len(best) > 1:
        dialect = clevercsv.Detector().detect("".join(lines[:40])[:20_000], delimiters=best)
        return dialect.delimiter if dialect and dialect.delimiter else best[-1]
    return best[0] if best else NO_SEPARATOR


def _columns(
    stream: IO[bytes], encoding: str, separator: str, width: int, skip: bool
) -> tuple[list[Cells], np.ndarray]:
    """Every line's cells, and how many it has. Lines of another width are parsed apart and put back."""
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1 - skip] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    pieces: list[list[Cells]] = [[Cells.of(texts([]))] for _ in names]
    with pyarrow.csv.open_csv(
        _KeptOpen(stream),
        pyarrow.csv.ReadOptions(
            use_threads=False, block_size=BATCH_BYTES, skip_rows=skip, column_names=names, encoding=encoding
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    ) as batches:
        for batch in batches:
            for column, cells in zip(pieces, batch.columns, strict=True):
                column.append(Cells.of(cells))
    even = sum(len(piece.codes) for piece in pieces[0])
    widths = np.full(even + len(ragged), width, np.int32)
    order: np.ndarray | slice = slice(None)
    if ragged:
        rows = [next(_split([text], separator), []) for text in ragged.values()]
        widths[list(ragged)] = [len(row) for row in rows]
        check_width("A line of this file", widths.max())
        pieces += [[Cells(np.zeros(even, np.uint8), texts([""]))] for _ in range(width, widths.max())]
        for index, column in enumerate(pieces):
            column.append(Cells.of(texts([row[index] if index < len(row) else "" for row in rows])))
        late = np.zeros(len(widths), bool)
        late[list(ragged)] = True
        order = np.where(late, even + np.cumsum(late), np.cumsum(~late)) - 1
    columns = []
    while pieces:
        columns.append(Cells.stack(pieces.pop(0)).take(order))
        pa.default_memory_pool().release_unused()
    return columns, widths


class _KeptOpen(io.RawIOBase):
    """Arrow closes what it reads, and the stream is not ours to close."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.read = stream.read  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True


def _check_quotes(name: str, columns: list[Cells], separator: str) -> None:
    """A stray quotation mark swallows the lines after it, which would lose claims unseen."""
    for column in columns if len(columns) > 1 else ():
        for code in np.flatnonzero(pc.match_substring(column.values, "\n").to_numpy(zero_copy_only=False)):
            lines = column.values[code].as_py().split("\n")
            whole = sum(line.count(separator) == len(columns) - 1 for line in lines[1:])
            if whole >= max(1, len(lines) - 2) and (len(columns) > 3 or not lines[-1] or whole > 2):
                row = np.argmax(column.codes == code) + 1
                raise ClaimdashError(
                    f"Row {row:,} of {name} opens a quotation mark that is not closed, so the rows after it "
                    "run together. Remove that mark, or save the file again from a spreadsheet."
                )
