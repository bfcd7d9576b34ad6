"""Layers over a rectangle: cutting a part out, and pasting parts together."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileloom.core.rect import Rect
from tileloom.engine.features import FEATURE_LAYERS, Features, merged, touching

Dtypes = Mapping[str, np.dtype[Any]]

STANDARD_LAYERS: Dtypes = {
    "ground": np.dtype(np.uint8),
    "surface": np.dtype(np.uint8),
    "reserved": np.dtype(np.bool_),
    **FEATURE_LAYERS,
}


class Layers(NamedTuple):
    rect: Rect
    arrays: dict[str, NDArray[Any]]

    def cut(self, name: str, rect: Rect) -> NDArray[Any]:
        """The part of a layer in `rect`. Grids come as views."""
        if name in FEATURE_LAYERS:
            return touching(name, self.arrays[name], rect)
        return self.arrays[name][rect.within(self.rect)]


def blank(name: str, dtype: np.dtype[Any], rect: Rect) -> NDArray[Any]:
    """A layer as it is before any stage writes it."""
    return np.zeros(0 if name in FEATURE_LAYERS else rect.shape, dtype)


class Mosaic:
    """Layers being pieced together. Threads may paste at once, as long as the pieces differ."""

    def __init__(self, rect: Rect, dtypes: Dtypes) -> None:
        self.layers = Layers(rect, {name: blank(name, dtypes[name], rect) for name in dtypes})
        self._features: dict[str, list[Features]] = {}

    def paste(self, name: str, source: Layers, piece: Rect) -> None:
        if name in FEATURE_LAYERS:
            self._features.setdefault(name, []).append(source.cut(name, piece))
        else:
            self.layers.cut(name, piece)[...] = source.cut(name, piece)

    def finish(self) -> Layers:
        for name, parts in self._features.items():
            self.layers.arrays[name] = merged(name, parts)
        return self.layers
