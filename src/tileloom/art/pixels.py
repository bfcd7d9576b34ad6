"""Pictures as values: checked, hashed, compared, and read from or written as PNG.

A picture is a `uint8` array `[y, x, RGBA]` with straight (not premultiplied) alpha.
"""

import hashlib
import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tileloom.core.arrays import Bytes, read_only
from tileloom.core.errors import TileloomError, quote

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PICTURE_PIXELS = 2**28

Packed = NDArray[np.uint32]
"""One word a pixel, `0xAABBGGRR`: every machine that Numba runs on is little-endian."""

Colour = tuple[int, int, int, int]


def as_picture(name: str, pixels: ArrayLike) -> Bytes:
    """Return `pixels` as a contiguous, read-only picture, or refuse them."""
    picture = np.asarray(pixels)
    if picture.dtype != np.uint8 or picture.ndim != 3 or picture.shape[2] != 4:
        raise TileloomError(
            f"{name} must be a uint8 array [y, x, RGBA], "
            f"got shape {picture.shape} of {picture.dtype}"
        )
    return read_only(np.ascontiguousarray(picture))


def packed(pixels: Bytes) -> Packed:
    """View `[..., RGBA]` bytes as one word a pixel."""
    return pixels.view(np.uint32)[..., 0]
