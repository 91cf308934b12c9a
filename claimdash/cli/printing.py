"""Tables for a terminal."""

from collections.abc import Sequence


def aligned(lines: Sequence[Sequence[str]], numeric: Sequence[bool]) -> str:
    """Columns of text, with numbers to the right."""
    widths = [max(map(len, texts)) for texts in zip(*lines, strict=True)]
    layout = "  ".join(
        f"{{:{'>' if right else '<'}{width}}}" for right, width in zip(numeric, widths, strict=True)
    )
    return "\n".join(layout.format(*line).rstrip() for line in lines)
