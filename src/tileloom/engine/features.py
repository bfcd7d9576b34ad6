"""Props and markers: the layers that are lists of things instead of grids."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileloom.core.rect import Rect

Features = NDArray[np.void]

SIXTEENTHS = 16
"""A prop's footprint is measured in sixteenths of a tile, whatever the size of the art."""

MAX_MARKER_KIND = 32

FEATURE_LAYERS: dict[str, np.dtype[Any]] = {
    "props": np.dtype(
        [("x", "<i8"), ("y", "<i8"), ("w", "<i4"), ("h", "<i4"), ("blocks", "?"), ("id", "<u8")]
    ),
    "markers": np.dtype(
        [("kind", f"<U{MAX_MARKER_KIND}"), ("x", "<i8"), ("y", "<i8"), ("id", "<u8")]
    ),
}


class Marker(NamedTuple):
    """A named tile, such as a town or a staircase. Its id is the same from every window."""

    kind: str
    x: int
    y: int
    id: int


def footprint_tiles(props: Features) -> tuple[NDArray[np.int64], ...]:
    """The left, top, right and bottom of the tiles under each prop, the last two exclusive."""
    x, y = props["x"], props["y"]
    right, bottom = x + props["w"] - 1, y + props["h"] - 1
    return x // SIXTEENTHS, y // SIXTEENTHS, right // SIXTEENTHS + 1, bottom // SIXTEENTHS + 1


def touching(layer: str, features: Features, rect: Rect) -> Features:
    """The features that touch `rect`."""
    if layer == "props":
        left, top, right, bottom = footprint_tiles(features)
    else:
        left, top = features["x"], features["y"]
        right, bottom = left + 1, top + 1
    return features[
        (left < rect.right) & (top < rect.bottom) & (right > rect.x) & (bottom > rect.y)
    ]


def merged(layer: str, parts: list[Features]) -> Features:
    """Each feature of `parts` once, back to front, in an order that no window can change."""
    if not parts:
        return np.empty(0, dtype=FEATURE_LAYERS[layer])
    features = np.concatenate(parts)
    front = features["y"] + features["h"] if layer == "props" else features["y"]
    order = np.lexsort((features["id"], features["x"], front))
    ids = features["id"][order]
    first = np.ones(len(ids), dtype=np.bool_)
    first[1:] = ids[1:] != ids[:-1]
    return features[order[first]]
