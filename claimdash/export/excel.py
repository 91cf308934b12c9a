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
from claimdash.wording import DATE_STYLES, excel_pattern, places

LETTERS = 110  # Across the first sheet.
TOP, CHART_COLUMNS = 3, 12
PARAGRAPH = 2500  # Letters that the tallest row can show.


def write(document: Document) -> bytes:
    saved = BytesIO()
    with xlsxwriter.Workbook(saved, {"in_memory": True}) as workbook:
        workbook.set_properties({"title": document.title, "author": document.style.organisation})
        front = workbook.add_worksheet("Report")
        front.hide_gridlines(2)
        front.set_column(0, 0, LETTERS)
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
            front.insert_image(0, 1, "logo.png", {"image_data": logo, "x_scale": scale, "y_scale": scale})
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
        str(name): excel_pattern(format, places(values, format))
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
    sheets.write_text(sheet, 0, 0, title, workbook.add_format({"bold": True, "font_size": 13}))
    sheets.write_text(sheet, 1, 0, chart.caption, workbook.add_format({"font_color": GREY}))
    beside = chart.numbers.shape[1] + 1
    shown = None if chart.figure is None else translated(chart, document.style)
    if isinstance(shown, Plot):
        drawn = native.drawn(workbook, sheet, shown, native.Look(), TOP, beside + CHART_COLUMNS)
        sheets.write_text(sheet, TOP - 1, beside + CHART_COLUMNS, "The chart's data")
        drawn.set_size(
            {"width": 62 * CHART_COLUMNS, "height": max(380, 24 * len(shown.categories) * shown.horizontal)}
        )
        sheet.insert_chart(TOP, beside, drawn, {"object_position": 3, "description": title})
    elif shown and shown.values:
        _matrix(workbook, sheet, shown, beside, document.style)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return str(sheet.name)


def _matrix(workbook: Any, sheet: Any, matrix: Cells, left: int, style: Style) -> None:
    bold = workbook.add_format({"bold": True, "text_wrap": True})
    sheet.set_column(left, left + len(matrix.header), 16)
    for line, texts in enumerate([matrix.header, *matrix.rows], -1):
        for column, text in enumerate(texts):
            at = (TOP + 1 + line, left + column)
            if (line, column) in matrix.values:
                shade = shade_colour(matrix.shades[line, column], style.colour)
                look = workbook.add_format({"num_format": matrix.pattern, "bg_color": shade})
                sheet.write_number(*at, matrix.values[line, column], look)
            else:
                sheets.write_text(sheet, *at, text, bold if line < 0 else None)
