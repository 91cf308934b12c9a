"""The report as 16:9 PowerPoint slides: a chart a slide, with its finding as the title."""

import base64
import datetime
import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from io import BytesIO
from typing import Any, TypeVar

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from claimdash.charts.chart import Chart
from claimdash.charts.theme import INK, text_width
from claimdash.export import paging, pictures
from claimdash.export.cells import cells, printable
from claimdash.export.document import Document, Progress, Verbatim

Item = TypeVar("Item")

# Left, top, width and height in points, on a slide of 960 by 540.
SECTION = (40, 14, 760, 22)
TITLE = (40, 34, 880, 66)
BODY = (40, 104, 880, 372)
CAPTION = (40, 480, 830, 50)
NUMBER = (870, 506, 50, 24)
LOGO = (830, 8, 90, 28)
COVER, TEXT, TITLE_ONLY = 0, 1, 5
LETTERS = 132  # Across the slide, in a table.
TABLE_ROWS = 60
GREY = "#525c6b"


def write(document: Document, progress: Progress) -> bytes:
    drawn = pictures.draw(document, 620, _picture_size, progress)
    deck = _blank(document)
    _cover(deck, document)
    for section in document.sections:
        for is_text, blocks in itertools.groupby(section.blocks, lambda block: isinstance(block, str)):
            if is_text:
                _paragraphs(deck, document, section.title, [str(block) for block in blocks])
                continue
            for block in blocks:
                if isinstance(block, Verbatim):
                    _verbatim(deck, document, section.title, block)
                elif isinstance(block, Chart):
                    _chart(deck, document, section.title, block, drawn.get(block, []))
    saved = BytesIO()
    deck.save(saved)
    return saved.getvalue()


def _picture_size(height: int) -> tuple[int, int]:
    """A picture in the slide's shape. One that needs more height is drawn larger, and shrinks to fit."""
    height = max(height, 400)
    return min(round(height * BODY[2] / BODY[3]), 2000), height


def _blank(document: Document) -> Any:
    deck = pptx.Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    about = deck.core_properties
    about.title, about.author = printable(document.title)[:255], printable(document.style.organisation)[:255]
    about.comments = about.last_modified_by = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    # The built-in layouts are 4:3. They are widened, so that slides added later fit too.
    for layout in (deck.slide_master, *deck.slide_layouts):
        for shape in layout.placeholders:
            if shape._element.spPr.xfrm is not None:
                shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
    boxes = {PP_PLACEHOLDER.TITLE: TITLE, PP_PLACEHOLDER.BODY: BODY, PP_PLACEHOLDER.SLIDE_NUMBER: NUMBER}
    for shape in deck.slide_master.placeholders:
        if shape.placeholder_format.type in boxes:
            _place(shape, boxes[shape.placeholder_format.type])
    return deck


def _cover(deck: Any, document: Document) -> None:
    slide = deck.slides.add_slide(deck.slide_layouts[COVER])
    title, subtitle = slide.placeholders
    _place(title, (70, 130, 820, 160))
    _place(subtitle, (70, 316, 820, 110))
    _write(title, [document.title], 40 if text_width(document.title) < 80 else 26, bold=True)
    title.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
    _write(subtitle, [document.subtitle], 18, GREY)
    rule = slide.shapes.add_connector(1, Pt(77), Pt(302), Pt(240), Pt(302)).line
    rule.color.rgb, rule.width = RGBColor.from_string(document.style.colour[1:]), Pt(4)
    if document.style.logo:
        _picture(slide, base64.b64decode(document.style.logo), (700, 44, 190, 70), "Logo")


def _slide(deck: Any, document: Document, section: str, title: str, layout: int = TITLE_ONLY) -> Any:
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    length = text_width(title)
    _write(slide.shapes.title, [title], 24 if length <= 130 else 19 if length <= 170 else 14, bold=True)
    if section != title:
        _write(_box(slide, SECTION), [section], 12, document.style.text_colour, bold=True)
    if document.style.logo:
        _picture(slide, base64.b64decode(document.style.logo), LOGO, "Logo")
    for shape in slide.slide_layout.placeholders:
        if shape.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER:
            number = deepcopy(shape._element)
            number.nvSpPr.cNvPr.id = 1000
            slide.shapes._spTree.append(number)
    return slide


def _paragraphs(deck: Any, document: Document, section: str, texts: list[str]) -> None:
    pieces = [piece for text in texts for piece in _cut(text, 1100)]
    for page in _pages(pieces, lambda text: 22 * math.ceil(text_width(text) / 92) + 10, BODY[3]):
        body = _slide(deck, document, section, section, TEXT).placeholders[1]
        _write(body, page, 18)
        for paragraph in body.text_frame.paragraphs:
            paragraph.space_before, paragraph.space_after = Pt(0), Pt(10)


def _verbatim(deck: Any, document: Document, section: str, block: Verbatim) -> None:
    for piece in _cut(block.text, 2400):
        box = _box(_slide(deck, document, section, block.label), BODY)
        _write(box, [piece], 16 if text_width(piece) < 800 else 11)
        box.text_frame.paragraphs[0].runs[0].font.name = "Consolas"


def _chart(deck: Any, document: Document, section: str, chart: Chart, pieces: list[bytes]) -> None:
    title, caption = document.title_of(chart), document.style.sentence(chart.caption)

    def start(place: int, count: int, caption: str) -> Any:
        slide = _slide(deck, document, section, f"{title} ({place} of {count})" if count > 1 else title)
        _write(_box(slide, CAPTION), [caption], 11 if text_width(caption) < 420 else 8, GREY)
        return slide

    for place, picture in enumerate(pieces, 1):
        _picture(start(place, len(pieces), caption), picture, BODY, printable(title))
    if pieces:
        return
    table = cells(chart, document.style, TABLE_ROWS)
    pages = [(part, rows) for part in paging.slices(table, LETTERS) for rows in _table_pages(part)]
    for place, (part, rows) in enumerate(pages, 1):
        _table(start(place, len(pages), f"{caption} {table.note}".strip()), part, [part.rows[0], *rows])


def _table_pages(part: paging.Slice) -> Iterator[list[list[str]]]:
    room = BODY[3] - _row_height(part, part.rows[0])
    return _pages(part.rows[1:], lambda row: _row_height(part, row), room)


def _row_height(part: paging.Slice, row: list[str]) -> int:
    return 15 * part.lines(row) + 9


def _table(slide: Any, part: paging.Slice, rows: list[list[str]]) -> None:
    table = slide.shapes.add_table(len(rows), len(part.widths), Pt(47), *map(Pt, BODY[1:])).table
    for column, width in zip(table.columns, part.widths, strict=True):
        column.width = Pt(round(866 * width / LETTERS))
    for place, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        row.height = Pt(_row_height(part, texts))
        shade = "E3E8F0" if place == 0 else "FFFFFF" if place % 2 else "F5F7FA"
        for cell, text, numeric in zip(row.cells, texts, part.numeric, strict=True):
            _write(cell, [" ".join(text.split()) or " "], 12, bold=place == 0)
            cell.text_frame.paragraphs[0].alignment = PP_ALIGN.RIGHT if numeric else PP_ALIGN.LEFT
            cell.fill.solid()
            cell.fill.fore_color.rgb = RGBColor.from_string(shade)


def _pages(items: Sequence[Item], height: Callable[[Item], float], room: float) -> Iterator[list[Item]]:
    page: list[Item] = []
    for item in items:
        if page and sum(map(height, [*page, item])) > room:
            yield page
            page = []
        page.append(item)
    yield page


def _cut(text: str, most: int) -> list[str]:
    """Pieces that each fit a slide, and together are the text."""
    words = re.findall(r"\S{1,80}\s*", text)
    return ["".join(page) for page in _pages(words, text_width, most)]


def _box(slide: Any, box: tuple[int, ...]) -> Any:
    return slide.shapes.add_textbox(*map(Pt, box))


def _place(shape: Any, box: tuple[int, ...]) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)


def _write(shape: Any, texts: Sequence[str], size: int, colour: str = INK, bold: bool = False) -> None:
    frame = shape.text_frame
    frame.word_wrap = True
    for place, text in enumerate(texts):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.LEFT
        run = paragraph.add_run()
        run.text = printable(text).replace("\n", " ").replace("\r", "")
        run.font.size, run.font.bold, run.font.color.rgb = Pt(size), bold, RGBColor.from_string(colour[1:])


def _picture(slide: Any, png: bytes, box: tuple[int, ...], description: str) -> None:
    left, top, width, height = map(Pt, box)
    picture = slide.shapes.add_picture(BytesIO(png), left, top)
    scale = min(width / picture.width, height / picture.height)
    picture.width, picture.height = int(picture.width * scale), int(picture.height * scale)
    picture.left = left + (width - picture.width) // 2
    picture._element.nvPicPr.cNvPr.set("descr", description)
