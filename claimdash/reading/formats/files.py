"""Tell a file's format from its content, and open it as grids of text."""

import gzip
import hashlib
import io
import re
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, cast

from claimdash.decisions import FileOptions, Layout
from claimdash.errors import ClaimdashError
from claimdash.reading.cells import Grid
from claimdash.reading.formats import delimited, frames, workbook
from claimdash.reading.formats.limits import check_size, check_unpacked

FORMATS = "Use a CSV, Excel, ods or Parquet file."
NOT_TABLES = {
    rb"%PDF": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"Rar!|7z\xbc\xaf|BZh\d1AY|\xfd7zXZ": "a compressed archive",
    rb"(?i)(\xef\xbb\xbf)?\s*(<(\?xml|!doctype|!--|html|table|meta|head|body|div|style)|mime-version)": (
        "a web page or XML, whatever its name says (Excel can open it and save it as xlsx)"
    ),
    rb'\s*(\[\s*)?\{\s*"': "JSON",
}


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes = field(repr=False)


File = str | Path | Upload


def pasted(text: str) -> Upload:
    """Cells copied from a spreadsheet, as a file."""
    return Upload("Pasted cells", text.encode("utf-8-sig", "replace"))


def name_of(file: File) -> str:
    return file.name if isinstance(file, Upload) else Path(file).name


def open_bytes(file: File) -> IO[bytes]:
    if isinstance(file, Upload):
        return io.BytesIO(file.data)
    try:
        return Path(file).open("rb")
    except OSError as error:
        raise ClaimdashError(f"{file} cannot be opened: {error.strerror}.") from error


def digest_of(file: File) -> str:
    with open_bytes(file) as stream:
        return hashlib.file_digest(cast(io.BytesIO, stream), "sha256").hexdigest()


def size_of(file: File) -> int:
    return len(file.data) if isinstance(file, Upload) else Path(file).stat().st_size


def grids(file: File, options: FileOptions, every_type: bool = False) -> list[Grid]:
    """A text file's cells, or those of a workbook's sheets."""
    name = name_of(file)
    with open_bytes(file) as opened:
        stream = opened if opened.seekable() else io.BytesIO(opened.read())
        start, size = stream.read(512), stream.seek(0, io.SEEK_END)
        if not size:
            raise ClaimdashError(f"{name} is empty. Export it again.")
        check_size(name, size)
        for pattern, what in NOT_TABLES.items():
            if re.match(pattern, start):
                raise ClaimdashError(f"{name} is {what}. {FORMATS}")
        stream.seek(0)
        layout = Layout(name, hashlib.file_digest(cast(io.BytesIO, stream), "sha256").hexdigest())
        stream.seek(0)
        if start.startswith(workbook.SIGNATURES):
            return workbook.grids(stream.read(), layout, options.sheets, every_type)
        if start.startswith(b"PAR1") and b"\x15" in start[:8]:
            return [frames.parquet_grid(stream.read(), layout)]
        layout = replace(layout, separator=options.separator, encoding=options.encoding)
        if start.startswith(b"\x1f\x8b"):
            return [_unpacked(stream, layout)]
        return [delimited.grid(stream, layout)]


def _unpacked(stream: IO[bytes], layout: Layout) -> Grid:
    try:
        with gzip.open(stream) as text:
            while text.read(1 << 24):
                check_unpacked(layout.file, text.tell())
            return delimited.grid(cast(IO[bytes], text), layout)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ClaimdashError(f"{layout.file} is damaged or cut short. Get a new copy.") from error
