"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import fastexcel
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from claimdash.decisions import Layout
from claimdash.errors import ClaimdashError
from claimdash.reading.cells import Cells, Grid, check_width, matches, texts

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 4 * 10**9
MAX_CELLS = 150_000_000
LOCKED = "{} is protected by a password. Open it in Excel, remove the password and save a copy."
ERROR_NAMES = {"NA": "#N/A", "Div0": "#DIV/0!", "Name": "#NAME?", "Null": "#NULL!", "Num": "#NUM!"}
ERROR_NAMES |= {"Ref": "#REF!", "Value": "#VALUE!"}


def grids(data: bytes, layout: Layout, asked: tuple[str, ...], usual: tuple[str, ...]) -> list[Grid]:
    with _opened(data, layout.file) as book:
        layout = replace(layout, sheets=tuple(book.sheet_names))
        by_key = {name.strip().casefold(): name for name in book.sheet_names}
        if asked:
            chosen = [by_key[key] for name in asked if (key := name.strip().casefold()) in by_key]
            if not chosen:
                known = ", ".join(book.sheet_names)
                raise ClaimdashError(f'{layout.file} has no sheet "{asked[0]}". Its sheets are: {known}.')
            return [_grid(book, _load(book, name, "string"), layout) for name in dict.fromkeys(chosen)]
        if usual and set(usual) <= set(book.sheet_names):
            return [_grid(book, _load(book, name, "string"), layout) for name in usual]
        sheets = [_load(book, name, "string") for name in book.sheet_names]
        sheets = [sheet for sheet in sheets if sheet.height and sheet.width]
        sheets = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
        if not sheets:
            raise ClaimdashError(f"{layout.file} is empty: none of its sheets holds anything.")
        sizes = [_table_size(sheet) for sheet in sheets] if len(sheets) > 1 else [0]
        first_large = next(sheet for sheet, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 2)
        skipped = tuple(sheet.name for sheet in sheets if sheet is not first_large)
        return [replace(_grid(book, first_large, layout), skipped=skipped)]


def number_cells(data: bytes, layout: Layout) -> list[np.ndarray]:
    """For each column, which cells the workbook stores as numbers and not as text that looks like one."""
    with _opened(data, layout.file) as book:
        flags = _load(book, layout.sheet or "", "boolean").to_arrow()
    return [column.is_valid().to_numpy(zero_copy_only=False) for column in flags.columns]


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[fastexcel.ExcelReader]:
    if not data.startswith(b"PK") and "EncryptedPackage".encode("utf-16-le") in data:
        raise ClaimdashError(LOCKED.format(name))
    damaged = ClaimdashError(f"{name} is damaged, cut short or not a workbook. Save it again from Excel.")
    try:
        if data.startswith(b"PK"):
            _check_archive(data, name)
        yield fastexcel.read_excel(data)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise damaged from error
    except fastexcel.FastExcelError as error:
        raise (
            ClaimdashError(LOCKED.format(name)) if "password" in str(error).lower() else damaged
        ) from error
    except BaseException as error:
        # A panic in the library's Rust code has no class that can be imported.
        if type(error).__name__ == "PanicException":
            raise damaged from error
        raise


def _check_archive(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()
        if not any(member.startswith("xl/") or member == "content.xml" for member in members):
            raise ClaimdashError(
                f"{name} is a zip archive or a document, not a workbook. Use the CSV or Excel file itself."
            )
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = f"{MAX_UNPACKED_BYTES / 1e9:g} GB"
            raise ClaimdashError(f"{name} unpacks to over the limit of {limit}. Save the sheet as CSV.")
        for member in members:
            with archive.open(member) as part:
                start = part.read(4096)
            if member.endswith("manifest.xml") and b"encryption-data" in start:
                raise ClaimdashError(LOCKED.format(name))
            if corner := re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,12})"', start):
                width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                if width * int(corner[2]) > MAX_CELLS:
                    raise ClaimdashError(
                        f"A sheet of {name} runs to cell {(corner[1] + corner[2]).decode()}, over the "
                        f"limit of {MAX_CELLS:,} cells. Delete its empty rows and columns, or save it as CSV."
                    )


def _load(book: fastexcel.ExcelReader, sheet: str, dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
    return book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype)


def _table_size(sheet: fastexcel.ExcelSheet) -> int:
    """Filled cells after the first of each row, so that a page of notes counts for nothing."""
    filled = sum(column.is_valid().to_numpy(zero_copy_only=False) for column in sheet.to_arrow().columns)
    return int((np.maximum(np.asarray(filled) - 1, 0) ** 1.5).sum())


def _grid(book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet, layout: Layout) -> Grid:
    check_width(layout.file, sheet.width)
    batch, errors = sheet.to_arrow_with_errors()
    columns = [_as_shown(Cells.of(column)) for column in batch.columns]
    # The library rounds numbers to nine decimals as it makes text of them.
    rounded = [at for at, cells in enumerate(columns) if matches(cells.values, r"^-?\d+\.\d{9}$").any()]
    if rounded:
        exact = _load(book, sheet.name, "float").to_arrow()
        for at in rounded:
            shown = columns[at].text()
            cut = pc.and_(exact[at].is_valid(), pc.match_substring_regex(shown, r"^-?(\d+\.\d+|0|[1-9]\d?)$"))
            columns[at] = Cells.of(pc.if_else(cut, exact[at].cast(pa.large_string()), shown))
    failed: dict[int, dict[int, str]] = {}
    for error in errors.errors if errors else ():
        row, at = error.offset_position
        cause = re.search(r"Error\((\w+)\)", error.detail)
        failed.setdefault(at, {})[row] = ERROR_NAMES.get(cause[1] if cause else "", "#ERROR")
    for at, cells in failed.items():
        shown = columns[at].text().to_pylist()
        columns[at] = Cells.of(texts([cells.get(row, text) for row, text in enumerate(shown)]))
    first = sheet.selected_columns[0].absolute_index if columns else 0
    return Grid(replace(layout, sheet=sheet.name), columns, native=True, first_column=first)


def _as_shown(cells: Cells) -> Cells:
    """Truth values and times of day, as Excel shows them."""
    values = pc.replace_substring_regex(
        cells.values, r"^(?:1899-12-3[01]|1904-01-01) (\d\d:\d\d:\d\d)", r"\1"
    )
    return Cells(cells.codes, pc.if_else(matches(values, "^(true|false)$"), pc.ascii_upper(values), values))
