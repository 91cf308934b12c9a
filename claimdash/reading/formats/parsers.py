"""The parsers of binary formats. `apart` runs this in a process of its own, which imports little.

It reads a line of JSON and then the file. It writes messages: a line of JSON, then Arrow tables.
"""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa

from claimdash.vocabulary.hints import key

Message = tuple[dict[str, Any], dict[str, Any]]  # Facts, and tables by name.


def sheets(data: bytes, asked: list[str], every_type: bool) -> Iterator[Message]:
    """The sheets' names; then each sheet asked for, or all; then what the XML adds."""
    import fastexcel

    from claimdash.reading.formats import xlsx

    zipped = data.startswith(b"PK")
    data = xlsx.with_plain_numbers(data) if zipped else data
    book = fastexcel.read_excel(data)
    yield {"sheets": book.sheet_names}, {}
    by_key = {key(name): name for name in book.sheet_names}
    chosen = [
        name if name in book.sheet_names else by_key[key(name)] for name in asked if key(name) in by_key
    ]
    with ThreadPoolExecutor(1) as pool:
        extras = pool.submit(xlsx.extras, data) if zipped else None
        for name in dict.fromkeys(chosen if asked else book.sheet_names):
            try:
                yield _sheet(book, name, every_type)
            except fastexcel.CalamineError as error:
                if "error value" not in str(error):
                    raise
                book = fastexcel.read_excel(xlsx.with_known_errors(data))
                yield _sheet(book, name, every_type)
        yield extras.result() if extras else {}, {}


def _sheet(book: Any, name: str, every_type: bool) -> Message:
    """The cells as text. Where text loses something, the sheet is loaded again as another type."""
    import pyarrow.compute as pc

    def load(dtype: str) -> Any:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)

    def shown(columns: list[Any], pattern: str, share: float = 0.0) -> list[int]:
        counts = [pc.sum(pc.match_substring_regex(each.dictionary, pattern)).as_py() or 0 for each in columns]
        return [at for at, count in enumerate(counts) if count > share * len(columns[at].dictionary)]

    sheet = load("string")
    if not sheet.height or not sheet.width:
        return {"name": name, "visible": False}, {}
    batch, errors = sheet.to_arrow_with_errors()
    facts = {
        "name": name,
        "visible": sheet.visible == "visible",
        "first_column": sheet.selected_columns[0].absolute_index,
        "errors": [(*error.offset_position, error.detail) for error in (errors.errors if errors else ())],
    }
    columns = [pc.dictionary_encode(column) for column in batch.columns]
    del sheet, batch
    fine = shown(columns, r"^-?\d+\.\d{4,}$")
    wanted = {
        "float": shown(columns, r"^-?\d+\.\d{9}$"),  # Text has nine decimals at most.
        "boolean": [
            at for at in shown(columns, r"^-?[1-9]\d{0,2}\.\d{3}$") if at not in fine
        ],  # Typed or stored?
        "duration": shown(
            columns, r"^190[0-9]-\d\d-\d\d \d", 0.3
        ),  # No claim is that old: these are numbers.
    }
    wanted["boolean"] = list(range(len(columns))) if every_type else wanted["boolean"]
    tables = {"text": pa.record_batch(columns, [str(at) for at in range(len(columns))])}
    for dtype, places in wanted.items():
        if places:
            tables[dtype] = load(dtype).to_arrow().select(places).rename_columns(list(map(str, places)))
    return facts, tables


def parquet(data: bytes) -> Iterator[Message]:
    """A column at a time. Repeated text stays encoded, since it can unpack to far more than the file."""
    import pyarrow.parquet

    schema = pyarrow.parquet.read_schema(pa.BufferReader(data))
    texts = [each.name for each in schema if each.type in (pa.string(), pa.large_string())]
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=texts)
    for name in dict.fromkeys(name for name in schema.names if not name.startswith("__index_level_")):
        yield {}, {"column": file.read([name], use_threads=False).unify_dictionaries()}


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    parse: Any = {"sheets": sheets, "parquet": parquet}[request.pop("parser")]
    output = sys.stdout.buffer
    for facts, tables in parse(sys.stdin.buffer.read(), **request):
        output.write(json.dumps([facts, list(tables)]).encode() + b"\n")
        for table in tables.values():
            with pa.ipc.new_stream(output, table.schema) as stream:
                stream.write(table)
    output.flush()


if __name__ == "__main__":
    main()
