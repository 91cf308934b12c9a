"""Bytes to a Table: `formats` gives cells, `layout` finds the claims among them, and `values` types them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from claimdash.book.opening import from_frame, read
    from claimdash.reading.formats.files import File, Upload, pasted

__all__ = ["File", "Upload", "from_frame", "pasted", "read"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the process that parses a workbook starts without pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'claimdash.reading' has no attribute '{name}'")
    home = "book.opening" if name in ("read", "from_frame") else "reading.formats.files"
    return getattr(importlib.import_module(f"claimdash.{home}"), name)
