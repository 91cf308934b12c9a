"""Typed sources, Parquet and DataFrames, as grids, so that they get the same reading as any file."""

import hashlib

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError
from claimdash.memory import require_memory
from claimdash.reading.cells import Cells, Grid, check_width, texts
from claimdash.reading.formats import apart

MAX_CELLS = 1_000_000_000
MEMORY_A_CELL = 24


def parquet_grid(data: bytes, layout: Layout) -> Grid:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        check_cells(layout.file, file)
        groups = [file.metadata.row_group(at) for at in range(file.metadata.num_row_groups)]
        cells = file.metadata.num_rows * file.metadata.num_columns
        needed = MEMORY_A_CELL * cells + 2 * sum(group.total_byte_size for group in groups)
        require_memory(layout.file, needed)
        parts = [tables["column"] for _, tables in apart.parse("parquet", data, 4 * needed)]
        names = [name for part in parts for name in part.column_names]
        return Grid(layout, [_cells(column) for part in parts for column in part.columns], names)
    except (apart.ParserError, pa.ArrowException, OSError, ValueError) as error:
        raise ClaimdashError(f"{layout.file} is a damaged Parquet file. Export it again.") from error


def check_cells(name: str, file: pyarrow.parquet.ParquetFile) -> None:
    check_width(name, file.metadata.num_columns)
    if file.metadata.num_rows * file.metadata.num_columns > MAX_CELLS:
        raise ClaimdashError(f"{name} is over the limit of {MAX_CELLS:,} cells. Export fewer rows.")


def frame_grid(frame: pd.DataFrame, name: str) -> Grid:
    check_width(name, frame.shape[1])
    names, columns = [str(label) for label in frame.columns], []
    digest = hashlib.sha256(repr(names).encode())
    for _, series in frame.items():
        try:
            column = pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            column = pa.array(series.map(str, na_action="ignore"), pa.large_string(), from_pandas=True)
        columns.append(cells := _cells(column))
        for part in (cells.codes.tobytes(), *cells.values.buffers()[1:]):
            digest.update(part or b"")
    return Grid(Layout(name, digest.hexdigest()), columns, names)


def _cells(column: pa.Array | pa.ChunkedArray) -> Cells:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        if column.type.value_type in (pa.string(), pa.large_string()):
            return Cells.of_encoded(column)
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type) and column.type.tz:
        # Through pandas, since Arrow has no time zones on Windows.
        column = pa.array(column.to_pandas().dt.tz_localize(None))
    if pa.types.is_duration(column.type):
        column = pa.array(column.to_pandas() / pd.Timedelta(days=1))
    if pa.types.is_nested(column.type) or pa.types.is_boolean(column.type) or "binary" in str(column.type):
        return Cells.of(texts([_spelled(value) for value in column.to_pylist()]))
    if isinstance(column.type, pa.BaseExtensionType):
        return Cells.of(
            pa.array(
                pa.chunked_array([column]).to_pandas().astype("str"), pa.large_string(), from_pandas=True
            )
        )
    if pa.types.is_null(column.type):
        column = column.cast(pa.large_string())
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    values = encoded.dictionary
    if pa.types.is_floating(column.type) and pc.all(pc.equal(pc.floor(values), values)).as_py():
        # Long claim numbers would otherwise be spelled with an exponent.
        values = values.cast(pa.int64()) if pc.max(pc.abs(values)).as_py() < 2**53 else values
    return Cells(encoded.indices.to_numpy(), values.cast(pa.large_string()).fill_null(""), True)


def _spelled(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "; ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
