"""The report as an Excel workbook: its words first, then a sheet for each chart with its numbers."""

import base64
import math
from io import BytesIO
from typing import Any

import xlsxwriter
from PIL import Image
from xlsxwriter.utility import quote_sheetname

from claimdash.export import native, sheets
from claimdash.export.cells import Cells, are_labels, is_numeric, shade_colour
from claimdash.export.document import Document
from claimdash.export.translation import Plot, translated
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import GREY, Style, text_width, wrap
from claimdash.wording import DATE_STYLES, excel_pattern

LETTERS = 88  # Across the first sheet, and a page.
TOP, CHART_COLUMNS = 3, 12
A4, ROW_PIXELS, LONG_TABLE = 9, 20, 120
PARAGRAPH = 2500  # Letters that the tallest row can show.


def write(document: Document) -> bytes:
    saved = BytesIO()
    with xlsxwriter.Workbook(saved, {"in_memory": True}) as workbook:
        workbook.set_properties({"title": document.title, "author": document.style.organisation})
        front = workbook.add_worksheet("Report")
        front.hide_gridlines(2)
        front.set_column(0, 0, LETTERS)
        front.set_paper(A4)
        front.fit_to_pages(1, 0)
        rows = 0

        def line(text: str, size: int = 11, link: str = "", **look: object) -> None:
            nonlocal rows
            style = workbook.add_format({"text_wrap": True, "valign": "top", "font_size": size, **look})
            for start in range(0, len(text), PARAGRAPH):
                piece = text[start : start + PARAGRAPH]
                if link:
                    front.write_url(rows, 0, f"internal:{quote_sheetname(link)}!A1")
                sheets.write_text(front, rows, 0, piece, style)
                front.set_row(rows, size * 1.4 * math.ceil(text_width(piece) * size / 11 / LETTERS) + 4)
                rows += 1

        line(document.title, 20, bold=True)
        line(document.subtitle, font_color=GREY)
        if document.style.logo:
            logo = BytesIO(base64.b64decode(document.style.logo))
            scale = 48 / Image.open(logo).height
            front.set_row(rows, 44)
            front.insert_image(rows, 0, "logo.png", {"image_data": logo, "x_scale": scale, "y_scale": scale})
            rows += 1
        for section in document.sections:
            rows += 1
            line(section.title, 14, bold=True, font_color=document.style.text_colour)
            line(section.headline, 13, bold=True)
            for block in section.blocks:
                if isinstance(block, Chart):
                    name = _sheet(workbook, document, block)
                    line(document.title_of(block), link=name, underline=1, font_color="#245c97")
                else:
                    line(str(block))
    return saved.getvalue()


def _sheet(workbook: Any, document: Document, chart: Chart) -> str:
    patterns = {
        str(name): excel_pattern(values, format)
        for name, values in chart.numbers.items()
        if is_numeric(values) and (name in chart.formats or not are_labels(values))
        for format in [chart.formats.get(name, "number")]
    }
    patterns |= dict.fromkeys(
        map(str, chart.numbers.select_dtypes("datetime")), DATE_STYLES[document.style.dates][1]
    )
    title = document.title_of(chart)
    sheet = sheets.write_sheet(
        workbook, wrap(title, 31, 9)[0].rstrip(",:"), chart.numbers, patterns, top_row=TOP
    )
    beside = chart.numbers.shape[1] + 1
    right, bottom = beside + CHART_COLUMNS - 1, TOP + len(chart.numbers)
    shown = None if chart.figure is None else translated(chart, document.style)
    if isinstance(shown, Plot):
        drawn = native.drawn(workbook, sheet, shown, native.Look(), TOP, beside + CHART_COLUMNS)
        sheets.write_text(sheet, TOP - 1, beside + CHART_COLUMNS, "The chart's data")
        height = max(380, 24 * len(shown.categories) * shown.horizontal)
        drawn.set_size({"width": 62 * CHART_COLUMNS, "height": height})
        # A curve's points would fill pages.
        bottom = max(TOP + height // ROW_PIXELS + 1, bottom if len(chart.numbers) <= LONG_TABLE else 0)
        sheet.insert_chart(TOP, beside, drawn, {"object_position": 3, "description": title})
    elif shown and shown.values:
        _matrix(workbook, sheet, shown, beside, document.style)
        right = beside + len(shown.header) - 1
    else:
        right = max(beside - 2, 7)
    _heading(workbook, sheet, 0, right, title, {"bold": True, "font_size": 13})
    _heading(workbook, sheet, 1, right, chart.caption, {"font_color": GREY, "font_size": 11})
    sheet.print_area(0, 0, bottom, right)
    sheet.repeat_rows(TOP)
    sheet.set_paper(A4)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return str(sheet.name)


def _heading(workbook: Any, sheet: Any, row: int, right: int, text: str, look: dict[str, Any]) -> None:
    """Wrapped across the columns that are printed, each of which holds ten letters or more."""
    style = workbook.add_format(look | {"text_wrap": True, "valign": "top"})
    sheet.merge_range(row, 0, row, right, "", style)
    sheets.write_text(sheet, row, 0, text, style)
    lines = math.ceil(text_width(text) * look["font_size"] / 11 / (10 * (right + 1))) or 1
    sheet.set_row(row, min(1.4 * look["font_size"] * lines, 409))


def _matrix(workbook: Any, sheet: Any, matrix: Cells, left: int, style: Style) -> None:
    bold = workbook.add_format({"bold": True, "text_wrap": True})
    sheet.set_column(left, left, min(60, max(16, *(text_width(row[0]) + 1 for row in matrix.rows))))
    sheet.set_column(left + 1, left + len(matrix.header), 16)
    for line, texts in enumerate([matrix.header, *matrix.rows], -1):
        for column, text in enumerate(texts):
            at = (TOP + 1 + line, left + column)
            if (line, column) in matrix.values:
                shade = shade_colour(matrix.shades[line, column], style.colour)
                look = workbook.add_format({"num_format": matrix.pattern, "bg_color": shade})
                sheet.write_number(*at, matrix.values[line, column], look)
            else:
                sheets.write_text(sheet, *at, text, bold if line < 0 else None)
