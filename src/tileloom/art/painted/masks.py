"""Moving, growing and shrinking masks, of tiles or of pixels alike.

Each works on the last two axes and keeps the shape. What comes in at the border is junk, so
callers keep a margin as wide as all their steps together.
"""

from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from tileloom.core.arrays import Bytes, Mask

_Array = TypeVar("_Array", bound=NDArray[Any])


def moved(grid: _Array, right: int, down: int) -> _Array:
    # One flat copy: ten times faster than `np.roll` on grids this small.
    flat = grid.reshape(-1)
    cut = -(down * grid.shape[-1] + right) % flat.size
    return cast(_Array, np.concatenate((flat[cut:], flat[:cut])).reshape(grid.shape))


def grown(mask: Mask, steps: int = 1) -> Mask:
    """Add all eight neighbours, `steps` times."""
    for _ in range(steps):
        mask = mask | moved(mask, 1, 0) | moved(mask, -1, 0)
        mask = mask | moved(mask, 0, 1) | moved(mask, 0, -1)
    return mask


def shrunk(mask: Mask, steps: int = 1) -> Mask:
    return ~grown(~mask, steps)


def spread(mask: Mask) -> Mask:
    """Add the four side neighbours: around pixels, that makes a line with no doubled corners."""
    return mask | moved(mask, 1, 0) | moved(mask, -1, 0) | moved(mask, 0, 1) | moved(mask, 0, -1)


def rim(mask: Mask) -> Mask:
    """The outermost line of a mask."""
    return mask & spread(~mask)


def swept(mask: Mask, right: int, down: int) -> Mask:
    """Everything that the mask passes over on its way to `(right, down)`."""
    steps = max(abs(right), abs(down))
    trail = mask
    for step in range(1, steps + 1):
        trail = trail | moved(mask, round(right * step / steps), round(down * step / steps))
    return trail


def facing(mask: Mask, right: int, down: int) -> Mask:
    """The part of a mask from which a step of `(right, down)` or less leaves it."""
    return mask & swept(~mask, -right, -down)


def crowding(mask: Mask) -> Bytes:
    """How much of each 3x3 block is set, from 0 to 16, with these weights.

    1 2 1
    2 4 2
    1 2 1
    """
    count = mask.view(np.uint8)
    count = count + count + moved(count, 1, 0) + moved(count, -1, 0)
    return count + count + moved(count, 0, 1) + moved(count, 0, -1)
