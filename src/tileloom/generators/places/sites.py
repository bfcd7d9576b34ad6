"""Choose where in a shire its town stands."""

import numpy as np

from tileloom.core.arrays import Ints, Mask
from tileloom.generators.places.shires import Going, Survey, in_blocks, over_squares

_STEP = 4
# The square and the hall behind it need this much flat land each way from the centre.
_CORE = 8


def choose_site(
    survey: Survey, hope: tuple[int, int], radius: int, min_radius: int
) -> tuple[int, int, int] | None:
    """The centre and radius of a town: with room to grow, near `hope`, and best of all by water.

    The radius shrinks to suit the land. It never falls below `min_radius`.
    """
    rect, going = survey
    core = over_squares(np.minimum, in_blocks(np.minimum, going, _STEP), 2 * _CORE // _STEP)
    core = core >= Going.FLAT.value
    if not core.any():
        return None
    samples = going[::_STEP, ::_STEP]
    reach, edge = radius // _STEP, _CORE // _STEP
    index = np.s_[edge : edge + core.shape[0], edge : edge + core.shape[1]]
    room = _count_around(samples >= Going.FLAT.value, reach)[index] / (2 * reach + 1) ** 2
    waterside = _count_around(samples <= Going.RIVER.value, reach // 2 + 2)[index] > 2
    x = rect.x + _CORE + _STEP * np.arange(core.shape[1])
    y = rect.y + _CORE + _STEP * np.arange(core.shape[0])
    astray = (np.square(x - hope[0]) + np.square(y - hope[1])[:, np.newaxis]) / rect.area
    merit = np.minimum(room, 0.9) + 0.1 * waterside - 2 * astray
    row, col = divmod(int(np.where(core & (room > 0.3), merit, -np.inf).argmax()), len(x))
    if not (core[row, col] and room[row, col] > 0.3):
        return None
    fitting = int(radius * min(room[row, col] + 0.3, 1))
    return int(x[col]), int(y[row]), max(fitting, min_radius)


def _count_around(mask: Mask, reach: int) -> Ints:
    """How many true samples lie within `reach` of each, along both axes."""
    side, (h, w) = 2 * reach + 1, mask.shape
    sums = np.zeros((h + side, w + side), dtype=np.int64)
    sums[reach + 1 : reach + 1 + h, reach + 1 : reach + 1 + w] = mask
    sums = sums.cumsum(axis=0).cumsum(axis=1)
    columns: Ints = sums[side:] - sums[:-side]
    return columns[:, side:] - columns[:, :-side]
