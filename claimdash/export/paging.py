"""Fitting a table to paper. Widths are counted in letters."""

from dataclasses import dataclass

from claimdash.export.cells import Cells
from claimdash.plotting.theme import text_width, wrap

PADDING = 3
LONGEST_WORD = 24


@dataclass(frozen=True)
class Slice:
    """Some of a table's columns. `rows` starts with the header."""

    table: Cells
    columns: list[int]
    rows: list[list[str]]
    widths: list[float]

    def lines(self, row: list[str]) -> int:
        """How many lines a row takes."""
        pairs = zip(row, self.widths, strict=True)
        return max(len(wrap(text, max(width - PADDING + 1, 2), 99)) for text, width in pairs)


def slices(table: Cells, room: float) -> list[Slice]:
    """The table in slices that each fill the room. Every slice repeats what names a row."""
    rows = [table.header, *table.rows]
    least, most = [], []
    for column in zip(*rows, strict=True):
        word = max((text_width(word) for text in column for word in text.split()), default=1)
        longest = max(map(text_width, column[1:]), default=0)
        least.append(
            PADDING + max(min(word, LONGEST_WORD) * 1.1, 5.5, min(longest, 12), min(longest / 5, 30))
        )
        most.append(max(least[-1], PADDING + min(1.15 * max(longest, text_width(column[0]) / 2), 90)))
    naming = list(range(2 if table.together > 1 else 1))
    groups = [list(naming)] if least else []
    for place in range(len(naming), len(least)):
        if (
            len(groups[-1]) > len(naming)
            and sum(least[column] for column in groups[-1]) + least[place] > room
        ):
            groups.append(list(naming))
        groups[-1].append(place)
    return [
        Slice(
            table,
            group,
            [[row[column] for column in group] for row in rows],
            _share([least[column] for column in group], [most[column] for column in group], room),
        )
        for group in groups
    ]


def _share(least: list[float], most: list[float], room: float) -> list[float]:
    """Spare room goes first to the columns that need least of it to stop wrapping."""
    widths = list(least)
    for done, column in enumerate(sorted(range(len(least)), key=lambda column: most[column] - least[column])):
        fair = max(0, room - sum(widths)) / (len(least) - done)
        widths[column] += min(fair, most[column] - least[column])
    return [width * room / sum(widths) for width in widths]
