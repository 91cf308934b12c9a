"""The report as an Excel workbook: its words on the first sheet, then a sheet for each chart's numbers."""

import base64
import math
from io import BytesIO
from typing import Any

import xlsxwriter
from PIL import Image
from xlsxwriter.utility import quote_sheetname

from claimdash.export import sheets
from claimdash.export.cells import are_labels, is_numeric
from claimdash.export.document import Document, Progress, Verbatim
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import GREY, Style, text_width
from claimdash.wording import Format, places

LETTERS = 110  # Across the first sheet.
PARAGRAPH = 2500  # Letters that the tallest row can show.


def write(document: Document, progress: Progress) -> bytes:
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
            for block in section.blocks:
                if isinstance(block, Chart):
                    name = _sheet(workbook, document, block)
                    line(document.title_of(block), link=name, underline=1, font_color="#245c97")
                elif isinstance(block, Verbatim):
                    line(block.label, bold=True)
                    line(block.text)
                else:
                    line(block)
    return saved.getvalue()


def _sheet(workbook: Any, document: Document, chart: Chart) -> str:
    patterns = {
        str(name): _pattern(format, places(values, format), document.style)
        for name, values in chart.numbers.items()
        if is_numeric(values) and (name in chart.formats or not are_labels(values))
        for format in [chart.formats.get(name, "number")]
    }
    name = chart.key.replace("_", " ").replace("-", " ", chart.key.partition(":")[0].count("-"))
    sheet = sheets.write_sheet(workbook, name[:1].upper() + name[1:], chart.numbers, patterns, top_row=3)
    sheets.write_text(
        sheet, 0, 0, document.title_of(chart), workbook.add_format({"bold": True, "font_size": 13})
    )
    sheets.write_text(
        sheet, 1, 0, document.style.sentence(chart.caption), workbook.add_format({"font_color": GREY})
    )
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return str(sheet.name)


def _pattern(format: Format, decimals: int, style: Style) -> str:
    """Excel's code for a format. Excel takes its separators from the reader's own settings."""
    digits = "#,##0" + ("." + "0" * decimals if decimals else "")
    if format == "money":
        return "".join(f"\\{letter}" for letter in style.money_prefix) + digits
    return digits + {"share": "%", "seconds": '" s"'}.get(format, "")
