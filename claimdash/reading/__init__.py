"""Bytes to Table: formats, header and footer rows, numbers, dates, append and join."""

from claimdash.reading.formats.files import File, Upload, pasted
from claimdash.reading.reader import from_frame, read

__all__ = ["File", "Upload", "from_frame", "pasted", "read"]
