"""A growing network of roads, routed over blocks of 4x4 tiles and then pulled smooth.

    o--o  ~~           A road goes from one dry block to any of the eight around it, or leaps
        \\ ~~           straight over a few that hold a river. Each new road starts from the
         o====o--o     nearest point of those before it, so roads fork instead of running
          ~~           side by side.

A road is a chain of points, each the top-left of 2x2 tiles and at most one tile from the last.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileloom.core.arrays import Bytes, Ints, Mask, read_only
from tileloom.core.jit import kernel
from tileloom.generators.places.shires import Going, over_squares

BLOCK = 4
STEP_COST = 5
"""What a straight step from block to block costs for each unit of effort."""
UNREACHED = 2**40

_DIAGONAL_COST = 7
_LONGEST_LEAP = 4
_BRIDGE_COST, _WET_TILE_COST = 150, 8
# Rounds of smoothing. A corner is rounded over about the square root of this many tiles.
_ROUNDS = 36
_DX, _DY = (1, 0, -1, 0, 1, -1, -1, 1), (0, 1, 0, -1, 1, 1, -1, -1)
_NOWHERE = -1


class Network(NamedTuple):
    """Blocks are numbered in reading order. The outermost are closed, to keep searches inside."""

    wet: Mask
    """`[y, x]`, by tile."""
    roomy: Mask
    """`[y - 1, x - 1]`: whether a road's point there has dry tiles all around it."""
    efforts: Ints
    """Above 0 for a dry block. Otherwise minus its wet tiles, or 0 if no bridge can cross it."""
    costs: Ints
    """Of the cheapest way from the network to each block."""
    previous: Ints
    """The block before on that way; -1 on the network."""
    anchors: Ints
    """For a block on the network, a point of road in it."""
    owners: Ints
    """The number of the connected part of the network that each block is reached from."""

    @classmethod
    def over(cls, going: Bytes, efforts: Ints, border: int) -> "Network":
        """An empty network on a square of `Going`, closed within `border` blocks of its edge."""
        wet, worst = going == Going.RIVER.value, over_squares(np.minimum, going, BLOCK)
        wet_tiles = over_squares(np.add, wet.view(np.uint8), BLOCK)[::BLOCK, ::BLOCK]
        blocks, inner = worst[::BLOCK, ::BLOCK], np.s_[border:-border, border:-border]
        closed = np.zeros(blocks.shape, dtype=np.int64)
        closed[inner] = np.where(blocks > 1, efforts, -(blocks * wet_tiles).astype(np.int64))[inner]
        costs, previous, owners = np.full((3, blocks.size), UNREACHED)
        anchors = np.zeros((blocks.size, 2), dtype=np.int64)
        return cls(wet, worst > 1, closed.ravel(), costs, previous, anchors, owners)

    @property
    def side(self) -> int:
        """In blocks."""
        return len(self.wet) // BLOCK

    def blocks_of(self, points: Ints) -> Ints:
        cols, rows = ((points + 1) // BLOCK).T
        blocks: Ints = rows * self.side + cols
        return blocks

    def middle_of(self, block: int) -> tuple[int, int]:
        row, col = divmod(block, self.side)
        return col * BLOCK + 1, row * BLOCK + 1

    def usable(self, points: Ints) -> Mask:
        """Whether a road can start at each point."""
        x, y = np.clip(points, 1, len(self.roomy)).T
        usable: Mask = self.roomy[y - 1, x - 1]
        return usable & (self.efforts[self.blocks_of(np.column_stack((x, y)))] > 0)

    def extend(self, points: Ints, owner: int, costs: Ints | int = 0) -> None:
        """Let later roads start from `points`, at a cost."""
        usable = self.usable(points)
        starts = np.column_stack(
            (self.blocks_of(points), np.broadcast_to(costs, len(points)), points)
        )
        found = self.costs, self.previous, self.owners
        _spread(self.efforts, self.side, starts[usable], owner, self.anchors, *found)

    def road_to(self, block: int, end: tuple[int, int]) -> tuple[Ints, Mask]:
        """The points from `end`, in a reached block, to the network, and which are bridge."""
        blocks = [block]
        while (block := self.previous.item(block)) != _NOWHERE:
            blocks.append(block)
        corners = np.array([end, *map(self.middle_of, blocks), self.anchors[blocks[-1]]])
        lengths = abs(np.diff(corners, axis=0)).max(axis=1)
        # Interpolating whole numbers over as many steps is exact along the longer axis.
        leg = np.repeat(np.arange(len(lengths)), lengths)
        starts = np.cumsum(lengths) - lengths
        shares = ((np.arange(len(leg)) - starts[leg]) / lengths[leg])[:, np.newaxis]
        course = np.vstack([corners[leg] + shares * (corners[leg + 1] - corners[leg]), corners[-1]])

        bridge = np.zeros(len(course), dtype=np.bool_)
        firm = [0, len(course) - 1]
        for leap in np.flatnonzero(lengths > BLOCK).tolist():
            start = int(starts[leap])
            x, y = course[start : start + lengths[leap]].astype(np.int64).T
            wet = self.wet[y, x] | self.wet[y + 1, x] | self.wet[y, x + 1] | self.wet[y + 1, x + 1]
            if len(over := (start + np.flatnonzero(wet)).tolist()):
                bridge[over[0] + 1 : over[-1]] = True
            firm += range(start + 1, start + lengths[leap])
        # Points stop moving sooner the nearer they are to a firm one, which rounds the approach.
        slack = abs(np.arange(len(course))[:, np.newaxis] - firm).min(axis=1)
        _smooth(course, np.minimum(slack * slack, _ROUNDS), read_only(self.roomy))
        return np.floor(course + 0.5).astype(np.int64), bridge


@kernel
def _spread(
    efforts: Ints,
    side: int,
    starts: Ints,
    owner: int,
    anchors: Ints,
    costs: Ints,
    previous: Ints,
    owners: Ints,
) -> None:
    """Lower the costs from `starts`, which are rows of block, cost, x and y.

    A plain queue revisits some blocks, but at this size it beats a heap.
    """
    count = len(efforts)
    queue, waiting = np.empty(count, dtype=np.int64), np.empty(count, dtype=np.int64)
    for block in range(count):
        waiting[block] = 0
    head = size = 0
    for index in range(len(starts)):
        block = starts[index, 0]
        if starts[index, 1] < costs[block]:
            costs[block], previous[block], owners[block] = starts[index, 1], _NOWHERE, owner
            anchors[block, 0], anchors[block, 1] = starts[index, 2], starts[index, 3]
            if not waiting[block]:
                queue[size], waiting[block] = block, 1
                size += 1
    while size:
        block = queue[head]
        head, size, waiting[block] = head + 1 if head + 1 < count else 0, size - 1, 0
        for way in range(8):
            step = _DY[way] * side + _DX[way]
            there, cost = block + step, costs[block]
            if way >= 4:
                if efforts[block + _DX[way]] <= 0 or efforts[there - _DX[way]] <= 0:
                    continue
            elif efforts[there] < 0:
                cost += _BRIDGE_COST
                for _ in range(_LONGEST_LEAP):
                    if efforts[there] < 0:
                        cost += STEP_COST * efforts[block] - _WET_TILE_COST * efforts[there]
                        there += step
            cost += efforts[there] * (STEP_COST if way < 4 else _DIAGONAL_COST)
            if efforts[there] > 0 and cost < costs[there]:
                costs[there], previous[there], owners[there] = cost, block, owner
                if not waiting[there]:
                    tail = head + size
                    queue[tail if tail < count else tail - count], waiting[there] = there, 1
                    size += 1


@kernel
def _smooth(course: NDArray[np.float64], rounds: Ints, roomy: Mask) -> None:
    """Move each point midway between its neighbours, if there is room. That widens no gap."""
    for done in range(2 * _ROUNDS):
        for point in range(1 + done % 2, len(course) - 1, 2):
            if done < 2 * rounds[point]:
                x = (course[point - 1, 0] + course[point + 1, 0]) / 2
                y = (course[point - 1, 1] + course[point + 1, 1]) / 2
                if roomy[int(y + 0.5) - 1, int(x + 0.5) - 1]:
                    course[point, 0], course[point, 1] = x, y
