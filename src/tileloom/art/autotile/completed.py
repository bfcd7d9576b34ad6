"""A user's tileset, completed by the built-in art so that no kind or surface vanishes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from tileloom.art.autotile.binding import Binding
from tileloom.art.autotile.matcher import WangTileset
from tileloom.art.painted import PaintedTileset
from tileloom.art.scene import EMPTY, Scene, TileLayer
from tileloom.art.sheet import Sheet
from tileloom.art.shore import ShoreTileset
from tileloom.art.tileset import Tileset
from tileloom.art.wang import NOTHING
from tileloom.core.arrays import Bytes
from tileloom.core.rect import Rect
from tileloom.engine.kinds import OFF_MAP, Kind, Kinds

_BARE = OFF_MAP - 1
"""A byte that is no kind, where the painted art draws nothing."""


class CompletedTileset(Tileset):
    """Painted ground lies under a set that has clear edges, and over any other.

    The user's cells come first in the sheet and keep their numbers.
    """

    def __init__(
        self,
        own: WangTileset | ShoreTileset,
        binding: Binding,
        kinds: Kinds,
        surfaces: Kinds,
        sources: tuple[Path, ...],
    ) -> None:
        self._own, self.sources = own, sources
        self.tile_size, self.wang_sets = own.tile_size, own.wang_sets
        self._is_under = isinstance(own, WangTileset) and own.order[0] == NOTHING
        left = [kind for kind in kinds if kind.name not in binding.ground]
        left_on_top = [kind for kind in surfaces if kind.name not in binding.surfaces]
        self._ground = _renumbering(kinds, left, _BARE)
        self._ground[OFF_MAP] = OFF_MAP
        self._surface = _renumbering(surfaces, left_on_top, 0)
        unused = Kind(name="unused", colour="#000")
        self._painted = PaintedTileset(Kinds(left or [unused]), Kinds(left_on_top))
        self.reach = self._painted.reach + 1
        painted_cells = self._painted.sheet.resized(own.tile_size).cells
        self.sheet = Sheet(np.concatenate([own.sheet.cells, painted_cells]), _columns(own.sheet))

    def scene(self, ground: Bytes, surface: Bytes, window: Rect) -> Scene:
        own = self._own.scene(*self._within(self._own.reach, ground, surface), window).layers
        painted = self._painted_layers(ground, surface, window)
        under = [p for p in painted if self._is_under and not p.name.startswith("surface/")]
        return Scene(window, self.sheet, (*under, *own, *painted[len(under) :]))

    def explain(self, ground: Bytes, surface: Bytes, x: int, y: int) -> list[str]:
        lines = self._own.explain(*self._within(self._own.reach, ground, surface), x, y)
        painted = self._painted_layers(ground, surface, Rect(x, y, 1, 1))
        return [*lines, *(f"{layer.name}: painted" for layer in painted)]

    def _within(self, reach: int, ground: Bytes, surface: Bytes) -> tuple[Bytes, Bytes]:
        inner = slice(self.reach - reach, reach - self.reach)
        return ground[inner, inner], surface[inner, inner]

    def _painted_layers(self, ground: Bytes, surface: Bytes, window: Rect) -> list[TileLayer]:
        left, left_on_top = self._ground.take(ground), self._surface.take(surface)
        if self._is_under:
            left = _spread(left)
        else:
            left[(surface != 0) & (left_on_top == 0)] = _BARE  # Or it would hide the set's bridges.
        scene = self._painted.scene(*self._within(self._painted.reach, left, left_on_top), window)
        first = np.int16(len(self._own.sheet))
        return [
            replace(layer, cells=np.where(layer.cells == EMPTY, layer.cells, layer.cells + first))
            for layer in scene.layers
        ]


def _columns(own: Sheet) -> int:
    """Enough for the painted cells not to make the picture too tall for a graphics card."""
    return own.columns * -(-64 // own.columns)


def _renumbering(kinds: Kinds, kept: list[Kind], otherwise: int) -> Bytes:
    table = np.full(256, otherwise, dtype=np.uint8)
    table[[kinds.value(kind.name) for kind in kept]] = range(len(kept))
    return table


def _spread(ground: Bytes) -> Bytes:
    """Run painted ground on for a tile under the set, whose edges let it show."""
    around = np.pad(ground, 1, mode="edge")
    rows = np.minimum(np.minimum(around[:-2], around[1:-1]), around[2:])
    nearby = np.minimum(np.minimum(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
    return np.where(ground == _BARE, nearby, ground)
