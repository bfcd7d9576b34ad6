"""A growing network of roads, routed over blocks of 4x4 tiles.

o--o  ~~           A road goes from one dry block to any of the eight around it, or leaps
    \\ ~~           straight over a few that hold a river. Each new road starts from the
     o====o--o     nearest point of those before it, so roads fork instead of running
      ~~           side by side.
"""

from typing import NamedTuple

import numpy as np

from tileloom.core.arrays import Bytes, Ints, Mask
from tileloom.core.jit import kernel
from tileloom.generators.places.courses import BLOCK, smooth_course
from tileloom.generators.places.shires import MARGIN, Going, in_blocks, over_squares

STEP_COST = 5
"""What a straight step from block to block costs for each unit of effort."""
UNREACHED = 2**40

_DIAGONAL_COST = 7
_LONGEST_LEAP = 4
_BRIDGE_COST, _WET_TILE_COST = 150, 8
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
    def over(cls, going: Bytes, efforts: Ints) -> "Network":
        """An empty network on a square of `Going`, closed within `MARGIN` of its edge."""
        wet, worst = going == Going.RIVER.value, over_squares(np.minimum, going, BLOCK)
        wet_tiles = in_blocks(np.add, wet.view(np.uint8), BLOCK)
        border = MARGIN // BLOCK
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

    def gateway(self, x: int, y: int) -> int:
        """The block inside a point on the border. Those beside it close, so a road crosses square.

        . . . | . . .
        . . x | x . .      Roads from both sides then meet head on, without a kink.
        . o-o-|-o-o .
        . . x | x . .
        """
        last = len(self.wet) - MARGIN - 2
        col, row = ((min(max(each, MARGIN), last) + 1) // BLOCK for each in (x, y))
        block, along = row * self.side + col, 1 if MARGIN <= x <= last else self.side
        self.efforts[block - along] = self.efforts[block + along] = 0
        return block

    def usable(self, points: Ints) -> Mask:
        """Whether a road can start at each point, which may lie anywhere."""
        x, y = np.minimum(np.maximum(points, 1), len(self.roomy)).T
        usable: Mask = self.roomy[y - 1, x - 1]
        return usable & (self.efforts[self.blocks_of(np.column_stack((x, y)))] > 0)

    def extend(self, points: Ints, owner: int, costs: Ints | int = 0) -> None:
        """Let later roads start from `points`, at a cost. Those in no dry block are left out."""
        starts = np.empty((len(points), 4), dtype=np.int64)
        starts[:, 0], starts[:, 1], starts[:, 2:] = self.blocks_of(points), costs, points
        found = self.costs, self.previous, self.owners
        _spread(self.efforts, self.side, starts, owner, self.anchors, *found)

    def road_to(self, block: int, end: tuple[int, int]) -> tuple[Ints, Mask]:
        """The points from `end`, by a reached block, to the network; and which are bridge."""
        blocks = [block]
        while (block := self.previous.item(block)) != _NOWHERE:
            blocks.append(block)
        corners = np.empty((len(blocks) + 2, 2), dtype=np.int64)
        corners[1:-1, 1], corners[1:-1, 0] = np.divmod(blocks, self.side)
        corners[1:-1] = corners[1:-1] * BLOCK + 1
        corners[0], corners[-1] = end, self.anchors[blocks[-1]]
        return smooth_course(corners, self.wet, self.roomy)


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
        if efforts[block] > 0 and starts[index, 1] < costs[block]:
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
