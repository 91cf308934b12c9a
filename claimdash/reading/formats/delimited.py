"""CSV and its relatives, read in batches so that the whole text is never in memory."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError
from claimdash.memory import require_memory
from claimdash.reading.cells import Cells, Grid, check_width, texts

BATCH_BYTES = 1 << 24
HEAD_BYTES = 1 << 20
HEAD_LINES = 200
DETECTED_BYTES = 1 << 28
MEMORY_A_BYTE, MEMORY_A_CELL = 1.2, 4
MOST_CELLS_A_BYTE = 20
NO_SEPARATOR = "\x1f"


def grid(stream: IO[bytes], layout: Layout) -> Grid:
    name = layout.file
    stream.seek(0)
    encoding = layout.encoding or _encoding(stream.read(DETECTED_BYTES), name)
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
        width = Counter(len(row) for row in _split(lines, separator) if row).most_common(1)[0][0]
        form = _Form(name, encoding, separator, width, bool(declared))
        _check_room(name, *_measured(stream), width)
        columns, widths = _columns(stream, form)
        if (row := _runs_together(columns, form)) is not None:
            columns, widths = _without_quoting(stream, form, row)
    except UnicodeError as error:
        raise ClaimdashError(
            f"{name} mixes text encodings. Save it again as CSV UTF-8.", "encoding"
        ) from error
    except (pa.ArrowInvalid, csv.Error) as error:
        raise ClaimdashError(
            f"{name} cannot be split into rows: it is damaged, mixes text encodings, or has a quotation mark "
            "that is never closed. Save it again as CSV UTF-8."
        ) from error
    if f'{separator} "' in head:
        columns = [_unquoted(cells) for cells in columns]
    shown = None if separator == NO_SEPARATOR else separator
    return Grid(replace(layout, separator=shown, encoding=encoding.lower()), columns, widths=widths)


@dataclass(frozen=True)
class _Form:
    name: str
    encoding: str
    separator: str
    width: int
    skip: bool  # The first line declares the separator.
    quoted: bool = True


def _split(lines: list[str], separator: str, quoted: bool = True) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, quotechar='"' if quoted else None)


def _unquoted(cells: Cells) -> Cells:
    """Without the quotation marks that Arrow leaves, as on a value that has a space before them."""
    return Cells(cells.codes, pc.replace_substring_regex(cells.values, r'^ *"([^"]*)"$', r"\1"))


def _encoding(data: bytes, name: str) -> str:
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        data.translate(None, b"\a\b\x1a\x1b"),
        max_bytes=len(data),
        encoding_era=era,
        exclude_encodings=["big5hkscs"],
    )
    if not found["encoding"]:
        raise ClaimdashError(f"{name} is neither text nor a workbook. Use a CSV, Excel, ods or Parquet file.")
    return found["encoding"].replace("ascii", "utf-8")


def _separator(lines: list[str]) -> str:
    """The mark that splits most lines into one number of cells. In a tie, the one that is rarer in text."""
    counts = {mark: _lines_split(lines, mark) for mark in "\t|;,"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else NO_SEPARATOR


def _lines_split(lines: list[str], mark: str) -> int:
    """None, if the mark is missing from the first line and only ever punctuates: "1,5" or "Smith, J"."""
    rows = [row for row in _split(lines, mark) if row]
    width, count = next(iter(Counter(len(row) for row in rows if len(row) > 1).most_common(1)), (0, 0))
    if not count or len(rows[0]) > 1:
        return count
    first = next(row for row in rows if len(row) == width)
    in_number = first[0][-1:].isdigit() and first[1][:1].isdigit() and mark == ","
    in_prose = width == 2 and not any(re.search(rf"{re.escape(mark)}\S", line) for line in lines)
    return 0 if in_number or in_prose or count < 2 else count


def _measured(stream: IO[bytes]) -> tuple[int, int]:
    """Bytes and lines."""
    stream.seek(0)
    lines = sum(
        block.count(b"\n") or block.count(b"\r") for block in iter(lambda: stream.read(BATCH_BYTES), b"")
    )
    return stream.tell(), lines


def _check_room(name: str, size: int, lines: int, width: int) -> None:
    """Every line takes the room of the widest, however little it holds."""
    check_width(name, width)
    if lines * width > MOST_CELLS_A_BYTE * (size + HEAD_BYTES):
        raise ClaimdashError(
            f"{name} has {width:,} columns, but most lines are nearly empty. Export it again."
        )
    require_memory(name, MEMORY_A_BYTE * size + MEMORY_A_CELL * lines * width)


def _columns(stream: IO[bytes], form: _Form) -> tuple[list[Cells], np.ndarray]:
    """Every line's cells, and how many it has. Lines of another width are parsed apart and put back."""
    encoding, separator, width, skip = form.encoding, form.separator, form.width, form.skip
    stream.seek(0)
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
            quote_char='"' if form.quoted else False,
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
        rows = [next(_split([text], separator, form.quoted), []) for text in ragged.values()]
        widths[list(ragged)] = [len(row) for row in rows]
        _check_room(form.name, stream.tell(), len(widths), int(widths.max()))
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


def _runs_together(columns: list[Cells], form: _Form) -> int | None:
    """The first row in which a stray quotation mark has swallowed lines, and so would lose claims unseen."""
    marks = form.width - 1
    for column in columns if marks else ():
        for code in np.flatnonzero(pc.match_substring(column.values, "\n").to_numpy(zero_copy_only=False)):
            text = column.values[code].as_py()
            lines = text.split("\n")
            whole = sum(line.count(form.separator) == marks for line in lines[1:])
            unclosed = whole >= max(1, len(lines) - 2) and (marks > 2 or not lines[-1] or whole > 2)
            # Closed by a mark in the same column of a later row, as ditto marks are.
            paired = (
                text.count(form.separator) == marks * (len(lines) - 1) and f"{form.separator} " not in text
            )
            if unclosed or paired:
                return int(np.argmax(column.codes == code)) + 1
    return None


def _without_quoting(stream: IO[bytes], form: _Form, row: int) -> tuple[list[Cells], np.ndarray]:
    """Quotation marks as plain text: where they are ditto marks, or in a format that seldom quotes."""
    columns, widths = _columns(stream, replace(form, quoted=False))
    has_dittos = any(cells.matching('^ *" *$').any() for cells in columns)
    if widths.max() > form.width or not (has_dittos or form.separator in "\t|"):
        raise ClaimdashError(
            f"Row {row:,} of {form.name} opens a quotation mark that is not closed, so the rows after it "
            "run together. Remove that mark, or save the file again from a spreadsheet."
        )
    return [_unquoted(cells) for cells in columns], widths
