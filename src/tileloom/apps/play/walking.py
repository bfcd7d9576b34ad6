"""Collision for a walker whose feet are a box smaller than a tile."""

import math
from collections.abc import Callable

Walkable = Callable[[float, float], bool]

_HALF_WIDTH, _HALF_DEPTH = 0.3, 0.2
_STRIDE = 1 / 32
# How far to the side of a gap one may be, in tenths of a tile, and still be steered into it.
_FORGIVEN = 7


def fits(walkable: Walkable, x: float, y: float) -> bool:
    sides, ends = (-_HALF_WIDTH, _HALF_WIDTH), (-_HALF_DEPTH, _HALF_DEPTH)
    return all(walkable(x + side, y + end) for side in sides for end in ends)


def walk(
    walkable: Walkable, x: float, y: float, dx: int, dy: int, distance: float, *, steer: bool = True
) -> tuple[float, float]:
    """Go `distance` tiles towards `(dx, dy)`, in strides too short to pass through anything.

    ### ###       ### ###
      @->  >        /         A slanting walk slides along a wall,
     /             @          and a straight one is steered into a door that it nearly hits.
    """
    strides = math.ceil(distance / _STRIDE) if dx or dy else 0
    for _ in range(strides):
        stride = distance / strides
        if dx and dy:
            ways = [(dx * math.sqrt(0.5), dy * math.sqrt(0.5)), (dx, 0), (0, dy)]
        elif not steer or fits(walkable, x + dx * stride, y + dy * stride):
            ways = [(dx, dy)]
        else:
            ways = _sidesteps(walkable, x + dx * stride, y + dy * stride, dy, dx)
        for way_x, way_y in ways:
            if fits(walkable, x + way_x * stride, y + way_y * stride):
                x, y = x + way_x * stride, y + way_y * stride
                break
    return x, y


def _sidesteps(
    walkable: Walkable, x: float, y: float, across: int, down: int
) -> list[tuple[float, float]]:
    """The way to the nearest gap beside a blocked point, if there is one."""
    for tenths in range(1, _FORGIVEN + 1):
        for side in 1, -1:
            if fits(walkable, x + side * across * tenths / 10, y + side * down * tenths / 10):
                return [(side * across, side * down)]
    return []
