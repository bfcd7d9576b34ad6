"""A* with a goal, and Dijkstra's search without.

Both wait on memory more than they compute. So tiles that tie are settled in batches, with no
branch that hangs on a neighbour, and the processor fetches a whole batch's neighbours at once.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileloom.core.arrays import Bytes, Ints
from tileloom.core.floods.moves import NO_GOAL, NO_LIMIT, Moves
from tileloom.core.floods.radix import BATCH, new_queue, pop, push
from tileloom.core.floods.strips import (
    STRIP_BITS,
    in_rows,
    in_strips,
    patience_for,
    renumbered,
)
from tileloom.core.jit import inner, kernel

Costs = NDArray[np.float64]

_DIAGONAL = math.sqrt(2)
# The ways: the four sides in the order of their bits, and then the corner to the right of each.
_DX = (1, 0, -1, 0, 1, -1, -1, 1)
_DY = (0, 1, 0, -1, 1, 1, -1, -1)
_STEPS = np.column_stack([_DX, _DY])
# A tile's mark is 0 until it is seen, and then one more than the way it was entered, or `_START`.
_START, _SETTLED = 9, 16
_BYTES_A_TILE = 18


class Search(NamedTuple):
    """What a search has found out. Its tiles are numbered in strips of `2 ** bits` rows."""

    spent: Costs
    marks: Bytes
    goal: int
    width: int
    bits: int

    def steps_back(self) -> Ints | None:
        """Rows of `(dx, dy)` that lead from the goal to a start, if there is a way."""
        if not self.marks[self.goal] & _SETTLED:
            return None
        ways = np.empty_like(self.marks)
        count = _trace(self.marks, self.goal, self.width, self.bits, ways)
        steps: Ints = -_STEPS.take(ways[:count], axis=0)
        return steps

    def totals(self, shape: tuple[int, ...]) -> Costs:
        """The cost of the way to each tile, or -1."""
        totals = np.where(self.marks >= _SETTLED, self.spent, -1.0)
        return in_rows(totals, shape) if self.bits else totals.reshape(shape)


def search(moves: Moves, costs: Costs, least: float, *, diagonal: bool) -> Search:
    """`costs` are shaped like the entries, or empty if all are 1. None is below `least`."""
    shape, least = moves.entries.shape, 0.0 if moves.goal == NO_GOAL else least
    patience = patience_for(shape, _BYTES_A_TILE)
    found, has_ended = _attempt(moves, costs, least, diagonal, 0, patience)
    if not has_ended:
        moves = Moves(in_strips(moves.entries), *renumbered(moves.starts, moves.goal, shape[1]))
        found, _ = _attempt(moves, in_strips(costs), least, diagonal, STRIP_BITS, NO_LIMIT)
    return found


def _attempt(
    moves: Moves, costs: Costs, least: float, diagonal: bool, bits: int, patience: int
) -> tuple[Search, bool]:
    (entries, starts, goal), ways = moves, 8 if diagonal else 4
    # Nothing here is filled in, so a short search touches only a few pages of each.
    spent, marks = np.empty(entries.size), np.zeros(entries.size, np.uint8)
    found = Search(spent, marks, goal, entries.shape[1], bits)
    if not len(starts):
        return found, True
    # Of two neighbours, only the first to be settled queues the other.
    queue = new_queue(len(starts) + min(entries.size // 2 + 1, patience) * ways)
    reached = np.empty(BATCH * ways + 1, np.int64), np.empty(BATCH * ways + 1)
    job = entries.ravel(), costs.ravel(), least, ways, starts, patience
    return found, _settle(*job, *found, queue, *reached)


@kernel
def _settle(
    entries: Bytes,
    costs: Costs,
    least: float,
    ways: int,
    starts: Ints,
    patience: int,
    spent: Costs,
    marks: Bytes,
    goal: int,
    width: int,
    bits: int,
    queue: Ints,
    reached: Ints,
    ranks: Costs,
) -> bool:
    """Settle tiles up to the goal, and say whether that took no more of them than `patience`.

    Of equally promising tiles the latest go first, so open ground is crossed in a line.
    """
    goal_x, goal_y = _place(goal, width, bits)
    shortcut, queued = 2 - _DIAGONAL if ways == 8 else 0.0, len(starts)
    for start in starts:
        spent[start], marks[start] = 0.0, _START
        push(queue, start, 0.0)
    while queued and not marks[goal] & _SETTLED:
        popped, count = pop(queue), 0
        patience -= popped
        if patience < 0:
            return False
        for index in range(popped - 1, -1, -1):
            tile = queue[index]
            if marks[np.uint64(tile)] & _SETTLED:  # It was queued again, by a cheaper way.
                continue
            marks[np.uint64(tile)] |= _SETTLED
            (x, y), so_far = _place(tile, width, bits), spent[np.uint64(tile)]
            for slant in range(ways // 4):
                for side in range(4):
                    dx, dy, needed, length = _DX[side], _DY[side], 1 << side, 1.0
                    there = np.uint64(_beside(tile, dx, dy, width, bits))
                    if slant:  # Both ways around the corner must be open; else try tile 0, a wall.
                        other = np.uint64(_beside(tile, -dy, dx, width, bits))
                        turn = 1 << (side + 1) % 4
                        around = entries[there] & needed | entries[other] & turn
                        dx, dy, needed, length = dx - dy, dy + dx, needed | turn, _DIAGONAL
                        there = np.uint64(_beside(tile, dx, dy, width, bits) * (around == needed))
                    total = so_far + length * (costs[there] if len(costs) else 1.0)
                    mark, before = marks[there], spent[there]
                    is_better = (mark == 0) & (total < np.inf) | (total < before)
                    is_better &= (entries[there] & needed == needed) & (mark < _SETTLED)
                    spent[there] = _either(is_better, total, before)
                    marks[there] = mark ^ (mark ^ 4 * slant + side + 1) * is_better
                    far_x, far_y = abs(x + dx - goal_x), abs(y + dy - goal_y)
                    to_go = least * (far_x + far_y - shortcut * min(far_x, far_y))
                    reached[np.uint64(count)], ranks[np.uint64(count)] = there, total + to_go
                    count += is_better
        for index in range(count):
            push(queue, reached[index], ranks[index])
        queued += count - popped
    return True


@kernel
def _trace(marks: Bytes, tile: int, width: int, bits: int, ways: Bytes) -> int:
    """Write the way of each step, from `tile` back to its start, and count them."""
    steps = 0
    while marks[tile] != _SETTLED | _START:
        way = marks[tile] - _SETTLED - 1
        ways[steps], steps = way, steps + 1
        tile = _beside(tile, -_DX[way], -_DY[way], width, bits)
    return steps


@inner
def _beside(tile: int, dx: int, dy: int, width: int, bits: int) -> int:
    """A neighbour's number, in strips of `2 ** bits` rows."""
    next_strip = (tile & (1 << bits) - 1) + dy >> bits
    return tile + dy + (dx + next_strip * (width - 1) << bits)


@inner
def _either(is_first: bool, first: float, second: float) -> float:
    """By bits, since the compiler would turn a plain choice into a branch."""
    a, b = np.float64(first).view(np.int64), np.float64(second).view(np.int64)
    return np.int64(b ^ (a ^ b) & -np.int64(is_first)).view(np.float64)


@inner
def _place(tile: int, width: int, bits: int) -> tuple[int, int]:
    strip = int(np.int64(np.uint32(tile >> bits) // np.uint32(width)))
    return (tile >> bits) - strip * width, (strip << bits) + (tile & (1 << bits) - 1)
