"""The dual grid: cells that have a world tile at each corner.

Drawn half a tile up and left of the world's grid, a cell sees only four tiles, so sixteen
shapes draw any outline, inner corners included.

    TL=1 --- TR=2        tiles        masks
      |       |           . . .
      |       |           . # #   ->   8 12
    BL=4 --- BR=8         . . #        2 11
"""

import numpy as np
from numpy.typing import ArrayLike

from tileloom.core.arrays import Bytes, as_grid

TOP_LEFT, TOP_RIGHT, BOTTOM_LEFT, BOTTOM_RIGHT = 1, 2, 4, 8
ALL_CORNERS = 15

CORNERS = {TOP_LEFT: (0, 0), TOP_RIGHT: (1, 0), BOTTOM_LEFT: (0, 1), BOTTOM_RIGHT: (1, 1)}
"""Each bit's corner as `(x, y)`, back to front."""


def corner_masks(inside: ArrayLike) -> Bytes:
    """Return the mask of each 2x2 block of tiles: one row and column fewer than `inside`.

    >>> corner_masks([[0, 0, 0], [0, 1, 1], [0, 0, 1]])
    array([[ 8, 12],
           [ 2, 11]], dtype=uint8)
    """
    tiles = as_grid("inside", inside, np.bool_).view(np.uint8)
    pairs = tiles[:, :-1] + tiles[:, 1:] * np.uint8(TOP_RIGHT)
    return pairs[:-1] + pairs[1:] * np.uint8(BOTTOM_LEFT)
