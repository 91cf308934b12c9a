"""The one way that frames become CSV or xlsx. Text stays text, and a frame's index is not written."""

import codecs
import datetime as dt
import functools
import io
import math
import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from claimdash.errors import ClaimdashError
from claimdash.reading.cells import matches, texts

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_576, 16_384, 32_767
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# What a spreadsheet would calculate. A lone dash, a signed amount and a phone number are not that.
FORMULA = re.compile(r"\s*(?:[=@].|[-+](?![-\s]*$|[\s$£€]*[\d.,' ]+(?:[eE][-+]?\d+)?[\s$£€%]*$))", re.DOTALL)
# A number format for each named column, or for each of its cells by the frame's index.
Patterns = Mapping[str, str | np.ndarray]


def to_csv(frame: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """UTF-8. CSV cannot mark a cell as text, so text that would run as a formula gets an apostrophe first.

    pandas takes five times as long, and Arrow's writer quotes every amount that is held as text.
    """
    columns = [
        pa.concat_arrays(
            [_quoted(_inert(texts([str(name)])), separator), _for_csv(column, separator, decimal)]
        )
        for name, column in frame.items()
    ] or [texts([""])]
    if len(columns) == 1:  # An empty line would be no row at all.
        columns = [pc.replace_substring_regex(columns[0], "^$", '""')]
    columns[-1] = pc.binary_join_element_wise(columns[-1], *texts(["", "\r\n"]))
    lines = pc.binary_join_element_wise(*columns, *texts([separator]))
    data = lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()].to_pybytes()
    # Excel needs the byte-order mark to read anything beyond ASCII.
    return data if data.isascii() else codecs.BOM_UTF8 + data


def _for_csv(column: pd.Series, separator: str, decimal: str) -> pa.Array:
    if column.dtype.kind == "f":
        written, long = (
            pa.array(column).cast(pa.large_string()),
            (column.abs() >= 1e10).to_numpy(bool, na_value=False),
        )
        in_full = [np.format_float_positional(each, trim="-") for each in column[long]]  # Arrow gives 1e+10.
        written = pc.replace_substring(pc.replace_with_mask(written, long, texts(in_full)), ".", decimal)
        return (_quoted(written, separator) if separator == decimal else written).fill_null("")
    distinct = pc.dictionary_encode(texts(column.astype("str")).fill_null(""))
    return _quoted(_inert(distinct.dictionary), separator).take(distinct.indices)


def _inert(cells: pa.Array) -> pa.Array:
    risky = matches(cells, r"^[\s\pZ]*[-+=@]")
    safe = [f"'{each}" if FORMULA.match(each) else each for each in cells.filter(risky).to_pylist()]
    return pc.replace_with_mask(cells, risky, texts(safe))


def _quoted(cells: pa.Array, separator: str) -> pa.Array:
    needs = matches(cells, f'["\\r\\n{re.escape(separator)}]')
    inside = pc.replace_substring(cells.filter(needs), '"', '""')
    return pc.replace_with_mask(
        cells, needs, pc.binary_join_element_wise(*texts(['"']), inside, *texts(['"', ""]))
    )


def to_xlsx(sheets: Mapping[str, pd.DataFrame], number_formats: Patterns | None = None) -> bytes:
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as workbook:
        for name, frame in sheets.items():
            write_sheet(workbook, name, frame, number_formats)
    return output.getvalue()


def write_sheet(
    workbook: xlsxwriter.Workbook,
    name: str,
    frame: pd.DataFrame,
    number_formats: Patterns | None = None,
    top_row: int = 0,
) -> Worksheet:
    """Add a sheet with a frozen header in `top_row`. Its name is changed only as far as Excel requires."""
    if len(frame) + top_row >= EXCEL_ROWS or frame.shape[1] > EXCEL_COLUMNS:
        raise ClaimdashError(
            f"{len(frame):,} rows by {frame.shape[1]:,} columns is too much for Excel. Use CSV."
        )
    sheet = workbook.add_worksheet(_sheet_name(workbook, name))
    look = {"bold": True, "bottom": 1, "bg_color": "#F1F3F5"}
    # Over figures it stands to the right, clear of the filter's button.
    headings = [workbook.add_format(look | own) for own in ({"indent": 1}, {"align": "right", "indent": 2})]
    words = workbook.add_format({"indent": 1})
    shown_as = functools.cache(
        lambda pattern: workbook.add_format({"num_format": pattern}) if pattern else None
    )
    for at, (label, column) in enumerate(frame.items()):
        pattern = (number_formats or {}).get(str(label))
        patterns = pattern[frame.index] if isinstance(pattern, np.ndarray) else np.full(len(column), pattern)
        are_figures = column.dtype.kind in "fiuM"
        write_text(sheet, top_row, at, str(label), headings[are_figures])
        present = np.flatnonzero(column.notna())
        values = column.iloc[present].tolist()
        for row, value, own in zip((present + top_row + 1).tolist(), values, patterns[present], strict=True):
            if isinstance(value, str):
                write_text(sheet, row, at, value, words)
            elif isinstance(value, bool | np.bool_):
                sheet.write_boolean(row, at, bool(value))
            elif isinstance(value, int | float | np.number) and math.isfinite(value):
                # As General, Excel would show a long claim number as 2.01506E+12.
                sheet.write_number(
                    row, at, value, shown_as(own or ("0" if abs(float(value)) >= 1e11 else None))
                )
            elif isinstance(value, dt.datetime) and value.year >= 1900:
                usual = "yyyy-mm-dd hh:mm" if value.time() != dt.time() else "yyyy-mm-dd"
                sheet.write_number(row, at, _day_number(value), shown_as(own or usual))
            elif isinstance(value, dt.time):
                sheet.write_datetime(row, at, value, shown_as(own or "hh:mm:ss"))
            else:
                write_text(sheet, row, at, str(value))
        shown = [f"{value:,.2f}" if isinstance(value, float) else str(value) for value in values[:200]]
        sheet.set_column(at, at, min(60, max([len(str(label)) + 3, *map(len, shown)]) + 2))
    sheet.freeze_panes(top_row + 1, 0)
    if frame.shape[1]:
        sheet.autofilter(top_row, 0, top_row + len(frame), frame.shape[1] - 1)
    return sheet


def _day_number(moment: dt.datetime) -> float:
    """XlsxWriter takes 1 January 1900 for a time of day. Excel counts a 29 February in that year."""
    days = (moment.replace(tzinfo=None) - dt.datetime(1899, 12, 30)) / dt.timedelta(days=1)
    return days - (days < 61)


def write_text(sheet: Worksheet, row: int, column: int, text: str, style: object = None) -> None:
    if len(text) > EXCEL_CHARACTERS:
        raise ClaimdashError(f"A cell in row {row + 1:,} is longer than Excel can hold. Use CSV.")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *([style] if style else []))
    elif text:
        sheet.write_string(row, column, text, style)


def _sheet_name(workbook: xlsxwriter.Workbook, wanted: str) -> str:
    base = " ".join(re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wanted).split())[:31].strip("' ") or "Sheet"
    taken = {sheet.name.lower() for sheet in workbook.worksheets()} | {"history"}
    numbered = (f"{base[:26]} {number}" for number in range(2, len(taken) + 3))
    return next(name for name in (base, *numbered) if name.lower() not in taken)
