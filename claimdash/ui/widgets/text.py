"""The one way that plain text gets into anything that Streamlit reads as Markdown."""

import re

# Backslashes don't stop links, emoji codes or arrows from being made of these. A code span does.
ACTIVE = re.compile(r"(\S*(?:://|www\.|\S@\S|:[\w+/-]+:|->|<-|--|<=|>=|~=)\S*)", re.IGNORECASE)


def plain(text: object) -> str:
    """Markdown that shows this text as typed, on one line."""
    # Streamlit rewrites its icon prefix even in a code span, unless an invisible mark breaks it.
    pieces = ACTIVE.split(" ".join(str(text).split()).replace(":material/", ":material\u2060/"))
    return "".join(_code(piece) if place % 2 else _escaped(piece) for place, piece in enumerate(pieces))


def _escaped(text: str) -> str:
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"
