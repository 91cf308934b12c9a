"""The organisation's logo, made small and safe to embed."""

import base64
from io import BytesIO

from PIL import Image, ImageOps

from claimdash.errors import ClaimdashError

MOST_PIXELS = 50_000_000


def logo_from(data: bytes) -> str:
    """A PNG in base64, as the house style holds it."""
    try:
        with Image.open(BytesIO(data), formats=["PNG", "JPEG"]) as image:
            if image.width * image.height > MOST_PIXELS:
                raise ClaimdashError("This logo has more than 50 million pixels. Use a smaller picture.")
            small = ImageOps.exif_transpose(image).convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise ClaimdashError("This logo could not be read. Use a PNG or JPEG picture.") from error
    small.thumbnail((480, 160))
    saved = BytesIO()
    small.save(saved, "PNG", optimize=True)
    return base64.b64encode(saved.getvalue()).decode()
