"""Turn a route from block to block into a smooth course of tiles.

o--o                  ...
    \\          ->        ''..          A course is a chain of points, each the top-left of 2x2
     o====o                  ====       tiles, and at most one tile from the last.
"""

import numpy as np
from numpy.typing import NDArray

from tileloom.core.arrays import Ints, Mask, read_only
from tileloom.core.jit import kernel

BLOCK = 4
"""The side of the blocks that roads are routed over. A longer leg is a leap, and stays straight."""

# A corner is rounded over about the square root of this many tiles.
_ROUNDS = 36


def smooth_course(corners: Ints, wet: Mask, roomy: Mask) -> tuple[Ints, Mask]:
    """The points along legs between `corners`, and which of them are on a bridge.

    A point moves only to places that are `roomy[y - 1, x - 1]`.
    """
    lengths = abs(corners[1:] - corners[:-1]).max(axis=1)
    count = int(lengths.sum()) + 1
    course, bridge = np.empty((count, 2)), np.zeros(count, dtype=np.bool_)
    slack = np.empty(count, dtype=np.int64)
    _smooth(corners, lengths, read_only(wet), read_only(roomy), course, bridge, slack)
    points: Ints = (course + 0.5).astype(np.int64)
    return points, bridge


@kernel
def _smooth(
    corners: Ints,
    lengths: Ints,
    wet: Mask,
    roomy: Mask,
    course: NDArray[np.float64],
    bridge: Mask,
    slack: Ints,
) -> None:
    last, point = len(course) - 1, 0
    course[0, 0], course[0, 1], slack[0] = corners[0, 0], corners[0, 1], 0
    for leg in range(len(lengths)):
        length, first_wet, last_wet = lengths[leg], last, 0
        for step in range(1, length + 1):
            point += 1
            for axis in range(2):
                start = corners[leg, axis]
                course[point, axis] = start + (corners[leg + 1, axis] - start) * step / length
            slack[point] = 0 if length > BLOCK and step < length else slack[point - 1] + 1
            col, row = int(course[point, 0] + 0.5), int(course[point, 1] + 0.5)
            if wet[row, col] | wet[row + 1, col] | wet[row, col + 1] | wet[row + 1, col + 1]:
                first_wet, last_wet = min(first_wet, point), point
        # The first and last have one row ashore, but a brook a tile wide needs a bridge too.
        for over in range(first_wet + 1, last_wet + (last_wet == first_wet + 1)):
            bridge[over] = True
    slack[last] = 0
    for point in range(last - 1, 0, -1):
        slack[point] = min(slack[point], slack[point + 1] + 1)

    # Each point moves midway between its neighbours, which widens no gap. It stops sooner the
    # nearer it is to an end or a leap, which rounds the approach.
    for done in range(2 * _ROUNDS):
        for point in range(1 + done % 2, last, 2):
            if done < 2 * slack[point] * slack[point]:
                x = (course[point - 1, 0] + course[point + 1, 0]) / 2
                y = (course[point - 1, 1] + course[point + 1, 1]) / 2
                if roomy[int(y + 0.5) - 1, int(x + 0.5) - 1]:
                    course[point, 0], course[point, 1] = x, y
