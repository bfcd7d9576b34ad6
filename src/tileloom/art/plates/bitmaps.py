"""Pictures inside a plate: embedded, linked from its folder, or a folder's sprites."""

import base64
import io
import warnings
from pathlib import Path

import numpy as np

from tileloom.art.pixels import load_picture
from tileloom.core.arrays import Bytes
from tileloom.core.errors import TileloomError
from tileloom.core.files import as_on_disk

MAX_PIXELS = 2**24

_FORMATS = "PNG", "JPEG", "GIF", "WEBP"
_DAMAGE = OSError, ValueError, SyntaxError, EOFError


def find_inside(folder: Path, name: str) -> Path:
    """The file `name`, which must lie in `folder` even when links are followed."""
    try:
        path = (folder / as_on_disk(folder, name)).resolve()
        if path.is_relative_to(folder.resolve()) and path.is_file():
            return path
    except (OSError, RuntimeError, ValueError):
        pass
    raise TileloomError("it is no file in the plate's folder; embed it, or link it from there")


def embedded(data: bytes) -> tuple[str, int, int]:
    """A picture's data URI, width and height. Its bytes tell its format, whatever it claims."""
    from PIL import Image

    too_large = TileloomError(f"it has more than {MAX_PIXELS:,} pixels; scale it down")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    except _DAMAGE:
        raise TileloomError("it is no PNG, JPEG, GIF or WebP picture; save it as one") from None
    if image.width * image.height > MAX_PIXELS:
        raise too_large
    kind = "jpeg" if image.format == "MPO" else str(image.format).lower()
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}", *image.size


def opacity_of(data: bytes) -> Bytes:
    """The alpha of a picture that `embedded` accepts. A damaged one is a clear pixel."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        pixels = load_picture("", data) if image.format == "PNG" else image.convert("RGBA")
    except _DAMAGE:
        return np.zeros((1, 1), dtype=np.uint8)
    return np.asarray(pixels)[..., 3].copy()
