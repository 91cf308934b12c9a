"""A 16:9 PowerPoint file in the house style, and the ways to put things on its slides."""

import base64
import datetime
from collections.abc import Sequence
from copy import deepcopy
from io import BytesIO
from typing import Any

import pptx
from pptx.dml.color import RGBColor
from pptx.enum.shapes import MSO_CONNECTOR, PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from claimdash.export.cells import printable
from claimdash.export.document import Document
from claimdash.plotting.theme import GREY, INK, text_width

# Left, top, width and height in points, on a slide of 960 by 540.
Box = tuple[int, int, int, int]
SECTION = (40, 14, 760, 22)
TITLE = (40, 34, 880, 66)
BODY = (40, 104, 880, 372)
CAPTION = (40, 480, 830, 50)
NUMBER = (870, 506, 50, 24)
LOGO = (830, 8, 90, 24)
COVER, BULLETS, TITLE_ONLY = 0, 1, 5


class Deck:
    def __init__(self, document: Document) -> None:
        self.style = document.style
        self.file: Any = pptx.Presentation()
        self.file.slide_width, self.file.slide_height = Pt(960), Pt(540)
        about = self.file.core_properties
        about.title, about.author = printable(document.title)[:255], printable(self.style.organisation)[:255]
        about.comments = about.last_modified_by = ""
        about.created = about.modified = datetime.datetime.now(datetime.UTC)
        self._widen_layouts()
        self._cover(document)

    def slide(self, section: str, title: str, caption: str = "", layout: int = TITLE_ONLY) -> Any:
        slide = self.file.slides.add_slide(self.file.slide_layouts[layout])
        length = text_width(title)
        size = 24 if length <= 60 else 22 if length <= 140 else 18 if length <= 180 else 14
        fill(slide.shapes.title, [title], size, bold=True)
        if section != title:
            fill(text_box(slide, SECTION), [section], 12, self.style.text_colour, bold=True)
        if caption:
            fill(text_box(slide, CAPTION), [caption], 11 if text_width(caption) < 420 else 8, GREY)
        if self.style.logo:
            picture(slide, base64.b64decode(self.style.logo), LOGO, "Logo")
        for shape in slide.slide_layout.placeholders:
            if shape.placeholder_format.type == PP_PLACEHOLDER.SLIDE_NUMBER:
                number = deepcopy(shape._element)
                number.nvSpPr.cNvPr.id = 1000
                slide.shapes._spTree.append(number)
        return slide

    def _widen_layouts(self) -> None:
        """The built-in layouts are 4:3. Widened, they also suit slides that the user adds."""
        master = self.file.slide_master
        for layout in (master, *self.file.slide_layouts):
            for shape in layout.placeholders:
                if shape._element.spPr.xfrm is not None:
                    shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
        boxes = {PP_PLACEHOLDER.TITLE: TITLE, PP_PLACEHOLDER.BODY: BODY, PP_PLACEHOLDER.SLIDE_NUMBER: NUMBER}
        for shape in master.placeholders:
            if shape.placeholder_format.type in boxes:
                _place(shape, boxes[shape.placeholder_format.type])

    def _cover(self, document: Document) -> None:
        slide = self.file.slides.add_slide(self.file.slide_layouts[COVER])
        title, subtitle = slide.placeholders
        _place(title, (70, 130, 820, 160))
        _place(subtitle, (70, 316, 820, 110))
        fill(title, [document.title], 40 if text_width(document.title) < 80 else 26, bold=True)
        title.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
        fill(subtitle, [document.subtitle], 18, GREY)
        rule = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, Pt(77), Pt(302), Pt(240), Pt(302)).line
        rule.color.rgb, rule.width = RGBColor.from_string(self.style.colour[1:]), Pt(4)
        if self.style.logo:
            picture(slide, base64.b64decode(self.style.logo), (700, 44, 190, 70), "Logo")


def text_box(slide: Any, box: Box) -> Any:
    return slide.shapes.add_textbox(*map(Pt, box))


def fill(shape: Any, texts: Sequence[str], size: int, colour: str = INK, bold: bool = False) -> list[Any]:
    """Write these paragraphs into a shape or a table's cell, and give them back."""
    frame = shape.text_frame
    frame.word_wrap = True
    for place, text in enumerate(texts):
        paragraph = frame.add_paragraph() if place else frame.paragraphs[0]
        paragraph.alignment = PP_ALIGN.LEFT
        run = paragraph.add_run()
        run.text = printable(text).replace("\n", " ").replace("\r", "")
        run.font.size, run.font.bold, run.font.color.rgb = Pt(size), bold, RGBColor.from_string(colour[1:])
    return list(frame.paragraphs)


def picture(slide: Any, png: bytes, box: Box, description: str) -> None:
    left, top, width, height = map(Pt, box)
    shape = slide.shapes.add_picture(BytesIO(png), left, top)
    scale = min(width / shape.width, height / shape.height)
    shape.width, shape.height = int(shape.width * scale), int(shape.height * scale)
    shape.left = left + (width - shape.width) // 2
    shape._element.nvPicPr.cNvPr.set("descr", printable(description))


def _place(shape: Any, box: Box) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)
