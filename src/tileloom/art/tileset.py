"""Tilesets: a sheet, and the rule that picks its cell for each tile."""

from abc import ABC, abstractmethod
from pathlib import Path

from tileloom.art.scene import Scene
from tileloom.art.wang import WangSet
from tileloom.core.arrays import Bytes
from tileloom.core.rect import Rect


class Tileset(ABC):
    """Turns kinds into a `Scene`. A cell depends only on position and the tiles within `reach`.

    `ground` and `surface` always cover the window grown by `reach`, with `OFF_MAP` for the
    ground outside a bounded world and 0 for an empty surface.
    """

    reach: int
    tile_size: int = 16
    """The side of a cell in pixels, and so the scale that pictures have by default."""
    wang_sets: tuple[WangSet, ...] = ()
    """The terrains of the scene's sheet, for editors to go on painting with."""
    sources: tuple[Path, ...] = ()
    """The user's files that the art came from. Nothing may overwrite them."""

    @abstractmethod
    def scene(self, ground: Bytes, surface: Bytes, window: Rect) -> Scene:
        """Autotile `window`."""

    @abstractmethod
    def explain(self, ground: Bytes, surface: Bytes, x: int, y: int) -> list[str]:
        """Say, line by line, how the one-tile window at `(x, y)` gets its cells."""
