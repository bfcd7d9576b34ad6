"""What stands on a block: rows of houses, houses in gardens, a square or a park.

..RRDR..RRRRR      A building is seen from above and a little from the south: roof, with a
..RRRR..RRRRR      front wall as its last row. Its door faces the street, whichever side
..RRRR..RRRRR      that is on, and a path leads there.
..WWWW..WWDWW
..........:..      Everything here is laid out with the street below it, on a view of the
=============      block that is flipped or transposed to make that so.
"""

from enum import IntEnum
from typing import Literal, NamedTuple, get_args

import numpy as np

from tileloom.core.arrays import Bytes, Mask
from tileloom.core.errors import TileloomError, quote, unknown
from tileloom.core.rect import checked_window
from tileloom.core.rng import Xoroshiro128PP

BlockStyle = Literal["rows", "gardens", "square", "park"]

_SMALLEST_HOUSE = 4


class Lot(IntEnum):
    """What a tile of a block is used for."""

    GRASS = 0
    TREE = 1
    WATER = 2
    PLANKS = 3
    PAVEMENT = 4
    PATH = 5
    """Paving that must stay clear, as it leads from a door to the street."""
    ROOF = 6
    WALL = 7
    DOOR = 8


class _Houses(NamedTuple):
    """The least and the most of each measure, in tiles."""

    width: tuple[int, int]
    depth: tuple[int, int]
    gap: tuple[int, int]
    setback: tuple[int, int]


_ROW_HOUSES = _Houses(width=(4, 7), depth=(4, 6), gap=(1, 1), setback=(0, 0))
_COTTAGES = _Houses(width=(4, 7), depth=(4, 5), gap=(2, 4), setback=(1, 3))


def lay_block(rng: Xoroshiro128PP, w: int, h: int, style: BlockStyle = "gardens") -> Bytes:
    """Lay out a block of `w` by `h` tiles with streets on all sides, as a `[y, x]` grid of `Lot`.

    >>> lots = lay_block(Xoroshiro128PP(1), 6, 6, "rows")
    >>> int((lots == Lot.DOOR).sum()), int((lots == Lot.WALL).sum())
    (1, 3)
    """
    if style not in get_args(BlockStyle):
        raise unknown("style", style, get_args(BlockStyle))
    if not isinstance(rng, Xoroshiro128PP):
        raise TileloomError(f"rng must be a generator, got {quote(rng)}; use Xoroshiro128PP(seed)")
    lots = np.full(checked_window(0, 0, w, h).shape, Lot.GRASS, dtype=np.uint8)
    {"rows": _rows, "gardens": _gardens, "square": _square, "park": _park}[style](rng, lots)
    above, below = lots[:-1], lots[1:]
    above[(above == Lot.ROOF.value) & (below < Lot.ROOF.value)] = Lot.WALL
    return lots


def _rows(rng: Xoroshiro128PP, lots: Bytes) -> None:
    inside = _sidewalk(lots)
    yard = _line_streets(rng, inside, _ROW_HOUSES)
    if min(yard.shape) >= 2:
        yard[...] = Lot.GRASS
        _green(rng, yard, trees=0.1)


def _gardens(rng: Xoroshiro128PP, lots: Bytes) -> None:
    _green(rng, _line_streets(rng, lots, _COTTAGES), trees=0.12)
    _plant(rng, lots, 0.03)


def _square(rng: Xoroshiro128PP, lots: Bytes) -> None:
    """A hall on the north side, and a fountain between lawns."""
    plaza = _sidewalk(lots)
    h, w = plaza.shape
    if h >= 14 and w >= 9:
        depth, margin = min(h // 3 + 1, 7), max(w // 5, (w - 13) // 2)
        _house(plaza[:depth, margin : w - margin], 0, depth, (w - 2 * margin) // 2)
        plaza[depth] = Lot.PATH
        plaza = plaza[depth + 1 :]
        h, w = plaza.shape
    if min(h, w) < 7:
        return
    for quarter in plaza, plaza[::-1], plaza[:, ::-1], plaza[::-1, ::-1]:
        lawn = quarter[1 : h // 2 - 1, 1 : w // 2 - 1]
        lawn[...] = Lot.GRASS
        lawn[:1, ::3] = Lot.TREE
    rim_y, rim_x = ((side - 2 - min(h, w) // 7) // 2 for side in (h, w))
    plaza[rim_y - 2 : h - rim_y + 2, rim_x - 2 : w - rim_x + 2] = Lot.PAVEMENT
    plaza[rim_y : h - rim_y, rim_x : w - rim_x] = Lot.WATER


def _park(rng: Xoroshiro128PP, lots: Bytes) -> None:
    """A pond, with a walk from the street that ends in a jetty."""
    if min(lots.shape) >= 9:
        _pond(rng, lots[2:-2, 2:-2])
        view = _facing(lots)[rng.randint(0, 3)]
        walk = view[view.shape[0] // 2 :, view.shape[1] // 2]
        shore = int(np.flatnonzero(walk == Lot.WATER.value).max(initial=0)) + 1
        walk[shore:] = Lot.PAVEMENT
        walk[max(shore - 3, 1) : shore] = Lot.PLANKS
    _plant(rng, lots, 0.16)


def _sidewalk(lots: Bytes) -> Bytes:
    """Pave the block, and return what lies inside its outermost tiles."""
    lots[...] = Lot.PATH
    inside = lots[1:-1, 1:-1]
    inside[...] = Lot.PAVEMENT
    return inside


def _facing(lots: Bytes) -> tuple[Bytes, Bytes, Bytes, Bytes]:
    """Views that have the south, north, east and west side at the bottom."""
    return lots, lots[::-1], lots.T, lots.T[::-1]


def _line_streets(rng: Xoroshiro128PP, lots: Bytes, houses: _Houses) -> Bytes:
    """Put houses along the south and north, then the east and west; return the yard between."""
    least = _SMALLEST_HOUSE + houses.setback[0]
    for _ in range(2):
        h = len(lots)
        # The south side, whose doors are in their fronts, is served first.
        near = _row(rng, lots, houses, h // 2 if h > 2 * least else h)
        far = _row(rng, lots[::-1], houses, h - near)
        lots = lots[far : max(h - near, 0)].T
    return lots


def _row(rng: Xoroshiro128PP, lots: Bytes, houses: _Houses, room: int) -> int:
    """Line the bottom with houses, at most `room` deep. Return the rows used, and one to spare."""
    h, w = lots.shape
    if room < _SMALLEST_HOUSE + houses.setback[0]:
        return 0
    margin = houses.setback[0]
    x, end, used = margin, w - margin, 0
    while end - x >= _SMALLEST_HOUSE:
        width, gap = min(rng.randint(*houses.width), end - x), rng.randint(*houses.gap)
        spare = end - x - width
        if spare < gap + _SMALLEST_HOUSE:  # No room for another, so take up the slack.
            if houses.setback[1]:
                x += spare // 2
            elif width + spare > 2 * _SMALLEST_HOUSE:
                width = end - x - gap - _SMALLEST_HOUSE
            else:
                width += spare
        setback = min(rng.randint(*houses.setback), room - _SMALLEST_HOUSE)
        reach = min(setback + rng.randint(*houses.depth), room)
        _house(lots[:, x : x + width], h - reach, h - setback, rng.randint(1, width - 2))
        x, used = x + width + gap, max(used, reach + 1)
    return used


def _house(lots: Bytes, top: int, bottom: int, door: int) -> None:
    lots[top:bottom] = Lot.ROOF
    lots[bottom - 1, door] = Lot.DOOR
    lots[bottom:, door] = Lot.PATH


def _green(rng: Xoroshiro128PP, yard: Bytes, trees: float) -> None:
    h, w = yard.shape
    if min(h, w) >= 7 and rng.chance(0.35):
        side = min(h, w) + 2  # In a long yard, a pond and not a ditch.
        x, y = rng.randint(0, max(w - side, 0)), rng.randint(0, max(h - side, 0))
        _pond(rng, yard[y : y + side, x : x + side][1:-1, 1:-1])
    _plant(rng, yard, trees)


def _pond(rng: Xoroshiro128PP, lots: Bytes) -> None:
    """An oval in the middle, and three smaller lobes that overlap it."""
    h, w = lots.shape
    x, y = (np.arange(w) + 0.5) / w, (np.arange(h)[:, np.newaxis] + 0.5) / h
    across = down = 0.0
    for lobe, radius in enumerate((0.27, 0.24, 0.21, 0.19)):
        dx, dy = x - (0.5 + across), y - (0.5 + down)
        lots[dx * dx + dy * dy < radius * radius] = Lot.WATER
        # The first two lobes lie opposite each other, which keeps the pond in the middle.
        across, down = (
            (-across, -down) if lobe == 1 else (rng.uniform(-0.25, 0.25), rng.uniform(-0.25, 0.25))
        )


def _plant(rng: Xoroshiro128PP, lots: Bytes, share: float) -> None:
    """Trees on open lawn, where they hide no front and touch no path, pond or street."""
    grass: Mask = lots <= Lot.TREE.value
    grass = grass[:-2] & grass[1:-1] & grass[2:]
    ys, xs = np.nonzero(grass[:, :-2] & grass[:, 1:-1] & grass[:, 2:])
    for _ in range(int(len(ys) * share + rng.random())):
        spot = rng.next() % len(ys)
        lots[ys[spot] + 1, xs[spot] + 1] = Lot.TREE
