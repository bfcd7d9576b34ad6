"""Breadth-first floods: every step costs the same."""

from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tileloom.core.arrays import Bytes, Ints
from tileloom.core.errors import whole
from tileloom.core.floods.moves import (
    NO_LIMIT,
    Moves,
    Point,
    Rules,
    Walls,
    allowed_moves,
    checked_goal,
)
from tileloom.core.jit import kernel

Distances = NDArray[np.int32]


def flood_dist(
    solid: Walls,
    source: ArrayLike,
    *,
    goal: Point | None = None,
    max_steps: int | None = None,
    **rules: Unpack[Rules],
) -> Distances:
    """The steps from `source`, or the nearest of a list of them, to each tile; -1 if not reached.

    Sources in a wall or off the grid are ignored. The flood ends after `max_steps`, or once it
    has reached everything as near as `goal`.

    >>> flood_dist([[0, 1, 0, 1, 0],
    ...             [0, 0, 0, 1, 0]], (0, 0))
    array([[ 0, -1,  4, -1, -1],
           [ 1,  2,  3, -1, -1]], dtype=int32)
    """
    limit = NO_LIMIT if max_steps is None else whole("max_steps", max_steps, 0, NO_LIMIT)
    return _distances(allowed_moves(solid, source, goal, rules, limit), limit)[1:-1]


def steps_between(solid: Walls, source: ArrayLike, goal: Point, **rules: Unpack[Rules]) -> int:
    """The fewest steps from `source` to `goal`, or -1 if there is no way.

    >>> steps_between(lambda x, y: x == 1 and y < 2, (0, 0), (2, 0), size=(3, 3))
    6
    """
    moves = allowed_moves(solid, source, checked_goal(goal), rules)
    return -1 if moves.is_hopeless else int(_distances(moves, NO_LIMIT).flat[moves.goal])


def reachable(solid: Walls, source: ArrayLike, goal: Point, **rules: Unpack[Rules]) -> bool:
    """Whether one can walk from `source` to `goal`."""
    return steps_between(solid, source, goal, **rules) >= 0


def _distances(moves: Moves, max_steps: int) -> Distances:
    entries, starts, goal = moves
    dist = np.full(entries.shape, -1, dtype=np.int32)
    if len(starts):
        # Room for the worst case, of which only the pages that a ring touches cost anything.
        ring, next_ring = np.empty((2, entries.size), dtype=np.uint32)
        width = entries.shape[1]
        _flood(dist.ravel(), entries.ravel(), width, starts, goal, max_steps, ring, next_ring)
    return dist


@kernel
def _flood(
    dist: Distances,
    entries: Bytes,
    width: int,
    starts: Ints,
    goal: int,
    max_steps: int,
    ring: NDArray[np.uint32],
    next_ring: NDArray[np.uint32],
) -> None:
    """Spread one ring of equal distance at a time. Entering a tile clears its entries."""
    one, row = np.uint64(1), np.uint64(width)
    for index in range(len(starts)):
        ring[index] = starts[index]
        entries[starts[index]] = 0
    size, steps = len(starts), 0
    while size and steps <= max_steps and dist[goal] < 0:
        found = np.uint64(0)
        for index in range(size):
            tile = np.uint64(ring[index])
            dist[tile] = steps
            # Whether a neighbour is new is a coin toss to the branch predictor. So each one is
            # written down, and the count moves past only those that were.
            bit = np.uint64(0)
            for neighbour in (tile + one, tile + row, tile - one, tile - row):
                ways = np.uint64(entries[neighbour])
                is_new = ways >> bit & one
                entries[neighbour] = ways & (is_new - one)
                next_ring[found] = neighbour
                found += is_new
                bit += one
        ring, next_ring = next_ring, ring
        size, steps = int(np.int64(found)), steps + 1
