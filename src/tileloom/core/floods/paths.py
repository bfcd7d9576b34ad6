"""The cheapest way, where tiles differ in cost: A* with a goal, Dijkstra's search without."""

import math
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tileloom.core.arrays import Bytes, Ints, read_only
from tileloom.core.errors import TileloomError
from tileloom.core.floods.moves import (
    EAST,
    NO_GOAL,
    NORTH,
    SOUTH,
    WEST,
    Moves,
    Point,
    Rules,
    Sources,
    Walls,
    allowed_moves,
    checked_goal,
    matching_grid,
    points_of,
)
from tileloom.core.jit import inner, kernel

Costs = NDArray[np.float64]
Tiles = NDArray[np.int32]
# Each tile's cost, or none if all cost 1, and the least that any open tile costs.
_Prices = tuple[Costs, float]

_DIAGONAL = math.sqrt(2)
# Of equally promising tiles the one nearest the goal goes first, so that open ground is crossed in
# a line instead of being searched. A path can cost this much more than the cheapest.
_EAGERNESS = 1 + 2**-32
_DX = (1, 0, -1, 0, 1, -1, -1, 1)
_DY = (0, 1, 0, -1, 1, 1, -1, -1)
# A tile's slot is its place in the heap, which counts from 1, or one of these.
_UNSEEN, _SETTLED = 0, -1


def find_path(
    solid: Walls,
    source: Sources,
    goal: Point,
    *,
    costs: ArrayLike | None = None,
    diagonal: bool = False,
    **rules: Unpack[Rules],
) -> Ints:
    """The cheapest path as rows of `(x, y)`, both ends included; no rows if there is none.

    A step costs what `costs` holds for the tile it enters. A `diagonal` one costs √2 times
    that, and cuts no corner. Of several sources, the path starts at the cheapest.

    >>> swamp = [[1, 9, 1],
    ...          [1, 1, 1]]
    >>> find_path(np.zeros((2, 3)), (0, 0), (2, 0), costs=swamp).tolist()
    [[0, 0], [0, 1], [1, 1], [2, 1], [2, 0]]
    """
    goal = checked_goal(goal)
    moves = allowed_moves(solid, source, goal, rules, stop_at_goal=costs is None and not diagonal)
    moves, prices = _priced(moves, costs)
    path = []
    if not moves.is_hopeless:
        _, previous, slots = _explore(moves, prices, diagonal)
        tile = moves.goal if slots[moves.goal] == _SETTLED else NO_GOAL
        while tile != NO_GOAL:
            path.append(tile)
            tile = previous.item(tile)
    return points_of(np.array(path[::-1], dtype=np.int64), moves.entries.shape[1])


def flood_cost(
    solid: Walls,
    source: Sources,
    *,
    costs: ArrayLike | None = None,
    diagonal: bool = False,
    **rules: Unpack[Rules],
) -> Costs:
    """What `find_path`'s way to each tile would cost; -1 where there is none.

    >>> flood_cost([[0, 0, 0, 1]], (0, 0), costs=[[1, 2.5, 1, 1]])
    array([[ 0. ,  2.5,  3.5, -1. ]])
    """
    moves, prices = _priced(allowed_moves(solid, source, None, rules), costs)
    spent, _, slots = _explore(moves, prices, diagonal)
    return np.where(slots == _SETTLED, spent, -1.0).reshape(moves.entries.shape)[1:-1]


def _priced(moves: Moves, costs: ArrayLike | None) -> tuple[Moves, _Prices]:
    """Check the costs, and wall off the infinite ones: no path starts on one or cuts its corner."""
    if costs is None:
        return moves, (read_only(np.empty(0)), 1.0)
    tiles = moves.entries[1:-1]
    grid = matching_grid("costs", costs, tiles)
    least = float(np.where(tiles, grid, np.inf).min(initial=np.inf))
    if not least > 0:
        raise TileloomError(f"costs must be above 0 on open tiles, got {least:g}; inf is a wall")
    tiles *= grid < np.inf
    starts = moves.starts[grid.take(moves.starts - grid.shape[1]) != np.inf]
    return moves._replace(starts=starts), (grid.ravel(), least if least < np.inf else 1.0)


def _explore(moves: Moves, prices: _Prices, diagonal: bool) -> tuple[Costs, Tiles, Tiles]:
    entries, starts, goal = moves
    costs, least = prices
    # Nothing here is filled in, so a short search touches only a few pages of each.
    spent, ranks = np.empty((2, entries.size))
    previous, heap, slots = np.zeros((3, entries.size), dtype=np.int32)
    if not len(starts):
        return spent, previous, slots
    _search(
        entries.ravel(),
        entries.shape[1],
        costs,
        0.0 if goal == NO_GOAL else least * _EAGERNESS,
        bool(diagonal),
        starts,
        goal,
        (spent, previous),
        (heap, ranks, slots),
    )
    return spent, previous, slots


@kernel
def _search(
    entries: Bytes,
    width: int,
    costs: Costs,
    least: float,
    diagonal: bool,
    starts: Ints,
    goal: int,
    found: tuple[Costs, Tiles],
    queue: tuple[Tiles, Costs, Tiles],
) -> None:
    spent, previous = found
    heap, ranks, slots = queue
    goal_x, goal_y = goal % width, goal // width
    ranks[0] = -1.0  # Above the top of the heap, so that nothing rises past it.
    size = 0
    for start in starts:
        size += 1
        spent[start] = 0.0
        _rise(heap, ranks, slots, size, start, 0.0)
    while size:
        tile = int(np.int64(heap[1]))
        # Let the gap at the top sink to the bottom, and fill it with the last tile.
        last, last_rank = int(np.int64(heap[size])), ranks[size]
        ranks[size] = np.inf
        size -= 1
        gap = np.uint64(1)
        while gap + gap <= np.uint64(size):
            below = gap + gap
            below += np.uint64(ranks[below + np.uint64(1)] < ranks[below])
            moved = heap[below]
            heap[gap], ranks[gap], slots[np.uint32(moved)] = moved, ranks[below], gap
            gap = below
        _rise(heap, ranks, slots, int(np.int64(gap)), last, last_rank)
        slots[tile] = _SETTLED
        if tile == goal:
            return
        x, y = tile % width, tile // width
        for way in range(8 if diagonal else 4):
            dx, dy = _DX[way], _DY[way]
            across, down = (EAST if dx > 0 else WEST), (SOUTH if dy > 0 else NORTH)
            if (dx and not entries[tile + dx] & across) or (
                dy and not entries[tile + dy * width] & down
            ):
                continue
            there = tile + dy * width + dx
            cost = costs[there - width] if len(costs) else 1.0
            if dx and dy:
                # Both ways around the corner must be open.
                if not (entries[there] & across and entries[there] & down):
                    continue
                cost *= _DIAGONAL
            total, slot = spent[tile] + cost, int(np.int64(slots[there]))
            if slot == _SETTLED or total >= (np.inf if slot == _UNSEEN else spent[there]):
                continue
            if slot == _UNSEEN:
                size += 1
                slot = size
            spent[there], previous[there] = total, tile
            far_x, far_y = abs(x + dx - goal_x), abs(y + dy - goal_y)
            shortcut = (2 - _DIAGONAL) * min(far_x, far_y) if diagonal else 0.0
            rank = total + least * (far_x + far_y - shortcut)
            _rise(heap, ranks, slots, slot, there, rank)


@inner
def _rise(heap: Tiles, ranks: Costs, slots: Tiles, slot: int, tile: int, rank: float) -> None:
    """Put `tile` in the heap at `slot`, or as far above it as it belongs."""
    at = np.uint64(slot)
    while ranks[at >> np.uint64(1)] > rank:
        above = at >> np.uint64(1)
        moved = heap[above]
        heap[at], ranks[at], slots[np.uint32(moved)] = moved, ranks[above], at
        at = above
    heap[at], ranks[at], slots[tile] = tile, rank, at
