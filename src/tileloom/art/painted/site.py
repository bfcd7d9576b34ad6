"""Sites: what a style sees of the map, and the ways it can lay cells on it."""

from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileloom.art.dual_grid import ALL_CORNERS, corner_masks
from tileloom.art.painted.atlas import Cells
from tileloom.art.painted.chance import drift, luck
from tileloom.art.painted.masks import crowding, grown, moved, shrunk, spread
from tileloom.art.painted.outlines import firm_tiles
from tileloom.art.painted.plots import Plots
from tileloom.art.scene import EMPTY
from tileloom.core.arrays import Bytes, Floats, Ints, Mask
from tileloom.core.jit import inner, kernel
from tileloom.core.rect import Rect

REACH = 12
"""How many tiles a style may look: its moves, grows and shrinks together, and two for outlines."""

_TILES = np.s_[REACH:-REACH, REACH:-REACH]
CORNER_TILES = np.s_[REACH - 1 : 1 - REACH, REACH - 1 : 1 - REACH]
_DUAL_CELLS = np.s_[REACH : 1 - REACH, REACH : 1 - REACH]


class Trait(IntEnum):
    """What other styles may know about a kind, so as to answer it."""

    NONE = 0
    WATER = 1
    """Gets surf along higher kinds, and wets sand."""
    LUSH = 2
    """Brings lilies to the water nearby."""
    FROZEN = 3
    """Frosts the grass, whitens the cliffs and sets floes adrift."""
    ARID = 4
    """Keeps moss off the cliffs."""
    PAVED = 5
    """Gives a kerb to the streets on it."""
    ROAD = 6
    """Runs on into other roads, streets and bridges."""
    STREET = 7
    WALL = 8
    """Turns the doors in it."""
    ROOF = 9
    """Makes a house, with the facade below it and the doors in either."""
    FACADE = 10
    DOOR = 11


class Coat(NamedTuple):
    """One layer of one kind. A dual layer also has the tiles at its cells' `corners`."""

    cells: Cells
    corners: Mask | None = None

    def under(self, other: "Coat") -> "Coat":
        """This layer with another's cells in place of its own, wherever that has any."""
        cells = np.where(other.cells == EMPTY, self.cells, other.cells)
        if self.corners is None or other.corners is None:
            return Coat(cells)
        return Coat(cells, self.corners | other.corners)


class Land:
    """What all the kinds in a window share. Grids cover the window grown by `REACH`."""

    def __init__(self, area: Rect, ground: Bytes, surface: Bytes, is_empty: Mask) -> None:
        """`ground` and `surface` hold traits. `is_empty` marks the tiles with no surface."""
        self.area = area
        self.columns, self.rows = (
            np.arange(area.x, area.right),
            np.arange(area.y, area.bottom)[:, None],
        )
        self._traits = ground, surface
        self.water: Mask = ground == Trait.WATER.value
        self.lush: Mask = ground == Trait.LUSH.value
        self.frozen: Mask = ground == Trait.FROZEN.value
        self.bare: Mask = is_empty & ~self.water
        """Dry land with nothing on it."""
        self._luck: dict[str, Bytes] = {}

    def having(self, trait: Trait) -> Mask:
        """The tiles whose ground or surface has a trait."""
        ground, surface = self._traits
        found: Mask = (ground == trait.value) | (surface == trait.value)
        return found

    def luck(self, name: str) -> Bytes:
        if name not in self._luck:
            self._luck[name] = luck(name, self.area)
        return self._luck[name]

    def firm(self, inside: Mask) -> Mask:
        return firm_tiles(inside, self.luck("outline"))

    @cached_property
    def ways(self) -> Mask:
        return self.having(Trait.ROAD) | self.having(Trait.STREET)

    @cached_property
    def houses(self) -> Plots:
        roof, facade = self.having(Trait.ROOF), self.having(Trait.FACADE)
        inside = roof | facade | self.having(Trait.DOOR) & spread(roof | facade)
        return Plots(inside, self.luck("plots"), parted=facade & moved(roof, 0, -1))

    @cached_property
    def chilled(self) -> Mask:
        """The tiles within about four of frozen ground."""
        return grown(spread(grown(spread(self.frozen)))) if self.frozen.any() else self.frozen

    @cached_property
    def swell(self) -> Floats:
        """Slow noise, about -1 to 1, for patches and clusters. Two spans hide each other's grid."""
        return drift("swell", self.area, 7) * 0.75 + drift("ripple", self.area, 3) * 0.45


class Site:
    """One kind's tiles in a window: `own`, and `raised`, which adds the kinds drawn over it."""

    def __init__(self, land: Land, own: Mask, raised: Mask, *, is_ground: bool) -> None:
        self.land = land
        self.own = own
        self.raised = raised
        self.is_ground = is_ground

    @cached_property
    def cover(self) -> Mask:
        """The kind's tiles, run on one tile under higher kinds so that no gap opens between."""
        return self.raised & grown(self.own)

    @cached_property
    def core(self) -> Mask:
        """The cover less its edge: where patches cannot spill onto a lower kind."""
        return self.cover & shrunk(self.raised)

    @cached_property
    def open(self) -> Mask:
        """The kind's own tiles that details cannot spill from."""
        return self.own & self.core

    @cached_property
    def firm(self) -> Mask:
        """Bends the kind's outline as those of the kinds beneath it bend, foam included."""
        return self.land.firm(self.raised)

    def fill(self, cells: Cells) -> Coat:
        """Lay the kind's own outline."""
        # Under a higher kind it soon stops, or it would peep out as a fringe.
        return self.shapes(cells, self.cover, self.firm, touching=self.own)

    def outline(self, cells: Cells, inside: Mask, touching: Mask | None = None) -> Coat:
        """Lay outline shapes around `inside`; if told, only those `touching` certain tiles."""
        return self.shapes(cells, inside, self.land.firm(inside), touching)

    def patch(self, cells: Cells, where: Mask) -> Coat:
        """Lay outlines over part of the kind's core, less any specks: they would be polka dots."""
        inside = where & self.core
        return self.outline(cells, inside & (crowding(inside) > 6))

    def patches(self, first: tuple[Cells, Mask], second: tuple[Cells, Mask]) -> Coat:
        """Lay two sorts of patch in one layer. The second keeps a tile away from the first."""
        cells, where = second
        return self.patch(*first).under(self.patch(cells, where & ~grown(first[1])))

    def shapes(self, cells: Cells, inside: Mask, firm: Mask, touching: Mask | None = None) -> Coat:
        """Like `outline`, for an outline that must bend as another does."""
        laid = np.empty(inside[_DUAL_CELLS].shape, dtype=np.int16)
        touching = inside if touching is None else touching
        _lay_shapes(laid, cells, inside, firm, touching, self.land.luck("variant"))
        return Coat(laid, inside[CORNER_TILES])

    def crowd(self, cells: Cells, figures: Bytes) -> Coat:
        """Stand figure 1, 2 or 3 of a crowd on each tile, or nobody for 0."""
        near = figures[CORNER_TILES]
        return Coat(cells.take(corner_masks(near & 1) | corner_masks(near & 2) * 16), near > 0)

    def squares(self, cells: Cells, inside: Mask) -> Coat:
        """Lay sixteen cells by corner mask alone."""
        return Coat(cells.take(corner_masks(inside[CORNER_TILES])), inside[CORNER_TILES])

    def tiles(self, cells: Cells, choice: NDArray[np.integer], where: Mask) -> Coat:
        """Lay the chosen cells on the world's own grid."""
        return Coat(np.where(where[_TILES], cells.take(choice[_TILES], mode="wrap"), EMPTY))

    def only(self, tiles: Ints, cells: Cells) -> Coat:
        """Lay one cell on each of a few tiles, given by their places in the flattened grid."""
        laid = np.full(self.own.shape, EMPTY, dtype=np.int16)
        laid.put(tiles, cells, mode="clip")
        return Coat(laid[_TILES].copy())

    def scatter(self, *details: tuple[Cells, Mask, float]) -> Coat:
        """Strew each `(cells, where, share)` over that share of the tiles, the later winning."""
        roll, choice = self.land.luck("scatter")[_TILES], self.land.luck("detail")[_TILES]
        laid = np.full(roll.shape, EMPTY, dtype=np.int16)
        start = 0
        for cells, where, share in details:
            count = round(share * 256)
            hit = np.flatnonzero(where[_TILES] & (roll - np.uint8(start % 256) < count))
            laid.put(hit, cells.take(choice.take(hit), mode="wrap"))
            start += count
        return Coat(laid)


@inner
def _mask_at(tiles: Mask, x: np.uint64, y: np.uint64) -> np.uint64:
    left, top = x - np.uint64(1), y - np.uint64(1)
    return np.uint64(
        tiles[top, left] * 1 + tiles[top, x] * 2 + tiles[y, left] * 4 + tiles[y, x] * 8
    )


@kernel
def _lay_shapes(
    out: Cells, cells: Cells, inside: Mask, firm: Mask, touching: Mask, variants: Bytes
) -> None:
    # Most of a scene's thirty layers come through here, so it does `corner_masks` in passing.
    four = np.uint64(4)
    for row in range(out.shape[0]):
        y = np.uint64(row + REACH)
        for column in range(out.shape[1]):
            x = np.uint64(column + REACH)
            if not _mask_at(touching, x, y):
                out[row, column] = EMPTY
                continue
            mask = _mask_at(inside, x, y)
            # A full cell has no outline to bend, so its sixteen shapes serve as variants.
            is_full = mask == ALL_CORNERS
            bends = np.uint64(variants[y, x]) >> four if is_full else _mask_at(firm, x, y)
            out[row, column] = cells[mask | bends << four]
