"""Banks: where painted water ends on land that other art has drawn beneath it.

Painted land hides the ragged edge of the water under it. Other art cannot, so each cell with a
corner on that land shows a bank and none of the water's layers:

    clear | damp ground | lip | foam | shallows
"""

import numpy as np

from tileloom.art.dual_grid import corner_masks
from tileloom.art.painted.atlas import Atlas
from tileloom.art.painted.canvas import Pixels, painted
from tileloom.art.painted.masks import grown, moved, spread
from tileloom.art.painted.outlines import BLANK, FULL, outlines
from tileloom.art.painted.ramp import Ramp, pixel
from tileloom.art.painted.site import CORNER_TILES, Coat, Site
from tileloom.art.painted.style import Coats, Style, patch
from tileloom.art.painted.styles.water import TIDE_MILLISECONDS, surf
from tileloom.art.scene import EMPTY
from tileloom.core.arrays import Mask

_DAMP = 84, 48, 40  # Translucent, to darken sand, grass or stone alike.


class Bank(Style):
    """Its site's own tiles are the land, and its ramp is the water's."""

    def __init__(self, ramp: Ramp, atlas: Atlas) -> None:
        self._shallows = atlas.add_outlines(patch(ramp(1.3), 8, 2, 1.5))
        self._water = atlas.add_outlines(painted((~(outlines().depth > 0) & ~BLANK, ramp(1.3))))
        ebb, half, flood = (atlas.add_outlines(_edge(ramp, step)) for step in range(3))
        self._edge = atlas.animate((ebb, half, flood, half), TIDE_MILLISECONDS)

    def coats(self, site: Site) -> Coats:
        water = site.land.water
        shallows = site.outline(self._shallows, grown(site.own), touching=water)
        yield "margin", cut_back(shallows, site.own)
        elsewhere = ~_touching(site.own)
        for name, cells in ("inshore", self._water), ("bank", self._edge):
            coat = site.outline(cells, ~water, touching=water)
            coat.cells[elsewhere] = EMPTY
            yield name, coat


def cut_back(coat: Coat, land: Mask) -> Coat:
    """A layer of water, less the cells that a bank takes the place of."""
    if coat.corners is not None:
        coat.cells[_touching(land)] = EMPTY
    return coat


def _touching(tiles: Mask) -> Mask:
    touching: Mask = corner_masks(tiles[CORNER_TILES]) != 0
    return touching


def _edge(ramp: Ramp, flood: int) -> Pixels:
    depth = outlines().depth
    land = (depth > 0) & ~FULL
    shore = painted(
        (land & (depth < 3.6), pixel(_DAMP, 0.1)),
        (land & (depth < 2.2), pixel(_DAMP, 0.22)),
        # The far bank shows its face.
        (land & (spread(~land) | moved(~land, 0, -2)), pixel(_DAMP, 0.45)),
    )
    return np.where(painted((land, pixel(_DAMP))), shore, surf(ramp, flood))
