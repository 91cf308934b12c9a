"""The report as a Word document, with real headings, tables and numbered captions."""

import base64
import datetime
from collections import Counter
from io import BytesIO
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.part import Part
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt, RGBColor

from claimdash.export import native, paging, sheets
from claimdash.export.cells import printable, shade_colour
from claimdash.export.document import Document
from claimdash.export.translation import Plot, translated
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import GREY, INK, Style

WIDTH, LOGO = Cm(17), (Cm(4.5), Cm(1.6))
LETTERS = 940  # Of one point, across the page.
MOST_BARS = 36
DRAWING = (
    f'<w:drawing {nsdecls("w", "wp", "a", "c", "r")}><wp:inline><wp:extent cx="{WIDTH}" cy="{{height}}"/>'
    '<wp:docPr id="{id}" name="Chart {id}"/><a:graphic>'
    '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart"><c:chart r:id="{link}"/>'
    "</a:graphicData></a:graphic></wp:inline></w:drawing>"
)


def write(document: Document) -> bytes:
    file = _blank(document)
    if document.style.logo:
        _logo(file.add_picture(BytesIO(base64.b64decode(document.style.logo))))
    file.add_heading(printable(document.title), 0)
    file.add_paragraph(printable(document.subtitle), "Subtitle")
    numbers: Counter[str] = Counter()
    after_page_one = False
    for section in document.sections:
        file.add_heading(printable(section.title), 1).paragraph_format.page_break_before = after_page_one
        after_page_one = (
            len(section.blocks) > 3 and bool(section.headline) and section is document.sections[0]
        )
        if section.headline:
            file.add_paragraph(printable(section.headline), "Headline")
        for block in section.blocks:
            if isinstance(block, Chart):
                _chart(file, document, block, numbers)
            else:
                paragraph = file.add_paragraph()
                paragraph.add_run(printable(block.start)).bold = True
                paragraph.add_run(printable(block.text))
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
    # Charts take their font from the theme. The blank has a stale copy of the styles, and no zoom.
    theme = file.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme._blob = theme.blob.replace(b'"Cambria"', b'"Calibri"')
    file.part.rels.pop(next(key for key, link in file.part.rels.items() if "WithEffects" in link.reltype))
    file.settings.element.find(qn("w:zoom")).set(qn("w:percent"), "100")
    _styles(file.styles, document.style)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    footer.add_run(printable(document.style.organisation or document.title) + "  ·  ")
    _field(footer, "PAGE", 1)
    return file


def _styles(styles: Any, house: Style) -> None:
    for name in ("Source", "Table Text", "Headline"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    # Size, colour, and points before and after.
    looks = {
        "Normal": (11, INK, 0, 7),
        "Title": (26, INK, 6, 6),
        "Subtitle": (12, GREY, 0, 12),
        "Heading 1": (16, house.text_colour, 20, 6),
        "Caption": (11, INK, 12, 5),
        "Source": (9, GREY, 4, 10),
        "Table Text": (9, INK, 2, 2),
        "Headline": (15, INK, 2, 10),
        "Footer": (9, GREY, 0, 0),
    }
    for name, (size, colour, before, after) in looks.items():
        font, spacing = styles[name].font, styles[name].paragraph_format
        font.size, font.color.rgb, font.italic = Pt(size), RGBColor.from_string(colour[1:]), False
        font.name = "Calibri"
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.05
    styles["Headline"].font.bold = True
    styles["Caption"].paragraph_format.keep_with_next = True
    for rule in styles["Title"].element.iter(qn("w:bottom")):
        rule.attrib.pop(qn("w:themeColor"), None)
        rule.set(qn("w:color"), house.colour[1:])


def _chart(file: Any, document: Document, chart: Chart, numbers: Counter[str]) -> None:
    title, shown = printable(document.title_of(chart)), translated(chart, document.style)
    kind = "Figure" if isinstance(shown, Plot) else "Table"
    numbers[kind] += 1
    caption = file.add_paragraph(f"{kind} ", "Caption")
    _field(caption, f"SEQ {kind} \\* ARABIC", numbers[kind])
    caption.add_run(f". {title}")
    source = f"{document.captions[chart]} {getattr(shown, 'note', '')}".strip()
    if isinstance(shown, Plot):
        for piece in shown.pieces(MOST_BARS):
            holder = _plot(file, piece, title)
        holder.paragraph_format.keep_with_next = bool(source)
    else:
        size, parts = min(
            ((size, paging.slices(shown, LETTERS / size)) for size in (9, 7.5)), key=lambda way: len(way[1])
        )
        for place, part in enumerate(parts):
            if place:
                file.add_paragraph("Continued:", "Source").paragraph_format.keep_with_next = True
            _table(file, part, size, document.style, bool(source))
    if source:
        file.add_paragraph(printable(source), "Source")


def _plot(file: Any, plot: Plot, description: str) -> Any:
    xml, workbook = native.parts(plot, native.Look(9))
    package = file.part.package
    part = Part(package.next_partname("/word/charts/chart%d.xml"), native.PART_TYPE, xml, package)
    data = Part(package.next_partname("/word/embeddings/data%d.xlsx"), sheets.XLSX_TYPE, workbook, package)
    part.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)
    bars = len(plot.categories) * (1 if plot.stacked else len(plot.series))
    height = Cm(min(20, 2.6 + 0.55 * bars) if plot.horizontal else 7.2)
    link = file.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
    drawing = parse_xml(DRAWING.format(height=height, id=file.part.next_id, link=link))
    drawing[0].docPr.set("descr", description)
    holder = file.add_paragraph()
    holder.paragraph_format.space_after = Pt(0)
    holder.add_run()._r.append(drawing)
    return holder


def _table(file: Any, part: paging.Slice, size: float, style: Style, has_source: bool) -> None:
    table = file.add_table(len(part.rows), len(part.widths))
    table.autofit = False
    widths = [int(WIDTH * width / sum(part.widths)) for width in part.widths]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    text_style = file.styles["Table Text"].style_id
    short, last = sum(map(part.lines, part.rows)) <= 16, len(part.rows) - 2
    for line, (row, texts) in enumerate(zip(table.rows, part.rows, strict=True), -1):
        row._tr.get_or_add_trPr().extend(
            [_element("cantSplit")] + ([_element("tblHeader")] if line < 0 else [])
        )
        ends_panel = (line + 1) % part.table.together == 0
        for cell, text, width, column in zip(row.cells, texts, widths, part.columns, strict=True):
            cell.width = width
            borders = _element("tcBorders")
            borders.append(_element("bottom", val="single" if ends_panel else "nil", sz="4", color="D9DEE7"))
            cell._tc.get_or_add_tcPr().append(borders)
            shade = 0.1 if line < 0 else part.table.shades.get((line, column))
            if shade is not None:
                cell._tc.tcPr.append(_element("shd", val="clear", fill=shade_colour(shade, style.colour)[1:]))
            paragraph = cell.paragraphs[0]
            paragraph._p.style = text_style  # Setting it by name searches every style, for each cell.
            paragraph.alignment = (
                WD_ALIGN_PARAGRAPH.RIGHT if part.table.numeric[column] else WD_ALIGN_PARAGRAPH.LEFT
            )
            paragraph.paragraph_format.keep_with_next = (
                has_source if line == last else short or line < 0 or not ends_panel
            )
            font = paragraph.add_run(text).font
            font.bold, font.size = line < 0 or line in part.table.strong, Pt(size)


def _logo(picture: Any) -> None:
    scale = min(LOGO[0] / picture.width, LOGO[1] / picture.height)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
    picture._inline.docPr.set("descr", "Logo")


def _field(paragraph: Any, instruction: str, value: int) -> None:
    """A number that Word keeps up to date."""
    field = _element("fldSimple", instr=instruction)
    field.append(paragraph.add_run(str(value))._r)
    paragraph._p.append(field)


def _element(name: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()})
