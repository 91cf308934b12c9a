"""The report as PowerPoint slides: a chart a slide, with its finding as the title."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from io import BytesIO
from typing import Any, TypeVar

from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from claimdash.export import paging, pictures
from claimdash.export.cells import Cells, cells
from claimdash.export.deck import BODY, BULLETS, Box, Deck, fill, picture, text_box
from claimdash.export.document import Document, Progress, Verbatim
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import text_width

Item = TypeVar("Item")

LEFT, TOP, WIDTH, HEIGHT = BODY
TABLE_ROWS = 60
SPARE = 20  # Points kept free under a table, as the reader's font may wrap a line more.
LONGEST_LEAD = 90  # Points of text that may stand above a chart, sparing a slide of its own.


def write(document: Document, progress: Progress) -> bytes:
    drawn = pictures.draw(document, 620, _picture_size, progress)
    deck = Deck(document)
    for section in document.sections:
        waiting: list[str] = []
        for block in section.blocks:
            if isinstance(block, str):
                waiting.append(block)
            elif isinstance(block, Chart):
                fits = _text_height(waiting, 15) <= LONGEST_LEAD
                _bullets(deck, section.title, [] if fits else waiting)
                title = document.title_of(block)
                _chart(deck, section.title, title, block, drawn.get(block, []), waiting if fits else [])
                waiting = []
        _bullets(deck, section.title, waiting)
        _verbatim(deck, section.title, [block for block in section.blocks if isinstance(block, Verbatim)])
    saved = BytesIO()
    deck.file.save(saved)
    return saved.getvalue()


def _picture_size(height: int) -> tuple[int, int]:
    """A picture in the slide's shape. One that needs more height is drawn larger, and shrinks to fit."""
    height = max(height, 400)
    return min(round(height * WIDTH / HEIGHT), 2000), height


def _letters(size: int) -> int:
    """How many letters of this size go across a slide."""
    return round(1640 / size)


def _text_height(texts: Sequence[str], size: int) -> int:
    return round(sum(1.25 * size * math.ceil(text_width(text) / _letters(size)) + size / 2 for text in texts))


def _bullets(deck: Deck, section: str, texts: list[str]) -> None:
    size = 20 if _text_height(texts, 20) <= HEIGHT else 17
    pieces = [piece for text in texts for piece in _cut(text, 1100)]
    for page in _pages(pieces, lambda text: _text_height([text], size), HEIGHT + len(pieces)):
        for paragraph in fill(deck.slide(section, section, layout=BULLETS).placeholders[1], page, size):
            paragraph.space_before, paragraph.space_after = Pt(0), Pt(size / 2)


def _verbatim(deck: Deck, section: str, blocks: list[Verbatim]) -> None:
    pieces = [(block.label, piece) for block in blocks for piece in _cut(block.text, 2200)]
    for page in _pages(pieces, lambda piece: text_width(piece[1]) + 350, 2600):
        paragraphs = fill(
            text_box(deck.slide(section, section), BODY), [text for each in page for text in each], 11
        )
        for label, text in zip(paragraphs[::2], paragraphs[1::2], strict=True):
            label.runs[0].font.size, label.runs[0].font.bold = Pt(15), True
            text.runs[0].font.name, text.space_after = "Consolas", Pt(12)


def _chart(deck: Deck, section: str, title: str, chart: Chart, pieces: list[bytes], lead: list[str]) -> None:
    caption = deck.style.sentence(chart.caption)
    taken = _text_height(lead, 15)
    box = (LEFT, TOP + taken, WIDTH, HEIGHT - taken)
    if pieces:
        drawings = [partial(picture, png=png, box=box, description=title) for png in pieces]
    else:
        table = cells(chart, deck.style, TABLE_ROWS)
        caption = f"{caption} {table.note}".strip()
        drawings = min((_table_slides(table, size, box) for size in (16, 14, 12)), key=len)
    for place, draw in enumerate(drawings, 1):
        slide = deck.slide(
            section, f"{title} ({place} of {len(drawings)})" if len(drawings) > 1 else title, caption
        )
        if lead and place == 1:
            fill(text_box(slide, (LEFT, TOP - 4, WIDTH, taken)), lead, 15)
        draw(slide)


def _table_slides(table: Cells, size: int, box: Box) -> list[partial[None]]:
    """What draws each slide of the table, in letters of this size."""
    return [
        partial(_table, part=part, rows=[part.rows[0], *rows], size=size, box=box)
        for part in paging.slices(table, _letters(size))
        for height in [partial(_row_height, part, size)]
        for rows in _pages(part.rows[1:], height, box[3] - height(part.rows[0]) - SPARE) or [[]]
    ]


def _row_height(part: paging.Slice, size: int, row: list[str]) -> int:
    return round(size * (1.25 * part.lines(row) + 0.8))


def _table(slide: Any, part: paging.Slice, rows: list[list[str]], size: int, box: Box) -> None:
    table = slide.shapes.add_table(len(rows), len(part.widths), Pt(LEFT + 7), *map(Pt, box[1:])).table
    for column, width in zip(table.columns, part.widths, strict=True):
        column.width = Pt(round((WIDTH - 14) * width / _letters(size)))
    for place, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        row.height = Pt(_row_height(part, size, texts))
        shade = "E3E8F0" if place == 0 else "FFFFFF" if place % 2 else "F5F7FA"
        for cell, text, numeric in zip(row.cells, texts, part.numeric, strict=True):
            [paragraph] = fill(cell, [text or " "], size, bold=place == 0)
            paragraph.alignment = PP_ALIGN.RIGHT if numeric else PP_ALIGN.LEFT
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.fill.solid()
            cell.fill.fore_color.rgb = RGBColor.from_string(shade)


def _pages(items: Sequence[Item], height: Callable[[Item], float], room: float) -> list[list[Item]]:
    pages: list[list[Item]] = []
    used = math.inf
    for item in items:
        if used + height(item) > room:
            pages.append([])
            used = 0
        pages[-1].append(item)
        used += height(item)
    return pages


def _cut(text: str, most: int) -> list[str]:
    """Pieces that each fit a slide, and together are the text."""
    return ["".join(page) for page in _pages(re.findall(r"\S{1,80}\s*", text), text_width, most)]
