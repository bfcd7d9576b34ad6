"""Gates: where roads cross from shire to shire.

      o  |            A gate lies where the line between two towns' hoped-for places meets their
        \\|            border, or as near as the land is open on both sides. Both shires survey
         G            that strip, so they agree without asking each other.
         |\\
         |  o
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from tileloom.core.arrays import Bytes, Ints
from tileloom.core.noise import DiscreteNoise
from tileloom.generators.places.courses import BLOCK
from tileloom.generators.places.shires import MARGIN, Going, Survey, neighbours, shire_rect

Hopes = Callable[[int, int], tuple[int, int, bool]]
"""For a shire's column and row: where its town would stand, and whether it is to have one."""


def gates_of(
    col: int, row: int, survey: Survey, hopes: Hopes, dice: DiscreteNoise, links: float
) -> Iterator[tuple[int, int]]:
    """The point at which each of a shire's roads crosses its border."""
    if not hopes(col, row)[2]:
        return
    size, others = survey.rect.w - 2 * MARGIN, neighbours(col, row)
    strips = [survey.rect & shire_rect(*other, size).grown(MARGIN) for other in others]
    lucks = dice.fractions([strip.x for strip in strips], [strip.y for strip in strips])
    for other, strip, luck in zip(others, strips, lucks.tolist(), strict=True):
        beside = other[1] == row
        axis = 0 if beside else 1
        # In one order from either side, so that both round alike.
        start, end = sorted([hopes(col, row), hopes(*other)], key=lambda hope: hope[axis])
        span = end[0] - start[0], end[1] - start[1]
        length = math.sqrt(span[0] * span[0] + span[1] * span[1]) / size
        if not (start[2] and end[2]):
            continue
        going = survey.going[strip.within(survey.rect)]
        places, narrow = _crossings(going.T if beside else going)
        # A pass or a strip of coast is often a town's only way out, so it is seldom left unused.
        if len(places) and min(max(length - 1.1 + luck, 0), 0.999) < links * (1 + narrow):
            border = strip[axis] + MARGIN - 1
            wish = start[1 - axis] + span[1 - axis] * (border - start[axis]) // span[axis]
            places += strip[1 - axis]
            place = int(places[abs(places - wish).argmin()])
            yield (border, place) if beside else (place, border)


def _crossings(going: Bytes) -> tuple[Ints, bool]:
    """The places at which a strip is open from side to side, and whether much of it is blocked."""
    if going.max() < Going.FLAT.value:  # A wilderness, where roads would find no town.
        return np.empty(0, dtype=np.int64), False
    worst = np.minimum.reduce(going).reshape(-1, BLOCK).min(axis=1)
    clear = worst >= Going.OPEN.value
    # Off the corners, where two gates could meet, and with a block to spare on either side.
    places = (np.flatnonzero(clear[4:-6] & clear[5:-5] & clear[6:-4]) + 5) * BLOCK + 1
    return places, bool(np.count_nonzero(worst) < len(worst) * 2 / 3)
