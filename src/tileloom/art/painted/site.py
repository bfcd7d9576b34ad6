"""Sites: what a style sees of the map, and the ways it can lay cells on it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tileloom.art.dual_grid import ALL_CORNERS, corner_masks
from tileloom.art.painted.atlas import Cells
from tileloom.art.painted.chance import drift, luck
from tileloom.art.painted.masks import grown, shrunk
from tileloom.art.painted.outlines import firm_tiles
from tileloom.art.scene import EMPTY
from tileloom.core.arrays import Bytes, Floats, Mask
from tileloom.core.rect import Rect

REACH = 10
"""How many tiles a style may look: its moves, grows and shrinks together, and two for outlines."""

_TILES = np.s_[REACH:-REACH, REACH:-REACH]
_CORNERS = np.s_[REACH - 1 : 1 - REACH, REACH - 1 : 1 - REACH]
_DUAL_CELLS = np.s_[REACH : 1 - REACH, REACH : 1 - REACH]


class Coat(NamedTuple):
    """One layer of one kind. `masks` are a dual layer's corner masks."""

    cells: Cells
    masks: Bytes | None = None


class Land:
    """What all the kinds in a window share. Grids cover the window grown by `REACH`."""

    def __init__(self, area: Rect, water: Mask, lush: Mask) -> None:
        self.area = area
        self.water = water
        self.lush = lush
        self._luck: dict[str, Bytes] = {}

    def luck(self, name: str) -> Bytes:
        if name not in self._luck:
            self._luck[name] = luck(name, self.area)
        return self._luck[name]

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
    def inner(self) -> Mask:
        """The cover less its edge: where patches cannot spill onto a lower kind."""
        return self.cover & shrunk(self.raised)

    @cached_property
    def firm(self) -> Mask:
        """Bends the kind's outline as those of the kinds beneath it bend, foam included."""
        return firm_tiles(self.raised, self.land.luck("outline")) & (self.own | ~self.raised)

    def fill(self, cells: Cells) -> Coat:
        """Lay the kind's own outline."""
        # Under a higher kind it gives ground and soon stops, or it would peep out as a fringe.
        return only(self.shapes(cells, self.cover, self.firm), touching=self.own)

    def outline(self, cells: Cells, inside: Mask, like: Mask | None = None) -> Coat:
        """Lay outline shapes around `inside`, bending as they would around `like`."""
        firm = firm_tiles(inside if like is None else like, self.land.luck("outline"))
        return self.shapes(cells, inside, firm)

    def shapes(self, cells: Cells, inside: Mask, firm: Mask) -> Coat:
        masks = corner_masks(inside[_CORNERS])
        # A full cell has no outline to bend, so its sixteen shapes serve as variants.
        variants = self.land.luck("variant")[_DUAL_CELLS] & 0xF0
        bends = np.where(masks == ALL_CORNERS, variants, corner_masks(firm[_CORNERS]) * 16)
        return Coat(cells.take(masks | bends), masks)

    def crowd(self, cells: Cells, figures: Bytes) -> Coat:
        """Stand figure 1, 2 or 3 of a crowd on each tile, or nobody for 0."""
        odd, late = corner_masks(figures[_CORNERS] & 1), corner_masks(figures[_CORNERS] & 2)
        return Coat(cells.take(odd | late * 16), odd | late)

    def corners(self, cells: Cells, inside: Mask) -> Coat:
        """Lay sixteen cells by corner mask alone."""
        masks = corner_masks(inside[_CORNERS])
        return Coat(cells.take(masks), masks)

    def tiles(self, cells: Cells, choice: Bytes, where: Mask) -> Coat:
        """Lay the chosen cells on the world's own grid."""
        return Coat(np.where(where[_TILES], cells.take(choice[_TILES], mode="wrap"), EMPTY))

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


def only(coat: Coat, touching: Mask) -> Coat:
    """Keep those cells of a dual coat that have a corner on one of the given tiles."""
    return coat._replace(cells=np.where(corner_masks(touching[_CORNERS]) > 0, coat.cells, EMPTY))
