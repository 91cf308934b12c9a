"""What the subcommands print and write."""

from collections.abc import Sequence
from pathlib import Path

from claimdash.errors import ClaimdashError


def aligned(lines: Sequence[Sequence[str]], numeric: Sequence[bool]) -> str:
    """Columns of text, with numbers to the right."""
    widths = [max(map(len, texts)) for texts in zip(*lines, strict=True)]
    layout = "  ".join(
        f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(numeric, widths, strict=True)
    )
    return "\n".join(layout.format(*line).rstrip() for line in lines)


def check_writable(outputs: Sequence[str | None], inputs: Sequence[str | None]) -> None:
    """Before any long work, so that neither the wait nor an input file is lost."""
    read = [Path(name) for name in inputs if name and Path(name).exists()]
    for path in map(Path, filter(None, outputs)):
        if path.exists() and any(map(path.samefile, read)):
            raise ClaimdashError(f"{path} is one of the input files. Write to another name.")
        if path.is_dir() or not path.parent.is_dir():
            raise ClaimdashError(f"{path} cannot be written: it is a folder, or its folder does not exist.")
