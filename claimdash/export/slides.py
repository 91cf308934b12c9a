"""The report as PowerPoint slides: a chart a slide, with its finding as the title."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from io import BytesIO
from typing import Any, TypeVar

from claimdash.export import paging
from claimdash.export.cells import Cells
from claimdash.export.deck import Deck
from claimdash.export.document import Document, Point, Section
from claimdash.export.template import Box
from claimdash.export.translation import Plot, translated
from claimdash.plotting.chart import Chart
from claimdash.plotting.theme import text_width

Item = TypeVar("Item")
Drawing = Callable[[Any], None]

SMALLEST_TEXT, LEAD, CAPTION = 13, 15, 11  # Sizes of letters.
TABLE = (18, 16, 14, 12, 11, 10)
LONGEST_LEAD = 0.2  # The share of a slide that text may take above a chart, sparing a slide of its own.


def write(document: Document) -> bytes:
    deck = Deck(document)
    for section in document.sections:
        waiting: list[Point] = []
        for block in section.blocks:
            if isinstance(block, Point):
                waiting.append(block)
                continue
            fits = deck.height_of(waiting, LEAD, deck.body[2]) <= LONGEST_LEAD * deck.body[3] * (
                1 if block.figure else 2
            )
            _points(deck, section, [] if fits else waiting)
            _chart(deck, document, section, block, waiting if fits else [])
            waiting = []
        _points(deck, section, waiting)
    saved = BytesIO()
    deck.file.save(saved)
    return saved.getvalue()


def _points(deck: Deck, section: Section, points: list[Point]) -> None:
    *_, width, height = deck.body
    pieces = [
        Point("".join(words), "" if at else point.label)
        for point in points
        for at, words in enumerate(_pages(re.findall(r"\S{1,80}\s*", point.text), text_width, 900))
    ]
    pages = _pages(pieces, lambda point: deck.height_of([point], SMALLEST_TEXT, width), height)
    for at, page in enumerate(pages or ([[]] if section.headline else [])):
        title = f"{section.title}, continued" if at else section.headline.removesuffix(".") or section.title
        deck.slide(section.title, title, page)


def _chart(deck: Deck, document: Document, section: Section, chart: Chart, lead: list[Point]) -> None:
    title, shown = document.title_of(chart), translated(chart, deck.style)
    caption = [Point(f"{document.captions[chart]} {getattr(shown, 'note', '')}".strip())]
    left, top, width, height = deck.body
    above = deck.height_of(lead, LEAD, width) if lead else 0
    below = min(deck.height_of(caption, CAPTION, width), height / 4) if caption[0].text else 0
    box = (left, top + above, width, height - above - below)
    drawings: list[Drawing]
    if isinstance(shown, Plot):
        pieces = shown.pieces(round(box[3] / deck.scale / 19))
        drawings = [partial(deck.chart, box=box, plot=piece, description=title) for piece in pieces]
    elif shown.are_figures:
        drawings = [partial(deck.figures, box=box, names=shown.header, values=shown.rows[0])]
    else:
        # The largest letters that keep its columns together, on as few slides as may be.
        ways = [
            (len(_slices(deck, shown, size, box)), _table_slides(deck, shown, size, box)) for size in TABLE
        ]
        drawings = min(ways, key=lambda way: (way[0], len(way[1])))[1]
    for at, draw in enumerate(drawings, 1):
        slide = deck.slide(
            section.title, f"{title} ({at} of {len(drawings)})" if len(drawings) > 1 else title
        )
        if lead and at == 1:
            deck.note(slide, (left, top, width, above), lead, LEAD)
        draw(slide)
        if below:
            deck.note(slide, (left, top + height - below, width, below), caption, CAPTION)


def _slices(deck: Deck, table: Cells, size: int, box: Box) -> list[paging.Slice]:
    return paging.slices(table, deck.letters(size, box[2]) / 1.04)


def _table_slides(deck: Deck, table: Cells, size: int, box: Box) -> list[Drawing]:
    """What draws each slide of the table, in letters of this size. Its slides are about as full."""
    drawings: list[Drawing] = []
    for part in _slices(deck, table, size, box):
        header, *heights = (deck.row_height(part, size, row) for row in part.rows)
        room = box[3] - header - 6
        step = table.together if sum(heights[: table.together]) <= room else 1
        blocks = [range(at, min(at + step, len(heights))) for at in range(0, len(heights), step)]
        tall = {block: sum(heights[block.start : block.stop]) for block in blocks}
        count = len(_pages(blocks, tall.__getitem__, room)) or 1
        even = min(room, sum(heights) / count + max(tall.values(), default=0))
        for page in _pages(blocks, tall.__getitem__, even) or [[]]:
            lines = [line for block in page for line in block]
            drawings.append(partial(deck.table, box=box, part=part, lines=lines, size=size))
    return drawings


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
