"""Scenes: what to draw, with every decision already made."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tileloom.art.sheet import Sheet
from tileloom.core.rect import Rect

EMPTY = -1


@dataclass(frozen=True)
class TileLayer:
    """A grid of sheet cells, `EMPTY` where there is nothing to draw.

    A `dual` layer sits half a tile up and left of the world's grid, so that each of its cells
    has a world tile at each corner. It has one more row and column than the window.
    """

    name: str
    cells: NDArray[np.int16]
    dual: bool = False


@dataclass(frozen=True)
class Scene:
    """A window of a world as layers of sheet cells, back to front."""

    window: Rect
    sheet: Sheet
    layers: tuple[TileLayer, ...]
