"""Where water runs on a jittered lattice of heights.

o---o---o      Each square has one diagonal, so links never cross. A node drains along one
| / | / |      falling link. A spring counts only if its water comes to the sea or to a
o---o---o      pit within a greatest number of links; nothing further away than that can
| / | / |      then change a river, which is what lets a region be worked out alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tileloom.core.arrays import Floats, Ints, Mask, as_grid
from tileloom.core.errors import TileloomError, real, whole
from tileloom.core.hashing import fraction, hash_at
from tileloom.core.jit import inner, kernel

SEA, PIT, UNKNOWN = -1, -2, -3
LONGEST, LONGEST_ALLOWED = 20, 128
"""The most links from a spring to its end: by default, and at all."""

# A single link makes a ditch, not a river.
_FEWEST_LINKS = 2
_DRAW_KEY = np.uint64(1)


class RiverFlow(NamedTuple):
    """What `trace_rivers` finds for each node, in reading order."""

    down: Ints
    """The node it drains to; -1 in the sea, -2 in a pit, -3 if on the rim or never reached."""
    flow: Ints
    """The number of springs whose water passes it."""


def trace_rivers(
    x: ArrayLike,
    y: ArrayLike,
    heights: ArrayLike,
    springs: ArrayLike,
    *,
    sea_level: float = 0,
    longest: int = LONGEST,
) -> RiverFlow:
    """Follow the `springs` downhill. The four arguments are grids with an entry for each node.

    >>> y, x = np.mgrid[:3, :6]
    >>> valley = 3.5 - x + 9 * abs(y - 1)
    >>> trace_rivers(x, y, valley, (x == 1) & (y == 1)).flow.reshape(3, 6)[1]
    array([0, 1, 1, 1, 1, 0])
    """
    xs, ys = as_grid("x", x, np.int64), as_grid("y", y, np.int64)
    levels, starts = as_grid("heights", heights, np.float32), as_grid("springs", springs, np.bool_)
    if not xs.shape == ys.shape == levels.shape == starts.shape:
        shapes = ", ".join(str(grid.shape) for grid in (xs, ys, levels, starts))
        raise TileloomError(f"x, y, heights and springs must match, got {shapes}")
    drainage = RiverFlow(np.full(xs.size, UNKNOWN, dtype=np.int64), np.zeros(xs.size, np.int64))
    sea_level, longest = (
        real("sea_level", sea_level, -1e30, 1e30),
        whole("longest", longest, _FEWEST_LINKS, LONGEST_ALLOWED),
    )
    _drain(*drainage, xs, ys, levels, starts, sea_level, longest)
    return drainage


@kernel
def _drain(
    down: Ints,
    flow: Ints,
    x: Ints,
    y: Ints,
    heights: Floats,
    springs: Mask,
    sea_level: float,
    longest: int,
) -> None:
    h, w = heights.shape
    for spring in range(h * w):
        if not springs[spring // w, spring % w]:
            continue
        node, links = spring, 0
        while links <= longest:
            if down[node] == UNKNOWN:
                down[node] = _outflow(x, y, heights, node // w, node % w, sea_level)
            if down[node] < 0:
                break
            node, links = down[node], links + 1
        if _FEWEST_LINKS <= links <= longest and down[node] != UNKNOWN:
            node = spring
            while node >= 0:
                flow[node] += 1
                node = down[node]


@inner
def _outflow(x: Ints, y: Ints, heights: Floats, row: int, col: int, sea_level: float) -> int:
    h, w = heights.shape
    if np.float64(heights[row, col]) < sea_level:
        return SEA
    if not (0 < row < h - 1 and 0 < col < w - 1):
        return UNKNOWN
    best, strongest = PIT, 0.0
    for j in range(row - 1, row + 2):
        for i in range(col - 1, col + 2):
            drop = np.float64(heights[row, col]) - np.float64(heights[j, i])
            length = _squared(x[j, i] - x[row, col], y[j, i] - y[row, col])
            # A square's link is its shorter diagonal; of equal ones, that from its top left.
            rival = _squared(x[row, i] - x[j, col], y[row, i] - y[j, col])
            linked = j == row or i == col or length < rival + (j - row == i - col)
            if linked and length > 0 and drop > 0:
                # On an even slope, the steepest links alone run side by side along the lattice.
                # Some nodes draw water more than others, so that streams wander and gather.
                draw = fraction(hash_at(_DRAW_KEY, x[j, i], y[j, i]))
                pull = drop / np.sqrt(length) * (0.1 + draw * draw)
                if pull > strongest:
                    best, strongest = j * w + i, pull
    return best


@inner
def _squared(dx: int, dy: int) -> float:
    return float(dx * dx + dy * dy)
