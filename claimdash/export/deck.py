"""A PowerPoint file in the house style, and the ways to put things on its slides."""

import base64
import datetime
import math
from collections.abc import Sequence
from copy import deepcopy
from io import BytesIO
from typing import Any

from lxml import etree
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER as KIND
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from claimdash.export import native, paging, sheets, template
from claimdash.export.cells import printable, shade_colour
from claimdash.export.document import Document, Point
from claimdash.export.template import Box, box_of, holders
from claimdash.export.translation import Plot
from claimdash.plotting.theme import INK, MUTED, lightness, wrap

SECTION, LOGO, COVER_LOGO = (40, 12, 760, 26), (830, 8, 90, 24), (700, 44, 190, 70)
NO_TABLE_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
RULE = (
    f'<a:lnB {nsdecls("a")} w="6350"><a:solidFill><a:srgbClr val="{MUTED[1:]}"><a:alpha '
    'val="45000"/></a:srgbClr></a:solidFill></a:lnB>'
)


class Deck:
    def __init__(self, document: Document) -> None:
        self.style = document.style
        self.file = template.opened(self.style)
        self.layout, self.accents = template.content_layout(self.file), template.accents(self.file)
        self.body, self.ink = template.body_of(self.layout), template.text_colour(self.layout)
        # Sizes are chosen for a slide 540 points high. A template's letters may be wider than Calibri's.
        self.scale = self.file.slide_height / Pt(540)
        self.letter = 0.56 if self.style.template else 0.5
        about = self.file.core_properties
        about.title, about.author = printable(document.title)[:255], printable(self.style.organisation)[:255]
        about.comments = about.last_modified_by = ""
        about.created = about.modified = datetime.datetime.now(datetime.UTC)
        cover = self._slide(template.cover_layout(self.file), document.title, 40, COVER_LOGO)
        under = holders(cover, KIND.SUBTITLE) or holders(cover, KIND.OBJECT, KIND.BODY)
        if under:
            self.write(under[0], [Point(document.subtitle)], 18)
        _without_empty_holders(cover)

    def letters(self, size: float, width: float) -> int:
        """How many letters of this size go across so many points."""
        return max(4, int((width - 15) / (size * self.scale * self.letter)))

    def height_of(self, points: Sequence[Point], size: float, width: float) -> float:
        lines = sum(len(wrap(each, self.letters(size, width - 20), 999)) for each in points)
        return size * self.scale * (1.2 * lines + 0.6 * (len(points) - 1)) + 8

    def slide(self, section: str, title: str, points: Sequence[Point] = ()) -> Any:
        """With the points in its body; or with no body, to leave room for a chart."""
        slide = self._slide(self.layout, title, 26, LOGO)
        if points:
            body = holders(slide, KIND.OBJECT, KIND.BODY)[0]
            template.place(body, self.body)
            self.write(body, points, 20)
        _without_empty_holders(slide)
        for shape in holders(self.layout, KIND.SLIDE_NUMBER, KIND.FOOTER):
            if shape.text.strip():
                own = deepcopy(shape._element)
                own.nvSpPr.cNvPr.id = slide.shapes._next_shape_id
                slide.shapes._spTree.append(own)
        if section != title and not self.style.template:
            self.note(slide, SECTION, [Point(section)], 12)
        return slide

    def _slide(self, layout: Any, title: str, size: int, logo: Box) -> Any:
        slide = self.file.slides.add_slide(layout)
        self.write(holders(slide, KIND.TITLE, KIND.CENTER_TITLE)[0], [Point(title)], size, wider=1.08)
        if self.style.logo and not self.style.template:
            _picture(slide, base64.b64decode(self.style.logo), logo)
        return slide

    def write(self, shape: Any, points: Sequence[Point], most: int, wider: float = 1) -> None:
        """In the largest letters that fit. Their font and colour are the template's."""
        *_, width, height = box_of(shape)
        size = next(
            (each for each in range(most, 9, -1) if self.height_of(points, each, width / wider) <= height),
            min(most, 10),
        )
        frame = shape.text_frame
        frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
        for at, point in enumerate(points):
            paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
            paragraph.space_before, paragraph.space_after = Pt(0.6 * size * self.scale * bool(at)), Pt(0)
            for text, bold in ((point.start, True), (point.text, None)):
                if text:
                    self._run(paragraph, text, size, bold)

    def _run(self, paragraph: Any, text: str, size: float, bold: bool | None) -> Any:
        run = paragraph.add_run()
        run.text = printable(text).replace("\n", " ").replace("\r", "")
        run.font.size, run.font.bold = Pt(round(size * self.scale)), bold
        if self.ink is not None and not paragraph._p.xpath("ancestor::p:sp//p:ph"):
            run.font._rPr.get_or_change_to_solidFill().append(deepcopy(self.ink))
        return run

    def note(self, slide: Any, box: Box, points: Sequence[Point], size: int) -> None:
        self.write(slide.shapes.add_textbox(*_emus(box)), points, size)

    def chart(self, slide: Any, box: Box, plot: Plot, description: str) -> None:
        look = native.Look(round(13 * self.scale), self.accents if self.style.template else ())
        xml, workbook = native.parts(plot, look)
        if self.ink is not None:
            xml = xml.replace(b'<a:schemeClr val="tx1"/>', etree.tostring(self.ink, with_tail=False))
        package = slide.part.package
        part = Part(package.next_partname("/ppt/charts/chart%d.xml"), native.PART_TYPE, package, xml)
        data = Part(package.next_partname("/ppt/embeddings/data%d.xlsx"), sheets.XLSX_TYPE, package, workbook)
        part.relate_to(data, RELATIONSHIP_TYPE.PACKAGE)
        frame = slide.shapes._add_chart_graphicFrame(
            slide.part.relate_to(part, RELATIONSHIP_TYPE.CHART), *_emus(box)
        )
        frame.nvGraphicFramePr.cNvPr.set("descr", printable(description))

    def figures(self, slide: Any, box: Box, names: list[str], values: list[str]) -> None:
        """A line of figures, each large under its name."""
        left, top, width, height = box
        abreast = len(names) if len(names) <= 3 else math.ceil(len(names) / 2)
        tiers = math.ceil(len(names) / abreast)
        table = self._blank_table(
            slide, (left, top + height * 0.1, width, 100 * self.scale * tiers), 2 * tiers, abreast
        )
        for at, (name, value) in enumerate(zip(names, values, strict=True)):
            tier, column = divmod(at, abreast)
            table.cell(2 * tier, column).vertical_anchor = MSO_ANCHOR.BOTTOM
            self._run(table.cell(2 * tier, column).text_frame.paragraphs[0], name, 18, None)
            size = min(40, width / abreast / self.scale / (max(map(len, values)) + 2) / 0.62)
            run = self._run(table.cell(2 * tier + 1, column).text_frame.paragraphs[0], value, size, True)
            run.font.color.theme_color = MSO_THEME_COLOR.ACCENT_1

    def row_height(self, part: paging.Slice, size: int, row: list[str]) -> float:
        return size * self.scale * (1.2 * part.lines(row) + 0.55)

    def table(self, slide: Any, box: Box, part: paging.Slice, lines: list[int], size: int) -> None:
        """The header, and these of the part's lines."""
        left, top, width, _ = box
        table = self._blank_table(slide, (left + 7, top, width - 14, 1), len(lines) + 1, len(part.widths))
        for column, share in zip(table.columns, part.widths, strict=True):
            column.width = Pt((width - 14) * share / sum(part.widths))
        for row, line in zip(table.rows, [-1, *lines], strict=True):
            texts = part.rows[line + 1]
            row.height = Pt(self.row_height(part, size, texts))
            for cell, text, column in zip(row.cells, texts, part.columns, strict=True):
                paragraph = cell.text_frame.paragraphs[0]
                paragraph.alignment = PP_ALIGN.RIGHT if part.table.numeric[column] else PP_ALIGN.LEFT
                run = self._run(paragraph, text or " ", size, line < 0 or line in part.table.strong)
                cell.vertical_anchor, cell.margin_top, cell.margin_bottom = MSO_ANCHOR.MIDDLE, Pt(1), Pt(1)
                if line < 0:
                    cell.fill.solid()
                    cell.fill.fore_color.theme_color = MSO_THEME_COLOR.ACCENT_1
                    run.font.color.rgb = _rgb(INK if lightness(self.accents[0]) > 140 else "#ffffff")
                elif (shade := part.table.shades.get((line, column))) is not None:
                    cell.fill.solid()
                    cell.fill.fore_color.rgb, run.font.color.rgb = (
                        _rgb(shade_colour(shade, self.accents[0])),
                        _rgb(INK),
                    )
                if (line + 1) % part.table.together == 0:
                    cell._tc.get_or_add_tcPr().insert(0, parse_xml(RULE))

    def _blank_table(self, slide: Any, box: Box, rows: int, columns: int) -> Any:
        table = slide.shapes.add_table(rows, columns, *_emus(box)).table
        table._tbl.tblPr[0].text, table.horz_banding = NO_TABLE_STYLE, False
        return table


def _emus(box: Box) -> list[int]:
    return [Pt(each) for each in box]


def _rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])


def _without_empty_holders(slide: Any) -> None:
    for shape in list(slide.placeholders):
        if not (shape.has_text_frame and shape.text_frame.text):
            shape._element.getparent().remove(shape._element)


def _picture(slide: Any, png: bytes, box: Box) -> None:
    left, top, width, height = _emus(box)
    shape = slide.shapes.add_picture(BytesIO(png), left, top)
    scale = min(width / shape.width, height / shape.height)
    shape.width, shape.height = int(shape.width * scale), int(shape.height * scale)
    shape.left = left + (width - shape.width) // 2
    shape._element.nvPicPr.cNvPr.set("descr", "Logo")
