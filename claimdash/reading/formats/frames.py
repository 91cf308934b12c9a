"""Typed sources, Parquet and DataFrames, as grids, so that they get the same reading as any file."""

import hashlib
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError
from claimdash.reading.cells import Cells, Grid, check_width, texts

MAX_CELLS = 1_000_000_000


def parquet_grid(stream: IO[bytes], layout: Layout) -> Grid:
    try:
        file = pyarrow.parquet.ParquetFile(stream)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        check_cells(layout.file, file)
        columns = [
            _cells(column)
            for name in dict.fromkeys(names)
            for column in file.read([name], use_threads=False).columns
        ]
    except (pa.ArrowException, OSError, ValueError) as error:
        raise ClaimdashError(f"{layout.file} is a damaged Parquet file. Export it again.") from error
    return Grid(layout, columns, native=True, names=sorted(names, key=names.index))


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
    return Grid(Layout(name, digest.hexdigest()), columns, native=True, names=names)


def _cells(column: pa.Array | pa.ChunkedArray) -> Cells:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_timestamp(column.type) and column.type.tz:
        column = pc.local_timestamp(column)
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
    return Cells(encoded.indices.to_numpy(), values.cast(pa.large_string()).fill_null(""))


def _spelled(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "; ".join(map(str, value)) if isinstance(value, list) else "" if value is None else str(value)
