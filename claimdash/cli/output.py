"""What the subcommands print and write."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any, TextIO

from claimdash.errors import ClaimdashError
from claimdash.project.writing import draft_for, unwritable, write_whole

WIDEST = 48
CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


class Inert:
    """A stream on which a cell's control codes are spelled out, so that no terminal acts on them."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(CONTROL.sub(lambda code: ascii(code[0])[1:-1], text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def aligned(lines: Sequence[Sequence[str]], numeric: Sequence[bool]) -> str:
    """A table: its header, a rule, and columns of text with numbers to the right."""
    cells = [[textwrap.wrap(text, WIDEST) or [""] for text in line] for line in lines]
    widths = [max(len(piece) for cell in column for piece in cell) for column in zip(*cells, strict=True)]
    layout = "  ".join(
        f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(numeric, widths, strict=True)
    )
    cells.insert(1, [["-" * width] for width in widths])
    return "\n".join(
        layout.format(*pieces).rstrip() for line in cells for pieces in zip_longest(*line, fillvalue="")
    )


def check_outputs(outputs: Sequence[tuple[str | None, Sequence[str]]], inputs: Sequence[str | None]) -> None:
    """Each path with the endings that it may have. Before any long work, so that no wait or file is lost."""
    taken = {Path(name).resolve(): "one of the input files" for name in inputs if name}
    for path, endings in ((Path(name), endings) for name, endings in outputs if name):
        target = path.resolve()
        for other, what in taken.items():
            if other == target or (other.exists() and target.exists() and other.samefile(target)):
                raise ClaimdashError(f"{path} is {what}. Write to another name.")
        taken[target] = "named for two outputs"
        if path.is_dir() or not path.parent.is_dir():
            raise ClaimdashError(f"{path} cannot be written: it is a folder, or its folder does not exist.")
        if path.suffix.lower() not in endings:
            raise ClaimdashError(f"{path} must end in {' or '.join(endings)}.")
        if any(each.exists() and not each.stat().st_mode & 0o222 for each in (target, target.parent)):
            raise ClaimdashError(f"{path} cannot be written: it, or its folder, is read-only.")
        try:
            if target.exists():
                target.open("ab").close()  # On Windows this fails if Excel has it open.
            (draft := draft_for(target)).touch()
            draft.unlink()
        except OSError as error:
            raise unwritable(path, error) from error


def write_all(outputs: Mapping[str | None, Callable[[], bytes]]) -> None:
    """One that fails does not cost the others."""
    errors = []
    for path, make in outputs.items():
        try:
            if path:
                write_whole(path, make())
        except ClaimdashError as error:
            errors.append(str(error) if str(path) in str(error) else f"{path} was not written. {error}")
    if errors:
        raise ClaimdashError(" ".join(errors))
