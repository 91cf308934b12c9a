"""The report as a Word document, with real headings, tables and numbered captions."""

import base64
import datetime
from collections import Counter
from io import BytesIO
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from claimdash.export import paging, pictures
from claimdash.export.cells import cells, printable
from claimdash.export.document import Document, Progress, Verbatim
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import GREY, INK, Style

WIDTH, TALLEST, LOGO = Cm(17), Cm(20.5), (Cm(4.5), Cm(1.6))
LETTERS = 104  # Across the page, in a table.
TABLE_ROWS = 200


def write(document: Document, progress: Progress) -> bytes:
    drawn = pictures.draw(document, 1150, lambda height: (880, height), progress)
    file = _blank(document)
    if document.style.logo:
        _fit(file.add_picture(BytesIO(base64.b64decode(document.style.logo))), *LOGO, "Logo")
    file.add_heading(printable(document.title), 0)
    file.add_paragraph(printable(document.subtitle), "Subtitle")
    numbers: Counter[str] = Counter()
    for section in document.sections:
        file.add_heading(section.title, 1)
        for block in section.blocks:
            if isinstance(block, Chart):
                _chart(file, document, block, drawn.get(block, []), numbers)
            elif isinstance(block, Verbatim):
                file.add_heading(block.label, 2)
                file.add_paragraph(printable(block.text), "Code")
            else:
                file.add_paragraph(printable(block))
    saved = BytesIO()
    file.save(saved)
    return saved.getvalue()


def _blank(document: Document) -> Any:
    file = docx.Document()
    about = file.core_properties
    about.title, about.author = printable(document.title)[:255], printable(document.style.organisation)[:255]
    about.comments = about.last_modified_by = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    page = file.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    _styles(file.styles, document.style)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    footer.add_run(printable(document.style.organisation or document.title) + "  ·  ")
    _field(footer, "PAGE", 1)
    return file


def _styles(styles: Any, house: Style) -> None:
    for name in ("Source", "Table Text", "Code"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    # Size, colour, and points before and after.
    looks = {
        "Normal": (11, INK, 0, 7),
        "Title": (26, INK, 6, 6),
        "Subtitle": (12, GREY, 0, 12),
        "Heading 1": (16, house.text_colour, 20, 6),
        "Heading 2": (11, INK, 10, 4),
        "Caption": (11, INK, 12, 5),
        "Source": (9, GREY, 4, 10),
        "Table Text": (9, INK, 2, 2),
        "Code": (8.5, INK, 0, 8),
        "Footer": (9, GREY, 0, 0),
    }
    for name, (size, colour, before, after) in looks.items():
        font, spacing = styles[name].font, styles[name].paragraph_format
        font.size, font.color.rgb, font.italic = Pt(size), RGBColor.from_string(colour[1:]), False
        font.name = "Consolas" if name == "Code" else "Calibri"
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.05
    styles["Caption"].paragraph_format.keep_with_next = True
    for rule in styles["Title"].element.iter(qn("w:bottom")):
        rule.attrib.pop(qn("w:themeColor"), None)
        rule.set(qn("w:color"), house.colour[1:])


def _chart(file: Any, document: Document, chart: Chart, pieces: list[bytes], numbers: Counter[str]) -> None:
    kind = "Figure" if pieces else "Table"
    numbers[kind] += 1
    title = printable(document.title_of(chart))
    caption = file.add_paragraph(f"{kind} ", "Caption")
    _field(caption, f"SEQ {kind} \\* ARABIC", numbers[kind])
    caption.add_run(f". {title}")
    source = document.style.sentence(chart.caption)
    for picture in pieces:
        holder = file.add_paragraph()
        holder.paragraph_format.keep_with_next, holder.paragraph_format.space_after = (
            picture is pieces[-1],
            Pt(0),
        )
        _fit(holder.add_run().add_picture(BytesIO(picture)), WIDTH, TALLEST, title)
    if not pieces:
        table = cells(chart, document.style, TABLE_ROWS)
        source = f"{source} {table.note}".strip()
        for place, part in enumerate(paging.slices(table, LETTERS)):
            if place:
                file.add_paragraph("Continued:", "Source").paragraph_format.keep_with_next = True
            _table(file, part)
    file.add_paragraph(printable(source), "Source")


def _table(file: Any, part: paging.Slice) -> None:
    table = file.add_table(len(part.rows), len(part.widths))
    table.autofit = False
    widths = [int(WIDTH * width / LETTERS) for width in part.widths]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    text_style = file.styles["Table Text"].style_id
    short = sum(map(part.lines, part.rows)) <= 16
    for place, (row, texts) in enumerate(zip(table.rows, part.rows, strict=True)):
        row._tr.get_or_add_trPr().extend([_element("cantSplit")] + [_element("tblHeader")] * (place == 0))
        for cell, text, width, numeric in zip(row.cells, texts, widths, part.numeric, strict=True):
            cell.width = width
            borders = _element("tcBorders")
            borders.append(_element("bottom", val="single", sz="4", color="D9DEE7"))
            cell._tc.get_or_add_tcPr().append(borders)
            if place == 0:
                cell._tc.tcPr.append(_element("shd", val="clear", fill="EEF1F6"))
            paragraph = cell.paragraphs[0]
            paragraph._p.style = text_style  # Setting it by name searches every style, for each cell.
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if numeric else WD_ALIGN_PARAGRAPH.LEFT
            paragraph.paragraph_format.keep_with_next = short or place in (0, len(part.rows) - 1)
            paragraph.add_run(text).bold = place == 0


def _fit(picture: Any, width: int, height: int, description: str) -> None:
    scale = min(width / picture.width, height / picture.height)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
    picture._inline.docPr.set("descr", description)


def _field(paragraph: Any, instruction: str, value: int) -> None:
    """A number that Word keeps up to date."""
    field = _element("fldSimple", instr=instruction)
    field.append(paragraph.add_run(str(value))._r)
    paragraph._p.append(field)


def _element(name: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()})
